"""The device's scalar types."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hcclsim._data.special_values import narrowed_nan
from hcclsim._data.usage import UsageError, describe, integer, number

Array = NDArray[Any]
Bytes = NDArray[np.uint8]

DATA_BLOCK = 32  # Local memory is addressed and copied in units of this many bytes.
_LARGEST_HALF = 65504
_CPP_NAMES = {
    "bool": "bool",
    "int4": "int4b_t",
    "float16": "half",
    "float32": "float",
    "float64": "double",
    "fp4_e2m1": "fp4x2_e2m1_t",
    "fp4_e1m2": "fp4x2_e1m2_t",
}


@dataclass(frozen=True, eq=False, repr=False)
class DataType:
    """A scalar type. `dtype * n` is the type of a C array, for use in a Struct."""

    name: str
    bits: int
    is_float: bool = False
    # "ml_dtypes.x" if NumPy lacks the type, or the type that holds its bits if both do.
    _numpy_name: str = ""

    def sizeof(self) -> int:
        """sizeof(T), in bytes. As in Ascend C, it is 1 for int4, which packs two to a byte."""
        return (self.bits + 7) // 8

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        """The NumPy dtype of arrays that hold this type."""
        package, _, name = (self._numpy_name or self.name).rpartition(".")
        if not package:
            return np.dtype(name)
        import ml_dtypes  # It is slow to import, and most jobs never need it.

        dtype: np.dtype[Any] = np.dtype(getattr(ml_dtypes, name))
        return dtype

    @property
    def cpp(self) -> str:
        """Its name in C++."""
        return _CPP_NAMES.get(self.name, f"{self.name}_t")

    def __mul__(self, length: int) -> "ArrayType":
        return ArrayType(self, integer(length, "an array's length", 1))

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class ArrayType:
    element: Any  # a DataType, a Struct class or another ArrayType
    length: int

    def __mul__(self, length: int) -> "ArrayType":
        return ArrayType(self, integer(length, "an array's length", 1))


bool_ = DataType("bool", 8)
int4 = DataType("int4", 4, _numpy_name="uint8")
int8 = DataType("int8", 8)
int16 = DataType("int16", 16)
int32 = DataType("int32", 32)
int64 = DataType("int64", 64)
uint8 = DataType("uint8", 8)
uint16 = DataType("uint16", 16)
uint32 = DataType("uint32", 32)
uint64 = DataType("uint64", 64)
float16 = DataType("float16", 16, True)
float32 = DataType("float32", 32, True)
float64 = DataType("float64", 64, True)
bfloat16 = DataType("bfloat16", 16, True, "ml_dtypes.bfloat16")
fp8_e4m3fn = DataType("fp8_e4m3fn", 8, True, "ml_dtypes.float8_e4m3fn")
fp8_e5m2 = DataType("fp8_e5m2", 8, True, "ml_dtypes.float8_e5m2")
fp8_e8m0 = DataType("fp8_e8m0", 8, True, "ml_dtypes.float8_e8m0fnu")
hifloat8 = DataType("hifloat8", 8, True, "uint8")
fp4_e2m1 = DataType("fp4_e2m1", 4, True, "uint8")
fp4_e1m2 = DataType("fp4_e1m2", 4, True, "uint8")

_BY_NUMPY_NAME = {
    (dtype._numpy_name or dtype.name).rpartition(".")[2]: dtype
    for dtype in list(globals().values())
    if isinstance(dtype, DataType) and dtype._numpy_name != "uint8"
}


@cache  # NumPy is slow to work out a name.
def from_numpy(dtype: np.dtype[Any]) -> DataType | None:
    return _BY_NUMPY_NAME.get(dtype.name) if dtype.isnative else None


def data_type(value: object, what: str) -> DataType:
    """Check an argument that names a type. NumPy's spelling is accepted too."""
    if isinstance(value, DataType):
        return value
    is_numpy = isinstance(value, type) and issubclass(value, np.generic)
    if is_numpy or isinstance(value, np.dtype):
        dtype = from_numpy(np.dtype(value))  # type: ignore[call-overload]
        if dtype:
            return dtype
    raise UsageError(f"{what} must be a data type such as asc.float16, not {describe(value)}")


def limits(dtype: DataType) -> tuple[int, int]:
    """The lowest and highest value of an integer type."""
    if dtype.name.startswith("int"):
        return -(1 << (dtype.bits - 1)), (1 << (dtype.bits - 1)) - 1
    return 0, (1 << dtype.bits) - 1


def scalar(value: Any, dtype: DataType, what: str) -> Array:
    """Convert a number as a C cast would, to an array of one element."""
    if type(value) is not float and type(value) is not int:
        if type(value) is dtype.numpy.type:  # A detour through float would change a NaN's bits.
            return np.array([value])
        value = number(value, what)
    try:
        as_float = float(value)
    except OverflowError:
        raise UsageError(f"{what} has {value.bit_length()} bits, too large for any type") from None
    if dtype.is_float or dtype is bool_:
        if dtype.numpy.kind == "u" and not (0 <= as_float <= 0xFF and as_float.is_integer()):
            raise UsageError(f"{what} is {value}, but a {dtype} is given as its bits, 0 to 255")
        if abs(as_float) <= _LARGEST_HALF:
            return np.array([as_float], dtype.numpy)
        if math.isnan(as_float):
            return narrowed_nan(as_float, dtype.numpy)
        with np.errstate(over="ignore"):  # It is slow, and only larger values can overflow.
            return np.array([as_float]).astype(dtype.numpy)
    if not math.isfinite(as_float):
        raise UsageError(f"{what} is {value}, which {dtype} cannot hold")
    return np.array([int(value) % 2**64], np.uint64).astype(dtype.numpy)
