"""How a core that waits for a flag comes to see it.

A read gets only the writes that are ordered before it, and the others are withheld. A core that
keeps reading the same bytes from the same call site, and gets nothing new, lets the other cores
run. It is then shown the next withheld write, and is ordered after that write from there on. If
that ends its loop, the call site is a wait. docs/checking.md describes this for users.

The words that this file uses:

- A watch is one core's reads of one box of bytes from one call site.
- A round is one pass of a polling loop. It has nothing to do with the coordinator's rounds.
- Work is a write to GM, a synchronisation with another core, or a read of a new place.
- A read repeats if it gets the same bytes as last time, and the core has met no new place since.
  It is idle if the core has done no work since either.
- A core spins when it makes idle reads that bypass the data cache, and scalar code reads something
  between them. The time of a spin is dropped if a write ends it.
- A call site is tested if the bytes that it reads reach scalar code, as a flag's must.
"""

import zlib
from collections import OrderedDict
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from hcclsim._device.check.waits import ReadKind
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.machine.livelock import MAX_ROUNDS, LivelockDetector
from hcclsim._device.machine.pipe import Pipe
from hcclsim._device.machine.recorded_pipe import WaitingCall
from hcclsim._device.memory.poison import PoisonOrigin
from hcclsim._device.memory.records import Flag, Viewpoint, adopt
from hcclsim._device.memory.spaces import Memory, span
from hcclsim._device.memory.storage import Fetched, SharedMemory
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.source import CallSite
from hcclsim._engine.boxes import Box
from hcclsim._engine.scheduler import Poll
from hcclsim._engine.timeline import Awaited, Work
from hcclsim._engine.tuples import new_tuple

# The rounds before a site that is not known to wait is shown a write. A racy loop passes for a wait
# only if it ends just then, so the numbers are unlikely ones, and the seed chooses between them.
_ROUNDS_TO_PROVE = 37, 37, 53, 53
_ROUNDS_TO_PROVE_AGAIN = 4  # This many are enough at a site where a core has spun that long before.
# A loop that ends this soon after it was shown a write may only have been reading it again.
_ROUNDS_TO_MAKE_SURE = 3
_ROUNDS_FOR_UNTESTED = 150  # After this many, even a site that is not tested is shown writes.
_SHARE_SHOWN = 8  # Of many withheld writes, a poller is shown one in this many at a time.
_MAX_REMEMBERED = 1 << 14


@dataclass(eq=False, slots=True)
class Watch:
    """One core's reads of one box from one call site."""

    source: CallSite
    memory: Memory
    extent: Box
    pipe: Pipe
    # A site that read the same bytes just before this one began to, as in `x = read()` above a
    # loop that repeats the read. It is 0 if there is none.
    leader: CallSite
    checksum: int = -1  # The checksum of the bytes last read, or -1 before the first read.
    has_changed: bool = False  # Two of its reads got different bytes.
    is_stale: bool = False  # A write was withheld from its last read.
    is_tagged: bool = False  # Its stale bytes have had a round in which to reach scalar code.
    # The core's counters at the last read.
    serial: int = 0
    work: int = 0
    new_places: int = -1
    scalar_reads: int = 0

    @property
    def shared(self) -> SharedMemory:
        assert self.memory.shared
        return self.memory.shared


class _Candidate(NamedTuple):
    """A withheld write that a watch could be shown."""

    watch: Watch
    flag: Flag


class _Loop(NamedTuple):
    """A polling loop, in the form in which the timeline takes a call that waits."""

    name: str
    source: CallSite
    core: Core


def _awaited_write(flag: Flag) -> Awaited:
    issuer, rank = flag.access.issuer, flag.access.rank
    what = f"{issuer.call} by {issuer.core or issuer.pipe} of rank {rank}"
    return Awaited(what, issuer.core or "", issuer.pipe, rank)


class _EndlessLoops(Extension[KernelRun]):
    """Cores that poll from one site run the same loop, so what one finds out holds for all."""

    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self.repeating: set[CallSite] = set()  # The loop's variables have repeated.
        self.counting: set[CallSite] = set()  # The loop has run for MAX_ROUNDS with no news.


class Polling(Extension[Core]):
    """Follows one core's small reads of GM and windows, to find its polling loops."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.debt = 0  # The time of the present spin, which is charged only if no write ends it.
        self._rank = owner.kernel_run.device.rank
        self._sites = owner.kernel_run.device.wait_sites
        # The watch that was read last is at the end.
        self._watches: OrderedDict[tuple[CallSite, Memory, Box], Watch] = OrderedDict()
        self._written: set[tuple[Memory, Box]] = set()

        # These counters only grow. Comparing them tells what the core did between two reads.
        self._work = 0
        self._writes = 0  # Writes and synchronisations.
        self._new_places = 0  # Accesses to places that the core had not met before.
        self._writes_at_read: dict[CallSite, int] = {}
        self._last_read: tuple[Memory, Box, int] | None = None  # The number is `_writes` then.
        self._last_reader: CallSite = 0

        # The present spin.
        self._last_issued: dict[CallSite, int] = {}  # Each site's latest serial number.
        self._spin_start = 0  # The serial number at which it began, or 0 if there is no spin.
        self._spin_source: CallSite = 0

        # The present loop.
        self._livelock = LivelockDetector()
        self._rounds = 0
        self._round_start = 0  # The serial number at which this round began.
        self._polled: list[Watch] = []  # The watches of the last round.
        self._chosen: dict[Watch, list[Flag]] = {}  # What each is shown at its next read.
        self._shown: set[Watch] = set()  # The watches that have been shown a write.
        self._last_shown: set[Watch] = set()  # Those of them that have not been read again since.
        self._was_idle = False  # The last thing that it did was an idle read that showed a write.
        self._has_skipped_a_write = False  # It was shown a write, but not the one before that.

    def is_spinning_at(self, source: CallSite) -> bool:
        """Whether the core spins, and this call site is in its loop."""
        return 0 < self._spin_start <= self._last_issued.get(source, 0)

    def charge(self, source: CallSite, duration: int) -> int:
        """The time that an instruction takes now. How often a core spins must not change a time."""
        if self._spin_start and not self.is_spinning_at(source):
            self._stop_spinning()
        self._last_issued[source] = self.owner.serial
        if self._spin_start:
            self.debt += duration
            return 0
        return duration

    def _stop_spinning(self) -> None:
        core, debt, self.debt, self._spin_start = self.owner, self.debt, 0, 0
        if debt:
            timeline = core.kernel_run.timeline
            timeline.spend(core.scalar, debt, Work.COMPUTE, "polling", self._spin_source)

    def note_work(self, source: CallSite, place: tuple[Memory, Box] | None = None) -> None:
        """Note that the core writes to `place`, or without one, synchronises with another core."""
        self._sites.workers.add(source)
        self._writes += 1
        is_new = bool(place and self._watches and place not in self._written)
        if place and is_new:
            if len(self._written) == _MAX_REMEMBERED:
                self._written.clear()
            self._written.add(place)
        self._count_work(is_new)

    def _count_work(self, is_new: bool) -> None:
        """Work may mean that the core has left its loop. `is_new` is for work at a new place."""
        self._work += 1
        if self._spin_start:
            self._stop_spinning()
        if self._last_shown and (is_new or self._was_idle):
            self._classify_loop()
        elif self._shown and self._was_idle and self._rounds <= _ROUNDS_TO_MAKE_SURE:
            for watch in self._shown:
                self._sites.note(watch.source, ReadKind.UNSURE)
        self._was_idle = False
        if is_new:
            self._new_places += 1
            self._restart_rounds()

    def _restart_rounds(self) -> None:
        self._rounds, self._round_start = 0, self.owner.serial
        self._livelock.reset()

    def finish(self) -> None:
        self._count_work(is_new=True)

    def read(
        self, source: CallSite, pipe: Pipe, memory: Memory, extent: Box, is_cached: bool
    ) -> tuple[Fetched, bool]:
        """Make a small read of shared memory.

        Also returns whether the caller must record the access, which an idle read does not need.
        """
        core, shared = self.owner, memory.shared
        assert shared
        if self._writes_at_read.get(source) == self._writes:
            self._sites.came_round.add(source)
        self._writes_at_read[source] = self._writes
        fetched = shared.fetch(extent, self._viewpoint(pipe))
        this_read = memory, extent, self._writes
        leader = self._last_reader if this_read == self._last_read else 0
        self._last_read, self._last_reader = this_read, source
        if not core.scalar_reads:  # No data has reached scalar code, so none can end a loop.
            return fetched, True
        watch = self._watches.get((source, memory, extent))
        if watch is None:
            watch = self._add_watch(Watch(source, memory, extent, pipe, leader))
        checksum = zlib.crc32(np.ascontiguousarray(fetched.data).data)
        is_repeat = checksum == watch.checksum and watch.new_places == self._new_places
        is_idle = is_repeat and watch.work == self._work
        version = shared.version
        if is_repeat and self._on_repeat(watch, is_idle, is_cached):
            fetched, is_repeat, is_idle = shared.fetch(extent, self._viewpoint(pipe)), False, False
            checksum = zlib.crc32(np.ascontiguousarray(fetched.data).data)
        elif version != shared.version:  # `fetched` is a view, and may have been written since.
            fetched = shared.fetch(extent, self._viewpoint(pipe))
        if watch.checksum not in (-1, checksum):
            watch.has_changed = True
            self._restart_rounds()
        self._watches.move_to_end((source, memory, extent))
        watch.checksum, watch.serial, watch.scalar_reads = checksum, core.serial, core.scalar_reads
        watch.work, watch.new_places = self._work, self._new_places
        watch.is_stale = fetched.is_stale is not None
        if pipe is core.scalar:
            self._sites.tested.add(source)
        elif is_repeat and watch.is_stale:
            fetched = self._tag_stale_bytes(watch, fetched)
        return fetched, not is_idle

    def _add_watch(self, watch: Watch) -> Watch:
        self._count_work(is_new=True)
        if len(self._watches) == _MAX_REMEMBERED:
            self._watches.popitem(last=False)
        self._watches[watch.source, watch.memory, watch.extent] = watch
        return watch

    def _viewpoint(self, pipe: Pipe) -> Viewpoint:
        """A copy is not given even its own core's unordered writes, so its loop comes round too."""
        name = self.owner.name if pipe is self.owner.scalar else None
        return new_tuple(Viewpoint, (self._rank, name, pipe.vector_clock, pipe.remote))

    def _tag_stale_bytes(self, watch: Watch, fetched: Fetched) -> Fetched:
        """Tag the old bytes, to see whether they reach scalar code like a flag, or an output."""
        origin = PoisonOrigin("", "", watch.source, is_stale=True)
        tag = self.owner.kernel_run.poison.tag(origin, otherwise=0)
        if not tag:  # The table of tags is full, so assume that they reach scalar code.
            self._sites.tested.add(watch.source)
        watch.is_tagged = True
        assert fetched.is_stale is not None
        tags = np.where(fetched.is_stale, tag, 0 if fetched.tags is None else fetched.tags)
        return Fetched(fetched.data, tags.astype(np.uint8), fetched.is_stale, fetched.too_old)

    def _on_repeat(self, watch: Watch, is_idle: bool, is_cached: bool) -> bool:
        """The core has read the same bytes again. Returns whether it has now been shown a write."""
        if watch in self._last_shown:  # It reads on, so that write was not all that it wanted.
            self._last_shown.clear()
        is_spin = is_idle and not is_cached and watch.scalar_reads != self.owner.scalar_reads
        if is_spin and not self._spin_start:
            self._spin_start, self._spin_source = watch.serial, watch.source
        if watch.serial >= self._round_start:
            self._end_round(watch, is_spin, is_cached)
        if flags := self._chosen.pop(watch, None):
            self._show(watch, flags)
            self._was_idle = is_idle
        return bool(flags)

    def _end_round(self, watch: Watch, is_spin: bool, is_cached: bool) -> None:
        """After enough rounds, let the other cores run, and choose the writes to show next."""
        sites, scheduler = self._sites, self.owner.kernel_run.scheduler
        self._rounds += 1
        self._round_start, self._chosen = self.owner.serial, {}
        if self._last_shown and self._rounds > 1:
            self._classify_loop()
        has_spun = is_spin and watch.source in sites.spinning
        first_time = _ROUNDS_TO_PROVE[scheduler.seed % len(_ROUNDS_TO_PROVE)]
        is_proved = self._rounds >= (_ROUNDS_TO_PROVE_AGAIN if has_spun else first_time)
        if not (is_proved or has_spun):
            return
        if is_spin:
            sites.spinning.add(watch.source)
        self._polled = []
        for each in reversed(self._watches.values()):
            self._polled.append(each)
            if each is watch:
                break
        candidates = self._candidates()
        may_show = is_proved or sites.is_wait(watch.source)
        if not candidates or (may_show and scheduler.delays_pollers):
            self._pause(watch, is_cached)
            candidates = self._candidates()
        if may_show:
            self._chosen = self._choose(candidates)

    def _candidates(self) -> list[_Candidate]:
        """The writes that it could be shown. Only bytes that reach scalar code can be a flag."""
        newest = self.owner.kernel_run.scheduler.delays_pollers
        takes_any = self._rounds >= _ROUNDS_FOR_UNTESTED
        return [
            new_tuple(_Candidate, (watch, flag))
            for watch in self._polled
            if takes_any or watch.source in self._sites.tested or not watch.is_tagged
            for flag in watch.shared.withheld(watch.extent, self._viewpoint(watch.pipe), newest)
        ]

    def _choose(self, candidates: list[_Candidate]) -> dict[Watch, list[Flag]]:
        """The write that arrives first, or of many, the first few.

        A poller that saw them all would come after a writer that it did not wait for, and its races
        with that writer would be hidden.
        """
        if self._rounds < _ROUNDS_FOR_UNTESTED:
            candidates = [each for each in candidates if each.watch.source in self._sites.tested]
        if self.owner.kernel_run.scheduler.delays_pollers and candidates:
            # A late poller sees all the newest writes to one box at once.
            watch = candidates[0].watch
            if not self._has_skipped_a_write:
                self._has_skipped_a_write = self._passes_over_a_write(watch)
            return {watch: [each.flag for each in candidates if each.watch is watch]}
        candidates = [each for each in candidates if not _is_announced(each, candidates)]
        candidates.sort(key=lambda each: (each.flag.after.time, each.flag.access.agent))
        chosen: dict[Watch, list[Flag]] = {}
        for watch, flag in candidates[: max(len(candidates) // _SHARE_SHOWN, 1)]:
            chosen.setdefault(watch, []).append(flag)
        return chosen

    def _passes_over_a_write(self, watch: Watch) -> bool:
        """Whether showing the newest writes would keep the watch from ever seeing some value."""
        withheld = partial(watch.shared.withheld, watch.extent, self._viewpoint(watch.pipe))
        oldest = [flag.access for flag in withheld(False)]
        newest = [flag.access for flag in withheld(True)]
        return len(oldest) > 1 or oldest != newest

    def _pause(self, watch: Watch, is_cached: bool) -> None:
        """Let the other cores run, and tell the scheduler what would end this loop."""
        run, extent = self.owner.kernel_run, watch.extent
        endless = run.extension(_EndlessLoops)
        if repeats := self._livelock.repeats_itself(watch.source in endless.repeating):
            endless.repeating.add(watch.source)
        # A loop that reads through the cache is not looking for news, however long it runs.
        if not is_cached and self._livelock.rounds >= MAX_ROUNDS:
            endless.counting.add(watch.source)
        start = extent.start - watch.memory.base
        what = f"a loop that polls {span(watch.memory, start, start + extent.end - extent.start)}"
        hint = "whoever writes them must do so on every path, also with nothing to send"
        if self._has_skipped_a_write:
            hint = "they changed twice between two of its reads, so wait with >= and not with =="
        elif not repeats and watch.source in endless.counting:
            hint += f"; a loop counts as endless after {MAX_ROUNDS} rounds with no news"
        known_versions: list[int] = []
        earliest: int | None = None

        def first_arrival() -> int | None:
            """The time of the first write that it could be shown. The scheduler asks often."""
            nonlocal earliest
            if known_versions != (versions := [each.shared.version for each in self._polled]):
                known_versions[:] = versions
                earliest = min((flag.after.time for _, flag in self._candidates()), default=None)
            return earliest

        is_shared = any(each.shared.has_peers for each in self._polled)
        poll = Poll(first_arrival, is_shared, is_stuck=repeats or watch.source in endless.counting)
        reason = Waiting(what, watch.source, hint=hint, is_suspect=self._has_skipped_a_write)
        run.scheduler.wait_for_write(reason, poll)

    def _show(self, watch: Watch, flags: list[Flag]) -> None:
        self.see(watch.pipe, flags, _Loop("polling", watch.source, self.owner))
        self.debt = 0
        self._shown.add(watch)
        self._last_shown.add(watch)
        self._restart_rounds()

    def see(self, pipe: Pipe, flags: list[Flag], call: WaitingCall | None = None) -> None:
        """Order the core after these writes, and after all that came before them."""
        device = self.owner.kernel_run.device
        for flag in flags:
            point = adopt(flag.knowledge(), flag.after.time, device.rank, pipe.vector_clock)
            self.owner.scalar.join(point, call, partial(_awaited_write, flag))
            pipe.join(point)
            device.races.flags_seen.append(flag)

    def _classify_loop(self) -> None:
        """The loop has ended because of what it was shown, so note what each of its sites is."""
        for watch in dict.fromkeys([*self._polled, *self._shown]):
            kind = self._kind_of(watch)
            if kind is ReadKind.RACY:  # This loop proves nothing about the site.
                continue
            for source in filter(None, (watch.source, watch.leader)):
                self._sites.note(source, kind)
        self._shown.clear()
        self._last_shown.clear()
        self._has_skipped_a_write = False

    def _kind_of(self, watch: Watch) -> ReadKind:
        is_tested = watch.source in self._sites.tested
        if watch in self._shown or (is_tested and not watch.is_stale):
            return ReadKind.WAIT
        if not watch.is_stale:
            return ReadKind.WAIT if watch.has_changed else ReadKind.UNSURE
        if not is_tested:
            return ReadKind.RACY
        # The loop may wait for any of several flags. But if the one that it saw announces these
        # bytes, they may be data that it read too soon.
        is_announced = not watch.shared.withheld(watch.extent, self._viewpoint(watch.pipe), False)
        return ReadKind.UNSURE if is_announced else ReadKind.WAIT


def _is_announced(candidate: _Candidate, candidates: list[_Candidate]) -> bool:
    """Whether a flag that another site polls comes after this write.

    That flag is then shown first, so a loop that reads its data ahead of the flag gets old bytes.
    """
    watch, write = candidate.watch, candidate.flag.access
    return any(
        other.source != watch.source
        and Viewpoint(flag.rank, None, after.vector_clock, after.remote).item(write.agent)
        >= write.epoch
        and flag is not write
        for other, (flag, after) in candidates
    )
