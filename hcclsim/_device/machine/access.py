"""The one path to memory. Each access has its address checked, and leaves a record.

A local memory, such as UB, belongs to one core. An access to it is added to the memory's history,
and any race is reported at once. GM and windows are shared, so an access to them is submitted to a
`Storage`. The storage decides which bytes a read gets, and the race checker judges its conflicts
when the launch ends.

Every instruction passes through here, so some code is inlined, and records are made with
`new_tuple`. tests/table/test_budgets.py limits the Python calls that an instruction may make.
"""

import numpy as np

from hcclsim._data.dtypes import Bytes
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError
from hcclsim._device.check import addresses, race_reports, uninitialised
from hcclsim._device.check.report import Report
from hcclsim._device.check.waits import ReadKind
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.machine.pipe import Pipe
from hcclsim._device.machine.polling import Polling
from hcclsim._device.memory.poison import PoisonOrigin, is_clean, tags_in
from hcclsim._device.memory.records import UNFLUSHED, Access, Issuer, Role, Viewpoint
from hcclsim._device.memory.snapshots import Snapshot
from hcclsim._device.memory.spaces import (
    Memory,
    Place,
    Pointer,
    Region,
    Runs,
    Space,
    merged_tags,
    view,
)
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
from hcclsim._engine.tuples import new_tuple
from hcclsim._rules.rule import Rule, Severity

_Change = tuple[Region, Region]  # A write's new and old bytes.
_MAX_PLACES = 256  # How many places of one local memory keep their views.
# Looking up an enum's member takes as long as a call.
_GM, _PLAIN, _MAY_POLL, _CACHED_STORE = Space.GM, Role.PLAIN, Role.MAY_POLL, Role.CACHED_STORE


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
        core_name, serial = (core.name, core.serial) if core else (None, 0)
        fields = name, source, core_name, pipe.name, epoch, serial, pipe.time
        self.issuer = new_tuple(Issuer, fields)

    def part(self, name: str, source: CallSite) -> "Operation":
        """A copy of this operation, for accesses that a report should place at another line."""
        part = object.__new__(Operation)
        part.kernel_run, part.core, part.pipe = self.kernel_run, self.core, self.pipe
        part.epoch, part.name, part.source = self.epoch, name, source
        part.issuer = new_tuple(Issuer, (name, source, *self.issuer[2:]))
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
        """Read `length` bytes, or a 2-D view of `rows` such runs that start `pitch` bytes apart.

        `align` replaces the memory's own alignment. `may_poll` says that the call could be part of
        a loop that waits for a flag, and `is_cached` that it hits the core's data cache.
        """
        if not length or rows == 0:
            return view(pointer, length, rows, pitch)
        memory, core = pointer.memory, self.core
        if not memory.shared:
            place = self._access_local(READ, pointer, length, rows, pitch, align)
            if is_clean(place.poison):
                return place.clean
            table = self.kernel_run.poison
            first_read = uninitialised.first_read(table, place.poison, pointer, self.issuer)
            return Region(place.data, first_read)
        extent = box(pointer.offset, length, rows or 1, pitch)
        is_inside = self.check(READ, pointer, extent, align, may_round=True)
        extent = extent._replace(start=memory.base + extent.start) if memory.base else extent
        if core and may_poll and extent.length * extent.rows <= MAX_FLAG_BYTES:
            polling = core.extension(Polling)
            fetched, must_record = polling.read(self.source, self.pipe, memory, extent, is_cached)
            if must_record:
                self.submit(READ, memory, extent, _MAY_POLL)
            if fetched.too_old:
                polling.see(self.pipe, list(fetched.too_old), self)
        else:
            fetched = memory.shared.fetch(extent, self.viewpoint)
            self.submit(READ, memory, extent)
        data = fetched.data
        tags = fetched.tags if is_inside else self._with_slack_tags(fetched, memory, extent)
        if rows != extent.rows:  # The caller wants 1-D data, or the box has merged its runs.
            runs = Runs(length, rows, pitch)
            data, tags = runs.from_box(data), None if tags is None else runs.from_box(tags)
        return new_tuple(Region, (data, tags))

    def _with_slack_tags(self, fetched: Fetched, memory: Memory, extent: Box) -> Bytes | None:
        """The tags of a read that runs into the allocator's slack, whose bytes are poison."""
        end = memory.base + memory.data.size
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

        Call `scheduler.give_way()` before issuing an atomic write, so that the cores' updates are
        summed in the order of virtual time.
        """
        data, tags = value
        if not data.size:
            return
        rows, length = (None, data.size) if data.ndim == 1 else data.shape
        memory = pointer.memory
        if memory.shared:
            mode = UPDATE if atomic else WRITE
            extent = box(pointer.offset, length, rows or 1, pitch)
            self.check(mode, pointer, extent, align, may_round=True)
            extent = extent._replace(start=memory.base + extent.start) if memory.base else extent
            if tags is not None:
                tags = self._for_shared_memory(tags)
            if rows != extent.rows:
                runs = Runs(length, rows, pitch)
                data, tags = runs.to_box(data), None if tags is None else runs.to_box(tags)
            self.submit(mode, memory, extent, role, data, tags, atomic)
            return
        assert atomic is None, "atomics act only on GM"
        place = self._access_local(WRITE, pointer, length, rows, pitch, align, value)
        place.data[...] = data
        if tags is None:
            place.poison.fill(0)
        else:
            place.poison[...] = tags

    def _for_shared_memory(self, tags: Bytes) -> Bytes | None:
        """The tags to store in GM. Old bytes of a poll are no poison, but make that poll racy."""
        if is_clean(tags):
            return None
        stale_sources = self._stale_sources(tags)
        for source in stale_sources:
            self.kernel_run.device.wait_sites.note(source, ReadKind.USES_OLD_BYTES)
        return self._without_stale(tags) if stale_sources else tags

    def access(
        self,
        mode: Mode,
        pointer: Pointer,
        length: int,
        rows: int | None = None,
        pitch: int = 0,
        align: int = 0,
    ) -> Region:
        """Check and record an access, and return a view through which the caller makes it."""
        memory = pointer.memory
        if not length or rows == 0:
            return view(pointer, length, rows, pitch)
        if not memory.shared:
            return self._access_local(mode, pointer, length, rows, pitch, align).region
        runs = Runs(length, rows, pitch)
        self.check(mode, pointer, runs.at(pointer.offset), align)
        extent = runs.at(memory.base + pointer.offset)
        if not isinstance(memory.shared, Storage):
            raise UsageError(f"{self.name} cannot use {memory.name}, which is another rank's")
        self.submit(mode, memory, extent)
        tags = memory.shared.shadow.read(extent)
        return Region(view(pointer, *runs).data, None if tags is None else runs.from_box(tags))

    def _access_local(
        self,
        mode: Mode,
        pointer: Pointer,
        length: int,
        rows: int | None,
        pitch: int,
        align: int,
        value: Region | None = None,
    ) -> Place:
        """Check and record an access to local memory. `value` is what a write will store."""
        memory, start, buffer, pipe = pointer.memory, pointer.offset, pointer.buffer, self.pipe
        place = memory.places.get((start, length, rows, pitch))
        if place is None:
            extent = box(start, length, rows or 1, pitch)
            self.check(mode, pointer, extent, align)
            if len(memory.places) == _MAX_PLACES:
                memory.places.clear()
            place = Place(extent, view(pointer, length, rows, pitch))
            memory.places[start, length, rows, pitch] = place
        elif (  # A known place lies within the memory, so only these can fail the check.
            start % (align or memory.space.alignment)
            or memory.owner is not self.core
            or (
                buffer
                and (start < buffer.start or place.end > buffer.end or buffer.freed is not None)
            )
        ):
            self.check(mode, pointer, place.extent, align)
        assert memory.history
        fields = mode, place.extent, pipe.slot, self.epoch, self.issuer, _PLAIN, False
        access = new_tuple(Access, fields)
        if conflicts := memory.history.add(access, pipe.vector_clock):
            change = None if value is None else (value, place.region)
            self._report_races(memory, access, conflicts, change)
        return place

    def check(
        self, mode: Mode, pointer: Pointer, extent: Box, align: int = 0, may_round: bool = False
    ) -> bool:
        """Make the checks that depend on the address alone.

        With `may_round`, the bytes may run on into the slack that the allocator adds to the memory.
        Returns False if they do.
        """
        memory, _, dtype, buffer = pointer
        start, length, rows, pitch = extent
        end = start + (rows - 1) * pitch + length
        is_inside = start >= 0 and end <= memory.data.size
        if not is_inside:
            if start < 0 or end > memory.data.size + (memory.slack if may_round else 0):
                self._send(addresses.out_of_bounds(self.issuer, mode, memory, extent))
            self._send(addresses.within_slack(self.issuer, mode, memory, extent))
        if memory.space is _GM:
            align = align or dtype.sizeof()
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
                self._send(addresses.buffer_overrun(self.issuer, mode, buffer, extent))
            if buffer and buffer.freed is not None:
                self._send(addresses.use_after_free(self.issuer, mode, buffer))
        if start % align:
            self._send(addresses.misaligned(self.issuer, pointer, extent, align))
        return is_inside

    def track(self, mode: Mode, memory: Memory, extent: Box, change: _Change | None = None) -> None:
        """Record an access to local memory whose address the caller has checked."""
        pipe = self.pipe
        assert memory.history
        access = Access(mode, extent, pipe.slot, self.epoch, self.issuer)
        if conflicts := memory.history.add(access, pipe.vector_clock):
            self._report_races(memory, access, conflicts, change)

    def _report_races(
        self, memory: Memory, access: Access, conflicts: list[Access], change: _Change | None
    ) -> None:
        for earlier in conflicts:
            if self._auto_sync_with(earlier):
                continue
            is_same = False
            if change and earlier.mode is WRITE:
                is_same = _writes_the_same(access, earlier, *change)
            self._send(race_reports.local_race(memory, earlier, access, is_same))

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
        epoch = UNFLUSHED if role is _CACHED_STORE else self.epoch
        is_scalar = core is not None and pipe is core.scalar
        # The compiler puts no wait before a scalar atomic.
        follows = is_scalar and mode is not UPDATE and self._follows_own_core
        access = new_tuple(Access, (mode, extent, pipe.agent_id, epoch, self.issuer, role, follows))
        after = after or new_tuple(SyncPoint, (pipe.time, pipe.vector_clock, pipe.remote))
        request = new_tuple(MemoryRequest, (access, after, data, tags, atomic))
        for earlier in memory.shared.submit(request):
            if earlier.actor == access.actor:
                self._auto_sync_with(earlier)

    @property
    def viewpoint(self) -> Viewpoint:
        rank, pipe = self.kernel_run.device.rank, self.pipe
        return new_tuple(Viewpoint, (rank, self.issuer.core, pipe.vector_clock, pipe.remote))

    @property
    def _follows_own_core(self) -> bool:
        """On a vector core, the compiler makes scalar code wait for the pipe that it depends on."""
        core = self.core
        is_scalar = core is not None and self.pipe is core.scalar and core.kind is CoreKind.AIV
        return is_scalar and self.kernel_run.auto_sync

    def _auto_sync_with(self, earlier: Access) -> bool:
        """Wait for the pipe of `earlier`, if the compiler would. Returns whether it did."""
        core, issuer = self.core, earlier.issuer
        if not (core and self._follows_own_core and issuer.core == core.name):
            return False
        pipe = self.kernel_run.pipes[earlier.slot - 1]
        if pipe not in core.pipes.values():
            return False
        core.scalar.join(core.catch_up(pipe).sync_point(), self)
        return True

    def snapshot(self, pointer: Pointer, runs: Runs) -> Snapshot:
        """Start to watch for a change in bytes of GM that this operation has just read."""
        memory, extent = pointer.memory, runs.at(pointer.memory.base + pointer.offset)
        storage = memory.shared
        if not isinstance(storage, Storage):  # Another rank's window would race if it changed.
            return Snapshot(extent, lambda: np.empty(0, np.uint8), {})
        snapshot = Snapshot(extent, lambda: storage.view(extent), storage.snapshots)
        # A collective that races with this read has already made its record, so the storage will
        # not hear of it again when its bytes arrive.
        if storage.history.conflicts(READ, extent, self.viewpoint):
            snapshot.take()
        return snapshot

    def require_clean(self, value: Region, effect: str, severity: Severity | None = None) -> None:
        """Report poison in `value`, which is about to have an `effect`, such as "steer a count"."""
        tags, run = value.poison, self.kernel_run
        if tags is None or is_clean(tags):
            return
        if stale_sources := self._stale_sources(tags):
            run.device.wait_sites.tested.update(stale_sources)
            tags = self._without_stale(tags)
        if tags is not None:
            self._send(uninitialised.used(run.poison, tags, self.issuer, effect, severity))

    def _stale_sources(self, tags: Bytes) -> list[CallSite]:
        """The polls whose old bytes these tags mark."""
        origins = self.kernel_run.poison.origins
        return [origins[tag].source for tag in tags_in(tags) if origins[tag].is_stale]

    def _without_stale(self, tags: Bytes) -> Bytes | None:
        tags = self.kernel_run.poison.changed(tags, lambda each: None if each.is_stale else each)
        return None if is_clean(tags) else tags

    def _send(self, report: Report) -> None:
        report.send(self.kernel_run.findings)

    def report(self, rule: Rule, message: str, hint: str = "", also: Notes = ()) -> None:
        notes = [(self.source, ""), *also]
        self.kernel_run.findings.report(rule, message, notes, hint, self.issuer.core)


def _writes_the_same(access: Access, earlier: Access, new: Region, old: Region) -> bool:
    """Whether a write leaves the bytes that it shares with an earlier one as they are."""
    if new.data.size != access.box.size:
        return False
    own, _ = common_bytes(access.box, earlier.box)
    tags = (each.poison for each in (new, old) if each.poison is not None)
    if any(each.reshape(-1)[own].any() for each in tags):
        return False
    return np.array_equal(new.data.reshape(-1)[own], old.data.reshape(-1)[own])
