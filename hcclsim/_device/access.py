"""The one path to memory. Every access is checked for bounds, alignment, races and poison."""

from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from hcclsim._data.dtypes import Array, Bytes, DataType
from hcclsim._data.enums import PipeID
from hcclsim._data.usage import UsageError
from hcclsim._device import hazards, polling, signals, snapshots
from hcclsim._device.core import Core, Pipe
from hcclsim._device.kernel_types import CoreKind
from hcclsim._device.memory import Memory, Pointer, Space, merged_tags
from hcclsim._device.numerics import OPERATORS
from hcclsim._device.poison import POISON_BYTE, PoisonOrigin, Store
from hcclsim._diagnostics.findings import Notes
from hcclsim._diagnostics.source import Source
from hcclsim._engine.boxes import Box, box
from hcclsim._engine.clock import Stamp
from hcclsim._engine.history import Access, Mode
from hcclsim._rules.rule import Rule, Severity

if TYPE_CHECKING:
    from hcclsim._device.buses import Crossing
    from hcclsim._device.device import Device


class Region(NamedTuple):
    """Bytes in memory or on their way, and a poison tag for each; None if they have no tags."""

    data: Bytes
    poison: Bytes | None = None

    def typed(self, dtype: DataType) -> Array:
        return self.data.view(dtype.numpy)


class Runs(NamedTuple):
    """`length` bytes, or `rows` such runs that start `pitch` bytes apart."""

    length: int
    rows: int | None = None
    pitch: int = 0

    def at(self, start: int) -> Box:
        return box(start, self.length, self.rows or 1, self.pitch)

    def each_at(self, start: int) -> Box:
        """As `at`, but runs that touch stay apart."""
        return Box(start, self.length, self.rows or 1, self.pitch)

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.length,) if self.rows is None else (self.rows, self.length)

    def view(self, data: Bytes) -> Bytes:
        """The runs of `data`, the first of them at its start."""
        if self.rows is None:
            return data[: self.length]
        return np.ndarray(self.shape, np.uint8, data, 0, (self.pitch, 1))


class Visit(NamedTuple):
    """One access to a memory that other ranks share."""

    mode: Mode
    offset: int
    runs: Runs
    data: Bytes | None = None  # to store; with none, a write is only recorded
    combine: tuple[DataType, str] | None = None  # of an atomic update
    horizon: int | None = None  # if a polling loop has read these bytes before: see Watch.horizon
    tracked: bool = True
    poison: Bytes | None = None  # The tags of `data`, unless it is clean.

    @property
    def is_repeat(self) -> bool:
        return self.horizon is not None


class Port(Protocol):
    """The way to a shared memory, which may lie in another process."""

    crossing: "Crossing | None"  # None if it lies on this rank

    def visit(self, op: "Operation", visit: Visit) -> Region:
        """Carry it out, report its races, and return the bytes of a read."""

    def advice(self, end: int) -> str:
        """How to make the memory reach `end`."""


class Operation:
    """One instruction on one pipe. Make its accesses before anything else is issued there."""

    __slots__ = (
        "core",
        "device",
        "epoch",
        "name",
        "next_arrival",
        "pipe",
        "saw_old_bytes",
        "source",
        "stamp",
        "stored_at",
    )

    def __init__(
        self, device: "Device", core: Core | None, pipe: Pipe, name: str, source: Source
    ) -> None:
        self.device = device
        self.core = core  # None for work that no core does
        self.pipe = pipe
        self.name = name
        self.source = source
        self.stamp: Stamp | None = None  # of a write that may be a flag, for whoever sees it
        self.saw_old_bytes = False  # it read from before a write that nothing orders it after
        self.next_arrival: int | None = None  # of a write that a poll came too early for
        self.stored_at = 0  # for a store through the data cache, the epoch at which it was made
        pipe.issued = self.epoch = pipe.issued + 1

    @property
    def time(self) -> int:
        """When it ends. Of an old one, only its pipe's present is known."""
        return (self.stamp or self.pipe).time

    def part(self, name: str, source: Source) -> "Operation":
        """The same operation, for accesses that a report should place at another line."""
        part = object.__new__(Operation)
        for slot in Operation.__slots__:
            setattr(part, slot, getattr(self, slot))
        part.name, part.source = name, source
        return part

    def read(
        self, pointer: Pointer, length: int, rows: int | None = None, pitch: int = 0, align: int = 0
    ) -> Region:
        """`length` bytes, or a 2-D view of `rows` such runs that start `pitch` bytes apart."""
        memory = pointer.memory
        if memory.space is not Space.GM or not length or rows == 0:
            return self.access(Mode.READ, pointer, length, rows, pitch, align)
        runs = Runs(length, rows, pitch)
        extent = runs.at(pointer.offset)
        self.check(Mode.READ, pointer, extent, align, may_round=True)
        watch = polling.watch(self, memory, extent)
        horizon = watch.horizon(self) if watch else None
        if self.core and horizon is None:
            self.core.gm_work += 1
        if memory.port:
            visit = Visit(Mode.READ, pointer.offset, runs, horizon=horizon)
            data, tags = memory.port.visit(self, visit)
        else:
            data = runs.view(_with_slack(pointer, extent))
            tags = self._tags_in_gm(pointer, runs)
            self.track(Mode.READ, memory, extent, horizon)
            if self.saw_old_bytes and memory.journal:
                data = memory.journal.rewind(data, pointer.address, pitch, self.pipe.known)
        return Region(watch.observe(self, data) if watch else data, tags)

    def _tags_in_gm(self, pointer: Pointer, runs: Runs) -> Bytes | None:
        memory, extent = pointer.memory, runs.at(pointer.offset)
        tags = memory.shadow.read(runs.each_at(pointer.address)) if memory.shadow else None
        if memory.shadow and extent.end > memory.data.size:
            origin = PoisonOrigin(
                f"bytes from beyond the end of {memory.name}, or values computed from them",
                "use only the elements that the array has",
                self.source,
            )
            beyond = np.zeros(extent.end - extent.start, np.uint8)
            beyond[max(memory.data.size - extent.start, 0) :] = self.device.poison.tag(origin)
            tags = merged_tags([tags, runs.view(beyond)])
        return None if tags is None else tags.reshape(runs.shape)

    def write(self, pointer: Pointer, value: Region, pitch: int = 0, align: int = 0) -> None:
        """Store `value`. If it is 2-D, its rows start `pitch` bytes apart."""
        self._store(pointer, value, pitch, align, None)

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
        self._store(pointer, value, pitch, align, (dtype, op))

    def _store(
        self,
        pointer: Pointer,
        value: Region,
        pitch: int,
        align: int,
        combine: tuple[DataType, str] | None,
    ) -> None:
        *rows, length = value.data.shape
        mode, memory = Mode.UPDATE if combine else Mode.WRITE, pointer.memory
        runs = Runs(length, rows[0] if rows else None, pitch)
        if memory.space is not Space.GM:
            target = self.access(mode, pointer, *runs, align)
            deposit(target.data, value.data, combine)
            if target.poison is not None:
                target.poison[...] = 0 if value.poison is None else value.poison
        elif value.data.size:
            self._store_in_gm(mode, pointer, runs, value, align, combine)

    def _store_in_gm(
        self,
        mode: Mode,
        pointer: Pointer,
        runs: Runs,
        value: Region,
        align: int,
        combine: tuple[DataType, str] | None,
    ) -> None:
        memory, extent = pointer.memory, runs.at(pointer.offset)
        self.check(mode, pointer, extent, align, may_round=True)
        tags = value.poison if self.is_poisoned(value) else None
        if memory.port:
            visit = Visit(mode, pointer.offset, runs, value.data, combine, poison=tags)
            memory.port.visit(self, visit)
            return
        self.track(mode, memory, extent)
        target = _with_slack(pointer, extent)
        deposit(runs.view(target), value.data, combine)
        if extent.end > memory.data.size:
            _store_with_slack(pointer, target)
        if memory.shadow:
            store = Store(self.name, self.source, self.core.name if self.core else None)
            memory.shadow.write(runs.each_at(pointer.address), tags, bool(combine), store)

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
        memory = pointer.memory
        if length and rows != 0:
            extent = box(pointer.offset, length, rows or 1, pitch)
            self.check(mode, pointer, extent, align)
            if not memory.port:
                self.track(mode, memory, extent)
            elif memory.port.crossing:
                raise UsageError(f"{self.name} cannot use {memory.name}, which is another rank's")
            else:
                memory.port.visit(self, Visit(mode, pointer.offset, Runs(length, rows, pitch)))
            if memory.shadow and mode is Mode.READ:
                tags = self._tags_in_gm(pointer, Runs(length, rows, pitch))
                return Region(view(pointer, length, rows, pitch).data, tags)
            if memory.shadow:
                memory.shadow.write(Runs(length, rows, pitch).each_at(pointer.address), None)
        return view(pointer, length, rows, pitch)

    def check(
        self, mode: Mode, pointer: Pointer, extent: Box, align: int = 0, may_round: bool = False
    ) -> None:
        """The checks that depend on the address alone. With `may_round`, slack is tolerated."""
        memory, buffer, end = pointer.memory, pointer.buffer, extent.end
        if extent.start < 0 or end > memory.data.size:
            slack = memory.slack.size if may_round and memory.slack is not None else 0
            if extent.start < 0 or end > memory.data.size + slack:
                hazards.out_of_bounds(self, mode, pointer, extent)
            hazards.within_slack(self, mode, pointer, extent)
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

    def track(self, mode: Mode, memory: Memory, extent: Box, horizon: int | None = None) -> None:
        """Look for races, and remember the access for later ones."""
        pipe = self.pipe
        is_gm_write = memory.space is Space.GM and mode is not Mode.READ
        if is_gm_write:
            self.device.unit(polling.Pollers).stir(memory, extent, self.core)
        if memory.history is None:
            return
        if memory.origin:
            extent = Box(extent.start + memory.origin, *extent[1:])
        if is_gm_write and (untaken := self.device.snapshots.get(memory.history)):
            snapshots.before_write(untaken, extent)
        access = Access(mode, extent, pipe.slot, self.epoch, self)
        is_flag = signals.size(extent) <= signals.FLAG_BYTES
        is_inside = extent.end <= memory.origin + memory.data.size
        if is_gm_write and self.core and is_flag and is_inside:
            self.stamp = pipe.stamp()
            memory.journal = memory.journal or signals.Journal(memory, forgets_stamps=True)
            memory.journal.note(access)
        if horizon is not None and memory.journal and memory.history.races(access, pipe.known):
            writes, self.next_arrival = memory.journal.next_unseen(extent, pipe.known, horizon)
            for write in writes:
                polling.see(self, write.detail)
        for rival in () if self.is_write_back else memory.history.races(access, pipe.known):
            if not self._compiler_orders(rival.detail):
                polling.settle(memory, rival, access)
        memory.history.record(access)

    def snapshot(self, pointer: Pointer, runs: Runs) -> snapshots.Snapshot:
        """Of bytes of GM that this operation has just read."""
        extent, history = runs.at(pointer.address), pointer.memory.history
        snapshot = snapshots.Snapshot(
            extent, lambda: runs.view(_with_slack(pointer, runs.at(pointer.offset)))
        )
        # Other ranks write unannounced, and a write that races with this read may still come.
        read = Access(Mode.READ, extent, self.pipe.slot, self.epoch, self)
        if pointer.memory.port or not history or history.races(read, self.pipe.known):
            snapshot.take()
        else:
            self.device.snapshots.setdefault(history, {})[snapshot] = None
        return snapshot

    @property
    def is_write_back(self) -> bool:
        """Whatever it could race with has met the store that it completes."""
        return bool(self.stored_at) and self.epoch != signals.UNFLUSHED

    @property
    def follows_own_pipes(self) -> bool:
        """On a vector core, the compiler makes scalar code wait for the pipe that it depends on."""
        core = self.core
        is_scalar = core is not None and core.kind is CoreKind.AIV and self.pipe is core.scalar
        return is_scalar and self.device.auto_sync

    def _compiler_orders(self, earlier: "Operation") -> bool:
        core = self.core
        if earlier.pipe is self.pipe:
            return core is not None and self.pipe is core.scalar  # which sees its own cache
        if core is None or earlier.core is not core or earlier.pipe.name not in PipeID.__members__:
            return False
        if self.follows_own_pipes:
            core.scalar.join(core.catch_up(earlier.pipe).stamp())
        return self.follows_own_pipes

    def is_poisoned(self, value: Region) -> bool:
        if value.poison is None or not value.poison.any():
            return False
        return not (self.core and self.core.has_raw_pointers) or _looks_unwritten(value)

    def require_clean(self, value: Region, effect: str, severity: Severity | None = None) -> None:
        """Report poison in `value`, which is about to have an `effect` such as "reach GM"."""
        if value.poison is not None and self.is_poisoned(value):
            hazards.poisoned(self, value.poison, effect, severity)

    def report(
        self,
        rule: Rule,
        message: str,
        hint: str = "",
        also: Notes = (),
        severity: Severity | None = None,
    ) -> None:
        notes = [(self.source, ""), *also]
        core = self.core.name if self.core else None
        self.device.findings.report(rule, message, notes, hint, core, severity)

    def explain_race(self, own: Access, other: Access, where: str) -> bool:
        """Let work that no core does report its races in its own terms."""
        return False


def _looks_unwritten(value: Region) -> bool:
    """A raw store leaves the tag, but hardly ever a run of the bytes that poison is made of."""
    assert value.poison is not None
    untouched = (value.poison != 0) & (value.data == POISON_BYTE)
    return b"\1" * min(value.data.size, 8) in untouched.tobytes()


def _with_slack(pointer: Pointer, extent: Box) -> Bytes:
    """GM from `pointer` on. It is a copy if `extent` runs into the slack, which lies apart."""
    memory = pointer.memory
    if extent.end <= memory.data.size:
        return memory.data[pointer.offset :]
    assert memory.slack is not None
    skipped = max(pointer.offset - memory.data.size, 0)
    return np.concatenate([memory.data[pointer.offset :], memory.slack[skipped:]])


def _store_with_slack(pointer: Pointer, changed: Bytes) -> None:
    memory = pointer.memory
    assert memory.slack is not None
    inside = memory.data[pointer.offset :]
    inside[:], beyond = changed[: inside.size], changed[inside.size :]
    memory.slack[memory.slack.size - beyond.size :] = beyond


def deposit(target: Bytes, data: Bytes, combine: tuple[DataType, str] | None) -> None:
    if combine is None:
        target[...] = data
        return
    values = target.view(combine[0].numpy)
    with np.errstate(all="ignore"):
        OPERATORS[combine[1]](values, data.view(values.dtype), out=values)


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
