"""DataCopy of slices, and from NZ in UB to ND in GM. The library makes both of plain copies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np

from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.usage import UsageError, instance, integer
from hcclsim._device.isa.copy import copies
from hcclsim._device.isa.copy.ascendc import Source, Target, target_of
from hcclsim._device.isa.copy.copies import MAX_BURSTS, Bursts, in_range
from hcclsim._device.isa.table.kinds import Kind, whole
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Tensor, pointer_of
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Space
from hcclsim._rules.job import UNSUPPORTED
from hcclsim._rules.movement import BAD_COPY_PARAMS

_SLICE_TYPES = Types("i8 u8 i16 u16 i32 u32 f16 bf16 f32", "bool hif8 e4m3 e5m2 e8m0 i64 u64 f64")
_NZ_TYPES = Types("i16 u16 i32 u32 f16 bf16 f32", "bool i8 u8 hif8 e4m3 e5m2 e8m0 i64 u64 f64")
_MAX_AXES = 8
_MAX_LINES = 1536  # The library lists the lines of a slice in an array of this size.
_FRACTAL = 16


@dataclass
class SliceInfo:
    """SliceInfo: the part of one axis from `start_index` to `end_index`, both included.

    `stride` is the gap in elements. `burst_len` is in 32-byte blocks on the first axis, which is
    the innermost, and 1 on the others. If `shape_value` is 0, the tensor's ShapeInfo gives it.
    """

    start_index: int = 0
    end_index: int = DATA_BLOCK - 1
    stride: int = 0
    burst_len: int = DATA_BLOCK
    shape_value: int = 0

    _cpp = CppStruct(required=4)


def _slices(call: Call, name: str, given: Any) -> list[SliceInfo]:
    what = f"each of {call.name}'s {name}"
    if not isinstance(given, Sequence):
        raise UsageError(f"{call.name}'s {name} must be a list with a SliceInfo for each axis")
    checked = []
    for each in given:
        fields = vars(instance(each, SliceInfo, what)).items()
        numbers = [integer(value, f"{call.name}'s {field}", 0) for field, value in fields]
        checked.append(SliceInfo(*numbers))
    return checked


_Slices = Annotated[list[SliceInfo], Kind((list, tuple), "Sequence[SliceInfo]", check=_slices)]


class _Lines(NamedTuple):
    """A slice, as lines along its first axis, each of which has the same bursts."""

    starts: list[int]  # in bytes
    bursts: int
    length: int
    pitch: int


@ascendc("DataCopy", cpp=None)
def copy_slices(
    call: Call,
    dst: Target,
    src: Target,
    dst_slice_info: _Slices,
    src_slice_info: _Slices,
    dim_value: Annotated[int, whole(1, _MAX_AXES)] = 1,
) -> None:
    """With a SliceInfo for each axis, it moves a slice between GM and UB."""
    source = pointer_of(src, f"{call.name}'s src")
    target = target_of(call, dst, source)
    if {target.space, source.space} != {Space.GM, Space.UB}:
        path = f"{source.space.name} to {target.space.name}"
        call.report(UNSUPPORTED, f"DataCopy cannot move a slice from {path}", "it joins GM and UB")
    _SLICE_TYPES.require(call, source.dtype)
    if min(len(dst_slice_info), len(src_slice_info)) < dim_value:
        raise UsageError(
            f"{call.name} needs {dim_value} SliceInfos on each side, as dim_value says"
        )
    has_sizes = bool(src_slice_info[0].shape_value)
    written = _lines(call, "dst", dst, dst_slice_info[:dim_value], has_sizes)
    read = _lines(call, "src", src, src_slice_info[:dim_value], has_sizes)
    shapes = [(len(each.starts), each.bursts, each.length) for each in (written, read)]
    if shapes[0] != shapes[1]:
        words = ["{} lines of {} bursts of {} bytes".format(*shape) for shape in shapes]
        message = f"{call.name}'s dst slice has {words[0]}, but its src slice has {words[1]}"
        call.report(BAD_COPY_PARAMS, message, "give both slices the same shape and burst_len")
    bursts = Bursts(read.length, read.bursts, written.pitch, read.pitch)
    plan = copies.copy(call, target, source, bursts, any_gm_address=True)
    for to, start in zip(written.starts, read.starts, strict=False):
        plan(call, target.shift(to), source.shift(start))


def _lines(call: Call, side: str, tensor: Tensor, axes: list[SliceInfo], has_sizes: bool) -> _Lines:
    pointer = pointer_of(tensor, f"{call.name}'s {side}")
    size = pointer.dtype.sizeof()
    shape = [each.shape_value for each in axes] if has_sizes else tensor.get_shape_info().shape
    if len(axes) > 1 and len(shape) < len(axes):
        raise UsageError(f"{call.name} needs the shape of {side}: set shape_value, or a ShapeInfo")
    first, *others = axes
    counts = [
        _pieces(call, f"axis {at} of {call.name}'s {side} slice", axis, at, size, shape)
        for at, axis in enumerate(axes)
    ]
    if pointer.space is Space.UB and counts[0] > 1 and first.stride * size % DATA_BLOCK:
        call.report(
            BAD_COPY_PARAMS,
            f"{call.name}'s {side} slice has gaps of {first.stride * size} bytes, but gaps in UB "
            "are whole 32-byte blocks",
            hint="round the stride up to a multiple of 32 bytes",
        )
    if (count := math.prod(counts[1:])) > _MAX_LINES:
        raise UsageError(
            f"{call.name}'s {side} slice has {count} lines, and the library has room to list "
            f"{_MAX_LINES}; split the copy into several"
        )
    starts, step = np.array([first.start_index]), 1
    for axis, pieces, below in zip(others, counts[1:], shape, strict=False):
        step *= below
        indexes = axis.start_index + np.arange(pieces) * (axis.stride + 1)
        starts = np.add.outer(indexes * step, starts).ravel()
    length, bursts = first.burst_len * DATA_BLOCK, in_range(call, "bursts", counts[0], MAX_BURSTS)
    return _Lines((starts * size).tolist(), bursts, length, length + first.stride * size)


def _pieces(
    call: Call, what: str, axis: SliceInfo, at: int, size: int, shape: Sequence[int]
) -> int:
    """How many bursts a slice has on its first axis, or how many indexes on another."""
    piece = 1 if at else axis.burst_len * DATA_BLOCK // size
    span = axis.end_index - axis.start_index + 1
    count, rest = divmod(max(span, 0) + axis.stride, max(piece + axis.stride, 1))
    fault = ""
    if at and axis.burst_len != 1:
        fault = f"has a burst_len of {axis.burst_len}, which must be 1 after the first axis"
    elif rest or not count or not piece:
        fault = f"spans {span} elements, which is not pieces of {piece} with gaps of {axis.stride}"
    elif at < len(shape) and axis.end_index > shape[at]:
        fault = f"ends at {axis.end_index}, beyond the axis's {shape[at]} elements"
    if fault:
        hint = "end_index is the last element that is copied, and the first axis is the innermost"
        call.report(BAD_COPY_PARAMS, f"{what} {fault}", hint)
    return count


@dataclass
class Nz2NdParamsFull:
    """Nz2NdParamsFull: `nd_num` matrices of `n_value` rows and `d_value` columns.

    `src_nd_matrix_stride` counts in 256 elements, `src_n_stride` in 16, and the rest in elements.
    """

    nd_num: int = 1
    n_value: int = 0
    d_value: int = 0
    src_nd_matrix_stride: int = 1
    src_n_stride: int = 0
    dst_d_stride: int = 0
    dst_nd_matrix_stride: int = 1


# The lowest and highest value of each field of an Nz2NdParamsFull, in order.
_NZ_RANGES = (0, 4095), (1, 8192), (1, 8192), (1, 512), (0, 4096), (1, 65535), (1, 65535)


@ascendc("DataCopy")
def copy_from_nz(call: Call, dst: Target, src: Source, repeat_params: Nz2NdParamsFull) -> None:
    """With Nz2NdParamsFull, it joins strips of 16 columns in UB into rows in GM."""
    target = target_of(call, dst, src)
    if (src.space, target.space) != (Space.UB, Space.GM):
        path = f"{src.space.name} to {target.space.name}"
        call.report(UNSUPPORTED, f"DataCopy cannot convert NZ to ND from {path}")
    _NZ_TYPES.require(call, src.dtype)
    is_alone = repeat_params.nd_num == 1  # One matrix has no use for the strides between them.
    count, rows, columns, src_matrix, strip, dst_row, dst_matrix = (
        in_range(call, name, value, high, 0 if is_alone and "matrix" in name else low)
        for (name, value), (low, high) in zip(vars(repeat_params).items(), _NZ_RANGES, strict=True)
    )
    if columns % _FRACTAL:
        message = f"{call.name}'s d_value is {columns}, which is not a multiple of {_FRACTAL}"
        call.report(
            BAD_COPY_PARAMS, message, "pad the rows in GM, or use DataCopyPad for each strip"
        )
    size = src.dtype.sizeof()
    bursts = Bursts(_FRACTAL * size, rows, dst_row * size, _FRACTAL * size)
    plan = copies.copy(call, target, src, bursts, any_gm_address=True)
    for matrix, at in np.ndindex(count, columns // _FRACTAL):
        start = (matrix * src_matrix * _FRACTAL + at * strip) * _FRACTAL
        plan(call, target.advance(matrix * dst_matrix + at * _FRACTAL), src.advance(start))
