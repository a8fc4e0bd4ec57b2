"""Kernel types, arguments and bounds."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import drain, error, gm, lines_of, run, ub


@pytest.mark.parametrize(
    ("kernel_type", "cube", "vector"),
    [
        ("AIV_ONLY", [], [(0, 0, 1), (1, 0, 1)]),
        ("MIX_AIV_1_0", [], [(0, 0, 1), (1, 0, 1)]),
        ("AIC_ONLY", [(0, 0, 1), (1, 0, 1)], []),
        ("MIX_AIC_1_0", [(0, 0, 1), (1, 0, 1)], []),
        ("MIX_AIC_1_1", [(0, 0, 1), (1, 0, 1)], [(0, 0, 1), (1, 0, 1)]),
        ("MIX_AIC_1_2", [(0, 0, 1), (1, 0, 1)], [(0, 0, 2), (1, 1, 2), (2, 0, 2), (3, 1, 2)]),
    ],
)
def test_core_numbering(kernel_type, cube, vector):
    seen = {True: [], False: []}

    @asc.jit(kernel_type=asc.KernelType[kernel_type])
    def kernel():
        assert asc.get_block_num() == 2
        assert asc.ascend_is_aic() != asc.ascend_is_aiv()
        identity = asc.get_block_idx(), asc.get_sub_block_idx(), asc.get_task_ratio()
        seen[asc.ascend_is_aic()].append(identity)

    kernel[2]()
    assert (sorted(seen[True]), sorted(seen[False])) == (cube, vector)


@pytest.mark.parametrize(
    ("name", "cores", "ub_kib"), [("950", 36, 248), ("A3", 24, 192), ("A2", 24, 192)]
)
def test_chip_profiles(name, cores, ub_kib):
    [chip] = run(hcclsim.chip, chip=name)
    assert (chip.aic_count, chip.aiv_count, chip.ub_size) == (cores, 2 * cores, ub_kib * 1024)


@asc.jit
def fill(y, offset=0):
    local = ub(y.dtype, 8)
    asc.duplicate(local, asc.get_block_idx(), 8)
    drain()
    asc.data_copy(gm(y + 8 * asc.get_block_idx() + offset), local, 8)


def test_blocks_beyond_the_cores_run_in_later_rounds():
    fill[200](y := np.zeros((200, 8), np.int32))
    np.testing.assert_array_equal(y.T, [range(200)] * 8)


def test_a_dlpack_tensor_is_updated_in_place():
    class Tensor:
        array = np.zeros((2, 8), np.float32)
        __dlpack__, __dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    fill[2](Tensor())
    assert Tensor.array[:, 0].tolist() == [0, 1]


def test_an_address_moves_by_elements_of_its_type():
    @asc.jit
    def kernel(x):
        assert int(x + 3) - int(x) == 12
        assert int(x.cast(asc.int4) + 6) - int(x) == 3
        fill(x.cast(asc.uint8).cast(asc.int32), offset=8)

    kernel[1](x := np.ones(16, np.float32))
    assert x.tolist() == [1] * 8 + [0] * 8


@pytest.mark.parametrize(
    ("offset", "overrun"), [(3, "12 bytes past the end"), (-1, "4 bytes before")]
)
def test_out_of_bounds_names_the_argument_and_the_overrun(offset, overrun):
    found = error(lambda: fill[2](np.zeros(16, np.int32), offset=offset))
    assert found.rule == "out-of-bounds"
    assert overrun in found.message
    assert "argument 'y'" in found.message
    assert lines_of(found)[0].startswith("asc.data_copy(")


def test_an_allowed_overrun_overwrites_the_neighbour():
    @asc.jit
    def kernel(y):
        small, neighbour = ub(asc.int32, 2), ub(asc.int32, 8, at=32)
        asc.duplicate(neighbour, 1, 8)
        asc.duplicate(small, 2, 16)
        drain()
        asc.data_copy(gm(y), neighbour, 8)

    def job():
        kernel[1](y := np.zeros(8, np.int32))
        return y.tolist()

    assert "the buffer has 32 (8 asked for, rounded up)" in error(job).message
    assert run(job, allow="buffer-overrun") == [[2] * 8]


def test_arguments_that_alias_are_checked_as_one_memory():
    @asc.jit
    def kernel(first, second):
        core = asc.get_block_idx()
        fill([first, second][core], offset=-8 * core)

    def job(gap):
        whole = np.zeros(32, np.int32)
        kernel[2](whole, whole[gap:])

    assert error(lambda: job(7)).rule == "core-race"
    assert run(lambda: job(8)) == [None]


def test_poison_that_steers_control_is_reported():
    @asc.jit
    def kernel():
        if ub(asc.int32, 8).get_value(3) > 0:
            pass

    found = error(lambda: kernel[1]())
    assert (found.rule, "reach scalar code" in found.message) == ("uninitialised-data", True)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: fill[0](np.zeros(8)), "from 1 to 65535, not 0"),
        (lambda: fill[1](), "missing a required argument: 'y'"),
        (lambda: fill(np.zeros(8)), r"launch one with kernel\[n\]"),
        (lambda: fill[1](np.zeros((8, 8), np.int32).T), "not C-contiguous"),
        (lambda: fill[1](np.zeros(8, complex)), "which the device lacks"),
        (lambda: fill[1](np.frombuffer(bytes(32), np.int32)), "read-only"),
        (lambda: fill[1](np.zeros(8, np.int32), groups=[None]), "no member"),
        (lambda: asc.jit(lambda: 1)[1](), "a kernel is void"),
        (lambda: asc.jit(lambda: hcclsim.world().barrier())[1](), "cannot run inside a kernel"),
        (lambda: asc.jit(lambda x: asc.data_copy(x, x, 8))[1](np.zeros(8)), "set_global_buffer"),
        (asc.get_block_idx, "only be called in a kernel"),
        (lambda: asc.data_cpy, "did you mean data_copy"),
    ],
)
def test_misuse_is_named(misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse()
