"""Finds conflicting accesses from happens-before, whichever order the accesses happened to run in.

For each byte, only the last write and each agent's latest read since then matter. Keeping that
per byte would be too slow, and per run too slow for matrix tiles, which have thousands of runs.
So memory is seen as a plane whose rows are one pitch long, where a strided access is a single
rectangle. There is a plane for each pitch in use, and one for contiguous accesses. Planes only
nominate earlier accesses; `first_overlap` has the last word, so no report is ever approximate.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from enum import IntEnum
from typing import Generic, Protocol, Self, TypeVar

from hcclsim._engine.boxes import Box, first_overlap

_PAGE = 1 << 18  # The pitch of the plane for contiguous accesses. It keeps each list short.
_MAX_PLANES = 8  # Beyond these, a new pitch is recorded run by run.
_FEW_ROWS = 8


class Mode(IntEnum):
    READ = 0
    UPDATE = 1  # An atomic read-modify-write. Such updates commute with each other.
    WRITE = 2


READ, UPDATE, WRITE = Mode


class Knowledge(Protocol):
    """A vector clock, or anything else that can be asked like one."""

    def item(self, agent: int, /) -> int: ...


class Recorded(Protocol):
    """What a history needs to know of an access."""

    @property
    def mode(self) -> Mode: ...
    @property
    def box(self) -> Box: ...
    @property
    def agent(self) -> int: ...
    @property
    def epoch(self) -> int: ...


A = TypeVar("A", bound=Recorded)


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

    def assign(self, start: int, end: int, value: V) -> list[V]:
        """Returns the values that it replaces."""
        first, last = self._cut(start), self._cut(end)
        replaced = self.values[first:last]
        self.starts[first:last], self.values[first:last] = [start], [value]
        return replaced

    def _cut(self, at: int) -> int:
        index = bisect_left(self.starts, at)
        if index == len(self.starts) or self.starts[index] != at:
            self.starts.insert(index, at)
            self.values.insert(index, self.values[index - 1].copy())
        return index


class _Cell(Generic[A]):
    """Bytes with one history: the last write, and each agent's last read and update since."""

    __slots__ = ("box", "reads", "updates", "write")

    def __init__(self, write: A | None = None) -> None:
        self.write = write
        self.reads: dict[int, A] | None = None
        self.updates: dict[int, A] | None = None
        self.box: Box | None = None  # Its own bytes, while it is known to be all of a box.

    def copy(self) -> "_Cell[A]":
        """A cell is copied when it is cut in two."""
        cell, self.box = _Cell(self.write), None
        cell.reads, cell.updates = (each and each.copy() for each in (self.reads, self.updates))
        return cell

    def conflicts(self, mode: Mode, known: Knowledge) -> list[A]:
        write = self.write
        found = [write] if write and known.item(write.agent) < write.epoch else []
        if self.reads and mode is not READ:
            for read in self.reads.values():
                if known.item(read.agent) < read.epoch:
                    found.append(read)
        if self.updates and mode is not UPDATE:
            found += [each for each in self.updates.values() if known.item(each.agent) < each.epoch]
        return found

    def note(self, access: A) -> None:
        if access.mode is WRITE:
            self.write, self.reads, self.updates = access, None, None
        elif access.mode is UPDATE:
            self.updates = self.updates or {}
            self.updates[access.agent] = access
        elif self.reads:
            self.reads[access.agent] = access
        else:
            self.reads = {access.agent: access}


class _Plane(Generic[A]):
    __slots__ = ("end", "rows", "start")

    def __init__(self, first: Box) -> None:
        self.rows: _Intervals[_Intervals[_Cell[A]]] = _Intervals([0], [_Intervals([0], [_Cell()])])
        self.start, self.end = first.start, first.end  # Around everything that it holds.


_Rectangle = tuple[int, int, int, int]  # The first row, end row, first column and end column.


class History(Generic[A]):
    """The accesses to one address space."""

    def __init__(self) -> None:
        self.is_written = False  # Until it is, reads cannot conflict.
        self._planes: dict[int, _Plane[A]] = {}
        # Most accesses repeat the box of an earlier one. These are the cells of such boxes.
        self._whole: dict[Box, _Cell[A]] = {}

    def add(self, access: A, known: Knowledge) -> list[A]:
        """Record an access, and give its `conflicts`."""
        box, mode = access.box, access.mode
        cell = self._whole.get(box)
        if cell is not None and cell.box == box:
            found = cell.conflicts(mode, known)
            cell.note(access)
        else:
            found = self.conflicts(mode, box, known)
            self._record(access)
        if mode is not READ:
            self.is_written = True
        if found:  # One operation's accesses do not conflict with each other.
            return [
                each for each in found if (each.agent, each.epoch) != (access.agent, access.epoch)
            ]
        return found

    def conflicts(self, mode: Mode, box: Box, known: Knowledge) -> list[A]:
        """The earlier accesses that clash with this one, and that `known` does not cover."""
        if mode is READ and not self.is_written:
            return []
        cell = self._whole.get(box)
        if cell is not None and cell.box == box:
            return cell.conflicts(mode, known)
        suspects: dict[int, A] = {}
        end = box.end
        for pitch, plane in self._planes.items():
            if plane.start < end and box.start < plane.end:
                for top, bottom, left, right in _covering(box, pitch):
                    for columns in plane.rows.touching(top, bottom):
                        for cell in columns.touching(left, right):
                            for each in cell.conflicts(mode, known):
                                suspects[id(each)] = each
        return [each for each in suspects.values() if first_overlap(each.box, box)]

    def last_write(self, address: int) -> A | None:
        writes = self.conflicts(READ, Box(address, 1), _NOTHING_KNOWN)
        return max(writes, key=lambda write: write.epoch, default=None)

    def _record(self, access: A) -> None:
        box, end = access.box, access.box.end
        pitch = box.pitch or _PAGE
        if pitch not in self._planes and len(self._planes) >= _MAX_PLANES:
            pitch = _PAGE
        is_new = pitch not in self._planes
        if is_new:
            self._planes[pitch] = _Plane(box)
        plane = self._planes[pitch]
        if is_new or box.start < plane.start or end > plane.end:
            plane.start, plane.end = min(plane.start, box.start), max(plane.end, end)
            if len(self._planes) > 1:  # It may now reach cells that had their bytes to themselves.
                self._whole.clear()
        cells = []
        for top, bottom, left, right in _exactly(box, pitch):
            for columns in plane.rows.within(top, bottom):
                if access.mode is WRITE:
                    for replaced in columns.assign(left, right, _Cell()):
                        replaced.box = None
                for cell in columns.within(left, right):
                    cell.note(access)
                    cells.append(cell)
        others = (each for each in self._planes.values() if each is not plane)
        if len(cells) == 1 and not any(o.start < end and box.start < o.end for o in others):
            cells[0].box, self._whole[box] = box, cells[0]


class _NothingKnown:
    def item(self, agent: int, /) -> int:
        return 0


_NOTHING_KNOWN = _NothingKnown()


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
    else:  # It runs on past the plane's right edge.
        yield row, row + rows, column, pitch
        whole, rest = divmod(column + length - pitch, pitch)
        if whole:
            yield row + 1, row + 1 + whole, 0, pitch
        if rest:
            yield row + 1 + whole, row + rows + 1 + whole, 0, rest
