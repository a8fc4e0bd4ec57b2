"""Flags, barriers and mutexes. The compiler adds none to C code."""

from enum import IntEnum
from functools import partial

from hcclsim._data.enums import EVENT_PIPES, HardEvent, MemDsbT, PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import member
from hcclsim._device.isa.sync import events
from hcclsim._device.isa.sync.cross_core import CrossCoreFlags
from hcclsim._device.isa.sync.events import Events
from hcclsim._device.isa.sync.mutexes import Mutexes
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.data_cache import DataCache
from hcclsim._rules.job import UNSUPPORTED
from hcclsim.asc._sync import flag_number
from hcclsim.asc._tensors import GlobalAddress, GlobalTensor, address_of
from hcclsim.reg._core_api.overloads import Overloads, any_chip, on_950

OVERLOADS = Overloads()

_EVENTS = {pipes: event for event, pipes in EVENT_PIPES.items()}
_CROSS_CORE_MODES = {"inter": 0, "subblock": 1, "block": 2, "intra": 4}


class LockMode(IntEnum):
    ASC_LOCK_BLOCK = 0
    ASC_LOCK_NON_BLOCK = 1


def _pipe(call: Call, pipe: PipeID) -> PipeID:
    return member(pipe, PipeID, f"{call.name}'s pipe")


def _event(call: Call, pipe: PipeID, tpipe: PipeID) -> HardEvent | None:
    """The event, or None if it belongs to the other kind of core, where the call does nothing."""
    pipes = _pipe(call, pipe), _pipe(call, tpipe)
    if pipes not in _EVENTS:
        message = f"there is no flag from {pipes[0].name} to {pipes[1].name}"
        call.report(UNSUPPORTED, message, "use asc_sync_pipe within a pipe, or asc_sync")
    return _EVENTS[pipes] if all(each in call.core.pipes for each in pipes) else None


@OVERLOADS.define("asc_sync_notify")
def _notify(call: Call, pipe: PipeID, tpipe: PipeID, id: int) -> None:
    if (event := _event(call, pipe, tpipe)) is not None:
        call.core.extension(Events).set(call, event, flag_number(call, id))


@OVERLOADS.define("asc_sync_wait")
def _wait(call: Call, pipe: PipeID, tpipe: PipeID, id: int) -> None:
    if (event := _event(call, pipe, tpipe)) is not None:
        call.core.extension(Events).wait(call, event, flag_number(call, id))


@OVERLOADS.define("asc_sync_pipe")
def _pipe_barrier(call: Call, pipe: PipeID) -> None:
    events.pipe_barrier(call, _pipe(call, pipe))


@OVERLOADS.define("asc_sync", "asc_sync_vec")
def _full_barrier(call: Call) -> None:
    call.core.barrier(PipeID.PIPE_ALL)


def _after_copies(pipe: PipeID, other: PipeID, call: Call, id: int) -> None:
    """Every pipe of a vector core waits for `pipe`, except the scalar unit."""
    if call.core.kind is CoreKind.AIV:
        for target in (PipeID.PIPE_V, other):
            _notify(call, pipe, target, id)
            _wait(call, pipe, target, id)
        call.core.barrier(pipe)


OVERLOADS.add("asc_sync_mte2", "id", partial(_after_copies, PipeID.PIPE_MTE2, PipeID.PIPE_MTE3))
OVERLOADS.add("asc_sync_mte3", "id", partial(_after_copies, PipeID.PIPE_MTE3, PipeID.PIPE_MTE2))


@OVERLOADS.define("asc_sync_data_barrier")
def _data_barrier(call: Call, arg: MemDsbT) -> None:
    events.data_barrier(call, member(arg, MemDsbT, f"{call.name}'s argument"))


def _mutex(call: Call, pipe: PipeID, mutex_id: int, mode: object = LockMode.ASC_LOCK_BLOCK) -> None:
    mutexes = call.core.extension(Mutexes)
    act = mutexes.lock if call.name == "asc_lock" else mutexes.unlock
    blocking = member(mode, LockMode, f"{call.name}'s mode") is LockMode.ASC_LOCK_BLOCK
    act(call, _pipe(call, pipe), flag_number(call, mutex_id), blocking)


for _name in ("asc_lock", "asc_unlock"):
    OVERLOADS.add(_name, "pipe mutex_id", _mutex, on_950)
    OVERLOADS.add(_name, "pipe mutex_id mode", _mutex, on_950)


def _cross_core(mode: int, call: Call, pipe: PipeID, flag_id: int) -> None:
    flags = call.core.kernel_run.extension(CrossCoreFlags)
    act = flags.set if call.name.endswith("arrive") else flags.wait
    act(call, flag_number(call, flag_id), mode, _pipe(call, pipe))


for _scope, _mode in _CROSS_CORE_MODES.items():
    for _name in (f"asc_sync_{_scope}_arrive", f"asc_sync_{_scope}_wait"):
        _chips = on_950 if _mode == 4 else any_chip
        OVERLOADS.add(_name, "pipe flag_id", partial(_cross_core, _mode), _chips)


@OVERLOADS.define("asc_dcci_single")
def _clean_line(call: Call, dst: GlobalAddress | GlobalTensor) -> None:
    if line := address_of(dst, f"{call.name}'s address"):
        call.core.extension(DataCache).clean_and_invalidate(line)


@OVERLOADS.define("asc_dcci_entire_out", "asc_dcci_entire_all")
def _clean_cache(call: Call) -> None:
    call.core.extension(DataCache).clean_and_invalidate(None)
