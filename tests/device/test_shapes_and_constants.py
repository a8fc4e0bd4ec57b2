"""ShapeInfo, the stack buffer, the vendor's constants and its integer helpers."""

import numpy as np
import pytest

from hcclsim import asc
from support.cpp import load, needs_compiler
from support.kernels import floats, on, outputs, refusal

FREE_UB = {"A2": 192 * 1024 - 128, "950": 248 * 1024}


@needs_compiler
@pytest.mark.parametrize("chip", ["A2", pytest.param("950", marks=pytest.mark.slow)])
def test_cpp(tmp_path, chip):
    source = """
        __aicore__ inline int64_t DivCeil(int64_t, int64_t) { return -7; }
        extern "C" __global__ __aicore__ void kernel(__gm__ int64_t* y) {
            ASSERT(not even compiled);
            ASCENDC_ASSERT(false, { KERNEL_LOG(KERNEL_ERROR, "never"); });
            ASCENDC_DEBUG_ASSERT(false);
            static_assert(std::is_same_v<decltype(AlignUp(1L, 2L)), uint32_t>);
            TPipe pipe;
            TBuf<> buffer;
            pipe.InitBuffer(buffer, 1000);
            LocalTensor<half> rest;
            PopStackBuffer<half, TPosition::LCM>(rest);
            uint32_t padded[] = {3, 16}, original[] = {2, 3, 5};
            rest.SetShapeInfo(ShapeInfo(2, padded, 3, original, DataFormat::NZ));
            auto out = gm(y);
            out.SetShapeInfo({2, original});
            int64_t found[] = {
                TOTAL_UB_SIZE, rest.GetSize(), rest.address_.bufferAddr,
                Ceil(65, 32L), AlignUp(65, 32), CeilDivision(-9, 4), DivCeil(1, 2),
                GetShapeSize(rest[16].GetShapeInfo()), rest.GetShapeInfo().originalShape[2],
                rest.ReinterpretCast<float>().GetShapeInfo().shapeDim,
                GetShapeSize(out[1].GetShapeInfo())};
            for (int at = 0; at < 11; ++at) *out[at].address_ = found[at];
        }
        """

    def run():
        y = np.zeros(11, np.int64)
        assert not load(tmp_path, source)[1](y).diagnostics
        return y.tolist()

    total = {"A2": 192 * 1024, "950": 248 * 1024}[chip]
    assert on(chip, run) == [total, (FREE_UB[chip] - 1024) // 2, 1024, 3, 96, -1, -7, 48, 5, 0, 6]


def test_views_keep_a_shape_and_casts_drop_it():
    def kernel(x, y):
        x.set_shape_info(asc.ShapeInfo((4, 16), (4, 10)))
        assert asc.get_shape_size(x[8].get_shape_info()) == 64
        assert x.get_shape_info().original_shape == (4, 10)
        assert x.reinterpret_cast(asc.half).get_shape_info().shape == ()

    outputs(kernel, *floats())


def test_the_stack_buffer_is_what_the_pipe_has_left():
    def kernel(x, y):
        pipe = asc.TPipe()
        pipe.init_buffer(asc.TBuf(), 40)
        rest = asc.pop_stack_buffer(asc.float32)
        assert (rest.get_phy_addr(), rest.get_length()) == (64, FREE_UB["950"] - 64)

    outputs(kernel, *floats())
    assert "has no TPipe" in refusal(lambda x, y: asc.pop_stack_buffer(asc.half))
    assert "at most 8 axes" in refusal(lambda x, y: asc.ShapeInfo([1] * 9))
