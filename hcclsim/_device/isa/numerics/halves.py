"""Long float16 and bfloat16 arrays, through the CPU's own instructions rather than NumPy's loops.

This is a fast path, through the optional package numkong. It gives NumPy's bits for every finite
result, but other NaN payloads. So a caller falls back on NumPy when `cast` returns None, or when
the result of `add` is not all finite.
"""

from importlib.util import find_spec
from typing import Any

import numpy as np

from hcclsim._data.dtypes import Array

FEWEST = 1024  # With fewer elements, the call costs more than it saves.
_INFINITY = {"float16": 0x7C00, "bfloat16": 0x7F80}
_FLOAT32 = np.dtype(np.float32)
_HAS_NUMKONG = bool(find_spec("numkong"))  # It is not installed where it has no wheels.


def serves(values: Array) -> bool:
    """Whether the functions here can take this array."""
    is_long = values.size >= FEWEST
    return _HAS_NUMKONG and is_long and values.itemsize == 2 and _name(values) in _INFINITY


def are_finite(values: Array) -> bool:
    """Compare bit patterns: as int16 the largest is positive, and as uint16 it is negative."""
    infinity = _INFINITY[_name(values)]
    positive, negative = values.view(np.int16).max(), values.view(np.uint16).max()
    return bool(positive < infinity and negative < 0x8000 | infinity)


def add(a: Array, b: Array, out: Array) -> Array:
    """Add arrays of equal shape. The result must be checked with `are_finite`."""
    import numkong

    numkong.add(_tensor(a), _tensor(b), out=_tensor(out))
    return out


def cast(values: Array, target: np.dtype[Any], may_quiet: bool = False) -> Array | None:
    """To or from float32, with ties to even. `may_quiet` lets a signalling NaN become quiet."""
    if values.size < FEWEST or _FLOAT32 not in (values.dtype, target):
        return None
    if values.strides[-1] != values.itemsize:
        # A transposed array stays transposed, which suits BLAS.
        is_flipped = values.ndim == 2 and values.strides[0] == values.itemsize
        flipped = cast(values.T, target, may_quiet) if is_flipped else None
        return None if flipped is None else flipped.T
    result = np.empty(values.shape, target)
    narrow = result if values.dtype == _FLOAT32 else values
    if not serves(narrow):
        return None
    import numkong

    numkong.astype(_tensor(values), _name(result), out=_tensor(result))  # type: ignore[arg-type]
    return result if (may_quiet and narrow is values) or are_finite(narrow) else None


def _name(values: Array) -> str:
    name: str = values.dtype.type.__name__  # `dtype.name` is slow.
    return name


def _tensor(values: Array) -> Any:
    """Wrap an array as a tensor. NumPy's buffer protocol cannot describe bfloat16."""
    import numkong

    address, name = values.ctypes.data, _name(values)
    return numkong.from_pointer(address, values.shape, name, strides=values.strides, owner=values)  # type: ignore[arg-type]
