"""GatherMask, which packs chosen lanes together."""

from dataclasses import dataclass
from enum import IntEnum
from functools import partial

import numpy as np

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.chips import on_a2_a3
from hcclsim._data.dtypes import DATA_BLOCK, Array
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import Count
from hcclsim._device.isa.table.rows import ascendc, c_api
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.table.widths import UINT8, UINT16
from hcclsim._device.isa.tensors import Local, LocalOfU
from hcclsim._device.isa.vector.execution import (
    in_range,
    require_room,
    require_same_type,
    require_ub,
    starter,
)
from hcclsim._device.isa.vector.mask import MaskRegister
from hcclsim._device.isa.vector.operands import Dense, Lanes, Stride, Strided, load_bits
from hcclsim._device.isa.vector.pointers import UbPointer
from hcclsim._device.isa.vector.results import Result, ResultRegister, leave_result
from hcclsim._device.isa.vector.scattered import first_overwritten, report_overwritten
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._device.timing.costs import REPEAT_BYTES, VectorCost, VectorRate
from hcclsim._engine.history import READ

_TYPES = Types("i16 u16 i32 u32 f16 bf16 f32", "i8 u8")
_C_TYPES = Types("u16 u32")
_COST = VectorCost(VectorRate(2))
# The built-in patterns. (1, 4) keeps lane 1 of every 4.
_PATTERNS = {1: (0, 2), 2: (1, 2), 3: (0, 4), 4: (1, 4), 5: (2, 4), 6: (3, 4), 7: (0, 1)}
_FIELD_LIMITS = UINT8, UINT16, UINT16, UINT8  # For the fields of GatherMaskParams, in order.
_MAX_LANES = 1 << 24  # Only repeats that read the same bytes many times over can have more.


class GatherMaskMode(IntEnum):
    """GatherMaskMode, a template argument of GatherMask that is reserved and has no effect."""

    VERSION_V1 = 0
    VERSION_V2 = 1


@dataclass
class GatherMaskParams:
    """GatherMaskParams. Strides are in 32-byte blocks."""

    src0_block_stride: int = 1
    repeat_times: int = 0
    src0_repeat_stride: int = 8
    src1_repeat_stride: int = 8


_row = partial(ascendc, "GatherMask", types=_TYPES, cost=_COST)
_MODE = "GatherMaskMode mode = GatherMaskMode::VERSION_V2"


@_row(
    kinds={"src1_pattern": LocalOfU}, cpp=Cpp(f"typename T, typename U, {_MODE}", out="uint64_t&")
)
@_row(kinds={"src1_pattern": int}, cpp=Cpp(f"typename T, {_MODE}", out="uint64_t&"))
def gather_mask(
    call: Call,
    dst: Local,
    src0: Local,
    src1_pattern: Pointer | int,
    reduce_mode: bool,
    mask: int,
    params: GatherMaskParams,
    *,
    mode: GatherMaskMode = GatherMaskMode.VERSION_V2,
) -> int:
    """Pack the elements whose bit in the pattern is 1. It returns rsvdCnt, their number.

    The pattern is a tensor of bits, or 1 to 7. With `reduce_mode`, a repeat has `mask` elements.
    """
    _TYPES.require(call, dst.dtype)
    lanes = in_range(call, "mask", mask, 2**32 - 1) if reduce_mode else None
    register = call.core.extension(MaskRegister)
    register.counter_set_by = None
    if on_a2_a3(call.core.chip):
        register.words = mask % 2**32, 0
    return _pack(call, dst, src0, src1_pattern, lanes, params)


_in_c = partial(c_api, "asc_reduce", chips=on_a2_a3, vector_only=True, types=_C_TYPES, cost=_COST)


@_in_c(sync=True)
def pack_in_c(call: Call, dst: UbPointer, src0: UbPointer, src1: UbPointer, count: Count) -> None:
    """Pack the elements of src0 whose bit in src1 is 1. asc_get_rsvd_count gives their number."""
    _C_TYPES.require(call, dst.dtype)
    call.core.extension(MaskRegister).reset()
    _pack(call, dst, src0, src1, count, GatherMaskParams(repeat_times=1), auto_sync=False)


@_in_c()
def pack_repeats_in_c(
    call: Call,
    dst: UbPointer,
    src0: UbPointer,
    src1: UbPointer | None,
    repeat: int,
    src0_block_stride: int,
    pattern_mode: int,
    src0_repeat_stride: int,
    src1_repeat_stride: int,
) -> None:
    _C_TYPES.require(call, dst.dtype)
    register, pattern = call.core.extension(MaskRegister), pattern_mode or src1
    if pattern is None:
        raise UsageError(f"{call.name} needs src1, or a pattern_mode from 1 to 7")
    lanes = register.words[0] if register.counter_set_by else None
    params = GatherMaskParams(src0_block_stride, repeat, src0_repeat_stride, src1_repeat_stride)
    _pack(call, dst, src0, pattern, lanes, params, auto_sync=False)


def _pack(
    call: Call,
    dst: Pointer,
    src: Pointer,
    pattern: Pointer | int,
    lanes: int | None,
    params: GatherMaskParams,
    auto_sync: bool = True,
) -> int:
    """A repeat has `lanes` elements in counter mode, and otherwise 256 bytes."""
    block, repeats, repeat, pattern_stride = (
        in_range(call, name, integer(value, f"{call.name}'s {name}"), high)
        for (name, value), high in zip(vars(params).items(), _FIELD_LIMITS, strict=True)
    )
    dtype = require_same_type(call, dst, src)
    require_ub(call, dst, src)
    full = REPEAT_BYTES // dtype.sizeof()
    lanes = full if lanes is None else lanes
    if repeats * lanes > _MAX_LANES:
        raise UsageError(
            f"{call.name} is given {repeats} repeats of {lanes} lanes, and hcclsim takes "
            f"{_MAX_LANES} in all; check the mask and repeat_times"
        )
    work = Dense(dtype, repeats * ceil_div(lanes, full) * full)
    if not (op := starter(call, _COST, work, auto_sync)(call)):
        return 0
    keeps = _kept_lanes(call, op, pattern, repeats, lanes, pattern_stride)
    count = _move_kept(call, op, dst, src, keeps, Stride(block, repeat))
    leave_result(call, ResultRegister.KEPT, Result(op, dtype, lambda: count))
    return count


def _kept_lanes(
    call: Call, op: Operation, pattern: Pointer | int, repeats: int, lanes: int, stride: int
) -> Array:
    if not isinstance(pattern, Pointer):
        first, step = _PATTERNS.get(in_range(call, "src1_pattern", pattern, 7, 1), (0, 1))
        return np.broadcast_to(np.arange(lanes) % step == first, (repeats, lanes))
    require_ub(call, pattern)
    numbers = np.arange(repeats)[:, None] * stride * DATA_BLOCK * 8 + np.arange(lanes)
    keeps, spoilt = load_bits(op, pattern, numbers)
    if spoilt is not None:
        op.require_clean(Region(spoilt, spoilt), "steer a count")
    return keeps


def _move_kept(
    call: Call, op: Operation, dst: Pointer, src: Pointer, keeps: Array, stride: Stride
) -> int:
    # Hardware does not use the lanes that no repeat keeps, so they may lie beyond the buffer.
    is_used = np.asarray(keeps.any(0))
    if not is_used.any():
        return 0
    source = Strided(src.dtype, is_used, len(keeps), stride)
    require_room(call, READ, src, source.length)
    values, tags = source.load(op, src)
    chosen = keeps[:, is_used]
    target = Dense(dst.dtype, int(np.count_nonzero(chosen)))
    if -target.length < dst.offset - src.offset < source.length:
        _require_read_first(call, dst, src, source, keeps)
    target.store(op, dst, Lanes(values[chosen], None if tags is None else tags[chosen]))
    return target.count


def _require_read_first(
    call: Call, dst: Pointer, src: Pointer, source: Strided, keeps: Array
) -> None:
    """The source is read 256 bytes at a time, so packing in place is safe."""
    size = src.dtype.sizeof()
    full = REPEAT_BYTES // size
    repeat, lane = np.nonzero(keeps)
    steps = repeat * ceil_div(keeps.shape[1], full) + lane // full
    read = source.offsets[:, ::size][keeps[:, source.active]] + src.offset
    written = np.arange(read.size) * size + dst.offset
    if (lost := first_overwritten(written, steps, read, steps)) is not None:
        report_overwritten(call, dst, lost)
