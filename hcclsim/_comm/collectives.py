"""Moves the data of collectives, for host code and for the Hccl server alike.

Long buffers move in parts of a bounded size, which limits the memory in flight. Each rank
receives every rank's copy of its own slice, and combines them in the schedule's order.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from hcclsim._comm.exchange import CollectiveExchange
from hcclsim._comm.reduction import Reduction, slices_of
from hcclsim._comm.staging import copy
from hcclsim._data.dtypes import Bytes

# Up to this many bytes over all ranks, one rank computes the whole AllReduce.
_CENTRAL_BYTES = 128 << 10


def _parts(exchange: CollectiveExchange, length: int) -> Iterator[slice]:
    """The byte range of each part. The first swap tells every rank how many parts there are."""
    start = 0
    while start == 0 or start < exchange.longest:
        yield slice(start, start + length)
        start += length


def all_to_all(
    exchange: CollectiveExchange, send: Sequence[Bytes], recv: Sequence[Bytes | None]
) -> None:
    """`recv[i]` gets what rank i has in `send` for this rank; None discards it."""
    longest = max(block.size for block in send)
    for part in _parts(exchange, exchange.max_piece_bytes()):
        _store(exchange.rank, exchange.swap([block[part] for block in send], longest), recv, part)
    exchange.close()


def all_gather(exchange: CollectiveExchange, send: Bytes, recv: Sequence[Bytes | None]) -> None:
    for part in _parts(exchange, exchange.max_piece_bytes(same_piece=True)):
        _store(exchange.rank, exchange.swap([send[part]] * exchange.size, send.size), recv, part)
    exchange.close()


def broadcast(exchange: CollectiveExchange, send: Bytes, root: int) -> Bytes:
    """Only the root knows the length; `send` is empty elsewhere."""
    received = [
        exchange.swap([send[part]] * exchange.size, send.size)[root].copy()
        for part in _parts(exchange, exchange.max_piece_bytes(same_piece=True))
    ]
    exchange.close()
    return np.concatenate(received)


def all_to_all_v(exchange: CollectiveExchange, send: Sequence[Bytes]) -> Bytes:
    """What each rank has in `send` for this one, end to end. Only the senders know the lengths."""
    longest = max(block.size for block in send)
    swaps = [
        [piece.copy() for piece in exchange.swap([block[part] for block in send], longest)]
        for part in _parts(exchange, exchange.max_piece_bytes())
    ]
    exchange.close()
    return np.concatenate([piece for pieces in zip(*swaps, strict=True) for piece in pieces])


def reduce_scatter(
    exchange: CollectiveExchange, reduction: Reduction, send: Sequence[Bytes], recv: Bytes
) -> None:
    for part in _parts(exchange, exchange.max_piece_bytes()):
        _reduce_own_slice(exchange, reduction, send, recv, part)
    exchange.close()


def all_reduce(
    exchange: CollectiveExchange, reduction: Reduction, send: Bytes, recv: Bytes
) -> None:
    if send.size * exchange.size <= _CENTRAL_BYTES:
        recv[...] = exchange.compute_on_leader(send, reduction.fold_whole)
        return
    slices = slices_of(send.size, reduction.dtype.itemsize, exchange.size)
    sources, targets = [send[each] for each in slices], [recv[each] for each in slices]
    own = targets[exchange.rank]
    others = [None if target is own else target for target in targets]
    for part in _parts(exchange, exchange.max_piece_bytes()):
        _reduce_own_slice(exchange, reduction, sources, own, part)
        _store(exchange.rank, exchange.swap([own[part]] * exchange.size), others, part)
    exchange.close()


def _reduce_own_slice(
    exchange: CollectiveExchange,
    reduction: Reduction,
    slices: Sequence[Bytes],
    result: Bytes,
    part: slice,
) -> None:
    pieces = exchange.swap([each[part] for each in slices], slices[0].size)
    own, itemsize = slices[exchange.rank], reduction.dtype.itemsize
    growth = result.size // (own.size or 1)  # The result may have a wider type.
    out = result[part.start * growth : part.stop * growth]
    reduction.fold(pieces, exchange.rank, part.start // itemsize, own.size // itemsize, out)


def _store(rank: int, pieces: Sequence[Bytes], blocks: Sequence[Bytes | None], part: slice) -> None:
    """Store this rank's own piece first, since in-place use may put another piece over it."""
    for peer in (*range(rank, len(blocks)), *range(rank)):
        if (block := blocks[peer]) is not None:
            copy(pieces[peer], block[part])
