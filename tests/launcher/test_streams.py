"""Standard streams that cannot be written. Python buffers them here, as it does for most users."""

import json
import os
import subprocess
import sys

import pytest

from support import GENEROUS_SECONDS, HCCLSIM, run, write_job

pytestmark = pytest.mark.slow


def start(*words, **streams):
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(words, env=variables, text=True, timeout=GENEROUS_SECONDS, **streams)


@pytest.fixture
def unread_pipe():
    read_end, write_end = os.pipe()
    os.close(read_end)
    yield write_end
    os.close(write_end)


def test_help_is_quiet_without_a_reader(unread_pipe):
    result = start(*HCCLSIM, "--help", stdout=unread_pipe)
    assert (result.returncode, result.stderr) == (0, "")


def test_bad_usage_keeps_its_status_without_a_reader(unread_pipe):
    assert start(*HCCLSIM, "lunch", stderr=unread_pipe).returncode == 2


def test_a_failed_job_writes_its_report_without_a_reader(unread_pipe, tmp_path):
    job, report = write_job(tmp_path, "1 / 0"), tmp_path / "report.json"
    result = start(*HCCLSIM, "launch", "-n", "1", "--report", report, job, stderr=unread_pipe)
    assert result.returncode == 141
    assert [each["rule"] for each in json.loads(report.read_text())["diagnostics"]] == [
        "rank-failed"
    ]


def test_an_output_that_is_open_for_reading_counts_as_closed(tmp_path):
    job = write_job(tmp_path, "print('out')")
    with open(job) as read_only:
        result = start(*HCCLSIM, "launch", "-n", "1", job, stdout=read_only)
    assert result.returncode == 0, result.stderr


def test_a_script_may_close_its_output_before_it_starts_ranks(tmp_path, monkeypatch):
    with open(tmp_path / "log", "w") as log:
        monkeypatch.setattr(sys, "stdout", log)
    assert run(lambda: print("out") or 5) == [5]
    sys.stdout.close()


def test_a_warning_without_a_launcher_needs_no_stderr(tmp_path):
    source = """
        from hcclsim._job.context import current
        from hcclsim._rules.hccl_setup import TILING_FLAG_IGNORED
        current().warn(TILING_FLAG_IGNORED, "a warning")
        print("went on")
        """
    result = start(sys.executable, write_job(tmp_path, source), preexec_fn=lambda: os.close(2))
    assert (result.returncode, result.stdout) == (0, "went on\n")
