"""Collects what the checks find during one launch, under the user's --allow and --strict."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from hcclsim._diagnostics.diagnostic import Diagnostic, Site, identity, merge, rule_and_lines, site
from hcclsim._diagnostics.errors import Abort
from hcclsim._diagnostics.source import CallSite, frames_of, line_text
from hcclsim._diagnostics.spelling import in_source_language
from hcclsim._options import Options
from hcclsim._rules.allowances import parse_allowance, rules_in_comment
from hcclsim._rules.memory import CORE_RACE, UNFLUSHED_WRITE, WINDOW_RACE
from hcclsim._rules.rule import Rule, Severity

# A kernel that retries a failing call for ever must still end with its report.
_MAX_REPEATS = 1000
_SHARED_RACES = {each.name for each in (CORE_RACE, WINDOW_RACE, UNFLUSHED_WRITE)}

Notes = Sequence[tuple[CallSite, str]]


class Side(NamedTuple):
    """One of the two accesses of a race, with what it takes to find it on the timeline."""

    rank: int | None  # None for the rank that reports it.
    launch: int
    slot: int  # Its pipe's, in that launch.
    time: int
    call: str
    source: CallSite
    note: str


# It is given each new finding, with the source of its first site and the sides of a race.
Marker = Callable[[Diagnostic, CallSite, Iterable[Side]], None]


class Findings:
    def __init__(self, options: Options, rank: int, marker: Marker | None = None) -> None:
        self._marker = marker
        self._options = options
        self._rank = rank
        self._first: dict[object, Diagnostic] = {}
        self._repeats: dict[object, dict[str | None, int]] = {}
        self._severities: dict[object, Severity | None] = {}
        self.reports = 0  # It counts all but notes, even those that were allowed.
        self.closed = False  # After a failure, cores break rules through no fault of their own.

    def _severity(
        self, rule: Rule, sites: tuple[Site, ...], given: Severity | None = None
    ) -> Severity | None:
        """How a finding counts under the options; None if it passes."""
        if rule.fatal:
            return "error"
        if self._options.check == "none" or self._is_allowed(rule, sites):
            return None
        severity = given or rule.severity
        return "error" if severity == "warning" and self._options.strict else severity

    def _is_allowed(self, rule: Rule, sites: tuple[Site, ...]) -> bool:
        """Any line of the report will do: either side of a race, or a call that led there."""
        lines = [line for at in sites for line in ((at.file, at.line), *at.callers)]
        for allowance in map(parse_allowance, self._options.allow):
            if allowance.rule == rule.name and (
                not allowance.file or any(allowance.covers(*line) for line in lines)
            ):
                return True
        return any(rule.name in rules_in_comment(line_text(*line)) for line in lines)

    def report(
        self,
        rule: Rule,
        message: str,
        notes: Notes,
        hint: str = "",
        core: str | None = None,
        severity: Severity | None = None,
        rank: int | None = None,
        sides: Iterable[Side] = (),
    ) -> None:
        """Record a finding. The launch goes on as hardware would, unless the rule is fatal."""
        rank = self._rank if rank is None else rank
        sources = tuple(source for source, _ in notes)
        place = rule, severity, sources
        if place not in self._severities:
            self._severities[place] = self._severity(rule, tuple(map(site, sources)), severity)
        counts_as = self._severities[place]
        if rule.severity != "note":
            self.reports += 1
        repeats = 0
        if counts_as and not self.closed:
            key = (rule, counts_as, rank, tuple(frames_of(at)[:1] for at, _ in notes))
            if key not in self._first:
                sites = tuple(site(source, note) for source, note in notes)
                self._first[key] = Diagnostic(
                    rule.name, counts_as, message, rank, core, sites, hint, (rank,)
                )
                if self._marker and notes:
                    self._marker(self._first[key], notes[0][0], sides)
            by_core = self._repeats.setdefault(key, {})
            repeats = by_core[core] = by_core.get(core, 0) + 1
        if rule.fatal or (repeats > _MAX_REPEATS and (severity or rule.severity) == "error"):
            raise Abort

    def add(self, rule: Rule, diagnostic: Diagnostic) -> None:
        """Record a finding that several ranks made together."""
        if counts_as := self._severity(rule, diagnostic.sites):
            key = identity(diagnostic), diagnostic.core
            self._first.setdefault(key, replace(diagnostic, severity=counts_as))

    @property
    def has_errors(self) -> bool:
        return any(first.severity == "error" for first in self._first.values())

    def diagnostics(self) -> list[Diagnostic]:
        """Races in shared memory are judged last, but come first, since they cause much else."""
        found = [
            replace(first, cores=tuple(filter(None, self._repeats.get(key, first.cores))))
            for key, first in self._first.items()
        ]
        # A warning adds nothing to an error of the same rule at the same lines.
        errors = {rule_and_lines(each) for each in found if each.severity == "error"}
        found = [
            each for each in found if each.severity == "error" or rule_and_lines(each) not in errors
        ]
        found.sort(key=lambda each: not (each.severity == "error" and each.rule in _SHARED_RACES))
        return merge(map(in_source_language, found))
