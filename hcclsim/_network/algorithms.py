"""The algorithms for one level of ranks, as pure sequences of steps.

Each is written once, as a ReduceScatter in which slice j ends on rank j. An AllGather is the same
steps run backwards, and an AllReduce is the one followed by the other.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ranks = NDArray[np.integer[Any]]
Carried = NDArray[np.bool_]


class Step(NamedTuple):
    """Transfers that run at once: `src[i]` sends `chunks[i]` chunks, as they were, to `dst[i]`.

    The chunks are given by a predicate rather than listed, since thousands of ranks move millions.
    With `reduce`, receivers combine what arrives with their own copy, in the order listed.
    """

    src: Ranks
    dst: Ranks
    chunks: Ranks
    carries: Callable[[int], Carried]  # which of the transfers hold a given chunk
    reduce: bool = True


def moves(src: Ranks, dst: Ranks, chunks: Ranks, reduce: bool = True) -> Step:
    """Transfers of one chunk each."""
    return Step(src, dst, np.broadcast_to(1, src.shape), partial(np.equal, chunks), reduce)


def together(*steps: Step) -> Step:
    src = np.concatenate([step.src for step in steps])
    dst = np.concatenate([step.dst for step in steps])
    count = np.concatenate([step.chunks for step in steps])

    def carries(chunk: int) -> Carried:
        return np.concatenate([step.carries(chunk) for step in steps])

    return Step(src, dst, count, carries, steps[0].reduce)


def backwards(steps: Sequence[Step]) -> list[Step]:
    return [step._replace(src=step.dst, dst=step.src, reduce=False) for step in reversed(steps)]


def relabelled(step: Step, own: Callable[[int], int | None], times: int = 1) -> Step:
    """The step over finer chunks. `own` maps a fine chunk to the step's chunk, if it has one."""

    def carries(chunk: int) -> Carried:
        number = own(chunk)
        return np.zeros(step.src.shape, bool) if number is None else step.carries(number)

    return step._replace(chunks=step.chunks if times == 1 else step.chunks * times, carries=carries)


def numbered(size: int) -> Ranks:
    return np.arange(size, dtype=np.int32)


def all_pairs(size: int) -> tuple[Ranks, Ranks]:
    src, dst = np.nonzero(~np.eye(size, dtype=bool))
    return src.astype(np.int32), dst.astype(np.int32)


def mesh(size: int) -> Iterator[Step]:
    """Slice j starts from rank j's own values and takes the other ranks' in rising order."""
    src, dst = all_pairs(size)
    yield moves(src, dst, dst)


def ring(size: int, direction: int = 1) -> Iterator[Step]:
    """Slice j starts at rank j + 1 and goes round, so rank j's own values come last."""
    ranks = numbered(size)
    neighbours = (ranks + direction) % size
    for hop in range(size - 1):
        yield moves(ranks, neighbours, (ranks - direction * (1 + hop)) % size)


def double_ring(size: int) -> Iterator[Step]:
    """Two opposite rings, each with one of the two lanes of every slice."""
    if size == 2:  # The two rings would share the one link.
        yield from (relabelled(step, lambda chunk: chunk // 2, 2) for step in mesh(size))
        return
    for one, other in zip(ring(size, 1), ring(size, -1), strict=True):
        yield together(
            relabelled(one, lambda chunk: None if chunk % 2 else chunk // 2),
            relabelled(other, lambda chunk: chunk // 2 if chunk % 2 else None),
        )


def doubling(size: int, direction: int) -> Iterator[Step]:
    """NHR (direction -1) and NB (+1): a binomial tree for each slice, near ranks first."""
    ranks = numbered(size)

    def step(distance: int) -> Step:
        dst, count = (ranks + direction * distance) % size, (size - 1 + distance) // (2 * distance)

        def carries(chunk: int) -> Carried:
            index, rest = np.divmod(direction * (chunk - dst) % size, 2 * distance)
            held: Carried = (rest == 0) & (index < count)
            return held

        return Step(ranks, dst, np.full(size, count), carries)

    yield from (step(1 << power) for power in range((size - 1).bit_length()))


def survivors(size: int) -> int:
    """In RHD, the first ranks fold in pairs until a power of two is left."""
    return 1 << (size.bit_length() - 1)


def _fold(size: int, chunks: int) -> tuple[Ranks, list[Step]]:
    """The ranks that are left, and the step that leaves them, if one is needed."""
    left = numbered(survivors(size))
    even = 2 * numbered(size - left.size)
    step = Step(even + 1, even, np.full(even.size, chunks), lambda _: np.ones(even.size, bool))
    return left + np.minimum(left, even.size), [step] if even.size else []


def halving(size: int) -> Iterator[Step]:
    """RHD's ReduceScatter, far ranks first."""
    left, fold = _fold(size, size)
    index, owner = numbered(left.size), np.searchsorted(left, numbered(size), "right") - 1

    def step(distance: int) -> Step:
        partner = index ^ distance
        count = np.bincount(owner // distance)[partner // distance]
        wanted = partner // distance
        return Step(left, left[partner], count, lambda chunk: wanted == owner[chunk] // distance)

    yield from fold
    yield from (step(1 << power) for power in reversed(range(left.size.bit_length() - 1)))
    yield from (moves(each.dst, each.src, each.src, reduce=False) for each in fold)


def halving_all_reduce(size: int) -> Iterator[Step]:
    """RHD's AllReduce cuts the data into a lane for each survivor, and sums near ranks first."""
    left, fold = _fold(size, size * survivors(size))
    index = numbered(left.size)

    def step(distance: int) -> Step:
        partner, count = index ^ distance, np.full(left.size, size * left.size // (2 * distance))
        return Step(left, left[partner], count, lambda lane: (partner - lane) % (2 * distance) == 0)

    scatter = fold + [step(1 << power) for power in range(left.size.bit_length() - 1)]
    yield from scatter + backwards(scatter)


def one_shot(size: int) -> Iterator[Step]:
    """An AllReduce in which every rank sends everything to every other."""
    src, dst = all_pairs(size)
    yield Step(src, dst, np.full(src.size, size), lambda _: np.ones(src.size, bool))


# Each algorithm is listed with its number of lanes.
REDUCE_SCATTERS: dict[str, tuple[Callable[[int], Iterator[Step]], int]] = {
    "fullmesh": (mesh, 1),
    "ring": (ring, 1),
    "doublering": (double_ring, 2),
    "NHR": (partial(doubling, direction=-1), 1),
    "NB": (partial(doubling, direction=1), 1),
    "H-D_R": (halving, 1),
}
