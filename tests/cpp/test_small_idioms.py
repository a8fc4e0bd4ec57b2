"""Small idioms of shipped kernels: the compiler's copies, combined bit masks, and sizes."""

import numpy as np
import pytest

from support import errors, lines_of, run
from support.cpp import load, needs_compiler

pytestmark = [needs_compiler, pytest.mark.slow]


def test_the_compilers_copies(tmp_path):
    source = """
        template <typename T> T AlignDown(T a, T b) { return 5; }
        __global__ __aicore__ void kernel(__gm__ int16_t* x, __gm__ int16_t* y) {
            auto u = (__ubuf__ int16_t*)get_imm(0), v = (__ubuf__ int16_t*)get_imm(1024);
            copy_gm_to_ubuf(u, x, 0, 2, 1, 1, 0); drain();
            copy_ubuf_to_ubuf(v, u, 0, 1, 2, 0, 0); drain();
            copy_ubuf_to_gm(y, v, 0, 1, 2, 0, 0); drain();
            copy_gm_to_ubuf_align_b16(u, x + 1, 0, 2, 6, 0, 0, 2, 0); drain();
            copy_ubuf_to_gm_align_b16(y + 32, u, 0, 2, 6, 0, 0, 0, 0); drain();
            y[64] = Align(17, 8), y[65] = AscendC::AlignDown(17, 8), y[66] = AlignDown(17, 8);
        }
        """

    def job():
        load(tmp_path, source)[1](np.arange(64, dtype=np.int16), y := np.zeros(96, np.int16))
        return y

    [y] = run(job, chip="A2")
    assert y[:38].tolist() == [*range(16), *range(32, 48), 1, 2, 3, 5, 6, 7]
    assert y[64:67].tolist() == [24, 16, 5]


def test_combining_masks_keeps_an_unset_bit_to_itself(tmp_path):
    source = """
        __global__ __aicore__ void kernel(__gm__ float* y, int kept) {
            auto x = ub<float>(0, 128), chosen = ub<float>(1024, 128);
            auto bits = ub<uint8_t>(2048, 32);
            auto words = bits.ReinterpretCast<uint16_t>();
            Duplicate(x, 2.0f, 123);
            CompareScalar(bits, x, 1.0f, CMPMODE::LT, 128);
            Not(words, words, 8);
            And(words, words, words, 8);
            Duplicate(chosen, 3.0f, 128);
            Select(chosen, bits, chosen, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 128); drain();
            DataCopyPad(gm(y), chosen, DataCopyExtParams{1, 4 * kept, 0, 0, 0});
        }
        """

    def job(kept):
        load(tmp_path, source)[1](y := np.zeros(128, np.float32), kept)
        return y.tolist()

    assert run(job, chip="A2", args=[123]) == [[3] * 123 + [0] * 5]
    assert [each.rule for each in errors(job, chip="A2", args=[124])] == ["uninitialised-data"]


def test_the_size_of_a_tensor_that_was_given_none(tmp_path):
    source = """
        __global__ __aicore__ void kernel(__gm__ int* y, bool gives_size) {
            GlobalTensor<int> tensor = gm(y);
            if (gives_size) tensor.SetGlobalBuffer(y, 6);
            *y = tensor[2].ReinterpretCast<int16_t>().GetSize();
        }
        """
    kernel, y = load(tmp_path, source), np.ones(8, np.int32)
    [found] = kernel[1](y, False).diagnostics
    assert (found.rule, y[0]) == ("size-never-given", 0)
    assert "GetSize" in lines_of(found)[0]
    assert (kernel[1](y, True).diagnostics, y[0]) == ([], 12)


def test_enums_are_as_the_vendors_headers_have_them(tmp_path):
    source = """
        enum Own { HCCL_CMD_ALLREDUCE = 40 };
        __global__ __aicore__ void kernel(__gm__ int* y) {
            y[0] = sizeof(TPosition), y[1] = sizeof(HardEvent), y[2] = sizeof(RoundMode);
            y[3] = sizeof(CubeFormat), y[4] = int(TPosition::TSCM);
            y[5] = int(CubeFormat::COLUMN_MAJOR), y[6] = HCCL_CMD_ALLREDUCE;
            y[7] = int(HcclCMDType::HCCL_CMD_ALLREDUCE);
        }
        """
    load(tmp_path, source)[1](y := np.zeros(8, np.int32))
    assert y.tolist() == [1, 1, 1, 4, 13, 8, 40, 2]


def test_an_element_takes_the_operators_of_a_reference(tmp_path):
    source = """
        __global__ void kernel(__gm__ int* y) {
            auto t = gm(y);
            t(5) = t(0)--;
            --t(0), t(1) ^= 6, t(2) %= 4, t(3) <<= 2, t(4) >>= 1;
        }
        """
    load(tmp_path, source)[1](y := np.full(6, 11, np.int32))
    assert y.tolist() == [9, 13, 3, 44, 5, 11]
