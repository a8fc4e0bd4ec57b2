"""Sets of element types, in the short spelling that the rows use."""

from typing import NamedTuple

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DataType
from hcclsim._device.machine.call import Call
from hcclsim._diagnostics.wording import series
from hcclsim._rules.job import UNSUPPORTED

_NAMES = {
    "bool": dtypes.bool_,
    "i4": dtypes.int4,
    "i8": dtypes.int8,
    "u8": dtypes.uint8,
    "i16": dtypes.int16,
    "u16": dtypes.uint16,
    "i32": dtypes.int32,
    "u32": dtypes.uint32,
    "i64": dtypes.int64,
    "u64": dtypes.uint64,
    "e2m1": dtypes.fp4_e2m1,
    "e1m2": dtypes.fp4_e1m2,
    "hif8": dtypes.hifloat8,
    "e4m3": dtypes.fp8_e4m3fn,
    "e5m2": dtypes.fp8_e5m2,
    "e8m0": dtypes.fp8_e8m0,
    "f16": dtypes.float16,
    "bf16": dtypes.bfloat16,
    "f32": dtypes.float32,
    "f64": dtypes.float64,
}
_GROUPS = {"int": "i8 u8 i16 u16 i32 u32 i64 u64", "int16+": "i16 u16 i32 u32 i64 u64"}


def types(names: str) -> tuple[DataType, ...]:
    """The types that a text such as "int16+ f16 f32" lists."""
    words = " ".join(_GROUPS.get(word, word) for word in names.split())
    return tuple(_NAMES[word] for word in words.split())


class Types(NamedTuple):
    """The element types that every chip accepts, and those that the 950 adds."""

    everywhere: str
    on_950: str = ""

    def require(self, call: Call, dtype: DataType) -> None:
        if dtype in types(self.everywhere):
            return
        feature, chip = f"{call.name} of {dtype}", call.core.chip
        if dtype in types(self.on_950):
            call.require_chip(on_950, feature)
            return
        taken = dict.fromkeys(types(self.everywhere) + (types(self.on_950) if on_950(chip) else ()))
        advice = f"; it takes {series(list(map(str, taken)), 'or')}" if taken else ""
        message = f"the {chip.name} does not support {feature}"
        call.report(UNSUPPORTED, message, f"no chip supports it{advice}")
