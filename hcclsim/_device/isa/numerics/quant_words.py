"""The fields of a quant word: the 64 bits that steer a quantising conversion.

Fixpipe, Matmul and the vector unit's CastDequant share this layout:

    bits 31:0   the scale, as a float, of whose mantissa only the top 10 bits count
    bits 35:32  one less than the number of bits by which Fixpipe first shifts an int32 right
    bit  36     whether it does shift
    bits 45:37  a signed offset, which is added to the scaled value
    bit  46     whether an 8-bit result is signed
"""

from typing import TypeVar

import numpy as np

from hcclsim._data.dtypes import Array

_USED_OF_SCALE = 0xFFFFE000
_SHIFT_AT, _SHIFT_BITS, _SHIFTS_AT = 32, 4, 36
_OFFSET_AT, _OFFSET_BITS = 37, 9
_SIGNED_AT = 46

Words = TypeVar("Words", int, Array)


def packed(scale_bits: Words, offset: Words, is_signed: bool) -> Words:
    """A word that asks for no shift, or an int64 array of them."""
    field = offset % (1 << _OFFSET_BITS)
    words: Words = scale_bits | (field << _OFFSET_AT) | (int(is_signed) << _SIGNED_AT)
    return words


def scale(words: Array) -> Array:
    scales: Array = (words & _USED_OF_SCALE).astype(np.uint32).view(np.float32)
    return scales


def shift(words: Array) -> Array:
    """The number of bits to shift by, which is 0 if the word asks for no shift."""
    return np.where(_field(words, _SHIFTS_AT, 1), _field(words, _SHIFT_AT, _SHIFT_BITS) + 1, 0)


def offset(words: Array) -> Array:
    unsigned = _field(words, _OFFSET_AT, _OFFSET_BITS)
    return np.where(unsigned < 2 ** (_OFFSET_BITS - 1), unsigned, unsigned - 2**_OFFSET_BITS)


def is_signed(words: Array) -> Array:
    return _field(words, _SIGNED_AT, 1).astype(bool)


def to_8_bits(scaled: Array, offsets: Array, are_signed: Array) -> Array:
    """Round scaled values to int8 or uint8. They saturate to 9 bits before the offset is added."""
    whole = np.rint(np.clip(np.nan_to_num(scaled), -256, 255)).astype(np.int32)
    lowest = np.where(are_signed, np.int32(-128), np.int32(0))
    clipped: Array = np.clip(whole + offsets, lowest, lowest + 255)
    return clipped


def _field(words: Array, start: int, width: int) -> Array:
    values: Array = ((words >> start) & (2**width - 1)).astype(np.int32)
    return values
