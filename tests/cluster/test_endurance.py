"""The service does not grow with the jobs that it has hosted."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import write_job
from support.service import finish

WARM_UP, JOBS = 20, 200
# Each job has a new connection and new ranks, but the interpreter starts only once.
NODE = """
import sys
from hcclsim._cli.main import main
jobs, *words = sys.argv[1:]
for job in range(int(jobs)):
    assert main(["launch", "--job-id", f"job-{job}", *words, str(job)]) == (job % 10 == 9)
"""
JOB = """
    import sys, hcclsim
    world = hcclsim.world()
    if world.rank or int(sys.argv[1]) % 10 != 9:  # every tenth job is a deadlock
        world.barrier()
    """


@pytest.mark.slow
def test_memory_and_descriptors_stay_flat(cluster, tmp_path, record_property):
    job, service = write_job(tmp_path, JOB), Path(f"/proc/{cluster.serve().service.pid}")

    def usage_after(jobs):
        words = [sys.executable, "-c", NODE, str(jobs), "-n", "2", "--nnodes", "2"]
        words += ["--coordinator", cluster.address, "--node-rank"]
        how = {"env": cluster.environment, "stderr": subprocess.DEVNULL}
        nodes = [subprocess.Popen([*words, number, job], **how) for number in "01"]
        for node in nodes:
            cluster.callback(node.kill)
        assert [finish(node).returncode for node in nodes] == [0, 0]
        cluster.await_log(f"'job-{jobs - 1}' has failed")
        kib = int(re.search(r"RssAnon:\s*(\d+)", (service / "status").read_text())[1])
        return kib, len(os.listdir(service / "fd"))

    (kib, descriptors), (later_kib, later_descriptors) = usage_after(WARM_UP), usage_after(JOBS)
    record_property("usage", f"{kib} to {later_kib} KiB, {descriptors} to {later_descriptors} fds")
    assert later_kib - kib < 512
    assert later_descriptors <= descriptors + 2  # the last two connections may still be closing
