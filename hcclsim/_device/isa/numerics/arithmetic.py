"""Lane-wise arithmetic, shared by register instructions and memory-vector instructions.

`ADD(dtype, a, b, control=...)` takes arrays of `dtype.numpy` that broadcast together, and gives
a new one. Floats are rounded once, to nearest even. Reductions work along the last axis.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from hcclsim._data import dtypes, special_values
from hcclsim._data.dtypes import Array, DataType, limits
from hcclsim._data.special_values import bits_of as bits_of
from hcclsim._device.isa.numerics import halves
from hcclsim._device.isa.numerics.control import IEEE, Control
from hcclsim._device.isa.numerics.conversion import FORMATS, convert

LaneFunction = Callable[..., Array]


@dataclass(frozen=True, eq=False)
class Arithmetic:
    """A formula, and the ways in which the hardware departs from it."""

    formula: LaneFunction
    overflows: bool = True  # If so, the control register can make it saturate.
    flushes: bool = False  # On some chips, subnormal operands and results count as zero.
    in_float64: bool = False  # Floats are widened for the formula, and its result is rounded.
    # The formula cannot overflow, but an inf or NaN that it passes on saturates as a half does.
    passes_on: bool = False

    def __call__(self, dtype: DataType, *operands: Array, control: Control = IEEE) -> Array:
        with np.errstate(all="ignore"):
            return specialise(self, dtype, control)(*operands)


@cache
def specialise(operation: Arithmetic, dtype: DataType, control: Control) -> LaneFunction:
    """The operation for one type and mode, for inner loops. The caller silences NumPy's errors."""
    if operation is MULTIPLY_ADD and not control.fuses_multiply_add:
        multiply, add = specialise(MUL, dtype, control), specialise(ADD, dtype, control)
        return lambda a, b, c: add(multiply(a, b), c)
    function = operation.formula
    if not dtype.is_float:
        saturates = operation.overflows and control.saturates_integers and dtype.bits <= 32
        return _clamped(function, dtype) if saturates else function
    if dtype.bits == 16 and function in (np.add, np.subtract, np.multiply):
        function = _through_float32(function)
    if operation.in_float64:
        function = _widened(function, dtype)
    if operation.flushes and control.flushes_subnormals:
        function = _flushed(function, dtype)
    can_saturate = operation.overflows or operation.passes_on
    if can_saturate and dtype is dtypes.float16 and control.saturates_half:
        return lambda *operands: saturate(function(*operands), dtype)
    return function


def saturate(values: Array, dtype: DataType) -> Array:
    """Infinities become the largest finite value, and NaN becomes 0."""
    if halves.are_finite(values) if halves.serves(values) else np.isfinite(values).all():
        return values
    return special_values.saturated(values)


def flush_subnormals(values: Array, dtype: DataType) -> Array:
    """Subnormal numbers become zeros of the same sign."""
    is_tiny = np.abs(values) < 2.0 ** FORMATS[dtype].min_exponent
    return np.where(is_tiny, np.copysign(np.zeros_like(values), values), values)


def _through_float32(formula: LaneFunction) -> LaneFunction:
    """Compute through float32, as NumPy does for each element, but with faster conversions."""

    def function(a: Array, b: Array) -> Array:
        if max(a.size, b.size) >= halves.FEWEST:
            wide = formula(*map(_float32, (a, b)))
            if (result := halves.cast(wide, a.dtype)) is not None:
                return result
        return formula(a, b)

    return function


def _float32(values: Array) -> Array:
    wide = halves.cast(values, dtypes.float32.numpy)
    return values.astype(np.float32) if wide is None else wide


def _widened(formula: LaneFunction, dtype: DataType) -> LaneFunction:
    def function(*operands: Array) -> Array:
        wide = formula(*(each.astype(np.float64) for each in operands))
        if dtype is dtypes.bfloat16:  # ml_dtypes would round twice, through float32.
            return convert(wide, dtypes.float64, dtype)
        return wide.astype(dtype.numpy)

    return function


def _flushed(formula: LaneFunction, dtype: DataType) -> LaneFunction:
    return lambda *operands: flush_subnormals(
        formula(*(flush_subnormals(each, dtype) for each in operands)), dtype
    )


def _clamped(formula: LaneFunction, dtype: DataType) -> LaneFunction:
    def function(*operands: Array) -> Array:
        # This is exact while the result is in range.
        wide = formula(*(each.astype(np.float64) for each in operands))
        clamped: Array = np.clip(np.nan_to_num(wide), *limits(dtype)).astype(dtype.numpy)
        return clamped

    return function


def _is_integer(values: Array) -> bool:
    return values.dtype.kind in "iu"


def _divide(a: Array, b: Array) -> Array:
    """Integers truncate as in C. Their quotient by zero is 0 here; callers report it."""
    quotient: Array = (a - np.fmod(a, b)) // b if _is_integer(a) else a / b
    return quotient


def _multiply_add(a: Array, b: Array, c: Array) -> Array:
    """The product is exact in float64. The sum is rounded to odd, so it can be rounded again."""
    product = a * b
    total: Array = product + c
    if _is_integer(total):
        return total
    from_c = total - product
    error = (product - (total - from_c)) + (c - from_c)  # Knuth's TwoSum
    must_move = np.isfinite(total) & (error != 0) & (bits_of(total) & 1 == 0)
    return np.where(must_move, np.nextafter(total, np.copysign(np.inf, error)), total)


ADD = Arithmetic(np.add)
SUB = Arithmetic(np.subtract)
MUL = Arithmetic(np.multiply)
DIV = Arithmetic(_divide, flushes=True)
MAX = Arithmetic(special_values.maximum, overflows=False, passes_on=True)
MIN = Arithmetic(special_values.minimum, overflows=False, passes_on=True)
AND = Arithmetic(np.bitwise_and, overflows=False)
OR = Arithmetic(np.bitwise_or, overflows=False)
NOT = Arithmetic(lambda a: (~bits_of(a)).view(a.dtype), overflows=False)
ABS = Arithmetic(np.abs, overflows=False, passes_on=True)
NEG = Arithmetic(np.negative, overflows=False, passes_on=True)
ABS_SUB = Arithmetic(lambda a, b: np.abs(a - b))
EXP = Arithmetic(np.exp, flushes=True, in_float64=True)
LN = Arithmetic(np.log, flushes=True, in_float64=True)
SQRT = Arithmetic(np.sqrt, flushes=True)
RSQRT = Arithmetic(lambda a: 1 / np.sqrt(a), flushes=True, in_float64=True)
RECIPROCAL = Arithmetic(np.reciprocal, flushes=True)
RELU = Arithmetic(lambda a: np.where(a <= 0, np.zeros_like(a), a), overflows=False, passes_on=True)
LEAKY_RELU = Arithmetic(lambda a, slope: np.where(np.signbit(a), a * slope, a))
MULTIPLY_ADD = Arithmetic(_multiply_add, in_float64=True)  # a * b + c


def shift_left(values: Array, counts: Array) -> Array:
    """The top bits are dropped, the sign too. A count beyond the width gives 0."""
    shifted: Array = bits_of(values).astype(np.uint64) << np.clip(counts, 0, 64).astype(np.uint64)
    return shifted.astype(values.dtype)


def shift_right(values: Array, counts: Array) -> Array:
    """Arithmetic for signed types. A count beyond the width gives 0, or -1 for a negative value."""
    shifted: Array = values >> np.clip(counts, 0, 64).astype(values.dtype)
    return shifted


def reduce_pairwise(
    operation: Arithmetic, dtype: DataType, values: Array, control: Control = IEEE
) -> Array:
    """Reduce the last axis away in the hardware's order: adjacent pairs, level by level.

    Each level is rounded to `dtype`. A last value without a partner moves up as it is. A sum
    saturates at each level, but a maximum or minimum only at the end, so that a NaN still wins.
    """
    combine = specialise(operation, dtype, IEEE if operation.passes_on else control)
    with np.errstate(all="ignore"):
        while (count := values.shape[-1]) > 1:
            pairs = combine(values[..., 0 : count - 1 : 2], values[..., 1::2])
            values = np.concatenate([pairs, values[..., -1:]], -1) if count % 2 else pairs
        if operation.passes_on and dtype is dtypes.float16 and control.saturates_half:
            values = saturate(values, dtype)
    return values[..., 0]


def identity(operation: Arithmetic, dtype: DataType) -> Array:
    """What an inactive lane counts as in a reduction by ADD, MAX or MIN."""
    low, high = (-np.inf, np.inf) if dtype.is_float else limits(dtype)
    return np.array({ADD: 0, MAX: low, MIN: high}[operation], dtype.numpy)
