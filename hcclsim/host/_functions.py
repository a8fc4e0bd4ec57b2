"""The size and tiling functions of the high-level calls, as rows from which C++ gets them too."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import wraps
from typing import Any, NamedTuple, TypeVar, get_args

from hcclsim._data.dtypes import DataType, data_type
from hcclsim._data.usage import UsageError, describe, integer, member, number
from hcclsim._job.context import current
from hcclsim._rules.hccl_setup import HOST_CALL_FAILED

F = TypeVar("F", bound=Callable[..., Any])
Shape = Sequence[int]  # In C++, a ge::Shape.


class HostFunction(NamedTuple):
    """One function of the host. `host_function` explains the fields."""

    name: str
    python_name: str  # It is empty for an overload that only C++ has.
    body: Callable[..., Any]
    outputs: tuple[str, ...]
    outputs_before: str
    returns: str


HOST_FUNCTIONS: list[HostFunction] = []


def host_function(
    name: str,
    python_name: str | None = None,
    outputs: Sequence[str] = (),
    outputs_before: str = "",
    returns: str = "void",
) -> Callable[[F], F]:
    """Offer a function to C++ as AscendC::`name`, and to Python in hcclsim.host.

    Python uses the function's own name, unless `python_name` is given. An empty name leaves that
    language out.

    A parameter is an int, bool, float, Shape, DataType or PlatformInfo, or an enum, dataclass or
    Struct of hcclsim.asc. The function fills a Struct in place.

    With `outputs`, the function returns a tuple of them, or None to leave them unchanged. C++ takes
    a `uint32_t&` for each, at the end or before the parameter `outputs_before`. If it `returns` a
    bool, that says whether they were set.
    """

    def decorate(body: F) -> F:
        python = body.__name__ if python_name is None else python_name
        row = HostFunction(name, python, body, tuple(outputs), outputs_before, returns)
        HOST_FUNCTIONS.append(row)
        return body

    return decorate


def for_python(row: HostFunction) -> Callable[..., Any]:
    """The function with checks of its arguments' types, which in C++ the compiler makes."""

    @wraps(row.body)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        signature = inspect.signature(row.body)
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as mistake:
            names = ", ".join(signature.parameters)
            raise UsageError(f"{row.python_name} takes ({names}): {mistake}") from None
        for name, value in given.items():
            kind = signature.parameters[name].annotation
            given[name] = _checked(value, kind, f"{row.python_name}'s {name}")
        return row.body(**given)

    return checked


def _checked(value: Any, kind: Any, what: str) -> Any:
    if kind == Shape:
        if isinstance(value, str) or not isinstance(value, Iterable):
            raise UsageError(f"{what} must be a tuple of sizes, not {describe(value)}")
        return tuple(integer(each, f"an element of {what}") for each in value)
    if kind is int:
        return integer(value, what, 0)
    if kind in (bool, float):
        return kind(number(value, what))
    if kind is DataType:
        return data_type(value, what)
    kinds = get_args(kind) or (kind,)
    if issubclass(kinds[0], Enum):
        return member(value, kind, what)
    if not isinstance(value, kinds):
        names = " or ".join(each.__name__ for each in kinds)
        raise UsageError(f"{what} must be of type {names}, not {describe(value)}")
    return value


def refuse(name: str, what: str, hint: str) -> None:
    """Warn of a bad argument. It is no error, since the vendor's function only logs it."""
    current().warn(HOST_CALL_FAILED, f"{name} refuses {what}", hint=hint)
