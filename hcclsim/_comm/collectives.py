"""Moves the data of collectives, for host code and for the Hccl server alike.

Long buffers move in rounds of a bounded size, which limits the memory in flight. Each rank
receives every rank's copy of its own slice, and combines them in the schedule's order.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hcclsim._comm.exchange import CollectiveExchange
from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.dtypes import Array, Bytes
from hcclsim._device.isa.numerics import halves
from hcclsim._device.isa.numerics.bulk import OPERATORS
from hcclsim._network.schedules import Schedule

_BLOCK_BYTES = 256 << 10  # At this size a partial result stays in the CPU's cache.
# Up to this many bytes over all ranks, one rank computes the whole AllReduce.
_CENTRAL_BYTES = 128 << 10


@dataclass(frozen=True)
class Reduction:
    plan: Schedule
    op: str
    dtype: np.dtype[np.generic]
    widen: Callable[[Array], Array] | None = None  # applied to each rank's values first

    def fold(self, pieces: Sequence[Bytes], rank: int, first: int, slice_length: int) -> Array:
        """Combine the ranks' elements of slice `rank`, from element `first` on."""
        operands: list[Array] = [piece.view(self.dtype) for piece in pieces]
        if self.widen:
            operands = [self.widen(operand) for operand in operands]
        result = np.empty_like(operands[0])
        lane_length, block = (
            ceil_div(slice_length, self.plan.lanes),
            _BLOCK_BYTES // result.itemsize,
        )
        start = 0
        while start < result.size:
            lane, within = divmod(first + start, lane_length)
            part = slice(start, start + min(lane_length - within, block))
            order = self.plan.reductions(rank * self.plan.lanes + lane)
            parts, out = [operand[part] for operand in operands], result[part]
            is_quick = self.op == "sum" and halves.serves(out)
            if not (is_quick and halves.are_finite(_combine(halves.add, parts, order, out))):
                _combine(OPERATORS[self.op], parts, order, out)
            start = part.stop
        return result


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


def _windows(exchange: CollectiveExchange, window: int) -> Iterator[slice]:
    """The byte range of each round. The first swap tells every rank how many rounds there are."""
    start = 0
    while start == 0 or start < exchange.longest:
        yield slice(start, start + window)
        start += window


def all_to_all(
    exchange: CollectiveExchange, send: Sequence[Bytes], recv: Sequence[Bytes | None]
) -> None:
    """`recv[i]` gets what rank i has in `send` for this rank; None discards it."""
    longest = max(block.size for block in send)
    for window in _windows(exchange, exchange.window()):
        _store(
            exchange.rank, exchange.swap([block[window] for block in send], longest), recv, window
        )
    exchange.close()


def all_gather(exchange: CollectiveExchange, send: Bytes, recv: Sequence[Bytes | None]) -> None:
    for window in _windows(exchange, exchange.window(same_piece=True)):
        _store(
            exchange.rank, exchange.swap([send[window]] * exchange.size, send.size), recv, window
        )
    exchange.close()


def broadcast(exchange: CollectiveExchange, send: Bytes, root: int) -> Bytes:
    """Only the root knows the length; `send` is empty elsewhere."""
    parts = [
        exchange.swap([send[window]] * exchange.size, send.size)[root].copy()
        for window in _windows(exchange, exchange.window(same_piece=True))
    ]
    exchange.close()
    return np.concatenate(parts)


def reduce_scatter(
    exchange: CollectiveExchange, reduction: Reduction, send: Sequence[Bytes], recv: Bytes
) -> None:
    for first, result in _reduce_own_slice(exchange, reduction, send):
        recv[first * result.itemsize :][: result.nbytes] = result.view(np.uint8)
    exchange.close()


def all_reduce(
    exchange: CollectiveExchange, reduction: Reduction, send: Bytes, recv: Bytes
) -> None:
    itemsize = reduction.dtype.itemsize
    length = ceil_div(send.size // itemsize, exchange.size) * itemsize
    slices = [slice(rank * length, (rank + 1) * length) for rank in range(exchange.size)]
    if send.size * exchange.size <= _CENTRAL_BYTES:

        def fold_all(copies: Sequence[Bytes]) -> bytes:
            return b"".join(
                reduction.fold([copy[own] for copy in copies], rank, 0, send[own].size // itemsize)
                .view(np.uint8)
                .data
                for rank, own in enumerate(slices)
                if send[own].size
            )

        recv[...] = exchange.compute_on_leader(send, fold_all)
        return
    targets = [recv[each] for each in slices]
    for first, result in _reduce_own_slice(exchange, reduction, [send[each] for each in slices]):
        window = slice(first * itemsize, first * itemsize + exchange.window())
        _store(
            exchange.rank, exchange.swap([result.view(np.uint8)] * exchange.size), targets, window
        )
    exchange.close()


def _reduce_own_slice(
    exchange: CollectiveExchange, reduction: Reduction, slices: Sequence[Bytes]
) -> Iterator[tuple[int, Array]]:
    itemsize = reduction.dtype.itemsize
    for window in _windows(exchange, exchange.window()):
        pieces = exchange.swap([each[window] for each in slices], slices[0].size)
        first = window.start // itemsize
        length = slices[exchange.rank].size // itemsize
        yield first, reduction.fold(pieces, exchange.rank, first, length)


def _store(
    rank: int, pieces: Sequence[Bytes], blocks: Sequence[Bytes | None], window: slice
) -> None:
    """Store this rank's own piece first, since in-place use may put another piece over it."""
    for peer in (*range(rank, len(blocks)), *range(rank)):
        if (block := blocks[peer]) is not None:
            block[window] = pieces[peer]
