"""IBSet and IBWait: one-bit flags in GM, from one vector core to another."""

from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.isa.sync import workspaces
from hcclsim._device.isa.sync.cross_core import require_sync_support
from hcclsim._device.isa.sync.workspaces import GmWords, UbWords
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import Count
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.memory.spaces import Pointer
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._engine.clock import SyncPoint
from hcclsim._engine.scheduler import Condition
from hcclsim._engine.timeline import Awaited

_WHICH_CORES = Cpp("bool is_aiv_only = true")
_HINT = "in GM it takes 32 * (cores * event_id + block_idx + 1) zeroed bytes, and in UB 32"


class _BlockFlags(Extension[KernelRun]):
    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self._changed = Condition(owner.scheduler)
        self._last_change: dict[int, tuple[SyncPoint, str]] = {}  # With its core, by address.

    def flip(self, call: Call, flag: Pointer, raises: bool, why: Waiting) -> None:
        """Wait until the flag is down and raise it, or wait until it is up and lower it."""
        core = call.core
        if flag.address not in self._last_change and workspaces.peek(flag) != 0:
            workspaces.report(call, "needs a flag that starts zeroed, and this one does not", _HINT)
        self._changed.wait(lambda: (workspaces.peek(flag) == 1) != raises, why)
        if earlier := self._last_change.get(flag.address):
            changed, by = earlier
            verb = "lower" if raises else "raise"
            core.scalar.join(changed, call, lambda: Awaited(f"{by} to {verb} the flag", by))
        workspaces.access_gm(call, PipeID.PIPE_S)
        workspaces.access_gm(call, PipeID.PIPE_MTE3).write(flag, workspaces.words(int(raises)))
        done = core.sync_point(PipeID.PIPE_MTE3)
        self._last_change[flag.address] = done, core.name
        core.scalar.join(done, call)
        self._changed.notify()


@ascendc("IBSet", "ib_set", True, cpp=_WHICH_CORES, vector_only=True)
@ascendc("IBWait", "ib_wait", False, cpp=_WHICH_CORES, vector_only=True)
def _set_or_wait(
    sets: bool,
    call: Call,
    gm_workspace: GmWords,
    ub_workspace: UbWords,
    block_idx: Count,
    event_id: Count,
    is_aiv_only: bool = True,
) -> None:
    """IBSet raises a flag once it is down, and IBWait lowers it once it is up.

    Both drain the core's pipes first. `block_idx` and `event_id` together name the flag.
    """
    core, kernel_run = call.core, call.core.kernel_run
    require_sync_support(call, None, whole_device=True)
    cores = kernel_run.blocks * (1 if is_aiv_only else 2)
    if block_idx >= cores:
        workspaces.report(
            call,
            f"is given block_idx {block_idx}, but each event has flags for only {cores} cores",
            "in a mixed kernel, pass is_aiv_only=False to count both vector cores of a block",
        )
    offset = DATA_BLOCK * (cores * event_id + block_idx)
    rooms = (gm_workspace, offset + DATA_BLOCK), (ub_workspace, DATA_BLOCK)
    if not all(workspaces.has_room(call, *each, _HINT) for each in rooms):
        return

    def awaited() -> list[str]:
        """By convention, `block_idx` is the core that sets the flag."""
        others = [name for name in kernel_run.core_names(CoreKind.AIV) if name != core.name]
        return others if sets or f"AIV {block_idx}" not in others else [f"AIV {block_idx}"]

    hint = "each ib_set needs one ib_wait with the same workspace, block_idx and event_id"
    what = f"{call.name} on block_idx {block_idx}, event {event_id}"
    core.barrier(PipeID.PIPE_ALL, call)
    workspaces.spoil(call, ub_workspace, DATA_BLOCK)
    why = Waiting(what, call.source, awaited, hint)
    kernel_run.extension(_BlockFlags).flip(call, gm_workspace.shift(offset), sets, why)
