"""Select by a mask with an element for each lane, and DropOut."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.numerics.arithmetic import MUL
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.rows import F
from hcclsim._device.isa.table.types import Types, types
from hcclsim._device.isa.tensors import Local, LocalOfU
from hcclsim._device.isa.vector.execution import require_same_type
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.lanes import applied, computed, constant, rearranged
from hcclsim._device.library.high_level.operation import (
    Scratch,
    ScratchSize,
    Work,
    cost_of,
    high_level,
)
from hcclsim._device.library.high_level.parameters import LocalBytes
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._device.timing.costs import REPEAT_BYTES

_SELECT_TYPES = Types("f16 f32")
_MASK_TYPES = types("bool i8 u8 i16 u16 i32 u32")
_DROP_OUT_TYPES = Types("f16 f32", "bf16")
_COST = cost_of(3)
LEAST_FOR_SELECT, LEAST_FOR_DROP_OUT = 1024, 512
# DropOut's modes. With 0, it picks one by the shapes.
_PADDED_BYTES, _PACKED_BYTES, _PACKED_BITS, _PADDED_BITS = 1, 2, 3, 4


@dataclass
class SelectWithBytesMaskShapeInfo:
    """SelectWithBytesMaskShapeInfo: the rows, and their lengths in the source and the mask."""

    first_axis: int = 0
    src_last_axis: int = 0
    mask_last_axis: int = 0


@dataclass
class DropOutShapeInfo:
    """DropOutShapeInfo: the rows, and their lengths. That of the mask counts bytes."""

    first_axis: int = 0
    src_last_axis: int = 0
    mask_last_axis: int = 0


def _chosen(is_first: Lanes, first: Lanes, second: Lanes) -> Lanes:
    """What is not chosen may be uninitialised."""
    values, tags = np.where(is_first.values, first.values, second.values), None
    if first.tags is not None or second.tags is not None:
        of_each = (np.uint8(0) if each.tags is None else each.tags for each in (first, second))
        tags = np.where(is_first.values, *of_each)
    return computed(values, Lanes(values, tags), is_first)


def _spoil_mask(work: Work, mask: Pointer, length: int) -> None:
    hint = "the call packs a mask whose rows are padded; copy the mask again before each call"
    work.spoil(mask, length, "its mask", hint)


def _select_forms(body: F) -> F:
    row = partial(
        high_level,
        cpp=Cpp("typename T, typename U, bool is_reuse_mask = true"),
        types=_SELECT_TYPES,
        cost=_COST,
    )
    for name, python_name in (
        ("Select", "select"),
        ("SelectWithBytesMask", "select_with_bytes_mask"),
    ):
        row(name, python_name, kinds={"src0": Local, "src1": float})(body)
        row(name, python_name, kinds={"src0": float, "src1": Local})(body)
    return body


@_select_forms
def select_with_bytes_mask(
    call: Call,
    dst: Local,
    src0: Pointer | float,
    src1: Pointer | float,
    mask: LocalOfU,
    shared_tmp_buffer: Scratch,
    info: SelectWithBytesMaskShapeInfo,
    *,
    is_reuse_mask: bool = True,
) -> None:
    """With a shape, `src0` where an element of the mask is 0, and else `src1`. One is a scalar."""
    [src] = [each for each in (src0, src1) if isinstance(each, Pointer)]
    dtype = require_same_type(call, dst, src)
    _SELECT_TYPES.require(call, dtype)
    if mask.dtype not in _MASK_TYPES:
        raise UsageError(f"{call.name}'s mask must hold integers or bools, not {mask.dtype}")
    rows, width, mask_width = info.first_axis, info.src_last_axis, info.mask_last_axis
    constraints = Constraints(call)
    constraints.require_sizes(firstAxis=rows, srcLastAxis=width)
    constraints.require_whole_blocks("srcLastAxis", width, dtype)
    constraints.require_whole_blocks("maskLastAxis", mask_width, mask.dtype)
    constraints.require(
        mask_width >= width and not mask_width % 16,
        f"maskLastAxis is {mask_width}, and srcLastAxis is {width}",
        "the mask's rows are multiples of 16 elements, and at least as long as the source's",
    )
    if constraints.are_broken or not (count := rows * width):
        return
    work = Work(call, _COST, dtype, count)
    flags = work.read(mask, width, rows, mask_width)
    first, second = (
        work.read(each, width, rows, width) if isinstance(each, Pointer) else constant(each, dtype)
        for each in (src0, src1)
    )
    result = _chosen(Lanes(flags.values == 0, flags.tags), first, second)
    if not on_950(call.core.chip):
        packed = count * mask.dtype.sizeof() if mask_width != width else 0
        copy = 0 if is_reuse_mask else round_up(packed, DATA_BLOCK)
        most = REPEAT_BYTES + 2 * round_up(count, DATA_BLOCK)  # The mask is compared as halves.
        size = ScratchSize(copy + most, copy + min(most, LEAST_FOR_SELECT))
        result = rearranged(result, np.copy)
        work.use_scratch(shared_tmp_buffer, size)
        if packed and is_reuse_mask:
            _spoil_mask(work, mask, packed)
    work.write(dst, result)


def _mode_by_shapes(width: int, mask_width: int) -> int:
    if width <= mask_width:
        return _PACKED_BYTES if width == mask_width else _PADDED_BYTES
    return _PACKED_BITS if width == 8 * mask_width else _PADDED_BITS


def _drop_out_scratch(dtype: DataType, count: int, is_bits: bool, is_ready: bool) -> ScratchSize:
    """Bits need a repeat of zeros, unless the caller has set them up. Bytes are cast to dtype."""
    if is_bits:
        return ScratchSize.exactly(0 if is_ready else REPEAT_BYTES)
    most = round_up(count, DATA_BLOCK) * (2 if dtype.bits == 16 else 6)
    return ScratchSize(most, min(most, LEAST_FOR_DROP_OUT))


@high_level(
    "DropOut",
    cpp=Cpp("typename T, bool is_init_bit_mode = false, uint32_t drop_out_mode = 0"),
    types=_DROP_OUT_TYPES,
    cost=_COST,
)
def drop_out(
    call: Call,
    dst: Local,
    src: Local,
    mask: LocalBytes,
    shared_tmp_buffer: Scratch,
    keep_prob: float,
    info: DropOutShapeInfo,
    *,
    is_init_bit_mode: bool = False,
    drop_out_mode: int = 0,
) -> None:
    """`src` divided by `keep_prob` where the mask has a 1, as a byte or a bit, and else 0."""
    dtype = require_same_type(call, dst, src)
    _DROP_OUT_TYPES.require(call, dtype)
    if mask.dtype.bits != 8:
        raise UsageError(f"DropOut's mask must hold uint8, not {mask.dtype}")
    rows, width, mask_width = info.first_axis, info.src_last_axis, info.mask_last_axis
    mode = integer(drop_out_mode, "DropOut's mode", 0, 4) or _mode_by_shapes(width, mask_width)
    is_bits, is_padded = mode >= _PACKED_BITS, mode in (_PADDED_BYTES, _PADDED_BITS)
    used = ceil_div(width, 8) if is_bits else width
    constraints, is_950 = Constraints(call), on_950(call.core.chip)
    constraints.require_sizes(firstAxis=rows, srcLastAxis=width, maskLastAxis=mask_width)
    constraints.require(0 < keep_prob <= 1, f"keepProb is {keep_prob}", "it lies between 0 and 1")
    if is_padded and rows > 1:
        constraints.require_whole_blocks("maskLastAxis", mask_width, mask.dtype)
        constraints.require(
            used <= mask_width and not width % (16 if is_bits else 2),
            f"rows of {width} elements use {used} of the {mask_width} bytes in a row of the mask",
            "a padded mask has an even number of used bytes in each row",
        )
    if constraints.are_broken or not (count := rows * width):
        return

    work = Work(call, _COST, dtype, count)
    source = work.read(src, count)
    if is_padded:
        flags = rearranged(work.read(mask, used, rows, mask_width), np.ndarray.flatten)
    else:
        flags = work.read(mask, ceil_div(count, 8) if is_bits else count)
    if is_bits:
        bits = np.unpackbits(flags.values.view(np.uint8), count=count, bitorder="little")
        flags = Lanes(bits, None if flags.tags is None else flags.tags.repeat(8)[:count])
    if is_bits or is_950:
        kept = _chosen(Lanes(flags.values != 0, flags.tags), source, constant(0, dtype))
    else:
        kept = applied(
            call, MUL, dtype, source, Lanes(flags.values.astype(dtype.numpy), flags.tags)
        )
    result = applied(call, MUL, dtype, kept, constant(1 / keep_prob, dtype))
    if not is_950:
        size = _drop_out_scratch(dtype, count, is_bits, is_init_bit_mode)
        work.use_scratch(shared_tmp_buffer, size)
        if is_padded and rows > 1:
            _spoil_mask(work, mask, rows * used)
    work.write(dst, result)
