"""SyncAll, by the hardware's flags or through a workspace."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

from hcclsim._data.chips import on_950
from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.sync import workspaces
from hcclsim._device.isa.sync.cross_core import CrossCoreFlags, require_sync_support
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import Count, kind_of, optional
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.machine.polling import Polling
from hcclsim._device.memory.spaces import Pointer
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._engine.clock import SyncPoint, latest
from hcclsim._engine.scheduler import Condition
from hcclsim._engine.timeline import Awaited
from hcclsim._rules import sync as rules

_FLAG_IDS = range(11, 15)  # The cross-core flags that the vendor's SyncAll uses.
_ALL = PipeID.PIPE_ALL
_WHICH_CORES = Cpp("bool is_aiv_only = true")
_GmWords = Annotated[Pointer | None, optional(kind_of(workspaces.GmWords))]
_UbWords = Annotated[Pointer | None, optional(kind_of(workspaces.UbWords))]
_WORKSPACE_HINT = "give it 32 bytes for each core in both workspaces, zeroed in GM"


@dataclass(frozen=True)
class SyncAllConfig:
    """SyncAllConfig (950 only): the pipe that arrives at the barrier, and the one that waits."""

    trigger_pipe: PipeID = _ALL
    wait_pipe: PipeID = _ALL

    _cpp = CppStruct(is_written_by_hand=True)


_ALL_PIPES = SyncAllConfig()


@dataclass
class _Round:
    """One use of a barrier. It has a `release` once all its members have arrived."""

    members: list[str]
    arrived: dict[str, SyncPoint] = field(default_factory=dict)
    release: SyncPoint | None = None

    def awaited(self) -> Awaited:
        last = max(self.members, key=lambda name: self.arrived[name].time)
        return Awaited(f"{last}, the last to arrive", last)


class Barriers(Extension[KernelRun]):
    """A launch's barriers. One is known by the kind of its cores, or by its workspace's address."""

    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self._rounds: dict[tuple[object, int], _Round] = {}
        self._arrivals = Counter[tuple[object, str]]()  # By barrier and core.
        self._released = Condition(owner.scheduler)
        self._workspaces: set[int] = set()
        self._cores = {kind: owner.core_names(kind) for kind in CoreKind}
        self._all = self._cores[CoreKind.AIC] + self._cores[CoreKind.AIV]

    def sync_all(self, call: Call, aiv_only: bool, config: SyncAllConfig = _ALL_PIPES) -> None:
        kernel_run, kind = self.owner, call.core.kind
        # On the A2 and A3, the cube cores run the same flags, and so meet among themselves.
        if aiv_only and kind is CoreKind.AIC and call.core.chip._has.per_pipe_flag_waits:
            return
        require_sync_support(call, 0, whole_device=True)
        if not aiv_only and not (kernel_run.shape.aics and kernel_run.shape.aivs):
            call.report(
                rules.SYNC_UNAVAILABLE,
                f"SyncAll<false> waits for both kinds of core, but a {kernel_run.kernel_type.name} "
                "kernel has only one",
                hint="use sync_all() among vector cores, and mode 0 flags among cube cores",
            )
        kernel_run.extension(CrossCoreFlags).reserve(call, _FLAG_IDS)
        if aiv_only:
            self._arrive(call, kind, self._cores[kind], config)
        else:
            self._arrive(call, None, self._all)

    def software_sync_all(self, call: Call, gm: Pointer, ub: Pointer, used_cores: int) -> None:
        if call.core.kind is CoreKind.AIC:
            return
        aivs = self._cores[CoreKind.AIV]
        cores = used_cores or len(aivs)
        require_sync_support(call, None, whole_device=cores > self.owner.capacity)
        needed, fits = cores * DATA_BLOCK, False
        if cores > len(aivs):
            fault = f"waits for {cores} cores, but only {len(aivs)} were launched"
            workspaces.report(call, fault, "count only the vector cores")
        else:
            fits = all(workspaces.has_room(call, at, needed, _WORKSPACE_HINT) for at in (gm, ub))
        if fits and gm.address not in self._workspaces:
            self._workspaces.add(gm.address)
            if any(workspaces.peek(gm.shift(at)) != 0 for at in range(0, needed, DATA_BLOCK)):
                fault = "needs a GM workspace that starts zeroed, and this one does not"
                workspaces.report(call, fault, _WORKSPACE_HINT)
        if call.core.index < cores:
            self._arrive(call, gm.address, aivs[:cores])
            if fits:
                workspaces.spoil(call, ub, needed)

    def _arrive(
        self, call: Call, barrier: object, members: list[str], config: SyncAllConfig = _ALL_PIPES
    ) -> None:
        core = call.core
        core.extension(Polling).note_work(call.source)
        sync_point = core.sync_point(config.trigger_pipe)
        # A core whose scalar unit does not wait may arrive again before the others have.
        self._arrivals[barrier, core.name] += 1
        key = barrier, self._arrivals[barrier, core.name]
        this_round = self._rounds.setdefault(key, _Round(members))
        this_round.arrived[core.name] = sync_point
        if len(this_round.arrived) == len(members):
            this_round.release = latest(this_round.arrived.values())
            del self._rounds[key]
            self._released.notify()
        core.wait_for(
            config.wait_pipe, partial(self._release, call, this_round), call, this_round.awaited
        )

    def _release(self, call: Call, this_round: _Round) -> SyncPoint | None:
        why = Waiting(
            call.name,
            call.source,
            lambda: [name for name in this_round.members if name not in this_round.arrived],
            hint="every core must call sync_all the same number of times, even one with no work",
        )
        self._released.wait(lambda: this_round.release, why)
        return this_round.release


@ascendc("SyncAll", "sync_all", cpp=_WHICH_CORES, old_keywords={"used_cores": ""})
def _hardware_barrier(call: Call, *, is_aiv_only: bool = True) -> None:
    """A barrier over all pipes of the vector cores, or of all cores."""
    call.core.kernel_run.extension(Barriers).sync_all(call, is_aiv_only)


@ascendc("SyncAll", cpp=None, chips=on_950)
def _barrier_of_pipes(call: Call, *, config: SyncAllConfig, is_aiv_only: bool = True) -> None:
    """On the 950, a config narrows the vector cores' barrier to two pipes."""
    pipes = {config.trigger_pipe, config.wait_pipe}
    if is_aiv_only and not pipes <= {_ALL, PipeID.PIPE_MTE2, PipeID.PIPE_MTE3}:
        raise UsageError("a SyncAllConfig's pipes must be PIPE_MTE2, PIPE_MTE3 or PIPE_ALL")
    call.core.kernel_run.extension(Barriers).sync_all(call, is_aiv_only, config)


@ascendc("SyncAll", cpp=_WHICH_CORES)
def _software_barrier(
    call: Call,
    gm_workspace: _GmWords = None,
    ub_workspace: _UbWords = None,
    used_cores: Count = 0,
    is_aiv_only: bool = True,
) -> None:
    """With workspaces it is the software barrier, over the first `used_cores` (0 for all)."""
    barriers = call.core.kernel_run.extension(Barriers)
    if gm_workspace and ub_workspace:
        barriers.software_sync_all(call, gm_workspace, ub_workspace, used_cores)
    elif gm_workspace or ub_workspace:
        raise UsageError("the software SyncAll needs a workspace in GM and one in UB")
    else:
        barriers.sync_all(call, is_aiv_only)
