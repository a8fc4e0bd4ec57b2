"""Rerun a job with each value of a parameter, and rank the settings by predicted time."""

import argparse
import io
import itertools
import math
import re
import shlex
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import TYPE_CHECKING, NamedTuple

from hcclsim._cli import jobs
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.render import printable
from hcclsim._options import Options

if TYPE_CHECKING:
    from hcclsim._launcher.outcome import Outcome
    from hcclsim._records.totals import Totals

_MAX_SETTINGS = 1000
_KEPT_CHARACTERS = 4096


class _Trial(NamedTuple):
    flags: str
    totals: "Totals"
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

    from hcclsim._reports.summary import caveats, duration

    trials: list[_Trial] = []
    best: tuple[int, Outcome, list[str]] | None = None
    uncalibrated: set[str] = set()
    what_if: set[str] = set()
    for number, flags in enumerate(settings, 1):
        label = printable(shlex.join(flags))
        print(f"[{number}/{len(settings)}] {label}: ", end="", file=sys.stderr, flush=True)
        outcome, failure = _run([*job, *flags], size, options)
        trials.append(trial := _Trial(label, outcome.records.slowest()[1], failure))
        print("failed" if failure else duration(trial.time), file=sys.stderr)
        if not failure:
            uncalibrated.update(outcome.records.doubts()[0])
            what_if.update(outcome.records.doubts()[1])
            best = best if best and best[0] <= trial.time else (trial.time, outcome, flags)
    print(_table(trials))
    note = f"predicted for {size} x {options.chip.name}"
    print("; ".join(filter(None, [note, caveats(uncalibrated, what_if)])))
    for failed in [flags for flags, each in zip(settings, trials, strict=True) if each.failure][:1]:
        print(printable(f"See a failure with: {jobs.command([*job, *failed], size, options)}"))
    if best:
        best[1].write(options, jobs.command([*job, *best[2]], size, options))
    return int(not best)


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
        said = errors.text.strip().rpartition("\n")[2].partition("] ")[2]  # as argparse says why
        cause = details[-1].strip() if details else said if " exited" in headline else ""
        return outcome, f"[{error.rule}] {headline}" + f": {cause}" * bool(cause)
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
        lines.append(trial.flags.ljust(width) + "".join(f"{cell:>15}" for cell in cells))
    for trial in trials:
        if trial.failure:
            lines.append(f"{trial.flags:{width}}   failed: {printable(trial.failure)}")
    return "\n".join(lines)
