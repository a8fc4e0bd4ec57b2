"""Arithmetic whose result has another width than its sources."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import Array, DataType
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.numerics.arithmetic import ADD, EXP, MUL, RELU, SUB, Arithmetic
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.numerics.conversion import Rounding, convert
from hcclsim._device.isa.table.forms import Form, Plan
from hcclsim._device.isa.table.instruction import Api, define
from hcclsim._device.isa.table.rows import summary_of
from hcclsim._device.isa.table.types import Types, types
from hcclsim._device.isa.tensors import Local, LocalOfU
from hcclsim._device.isa.vector.execution import (
    AUTO_SYNC,
    NO_AUTO_SYNC,
    Extent,
    locate,
    map_lanes,
    on_values,
    require_apart,
    require_same_type,
    starter,
)
from hcclsim._device.isa.vector.forms import BINARY, count_form, counted, define_body_in_c, vector
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.isa.vector.pointers import UbPointer, UbPointerOfU
from hcclsim._device.isa.vector.scalar_operands import (
    CONFIG,
    DEFAULT_BINARY_CONFIG,
    TWO_RESERVED,
    Config,
    FlexibleLocalOfU,
    Source,
    flexible_forms,
    map_with_scalar,
    split,
)
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, merged_tags
from hcclsim._device.timing.costs import SLOW_RATE, VectorCost

_COST = VectorCost()
_INFERRED = VectorCost(is_documented=False)
_EXP_COST = VectorCost(SLOW_RATE, is_documented=False)
_WORDS = Types("", "i32 u32")
_TWO_TYPES = "typename T, typename U"


def _require_pair(
    call: Call, source: DataType, target: DataType, everywhere: str, added_by_950: str = ""
) -> None:
    """Each text lists pairs of a source's and a destination's type, separated by commas."""

    def has(pairs: str) -> bool:
        return (source, target) in map(types, pairs.split(","))

    call.require_chip(
        lambda chip: has(everywhere) or (on_950(chip) and has(added_by_950)),
        f"{call.name} from {source} to {target}",
    )


def _narrowed(
    call: Call, values: Array, source: DataType, target: DataType, how: Rounding
) -> Array:
    control = call.core.extension(ControlRegister).value
    return convert(values, source, target, how, control.saturates_conversion(target))


_converting = partial(vector, typenames=_TWO_TYPES, cost=_COST)
_FROM_INT64 = "i64 f32, i64 i32"


@_converting("MulCast", "mul_cast", BINARY, AUTO_SYNC)
def mul_cast(
    auto_sync: bool, call: Call, dst: Local, src0: LocalOfU, src1: LocalOfU, extent: Extent
) -> Plan:
    """dst = a * b, rounded in the sources' type and then converted."""
    source, target = require_same_type(call, src0, src1), dst.dtype
    _require_pair(call, source, target, "f16 i8, f16 u8", _FROM_INT64)

    def product(call: Call, a: Array, b: Array) -> Array:
        return _narrowed(call, MUL(source, a, b), source, target, Rounding.NEAREST_EVEN)

    layouts = locate(call, extent, dst, src0, src1)
    return map_lanes(call, _COST, on_values(product), layouts, auto_sync)


def _mul_cast_in_c(
    target: DataType,
    call: Call,
    dst: UbPointer,
    src0: UbPointerOfU,
    src1: UbPointerOfU,
    extent: Extent,
) -> Plan:
    """Multiply halves, and convert the products."""
    if dst.dtype is not target:
        raise UsageError(f"{call.name} converts to {target}, not {dst.dtype}")
    return mul_cast(NO_AUTO_SYNC, call, dst, src0, src1, extent)


for _target in dtypes.int8, dtypes.uint8:
    _name = f"asc_mul_cast_half2{_target.name}"
    define_body_in_c(_name, _mul_cast_in_c, ["dst", "src0", "src1"], _target, cost=_COST)


@_converting("AddReluCast", "add_relu_cast", BINARY, ADD)
@_converting("SubReluCast", "sub_relu_cast", BINARY, SUB)
def relu_cast(
    formula: Arithmetic, call: Call, dst: Local, src0: LocalOfU, src1: LocalOfU, extent: Extent
) -> Plan:
    """The sum or difference, converted. What is negative or NaN becomes 0."""
    source, target = require_same_type(call, src0, src1), dst.dtype
    _require_pair(call, source, target, "f32 f16, f16 i8, i16 i8", _FROM_INT64)
    wide = dtypes.int32 if source is dtypes.int16 else source  # A sum of int16 does not wrap.

    def rectified(call: Call, a: Array, b: Array) -> Array:
        result = RELU(wide, formula(wide, a.astype(wide.numpy), b.astype(wide.numpy)))
        result[np.isnan(result)] = 0
        return _narrowed(call, result, wide, target, Rounding.NEAREST_EVEN)

    return map_lanes(call, _COST, on_values(rectified), locate(call, extent, dst, src0, src1))


def muls_cast(
    call: Call,
    dst: FlexibleLocalOfU,
    src0: Source,
    src1: Source,
    extent: Extent,
    *,
    config: Config = DEFAULT_BINARY_CONFIG,
) -> Plan:
    """Multiply floats by a scalar, and convert to half as CAST_ROUND does."""
    sides = split(call, src0, src1, config)
    source, target = sides.vector.dtype, dst.dtype
    _require_pair(call, source, target, "f32 f16")

    def product(call: Call, values: Array, scalar: Array | float) -> Array:
        if not isinstance(scalar, np.ndarray):
            scalar = dtypes.scalar(scalar, source, f"{call.name}'s scalar")
        return _narrowed(call, MUL(source, values, scalar), source, target, Rounding.NEAREST_AWAY)

    return map_with_scalar(call, _INFERRED, on_values(product), extent, dst, sides)


def _muls_cast_forms() -> Iterator[Form]:
    for form in flexible_forms(muls_cast, cost=_INFERRED):
        yield count_form(form, f"{TWO_RESERVED}, {CONFIG}")


define(Api.ASCEND_C, "MulsCast", "muls_cast", summary_of(muls_cast), _muls_cast_forms)
define(Api.ASCEND_C, "FusedMulsCast", "fused_muls_cast", summary_of(muls_cast), _muls_cast_forms)


@counted("FusedExpSub", "fused_exp_sub", templates=_TWO_TYPES, chips=on_950, cost=_EXP_COST)
@counted("ExpSub", "exp_sub", templates=_TWO_TYPES, chips=on_950, cost=_EXP_COST)
def exp_sub(call: Call, dst: Local, src0: LocalOfU, src1: LocalOfU, extent: Extent) -> Plan:
    """dst = e ** (a - b), in float32 even for halves."""
    _require_pair(call, require_same_type(call, src0, src1), dst.dtype, "f16 f32, f32 f32")

    def power(call: Call, a: Array, b: Array) -> Array:
        control = call.core.extension(ControlRegister).value
        return EXP(dtypes.float32, a.astype(np.float32) - b.astype(np.float32), control=control)

    return map_lanes(call, _EXP_COST, on_values(power), locate(call, extent, dst, src0, src1))


@counted("Mull", "mull", chips=on_950, types=_WORDS, cost=_INFERRED)
def mull(call: Call, dst0: Local, dst1: Local, src0: Local, src1: Local, extent: Extent) -> Plan:
    """The 64-bit products: their low words go to `dst0`, and their high words to `dst1`."""
    dtype = require_same_type(call, dst0, dst1, src0, src1)
    _WORDS.require(call, dtype)
    layout, *_ = locate(call, extent, dst0, dst1, src0, src1)
    start, wide = starter(call, _INFERRED, layout), f"{dtype.numpy.kind}8"

    def run(call: Call, dst0: Pointer, dst1: Pointer, *sources: Pointer) -> None:
        if not (op := start(call)):
            return
        for dst in dst0, dst1:
            for src in sources:
                require_apart(call, layout, dst, layout, src)
        a, b = (layout.load(op, src) for src in sources)
        product, tags = a.values.astype(wide) * b.values.astype(wide), merged_tags([a.tags, b.tags])
        layout.store(op, dst0, Lanes(product.astype(dtype.numpy), tags))
        layout.store(op, dst1, Lanes((product >> 32).astype(dtype.numpy), tags))

    return run
