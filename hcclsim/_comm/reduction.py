"""Combines the ranks' values in a schedule's order, which fixes the bits of the result."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.dtypes import Array, Bytes
from hcclsim._device.isa.numerics import halves
from hcclsim._device.isa.numerics.bulk import OPERATORS
from hcclsim._network.schedules import Schedule

_BLOCK_BYTES = 256 << 10  # At this size a partial result stays in the CPU's cache.
_FEW_BYTES = 32 << 10  # Up to this size over all ranks, NumPy's calls cost more than its loops.


def slices_of(nbytes: int, itemsize: int, ranks: int) -> list[slice]:
    """The bytes that each rank combines in an AllReduce. The last may be short or empty."""
    length = ceil_div(nbytes // itemsize, ranks) * itemsize
    return [slice(rank * length, (rank + 1) * length) for rank in range(ranks)]


class Reduction(NamedTuple):
    plan: Schedule
    op: str
    dtype: np.dtype[np.generic]
    widen: Callable[[Array], Array] | None = None  # applied to each rank's values first

    def fold(
        self, pieces: Sequence[Bytes], rank: int, first: int, slice_length: int, out: Bytes
    ) -> None:
        """Combine the ranks' elements of slice `rank`, from element `first` on.

        `out` may be the very bytes of `pieces[rank]`.
        """
        operands: list[Array] = [piece.view(self.dtype) for piece in pieces]
        if self.widen:
            operands = [self.widen(operand) for operand in operands]
        result = out.view(operands[0].dtype)
        if np.may_share_memory(out, operands[rank]) and out.ctypes.data != pieces[rank].ctypes.data:
            operands[rank] = operands[rank].copy()
        block = np.empty_like(result[: _BLOCK_BYTES // result.itemsize])
        lane_length, start = ceil_div(slice_length, self.plan.lanes), 0
        while start < result.size:
            lane, within = divmod(first + start, lane_length)
            sums = block[: min(lane_length - within, result.size - start)]
            part = slice(start, start + sums.size)
            order = self.plan.reductions(rank * self.plan.lanes + lane)
            parts = [operand[part] for operand in operands]
            is_quick = self.op == "sum" and halves.serves(sums)
            if not (is_quick and halves.are_finite(_combine(halves.add, parts, order, sums))):
                _combine(OPERATORS[self.op], parts, order, sums)
            result[part], start = sums, part.stop

    def fold_whole(self, copies: Sequence[bytes]) -> bytes:
        """All slices of an AllReduce, from each rank's whole buffer."""
        nbytes, itemsize = len(copies[0]), self.dtype.itemsize
        if self.op == "sum" and 0 < nbytes * len(copies) <= _FEW_BYTES:
            sums = _sum_all_slices(self.plan, np.frombuffer(b"".join(copies), self.dtype))
            # Which payload the sum of two NaNs keeps depends on the loop that NumPy picks.
            if not np.count_nonzero(np.isnan(sums)):
                return sums.tobytes()
        result = np.empty(nbytes, np.uint8)
        for rank, own in enumerate(slices_of(nbytes, itemsize, len(copies))):
            pieces = [np.frombuffer(each[own], np.uint8) for each in copies]
            self.fold(pieces, rank, 0, pieces[0].size // itemsize, result[own])
        return result.tobytes()


def _sum_all_slices(plan: Schedule, values: Array) -> Array:
    """Make each step's addition for all slices at once. `values` has one rank after another."""
    partials, sums = values.copy(), values
    with np.errstate(all="ignore"):
        for src, dst in _step_indexes(plan, values.size // plan.size):
            partials[dst] = sums = partials[dst] + partials[src]
    return sums


@lru_cache(maxsize=16)
def _step_indexes(plan: Schedule, count: int) -> list[tuple[Array, Array]]:
    """For each addition in turn, where every element's sender and receiver have it."""
    elements, length = np.arange(count), ceil_div(count, plan.size)
    ranks, within = np.divmod(elements, length)
    lane_lengths = (np.minimum(length, count - ranks * length) + plan.lanes - 1) // plan.lanes
    chunks, places = np.unique(ranks * plan.lanes + within // lane_lengths, return_inverse=True)
    orders = np.array([plan.reductions(chunk) for chunk in chunks.tolist()], np.intp)[places]
    steps = orders.reshape(count, plan.size - 1, 2).transpose(1, 2, 0) * count + elements
    return [(src.copy(), dst.copy()) for src, dst in steps]


def _combine(
    operator: Callable[..., Array], operands: list[Array], order: list[tuple[int, int]], out: Array
) -> Array:
    if not order:
        out[...] = operands[0]
    # Partial results in `ours` may be overwritten, but the inputs may not.
    partials, ours = list(operands), set[int]()
    with np.errstate(all="ignore"):
        for index, (src, dst) in enumerate(order, 1):
            if index == len(order) or not ours:
                target = out
            elif dst in ours or src in ours:
                target = partials[dst if dst in ours else src]
            else:
                target = np.empty_like(out)
            partials[dst] = operator(partials[dst], partials[src], out=target)
            ours.add(dst)
    return out
