"""Asynchronous collectives overlap launches, and must stay out of their figures."""

import pytest
import torch
import torch.distributed as dist

from hcclsim._launcher.run import run_forked
from hcclsim._options import Options
from hcclsim._reports import tables
from hcclsim._reports.job_result import JobResult
from hcclsim._reports.launches import launches_of, scopes_of
from support.pytorch import start
from support.timing import overlapped, round_chip


def test_an_asynchronous_call_is_on_the_jobs_path_and_not_on_the_launchs(tmp_path):
    def job():
        start()
        work = dist.all_reduce(torch.ones(1 << 18, device="npu"), async_op=True)
        launch = overlapped(1, 3)
        work.wait()
        return launch.time_us

    options = Options.parse(chip=round_chip(tmp_path), html=tmp_path / "page.html")
    outcome = run_forked(job, 2, options, "")
    result = JobResult("", 2, options.chip, outcome.diagnostics, outcome.records)
    spans = result.spans
    (_, whole), (launch, own) = scopes_of(spans, launches_of(spans))

    def is_asynchronous(path):
        return {spans.tracks[track].is_asynchronous for track in spans.track[path.spans]}

    assert (is_asynchronous(whole), is_asynchronous(own)) == ({True}, {False})
    assert own.times.sum() / 1e6 == pytest.approx(outcome.unpickled_results()[0])
    assert launch.period.figures.parts[:3] == (3_000_000, 0, 22_000_000)
    assert result.all_ranks.totals[0].time == whole.length
    assert "only the time that the host waits" in tables.overlap(result)
