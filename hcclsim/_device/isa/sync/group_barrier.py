"""GroupBarrier: one group of vector cores waits for another, through counters in GM."""

from dataclasses import dataclass, field
from enum import IntEnum

from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError, integer, member
from hcclsim._device.isa.buffers.allocator import Allocator
from hcclsim._device.isa.buffers.local_memory import own_ub
from hcclsim._device.isa.copy.atomics import Atomics
from hcclsim._device.isa.sync import workspaces
from hcclsim._device.isa.sync.cross_core import require_sync_support
from hcclsim._device.isa.table.kinds import Count
from hcclsim._device.isa.table.rows import method
from hcclsim._device.isa.tensors import GlobalAddress, GlobalTensor, address_of
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._device.memory.storage import Atomic
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._engine.clock import SyncPoint, latest
from hcclsim._engine.scheduler import Condition
from hcclsim._engine.timeline import Awaited
from hcclsim._rules import resources as rules
from hcclsim._rules.memory import LOCAL_MEMORY_FULL

# Each member of a group has a line with two counters: the arrivals, and then the finished waits.
_LINE_BYTES, _WAITS_AT = 512, 64
_UB_BYTES = 1600  # The vendor's barrier keeps what it adds to the counters at the top of UB.
_HINT = f"give it {_LINE_BYTES} zeroed bytes for each core of the larger group, aligned to 512"


class PipeMode(IntEnum):
    SCALAR_MODE = 0
    MTE3_MODE = 1


@dataclass
class _Counter:
    """One of the two counters, of which every line has a copy."""

    place: Pointer
    value: int = 0
    raised: SyncPoint | None = None  # It follows every increment so far.
    by: dict[str, int] = field(default_factory=dict)  # The increments of each core.
    last: str = ""  # The core whose increment is the latest in virtual time.

    def awaited(self) -> Awaited:
        return Awaited(f"{self.last}, the last of the other group", self.last)


class _Counters(Extension[KernelRun]):
    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self.changed = Condition(owner.scheduler)
        self._counters: dict[int, _Counter] = {}

    def at(self, call: Call, place: Pointer) -> _Counter:
        counter = self._counters.setdefault(place.address, _Counter(place))
        found = workspaces.peek(place)
        if found == 0 and counter.value:  # The kernel has zeroed it for a new barrier.
            counter = self._counters[place.address] = _Counter(place)
        if found != counter.value:
            workspaces.report(
                call, "needs a workspace that starts zeroed, and this one does not", _HINT
            )
        return counter


class GroupBarrier:
    """GroupBarrier: `wait_size` vector cores wait until `arrive_size` have arrived."""

    def __init__(
        self,
        group_workspace: GlobalAddress | GlobalTensor,
        arrive_size: int,
        wait_size: int,
        pipe_mode: PipeMode = PipeMode.MTE3_MODE,
    ) -> None:
        call = Call.begin("GroupBarrier")
        call.require_chip(lambda chip: chip._has.core_groups)
        if member(pipe_mode, PipeMode, "GroupBarrier's mode") is not PipeMode.MTE3_MODE:
            raise UsageError("a GroupBarrier has only MTE3_MODE")
        workspace = address_of(group_workspace, "GroupBarrier's workspace")
        if workspace is None:
            raise UsageError("GroupBarrier's workspace is a null pointer")
        cores = len(call.core.kernel_run.core_names(CoreKind.AIV))
        self._arrive_size = integer(arrive_size, "GroupBarrier's arrive_size", 1, cores)
        self._wait_size = integer(wait_size, "GroupBarrier's wait_size", 1, cores)
        self._lines = max(self._arrive_size, self._wait_size)
        self._workspace = workspace
        self._round = 0  # The rounds that this core has joined.
        self._has_arrived = False  # Whether it has called Arrive since its last Wait.
        require_sync_support(call, None, whole_device=True)
        if workspace.address % _LINE_BYTES:
            workspaces.report(call, "needs a workspace that is aligned to 512 bytes", _HINT)
        fits = workspaces.has_room(call, workspace, self._lines * _LINE_BYTES, _HINT)
        self._is_active = fits and call.core.kind is CoreKind.AIV

    @method("GroupBarrier::Arrive", name="GroupBarrier::Arrive")
    def arrive(self, call: Call, arrive_index: Count) -> None:
        """Report once PIPE_MTE3 has done its earlier work, and the last round's waits are over."""
        if self._is_active:
            integer(arrive_index, "Arrive's index", 0, self._arrive_size - 1)
            arrivals, waits = self._counters(call)
            self._await(call, waits, self._round, self._wait_size, arrivals)
            self._round, self._has_arrived = self._round + 1, True
            self._raise(call, arrivals, self._arrive_size)

    @method("GroupBarrier::Wait", name="GroupBarrier::Wait")
    def wait(self, call: Call, wait_index: Count) -> None:
        """Stall the scalar unit until the other group has arrived."""
        if self._is_active:
            integer(wait_index, "Wait's index", 0, self._wait_size - 1)
            if not self._has_arrived:  # A core of both groups has joined this round already.
                self._round += 1
            self._has_arrived = False
            arrivals, waits = self._counters(call)
            self._await(call, arrivals, self._round, self._arrive_size, waits)
            self._raise(call, waits, self._wait_size)

    @method("GroupBarrier::GetWorkspaceLen")
    def get_workspace_len(self, call: Call) -> int:
        """The bytes of GM that it takes."""
        return self._lines * _LINE_BYTES

    def _counters(self, call: Call) -> tuple[_Counter, _Counter]:
        core = call.core
        if (used := core.extension(Allocator).used(Space.UB)) > own_ub(core).data.size - _UB_BYTES:
            call.report(
                LOCAL_MEMORY_FULL,
                f"{call.name} uses the last {_UB_BYTES} bytes of UB, but buffers take {used}",
                hint="use smaller tiles or fewer buffers",
            )
        counters = core.kernel_run.extension(_Counters)
        arrivals = counters.at(call, self._workspace)
        waits = counters.at(call, self._workspace.shift(_WAITS_AT))
        return arrivals, waits

    def _await(self, call: Call, counter: _Counter, rounds: int, size: int, own: _Counter) -> None:
        """Wait until the other group's `size` cores have each raised `counter` `rounds` times."""
        core = call.core

        def awaited() -> list[str]:
            """A barrier is not told its cores, so guess the other group from who has called."""
            others = [n for n in core.kernel_run.core_names(CoreKind.AIV) if n != core.name]
            late = [name for name in others if counter.by.get(name, 0) < rounds]
            known = [name for name in late if name in counter.by]
            return known or [name for name in late if name not in own.by] or late

        def why() -> Waiting:
            what = f"{call.name} (after {counter.value - (rounds - 1) * size} of {size} cores)"
            hint = "in each round, arrive_size cores must call arrive, and wait_size cores wait"
            return Waiting(what, call.source, awaited, hint)

        if rounds:
            changed = core.kernel_run.extension(_Counters).changed
            changed.wait(lambda: counter.value >= rounds * size, why)
            assert counter.raised
            core.scalar.join(counter.raised, call, counter.awaited)
            workspaces.access_gm(call, PipeID.PIPE_S)

    def _raise(self, call: Call, counter: _Counter, size: int) -> None:
        core = call.core
        if counter.value >= self._round * size:
            call.report(
                rules.SYNC_OUT_OF_TURN,
                f"{call.name} is called more than {size} times in one round of its barrier",
                hint="give each group its true size, and zero the workspace for a new barrier",
            )
        ones, add = workspaces.words(1, self._lines, 1), Atomic("int32", "sum")
        op = workspaces.access_gm(call, PipeID.PIPE_MTE3)
        op.write(counter.place, ones, _LINE_BYTES, workspaces.WORD_BYTES, add)
        core.extension(Atomics).disable()  # The vendor's barrier leaves the atomic mode off.
        done = core.sync_point(PipeID.PIPE_MTE3)
        counter.raised = latest([counter.raised or done, done])
        if counter.raised.time == done.time:
            counter.last = core.name
        counter.value += 1
        counter.by[core.name] = counter.by.get(core.name, 0) + 1
        core.kernel_run.extension(_Counters).changed.notify()
