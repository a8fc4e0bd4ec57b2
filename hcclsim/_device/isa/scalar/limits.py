"""NumericLimits: the extreme and special values of a type."""

from typing import Any

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DataType, data_type
from hcclsim._data.special_values import python_number
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.numerics.conversion import FORMATS
from hcclsim._device.isa.table.instruction import TABLE
from hcclsim._device.isa.table.types import types
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.machine.call import Call


def _values(dtype: DataType) -> dict[str, Any]:
    if dtype in types("i8 u8 i16 u16 i32 u32"):
        lowest, highest = dtypes.limits(dtype)
        return {"Max": highest, "Lowest": lowest, "Min": lowest}
    if dtype not in types("f16 bf16 f32"):
        return {}
    # These are bit patterns. The smallest normal number has only the exponent's lowest bit set.
    smallest_normal, sign = 1 << FORMATS[dtype].fraction_bits, 1 << (dtype.bits - 1)
    infinity = sign - smallest_normal
    patterns = {
        "Max": infinity - 1,
        "Lowest": sign | (infinity - 1),
        "Min": smallest_normal,
        "Infinity": infinity,
        "NegativeInfinity": sign | infinity,
        "QuietNaN": infinity | (smallest_normal >> 1),
        "SignalingNaN": infinity | (smallest_normal >> 2),
        "DeNormMin": 1,
    }
    word = f"u{dtype.sizeof()}"
    return {
        name: python_number(np.array([bits], word).view(dtype.numpy))
        for name, bits in patterns.items()
    }


class NumericLimits:
    """NumericLimits<T>, on the 950. Given a tensor and a count, a method also fills the tensor."""

    def __init__(self, dtype: DataType) -> None:
        self._dtype = data_type(dtype, "NumericLimits' type")

    def max(self, dst: LocalTensor | None = None, count: int | None = None) -> Any:
        """Max: the largest finite value."""
        return self._give("Max", dst, count)

    def lowest(self, dst: LocalTensor | None = None, count: int | None = None) -> Any:
        """Lowest: the finite value that is less than all others."""
        return self._give("Lowest", dst, count)

    def min(self, dst: LocalTensor | None = None, count: int | None = None) -> Any:
        """Min: the lowest integer, or the smallest positive float that is normal."""
        return self._give("Min", dst, count)

    def infinity(self, dst: LocalTensor | None = None, count: int | None = None) -> Any:
        """Infinity: the positive one."""
        return self._give("Infinity", dst, count)

    def negative_infinity(self, dst: LocalTensor | None = None, count: int | None = None) -> Any:
        """NegativeInfinity: the value that is less than all others."""
        return self._give("NegativeInfinity", dst, count)

    def quiet_nan(self, dst: LocalTensor | None = None, count: int | None = None) -> Any:
        """QuietNaN: the NaN with only the top bit of its fraction set."""
        return self._give("QuietNaN", dst, count)

    def signaling_nan(self, dst: LocalTensor | None = None, count: int | None = None) -> Any:
        """SignalingNaN: the NaN with only the second bit of its fraction set."""
        return self._give("SignalingNaN", dst, count)

    def denorm_min(self, dst: LocalTensor | None = None, count: int | None = None) -> Any:
        """DeNormMin: the smallest positive subnormal."""
        return self._give("DeNormMin", dst, count)

    def _give(self, name: str, dst: LocalTensor | None, count: int | None) -> Any:
        call, values = Call.begin(f"NumericLimits::{name}"), _values(self._dtype)
        call.require_chip(on_950)
        call.require_chip(lambda chip: name in values, f"{call.name} of {self._dtype}")
        if dst is not None or count is not None:
            if isinstance(dst, LocalTensor) and dst.dtype is not self._dtype:
                raise UsageError(
                    f"{call.name} of {self._dtype} cannot fill a tensor of {dst.dtype}"
                )
            TABLE["Duplicate"].run(call, (dst, values[name], count))
        return values[name]
