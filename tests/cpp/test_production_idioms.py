"""What shipped kernels do that a tutorial's do not."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import errors, lines_of, run
from support.cpp import needs_compiler, write
from support.hccl import make_tiling

pytestmark = needs_compiler

SOURCE = """
    template <typename T> T field(GM_ADDR base, int offset) { return *(__gm__ T*)(base + offset); }
    struct Tiling { Mc2InitTiling init; Mc2CcTiling entry; };

    // Each rank puts its number in a window of the next, and waits for its own to be written.
    void ring(GM_ADDR own, GM_ADDR next, int rank, __gm__ int* y) {
        WriteGmByPassDCache((__gm__ int*)next, rank + 1);
        for (int arrived = 0; arrived != 1;) {
            int word = ReadGmByPassDCache((__gm__ int*)own);
            if (word == 0) continue;
            y[0] = word;
            ++arrived;
        }
    }

    __global__ __mix__(0, 1) void kernel(int which, __gm__ int* y, Tiling tiling) {
        GM_ADDR context = GetHcclContext<0>();
        int rank = field<int>(context, 16), ranks = field<int>(context, 20);
        int next = (rank + 1) % ranks;
        y[1] = field<uint64_t>(context, 24) >> 20;
        y[2] = GetHcclContext<1>() == nullptr;
        auto a = ub<float>(0, 64), b = ub<float>(256, 64);
        auto outputs = (GM_ADDR*)(context + 288);
        if (which == 0) ring(outputs[rank], outputs[next], rank, y);
        if (which == 1) {
            GM_ADDR record = field<GM_ADDR>(context, 2984 + 16 * next + 8);
            ring(field<GM_ADDR>(context, 184), field<GM_ADDR>(record, 24), rank, y);
            Hccl hccl;
            hccl.InitV2(context, &tiling);
            y[2] &= hccl.GetWindowsInAddr(next) == field<GM_ADDR>(record, 8);
            y[2] &= hccl.GetWindowsOutAddr(rank) == field<GM_ADDR>(context, 40);
            y[2] &= field<int>(record, 0) == next && field<int>(context, 2980) == ranks;
            y[2] &= __builtin_strcmp((const char*)context + 48, "hccl_world_group") == 0;
        }
        if (which == 2) {
            Duplicate(a, 2.0f, 8);
            Muls(b, a, 3.0f, 8);
            y[0] = b(0);
        }
        if (which == 3) {
            Duplicate(b, 2.0f, 8);  // hcclsim: allow pipe-race
            LocalTensor<int> view;
            view.address_.logicPos = uint8_t(TPosition::VECIN), view.address_.bufferAddr = 256;
            CreateVecIndex(b.ReinterpretCast<int>(), 30, 64);
            PipeBarrier<PIPE_V>();
            uint64_t kept = 0;
            GatherMask(a.ReinterpretCast<int>(), view, 2, false, 0, {1, 1, 8, 0}, kept);
            int64_t before = GetSystemCycle();
            TQueSync<PIPE_V, PIPE_S> order;
            order.SetFlag(1), order.WaitFlag(1);
            y[0] = a.ReinterpretCast<int>()(3), y[1] = kept, y[2] = GetSystemCycle() > before;
        }
    }
    """


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    path = write(tmp_path_factory.mktemp("idioms"), SOURCE)

    def job(which, **how):
        y = np.zeros(3, np.int32)
        hcclsim.load_kernel(path, "kernel", **how)[1](which, y, make_tiling())
        return y.tolist()

    return job


@pytest.mark.parametrize(("chip", "which"), [("A2", 0), ("950", 0), ("A3", 1)])
def test_windows_are_found_through_the_context(job, chip, which):
    assert run(lambda: job(which), 3, chip=chip) == [[3, 200, 1], [1, 200, 1], [2, 200, 1]]


def test_without_auto_sync_the_compiler_orders_nothing(job):
    assert run(lambda: job(2), chip="A3")[0][0] == 6
    found = errors(lambda: job(2, auto_sync=False), chip="A3")
    assert [(each.rule, lines_of(each)[1]) for each in found] == [
        ("pipe-race", "Muls(b, a, 3.0f, 8);"),
        ("pipe-race", "y[0] = b(0);"),
    ]
    assert "PipeBarrier<PIPE_V>()" in found[0].hint
    assert "SetFlag<HardEvent::V_S>" in found[1].hint
    assert "(operator())" in found[1].sites[1].note


def test_tensors_made_from_numbers_and_gathered(job):
    assert run(lambda: job(3, auto_sync=False), chip="A3") == [[37, 32, 1]]


def test_the_same_holds_for_python_kernels():
    @asc.jit(auto_sync=False)
    def kernel():
        tile = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, 8)
        asc.duplicate(tile, 1.0, 8)
        asc.abs(tile, tile, 8)

    assert [each.rule for each in errors(kernel[1], chip="A3")] == ["pipe-race"]
    run(lambda: kernel[1]() and None, chip="950")  # Its vector calls need no barrier.
