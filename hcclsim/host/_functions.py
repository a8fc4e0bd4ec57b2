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
    """A function of the host's AscendC, and of hcclsim.host under its own name or `python_name`.

    A parameter is an int, bool, float, Shape, DataType or PlatformInfo, or an enum, dataclass or
    Struct of hcclsim.asc. The function fills a Struct in place. With `outputs`, it gives a tuple,
    or None to leave them unchanged; C++ has a `uint32_t&` for each, last or before the parameter
    `outputs_before`, and a bool that it `returns` says whether they were set.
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
    """The vendor's function only logs such a mistake, which most host code then ignores."""
    current().warn(HOST_CALL_FAILED, f"{name} refuses {what}", hint=hint)
