"""A row of the table gives an instruction in every API, with its cost."""

import tracemalloc

import numpy as np
import pytest

import hcclsim
from hcclsim import asc, reg
from hcclsim._device.isa import elementwise
from hcclsim._device.isa.numerics.arithmetic import Arithmetic
from hcclsim._device.isa.table import lacking
from hcclsim._device.isa.table.instruction import TABLE
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.vector.elementwise import InMemory
from support import run, ub
from support.cpp import load, needs_compiler
from support.kernels import floats, in_ub, launch, on

A, B = np.arange(64, dtype=np.float32), np.arange(64, dtype=np.float32)[::-1] * 3


@needs_compiler
def test_one_new_row_serves_python_the_c_api_and_cpp(tmp_path):
    source = """
        __global__ __aicore__ void kernel(float* a, float* b) {
            auto x = ub<float>(0, 64), y = ub<float>(256, 64);
            DataCopy(x, gm(a), 64), DataCopy(y, gm(b), 64), drain();
            Distance(x, x, y, 64), drain();
            DataCopy(gm(a), x, 64);
        }
        """

    def job():  # It runs in a process of its own, so the table of the other tests stays as it is.
        formula, memory = Arithmetic(np.hypot), InMemory(Types("f32"))
        elementwise.define_row(
            elementwise.Row("Distance distance asc_distance", "", formula, "ab", memory)
        )
        load(tmp_path, source)[1](in_cpp := A.copy(), B)
        calls = TABLE["Distance"], TABLE["asc_distance"]
        return in_cpp, *(
            in_ub(lambda a, b, call=call: call(a, a, b, 64), A, B)[0] for call in calls
        )

    for result in run(job, chip="A3")[0]:
        np.testing.assert_allclose(result, np.sqrt(A * A + B * B), rtol=1e-6)


def test_subs_is_on_the_950_and_in_the_c_api_of_the_others():
    def result(call):
        return in_ub(lambda a: call(a, a, 1.5, 64), A)[0].tolist()

    assert result(asc.subs) == on("A3", lambda: result(reg.asc_sub_scalar)) == list(A - 1.5)
    [found] = on("A3", lambda: launch(lambda x: asc.subs(*[ub(x.dtype, 64)] * 2, 1, 64), A))
    assert (found.rule, found.hint) == ("unsupported", "it needs --chip 950")


def test_no_row_is_also_listed_as_lacking():
    assert not [key for key in TABLE if key in lacking.LACKING or lacking.lacking_in_c(key)]


def whole_sum(dst, src, count):
    lanes = 256 // src.dtype.sizeof()
    asc.whole_reduce_sum(dst, src, lanes, count // lanes, 1, 1, 8)


def block_sum(dst, src, count):
    lanes = 256 // src.dtype.sizeof()
    asc.block_reduce_sum(dst, src, lanes, count // lanes, 1, 1, 8)


# These are elements per cycle, from the vendor's table for the A2 and A3.
@pytest.mark.parametrize(
    ("call", "dtype", "rate"),
    [
        (lambda d, s, n: asc.add(d, s, s, n), asc.half, 128),
        (lambda d, s, n: asc.add(d, s, s, n), asc.float32, 64),
        (asc.exp, asc.half, 32),
        (asc.sqrt, asc.float32, 32),
        (asc.rsqrt, asc.half, 128),
        (asc.reciprocal, asc.float32, 64),
        (lambda d, s, n: asc.mul_add_dst(d, s, s, n), asc.half, 64),
        (lambda d, s, n: asc.fused_mul_add(d, s, s, n), asc.float32, 64),
        (whole_sum, asc.float32, 64 / 7),
        (block_sum, asc.half, 128 / 7),
        (block_sum, asc.float32, 64),
    ],
)
def test_costs_are_the_documented_ones(call, dtype, rate):
    @asc.jit
    def kernel(count):
        call(ub(dtype, 8192, 32768), ub(dtype, 8192), count)

    def job():
        short, long = (kernel[1](count).time_us for count in (4096, 8192))
        return (long - short) * hcclsim.chip()._timing.clock_mhz

    assert on("A2", job) == pytest.approx(4096 / rate, abs=0.01)


def test_a_fault_in_a_decoded_call_is_reported_for_every_core():
    [found] = launch(lambda x, y: asc.data_copy(ub(x.dtype, 64), x, 9), *floats(), blocks=3)
    assert (found.rule, found.cores) == ("copy-tail-dropped", ("AIV 0", "AIV 1", "AIV 2"))


def test_a_plan_is_not_reused_for_other_strides_or_addresses():
    def body(a, b):
        params = asc.UnaryRepeatParams()
        for start in (0, 16):
            for params.src_blk_stride in (1, 2):
                asc.adds(
                    a[2 * start + 16 * (params.src_blk_stride - 1)], b[start], start, 16, 1, params
                )

    expected = [B[:16], [*B[:8], *B[16:24]], B[16:32] + 16, np.r_[B[16:24], B[32:40]] + 16]
    assert in_ub(body, A, B)[0].tolist() == np.concatenate(expected).tolist()


@pytest.mark.parametrize(
    "body",
    [
        lambda u, x, n: asc.duplicate(u, 0.0, n),
        lambda u, x, n: asc.create_vec_index(u, 0.0, n),
        lambda u, x, n: asc.select(u, u.reinterpret_cast(asc.uint8), u, 1.0, 1, n),
        lambda u, x, n: asc.cast(u.reinterpret_cast(asc.half), u, asc.RoundMode.CAST_RINT, n),
        lambda u, x, n: asc.reduce_sum(u, u, u, 64, 65535, 65535),
        lambda u, x, n: asc.data_copy_pad(u, x, asc.DataCopyExtParams(4095, 4092, -4092, 0)),
    ],
)
def test_bounds_are_checked_before_anything_is_allocated(body):
    x = floats()[0]
    tracemalloc.start()
    try:
        found = launch(lambda x: body(ub(x.dtype, 64), x, 2**28), x)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "out-of-bounds" in [each.rule for each in found]
    assert peak < 8 << 20


def test_the_spellings_of_the_first_release_still_work():
    def body(a, b):
        params = asc.BinaryRepeatParams()
        asc.add(a, a, b, count=64, repeat_times=1, repeat_params=params)
        asc.add(a, a, b, None, 1, params, mask=64)
        asc.add(a, a, b, 64, None, None, mask=None)
        asc.duplicate(b, 2, 64, dst_block_stride=1)
        asc.data_copy(b[32], b, count=asc.DataCopyParams(1, 1))

    a, b = in_ub(body, A, B)
    assert (a.tolist(), b.tolist()) == (list(A + 3 * B), [2] * 64)
