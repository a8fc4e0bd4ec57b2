"""A core's write-back cache for scalar access to GM. It is coherent with nothing."""

from dataclasses import dataclass, field

import numpy as np

from hcclsim._data.dtypes import Bytes, uint8
from hcclsim._data.enums import PipeID
from hcclsim._device import signals
from hcclsim._device.access import Operation, Region, Runs, Visit, view
from hcclsim._device.call import Call
from hcclsim._device.core import Core, Unit
from hcclsim._device.memory import Memory, Pointer, span
from hcclsim._diagnostics.findings import Notes
from hcclsim._diagnostics.source import Source
from hcclsim._engine.boxes import Box
from hcclsim._engine.clock import Clock
from hcclsim._engine.history import Access, Mode
from hcclsim._rules import memory as rules

LINE_BYTES = 64


@dataclass
class _Line:
    """The part of a line that lies within its allocation."""

    start: Pointer
    as_filled: Bytes
    data: Bytes
    filled_by: Source
    known: Clock  # when it was filled
    stores: dict[tuple[int, int], Operation] = field(default_factory=dict)  # by start and end


class DataCache(Unit[Core]):
    """Lines are never evicted, and those still dirty at the kernel's end are written back."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self._lines: dict[int, _Line] = {}

    def holds(self, pointer: Pointer) -> bool:
        return pointer.address // LINE_BYTES in self._lines

    def load(self, op: Operation, pointer: Pointer) -> Bytes:
        size = pointer.dtype.sizeof()
        value = op.read(pointer, size)
        actual = value.data
        is_hit = self.holds(pointer)
        line = self._line(op, pointer)
        part = slice(at := pointer.address - line.start.address, at + size)
        if any(start < part.stop and part.start < end for start, end in line.stores):
            return line.data[part].copy()
        op.require_clean(value, "reach scalar code")
        if pointer.offset + size > pointer.memory.data.size:  # No line holds the slack.
            return actual
        if not is_hit or op.saw_old_bytes:
            line.as_filled[part] = line.data[part] = actual
        elif line.data[part].tobytes() != actual.tobytes() or self._other_writers(line, part):
            op.report(
                rules.STALE_CACHE_LINE,
                f"{op.name} may return an old, cached value of "
                f"{span(pointer.memory, pointer.offset, pointer.offset + size)}",
                hint="call data_cache_clean_and_invalid on the line before reading it again",
                also=[(line.filled_by, "the line was cached here")],
            )
        return line.data[part].copy()

    def store(self, op: Operation, pointer: Pointer, value: Bytes) -> None:
        memory, extent = pointer.memory, Box(pointer.offset, value.size)
        op.check(Mode.WRITE, pointer, extent, may_round=True)
        if extent.end > memory.data.size:  # No line holds the slack.
            op.write(pointer, Region(value))
            return
        line = self._line(op, pointer)
        op.stored_at, op.epoch = op.epoch, signals.UNFLUSHED  # so any other access is reported
        if memory.port:
            memory.port.visit(op, Visit(Mode.WRITE, pointer.offset, Runs(value.size)))
        else:
            op.track(Mode.WRITE, memory, extent)
        at = pointer.address - line.start.address
        line.data[at : at + value.size] = value[: line.data.size - at]
        line.stores[at, at + value.size] = op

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
        if line is None or not 0 <= pointer.address - line.start.address < line.data.size:
            self.clean_and_invalidate(pointer)  # two arguments may share a line
            first = number * LINE_BYTES - memory.origin
            end = min(first + LINE_BYTES, memory.data.size)
            start = min(max(first, 0), end)
            data = _untracked(op, memory, start, end - start)
            known = op.pipe.known
            line = _Line(Pointer(memory, start, uint8), data.copy(), data.copy(), op.source, known)
            self._lines[number] = line
        return line

    def _write_back(self, line: _Line) -> None:
        memory, start = line.start.memory, line.start.offset
        oldest = next(iter(line.stores.values()))
        call = Call(oldest.name, self.owner, oldest.source)
        op = call.issue(PipeID.PIPE_S)
        overwritten = _untracked(op, memory, start, line.data.size) != line.as_filled
        for first, end in line.stores:
            overwritten[first:end] = False
        if (
            rivals := self._other_writers(line, slice(0, line.data.size), with_cached=True)
        ) or overwritten.any():
            call.report(
                rules.CACHE_LINE_CLASH,
                f"{self.owner.name} can undo another write when it writes back the cache line at "
                f"{span(memory, start, start + line.data.size)}",
                hint="give each core whole 64-byte lines, or write through UB with DataCopyPad",
                also=rivals[:1],
            )
        for (first, end), store in line.stores.items():
            part = op.part(store.name, store.source)
            part.stored_at = store.stored_at
            part.write(line.start.shift(first), Region(line.data[first:end]), align=1)
        if overwritten.any():
            _untracked(op, memory, start, line.data.size, line.data)

    def _other_writers(self, line: _Line, part: slice, with_cached: bool = False) -> Notes:
        """Whoever has written that part without being ordered before the line was filled."""
        history = line.start.memory.history
        extent = Box(line.start.address + part.start, part.stop - part.start)
        probe = Access(Mode.READ, extent, None, 0, None)
        rivals = [each.detail for each in history.races(probe, line.known)] if history else []
        landed = (op for op in rivals if with_cached or op.epoch != signals.UNFLUSHED)
        return [(op.source, "the other write") for op in landed if op.pipe is not self.owner.scalar]


def _untracked(
    op: Operation, memory: Memory, start: int, size: int, data: Bytes | None = None
) -> Bytes:
    """The rest of a line, which the program never asked to read or to write."""
    if memory.port:
        mode = Mode.READ if data is None else Mode.WRITE
        return memory.port.visit(op, Visit(mode, start, Runs(size), data, tracked=False)).data
    bytes_ = view(Pointer(memory, start, uint8), size).data
    if data is not None:
        np.copyto(bytes_, data)
    return bytes_
