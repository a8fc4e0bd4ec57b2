"""Runs every schedule on symbols: each chunk is the multiset of the contributions in it."""

from collections import Counter

import pytest

from hcclsim._comm.schedules import algorithms, schedule

PATTERNS = ("all_reduce", "all_gather", "reduce_scatter", "all_to_all")
CASES = [(pattern, algorithm) for pattern in PATTERNS for algorithm in algorithms(pattern)]


def execute(steps, held):
    for step in steps:
        transfers = list(
            zip(step.src.tolist(), step.dst.tolist(), step.chunk.tolist(), strict=True)
        )
        sent = [held[src, chunk] for src, _, chunk in transfers]  # a KeyError if it has none
        for (src, dst, chunk), value in zip(transfers, sent, strict=True):
            assert src != dst
            held[dst, chunk] = held[dst, chunk] + value if step.reduce else value
    return held


def conditions(pattern, size, lanes):
    """What each rank holds before, and must hold after."""
    ranks, chunks = range(size), range(size * lanes)
    everywhere = [(rank, chunk) for rank in ranks for chunk in chunks]
    at_owner = [(chunk // lanes, chunk) for chunk in chunks]
    if pattern == "all_to_all":
        pairs = [(src, dst) for src in ranks for dst in ranks]
        return (
            {(src, src * size + dst): (src,) for src, dst in pairs},
            {(dst, src * size + dst): (src,) for src, dst in pairs},
        )
    if pattern == "all_gather":
        return {key: (key[0],) for key in at_owner}, {k: (k[1] // lanes,) for k in everywhere}
    targets = everywhere if pattern == "all_reduce" else at_owner
    return {key: (key[0],) for key in everywhere}, dict.fromkeys(targets, tuple(ranks))


@pytest.mark.parametrize(("pattern", "algorithm"), CASES)
def test_every_contribution_arrives_exactly_once(pattern, algorithm):
    for size in range(1, 41):
        plan = schedule(pattern, algorithm, size)
        before, after = conditions(pattern, size, plan.lanes)
        held = execute(plan.steps, before)
        for key, contributions in after.items():
            assert Counter(held[key]) == Counter(contributions), (size, key)


@pytest.mark.parametrize(
    ("algorithm", "steps"), [("fullmesh", 2), ("ring", 14), ("doublering", 14)]
)
def test_all_reduce_on_eight_ranks_has_the_textbook_number_of_steps(algorithm, steps):
    assert len(schedule("all_reduce", algorithm, 8).steps) == steps
