"""hcclsim.run: a job from a script, a notebook or a test."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any, TypeVar

from hcclsim._data.usage import UsageError, describe
from hcclsim._diagnostics.errors import SimulationError, report_uncaught_errors
from hcclsim._diagnostics.render import render
from hcclsim._diagnostics.terminal import wants_colour
from hcclsim._job.context import in_launched_rank
from hcclsim._launcher.outcome import Outcome
from hcclsim._launcher.supervisor import supervise
from hcclsim._options import OUTPUTS, Options

T = TypeVar("T")
_NOT_REPRODUCED = (*OUTPUTS, "debug", "gdb")  # These change no result.


def run(fn: Callable[..., T], n: int, args: Iterable[Any] = (), **options: Any) -> list[T]:
    """Call `fn(*args)` on `n` ranks, and return their results in order of rank.

    Each rank is a fork of the caller, so `fn` may be any closure; results must be picklable.
    `options` are those of `hcclsim launch`, such as `chip="A3"` or `allow=["pipe-race"]`.
    Raises `SimulationError` if a rank fails or a rule is broken.
    """
    report_uncaught_errors()
    if not callable(fn):
        raise UsageError(f"run needs a function to call on each rank, not {describe(fn)}")
    if not isinstance(args, tuple | list):
        raise UsageError(f"args must be a tuple of arguments, not {describe(args)}")
    settings = Options.parse(**options)
    size = settings.rank_count(n)
    call = _call(fn, size, bool(args), settings)
    outcome = run_forked(lambda: fn(*args), size, settings, call)
    footer = f"Reproduce with: {call}"
    if outcome.failed:
        raise SimulationError(outcome.diagnostics, footer)
    if outcome.diagnostics:
        print(
            render(outcome.diagnostics, wants_colour(sys.stderr)),
            footer,
            sep="\n\n",
            file=sys.stderr,
        )
    return outcome.unpickled_results()


def run_forked(main: Callable[[], object], size: int, options: Options, title: str) -> Outcome:
    if in_launched_rank():
        raise UsageError("ranks cannot be started from inside a rank; run this with plain `python`")
    outcome = supervise(main, size, options)
    outcome.write(options, title)
    return outcome


def _call(fn: Callable[..., object], size: int, has_args: bool, options: Options) -> str:
    words = [getattr(fn, "__name__", "fn"), str(size)]
    if has_args:
        words.append("args")
    for field in fields(options):
        value = getattr(options, field.name)
        if field.name == "chip":
            words.append(f"chip={options.chip._spelling!r}")
        elif field.name not in _NOT_REPRODUCED and (field.name == "seed" or value != field.default):
            words.append(f"{field.name}={getattr(value, 'path', value)!r}")
    return f"hcclsim.run({', '.join(words)})"
