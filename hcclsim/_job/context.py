"""This process's place in the job. Without a launcher, it is a world of one rank."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

from hcclsim._comm.postbox import Postbox
from hcclsim._comm.windows.directory import Windows
from hcclsim._data.chips import Chip
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.deadlock import explain_deadlock
from hcclsim._diagnostics.diagnostic import Diagnostic, identity
from hcclsim._diagnostics.errors import Abort, SimulationError, report_uncaught_errors
from hcclsim._diagnostics.findings import Findings
from hcclsim._diagnostics.render import render, wants_colour
from hcclsim._diagnostics.source import here
from hcclsim._engine.scheduler import Scheduler, Stuck
from hcclsim._job.ledger import Ledger
from hcclsim._options import Options
from hcclsim._rules.job import DEADLOCK
from hcclsim._rules.rule import Rule


class Verdict(Exception):
    """The coordinator has proved a deadlock in which this rank takes part."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic


class RankContext:
    def __init__(self, options: Options, postbox: Postbox) -> None:
        self.options = options
        self.chip = options.chip
        self.postbox = postbox
        self.rank = postbox.rank
        self.groups: list[Any] = []  # the world, then one entry for each new_group call
        self.windows = Windows(postbox, checked=options.check != "none")
        self.ledger = Ledger()
        self.findings: Findings | None = None  # of the launch or collective that is running
        self._announced: set[object] = set()

    def new_findings(self) -> Findings:
        return Findings(self.options, self.rank)

    def require_host_code(self, what: str) -> None:
        if self.postbox.scheduler:
            raise UsageError(
                f"{what} is host code: it cannot run inside a kernel, or on two threads at once"
            )

    def simulate(self, scheduler: Scheduler, findings: Findings) -> None:
        """Run `scheduler` until its tasks end or cannot go on; `findings` then says why not."""
        self.postbox.scheduler, self.findings = scheduler, findings
        try:
            scheduler.run()
        except Stuck:
            findings.add(DEADLOCK, explain_deadlock([self.postbox.standing()]))
        except Verdict as verdict:
            findings.add(DEADLOCK, verdict.diagnostic)
        except Abort:
            pass
        finally:
            findings.closed = True
            scheduler.unwind()
            findings.closed = False
            self.postbox.scheduler = self.findings = None

    def conclude(self, diagnostics: list[Diagnostic]) -> None:
        """Pass on new warnings, and raise if there is an error."""
        if any(each.severity == "error" for each in diagnostics):
            raise SimulationError(diagnostics)
        self._announce_new(diagnostics)

    def warn(self, rule: Rule, message: str, hint: str = "") -> None:
        """Report from host code. The call goes on to return its failure value, also if strict."""
        findings = self.new_findings()
        findings.report(rule, message, [(here(), "")], hint)
        self._announce_new(findings.diagnostics())

    def _announce_new(self, diagnostics: Iterable[Diagnostic]) -> None:
        new = {
            identity(each): each for each in diagnostics if identity(each) not in self._announced
        }
        self._announced.update(new)
        if new:
            self.announce(list(new.values()))

    def announce(self, diagnostics: list[Diagnostic]) -> None:
        print(render(diagnostics, wants_colour(sys.stderr)), end="\n\n", file=sys.stderr)

    def record_launch(self, describe: Callable[[], dict[str, Any]]) -> None:
        """Offer a launch to the job's report."""


_context: RankContext | None = None


def current() -> RankContext:
    global _context
    if _context is None:
        _context = RankContext(Options(), Postbox())
        report_uncaught_errors()
    return _context


def install(context: RankContext) -> None:
    global _context
    _context = context


def in_launched_rank() -> bool:
    return _context is not None and type(_context) is not RankContext


def chip() -> Chip:
    """The read-only profile of the chip that this job simulates."""
    return current().chip
