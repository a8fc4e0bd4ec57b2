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

_Rectangle = tuple[int, int, int, int]  # The first row, end row, first column and end column.


class _Cell(Generic[A]):
    """Bytes with one history: the last write, and each agent's last read and update since."""

    __slots__ = ("box", "reads", "updates", "write")

    def __init__(self, like: "_Cell[A] | None" = None) -> None:
        self.write: A | None = like.write if like else None
        # Cells share these, so they are replaced and never changed.
        self.reads: dict[int, A] | None = like.reads if like else None
        self.updates: dict[int, A] | None = like.updates if like else None
        self.box: Box | None = None  # Its own bytes, while it is known to be all of a box.

    def visit(self, mode: Mode, known: Knowledge | None, access: A | None) -> list[A]:
        """Give the accesses that clash with `mode` and are not `known`, and record `access`.

        Either step is skipped if its argument is None.
        """
        write, reads, updates = self.write, self.reads, self.updates
        found = []
        if known is not None:
            if write is not None and known.item(write.agent) < write.epoch:
                found.append(write)
            if reads is not None and mode is not READ:
                for agent, read in reads.items():
                    if known.item(agent) < read.epoch:
                        found.append(read)
            if updates is not None and mode is not UPDATE:
                for agent, update in updates.items():
                    if known.item(agent) < update.epoch:
                        found.append(update)
        if access is not None:
            if mode is WRITE:
                self.write, self.reads, self.updates = access, None, None
            elif mode is READ:
                self.reads = {**reads, access.agent: access} if reads else {access.agent: access}
            else:
                self.updates = {**(updates or {}), access.agent: access}
        return found


class _Band(Generic[A]):
    """Neighbouring rows of a plane that are alike. Cell i reaches from edge i to edge i + 1."""

    __slots__ = ("cells", "edges")

    def __init__(self, edges: list[int], cells: list[_Cell[A]]) -> None:
        self.edges, self.cells = edges, cells

    def touching(self, left: int, right: int) -> list[_Cell[A]]:
        return self.cells[bisect_right(self.edges, left) - 1 : bisect_left(self.edges, right)]

    def whole_cell(self, left: int, right: int) -> _Cell[A] | None:
        index = bisect_left(self.edges, right) - 1
        is_whole = self.edges[index] == left and self.edges[index + 1] == right
        return self.cells[index] if is_whole else None

    def add(self, left: int, right: int, access: A, known: Knowledge | None) -> list[A]:
        """Visit exactly those columns. A conflict is listed for each cell that it is found in."""
        edges, cells, mode = self.edges, self.cells, access.mode
        for edge in (left, right):
            last = bisect_left(edges, edge)
            if edges[last] != edge:
                cut = cells[last - 1]
                cut.box = None
                edges.insert(last, edge)
                cells.insert(last, _Cell(cut))
        if edges[last - 1] == left:
            return cells[last - 1].visit(mode, known, access)
        first, found = bisect_left(edges, left), []
        for cell in cells[first:last]:
            found += cell.visit(mode, known, access)
        if mode is WRITE:  # The cells are now alike, and become one.
            for cell in cells[first:last]:
                cell.box = None
            del edges[first + 1 : last], cells[first + 1 : last]
        return found


class _Plane(Generic[A]):
    """Band i reaches from row `edges[i]` to row `edges[i + 1]`."""

    __slots__ = ("bands", "edges", "end", "pitch", "start")

    def __init__(self, pitch: int) -> None:
        self.pitch = pitch
        self.edges = [0, _INFINITY]
        self.bands: list[_Band[A]] = [_Band([0, _INFINITY], [_Cell()])]
        self.start, self.end = _INFINITY, 0  # Around everything that it holds.

    def touching(self, box: Box) -> list[_Cell[A]]:
        """The cells that hold the bytes of `box`, and more where being exact would be slow."""
        if box.rows == 1 or box.pitch == self.pitch:
            return self._cells(box)
        around = Box(box.start, box.end - box.start)
        if box.rows > _FEW_ROWS:
            return self._cells(around)
        if around.length <= self.pitch and len(cells := self._cells(around)) == 1:
            return cells  # All its runs lie in one cell.
        return self._cells(box)

    def _cells(self, box: Box) -> list[_Cell[A]]:
        edges, cells = self.edges, []
        for top, bottom, left, right in _rectangles(box, self.pitch):
            for band in self.bands[bisect_right(edges, top) - 1 : bisect_left(edges, bottom)]:
                cells += band.touching(left, right)
        return cells

    def within(self, top: int, bottom: int) -> list[_Band[A]]:
        """The bands of exactly those rows, which may be changed."""
        return self.bands[self._cut(top) : self._cut(bottom)]

    def _cut(self, row: int) -> int:
        index = bisect_left(self.edges, row)
        if self.edges[index] != row:
            above = self.bands[index - 1]
            self.edges.insert(index, row)
            self.bands.insert(index, _Band(above.edges.copy(), list(map(_Cell, above.cells))))
        return index


class History(Generic[A]):
    """The accesses to one address space."""

    def __init__(self) -> None:
        self.is_written = False  # Until it is, reads cannot conflict.
        self._planes: dict[int, _Plane[A]] = {}
        self._strided_start, self._strided_end = _INFINITY, 0  # Around all strided planes.
        # Most accesses are contiguous, lie within a page, and are far from any strided one. They
        # go straight to their page's band, or if they repeat an earlier box, to its cell.
        self._pages: dict[int, _Band[A]] = {}
        self._whole: dict[Box, _Cell[A]] = {}
        # An input is often read once and never written. So reads only wait here, by box and agent,
        # until something is written or read again.
        self._first_reads: dict[tuple[Box, int], A] | None = {}

    def add(self, access: A, known: Knowledge) -> list[A]:
        """Record an access, and give its `conflicts`."""
        mode, box = access.mode, access.box
        if (waiting := self._first_reads) is not None:
            if mode is READ and waiting.setdefault((box, access.agent), access) is access:
                return []
            self._record_first_reads()
        cell = self._whole.get(box)
        if cell is not None and cell.box == box:
            found = cell.visit(mode, known, access)
        else:
            found = self._add_new_box(access, known)
        if mode is not READ:
            self.is_written = True
        if not found:
            return found
        others = {}  # An access that covers several cells is found in each.
        for each in found:  # One operation's accesses do not conflict with each other.
            if each.epoch != access.epoch or each.agent != access.agent:
                others[id(each)] = each
        return list(others.values())

    def _add_new_box(self, access: A, known: Knowledge) -> list[A]:
        box = access.box
        page = self._page_of(box)
        if page is None:
            found = self.conflicts(access.mode, box, known)
            self._record(access)
            return found
        left, cells_before = box.start % _PAGE, len(page.cells)
        right = left + box.length
        found = page.add(left, right, access, known)
        if len(page.cells) == cells_before and (cell := page.whole_cell(left, right)):
            cell.box, self._whole[box] = box, cell
        return found

    def _page_of(self, box: Box) -> _Band[A] | None:
        """The band that holds all that is known of those bytes, if there is one."""
        start, length, rows, _ = box
        is_near_strided = start < self._strided_end and self._strided_start < start + length
        if rows > 1 or start % _PAGE + length > _PAGE or is_near_strided:
            return None
        return self._pages.get(start // _PAGE)

    def conflicts(self, mode: Mode, box: Box, known: Knowledge) -> list[A]:
        """The earlier accesses that clash with this one, and that `known` does not cover."""
        if mode is READ and not self.is_written:
            return []
        if self._first_reads:
            self._record_first_reads()
        start, page = box.start, self._page_of(box)
        if page is not None:
            cells = page.touching(start % _PAGE, start % _PAGE + box.length)
        else:
            cells, end = [], box.end
            for plane in self._planes.values():
                if plane.start < end and start < plane.end:
                    cells += plane.touching(box)
        found: dict[int, A] = {}
        for cell in cells:
            for each in cell.visit(mode, known, None):
                found[id(each)] = each
        if page is not None or not found:
            return list(found.values())
        return [each for each in found.values() if first_overlap(each.box, box)]

    def last_write(self, address: int) -> A | None:
        writes = self.conflicts(READ, Box(address, 1), _NOTHING_KNOWN)
        return max(writes, key=lambda write: write.epoch, default=None)

    def _record_first_reads(self) -> None:
        reads, self._first_reads = self._first_reads or {}, None
        for read in reads.values():
            self.add(read, _NOTHING_KNOWN)

    def _record(self, access: A) -> None:
        box, planes = access.box, self._planes
        pitch = box.pitch or _PAGE
        if pitch not in planes and len(planes) >= _MAX_PLANES:
            pitch = _PAGE
        plane = planes.get(pitch)
        if plane is None:
            plane = planes[pitch] = _Plane(pitch)
        if pitch == _PAGE:
            plane.start, plane.end = 0, _INFINITY
        elif box.start < plane.start or box.end > plane.end:
            plane.start, plane.end = min(plane.start, box.start), max(plane.end, box.end)
            self._strided_start = min(self._strided_start, plane.start)
            self._strided_end = max(self._strided_end, plane.end)
            self._whole.clear()  # It may now reach cells that had their bytes to themselves.
        for top, bottom, left, right in _rectangles(box, pitch):
            for band in plane.within(top, bottom):
                band.add(left, right, access, None)
            if pitch == _PAGE and bottom == top + 1:  # A band of one row is never cut again.
                self._pages[top] = band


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
