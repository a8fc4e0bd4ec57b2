"""Reductions with several results: one for each repeat, each 32-byte block, or each row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.dtypes import DATA_BLOCK, Array, DataType
from hcclsim._data.enums import ReduceOrder
from hcclsim._data.usage import integer
from hcclsim._device.isa.numerics.arithmetic import (
    ADD,
    MAX,
    MIN,
    Arithmetic,
    bits_of,
    identity,
    reduce_pairwise,
)
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.table.forms import Cpp, Plan
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local, LocalOfU
from hcclsim._device.isa.vector.execution import (
    Repeats,
    locate,
    require_same_type,
    require_ub,
    starter,
)
from hcclsim._device.isa.vector.forms import MASK, REPEATS, UINT16, field
from hcclsim._device.isa.vector.operands import Dense, Lanes, Stride, Strided, decode, encode
from hcclsim._device.isa.vector.reductions import by_repeat, spoil
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._device.timing.costs import FULL_RATE, REPEAT_BYTES, VectorCost, VectorRate
from hcclsim._engine.history import READ
from hcclsim._rules.movement import BAD_VECTOR_PARAMS

_FLOATS = Types("f16 f32")
_WHOLE_TYPES = Types("f16 f32", "i16 u16 i32 u32")
_WHOLE_COST = VectorCost(VectorRate(7), on_950=FULL_RATE)
_BLOCK_COST = VectorCost(VectorRate(exceptions={dtypes.float16: 7}), on_950=FULL_RATE)
_SUM_COST = VectorCost(is_documented=False)
_MASKED = Cpp("typename T, bool isSetMask = true")
_Mask = Annotated[int | tuple[int, ...], MASK]
_Stride = Annotated[int, field(UINT16)]
# It takes the call, its operation, dst, the source's active lanes, and one row for each repeat.
_Store = Callable[[Call, Operation, Pointer, Array, Lanes], None]


def _plan(
    call: Call,
    cost: VectorCost,
    operation: Arithmetic,
    dst: Pointer,
    src: Pointer,
    extent: Repeats,
    store: _Store,
) -> Plan:
    require_ub(call, dst)
    [source] = locate(call, extent, src, first=READ)
    assert isinstance(source, Strided)
    start, neutral = starter(call, cost, source), identity(operation, src.dtype)

    def run(call: Call, dst: Pointer, src: Pointer) -> None:
        if op := start(call):
            values, tags = source.load(op, src)
            tags = None if tags is None else by_repeat(source, tags, np.uint8(0))
            store(call, op, dst, source.active, Lanes(by_repeat(source, values, neutral), tags))

    return run


def _reduced(call: Call, operation: Arithmetic, dtype: DataType, lanes: Lanes) -> Lanes:
    control = call.core.extension(ControlRegister).value
    values = reduce_pairwise(operation, dtype, lanes.values, control)
    return Lanes(values, None if lanes.tags is None else lanes.tags.max(-1))


_whole = partial(ascendc, decodes=True, cpp=_MASKED, types=_WHOLE_TYPES, cost=_WHOLE_COST)


@_whole("WholeReduceSum", "whole_reduce_sum", ADD)
@_whole("WholeReduceMax", "whole_reduce_max", MAX)
@_whole("WholeReduceMin", "whole_reduce_min", MIN)
def whole_reduce(
    operation: Arithmetic,
    call: Call,
    dst: Local,
    src: Local,
    mask: _Mask,
    repeat_time: Annotated[int, REPEATS],
    dst_rep_stride: _Stride,
    src_blk_stride: _Stride,
    src_rep_stride: _Stride,
    order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
) -> Plan:
    """One result for each repeat. `dst_rep_stride` counts results, which may include an index."""
    dtype = require_same_type(call, dst, src)
    _WHOLE_TYPES.require(call, dtype)

    def store(call: Call, op: Operation, dst: Pointer, active: Array, rows: Lanes) -> None:
        values, tags = _reduced(call, operation, dtype, rows)
        results = values[:, None]
        if operation is not ADD and order is not ReduceOrder.ORDER_ONLY_VALUE:
            best = (np.argmax if operation is MAX else np.argmin)(rows.values[:, active], 1)
            results = _with_index(results, np.flatnonzero(active)[best, None], order)
        tags = None if tags is None else np.broadcast_to(tags[:, None], results.shape)
        size = results[0].nbytes
        op.write(dst, encode(Lanes(results, tags), dtype), dst_rep_stride * size, align=size)

    extent = Repeats(mask, repeat_time, (Stride(src_blk_stride, src_rep_stride),))
    return _plan(call, _WHOLE_COST, operation, dst, src, extent, store)


def _with_index(values: Array, index: Array, order: ReduceOrder) -> Array:
    """An index is stored as an unsigned integer in an element's place, or alone in 32 bits."""
    if order is ReduceOrder.ORDER_ONLY_INDEX:
        return index.astype(np.uint32).view(values.dtype)
    pair = [values, index.astype(bits_of(values).dtype).view(values.dtype)]
    return np.hstack(pair if order is ReduceOrder.ORDER_VALUE_INDEX else pair[::-1])


_REPEATS_FIRST = _MASKED._replace(first=("dst", "src", "repeat_time"))
_block = partial(
    ascendc,
    decodes=True,
    cpp=_REPEATS_FIRST,
    types=_FLOATS,
    cost=_BLOCK_COST,
)


@_block("BlockReduceSum", "block_reduce_sum", ADD)
@_block("BlockReduceMax", "block_reduce_max", MAX)
@_block("BlockReduceMin", "block_reduce_min", MIN)
def block_reduce(
    operation: Arithmetic,
    call: Call,
    dst: Local,
    src: Local,
    mask: _Mask,
    repeat_time: Annotated[int, REPEATS],
    dst_rep_stride: _Stride,
    src_blk_stride: _Stride,
    src_rep_stride: _Stride,
) -> Plan:
    """One result for each 32-byte block. That of a block with no active lane is not written."""
    dtype = require_same_type(call, dst, src)
    _FLOATS.require(call, dtype)
    shape, size = (repeat_time, REPEAT_BYTES // DATA_BLOCK, -1), dtype.sizeof()

    def store(call: Call, op: Operation, dst: Pointer, active: Array, rows: Lanes) -> None:
        tags = None if rows.tags is None else rows.tags.reshape(shape)
        values, tags = _reduced(call, operation, dtype, Lanes(rows.values.reshape(shape), tags))
        used = np.flatnonzero(active.reshape(shape[1:]).any(1))
        for run in np.split(used, np.flatnonzero(np.diff(used) > 1) + 1):
            part = encode(Lanes(values[:, run], None if tags is None else tags[:, run]), dtype)
            first, pitch = dst.advance(int(run[0])), dst_rep_stride * shape[1] * size
            op.write(first, part, pitch, align=size if run[0] else shape[1] * size)

    extent = Repeats(mask, repeat_time, (Stride(src_blk_stride, src_rep_stride),))
    return _plan(call, _BLOCK_COST, operation, dst, src, extent, store)


@dataclass
class SumParams:
    """SumParams: `outter` rows of `n` elements, each padded to `inner`."""

    outter: int = 1
    inner: int = 0
    n: int = 0


_sum = partial(ascendc, "Sum", "sum", types=_FLOATS, cost=_SUM_COST)


@_sum(kinds={"shared_tmp_buffer": LocalOfU}, cpp=Cpp(first=("dst", "src", "shared_tmp_buffer")))
@_sum(kinds={"shared_tmp_buffer": type(None)})
def sum_rows(
    call: Call, dst: Local, src: Local, params: SumParams, shared_tmp_buffer: Pointer | None = None
) -> None:
    """The sum of each row."""
    rows, inner, n = (
        integer(value, f"Sum's {name}", 0, 2**32 - 1) for name, value in vars(params).items()
    )
    dtype = require_same_type(call, dst, src)
    require_ub(call, dst, src)
    _FLOATS.require(call, dtype)
    size = dtype.sizeof()
    if not 1 <= n <= inner or inner * size % DATA_BLOCK:
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name} is given n = {n} and inner = {inner}",
            hint="n is at least 1, and inner is n rounded up to a multiple of 32 bytes",
            severity="warning" if n and rows == 1 else None,  # One row has no use for inner.
        )
    if not (n and (op := starter(call, _SUM_COST, Dense(dtype, rows * inner))(call))):
        return
    values, tags = decode(op.read(src, n * size, rows, inner * size), dtype)
    # The library adds each repeat as a tree, and then those sums likewise.
    lanes, control = REPEAT_BYTES // size, call.core.extension(ControlRegister).value
    while values.shape[1] > 1:
        padded = np.pad(values, ((0, 0), (0, -values.shape[1] % lanes)))
        values = reduce_pairwise(ADD, dtype, padded.reshape(rows, -1, lanes), control)
    if shared_tmp_buffer and n > lanes:
        spoil(op, shared_tmp_buffer, rows * round_up(ceil_div(n, lanes) * size, DATA_BLOCK))
    op.write(dst, encode(Lanes(values[:, 0], None if tags is None else tags.max(1)), dtype))
