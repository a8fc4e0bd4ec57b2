"""Reductions with several results: one for each repeat, each 32-byte block, or each row."""

import numpy as np

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.dtypes import DATA_BLOCK, Array, DataType
from hcclsim._data.enums import ReduceOrder
from hcclsim._device.isa.numerics.arithmetic import (
    ADD,
    MAX,
    Arithmetic,
    bits_of,
    identity,
    reduce_pairwise,
)
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.vector.execution import (
    REPEAT_BYTES,
    Repeats,
    Types,
    issue,
    locate,
    require_same_type,
    require_ub,
)
from hcclsim._device.isa.vector.operands import Dense, Lanes, Strided, decode, encode
from hcclsim._device.isa.vector.reductions import by_repeat, spoil
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._rules.movement import BAD_VECTOR_PARAMS

_FLOATS = Types("h f")
_WHOLE_TYPES = Types("h f", "int16 uint16 int32 uint32")


def _load_repeats(
    call: Call, operation: Arithmetic, dst: Pointer, src: Pointer, extent: Repeats
) -> tuple[Operation, Strided, Lanes] | None:
    """One row for each repeat. None if there is nothing to do."""
    require_ub(call, dst)
    [source] = locate(call, extent, src)
    assert isinstance(source, Strided)
    if not (op := issue(call, source)):
        return None
    values, tags = source.load(op)
    rows = by_repeat(source, values, identity(operation, src.dtype))
    return op, source, Lanes(rows, None if tags is None else by_repeat(source, tags, np.uint8(0)))


def _reduced(call: Call, operation: Arithmetic, dtype: DataType, lanes: Lanes) -> Lanes:
    control = call.core.extension(ControlRegister).value
    values = reduce_pairwise(operation, dtype, lanes.values, control)
    return Lanes(values, None if lanes.tags is None else lanes.tags.max(-1))


def whole_reduce(
    call: Call,
    operation: Arithmetic,
    dst: Pointer,
    src: Pointer,
    extent: Repeats,
    dst_stride: int,
    order: ReduceOrder,
) -> None:
    """`dst_stride` counts whole results, which may be a value and an index."""
    dtype = require_same_type(call, dst, src)
    _WHOLE_TYPES.require(call, dtype)
    if not (loaded := _load_repeats(call, operation, dst, src, extent)):
        return
    op, source, rows = loaded
    values, tags = _reduced(call, operation, dtype, rows)
    results = values[:, None]
    if order is not ReduceOrder.ORDER_ONLY_VALUE:
        active = rows.values[:, source.active]
        index = np.flatnonzero(source.active)[
            (np.argmax if operation is MAX else np.argmin)(active, 1)
        ]
        results = _with_index(results, index[:, None], order)
    tags = None if tags is None else np.broadcast_to(tags[:, None], results.shape)
    size = results[0].nbytes
    op.write(dst, encode(Lanes(results, tags), dtype), dst_stride * size, align=size)


def _with_index(values: Array, index: Array, order: ReduceOrder) -> Array:
    """An index is stored as an unsigned integer in an element's place, or alone in 32 bits."""
    if order is ReduceOrder.ORDER_ONLY_INDEX:
        return index.astype(np.uint32).view(values.dtype)
    pair = [values, index.astype(bits_of(values).dtype).view(values.dtype)]
    return np.hstack(pair if order is ReduceOrder.ORDER_VALUE_INDEX else pair[::-1])


def block_reduce(
    call: Call, operation: Arithmetic, dst: Pointer, src: Pointer, extent: Repeats, dst_stride: int
) -> None:
    """Each repeat has eight results. That of a block with no active lane is not written."""
    dtype = require_same_type(call, dst, src)
    _FLOATS.require(call, dtype)
    if not (loaded := _load_repeats(call, operation, dst, src, extent)):
        return
    op, source, (rows, row_tags) = loaded
    shape = len(rows), REPEAT_BYTES // DATA_BLOCK, -1
    blocks = Lanes(rows.reshape(shape), None if row_tags is None else row_tags.reshape(shape))
    values, tags = _reduced(call, operation, dtype, blocks)
    size, used = dtype.sizeof(), np.flatnonzero(source.active.reshape(shape[1:]).any(1))
    for run in np.split(used, np.flatnonzero(np.diff(used) > 1) + 1):
        part = encode(Lanes(values[:, run], None if tags is None else tags[:, run]), dtype)
        first, pitch = dst.advance(int(run[0])), dst_stride * shape[1] * size
        op.write(first, part, pitch, align=size if run[0] else shape[1] * size)


def sum_rows(
    call: Call, dst: Pointer, src: Pointer, scratch: Pointer | None, rows: int, inner: int, n: int
) -> None:
    """The high-level Sum: the first `n` elements of each row, whose length is `inner`."""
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
    if not (n and (op := issue(call, Dense(src, rows * inner)))):
        return
    values, tags = decode(op.read(src, n * size, rows, inner * size), dtype)
    # The library adds each repeat as a tree, and then those sums likewise.
    lanes, control = REPEAT_BYTES // size, call.core.extension(ControlRegister).value
    while values.shape[1] > 1:
        padded = np.pad(values, ((0, 0), (0, -values.shape[1] % lanes)))
        values = reduce_pairwise(ADD, dtype, padded.reshape(rows, -1, lanes), control)
    if scratch and n > lanes:
        spoil(op, scratch, rows * round_up(ceil_div(n, lanes) * size, DATA_BLOCK))
    op.write(dst, encode(Lanes(values[:, 0], None if tags is None else tags.max(1)), dtype))
