"""Conversions of one number. In C++ they are also overloads of Cast."""

from typing import Any

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import RoundMode
from hcclsim._data.special_values import python_number
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.numerics.conversion import Rounding, convert, to_float64
from hcclsim._device.isa.table.rows import ascendc, c_api
from hcclsim._device.isa.table.types import Types
from hcclsim._device.machine.call import Call
from hcclsim._diagnostics.wording import series
from hcclsim._rules.job import UNSUPPORTED

_ROUNDINGS = {
    dtypes.float16: {RoundMode.CAST_ODD: Rounding.ODD},
    dtypes.int32: {
        RoundMode.CAST_RINT: Rounding.NEAREST_EVEN,
        RoundMode.CAST_ROUND: Rounding.NEAREST_AWAY,
        RoundMode.CAST_FLOOR: Rounding.DOWN,
        RoundMode.CAST_CEIL: Rounding.UP,
    },
}
_WIDENED = Types("bf16", "hif8 e4m3 e5m2 e2m1 e1m2")


@ascendc("ScalarCast", cpp=None)
def scalar_cast(call: Call, value_in: float, dtype: DataType, round_mode: RoundMode) -> Any:
    """A float, converted to int32 or half."""
    what = f"{call.name} from float32 to {dtype}"
    call.require_chip(lambda chip: dtype in _ROUNDINGS, what)
    if round_mode not in _ROUNDINGS[dtype]:
        hint = f"use {series([each.name for each in _ROUNDINGS[dtype]], 'or')}"
        call.report(UNSUPPORTED, f"{what} cannot round with {round_mode.name}", hint)
    value = dtypes.scalar(value_in, dtypes.float32, f"{call.name}'s value")
    saturates = call.core.extension(ControlRegister).value.saturates_conversion(dtype)
    return convert(value, dtypes.float32, dtype, _ROUNDINGS[dtype][round_mode], saturates).item()


def _to_int32_in_c(round_mode: RoundMode, call: Call, value: float) -> int:
    """On one number, it gives the int32."""
    converted: int = scalar_cast(call, value, dtypes.int32, round_mode)
    return converted


for _mode, _rounding in _ROUNDINGS[dtypes.int32].items():
    c_api(f"asc_float2int32_{_rounding.value}", _mode, chips=on_950)(_to_int32_in_c)


@ascendc("ToBfloat16", cpp=None)
def to_bfloat16(call: Call, value: float) -> float:
    """A float, rounded to the nearest bfloat16."""
    single = dtypes.scalar(value, dtypes.float32, f"{call.name}'s value")
    rounded: float = python_number(convert(single, dtypes.float32, dtypes.bfloat16))
    return rounded


@ascendc("ToFloat", cpp=None)
def to_float(call: Call, value: float, dtype: DataType = dtypes.bfloat16) -> float:
    """A value of `dtype`, as GetValue gives it, in a float. Of two fp4, it takes the first."""
    _WIDENED.require(call, dtype)
    element = dtypes.scalar(value, dtype, f"{call.name}'s value")
    return float(to_float64(element & 0xF if dtype.bits == 4 else element, dtype)[0])
