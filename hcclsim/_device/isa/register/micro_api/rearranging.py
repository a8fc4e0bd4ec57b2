"""Calls that fill, move or reduce lanes."""

from functools import partial

import numpy as np

from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._device.isa.numerics.arithmetic import ADD, MAX, MIN
from hcclsim._device.isa.register import across, rates
from hcclsim._device.isa.register.forms import computed
from hcclsim._device.isa.register.lane_types import ANY_LANES, INTEGER_LANES
from hcclsim._device.isa.register.micro_api.options import (
    GatherMaskMode,
    HighLowPart,
    HistogramsBinType,
    HistogramsType,
    IndexOrder,
    MaskMergeMode,
    PairReduce,
)
from hcclsim._device.isa.register.micro_api.table import (
    ZEROING,
    Mask,
    Number,
    Overloads,
    Tensor,
    in_mode,
    priced,
    require_lanes,
    row,
    unsupported,
)
from hcclsim._device.isa.register.pairs import VectorPair
from hcclsim._device.isa.register.rows import rearrange
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.vector.reduction_rows import ReduceType
from hcclsim._device.machine.call import Call

_moving = partial(row, rates=rates.ON_NUMBERS, takes_pairs=True)
_LOWEST = HighLowPart.LOWEST


@_moving("Select", "select")
def _select(call: Call, dst: Tensor, src0: Tensor, src1: Tensor, mask: Mask) -> Overloads:
    """The first source in the active lanes, and the second in the rest."""
    return rearrange.select(dst.dtype)


@_moving("Move Copy", "move")
def _move(call: Call, dst: Tensor, src: Tensor) -> Overloads:
    """Copy a register."""
    return computed([dst.dtype], [dst.dtype], lambda step, value: value)


@_moving("Move Copy", "move")
def _move_active(
    call: Call, dst: Tensor, src: Tensor, mask: Mask, *, mode: MaskMergeMode = MaskMergeMode.MERGING
) -> Overloads:
    """Under a mask, the inactive lanes keep their value."""
    if mode is not MaskMergeMode.MERGING:
        raise unsupported(call, mode)
    return rearrange.masked_copy(dst.dtype)


@_moving("Duplicate", "duplicate")
def _fill(call: Call, dst: Tensor, scalar: Number) -> Overloads:
    """A scalar, or one lane of a register, in each active lane."""
    return rearrange.duplicate_scalar(dst.dtype, dst._BYTES)


@_moving("Duplicate", "duplicate")
def _fill_active(
    call: Call, dst: Tensor, scalar: Number, mask: Mask, *, mode: MaskMergeMode = ZEROING
) -> Overloads:
    return in_mode(call, rearrange.duplicate_scalar(dst.dtype, dst._BYTES), mode, can_merge=True)


@_moving("Duplicate", "duplicate")
def _duplicate(
    call: Call,
    dst: Tensor,
    src: Tensor,
    mask: Mask,
    *,
    pos: HighLowPart = _LOWEST,
    mode: MaskMergeMode = ZEROING,
) -> Overloads:
    return in_mode(call, rearrange.duplicate(dst.dtype, pos is not _LOWEST), mode, can_merge=True)


@row(
    "Arange",
    "arange",
    types=Types("i8 i16 i32 i64 f16 f32"),
    rates=rates.PRODUCTS,
    takes_pairs=True,
)
def _arange(
    call: Call, dst: Tensor, scalar: Number, *, order: IndexOrder = IndexOrder.INCREASE_ORDER
) -> Overloads:
    """The scalar plus i in lane i, or those lanes in reverse."""
    return rearrange.arange(dst.dtype, 1 if order is IndexOrder.INCREASE_ORDER else -1, dst._BYTES)


@_moving("Interleave", "interleave", False, summary="a0 b0 a1 b1 ..., in two registers.")
@_moving("DeInterleave", "de_interleave", True, summary="the even and the odd lanes of a, then b.")
def _interleave(
    undoes: bool, call: Call, dst0: Tensor, dst1: Tensor, src0: Tensor, src1: Tensor
) -> Overloads:
    if dst0.dtype.bits == 64 and not isinstance(dst0, VectorPair):
        return ()
    return rearrange.interleave(dst0.dtype, across.deinterleave if undoes else across.interleave)


@row("Gather", "gather", types=Types(ANY_LANES), rates=rates.PERMUTATIONS)
def _permute(call: Call, dst: Tensor, src: Tensor, index: Tensor) -> Overloads:
    """Lane index[i] of a register, in lane i."""
    return rearrange.permute(dst.dtype)


@_moving("Pack", "pack")
def _pack(call: Call, dst: Tensor, src: Tensor, *, part: HighLowPart = _LOWEST) -> Overloads:
    """Each lane's low half, into one half of the result."""
    require_lanes(call, src, "int16+")
    if not isinstance(src, VectorPair):
        return rearrange.pack(src.dtype, to_high=part is not _LOWEST)
    if part is not _LOWEST:
        raise unsupported(call, part, " for RegTraitNumTwo")
    return rearrange.low_words(src.dtype)


@_moving("UnPack", "un_pack")
def _unpack(call: Call, dst: Tensor, src: Tensor, *, part: HighLowPart = _LOWEST) -> Overloads:
    """One half of the lanes, each widened."""
    require_lanes(call, src, INTEGER_LANES)
    if not isinstance(dst, VectorPair):
        return rearrange.unpack(src.dtype, from_high=part is not _LOWEST)
    if part is not _LOWEST:
        raise unsupported(call, part, " for RegTraitNumTwo")
    return rearrange.widen(src.dtype)


@row("Squeeze GatherMask", "squeeze", types=Types(f"{INTEGER_LANES} f16 f32"), rates=rates.SQUEEZES)
def _squeeze(
    call: Call,
    dst: Tensor,
    src: Tensor,
    mask: Mask,
    *,
    store: GatherMaskMode = GatherMaskMode.NO_STORE_REG,
) -> Overloads:
    """The active lanes, moved to the front."""
    return rearrange.squeeze(dst.dtype, counts=store is GatherMaskMode.STORE_REG)


@row(
    "Unsqueeze PrefixSum",
    "unsqueeze",
    types=Types(INTEGER_LANES),
    rates=rates.UNSQUEEZES,
)
def _unsqueeze(call: Call, dst: Tensor, mask: Mask) -> Overloads:
    """The number of active lanes below each lane."""
    return rearrange.unsqueeze(dst.dtype)


@row("Histograms", "histograms", rates=rates.HISTOGRAMS)
def _histogram(
    call: Call,
    dst: Tensor,
    src: Tensor,
    mask: Mask,
    *,
    mode: HistogramsBinType,
    type: HistogramsType,
) -> Overloads:
    """Add to each of 128 bins the number of active bytes that are in it, or not above it."""
    counts = np.equal if type is HistogramsType.FREQUENCY else np.less_equal
    return rearrange.histogram(counts, 128 * mode.value)


_OPERATIONS = {ReduceType.SUM: ADD, ReduceType.MAX: MAX, ReduceType.MIN: MIN}


def _reduction(
    call: Call, src: Tensor, kind: ReduceType, size: int, mode: MaskMergeMode
) -> Overloads:
    if kind not in _OPERATIONS:
        raise unsupported(call, kind)
    if kind is ReduceType.SUM or size == DATA_BLOCK:
        offered = rearrange.reduce(src.dtype, _OPERATIONS[kind], size)
    else:
        offered = rearrange.extreme(src.dtype, _OPERATIONS[kind])
    cost = rates.SUM_REDUCTIONS if kind is ReduceType.SUM else rates.ON_NUMBERS
    return priced(in_mode(call, offered, mode), cost, src.dtype)


@row("Reduce ReduceSum ReduceMax ReduceMin", "reduce", takes_pairs=True)
def _reduce(
    call: Call,
    dst: Tensor,
    src: Tensor,
    mask: Mask,
    *,
    type: ReduceType = ReduceType.SUM,
    mode: MaskMergeMode = ZEROING,
) -> Overloads:
    """The result in lane 0. The index of a maximum or minimum is in lane 1."""
    require_lanes(call, src, "int16+ f16 f32")
    return _reduction(call, src, type, src._BYTES, mode)


@row(
    "ReduceDataBlock ReduceSumWithDataBlock ReduceMaxWithDataBlock ReduceMinWithDataBlock",
    "reduce_data_block",
)
def _reduce_blocks(
    call: Call,
    dst: Tensor,
    src: Tensor,
    mask: Mask,
    *,
    type: ReduceType = ReduceType.SUM,
    mode: MaskMergeMode = ZEROING,
) -> Overloads:
    """The result of block k, in lane k."""
    require_lanes(call, src, "i16 u16 i32 u32 f16 f32")
    return _reduction(call, src, type, DATA_BLOCK, mode)


@row(
    "PairReduceElem PairReduceSum",
    "pair_reduce_elem",
    types=Types("f16 f32"),
    rates=rates.ON_FLOATS,
)
def _reduce_pairs(
    call: Call,
    dst: Tensor,
    src: Tensor,
    mask: Mask,
    *,
    type: PairReduce = PairReduce.SUM,
    mode: MaskMergeMode = ZEROING,
) -> Overloads:
    """The sum of lanes 2i and 2i + 1, in lane i."""
    return in_mode(call, rearrange.reduce(dst.dtype, ADD, None), mode)
