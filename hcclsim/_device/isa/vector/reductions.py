"""ReduceSum, ReduceMax and ReduceMin. The order of a sum's additions depends on the chip."""

import functools

import numpy as np

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.dtypes import Array, DataType
from hcclsim._device.isa.numerics.arithmetic import (
    ADD,
    MAX,
    Arithmetic,
    bits_of,
    identity,
    reduce_pairwise,
    specialise,
)
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.vector.execution import (
    REPEAT_BYTES,
    Extent,
    Operand,
    Types,
    issue,
    locate,
    require_same_type,
    require_ub,
)
from hcclsim._device.isa.vector.operands import Dense, Lanes, encode
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.poison import POISON_BYTE, PoisonOrigin
from hcclsim._device.memory.spaces import Pointer, Region

_SUM_TYPES = Types("h f", "int32 uint32 b64")
_EXTREME_TYPES = Types("h f", "int16+")
_FOLDED_REPEATS = 4  # Up to this many repeats, the 950 first adds them lane by lane.


def reduce(
    call: Call,
    operation: Arithmetic,
    dst: Pointer,
    src: Pointer,
    scratch: Pointer,
    extent: Extent,
    with_index: bool = False,
) -> None:
    dtype = require_same_type(call, dst, src, scratch)
    require_ub(call, dst, scratch)
    (_SUM_TYPES if operation is ADD else _EXTREME_TYPES).require(call, dtype)
    [source] = locate(call, extent, src)
    if not (op := issue(call, source)):
        return
    values, tags = source.load(op)
    rows = by_repeat(source, values, identity(operation, dtype))
    if operation is ADD:
        result, partial_results = _sum(call, dtype, rows, isinstance(source, Dense))
    else:
        result = np.repeat(reduce_pairwise(operation, dtype, rows.reshape(1, -1)), 1 + with_index)
        if with_index:
            index = np.array([rows.argmax() if operation is MAX else rows.argmin()])
            bits_of(result)[1:] = index.astype(bits_of(result).dtype)
        partial_results = 0 if call.core.chip._is_950 else 2  # a value and an index
    if len(rows) > 1:  # The documented size of the scratch counts only whole repeats.
        whole = source.length // REPEAT_BYTES if isinstance(source, Dense) else source.repeats
        spoil(op, scratch, whole * partial_results * dtype.sizeof())
    spoilt = None if tags is None else np.full(result.shape, tags.max())
    op.write(dst, encode(Lanes(result, spoilt), dtype), align=dtype.sizeof())


def by_repeat(source: Operand, values: Array, neutral: Array | np.uint8) -> Array:
    """One row for each repeat, in which inactive lanes hold a value that changes nothing."""
    lanes = REPEAT_BYTES // values.itemsize
    if isinstance(source, Dense):
        rows = np.full((ceil_div(source.count, lanes), lanes), neutral)
        rows.reshape(-1)[: source.count] = values
    else:
        rows = np.full((source.repeats, lanes), neutral)
        rows[:, source.active] = values
    return rows


def _sum(call: Call, dtype: DataType, rows: Array, counted: bool) -> tuple[Array, int]:
    """The sum, and how many elements of scratch each repeat took."""
    control = call.core.extension(ControlRegister).value
    tree = functools.partial(reduce_pairwise, ADD, dtype, control=control)

    def in_sequence(terms: Array) -> Array:
        with np.errstate(all="ignore"):
            return functools.reduce(specialise(ADD, dtype, control), terms)

    if counted and not call.core.chip._is_950:
        return in_sequence(tree(rows)[:, None]), 0
    if counted and (len(rows) <= _FOLDED_REPEATS or dtype.bits == 64):
        return tree(in_sequence(rows)[None]), 0
    return tree(tree(rows)[None]), 1


def spoil(op: Operation, scratch: Pointer, length: int) -> None:
    if not length:
        return
    origin = PoisonOrigin(
        f"what {op.name} left in its temporary buffer",
        "give the reduction a buffer of its own, or refill this one",
        op.source,
    )
    tags = np.full(length, op.kernel_run.poison.tag(origin), np.uint8)
    op.write(scratch, Region(np.full(length, POISON_BYTE, np.uint8), tags))
