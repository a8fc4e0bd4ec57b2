"""Mistakes in types are found before a kernel runs: by the C++ compiler, and by mypy."""

import os
import re
import sys

import numpy as np
import pytest

import hcclsim
from support import GENEROUS_SECONDS, ROOT, slow, write_job
from support.cpp import load, needs_compiler
from support.processes import execute

KERNEL = """
    __global__ __aicore__ void kernel(float* x, bool reaches) {
        auto h = ub<half>(0, 64);
        auto f = ub<float>(256, 64);
        auto b = ub<int8_t>(512, 64);
        TQue<TPosition::VECIN, 1> queue;
        if (reaches) { CALL; }
    }
    """


def with_call(folder, call):
    return load(folder, KERNEL.replace("CALL", call))


@needs_compiler
@pytest.mark.parametrize(
    "call",
    [
        "Add(h, f, b, 64)",
        *slow(
            "Add<half>(f, f, f, 64)",
            "Add(f, f, gm(x), 64)",
            "LeakyRelu(f, f, f, 64)",
            "Exp<float, true, 3>(f, f, 64)",
            "Cast<float, half>(h, f, RoundMode::CAST_RINT, 64)",
            "DataCopy(h, gm(x), 64)",
            "SetFlag<PIPE_V>(0)",
            "queue.EnQue<half>(f)",
        ),
    ],
)
def test_wrong_types_do_not_compile(tmp_path, call):
    with pytest.raises(hcclsim.SimulationError) as failure:
        with_call(tmp_path, call)
    [found] = failure.value.diagnostics
    assert (found.rule, found.sites[0].line) == ("compile-error", 11)


@needs_compiler
@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("TQue<TPosition::A1, 1, 1> nz; nz.VacantInQue()", "converts between ND and NZ"),
        ("SetPadValue<float, TPosition::A1>(0)", "not to A1"),
    ],
)
def test_a_template_argument_that_is_not_modelled_is_refused_where_it_is_reached(
    tmp_path, call, words
):
    kernel, x = with_call(tmp_path, call), np.zeros(64, np.float32)
    kernel[1](x, False)
    with pytest.raises(hcclsim.SimulationError, match=words):
        kernel[1](x, True)


JOB = """
    from hcclsim import asc, reg

    class Tiling(asc.Struct):
        count: asc.uint32

    @reg.simd_vf
    def double(z: asc.LocalTensor) -> None:
        value, mask = reg.vector_float(), reg.asc_create_mask_b32(reg.PAT_ALL)
        reg.asc_loadalign(value, z)
        reg.asc_add(value, value, value, mask)
        reg.asc_add(value, value, reg.vector_half(), mask)  # wrong
        reg.asc_load_align(value, z)  # wrong

    @asc.jit
    def kernel(address: asc.GlobalAddress, tiling: Tiling) -> None:
        x, pipe, queue = asc.GlobalTensor(), asc.TPipe(), asc.TQue(asc.TPosition.VECIN, 1)
        x.set_global_buffer(address + asc.get_block_idx())
        pipe.init_buffer(queue, 1, 256)
        local = queue.alloc_tensor(asc.float32)
        asc.data_copy(local, x, tiling.count)
        asc.add(local, local, local, [1, 0], 1, asc.BinaryRepeatParams())
        asc.set_flag(asc.HardEvent.MTE2_V, pipe.fetch_event_id(asc.HardEvent.MTE2_V))
        kind, op = asc.HcclDataType.HCCL_DATA_TYPE_FP32, asc.HcclReduceOp.HCCL_REDUCE_SUM
        asc.Hccl().all_reduce(address, asc.get_hccl_context(0), 8, kind, op, commit=True)
        asc.data_cpy(local, x, 64)  # wrong
        asc.add(local, local, x, 64)  # wrong
        asc.muls(local, local, 2.0)  # wrong
        asc.set_flag(asc.PipeID.PIPE_V, 0)  # wrong
        queue.enque(x)  # wrong
        queue.free_tensor(tensr=local)  # wrong
    """


@pytest.mark.slow
def test_mypy_rejects_wrong_names_and_arguments_only(tmp_path):
    pytest.importorskip("mypy")
    job = write_job(tmp_path, JOB)
    words = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", job.name]
    home = {"MYPYPATH": str(ROOT)}  # mypy cannot follow an editable install.
    said = execute(*words, cwd=tmp_path, env=os.environ | home, timeout=4 * GENEROUS_SECONDS)
    wrong = {at for at, line in enumerate(job.read_text().split("\n"), 1) if "# wrong" in line}
    assert set(map(int, re.findall(r"job.py:(\d+): error", said.stdout))) == wrong, said.stdout
