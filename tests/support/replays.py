"""Launches with and without the register unit's batches and plans, to compare the two."""

from typing import NamedTuple
from unittest import mock

import hcclsim
from hcclsim._device.isa.register import function, loop_batching, plans


class Savings(NamedTuple):
    batches: list[int]  # the iterations that each batch ran
    replays: int  # the calls that a plan served


def _outcome(launch, data, is_plain):
    """What a user can see of a launch, and what it saved."""
    batches, replays, run_plan, data = [], [], plans.Plan.run, data.copy()

    def batch(*arguments):
        batches.append(loop_batching.run_batch(*arguments))
        return batches[-1]

    def replay(*arguments):
        replays.append(not is_plain and run_plan(*arguments))
        return replays[-1]

    fewest = 10**6 if is_plain else loop_batching.FEWEST_ITERATIONS
    with (
        mock.patch.object(loop_batching, "FEWEST_ITERATIONS", fewest),
        mock.patch.object(function, "run_batch", batch),
        mock.patch.object(plans.Plan, "run", replay),
        mock.patch.object(hcclsim._job.context.RankContext, "conclude"),
    ):
        done = launch(data)
    return (data.tobytes(), done.diagnostics, done.time_us), Savings(batches, sum(replays))


def savings(launch, data, what=""):
    """`launch(data)` must give the same bits, diagnostics and time as it does step by step."""
    quick, saved = _outcome(launch, data, is_plain=False)
    plain, nothing = _outcome(launch, data, is_plain=True)
    assert nothing == ([], 0)
    assert quick[1:] == plain[1:], what
    is_same = quick[0] == plain[0]  # pytest is slow to show how long strings differ.
    assert is_same, what
    return saved
