"""Registers. Each holds raw bytes, and lives only as long as its vector function."""

from typing import Any, ClassVar

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DataType
from hcclsim._data.usage import integer
from hcclsim._device.access import Region
from hcclsim._device.call import Call
from hcclsim._device.device import PoisonOrigin
from hcclsim._device.memory import POISON_BYTE
from hcclsim._device.register.function import VECTOR_BYTES, VectorFunction
from hcclsim._rules import register as rules


class Register:
    _KIND: ClassVar[str]
    _LIMIT: ClassVar[int]  # more live at once spill to memory

    def __init__(self) -> None:
        self._value: Any = None
        self._function: VectorFunction | None = None
        self._horizon = 0

    def _set(self, function: VectorFunction, value: Any) -> None:
        self._value, self._function = value, function
        # Later trips repeat the first, so they reveal nothing new.
        self._horizon = function.pressure[self._KIND].birth() if function.nest.is_first_trip else 0

    def _get(self, call: Call, function: VectorFunction) -> Any:
        """None if this vector function has not assigned it."""
        if self._function is not function:
            return None
        if self._horizon and function.nest.is_first_trip:
            self._horizon, live = function.pressure[self._KIND].use(self._horizon)
            if live > self._LIMIT:
                call.report(
                    rules.REGISTER_PRESSURE,
                    f"more than {self._LIMIT} {self._KIND}s are live at once, which is slower",
                    hint="share one between operands with equal strides, or split the loop",
                )
        return self._value

    def _require(self, call: Call, function: VectorFunction) -> Any:
        value = self._get(call, function)
        if value is None:
            call.report(
                rules.REGISTER_UNSET,
                f"{call.name} uses a {self._KIND} that this vector function has not assigned",
                hint="registers do not outlive their vector function, so assign it inside",
            )
        return value


class Vector(Register):
    _KIND, _LIMIT = "vector register", 32
    dtype: ClassVar[DataType]

    def _read(self, call: Call, function: VectorFunction) -> Region:
        value: Region | None = self._get(call, function)
        if value is not None:
            return value
        origin = PoisonOrigin("a register that was never assigned", "load it first", call.source)
        tag = call.core.device.poison_tag(origin)
        return Region(*(np.full(VECTOR_BYTES, byte, np.uint8) for byte in (POISON_BYTE, tag)))


class vector_bool(Register):  # noqa: N801 - the C name
    """A mask: one bit for each of a register's 256 bytes. A lane's lowest bit decides."""

    _KIND, _LIMIT = "mask register", 8


class addr_reg(Register):  # noqa: N801 - the C name
    """An address register: a byte offset that follows the hardware loops."""

    _KIND, _LIMIT = "addr_reg", 8


class uint32:  # noqa: N801 - the C name
    """A `uint32_t` that a call changes by reference; `value` holds it."""

    def __init__(self, value: int = 0) -> None:
        self.value = integer(value, "a uint32's value") % 2**32

    def __int__(self) -> int:
        return self.value


_C_NAMES = {dtypes.float16: "half", dtypes.float32: "float"}
VECTOR_TYPES = {
    name: type(name, (Vector,), {"dtype": dtype, "__doc__": f"256 bytes, as lanes of {dtype}."})
    for dtype in (
        *(dtypes.int8, dtypes.uint8, dtypes.int16, dtypes.uint16, dtypes.int32, dtypes.uint32),
        *(dtypes.float16, dtypes.bfloat16, dtypes.float32),
    )
    for name in ["vector_" + _C_NAMES.get(dtype, f"{dtype}_t")]
}
