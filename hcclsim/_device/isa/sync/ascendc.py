"""The rows for AscendC's flags and barriers, within a core and between cores."""

from hcclsim._data.enums import EVENT_PIPES, HardEvent, MemDsbT, PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError, member
from hcclsim._device.isa.sync import events
from hcclsim._device.isa.sync.cross_core import CrossCoreFlags
from hcclsim._device.isa.sync.events import Events
from hcclsim._device.isa.sync.mutexes import Mutexes
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.instruction import TABLE
from hcclsim._device.isa.table.kinds import FlagId
from hcclsim._device.isa.table.rows import ascendc, builtin, c_api, method
from hcclsim._device.machine.call import Call

EVENTS = {pipes: event for event, pipes in EVENT_PIPES.items()}
# The usual events of the other kind of core do nothing, so that both kinds may run the same code.
_IGNORED = {
    kind: {HardEvent[name] for name in names.split()}
    for kind, names in (
        (CoreKind.AIC, "MTE2_V V_MTE2 MTE3_V V_MTE3 V_V S_V V_S"),
        (CoreKind.AIV, "MTE2_MTE1 MTE1_MTE2 MTE1_M M_MTE1 M_FIX FIX_M"),
    )
}


@ascendc("SetFlag", cpp=Cpp("HardEvent event"))
def set_flag(call: Call, event: HardEvent, event_id: FlagId = 0) -> None:
    """Raise the flag once the source pipe has done its earlier work."""
    if event not in _IGNORED[call.core.kind]:
        call.core.extension(Events).set(call, event, event_id)


@ascendc("WaitFlag", cpp=Cpp("HardEvent event"))
def wait_flag(call: Call, event: HardEvent, event_id: FlagId = 0) -> None:
    """Stall the target pipe until the flag is raised, and lower it."""
    if event not in _IGNORED[call.core.kind]:
        call.core.extension(Events).wait(call, event, event_id)


@builtin("pipe_barrier")
@c_api("asc_sync_pipe")
@ascendc("PipeBarrier", cpp=Cpp("pipe_t pipe"))
def pipe_barrier(call: Call, pipe: PipeID) -> None:
    """Earlier work on the pipe ends before later work on it starts."""
    events.pipe_barrier(call, pipe)


@builtin("dsb")
@c_api("asc_sync_data_barrier", old_keywords={"arg": "arg0"})
@ascendc("DataSyncBarrier", cpp=Cpp("MemDsbT arg0"))
def data_sync_barrier(call: Call, arg0: MemDsbT) -> None:
    """Everything later waits for earlier accesses to that memory."""
    events.data_barrier(call, arg0)


@ascendc("Mutex::Lock", "", cpp=None)
def _lock(call: Call, id: FlagId, pipe: PipeID) -> None:
    """Stall the pipe until the other pipes' earlier unlocks are done."""
    call.core.extension(Mutexes).lock(call, pipe, id)


@ascendc("Mutex::Unlock", "", cpp=None)
def _unlock(call: Call, id: FlagId, pipe: PipeID) -> None:
    """Release the mutex once the pipe has done its earlier work."""
    call.core.extension(Mutexes).unlock(call, pipe, id)


class Mutex:
    """Mutex (950 only): each pipe brackets its use of a buffer with that buffer's id."""

    @staticmethod
    def lock(id: int, pipe: PipeID) -> None:
        TABLE["Mutex::Lock"](id, pipe)

    @staticmethod
    def unlock(id: int, pipe: PipeID) -> None:
        TABLE["Mutex::Unlock"](id, pipe)


@ascendc("AllocMutexID", cpp=Cpp(returns="uint8_t"))
def alloc_mutex_id(call: Call) -> int:
    """A free id, reserved until `release_mutex_id`."""
    return call.core.extension(Mutexes).allocate(call)


@ascendc("ReleaseMutexID")
def release_mutex_id(call: Call, id: FlagId) -> None:
    """Give back an id that `alloc_mutex_id` reserved."""
    call.core.extension(Mutexes).release(call, id)


@ascendc("CrossCoreSetFlag", cpp=Cpp("uint8_t mode_id, pipe_t pipe"))
def cross_core_set_flag(call: Call, flag_id: FlagId, mode_id: int, pipe: PipeID) -> None:
    """Report once `pipe` has done its earlier work."""
    call.core.kernel_run.extension(CrossCoreFlags).set(call, flag_id, _mode(call, mode_id), pipe)


@ascendc("CrossCoreWaitFlag", cpp=Cpp("uint8_t mode_id = 0, pipe_t pipe = PIPE_S"))
def cross_core_wait_flag(
    call: Call, flag_id: FlagId, mode_id: int = 0, pipe: PipeID = PipeID.PIPE_S
) -> None:
    """Wait for the reports. The 950 stalls only `pipe`; the A2 and A3, the whole core."""
    call.core.kernel_run.extension(CrossCoreFlags).wait(call, flag_id, _mode(call, mode_id), pipe)


def _mode(call: Call, mode: int) -> int:
    if mode not in (0, 1, 2, 4):
        raise UsageError(f"{call.name}'s mode must be 0, 1, 2 or 4, not {mode}; the id comes first")
    return mode


class TQueSync:
    """TQueSync<src, dst>: SetFlag and WaitFlag for the event between two pipes."""

    def __init__(self, src: PipeID, dst: PipeID) -> None:
        pipes = member(src, PipeID, "TQueSync's src"), member(dst, PipeID, "TQueSync's dst")
        if pipes not in EVENTS or pipes[0] is pipes[1]:
            raise UsageError(f"no event leads from {pipes[0].name} to {pipes[1].name}")
        self._event = EVENTS[pipes]

    @method("TQueSync::SetFlag")
    def set_flag(self, call: Call, id: FlagId) -> None:
        """Raise the flag once the source pipe has done its earlier work."""
        set_flag(call, self._event, id)

    @method("TQueSync::WaitFlag")
    def wait_flag(self, call: Call, id: FlagId) -> None:
        """Stall the target pipe until the flag is raised, and lower it."""
        wait_flag(call, self._event, id)
