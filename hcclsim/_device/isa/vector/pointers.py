"""Kinds of parameter for operands in UB: C pointers, tensors of one fixed type, and lists."""

from collections.abc import Sequence
from typing import Annotated, Any

from hcclsim._data.dtypes import DataType
from hcclsim._data.usage import UsageError, describe
from hcclsim._device.isa.table.kinds import Kind
from hcclsim._device.isa.tensors import LocalTensor, pointer_kind, tensor_kind
from hcclsim._device.isa.vector.execution import require_ub
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space

UbPointer = Annotated[Pointer, pointer_kind(Space.UB)]
UbPointerOfU = Annotated[Pointer, pointer_kind(Space.UB, "U")]
Uint32Pointer = Annotated[Pointer, pointer_kind(Space.UB, "uint32_t")]
Uint32s = Annotated[Pointer, tensor_kind(LocalTensor, "uint32_t")]
Scratch = Annotated[Pointer, tensor_kind(LocalTensor, "uint8_t")]


def require_type(call: Call, name: str, pointer: Pointer, dtype: DataType) -> None:
    require_ub(call, pointer)
    if pointer.dtype is not dtype:
        raise UsageError(
            f"{call.name}'s {name} must hold {dtype}, not {pointer.dtype}; use reinterpret_cast"
        )


def _tuple_of(*elements: Any) -> tuple[Any, ...]:
    """What C++'s `list_of` makes."""
    return elements


def array_kind(count: int, python: str, cpp: str, element: str = "{}") -> Kind:
    """A C array, which is a list in Python. `element` is how C++ hands over each element."""

    def check(call: Call, name: str, given: Any) -> Any:
        if not isinstance(given, Sequence) or len(given) != count:
            found = f"one of {len(given)}" if isinstance(given, Sequence) else describe(given)
            raise UsageError(f"{call.name}'s {name} must be a list of {count}, not {found}")
        return given

    elements = "".join(", " + element.replace("{}", f"{{}}[{at}]") for at in range(count))
    passed = f"hcclsim::list_of({count}){elements}"
    return Kind((list, tuple), f"Sequence[{python}]", cpp, check, passed=passed)


def pointer_array(count: int) -> Kind:
    return array_kind(count, "LocalTensor | None", "T* const*")
