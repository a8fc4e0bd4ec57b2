"""Calls that number lanes, pack them, or reduce them in groups."""

import numpy as np
import pytest

from hcclsim import asc
from support.kernels import in_ub

VALUES = np.random.default_rng(0).permutation(256).astype(np.float32)


def test_create_vec_index():
    def body(counted, masked):
        asc.create_vec_index(counted, -3, 20)
        asc.create_vec_index(masked, 10.0, mask=4, repeat_times=2)

    counted, masked = in_ub(body, np.zeros(24, np.int32), np.zeros(128, np.float32))
    assert counted.tolist() == [*range(-3, 17), 0, 0, 0, 0]
    assert np.flatnonzero(masked).tolist() == [0, 1, 2, 3, 64, 65, 66, 67]
    assert masked[masked > 0].tolist() == [10, 11, 12, 13, 74, 75, 76, 77]


def gathered(pattern, reduce_mode, mask, params):
    def body(dst, src, bits):
        chosen = pattern if isinstance(pattern, int) else bits
        dst.set_value(255, asc.gather_mask(dst, src, chosen, reduce_mode, mask, params))

    bits = np.array(0 if isinstance(pattern, int) else pattern, np.uint32).reshape(-1)
    result, *_ = in_ub(body, np.zeros(256, np.float32), VALUES, bits)
    return result[: int(result[255])].tolist()


@pytest.mark.parametrize(
    ("pattern", "kept"),
    [(1, np.s_[:128:2]), (2, np.s_[1:128:2]), (5, np.s_[2:128:4]), (7, np.s_[:128])],
)
def test_gather_mask_with_a_built_in_pattern(pattern, kept):
    assert gathered(pattern, False, 0, asc.GatherMaskParams(1, 2, 8, 0)) == VALUES[kept].tolist()


def test_gather_mask_takes_one_word_of_each_block():
    assert gathered([2], True, 2, asc.GatherMaskParams(1, 5, 1, 0)) == VALUES[1:40:8].tolist()


def test_gather_mask_counts_beyond_one_repeat():
    pattern, params = [1 << 31, 0, 0b1000001], asc.GatherMaskParams(1, 1, 8, 0)
    assert gathered(pattern, True, 70, params) == VALUES[[31, 64]].tolist()


def test_sum_of_rows():
    def body(dst, src):
        asc.sum(dst, src, asc.SumParams(3, 80, 75))

    result, _ = in_ub(body, np.zeros(3, np.float32), VALUES)
    assert result.tolist() == VALUES[:240].reshape(3, 80)[:, :75].sum(1).tolist()


@pytest.mark.parametrize(("name", "reference"), [("sum", np.sum), ("max", np.max), ("min", np.min)])
def test_whole_and_block_reductions(name, reference):
    def body(whole, blocks, src):
        order = asc.ReduceOrder.ORDER_ONLY_VALUE
        getattr(asc, f"whole_reduce_{name}")(whole, src, 50, 4, 2, 1, 8, order)
        getattr(asc, f"block_reduce_{name}")(blocks, src, 48, 4, 1, 1, 8)

    whole, blocks, _ = in_ub(body, np.full(8, -1, np.float32), np.full(32, -1, np.float32), VALUES)
    assert whole[::2].tolist() == reference(VALUES.reshape(4, 64)[:, :50], 1).tolist()
    assert (whole[1::2] == -1).all()
    assert (blocks.reshape(4, 8)[:, :6] == reference(VALUES.reshape(4, 8, 8)[:, :6], 2)).all()
    assert (blocks.reshape(4, 8)[:, 6:] == {"sum": 0, "max": -np.inf, "min": np.inf}[name]).all()


def test_whole_reduce_gives_each_index_as_bits():
    def body(dst, src):
        asc.whole_reduce_max(dst, src, 64, 4, 1, 1, 8)

    result, _ = in_ub(body, np.zeros((4, 2), np.float32), VALUES)
    assert result[:, 0].tolist() == VALUES.reshape(4, 64).max(1).tolist()
    assert result.view(np.uint32)[:, 1].tolist() == VALUES.reshape(4, 64).argmax(1).tolist()
