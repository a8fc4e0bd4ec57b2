"""Run one rank of a job, placed by torchrun --no-python, mpiexec or srun."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from hcclsim._cli import jobs

_SPEAKER_SECONDS = 1.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "hcclsim rank [options] job.py [job arguments]"
    jobs.add_service_arguments(parser)
    jobs.add_job_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    options = jobs.options_of(arguments)

    from hcclsim._launcher.service.engines import find_seat, private_service
    from hcclsim._launcher.service.node import Placement

    seat = find_seat()
    seat = seat._replace(job=arguments.job_id or seat.job)

    @contextmanager
    def place() -> Iterator[Placement]:
        if arguments.coordinator or not seat.is_on_one_host:
            coordinator = jobs.require_coordinator(arguments)
            placement = Placement.over_tcp(seat.job, seat.rank, seat.size, coordinator)
            yield replace(placement, local_rank=seat.local)
            return
        with private_service(seat) as url:
            title = "the coordinator that rank 0 runs"
            yield Placement(seat.job, seat.rank, seat.size, url, title, local_rank=seat[:2])

    size = options.rank_count(seat.size)
    outcome = jobs.run_job(arguments.job, size, options, place, lone_rank=seat.rank)
    if outcome.failed and not outcome.is_speaker:
        # The program that placed us kills every rank once one fails, the reporting one included.
        time.sleep(_SPEAKER_SECONDS)
    return int(outcome.failed)
