"""Sets of bytes: equal runs at a constant pitch."""

from typing import Any, NamedTuple

import numpy as np

from hcclsim._engine.tuples import new_tuple


class Box(NamedTuple):
    """`rows` runs of `length` bytes, the first at `start`. Build it with `box`."""

    start: int
    length: int
    rows: int = 1
    pitch: int = 0

    @property
    def end(self) -> int:
        start, length, rows, pitch = self
        return start + (rows - 1) * pitch + length

    @property
    def size(self) -> int:
        return self.rows * self.length


def box(start: int, length: int, rows: int = 1, pitch: int = 0) -> Box:
    """Runs that touch or overlap become one, so in a box with rows there are always gaps."""
    if rows == 1 or pitch <= length:
        return new_tuple(Box, (start, length + (rows - 1) * pitch, 1, 0))
    return new_tuple(Box, (start, length, rows, pitch))


def first_overlap(one: Box, other: Box) -> tuple[int, int] | None:
    """The lowest run of bytes that lies in both boxes, as (start, end)."""
    start, length, rows, pitch = one
    other_start, other_length, other_rows, other_pitch = other
    end = start + (rows - 1) * pitch + length
    other_end = other_start + (other_rows - 1) * other_pitch + other_length
    if start >= other_end or other_start >= end:
        return None
    if rows == other_rows == 1:
        return max(start, other_start), min(end, other_end)
    if one.rows > other.rows:
        one, other = other, one
    starts = one.start + one.pitch * np.arange(one.rows)
    # For each run of `one`, only the first run of `other` that ends after its start can be it.
    nearest = np.maximum((starts - other.start - other.length) // max(other.pitch, 1) + 1, 0)
    other_starts = other.start + other.pitch * nearest
    hits = np.flatnonzero((nearest < other.rows) & (other_starts < starts + one.length))
    if not hits.size:
        return None
    first, second = int(starts[hits[0]]), int(other_starts[hits[0]])
    return max(first, second), min(first + one.length, second + other.length)


def common_bytes(one: Box, other: Box) -> tuple[Any, Any]:
    """Indexes of the bytes that lie in both boxes, into each box's bytes laid end to end."""
    if one.rows == other.rows == 1:
        first, second = one.start, other.start
        start = max(first, second)
        end = max(min(first + one.length, second + other.length), start)
        return slice(start - first, end - first), slice(start - second, end - second)
    if one.size > other.size:
        return common_bytes(other, one)[::-1]
    addresses = (
        one.start + one.pitch * np.arange(one.rows)[:, None] + np.arange(one.length)
    ).ravel()
    row, column = np.divmod(addresses - other.start, other.pitch or other.length)
    hits = np.flatnonzero((row >= 0) & (row < other.rows) & (column < other.length))
    return hits, row[hits] * other.length + column[hits]
