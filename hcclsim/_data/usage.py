"""The error for a call that makes no sense, and the argument checks that raise it."""

import operator
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from typing import Any, TypeVar

T = TypeVar("T")
E = TypeVar("E", bound=Enum)


class UsageError(ValueError, TypeError):
    """The caller's mistake. Any other exception from inside hcclsim is a bug of ours."""


class Refusal(RuntimeError):
    """The caller's mistake, where the vendor's library raises a RuntimeError."""


class MissingName(UsageError, AttributeError):
    """The caller asked a public module or struct for a name that it does not have."""


class NotModelled(MissingName):
    """The caller asked for a part of Ascend C that hcclsim lacks."""


def integer(value: Any, what: str, low: int | None = None, high: int | None = None) -> int:
    """Return `value` as a Python int, so that NumPy's fixed widths cannot wrap later sums."""
    try:
        number = operator.index(value)
    except TypeError:
        advice = "; divide with // rather than /" if isinstance(value, float) else ""
        raise UsageError(f"{what} must be an integer, not {describe(value)}{advice}") from None
    if (low is not None and number < low) or (high is not None and number > high):
        allowed = f"at least {low}" if high is None else f"from {low} to {high}"
        raise UsageError(f"{what} must be {allowed}, not {number}")
    return number


def number(value: Any, what: str) -> Any:
    """Check a scalar, which may be one of NumPy's."""
    is_numpy = getattr(value, "shape", None) == () and not hasattr(value, "__len__")
    if not (isinstance(value, int | float) or is_numpy):
        raise UsageError(f"{what} must be a number, not {describe(value)}")
    return value


def instance(value: object, kind: type[T], what: str) -> T:
    if not isinstance(value, kind):
        raise UsageError(f"{what} must be of type {kind.__name__}, not {describe(value)}")
    return value


def member(value: object, kind: type[E], what: str) -> E:
    """Accept a member of `kind`, or its number as in C. Another enum's member is an error."""
    if type(value) is kind:
        return value
    if not isinstance(value, Enum):
        try:
            return kind(value)
        except ValueError:
            pass
    raise UsageError(f"{what} must be a member of {kind.__name__}, not {describe(value)}")


def describe(value: object) -> str:
    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}"
    if value is None or isinstance(value, int | float | str):
        return repr(value)
    return f"a value of type {type(value).__name__}"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A clause to append to a message about an unknown name; empty if nothing is close."""
    import difflib

    close = difflib.get_close_matches(word, list(choices), n=1)
    return f"; did you mean {close[0]}?" if close else ""


def missing_names(
    module: str, known: Sequence[str], lacking: Callable[[str], str | None] = lambda name: None
) -> Callable[[str], Any]:
    """A module's `__getattr__`. `lacking` gives the Ascend C name of a call that we lack."""

    def refuse(name: str) -> Any:
        if vendor_name := lacking(name):
            raise NotModelled(f"hcclsim does not model the Ascend C call {vendor_name}")
        advice = "" if name.startswith("_") else suggestion(name, known)
        raise MissingName(f"{module} has no {name}{advice}")

    return refuse
