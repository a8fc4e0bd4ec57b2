"""The UB that the TPipe has not handed out, which high-level calls take as their scratch."""

from typing import Annotated

from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import TPosition
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.buffers.allocator import Allocator
from hcclsim._device.isa.buffers.local_memory import own_ub, place
from hcclsim._device.isa.table.kinds import Kind
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import SPACE_OF, Pointer, Space
from hcclsim._rules.memory import LOCAL_MEMORY_FULL

_MESSAGE_BYTES = 128  # The A2 and A3 build their messages to the cube core at the top of UB.


def stack_buffer(call: Call) -> Pointer:
    """The bytes above the TPipe's buffers. Its `room` may be 0."""
    core, allocator = call.core, call.core.extension(Allocator)
    if not allocator.opened:
        raise UsageError(
            f"{call.name} takes the UB that the TPipe has left, but this core has no TPipe"
        )
    memory, start = own_ub(core), allocator.used(Space.UB)
    end = memory.data.size - (0 if core.chip._has.cube_reaches_ub else _MESSAGE_BYTES)
    return place(call, memory, start, max(end - start, 0), "the UB that the TPipe has left")


@ascendc("PopStackBuffer", cpp=None)
def pop_stack_buffer(
    call: Call, dtype: DataType, pos: TPosition = TPosition.VECCALC
) -> Annotated[LocalTensor, Kind((), "LocalTensor")]:
    """All the UB that the TPipe has left. It is not reserved, and high-level calls use it too."""
    if SPACE_OF[pos] is not Space.UB:
        raise UsageError(f"PopStackBuffer's position must be in UB, not {pos.name}")
    pointer = stack_buffer(call)
    if not pointer.room:
        call.report(
            LOCAL_MEMORY_FULL,
            f"PopStackBuffer finds no room: the TPipe's buffers take {pointer.offset} bytes of UB",
            hint="use smaller tiles or fewer buffers",
        )
    return LocalTensor._in(pointer.cast(dtype), pos)
