"""The register types, and the other values that register calls take."""

import sys
from enum import Enum
from typing import Any, ClassVar, Self

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DataType, data_type
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.debugging.peeking import list_lanes
from hcclsim._device.isa.numerics.conversion import convert
from hcclsim._device.isa.register import step as banks
from hcclsim._device.isa.register import values
from hcclsim._device.isa.register.function import VectorFunction, VectorStep
from hcclsim._device.isa.register.loops import HardwareLoop
from hcclsim._device.isa.register.ordering import SCALAR_LOAD, SCALAR_STORE
from hcclsim._device.isa.register.step import Bank, Cell
from hcclsim._device.isa.register.values import VECTOR_BYTES
from hcclsim._device.isa.table.types import types
from hcclsim._device.isa.tensors import LocalTensor, pointer_of
from hcclsim._device.machine.call import current_core
from hcclsim._device.memory.poison import POISON_BYTE, PoisonOrigin
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._diagnostics.source import here
from hcclsim._rules import register as rules


class Register:
    """A name for a register. Like a C++ reference, `b = a` makes no copy."""

    __slots__ = ("_cell",)
    _BANK: ClassVar[Bank]

    def __init__(self) -> None:
        self._cell = Cell(self._BANK)

    def __repr__(self) -> str:
        name, value = type(self).__name__, self._cell.peek()
        return f"<{name}, not assigned>" if value is None else f"<{name}: {self._text(value)}>"

    def _text(self, carried: Any) -> str:
        """This is for the two unalign registers, which carry some bytes of UB."""
        return f"{list_lanes(carried.value, dtypes.uint8)} at byte {carried.start} of UB"

    def __bool__(self) -> bool:
        raise UsageError("scalar code cannot test a register; choose lanes with asc_select")

    def _read(self, step: VectorStep) -> Any:
        value = self._cell.read(step)
        return self._unassigned(step) if value is None else value

    def _unassigned(self, step: VectorStep) -> Any:
        """The rule is fatal, so this does not return. Only a vector has a value to go on with."""
        step.report(
            rules.REGISTER_UNSET,
            f"{step.name} uses {'an' if isinstance(self, addr_reg) else 'a'} {self._BANK.name} "
            "that this vector function has not assigned",
            hint="registers do not outlive their vector function, so assign it inside",
        )


class Vector(Register):
    __slots__ = ()
    _BANK = banks.VECTORS
    _BYTES: ClassVar[int] = VECTOR_BYTES
    dtype: ClassVar[DataType]

    def reinterpret_cast(self, kind: "type[Vector] | DataType") -> "Vector":
        """`reinterpret_cast<vector_T&>`: the same register, with lanes of another type."""
        if not (isinstance(kind, type) and issubclass(kind, Vector)):
            kind = vector_of(data_type(kind, "reinterpret_cast's type"))
        alias = kind()
        alias._cell = self._cell
        return alias

    def _text(self, value: Region) -> str:
        return list_lanes(value, self.dtype)

    def _unassigned(self, step: VectorStep) -> Region:
        step.function.can_plan = False
        origin = PoisonOrigin("a register that was never assigned", "load it first", step.source)
        poison = np.full(VECTOR_BYTES, step.core.kernel_run.poison.tag(origin), np.uint8)
        data = np.full(VECTOR_BYTES, POISON_BYTE, np.uint8)
        return Region(data, poison)


class vector_bool(Register):  # noqa: N801 - the C name
    """A mask: one bit for each of a register's 256 bytes. A lane's lowest bit decides."""

    __slots__ = ()
    _BANK = banks.MASKS

    def _text(self, value: Region) -> str:
        return list_lanes(value, dtypes.uint8)


class addr_reg(Register):  # noqa: N801 - the C name
    """An address register: a byte offset that follows the hardware loops."""

    __slots__ = ()
    _BANK = banks.ADDRESSES  # Its cell holds the offset, and the loop in which that was set.

    def _text(self, held: tuple[int, HardwareLoop | None]) -> str:
        offset, _ = held
        return f"byte {offset}"

    def _offset(self, step: VectorStep) -> int:
        if step.function.is_batching:  # The batch has its addresses already.
            return 0
        held: tuple[int, HardwareLoop | None] = self._read(step)
        offset, loop = held
        if loop is not None and loop not in step.function.nest.loops:
            step.report(
                rules.ADDR_REG_NOT_INNERMOST,
                f"{step.name} uses an addr_reg after the end of the loop that set it",
                hint="set and use it in the same innermost loop",
                also=[(loop.source, "the loop")],
            )
        return offset

    def _advance(self, step: VectorStep, nbytes: int) -> None:
        offset, loop = self._read(step)
        self._cell.write(step, ((offset + nbytes) % 2**32, loop))


class vector_load_unalign(Register):  # noqa: N801 - the C name
    """Holds the 32-byte block in which the next unaligned load starts."""

    __slots__ = ()
    _BANK = banks.UNALIGNED_LOADS


class vector_store_unalign(Register):  # noqa: N801 - the C name
    """Holds the bytes of an unaligned store that lie after its last 32-byte boundary."""

    __slots__ = ()
    _BANK = banks.UNALIGNED_STORES


class uint32:  # noqa: N801 - the C name
    """A `uint32_t` that a call changes by reference; `value` holds it."""

    def __init__(self, value: int = 0) -> None:
        self.value = integer(value, "a uint32's value") % 2**32

    def __index__(self) -> int:
        return self.value

    def __repr__(self) -> str:
        return f"uint32({self.value})"

    # A batch moves a count or a pointer on through these members; see `run_batch`.

    @property
    def _induction_value(self) -> int:
        return integer(self.value, "a uint32's value") % 2**32

    @_induction_value.setter
    def _induction_value(self, value: int) -> None:
        self.value = value

    def _iterations_left(self, stride: int) -> int:
        """The number of further iterations for which this count gives the same mask."""
        return self._induction_value // -stride if stride else sys.maxsize


class Position(Enum):
    """Which of each two narrow lanes a conversion reads or writes."""

    ASC_POSITION_EVEN = 0
    ASC_POSITION_ODD = 1


class Quarter(Enum):
    """Which of each four narrow lanes a conversion reads or writes."""

    ASC_DISPERSE_FIRST_QUARTER = 0
    ASC_DISPERSE_SECOND_QUARTER = 1
    ASC_DISPERSE_THIRD_QUARTER = 2
    ASC_DISPERSE_FOURTH_QUARTER = 3


class UbPointer(LocalTensor):
    """`__ubuf__ T*`: a vector function's own copy of a LocalTensor argument."""

    __slots__ = ()
    _pointer: Pointer

    @classmethod
    def _copy_of(cls, tensor: LocalTensor) -> Self:
        return cls._in(pointer_of(tensor, "a pointer"), tensor._position, tensor._size)

    def __add__(self, elements: int) -> Self:
        moved = self._copy_of(self)
        moved._move(integer(elements, "a pointer's offset") * self.dtype.sizeof())
        return moved

    __radd__ = __add__

    def __sub__(self, elements: int) -> Self:
        return self + -integer(elements, "a pointer's offset")

    def get_value(self, index: int) -> Any:
        """`p[index]`, a scalar load."""
        step, pointer = self._scalar_access("GetValue", index)
        port, size = step.function.port, pointer.dtype.sizeof()
        value = port.load(step, pointer, pointer.offset, size, size, [], SCALAR_LOAD)
        port.require_clean(step, value, "reach scalar code")
        return value.typed(pointer.dtype).item()

    def set_value(self, index: int, value: float) -> None:
        """`p[index] = value`, a scalar store."""
        step, pointer = self._scalar_access("SetValue", index)
        lane, size = scalar(step, value, pointer.dtype), pointer.dtype.sizeof()
        step.function.port.store(step, pointer, pointer.offset, lane, size, [], SCALAR_STORE)

    def _scalar_access(self, name: str, index: int) -> tuple[VectorStep, Pointer]:
        function: VectorFunction | None = current_core(name).vector_function
        if function is None:
            raise UsageError("a vector function's pointer cannot be used after it has returned")
        return function.step(name, here()), (self + index)._pointer

    @property
    def _induction_value(self) -> int:
        return self._pointer.offset

    @_induction_value.setter
    def _induction_value(self, offset: int) -> None:
        self._move(offset - self._induction_value)

    def _iterations_left(self, stride: int) -> int:
        return sys.maxsize

    def _move(self, nbytes: int) -> None:
        self._pointer = self._pointer.shift(nbytes)
        self._size = max(self._size - nbytes * 8 // self._pointer.dtype.bits, 0)


# Users pass a LocalTensor and never name this class, so messages and `repr` use the name they know.
UbPointer.__name__ = LocalTensor.__name__


def scalar(step: VectorStep, number: Any, dtype: DataType) -> Region:
    """A scalar operand, as one lane of `dtype`."""
    what = f"{step.name}'s scalar"
    if dtype is dtypes.hifloat8:
        wide = dtypes.scalar(number, dtypes.float64, what)
        return values.from_lanes(convert(wide, dtypes.float64, dtype))
    return values.from_lanes(dtypes.scalar(number, dtype, what))


def vector_of(dtype: DataType) -> type[Vector]:
    if dtype not in VECTOR_TYPES:
        raise UsageError(f"no vector register has lanes of {dtype}")
    return VECTOR_TYPES[dtype]


VECTOR_TYPES: dict[DataType, type[Vector]] = {
    dtype: type(
        "vector_int4x2_t" if dtype is dtypes.int4 else f"vector_{dtype.cpp}",
        (Vector,),
        {"dtype": dtype, "__slots__": (), "__doc__": f"256 bytes, as lanes of {dtype}."},
    )
    for dtype in types("i4 e2m1 e1m2 hif8 e4m3 e5m2 e8m0 int f16 bf16 f32")
}
