"""The one path to memory. Each access has its address checked, and leaves a record."""

import numpy as np

from hcclsim._data.dtypes import Bytes
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError
from hcclsim._device.check import addresses, race_reports, uninitialised
from hcclsim._device.check.waits import ReadKind
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.machine.pipe import Pipe
from hcclsim._device.machine.polling import Polling
from hcclsim._device.memory.poison import POISON_BYTE, PoisonOrigin, tags_in
from hcclsim._device.memory.records import UNFLUSHED, Access, Issuer, Role, Viewpoint, agent_id
from hcclsim._device.memory.snapshots import Snapshot
from hcclsim._device.memory.spaces import Memory, Pointer, Region, Runs, Space, merged_tags, view
from hcclsim._device.memory.storage import (
    MAX_FLAG_BYTES,
    Atomic,
    Fetched,
    MemoryRequest,
    Storage,
)
from hcclsim._diagnostics.findings import Notes
from hcclsim._diagnostics.source import CallSite
from hcclsim._engine.boxes import Box, box, common_bytes
from hcclsim._engine.clock import SyncPoint
from hcclsim._engine.history import READ, UPDATE, WRITE, Mode
from hcclsim._rules.rule import Rule, Severity


class Operation:
    """One instruction on one pipe. Make its accesses before anything else is issued there."""

    __slots__ = ("core", "epoch", "issuer", "kernel_run", "name", "pipe", "source")

    def __init__(
        self, run: KernelRun, core: Core | None, pipe: Pipe, name: str, source: CallSite
    ) -> None:
        self.kernel_run = run
        self.core = core  # None for work that no core does.
        self.pipe = pipe
        self.name = name
        self.source = source
        pipe.issued = self.epoch = epoch = pipe.issued + 1
        if core:
            self.issuer = Issuer(name, source, core.name, pipe.name, epoch, core.serial)
        else:
            self.issuer = Issuer(name, source, None, pipe.name, epoch, 0)

    def part(self, name: str, source: CallSite) -> "Operation":
        """The same operation, for accesses that a report should place at another line."""
        part = object.__new__(Operation)
        for slot in Operation.__slots__:
            setattr(part, slot, getattr(self, slot))
        part.name, part.source = name, source
        part.issuer = self.issuer._replace(call=name, source=source)
        return part

    def read(
        self,
        pointer: Pointer,
        length: int,
        rows: int | None = None,
        pitch: int = 0,
        align: int = 0,
        may_poll: bool = False,
        is_cached: bool = False,
    ) -> Region:
        """`length` bytes, or a 2-D view of `rows` such runs that start `pitch` bytes apart."""
        if pointer.memory.shared and length and rows != 0:
            return self._read_shared(pointer, Runs(length, rows, pitch), align, may_poll, is_cached)
        data, tags = self.access(READ, pointer, length, rows, pitch, align)
        if tags is None or not np.count_nonzero(tags):
            return Region(data)
        table = self.kernel_run.poison
        return Region(data, uninitialised.first_read(table, tags, pointer, self.issuer))

    def _read_shared(
        self, pointer: Pointer, runs: Runs, align: int, may_poll: bool, is_cached: bool
    ) -> Region:
        memory, core = pointer.memory, self.core
        assert memory.shared
        self.check(READ, pointer, runs.at(pointer.offset), align, may_round=True)
        extent = runs.at(memory.base + pointer.offset)
        if core and may_poll and extent.size <= MAX_FLAG_BYTES:
            polling = core.extension(Polling)
            fetched, is_new = polling.read(self.source, self.pipe, memory, extent, is_cached)
            if is_new:
                self.submit(READ, memory, extent, Role.MAY_POLL)
            if fetched.too_old:
                polling.see(self.pipe, list(fetched.too_old))
        else:
            fetched = memory.shared.fetch(extent, self.viewpoint)
            self.submit(READ, memory, extent)
        tags = self._with_slack_tags(fetched, memory, extent)
        return Region(runs.from_box(fetched.data), None if tags is None else runs.from_box(tags))

    def _with_slack_tags(self, fetched: Fetched, memory: Memory, extent: Box) -> Bytes | None:
        end = memory.base + memory.data.size
        if extent.end <= end:
            return fetched.tags
        origin = PoisonOrigin(
            f"bytes from beyond the end of {memory.name}, or values computed from them",
            "use only the elements that the array has",
            self.source,
        )
        beyond = np.zeros(extent.size, np.uint8)
        beyond[common_bytes(extent, Box(end, memory.slack))[0]] = self.kernel_run.poison.tag(origin)
        return merged_tags([fetched.tags, beyond.reshape(fetched.data.shape)])

    def write(
        self,
        pointer: Pointer,
        value: Region,
        pitch: int = 0,
        align: int = 0,
        atomic: Atomic | None = None,
        role: Role = Role.PLAIN,
    ) -> None:
        """Store `value`. If it is 2-D, its rows start `pitch` bytes apart.

        Call `scheduler.give_way()` before issuing an atomic one, so that sums follow virtual time.
        """
        data, tags = value
        if not data.size:
            return
        memory = pointer.memory
        runs = Runs(data.shape[-1], len(data) if data.ndim > 1 else None, pitch)
        extent, mode = runs.at(pointer.offset), UPDATE if atomic else WRITE
        self.check(mode, pointer, extent, align, may_round=True)
        if memory.shared:
            if (tags := self._for_shared_memory(value)) is not None:
                tags = runs.to_box(tags)
            extent = extent._replace(start=memory.base + extent.start) if memory.base else extent
            self.submit(mode, memory, extent, role, runs.to_box(data), tags, atomic)
            return
        target = view(pointer, *runs)
        self.track(mode, memory, extent, (value, target))
        if atomic:
            atomic.combine(target.data, data)
        else:
            target.data[...] = data
        assert target.poison is not None
        target.poison[...] = 0 if tags is None else tags

    def _for_shared_memory(self, value: Region) -> Bytes | None:
        """The tags that go with the bytes."""
        if value.poison is None or not self._is_poisoned(value):
            return None
        for source in self._stale_sources(value.poison):
            self.kernel_run.device.wait_sites.note(source, ReadKind.USES_OLD_BYTES)
        return self._without_stale(value.poison)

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
        if not length or rows == 0:
            return view(pointer, length, rows, pitch)
        extent = box(pointer.offset, length, rows or 1, pitch)
        self.check(mode, pointer, extent, align)
        if not memory.shared:
            self.track(mode, memory, extent)
            return view(pointer, length, rows, pitch)
        if not isinstance(memory.shared, Storage):
            raise UsageError(f"{self.name} cannot use {memory.name}, which is another rank's")
        self.submit(mode, memory, extent := extent._replace(start=memory.base + extent.start))
        tags = memory.shared.shadow.read(extent)
        tags = None if tags is None else Runs(length, rows, pitch).from_box(tags)
        return Region(view(pointer, length, rows, pitch).data, tags)

    def check(
        self, mode: Mode, pointer: Pointer, extent: Box, align: int = 0, may_round: bool = False
    ) -> None:
        """The checks that depend on the address alone. With `may_round`, slack is tolerated."""
        memory, buffer, start, end = pointer.memory, pointer.buffer, extent.start, extent.end
        findings = self.kernel_run.findings
        if start < 0 or end > memory.data.size:
            if start < 0 or end > memory.data.size + (memory.slack if may_round else 0):
                addresses.out_of_bounds(self.issuer, mode, memory, extent).send(findings)
            addresses.within_slack(self.issuer, mode, memory, extent).send(findings)
        if memory.space is Space.GM:
            align = align or pointer.dtype.sizeof()
            if mode is not READ and not memory.data.flags.writeable:
                raise UsageError(f"{self.name} writes {memory.name}, which is a read-only array")
        else:
            align = align or memory.space.alignment
            if memory.owner is not self.core:
                raise UsageError(
                    f"{self.name} is given a LocalTensor of another core or launch; cores cannot "
                    "share local memory, so make the tensor inside the kernel"
                )
            if buffer and (start < buffer.start or end > buffer.end):
                addresses.buffer_overrun(self.issuer, mode, buffer, extent).send(findings)
            if buffer and buffer.freed is not None:
                addresses.use_after_free(self.issuer, mode, buffer).send(findings)
        if start % align:
            addresses.misaligned(self.issuer, pointer, extent, align).send(findings)

    def track(
        self, mode: Mode, memory: Memory, extent: Box, change: tuple[Region, Region] | None = None
    ) -> None:
        """Record an access to local memory. `change` has a write's new and old bytes."""
        pipe = self.pipe
        assert memory.history
        access = Access(mode, extent, pipe.slot, self.epoch, self.issuer)
        for earlier in memory.history.add(access, pipe.vector_clock):
            if not self._waits_for(earlier):
                is_same = bool(
                    change and earlier.mode is WRITE and _is_same(access, earlier, *change)
                )
                report = race_reports.local_race(memory, earlier, access, is_same)
                report.send(self.kernel_run.findings)

    def submit(
        self,
        mode: Mode,
        memory: Memory,
        extent: Box,
        role: Role = Role.PLAIN,
        data: Bytes | None = None,
        tags: Bytes | None = None,
        atomic: Atomic | None = None,
        after: SyncPoint | None = None,
    ) -> None:
        """Hand an access to GM or a window. `extent` counts from the start of the storage."""
        pipe, core = self.pipe, self.core
        assert memory.shared
        if core and mode is not READ:
            core.extension(Polling).note_work(self.source, (memory, extent))
        agent = agent_id(self.kernel_run.device.rank, pipe.slot)
        epoch = UNFLUSHED if role is Role.CACHED_STORE else self.epoch
        access = Access(mode, extent, agent, epoch, self.issuer, role, self._follows_own_core)
        after = after or SyncPoint(pipe.time, pipe.vector_clock, pipe.remote)
        for earlier in memory.shared.submit(MemoryRequest(access, after, data, tags, atomic)):
            if earlier.actor == access.actor:
                self._waits_for(earlier)

    @property
    def viewpoint(self) -> Viewpoint:
        rank, pipe = self.kernel_run.device.rank, self.pipe
        return Viewpoint(rank, self.issuer.core, pipe.vector_clock, pipe.remote)

    @property
    def _follows_own_core(self) -> bool:
        """On a vector core, the compiler makes scalar code wait for the pipe that it depends on."""
        core = self.core
        is_scalar = core is not None and self.pipe is core.scalar and core.kind is CoreKind.AIV
        return is_scalar and self.kernel_run.auto_sync

    def _waits_for(self, earlier: Access) -> bool:
        core, issuer = self.core, earlier.issuer
        if not (core and self._follows_own_core and issuer.core == core.name):
            return False
        pipe = self.kernel_run.pipes[earlier.slot - 1]
        if pipe not in core.pipes.values():
            return False
        core.scalar.join(core.catch_up(pipe).sync_point())
        return True

    def snapshot(self, pointer: Pointer, runs: Runs) -> Snapshot:
        """Of bytes of GM that this operation has just read."""
        memory, extent = pointer.memory, runs.at(pointer.memory.base + pointer.offset)
        storage = memory.shared
        if not isinstance(storage, Storage):  # Another rank's window would race if it changed.
            return Snapshot(extent, lambda: np.empty(0, np.uint8), {})
        snapshot = Snapshot(extent, lambda: storage.view(extent), storage.snapshots)
        # The bytes of a collective that races with this read come unannounced.
        if storage.history.conflicts(READ, extent, self.viewpoint):
            snapshot.take()
        return snapshot

    def require_clean(self, value: Region, effect: str, severity: Severity | None = None) -> None:
        """Report poison in `value`, which is about to have an `effect`, such as "steer a count"."""
        if value.poison is None or not self._is_poisoned(value):
            return
        run = self.kernel_run
        run.device.wait_sites.tested.update(self._stale_sources(value.poison))
        if (tags := self._without_stale(value.poison)) is not None:
            uninitialised.used(run.poison, tags, self.issuer, effect, severity).send(run.findings)

    def _is_poisoned(self, value: Region) -> bool:
        assert value.poison is not None
        if not np.count_nonzero(value.poison):
            return False
        if not (self.core and self.core.has_raw_pointers) or self._stale_sources(value.poison):
            return True
        # A raw store leaves the tag, but hardly ever a run of the bytes that poison is made of.
        untouched = (value.poison != 0) & (value.data == POISON_BYTE)
        return b"\1" * min(value.data.size, 8) in untouched.tobytes()

    def _stale_sources(self, tags: Bytes) -> list[CallSite]:
        origins = (self.kernel_run.poison.origins[tag] for tag in tags_in(tags))
        return [origin.source for origin in origins if origin.is_stale]

    def _without_stale(self, tags: Bytes) -> Bytes | None:
        if self._stale_sources(tags):
            tags = self.kernel_run.poison.changed(
                tags, lambda each: None if each.is_stale else each
            )
        return tags if np.count_nonzero(tags) else None

    def report(self, rule: Rule, message: str, hint: str = "", also: Notes = ()) -> None:
        notes = [(self.source, ""), *also]
        self.kernel_run.findings.report(rule, message, notes, hint, self.issuer.core)


def _is_same(access: Access, earlier: Access, new: Region, old: Region) -> bool:
    """Whether a write leaves the bytes that it shares with an earlier one as they are."""
    if new.data.size != access.box.size:
        return False
    own, _ = common_bytes(access.box, earlier.box)
    tags = (each.poison for each in (new, old) if each.poison is not None)
    is_clean = not any(each.reshape(-1)[own].any() for each in tags)
    return is_clean and np.array_equal(new.data.reshape(-1)[own], old.data.reshape(-1)[own])
