"""HiFloat8, the tapered 8-bit float of arXiv 2409.16626. No array library has it."""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

# After the sign comes a prefix that says how many bits the exponent takes.
_EXPONENT_BITS = {"11": 4, "10": 3, "01": 2, "001": 1, "0001": 0}
_INFINITY = 0x6F
_SIGN = 0x80  # This bit alone is NaN, so there is no negative zero.


@cache
def values() -> NDArray[np.float32]:
    """The value of each of the 256 bit patterns."""
    magnitudes = [_magnitude(code) for code in range(128)]
    return np.array([*magnitudes, math.nan, *(-each for each in magnitudes[1:])], np.float32)


def fraction_bits(exponents: NDArray[Any]) -> NDArray[Any]:
    """How many bits follow the leading 1 of numbers with these exponents."""
    return np.asarray(3 - np.digitize(np.abs(exponents), (4, 8, 16)))


def encode(numbers: NDArray[Any]) -> NDArray[np.uint8]:
    """The bit patterns of numbers that the format holds exactly."""
    magnitudes = values()[:_SIGN]
    ascending = np.argsort(magnitudes)
    codes = ascending.take(np.searchsorted(magnitudes[ascending], np.abs(numbers)), mode="clip")
    return np.where(np.isnan(numbers), _SIGN, codes + _SIGN * (numbers < 0)).astype(np.uint8)


def _magnitude(code: int) -> float:
    if code == _INFINITY:
        return math.inf
    bits = f"{code:07b}"
    for prefix, width in _EXPONENT_BITS.items():
        if bits.startswith(prefix):
            field, fraction = bits[len(prefix) :][:width], bits[len(prefix) + width :]
            # The exponent is a sign and a magnitude whose leading 1 is not stored.
            exponent = int("1" + field[1:], 2) if field else 0
            if field.startswith("1"):
                exponent = -exponent
            return math.ldexp(int("1" + fraction, 2), exponent - len(fraction))
    return math.ldexp(1, code - 23) if code else 0.0  # The subnormal numbers are powers of two.
