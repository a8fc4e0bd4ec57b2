"""What registers hold, and the few ways in which instructions combine it.

A value is a `Region` whose last axis is a register's 256 bytes, or a pair's 512. A mask has the
same shape, with one bit in each byte. Everything here is pure, works along the last axis only, and
carries poison to exactly the lanes that depend on it.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from hcclsim._data.dtypes import Array, Bytes
from hcclsim._device.memory.spaces import Region, merged_tags

VECTOR_BYTES = 256

UNSIGNED: dict[int, np.dtype[Any]] = {width: np.dtype(f"u{width}") for width in (1, 2, 4, 8)}
_BYTE = UNSIGNED[1]
_ZERO_LANES = {width: Region(np.zeros(width, np.uint8)) for width in UNSIGNED}


def active(mask: Region, width: int) -> Array:
    """A flag for each lane of `width` bytes: the lowest of the lane's bits."""
    return mask.data[..., ::width].view(bool)


def is_full(mask: Region, width: int) -> bool:
    """Whether every lane is certainly active. Searching bytes is faster than NumPy's `all`."""
    return mask.poison is None and 0 not in mask.data[..., ::width].tobytes()


def tags(value: Region, width: int) -> Bytes | None:
    """A poison tag for each group of `width` bytes."""
    return None if value.poison is None else grouped(value.poison, width).max(-1)


def mask_tags(mask: Region, width: int) -> Bytes | None:
    """A poison tag for each lane of a mask. Only the lane's lowest bit counts."""
    return None if mask.poison is None else mask.poison[..., ::width]


def from_lanes(lanes: Array, lane_tags: Bytes | None = None) -> Region:
    """A value from typed lanes. One tag may stand for all of them."""
    data = np.ascontiguousarray(lanes).view(_BYTE)
    if lane_tags is None or not lane_tags.any():
        return Region(data)
    return Region(data, np.broadcast_to(lane_tags, lanes.shape).repeat(lanes.itemsize, -1))


def copied(value: Region) -> Region:
    return Region(value.data.copy(), None if value.poison is None else value.poison.copy())


def tainted(value: Region, lane_tags: Bytes | None) -> Region:
    """`value` with more poison. Each tag covers an equal share of its bytes."""
    if lane_tags is None or not lane_tags.any():
        return value
    more = lane_tags.repeat(value.data.shape[-1] // lane_tags.shape[-1], -1)
    return Region(value.data, merged_tags([value.poison, more]))


def lanewise(
    function: Callable[..., Array], lane: np.dtype[Any], operands: Sequence[Region]
) -> Region:
    """Each lane of the result comes from the same lane of the operands. A scalar is one lane."""
    arrays = []
    is_clean = True
    for data, poison in operands:
        arrays.append(data.view(lane))
        is_clean = is_clean and poison is None
    if is_clean:
        return from_lanes(function(*arrays))
    return from_lanes(
        function(*arrays), merged_tags(tags(each, lane.itemsize) for each in operands)
    )


def shuffled(move: Callable[..., Array], width: int, *operands: Region) -> Region:
    """Rearrange lanes of `width` bytes with `move`, which gets an array for each operand.

    `move` may only copy, drop or zero bytes, so that it can rearrange the poison in the same way.
    """

    def moved(arrays: Iterable[Bytes]) -> Bytes:
        lanes = move(*(each.view(UNSIGNED[width]) for each in arrays))
        return np.ascontiguousarray(lanes).view(_BYTE)

    data = moved(each.data for each in operands)
    if all(each.poison is None for each in operands):
        return Region(data)
    poison = moved(np.zeros_like(data) if tag is None else tag for data, tag in operands)
    return Region(data, poison if poison.any() else None)


def select(mask: Region, width: int, chosen: Region, other: Region | None = None) -> Region:
    """`chosen` in the active lanes, and `other` or 0 in the rest."""
    if is_full(mask, width):
        return chosen
    other = other or _ZERO_LANES[width]

    def choose(a: Array, b: Array) -> Array:
        return np.where(active(mask, width), a, b)

    return tainted(shuffled(choose, width, chosen, other), mask_tags(mask, width))


def matters(mask: Region, width: int, *operands: Region) -> Array:
    """The active lanes whose operands are not poison. Only these can break a rule by value."""
    unknown = merged_tags([mask_tags(mask, width), *(tags(each, width) for each in operands)])
    return active(mask, width) if unknown is None else active(mask, width) & (unknown == 0)


def repeated(value: Region, size: int = VECTOR_BYTES) -> Region:
    """Fill a register with copies of a few bytes."""
    return shuffled(lambda part: np.tile(part, size // part.shape[-1]), 1, value)


def padded(value: Region, size: int = VECTOR_BYTES) -> Region:
    """Fill a register with zeros after a few bytes."""

    def pad(part: Array) -> Array:
        whole = np.zeros((*part.shape[:-1], size), np.uint8)
        whole[..., : part.shape[-1]] = part
        return whole

    return shuffled(pad, 1, value)


def sliced(value: Region, start: int, end: int | None = None) -> Region:
    return shuffled(lambda data: data[..., start:end], 1, value)


def joined(*parts: Region) -> Region:
    """The parts end to end. In a batch, a part with one row is repeated for each iteration."""

    def join(*arrays: Array) -> Array:
        rows = max(each.shape[:-1] for each in arrays)
        return np.concatenate([np.broadcast_to(x, (*rows, x.shape[-1])) for x in arrays], -1)

    return shuffled(join, 1, *parts)


def unpack_bits(value: Region) -> Region:
    """Mask bits from the bytes that hold them in memory."""
    return from_lanes(
        np.unpackbits(value.data, -1, bitorder="little"),
        None if value.poison is None else value.poison.repeat(8, -1),
    )


def pack_bits(mask: Region) -> Region:
    return from_lanes(np.packbits(mask.data, -1, bitorder="little"), tags(mask, 8))


def grouped(lanes: Array, size: int) -> Array:
    """Split the last axis into groups of `size`."""
    return lanes.reshape(*lanes.shape[:-1], -1, size)


def interleave(*arrays: Array) -> Array:
    stacked = np.stack(np.broadcast_arrays(*arrays), -1)
    return stacked.reshape(*stacked.shape[:-2], -1)


def disperse(lanes: Array, ratio: int, position: int = 0) -> Array:
    """Lane i goes to lane ratio * i + position, with zeros between."""
    spread = np.zeros((*lanes.shape[:-1], lanes.shape[-1] * ratio), lanes.dtype)
    spread[..., position::ratio] = lanes
    return spread
