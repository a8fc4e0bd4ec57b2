"""Vector calls on local tensors that fill, convert, compare, select and reduce.

Each takes a `count`. Most take `mask`, `repeat_times` and strides in its place.
"""

from collections.abc import Callable

from hcclsim._data import dtypes
from hcclsim._data.enums import CMPMODE, SELMODE, RoundMode
from hcclsim._data.usage import integer, member
from hcclsim._device.isa.numerics.arithmetic import ADD, MAX, MIN, Arithmetic
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.vector import casts, elementwise, reductions, selection
from hcclsim._device.isa.vector.execution import MAX_REPEATS, Extent, Repeats
from hcclsim._device.isa.vector.operands import Stride
from hcclsim._device.machine.call import Call
from hcclsim.asc._tensors import LocalTensor
from hcclsim.asc._vector_forms import (
    BinaryRepeatParams,
    BrcbRepeatParams,
    Mask,
    UnaryRepeatParams,
    extent,
    lane_mask,
    local,
    number,
    strides,
)


def duplicate(
    dst: LocalTensor,
    scalar: float,
    count: Mask | None = None,
    repeat_times: int | None = None,
    dst_block_stride: int = 1,
    dst_repeat_stride: int = 8,
    *,
    mask: Mask | None = None,
) -> None:
    """Duplicate: fill the lanes with `scalar`."""
    call = Call.begin("Duplicate")
    [target] = local(call, dst=dst)
    params = None if repeat_times is None else BrcbRepeatParams(dst_block_stride, dst_repeat_stride)
    lanes = extent(call, count, mask, repeat_times, params, BrcbRepeatParams)
    elementwise.duplicate(call, target, scalar, lanes)


def brcb(
    dst: LocalTensor, src0: LocalTensor, repeat_times: int, repeat_params: BrcbRepeatParams
) -> None:
    """Brcb: each repeat takes 8 elements, and fills a 32-byte block with each."""
    call = Call.begin("Brcb")
    target, source = local(call, dst=dst, src0=src0)
    repeats = number(call, "repeat_times", repeat_times, MAX_REPEATS)
    [stride] = strides(call, repeat_params, BrcbRepeatParams)
    elementwise.broadcast_blocks(call, target, source, repeats, stride)


def cast(
    dst: LocalTensor,
    src: LocalTensor,
    round_mode: RoundMode,
    count: Mask | None = None,
    repeat_times: int | None = None,
    repeat_params: UnaryRepeatParams | None = None,
    *,
    mask: Mask | None = None,
) -> None:
    """Cast: convert to the type of `dst`. What is out of its range saturates."""
    call = Call.begin("Cast")
    target, source = local(call, dst=dst, src=src)
    mode = member(round_mode, RoundMode, "Cast's round_mode")
    lanes = extent(call, count, mask, repeat_times, repeat_params, UnaryRepeatParams)
    casts.cast(call, target, source, mode, lanes)


def set_deq_scale(scale: float) -> None:
    """SetDeqScale: the half by which Cast multiplies when it converts int32 to half."""
    call = Call.begin("SetDeqScale")
    call.core.extension(casts.DeqScale).set(call, scale)


def set_ctrl_spr(start_bit: int, end_bit: int, value: int) -> None:
    """SetCtrlSpr<startBit, endBit>. With bit 48 set, half results overflow to infinity."""
    register = Call.begin("SetCtrlSpr").core.extension(ControlRegister)
    shift, ones = _bit_field(start_bit, end_bit)
    register.write(integer(value, "SetCtrlSpr's value", 0, ones) << shift, ones << shift)


def get_ctrl_spr(start_bit: int, end_bit: int) -> int:
    """GetCtrlSpr<startBit, endBit>."""
    shift, ones = _bit_field(start_bit, end_bit)
    return Call.begin("GetCtrlSpr").core.extension(ControlRegister).value.bits >> shift & ones


def _bit_field(start_bit: int, end_bit: int) -> tuple[int, int]:
    start = integer(start_bit, "start_bit", 0, 63)
    return start, (2 << integer(end_bit, "end_bit", start, 63) - start) - 1


def compare(
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    cmp_mode: CMPMODE,
    count: Mask | None = None,
    repeat_times: int | None = None,
    repeat_params: BinaryRepeatParams | None = None,
    *,
    mask: Mask | None = None,
) -> None:
    """Compare: one bit for each element, lowest first. It takes whole groups of 256 bytes."""
    call = Call.begin("Compare")
    bits, a, b = local(call, dst=dst, src0=src0, src1=src1)
    lanes = extent(call, count, mask, repeat_times, repeat_params, BinaryRepeatParams)
    selection.compare(call, bits, a, b, member(cmp_mode, CMPMODE, "Compare's cmp_mode"), lanes)


def compare_scalar(
    dst: LocalTensor,
    src0: LocalTensor,
    src1_scalar: float,
    cmp_mode: CMPMODE,
    count: Mask | None = None,
    repeat_times: int | None = None,
    repeat_params: UnaryRepeatParams | None = None,
    *,
    mask: Mask | None = None,
) -> None:
    """CompareScalar, also named Compares: `compare` against one value."""
    call = Call.begin("CompareScalar")
    bits, a = local(call, dst=dst, src0=src0)
    b = dtypes.scalar(src1_scalar, a.dtype, "CompareScalar's scalar")
    lanes = extent(call, count, mask, repeat_times, repeat_params, UnaryRepeatParams)
    selection.compare(call, bits, a, b, member(cmp_mode, CMPMODE, "the cmp_mode"), lanes)


def select(
    dst: LocalTensor,
    sel_mask: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor | float,
    sel_mode: SELMODE,
    count: Mask | None = None,
    repeat_times: int | None = None,
    repeat_params: BinaryRepeatParams | None = None,
    *,
    mask: Mask | None = None,
) -> None:
    """Select: `src0` where a bit of `sel_mask` is 1, and `src1` elsewhere.

    In VSEL_CMPMASK_SPR mode, every 256 bytes use the same first bits.
    """
    call = Call.begin("Select")
    target, bits, a = local(call, dst=dst, sel_mask=sel_mask, src0=src0)
    mode = member(sel_mode, SELMODE, "Select's sel_mode")
    b: selection.Source
    if mode is SELMODE.VSEL_TENSOR_SCALAR_MODE:
        b = dtypes.scalar(src1, a.dtype, f"in {mode.name}, Select's src1")
    else:
        [b] = local(call, src1=src1)
    lanes = extent(call, count, mask, repeat_times, repeat_params, BinaryRepeatParams)
    selection.select(call, target, bits, a, b, mode, lanes)


def reduce_sum(
    dst: LocalTensor,
    src: LocalTensor,
    shared_tmp_buffer: LocalTensor,
    count: Mask | None = None,
    repeat_time: int | None = None,
    src_rep_stride: int = 8,
    *,
    mask: Mask | None = None,
) -> None:
    """ReduceSum: the sum, added in the chip's order, goes to `dst[0]`."""
    call = Call.begin("ReduceSum")
    lanes = _reduced(call, count, mask, repeat_time, src_rep_stride)
    target, source, scratch = local(call, dst=dst, src=src, shared_tmp_buffer=shared_tmp_buffer)
    reductions.reduce(call, ADD, target, source, scratch, lanes)


def _extreme(vendor_name: str, operation: Arithmetic, which: str) -> Callable[..., None]:
    def function(
        dst: LocalTensor,
        src: LocalTensor,
        shared_tmp_buffer: LocalTensor,
        count: Mask | None = None,
        repeat_time: int | None = None,
        src_rep_stride: int = 8,
        cal_index: bool = False,
        *,
        mask: Mask | None = None,
    ) -> None:
        call = Call.begin(vendor_name)
        if isinstance(repeat_time, bool):  # In a positional call, calIndex follows the count.
            cal_index = repeat_time
            repeat_time = None
        lanes = _reduced(call, count, mask, repeat_time, src_rep_stride)
        target, source, scratch = local(call, dst=dst, src=src, shared_tmp_buffer=shared_tmp_buffer)
        reductions.reduce(call, operation, target, source, scratch, lanes, bool(cal_index))

    function.__name__ = function.__qualname__ = vendor_name.lower().replace("reduce", "reduce_")
    function.__doc__ = (
        f"{vendor_name}: the {which} element goes to `dst[0]`.\n\nWith `cal_index`, `dst[1]` gets "
        "its lowest index, as the bits of an unsigned integer."
    )
    return function


reduce_max = _extreme("ReduceMax", MAX, "largest")
reduce_min = _extreme("ReduceMin", MIN, "smallest")


def _reduced(
    call: Call, count: Mask | None, mask: Mask | None, repeats: int | None, stride: int
) -> Extent:
    if mask is None and repeats is None:
        return integer(count, f"{call.name}'s count", 0)
    step = Stride(1, number(call, "src_rep_stride", stride, 2**16 - 1))
    times = integer(repeats, f"{call.name}'s repeat_time", 0, 2**16 - 1)
    return Repeats(lane_mask(call, count, mask), times, (step,))
