"""The calls that reduce each repeat, block or pair, by their old, new, C and built-in names."""

from collections.abc import Callable
from enum import IntEnum
from functools import partial
from typing import Annotated, Any

from hcclsim._data.chips import on_a2_a3
from hcclsim._data.cpp_types import cpp_enum
from hcclsim._data.enums import ReduceOrder
from hcclsim._data.usage import NotModelled, member
from hcclsim._device.isa.numerics.arithmetic import ADD, MAX, MIN, Arithmetic
from hcclsim._device.isa.table.forms import Cpp, Plan
from hcclsim._device.isa.table.kinds import Count
from hcclsim._device.isa.table.rows import F, ascendc, builtin, c_api
from hcclsim._device.isa.table.widths import UINT16
from hcclsim._device.isa.tensors import Local, LocalOfU
from hcclsim._device.isa.vector.execution import Mask
from hcclsim._device.isa.vector.forms import MASK, RepeatCount, field_kind
from hcclsim._device.isa.vector.mask import MASK_PLACEHOLDER, plan_with_count, plan_with_mask
from hcclsim._device.isa.vector.operands import Stride
from hcclsim._device.isa.vector.partial_reductions import Group, Reduction, plan_reduction
from hcclsim._device.isa.vector.pointers import UbPointer
from hcclsim._device.machine.call import Call

_Mask = Annotated[Mask, MASK]
_Stride = Annotated[int, field_kind(UINT16)]


@cpp_enum()
class ReduceType(IntEnum):
    NONE = -1
    SUM = 0
    MAX = 1
    MIN = 2


_OPERATIONS = {ReduceType.SUM: ADD, ReduceType.MAX: MAX, ReduceType.MIN: MIN}

_MASKED = Cpp("typename T, bool is_set_mask = true")
_REPEATS_FIRST = _MASKED._replace(first=("dst", "src", "repeat_time"))
_WIDENING = Cpp("typename T, bool is_set_mask = true, typename U = T")
_TYPED = Cpp("ReduceType reduce_type, typename T, typename U, bool is_set_mask = true")


def _options(group: Group) -> dict[str, Any]:
    return {"decodes": True, "vector_only": True, "types": group.types, "cost": group.cost}


def _row(group: Group, *arguments: Any, **options: Any) -> Callable[[F], F]:
    return ascendc(*arguments, **(_options(group) | options))


@_row(
    Group.REPEAT, "WholeReduceSum", "whole_reduce_sum", ADD, cpp=_WIDENING, kinds={"dst": LocalOfU}
)
@_row(Group.REPEAT, "WholeReduceMax", "whole_reduce_max", MAX, cpp=_MASKED)
@_row(Group.REPEAT, "WholeReduceMin", "whole_reduce_min", MIN, cpp=_MASKED)
def whole_reduce(
    operation: Arithmetic,
    call: Call,
    dst: Local,
    src: Local,
    mask: _Mask,
    repeat_time: RepeatCount,
    dst_rep_stride: _Stride,
    src_blk_stride: _Stride,
    src_rep_stride: _Stride,
    order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
    *,
    is_set_mask: bool = True,
) -> Plan:
    """One result for each repeat. `dst_rep_stride` counts results, which may include an index."""
    steps = repeat_time, dst_rep_stride, src_blk_stride, src_rep_stride
    return _plan(
        call, Reduction(Group.REPEAT, operation, order), dst, src, mask, steps, is_set_mask
    )


@_row(Group.BLOCK, "BlockReduceSum", "block_reduce_sum", ADD, cpp=_REPEATS_FIRST)
@_row(Group.BLOCK, "BlockReduceMax", "block_reduce_max", MAX, cpp=_REPEATS_FIRST)
@_row(Group.BLOCK, "BlockReduceMin", "block_reduce_min", MIN, cpp=_REPEATS_FIRST)
def block_reduce(
    operation: Arithmetic,
    call: Call,
    dst: Local,
    src: Local,
    mask: _Mask,
    repeat_time: RepeatCount,
    dst_rep_stride: _Stride,
    src_blk_stride: _Stride,
    src_rep_stride: _Stride,
    *,
    is_set_mask: bool = True,
) -> Plan:
    """One result for each 32-byte block. `dst_rep_stride` counts groups of eight results."""
    steps = repeat_time, dst_rep_stride, src_blk_stride, src_rep_stride
    return _plan(call, Reduction(Group.BLOCK, operation), dst, src, mask, steps, is_set_mask)


@_row(Group.PAIR, "PairReduceSum", cpp=_MASKED)
def pair_reduce_sum(
    call: Call,
    dst: Local,
    src: Local,
    repeat_time: RepeatCount,
    mask: _Mask,
    dst_rep_stride: _Stride,
    src_blk_stride: _Stride,
    src_rep_stride: _Stride,
    *,
    is_set_mask: bool = True,
) -> Plan:
    """The sum of each two neighbours. `dst_rep_stride` counts in 128 bytes."""
    steps = repeat_time, dst_rep_stride, src_blk_stride, src_rep_stride
    return _plan(call, Reduction(Group.PAIR, ADD), dst, src, mask, steps, is_set_mask)


@_row(Group.REPEAT, "RepeatReduceSum", cpp=_WIDENING)
def repeat_reduce_sum(
    call: Call,
    dst: LocalOfU,
    src: Local,
    repeat_time: RepeatCount,
    mask: _Mask,
    dst_blk_stride: int,
    src_blk_stride: _Stride,
    dst_rep_stride: _Stride,
    src_rep_stride: _Stride,
    *,
    is_set_mask: bool = True,
) -> Plan:
    """As WholeReduceSum, with its arguments in another order. `dst_blk_stride` has no effect."""
    steps = repeat_time, dst_rep_stride, src_blk_stride, src_rep_stride
    return _plan(call, Reduction(Group.REPEAT, ADD), dst, src, mask, steps, is_set_mask)


@_row(Group.REPEAT, "ReduceRepeat", cpp=_TYPED)
def reduce_repeat(
    call: Call,
    dst: Local,
    src: LocalOfU,
    mask: _Mask,
    repeat_time: RepeatCount,
    dst_rep_stride: _Stride,
    src_blk_stride: _Stride,
    src_rep_stride: _Stride,
    order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
    *,
    reduce_type: ReduceType,
    is_set_mask: bool = True,
) -> Plan:
    """The new name of WholeReduceSum, WholeReduceMax and WholeReduceMin."""
    steps = repeat_time, dst_rep_stride, src_blk_stride, src_rep_stride
    reduction = Reduction(Group.REPEAT, _operation(call, Group.REPEAT, reduce_type), order)
    return _plan(call, reduction, dst, src, mask, steps, is_set_mask)


@_row(Group.BLOCK, "ReduceDataBlock", "reduce_data_block", Group.BLOCK, cpp=_TYPED)
@_row(Group.PAIR, "ReducePairElem", "reduce_pair_elem", Group.PAIR, cpp=_TYPED)
def reduce_groups(
    group: Group,
    call: Call,
    dst: Local,
    src: LocalOfU,
    mask: _Mask,
    repeat_time: RepeatCount,
    dst_rep_stride: _Stride,
    src_blk_stride: _Stride,
    src_rep_stride: _Stride,
    *,
    reduce_type: ReduceType,
    is_set_mask: bool = True,
) -> Plan:
    """The new name of the reductions of blocks or of pairs, with the mask before the repeats."""
    steps = repeat_time, dst_rep_stride, src_blk_stride, src_rep_stride
    reduction = Reduction(group, _operation(call, group, reduce_type))
    return _plan(call, reduction, dst, src, mask, steps, is_set_mask)


def _operation(call: Call, group: Group, reduce_type: ReduceType) -> Arithmetic:
    is_known = reduce_type is ReduceType.SUM if group is Group.PAIR else reduce_type in _OPERATIONS
    call.require_chip(lambda chip: is_known, f"{call.name} with ReduceType::{reduce_type.name}")
    return _OPERATIONS[reduce_type]


def _plan(
    call: Call,
    reduction: Reduction,
    dst: Local,
    src: Local,
    mask: Mask,
    steps: tuple[int, int, int, int],
    is_set_mask: bool,
    auto_sync: bool = True,
) -> Plan:
    repeats, dst_stride, *src_strides = steps
    plan_for = partial(
        plan_reduction,
        reduction=reduction,
        dst=dst,
        src=src,
        dst_rep_stride=dst_stride,
        auto_sync=auto_sync,
    )
    return plan_with_mask(call, plan_for, mask, repeats, (Stride(*src_strides),), is_set_mask)


def _counted_in_c(
    reduction: Reduction, call: Call, dst: UbPointer, src: UbPointer, count: Count
) -> Plan:
    """In memory, it gives one result for each repeat, block or pair, as its name says."""
    plan_for = partial(plan_reduction, reduction=reduction, dst=dst, src=src, auto_sync=False)
    return plan_with_count(call, plan_for, count)


def _masked_in_c(
    reduction: Reduction,
    call: Call,
    dst: UbPointer,
    src: UbPointer,
    repeat: RepeatCount,
    dst_repeat_stride: _Stride,
    src_block_stride: _Stride,
    src_repeat_stride: _Stride,
) -> Plan:
    steps = repeat, dst_repeat_stride, src_block_stride, src_repeat_stride
    return _plan(
        call, reduction, dst, src, MASK_PLACEHOLDER, steps, is_set_mask=False, auto_sync=False
    )


_IN_C = {
    "asc_pair_reduce_sum": Reduction(Group.PAIR, ADD),
    "asc_datablock_reduce_sum": Reduction(Group.BLOCK, ADD),
    "asc_datablock_reduce_max": Reduction(Group.BLOCK, MAX),
    "asc_datablock_reduce_min": Reduction(Group.BLOCK, MIN),
    "asc_repeat_reduce_sum": Reduction(Group.REPEAT, ADD),
} | {
    f"asc_repeat_reduce_{name}_{suffix}": Reduction(Group.REPEAT, operation, order)
    for name, operation in (("max", MAX), ("min", MIN))
    for suffix, order in (
        ("value_index", ReduceOrder.ORDER_VALUE_INDEX),
        ("index_value", ReduceOrder.ORDER_INDEX_VALUE),
        ("only_value", ReduceOrder.ORDER_ONLY_VALUE),
        ("only_index", ReduceOrder.ORDER_ONLY_INDEX),
    )
}
for _name, _reduction in _IN_C.items():
    _in_c = partial(c_api, _name, _reduction, chips=on_a2_a3, **_options(_reduction.group))
    _in_c(sync=True)(_counted_in_c)
    _in_c()(_masked_in_c)


def _built_in(
    reduction: Reduction,
    call: Call,
    dst: UbPointer,
    src: UbPointer,
    repeat: RepeatCount,
    dst_repeat_stride: _Stride,
    src_block_stride: _Stride,
    src_repeat_stride: _Stride,
    mode: int = 0,
) -> Plan:
    """It reduces each repeat, block or pair. The mode of vcmax and vcmin is an Order_t."""
    if reduction.finds_extremes:
        reduction = reduction._replace(order=member(mode, ReduceOrder, f"{call.name}'s order"))
    elif mode:
        raise NotModelled(f"hcclsim does not model {call.name} with a mode other than 0")
    steps = repeat, dst_repeat_stride, src_block_stride, src_repeat_stride
    return _plan(call, reduction, dst, src, MASK_PLACEHOLDER, steps, is_set_mask=False)


_BUILT_IN = {"vcpadd": Reduction(Group.PAIR, ADD)} | {
    f"{prefix}{name}": Reduction(group, operation)
    for prefix, group in (("vc", Group.REPEAT), ("vcg", Group.BLOCK))
    for name, operation in (("add", ADD), ("max", MAX), ("min", MIN))
}
for _name, _reduction in _BUILT_IN.items():
    builtin(_name, _reduction, chips=on_a2_a3, **_options(_reduction.group))(_built_in)
