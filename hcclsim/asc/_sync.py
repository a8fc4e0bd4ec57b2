"""Flags and barriers, within a core and between cores."""

from enum import Enum

from hcclsim._data.enums import EVENT_PIPES, HardEvent, MemDsbT, PipeID
from hcclsim._data.usage import UsageError, describe, integer, member
from hcclsim._device.isa.sync import events
from hcclsim._device.isa.sync.cross_core import Barriers, CrossCoreFlags
from hcclsim._device.isa.sync.events import Events
from hcclsim._device.isa.sync.mutexes import Mutexes
from hcclsim._device.machine.call import Call
from hcclsim.asc._tensors import GlobalTensor, LocalTensor, pointer_of


def set_flag(event: HardEvent, event_id: int = 0) -> None:
    """SetFlag<event>: raise the flag once the source pipe has done its earlier work."""
    call = Call.begin("SetFlag")
    call.core.extension(Events).set(call, *_flag(call, event, event_id))


def wait_flag(event: HardEvent, event_id: int = 0) -> None:
    """WaitFlag<event>: stall the target pipe until the flag is raised, and lower it."""
    call = Call.begin("WaitFlag")
    call.core.extension(Events).wait(call, *_flag(call, event, event_id))


def _flag(call: Call, event: HardEvent, event_id: int) -> tuple[HardEvent, int]:
    return member(event, HardEvent, f"{call.name}'s event"), flag_number(call, event_id)


def flag_number(call: Call, given: object) -> int:
    """Check a flag id. Pipes and events are integers too, so swapped arguments would pass."""
    if isinstance(given, Enum):
        raise UsageError(f"{call.name}'s id is {describe(given)}; check the order of the arguments")
    return integer(given, f"{call.name}'s id")


def pipe_barrier(pipe: PipeID) -> None:
    """PipeBarrier<pipe>: earlier work on the pipe ends before later work on it starts."""
    events.pipe_barrier(Call.begin("PipeBarrier"), member(pipe, PipeID, "PipeBarrier's pipe"))


def data_sync_barrier(arg0: MemDsbT) -> None:
    """DataSyncBarrier<arg0>: everything later waits for earlier accesses to that memory."""
    events.data_barrier(Call.begin("DataSyncBarrier"), member(arg0, MemDsbT, "the memory"))


class Mutex:
    """Mutex (950 only): each pipe brackets its use of a buffer with that buffer's id."""

    @staticmethod
    def lock(id: int, pipe: PipeID) -> None:
        """Mutex::Lock<pipe>: stall the pipe until the other pipes' earlier unlocks are done."""
        call = Call.begin("Mutex::Lock")
        mutex = flag_number(call, id)
        call.core.extension(Mutexes).lock(call, member(pipe, PipeID, "the pipe"), mutex)

    @staticmethod
    def unlock(id: int, pipe: PipeID) -> None:
        """Mutex::Unlock<pipe>: release the mutex once the pipe has done its earlier work."""
        call = Call.begin("Mutex::Unlock")
        mutex = flag_number(call, id)
        call.core.extension(Mutexes).unlock(call, member(pipe, PipeID, "the pipe"), mutex)


def alloc_mutex_id() -> int:
    """AllocMutexID: a free id, reserved until `release_mutex_id`."""
    call = Call.begin("AllocMutexID")
    return call.core.extension(Mutexes).allocate(call)


def release_mutex_id(id: int) -> None:
    """ReleaseMutexID."""
    call = Call.begin("ReleaseMutexID")
    call.core.extension(Mutexes).release(call, flag_number(call, id))


def sync_all(
    gm_workspace: GlobalTensor | None = None,
    ub_workspace: LocalTensor | None = None,
    used_cores: int = 0,
    is_aiv_only: bool = True,
) -> None:
    """SyncAll<isAIVOnly>: a barrier over all pipes of the vector cores, or of all cores.

    With workspaces it is the software barrier, over the first `used_cores` (0 for all).
    """
    call = Call.begin("SyncAll")
    barriers = call.core.kernel_run.extension(Barriers)
    if gm_workspace is None and ub_workspace is None:
        barriers.sync_all(call, bool(is_aiv_only))
        return
    if isinstance(gm_workspace, bool):
        raise UsageError("give SyncAll's template argument by keyword: sync_all(is_aiv_only=False)")
    barriers.software_sync_all(
        call,
        pointer_of(gm_workspace, "SyncAll's gm_workspace", GlobalTensor),
        pointer_of(ub_workspace, "SyncAll's ub_workspace", LocalTensor),
        integer(used_cores, "SyncAll's used_cores", 0),
    )


def cross_core_set_flag(flag_id: int, mode_id: int, pipe: PipeID) -> None:
    """CrossCoreSetFlag<mode, pipe>: report once `pipe` has done its earlier work."""
    call = Call.begin("CrossCoreSetFlag")
    call.core.kernel_run.extension(CrossCoreFlags).set(
        call, *_cross_core(call, flag_id, mode_id, pipe)
    )


def cross_core_wait_flag(flag_id: int, mode_id: int = 0, pipe: PipeID = PipeID.PIPE_S) -> None:
    """CrossCoreWaitFlag<mode, pipe>. The 950 stalls only `pipe`; the A2 and A3, the whole core."""
    call = Call.begin("CrossCoreWaitFlag")
    call.core.kernel_run.extension(CrossCoreFlags).wait(
        call, *_cross_core(call, flag_id, mode_id, pipe)
    )


def _cross_core(call: Call, flag_id: int, mode_id: int, pipe: PipeID) -> tuple[int, int, PipeID]:
    mode = integer(mode_id, f"{call.name}'s mode")
    if mode not in (0, 1, 2, 4):
        raise UsageError(f"{call.name}'s mode must be 0, 1, 2 or 4, not {mode}; the id comes first")
    return flag_number(call, flag_id), mode, member(pipe, PipeID, f"{call.name}'s pipe")


class TQueSync:
    """TQueSync<src, dst>: SetFlag and WaitFlag for the event between two pipes."""

    def __init__(self, src: PipeID, dst: PipeID) -> None:
        pipes = member(src, PipeID, "TQueSync's src"), member(dst, PipeID, "TQueSync's dst")
        events = [event for event, its_pipes in EVENT_PIPES.items() if its_pipes == pipes]
        if not events:
            raise UsageError(f"no event leads from {pipes[0].name} to {pipes[1].name}")
        self._event = events[0]

    def set_flag(self, id: int) -> None:
        """SetFlag."""
        set_flag(self._event, id)

    def wait_flag(self, id: int) -> None:
        """WaitFlag."""
        wait_flag(self._event, id)
