"""An argument that makes no sense is the caller's mistake, and never an internal error."""

import pytest

from hcclsim import asc, reg
from support import ub
from support.cube import A1, CO1
from support.kernels import floats, launch, on, refusal

UNDERFLOWED = 2**62  # About what a uint64 count becomes when it goes below zero and is divided.
LEFT = asc.FmatrixMode.FMATRIX_LEFT


def sums():
    return asc.LocalTensor(asc.float32, CO1, 0, 256)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (lambda x, y: asc.data_copy(ub(x.dtype, 64), x, UNDERFLOWED), "more than any memory holds"),
        (lambda x, y: asc.nop(UNDERFLOWED), "Nop's count"),
        (lambda x, y: asc.get_mrg_sort_result(ub(asc.uint16, 16)), "must be a list of 4 numbers"),
        (lambda x, y: asc.printf("%d", float("inf")), "printf cannot format"),
        (lambda x, y: asc.set_fmatrix(1, 16, -1, LEFT), "pad_list must be four numbers"),
    ],
)
def test_a_vector_core_refuses(body, words):
    assert words in refusal(body)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (lambda x, y: asc.fixpipe(y, sums(), asc.FixpipeParams(quant_params=1)), "quant_params"),
        (lambda x, y: asc.fixpipe(y, sums(), asc.FixpipeParams(nz2nd_params=1)), "nz2nd_params"),
        (lambda x, y: reg.asc_copy_gm2l1(asc.LocalTensor(x.dtype, A1, 0, 64), x, -64), "'s size"),
    ],
)
def test_a_cube_core_refuses(body, words):
    [found] = on("A3", lambda: launch(body, *floats(), kind="AIC_ONLY"))
    assert found.rule == "bad-call"
    assert words in found.message


def test_a_cast_with_an_unknown_mode_is_told_the_modes_that_it_has():
    def body(x, y):
        asc.cast(ub(asc.int32, 64), ub(asc.float32, 64, 256), asc.RoundMode.UNKNOWN, 64)

    [found] = launch(body, *floats())
    assert found.rule == "unsupported"
    assert found.message == "Cast from float32 to int32 cannot round with UNKNOWN"
    assert found.hint == "use CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND or CAST_TRUNC"
