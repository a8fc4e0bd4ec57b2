"""Which core this is, and what the framework gives a kernel."""

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import integer
from hcclsim._device.machine.call import Call, current_core
from hcclsim._device.machine.polling import Polling
from hcclsim._device.timing import costs
from hcclsim._diagnostics.errors import KernelFault
from hcclsim._engine.clock import PICOSECONDS_PER_US
from hcclsim.asc._tensors import GlobalAddress

_SYSTEM_WORKSPACE_BYTES = 16 << 20


def get_block_idx() -> int:
    """GetBlockIdx. The two vector cores of block b in a 1:2 kernel are 2b and 2b + 1."""
    return current_core("GetBlockIdx").index


def get_block_num() -> int:
    """GetBlockNum: the blocks launched, also on the vector cores of a 1:2 kernel."""
    return current_core("GetBlockNum").kernel_run.blocks


def get_sub_block_idx() -> int:
    """GetSubBlockIdx."""
    return current_core("GetSubBlockIdx").sub_block


def get_sub_block_num() -> int:
    """GetSubBlockNum: the cores of this kind in one block."""
    core = current_core("GetSubBlockNum")
    return core.kernel_run.cores_per_block(core.kind)


def get_task_ratio() -> int:
    """GetTaskRatio: 2 on the vector cores of a 1:2 kernel, otherwise 1."""
    return get_sub_block_num()


def ascend_is_aic() -> bool:
    """ASCEND_IS_AIC."""
    return current_core("ASCEND_IS_AIC").kind is CoreKind.AIC


def ascend_is_aiv() -> bool:
    """ASCEND_IS_AIV."""
    return current_core("ASCEND_IS_AIV").kind is CoreKind.AIV


def get_sys_workspace() -> GlobalAddress:
    """GetSysWorkSpacePtr: the 16 MiB that the framework reserves for library calls."""
    gm = current_core("GetSysWorkSpacePtr").kernel_run.gm
    return GlobalAddress(gm.scratch("the system workspace", _SYSTEM_WORKSPACE_BYTES))


def get_system_cycle() -> int:
    """GetSystemCycle: the scalar unit's predicted time, at 50 MHz, or 1 GHz on the 950."""
    call = Call.begin("GetSystemCycle")
    call.issue(PipeID.PIPE_S, costs.cycles(call.core.chip, 1))
    per_us = 1000 if call.core.chip._is_950 else 50
    return (
        (call.core.scalar.time + call.core.extension(Polling).debt) * per_us // PICOSECONDS_PER_US
    )


def trap() -> None:
    """Trap: end the launch with a fault."""
    current_core("Trap")
    raise KernelFault("Trap is reached")


def ceildiv(a: int, b: int) -> int:
    """Ceil: `a / b`, rounded up."""
    return ceil_div(integer(a, "Ceil's dividend"), integer(b, "Ceil's divisor", 1))
