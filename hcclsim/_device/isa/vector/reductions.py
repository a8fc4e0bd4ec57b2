"""ReduceSum, ReduceMax and ReduceMin. The order of a sum's additions depends on the chip."""

import functools

import numpy as np

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.dtypes import DATA_BLOCK, Array, DataType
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
from hcclsim._device.isa.numerics.control import Control, ControlRegister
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
from hcclsim._device.isa.vector.operands import Dense, Lanes, Layout, encode, spoil_scratch
from hcclsim._device.isa.vector.results import (
    NO_INDEX,
    Result,
    ResultRegister,
    leave_result,
    wait_for_vector_pipe,
)
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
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
    """The largest element (ReduceMax) or the smallest (ReduceMin) goes to `dst[0]`.

    With `cal_index`, `dst[1]` gets its lowest index, as the bits of an unsigned integer.
    """
    dtype = require_same_type(call, dst, src, shared_tmp_buffer)
    require_ub(call, dst, shared_tmp_buffer)
    (_SUM_TYPES if operation is ADD else _EXTREME_TYPES).require(call, dtype)
    if dtype.bits == 64 and not isinstance(extent, int):
        call.require_chip(lambda chip: False, f"{call.name} of {dtype} with a mask")
    [source] = locate(call, extent, src, first=READ)
    start, neutral = starter(call, _COST, source), identity(operation, dtype)
    is_counted, size = isinstance(source, Dense), dtype.sizeof()
    # Beyond these lanes, the levels of a sum's tree only add zeros, and one such level is enough.
    used = source.count if isinstance(source, Dense) else len(np.trim_zeros(source.active, "b"))
    width = 2 << (used - 1).bit_length()
    # The documented size of the scratch counts only whole repeats.
    whole = source.count * size // REPEAT_BYTES if isinstance(source, Dense) else source.repeats
    on_registers = call.core.chip._has.register_unit
    waits = not on_registers and _ends_in_scalar_code(operation, source, cal_index)

    def run(call: Call, dst: Pointer, src: Pointer, scratch: Pointer) -> None:
        if not (op := start(call)):
            return
        values, tags = source.load(op, src)
        rows = by_repeat(source, values, neutral)
        if operation is ADD:
            result, partial_sums = _sum(call, dtype, rows[:, :width], is_counted)
            scratch_bytes = whole * partial_sums * size
            for_scalar_code = Result(op, dtype, result.item, tags) if is_counted else None
            leave_result(call, ResultRegister.SUM, for_scalar_code)
        else:
            result = extreme_of(operation, dtype, rows, call.core.extension(ControlRegister).value)
            scratch_bytes = 0 if on_registers else _extreme_scratch(whole, size, cal_index)
            for_scalar_code = Result(op, dtype, lambda: (result[0].item(), NO_INDEX), tags)
            leave_result(call, ResultRegister.EXTREME, for_scalar_code)
            if cal_index:
                index = _position(source, int(best_lane(operation, values.ravel())))
                result = np.append(result, as_element(np.array([index]), result))
        if len(rows) > 1:
            spoil_scratch(call, op, scratch, scratch_bytes)
        spoilt = None if tags is None else np.full(result.shape, tags.max())
        op.write(dst, encode(Lanes(result, spoilt), dtype), align=size)
        if waits:
            wait_for_vector_pipe(call)

    return run


def _ends_in_scalar_code(operation: Arithmetic, source: Layout, with_index: bool) -> bool:
    """Whether the library of the A2 and A3 waits for the vector pipe, and stores dst itself."""
    lanes = REPEAT_BYTES // source.dtype.sizeof()
    repeats = ceil_div(source.count, lanes) if isinstance(source, Dense) else source.repeats
    if operation is ADD:
        return isinstance(source, Dense) or repeats <= lanes
    return repeats > 1 or not with_index


def extreme_of(operation: Arithmetic, dtype: DataType, rows: Array, control: Control) -> Array:
    """The extreme of the repeats' extremes, as one element. Both steps can saturate."""
    of_each = reduce_pairwise(operation, dtype, rows, control)
    return reduce_pairwise(operation, dtype, of_each[None], control)


def best_lane(operation: Arithmetic, values: Array) -> Array:
    """The lowest place on the last axis that holds a NaN, or else the extreme."""
    lane: Array = values.argmax(-1) if operation is MAX else values.argmin(-1)
    return lane


def as_element(index: Array, like: Array) -> Array:
    """An index is stored as the bits of an unsigned integer in an element's place."""
    return index.astype(bits_of(like).dtype).view(like.dtype)


def _position(source: Layout, number: int) -> int:
    """How many elements after the source's start an active lane lies, gaps included."""
    if isinstance(source, Dense):
        return number
    size = source.dtype.sizeof()
    repeat, lane = divmod(number, source.shape[1])
    return repeat * source.pitch // size + int(np.flatnonzero(source.active)[lane])


def _extreme_scratch(repeats: int, size: int, with_index: bool) -> int:
    """Each round leaves a value and an index for each repeat. To find an index, all are kept."""
    length, end = 2 * repeats * size, 0
    while with_index and length > 2 * size:
        end += round_up(length, DATA_BLOCK)
        length = 2 * ceil_div(length, REPEAT_BYTES) * size
    return end + length


def by_repeat(source: Layout, values: Array, neutral: Array | np.uint8) -> Array:
    """One row for each repeat, in which inactive lanes hold a value that changes nothing."""
    lanes = REPEAT_BYTES // source.dtype.sizeof()
    if isinstance(source, Dense):
        rows = np.full((ceil_div(source.count, lanes), lanes), neutral)
        rows.reshape(-1)[: source.count] = values
    else:
        rows = np.full((source.repeats, lanes), neutral)
        rows[:, source.active] = values
    return rows


def _sum(call: Call, dtype: DataType, rows: Array, counted: bool) -> tuple[Array, int]:
    """The sum, and how many elements of scratch each repeat took.

    The order of the additions decides the rounding. With a count, the A2 and A3 add each repeat as
    a tree and then the repeats in sequence, and the 950 first adds a few repeats lane by lane.
    Otherwise the repeats' sums form a second tree.
    """
    control = call.core.extension(ControlRegister).value
    tree = functools.partial(reduce_pairwise, ADD, dtype, control=control)

    def in_sequence(terms: Array) -> Array:
        return functools.reduce(specialise(ADD, dtype, control), terms)

    if counted and not call.core.chip._has.register_unit:
        return in_sequence(tree(rows)[:, None]), 0
    if counted and (len(rows) <= _FOLDED_REPEATS or dtype.bits == 64):
        return tree(in_sequence(rows)[None]), 0
    return tree(tree(rows)[None]), 1
