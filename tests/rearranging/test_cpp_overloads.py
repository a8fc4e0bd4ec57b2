"""Every C++ overload of the calls that reduce, gather, transpose, sort or copy slices."""

from pathlib import Path

import numpy as np
import pytest

from support import run
from support.cpp import load, needs_compiler

pytestmark = needs_compiler

X = np.random.default_rng(5).permutation(256).astype(np.float32)
ROWS, REVERSED = X.reshape(4, 64), X[63::-1]
BY_SCORE = np.argsort(-X[:128])
UPWARDS = np.argsort(X)
EXTREME = [255, np.uint32(X.argmax()).view(np.float32)]
HIGH_HALVES = X[:128].view(np.uint8).reshape(16, 32)[:, 16:]
SHORTS = X.view(np.uint16)[:256].reshape(16, 16)


def pairs(order):
    return np.column_stack([X[order], order.astype(np.uint32).view(np.float32)])


def in_groups(size):
    return pairs(
        np.concatenate([at + np.argsort(-X[at : at + size]) for at in range(0, 128, size)])
    )


def until_exhausted():
    """How many pairs a merge of the first two groups of 32 takes from each."""
    last = max(X[:32].min(), X[32:64].min())
    return [(X[:32] >= last).sum(), (X[32:64] >= last).sum(), 0, 0]


EVERYWHERE = {
    "whole_sum": ROWS.sum(1),
    "whole_min": ROWS.min(1),
    "block_max_by_register": np.maximum.reduceat(X[:57], range(0, 57, 8)),
    "pair_sum": X.reshape(-1, 2).sum(1),
    "repeat_sum": ROWS.sum(1),
    "reduce_repeat": ROWS.argmax(1).astype(np.uint32),
    "reduce_data_block": X.reshape(-1, 8).min(1),
    "reduce_pair_elem": X[:64].reshape(-1, 2).sum(1),
    "accumulated_sum": [X[:100].sum()] * 3,
    "gather": REVERSED,
    "masked_gather": X[64:0:-1],
    "gatherb": X.reshape(-1, 8)[:16:2],
    "built_in_pattern": [*X[1:10:2], 5],
    "own_pattern": X[3:4],
    "transpose": SHORTS.T,
    "images": X[:128].reshape(2, 4, 16).swapaxes(1, 2),
    "blocks_as_tensors": SHORTS.T,
    "blocks_as_addresses": SHORTS.T,
    "blocks_as_stored_addresses": SHORTS.T,
    "sort32": in_groups(32),
    "merge": pairs(BY_SCORE),
    "exhausted_merge": until_exhausted(),
    "high_level_merge": until_exhausted(),
    "full_sort": pairs(BY_SCORE).T,
    "largest": -np.sort(-ROWS)[:, :8],
    "smallest": np.argsort(ROWS)[:, :8].astype(np.int32),
    "slice_in": ROWS[np.ix_([0, 2], [*range(1, 9), *range(11, 19)])],
    "slice_out": ROWS[:, 8:16],
    "nz_to_nd": X.reshape(2, 8, 16).swapaxes(0, 1),
    "c_bitsort": in_groups(32),
    "c_merge": pairs(BY_SCORE),
    "c_transpose": SHORTS.T,
    "c_blocks": [
        *X[:128].reshape(16, 8).T.ravel(),
        *np.pad(HIGH_HALVES.T, ((0, 0), (0, 16))).copy().view(np.float32).ravel(),
    ],
}
ON_A3 = {
    "extreme": EXTREME * 2,
    "c_extreme": EXTREME,
    "c_pair_sum": X.reshape(-1, 2).sum(1),
    "c_block_max": X.reshape(-1, 8).max(1),
    "c_repeat_sum": ROWS.sum(1),
    "c_gather": REVERSED,
    "c_masked_gather": REVERSED,
    "c_gather_blocks": np.tile(X[8:16], 8),
    "c_pack": [X[3], 1],
    "c_pack_by_pattern": X[:128:4],
    "c_exhausted_merge": until_exhausted(),
    "vcadd": ROWS.sum(1),
    "vcmax_and_vcmin": [*ROWS.max(1), *ROWS.min(1)],
    "vcgadd_and_vcpadd": [*X.reshape(-1, 8).sum(1), *X[:64].reshape(-1, 2).sum(1)],
}
ON_950 = {
    "scatter": REVERSED,
    "masked_scatter": REVERSED,
    "interleave": ROWS[:2].T,
    "de_interleave": X[:128].reshape(-1, 2).T,
    "de_interleave_one": X[:128].reshape(-1, 2).T,
    "widening_sum": SHORTS[:8].sum(dtype=np.uint32).reshape(1),
    "radix_sort": X[UPWARDS],
    "merge_sort": X[UPWARDS[::-1]],
    "made_indexes": UPWARDS.astype(np.uint32),
    "made_indexes_with_scratch": UPWARDS.astype(np.uint32),
    "given_indexes": (252 - 4 * np.argsort(X[:64])).astype(np.uint32),
    "given_indexes_with_scratch": UPWARDS.astype(np.uint32),
    "radix_select": np.sort(ROWS)[:, :8],
    "nddma": [0.5] * 4 + [*ROWS[:, :8].T.ravel()],
    "nddma_by_old_names": X[[0, 0, 0, 2, 4]],
    "loop_mode": [X[at : at + 8] for at in (0, 1, 64, 65)],
    "c_loop_mode": ROWS[:2, :8],
    "c_nddma": np.pad(ROWS[:, :8].T, ((1, 0), (0, 1)), constant_values=0.5),
}


@pytest.mark.parametrize(
    ("chip", "cases"), [("A3", EVERYWHERE | ON_A3), ("950", EVERYWHERE | ON_950)], ids=["A3", "950"]
)
def test_each_overload_gives_its_result(tmp_path, chip, cases):
    source = Path(__file__).with_name("overloads.cpp").read_text()

    def job():
        load(tmp_path, source)[1](X, results := np.zeros((len(cases), 256), np.float32))
        return results

    for result, (name, expected) in zip(run(job, chip=chip)[0], cases.items(), strict=True):
        expected = np.float32(expected) if isinstance(expected, list) else expected
        assert result.tobytes() == expected.tobytes().ljust(result.nbytes, b"\0"), name
