"""Rerun a job with each value of a parameter, and rank the settings by predicted time."""

import argparse
import io
import itertools
import math
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from typing import TYPE_CHECKING, NamedTuple

from hcclsim._cli import jobs
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.terminal import printable
from hcclsim._options import Options

if TYPE_CHECKING:
    from hcclsim._launcher.outcome import Outcome
    from hcclsim._records.totals import Totals

_MAX_SETTINGS = 1000
_KEPT_CHARACTERS = 4096


class _Trial(NamedTuple):
    flags: str
    command: str  # the command that runs this setting alone
    totals: "Totals"
    uncalibrated: list[str]
    what_if: list[str]
    warnings: set[str]  # rule names
    failure: str  # empty if it ran to its end

    @property
    def time(self) -> int:
        """Host collectives count only in a job with no kernel, since they mostly check results."""
        return self.totals.in_kernels or self.totals.in_host_calls


class _Tail(io.StringIO):
    """Keeps the end of what the ranks print."""

    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-_KEPT_CHARACTERS:]
        return len(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "hcclsim sweep -n RANKS --param NAME=A,B,... [options] job.py [job arguments]"
    parser.epilog = "--report, --trace and --html are written for the fastest setting."
    parser.add_argument("-n", type=int, metavar="RANKS")
    parser.add_argument(
        "--param",
        action="append",
        required=True,
        metavar="NAME=A,B,...",
        help="pass --NAME A to the job, then --NAME B; with several, every combination runs",
    )
    jobs.add_job_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    options, settings = jobs.options_of(arguments), _settings(arguments.param)
    size, job = jobs.size_of(arguments, options), jobs.job_words(arguments.job)

    from hcclsim._reports.summary import duration

    trials: list[_Trial] = []
    best: tuple[_Trial, Outcome] | None = None
    try:
        for number, flags in enumerate(settings, 1):
            label = printable(shlex.join(flags))
            print(f"[{number}/{len(settings)}] {label}: ", end="", file=sys.stderr, flush=True)
            verdict = "stopped"
            try:
                outcome, failure = _run([*job, *flags], size, options)
                command, records = jobs.command([*job, *flags], size, options), outcome.records
                warnings = {each.rule for each in outcome.diagnostics if each.severity == "warning"}
                trial = _Trial(
                    label, command, records.slowest()[1], *records.caveats(), warnings, failure
                )
                verdict = "failed" if failure else duration(trial.time)
            finally:
                print(verdict, file=sys.stderr)
            trials.append(trial)
            if not best or (not failure and (best[0].failure or trial.time < best[0].time)):
                best = trial, outcome
    finally:  # After Ctrl-C, the settings that have run are still reported.
        if best:
            print(_table(trials), *_notes(trials, size, options), sep="\n")
            best[1].write(options, best[0].command)
    return int(all(each.failure for each in trials))


def _settings(parameters: list[str]) -> list[list[str]]:
    choices: dict[str, list[list[str]]] = {}
    for parameter in parameters:
        name, _, listed = (part.strip() for part in parameter.lstrip("-").partition("="))
        values = [value.strip() for value in listed.split(",")]
        if not (re.fullmatch(r"\w[\w.-]*", name) and all(values)):
            raise UsageError(f"--param must look like tiles=1,2,4, not {parameter!r}")
        if name in choices:
            raise UsageError(f"--param names {name} twice; list its values together")
        choices[name] = [[f"--{name}", value] for value in dict.fromkeys(values)]
    if (count := math.prod(map(len, choices.values()))) > _MAX_SETTINGS:
        raise UsageError(f"that makes {count} settings; a sweep runs at most {_MAX_SETTINGS}")
    return [list(itertools.chain(*each)) for each in itertools.product(*choices.values())]


def _run(job: list[str], size: int, options: Options) -> tuple["Outcome", str]:
    with redirect_stdout(_Tail()), redirect_stderr(_Tail()) as errors:
        outcome = jobs.run_quietly(job, size, options)
    for error in (each for each in outcome.diagnostics if each.severity == "error"):
        headline, *details = error.message.split("\n")
        # argparse gives its reason on stderr.
        said = errors.text.strip().rpartition("\n")[2].partition("] ")[2]
        cause = details[-1].strip() if details else said if " exited" in headline else ""
        return outcome, f"[{error.rule}] {headline}" + (f": {cause}" if cause else "")
    return outcome, ""


def _table(trials: list[_Trial]) -> str:
    from hcclsim._reports.summary import duration

    passed = sorted((each for each in trials if not each.failure), key=lambda each: each.time)
    width = max(len("setting"), *(len(each.flags) for each in trials))
    columns = ("predicted", "against best", "compute", "hidden", "exposed")
    lines = ["setting".ljust(width) + "".join(f"{title:>15}" for title in columns)]
    for trial in passed:
        parts = map(duration, (trial.totals.compute, trial.totals.hidden, trial.totals.exposed))
        behind = f"{trial.time / passed[0].time - 1:+.1%}" if passed[0].time else ""
        cells = duration(trial.time), "best" if trial is passed[0] else behind, *parts
        warned = f"   warns: {', '.join(sorted(trial.warnings))}" if trial.warnings else ""
        lines.append(trial.flags.ljust(width) + "".join(f"{cell:>15}" for cell in cells) + warned)
    for trial in trials:
        if trial.failure:
            lines.append(f"{trial.flags:{width}}   failed: {printable(trial.failure)}")
    return "\n".join(lines)


def _notes(trials: list[_Trial], size: int, options: Options) -> Iterator[str]:
    from hcclsim._reports.summary import caveats

    if passed := [each for each in trials if not each.failure]:
        uncalibrated = {name for each in passed for name in each.uncalibrated}
        caveat_text = caveats(uncalibrated, {name for each in passed for name in each.what_if})
        yield "; ".join(filter(None, [f"predicted for {size} x {options.chip.name}", caveat_text]))
    if len(passed) > 1 and len({each.time for each in passed}) == 1:
        yield "Every setting takes the same time: check that the job reads these arguments."
    if failed := [each for each in trials if each.failure]:
        yield printable(f"See a failure with: {failed[0].command}")
