"""The mathematical functions that every chip has.

Most give the true function, rounded once, where the vendor has a polynomial that is close to it.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from hcclsim._data.dtypes import Array, DataType, bfloat16, float16, float32
from hcclsim._data.usage import integer
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.library.high_level.elementwise import configs, signatures, special_functions
from hcclsim._device.library.high_level.elementwise.activations import exp
from hcclsim._device.library.high_level.elementwise.rows import (
    Arguments,
    Domain,
    InPlace,
    Row,
    define_rows,
)
from hcclsim._device.library.high_level.elementwise.scratch import NO_BUFFERS, Buffers
from hcclsim._device.library.high_level.elementwise.signatures import BINARY, COUNTED, UNARY
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES
from hcclsim._device.machine.call import Call

_TANH_LIMIT = 8.8
_BITS_PER_ITERATION = 24  # Of Fmod's quotient.

RADIAN_BUFFERS = Buffers(4, 2, shortest_pass=8)
DOUBLE_FLOAT_BUFFERS = Buffers(6, 3, shortest_pass=8)


def _within(low: int, high: int) -> Domain:
    return Domain(f"outside {low} to {high}", lambda x: (x < low) | (x > high))


_UNIT, _HALVES = _within(-1, 1), _within(-65504, 65504)


def _tanh(x: Array) -> Array:
    """The documented quotient. Near 0, only its absolute error is small."""
    power = exp(2 * np.clip(x, -_TANH_LIMIT, _TANH_LIMIT))
    quotient: Array = (power - 1) / (power + 1)
    return quotient


def _taylor_exp(terms: int, x: Array) -> Array:
    """The series is only for the fraction."""
    whole = np.floor(x)
    fraction, term, total = x - whole, np.ones_like(x), np.ones_like(x)
    for power in range(1, terms + 1):
        term = term * fraction / power
        total = total + term
    product: Array = total * np.exp(whole)
    return product


def _power(base: Array, exponent: Array) -> Array:
    """Integers wrap, and a negative exponent truncates their quotient."""
    if base.dtype.kind == "f":
        return np.power(base, exponent)
    is_negative = exponent < 0
    power = np.power(base, np.where(is_negative, exponent & 1, exponent))
    return np.where(is_negative & (np.abs(base) != 1), 0, power)


def _sign(x: Array) -> Array:
    """Unlike NumPy's, it gives 0 for NaN."""
    return np.select([x > 0, x < 0], [1, -1], 0)


# Each `_for_...` function is the `variant` of a row: it adapts the row to one call's arguments.


def _for_tanh(row: Row, call: Call, arguments: Arguments) -> Row:
    if arguments["config"].algo == configs.TanhAlgo.INTRINSIC:
        return row
    return row._replace(formula=np.tanh, computed_as=np.float64)


def _for_sin_or_cos(row: Row, call: Call, arguments: Arguments) -> Row:
    if arguments["config"].algo == configs.SinAlgo.POLYNOMIAL_APPROXIMATION.value:
        return row
    return row._replace(domain=None, buffers_on_950=RADIAN_BUFFERS)


def _for_exp(row: Row, call: Call, arguments: Arguments) -> Row:
    terms = arguments["taylor_expand_level"]
    if not terms:
        return row._replace(buffers=NO_BUFFERS)
    return row._replace(
        formula=partial(_taylor_exp, terms),
        instructions=row.instructions + 3 * terms,
        # The 950 keeps the divisors of the series in its scratch.
        buffers_on_950=Buffers(extra_bytes=FLOAT_BYTES * (terms - 1)),
    )


def _for_fmod(row: Row, call: Call, arguments: Arguments) -> Row:
    config = arguments["config"]
    if config.algo == configs.FmodAlgo.NORMAL:
        return row
    limit = configs.FMOD_ITERATION_NUM_MAX
    bits = _BITS_PER_ITERATION * integer(config.iteration_num, "Fmod's iterationNum", 1, limit)
    domain = Domain(
        f"whose exponents differ by more than {bits}",
        lambda a, b: np.frexp(a)[1] - np.frexp(b)[1] > bits,
    )
    return row._replace(formula=np.fmod, types=Types("f32"), domain=domain)


def power_buffers(has_scalar: bool, is_integer: bool) -> Buffers:
    """A scalar is first spread over one buffer more."""
    for_scalar = 1 if has_scalar else 0
    if is_integer:
        return Buffers(0, 6 + for_scalar)
    return Buffers(14, 4 + for_scalar, extra_bytes=256)


def _for_power(row: Row, call: Call, arguments: Arguments) -> Row:
    has_scalar = not all(isinstance(arguments[name], LocalTensor) for name in ("src0", "src1"))
    dtype = arguments["dst"].dtype
    row = row._replace(buffers=power_buffers(has_scalar, not dtype.is_float))
    if arguments["config"].algo == configs.PowerAlgo.DOUBLE_FLOAT_TECH and dtype.is_float:
        return row._replace(buffers_on_950=DOUBLE_FLOAT_BUFFERS)
    if dtype is bfloat16:
        call.require_chip(lambda chip: False, f"Power of {dtype} without DOUBLE_FLOAT_TECH")
    return row


def _for_axpy(row: Row, call: Call, arguments: Arguments) -> Row:
    """A destination of floats needs no buffer of its own."""
    return row if arguments["dst"].dtype is float16 else row._replace(buffers=Buffers(2, 0))


def _same_or_float(dtype: DataType) -> Sequence[DataType]:
    return dtype, float32


_SIN = UNARY.with_config(configs.SinConfig(), "defaultSinConfig")
_COS = UNARY.with_config(configs.CosConfig(), "defaultCosConfig")
_ATAN = UNARY.with_config(configs.AtanConfig(), "defaultAtanConfig")
_TANH = UNARY.with_config(configs.TanhConfig(), "DEFAULT_TANH_CONFIG")
_ERF = UNARY.with_config(configs.ErfConfig(), "defaultErfConfig")
_FMOD = BINARY.with_config(configs.FmodConfig(), "DEFAULT_FMOD_CONFIG")
_POWERS = [s.with_config(configs.PowerConfig(), "defaultPowerConfig") for s in signatures.POWERS]

# fmt: off
ROWS = (
    Row("Sin sin", "sin(x)", np.sin, 30, Buffers(8, 3, with_source=2), [_SIN], domain=_HALVES,
        variant=_for_sin_or_cos),
    Row("Cos cos", "cos(x)", np.cos, 32, Buffers(8, 3, with_source=2), [_COS], domain=_HALVES,
        variant=_for_sin_or_cos),
    Row("Tan tan", "tan(x)", np.tan, 36, Buffers(10, 4), domain=_HALVES),
    Row("Asin asin", "arcsin(x)", np.arcsin, 60, Buffers(6, 2), domain=_UNIT,
        in_place=InPlace.DOUBTFUL),
    Row("Acos acos", "arccos(x)", np.arccos, 62, Buffers(6, 2), domain=_UNIT,
        in_place=InPlace.DOUBTFUL),
    Row("Atan atan", "arctan(x)", np.arctan, 70, Buffers(12, 5), [_ATAN],
        in_place=InPlace.DOUBTFUL),
    Row("Sinh sinh", "sinh(x)", np.sinh, 8, Buffers(4, 1)),
    Row("Cosh cosh", "cosh(x)", np.cosh, 7, Buffers(6, 2)),
    Row("Tanh tanh", "tanh(x)", _tanh, 9, Buffers(4, 1), [_TANH], computed_as=np.float32,
        variant=_for_tanh),
    Row("Asinh asinh", "arsinh(x)", np.arcsinh, 16, Buffers(3, 3), domain=_HALVES),
    Row("Acosh acosh", "arcosh(x)", np.arccosh, 11, Buffers(2, 1), domain=_within(1, 65504)),
    Row("Atanh atanh", "artanh(x)", np.arctanh, 8, Buffers(4, 1), domain=_UNIT),
    Row("Exp exp", "e ** x, by a Taylor series if taylor_expand_level is given", np.exp, 2,
        Buffers(8, 3, with_source=2, shortest_pass=8), [signatures.EXP], variant=_for_exp),
    Row("Log log", "ln(x)", np.log, 2, signatures=[signatures.WITHOUT_SCRATCH]),
    Row("Log2 log2", "log2(x)", np.log2, 3, Buffers(2, 0)),
    Row("Log10 log10", "log10(x)", np.log10, 3, signatures=[signatures.WITHOUT_SCRATCH]),
    Row("Power power", "src0 ** src1", _power, 30, signatures=_POWERS,
        types=Types("f16 f32 i32", "i8 u8 i16 u16 u32 bf16"), in_place=InPlace.DOUBTFUL,
        variant=_for_power),
    Row("Erf erf", "erf(x)", special_functions.erf, 25, Buffers(8, 3), [_ERF]),
    Row("Erfc erfc", "1 - erf(x)", special_functions.erfc, 48, Buffers(16, 7, shortest_pass=16)),
    Row("Lgamma lgamma", "ln(|Gamma(x)|)", special_functions.lgamma, 150,
        Buffers(26, 8, with_source=7), [COUNTED], in_place=InPlace.DOUBTFUL,
        buffers_on_950=Buffers(2, 1, shortest_pass=None)),
    Row("Digamma digamma", "the derivative of ln(Gamma(x))", special_functions.digamma, 150,
        Buffers(16, 7, with_source=6), [COUNTED], in_place=InPlace.DOUBTFUL,
        buffers_on_950=Buffers(4, 0, shortest_pass=None)),
    Row("Floor floor", "x, rounded down", np.floor, 1, Buffers(2, 0), [COUNTED]),
    Row("Ceil ceil", "x, rounded up", np.ceil, 1, Buffers(2, 1), [COUNTED]),
    Row("Round round", "x, rounded to the nearest integer with ties to even", np.rint, 1,
        Buffers(1, 0, shortest_pass=64), [COUNTED]),
    Row("Trunc trunc", "x, rounded towards zero", np.trunc, 1, Buffers(2, 1)),
    Row("Frac frac", "x - Trunc(x)", lambda x: x - np.trunc(x), 2, Buffers(4, 0),
        in_place=InPlace.FAILS_FOR_FLOATS),
    Row("Fmod fmod", "src0 - Trunc(src0 / src1) * src1", lambda a, b: a - np.trunc(a / b) * b, 5,
        Buffers(8, 1), [_FMOD], computed_as=np.float32, in_place=InPlace.FAILS_FOR_FLOATS,
        variant=_for_fmod),
    Row("Sign sign", "-1, 0 or 1, as x is below, at or above 0", _sign, 8, Buffers(3, 3),
        types=Types("f16 f32", "i64"), computed_as=None, in_place=InPlace.FAILS),
    Row("ClampMax clamp_max", "min(x, scalar)", np.minimum, 1, signatures=[signatures.CLAMPED],
        computed_as=None),
    Row("ClampMin clamp_min", "max(x, scalar)", np.maximum, 1, signatures=[signatures.CLAMPED],
        computed_as=None),
    Row("Axpy axpy", "x * scalar + dst, as floats if scratch is given", lambda d, x, s: x * s + d,
        2, Buffers(4, 0), [signatures.AXPY], computed_as=np.float32, gives=_same_or_float,
        variant=_for_axpy),
    Row("Xor xor", "src0 ^ src1", np.bitwise_xor, 4, Buffers(1, 1), [BINARY], Types("i16 u16"),
        in_place=InPlace.FAILS),
)
# fmt: on

define_rows(ROWS)
