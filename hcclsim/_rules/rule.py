"""What a rule is made of."""

import textwrap
from dataclasses import dataclass, field
from typing import Any, Literal

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Example:
    """A faulty program and its repair, written as one diff that fills the hole in a scaffold.

    The first column marks each line: `-` faulty only, `+` repaired only, `!` faulty only and
    reported, `>` in both and reported.
    """

    scaffold: str
    diff: str
    ranks: int = 1
    blocks: int = 1
    kernel_type: str = "AIV_ONLY"
    options: dict[str, Any] = field(default_factory=dict)
    reported_at: str = ""  # Part of the scaffold's line, if the fault shows only there.

    def marked_lines(self) -> list[str]:
        return [line for line in textwrap.dedent(self.diff).splitlines() if line.strip()]

    def lines(self, repaired: bool) -> list[str]:
        """The lines of one version. In the faulty one, a comment marks each reported line."""
        dropped = "-!" if repaired else "+"
        return [
            line[2:] + ("  # reported" if line[0] in "!>" and not repaired else "")
            for line in self.marked_lines()
            if line[0] not in dropped
        ]

    def flags(self) -> str:
        """The options of `hcclsim launch` that the example needs."""
        options = [f"--{name.replace('_', '-')} {value}" for name, value in self.options.items()]
        return " ".join([f"-n {self.ranks}", *options])


@dataclass(frozen=True, eq=False)
class Rule:
    name: str  # It never changes, since users put it in --allow and in their tests.
    severity: Severity
    summary: str  # The fault. Its first sentence must stand alone in a list of rules.
    hardware: str  # What a real device does. "(inferred)" marks what no vendor page states.
    example: Example
    fatal: bool = False  # The simulation cannot go on, so the rule cannot be allowed.

    @property
    def severity_text(self) -> str:
        return f"{self.severity}, cannot be allowed" if self.fatal else self.severity

    @property
    def headline(self) -> str:
        """The first sentence of the summary."""
        return self.summary.partition(". ")[0].removesuffix(".") + "."
