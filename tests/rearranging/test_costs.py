"""The rates of the vendor's table for the A2 and A3, in elements per cycle."""

import pytest

import hcclsim
from hcclsim import asc
from support import ub
from support.kernels import on


def pair_sum(dst, src, numbers, count):
    asc.pair_reduce_sum(dst, src, count // 64, 64, 1, 1, 8)


def gather_blocks(dst, src, numbers, count):
    dst, src = (each.reinterpret_cast(asc.uint32) for each in (dst, src))
    asc.gatherb(dst, src, numbers, count // 64, asc.GatherRepeatParams())


def merge(dst, src, numbers, count):
    info = asc.MrgSort4Info([count // 2, count // 2, 0, 0], valid_bit=3)
    asc.mrg_sort(dst, asc.MrgSortSrcList(src, src), info)


@pytest.mark.parametrize(
    ("call", "rate"),
    [
        (pair_sum, 64),
        (lambda dst, src, numbers, count: asc.gather(dst, src, numbers, 0, count), 5),
        (gather_blocks, 21),
        (lambda dst, src, numbers, count: asc.sort32(dst, src, numbers, count // 32), 2),
        (merge, 2),
    ],
)
def test_rates(call, rate):
    @asc.jit
    def kernel(count):
        asc.duplicate(ub(asc.uint32, 8192), 0, 8192)
        call(
            ub(asc.float32, 4096, 65536), ub(asc.float32, 4096), ub(asc.uint32, 4096, 16384), count
        )

    def job():
        short, long = (kernel[1](count).time_us for count in (1024, 2048))
        return (long - short) * hcclsim.chip()._timing.clock_mhz

    assert 1024 / on("A2", job) == pytest.approx(rate, rel=0.02)
