"""Loops that poll GM for a flag.

A poll is a small read that a core repeats from one line, in a loop that data can end, having
taken something into scalar code meanwhile. It is ordered after the writes that it sees, and is
excused from races. It sees only what has been written by its own virtual time. While nothing
changes, the core dozes.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from hcclsim._data.dtypes import Bytes
from hcclsim._device import hazards, patience, signals
from hcclsim._device.core import Core, Unit
from hcclsim._device.loop_syntax import Loop, loop_around
from hcclsim._device.memory import Memory, span
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.diagnostic import Site, site
from hcclsim._diagnostics.source import Source
from hcclsim._engine.boxes import Box
from hcclsim._engine.clock import picoseconds
from hcclsim._engine.history import Access, Mode
from hcclsim._engine.scheduler import Task

if TYPE_CHECKING:
    from hcclsim._device.access import Operation
    from hcclsim._device.device import Device

_MAX_WATCHES = 4096
_LONGEST_SPIN = picoseconds(2)  # for each read; a round that takes longer does real work
_FOR_EVER = 1 << 62


class Reading(NamedTuple):
    """A small read that races with a write, unless it turns out to belong to a poll."""

    core: str
    address: int
    line: Site
    loop: Loop


class Pollers(Unit["Device"]):
    def __init__(self, owner: "Device") -> None:
        super().__init__(owner)
        self.polls: set[Site | tuple[str, int]] = set()  # lines, and each core's addresses
        self.hopeless_lines: set[Source] = set()
        self.watchers: dict[Memory, dict[tuple[Watches, Box], None]] = {}
        self._loops: dict[Source, Loop] = {}
        self._suspects: dict[object, tuple[Reading, Callable[[], None]]] = {}

    def loop_around(self, source: Source) -> Loop:
        if source not in self._loops:
            self._loops[source] = loop_around(source)
        return self._loops[source]

    def stir(self, memory: Memory, extent: Box | None, writer: Core | None) -> None:
        """These bytes of `memory` are being written; with None, some of them."""
        patience.meet(writer, (memory, extent))
        for watches, polled in self.watchers.get(memory, ()):
            is_near = extent is None or (extent.start < polled.end and polled.start < extent.end)
            if is_near and watches.owner is not writer:
                watches.stir()

    def suspect(self, write: object, reading: Reading, report: Callable[[], None]) -> None:
        self._suspects.setdefault((write, reading), (reading, report))

    def finish(self) -> None:
        self._report_suspects(Loop.OPEN)

    def abandon(self) -> None:
        self._report_suspects(Loop.FIXED)  # a loop may not have had the time to come round

    def _report_suspects(self, up_to: Loop) -> None:
        for reading, report in self._suspects.values():
            # A read just ahead of a loop that polls the same bytes is that loop's first.
            if reading.loop <= up_to and not self.polls & {reading.line, reading[:2]}:
                report()


class Watch:
    """The reads of some bytes by one line of one core."""

    def __init__(self, watches: "Watches", memory: Memory, extent: Box) -> None:
        self.is_repeat = False
        self.scalar_reads = watches.owner.scalar_reads
        self._watches, self._memory, self._extent = watches, memory, extent
        self._last = b""
        self._stirs = -1
        self._previous = 0, 0, 0  # at the last read: the time, the core's other work, and its reads
        self._early_in = -1  # the last of the core's waits in which this read came too early

    def horizon(self, op: "Operation") -> int | None:
        """The time up to which this read sees writes; None unless it repeats an earlier one.

        A loop that only polls skips the rounds until the first write to any of its flags.
        """
        watches, now = self._watches, op.pipe.time
        watches.reads += 1
        (then, work, reads), core = self._previous, watches.owner
        self._previous = now, core.gm_work + (not self.is_repeat), watches.reads
        if not self.is_repeat:
            return None
        in_round = watches.reads - reads
        is_idle = work == core.gm_work and now - then <= _LONGEST_SPIN * in_round
        if not is_idle or op.device.unit(Pollers).loop_around(op.source) < Loop.OPEN:
            return now
        if in_round == 1:
            return _FOR_EVER
        return max(now, watches.next_arrival) if self._early_in == watches.waits else now

    def observe(self, op: "Operation", data: Bytes) -> Bytes:
        """Take note of what a read returns, and doze if there is no news."""
        watches = self._watches
        if not self.is_repeat:
            return data
        data = data.copy()  # other cores are about to run
        if op.next_arrival is not None:
            watches.next_arrival = min(watches.next_arrival, op.next_arrival)
            self._early_in = watches.waits
        elif op.pipe.time >= watches.next_arrival or self._early_in == watches.waits:
            watches.waits, watches.next_arrival = watches.waits + 1, _FOR_EVER
        previous, self._last = self._last, data.tobytes()
        pollers, rounds = op.device.unit(Pollers), watches.owner.unit(patience.Patience)
        pollers.watchers.setdefault(self._memory, {})[watches, self._extent] = None
        watches.listens |= self._memory.port is not None
        calm, self._stirs = self._stirs == watches.stirs, watches.stirs
        if previous != self._last:
            rounds.meet(object())
        elif calm and not op.saw_old_bytes:
            # Cores that poll from one line run one loop, so the first has waited for them all.
            is_known = op.source in pollers.hopeless_lines
            if hopeless := rounds.is_hopeless(op.source, 0 if is_known else patience.EXTRA_ROUNDS):
                pollers.hopeless_lines.add(op.source)
            why = Waiting(
                f"a loop that polls {span(self._memory, self._extent.start, self._extent.end)}",
                op.source,
                hint="whoever writes them must do so on every path, also with nothing to send",
            )
            watches.rest(why, hopeless)
        elif op.saw_old_bytes:
            rounds.meet(object())  # a write is still on its way
        return data


class Watches(Unit[Core]):
    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.stirs = 0  # writes by others to the bytes that it polls
        self.reads = 0  # that may be polls
        self.waits = 0  # for writes that polls came too early for
        self.next_arrival = _FOR_EVER  # the first such write, in this wait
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
    patience.meet(core, (memory, extent))
    if core is None or not (core.scalar_reads or memory.port or memory.journal):
        return None
    pollers = op.device.unit(Pollers)
    if signals.size(extent) > signals.POLL_BYTES or not pollers.loop_around(op.source):
        return None
    watches, key = core.unit(Watches), (op.source, memory, extent)
    if known := watches.by_read.get(key):
        if known.scalar_reads != core.scalar_reads and not known.is_repeat:
            pollers.polls |= {site(op.source), (core.name, memory.origin + extent.start)}
        known.is_repeat = known.scalar_reads != core.scalar_reads
        known.scalar_reads = core.scalar_reads
        return known
    if len(watches.by_read) == _MAX_WATCHES:
        watches.by_read.clear()
    watches.by_read[key] = Watch(watches, memory, extent)
    return watches.by_read[key]


def see(reader: "Operation", write: "Operation") -> None:
    """Order a poller after a flag. Of an old one, only the writer's present is known."""
    assert reader.core
    stamp = write.stamp or write.pipe.stamp()
    reader.pipe.join(stamp)
    reader.core.scalar.join(stamp)


def settle(memory: Memory, earlier: Access, later: Access) -> None:
    """Decide what two accesses are that conflict, and that nothing orders."""
    read, write = (later, earlier) if later.mode is Mode.READ else (earlier, later)
    reader: Operation = read.detail
    report = partial(hazards.race, memory, earlier, later)
    is_small_read = read.mode is Mode.READ and signals.size(read.box) <= signals.POLL_BYTES
    is_flag = write.detail.core and signals.size(write.box) <= signals.FLAG_BYTES
    if not (is_small_read and is_flag and reader.core and memory.journal):
        report()
        return
    pollers = reader.device.unit(Pollers)
    loop = pollers.loop_around(reader.source)
    if read is later and write.epoch != signals.UNFLUSHED:
        if loop and not memory.journal.holds(write):  # it cannot be hidden, so it is seen at once
            see(reader, write.detail)
            return
        reader.saw_old_bytes = True
    elif read is later and not loop:
        report()
        return
    reading = Reading(reader.core.name, read.box.start, site(reader.source), loop)
    pollers.suspect(write.detail.source, reading, report)
