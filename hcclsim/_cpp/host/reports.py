"""Reports what has gone wrong in host code, at its lines and with what it printed."""

import contextlib
import signal
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from hcclsim._cpp.runtime.library import ILLEGAL_INSTRUCTION, SEGMENTATION_FAULT, user_lines
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._diagnostics.errors import Abort, SimulationError
from hcclsim._diagnostics.source import here, positions, source_at
from hcclsim._job.context import current
from hcclsim._rules.rule import Rule

Line = tuple[str, int]
_MAX_LOG_LINES, _MAX_LOG_WIDTH = 30, 1000
_CAUSES = {
    0: "calls exit",
    signal.SIGSEGV: f"has {SEGMENTATION_FAULT}",
    signal.SIGFPE: "divides an integer by zero",
    signal.SIGILL: f"reaches {ILLEGAL_INSTRUCTION}",
    signal.SIGTRAP: f"reaches {ILLEGAL_INSTRUCTION}",
    signal.SIGABRT: "aborts",
    signal.SIGXFSZ: "writes more than 64 MiB to its log or to a file",
}


class Crash(NamedTuple):
    cause: str
    address: int | None  # what a bad access was for
    stack: list[Line]


def read_crash(program: Path, record: bytes) -> Crash:
    """`record` is what crashes.h has sent."""
    from hcclsim._cpp.compiler.debug_info import line_table

    number, address, *offsets = array("q", record)
    stack = list(dict.fromkeys(user_lines(line_table(program), offsets)))
    cause = _CAUSES.get(number) or f"is ended by {signal.Signals(number).name}"
    return Crash(cause, address if number == signal.SIGSEGV else None, stack)


def fail(
    rule: Rule, message: str, stacks: Sequence[Sequence[Line]] = (), hint: str = "", log: str = ""
) -> NoReturn:
    """End the call for a fatal rule. Each stack has its innermost line first."""
    raise SimulationError(_diagnostics(rule, message + _quoted(log), stacks, hint)) from None


def warn(rule: Rule, message: str, line: Line, hint: str) -> None:
    current().conclude(_diagnostics(rule, message, [[line]], hint))


def _diagnostics(
    rule: Rule, message: str, stacks: Sequence[Sequence[Line]], hint: str
) -> list[Diagnostic]:
    findings, callers = current().new_findings(), positions(here())
    notes = [(source_at([*stack, *callers]), "") for stack in stacks or [[]]]
    with contextlib.suppress(Abort):
        findings.report(rule, message, notes, hint)
    return findings.diagnostics()


def _quoted(log: str) -> str:
    lines = [line[:_MAX_LOG_WIDTH] for line in log.splitlines() if line.strip()]
    if len(lines) > _MAX_LOG_LINES:
        lines = [f"({len(lines) - _MAX_LOG_LINES} earlier lines)", *lines[-_MAX_LOG_LINES:]]
    return "".join(f"\n| {line}" for line in lines)
