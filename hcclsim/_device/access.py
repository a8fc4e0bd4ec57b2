"""The one path to memory. Every access is checked for bounds, alignment, races and poison."""

import copy
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hcclsim._data.dtypes import Array, Bytes, DataType
from hcclsim._data.enums import PipeID
from hcclsim._data.usage import UsageError
from hcclsim._device import hazards
from hcclsim._device.core import Core, Pipe
from hcclsim._device.kernel_types import CoreKind
from hcclsim._device.memory import Memory, Pointer, Space
from hcclsim._device.numerics import OPERATORS
from hcclsim._diagnostics.findings import Notes
from hcclsim._diagnostics.source import Source
from hcclsim._engine.boxes import Box, box
from hcclsim._engine.history import Access, Mode
from hcclsim._rules.rule import Rule

if TYPE_CHECKING:
    from hcclsim._device.device import Device


class Region(NamedTuple):
    """Bytes in memory or on their way, and a poison tag for each; None if they have no tags."""

    data: Bytes
    poison: Bytes | None = None

    def typed(self, dtype: DataType) -> Array:
        return self.data.view(dtype.numpy)


class Operation:
    """One instruction on one pipe. Make its accesses before anything else is issued there."""

    __slots__ = ("core", "device", "epoch", "name", "pipe", "source")

    def __init__(
        self, device: "Device", core: Core | None, pipe: Pipe, name: str, source: Source
    ) -> None:
        self.device = device
        self.core = core  # None for work that no core does
        self.pipe = pipe
        self.name = name
        self.source = source
        pipe.issued = self.epoch = pipe.issued + 1

    def part(self, name: str, source: Source) -> "Operation":
        """The same operation, for accesses that a report should place at another line."""
        part = copy.copy(self)
        part.name, part.source = name, source
        return part

    def read(
        self, pointer: Pointer, length: int, rows: int | None = None, pitch: int = 0, align: int = 0
    ) -> Region:
        """`length` bytes, or a 2-D view of `rows` such runs that start `pitch` bytes apart."""
        return self.access(Mode.READ, pointer, length, rows, pitch, align)

    def write(self, pointer: Pointer, value: Region, pitch: int = 0, align: int = 0) -> None:
        """Store `value`. If it is 2-D, its rows start `pitch` bytes apart."""
        *rows, length = value.data.shape
        target = self.access(Mode.WRITE, pointer, length, rows[0] if rows else None, pitch, align)
        target.data[...] = value.data
        if target.poison is not None:
            target.poison[...] = 0 if value.poison is None else value.poison
        else:
            self.require_clean(value, f"reach {pointer.memory.name}")

    def update(
        self,
        pointer: Pointer,
        value: Region,
        dtype: DataType,
        op: str,
        pitch: int = 0,
        align: int = 0,
    ) -> None:
        """Atomically combine `value` with what GM holds, by "sum", "max" or "min".

        Call `scheduler.give_way()` before issuing it, so that sums follow virtual time.
        """
        *rows, length = value.data.shape
        target = self.access(Mode.UPDATE, pointer, length, rows[0] if rows else None, pitch, align)
        self.require_clean(value, f"reach {pointer.memory.name}")
        with np.errstate(all="ignore"):
            OPERATORS[op](target.typed(dtype), value.typed(dtype), out=target.typed(dtype))

    def access(
        self,
        mode: Mode,
        pointer: Pointer,
        length: int,
        rows: int | None = None,
        pitch: int = 0,
        align: int = 0,
    ) -> Region:
        """Check an access, and give a view of its bytes. `align` replaces the memory's own."""
        if length and rows != 0:
            extent = box(pointer.offset, length, rows or 1, pitch)
            self.check(mode, pointer, extent, align)
            self.track(mode, pointer.memory, extent)
        return view(pointer, length, rows, pitch)

    def check(self, mode: Mode, pointer: Pointer, extent: Box, align: int = 0) -> None:
        """The checks that depend on the address alone."""
        memory, buffer, end = pointer.memory, pointer.buffer, extent.end
        if extent.start < 0 or end > memory.data.size:
            hazards.out_of_bounds(self, mode, pointer, extent)
        if memory.space is Space.GM:
            align = align or pointer.dtype.sizeof()
            if mode is not Mode.READ and not memory.data.flags.writeable:
                raise UsageError(f"{self.name} writes {memory.name}, which is a read-only array")
        else:
            align = align or memory.space.alignment
            if memory.owner is not self.core:
                raise UsageError(
                    f"{self.name} is given a LocalTensor of another core or launch; cores cannot "
                    "share local memory, so make the tensor inside the kernel"
                )
            if buffer and (extent.start < buffer.start or end > buffer.end):
                hazards.buffer_overrun(self, mode, pointer, extent)
            if buffer and buffer.freed:
                hazards.use_after_free(self, mode, buffer)
        if extent.start % align:
            hazards.misaligned(self, pointer, extent, align)

    def track(self, mode: Mode, memory: Memory, extent: Box) -> None:
        """Look for races, and remember the access for later ones."""
        pipe = self.pipe
        if memory.history is None:
            return
        if memory.origin:
            extent = Box(extent.start + memory.origin, *extent[1:])
        access = Access(mode, extent, pipe.slot, self.epoch, self)
        for rival in memory.history.races(access, pipe.known):
            if not self._compiler_orders(rival.detail):
                hazards.race(memory, rival, access)
        memory.history.record(access)

    def _compiler_orders(self, earlier: "Operation") -> bool:
        """On a vector core, the compiler makes scalar code wait for the pipe that it depends on."""
        core = self.core
        if core is None or core.kind is not CoreKind.AIV or self.pipe is not core.scalar:
            return False
        if earlier.core is not core or earlier.pipe.name not in PipeID.__members__:
            return False
        core.scalar.join(core.catch_up(earlier.pipe).stamp())
        return True

    def require_clean(self, value: Region, effect: str) -> None:
        """Report poison in `value`, which is about to have an `effect` such as "reach GM"."""
        if value.poison is not None and value.poison.any():
            hazards.poisoned(self, value.poison, effect)

    def report(self, rule: Rule, message: str, hint: str = "", also: Notes = ()) -> None:
        notes = [(self.source, ""), *also]
        core = self.core.name if self.core else None
        self.device.findings.report(rule, message, notes, hint, core)

    def explain_race(self, own: Access, other: Access, where: str, first: bool) -> bool:
        """Let work that no core does report its races in its own terms."""
        return False


def view(pointer: Pointer, length: int, rows: int | None = None, pitch: int = 0) -> Region:
    """The bytes of an access that has been checked."""
    memory, start = pointer.memory, pointer.offset
    if not length or rows == 0:
        return Region(np.empty(length if rows is None else (rows, length), np.uint8))
    end = start + length + ((rows or 1) - 1) * pitch
    if end > memory.ready:
        memory.initialise(end)
    data, poison = memory.data, memory.poison
    if rows is None:
        return Region(data[start:end], None if poison is None else poison[start:end])
    layout = (rows, length), np.uint8
    return Region(
        np.ndarray(*layout, data, start, (pitch, 1)),
        None if poison is None else np.ndarray(*layout, poison, start, (pitch, 1)),
    )
