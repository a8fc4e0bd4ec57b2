"""Instructions that fill lanes: with a scalar, with their numbers, or with elements of a source."""

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950, on_a2_a3
from hcclsim._data.dtypes import DATA_BLOCK, Array
from hcclsim._device.isa.table.forms import Plan
from hcclsim._device.isa.table.rows import ascendc, c_api
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import (
    AUTO_SYNC,
    NO_AUTO_SYNC,
    Extent,
    Repeats,
    locate,
    map_lanes,
    require_apart,
    require_count_form,
    require_same_type,
    require_ub,
    starter,
)
from hcclsim._device.isa.vector.forms import (
    RepeatCount,
    counted,
    define_body_in_c,
    vector,
    with_dst_strides,
)
from hcclsim._device.isa.vector.operands import Dense, Element, Lanes, spread_tags
from hcclsim._device.isa.vector.pointers import UbPointer
from hcclsim._device.isa.vector.repeat_params import BrcbRepeatParams, strides
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._device.timing.costs import VectorCost
from hcclsim._engine.history import READ

_FILLS = Types("i16 u16 i32 u32 f16 bf16 f32", "int bool e4m3 e5m2 e8m0")
_INDICES = Types("i16 i32 f16 f32", "i8 i64")
_COST = VectorCost()


@vector(
    "Duplicate",
    "duplicate",
    with_dst_strides("dst_block_stride", "dst_repeat_stride"),
    AUTO_SYNC,
    types=_FILLS,
    cost=_COST,
)
def duplicate(auto_sync: bool, call: Call, dst: Local, scalar: float, extent: Extent) -> Plan:
    """Fill the lanes with `scalar`."""
    dtype, what = dst.dtype, f"{call.name}'s scalar"
    _FILLS.require(call, dtype)
    require_count_form(call, dtype, extent)
    [target] = locate(call, extent, dst)

    def compute(call: Call, sources: list[Lanes], scalar: float) -> Lanes:
        return Lanes(np.full(target.shape, dtypes.scalar(scalar, dtype, what)))

    return map_lanes(call, _COST, compute, [target], auto_sync)


@counted("Duplicate", "duplicate", chips=on_950, types=_FILLS, cost=_COST)
def duplicate_element(call: Call, dst: Local, src: Local, extent: Extent) -> Plan:
    """On the 950, the first element of `src` can stand for the scalar."""
    dtype = require_same_type(call, dst, src)
    _FILLS.require(call, dtype)
    require_ub(call, src)
    [target], source = locate(call, extent, dst), Element(dtype)
    start = starter(call, _COST, target)

    def run(call: Call, dst: Pointer, src: Pointer) -> None:
        if op := start(call):
            values, tags = source.load(op, src)
            target.store(op, dst, spread_tags(np.full(target.shape, values), tags))

    return run


def _duplicate_in_c(call: Call, dst: UbPointer, value: float, extent: Extent) -> Plan:
    """Fill the lanes with `value`."""
    return duplicate(NO_AUTO_SYNC, call, dst, value, extent)


define_body_in_c("asc_duplicate", _duplicate_in_c, ["dst"], types=_FILLS, cost=_COST)


@vector(
    "CreateVecIndex",
    "create_vec_index",
    with_dst_strides("dst_blk_stride", "dst_rep_stride"),
    types=_INDICES,
    cost=_COST,
)
def create_index(call: Call, dst: Local, first_value: float, extent: Extent) -> Plan:
    """Number the lanes from `first_value`. A masked-off lane still uses up its number."""
    dtype, what = dst.dtype, f"{call.name}'s first value"
    _INDICES.require(call, dtype)
    require_count_form(call, dtype, extent)
    [target] = locate(call, extent, dst)
    numbers: Array
    if isinstance(target, Dense):
        numbers = np.arange(target.count)
    else:
        numbers = np.arange(target.repeats * target.active.size).reshape(-1, target.active.size)
        numbers = numbers[:, target.active]

    def compute(call: Call, sources: list[Lanes], first: float) -> Lanes:
        return Lanes((dtypes.scalar(first, dtype, what).item() + numbers).astype(dtype.numpy))

    return map_lanes(call, _COST, compute, [target])


@ascendc("Brcb", "brcb", AUTO_SYNC, decodes=True, types=_FILLS, cost=_COST)
def brcb(
    auto_sync: bool,
    call: Call,
    dst: Local,
    src0: Local,
    repeat_times: RepeatCount,
    repeat_params: BrcbRepeatParams,
) -> Plan:
    """Each repeat takes 8 elements, and fills a 32-byte block with each."""
    dtype = require_same_type(call, dst, src0)
    _FILLS.require(call, dtype)
    per_block = DATA_BLOCK // dtype.sizeof()
    [target] = locate(call, Repeats(8 * per_block, repeat_times, strides(call, repeat_params)), dst)
    [source] = locate(call, 8 * repeat_times, src0, first=READ)
    start = starter(call, _COST, target, auto_sync)

    def run(call: Call, dst: Pointer, src: Pointer) -> None:
        if op := start(call):
            require_apart(call, target, dst, source, src)
            values, tags = source.load(op, src)
            tags = None if tags is None else tags.repeat(per_block).reshape(target.shape)
            target.store(op, dst, Lanes(values.repeat(per_block).reshape(target.shape), tags))

    return run


@c_api(
    "asc_brcb", sync=True, decodes=True, chips=on_a2_a3, vector_only=True, types=_FILLS, cost=_COST
)
def _brcb_in_c(
    call: Call,
    dst: UbPointer,
    src: UbPointer,
    dst_block_stride: int,
    dst_repeat_stride: int,
    repeat: RepeatCount,
) -> Plan:
    """Each repeat takes 8 elements, and fills a 32-byte block with each."""
    return brcb(
        NO_AUTO_SYNC, call, dst, src, repeat, BrcbRepeatParams(dst_block_stride, dst_repeat_stride)
    )
