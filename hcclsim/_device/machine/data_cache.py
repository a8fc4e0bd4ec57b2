"""A core's write-back cache for scalar access to GM. It is coherent with nothing."""

from dataclasses import dataclass, field

import numpy as np

from hcclsim._data.dtypes import Bytes, uint8
from hcclsim._data.enums import PipeID
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.records import Role, Viewpoint
from hcclsim._device.memory.spaces import Pointer, Region, span
from hcclsim._device.memory.storage import Storage
from hcclsim._diagnostics.source import CallSite
from hcclsim._engine.boxes import Box
from hcclsim._engine.clock import SyncPoint
from hcclsim._engine.history import READ, WRITE
from hcclsim._rules import memory as rules

LINE_BYTES = 64


@dataclass
class _Line:
    """The part of a line that lies within its allocation."""

    start: Pointer
    data: Bytes
    filled_by: CallSite
    filled_after: Viewpoint
    stores: dict[tuple[int, int], Operation] = field(default_factory=dict)  # By start and end.

    def extent(self, first: int, end: int) -> Box:
        return Box(self.start.memory.base + self.start.offset + first, end - first)


class DataCache(Extension[Core]):
    """Lines are never evicted, and those still dirty at the kernel's end are written back."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self._lines: dict[int, _Line] = {}

    def holds(self, pointer: Pointer) -> bool:
        return pointer.address // LINE_BYTES in self._lines

    def load(self, op: Operation, pointer: Pointer) -> Bytes:
        size, is_hit = pointer.dtype.sizeof(), self.holds(pointer)
        value = op.read(pointer, size, may_poll=True, is_cached=is_hit)
        if pointer.offset + size > pointer.memory.data.size:  # No line holds the slack.
            op.require_clean(value, "reach scalar code")
            return value.data
        line = self._line(op, pointer)
        at = pointer.offset - line.start.offset
        cached = line.data[at : at + size]
        if any(start < at + size and at < end for start, end in line.stores):
            return cached.copy()
        op.require_clean(value, "reach scalar code")
        if not is_hit:
            cached[:] = value.data[: cached.size]
        elif cached.tobytes() != value.data.tobytes() or self._is_rewritten(op, line, at, size):
            op.report(
                rules.STALE_CACHE_LINE,
                f"{op.name} may return an old, cached value of "
                f"{span(pointer.memory, pointer.offset, pointer.offset + size)}",
                hint="call data_cache_clean_and_invalid on the line before reading it again",
                also=[(line.filled_by, "the line was cached here")],
            )
        return cached.copy()

    def _is_rewritten(self, op: Operation, line: _Line, at: int, size: int) -> bool:
        """Whether a write that this load comes after has landed since the line was filled."""
        storage, now = line.start.memory.shared, op.viewpoint
        if not isinstance(storage, Storage):
            return False
        since = storage.history.conflicts(READ, line.extent(at, at + size), line.filled_after)
        return any(
            now.item(each.agent) >= each.epoch for each in since if each.slot != op.pipe.slot
        )

    def store(self, op: Operation, pointer: Pointer, value: Bytes) -> None:
        memory, extent = pointer.memory, Box(pointer.offset, value.size)
        if extent.end > memory.data.size:  # No line holds the slack.
            op.write(pointer, Region(value))
            return
        op.check(WRITE, pointer, extent)
        line = self._line(op, pointer)
        at = pointer.offset - line.start.offset
        op.submit(WRITE, memory, line.extent(at, at + value.size), Role.CACHED_STORE)
        line.data[at : at + value.size] = value[: line.data.size - at]
        line.stores[at, min(at + value.size, line.data.size)] = op

    def clean_and_invalidate(self, pointer: Pointer | None) -> None:
        """One line, or with None all of them."""
        numbers = list(self._lines) if pointer is None else [pointer.address // LINE_BYTES]
        for number in numbers:
            if (line := self._lines.pop(number, None)) and line.stores:
                self._write_back(line)

    def finish(self) -> None:
        self.clean_and_invalidate(None)

    def _line(self, op: Operation, pointer: Pointer) -> _Line:
        number, memory = pointer.address // LINE_BYTES, pointer.memory
        line = self._lines.get(number)
        if line and line.start.memory is memory:
            return line
        self.clean_and_invalidate(pointer)  # Two arguments that overlap may share a line.
        first = number * LINE_BYTES - memory.origin
        start, end = max(first, 0), min(first + LINE_BYTES, memory.data.size)
        assert memory.shared
        data = memory.shared.fetch(Box(memory.base + start, end - start), op.viewpoint).data
        line = _Line(Pointer(memory, start, uint8), data.flatten(), op.source, op.viewpoint)
        self._lines[number] = line
        return line

    def _write_back(self, line: _Line) -> None:
        memory, oldest = line.start.memory, next(iter(line.stores.values()))
        op = Call(oldest.name, self.owner, oldest.source).issue(PipeID.PIPE_S)
        is_stored = np.zeros(line.data.size, bool)
        for first, end in line.stores:
            is_stored[first:end] = True
        # The rest of the line was read when it was filled, and is put back now.
        filled = SyncPoint(op.pipe.time, line.filled_after.vector_clock, line.filled_after.remote)
        edges = np.flatnonzero(np.diff(is_stored, prepend=True, append=True)).tolist()
        for first, end in zip(edges[::2], edges[1::2], strict=True):
            op.submit(READ, memory, line.extent(first, end), Role.REST_OF_LINE, after=filled)
            if memory.shared and not memory.shared.is_window:  # If the clash is allowed, it shows.
                start = line.start.offset
                memory.data[start + first : start + end] = line.data[first:end]
        for (first, end), store in line.stores.items():
            value, target = Region(line.data[first:end].copy()), line.start.shift(first)
            part = op.part(store.name, store.source)
            part.issuer = store.issuer  # Whoever comes after the store expected these bytes.
            part.write(target, value, align=1, role=Role.WRITE_BACK)
