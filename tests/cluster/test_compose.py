"""docker/run.sh, with Podman for an engine. Its bridge stays in a network namespace of our own."""

import os
import subprocess

import pytest

from support import GENEROUS_SECONDS, ROOT, write_job

FAILING = """
    import os, subprocess, sys, hcclsim
    world = hcclsim.world()
    if world.rank == 4:
        print("user", os.getuid(), sys.argv[1:], hcclsim.chip().name)
        subprocess.run(["hcclsim", "status"], check=True)  # as the health check does
    world.barrier()
    world.all_reduce(1 / (world.rank - 6))
    """


@pytest.mark.slow
@pytest.mark.timeout(11 * GENEROUS_SECONDS)
def test_the_example_and_then_a_failing_job_of_ones_own(need, new_host, tmp_path):
    need("podman", "podman-compose", variable="HCCLSIM_BASE_IMAGE")
    host = new_host()

    def run(*words, **environment):
        result = subprocess.run(
            [*host.prefix, ROOT / "docker/run.sh", *words],
            env={**os.environ, "COMPOSE": "podman-compose", **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=5 * GENEROUS_SECONDS,
        )
        for kind in ("container", "volume"):
            everything = ["--all"] * (kind == "container")
            assert "hcclsim" not in host.run("podman", kind, "ls", *everything), result.stdout
        return result.returncode, result.stdout

    status, output = run()
    assert (status, "[rank 0] correct on 8 ranks" in output) == (0, True), output

    (folder := tmp_path / "my jobs").mkdir()
    status, output = run(write_job(folder, FAILING), "it's $HOME", "", OPTIONS="--chip A3")
    assert status == 1, output
    assert """[rank 4] user 1000 ["it's $HOME", ''] A3""" in output
    assert "node 1 (node1)" in output
    assert "ZeroDivisionError" in output
    assert host.leftovers() == {}
