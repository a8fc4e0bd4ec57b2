"""The plain copies from L1: to the bias table, to the Fixpipe buffer and to the 950's UB."""

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.enums import PipeID
from hcclsim._device.isa.buffers.local_memory import in_vector_cores_ub
from hcclsim._device.isa.copy import copies
from hcclsim._device.isa.copy.copies import MAX_BURSTS, Bursts
from hcclsim._device.isa.copy.params import DataCopyParams
from hcclsim._device.isa.cube import arithmetic, costs
from hcclsim._device.isa.cube.matrix import Matrix
from hcclsim._device.isa.cube.operands import (
    field,
    is_skipped,
    require_multiple,
    require_same_type,
    require_space,
)
from hcclsim._device.isa.table.forms import Cpp, Plan, does_nothing
from hcclsim._device.isa.table.kinds import Count
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.table.widths import UINT16
from hcclsim._device.isa.tensors import Local
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space

TARGETS = Space.BT, Space.FB, Space.UB
_WIDENED_BIAS = Types("f16", "bf16")
_TO_SUB_BLOCK = Cpp("typename T, uint8_t sub_block_id = 0")


def _unit(call: Call, target: Space) -> int:
    """The bytes of the source in one unit of a burst's length, and of the destination's gap."""
    is_narrow = target is Space.UB or (target is Space.BT and on_950(call.core.chip))
    return DATA_BLOCK if is_narrow else target.alignment


@ascendc("DataCopyL1ToUB", "data_copy_l1_to_ub", decodes=True, chips=on_950, cpp=_TO_SUB_BLOCK)
def copy_elements(call: Call, dst: Local, src: Local, count: Count, sub_block_id: int = 0) -> Plan:
    """From a cube core's L1 to the UB of one of its vector cores."""
    unit, length = _unit(call, dst.space), count * src.dtype.bits // 8
    what = f"{count} {src.dtype} elements"
    length = copies.whole_blocks(call, length, what, "a count that is rounded up", unit)
    return copy_bursts(call, dst, src, DataCopyParams(1, length // unit), sub_block_id)


@ascendc("DataCopyL1ToUB", decodes=True, chips=on_950, cpp=_TO_SUB_BLOCK)
def copy_bursts(
    call: Call, dst: Local, src: Local, repeat_params: DataCopyParams, sub_block_id: int = 0
) -> Plan:
    """With params, it moves bursts as DataCopy does."""
    if dst.space is Space.UB:
        call.require_chip(lambda chip: chip._has.cube_reaches_ub, f"{call.name} from L1 to UB")
    if is_skipped(call):
        return does_nothing
    require_space(call, "src", src, Space.L1)
    require_space(call, "dst", dst, *TARGETS)
    _check_types(call, dst, src)
    length, rows, dst_pitch, src_pitch = _bursts(call, dst, src, repeat_params)
    if not length or not rows:
        return does_nothing
    pipe = PipeID.PIPE_FIX if dst.space is Space.FB else PipeID.PIPE_MTE1
    rate = costs.NARROW_RATE if dst.space is Space.UB else costs.TABLE_RATE
    time, widens = costs.move(call.core.chip, length * rows, rate), dst.dtype is not src.dtype

    def run(call: Call, dst: Pointer, src: Pointer) -> None:
        if dst.space is Space.UB:
            dst = in_vector_cores_ub(call, dst, sub_block_id)
        op = call.issue(pipe, time)
        value = copies.moved(op, op.read(src, length, rows, src_pitch))
        if widens:
            codes = Matrix.of_bytes(value, src.dtype.bits)
            bias = codes._replace(values=codes.values.view(src.dtype.numpy))
            value = arithmetic.widen(bias, src.dtype).to_bytes(32)
        op.write(dst, value, dst_pitch)

    return run


def _check_types(call: Call, dst: Pointer, src: Pointer) -> None:
    if dst.space is Space.BT and dst.dtype is dtypes.float32 and src.dtype.bits == 16:
        _WIDENED_BIAS.require(call, src.dtype)
        return
    require_same_type(call, dst, src)
    if dst.space is Space.UB:
        return
    allowed = (dtypes.uint64,) if dst.space is Space.FB else (dtypes.float32, dtypes.int32)
    feature = f"{call.name} of {dst.dtype} to {dst.space.name}"
    call.require_chip(lambda chip: dst.dtype in allowed, feature)


def _bursts(call: Call, dst: Pointer, src: Pointer, params: DataCopyParams) -> Bursts:
    unit, rows = _unit(call, dst.space), field(call, params, "block_count", MAX_BURSTS)
    blocks, src_gap, dst_gap = (
        field(call, params, name, UINT16) for name in ("block_len", "src_stride", "dst_stride")
    )
    length = blocks * unit
    if dst.space is Space.FB:  # On this path alone, the gaps run from one start to the next.
        return Bursts(length, rows, dst_gap * unit, src_gap * DATA_BLOCK)
    if dst.space is Space.BT and unit == DATA_BLOCK and src.dtype.bits == 32:
        require_multiple(call, "block_len", blocks, 2, "for the bias table")
    written = length * dst.dtype.bits // src.dtype.bits
    return Bursts(length, rows, written + dst_gap * unit, length + src_gap * DATA_BLOCK)
