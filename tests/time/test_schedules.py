"""Runs every schedule on symbols: each chunk is the multiset of the contributions in it."""

import random
from collections import Counter

import numpy as np
import pytest

from hcclsim._network.schedules import algorithms, schedule, two_level

PATTERNS = ("all_reduce", "all_gather", "reduce_scatter", "all_to_all")
FLAT = [(pattern, name) for pattern in PATTERNS for name in algorithms(pattern)]
NESTED = [
    (pattern, inner, outer)
    for pattern in PATTERNS
    for outer in algorithms(pattern, across_servers=True)
    for inner in ("fullmesh", "doublering")[: 1 if outer in ("pipeline", "pairwise") else 2]
]


def conditions(plan, chunk):
    """What each rank holds of a chunk before, and must hold after."""
    ranks, owner = range(plan.size), chunk // plan.lanes
    if plan.pattern == "all_to_all":
        src, dst = divmod(chunk, plan.size)
        return {src: (src,)}, {dst: (src,)}
    if plan.pattern == "all_gather":
        return {owner: (owner,)}, dict.fromkeys(ranks, (owner,))
    targets = ranks if plan.pattern == "all_reduce" else [owner]
    return {rank: (rank,) for rank in ranks}, dict.fromkeys(targets, tuple(ranks))


def check(plan):
    counted = [np.zeros(step.src.size, int) for step in plan.steps]
    for chunk in range(plan.size * (plan.size if plan.pattern == "all_to_all" else plan.lanes)):
        held, after = conditions(plan, chunk)
        for step, count in zip(plan.steps, counted, strict=True):
            count += (used := step.carries(chunk))
            sent = [held[src] for src in step.src[used].tolist()]  # a KeyError if it has none
            for dst, value in zip(step.dst[used].tolist(), sent, strict=True):
                held[dst] = held[dst] + value if step.reduce else value
        for rank, contributions in after.items():
            assert Counter(held[rank]) == Counter(contributions), (plan.size, chunk, rank)
        if plan.pattern in ("all_reduce", "reduce_scatter") and plan.size > 1:
            assert (
                summed(plan, chunk, lambda a, b: a + b, lambda r: (r,)) == held[chunk // plan.lanes]
            )
    for step, count in zip(plan.steps, counted, strict=True):
        assert np.array_equal(count, step.chunks)
        assert (step.src != step.dst).all()
        assert len(set(zip(step.src.tolist(), step.dst.tolist(), strict=True))) == step.src.size


def summed(plan, chunk, add=lambda a, b: frozenset((a, b)), leaf=lambda rank: rank):
    """The expression that the executor evaluates."""
    partial = [leaf(rank) for rank in range(plan.size)]
    for src, dst in plan.reductions(chunk):
        partial[dst] = add(partial[dst], partial[src])
    return partial[dst]


@pytest.mark.parametrize(("pattern", "algorithm"), FLAT)
def test_every_contribution_arrives_exactly_once(pattern, algorithm):
    for size in (*range(1, 18), 24, 33):
        check(schedule(pattern, algorithm, size))


@pytest.mark.parametrize(("pattern", "inner", "outer"), NESTED)
def test_so_it_does_on_two_levels_wherever_the_ranks_sit(pattern, inner, outer):
    for servers, width in ((2, 2), (2, 8), (3, 3), (4, 2), (5, 4), (7, 2)):
        ranks = random.Random(servers).sample(range(servers * width), servers * width)
        grid = tuple(tuple(ranks[at : at + width]) for at in range(0, len(ranks), width))
        check(two_level(pattern, inner, outer, grid))


@pytest.mark.parametrize(
    ("algorithm", "size", "steps"),
    [
        ("fullmesh", 8, 2),
        ("oneshot", 8, 1),
        ("ring", 8, 14),
        ("doublering", 8, 14),
        ("NHR", 8, 6),
        ("NB", 9, 8),
        ("H-D_R", 8, 6),
        ("H-D_R", 5, 6),
    ],
)
def test_all_reduce_has_the_textbook_number_of_steps(algorithm, size, steps):
    assert len(schedule("all_reduce", algorithm, size).steps) == steps


def pair(a, b):
    return frozenset((a, b))


@pytest.mark.parametrize(
    ("pattern", "algorithm", "tree"),
    [
        ("reduce_scatter", "fullmesh", pair(pair(pair(1, 0), 2), 3)),
        ("reduce_scatter", "ring", pair(pair(pair(2, 3), 0), 1)),
        ("reduce_scatter", "NHR", pair(pair(1, 2), pair(3, 0))),
        ("reduce_scatter", "NB", pair(pair(1, 0), pair(3, 2))),
        ("reduce_scatter", "H-D_R", pair(pair(1, 3), pair(0, 2))),
        ("all_reduce", "H-D_R", pair(pair(0, 1), pair(2, 3))),
    ],
)
def test_the_order_of_the_sum_of_slice_one_of_four(pattern, algorithm, tree):
    plan = schedule(pattern, algorithm, 4)
    assert summed(plan, plan.lanes) == tree
