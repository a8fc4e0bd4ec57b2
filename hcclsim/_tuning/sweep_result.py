"""What a sweep found, and the file of its --json."""

import json
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TextIO

from hcclsim._data.chips import Chip
from hcclsim._diagnostics.terminal import printable
from hcclsim._engine.clock import PICOSECONDS_PER_US
from hcclsim._launcher.outcome import Outcome
from hcclsim._records.totals import Totals
from hcclsim._tuning.ranking_check import RankingCheck, Verdict
from hcclsim._tuning.uncertainty import FACTORS, Changes, Kind, kinds_used

SWEEP_FORMAT = 1


class Trial(NamedTuple):
    """One setting's run."""

    flags: list[str]  # as in --tiles 4
    command: str  # the command that runs this setting alone
    totals: Totals  # the slowest rank's
    uncalibrated: list[str]
    what_if: list[str]
    sections: set[str]  # the sections of the profile that `time` rests on, on any rank
    warnings: list[str]  # rule names
    failure: str  # empty if it ran to its end

    @classmethod
    def of(cls, outcome: Outcome, flags: list[str], command: str, failure: str) -> "Trial":
        records = outcome.records
        totals = records.slowest()[1]
        sections = {
            name
            for each in records.totals.values()
            for name in (each.kernel_sections if totals.in_kernels else each.host_sections)
        }
        warnings = {each.rule for each in outcome.diagnostics if each.severity == "warning"}
        return cls(flags, command, totals, *records.caveats(), sections, sorted(warnings), failure)

    @property
    def label(self) -> str:
        return printable(shlex.join(self.flags))

    @property
    def time(self) -> int:
        """Host collectives count only in a job with no kernel, since they mostly check results."""
        return self.totals.in_kernels or self.totals.in_host_calls


@dataclass
class SweepResult:
    size: int
    chip: Chip
    planned: int  # After Ctrl-C there are fewer trials than this.
    trials: list[Trial] = field(default_factory=list)
    kinds: list[Kind] = field(default_factory=list)
    check: RankingCheck | None = None

    @property
    def passed(self) -> list[Trial]:
        """The fastest is first."""
        return sorted((each for each in self.trials if not each.failure), key=lambda t: t.time)

    @property
    def failed(self) -> list[Trial]:
        return [each for each in self.trials if each.failure]

    def plan_check(self, run: Callable[[int, Changes], int], limit: int) -> None:
        """Call it once all settings have run. `run` takes a setting's place in `passed`."""
        if passed := self.passed:
            self.kinds = kinds_used(self.chip, {name for each in passed for name in each.sections})
            self.check = RankingCheck([each.time for each in passed], self.kinds, run, limit)

    def verdicts(self) -> list[tuple[Trial, Verdict]]:
        """In the order of the table."""
        ranked = zip(self.passed, self.check.verdicts if self.check else [], strict=True)
        return [*ranked, *((each, Verdict("failed")) for each in self.failed)]

    def write(self, file: TextIO) -> None:
        figures = {
            slower.name: {
                "basis": slower.basis,
                "kind": slower.kind,
                "value": slower.value,
                "range": sorted((slower.varied, faster.varied)),
            }
            for kind in self.kinds
            for slower, faster in zip(*kind, strict=True)
        }
        table = {
            "format": SWEEP_FORMAT,
            "chip": self.chip._spelling,
            "ranks": self.size,
            "settings_planned": self.planned,
            "settings": [_setting(*each) for each in self.verdicts()],
            "extra_runs": self.check.runs if self.check else 0,
            "assumed_factors": FACTORS,
            "figures": figures,
        }
        file.write(json.dumps(table, indent=2) + "\n")


def _setting(trial: Trial, verdict: Verdict) -> dict[str, Any]:
    totals, names, values = trial.totals, trial.flags[::2], trial.flags[1::2]
    times = {
        "time_us": trial.time,
        "compute_us": totals.compute,
        "hidden_us": totals.hidden,
        "exposed_us": totals.exposed,
    }
    closest = verdict.closest and {
        "time_us": verdict.closest.time / PICOSECONDS_PER_US,
        "best_time_us": verdict.closest.best_time / PICOSECONDS_PER_US,
        "figures": {each.name: each.varied for each in verdict.closest.changes},
    }
    return {
        "parameters": {name[2:]: value for name, value in zip(names, values, strict=True)},
        "command": trial.command,
        **{
            key: None if trial.failure else each / PICOSECONDS_PER_US for key, each in times.items()
        },
        "verdict": verdict.name,
        "reason": trial.failure or verdict.reason or None,
        "closest": closest,
        "uncalibrated": trial.uncalibrated,
        "what_if": trial.what_if,
        "warnings": trial.warnings,
    }
