"""The rows for the C API's flags, barriers and mutexes. The compiler adds none to C code."""

from enum import IntEnum

from hcclsim._data.chips import on_950
from hcclsim._data.enums import HardEvent, PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.isa.sync.ascendc import EVENTS
from hcclsim._device.isa.sync.cross_core import CrossCoreFlags
from hcclsim._device.isa.sync.events import Events
from hcclsim._device.isa.sync.mutexes import Mutexes
from hcclsim._device.isa.table.kinds import FlagId
from hcclsim._device.isa.table.rows import builtin, c_api
from hcclsim._device.machine.call import Call
from hcclsim._rules.job import UNSUPPORTED


class LockMode(IntEnum):
    ASC_LOCK_BLOCK = 0
    ASC_LOCK_NON_BLOCK = 1


def _event(call: Call, pipe: PipeID, tpipe: PipeID) -> HardEvent | None:
    """The event, or None if it belongs to the other kind of core, where the call does nothing."""
    if (pipe, tpipe) not in EVENTS:
        message = f"there is no flag from {pipe.name} to {tpipe.name}"
        call.report(UNSUPPORTED, message, "use asc_sync_pipe within a pipe, or asc_sync")
    return EVENTS[pipe, tpipe] if pipe in call.core.pipes and tpipe in call.core.pipes else None


@builtin("set_flag")
@c_api("asc_sync_notify")
def notify(call: Call, pipe: PipeID, tpipe: PipeID, id: FlagId) -> None:
    """Raise the flag to `tpipe` once `pipe` has done its earlier work."""
    if (event := _event(call, pipe, tpipe)) is not None:
        call.core.extension(Events).set(call, event, id)


@builtin("wait_flag")
@c_api("asc_sync_wait")
def wait(call: Call, pipe: PipeID, tpipe: PipeID, id: FlagId) -> None:
    """Stall `tpipe` until `pipe` has raised the flag, and lower it."""
    if (event := _event(call, pipe, tpipe)) is not None:
        call.core.extension(Events).wait(call, event, id)


@c_api("asc_sync")
@c_api("asc_sync_vec")
def full_barrier(call: Call) -> None:
    """A barrier over all pipes of this core."""
    call.core.barrier(PipeID.PIPE_ALL, call)


@c_api("asc_sync_mte2", PipeID.PIPE_MTE2, PipeID.PIPE_MTE3)
@c_api("asc_sync_mte3", PipeID.PIPE_MTE3, PipeID.PIPE_MTE2)
def after_copies(pipe: PipeID, other: PipeID, call: Call, id: FlagId) -> None:
    """Every pipe of a vector core but the scalar unit waits for the pipe in the call's name."""
    if call.core.kind is CoreKind.AIV:
        for target in (PipeID.PIPE_V, other):
            notify(call, pipe, target, id)
            wait(call, pipe, target, id)
        call.core.barrier(pipe, call)


@c_api("asc_lock", chips=on_950)
def lock(
    call: Call, pipe: PipeID, mutex_id: FlagId, mode: LockMode = LockMode.ASC_LOCK_BLOCK
) -> None:
    """Stall the pipe until the other pipes' earlier unlocks are done."""
    call.core.extension(Mutexes).lock(call, pipe, mutex_id, mode is LockMode.ASC_LOCK_BLOCK)


@c_api("asc_unlock", chips=on_950)
def unlock(
    call: Call, pipe: PipeID, mutex_id: FlagId, mode: LockMode = LockMode.ASC_LOCK_BLOCK
) -> None:
    """Release the mutex once the pipe has done its earlier work."""
    call.core.extension(Mutexes).unlock(call, pipe, mutex_id, mode is LockMode.ASC_LOCK_BLOCK)


@c_api("asc_sync_inter_arrive", 0)
@c_api("asc_sync_subblock_arrive", 1)
@c_api("asc_sync_block_arrive", 2)
@c_api("asc_sync_intra_arrive", 4, chips=on_950)
def arrive(mode: int, call: Call, pipe: PipeID, flag_id: FlagId) -> None:
    """Report to other cores once `pipe` has done its earlier work."""
    call.core.kernel_run.extension(CrossCoreFlags).set(call, flag_id, mode, pipe)


@c_api("asc_sync_inter_wait", 0)
@c_api("asc_sync_subblock_wait", 1)
@c_api("asc_sync_block_wait", 2)
@c_api("asc_sync_intra_wait", 4, chips=on_950)
def await_cores(mode: int, call: Call, pipe: PipeID, flag_id: FlagId) -> None:
    """Wait for the reports of other cores."""
    call.core.kernel_run.extension(CrossCoreFlags).wait(call, flag_id, mode, pipe)
