"""Finds races from happens-before, whichever order the accesses happened to run in.

For each byte, only the last write and each lane's latest read since then matter. Keeping that
per byte would be too slow, and per run too slow for matrix tiles, which have thousands of runs.
So memory is seen as a plane whose rows are one pitch long, where a strided access is a single
rectangle. There is a plane for each pitch in use, and one for contiguous accesses. Planes only
nominate earlier accesses; `first_overlap` has the last word, so no report is ever approximate.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator
from enum import IntEnum
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from hcclsim._engine.boxes import Box, first_overlap

_PAGE = 1 << 18  # the pitch of the plane for contiguous accesses; it keeps each list short
_MAX_PLANES = 8  # beyond these, a new pitch is recorded run by run
_FEW_ROWS = 8


class Mode(IntEnum):
    READ = 0
    UPDATE = 1  # an atomic read-modify-write: such updates commute with each other
    WRITE = 2


class Knowledge(Protocol):
    """A vector clock, or anything else that can be asked like one."""

    def item(self, slot: Any, /) -> int: ...


class Access(NamedTuple):
    mode: Mode
    box: Box
    slot: Hashable  # the lane that made it
    epoch: int
    detail: Any  # the caller's account of it, for the report


class _Copyable(Protocol):
    def copy(self) -> Self: ...


V = TypeVar("V", bound=_Copyable)


class _Intervals(Generic[V]):
    """A value for each interval of a partition of the non-negative integers."""

    __slots__ = ("starts", "values")

    def __init__(self, starts: list[int], values: list[V]) -> None:
        self.starts, self.values = starts, values

    def copy(self) -> Self:
        return type(self)(self.starts.copy(), [value.copy() for value in self.values])

    def touching(self, start: int, end: int) -> list[V]:
        return self.values[bisect_right(self.starts, start) - 1 : bisect_left(self.starts, end)]

    def within(self, start: int, end: int) -> list[V]:
        """The values of exactly [start, end), which may be changed."""
        return self.values[self._cut(start) : self._cut(end)]

    def assign(self, start: int, end: int, value: V) -> None:
        first, last = self._cut(start), self._cut(end)
        self.starts[first:last], self.values[first:last] = [start], [value]

    def _cut(self, at: int) -> int:
        index = bisect_left(self.starts, at)
        if index == len(self.starts) or self.starts[index] != at:
            self.starts.insert(index, at)
            self.values.insert(index, self.values[index - 1].copy())
        return index


class _Cell:
    """Bytes with one history: the last write, and each lane's last read and update since."""

    __slots__ = ("reads", "updates", "write")

    def __init__(self, write: Access | None = None) -> None:
        self.write = write
        self.reads: dict[Hashable, Access] = _NONE
        self.updates: dict[Hashable, Access] = _NONE

    def copy(self) -> "_Cell":
        cell = _Cell(self.write)
        cell.reads, cell.updates = self.reads.copy() or _NONE, self.updates.copy() or _NONE
        return cell

    def note(self, access: Access) -> None:
        if access.mode is Mode.READ:
            self.reads = self.reads or {}
            self.reads[access.slot] = access
        else:
            self.updates = self.updates or {}
            self.updates[access.slot] = access


_NONE: dict[Hashable, Access] = {}  # shared by every cell that has none, and never filled
_Plane = _Intervals[_Intervals[_Cell]]  # by row, then by column
_Rectangle = tuple[int, int, int, int]  # first row, end row, first column, end column


class History:
    """The accesses to one address space."""

    def __init__(self) -> None:
        self._planes: dict[int, _Plane] = {}
        self._changed = False  # until something is written, reads cannot race

    def races(self, access: Access, known: Knowledge) -> list[Access]:
        """The earlier accesses that conflict with this one and that `known` does not cover."""
        mode = access.mode
        if mode is Mode.READ and not self._changed:
            return []
        suspects: dict[int, Access] = {}
        for pitch, plane in self._planes.items():
            for top, bottom, left, right in _covering(access.box, pitch):
                for columns in plane.touching(top, bottom):
                    for cell in columns.touching(left, right):
                        rivals = [cell.write] if cell.write else []
                        if mode is not Mode.READ:
                            rivals += cell.reads.values()
                        if mode is not Mode.UPDATE:
                            rivals += cell.updates.values()
                        for rival in rivals:
                            if known.item(rival.slot) < rival.epoch:
                                suspects[id(rival)] = rival
        return [
            rival
            for rival in suspects.values()
            if (rival.slot, rival.epoch) != (access.slot, access.epoch)  # not one operation
            and first_overlap(rival.box, access.box)
        ]

    def record(self, access: Access) -> None:
        self._changed |= access.mode is not Mode.READ
        pitch = access.box.pitch or _PAGE
        if pitch not in self._planes and len(self._planes) >= _MAX_PLANES:
            pitch = _PAGE
        if pitch not in self._planes:
            self._planes[pitch] = _Intervals([0], [_Intervals([0], [_Cell()])])
        for top, bottom, left, right in _exactly(access.box, pitch):
            for columns in self._planes[pitch].within(top, bottom):
                if access.mode is Mode.WRITE:
                    columns.assign(left, right, _Cell(access))
                else:
                    for cell in columns.within(left, right):
                        cell.note(access)


def _covering(box: Box, pitch: int) -> Iterator[_Rectangle]:
    """Rectangles that hold all of `box`, and more where being exact would be slow."""
    if box.pitch != pitch and box.rows > _FEW_ROWS:
        box = Box(box.start, box.end - box.start)
    return _exactly(box, pitch)


def _exactly(box: Box, pitch: int) -> Iterator[_Rectangle]:
    start, length, rows, own_pitch = box
    row, column = divmod(start, pitch)
    if rows > 1 and own_pitch != pitch:
        for run in range(start, box.end, own_pitch):
            yield from _exactly(Box(run, length), pitch)
    elif column + length <= pitch:
        yield row, row + rows, column, column + length
    else:  # it runs on past the plane's right edge
        yield row, row + rows, column, pitch
        whole, rest = divmod(column + length - pitch, pitch)
        if whole:
            yield row + 1, row + 1 + whole, 0, pitch
        if rest:
            yield row + 1 + whole, row + rows + 1 + whole, 0, rest
