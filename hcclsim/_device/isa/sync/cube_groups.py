"""The checks of CreateCubeResGroup. Its messages are plain memory, which cube_groups.h handles."""

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.enums import KernelType
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.sync.cross_core import require_sync_support
from hcclsim._device.isa.table.kinds import Count
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.machine.call import Call

_LINE_BYTES, _MAX_QUEUES_PER_CORE = 64, 64


@ascendc("CreateCubeResGroup", "", cpp=None)
def _check_group(
    call: Call, block_start: Count, block_size: Count, msg_queue_size: Count, message_bytes: Count
) -> None:
    """Let some cube cores serve queues of messages from any vector cores. Only C++ has it."""
    call.require_chip(lambda chip: chip._has.core_groups)
    require_sync_support(call, None, whole_device=True)
    kernel_run, cubes = call.core.kernel_run, block_size // 2
    queues_per_core = ceil_div(msg_queue_size, cubes or 1)
    faults = {
        "needs a kernel of type MIX_AIC_1_2": kernel_run.kernel_type is not KernelType.MIX_AIC_1_2,
        "counts vector cores, so blockStart and blockSize must be even, and blockSize not 0": (
            block_start % 2 or block_size % 2 or not cubes
        ),
        f"asks for cube cores beyond the {kernel_run.blocks} that were launched": (
            block_start // 2 + cubes > kernel_run.blocks
        ),
        f"leaves the last of {cubes} cube cores none of the {msg_queue_size} queues": (
            (cubes - 1) * queues_per_core >= msg_queue_size
        ),
        f"gives a cube core more than {_MAX_QUEUES_PER_CORE} queues": queues_per_core
        > _MAX_QUEUES_PER_CORE,
        f"needs a message of a multiple of {_LINE_BYTES} bytes, not {message_bytes}": (
            message_bytes % _LINE_BYTES
        ),
    }
    for fault, is_present in faults.items():
        if is_present:
            raise UsageError(f"{call.name} {fault}")
