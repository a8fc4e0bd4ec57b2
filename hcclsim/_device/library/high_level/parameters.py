"""Kinds of parameter that several high-level calls have. families/normalisation.h serves them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from hcclsim._data.usage import UsageError, describe, integer
from hcclsim._device.isa.table.kinds import Kind, optional
from hcclsim._device.isa.tensors import LocalTensor, tensor_kind
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer

MAX_AXES = 9


def checked_sizes(call: Call, name: str, given: Any) -> tuple[int, ...]:
    what = f"{call.name}'s {name}"
    if not isinstance(given, tuple | list):
        raise UsageError(f"{what} must be a tuple of sizes, not {describe(given)}")
    return tuple(integer(each, f"an element of {what}", 0, 2**32 - 1) for each in given)


def passed_array(array: str, length: str) -> str:
    """How C++ hands over the first `length` numbers of an array. Both are C++ expressions."""
    numbers = "".join(f", hcclsim::element({array}, {length}, {at})" for at in range(MAX_AXES))
    return f'hcclsim::made_of("{_first_of.__name__}", {MAX_AXES + 1}), {length}{numbers}'


def _first_of(length: int, *numbers: int) -> Sequence[int]:
    """The reverse of `passed_array`."""
    return numbers[: integer(length, "the number of axes", 1, MAX_AXES)]


def array_kind(length: str) -> Kind:
    """An array of uint32_t, such as a shape. Python gives a tuple."""
    passed = passed_array("{}", length)
    return Kind((tuple, list), "Sequence[int]", "const uint32_t*", checked_sizes, passed=passed)


def unused_tensor_kind(element: str) -> Kind:
    """A tensor that a call's config may leave unused. C++ then need not give it any memory."""
    return replace(optional(tensor_kind(LocalTensor, element)), passed="hcclsim::or_nothing({})")


def needed(call: Call, name: str, given: Pointer | None) -> Pointer:
    if given is None:
        raise UsageError(f"{call.name}'s config uses {name}, which has not been given memory")
    return given


LocalOrUnused = Annotated[Pointer | None, unused_tensor_kind("T")]
LocalOfUOrUnused = Annotated[Pointer | None, unused_tensor_kind("U")]
LocalFloats = Annotated[Pointer, tensor_kind(LocalTensor, "float")]
LocalInts = Annotated[Pointer, tensor_kind(LocalTensor, "int32_t")]
LocalBytes = Annotated[Pointer, tensor_kind(LocalTensor, "uint8_t")]
