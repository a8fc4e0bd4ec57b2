"""The exceptions that end a launch or a job, and tracebacks without the simulator's frames."""

import functools
import re
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator
from types import TracebackType
from typing import Any

from hcclsim._data.usage import Refusal, UsageError
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._diagnostics.render import render
from hcclsim._diagnostics.source import is_ours
from hcclsim._diagnostics.terminal import printable, wants_colour

# The private module before an exception's name tells a user nothing.
_OUR_MODULE = re.compile(r"\bhcclsim\._[\w.]+\.(?=\w+: )")


class SimulationError(Exception):
    """A launch or a job broke a rule. `diagnostics` holds its errors and warnings."""

    __module__ = "hcclsim"

    def __init__(self, diagnostics: Iterable[Diagnostic], _footer: str = "") -> None:
        self.diagnostics = list(diagnostics)
        self._footer = _footer
        super().__init__(self.diagnostics, _footer)

    def __str__(self) -> str:
        return self._render(colour=False)

    def _render(self, colour: bool) -> str:
        return f"{render(self.diagnostics, colour)}\n\n{printable(self._footer)}".strip()

    def _render_traceback_(self) -> list[str]:
        """IPython shows this instead of a traceback."""
        return self._render(colour=True).splitlines()


class MismatchError(AssertionError):
    """A result differs from its reference."""

    __module__ = "hcclsim.testing"


class KernelFault(RuntimeError):
    """What stops a kernel's core: a bad raw access, a failed assertion, or Trap."""

    __module__ = "builtins"  # Users catch it as a RuntimeError.


def stopped_by(mistake: Exception, diagnostics: Iterable[Diagnostic]) -> SimulationError:
    """The error of a launch that a bad call or a fault has ended.

    It is also of the mistake's own type, since programs catch these as ValueError or RuntimeError.
    """
    other: type = type(mistake)
    kind: type[SimulationError] = _also(other)
    return kind(diagnostics)


@functools.cache
def _also(other: type) -> Any:
    members = {"__module__": "hcclsim", "__reduce__": lambda self: (SimulationError, self.args)}
    return type("SimulationError", (SimulationError, other), members)


# What our checks raise on purpose.
_VERDICTS = UsageError, Refusal, SimulationError, MismatchError, KernelFault


class Abort(BaseException):
    """Unwinds a launch that cannot go on. `except Exception` in a kernel does not stop it."""


def is_our_bug(error: BaseException) -> bool:
    """Whether hcclsim's own code failed, rather than the user's or a check of ours."""
    if not isinstance(error, Exception) or isinstance(error, _VERDICTS):
        return False
    if isinstance(error, MemoryError | RecursionError):
        return False
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    # That function only hands the user's arguments to torch's native code.
    return bool(codes) and is_ours(codes[-1].co_filename) and codes[-1].co_name != "call_torch"


def user_traceback(error: BaseException) -> traceback.TracebackException:
    """The traceback that the user's code alone would have printed."""
    summary = traceback.TracebackException.from_exception(error)
    for each in _chain(summary):
        each.stack[:] = [frame for frame in each.stack if not is_ours(frame.filename)]
    return summary


def format_traceback(summary: traceback.TracebackException) -> str:
    return _OUR_MODULE.sub("", "".join(summary.format())).rstrip()


def _chain(summary: traceback.TracebackException | None) -> Iterator[traceback.TracebackException]:
    if summary:
        yield summary
        for linked in (summary.__cause__, summary.__context__, *(summary.exceptions or ())):
            yield from _chain(linked)


def print_uncaught(error: BaseException) -> None:
    if not sys.stderr:
        return
    if isinstance(error, SimulationError):
        print(error._render(wants_colour(sys.stderr)), file=sys.stderr)
    else:
        print(format_traceback(user_traceback(error)), file=sys.stderr)


def report_uncaught_errors() -> None:
    """Make a plain `python job.py` print our reports without a traceback of ours."""
    previous = sys.excepthook
    if getattr(previous, "__module__", None) == __name__:
        return

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> Any:
        if is_our_bug(error):
            previous(kind, error, trace)
            print(f"\n{OUR_BUG}", file=sys.stderr)
        elif isinstance(error, Exception if previous is sys.__excepthook__ else SimulationError):
            print_uncaught(error)
        else:
            previous(kind, error, trace)

    sys.excepthook = hook
    if threading.excepthook is threading.__excepthook__:
        threading.excepthook = _print_for_thread


def _print_for_thread(ending: threading.ExceptHookArgs) -> None:
    if isinstance(ending.exc_value, _VERDICTS):
        print_uncaught(ending.exc_value)
    else:
        threading.__excepthook__(ending)


OUR_BUG = "This is a bug in hcclsim, not in your code. Please report it with this traceback."
