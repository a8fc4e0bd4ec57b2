"""ReduceSum, ReduceMax and ReduceMin. The order of a sum's additions depends on the chip."""

import functools

import numpy as np

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.dtypes import Array, DataType
from hcclsim._device.isa.numerics.arithmetic import (
    ADD,
    MAX,
    MIN,
    Arithmetic,
    bits_of,
    identity,
    reduce_pairwise,
    specialise,
)
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.table.forms import Plan
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import (
    Extent,
    locate,
    require_same_type,
    require_ub,
    starter,
)
from hcclsim._device.isa.vector.forms import REDUCING, vector
from hcclsim._device.isa.vector.operands import Dense, Lanes, Layout, encode
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.poison import POISON_BYTE, PoisonOrigin
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._device.timing.costs import REPEAT_BYTES, VectorCost
from hcclsim._engine.history import READ

_SUM_TYPES = Types("f16 f32", "i32 u32 i64 u64")
_EXTREME_TYPES = Types("f16 f32", "int16+")
_COST = VectorCost(is_documented=False)  # The vendor's library makes these of several instructions.
_FOLDED_REPEATS = 4  # Up to this many repeats, the 950 first adds them lane by lane.


@vector("ReduceSum", "reduce_sum", REDUCING, types=_SUM_TYPES, cost=_COST)
def reduce_sum(
    call: Call, dst: Local, src: Local, shared_tmp_buffer: Local, extent: Extent
) -> Plan:
    """The sum, added in the chip's order, goes to `dst[0]`."""
    return reduce(ADD, call, dst, src, shared_tmp_buffer, extent)


@vector("ReduceMax", "reduce_max", REDUCING, MAX, types=_EXTREME_TYPES, cost=_COST)
@vector("ReduceMin", "reduce_min", REDUCING, MIN, types=_EXTREME_TYPES, cost=_COST)
def reduce(
    operation: Arithmetic,
    call: Call,
    dst: Local,
    src: Local,
    shared_tmp_buffer: Local,
    extent: Extent,
    cal_index: bool = False,
) -> Plan:
    """That element goes to `dst[0]`.

    With `cal_index`, `dst[1]` gets its lowest index, as the bits of an unsigned integer.
    """
    dtype = require_same_type(call, dst, src, shared_tmp_buffer)
    require_ub(call, dst, shared_tmp_buffer)
    (_SUM_TYPES if operation is ADD else _EXTREME_TYPES).require(call, dtype)
    [source] = locate(call, extent, src, first=READ)
    start, neutral = starter(call, _COST, source), identity(operation, dtype)
    is_counted = isinstance(source, Dense)
    # Beyond these lanes, the levels of a sum's tree only add zeros, and one such level is enough.
    used = source.count if isinstance(source, Dense) else len(np.trim_zeros(source.active, "b"))
    width = 2 << (used - 1).bit_length()
    # The documented size of the scratch counts only whole repeats.
    whole = source.length // REPEAT_BYTES if isinstance(source, Dense) else source.repeats

    def run(call: Call, dst: Pointer, src: Pointer, scratch: Pointer) -> None:
        if not (op := start(call)):
            return
        values, tags = source.load(op, src)
        rows = by_repeat(source, values, neutral)
        if operation is ADD:
            result, partial_results = _sum(call, dtype, rows[:, :width], is_counted)
        else:
            result = _extreme(operation, dtype, rows, cal_index)
            partial_results = 0 if call.core.chip._has.register_unit else 2  # a value and an index
        if len(rows) > 1:
            spoil(op, scratch, whole * partial_results * dtype.sizeof())
        spoilt = None if tags is None else np.full(result.shape, tags.max())
        op.write(dst, encode(Lanes(result, spoilt), dtype), align=dtype.sizeof())

    return run


def _extreme(operation: Arithmetic, dtype: DataType, rows: Array, with_index: bool) -> Array:
    result = np.repeat(reduce_pairwise(operation, dtype, rows.reshape(1, -1)), 1 + with_index)
    if with_index:
        index = np.array([rows.argmax() if operation is MAX else rows.argmin()])
        bits_of(result)[1:] = index.astype(bits_of(result).dtype)
    return result


def by_repeat(source: Layout, values: Array, neutral: Array | np.uint8) -> Array:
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
        return functools.reduce(specialise(ADD, dtype, control), terms)

    if counted and not call.core.chip._has.register_unit:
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
