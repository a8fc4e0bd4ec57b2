"""The special functions that NumPy lacks, on float64 arrays, to well within a float32's step."""

import math
from functools import cache
from typing import Any

import numpy as np

from hcclsim._data.dtypes import Array

_ERFC_REACH = 12.0  # Beyond it, erfc is 0 as a float32.
_ERF_SERIES_REACH = 1e-3
_SHIFTS = np.arange(10)  # The asymptotic series are used this far to the right of the argument.


@cache
def _scaled_erfc() -> Any:
    """A polynomial in 2 / (2 + x) for exp(x^2) * erfc(x), which is smooth in that variable."""

    def exact(t: float) -> float:
        x = 2 / t - 2
        return math.exp(x * x) * math.erfc(x)

    domain = 2 / (2 + _ERFC_REACH), 1
    return np.polynomial.Chebyshev.interpolate(np.vectorize(exact), 18, domain)


def erfc(x: Array) -> Array:
    size = np.minimum(np.abs(x), _ERFC_REACH)
    tail: Array = _scaled_erfc()(2 / (2 + size)) * np.exp(-size * size)
    return np.where(x < 0, 2 - tail, tail)


def erf(x: Array) -> Array:
    series = 2 / math.sqrt(math.pi) * x * (1 - x * x / 3)
    return np.where(np.abs(x) < _ERF_SERIES_REACH, series, 1 - erfc(x))


def lgamma(x: Array) -> Array:
    """Stirling's series, with the reflection formula for negative arguments."""
    positive = np.where(x < 0, 1 - x, x)
    z = positive + len(_SHIFTS)
    series = np.polyval([-1 / 1680, 1 / 1260, -1 / 360, 1 / 12], z**-2) / z
    result = (z - 0.5) * np.log(z) - z + math.log(2 * math.pi) / 2 + series
    result -= np.log(positive[..., None] + _SHIFTS).sum(-1)
    reflected = np.log(np.pi / np.abs(np.sin(np.pi * (x - np.rint(x))))) - result
    return np.select([np.isinf(x), (x == 1) | (x == 2), x < 0], [np.inf, 0, reflected], result)


def digamma(x: Array) -> Array:
    """The derivative of `lgamma`, by the same method. It has no value at a negative integer."""
    positive = np.where(x < 0, 1 - x, x)
    z = positive + len(_SHIFTS)
    series = np.polyval([-1 / 240, 1 / 252, -1 / 120, 1 / 12, 0], z**-2)
    result = np.log(z) - 0.5 / z - series - (1 / (positive[..., None] + _SHIFTS)).sum(-1)
    fraction = x - np.rint(x)
    reflected = np.where(fraction == 0, np.nan, result - np.pi / np.tan(np.pi * fraction))
    return np.select([x == 0, x < 0], [-1 / x, reflected], result)
