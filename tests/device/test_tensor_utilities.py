"""Filling GM, lists of tensors, the rarer methods of tensors, and the calls that print."""

import numpy as np
import pytest

from hcclsim import asc
from hcclsim.asc import HardEvent, TPosition
from support import drain, ub
from support.cpp import load, needs_compiler
from support.kernels import floats, launch, on, outputs, refusal, twins

F32 = asc.float32


def wait(event):
    asc.set_flag(event)
    asc.wait_flag(event)


@pytest.mark.parametrize("fill", [asc.fill, asc.init_global_memory, asc.init_output])
@pytest.mark.parametrize(("dtype", "count"), [(np.float16, 3), (np.int32, 40_001)])
def test_a_fill_sets_exactly_its_elements(fill, dtype, count):
    def kernel(y):
        pipe = asc.TPipe()
        fill(y[1], count, -7)
        pipe.destroy()

    [y] = outputs(kernel, np.ones(count + 2, dtype))
    assert y.tolist() == [1, *[-7] * count, 1]


@twins("pipe-race", "MTE3_V")
def test_a_second_value_needs_a_flag(x, y, faulty):
    pipe = asc.TPipe()
    for at, value in enumerate([0, 0, 1]):
        if value and not faulty:
            wait(HardEvent.MTE3_V)
        asc.fill(y[64 * at], 64, value)  # reported
    pipe.destroy()


@twins("pipe-race", "MTE2")
def test_a_fill_uses_the_ub_that_later_buffers_get(x, y, faulty):
    pipe, scratch = asc.TPipe(), asc.TBuf()
    asc.fill(y, 64, 0)  # reported
    if not faulty:
        wait(HardEvent.MTE3_MTE2)
    pipe.init_buffer(scratch, 256)
    asc.data_copy(scratch.get(F32), x, 64)  # reported


@twins("unsupported", "Fill of int8", chips=["A2"])
def test_the_older_chips_cannot_fill_bytes(x, y, faulty):
    pipe = asc.TPipe()
    asc.fill(y.reinterpret_cast(asc.int8 if faulty else asc.int16), 8, 0)  # reported
    pipe.destroy()


def test_a_python_kernel_reads_a_list_of_arrays():
    arrays, seen = [np.full(shape, 1.5, np.float32) for shape in [(2, 3), (), (8,)]], []

    @asc.jit
    def kernel(given, number):
        tensors, desc = asc.ListTensorDesc(given), asc.TensorDesc(F32)
        for index in range(tensors.get_size()):
            tensors.get_desc(desc, index)
            assert (desc.get_index(), desc.get_data_ptr()) == (
                index,
                tensors.get_data_ptr(index, F32),
            )
            tensor = desc.get_data_obj()
            seen.append(tuple(map(desc.get_shape, range(desc.get_dim()))))
            tensor.set_value(tensor.get_size() - 1, number)

    assert kernel[1](arrays, 4).diagnostics == []
    assert seen == [(2, 3), (), (8,)]
    assert [each.sum() for each in arrays] == [11.5, 4, 14.5]
    assert "no list of tensors" in refusal(lambda x, y: asc.ListTensorDesc(y))


def test_a_user_tag_stays_with_its_buffer():
    def kernel(x, y):
        pipe, queue, tags = asc.TPipe(), asc.TQue(TPosition.VECIN, 1), []
        pipe.init_buffer(queue, 2, 64)
        for turn in range(4):
            tensor = queue.alloc_tensor(F32)
            tags.append(tensor.get_user_tag())
            tensor[8].set_user_tag(turn)
            queue.free_tensor(tensor)
        assert tags == [-1, -1, 0, 1]

    outputs(kernel, *floats())
    assert "from a queue or a TBuf" in refusal(lambda x, y: ub(F32, 8).set_user_tag(1))


def test_a_tensor_takes_the_address_of_another():
    def kernel(x, y):
        moved = asc.LocalTensor(asc.half)
        moved.set_addr_with_offset(ub(F32, 64, 256), 8)
        assert (moved.get_phy_addr(), moved.get_size()) == (288, 128)

    outputs(kernel, *floats())


def test_a_preloaded_line_grows_stale():
    def kernel(x, y, preloads):
        if preloads:
            asc.data_cache_preload(y.reinterpret_cast(asc.uint64), 64)
        asc.duplicate(tile := ub(F32, 8), 1, 8)
        drain()
        asc.data_copy(y[16], tile, 8)
        drain()
        y.get_value(16)

    assert launch(lambda x, y: kernel(x, y, False), *floats()) == []
    assert [each.rule for each in launch(lambda x, y: kernel(x, y, True), *floats())] == [
        "stale-cache-line"
    ]


def test_dumps_wait_for_the_pipes_and_follow_a_shape(capsys):
    def kernel(x, y):
        asc.data_copy(tile := ub(F32, 16, 64), x, 16)
        asc.dump_acc_chk_point(tile, 7, 8, 2)
        asc.dump_tensor(tile.reinterpret_cast(asc.int32), 8, 1, asc.ShapeInfo((2, 2)))
        tile.print(10)

    outputs(kernel, *floats())
    assert capsys.readouterr().out.removeprefix("AIV 0: ").rstrip().split("\nAIV 0: ") == [
        "DumpTensor: desc=7, addr=0x60, data_type=float32, position=UB, dump_size=2",
        "[8.000000, 9.000000]",
        "DumpTensor: desc=8, addr=0x40, data_type=int32, position=UB, dump_size=1",
        "shape is [2, 2], dumpSize is 1, data is not enough.",
        "[[0,-],",
        "[-,-]]",
        "0000: 0.0 1.0 2.0 3.0 4.0 5.0 6.0 7.0",
        "0008: 8.0 9.0",
    ]


@twins("watched-access", "reads UB[0x20:0x24]", chips=["A2"])
def test_a_watch_sees_only_its_kinds_of_access(x, y, faulty):
    watch = asc.CheckLocalMemoryIAParam(2, 0, 1, is_scalar_read=True, is_enable=True)
    asc.check_local_memory_ia(watch)
    asc.data_copy(tile := ub(F32, 64), x, 64)
    drain()
    tile.get_value(8 if faulty else 7)  # reported
    asc.check_local_memory_ia(asc.CheckLocalMemoryIAParam(2))
    tile.get_value(8)


@twins("watched-access", "still on", chips=["A2"])
def test_a_watch_that_is_left_on(x, y, faulty):
    asc.check_local_memory_ia(asc.CheckLocalMemoryIAParam(0, 0, 1, is_enable=faulty))  # reported


SOURCE = """
    extern "C" __global__ __aicore__ void kernel(__gm__ int* y) {
        TPipe pipe;
        TBuf<> buffer;
        pipe.InitBuffer(buffer, 64);
        auto out = gm(y);
        out.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
        InitOutput<int>(out, 4), InitOutput(out[4], 4, 0), drain();
        Fill(out[8], 4, 5), InitGlobalMemory(out[12], 4, 5), drain();
        ICachePreLoad(2), DataCachePreload(gm((uint64_t*)y), int16_t(64));
        LocalTensor<TensorTrait<int>> tile = buffer.Get<TensorTrait<int>>();
        DataCopy(tile, out, 16), drain();
        tile.SetUserTag(40 + GetICachePreloadStatus());
        LocalTensor<int16_t> moved;
        moved.SetAddrWithOffset(tile, 8);
        y[16] = buffer.Get<int>().GetUserTag(), y[17] = moved.GetValue(0);
        y[18] = LocalMemAllocator<Hardware::L1>().Alloc<half, 16>().GetPosition();
        uint32_t shape[] = {1, 2};
        DumpTensor(out[7], 1, 2), DumpTensor(tile, 2, 2, ShapeInfo(2, shape));
        DumpAccChkPoint(tile, 3, 8, 1), PrintTimeStamp(65577);
        printf("plain\\n"), AscendC::PRINTF("capitals %d\\n", 1);
        tile[8].Print(2);
    #if __NPU_ARCH__ == 3510
        MarkStamp<PIPE_V, 1>(), MarkStamp<PIPE_MTE2>(2);
    #else
        CheckLocalMemoryIA({0, 0, 1, false, false, false, true, false, false, true});
        CheckLocalMemoryIA({});
    #endif
    }
    """


@needs_compiler
def test_cpp(tmp_path, capfd):
    y = np.ones(32, np.int32)
    kernel = load(tmp_path, SOURCE, defines={"ASCENDC_TIME_STAMP_ON": 1})
    assert kernel[1](y).diagnostics == []
    assert y[:20].tolist() == [*[0] * 8, *[5] * 8, 40, 5, TPosition.A1, 1]
    lines = capfd.readouterr().out.replace("AIV 0: ", "").splitlines()
    assert [*lines[1:6:2], lines[-1]] == ["[0, 5]", "[[0,0]]", "[5]", "0000: 5 5"]
    assert lines[-4].startswith("descId is 65577")
    assert lines[-3:-1] == ["plain", "capitals 1"]


@needs_compiler
@pytest.mark.slow
def test_dumps_can_be_turned_off(tmp_path, capfd):
    def run():
        kernel = load(tmp_path, SOURCE, defines={"ASCENDC_DUMP": 0})
        return kernel[1](np.ones(32, np.int32)).diagnostics

    assert on("A2", run) == []
    [printed] = capfd.readouterr().out.splitlines()
    assert printed.endswith("0000: 5 5")
