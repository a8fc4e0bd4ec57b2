"""Infinities, NaNs and signed zeros, where the device or Python treats them unlike NumPy."""

import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_FRACTION_BITS = {"float16": 10, "bfloat16": 7, "float32": 23}
_DOUBLE_FRACTION_BITS = 52
_DOUBLE_INFINITY = 0x7FF << _DOUBLE_FRACTION_BITS


def bits_of(values: Array) -> Array:
    """The same lanes as unsigned integers."""
    return values.view(f"u{values.itemsize}")


def saturated(values: Array) -> Array:
    """Infinities become the largest finite value, and NaN becomes 0."""
    # The largest finite value has the bits of infinity, less one.
    bits = np.where(np.isinf(values), bits_of(values) - 1, bits_of(values))
    bits[np.isnan(values)] = 0
    return bits.view(values.dtype)


def _extreme(choose: np.ufunc, merge_signs: np.ufunc) -> Callable[[Array, Array], Array]:
    """NaN wins, and -0 is less than +0: equal floats can differ only in the sign of a zero."""

    def formula(a: Array, b: Array) -> Array:
        chosen: Array = choose(a, b)
        if a.dtype.kind in "iu":
            return chosen
        return np.where(a == b, merge_signs(bits_of(a), bits_of(b)).view(a.dtype), chosen)

    return formula


maximum = _extreme(np.maximum, np.bitwise_and)
minimum = _extreme(np.minimum, np.bitwise_or)


def python_number(element: Array) -> Any:
    """An array's only element. A NaN keeps its payload, in which kernels store indexes."""
    value = element.item()
    if value == value or not (fraction := _FRACTION_BITS.get(element.dtype.name)):
        return value
    bits = bits_of(element).item()
    sign, payload = bits >> (8 * element.itemsize - 1), bits % (1 << fraction)
    wide = (sign << 63) | _DOUBLE_INFINITY | (payload << (_DOUBLE_FRACTION_BITS - fraction))
    return struct.unpack("d", struct.pack("Q", wide))[0]


def narrowed_nan(nan: float, target: np.dtype[Any]) -> Array:
    """The reverse of `python_number`. A cast would lose the payload, or make the NaN quiet."""
    if not (fraction := _FRACTION_BITS.get(target.name)):
        return np.array([nan]).astype(target)
    [wide] = struct.unpack("Q", struct.pack("d", nan))
    payload = (wide % (1 << _DOUBLE_FRACTION_BITS)) >> (_DOUBLE_FRACTION_BITS - fraction)
    element = np.array([-np.inf if wide >> 63 else np.inf], target)
    bits_of(element)[0] |= payload or (1 << (fraction - 1))  # With no payload it would be infinite.
    return element
