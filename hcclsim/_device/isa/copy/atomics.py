"""The sticky mode in which a core's copies to GM combine with what is there."""

from typing import NamedTuple

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DataType
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._device.memory.storage import Atomic
from hcclsim._rules import movement as rules

_TYPES = (dtypes.int8, dtypes.int16, dtypes.int32, dtypes.float16, dtypes.bfloat16, dtypes.float32)


class AtomicMode(NamedTuple):
    operator: str  # "sum", "max" or "min"
    dtype: DataType
    set_by: Call


class Atomics(Extension[Core]):
    mode: AtomicMode | None = None

    def enable(self, call: Call, operator: str, dtype: DataType) -> None:
        call.require_chip(lambda chip: dtype in _TYPES, f"{call.name} of {dtype}")
        self.mode = AtomicMode(operator, dtype, call)

    def disable(self) -> None:
        self.mode = None

    def update(self, op: Operation, dst: Pointer, value: Region, pitch: int) -> None:
        """The mode's type decides how the bytes are combined, whatever the tensor's is."""
        assert self.mode
        operator, dtype, set_by = self.mode
        # Signed and unsigned integers add alike.
        adds_alike = operator == "sum" and dst.dtype.name == f"u{dtype.name}"
        if dst.dtype is not dtype and not adds_alike:
            op.report(
                rules.ATOMIC_TYPE_MISMATCH,
                f"{op.name} moves {dst.dtype} data, but combines it with GM as {dtype}",
                hint="give the atomic mode the tensor's type, or end the mode before this copy",
                also=[(set_by.source, "the mode is set here")],
            )
        size = dtype.sizeof()
        whole = value.data.shape[-1] // size * size
        poison = None if value.poison is None else value.poison[..., :whole]
        op.write(
            dst, Region(value.data[..., :whole], poison), pitch, size, Atomic(dtype.name, operator)
        )

    def finish(self) -> None:
        if self.mode:
            call = self.mode.set_by
            call.report(
                rules.ATOMIC_LEFT_ON,
                f"the mode that {call.name} sets is still on when the kernel ends",
                hint="call set_atomic_none() after the last atomic copy",
            )
