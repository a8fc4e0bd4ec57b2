"""Reductions with several results: one for each repeat, each 32-byte block, or each pair.

The rows that name them are in `reduction_rows.py`.
"""

from collections.abc import Iterator
from enum import Enum
from functools import cache
from typing import NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.dtypes import DATA_BLOCK, Array, DataType
from hcclsim._data.enums import ReduceOrder
from hcclsim._device.isa.numerics.arithmetic import ADD, Arithmetic, identity, reduce_pairwise
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.table.forms import Plan
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.vector.execution import (
    Extent,
    locate,
    require_same_type,
    require_ub,
    starter,
)
from hcclsim._device.isa.vector.operands import Dense, Lanes, Layout, Spread, Strided, encode
from hcclsim._device.isa.vector.reductions import as_element, best_lane, by_repeat
from hcclsim._device.isa.vector.results import Result, ResultRegister, leave_result
from hcclsim._device.isa.vector.scattered import first_overwritten, report_overwritten
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._device.timing.costs import FULL_RATE, REPEAT_BYTES, VectorCost, VectorRate
from hcclsim._engine.history import READ

_FLOATS = Types("f16 f32")
_WIDER = {dtypes.int16: dtypes.int32, dtypes.uint16: dtypes.uint32}


class Group(Enum):
    """The lanes that give one result. Each kind has its types and its cost."""

    REPEAT = Types("f16 f32", "i16 u16 i32 u32"), VectorCost(VectorRate(7), on_950=FULL_RATE)
    BLOCK = _FLOATS, VectorCost(VectorRate(exceptions={dtypes.float16: 7}), on_950=FULL_RATE)
    PAIR = _FLOATS, VectorCost()

    def __init__(self, types: Types, cost: VectorCost) -> None:
        self.types, self.cost = types, cost

    def lanes(self, dtype: DataType) -> int:
        if self is Group.PAIR:
            return 2
        return (REPEAT_BYTES if self is Group.REPEAT else DATA_BLOCK) // dtype.sizeof()


class Reduction(NamedTuple):
    group: Group
    operation: Arithmetic
    order: ReduceOrder = ReduceOrder.ORDER_ONLY_VALUE  # It matters for the extreme of a repeat.

    @property
    def finds_extremes(self) -> bool:
        return self.group is Group.REPEAT and self.operation is not ADD

    def result_bytes(self, dtype: DataType) -> int:
        if not self.finds_extremes or self.order is ReduceOrder.ORDER_ONLY_VALUE:
            return dtype.sizeof()
        return 4 if self.order is ReduceOrder.ORDER_ONLY_INDEX else 2 * dtype.sizeof()


class _Run(NamedTuple):
    """Results that are written together: the same groups of several repeats."""

    repeats: slice
    groups: slice


def plan_reduction(
    call: Call,
    extent: Extent,
    reduction: Reduction,
    dst: Pointer,
    src: Pointer,
    dst_rep_stride: int = 1,
    auto_sync: bool = True,
) -> Plan:
    """`dst_rep_stride` counts in the results of a whole repeat."""
    group, operation, _ = reduction
    widens = group is Group.REPEAT and operation is ADD and _WIDER.get(src.dtype) is dst.dtype
    dtype = dst.dtype if widens else require_same_type(call, dst, src)
    require_ub(call, dst)
    group.types.require(call, src.dtype)
    [source] = locate(call, extent, src, first=READ)
    start, neutral = starter(call, group.cost, source, auto_sync), identity(operation, dtype)
    active = _active_lanes(source)
    repeats, group_lanes = len(active), group.lanes(src.dtype)
    groups = active.shape[1] // group_lanes  # In each repeat.
    shape = repeats, groups, group_lanes
    # The A2 and A3 skip the result of a group that has no active lane, and the 950 writes it.
    is_written = np.asarray(active.reshape(shape).any(2)) | call.core.chip._has.register_unit
    runs, size = list(_runs(is_written)), reduction.result_bytes(dtype)
    repeat_bytes = groups * size  # The results of one repeat.
    pitch, alignment = dst_rep_stride * repeat_bytes, min(repeat_bytes, DATA_BLOCK)
    dst_length = (repeats - 1) * pitch + repeat_bytes

    @cache
    def overwritten(ahead: int) -> int | None:
        """The first lane that a result overwrites too early, if dst is `ahead` bytes after src."""
        in_repeat, in_group = np.nonzero(is_written)
        written = (in_repeat * pitch + in_group * size + ahead)[:, None] + np.arange(size)
        read, steps = _addresses(source), np.nonzero(active)[0]
        return first_overwritten(written, in_repeat[:, None], read, steps)

    def run(call: Call, dst: Pointer, src: Pointer) -> None:
        if not (op := start(call)):
            return
        values, tags = source.load(op, src)
        ahead = dst.offset - src.offset
        if -dst_length < ahead < source.length and (lost := overwritten(ahead)) is not None:
            report_overwritten(call, dst, src.offset + lost)
        rows, control = by_repeat(source, values, neutral), call.core.extension(ControlRegister)
        results = reduce_pairwise(operation, dtype, rows.reshape(shape), control.value)
        if tags is not None:
            tags = by_repeat(source, tags, np.uint8(0)).reshape(shape).max(2)
        if reduction.finds_extremes:
            extremes = _Extremes(operation, rows, active, results)
            for_scalar_code = (
                Result(op, dtype, extremes.overall, tags) if isinstance(source, Strided) else None
            )
            leave_result(call, ResultRegister.EXTREME, for_scalar_code)
            results = extremes.in_order(reduction.order)
        else:
            results = results[..., None]
        _store(op, dst, Lanes(results, tags), runs, pitch, alignment)

    return run


def _active_lanes(source: Layout) -> Array:
    """A row of flags for each repeat."""
    if isinstance(source, Strided):
        return np.broadcast_to(source.active, (source.repeats, source.active.size))
    lanes = REPEAT_BYTES // source.dtype.sizeof()
    return np.arange(ceil_div(source.count, lanes) * lanes).reshape(-1, lanes) < source.count


def _addresses(source: Layout) -> Array:
    """The offset of each active lane."""
    size = source.dtype.sizeof()
    if isinstance(source, Spread):
        return source.padded.offsets[:, ::size].ravel()[: source.count]
    if isinstance(source, Dense):
        return np.arange(source.count) * size
    return source.offsets[:, ::size].ravel()


def _runs(is_written: Array) -> Iterator[_Run]:
    """Only the last repeat can differ from the others, and only in counter mode."""
    count = len(is_written)
    alike = count if (is_written == is_written[:1]).all() else count - 1
    for first, end in ((0, alike), (alike, count)):
        if first < end:
            edges = np.flatnonzero(np.diff(is_written[first], prepend=False, append=False))
            for start, stop in edges.reshape(-1, 2).tolist():
                yield _Run(slice(first, end), slice(start, stop))


def _store(
    op: Operation, dst: Pointer, results: Lanes, runs: list[_Run], pitch: int, alignment: int
) -> None:
    """The values have an axis for repeats, one for groups, and one for the parts of a result."""
    values, size = results.values, results.values[0, 0].nbytes
    tags = None if results.tags is None else np.broadcast_to(results.tags[..., None], values.shape)
    for run in runs:
        shape = run.repeats.stop - run.repeats.start, -1
        lanes = Lanes(
            values[run].reshape(shape), None if tags is None else tags[run].reshape(shape)
        )
        first = dst.shift(run.repeats.start * pitch + run.groups.start * size)
        op.write(first, encode(lanes, dst.dtype), pitch, size if run.groups.start else alignment)


class _Extremes(NamedTuple):
    """The maximum or minimum of each repeat. Its index is found only if something asks for it."""

    operation: Arithmetic
    rows: Array
    active: Array
    values: Array  # a column

    def indexes(self) -> Array:
        """An inactive lane wins only by tying with all the active ones, whose first then counts."""
        best = best_lane(self.operation, self.rows)[:, None]
        is_active = np.take_along_axis(self.active, best, 1)
        return np.where(is_active, best, self.active.argmax(1)[:, None])

    def in_order(self, order: ReduceOrder) -> Array:
        if order is ReduceOrder.ORDER_ONLY_VALUE:
            return self.values[..., None]
        if order is ReduceOrder.ORDER_ONLY_INDEX:
            return self.indexes().astype(np.uint32)[..., None].view(self.values.dtype)
        pair = [self.values, as_element(self.indexes(), self.values)]
        return np.stack(pair if order is ReduceOrder.ORDER_VALUE_INDEX else pair[::-1], 2)

    def overall(self) -> tuple[float, int]:
        repeat = int(best_lane(self.operation, self.values[:, 0]))
        index = repeat * self.rows.shape[1] + self.indexes()[repeat].item()
        return self.values[repeat].item(), index
