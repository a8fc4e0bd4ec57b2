"""`hcclsim rank` under a real Slurm of one node, inside a network namespace."""

import socket
import subprocess

import pytest

from support import ROOT, write_job
from support.service import finish

pytestmark = pytest.mark.slow

RANKS = 3
SETTINGS = """\
ClusterName=test
SlurmctldHost={name}(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName={name} NodeAddr=127.0.0.1 State=IDLE
PartitionName=all Nodes=ALL Default=YES State=UP
"""


@pytest.fixture
def slurm_host(need, new_host, cluster, tmp_path_factory):
    """srun waits until the daemons are ready."""
    need("slurmctld", "slurmd", "srun")
    host, folder = new_host(), tmp_path_factory.mktemp("slurm")
    name = socket.gethostname().partition(".")[0]
    (settings := folder / "slurm.conf").write_text(SETTINGS.format(name=name, folder=folder))
    cluster.environment["SLURM_CONF"] = str(settings)
    # Slurm resolves no address, not even loopback's, on a host that has no other.
    host.ip("address add 192.0.2.1/32 dev lo")
    for program in ("slurmctld", "slurmd"):
        daemon = subprocess.Popen([*host.prefix, program, "-D"], env=cluster.environment)
        cluster.enter_context(daemon)
        cluster.callback(daemon.kill)
    return host


@pytest.fixture(params=["private", "service"])
def srun(request, slurm_host, cluster, tmp_path):
    """Runs a job, and returns its exit status and all that its ranks have printed."""
    prefix, flags = slurm_host.prefix, []
    if request.param == "service":
        flags = ["--coordinator", cluster.serve(prefix=prefix).address]
    # Each rank writes a file, since srun 22.05 can lose its connection for output on a busy host.
    words = f"srun --overcommit --time 3 -n {RANKS} --input none --output rank%t.txt".split()

    def srun(job):
        result = finish(cluster.start("rank", *flags, job, prefix=[*prefix, *words]))
        files = [tmp_path / f"rank{rank}.txt" for rank in range(RANKS)]
        return result.returncode, "".join(file.read_text() for file in files)

    return srun


def test_the_fused_example(srun):
    status, printed = srun(ROOT / "examples/matmul_all_reduce_add.py")
    assert status == 0, printed
    assert f"[rank 0] correct on {RANKS} ranks" in printed


def test_a_failure_is_reported_once(srun, tmp_path):
    source = "import hcclsim; world = hcclsim.world(); world.all_reduce(1 / (world.rank - 1))"
    status, printed = srun(write_job(tmp_path, source))
    assert (status, printed.count("error[")) == (1, 1), printed
    assert "rank 1 raised ZeroDivisionError" in printed
