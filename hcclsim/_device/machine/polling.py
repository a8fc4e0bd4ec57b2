"""How a core that waits for a flag comes to see it.

A read gets only the writes that come before it. A core that keeps reading the same bytes from the
same call site, and gets nothing new, lets the others run. It is then shown the next withheld
write, and from there on comes after it. If that ends its loop, the site is a wait.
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
_ROUNDS_TO_PROVE_AGAIN = 4  # These do at a site where a core has spun through all of those.
_ROUNDS_TO_MAKE_SURE = 3  # A loop that ends this soon after its news may be checking it again.
_ROUNDS_FOR_UNTESTED = 150  # After these, bytes need not reach scalar code.
_MAX_REMEMBERED = 1 << 14


@dataclass(eq=False, slots=True)
class Watch:
    """One core's reads of one box from one call site."""

    source: CallSite
    memory: Memory
    extent: Box
    pipe: Pipe
    leader: CallSite  # A site that read the same bytes just before this one began to.
    checksum: int = -1
    has_changed: bool = False
    is_stale: bool = False
    is_tagged: bool = False  # Its stale bytes have had a round in which to reach scalar code.
    # The core's counts at its last read.
    serial: int = 0
    work: int = 0
    novelties: int = -1
    scalar_reads: int = 0

    @property
    def shared(self) -> SharedMemory:
        assert self.memory.shared
        return self.memory.shared


class _Loop(NamedTuple):
    """A polling loop, as the call that waits."""

    name: str
    source: CallSite
    core: Core


def _write_of(flag: Flag) -> Awaited:
    issuer, rank = flag.access.issuer, flag.access.rank
    what = f"{issuer.call} by {issuer.core or issuer.pipe} of rank {rank}"
    return Awaited(what, issuer.core or "", issuer.pipe, rank)


class _EndlessLoops(Extension[KernelRun]):
    """Cores that poll from one site run one loop, so the first has tried it for them all."""

    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self.repeating: set[CallSite] = set()
        self.counting: set[CallSite] = set()


class Polling(Extension[Core]):
    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        # The time of the rounds that it has spun counts only if no write ends them.
        self.debt = 0
        self._rank = owner.kernel_run.device.rank
        self._sites = owner.kernel_run.device.wait_sites
        self._watches: OrderedDict[tuple[CallSite, Memory, Box], Watch] = OrderedDict()
        self._written: set[tuple[Memory, Box]] = set()
        self._work = 0  # It counts writes, barriers and reads of new places.
        self._writes = 0
        self._novelties = 0  # It counts accesses to places that the core has not met before.
        self._writes_at_read: dict[CallSite, int] = {}
        self._last_read: tuple[Memory, Box, CallSite, int] | None = None
        self._last_issued: dict[CallSite, int] = {}
        self._spin_start = 0  # While it spins, the serial from which sites are in its loop.
        self._spin_source = 0
        self._livelock = LivelockDetector()
        self._rounds = self._round_start = 0
        self._polled: list[Watch] = []  # In the last round.
        self._chosen: dict[Watch, list[Flag]] = {}
        self._shown: set[Watch] = set()  # Since the loop began.
        self._last_shown: set[Watch] = set()  # Those that have not been read again since.
        self._was_idle = False
        self._skipped = False  # The present loop has been shown a write, but not the one before.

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
        """The core writes to `place`, or synchronises with another."""
        self._sites.workers.add(source)
        self._writes += 1
        is_new = bool(place and self._watches and place not in self._written)
        if place and is_new:
            if len(self._written) == _MAX_REMEMBERED:
                self._written.clear()
            self._written.add(place)
        self._move_on(is_new)

    def _move_on(self, is_new: bool) -> None:
        self._work += 1
        if self._spin_start:
            self._stop_spinning()
        if self._last_shown and (is_new or self._was_idle):
            self._confirm()
        elif self._shown and self._was_idle and self._rounds <= _ROUNDS_TO_MAKE_SURE:
            for watch in self._shown:
                self._sites.note(watch.source, ReadKind.UNSURE)
        self._was_idle = False
        if is_new:
            self._novelties += 1
            self._begin_again()

    def _begin_again(self) -> None:
        self._rounds, self._round_start = 0, self.owner.serial
        self._livelock.reset()

    def finish(self) -> None:
        self._move_on(is_new=True)

    def read(
        self, source: CallSite, pipe: Pipe, memory: Memory, extent: Box, is_cached: bool
    ) -> tuple[Fetched, bool]:
        """A small read of shared memory, and whether it differs enough from the last to record."""
        core, shared = self.owner, memory.shared
        assert shared
        if self._writes_at_read.get(source) == self._writes:
            self._sites.came_round.add(source)
        self._writes_at_read[source] = self._writes
        fetched = shared.fetch(extent, self._viewpoint(pipe))
        last, self._last_read = self._last_read, (memory, extent, source, self._writes)
        if not core.scalar_reads:  # So far no data can steer it.
            return fetched, True
        watch = self._watches.get((source, memory, extent))
        if watch is None:
            is_led = last and (last[0], last[1], last[3]) == (memory, extent, self._writes)
            watch = self._watch(
                Watch(source, memory, extent, pipe, last[2] if last and is_led else 0)
            )
        checksum = zlib.crc32(np.ascontiguousarray(fetched.data).data)
        is_repeat = checksum == watch.checksum and watch.novelties == self._novelties
        is_idle = is_repeat and watch.work == self._work
        version = shared.version
        if is_repeat and self._repeat(watch, is_idle, is_cached):
            fetched, is_repeat, is_idle = shared.fetch(extent, self._viewpoint(pipe)), False, False
            checksum = zlib.crc32(np.ascontiguousarray(fetched.data).data)
        elif version != shared.version:  # It was a view, and others have written since.
            fetched = shared.fetch(extent, self._viewpoint(pipe))
        if watch.checksum not in (-1, checksum):
            watch.has_changed = True
            self._begin_again()
        self._watches.move_to_end((source, memory, extent))
        watch.checksum, watch.serial, watch.scalar_reads = checksum, core.serial, core.scalar_reads
        watch.work, watch.novelties = self._work, self._novelties
        watch.is_stale = fetched.is_stale is not None
        if pipe is core.scalar:
            self._sites.tested.add(source)
        elif is_repeat and watch.is_stale:
            fetched = self._tagged(watch, fetched)
        return fetched, not is_idle

    def _watch(self, watch: Watch) -> Watch:
        self._move_on(is_new=True)
        if len(self._watches) == _MAX_REMEMBERED:
            self._watches.popitem(last=False)
        self._watches[watch.source, watch.memory, watch.extent] = watch
        return watch

    def _viewpoint(self, pipe: Pipe) -> Viewpoint:
        """A copy must wait even for its own core's flag, which proves its loop to be a wait."""
        name = self.owner.name if pipe is self.owner.scalar else None
        return new_tuple(Viewpoint, (self._rank, name, pipe.vector_clock, pipe.remote))

    def _tagged(self, watch: Watch, fetched: Fetched) -> Fetched:
        """Tags show whether the old bytes reach scalar code, as a flag does, or an output."""
        origin = PoisonOrigin("", "", watch.source, is_stale=True)
        tag = self.owner.kernel_run.poison.tag(origin, otherwise=0)
        if not tag:
            self._sites.tested.add(watch.source)
        watch.is_tagged = True
        assert fetched.is_stale is not None
        tags = np.where(fetched.is_stale, tag, 0 if fetched.tags is None else fetched.tags)
        return Fetched(fetched.data, tags.astype(np.uint8), fetched.is_stale, fetched.too_old)

    def _repeat(self, watch: Watch, is_idle: bool, is_cached: bool) -> bool:
        """The core has read the same bytes again. True if it has now been shown a write."""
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
        sites, scheduler = self._sites, self.owner.kernel_run.scheduler
        self._rounds += 1
        self._round_start, self._chosen = self.owner.serial, {}
        if self._last_shown and self._rounds > 1:
            self._confirm()
        has_spun = is_spin and watch.source in sites.spinning
        needed = _ROUNDS_TO_PROVE_AGAIN if has_spun else _ROUNDS_TO_PROVE[scheduler.seed % 4]
        is_proved = self._rounds >= needed
        if not (is_proved or has_spun):
            return
        if is_spin:
            sites.spinning.add(watch.source)
        self._polled = []
        for each in reversed(self._watches.values()):
            self._polled.append(each)
            if each is watch:
                break
        options = self._options()
        may_show = is_proved or sites.is_wait(watch.source)
        if not options or (may_show and scheduler.delays_pollers):
            self._pause(watch, is_cached)
            options = self._options()
        if may_show:
            self._chosen = self._choose(options)

    def _options(self) -> list[tuple[Watch, Flag]]:
        """The writes that it could be shown. Only bytes that reach scalar code can be a flag."""
        newest = self.owner.kernel_run.scheduler.delays_pollers
        takes_any = self._rounds >= _ROUNDS_FOR_UNTESTED
        return [
            (watch, flag)
            for watch in self._polled
            if takes_any or watch.source in self._sites.tested or not watch.is_tagged
            for flag in watch.shared.withheld(watch.extent, self._viewpoint(watch.pipe), newest)
        ]

    def _choose(self, options: list[tuple[Watch, Flag]]) -> dict[Watch, list[Flag]]:
        """The first to arrive, or of many, the first few.

        A poller that saw them all would come after a writer that it did not wait for, and its races
        with that writer would be hidden.
        """
        if self._rounds < _ROUNDS_FOR_UNTESTED:
            options = [each for each in options if each[0].source in self._sites.tested]
        if self.owner.kernel_run.scheduler.delays_pollers and options:
            options = [each for each in options if each[0] is options[0][0]]
            self._skipped = self._skipped or self._passes_over_a_write(options[0][0])
            return {options[0][0]: [flag for _, flag in options]}
        options = [each for each in options if not _is_announced(each, options)]
        options.sort(key=lambda each: (each[1].after.time, each[1].access.agent))
        chosen: dict[Watch, list[Flag]] = {}
        for watch, flag in options[: max(len(options) // 8, 1)]:
            chosen.setdefault(watch, []).append(flag)
        return chosen

    def _passes_over_a_write(self, watch: Watch) -> bool:
        withheld = partial(watch.shared.withheld, watch.extent, self._viewpoint(watch.pipe))
        first, newest = ([flag.access for flag in withheld(each)] for each in (False, True))
        return len(first) > 1 or first != newest

    def _pause(self, watch: Watch, is_cached: bool) -> None:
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
        if self._skipped:
            hint = "they changed twice between two of its reads, so wait with >= and not with =="
        elif not repeats and watch.source in endless.counting:
            hint += f"; a loop counts as endless after {MAX_ROUNDS} rounds with no news"
        seen: list[int] = []
        first_news: int | None = None

        def news() -> int | None:
            nonlocal first_news
            if seen != (versions := [each.shared.version for each in self._polled]):
                seen[:] = versions
                first_news = min((flag.after.time for _, flag in self._options()), default=None)
            return first_news

        is_shared = any(each.shared.has_peers for each in self._polled)
        poll = Poll(news, is_shared, is_stuck=repeats or watch.source in endless.counting)
        reason = Waiting(what, watch.source, hint=hint, is_suspect=self._skipped)
        run.scheduler.wait_for_write(reason, poll)

    def _show(self, watch: Watch, flags: list[Flag]) -> None:
        self.see(watch.pipe, flags, _Loop("polling", watch.source, self.owner))
        self.debt = 0
        self._shown.add(watch)
        self._last_shown.add(watch)
        self._begin_again()

    def see(self, pipe: Pipe, flags: list[Flag], call: WaitingCall | None = None) -> None:
        """Order the core after these writes, and after all that came before them."""
        device = self.owner.kernel_run.device
        for flag in flags:
            point = adopt(flag.knowledge(), flag.after.time, device.rank, pipe.vector_clock)
            self.owner.scalar.join(point, call, partial(_write_of, flag))
            pipe.join(point)
            device.races.flags_seen.append(flag)

    def _confirm(self) -> None:
        """The loop has ended because of what it was shown."""
        for watch in dict.fromkeys([*self._polled, *self._shown]):
            kind = self._kind_of(watch)
            for source in filter(None, (watch.source, watch.leader)) if kind else ():
                self._sites.note(source, kind)
        self._shown.clear()
        self._last_shown.clear()
        self._skipped = False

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


def _is_announced(option: tuple[Watch, Flag], options: list[tuple[Watch, Flag]]) -> bool:
    """Whether a flag that another site polls comes after this write.

    That flag is then shown first, so a loop that reads its data ahead of the flag gets old bytes.
    """
    watch, (write, _) = option
    return any(
        other.source != watch.source
        and Viewpoint(flag.rank, None, after.vector_clock, after.remote).item(write.agent)
        >= write.epoch
        and flag is not write
        for other, (flag, after) in options
    )
