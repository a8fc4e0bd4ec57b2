"""Instructions that fill lanes: with a scalar, with their numbers, or with elements of a source."""

from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DATA_BLOCK, Array
from hcclsim._device.isa.table.forms import Form, Plan
from hcclsim._device.isa.table.rows import ascendc, forms_of
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local, pointer_kind
from hcclsim._device.isa.vector.execution import (
    Extent,
    Repeats,
    locate,
    map_lanes,
    require_apart,
    require_same_type,
    starter,
)
from hcclsim._device.isa.vector.forms import (
    REPEATS,
    BrcbRepeatParams,
    define_in_c,
    strides,
    vector,
    with_dst_strides,
)
from hcclsim._device.isa.vector.operands import Dense, Lanes
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._device.timing.costs import VectorCost
from hcclsim._engine.history import READ

_FILLS = Types("i16 u16 i32 u32 f16 bf16 f32", "int bool e4m3 e5m2 e8m0")
_INDICES = Types("i16 i32 f16 f32", "i8 i64")
_COST = VectorCost()


@vector(
    "Duplicate",
    "duplicate",
    with_dst_strides("dst_block_stride", "dst_repeat_stride"),
    True,
    types=_FILLS,
    cost=_COST,
)
def duplicate(auto_sync: bool, call: Call, dst: Local, scalar: float, extent: Extent) -> Plan:
    """Fill the lanes with `scalar`."""
    dtype, what = dst.dtype, f"{call.name}'s scalar"
    _FILLS.require(call, dtype)
    [target] = locate(call, extent, dst)

    def compute(call: Call, sources: list[Lanes], scalar: float) -> Lanes:
        return Lanes(np.full(target.shape, dtypes.scalar(scalar, dtype, what)))

    return map_lanes(call, _COST, compute, [target], auto_sync)


def _duplicate_in_c(
    call: Call, dst: Annotated[Pointer, pointer_kind(Space.UB)], value: float, extent: Extent
) -> Plan:
    return duplicate(False, call, dst, value, extent)


def _form_in_c() -> Form:
    return next(forms_of(_duplicate_in_c, decodes=True, types=_FILLS, cost=_COST))


define_in_c(
    "asc_duplicate", "On a UB pointer, it fills the lanes with `value`.", _form_in_c, ["dst"]
)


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


@ascendc("Brcb", decodes=True, types=_FILLS, cost=_COST)
def brcb(
    call: Call,
    dst: Local,
    src0: Local,
    repeat_times: Annotated[int, REPEATS],
    repeat_params: BrcbRepeatParams,
) -> Plan:
    """Each repeat takes 8 elements, and fills a 32-byte block with each."""
    dtype = require_same_type(call, dst, src0)
    _FILLS.require(call, dtype)
    per_block = DATA_BLOCK // dtype.sizeof()
    [target] = locate(call, Repeats(8 * per_block, repeat_times, strides(call, repeat_params)), dst)
    [source] = locate(call, 8 * repeat_times, src0, first=READ)
    start = starter(call, _COST, target)

    def run(call: Call, dst: Pointer, src: Pointer) -> None:
        if op := start(call):
            require_apart(call, target, dst, source, src)
            values, tags = source.load(op, src)
            tags = None if tags is None else tags.repeat(per_block).reshape(target.shape)
            target.store(op, dst, Lanes(values.repeat(per_block).reshape(target.shape), tags))

    return run
