"""An argument that makes no sense is the caller's mistake, and never an internal error."""

import numpy as np
import pytest

from hcclsim import asc, reg
from support import ub
from support.cube import A1, CO1
from support.kernels import floats, in_ub, launch, on, refusal

UNDERFLOWED = 2**62  # About what a uint64 count becomes when it goes below zero and is divided.
LEFT = asc.FmatrixMode.FMATRIX_LEFT


def sums():
    return asc.LocalTensor(asc.float32, CO1, 0, 256)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (lambda x, y: asc.data_copy(ub(x.dtype, 64), x, UNDERFLOWED), "more than any memory holds"),
        (lambda x, y: asc.duplicate(ub(x.dtype, 64), 10**400, 64), "too large for any type"),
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


def test_quantize_takes_an_unknown_mode_as_its_default():
    def body(dst, src):
        pipe = asc.TPipe()
        pipe.init_buffer(asc.TBuf(), 1024)  # The call's scratch then lies above its operands.
        config = asc.QuantizeConfig(asc.QuantizePolicy.PER_TENSOR, False, asc.RoundMode.UNKNOWN)
        asc.quantize(dst, src, 1.0, 0.0, asc.QuantizeParams(1, 64), config=config)

    src = np.arange(64, dtype=np.float32) / 4
    result, _ = in_ub(body, np.zeros(64, np.int8), src)
    assert result.tolist() == np.rint(src).tolist()
