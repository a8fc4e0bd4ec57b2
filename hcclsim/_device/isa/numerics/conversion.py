"""Exact conversion between the device's types, in every rounding mode.

Arrays have their type's `DataType.numpy` dtype, so hifloat8 is bit patterns in uint8. A 4-bit type
is one bit pattern in each byte here; `unpack_nibbles` and `pack_nibbles` go from and to memory.
Every value passes through float64, where scaling by a power of two and rounding are exact.
"""

from collections.abc import Callable
from enum import Enum
from functools import cache
from typing import NamedTuple

import numpy as np

from hcclsim._data import dtypes, hifloat8
from hcclsim._data.dtypes import Array, Bytes, DataType, limits
from hcclsim._device.isa.numerics import halves


class Rounding(Enum):
    """The values are the suffixes of the C API."""

    NEAREST_EVEN = "rn"  # CAST_RINT
    NEAREST_AWAY = "rna"  # CAST_ROUND
    DOWN = "rd"  # CAST_FLOOR
    UP = "ru"  # CAST_CEIL
    TOWARD_ZERO = "rz"  # CAST_TRUNC
    ODD = "ro"  # CAST_ODD: truncate, then set the last bit if anything was lost
    HYBRID = "rh"  # CAST_HYBRID, from half or float to hifloat8


def _nearest_away(x: Array) -> Array:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def _odd(x: Array) -> Array:
    return np.where(x == np.trunc(x), x, 2 * np.floor(x / 2) + 1)


_TO_INTEGRAL: dict[Rounding, Callable[[Array], Array]] = {
    Rounding.NEAREST_EVEN: np.rint,
    Rounding.NEAREST_AWAY: _nearest_away,
    Rounding.DOWN: np.floor,
    Rounding.UP: np.ceil,
    Rounding.TOWARD_ZERO: np.trunc,
    Rounding.ODD: _odd,
}


class FloatFormat(NamedTuple):
    fraction_bits: int
    min_exponent: int  # the lowest exponent of a normal number
    largest: float
    overflow: float = np.inf  # what a larger magnitude becomes when it does not saturate


FORMATS = {
    dtypes.float64: FloatFormat(52, -1022, float(np.finfo(np.float64).max)),
    dtypes.float32: FloatFormat(23, -126, (2 - 2**-23) * 2.0**127),
    dtypes.float16: FloatFormat(10, -14, 65504.0),
    dtypes.bfloat16: FloatFormat(7, -126, (2 - 2**-7) * 2.0**127),
    dtypes.fp8_e4m3fn: FloatFormat(3, -6, 448.0, np.nan),
    dtypes.fp8_e5m2: FloatFormat(2, -14, 57344.0),
    dtypes.fp8_e8m0: FloatFormat(0, -127, 2.0**127, np.nan),
    dtypes.hifloat8: FloatFormat(3, -22, 2.0**15),  # Its fraction narrows away from 1.
    dtypes.fp4_e2m1: FloatFormat(1, 0, 6.0, 6.0),
    dtypes.fp4_e1m2: FloatFormat(2, 0, 1.75, 1.75),
}
_FP4_MAGNITUDES = {
    dtypes.fp4_e2m1: np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6]),
    dtypes.fp4_e1m2: np.arange(8) / 4,
}


def convert(
    values: Array,
    source: DataType,
    target: DataType,
    rounding: Rounding = Rounding.NEAREST_EVEN,
    saturate: bool = False,
    keep_nan: bool = False,
) -> Array:
    """Round each value once. What is out of range after rounding becomes:

    target    not saturating                         saturating
    integer   its low bits; infinities clamp; NaN 0  the nearest limit; NaN 0
    float     infinity (NaN in e4m3); NaN stays      the largest finite; NaN 0 unless `keep_nan`

    The fp4 types have no infinity or NaN, so they always saturate.
    """
    is_plain = rounding is Rounding.NEAREST_EVEN or target is dtypes.float32
    if is_plain and (quick := halves.cast(values, target.numpy)) is not None:
        return quick
    with np.errstate(all="ignore"):
        if target.is_float:
            rounded = _round_to_format(to_float64(values, source), source, target, rounding)
            return _encode(_limit(rounded, target, saturate, keep_nan), target)
        if source.is_float:
            whole = _TO_INTEGRAL[rounding](to_float64(values, source))
            integers = _float_to_integer(whole, target, saturate)
        else:
            integers = _signed_nibbles(values) if source is dtypes.int4 else values
            if saturate:
                (low, high), (lowest, highest) = limits(target), limits(source)
                integers = np.clip(integers, max(low, lowest), min(high, highest))
        narrowed = integers.astype(target.numpy)
        return narrowed & 0xF if target is dtypes.int4 else narrowed


def round_to_integral(values: Array, dtype: DataType, rounding: Rounding) -> Array:
    """Round floats to whole numbers of the same type."""
    with np.errstate(all="ignore"):
        return _encode(_TO_INTEGRAL[rounding](to_float64(values, dtype)), dtype)


def to_float64(values: Array, dtype: DataType) -> Array:
    """Exact, except that a 64-bit integer is rounded to odd, which keeps later rounding right."""
    if dtype is dtypes.hifloat8 or dtype in _FP4_MAGNITUDES:
        decoded: Array = _code_values(dtype)[values]
        return decoded
    if dtype is dtypes.int4:
        values = _signed_nibbles(values)
    elif dtype.bits == 64 and not dtype.is_float:
        is_long = np.abs(values.astype(np.float64)) >= 2.0**53
        sticky = ((values & 0x7FF) != 0).astype(values.dtype) << 11
        values = np.where(is_long, (values >> 11 << 11) | sticky, values)
    with np.errstate(invalid="ignore"):  # signalling NaNs
        return values.astype(np.float64)


def unpack_nibbles(packed: Bytes) -> Bytes:
    """Double the last axis: each byte's low half, then its high half."""
    return np.stack([packed & 0xF, packed >> 4], -1).reshape(*packed.shape[:-1], -1)


def pack_nibbles(values: Array) -> Bytes:
    """Halve the last axis. Only the low 4 bits of each integer count, so int4 may be signed."""
    codes = values.astype(np.uint8)
    packed: Array = (codes[..., ::2] & 0xF) | (codes[..., 1::2] << 4)
    return packed


def unpack_int4(packed: Bytes) -> Array:
    """The int4 values in `packed`, as int8."""
    return _signed_nibbles(unpack_nibbles(packed))


def _signed_nibbles(codes: Array) -> Array:
    return (codes << 4).astype(np.int8) >> 4


def _round_to_format(x: Array, source: DataType, target: DataType, rounding: Rounding) -> Array:
    """Round as if the exponent had no upper limit."""
    float_format = FORMATS[target]
    exponent = np.maximum(np.frexp(x)[1] - 1, float_format.min_exponent)
    is_tapered = target is dtypes.hifloat8
    fraction_bits = hifloat8.fraction_bits(exponent) if is_tapered else float_format.fraction_bits
    last_place = exponent - fraction_bits
    scaled = np.ldexp(x, -last_place)
    whole = (
        _hybrid(x, scaled, source)
        if rounding is Rounding.HYBRID
        else _TO_INTEGRAL[rounding](scaled)
    )
    rounded: Array = np.ldexp(whole, last_place)
    return rounded


def _hybrid(x: Array, scaled: Array, source: DataType) -> Array:
    """Round `scaled`, which is `x` in units of the result's last place, to a whole number.

    Near 1, ties go away from zero. Elsewhere the low bits of `x` stand in for a random threshold.
    """
    fraction, exponent = np.frexp(np.abs(x))
    exponent -= 1
    significand = np.ldexp(fraction, FORMATS[source].fraction_bits + 1)
    if source is dtypes.float16:
        threshold = (significand % 2 * 2 + 1) / 4
    else:
        threshold = significand % 2**14 / 2**14
    lost, kept = np.modf(np.abs(scaled))
    goes_up = lost >= np.where(np.abs(exponent) < 4, 0.5, threshold)
    is_tiny = exponent < FORMATS[dtypes.hifloat8].min_exponent - 1
    whole: Array = np.copysign(kept + (goes_up & ~is_tiny), x)
    return whole


def _limit(x: Array, target: DataType, saturate: bool, keep_nan: bool) -> Array:
    float_format = FORMATS[target]
    beyond = float_format.largest if saturate else float_format.overflow
    x = np.where(np.abs(x) > float_format.largest, np.copysign(beyond, x), x)
    if (saturate and not keep_nan) or target in _FP4_MAGNITUDES:
        x = np.where(np.isnan(x), 0.0, x)
    if target is dtypes.fp8_e8m0:  # It has neither a sign nor a zero.
        x = np.maximum(np.abs(x), 2.0**float_format.min_exponent)
    return x


def _float_to_integer(whole: Array, target: DataType, saturate: bool) -> Array:
    """The results' two's complement bits, as uint64."""
    low, high = limits(target)
    magnitude = np.fmod(np.abs(np.where(np.isfinite(whole), whole, 0)), 2.0**64).astype(np.uint64)
    bits = np.where(whole < 0, -magnitude, magnitude)
    above, below = (float(high + 1), float(low)) if saturate else (np.inf, -np.inf)
    bits = np.where(whole >= above, np.uint64(high), bits)
    return np.where(whole <= below, np.uint64(low % 2**64), bits)


@cache
def _code_values(dtype: DataType) -> Array:
    """The value of each bit pattern, for the types that no array library has."""
    if dtype is dtypes.hifloat8:
        return hifloat8.values().astype(np.float64)
    return np.concatenate([_FP4_MAGNITUDES[dtype], -_FP4_MAGNITUDES[dtype]])


def _encode(x: Array, target: DataType) -> Array:
    """Store values that `target` holds exactly."""
    if target is dtypes.hifloat8:
        return hifloat8.encode(x)
    if target in _FP4_MAGNITUDES:
        codes = np.searchsorted(_FP4_MAGNITUDES[target], np.abs(x)) + 8 * np.signbit(x)
        return np.asarray(codes, np.uint8)
    return x.astype(target.numpy)
