"""Each rank has one BLAS thread, however the job is started."""

import os
import subprocess
import sys

import pytest

from support import GENEROUS_SECONDS, HCCLSIM, write_job

pytestmark = pytest.mark.skipif(
    len(os.sched_getaffinity(0)) < 2, reason="one core gets one thread anyway"
)

JOB = """
    import os, sys
    import numpy, pytest, threadpoolctl
    import hcclsim

    def count():
        pools = threadpoolctl.threadpool_info()
        threads = {each["num_threads"] for each in pools if each["user_api"] == "blas"}
        print("threads", *threads, os.environ["OMP_NUM_THREADS"])

    @pytest.mark.hcclsim(ranks=2)
    def test_count():
        count()

    if __name__ == "__main__":
        hcclsim.run(count, 2) if sys.argv[1:] else count()
    """
WAYS_IN = {
    "launch": [*HCCLSIM, "launch", "-n", "2", "job.py"],
    "rank": ["env", "RANK=0", "WORLD_SIZE=1", "LOCAL_WORLD_SIZE=1", *HCCLSIM, "rank", "job.py"],
    "run": [sys.executable, "job.py", "by run"],
    "pytest": [sys.executable, "-m", "pytest", "-s", "-p", "no:hypothesispytest", "job.py"],
}


def printed(words, folder, **variables):
    write_job(folder, JOB)
    plain = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    how = {"env": plain | variables, "cwd": folder, "timeout": GENEROUS_SECONDS}
    return subprocess.run(words, capture_output=True, text=True, check=True, **how).stdout


@pytest.mark.parametrize("way", WAYS_IN)
def test_one_thread_in_a_plain_environment(way, tmp_path):
    assert "[rank 0] threads 1 1\n" in printed(WAYS_IN[way], tmp_path)


def test_the_users_own_choice_holds(tmp_path):
    assert "[rank 0] threads 2 2\n" in printed(WAYS_IN["launch"], tmp_path, OMP_NUM_THREADS="2")
