"""Run a job on several ranks, one process each."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from hcclsim._cli import jobs
from hcclsim._data.usage import UsageError, integer
from hcclsim._options import MAX_RANKS

if TYPE_CHECKING:
    from hcclsim._launcher.service.node import Placement


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "hcclsim launch -n RANKS [options] job.py [job arguments]"
    add = parser.add_argument
    add("-n", type=int, metavar="RANKS", help=f"the ranks of all nodes together, 1 to {MAX_RANKS}")
    add("--nnodes", type=int, metavar="N", help="the hosts that run this command")
    add("--node-rank", type=int, metavar="I", help="which of them this one is, from 0")
    jobs.add_service_arguments(parser)
    jobs.add_job_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    options = jobs.options_of(arguments)
    size = jobs.size_of(arguments, options)

    @contextmanager
    def place() -> Iterator["Placement | None"]:
        if all(each is None for each in (arguments.nnodes, arguments.node_rank, arguments.job_id)):
            yield None
            return
        from hcclsim._launcher.service.node import Placement

        nodes = integer(1 if arguments.nnodes is None else arguments.nnodes, "--nnodes", 1, size)
        if arguments.node_rank is None and nodes > 1:
            raise UsageError(f"give each node its own --node-rank, from 0 to {nodes - 1}")
        node = integer(arguments.node_rank or 0, "--node-rank", 0, nodes - 1)
        coordinator = jobs.require_coordinator(arguments)
        yield Placement.over_tcp(arguments.job_id or "default", node, nodes, coordinator)

    return int(jobs.run_job(arguments.job, size, options, place).failed)
