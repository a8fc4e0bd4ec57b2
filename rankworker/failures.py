"""Says why a rank's code did not reach its end."""

import traceback
from typing import Literal, NamedTuple

from hcclsim._diagnostics.diagnostic import Diagnostic, Site
from hcclsim._diagnostics.errors import (
    OUR_BUG,
    SimulationError,
    format_traceback,
    is_our_bug,
    user_traceback,
)
from hcclsim._diagnostics.source import is_users
from hcclsim._rules.job import INTERNAL_ERROR, RANK_FAILED

QUIT = 130  # The exit status of a rank whose user has left its debugger.


class Failure(NamedTuple):
    outcome: Literal["crashed", "broke a rule"]  # It decides how long the other ranks may run on.
    findings: list[Diagnostic]


class FormattedFailure(Exception):
    """Stands for an exception whose traceback a test runner has already put in its own words."""

    def __init__(self, error: BaseException, text: str) -> None:
        self.error, self.text = error, text


def rank_failure(rank: int, what: str, sites: tuple[Site, ...] = (), hint: str = "") -> Diagnostic:
    message = f"rank {rank} {what}"
    return Diagnostic(RANK_FAILED.name, "error", message, rank, None, sites, hint, (rank,))


def failure_of(rank: int, error: BaseException) -> Failure:
    if isinstance(error, SimulationError):
        return Failure("broke a rule", error.diagnostics)
    return Failure("crashed", [_explain(rank, error)])


def unfinished_call(rank: int) -> Failure:
    what = "has ended while a daemon thread is still inside a collective or a launch"
    hint = "join that thread before the job's code ends"
    return Failure("crashed", [rank_failure(rank, what, hint=hint)])


def _explain(rank: int, error: BaseException) -> Diagnostic:
    text = ""
    if isinstance(error, FormattedFailure):
        text, error = error.text, error.error
    frames = traceback.extract_tb(error.__traceback__)
    sites = tuple(Site(f.filename, f.lineno or 0) for f in frames if is_users(f.filename))[-1:]
    if isinstance(error, SystemExit):
        how = f" with status {error.code}" if isinstance(error.code, int) else f": {error.code}"
        return rank_failure(rank, f"exited{how}", sites)
    if is_our_bug(error):
        trace = "".join(traceback.format_exception(error)).rstrip()
        message = f"hcclsim itself failed on rank {rank}\n{trace}"
        return Diagnostic(INTERNAL_ERROR, "error", message, rank, None, sites, OUR_BUG, (rank,))
    trace = text or format_traceback(user_traceback(error))
    return rank_failure(rank, f"raised {type(error).__name__}\n{trace}", sites)


def syntax_failure(error: SyntaxError, path: str) -> Diagnostic:
    trace = "".join(traceback.format_exception_only(error)).rstrip()
    sites = (Site(path, error.lineno or 1),)
    return Diagnostic(RANK_FAILED.name, "error", f"the job does not compile\n{trace}", sites=sites)
