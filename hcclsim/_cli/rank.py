"""Run one rank of a job that torchrun --no-python, mpiexec or srun starts."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from hcclsim._cli import jobs

_REPORT_GRACE_SECONDS = 1.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "hcclsim rank [options] job.py [job arguments]"
    jobs.add_service_arguments(parser)
    jobs.add_job_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    options = jobs.options_of(arguments)

    from hcclsim._launcher.service.external_launchers import private_service, rank_from_environment
    from hcclsim._launcher.service.node import Placement

    info = rank_from_environment()
    info = info._replace(job=arguments.job_id or info.job)

    @contextmanager
    def place(*_: object) -> Iterator[Placement]:
        if arguments.coordinator or not info.is_on_one_host:
            coordinator = jobs.require_coordinator(arguments)
            placement = Placement.over_tcp(info.job, info.rank, info.size, coordinator)
            yield replace(placement, local_rank=info.local)
            return
        with private_service(info) as url:
            title = "the coordinator that rank 0 runs"
            local = info.rank, info.size
            yield Placement(info.job, info.rank, info.size, url, title, local_rank=local)

    size = options.rank_count(info.size)
    outcome = jobs.run_job(arguments.job, size, options, place, lone_rank=info.rank)
    if outcome.failed and not outcome.is_reporter:
        # The external launcher kills every rank once one fails, so let the reporter finish first.
        time.sleep(_REPORT_GRACE_SECONDS)
    return int(outcome.failed)
