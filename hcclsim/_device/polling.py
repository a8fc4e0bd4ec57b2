"""Loops that poll GM for a flag.

A poll is a small read that a core repeats from one line, in a loop that its value can end, having
taken something into scalar code meanwhile. It is ordered after the writes that it sees, and its
line is excused from races. While nothing changes, the core dozes.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from hcclsim._data.dtypes import Bytes
from hcclsim._device import hazards, signals
from hcclsim._device.core import Core, Unit
from hcclsim._device.memory import Memory, span
from hcclsim._device.patience import Loop, Patience, loop_around
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.diagnostic import Site, site
from hcclsim._diagnostics.source import Source
from hcclsim._engine.boxes import Box
from hcclsim._engine.history import Access, Mode
from hcclsim._engine.scheduler import Task

if TYPE_CHECKING:
    from hcclsim._device.access import Operation
    from hcclsim._device.device import Device

_MAX_WATCHES = 4096


class Pollers(Unit["Device"]):
    def __init__(self, owner: "Device") -> None:
        super().__init__(owner)
        self.polling_lines: set[Site] = set()
        self.hopeless_lines: set[Source] = set()
        self.watchers: dict[Memory, dict[Watches, None]] = {}
        self._loops: dict[Source, Loop] = {}
        self._suspects: dict[object, tuple[Site, Loop, Callable[[], None]]] = {}

    def loop_around(self, source: Source) -> Loop:
        if source not in self._loops:
            self._loops[source] = loop_around(source)
        return self._loops[source]

    def stir(self, memory: Memory, writer: Core | None) -> None:
        """`memory` is being written."""
        if writer and (own := writer.units.get(Watches)):
            own.progress += 1
        for watches in self.watchers.get(memory, ()):
            if watches.owner is not writer:
                watches.stir()

    def suspect(self, key: object, read: Site, loop: Loop, report: Callable[[], None]) -> None:
        """A race, unless the reading line turns out to poll."""
        self._suspects.setdefault(key, (read, loop, report))

    def finish(self) -> None:
        self._report_suspects(Loop.OPEN)

    def abandon(self) -> None:
        self._report_suspects(Loop.FIXED)  # a loop may not have had the time to come round

    def _report_suspects(self, up_to: Loop) -> None:
        for read, loop, report in self._suspects.values():
            if read not in self.polling_lines and loop <= up_to:
                report()


class Watch:
    """The reads of some bytes by one line of one core."""

    def __init__(self, watches: "Watches", memory: Memory, extent: Box) -> None:
        self.is_repeat = False
        self.scalar_reads = watches.owner.scalar_reads
        self._watches, self._memory, self._extent = watches, memory, extent
        self._patience = Patience()
        self._stirs = -1

    def observe(self, op: "Operation", data: Bytes) -> Bytes:
        """Take note of what a read returns, and doze if there is no news."""
        watches = self._watches
        if not self.is_repeat:
            return data
        data = data.copy()  # other cores are about to run
        same = self._patience.observe(data.tobytes(), watches.progress)
        pollers = op.device.unit(Pollers)
        pollers.watchers.setdefault(self._memory, {})[watches] = None
        watches.listens |= self._memory.port is not None
        calm, self._stirs = self._stirs == watches.stirs, watches.stirs
        if same and calm:
            # Cores that poll from one line run one loop, so one of them can speak for all.
            if self._patience.is_hopeless(op.source):
                pollers.hopeless_lines.add(op.source)
            where = span(self._memory, self._extent.start, self._extent.end)
            why = Waiting(
                f"a loop that polls {where}",
                op.source,
                hint="whoever writes them must do so on every path, also with nothing to send",
            )
            watches.rest(why, hopeless=op.source in pollers.hopeless_lines)
            if watches.stirs != self._stirs:
                pollers.hopeless_lines.discard(op.source)
        return data


class Watches(Unit[Core]):
    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.progress = 0  # writes to GM, and reads of bytes that it had not read before
        self.stirs = 0  # writes by others to the memories that it polls
        self.listens = False  # another rank may end its wait
        self.by_read: dict[tuple[Source, Memory, Box], Watch] = {}
        self._resting: Task | None = None

    def rest(self, why: Waiting, hopeless: bool) -> None:
        scheduler = self.owner.device.scheduler
        self._resting = scheduler.current
        try:
            (scheduler.park if hopeless else scheduler.doze)(why, self.listens)
        finally:
            self._resting = None

    def stir(self) -> None:
        self.stirs += 1
        task, self._resting = self._resting, None
        if task and task.reason is not None:
            self.owner.device.scheduler.rouse(task)


def watch(op: "Operation", memory: Memory, extent: Box) -> Watch | None:
    """None unless this read of GM could be part of a poll."""
    core = op.core
    if core is None or not (core.scalar_reads or memory.port or memory.journal):
        return None
    pollers = op.device.unit(Pollers)
    if signals.size(extent) > signals.POLL_BYTES or not pollers.loop_around(op.source):
        return None
    watches, key = core.unit(Watches), (op.source, memory, extent)
    if known := watches.by_read.get(key):
        known.is_repeat = known.scalar_reads != core.scalar_reads
        known.scalar_reads = core.scalar_reads
        if known.is_repeat:
            pollers.polling_lines.add(site(op.source))
        return known
    if len(watches.by_read) == _MAX_WATCHES:
        watches.by_read.clear()
    watches.progress += 1
    watches.by_read[key] = Watch(watches, memory, extent)
    return watches.by_read[key]


def settle(memory: Memory, earlier: Access, later: Access) -> None:
    """Decide what two accesses are that conflict, and that nothing orders."""
    read, write = (later, earlier) if later.mode is Mode.READ else (earlier, later)
    reader: Operation = read.detail
    report = partial(hazards.race, memory, earlier, later)
    is_small_read = read.mode is Mode.READ and signals.size(read.box) <= signals.POLL_BYTES
    if not (is_small_read and write.detail.stamp and reader.core):
        report()
        return
    if read is later and write.epoch != signals.UNFLUSHED:
        reader.saw_old_bytes = True
    pollers = reader.device.unit(Pollers)
    if loop := pollers.loop_around(reader.source):
        key = reader.core.name, reader.source, write.detail.source
        pollers.suspect(key, site(reader.source), loop, report)
    else:
        report()
