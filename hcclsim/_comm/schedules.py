"""Collective algorithms, as pure lists of steps.

A schedule fixes the order in which contributions are combined, and so the bits of the result,
and it gives the clock its steps. The host may move the bytes by any route that yields those bits.

The data is cut into one slice per rank, and each slice into `lanes` chunks: chunk
`slice * lanes + lane`. In an AlltoAll, chunk `sender * size + receiver` is one block.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Pattern = Literal["all_reduce", "all_gather", "reduce_scatter", "all_to_all"]
Ranks = NDArray[np.int32]


class Step(NamedTuple):
    """Transfers that run at once: `src[i]` sends `chunk[i]`, as it was before, to `dst[i]`.

    With `reduce`, receivers combine what arrives with their own copy, in the order listed.
    """

    src: Ranks
    dst: Ranks
    chunk: Ranks
    reduce: bool


def _ranks(size: int) -> Ranks:
    return np.arange(size, dtype=np.int32)


def _mesh(size: int) -> Iterator[Step]:
    """Slice j starts from rank j's own values and takes the other ranks' in rising order."""
    src, dst = (index.astype(np.int32) for index in np.nonzero(~np.eye(size, dtype=bool)))
    yield Step(src, dst, dst, reduce=True)


def _ring(size: int, direction: int = 1) -> Iterator[Step]:
    """Slice j starts at rank j + 1 and goes round, so rank j's own values come last."""
    ranks = _ranks(size)
    for hop in range(size - 1):
        slices = (ranks - direction * (1 + hop)) % size
        yield Step(ranks, (ranks + direction) % size, slices, reduce=True)


def _double_ring(size: int) -> Iterator[Step]:
    """Two opposite rings, each with half of every slice."""
    for one, other in zip(_ring(size, 1), _ring(size, -1), strict=True):
        yield Step(
            np.concatenate([one.src, other.src]),
            np.concatenate([one.dst, other.dst]),
            np.concatenate([2 * one.chunk, 2 * other.chunk + 1]),
            reduce=True,
        )


def _mesh_all_to_all(size: int) -> Iterator[Step]:
    for step in _mesh(size):
        yield Step(step.src, step.dst, step.src * size + step.dst, reduce=False)


def _pairwise_all_to_all(size: int) -> Iterator[Step]:
    ranks = _ranks(size)
    for distance in range(1, size):
        dst = (ranks + distance) % size
        yield Step(ranks, dst, ranks * size + dst, reduce=False)


Algorithm = Callable[[int], Iterator[Step]]

# Each is written once, as a ReduceScatter, with its number of lanes. An AllGather is the same
# steps run backwards, and an AllReduce is the one followed by the other.
_REDUCE_SCATTERS: dict[str, tuple[Algorithm, int]] = {
    "fullmesh": (_mesh, 1),
    "ring": (_ring, 1),
    "doublering": (_double_ring, 2),
}
_ALL_TO_ALLS: dict[str, Algorithm] = {
    "fullmesh": _mesh_all_to_all,
    "pairwise": _pairwise_all_to_all,
}


def algorithms(pattern: Pattern) -> list[str]:
    return list(_ALL_TO_ALLS if pattern == "all_to_all" else _REDUCE_SCATTERS)


@dataclass(frozen=True, eq=False)
class Schedule:
    pattern: Pattern
    algorithm: str
    size: int

    @property
    def lanes(self) -> int:
        return 1 if self.pattern == "all_to_all" else _REDUCE_SCATTERS[self.algorithm][1]

    @cached_property
    def steps(self) -> list[Step]:
        if self.size == 1:
            return []
        if self.pattern == "all_to_all":
            return list(_ALL_TO_ALLS[self.algorithm](self.size))
        scatter = list(_REDUCE_SCATTERS[self.algorithm][0](self.size))
        gather = [Step(step.dst, step.src, step.chunk, False) for step in reversed(scatter)]
        by_pattern = {"reduce_scatter": scatter, "all_gather": gather}
        return by_pattern.get(self.pattern, scatter + gather)


@cache
def schedule(pattern: Pattern, algorithm: str, size: int) -> Schedule:
    return Schedule(pattern, algorithm, size)


@cache
def reductions(plan: Schedule, chunk: int) -> list[tuple[int, int]]:
    """Each (sender, receiver) that combines partial results of `chunk`, in order."""
    return [
        (int(step.src[index]), int(step.dst[index]))
        for step in plan.steps
        if step.reduce
        for index in np.flatnonzero(step.chunk == chunk)
    ]
