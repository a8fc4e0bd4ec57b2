"""What the subcommands that run a job have in common."""

import argparse
import os
import shlex
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from typing import TYPE_CHECKING

from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.errors import SimulationError
from hcclsim._diagnostics.terminal import wants_colour
from hcclsim._launcher.service.addresses import Endpoint
from hcclsim._options import Options

if TYPE_CHECKING:
    from hcclsim._launcher.outcome import Outcome
    from hcclsim._launcher.service.node import Placement

CHIP_HELP = "the chip to simulate: 950 (the default), A3, A2, or the path of a .toml profile"
# Given a job's size and a suffix for its name, it finds this host's place in that job.
Place = Callable[[int, str], AbstractContextManager["Placement | None"]]


def add_coordinator_argument(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--coordinator",
        metavar="HOST:PORT",
        default=os.environ.get("HCCLSIM_COORDINATOR") or None,
        help="the address at which `hcclsim serve` listens (default: $HCCLSIM_COORDINATOR)",
    )


def require_coordinator(arguments: argparse.Namespace) -> Endpoint:
    if not arguments.coordinator:
        raise UsageError("give --coordinator HOST:PORT, the address of `hcclsim serve`")
    return Endpoint.parse(arguments.coordinator, "--coordinator")


def add_service_arguments(parser: argparse._ActionsContainer) -> None:
    add_coordinator_argument(parser)
    parser.add_argument(
        "--job-id",
        metavar="NAME",
        help="a name that tells this job from the coordinator's others; use the same on every host",
    )


class _OnlyForLaunch(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        raise UsageError(
            f"{parser.prog} has no {self.option_strings[0]}; debug one run of the job with "
            "`hcclsim launch -n RANKS --debug RANK job.py`"
        )


def add_job_arguments(parser: argparse.ArgumentParser, can_debug: bool = False) -> None:
    add = parser.add_argument
    add("job", nargs=argparse.REMAINDER, help="the script that each rank runs, and its arguments")
    add("--chip", help=CHIP_HELP)
    add(
        "--rank-table",
        metavar="FILE.json",
        help="read the number of ranks, and the server of each, from this HCCL rank table",
    )
    add(
        "--transport",
        metavar="auto|zmq",
        help="how large payloads travel: auto (the default) uses shared memory within a host, and "
        "zmq always uses sockets",
    )
    add(
        "--addr-reg-order",
        metavar="ORDER",
        help="which loop an addr_reg's offset0 follows on the 950: innermost-first (the default) "
        "or outermost-first",
    )
    _add_checking_arguments(parser, can_debug)
    add = parser.add_argument_group("files to write, even if the job fails").add_argument
    add("--report", metavar="FILE.json", help="write the diagnostics and each launch's figures")
    add("--trace", metavar="FILE.json", help="write the predicted timeline, for ui.perfetto.dev")
    add("--html", metavar="FILE.html", help="write a page with the timeline and the diagnostics")


def _add_checking_arguments(parser: argparse.ArgumentParser, can_debug: bool) -> None:
    add = parser.add_argument_group("checking and debugging").add_argument
    add(
        "--seed",
        type=int,
        help="choose the order in which the cores interleave; the same seed gives the same run "
        "(default: 0)",
    )
    add(
        "--allow",
        action="append",
        metavar="RULE[:FILE[:LINE]]",
        help="do not report this rule, anywhere or only in that file or line; may be repeated",
    )
    add("--strict", action="store_true", help="treat warnings as errors")
    add(
        "--check",
        metavar="all|none",
        help="all (the default) checks every rule; none reports only the errors after which a job "
        "cannot go on",
    )
    add(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="end the job after this much real time, and show where each rank is",
    )
    if can_debug:
        add(
            "--debug",
            type=int,
            metavar="RANK",
            help="connect this rank to the terminal, so that breakpoint() works in it",
        )
        add("--gdb", action="store_true", help="with --debug, run that rank under gdb")
    else:
        for flag in ("--debug", "--gdb"):
            add(flag, action=_OnlyForLaunch, nargs="?", help=argparse.SUPPRESS)


def options_of(arguments: argparse.Namespace) -> Options:
    given = {each.name: vars(arguments).get(each.name) for each in fields(Options)}
    options = Options.parse(**given)
    if job := [word for word in arguments.job if word != "--"]:
        options.require_separate_files(job[0])
    return options


def size_of(arguments: argparse.Namespace, options: Options) -> int:
    if arguments.n is None and not options.rank_table:
        raise UsageError("give the number of ranks with -n, as in `hcclsim launch -n 8 job.py`")
    return options.rank_count(arguments.n)


def job_words(words: list[str]) -> list[str]:
    job = words[1:] if words[:1] == ["--"] else words
    if not job:
        raise UsageError("name the job file, as in `hcclsim launch -n 8 job.py`")
    return job


def command(job: list[str], size: int, options: Options) -> str:
    return shlex.join(["hcclsim", "launch", "-n", str(size), *options.flags(), *job])


def run_quietly(
    job: list[str],
    size: int,
    options: Options,
    place: Place | None = None,
    is_reporter: bool = True,
) -> "Outcome":
    """Run this host's share of a job. `is_reporter` applies only if the job does not compile."""
    from hcclsim._launcher.outcome import Outcome
    from hcclsim._launcher.supervisor import supervise
    from hcclsim._launcher.threads import one_thread_each
    from hcclsim._rankworker.failures import syntax_failure
    from hcclsim._rankworker.script import Script

    try:
        script = Script.load(job)
    except SyntaxError as error:
        return Outcome(
            size, [syntax_failure(error, os.path.abspath(job[0]))], is_reporter=is_reporter
        )
    if script.torch_use.modules:
        with one_thread_each():
            script.torch_use.import_early()
    with place(size, "") if place else nullcontext() as placement:
        return supervise(script, size, options, placement)


def run_job(
    words: list[str], size: int, options: Options, place: Place, lone_rank: int | None = None
) -> "Outcome":
    """Run a job and report on it. Under `hcclsim rank`, only one rank prints the report."""
    job = job_words(words)
    outcome = run_quietly(job, size, options, place, is_reporter=not lone_rank)
    if outcome.is_reporter or lone_rank is None:
        report(outcome, options, command(job, size, options))
    return outcome


def report(outcome: "Outcome", options: Options, again: str) -> None:
    """`again` is the command that repeats the job."""
    from hcclsim._reports.summary import summary

    try:
        if outcome.diagnostics:
            found = SimulationError(outcome.diagnostics, f"Reproduce with: {again}")
            print(found._render(wants_colour(sys.stderr)), file=sys.stderr)
    finally:  # The files are wanted all the more if nobody reads stderr.
        outcome.write(options, again)
    if not outcome.failed:
        print(summary(outcome.records, outcome.size, options.chip), file=sys.stderr)
