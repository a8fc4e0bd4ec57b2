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
_MAX_TURNS = 1024  # the limit for one operation
_MAX_CACHED = 1 << 14  # blocks that L2 is known to hold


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
        self._shortest = costs.cycles(chip, self._rates.issue_cycles)
        self._latency = picoseconds(self._rates.latency_us)

    def is_cached(self, pointer: Pointer, runs: Runs) -> bool:
        """Whether L2 holds exactly this block, which is then cached. L2 is empty at a launch."""
        key, cached = (pointer.address, runs), self._cached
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
        rates = self._rates
        rate = rates.core_gb_s if core.kind is CoreKind.AIV else rates.cube_core_gb_s
        latency = self._latency if pipe.time > pipe.worked_until else 0
        return latency + max(round(transfer_time(nbytes, rate)), self._shortest)

    def copy(
        self, core: BusUser, pipe: Agent, pointer: Pointer, runs: Runs, is_read: bool
    ) -> tuple[int, Work]:
        """How long a copy to or from `pointer` takes if it starts now, and what it counts as."""
        rows, memory = runs.rows or 1, pointer.memory
        nbytes = runs.length * rows
        own, work = self.local_copy(core, pipe, nbytes), Work.COMPUTE
        if memory.space is not Space.GM:
            return own, work
        if memory.shared and (crossing := memory.shared.crossing):
            self._timeline.uncalibrated.add("peer windows")
            schedule, shared = self._link(crossing, nbytes, is_read)
            own = max(own, round(transfer_time(nbytes, crossing.link.gb_s)))
            if pipe.time > pipe.worked_until:
                own += picoseconds(crossing.link.latency_us)
            work = Work.COMMUNICATION
        else:
            is_whole = rows == 1 or runs.pitch == runs.length
            weight: float = nbytes + self._rates.row_overhead_bytes * (1 if is_whole else rows)
            if (pointer.offset | (0 if is_whole else runs.pitch)) % DATA_BLOCK:
                weight *= self._rates.unaligned_slowdown
            hits = self.is_cached(pointer, runs) and is_read
            schedule = self._memory
            shared = costs.bus(self._chip, 0, weight) if hits else costs.bus(self._chip, weight, 0)
        return self.occupy(core, pipe.time, own, shared, schedule) - pipe.time, work

    def occupy(
        self, core: BusUser, time: int, own: int, shared: int, schedule: BusSchedule | None = None
    ) -> int:
        """The end time of work that takes a core `own`, and meanwhile needs a bus for `shared`."""
        schedule, turns = schedule or self._memory, min(ceil_div(own, _TURN), _MAX_TURNS)
        for left in range(turns, 0, -1):
            own_part, shared_part = own // left, shared // left
            own, shared = own - own_part, shared - shared_part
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
        rank, peer, name, link = crossing
        self._timeline.count_bytes(*((peer, rank) if is_read else (rank, peer)), name, nbytes)
        schedule = self._links[name, None if link.port_gb_s else peer, is_read]
        return schedule, round(transfer_time(nbytes, link.port_gb_s or link.gb_s))
