"""`hcclsim rank` under real launchers. Some listen everywhere, so they get only loopback."""

import tempfile
from pathlib import Path

import pytest

from support import ROOT, write_job
from support.processes import read_line
from support.service import finish

RANKS = 3
LAUNCHERS = {
    "torchrun": f"torchrun --no-python --master-addr 127.0.0.1 --nproc-per-node {RANKS}",
    "mpich": f"mpiexec.hydra -hosts 127.0.0.1 -n {RANKS}",
    "openmpi": f"mpiexec.openmpi --allow-run-as-root --oversubscribe -n {RANKS}",
}
FAILING = """
    import hcclsim
    world = hcclsim.world()
    world.all_reduce(1 / (world.rank - 1))
    """


@pytest.fixture
def scratch(cluster):
    """The ranks' TMPDIR. It is short enough for their sockets, which tmp_path may not be."""
    folder = cluster.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
    cluster.environment["TMPDIR"] = folder
    return Path(folder)


@pytest.fixture(params=["private", "service"])
def coordinator(request):
    return request.param


@pytest.fixture(params=LAUNCHERS)
def launch(request, coordinator, need, new_host, cluster, scratch):
    launcher = LAUNCHERS[request.param].split()
    need(launcher[0])
    host, flags = new_host(), []
    if coordinator == "service":
        flags = "--coordinator", cluster.serve(prefix=host.prefix).address

    def launch(job, meanwhile=lambda process: None):
        meanwhile(process := cluster.start("rank", *flags, job, prefix=[*host.prefix, *launcher]))
        result = finish(process)
        if flags:
            cluster.service.terminate()
            assert finish(cluster.service).stdout.count("has joined") == RANKS
        assert host.leftovers() == {}
        assert list(scratch.glob("hcclsim*")) == []
        return result

    return launch


@pytest.mark.slow
def test_the_fused_example(launch):
    result = launch(ROOT / "examples/matmul_all_reduce_add.py")
    assert result.returncode == 0, result.stderr
    assert f"[rank 0] correct on {RANKS} ranks" in result.stdout


@pytest.mark.slow
def test_a_failure_is_reported_once(launch, tmp_path):
    result = launch(write_job(tmp_path, FAILING))
    assert result.returncode != 0
    assert result.stderr.count("error[") == 1, result.stderr
    assert "rank 1" in result.stderr
    assert "ZeroDivisionError" in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("coordinator", ["private"])
def test_a_launcher_that_is_stopped_leaves_nothing(launch, tmp_path):
    def stop(process):
        read_line(process.stdout, "ready")
        process.terminate()

    source = "import hcclsim, signal; hcclsim.world().barrier(); print('ready'); signal.pause()"
    assert launch(write_job(tmp_path, source), stop).returncode != 0


@pytest.mark.slow
@pytest.mark.parametrize(("nodes", "tasks", "local"), [("1", "2", "0 1"), ("2", "1(x2)", "0 0")])
def test_slurms_variables(nodes, tasks, local, cluster, scratch, tmp_path):
    source = """
        import os, hcclsim
        print(os.environ["LOCAL_RANK"], hcclsim.world().all_reduce(3))
        """
    job = write_job(tmp_path, source)
    flags = ("--coordinator", cluster.serve().address) if nodes != "1" else ()
    step = {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "SLURM_NTASKS": "2"}
    step |= {"SLURM_STEP_NUM_NODES": nodes, "SLURM_STEP_TASKS_PER_NODE": tasks}
    ranks = [
        cluster.start("rank", *flags, job, SLURM_PROCID=str(rank), SLURM_LOCALID=place, **step)
        for rank, place in enumerate(local.split())
    ]
    expected = [f"[rank {rank}] {place} 6\n" for rank, place in enumerate(local.split())]
    assert [finish(rank).stdout for rank in ranks] == expected
    assert list(scratch.iterdir()) == []
