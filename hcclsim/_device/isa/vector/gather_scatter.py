"""Gather, Gatherb and Scatter, which take an offset in bytes for each element or block."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950, on_a2_a3
from hcclsim._data.dtypes import DATA_BLOCK, Array, Bytes
from hcclsim._data.usage import integer
from hcclsim._device.isa.table.forms import Form, Plan
from hcclsim._device.isa.table.kinds import Count, Parameter, whole
from hcclsim._device.isa.table.rows import ascendc, c_api
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.table.widths import UINT8, UINT16
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import (
    MAX_REPEATS,
    Extent,
    in_range,
    locate,
    require_room,
    require_same_type,
    require_ub,
    starter,
)
from hcclsim._device.isa.vector.forms import (
    REPEATS,
    RepeatCount,
    Stepping,
    count_form,
    field_kind,
    masked_form,
    vector_row,
)
from hcclsim._device.isa.vector.mask import MASK_PLACEHOLDER, plan_with_count, plan_with_mask
from hcclsim._device.isa.vector.operands import (
    Dense,
    Lanes,
    Layout,
    Stride,
    Strided,
    decode,
    encode,
)
from hcclsim._device.isa.vector.pointers import UbPointer, Uint32Pointer, Uint32s, require_type
from hcclsim._device.isa.vector.scattered import Scattered, report_shared
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Region, merged_tags
from hcclsim._device.timing.costs import REPEAT_BYTES, VectorCost, VectorRate
from hcclsim._engine.history import READ, WRITE, Mode
from hcclsim._rules.movement import BAD_VECTOR_PARAMS
from hcclsim._rules.rearranging import BAD_OFFSETS

_GATHER_TYPES = Types("i16 u16 i32 u32 f16 bf16 f32", "i8 u8 i64 u64")
_BLOCK_TYPES = Types("u16 u32", "int f16 bf16 f32")
_SCATTER_TYPES = Types("", "int f16 bf16 f32")
_GATHER_COST = VectorCost(VectorRate(13))  # For 64 offsets, which is five elements a cycle.
_SCATTER_COST = _GATHER_COST._replace(is_documented=False)
_BLOCK_COST = VectorCost(VectorRate(3))
_BLOCKS = REPEAT_BYTES // DATA_BLOCK
_NARROW_INDEXES = 2**16  # The 950 numbers elements of 8 or 16 bits with 16 bits.

_Base = Annotated[int, whole(0, 2**32 - 1)]


def _forms(stride: str, high: int, form: Form) -> list[Form]:
    """Only the operand that is taken in order has a stride, and there is no isSetMask."""
    parameters = Parameter("repeat_time", REPEATS), Parameter(stride, field_kind(high))
    stepping = Stepping(parameters, lambda call, times, step: (times, (Stride(1, step),)))
    return [count_form(form, "typename T"), masked_form(form, stepping, "typename T")]


def _layouts(call: Call, extent: Extent, in_order: Pointer, mode: Mode) -> tuple[Layout, Layout]:
    """The layouts of the operand that is taken in order, and of the offsets, which have no gaps."""
    if in_order.dtype.bits == 8 and not isinstance(extent, int):
        call.require_chip(lambda chip: False, f"{call.name} of {in_order.dtype} with a mask")
    [layout] = locate(call, extent, in_order, first=mode)
    if isinstance(layout, Dense):
        return layout, Dense(dtypes.uint32, layout.count)
    stride = Stride(1, layout.active.size * dtypes.uint32.sizeof() // DATA_BLOCK)
    return layout, Strided(dtypes.uint32, layout.active, layout.repeats, stride)


def _load_offsets(call: Call, op: Operation, layout: Layout, pointer: Pointer, unit: int) -> Lanes:
    """A poisoned offset is reported, and then counts as 0."""
    values, tags = layout.load(op, pointer)
    offsets = values.astype(np.int64).ravel()
    if tags is not None:
        op.require_clean(encode(Lanes(values, tags), dtypes.uint32), "are used as offsets")
        tags = tags.ravel()
        offsets[tags != 0] = 0
    hint = f"offsets count bytes: multiply each index by {unit}"
    _refuse_offsets(call, offsets, offsets % unit != 0, f"is not a multiple of {unit}", hint)
    if unit <= 2 and on_950(call.core.chip):
        limit, hint = _NARROW_INDEXES * unit, "move the base address, and use smaller offsets"
        _refuse_offsets(call, offsets, offsets >= limit, f"is not below {limit}", hint)
    return Lanes(offsets, tags)


def _refuse_offsets(call: Call, offsets: Array, is_bad: Array, fault: str, hint: str) -> None:
    if is_bad.any():
        at = int(is_bad.argmax())
        call.report(BAD_OFFSETS, f"{call.name}'s offset {at} is {offsets[at]}, which {fault}", hint)


def _require_aligned_base(call: Call, base: int, size: int) -> None:
    if base % size:
        message = f"{call.name}'s base address is {base}, which is not a multiple of {size}"
        call.report(BAD_OFFSETS, message, f"it counts bytes: multiply the index by {size}")


def _require_apart(
    call: Call, pieces: Scattered, base: Pointer, layout: Layout, other: Pointer
) -> None:
    """No byte may belong both to one of the pieces and to the operand that is taken in order."""
    starts = pieces.offsets + (base.offset - other.offset)
    if not -pieces.length < base.offset - other.offset < layout.length:
        return
    if isinstance(layout, Strided):
        shared = starts[np.isin(starts, layout.offsets)]
    else:
        shared = starts[(starts >= 0) & (starts < layout.length)]
    if shared.size:
        start = other.offset + int(shared[0])
        report_shared(call, "source", other, start, start + pieces.size)


def _gather(
    call: Call,
    op: Operation,
    dst: Pointer,
    target: Layout,
    src: Pointer,
    pieces: Scattered,
    offset_tags: Bytes | None,
) -> None:
    """Move the pieces of `src` to the lanes of `dst`. A poisoned offset poisons its piece."""
    data, tags = pieces.read(op, src)
    if offset_tags is not None:
        tags = merged_tags([tags, offset_tags[:, None].repeat(pieces.size, 1)])
    _require_apart(call, pieces, src, target, dst)
    shape = *target.shape[:-1], -1
    value = Region(data.reshape(shape), None if tags is None else tags.reshape(shape))
    target.store(op, dst, decode(value, target.dtype))


def _plan_gather(
    call: Call,
    extent: Extent,
    dst: Pointer,
    src: Pointer,
    src_offset: Pointer,
    base: int = 0,
    auto_sync: bool = True,
) -> Plan:
    dtype = require_same_type(call, dst, src)
    require_ub(call, src)
    require_type(call, "src_offset", src_offset, dtypes.uint32)
    _GATHER_TYPES.require(call, dtype)
    size = dtype.sizeof()
    _require_aligned_base(call, base, size)
    target, offset_layout = _layouts(call, extent, dst, WRITE)
    require_room(call, READ, src_offset, offset_layout.length)
    start = starter(call, _GATHER_COST, Dense(dtypes.uint32, int(np.prod(target.shape))), auto_sync)

    def run(call: Call, dst: Pointer, src: Pointer, src_offset: Pointer) -> None:
        if op := start(call):
            offsets = _load_offsets(call, op, offset_layout, src_offset, size)
            _gather(
                call, op, dst, target, src, Scattered(offsets.values + base, size), offsets.tags
            )

    return run


@vector_row(
    "Gather",
    "gather",
    partial(_forms, "dst_rep_stride", UINT16),
    vector_only=True,
    types=_GATHER_TYPES,
    cost=_GATHER_COST,
)
def gather(
    call: Call, dst: Local, src: Local, src_offset: Uint32s, src_base_addr: _Base, extent: Extent
) -> Plan:
    """Element i comes from `src_base_addr + src_offset[i]` bytes after the start of src."""
    most = (MAX_REPEATS + 1) * REPEAT_BYTES // dst.dtype.sizeof() - 1
    if isinstance(extent, int) and extent > most and on_a2_a3(call.core.chip):
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name}'s count is {extent}, but its repeats can cover only {most} elements",
            hint="split the work into several calls",
        )
    return _plan_gather(call, extent, dst, src, src_offset, src_base_addr)


_in_c = partial(c_api, sync=True, decodes=True, chips=on_a2_a3, vector_only=True)


@_in_c("asc_gather", types=_GATHER_TYPES, cost=_GATHER_COST)
def gather_in_c(
    call: Call, dst: UbPointer, src: UbPointer, src_offset: Uint32Pointer, count: Count
) -> Plan:
    """In memory, element i comes from `src_offset[i]` bytes after src."""
    plan_for = partial(_plan_gather, dst=dst, src=src, src_offset=src_offset, auto_sync=False)
    return plan_with_count(call, plan_for, count)


@_in_c("asc_gather", sync=False, types=_GATHER_TYPES, cost=_GATHER_COST)
def gather_repeats_in_c(
    call: Call,
    dst: UbPointer,
    src: UbPointer,
    src_offset: Uint32Pointer,
    dst_repeat_stride: Annotated[int, field_kind(UINT16)],
    repeat: RepeatCount,
) -> Plan:
    plan_for = partial(_plan_gather, dst=dst, src=src, src_offset=src_offset, auto_sync=False)
    strides = (Stride(1, dst_repeat_stride),)
    return plan_with_mask(call, plan_for, MASK_PLACEHOLDER, repeat, strides, is_set_mask=False)


@dataclass
class GatherRepeatParams:
    """GatherRepeatParams. In 32-byte blocks: from block to block, and from repeat to repeat."""

    dst_blk_stride: int = 1
    dst_rep_stride: int = 8


@ascendc("Gatherb", decodes=True, vector_only=True, types=_BLOCK_TYPES, cost=_BLOCK_COST)
def gatherb(
    call: Call,
    dst: Local,
    src: Local,
    offset: Uint32s,
    repeat_time: RepeatCount,
    repeat_params: GatherRepeatParams,
) -> Plan:
    """Each repeat fetches eight 32-byte blocks, block i from `offset[i]` bytes after src."""
    block, repeat = (
        in_range(call, name, integer(value, f"{call.name}'s {name}"), high)
        for (name, value), high in zip(vars(repeat_params).items(), (UINT8, UINT16), strict=True)
    )
    return _plan_blocks(call, dst, src, offset, repeat_time, Stride(block, repeat))


@_in_c("asc_gather_datablock", types=_BLOCK_TYPES, cost=_BLOCK_COST)
def gather_blocks_in_c(
    call: Call,
    dst: UbPointer,
    src: UbPointer,
    src_offset: Uint32Pointer,
    dst_repeat_stride: Annotated[int, field_kind(UINT16)],
    dst_block_stride: Annotated[int, field_kind(UINT8)],
    repeat: RepeatCount,
) -> Plan:
    """In memory, each repeat fetches eight blocks, block i from `src_offset[i]` bytes after src."""
    stride = Stride(dst_block_stride, dst_repeat_stride)
    return _plan_blocks(call, dst, src, src_offset, repeat, stride, auto_sync=False)


def _plan_blocks(
    call: Call,
    dst: Pointer,
    src: Pointer,
    offset: Pointer,
    repeats: int,
    stride: Stride,
    auto_sync: bool = True,
) -> Plan:
    _BLOCK_TYPES.require(call, require_same_type(call, dst, src))
    require_ub(call, dst, src)
    require_type(call, "offset", offset, dtypes.uint32)
    if on_a2_a3(call.core.chip):
        stride = stride._replace(block=stride.block or 1)
    target = Strided(dtypes.uint8, np.ones(REPEAT_BYTES, bool), repeats, stride)
    require_room(call, WRITE, dst, target.length)
    offset_layout = Dense(dtypes.uint32, repeats * _BLOCKS)
    start = starter(call, _BLOCK_COST, target, auto_sync)

    def run(call: Call, dst: Pointer, src: Pointer, offset: Pointer) -> None:
        if op := start(call):
            offsets = _load_offsets(call, op, offset_layout, offset, DATA_BLOCK)
            _gather(call, op, dst, target, src, Scattered(offsets.values, DATA_BLOCK), offsets.tags)

    return run


@vector_row(
    "Scatter",
    "scatter",
    partial(_forms, "src_rep_stride", UINT8),
    chips=on_950,
    vector_only=True,
    types=_SCATTER_TYPES,
    cost=_SCATTER_COST,
)
def scatter(
    call: Call, dst: Local, src: Local, dst_offset: Uint32s, dst_base_addr: _Base, extent: Extent
) -> Plan:
    """Element i goes to `dst_base_addr + dst_offset[i]` bytes after the start of dst."""
    dtype = require_same_type(call, dst, src)
    require_ub(call, dst)
    require_type(call, "dst_offset", dst_offset, dtypes.uint32)
    _SCATTER_TYPES.require(call, dtype)
    size = dtype.sizeof()
    _require_aligned_base(call, dst_base_addr, size)
    source, offset_layout = _layouts(call, extent, src, READ)
    require_room(call, READ, dst_offset, offset_layout.length)
    start = starter(call, _SCATTER_COST, Dense(dtypes.uint32, int(np.prod(source.shape))))

    def run(call: Call, dst: Pointer, src: Pointer, dst_offset: Pointer) -> None:
        if not (op := start(call)):
            return
        offsets, spoilt = _load_offsets(call, op, offset_layout, dst_offset, size)
        if spoilt is None:
            _require_distinct(call, offsets)
        data, tags = encode(source.load(op, src), dtype)
        pieces = Scattered(offsets + dst_base_addr, size)
        _require_apart(call, pieces, dst, source, src)
        tags = None if tags is None else tags.reshape(-1, size)
        pieces.write(op, dst, Region(data.reshape(-1, size), tags))

    return run


def _require_distinct(call: Call, offsets: Array) -> None:
    is_repeated = np.ones(offsets.size, bool)
    is_repeated[np.unique(offsets, return_index=True)[1]] = False
    hint = "which element lands there is undefined; give each a place of its own"
    _refuse_offsets(call, offsets, is_repeated, "repeats an earlier one", hint)
