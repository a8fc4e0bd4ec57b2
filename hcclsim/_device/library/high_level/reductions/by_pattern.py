"""ReduceSum and its like for a matrix: along its rows (AR) or its columns (RA)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.chips import on_950
from hcclsim._data.cpp_types import cpp_enum
from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.numerics.arithmetic import ADD, MAX, MIN, MUL, Arithmetic
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import kind_of
from hcclsim._device.isa.table.rows import F
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import require_same_type
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.lanes import (
    applied,
    constant,
    control_of,
    rearranged,
    reduced,
)
from hcclsim._device.library.high_level.operation import (
    Scratch,
    ScratchSize,
    Work,
    cost_of,
    high_level,
)
from hcclsim._device.library.high_level.parameters import array_kind
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES
from hcclsim._device.machine.call import Call
from hcclsim._device.timing.costs import REPEAT_BYTES

_COST = cost_of(2)
_ROWS_AT_ONCE = 248


@cpp_enum("uint32_t")
class ReducePattern(IntEnum):
    """ReducePattern: R marks the axis that is reduced, and A the one that stays."""

    AR = 0
    RA = 1


def _folded(count: int) -> int:
    """The length after the first fold of a reduction: the largest power of two below `count`."""
    return 1 << max((count - 1).bit_length() - 1, 0)


def _folded_row_bytes(rows: int, columns: int) -> int:
    """For a single row, the vendor's figure does not halve a length that is a power of two."""
    return _folded(columns + 1 if rows == 1 else columns) * FLOAT_BYTES


def _scratch_by_row(rows: int, columns: int, size: int, is_reused: bool) -> int:
    """Each row is first folded into one block or one repeat."""
    if is_reused or columns * size <= DATA_BLOCK:
        return 0
    return rows * (DATA_BLOCK if columns * size < REPEAT_BYTES else REPEAT_BYTES)


def _scratch_for_sums(rows: int, columns: int, size: int, is_reused: bool) -> int:
    if is_reused or columns * FLOAT_BYTES <= REPEAT_BYTES:
        return 0
    return rows * _folded_row_bytes(rows, columns)


def _scratch_for_products(rows: int, columns: int, size: int, is_reused: bool) -> int:
    if is_reused:
        return REPEAT_BYTES
    one_row = max(_folded_row_bytes(rows, columns), DATA_BLOCK)
    return REPEAT_BYTES + one_row + rows * DATA_BLOCK


def _scratch_for_flags(rows: int, columns: int, size: int, is_reused: bool) -> int:
    if size == 1:  # Bytes are cast to halves, a row at a time.
        return 2 * round_up(columns, DATA_BLOCK) + rows * DATA_BLOCK
    return _scratch_by_row(rows, columns, size, is_reused)


class Reduction(NamedTuple):
    name: str
    operation: Arithmetic
    types: Types
    scratch_along_rows: Callable[[int, int, int, bool], int]

    def scratch(
        self, shape: Sequence[int], size: int, pattern: ReducePattern, is_reused: bool
    ) -> int:
        """What the vendor's host function gives, for elements of `size` bytes."""
        rows, columns = shape
        if pattern is ReducePattern.AR:
            return self.scratch_along_rows(rows, columns, size, is_reused)
        return 0 if is_reused else _folded(rows) * round_up(columns * size, DATA_BLOCK)


_ORDERED = Types("f16 f32", "int bf16")
REDUCTIONS = (
    Reduction("Sum", ADD, Types("f32", "i32 u32 i64 u64"), _scratch_for_sums),
    Reduction("Mean", ADD, Types("f32"), _scratch_for_sums),
    Reduction("Prod", MUL, Types("f32"), _scratch_for_products),
    Reduction("Max", MAX, _ORDERED, _scratch_by_row),
    Reduction("Min", MIN, _ORDERED, _scratch_by_row),
    Reduction("Any", MAX, Types("u8 f32"), _scratch_for_flags),
    Reduction("All", MIN, Types("u8 f32"), _scratch_for_flags),
)


def _touched(
    reduction: Reduction,
    shape: Sequence[int],
    dtype: DataType,
    pattern: ReducePattern,
    reuses: bool,
) -> int:
    """The scratch that the library of the A2 and A3 uses, which may be less than the host says."""
    rows, columns = shape
    size = reduction.scratch(shape, dtype.sizeof(), pattern, reuses)
    if pattern is ReducePattern.RA:
        return size if rows > 2 else 0
    if reduction.operation is ADD:
        return min(size, min(rows, _ROWS_AT_ONCE) * _folded(columns) * FLOAT_BYTES)
    return size


def _rows(body: F) -> F:
    cpp = Cpp("typename T, typename pattern, bool is_reuse_source = false")
    for each in REDUCTIONS:
        names = f"Reduce{each.name}", f"reduce_{each.name.lower()}"
        high_level(*names, each, cpp=cpp, types=each.types, cost=_COST)(body)
    return body


@_rows
def reduce_by_pattern(
    reduction: Reduction,
    call: Call,
    dst: Local,
    src: Local,
    shared_tmp_buffer: Scratch,
    src_shape: Annotated[Sequence[int], array_kind("2")],
    src_inner_pad: bool,
    *,
    pattern: Annotated[
        ReducePattern, replace(kind_of(ReducePattern), passed="{}::hcclsim_pattern")
    ],
    is_reuse_source: bool = False,
) -> None:
    """With a shape and a `pattern`, one result for each row (AR) or column (RA) of a matrix."""
    dtype = require_same_type(call, dst, src)
    reduction.types.require(call, dtype)
    if len(src_shape) != 2:
        raise UsageError(f"{call.name} takes a shape of two axes, not {tuple(src_shape)}")
    rows, columns = src_shape
    padded = round_up(columns, DATA_BLOCK // dtype.sizeof())
    constraints, is_950 = Constraints(call), on_950(call.core.chip)
    if padded != columns and rows > 1:
        problem = f"rows of {columns} {dtype} are not whole 32-byte blocks, and srcInnerPad is"
        if is_950:
            hint = "the 950 ignores it, and takes the rows as packed together"
            constraints.advise(not src_inner_pad, f"{problem} true", hint)
        else:
            hint = f"pad each row to {padded} elements, and give true"
            constraints.require(src_inner_pad, f"{problem} false", hint)
    constraints.advise(rows and columns, f"shape is {tuple(src_shape)}", "no axis may be empty")
    if constraints.are_broken or not (rows and columns):
        return

    pitch = columns if is_950 else padded
    work = Work(call, _COST, dtype, rows * pitch)
    source = work.read(src, columns, rows, pitch)
    if reduction.name in ("Any", "All"):
        flags = source.values if source.tags is None else source.values[source.tags == 0]
        are_flags = ((flags == 0) | (flags == 1)).all()
        constraints.advise(are_flags, "source holds more than 0 and 1", "compare it with 0 first")
    if pattern is ReducePattern.RA:
        source = rearranged(source, np.transpose)
    result = reduced(source, dtype, reduction.operation, control_of(call))
    if reduction.name == "Mean":
        share = constant(1 / source.values.shape[1], dtypes.float32)
        result = applied(call, MUL, dtype, result, share)

    reach = (rows - 1) * pitch + columns
    constraints.require_apart(dst, result.values.size, src, reach, "warning")
    size = _touched(reduction, src_shape, dtype, pattern, is_reuse_source)
    if not is_950:
        work.use_scratch(shared_tmp_buffer, ScratchSize.exactly(size))
    elif size:
        work.use_some_scratch(shared_tmp_buffer)
    if is_reuse_source:
        work.spoil_source(src, reach)
    work.write(dst, result)
