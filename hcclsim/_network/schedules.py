"""A whole collective as a list of steps, on one level of ranks or on two.

A schedule fixes the order in which contributions are combined, and so the bits of the result,
and it gives the clock its steps. The host may move the bytes by any route that yields those bits.

The data is cut into one slice per rank, and each slice into `lanes` chunks: chunk
`slice * lanes + lane`. In an AlltoAll, chunk `sender * size + receiver` is one block.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from hcclsim._network import algorithms as flat
from hcclsim._network.algorithms import Carried, Ranks, Step, backwards, moves, numbered, together

Pattern = Literal["all_reduce", "all_gather", "reduce_scatter", "all_to_all"]
Grid = tuple[tuple[int, ...], ...]  # The ranks of each server. All servers have the same number.


@dataclass(frozen=True, eq=False)
class Schedule:
    pattern: Pattern
    algorithm: str
    size: int
    lanes: int
    steps: list[Step]

    @cached_property
    def _orders(self) -> dict[int, list[tuple[int, int]]]:
        return {}

    def reductions(self, chunk: int) -> list[tuple[int, int]]:
        """Each (sender, receiver) whose sum goes into the owner's copy of `chunk`, in order."""
        if chunk not in self._orders:
            needed = numbered(self.size) == chunk // self.lanes
            order: list[tuple[int, int]] = []
            for step in reversed(self.steps):
                used = step.carries(chunk) & needed[step.dst]
                src, dst = step.src[used], step.dst[used]
                if step.reduce:
                    order[:0] = zip(src.tolist(), dst.tolist(), strict=True)
                else:
                    needed[dst] = False
                needed[src] = True
            self._orders[chunk] = order
        return self._orders[chunk]


def algorithms(pattern: Pattern, across_servers: bool = False) -> list[str]:
    if pattern == "all_to_all":
        return ["pairwise", "pipeline"] if across_servers else ["fullmesh", "pairwise"]
    if across_servers:
        return ["ring", "NHR", "NB", "H-D_R", "pipeline"]
    return [*flat.REDUCE_SCATTERS, *(["oneshot"] if pattern == "all_reduce" else [])]


@lru_cache(maxsize=64)
def schedule(pattern: Pattern, algorithm: str, size: int) -> Schedule:
    """One algorithm among all the ranks."""
    lanes, steps = _level(pattern, algorithm, size) if size > 1 else (1, [])
    return Schedule(pattern, algorithm, size, lanes, steps)


def _level(pattern: Pattern, algorithm: str, size: int) -> tuple[int, list[Step]]:
    if pattern == "all_to_all":
        if algorithm == "fullmesh":
            return 1, [_blocks(*flat.all_pairs(size), size)]
        return 1, list(_pairwise(numbered(size)[:, None]))
    if algorithm == "oneshot":
        return 1, list(flat.one_shot(size))
    if (pattern, algorithm) == ("all_reduce", "H-D_R"):
        return flat.survivors(size), list(flat.halving_all_reduce(size))
    steps, lanes = flat.REDUCE_SCATTERS[algorithm]
    return lanes, _by_pattern(pattern, list(steps(size)))


def _by_pattern(pattern: Pattern, scatter: list[Step]) -> list[Step]:
    gather = backwards(scatter)
    if pattern == "all_reduce":
        return scatter + gather
    return scatter if pattern == "reduce_scatter" else gather


@lru_cache(maxsize=64)
def two_level(pattern: Pattern, inner: str, outer: str, grid: Grid) -> Schedule:
    """`inner` within each server, and `outer` among the ranks at the same place in theirs.

    Sums are made within the servers first, so that only a share of the data leaves them.
    """
    ranks = np.array(grid, np.int32)
    if pattern == "all_to_all":
        lanes, steps = 1, _all_to_all(ranks, overlapped=outer == "pipeline")
    elif outer == "pipeline":
        lanes, steps = 1, _by_pattern(pattern, list(_pipeline(ranks)))
    else:
        lanes, steps = _nested(pattern, inner, outer, ranks)
    return Schedule(pattern, f"{inner}+{outer}", ranks.size, lanes, steps)


def _nested(pattern: Pattern, inner: str, outer: str, ranks: Ranks) -> tuple[int, list[Step]]:
    servers, width = ranks.shape
    inside, across = schedule("reduce_scatter", inner, width), schedule(pattern, outer, servers)
    lanes, positions = inside.lanes * across.lanes, np.argsort(ranks, None)

    def locate(chunk: int) -> tuple[int, int, int]:
        """Its owner's place in a server, and its number on each of the two levels."""
        (server, place), lane = divmod(positions[chunk // lanes], width), chunk % lanes
        inner_lane, outer_lane = divmod(lane, across.lanes)
        return place, place * inside.lanes + inner_lane, server * across.lanes + outer_lane

    def in_every_server(step: Step) -> Step:
        def carries(chunk: int) -> Carried:
            return np.tile(step.carries(locate(chunk)[1]), servers)

        count = np.tile(step.chunks * servers * across.lanes, servers)
        return Step(ranks[:, step.src].ravel(), ranks[:, step.dst].ravel(), count, carries)

    def at_every_place(step: Step) -> Step:
        def carries(chunk: int) -> Carried:
            place, _, number = locate(chunk)
            return np.outer(step.carries(number), numbered(width) == place).ravel()

        count = np.repeat(step.chunks * inside.lanes, width)
        return Step(ranks[step.src].ravel(), ranks[step.dst].ravel(), count, carries, step.reduce)

    scatter = list(map(in_every_server, inside.steps))
    before = [] if pattern == "all_gather" else scatter
    after = [] if pattern == "reduce_scatter" else backwards(scatter)
    return lanes, [*before, *map(at_every_place, across.steps), *after]


def _pipeline(ranks: Ranks) -> Iterator[Step]:
    """A ring between the servers passes on one slice while each server's mesh sums the next."""
    src, dst = flat.all_pairs(ranks.shape[1])
    mates = ranks[:, src].ravel(), ranks[:, dst].ravel()
    for hop in reversed(range(len(ranks))):
        slices = np.roll(ranks, hop, 0)
        mesh = moves(*mates, slices[:, dst].ravel())
        ring = moves(np.roll(ranks, -1, 0).ravel(), ranks.ravel(), slices.ravel())
        yield mesh if hop == len(ranks) - 1 else together(mesh, ring)


def _blocks(src: Ranks, dst: Ranks, size: int) -> Step:
    def carries(chunk: int) -> Carried:
        held: Carried = src * size + dst == chunk
        return held

    return Step(src, dst, np.broadcast_to(1, src.shape), carries, reduce=False)


def _pairwise(ranks: Ranks) -> Iterator[Step]:
    """Each rank sends to those of the other servers, to one at a time."""
    src = ranks.ravel()
    for shift in np.ndindex(ranks.shape):
        if shift[0]:
            yield _blocks(src, np.roll(ranks, (-shift[0], -shift[1]), (0, 1)).ravel(), src.size)


def _all_to_all(ranks: Ranks, overlapped: bool) -> list[Step]:
    src, dst = flat.all_pairs(ranks.shape[1])
    mesh = _blocks(ranks[:, src].ravel(), ranks[:, dst].ravel(), ranks.size)
    first, *rest = _pairwise(ranks)
    return [together(mesh, first), *rest] if overlapped else [mesh, first, *rest]
