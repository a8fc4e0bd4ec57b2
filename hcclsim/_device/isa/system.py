"""Which core this is, and what the framework gives a kernel."""

from typing import Annotated

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950, on_a2_a3
from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import PipeID, TPosition
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import integer
from hcclsim._data.workspace import SYSTEM_WORKSPACE_BYTES
from hcclsim._device.isa.buffers.local_memory import own_ub
from hcclsim._device.isa.table.forms import Cpp, Scope
from hcclsim._device.isa.table.kinds import Kind, whole
from hcclsim._device.isa.table.rows import ascendc, builtin, c_api
from hcclsim._device.isa.tensors import AddressResult, GlobalAddress, LocalTensor
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.polling import Polling
from hcclsim._device.memory.spaces import Pointer
from hcclsim._device.timing import costs
from hcclsim._diagnostics.errors import KernelFault
from hcclsim._engine.clock import PICOSECONDS_PER_US

_ANYWHERE = Scope.ANYWHERE
_WRITES_VERSION = Cpp(out="uint32_t&")


@ascendc("GetBlockIdx", scope=_ANYWHERE)
def get_block_idx(call: Call) -> int:
    """This core's index. The two vector cores of block b in a 1:2 kernel are 2b and 2b + 1."""
    return call.core.index


@c_api("asc_get_block_idx")
def block_of_core(call: Call) -> int:
    """The block's index, which its two vector cores share."""
    return call.core.block


@c_api("asc_get_block_num")
@ascendc("GetBlockNum", scope=_ANYWHERE)
def get_block_num(call: Call) -> int:
    """The blocks launched, also on the vector cores of a 1:2 kernel."""
    return call.core.kernel_run.blocks


@builtin("get_subblockid", scope=_ANYWHERE)
@c_api("asc_get_sub_block_id")
@ascendc("GetSubBlockIdx", scope=_ANYWHERE)
def get_sub_block_idx(call: Call) -> int:
    """This core's place among those of its kind in its block."""
    return call.core.sub_block


@builtin("get_subblockdim", scope=_ANYWHERE)
@c_api("asc_get_sub_block_num")
@ascendc("GetTaskRation", "", scope=_ANYWHERE)
@ascendc("GetTaskRatio", "get_task_ratio", scope=_ANYWHERE)
@ascendc("GetSubBlockNum", scope=_ANYWHERE)
def get_sub_block_num(call: Call) -> int:
    """The cores of this kind in one block: 2 on the vector cores of a 1:2 kernel, otherwise 1."""
    return call.core.kernel_run.cores_per_block(call.core.kind)


@ascendc("ASCEND_IS_AIC", scope=_ANYWHERE, cpp=None)
def ascend_is_aic(call: Call) -> bool:
    """Whether this is a cube core."""
    return call.core.kind is CoreKind.AIC


@ascendc("ASCEND_IS_AIV", scope=_ANYWHERE, cpp=None)
def ascend_is_aiv(call: Call) -> bool:
    """Whether this is a vector core."""
    return call.core.kind is CoreKind.AIV


@ascendc("GetSysWorkSpacePtr", scope=_ANYWHERE)
def get_sys_workspace(call: Call) -> AddressResult:
    """The 16 MiB that the framework reserves for library calls."""
    gm = call.core.kernel_run.gm
    return GlobalAddress(
        gm.scratch("the system workspace", SYSTEM_WORKSPACE_BYTES, is_cleared=False)
    )


@builtin("get_coreid", scope=_ANYWHERE)
@c_api("asc_get_core_id")
def core_id(call: Call) -> int:
    """A number that no other core of the launch has: cube cores come first (inferred)."""
    core = call.core
    return core.index + (core.chip.aic_count if core.kind is CoreKind.AIV else 0)


@c_api("asc_get_arch_ver", cpp=_WRITES_VERSION)
@ascendc("GetArchVersion", cpp=_WRITES_VERSION)
def get_arch_version(call: Call) -> int:
    """The core's generation, as the compiler names it: 0x220, or 0x310 on the 950 (inferred)."""
    return 0x310 if on_950(call.core.chip) else 0x220


@ascendc("GetUBSizeInBytes", chips=on_950, scope=_ANYWHERE, cpp=None)
@ascendc("GetRuntimeUBSize", "get_runtime_ub_size", chips=on_950, cpp=Cpp(returns="uint32_t"))
def get_ub_size_in_bytes(call: Call) -> int:
    """The bytes of UB that a kernel without SIMT code has."""
    return call.core.chip.ub_size


@builtin("get_pc")
@c_api("asc_get_program_counter")
@ascendc("GetProgramCounter")
def get_program_counter(call: Call) -> int:
    """A number that tells call sites apart. It is not an address."""
    return call.source


@ascendc("Nop", chips=on_950, cpp=Cpp("int count = 1"))
def nop(call: Call, count: Annotated[int, whole(0, 2**31 - 1)] = 1) -> None:
    """Let the scalar unit idle for `count` cycles."""
    call.issue(PipeID.PIPE_S, costs.cycles(call.core.chip, count))


@builtin("get_sys_cnt")
@c_api("asc_get_system_cycle")
@ascendc("GetSystemCycle")
def get_system_cycle(call: Call) -> int:
    """The scalar unit's predicted time, at 50 MHz, or 1 GHz on the 950."""
    core = call.core
    call.issue(PipeID.PIPE_S, costs.cycles(core.chip, 1))
    per_us = 1000 if core.chip._has.nanosecond_counter else 50
    return (core.scalar.time + core.extension(Polling).debt) * per_us // PICOSECONDS_PER_US


@builtin("trap", scope=_ANYWHERE)
@ascendc("Trap", scope=_ANYWHERE)
def trap(call: Call) -> None:
    """End the launch with a fault."""
    raise KernelFault("Trap is reached")


class _SyncBase(Extension[Core]):
    """The address of the cross-core flags' registers, which is only kept to be read back."""

    address = 0


@c_api("asc_set_ffts_base_addr", chips=on_a2_a3)
def set_sync_base(call: Call, config: int) -> None:
    """Where the registers of cross-core flags are. The model's flags work without it."""
    call.core.extension(_SyncBase).address = config


@c_api("asc_get_ffts_base_addr", chips=on_a2_a3)
def get_sync_base(call: Call) -> int:
    """What asc_set_ffts_base_addr was given."""
    return call.core.extension(_SyncBase).address


@c_api("asc_get_phy_buf_addr", cpp=None)
def ub_address(
    call: Call, offset: int, dtype: DataType = dtypes.uint8
) -> Annotated[LocalTensor, Kind((), "LocalTensor")]:
    """A pointer into UB. The type stands for the cast that C puts around the call."""
    memory = own_ub(call.core)
    start = integer(offset, f"{call.name}'s offset", 0, memory.data.size)
    return LocalTensor._in(Pointer(memory, start, dtype), TPosition.VECCALC)
