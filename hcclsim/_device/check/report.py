"""A finding about an access, before it is sent to the launch's `Findings`."""

from collections.abc import Iterable
from typing import NamedTuple

from hcclsim._diagnostics.findings import Findings, Notes, Side
from hcclsim._engine.history import READ, UPDATE, WRITE
from hcclsim._rules.rule import Rule, Severity

VERBS = {READ: "reads", UPDATE: "atomically updates", WRITE: "writes"}


class Report(NamedTuple):
    """The arguments of `Findings.report`, in its order."""

    rule: Rule
    message: str
    notes: Notes
    hint: str
    core: str | None
    severity: Severity | None = None
    rank: int | None = None
    sides: Iterable[Side] = ()

    def send(self, findings: Findings) -> None:
        findings.report(*self)
