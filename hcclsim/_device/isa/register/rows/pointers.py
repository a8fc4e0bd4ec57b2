"""Pointer arguments of loads and stores, and the ways to address memory from them."""

from collections.abc import Callable
from operator import index
from typing import Any, NamedTuple

from hcclsim._data.dtypes import DataType
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.parameters import ADDR_REG, OFFSET
from hcclsim._device.isa.register.registers import UbPointer, addr_reg
from hcclsim._device.isa.table.kinds import Parameter
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.memory.spaces import Pointer

# A Locate takes the step, the tensor, the bytes in a unit of offset and an optional offset. It
# returns the address in bytes.
Locate = Callable[..., int]


class Addressing(NamedTuple):
    offset: tuple[Parameter, ...]
    locate: Locate
    moves: bool = False


def typed_pointer(step: VectorStep, tensor: Any, dtype: DataType | None) -> Pointer:
    """The pointer, which must have the register's type. A mask's may have any."""
    pointer: Pointer = tensor._pointer
    if pointer.dtype is not dtype and dtype is not None:
        raise UsageError(
            f"{step.name} has a register of {dtype} and a pointer to {pointer.dtype}; "
            "give one of them the other's type with reinterpret_cast"
        )
    return pointer


def move(step: VectorStep, tensor: LocalTensor, nbytes: int) -> None:
    if not isinstance(tensor, UbPointer):
        raise UsageError(
            f"{step.name} moves its pointer, so pass that to the vector function as an argument"
        )
    tensor._move(nbytes)


def at_offset(step: VectorStep, tensor: Any, unit: int, offset: int = 0) -> int:
    start: int = tensor._pointer.offset + index(offset) * unit
    return start


def at_register(step: VectorStep, tensor: Any, unit: int, offset: addr_reg) -> int:
    start: int = tensor._pointer.offset + offset._offset(step)
    return start


def then_move(step: VectorStep, tensor: Any, unit: int, offset: int) -> int:
    start: int = tensor._pointer.offset
    move(step, tensor, index(offset) * unit)
    return start


AT_POINTER = Addressing((), at_offset)
AT_OFFSET = Addressing((OFFSET,), at_offset)
AT_REGISTER = Addressing((ADDR_REG,), at_register)
THEN_MOVE = Addressing((OFFSET,), then_move, moves=True)
FIXED = AT_POINTER, AT_OFFSET, AT_REGISTER
POST_UPDATE = (THEN_MOVE,)
