"""Finds conflicting accesses from happens-before, whichever order the accesses happened to run in.

For each byte, only the last write and each agent's latest read since then matter. Keeping that
per byte would be too slow, and per run too slow for matrix tiles, which have thousands of runs.
So memory is seen as a plane whose rows are one pitch long, where a strided access is a single
rectangle. There is a plane for each pitch in use, and one for contiguous accesses. Planes only
nominate earlier accesses; `first_overlap` has the last word, so no report is ever approximate.
"""

from bisect import bisect_left, bisect_right
from enum import IntEnum
from typing import Generic, Protocol, TypeVar

from hcclsim._engine.boxes import Box, first_overlap

_PAGE = 1 << 18  # The pitch of the plane for contiguous accesses. It keeps each list short.
_MAX_PLANES = 8  # Beyond these, a new pitch is recorded run by run.
_FEW_ROWS = 8
_INFINITY = 1 << 62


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

# Bytes with one history: the last write, and each agent's last read and last update since then.
# A cell is never changed, so cutting one in two or copying a row of them is cheap.
_Cell = tuple[A | None, dict[int, A] | None, dict[int, A] | None]
_Rectangle = tuple[int, int, int, int]  # The first row, end row, first column and end column.


class _Band(Generic[A]):
    """Neighbouring rows of a plane that are alike. Cell i reaches from edge i to edge i + 1."""

    __slots__ = ("cells", "edges")

    def __init__(self, edges: list[int], cells: list[_Cell[A]]) -> None:
        self.edges, self.cells = edges, cells

    def touching(self, left: int, right: int) -> list[_Cell[A]]:
        return self.cells[bisect_right(self.edges, left) - 1 : bisect_left(self.edges, right)]

    def record(self, left: int, right: int, access: A) -> list[_Cell[A]]:
        """Returns the cells that those columns had before."""
        edges, cells = self.edges, self.cells
        first = bisect_left(edges, left)
        if edges[first] != left:
            edges.insert(first, left)
            cells.insert(first, cells[first - 1])
        last = first + 1
        if edges[last] != right:
            last = bisect_left(edges, right)
            if edges[last] != right:
                edges.insert(last, right)
                cells.insert(last, cells[last - 1])
        before, mode = cells[first:last], access.mode
        if mode is not WRITE:
            for write, reads, updates in before:
                if mode is READ:
                    reads = reads.copy() if reads else {}
                    reads[access.agent] = access
                else:
                    updates = updates.copy() if updates else {}
                    updates[access.agent] = access
                cells[first] = write, reads, updates
                first += 1
        elif before:
            cells[first] = access, None, None
            if last > first + 1:
                del edges[first + 1 : last], cells[first + 1 : last]
        return before


class _Plane(Generic[A]):
    """Band i reaches from row `edges[i]` to row `edges[i + 1]`."""

    __slots__ = ("bands", "edges", "end", "start")

    def __init__(self) -> None:
        self.edges = [0, _INFINITY]
        self.bands: list[_Band[A]] = [_Band([0, _INFINITY], [(None, None, None)])]
        self.start, self.end = _INFINITY, 0  # Around everything that it holds.

    def touching(self, top: int, bottom: int) -> list[_Band[A]]:
        return self.bands[bisect_right(self.edges, top) - 1 : bisect_left(self.edges, bottom)]

    def within(self, top: int, bottom: int) -> list[_Band[A]]:
        """The bands of exactly those rows, which may be changed."""
        return self.bands[self._cut(top) : self._cut(bottom)]

    def _cut(self, row: int) -> int:
        index = bisect_left(self.edges, row)
        if self.edges[index] != row:
            above = self.bands[index - 1]
            self.edges.insert(index, row)
            self.bands.insert(index, _Band(above.edges.copy(), above.cells.copy()))
        return index


class History(Generic[A]):
    """The accesses to one address space."""

    def __init__(self) -> None:
        self.is_written = False  # Until it is, reads cannot conflict.
        self._planes: dict[int, _Plane[A]] = {}
        # Most accesses are contiguous, lie within a page, and are far from any strided one. They
        # go straight to their page's band in the contiguous plane.
        self._pages: dict[int, _Band[A]] = {}
        self._strided_start, self._strided_end = _INFINITY, 0

    def add(self, access: A, known: Knowledge) -> list[A]:
        """Record an access, and give its `conflicts`."""
        mode = access.mode
        start, length, rows, _ = box = access.box
        page, left = self._pages.get(start // _PAGE), start % _PAGE
        if (
            page is None
            or rows > 1
            or left + length > _PAGE
            or (start < self._strided_end and self._strided_start < start + length)
        ):
            found = self.conflicts(mode, box, known)
            self._record(access)
        else:
            found = _unordered(page.record(left, left + length, access), mode, known)
        if mode is not READ:
            self.is_written = True
        if not found:
            return found
        others = {}
        for each in found:  # One operation's accesses do not conflict with each other.
            if each.epoch != access.epoch or each.agent != access.agent:
                others[id(each)] = each
        return list(others.values())

    def conflicts(self, mode: Mode, box: Box, known: Knowledge) -> list[A]:
        """The earlier accesses that clash with this one, and that `known` does not cover."""
        if mode is READ and not self.is_written:
            return []
        start, end = box.start, box.end
        cells: list[_Cell[A]] = []
        for pitch, plane in self._planes.items():
            if plane.start < end and start < plane.end:
                # For many rows at another pitch, being exact would be slow.
                is_rough = box.rows > _FEW_ROWS and box.pitch != pitch
                around = Box(start, end - start) if is_rough else box
                for top, bottom, left, right in _rectangles(around, pitch):
                    for band in plane.touching(top, bottom):
                        cells += band.touching(left, right)
        found = _unordered(cells, mode, known)
        return _overlapping(found, box) if found else found

    def last_write(self, address: int) -> A | None:
        writes = self.conflicts(READ, Box(address, 1), _NOTHING_KNOWN)
        return max(writes, key=lambda write: write.epoch, default=None)

    def _record(self, access: A) -> None:
        box, planes = access.box, self._planes
        pitch = box.pitch or _PAGE
        if pitch not in planes and len(planes) >= _MAX_PLANES:
            pitch = _PAGE
        plane = planes.get(pitch)
        if plane is None:
            plane = planes[pitch] = _Plane()
        if pitch == _PAGE:
            plane.start, plane.end = 0, _INFINITY
        elif box.start < plane.start or box.end > plane.end:
            plane.start, plane.end = min(plane.start, box.start), max(plane.end, box.end)
            self._strided_start = min(self._strided_start, plane.start)
            self._strided_end = max(self._strided_end, plane.end)
        for top, bottom, left, right in _rectangles(box, pitch):
            for band in plane.within(top, bottom):
                band.record(left, right, access)
            if pitch == _PAGE and bottom == top + 1:  # A band of one row is never cut again.
                self._pages[top] = band


def _unordered(cells: list[_Cell[A]], mode: Mode, known: Knowledge) -> list[A]:
    """Their accesses that clash with `mode`. One that covers several cells is listed for each."""
    found = []
    for write, reads, updates in cells:
        if write and known.item(write.agent) < write.epoch:
            found.append(write)
        if reads and mode is not READ:
            for read in reads.values():
                if known.item(read.agent) < read.epoch:
                    found.append(read)
        if updates and mode is not UPDATE:
            for update in updates.values():
                if known.item(update.agent) < update.epoch:
                    found.append(update)
    return found


def _overlapping(accesses: list[A], box: Box) -> list[A]:
    distinct = {id(each): each for each in accesses}
    return [each for each in distinct.values() if first_overlap(each.box, box)]


class _NothingKnown:
    def item(self, agent: int, /) -> int:
        return 0


_NOTHING_KNOWN = _NothingKnown()


def _rectangles(box: Box, pitch: int) -> list[_Rectangle]:
    """Exactly the bytes of `box`, in a plane whose rows are `pitch` long."""
    start, length, rows, own_pitch = box
    row, column = divmod(start, pitch)
    if rows > 1 and own_pitch != pitch:
        found: list[_Rectangle] = []
        for run in range(start, box.end, own_pitch):
            found += _rectangles(Box(run, length), pitch)
        return found
    if column + length <= pitch:
        return [(row, row + rows, column, column + length)]
    found = [(row, row + rows, column, pitch)]  # It runs on past the plane's right edge.
    whole, rest = divmod(column + length - pitch, pitch)
    if whole:
        found.append((row + 1, row + 1 + whole, 0, pitch))
    if rest:
        found.append((row + 1 + whole, row + rows + 1 + whole, 0, rest))
    return found
