"""Rerun a job with each value of a parameter, and rank the settings by predicted time."""

import argparse
import io
import itertools
import math
import re
import shlex
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from hcclsim._cli import jobs
from hcclsim._data.paths import output_path
from hcclsim._data.usage import UsageError, integer
from hcclsim._data.user_files import replacing
from hcclsim._diagnostics.terminal import printable
from hcclsim._diagnostics.wording import counted
from hcclsim._options import Options

if TYPE_CHECKING:
    from hcclsim._launcher.outcome import Outcome
    from hcclsim._tuning.sweep_result import SweepResult, Trial
    from hcclsim._tuning.uncertainty import Changes

_MAX_SETTINGS = 1000
_USUAL_EXTRA_RUNS = 40
_KEPT_CHARACTERS = 4096

# It runs the job with a setting's flags and some options, after showing the text.
_Runner = Callable[[list[str], Options, str], tuple["Trial", "Outcome"]]


class _Tail(io.StringIO):
    """Keeps the end of what the ranks print."""

    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-_KEPT_CHARACTERS:]
        return len(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "hcclsim sweep -n RANKS --param NAME=A,B,... [options] job.py [job arguments]"
    parser.epilog = "--report, --trace and --html are written for the fastest setting."
    parser.add_argument("-n", type=int, metavar="RANKS", help="the number of ranks")
    parser.add_argument(
        "--param",
        action="append",
        required=True,
        metavar="NAME=A,B,...",
        help="run the job with --NAME A, then with --NAME B, and so on; if this option is "
        "repeated, every combination runs",
    )
    parser.add_argument(
        "--extra-runs",
        type=int,
        default=_USUAL_EXTRA_RUNS,
        metavar="N",
        help="use at most N more runs to check whether errors in the chip's figures could change "
        f"the ranking; 0 skips the check (default: {_USUAL_EXTRA_RUNS})",
    )
    parser.add_argument(
        "--json", metavar="FILE.json", help="write the ranking and its verdicts as JSON"
    )
    jobs.add_job_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    options, settings = jobs.options_of(arguments), _settings(arguments.param)
    size, job = jobs.size_of(arguments, options), jobs.job_words(arguments.job)

    limit = integer(arguments.extra_runs, "--extra-runs", 0)
    path = None if arguments.json is None else _json_path(arguments.json, options, job[0])

    from hcclsim._tuning.sweep_result import SweepResult

    result, run = SweepResult(size, options.chip, len(settings)), partial(_run, job, size)
    with ExitStack() as at_the_end:  # After Ctrl-C, what is known is still reported.
        if path:
            at_the_end.callback(_write_json, result, path)
        began = time.monotonic()
        _rank(result, settings, run, options, limit)
        _check(result, (time.monotonic() - began) / len(settings))
    return int(not result.passed)


def _rank(
    result: "SweepResult", settings: list[list[str]], run: _Runner, options: Options, limit: int
) -> None:
    from hcclsim._tuning import sweep_text

    best: tuple[Trial, Outcome] | None = None
    try:
        for number, flags in enumerate(settings, 1):
            trial, outcome = run(flags, options, f"[{number}/{len(settings)}] {shlex.join(flags)}")
            result.trials.append(trial)
            if trial is (result.passed or result.trials)[0]:
                best = trial, outcome
    finally:
        if best:
            trial, outcome = best
            result.plan_check(partial(_rerun, result, run, options), limit)
            print(*sweep_text.ranking(result), sep="\n", flush=True)
            outcome.write(options, trial.command)


def _check(result: "SweepResult", seconds_each: float) -> None:
    from hcclsim._tuning import sweep_text

    if not (result.check and (most := result.check.most_runs)):
        return
    print(
        f"Checking the ranking with up to {counted(most, 'extra run')}, or about "
        f"{math.ceil(most * seconds_each)} s. Ctrl-C stops it, and --extra-runs 0 skips it.",
        file=sys.stderr,
    )
    try:
        result.check.check()
    finally:
        print(*sweep_text.trust(result), sep="\n")


def _rerun(
    result: "SweepResult", run: _Runner, options: Options, setting: int, changes: "Changes"
) -> int:
    from hcclsim._tuning.ranking_check import NoTime
    from hcclsim._tuning.sweep_text import described
    from hcclsim._tuning.uncertainty import with_changes

    assert result.check
    usual, chip = result.passed[setting], with_changes(options.chip, changes)
    what = f"{usual.label} with {described(changes)}"
    varied = replace(options, chip=chip, report=None, trace=None, html=None)
    trial, _ = run(usual.flags, varied, f"[+{result.check.runs}] {what}")
    if trial.failure:
        raise NoTime(f"{what} failed with {printable(trial.failure)}")
    return trial.time


def _json_path(given: str, options: Options, job_file: str) -> str:
    path = output_path(given)
    options.require_separate_files(job_file, json=path)
    return path


def _write_json(result: "SweepResult", path: str) -> None:
    if not result.trials:
        return
    try:
        with replacing(path) as file:
            result.write(file)
    except OSError as error:
        raise UsageError(f"cannot write {path!r}: {error.strerror}") from None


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


def _run(
    job: list[str], size: int, flags: list[str], options: Options, shown: str
) -> tuple["Trial", "Outcome"]:
    from hcclsim._records.figures import duration
    from hcclsim._tuning.sweep_result import Trial

    print(f"{printable(shown)}: ", end="", file=sys.stderr, flush=True)
    ending = "stopped"
    try:
        with redirect_stdout(_Tail()), redirect_stderr(_Tail()) as errors:
            outcome = jobs.run_quietly([*job, *flags], size, options)
        command = jobs.command([*job, *flags], size, options)
        trial = Trial.of(outcome, flags, command, _failure(outcome, errors.text))
        ending = "failed" if trial.failure else duration(trial.time)
    finally:
        print(ending, file=sys.stderr)
    return trial, outcome


def _failure(outcome: "Outcome", errors: str) -> str:
    for error in (each for each in outcome.diagnostics if each.severity == "error"):
        headline, *details = error.message.split("\n")
        cause = ""
        if details:  # A compiler gives its reason first, and a traceback last.
            cause = next((line for line in details if " error: " in line), details[-1]).strip()
        elif " exited" in headline:  # argparse gives its reason on stderr, after the rank's prefix.
            last_line = errors.strip().rpartition("\n")[2]
            cause = last_line.partition("] ")[2]
        return f"[{error.rule}] {headline}" + (f": {cause}" if cause else "")
    return ""
