"""What a device's cores share on their way to memory: HBM, L2, and the links to other ranks."""

from collections import OrderedDict, defaultdict
from typing import Protocol

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.chips import Chip
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.memory.spaces import Pointer, Runs, Space
from hcclsim._device.memory.storage import Crossing
from hcclsim._device.timing import costs
from hcclsim._engine.bus_schedule import BusSchedule
from hcclsim._engine.clock import Agent, picoseconds, transfer_time
from hcclsim._engine.scheduler import Scheduler
from hcclsim._engine.timeline import Timeline, Work

# A core books this much of its own time before it lets earlier cores book theirs. Without turns,
# whichever core the host ran first would have the bus to itself.
_TURN = picoseconds(2)
_MAX_TURNS = 1024  # One operation is booked in at most this many turns.
_MAX_CACHED = 1 << 14  # At most this many blocks are remembered as lying in L2.

_GM, _COMPUTE = Space.GM, Work.COMPUTE  # Looking up an enum's member takes as long as a call.
_CopyTimes = tuple[int, int, int]  # The core's time, and the bus's from HBM and from L2.


class BusUser(Protocol):
    """A core, as the buses see it."""

    kind: CoreKind
    booked: int  # Its time on the buses since it last let other cores book theirs.


class Buses:
    def __init__(self, chip: Chip, timeline: Timeline, scheduler: Scheduler) -> None:
        self._chip, self._rates = chip, chip._timing.copy
        self._timeline, self._scheduler = timeline, scheduler
        self._memory = BusSchedule()
        self._links: defaultdict[tuple[str, int | None, bool], BusSchedule] = defaultdict(
            BusSchedule
        )
        self._cached: OrderedDict[tuple[int, Runs], int] = OrderedDict()  # least recent first
        self._cached_bytes = 0
        self._copy_times: dict[tuple[CoreKind, Runs, bool], _CopyTimes] = {}
        self._shortest = costs.cycles(chip, self._rates.issue_cycles)
        self._latency = picoseconds(self._rates.latency_us)

    def is_cached(self, pointer: Pointer, runs: Runs) -> bool:
        """Whether L2 holds exactly this block. Afterwards it does. Each launch starts L2 empty."""
        key, cached = (pointer.memory.origin + pointer.offset, runs), self._cached
        if key in cached:
            cached.move_to_end(key)
            return True
        cached[key] = size = runs.length * (runs.rows or 1)
        self._cached_bytes += size
        while self._cached_bytes > self._rates.l2_size or len(cached) > _MAX_CACHED:
            self._cached_bytes -= cached.popitem(last=False)[1]
        return False

    def local_copy(self, core: BusUser, pipe: Agent, nbytes: int) -> int:
        """How long `pipe` takes without bus contention. A busy pipe hides the latency."""
        return (self._latency if pipe.time > pipe.worked_until else 0) + self._own(core, nbytes)

    def _own(self, core: BusUser, nbytes: int) -> int:
        rate = self._rates.core_gb_s if core.kind is CoreKind.AIV else self._rates.cube_core_gb_s
        return max(round(transfer_time(nbytes, rate)), self._shortest)

    def copy(
        self,
        core: BusUser,
        pipe: Agent,
        pointer: Pointer,
        runs: Runs,
        is_read: bool,
        is_spin: bool = False,
    ) -> tuple[int, Work]:
        """How long a copy to or from `pointer` takes if it starts now, and what it counts as.

        A spin books no bus, since how often a core spins must not change another's time.
        """
        memory, start = pointer.memory, pipe.time
        if memory.shared and (crossing := memory.shared.crossing):
            nbytes = runs.length * (runs.rows or 1)
            return self._cross(core, pipe, crossing, nbytes, is_read, is_spin), Work.COMMUNICATION
        is_aligned = pointer.offset % DATA_BLOCK == 0
        shape = core.kind, runs, is_aligned
        times = self._copy_times.get(shape)
        if times is None:
            times = self._copy_times[shape] = self._times_of(core, runs, is_aligned)
        own, from_hbm, from_l2 = times
        if start > pipe.worked_until:
            own += self._latency
        if memory.space is not _GM or is_spin:
            return own, _COMPUTE
        shared = from_l2 if self.is_cached(pointer, runs) and is_read else from_hbm
        return self.occupy(core, start, own, shared) - start, _COMPUTE

    def _times_of(self, core: BusUser, runs: Runs, is_aligned: bool) -> _CopyTimes:
        """A copy's times without its latency, which depend only on its shape."""
        rows = runs.rows or 1
        nbytes, is_whole = runs.length * rows, rows == 1 or runs.pitch == runs.length
        weight: float = nbytes + self._rates.row_overhead_bytes * (1 if is_whole else rows)
        if not is_aligned or (not is_whole and runs.pitch % DATA_BLOCK):
            weight *= self._rates.unaligned_slowdown
        from_hbm, from_l2 = costs.bus(self._chip, weight, 0), costs.bus(self._chip, 0, weight)
        return self._own(core, nbytes), from_hbm, from_l2

    def _cross(
        self,
        core: BusUser,
        pipe: Agent,
        crossing: Crossing,
        nbytes: int,
        is_read: bool,
        is_spin: bool,
    ) -> int:
        """How long a copy to or from another rank takes."""
        self._timeline.uncalibrated.add("peer windows")
        link = crossing.link
        own = max(self.local_copy(core, pipe, nbytes), round(transfer_time(nbytes, link.gb_s)))
        if pipe.time > pipe.worked_until:
            own += picoseconds(link.latency_us)
        if is_spin:
            return own
        schedule, shared = self._link(crossing, nbytes, is_read)
        return self.occupy(core, pipe.time, own, shared, schedule) - pipe.time

    def occupy(
        self, core: BusUser, time: int, own: int, shared: int, schedule: BusSchedule | None = None
    ) -> int:
        """The end time of work that takes a core `own`, and meanwhile needs a bus for `shared`."""
        schedule = schedule or self._memory
        turns = 1 if 0 < own <= _TURN else min(ceil_div(own, _TURN), _MAX_TURNS)
        while turns:
            own_part, shared_part = own // turns, shared // turns
            own, shared, turns = own - own_part, shared - shared_part, turns - 1
            core.booked += own_part
            if core.booked >= _TURN // 2:
                core.booked = 0
                self._scheduler.keep_pace(time)
            time = max(time + own_part, schedule.reserve(time, shared_part))
        return time

    def send(self, time: int, target: Pointer, nbytes: int) -> int:
        """The arrival time of bytes that a server starts to write at `time`."""
        port = target.memory.shared
        if not (port and port.crossing):
            return time + costs.bus(self._chip, 2 * nbytes, 0)
        schedule, shared = self._link(port.crossing, nbytes, is_read=False)
        link = port.crossing.link
        end = max(time + round(transfer_time(nbytes, link.gb_s)), schedule.reserve(time, shared))
        return end + picoseconds(link.latency_us)

    def _link(self, crossing: Crossing, nbytes: int, is_read: bool) -> tuple[BusSchedule, int]:
        """Count the bytes on a link. Returns its schedule, and how long they occupy it."""
        rank, peer, name, link = crossing
        self._timeline.sections.add(name)
        sender, receiver = (peer, rank) if is_read else (rank, peer)
        self._timeline.count_bytes(sender, receiver, name, nbytes)
        # Either all peers share this rank's port, or each has a link of its own.
        schedule = self._links[name, None if link.port_gb_s else peer, is_read]
        return schedule, round(transfer_time(nbytes, link.port_gb_s or link.gb_s))
