"""Sets of bytes: equal runs at a constant pitch."""

from typing import Any, NamedTuple

import numpy as np


class Box(NamedTuple):
    """`rows` runs of `length` bytes, the first at `start`. Build it with `box`."""

    start: int
    length: int
    rows: int = 1
    pitch: int = 0

    @property
    def end(self) -> int:
        return self.start + (self.rows - 1) * self.pitch + self.length

    @property
    def size(self) -> int:
        return self.rows * self.length


def box(start: int, length: int, rows: int = 1, pitch: int = 0) -> Box:
    """Runs that touch or overlap become one, so in a box with rows there are always gaps."""
    if rows == 1 or pitch <= length:
        return Box(start, length + (rows - 1) * pitch)
    return Box(start, length, rows, pitch)


def first_overlap(one: Box, other: Box) -> tuple[int, int] | None:
    """The lowest run of bytes that lies in both boxes, as (start, end)."""
    if one.start >= other.end or other.start >= one.end:
        return None
    if one.rows == other.rows == 1:
        return max(one.start, other.start), min(one.end, other.end)
    if one.rows > other.rows:
        one, other = other, one
    starts = one.start + one.pitch * np.arange(one.rows)
    # For each run of `one`, only the first run of `other` that ends after its start can be it.
    rows = np.maximum((starts - other.start - other.length) // max(other.pitch, 1) + 1, 0)
    other_starts = other.start + other.pitch * rows
    hits = np.flatnonzero((rows < other.rows) & (other_starts < starts + one.length))
    if not hits.size:
        return None
    first, second = int(starts[hits[0]]), int(other_starts[hits[0]])
    return max(first, second), min(first + one.length, second + other.length)


def common_bytes(one: Box, other: Box) -> tuple[Any, Any]:
    """Indexes of the bytes that lie in both boxes, into each box's bytes laid end to end."""
    if one.rows == other.rows == 1:
        start = max(one.start, other.start)
        end = max(min(one.end, other.end), start)
        return slice(start - one.start, end - one.start), slice(
            start - other.start, end - other.start
        )
    if one.size > other.size:
        return common_bytes(other, one)[::-1]
    addresses = (
        one.start + one.pitch * np.arange(one.rows)[:, None] + np.arange(one.length)
    ).ravel()
    row, column = np.divmod(addresses - other.start, other.pitch or other.length)
    hits = np.flatnonzero((row >= 0) & (row < other.rows) & (column < other.length))
    return hits, row[hits] * other.length + column[hits]
