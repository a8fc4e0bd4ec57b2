"""Who wrote an element."""

import gc
import linecache
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hcclsim
from hcclsim import asc
from hcclsim._device.memory import writers
from hcclsim.testing import assert_close
from support import ROOT, drain, gm, run, ub
from support.cpp import load, needs_compiler


@asc.jit
def fill(y, first=0):
    """Each core gives 8 floats its number."""
    asc.duplicate(tile := ub(asc.float32, 8), float(asc.get_block_idx()), 8)
    drain()
    asc.data_copy(gm(y + first + 8 * asc.get_block_idx()), tile, 8)


STORE = "asc.data_copy(gm(y + first + 8 * asc.get_block_idx()), tile, 8)"


def line_of(write):
    return linecache.getline(write.file, write.line).strip()


def blame(actual, wrong_at):
    """The lines that assert_close adds for one wrong element."""
    expected = np.array(actual)
    expected[wrong_at] += 100
    with pytest.raises(AssertionError) as failure:
        assert_close(actual, expected, rtol=0)
    return str(failure.value).rpartition(", expected ")[2].splitlines()[1:]


def test_a_launch_names_the_core_and_line_or_nothing():
    launch = fill[3](y := np.zeros((4, 8), np.float32))
    write = launch.last_write(y, (2, 5))
    assert (write.kernel, write.rank, write.core, write.call) == ("fill", 0, "AIV 2", "DataCopy")
    assert line_of(write) == STORE
    assert launch.last_write(y.T, (0, 1)).core == launch.last_write(y[1], -1).core == "AIV 1"
    assert launch.last_write(y, (3, 0)) is None


def test_questions_that_it_cannot_answer_are_refused():
    launch = fill[1](y := np.zeros(8, np.float32))
    for array, index, message in [
        (y, 8, "from -8 to 7"),
        (y, (0, 0), "a number for each axis"),
        (y.copy(), 0, "not a copy"),
        ([1.0], 0, "needs an array"),
    ]:
        with pytest.raises(ValueError, match=message):
            launch.last_write(array, index)
    [from_a_rank] = run(lambda: fill[1](y))
    with pytest.raises(ValueError, match="only on the rank"):
        from_a_rank.last_write(y, 0)
    assert pickle.loads(pickle.dumps(launch)) == launch


def test_a_launch_keeps_its_own_writes_when_the_rank_has_forgotten_them(monkeypatch):
    monkeypatch.setattr(writers, "_MAX_WRITES", 0)

    def job():
        first = fill[1](y := np.zeros(16, np.float32))
        fill[1](y, first=8)
        return first.last_write(y, 0).core, blame(y, 0)[0]

    [(core, blamed)] = run(job)
    assert core == "AIV 0"
    assert "written by nothing on rank 0 in its latest launches" in blamed


boxes = st.tuples(st.integers(0, 40), st.integers(1, 9), st.integers(1, 4), st.integers(0, 9))


@given(st.lists(boxes, max_size=8))
def test_strided_writes_that_overlap_agree_with_a_map_of_every_byte(copies):
    @asc.jit
    def kernel(y):
        asc.duplicate(tile := ub(asc.int16, 64), 1, 64)
        for at, (start, length, rows, gap) in enumerate(copies):
            drain()
            arguments = gm(y + start), tile, asc.DataCopyExtParams(rows, 2 * length, 0, 2 * gap, 0)
            # Each copy needs a line of its own.
            code = compile("\n" * at + "copy(*arguments)", "copies", "exec")
            exec(code, {"copy": asc.data_copy_pad, "arguments": arguments})

    expected = [None] * 128
    for line, (start, length, rows, gap) in enumerate(copies, 1):
        for first in range(start, start + rows * (length + gap), length + gap):
            expected[first : first + length] = [line] * length
    launch = kernel[1](y := np.zeros(128, np.int16))
    assert [(write := launch.last_write(y, at)) and write.line for at in range(128)] == expected


def test_assert_close_follows_an_array_through_launches_views_and_copies():
    y = np.full((4, 8), 0.5, np.float32)
    fill[2](y)
    fill[1](y, first=8)
    asc.jit(lambda y: None)[1](y)
    first, source, *_ = blame(y, (0, 3))
    assert first.startswith("  element [0, 3] was last written by rank 0, AIV 0, ")
    assert source.strip() == STORE
    assert "element [2] was last written by rank 0, AIV 0" in blame(y[1, ::2], 2)[0]
    assert "these are the values of argument 'y', whose element [1, 0] was last" in "".join(
        blame(y.astype(np.float64), (1, 0))
    )
    assert "element [2, 0] was written by nothing on rank 0" in blame(y, np.s_[2:])[0]
    assert blame(y + 1, (0, 0)) == []


def test_an_array_that_takes_a_freed_ones_place_inherits_no_writer():
    memory = bytearray(32)
    fill[1](np.frombuffer(memory, np.float32))
    gc.collect()
    assert blame(np.frombuffer(memory, np.float32), 0) == []


def test_scalar_stores_and_atomics():
    @asc.jit
    def kernel(y):
        gm(y).set_value(1, 1.0)
        gm(y).set_value(2, 1.0)
        asc.set_atomic_add(asc.float32)
        fill._function(y, 16)
        asc.set_atomic_none()

    launch = kernel[1](y := np.zeros(24, np.float32))
    assert line_of(launch.last_write(y, 1)) == "gm(y).set_value(1, 1.0)"
    assert (launch.last_write(y, 3), launch.last_write(y, 1).is_atomic) == (None, False)
    assert "(an atomic DataCopy in kernel)" in str(launch.last_write(y, 16))


@needs_compiler
@pytest.mark.slow
def test_a_cpp_kernels_raw_store(tmp_path):
    source = """
        __global__ __aicore__ void kernel(__gm__ int* y) {
            y[16 * GetBlockIdx()] = 1;
            y[16 * GetBlockIdx() + 1] = 2;
        }
        """
    write = load(tmp_path, source)[3](y := np.zeros(48, np.int32)).last_write(y, 33)
    assert (write.core, line_of(write)) == ("AIV 2", "y[16 * GetBlockIdx() + 1] = 2;")


@needs_compiler
@pytest.mark.slow
@pytest.mark.hcclsim(ranks=2)
def test_a_collectives_turn(world):
    op = hcclsim.load_operator(ROOT / "examples/matmul_all_reduce_op")
    x = np.ones((256, 256), np.float16)
    y = op(x, x, group=world, tiles=4)
    write = op.last_call.launch.last_write(y, (130, 0))
    assert (write.rank, write.core, write.call) == (
        world.rank,
        None,
        "turn 2 of AllReduce (handle 0)",
    )
    assert "Commit" in line_of(write)
    assert f"last written by {write}" in blame(y, (130, 0))[0]


@pytest.mark.torch
@pytest.mark.slow
@pytest.mark.hcclsim
def test_an_npu_tensor_and_its_copy_on_the_cpu():
    import torch
    import torch_npu  # noqa: F401

    y = torch.zeros(2, 16, device="npu")
    fill[2](y[1])
    with pytest.raises(AssertionError, match=r"element \[1, 8\] was last written by rank 0, AIV 1"):
        assert_close(y, np.zeros((2, 16)))
    with pytest.raises(AssertionError, match=r"whose element \[8\] was last written"):
        assert_close(y[1].cpu().half(), np.zeros(16))
