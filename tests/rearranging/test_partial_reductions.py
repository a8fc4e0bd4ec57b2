"""Reductions of repeats, blocks and pairs, and the results that they leave for scalar code."""

import numpy as np
import pytest

from hcclsim import asc, reg
from support import drain, ub
from support.kernels import CHIPS, in_ub, launch, local_floats, on, twins

VALUES = np.random.default_rng(1).permutation(256).astype(np.float32)
SUM, MAX, MIN = asc.ReduceType.SUM, asc.ReduceType.MAX, asc.ReduceType.MIN


def marked(count, dtype=np.float32):
    return np.full(count, -1, dtype)


def test_pairs_give_the_vendors_example():
    values = np.resize(np.float16([1, 1, 1, -1, 2, 2, -1, 2, 3, 3, 3, -1, 4, 4, -2, 4]), 128)

    def body(old, new, src):
        asc.pair_reduce_sum(old, src, 1, 128, 1, 1, 8)
        asc.reduce_pair_elem(new, src, 128, 1, 1, 1, 8, reduce_type=SUM)

    old, new, _ = in_ub(body, marked(64, np.float16), marked(64, np.float16), values)
    assert old.tolist() == new.tolist() == [2, 0, 4, 1, 6, 2, 8, 2] * 8


@pytest.mark.parametrize(("chip", "of_pair", "of_block"), [("A3", -1, -1), ("950", 0, -np.inf)])
def test_a_group_with_no_active_lane_is_skipped_or_filled(chip, of_pair, of_block):
    def body(pairs, blocks, src):
        asc.pair_reduce_sum(pairs, src, 2, [0b110001], 2, 1, 8)
        asc.reduce_data_block(blocks, src, 9, 1, 1, 1, 8, reduce_type=MAX)

    pairs, blocks, _ = on(chip, lambda: in_ub(body, marked(96), marked(8), VALUES))
    for start in (0, 64):
        first, third = VALUES[start], VALUES[start + 4] + VALUES[start + 5]
        assert pairs[start : start + 32].tolist() == [first, of_pair, third, *[of_pair] * 29]
    assert (pairs[32:64] == -1).all()
    assert blocks.tolist() == [VALUES[:8].max(), VALUES[8], *[of_block] * 6]


def test_repeat_reduce_sum_has_its_own_order_of_arguments():
    def body(dst, src):
        asc.repeat_reduce_sum(dst, src, 2, 16, 99, 2, 3, 4)

    result, _ = in_ub(body, marked(8), VALUES)
    sums = [VALUES[at : at + 8].sum() + VALUES[at + 16 : at + 24].sum() for at in (0, 32)]
    assert result.tolist() == [sums[0], -1, -1, sums[1], -1, -1, -1, -1]


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("order", list(asc.ReduceOrder))
def test_the_orders_of_a_value_and_its_index(order, dtype):
    rows = VALUES.astype(dtype).reshape(-1, 256 // np.dtype(dtype).itemsize)

    def body(dst, src):
        asc.reduce_repeat(dst, src, rows.shape[1], len(rows), 1, 1, 8, order, reduce_type=MIN)

    result, _ = in_ub(body, np.zeros(16, dtype), rows)
    values, indexes = rows.min(1), rows.argmin(1).astype(f"u{rows.itemsize}").view(dtype)
    expected = {
        "ORDER_VALUE_INDEX": np.column_stack([values, indexes]),
        "ORDER_INDEX_VALUE": np.column_stack([indexes, values]),
        "ORDER_ONLY_VALUE": values,
        "ORDER_ONLY_INDEX": rows.argmin(1).astype(np.uint32),
    }[order.name].tobytes()
    assert result.tobytes() == expected.ljust(result.nbytes, b"\0")


def test_an_inactive_lane_never_gives_the_index():
    def body(dst, src):
        asc.whole_reduce_max(dst, src, [0b11000], 1, 1, 1, 8)

    result, _ = in_ub(body, marked(2), np.full(64, -np.inf, np.float32))
    assert (result[0], result.view(np.uint32)[1]) == (-np.inf, 3)


def test_the_950_widens_a_sum_of_short_integers():
    def body(dst, src):
        asc.whole_reduce_sum(dst, src, 128, 1, 1, 1, 8)

    assert in_ub(body, marked(1, np.int32), np.full(128, 30000, np.int16))[0] == 128 * 30000


def test_counter_mode_gives_a_result_for_each_group_that_it_reaches():
    def body(blocks, repeats, src):
        asc.set_mask_count()
        asc.set_vector_mask(0, 140)
        asc.block_reduce_sum(blocks, src, asc.MASK_PLACEHOLDER, 1, 1, 1, 8, is_set_mask=False)
        asc.whole_reduce_sum(repeats, src, asc.MASK_PLACEHOLDER, 1, 1, 1, 9, is_set_mask=False)
        asc.set_mask_norm()

    blocks, repeats, _ = on("A2", lambda: in_ub(body, marked(24), marked(4), VALUES))
    assert blocks.tolist() == [*np.add.reduceat(VALUES[:140], range(0, 140, 8)), *[-1] * 6]
    assert repeats.tolist() == [VALUES[:64].sum(), VALUES[72:136].sum(), VALUES[144:156].sum(), -1]


def test_the_index_of_reduce_max_counts_the_gaps_between_repeats():
    values = np.zeros(256, np.float32)
    values[[20, 2 * 24 + 5]] = 9, 5  # The first lies in a gap.

    def body(dst, src, scratch):
        asc.reduce_max(dst, src, scratch, 10, 4, 3, True)

    result, *_ = in_ub(body, marked(2), values, marked(64))
    assert (result[0], result.view(np.uint32)[1]) == (5, 53)


@twins("buffer-overrun", "ReduceMax", chips=("A3",))
def test_an_index_takes_scratch_for_every_round(x, y, faulty):
    src, dst = ub(asc.half, 8320), ub(asc.half, 16, 20480)
    scratch = ub(asc.half, 160 if faulty else 176, 32768)  # The vendor's example needs 176.
    asc.duplicate(src, 1.0, 8320)
    asc.reduce_max(dst, src, scratch, 128, 65, 8, True)  # reported


@twins("operands-overlap", "before a later repeat reads it", chips=CHIPS)
def test_results_that_land_on_a_later_repeat(x, y, faulty):
    u = ub(asc.float32, 256)
    asc.duplicate(u, 1.0, 256)
    asc.pair_reduce_sum(u[64 if faulty else 0], u, 4, 64, 1, 1, 8)  # reported


def test_scalar_code_gets_the_sum_and_the_extreme():
    def job():
        found = []

        def body(dst, src):
            asc.reduce_sum(dst, src, dst, 200)
            found.extend([asc.get_acc_val(asc.float32), asc.get_reduce_repeat_sum_spr(asc.float32)])
            asc.whole_reduce_max(dst, src, 64, 4, 1, 1, 8)
            found.append(asc.get_reduce_max_min_count(asc.float32))
            asc.reduce_min(dst, src[64], ub(asc.float32, 8, 4096), 100)
            found.append(asc.get_reduce_repeat_max_min_spr(asc.float32)[0])

        in_ub(body, marked(64), VALUES)
        return found

    total = VALUES[:200].sum()
    assert on("A2", job) == [total, total, (255, VALUES.argmax()), VALUES[64:164].min()]


@twins("result-not-ready", "asks for float16", chips=CHIPS)
def test_a_sum_that_is_read_with_another_type(x, y, faulty):
    u, v = local_floats()
    asc.duplicate(u, 1.0, 64)
    asc.reduce_sum(v, u, v, 64)
    asc.get_acc_val(asc.half if faulty else asc.float32)  # reported


@twins("uninitialised-data", "reach scalar code")
def test_a_sum_of_unwritten_lanes_reaches_scalar_code(x, y, faulty):
    u, v = local_floats()
    asc.duplicate(u, 1.0, 32)
    asc.reduce_sum(v, u, v, 64 if faulty else 32)  # reported
    asc.get_acc_val(asc.float32)  # reported


@twins("result-not-ready", "does not wait", chips=("A3",))
def test_the_c_api_must_wait_for_its_result(x, y, faulty):
    u, v = local_floats()
    reg.asc_duplicate_sync(u, 1.0, 64)
    reg.asc_repeat_reduce_min_only_value(v[8], u, 1, 1, 1, 8)
    if not faulty:
        drain()
    reg.asc_get_reduce_min_cnt(asc.float32)  # reported


@pytest.mark.parametrize(("chip", "rules"), [("A3", []), ("950", ["pipe-race"])])
def test_only_the_older_library_waits_for_a_sum(chip, rules):
    def body(y):
        u, v = local_floats()
        asc.duplicate(u, 1.0, 64)
        asc.reduce_sum(v, u, v, 64)
        asc.data_copy_pad(y, v, asc.DataCopyExtParams(1, 4))

    assert [each.rule for each in on(chip, lambda: launch(body, marked(8)))] == rules


def test_the_c_api_reduces_a_count():
    def body(pairs, blocks, repeats, src):
        reg.asc_pair_reduce_sum(pairs, src, 6)
        reg.asc_datablock_reduce_min(blocks, src, 20)
        reg.asc_repeat_reduce_max_only_index_sync(repeats, src, 100)

    pairs, blocks, repeats, _ = on("A3", lambda: in_ub(body, *[marked(4)] * 3, VALUES))
    assert pairs.tolist() == [*VALUES[:6].reshape(3, 2).sum(1), -1]
    assert blocks.tolist() == [*np.minimum.reduceat(VALUES[:20], [0, 8, 16]), -1]
    assert repeats.view(np.uint32)[:2].tolist() == [VALUES[:64].argmax(), VALUES[64:100].argmax()]
