"""TBufPool, the SPM buffer, and the rarer methods of TPipe."""

import numpy as np
import pytest

from hcclsim import asc
from hcclsim.asc import TPosition
from support import drain, ub
from support.cpp import load, needs_compiler
from support.kernels import floats, launch, outputs, refusal, twins

F32 = asc.float32


def stage_on(memory):
    """A function that adds a number to 64 floats, through two queues of a pipe or a pool."""
    inward, outward = asc.TQue(TPosition.VECIN, 1), asc.TQue(TPosition.VECOUT, 1)
    memory.init_buffer(inward, 1, 256)
    memory.init_buffer(outward, 1, 256)

    def stage(target, source, number):
        asc.data_copy(tile := inward.alloc_tensor(F32), source, 64)
        inward.enque(tile)
        asc.adds(result := outward.alloc_tensor(F32), inward.deque(F32), number, 64)
        inward.free_tensor(tile)
        outward.enque(result)
        asc.data_copy(target, outward.deque(F32), 64)
        outward.free_tensor(result)

    return stage


def shared_pools():
    pipe, outer = asc.TPipe(), asc.TBufPool(TPosition.VECCALC)
    pools = asc.TBufPool(TPosition.VECCALC), asc.TBufPool(TPosition.VECCALC)
    pipe.init_buffer(asc.TBuf(), 64)
    pipe.init_buf_pool(outer, 1024)
    outer.init_buf_pool(pools[0], 512)
    outer.init_buf_pool(pools[1], 512, pools[0])
    return pipe, pools


@pytest.mark.parametrize("resets", [True, False])
def test_reset_orders_the_stages_that_share_memory(resets):
    def kernel(x, y):
        _, pools = shared_pools()
        stages = [stage_on(pool) for pool in pools]
        for turn in range(4):
            stages[turn % 2](y[64 * turn], x[64 * turn], turn)
            if resets:
                pools[turn % 2].reset()

    x, y = floats()
    rules = {each.rule for each in launch(kernel, x, y)}
    assert rules == (set() if resets else {"pool-not-reset", "pipe-race"})
    assert (y[:256] == x[:256] + np.repeat(range(4), 64)).all()


@twins("pool-overflow", "may have 4")
def test_a_pool_has_four_buffers_by_default(x, y, faulty):
    _, (pool, _) = shared_pools()
    pool.init_buffer(asc.TQue(TPosition.VECIN, 1), 4 + faulty, 32)  # reported


@twins("pool-overflow", "513 bytes")
def test_a_pool_is_no_larger_than_the_one_that_it_shares(x, y, faulty):
    pipe, (pool, _) = shared_pools()
    pipe.init_buf_pool(asc.TBufPool(TPosition.VECIN), 512 + faulty, pool)  # reported


@twins("pool-overflow", "address 0")
def test_a_pool_forgets_its_place_when_it_is_reset(x, y, faulty):
    pipe, (pool, other) = shared_pools()
    pool.reset()
    if not faulty:
        pipe.init_buf_pool(pool, 512, other)
    pool.init_buffer(asc.TBuf(), 32)  # reported


@pytest.mark.parametrize(
    ("how", "rules"),
    [("reset", {"pipe-race"}), ("destroy_without_pipe_all", {"pipe-race"}), ("destroy", set())],
)
def test_only_destroy_is_a_barrier(how, rules):
    def kernel(x, y):
        pipe = asc.TPipe()
        stage_on(pipe)(y, x, 1)
        getattr(pipe, how)()
        pipe.init()
        pipe.init_buffer(asc.TBuf(), 256)  # The next input now lies where the last output did.
        stage_on(pipe)(y[64], x, 1)

    assert {each.rule for each in launch(kernel, *floats())} == rules


def test_reset_waits_for_freed_buffers_and_ends_the_atomic_mode():
    def kernel(x, y):
        pipe = asc.TPipe()
        for turn in range(2):
            stage_on(pipe)(x[64 * turn + 512], x, 1)
            asc.set_atomic_add(F32)
            pipe.reset()

    x, _ = outputs(kernel, *floats())
    assert (x[576:640] == x[:64] + 1).all()


def test_the_spm_buffer_needs_no_flags():
    def kernel(x, y):
        pipe, tile = asc.TPipe(), ub(F32, 64)
        pipe.init_spm_buffer(y[512], 512)
        asc.data_copy(tile, x, 64)
        tile.set_shape_info(asc.ShapeInfo((8, 8)))
        pipe.write_spm_buffer(tile, 0, 64)
        asc.duplicate(tile, -1, 64)
        pipe.read_spm_buffer(tile, asc.DataCopyParams(2, 1, 1, 0), 64)
        drain()
        asc.data_copy(y, tile, 64)

    _, y = outputs(kernel, *floats())
    assert y[:64].tolist() == [*range(8), *range(16, 24), *[-1] * 48]


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        (lambda x, y: asc.TBufPool(TPosition.A2), "UB or L1"),
        (lambda x, y: asc.TBufPool(TPosition.A1).init_buffer(asc.TBuf(), 32), "has memory"),
        (lambda x, y: shared_pools()[1][0].init_buffer(asc.TBuf(TPosition.A1), 32), "out UB"),
        (lambda x, y: asc.TPipe().write_spm_buffer(ub(F32, 8), 8), "before InitSpmBuffer"),
        (lambda x, y: asc.TPipe().init_buffer(asc.TQue(TPosition.VECIN), [0, 32]), "(address"),
    ],
)
def test_calls_that_make_no_sense_say_why(kernel, words):
    assert words in refusal(kernel)


@needs_compiler
def test_cpp(tmp_path):
    source = """
        struct Backwards {
            Backwards() { Init(); }
            template <class Owner> void InitBuffer(Owner& owner, uint8_t count, uint32_t length) {
                uint8_t first = GetCurBufSize();
                owner.InitStartBufHandle(GetBufHandle(first), count, length);
                for (int at = 0; at < count; ++at) {
                    uint32_t address = GetCurAddr() + (count - 1 - at) * length;
                    owner.InitBufHandle(this, at, GetBufHandle(first + at), address, length);
                }
                SetCurAddr(GetCurAddr() + count * length);
                SetCurBufSize(first + count);
            }
            EXTERN_IMPL_BUFPOOL(Backwards, TPosition::VECCALC, 16);
        };
        template <typename A, typename B> struct Pair { A a; B b; };
        template <int at> int get(Pair<int, int> pair) { return at ? pair.b : pair.a; }
        constexpr TQueConfig TWO = {.bufferNumber = 2, .consumer = {TPosition::MAX}};

        extern "C" __global__ __aicore__ void kernel(__gm__ int* x, __gm__ int* y, int count) {
            TPipe pipe;
            pipe.DestroyWithoutPipeAll();
            pipe.Init();
            TBufPool<TPosition::VECCALC> outer, inner, twin;
            Backwards custom;
            TQue<TPosition::VECIN, 1, &TWO> first, second, third;
            TBuf<> scratch, last;
            GetTPipePtr()->InitBufPool(outer, 1024);
            outer.InitBuffer(scratch, 40);
            outer.InitBufPool(inner, 512);
            pipe.InitBufPool(twin, 512, inner);
            twin.InitBuffer(first, count, 64);
            pipe.InitBufPool(custom, 1024);
            custom.InitBuffer(second, 2, 96);
            custom.InitBuffer(last, 1, 32);
            pipe.InitBuffer(third, Pair<int, int>{4096, 32}, Pair<int, int>{3072, 64});
            for (auto* queue : {&first, &first, &second, &second, &third, &third}) {
                auto tile = queue->AllocTensor<int>();
                *y++ = tile.address_.bufferAddr;
                queue->FreeTensor(tile);
            }
            third.FreeAllEvent(), twin.Reset(), custom.Reset();
            *y++ = last.DeQue<int>().address_.bufferAddr;

            auto tile = pipe.GetAbsAddr<TPosition::VECIN, int>(8192, 16);
            pipe.InitSpmBuffer(gm(x + 32), 128);
            DataCopy(tile, gm(x), 16);
            pipe.WriteSpmBuffer(tile, 8, 8);
            pipe.WriteSpmBuffer(tile[8], {1, 1, 0, 0});
            pipe.ReadSpmBuffer(tile, 8);
            pipe.ReadSpmBuffer(tile[8], {1, 1, 0, 0}, 8);
            drain();
            *y++ = tile.GetValue(0), *y++ = tile.GetValue(8);
        }
        """
    kernel = load(tmp_path, "#include <initializer_list>\n" + source)
    x, y = np.arange(64, dtype=np.int32), np.zeros(9, np.int32)
    assert kernel[1](x, y, 2).diagnostics == []
    assert y.tolist() == [64, 128, 1120, 1024, 4096, 3072, 1216, 8, 0]
    with pytest.raises(Exception, match="bufferNumber"):
        kernel[1](x, y, 3)
