"""Run a job, with one process for each rank, and report its faults and its predicted time."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from hcclsim._cli import jobs
from hcclsim._data.usage import UsageError, integer
from hcclsim._options import MAX_RANKS, Options

if TYPE_CHECKING:
    from hcclsim._launcher.service.node import Placement

_MAX_SEEDS = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "hcclsim launch -n RANKS [options] job.py [job arguments]"
    add = parser.add_argument
    add("-n", type=int, metavar="RANKS", help=f"the number of ranks in all, from 1 to {MAX_RANKS}")
    add(
        "--seeds",
        type=int,
        metavar="N",
        help="run the job with each seed from 0 to N-1, and stop at the first failure",
    )
    add(
        "--spawn",
        action="store_true",
        help="run the script once, and let its torch.multiprocessing.spawn start the ranks",
    )
    jobs.add_job_arguments(parser, can_debug=True)
    hosts = parser.add_argument_group("a job on several hosts")
    add = hosts.add_argument
    add("--nnodes", type=int, metavar="N", help="the number of hosts that each run this command")
    add("--node-rank", type=int, metavar="I", help="this host's number, from 0 to N-1")
    jobs.add_service_arguments(hosts)


def execute(arguments: argparse.Namespace) -> int:
    options = jobs.options_of(arguments)
    is_left_to_script = arguments.spawn and arguments.n is None and not options.rank_table
    size = None if is_left_to_script else jobs.size_of(arguments, options)
    if arguments.seeds is None:
        return _run(arguments, size, options, "")
    if arguments.seed is not None:
        raise UsageError("give --seed for one interleaving or --seeds for several, but not both")
    count = integer(arguments.seeds, "--seeds", 1, _MAX_SEEDS)
    for seed in range(count):
        print(f"hcclsim: seed {seed} ({seed + 1} of {count})", file=sys.stderr)
        # One node may start the next job while another is still leaving the last.
        if _run(arguments, size, replace(options, seed=seed), suffix=f".{seed}"):
            return 1
    return 0


def _run(arguments: argparse.Namespace, size: int | None, options: Options, suffix: str) -> int:
    place = _place(arguments, suffix)
    if size and not arguments.spawn:
        return int(jobs.run_job(arguments.job, size, options, place).failed)
    from hcclsim._cli.spawn import run_script

    return run_script(arguments.job, size, _nodes(arguments, size or MAX_RANKS), options, place)


def _nodes(arguments: argparse.Namespace, size: int) -> int:
    return integer(1 if arguments.nnodes is None else arguments.nnodes, "--nnodes", 1, size)


def _place(arguments: argparse.Namespace, suffix: str) -> jobs.Place:
    @contextmanager
    def place(size: int, own_suffix: str) -> Iterator["Placement | None"]:
        if all(each is None for each in (arguments.nnodes, arguments.node_rank, arguments.job_id)):
            yield None
            return
        if arguments.debug is not None:
            raise UsageError(
                "--debug needs all ranks under one launcher, since other nodes would take a "
                "stopped rank for a lost one; leave out --nnodes, --node-rank and --job-id"
            )
        from hcclsim._launcher.service.node import Placement

        nodes = _nodes(arguments, size)
        if arguments.node_rank is None and nodes > 1:
            raise UsageError(f"give each node its own --node-rank, from 0 to {nodes - 1}")
        node = integer(arguments.node_rank or 0, "--node-rank", 0, nodes - 1)
        coordinator = jobs.require_coordinator(arguments)
        name = (arguments.job_id or "default") + suffix + own_suffix
        yield Placement.over_tcp(name, node, nodes, coordinator)

    return place
