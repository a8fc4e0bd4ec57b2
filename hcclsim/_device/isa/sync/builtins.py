"""The older names of the cross-core flags, and the compiler's builtins beneath them."""

from hcclsim._data.chips import on_950
from hcclsim._data.enums import PipeID
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.sync.cross_core import CrossCoreFlags
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import FlagId
from hcclsim._device.isa.table.rows import ascendc, builtin
from hcclsim._device.machine.call import Call


def _flags(call: Call) -> CrossCoreFlags:
    return call.core.kernel_run.extension(CrossCoreFlags)


@builtin("ffts_cross_core_sync")
def send_message(call: Call, pipe: PipeID, config: int) -> None:
    """As CrossCoreSetFlag. The message is 1 | mode << 4 | flag << 8."""
    mode, flag = config >> 4 & 3, config >> 8 & 15
    if config & 15 != 1 or mode == 3:
        raise UsageError(
            f"{call.name} is given {config:#x}; a message is 1 | mode << 4 | flag << 8, with a "
            "mode of 0 to 2"
        )
    _flags(call).set(call, flag, mode, pipe)


@builtin("wait_flag_dev")
def wait_for_message(call: Call, flag_id: FlagId) -> None:
    """As CrossCoreWaitFlag."""
    _flags(call).wait(call, flag_id, 0, PipeID.PIPE_S)


@builtin("wait_flag_dev", chips=on_950)
def stall_for_message(call: Call, pipe: PipeID, flag_id: FlagId) -> None:
    """On the 950, it may stall one pipe."""
    _flags(call).wait(call, flag_id, 0, pipe)


@builtin("set_intra_block", chips=on_950)
def set_within_block(call: Call, pipe: PipeID, flag_id: FlagId) -> None:
    """As CrossCoreSetFlag in mode 4."""
    _flags(call).set(call, flag_id, 4, pipe)


@builtin("wait_intra_block", chips=on_950)
def wait_within_block(call: Call, pipe: PipeID, flag_id: FlagId) -> None:
    """As CrossCoreWaitFlag in mode 4."""
    _flags(call).wait(call, flag_id, 4, pipe)


@ascendc("NotifyEvent", cpp=Cpp("pipe_t pipe"))
def notify_event(call: Call, flag_id: FlagId, pipe: PipeID) -> None:
    """The older name of CrossCoreSetFlag in mode 2."""
    _flags(call).set(call, flag_id, 2, pipe)


@ascendc("WaitEvent", cpp=Cpp("pipe_t pipe = PIPE_S"))
def wait_event(call: Call, flag_id: FlagId, pipe: PipeID = PipeID.PIPE_S) -> None:
    """The older name of CrossCoreWaitFlag."""
    _flags(call).wait(call, flag_id, 0, pipe)
