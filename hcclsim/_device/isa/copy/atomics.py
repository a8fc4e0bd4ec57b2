"""The sticky mode in which a core's copies to GM combine with what is there."""

from typing import NamedTuple

from hcclsim._data import dtypes
from hcclsim._data.chips import on_a2_a3
from hcclsim._data.dtypes import DataType
from hcclsim._data.usage import integer
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.rows import ascendc, builtin, c_api
from hcclsim._device.isa.table.types import types
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._device.memory.storage import Atomic
from hcclsim._rules import movement as rules

# The keys end the names of the C functions. "int" is the older name of "int32".
_TYPES = {
    "int8": dtypes.int8,
    "int16": dtypes.int16,
    "int": dtypes.int32,
    "int32": dtypes.int32,
    "float16": dtypes.float16,
    "bfloat": dtypes.bfloat16,
    "float": dtypes.float32,
}
# Bits 8:6 of the control register hold the type's place in this list, and 10:9 the operator's.
TYPE_CODES = (None, *types("f32 f16 i16 i32 i8 bf16"))
_OPERATOR_CODES = ("sum", "max", "min")
_TYPE_SHIFT, _OPERATOR_SHIFT = 6, 9
ATOMIC_BITS = 0b11111 << _TYPE_SHIFT
_TYPED = Cpp("typename dtype")


class AtomicMode(NamedTuple):
    operator: str  # "sum", "max" or "min"
    dtype: DataType
    set_by: Call


def atomic_update(core: Core, operator: str, dtype: DataType) -> Atomic:
    """How memory combines what `core` stores, given the core's saturation mode."""
    # Only the pages for the A2 and A3 list bfloat16 under that mode.
    has_mode = dtype is dtypes.float16 or (dtype is dtypes.bfloat16 and on_a2_a3(core.chip))
    saturates = has_mode and core.extension(ControlRegister).value.saturates_half
    return Atomic(dtype.name, operator, saturates)


class Atomics(Extension[Core]):
    mode: AtomicMode | None = None
    operator = "sum"  # The operator outlasts the mode, and SetAtomicType uses it again.

    def enable(self, call: Call, operator: str, dtype: DataType) -> None:
        call.require_chip(lambda chip: dtype in TYPE_CODES, f"{call.name} of {dtype}")
        self.operator, self.mode = operator, AtomicMode(operator, dtype, call)

    def disable(self) -> None:
        self.mode = None

    @property
    def bits(self) -> int:
        """The mode, as the control register shows it."""
        type_code = TYPE_CODES.index(self.mode.dtype) if self.mode else 0
        return type_code << _TYPE_SHIFT | _OPERATOR_CODES.index(self.operator) << _OPERATOR_SHIFT

    def set_bits(self, call: Call, bits: int) -> None:
        if bits == self.bits:  # A report should name the call that last changed the mode.
            return
        type_code = integer(bits >> _TYPE_SHIFT & 7, "the atomic type in control bits 8:6", 0, 6)
        code = integer(bits >> _OPERATOR_SHIFT, "the atomic operator in control bits 10:9", 0, 2)
        self.operator, dtype = _OPERATOR_CODES[code], TYPE_CODES[type_code]
        self.mode = AtomicMode(self.operator, dtype, call) if dtype else None

    def update(self, op: Operation, dst: Pointer, value: Region, pitch: int) -> None:
        """Combine `value` with GM. The mode's type decides how, whatever the tensor's type is."""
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
        atomic = atomic_update(self.owner, operator, dtype)
        op.write(dst, Region(value.data[..., :whole], poison), pitch, size, atomic)

    def finish(self) -> None:
        if self.mode:
            call = self.mode.set_by
            call.report(
                rules.ATOMIC_LEFT_ON,
                f"the mode that {call.name} sets is still on when the kernel ends",
                hint="call set_atomic_none() after the last atomic copy",
            )


@ascendc("SetAtomicAdd", "set_atomic_add", "sum", cpp=_TYPED)
@ascendc("SetAtomicMax", "set_atomic_max", "max", cpp=_TYPED)
@ascendc("SetAtomicMin", "set_atomic_min", "min", cpp=_TYPED)
def set_atomic(operator: str, call: Call, dtype: DataType) -> None:
    """From now on, this core's copies to GM combine with what is there."""
    call.core.extension(Atomics).enable(call, operator, dtype)


@ascendc("SetAtomicType", cpp=_TYPED)
def set_atomic_type(call: Call, dtype: DataType) -> None:
    """Turn atomic copies on for this type, with the last operator; at first that is addition."""
    atomics = call.core.extension(Atomics)
    atomics.enable(call, atomics.operator, dtype)


def _set_atomic_in_c(operator: str, dtype: DataType, call: Call) -> None:
    """From now on, this core's copies to GM combine with what is there."""
    set_atomic(operator, call, dtype)


for _name, _operator in (("add", "sum"), ("max", "max"), ("min", "min")):
    for _suffix, _dtype in _TYPES.items():
        c_api(f"asc_set_atomic_{_name}_{_suffix}", _operator, _dtype)(_set_atomic_in_c)


@builtin("set_atomic_none")
@c_api("asc_disable_dma_atomic")
@c_api("asc_set_atomic_none")
@ascendc("DisableDmaAtomic", "disable_dma_atomic")
@ascendc("SetAtomicNone")
def set_atomic_none(call: Call) -> None:
    """Copies overwrite again."""
    call.core.extension(Atomics).disable()
