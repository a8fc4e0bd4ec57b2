"""Checks of arguments. These mistakes raise, since the call has no meaning with them."""

from collections.abc import Sequence

from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError, describe
from hcclsim._diagnostics.wording import series
from hcclsim._job.group import Group

HALVES = "float16", "bfloat16"
Shape = tuple[int, ...]


def check_type(name: str, array: Array, types: Sequence[str]) -> None:
    if array.dtype.name not in types:
        raise UsageError(f"{name} must be {series(types, 'or')}, not {array.dtype.name}")


def check_tensor(name: str, array: Array | None, types: Sequence[str], *shapes: Shape) -> None:
    """An optional tensor that was left out passes."""
    if array is None:
        return
    check_type(name, array, types)
    if array.shape not in shapes:
        allowed = series([str(shape) for shape in dict.fromkeys(shapes)], "or")
        raise UsageError(f"{name} must have shape {allowed}, not {array.shape}")


def check_dimensions(name: str, array: Array, *counts: int) -> None:
    if array.ndim not in counts:
        allowed = series([f"{count}-D" for count in counts], "or")
        raise UsageError(f"{name} must be {allowed}, but its shape is {array.shape}")


def check_choice(name: str, value: object, *choices: object) -> None:
    if value not in choices:
        allowed = series([repr(choice) for choice in choices], "or")
        raise UsageError(f"{name} must be {allowed}, not {describe(value)}")


def required(name: str, array: Array | None, when: str) -> Array:
    if array is None:
        raise UsageError(f"{name} is needed {when}")
    return array


def check_absent(when: str, **arguments: object) -> None:
    for name, value in arguments.items():
        if value is not None:
            raise UsageError(f"{name} must be None {when}")


def refuse_unmodelled(feature: str, **arguments: object) -> None:
    for name, value in arguments.items():
        if value is not None:
            raise UsageError(f"hcclsim does not model {feature}; leave {name} at its default")


def check_world_size(name: str, size: int, group: Group) -> None:
    if size != group.size:
        raise UsageError(f"{name} is {size}, but group {group.name!r} has size {group.size}")


def check_operands(name: str, x1: Array, x2: Array) -> None:
    """The two matrices of a fused matmul. `name` is the left one's."""
    check_dimensions("x2", x2, 2)
    for each_name, each in ((name, x1), ("x2", x2)):
        if each.dtype.name.startswith("float8"):
            raise UsageError(f"hcclsim does not model the 950's 8-bit floats, as in {each_name}")
        check_type(each_name, each, (*HALVES, "int8"))
    if x1.shape[-1] != len(x2):
        raise UsageError(
            f"{name} of shape {x1.shape} and x2 of shape {x2.shape} differ in k; pass a weight of "
            "shape (n, k) as x2.t()"
        )
    if min(x1.shape[-2:]) > 1 and x1.strides[-2] == x1.itemsize < x1.strides[-1]:
        raise UsageError(f"{name} may not be transposed; pass {name}.contiguous()")
