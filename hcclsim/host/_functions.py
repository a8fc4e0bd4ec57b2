"""The size and tiling functions of the high-level calls, as rows from which C++ gets them too."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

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


def refuse(name: str, what: str, hint: str) -> None:
    """The vendor's function only logs such a mistake, which most host code then ignores."""
    current().warn(HOST_CALL_FAILED, f"{name} refuses {what}", hint=hint)
