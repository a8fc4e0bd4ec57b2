"""Collects what the checks find during one launch, under the user's --allow and --strict."""

from collections.abc import Sequence
from dataclasses import replace

from hcclsim._diagnostics.diagnostic import Diagnostic, identity, merge, site
from hcclsim._diagnostics.errors import Abort
from hcclsim._diagnostics.source import Source
from hcclsim._options import Options
from hcclsim._rules.rule import Rule, Severity

# A kernel that retries a failing call for ever must still end with its report.
_MAX_REPEATS = 1000

Notes = Sequence[tuple[Source, str]]


class Findings:
    def __init__(self, options: Options, rank: int) -> None:
        self._options = options
        self._rank = rank
        self._first: dict[object, Diagnostic] = {}
        self._repeats: dict[object, dict[str | None, int]] = {}
        self.reports = 0  # other than notes, even if they were allowed
        self.closed = False  # cores that are being unwound break rules through no fault of theirs

    def severity(self, rule: Rule, given: Severity | None = None) -> Severity | None:
        """How a finding counts under the options; None if it passes."""
        if rule.fatal:
            return "error"
        if self._options.check == "none" or rule.name in self._options.allow:
            return None
        severity = given or rule.severity
        return "error" if severity == "warning" and self._options.strict else severity

    def report(
        self,
        rule: Rule,
        message: str,
        notes: Notes,
        hint: str = "",
        core: str | None = None,
        severity: Severity | None = None,
    ) -> None:
        """Record a finding. The launch goes on as hardware would, unless the rule is fatal."""
        counts_as = self.severity(rule, severity)
        self.reports += rule.severity != "note"
        repeats = 0
        if counts_as and not self.closed:
            key = (rule, counts_as, tuple(source[:1] for source, _ in notes))
            if key not in self._first:
                sites = tuple(site(source, note) for source, note in notes)
                self._first[key] = Diagnostic(
                    rule.name, counts_as, message, self._rank, core, sites, hint, (self._rank,)
                )
            by_core = self._repeats.setdefault(key, {})
            repeats = by_core[core] = by_core.get(core, 0) + 1
        if rule.fatal or (repeats > _MAX_REPEATS and (severity or rule.severity) == "error"):
            raise Abort

    def add(self, rule: Rule, diagnostic: Diagnostic) -> None:
        """Record a finding that several ranks made together."""
        if counts_as := self.severity(rule):
            key = identity(diagnostic), diagnostic.core
            self._first.setdefault(key, replace(diagnostic, severity=counts_as))

    @property
    def has_errors(self) -> bool:
        return any(first.severity == "error" for first in self._first.values())

    def diagnostics(self) -> list[Diagnostic]:
        return merge(
            replace(first, cores=tuple(filter(None, self._repeats.get(key, first.cores))))
            for key, first in self._first.items()
        )
