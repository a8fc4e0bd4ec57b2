"""Run a job on several ranks, one process each."""

import argparse
import os
import shlex
import sys
from dataclasses import fields

from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.errors import SimulationError
from hcclsim._diagnostics.render import wants_colour
from hcclsim._options import MAX_RANKS, Options, rank_count

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "hcclsim launch -n RANKS [options] job.py [job arguments]"
    add = parser.add_argument
    add("-n", type=int, required=True, metavar="RANKS", help=f"ranks to start, 1 to {MAX_RANKS}")
    add("--chip", help="950 (the default), A3 or A2")
    add("--seed", type=int, help="pick another legal interleaving of the cores (default 0)")
    add("--allow", action="append", metavar="RULE", help="let a rule pass; may be repeated")
    add("--strict", action="store_true", help="treat warnings as errors")
    add("--check", metavar="all|none", help="none keeps only the checks that a job cannot survive")
    add("--timeout", type=float, metavar="SECONDS", help="end the job and show each rank's stack")
    add("--report", metavar="FILE.json", help="write the diagnostics and launches, also on failure")
    add("--transport", metavar="auto|zmq", help="zmq keeps large payloads out of shared memory")
    add(
        "--addr-reg-order",
        metavar="ORDER",
        help="the loop that offset0 follows: innermost-first (the default) or outermost-first",
    )
    add("job", nargs=argparse.REMAINDER, help="the script that each rank runs, and its arguments")


def execute(arguments: argparse.Namespace) -> int:
    size = rank_count(arguments.n)
    options = Options.parse(
        **{each.name: getattr(arguments, each.name) for each in fields(Options)}
    )
    job = arguments.job[arguments.job[:1] == ["--"] :]
    if not job:
        raise UsageError("name the job file, as in `hcclsim launch -n 8 job.py`")
    for variable in _THREAD_VARIABLES:  # the ranks already fill the host's cores
        os.environ.setdefault(variable, "1")

    from hcclsim._launcher.report import Outcome
    from hcclsim._launcher.supervisor import supervise
    from hcclsim._rankworker.failures import syntax_failure
    from hcclsim._rankworker.script import Script

    try:
        script = Script.load(job)
    except SyntaxError as error:
        outcome = Outcome([syntax_failure(error, os.path.abspath(job[0]))])
    else:
        outcome = supervise(script, size, options)
    if outcome.diagnostics:
        command = shlex.join(["hcclsim", "launch", "-n", str(size), *options.flags(), *job])
        report = SimulationError(outcome.diagnostics, f"Reproduce with: {command}")
        print(report._render(wants_colour(sys.stderr)), file=sys.stderr)
    if options.report:
        outcome.write_report(options.report)
    return int(outcome.failed)
