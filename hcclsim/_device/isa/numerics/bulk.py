"""Bulk arithmetic and conversions, with ties to even and infinities kept."""

import numpy as np

from hcclsim._data.dtypes import Array, DataType, hifloat8
from hcclsim._device.isa.numerics import conversion, halves

OPERATORS = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}


def convert(values: Array, source: DataType, target: DataType) -> Array:
    if hifloat8 in (source, target):  # NumPy cannot cast hifloat8.
        return conversion.convert(values, source, target)
    if (quick := halves.cast(values, target.numpy)) is not None:
        return quick
    with np.errstate(all="ignore"):
        return values.astype(target.numpy, copy=False)
