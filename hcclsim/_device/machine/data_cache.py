"""A core's write-back cache for scalar access to GM. It is coherent with nothing.

A load returns the cached bytes, and is reported if memory may hold newer ones. A store stays in the
cache until its line is written back. A write-back puts back the whole line, so it can undo another
core's write to the bytes that this core did not store.

Lines that were filled together are kept as one array, so that a loop over a large tensor stays
quick. Positions are device addresses, except in a box that has been through `_in_storage`.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.dtypes import Array, Bytes
from hcclsim._data.enums import PipeID
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.records import Role, Viewpoint
from hcclsim._device.memory.spaces import Memory, Pointer, Region, span
from hcclsim._device.memory.storage import Storage
from hcclsim._diagnostics.source import CallSite
from hcclsim._engine.boxes import Box, common_bytes
from hcclsim._engine.clock import SyncPoint
from hcclsim._engine.history import READ, WRITE
from hcclsim._rules import memory as rules

LINE_BYTES = 64
_CAPACITY = 1 << 20  # It is far more than any chip has, so eviction hides no likely fault.
_MAX_DROPPED = 1 << 14  # How many invalidated lines are remembered.


@dataclass(eq=False, slots=True)
class _Lines:
    """Neighbouring lines that were filled at once."""

    memory: Memory
    start: int
    end: int
    data: Bytes
    filled_by: CallSite
    filled_after: Viewpoint  # The writes that the fill came after.
    stores: dict[Box, Operation]
    is_stored: Array | None = None  # For each byte, whether the core has stored to it.
    polls: set[tuple[CallSite, int]] | None = None  # The site and address of each hit so far.

    def part(self, start: int, end: int) -> "_Lines":
        own = slice(start - self.start, end - self.start)
        stores = {cut: op for at, op in self.stores.items() if (cut := _clipped(at, start, end))}
        is_stored = self.is_stored[own] if stores and self.is_stored is not None else None
        return replace(
            self, start=start, end=end, data=self.data[own], stores=stores, is_stored=is_stored
        )


class DataCache(Extension[Core]):
    """Lines that are still dirty at the kernel's end are written back.

    A row of a box with several rows must lie within one line.
    """

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self._starts: list[int] = []  # The keys of `_held`, sorted.
        self._held: dict[int, _Lines] = {}  # By their start, with the oldest first.
        self._size = 0
        self._dropped: set[int] = set()  # Lines that the core has invalidated, and may be polling.

    @property
    def now(self) -> Viewpoint:
        core = self.owner
        pipe = core.scalar
        return Viewpoint(core.kernel_run.device.rank, core.name, pipe.vector_clock, pipe.remote)

    def holds(self, start: int, size: int) -> bool:
        """Whether one group of lines holds all these bytes. False does not prove a miss."""
        held = self._within(start, start + size)
        return len(held) == 1 and held[0].start <= start and start + size <= held[0].end

    def misses(self, extents: Sequence[Box]) -> int:
        """How many lines of these boxes are not cached. The boxes must be in address order."""
        count = 0
        for start, end in _line_ranges(extents):
            count += (end - start) // LINE_BYTES
            for lines in self._within(start, end):
                count -= ceil_div(min(end, lines.end) - max(start, lines.start), LINE_BYTES)
        return count

    def load(self, op: Operation, pointer: Pointer, size: int, is_hit: bool) -> Region:
        start, seen = pointer.address, op.kernel_run.device.races.flags_seen
        last_seen = seen[-1] if seen else None
        fresh, tags = op.read(pointer, size, may_poll=True, is_cached=is_hit)
        was_shown_a_write = bool(seen) and seen[-1] is not last_seen
        data = fresh.copy()
        for lines in self._within(start, start + size):
            own, theirs = _overlap(start, start + size, lines)
            is_new_poll = self._dropped and self._is_new_poll(op, lines, start)
            if is_new_poll and was_shown_a_write:
                self._refill(op, lines)
            data[own] = lines.data[theirs]
            if tags is not None and lines.is_stored is not None:
                tags = tags.copy()
                tags[own][lines.is_stored[theirs]] = 0
            if self._stale_bytes(lines, theirs, fresh[own]) is not None:
                op.report(
                    rules.STALE_CACHE_LINE,
                    f"{op.name} may return an old, cached value of "
                    f"{span(pointer.memory, pointer.offset, pointer.offset + size)}",
                    hint="call data_cache_clean_and_invalid on the line before reading it again",
                    also=[(lines.filled_by, "the line was cached here")],
                )
        if not is_hit:
            self.fill(op, pointer.memory, [Box(start, size)])
            self.overwrite(start, data)
        return Region(data, tags)

    def _is_new_poll(self, op: Operation, lines: _Lines, address: int) -> bool:
        """Whether the core has dropped and filled the line since it last made this load."""
        if address // LINE_BYTES not in self._dropped:
            return False
        polls = lines.polls = lines.polls or set()
        is_new = (op.source, address) not in polls
        polls.add((op.source, address))
        return is_new

    def _refill(self, op: Operation, lines: _Lines) -> None:
        """Fill the lines again, now that a poll has been shown a write.

        A loop may invalidate a line once and then poll several of its words. The write must then
        count as having come before the fill, or the loop would never see it.
        """
        storage, lines.filled_after = lines.memory.shared, op.viewpoint
        assert storage
        extent = _in_storage(lines.memory, Box(lines.start, lines.data.size))
        is_clean = True if lines.is_stored is None else ~lines.is_stored
        np.copyto(lines.data, storage.fetch(extent, op.viewpoint).data[0], where=is_clean)

    def _stale_bytes(self, lines: _Lines, part: slice, fresh: Bytes) -> Array | None:
        """Which bytes differ from memory, or were written since the fill. None if none are."""
        cached, storage = lines.data[part], lines.memory.shared
        is_stale = None if cached.tobytes() == fresh.tobytes() else cached != fresh
        if isinstance(storage, Storage) and storage.history.is_written:
            extent = _in_storage(lines.memory, Box(lines.start + part.start, cached.size))
            for write in storage.history.conflicts(READ, extent, lines.filled_after):
                if (
                    write.slot != self.owner.scalar.slot
                    and self.now.item(write.agent) >= write.epoch
                ):
                    is_stale = np.zeros(cached.size, bool) if is_stale is None else is_stale
                    is_stale[common_bytes(extent, write.box)[0]] = True
        if is_stale is not None and lines.is_stored is not None:
            is_stale &= ~lines.is_stored[part]
        return is_stale if is_stale is not None and is_stale.any() else None

    def fill(self, op: Operation, memory: Memory, extents: Sequence[Box]) -> None:
        """Cache the lines of these boxes that are not cached yet."""
        shared = memory.shared
        assert shared
        size = shared.data.size + shared.slack.size if isinstance(shared, Storage) else 0
        limit = memory.origin - memory.base + (size or memory.data.size)  # The storage ends here.
        for start, end in _line_ranges(extents):
            held = [(lines.start, lines.end) for lines in self._within(start, end)]
            for gap_end, next_start in [*held, (min(end, limit), 0)]:
                if start < gap_end:
                    now = op.viewpoint
                    data = shared.fetch(_in_storage(memory, Box(start, gap_end - start)), now).data
                    self._add(_Lines(memory, start, gap_end, data.flatten(), op.source, now, {}))
                start = next_start

    def note_loads(self, op: Operation, memory: Memory, extents: Sequence[Box]) -> None:
        """Record loads of bytes that it holds, and that `preview` has found to need no checks."""
        for extent in extents:
            op.submit(READ, memory, _in_storage(memory, extent), Role.MAY_POLL)

    def note_stores(self, op: Operation, memory: Memory, extents: Sequence[Box]) -> None:
        """Record stores to bytes that it holds. `overwrite` then gives their values."""
        for extent in extents:
            op.submit(WRITE, memory, _in_storage(memory, extent), Role.CACHED_STORE)
            for lines in self._within(extent.start, extent.end):
                if cut := _clipped(extent, lines.start, lines.end):
                    if lines.is_stored is None:
                        lines.is_stored = np.zeros(lines.data.size, bool)
                    _rows(lines.is_stored, lines.start, cut).fill(True)
                    lines.stores[cut] = op

    def overwrite(self, start: int, data: Bytes, where: Array | None = None) -> None:
        for lines in self._within(start, start + data.size):
            own, theirs = _overlap(start, start + data.size, lines)
            if where is None:
                lines.data[theirs] = data[own]
            else:
                np.copyto(lines.data[theirs], data[own], where=where[own])

    def copy_to(self, start: int, data: Bytes) -> None:
        for lines in self._within(start, start + data.size):
            own, theirs = _overlap(start, start + data.size, lines)
            data[own] = lines.data[theirs]

    def dirty_lines(self) -> Iterator[tuple[int, Bytes, Array]]:
        """The address and bytes of each group of lines with stores, and which bytes were stored."""
        for lines in self._held.values():
            if lines.is_stored is not None:
                yield lines.start, lines.data, lines.is_stored

    def preview(self, start: int, data: Bytes, needs_check: Array) -> None:
        """Turn `data` from the bytes of memory into those that this core would load.

        `needs_check` marks the bytes whose load could be reported, and is updated likewise. C++
        kernels load the other bytes without calling the model.
        """
        end = start + data.size
        for lines in self._within(start, end):
            own, theirs = _overlap(start, end, lines)
            if lines.is_stored is not None:
                needs_check[own] &= ~lines.is_stored[theirs]
            if (is_stale := self._stale_bytes(lines, theirs, data[own])) is not None:
                needs_check[own] |= is_stale
            data[own] = lines.data[theirs]
        if self._dropped:
            for number in self._dropped.intersection(_line_numbers(start, end)):
                first = number * LINE_BYTES - start
                needs_check[max(first, 0) : first + LINE_BYTES] = True

    def clean_and_invalidate(self, pointer: Pointer | None) -> None:
        """Write back and drop the line at `pointer`, or every line if it is None."""
        if pointer is None:
            dropped = list(self._held.values())
        else:
            start = pointer.address // LINE_BYTES * LINE_BYTES
            dropped = [self._isolate(each, start) for each in self._within(start, start + 1)]
        for lines in dropped:
            if len(self._dropped) > _MAX_DROPPED:
                self._dropped.clear()
            self._dropped.update(_line_numbers(lines.start, lines.end))
            self._drop(lines)

    def make_room(self) -> None:
        """Evict the oldest lines, so that a loop over a large array keeps no copy of it."""
        while self._size > _CAPACITY:
            self._drop(next(iter(self._held.values())))

    def finish(self) -> None:
        for lines in self._held.values():
            self._write_back(lines)

    def _within(self, start: int, end: int) -> list[_Lines]:
        """The cached lines that overlap these addresses, in order."""
        starts, held = self._starts, self._held
        first = bisect_right(starts, start)
        if first and (lines := held[starts[first - 1]]).end > start:
            if lines.end >= end:
                return [lines]
            first -= 1
        return [held[each] for each in starts[first : bisect_left(starts, end, first)]]

    def _add(self, lines: _Lines) -> None:
        self._starts.insert(bisect_left(self._starts, lines.start), lines.start)
        self._held[lines.start] = lines
        self._size += lines.data.size

    def _remove(self, lines: _Lines) -> None:
        del self._starts[bisect_left(self._starts, lines.start)], self._held[lines.start]
        self._size -= lines.data.size

    def _isolate(self, lines: _Lines, start: int) -> _Lines:
        """Split off the line at `start`."""
        if lines.data.size > LINE_BYTES:
            self._remove(lines)
            end = min(start + LINE_BYTES, lines.end)
            for first, last in ((lines.start, start), (start, end), (end, lines.end)):
                if first < last:
                    self._add(lines.part(first, last))
        return self._held[start]

    def _drop(self, lines: _Lines) -> None:
        self._remove(lines)
        self._write_back(lines)

    def _write_back(self, lines: _Lines) -> None:
        if lines.is_stored is None:
            return
        memory, oldest = lines.memory, next(iter(lines.stores.values()))
        op = Call(oldest.name, self.owner, oldest.source).issue(PipeID.PIPE_S)
        # The rest of a line was read when it was filled, and is put back now.
        filled = SyncPoint(op.pipe.time, lines.filled_after.vector_clock, lines.filled_after.remote)
        storage = memory.shared
        own = storage.data if isinstance(storage, Storage) and not storage.is_window else None
        offset = lines.start - memory.origin + memory.base
        is_rest = ~lines.is_stored
        if is_rest.size > LINE_BYTES:  # A line with no store is not written back.
            is_dirty = np.logical_or.reduceat(lines.is_stored, range(0, is_rest.size, LINE_BYTES))
            is_rest &= is_dirty.repeat(LINE_BYTES)[: is_rest.size]
        end = None if own is None else max(own.size - offset, 0)
        for extent in boxes_of(is_rest[:end].tobytes(), offset):
            op.submit(READ, memory, extent, Role.REST_OF_LINE, after=filled)
            if own is not None:  # If the rule is allowed, the other core's write is really undone.
                _rows(own, 0, extent)[...] = _rows(lines.data, offset, extent)
        for extent, store in lines.stores.items():
            data = _rows(lines.data, lines.start, extent).copy()
            part = op.part(store.name, store.source)
            part.issuer = store.issuer  # A report should name the store, not its write-back.
            part.submit(WRITE, memory, _in_storage(memory, extent), Role.WRITE_BACK, data)


def boxes_of(is_in: bytes, start: int) -> list[Box]:
    """Boxes for the bytes, from `start` on, that have a 1. Evenly spaced words become one box."""
    first, end = is_in.find(1), is_in.rfind(1) + 1
    if first < 0 or is_in.find(0, first, end) < 0:
        return [Box(start + first, end - first)] if end else []
    edges = np.flatnonzero(np.diff(np.frombuffer(b"\0" + is_in + b"\0", bool)))
    starts, lengths = edges[::2] + start, edges[1::2] - edges[::2]
    pitches = np.diff(starts)
    is_even = (lengths == lengths[0]).all() and (pitches == pitches[0]).all()
    if is_even and (starts % LINE_BYTES + lengths <= LINE_BYTES).all():
        return [Box(start + first, int(lengths[0]), starts.size, int(pitches[0]))]
    return list(map(Box, starts.tolist(), lengths.tolist()))


def _in_storage(memory: Memory, extent: Box) -> Box:
    start, length, rows, pitch = extent
    return Box(start - memory.origin + memory.base, length, rows, pitch)


def _rows(data: Array, start: int, extent: Box) -> Array:
    """A box's part of `data`, which begins at `start`."""
    strides = extent.pitch or extent.length, 1
    return np.ndarray((extent.rows, extent.length), data.dtype, data, extent.start - start, strides)


def _overlap(start: int, end: int, lines: _Lines) -> tuple[slice, slice]:
    """The common bytes, counted from `start` and from the start of `lines`."""
    # Every scalar access comes here, and `max` and `min` are slower.
    first = start if start > lines.start else lines.start
    last = end if end < lines.end else lines.end
    return slice(first - start, last - start), slice(first - lines.start, last - lines.start)


def _clipped(extent: Box, start: int, end: int) -> Box | None:
    """The part of a box between the starts of two lines.

    Even one row keeps its pitch, since a history lets a write-back replace only stores of that
    pitch.
    """
    first, length, rows, pitch = extent
    if not pitch:
        start, end = max(start, first), min(end, first + length)
        return Box(start, end - start) if start < end else None
    top, bottom = max(ceil_div(start - first, pitch), 0), min(ceil_div(end - first, pitch), rows)
    return Box(first + top * pitch, length, bottom - top, pitch) if top < bottom else None


def _line_numbers(start: int, end: int) -> range:
    return range(start // LINE_BYTES, ceil_div(end, LINE_BYTES))


def _line_ranges(extents: Sequence[Box]) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch of whole lines that the boxes touch."""
    start = end = 0
    for first, length, rows, pitch in extents:
        if pitch <= LINE_BYTES:
            length, rows = (rows - 1) * pitch + length, 1
        for row in range(rows):
            at = first + row * pitch
            if at - at % LINE_BYTES > end:
                if end:
                    yield start, end
                start = at - at % LINE_BYTES
            end = at + length + -(at + length) % LINE_BYTES
    yield start, end
