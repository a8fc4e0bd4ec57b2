"""Pad and UnPad, which bring rows to whole 32-byte blocks and back."""

from dataclasses import dataclass

import numpy as np

from hcclsim._data.arithmetic import round_up
from hcclsim._data.chips import on_950
from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.dtypes import DATA_BLOCK, Array
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import require_same_type
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.lanes import constant, rearranged
from hcclsim._device.library.high_level.operation import (
    Scratch,
    ScratchSize,
    Work,
    cost_of,
    high_level,
)
from hcclsim._device.library.high_level.shapes.tilings import PadTiling, UnPadTiling
from hcclsim._device.machine.call import Call

_TYPES = Types("i16 u16 f16 i32 u32 f32")
_COST = cost_of(1)


@dataclass
class PadParams:
    """PadParams: how many columns to fill on each side, and with which whole number."""

    left_pad: int = 0
    right_pad: int = 0
    pad_value: int = 0

    _cpp = CppStruct(required=1)


@dataclass
class UnPadParams:
    """UnPadParams: how many columns to drop. As on the NPU, `left_pad` has no effect."""

    left_pad: int = 0
    right_pad: int = 0

    _cpp = CppStruct(required=1)


@high_level("Pad", types=_TYPES, cost=_COST)
def pad(
    call: Call,
    dst: Local,
    src: Local,
    pad_params: PadParams,
    shared_tmp_buffer: Scratch,
    tiling: PadTiling,
) -> None:
    """Widen rows to whole blocks. In rows that are so already, fill columns after the used ones."""
    dtype = require_same_type(call, dst, src)
    _TYPES.require(call, dtype)
    rows, width, used = tiling.src_height, tiling.src_width, tiling.src_ori_width
    left, right = pad_params.left_pad, pad_params.right_pad
    lanes = DATA_BLOCK // dtype.sizeof()
    padded = round_up(width, lanes)
    constraints = Constraints(call)
    constraints.require(rows and width, "tiling is empty", "fill it with PadTilingFunc")
    constraints.require_sizes(leftPad=left, rightPad=right)
    if padded == width:
        constraints.advise(
            not left,
            f"leftPad of {left} is ignored",
            "rows of whole blocks are filled on the right",
        )
        constraints.require(
            width - lanes <= used <= width - right,
            f"rightPad of {right} after {used} used columns is outside the last block of {width}",
            "only the last 32 bytes of a row can be filled",
        )
        left = 0
    else:
        used = width
        constraints.require(
            left + width + right == padded,
            f"rows of {width} columns are padded by {left} and {right}",
            f"the padding must bring them to the next whole block, which is {padded} columns",
        )
        constraints.require_whole_blocks("number of elements", rows * width, dtype)
    if constraints.are_broken:
        return

    def filled(source: Array, filler: Array | int) -> Array:
        result = np.empty((rows, padded), source.dtype)
        result[:, left : left + width] = source
        result[:, :left] = result[:, left + used : left + used + right] = filler
        return result

    work = Work(call, _COST, dtype, rows * padded)
    values, tags = work.read(src, width * rows)
    result = Lanes(
        filled(values.reshape(rows, width), constant(pad_params.pad_value, dtype).values),
        None if tags is None else filled(tags.reshape(rows, width), 0),
    )
    if padded != width and not on_950(call.core.chip):
        # The tiling splits the scratch in two, and of the second part a row's worth is used.
        second = tiling.tmp_buffer2_offset * dtype.sizeof()
        size = second + min(second, padded * DATA_BLOCK)
        work.use_scratch(shared_tmp_buffer, ScratchSize.exactly(size))
    work.write(dst, result)


@high_level("UnPad", types=_TYPES, cost=_COST)
def un_pad(
    call: Call,
    dst: Local,
    src: Local,
    un_pad_params: UnPadParams,
    shared_tmp_buffer: Scratch,
    tiling: UnPadTiling,
) -> None:
    """Drop the last columns of each row, and pack the rest together. It needs no scratch."""
    dtype = require_same_type(call, dst, src)
    _TYPES.require(call, dtype)
    rows, width, right = tiling.src_height, tiling.src_width, un_pad_params.right_pad
    constraints = Constraints(call)
    constraints.require(rows and width, "tiling is empty", "fill it with UnPadTilingFunc")
    constraints.require_whole_blocks("row length", width, dtype)
    problem, hint = f"rightPad is {right}", "it is at least one column, and less than 32 bytes"
    constraints.require(0 <= right < max(width, 1), problem, hint)
    if constraints.are_broken:
        return
    constraints.advise(0 < right * dtype.sizeof() < DATA_BLOCK, problem, hint)
    left = un_pad_params.left_pad
    constraints.advise(not left, f"leftPad of {left} is ignored", "only the right can be dropped")
    work = Work(call, _COST, dtype, rows * width)
    work.write(dst, rearranged(work.read(src, width - right, rows, width), np.ndarray.flatten))
