"""WaitPreBlock and NotifyNextBlock, with which the vector cores take turns in their order."""

from dataclasses import dataclass, field

from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.enums import PipeID
from hcclsim._device.isa.sync import workspaces
from hcclsim._device.isa.sync.cross_core import require_sync_support
from hcclsim._device.isa.sync.workspaces import GmWords, UbWords
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.machine.polling import Polling
from hcclsim._device.memory.spaces import Pointer
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._engine.clock import SyncPoint
from hcclsim._engine.scheduler import Condition
from hcclsim._engine.timeline import Awaited
from hcclsim._rules import resources as rules
from hcclsim._rules.sync import SYNC_UNAVAILABLE

_HINT = "in GM it takes 32 bytes for each block, and in UB 32 more"


@dataclass
class _Turns:
    """The cores that share one workspace in GM."""

    taken: list[int]  # For each core, its calls of NotifyNextBlock.
    holders: set[int] = field(default_factory=set)  # They have waited, and not yet notified.
    last_notice: SyncPoint | None = None

    def ahead_of(self, index: int) -> list[int]:
        """The cores that must notify before this one's turn comes."""
        own = self.taken[index]
        # A core before this one must be a turn ahead of it, and a core after it must be level.
        return [
            other
            for other, taken in enumerate(self.taken)
            if taken < (own + 1 if other < index else own)
        ]


class _BlockOrder(Extension[KernelRun]):
    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self.changed = Condition(owner.scheduler)
        self.turns: dict[int, _Turns] = {}  # By the workspace's address.


def _begin(call: Call, gm: Pointer, ub: Pointer) -> _Turns | None:
    """Check the workspaces and drain the pipes. None means a fault, which has been reported."""
    kernel_run = call.core.kernel_run
    require_sync_support(call, None, whole_device=True)
    if kernel_run.shape.aivs > 1:
        call.report(
            SYNC_UNAVAILABLE,
            f"{call.name} has one turn for each block, but a {kernel_run.kernel_type.name} kernel "
            "has two vector cores in each",
            hint="use a kernel type with one vector core in a block",
        )
        return None
    needed = kernel_run.blocks * DATA_BLOCK
    rooms = (gm, needed), (ub, needed + DATA_BLOCK)
    if not all(workspaces.has_room(call, *each, _HINT) for each in rooms):
        return None
    call.core.barrier(PipeID.PIPE_ALL, call)
    turns = kernel_run.extension(_BlockOrder).turns
    return turns.setdefault(gm.address, _Turns([0] * kernel_run.blocks))


def _counter(call: Call, ub: Pointer) -> Pointer:
    """A core keeps the number of its turn, from 1, at the end of its UB workspace."""
    return ub.shift(call.core.kernel_run.blocks * DATA_BLOCK)


def _store_counter(call: Call, ub: Pointer, turns: _Turns) -> None:
    number = workspaces.words(turns.taken[call.core.index] + 1)
    call.issue(PipeID.PIPE_S).write(_counter(call, ub), number)


def _resume(call: Call, gm: Pointer, ub: Pointer) -> _Turns | None:
    """As `_begin`, for the calls that need the workspaces to have been initialised."""
    turns = _begin(call, gm, ub)
    if turns and workspaces.peek(_counter(call, ub)) != turns.taken[call.core.index] + 1:
        workspaces.report(
            call,
            "does not find the number of its turn at the end of its UB workspace",
            "call init_determine_compute_workspace first, and use that workspace for nothing else",
        )
    if turns:
        workspaces.spoil(call, ub, len(turns.taken) * DATA_BLOCK)
    return turns


@ascendc("InitDetermineComputeWorkspace", vector_only=True)
def init_determine_compute_workspace(
    call: Call, gm_workspace: GmWords, ub_workspace: UbWords
) -> None:
    """Prepare for WaitPreBlock and NotifyNextBlock. The workspaces need not be zeroed."""
    if turns := _begin(call, gm_workspace, ub_workspace):
        if call.core.index == 0:
            zeros = workspaces.words(0, len(turns.taken) * DATA_BLOCK // workspaces.WORD_BYTES)
            workspaces.access_gm(call, PipeID.PIPE_MTE3).write(gm_workspace, zeros)
        _store_counter(call, ub_workspace, turns)
        call.core.barrier(PipeID.PIPE_ALL, call)


@ascendc("WaitPreBlock", vector_only=True)
def wait_pre_block(call: Call, gm_workspace: GmWords, ub_workspace: UbWords) -> None:
    """Wait for the core before this one to notify. Core 0 follows the last core's previous turn."""
    if not (turns := _resume(call, gm_workspace, ub_workspace)):
        return
    core = call.core
    why = Waiting(
        call.name,
        call.source,
        lambda: [f"AIV {index}" for index in turns.ahead_of(core.index)],
        hint="every core must call wait_pre_block and notify_next_block the same number of times",
    )
    core.kernel_run.extension(_BlockOrder).changed.wait(lambda: not turns.ahead_of(core.index), why)
    turns.holders.add(core.index)
    if turns.last_notice:
        before = f"AIV {(core.index - 1) % len(turns.taken)}"
        core.scalar.join(turns.last_notice, call, Awaited(f"{before} to end its turn", before))
    workspaces.access_gm(call, PipeID.PIPE_S)


@ascendc("NotifyNextBlock", vector_only=True)
def notify_next_block(call: Call, gm_workspace: GmWords, ub_workspace: UbWords) -> None:
    """End this core's turn, once its pipes are drained."""
    if not (turns := _resume(call, gm_workspace, ub_workspace)):
        return
    core = call.core
    # Core 0 has nobody to wait for at first.
    if core.index not in turns.holders and (core.index or turns.taken[0]):
        call.report(
            rules.SYNC_OUT_OF_TURN,
            f"{call.name} ends a turn that {core.name} has not waited for",
            hint="call wait_pre_block before each notify_next_block",
        )
    turns.holders.discard(core.index)
    turns.taken[core.index] += 1
    _store_counter(call, ub_workspace, turns)
    workspaces.access_gm(call, PipeID.PIPE_S)
    turns.last_notice = core.sync_point(PipeID.PIPE_ALL)
    core.extension(Polling).note_work(call.source)
    core.kernel_run.extension(_BlockOrder).changed.notify()
