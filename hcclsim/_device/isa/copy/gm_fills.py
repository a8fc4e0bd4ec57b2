"""Fill and InitOutput, which set GM to one value by way of the UB that the TPipe has left."""

from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.enums import HardEvent, PipeID
from hcclsim._device.isa.buffers.stack import pop_stack_buffer
from hcclsim._device.isa.copy import copies
from hcclsim._device.isa.sync.events import Events
from hcclsim._device.isa.table.kinds import Count
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import GlobalTensor, pointer_of, tensor_kind
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Pointer, Region, view
from hcclsim._device.timing import costs

_MAX_REPEATS = 255
_FILL_TYPES = Types("i16 u16 f16 i32 u32 f32", on_950="i8 u8 bf16 i64 u64")
_OUTPUT_TYPES = Types("i16 u16 f16 bf16 i32 u32 f32", on_950="i8 u8 i64 u64")
_Target = Annotated[Pointer, tensor_kind(GlobalTensor)]


class _LastFill(Extension[Core]):
    place: tuple[int, int] | None = None  # The start and length of its pattern in UB.


@ascendc("InitGlobalMemory", "init_global_memory", types=_FILL_TYPES, vector_only=True)
@ascendc("Fill", types=_FILL_TYPES, vector_only=True)
def fill(call: Call, gm_workspace_addr: _Target, size: Count, value: float) -> None:
    """On GM, set `size` elements. Until PIPE_MTE3 is done, it uses the TPipe's spare UB."""
    _FILL_TYPES.require(call, gm_workspace_addr.dtype)
    _fill(call, gm_workspace_addr, size, value, _MAX_REPEATS * costs.REPEAT_BYTES)
    call.core.barrier(PipeID.PIPE_MTE3)


@ascendc("InitOutput", types=_OUTPUT_TYPES, vector_only=True)
def init_output(call: Call, gm_workspace_addr: _Target, size: Count, value: float = 0) -> None:
    """As Fill on GM, through less of UB. Later copies out may overtake it."""
    _OUTPUT_TYPES.require(call, gm_workspace_addr.dtype)
    _fill(call, gm_workspace_addr, size, value, _MAX_REPEATS * DATA_BLOCK)


def _fill(call: Call, target: Pointer, count: int, value: float, most_bytes: int) -> None:
    dtype = target.dtype
    pattern = pointer_of(pop_stack_buffer(call, dtype), "the stack buffer")
    step, total = min(pattern.room, most_bytes), count * dtype.sizeof()
    if not step:
        return
    element = dtypes.scalar(value, dtype, f"{call.name}'s value")
    _write_pattern(call, pattern, np.tile(element.view(np.uint8), step // dtype.sizeof()))
    call.core.extension(Events).order(call, HardEvent.V_MTE3)
    for start in range(0, total, step):
        part, bursts = target.shift(start), copies.Bursts(min(step, total - start))
        copies.copy(call, part, pattern, bursts, any_gm_address=True)(call, part, pattern)


def _write_pattern(call: Call, pattern: Pointer, data: dtypes.Bytes) -> None:
    core, last = call.core, call.core.extension(_LastFill)
    core.kernel_run.use("vector")
    time = costs.VectorCost().time(core.chip, pattern.dtype, data.size)
    op = call.issue(PipeID.PIPE_V, time, in_order=core.kernel_run.auto_sync)
    # Writing the same bytes again cannot disturb the copies of the last fill, so it is no race.
    present, tags = view(pattern, data.size)
    is_same = np.array_equal(present, data) and not (tags is not None and tags.any())
    if not (is_same and last.place == (pattern.offset, data.size)):
        op.write(pattern, Region(data))
    last.place = pattern.offset, data.size
