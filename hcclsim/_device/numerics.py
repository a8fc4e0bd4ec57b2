"""Bulk arithmetic and conversions, with ties to even and infinities kept."""

import numpy as np

from hcclsim._data import hifloat8
from hcclsim._data.dtypes import Array, DataType
from hcclsim._data.dtypes import hifloat8 as hifloat8_type

OPERATORS = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}


def convert(values: Array, source: DataType, target: DataType) -> Array:
    if source is hifloat8_type:
        values = hifloat8.values()[values]
    with np.errstate(all="ignore"):
        return values.astype(target.numpy, copy=False)
