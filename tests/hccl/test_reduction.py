"""The ways of combining the ranks' values give the bits of the schedule's order."""

import numpy as np
import pytest

from hcclsim import asc
from hcclsim._comm import reduction
from hcclsim._comm.reduction import Reduction
from hcclsim._network.schedules import algorithms, schedule, two_level

ALGORITHMS = sorted({*algorithms("all_reduce"), "H-D_R"})
PLANS = [
    *(schedule("all_reduce", name, size) for name in ALGORITHMS for size in (1, 3, 8)),
    two_level("all_reduce", "doublering", "NHR", ((0, 2, 4), (1, 3, 5))),
]


def random_copies(rng, ranks, count, dtype, kind):
    if kind == "any bits":  # These include infinities, and NaNs with payloads.
        return [rng.bytes(count * dtype.itemsize) for _ in range(ranks)]
    return [(rng.normal(size=count) * 20).astype(dtype).tobytes() for _ in range(ranks)]


@pytest.mark.parametrize("plan", PLANS, ids=lambda plan: f"{plan.algorithm}-{plan.size}")
@pytest.mark.parametrize("kind", ["normal", "any bits"])
def test_summing_all_slices_at_once_equals_slice_by_slice(plan, kind, monkeypatch):
    rng = np.random.default_rng(0)
    for dtype in (asc.float32, asc.float16, asc.bfloat16, asc.int8):
        summing = Reduction(plan, "sum", dtype.numpy)
        for count in (0, 1, 7, *rng.integers(8, 1000, 3).tolist()):
            copies = random_copies(rng, plan.size, count, dtype.numpy, kind)
            at_once = summing.fold_whole(copies)
            with monkeypatch.context() as patch:
                patch.setattr(reduction, "_FEW_BYTES", -1)
                assert at_once == summing.fold_whole(copies)


@pytest.mark.parametrize("shift", [0, 64, -64])
@pytest.mark.parametrize("algorithm", ["fullmesh", "ring"])
def test_a_result_may_lie_over_the_ranks_own_piece(algorithm, shift):
    count, summing = 200_000, Reduction(schedule("all_reduce", algorithm, 3), "sum", np.dtype("f"))
    memory = np.random.default_rng(0).random(5 * count, np.float32).view(np.uint8)
    pieces, apart = list(memory.reshape(5, -1)[::2]), np.empty(4 * count, np.uint8)
    over = memory[8 * count + shift :][: apart.size]

    summing.fold(pieces, 1, 0, count, apart)
    summing.fold(pieces, 1, 0, count, over)

    assert np.array_equal(over, apart)
