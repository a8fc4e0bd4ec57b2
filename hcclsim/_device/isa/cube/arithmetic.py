"""The cube's arithmetic: a product in the accumulator's type, and one conversion on output."""

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import Array, DataType
from hcclsim._device.isa.cube.matrix import Matrix
from hcclsim._device.isa.numerics import bulk, halves, quant_words
from hcclsim._device.isa.numerics.control import Control
from hcclsim._device.isa.numerics.conversion import Rounding, convert
from hcclsim._device.memory.spaces import merged_tags

_LARGEST_INT8_TERM = 128 * 128
_INT32 = np.iinfo(np.int32)
_HF32_DROPPED_BITS = 13
_HF32_MASK = 0xFFFFE000


def widen(matrix: Matrix, dtype: DataType) -> Matrix:
    """A copy, in float32 unless it holds integers."""
    if dtype.is_float and dtype is not dtypes.float32:
        # The product would quiet a NaN anyway.
        wide = halves.cast(matrix.values, dtypes.float32.numpy, may_quiet=True)
        wide = bulk.convert(matrix.values, dtype, dtypes.float32) if wide is None else wide
        return matrix._replace(values=wide)
    return matrix._replace(values=matrix.values.copy("K"))


def to_hf32(matrix: Matrix, ties_away: bool) -> Matrix:
    """Round floats to 10 bits of mantissa, with ties to even unless `ties_away`."""
    values = matrix.values
    bits = values.view(np.uint32)
    tie = 1 if ties_away else (bits >> _HF32_DROPPED_BITS) & 1
    rounded = (bits + (2 ** (_HF32_DROPPED_BITS - 1) - 1) + tie) & _HF32_MASK
    return matrix._replace(values=np.where(np.isnan(values), values, rounded.view(np.float32)))


def multiply(a: Matrix, b: Matrix, start: Matrix | None, base_k: int) -> Matrix:
    """start + a x b, where `start` is a row of bias or an earlier sum."""
    if a.values.dtype.kind == "f":
        with np.errstate(all="ignore"):
            values = (a.values @ b.values).astype(np.float32, copy=False)
            if start:
                values += start.values
    else:
        values = _multiply_integers(a.values, b.values, start.values if start else 0, base_k)
    rows = None if a.tags is None else a.tags.max(1, keepdims=True)
    columns = None if b.tags is None else b.tags.max(0, keepdims=True)
    return Matrix.broadcast(values, merged_tags([rows, columns, start.tags if start else None]))


def _multiply_integers(a: Array, b: Array, start: Array | int, base_k: int) -> Array:
    """Multiply as floats, since BLAS is fast, and exact while every partial sum fits a mantissa."""
    k, total = len(b), np.asarray(start, np.float64)
    # Only a sum that can saturate depends on how K is sliced.
    step = k if k * _LARGEST_INT8_TERM + np.abs(total).max() <= _INT32.max else base_k
    exact = np.float32 if step * _LARGEST_INT8_TERM <= 2**24 else np.float64
    for first in range(0, k, step):
        part = a[:, first : first + step].astype(exact) @ b[first : first + step].astype(exact)
        total = np.clip(total + part, _INT32.min, _INT32.max)
    return total.astype(np.int32)


def narrow(
    sums: Matrix,
    target: DataType,
    control: Control,
    words: Matrix | None,
    can_shift: bool,
    is_hybrid: bool = False,
) -> Matrix:
    """Convert to C's type, by a quant word for each column if there are `words`."""
    values = sums.values
    if target is dtypes.int32:
        return sums
    if not words:
        return sums._replace(values=_to_float(values, target, control))
    word = words.values
    if can_shift and values.dtype == np.int32:
        values = values >> quant_words.shift(word)
    with np.errstate(all="ignore"):
        scaled = values.astype(np.float32) * quant_words.scale(word)
    if target.is_float:
        values = _to_float(scaled, target, control, is_hybrid)
    else:
        offset, is_signed = quant_words.offset(word), quant_words.is_signed(word)
        values = quant_words.to_8_bits(scaled, offset, is_signed).astype(target.numpy)
    return Matrix.broadcast(values, merged_tags([sums.tags, words.tags]))


def _to_float(values: Array, target: DataType, control: Control, is_hybrid: bool = False) -> Array:
    if target.bits > 8 and not control.saturates_matmul:
        return bulk.convert(values, dtypes.float32, target)
    # hifloat8 has no ties-to-even.
    rounding = Rounding.NEAREST_AWAY if target is dtypes.hifloat8 else Rounding.NEAREST_EVEN
    rounding = Rounding.HYBRID if is_hybrid else rounding
    overflow = control.saturates_matmul, control.keeps_nan(target)
    return convert(values, dtypes.float32, target, rounding, *overflow)
