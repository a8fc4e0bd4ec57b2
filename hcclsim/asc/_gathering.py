"""Vector calls that number lanes, pack them, or reduce them in groups."""

from collections.abc import Callable
from dataclasses import dataclass

from hcclsim._data.enums import ReduceOrder
from hcclsim._data.usage import instance, integer, member
from hcclsim._device.isa.numerics.arithmetic import ADD, MAX, MIN, Arithmetic
from hcclsim._device.isa.vector import gathering, partial_reductions
from hcclsim._device.isa.vector.execution import MAX_REPEATS, Repeats
from hcclsim._device.isa.vector.operands import Stride
from hcclsim._device.machine.call import Call
from hcclsim.asc._tensors import LocalTensor
from hcclsim.asc._vector_forms import BrcbRepeatParams, Mask, extent, lane_mask, local, number

_UINT16 = 2**16 - 1


@dataclass
class GatherMaskParams:
    """GatherMaskParams. Strides are in 32-byte blocks."""

    src0_block_stride: int = 1
    repeat_times: int = 0
    src0_repeat_stride: int = 8
    src1_repeat_stride: int = 8


@dataclass
class SumParams:
    """SumParams: `outter` rows of `n` elements, each padded to `inner`."""

    outter: int = 1
    inner: int = 0
    n: int = 0


def create_vec_index(
    dst: LocalTensor,
    first_value: float,
    count: Mask | None = None,
    repeat_times: int | None = None,
    dst_blk_stride: int = 1,
    dst_rep_stride: int = 8,
    *,
    mask: Mask | None = None,
) -> None:
    """CreateVecIndex: first_value, first_value + 1, and so on."""
    call = Call.begin("CreateVecIndex")
    [target] = local(call, dst=dst)
    params = None if repeat_times is None else BrcbRepeatParams(dst_blk_stride, dst_rep_stride)
    lanes = extent(call, count, mask, repeat_times, params, BrcbRepeatParams)
    gathering.create_index(call, target, first_value, lanes)


def gather_mask(
    dst: LocalTensor,
    src0: LocalTensor,
    src1_pattern: LocalTensor | int,
    reduce_mode: bool,
    mask: int,
    params: GatherMaskParams,
) -> int:
    """GatherMask: pack the elements whose bit in the pattern is 1. Returns rsvdCnt, their number.

    The pattern is a tensor of bits, or 1 to 7. With `reduce_mode`, a repeat has `mask` elements.
    """
    call = Call.begin("GatherMask")
    target, source = local(call, dst=dst, src0=src0)
    block, repeats, repeat, pattern_stride = (
        number(call, name, value, _UINT16)
        for name, value in vars(instance(params, GatherMaskParams, "GatherMask's params")).items()
    )
    pattern = (
        local(call, src1_pattern=src1_pattern)[0]
        if isinstance(src1_pattern, LocalTensor)
        else integer(src1_pattern, "GatherMask's src1_pattern")
    )
    count = number(call, "mask", mask, 2**18 - 1) if reduce_mode else None
    return gathering.gather_mask(
        call, target, source, pattern, count, repeats, Stride(block, repeat), pattern_stride
    )


def sum(
    dst: LocalTensor,
    src: LocalTensor,
    params: SumParams,
    shared_tmp_buffer: LocalTensor | None = None,
) -> None:
    """Sum: the sum of each row."""
    call = Call.begin("Sum")
    target, source = local(call, dst=dst, src=src)
    scratch = local(call, shared_tmp_buffer=shared_tmp_buffer)[0] if shared_tmp_buffer else None
    shape = vars(instance(params, SumParams, "Sum's params"))
    sizes = (integer(value, f"Sum's {name}", 0, 2**32 - 1) for name, value in shape.items())
    partial_reductions.sum_rows(call, target, source, scratch, *sizes)


def _partial(vendor_name: str, operation: Arithmetic, is_whole: bool) -> Callable[..., None]:
    def function(
        dst: LocalTensor,
        src: LocalTensor,
        mask: Mask,
        repeat_time: int,
        dst_rep_stride: int,
        src_blk_stride: int,
        src_rep_stride: int,
        order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
    ) -> None:
        call = Call.begin(vendor_name)
        target, source = local(call, dst=dst, src=src)
        stride = Stride(
            number(call, "src_blk_stride", src_blk_stride, _UINT16),
            number(call, "src_rep_stride", src_rep_stride, _UINT16),
        )
        repeats = number(call, "repeat_time", repeat_time, MAX_REPEATS)
        lanes = Repeats(lane_mask(call, None, mask), repeats, (stride,))
        step = number(call, "dst_rep_stride", dst_rep_stride, _UINT16)
        if not is_whole:
            partial_reductions.block_reduce(call, operation, target, source, lanes, step)
            return
        order = ReduceOrder.ORDER_ONLY_VALUE if operation is ADD else order
        order = member(order, ReduceOrder, f"{vendor_name}'s order")
        partial_reductions.whole_reduce(call, operation, target, source, lanes, step, order)

    function.__doc__ = f"{vendor_name}: one result for each {'repeat' if is_whole else 'block'}."
    return function


whole_reduce_sum = _partial("WholeReduceSum", ADD, is_whole=True)
whole_reduce_max = _partial("WholeReduceMax", MAX, is_whole=True)
whole_reduce_min = _partial("WholeReduceMin", MIN, is_whole=True)
block_reduce_sum = _partial("BlockReduceSum", ADD, is_whole=False)
block_reduce_max = _partial("BlockReduceMax", MAX, is_whole=False)
block_reduce_min = _partial("BlockReduceMin", MIN, is_whole=False)
