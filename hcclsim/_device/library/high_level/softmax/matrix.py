"""The matrix that a SoftMax works on: its shape, its two layouts, and the values of its rows."""

import math
from typing import NamedTuple

import numpy as np

from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DATA_BLOCK, Array, Bytes, DataType, float16, float32
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.cube.fractals import from_nz, to_nz
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import LocalTensor, Shaped
from hcclsim._device.isa.vector.execution import require_same_type
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.library.high_level.constraints import require_same_or_apart
from hcclsim._device.library.high_level.lanes import rearranged, rounded
from hcclsim._device.library.high_level.operation import ScratchSize, Work, cost_of
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES, FLOATS_PER_REPEAT
from hcclsim._device.library.high_level.softmax.structs import (
    SoftmaxConfig,
    SoftMaxShapeInfo,
    Tiling,
)
from hcclsim._device.library.high_level.softmax.tiling import MAX_BASIC_K, NZ_COLUMNS, ROW_GROUP
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, merged_tags
from hcclsim._device.timing.costs import REPEAT_BYTES
from hcclsim._rules.high_level import SCRATCH_TOO_SMALL
from hcclsim._rules.movement import BAD_VECTOR_PARAMS

FLOATS = Types("f16 f32")


class SoftmaxShape(NamedTuple):
    m: int  # As stored, with any padding.
    k: int
    rows: int  # Those that are computed.
    columns: int  # Those that are reduced. The others are computed all the same.
    is_nz: bool = False
    rows_per_pass: int | None = None  # None if the call makes a tiling of its own.


class ScratchPerRow(NamedTuple):
    """The floats of scratch that a call needs for each row."""

    reserved: int  # What the tiling of the A2 and A3 sets aside.
    touched: int  # The part of that which is written for certain.
    on_950: int  # The 950 takes all rows in one pass.


def shape_of(call: Call, src: Shaped, info: SoftMaxShapeInfo, is_nz: bool = False) -> SoftmaxShape:
    m, k, rows, columns = info.src_m, info.src_k, info.ori_src_m, info.ori_src_k
    if not (m and k):
        stored, original = src.shape_info.shape, src.shape_info.original_shape
        if not (stored and original):
            raise UsageError(
                f"{call.name} has no shape; give it a SoftMaxShapeInfo, or give the source a "
                "ShapeInfo with a shape and an original shape"
            )
        m, k = math.prod(stored[:-1]), stored[-1]
        rows, columns = math.prod(original[:-1]), original[-1]
    if not (0 < rows <= m and 0 < columns <= k):
        raise UsageError(
            f"{call.name}'s original shape, {rows} x {columns}, must be at least 1 x 1 and lie "
            f"within its padded shape, {m} x {k}"
        )
    require_row_multiple(call, k, NZ_COLUMNS if is_nz else DATA_BLOCK // src.pointer.dtype.sizeof())
    return SoftmaxShape(m, k, rows, columns, is_nz)


def require_row_multiple(call: Call, k: int, multiple: int) -> None:
    if k % multiple:
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name}'s srcK is {k}, which is not a multiple of {multiple}",
            hint="pad each row, and give its true length as oriSrcK",
        )


def with_tiling(
    call: Call, shape: SoftmaxShape, tiling: Tiling, is_trusted: bool = False
) -> SoftmaxShape:
    """The shape that the call works on, given its tiling.

    The vendor's code replaces a tiling for another shape, except in the forms where the tiling
    `is_trusted`. A call that keeps its tiling also computes the rows of padding.
    """
    m, k = tiling.src_m, tiling.src_k
    if is_trusted and (k != shape.k or m < shape.rows):
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name}'s shape is {shape.m} x {shape.k}, but its tiling is for {m} x {k}",
            hint="this form does not check its tiling, so compute one for each shape",
        )
    elif is_trusted or (m, k) == (shape.m, shape.k):
        return shape._replace(m=m, rows=m, rows_per_pass=tiling.split_m)
    return shape


def with_config(
    call: Call, shape: SoftmaxShape, config: SoftmaxConfig, is_basic_block: bool
) -> SoftmaxShape:
    """The A2 and A3 take the width from a config that has one. A basic block has no padding."""
    if shape.is_nz or on_950(call.core.chip):
        return shape
    if not (config.ori_src_m and config.ori_src_k):
        return shape._replace(columns=shape.k) if is_basic_block else shape
    if not 0 <= shape.k - config.ori_src_k < NZ_COLUMNS:
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name}'s config fixes rows of {config.ori_src_k}, but its srcK is {shape.k}",
            hint="use a config with a shape only for calls of that shape",
        )
    return shape._replace(columns=min(config.ori_src_k, shape.k))


def require_basic_block(call: Call, shape: SoftmaxShape, dtype: DataType) -> None:
    """Only a width that is no multiple of a repeat is certain to give wrong results."""
    m, k, shortest = shape.m, shape.k, REPEAT_BYTES // dtype.sizeof()
    has_tail = m % (shape.rows_per_pass or ROW_GROUP) and m % ROW_GROUP
    if not shape.is_nz and (k % FLOATS_PER_REPEAT or has_tail or not shortest <= k < MAX_BASIC_K):
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name} is told that {m} x {k} of {dtype} is a basic block",
            hint=f"isBasicBlock needs a multiple of {ROW_GROUP} rows, whose length is a multiple "
            f"of {FLOATS_PER_REPEAT} from {shortest} to {MAX_BASIC_K - FLOATS_PER_REPEAT}",
            severity=None if k % FLOATS_PER_REPEAT else "warning",
        )


def checked_types(call: Call, like_src: list[Pointer], like_sum: list[Pointer]) -> DataType:
    """The type of the sums and maxima, which may be floats when the source has halves."""
    dtype = require_same_type(call, *like_src)
    FLOATS.require(call, dtype)
    sum_type = require_same_type(call, *like_sum) if like_sum else dtype
    if sum_type not in (dtype, float32):
        raise UsageError(f"{call.name} of {dtype} cannot keep its sums and maxima as {sum_type}")
    return sum_type


class SoftmaxRows:
    """The reads and writes of one call, in float64. A column has one number for each row.

    Poison in the reduced part of a row spreads to every result of that row.
    """

    def __init__(
        self, call: Call, shape: SoftmaxShape, instructions: int, is_broadcast: bool = True
    ) -> None:
        """With `is_broadcast`, each row's value is repeated over a 32-byte block."""
        self.call, self.shape, self.is_broadcast = call, shape, is_broadcast
        self.work = Work(call, cost_of(instructions), float32, shape.rows * shape.k)
        self._sources: list[Pointer] = []
        self._element_tags: list[Bytes | None] = []
        self._row_tags: Bytes | None = None  # Of all that has been read of each row.

    def read(self, src: Pointer) -> Array:
        m, k, rows, columns, is_nz, _ = self.shape
        if is_nz:
            stored = self.work.read(src, rows * NZ_COLUMNS, k // NZ_COLUMNS, m * NZ_COLUMNS)
            values, tags = (None if each is None else from_nz(each, NZ_COLUMNS) for each in stored)
        else:
            values, tags = self.work.read(src, k, rows, k)
        assert values is not None
        self._sources.append(src)
        self._element_tags.append(tags)
        if tags is not None:
            self._taint(tags[:, :columns].max(1, keepdims=True))
        with np.errstate(invalid="ignore"):
            return values.astype(np.float64)

    def read_column(self, src: Pointer) -> Array:
        width = self._width(src.dtype)
        values, tags = self.work.read(src, width, self.shape.rows, width)
        self._taint(None if tags is None else tags[:, :1])
        with np.errstate(invalid="ignore"):
            return values[:, :1].astype(np.float64)

    def forget_row_tags(self) -> None:
        """For a call that reduces nothing, so that one element cannot spoil another."""
        self._row_tags = None

    def maximum(self, values: Array) -> Array:
        maxima: Array = values[:, : self.shape.columns].max(1, keepdims=True)
        return maxima

    def total(self, values: Array) -> Array:
        totals: Array = values[:, : self.shape.columns].sum(1, keepdims=True)
        return totals

    def write(self, dst: Pointer, values: Array) -> None:
        m, k, rows, _, is_nz, _ = self.shape
        for src in self._sources:
            require_same_or_apart(self.call, dst, src, (m if is_nz else rows) * k)
        values = rounded(self.call, values, dst.dtype)
        tags = merged_tags([*self._element_tags, self._row_tags])
        if tags is not None:
            tags = np.broadcast_to(tags, values.shape)
        if is_nz:
            stored = rearranged(Lanes(values, tags), lambda each: to_nz(each, NZ_COLUMNS))
            self.work.write(dst, stored, m * NZ_COLUMNS)
        else:
            self.work.write(dst, Lanes(values, tags))

    def write_column(self, dst: Pointer, values: Array) -> None:
        width, tags = self._width(dst.dtype), self._row_tags
        repeated = rounded(self.call, values, dst.dtype).repeat(width)
        self.work.write(dst, Lanes(repeated, None if tags is None else tags.repeat(width)))

    def use_scratch(self, given: LocalTensor | None, needs: ScratchPerRow) -> None:
        call, rows, rows_per_pass = self.call, self.shape.rows, self.shape.rows_per_pass
        if on_950(call.core.chip):
            least = rows * needs.on_950
            most = max(least, rows * needs.reserved if given else 0)
        elif rows_per_pass is None:
            most, least = rows * needs.reserved, needs.reserved
        else:
            if not rows_per_pass:
                call.report(
                    SCRATCH_TOO_SMALL,
                    f"{call.name}'s tiling was computed for too little scratch to hold one row",
                    hint="give the tiling function at least the size function's minimum",
                )
            most, least = rows_per_pass * needs.reserved, rows_per_pass * needs.touched
        self.work.use_scratch(given, ScratchSize(most * FLOAT_BYTES, least * FLOAT_BYTES))

    def touched(self, dtype: DataType) -> int:
        """The scratch of a row that is reduced. A row within one repeat needs hardly any."""
        copy = self.shape.k if dtype is float16 or self.shape.is_nz else 0
        is_long = self.shape.columns > FLOATS_PER_REPEAT and not self.shape.is_nz
        return copy + (FLOATS_PER_REPEAT if is_long else 1)

    def _width(self, dtype: DataType) -> int:
        return DATA_BLOCK // dtype.sizeof() if self.is_broadcast else 1

    def _taint(self, tags: Bytes | None) -> None:
        self._row_tags = merged_tags([self._row_tags, tags])
