"""The module as a whole: its coverage page, every overload, its examples and its start-up."""

import re

import numpy as np
import pytest
from register.harness import everything

from hcclsim import asc, reg
from hcclsim._device.isa.register.registers import Register, Vector
from support import ROOT, command, complaints, drain, error, gm, run, slow, ub
from support.processes import python
from support.table import REGISTER_FORMS, classes_of


@pytest.mark.parametrize("name", ["asc_enable_fp8", "asc_load_image_to_cbuf"])
def test_a_lacking_call_says_so(name):
    with pytest.raises(AttributeError, match=f"does not model the Ascend C call {name}$"):
        getattr(reg, name)


def test_a_misspelt_call_gets_a_suggestion():
    with pytest.raises(AttributeError, match="did you mean asc_loadalign"):
        reg.asc_load_align  # noqa: B018 - the look-up is the test


INTEGERS = int, np.integer, reg.uint32


def argument(kind, pointer):
    if isinstance(kind, tuple):
        return 0
    if kind is asc.LocalTensor:
        return pointer + 0
    if kind is reg.vector_bool:
        return everything()
    if kind is reg.addr_reg:
        return reg.asc_update_addr_reg_b8(0)
    if issubclass(kind, Vector):
        zeros = reg.asc_loadalign(pointer.reinterpret_cast(asc.uint8), 4096)
        return zeros.reinterpret_cast(kind)
    return kind() if issubclass(kind, Register | reg.uint32) else next(iter(kind))


FILL_NO_REGISTER = "^asc_store|scatter|mem_bar|ar_spr|(_init|_finalize|_pre)$|(addr|iter)_reg"


def writers_of(values):
    """For each vector or mask among them, the number of the instruction that last wrote it."""
    registers = (each for each in values if isinstance(each, Vector | reg.vector_bool))
    return [each._cell._written_by for each in registers]


@reg.simd_vf
def try_overload(memory, instruction, parameters):
    dtypes = [getattr(kind, "dtype", None) for kind in parameters if kind is not asc.LocalTensor]
    returns = parameters[:1] == (asc.LocalTensor,) and "load" in instruction.__name__
    dtype = next(filter(None, dtypes), asc.uint8 if "unpack" in instruction.__name__ else asc.half)
    dtype = asc.uint32 if "squeeze_status" in instruction.__name__ else dtype
    pointer = memory.reinterpret_cast(asc.half if returns and dtype is not asc.uint8 else dtype)
    for _ in range(1):
        for _ in range(1):
            for _ in range(1):
                for _ in range(1):  # An addr_reg needs a loop for each offset.
                    arguments = [argument(kind, pointer) for kind in parameters]
                    given = writers_of(arguments)
                    results = [instruction(*arguments), *arguments]
    for register in results:
        if isinstance(register, Vector | reg.vector_bool):
            assert register._cell._value.data.shape == (256,), instruction
    fills_a_register = not re.search(FILL_NO_REGISTER, instruction.__name__)
    assert (writers_of(results) != given) == fills_a_register, (instruction, parameters)


def test_every_overload_runs_and_fills_its_registers():
    @asc.jit
    def kernel(tried):
        memory = ub(asc.uint8, 8192)
        asc.duplicate(memory, 0, 8192)
        for name, forms in REGISTER_FORMS.items():
            for form in forms:
                if classes_of(form) == (INTEGERS,) * 5:  # One offset too many is reported.
                    continue
                try_overload(memory, getattr(reg, name), classes_of(form))
                asc.duplicate(memory, 0, 1024)
                tried.add(name)

    def job():
        kernel[1](tried := set())
        return tried

    assert run(job, check="none") == [set(REGISTER_FORMS)]


def test_a_shared_name_is_the_memory_form_outside_vector_functions():
    @asc.jit
    def kernel(y):
        local = ub(asc.float32, 64)
        reg.asc_duplicate(local, 1.5, 64)
        reg.asc_sync_pipe(reg.PIPE_V)
        reg.asc_add(local, local, local, count=64)
        drain()
        asc.data_copy(gm(y), local, 64)

    def job():
        kernel[1](y := np.zeros(64, np.float32))
        return y.tolist()

    assert run(job, chip="A2") == [[3.0] * 64]


def test_cube_cores_skip_vector_functions_only_in_mixed_kernels():
    ran = []
    function = reg.simd_vf(lambda: ran.append(reg.asc_get_vf_len()))
    asc.jit(lambda: function(), kernel_type=asc.KernelType.MIX_AIC_1_2)[1]()
    assert ran == [256, 256]
    cube_only = asc.jit(lambda: function(), kernel_type=asc.KernelType.AIC_ONLY)
    assert error(lambda: cube_only[1]()).rule == "wrong-core"


@pytest.mark.parametrize("name", ["addr_reg_2d", *slow("softmax")])
def test_example(name):
    options = "--strict", "--addr-reg-order", "innermost-first"
    done = command("launch", "-n", 1, *options, ROOT / "examples" / f"{name}.py")
    assert (done.returncode, complaints(done)) == (0, "")
    assert done.stdout.endswith("matches NumPy\n")


def test_halves_and_floats_do_not_import_ml_dtypes():
    script = """import runpy, sys
runpy.run_path(sys.argv[1], run_name="__main__")
print("ml_dtypes" in sys.modules)"""
    printed = python("-c", script, ROOT / "examples" / "softmax.py")
    assert printed.endswith("matches NumPy\nFalse\n")
