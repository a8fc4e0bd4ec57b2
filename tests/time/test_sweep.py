"""hcclsim sweep."""

import json
import re

import pytest

from support import ROOT, command, write_job
from support.cpp import needs_compiler

JOB = """
    import argparse, os, signal, time, numpy, hcclsim
    parser = argparse.ArgumentParser()
    parser.add_argument("--size", type=int)
    parser.add_argument("--rounds", type=int, default=1)
    args = parser.parse_args()
    print("noise")
    if args.size == 13 and hcclsim.world().rank == 0:
        os.kill(os.getppid(), signal.SIGINT)
        time.sleep(60)
    for _ in range(args.rounds):
        hcclsim.world().all_reduce(numpy.ones(args.size + hcclsim.world().rank * (args.size == 7)))
    """


def ranked(*words):
    return command("sweep", "--extra-runs", 0, *words)


def settings(result):
    return [re.split(r"\s{2,}", line)[0] for line in result.stdout.splitlines() if line[:2] == "--"]


def test_settings_are_ranked_and_failures_marked(tmp_path):
    job, trace = write_job(tmp_path, JOB), tmp_path / "best.json"
    result = ranked("-n", 2, "--param", "size=9000,7,10,x,-1", "--trace", trace, job)
    assert result.returncode == 0
    assert settings(result) == [f"--size {size}" for size in (10, 9000, 7, "x", -1)]
    for cause in ("failed: [collective-mismatch]", "invalid int value: 'x'", "negative dimensions"):
        assert cause in result.stdout
    assert "noise" not in result.stdout + result.stderr
    assert "[2/5] --size 7: failed" in result.stderr
    assert json.loads(trace.read_text())["otherData"]["job"].endswith("--size 10")


def test_ctrl_c_keeps_what_has_run(tmp_path):
    job, trace = write_job(tmp_path, JOB), tmp_path / "best.json"
    table = tmp_path / "table.json"
    words = "--param", "size=10,13,1", "--trace", trace, "--json", table, job
    result = command("sweep", "-n", 2, *words)
    assert (result.returncode, settings(result), trace.exists()) == (130, ["--size 10"], True)
    assert result.stderr.endswith("--size 13: stopped\nhcclsim: interrupted\n")
    written = json.loads(table.read_text())
    assert (len(written["settings"]), written["settings_planned"]) == (1, 3)


def test_a_job_that_ignores_the_parameter_is_pointed_out(tmp_path):
    result = ranked("-n", 1, "--param", "tiles=1,2", write_job(tmp_path, "pass"))
    assert "Every setting takes the same time" in result.stdout


def test_warnings_are_named(tmp_path):
    source = """
        from hcclsim import host
        host.Mc2CcTilingConfig("g", 2, "AllReduce=level0:fullmesh").set_debug_mode(99)
        """
    result = ranked("-n", 1, "--param", "tiles=1", write_job(tmp_path, source))
    assert "warns: " in result.stdout


def test_if_all_fail_the_files_are_the_first_ones(tmp_path):
    job, trace = write_job(tmp_path, JOB), tmp_path / "first.json"
    ranked("-n", 1, "--param", "size=x,y", "--trace", trace, job)
    assert json.loads(trace.read_text())["otherData"]["job"].endswith("--size x")


def test_parameters_combine(tmp_path):
    words = "--param", "rounds=2,1", "--param", "size=1,2", write_job(tmp_path, JOB)
    assert settings(ranked("-n", 2, *words)) == [
        f"--rounds {rounds} --size {size}" for rounds in (1, 2) for size in (1, 2)
    ]


@pytest.mark.parametrize(("param", "status"), [("size", 2), ("size=1,,2", 2), ("size=x", 1)])
def test_nothing_to_rank(tmp_path, param, status):
    result = ranked("-n", 2, "--param", param, write_job(tmp_path, JOB))
    assert (result.returncode, "Traceback" in result.stderr) == (status, False)


@pytest.mark.slow
def test_the_matmul_all_reduce_example_has_an_interior_optimum():
    job = ROOT / "examples/mc2/matmul_all_reduce.py"
    result = ranked("-n", 2, "--param", "tiles=1,3,32", job)
    assert settings(result)[0] == "--tiles 3"


@pytest.mark.slow
@needs_compiler
def test_a_setting_that_does_not_compile_shows_the_compilers_reason(tmp_path):
    source = '#include "kernel_operator.h"\n__global__ __aicore__ void k() { int x = absent; }'
    (tmp_path / "k.cpp").write_text(source)
    job = write_job(tmp_path, f"import hcclsim; hcclsim.load_kernel('{tmp_path}/k.cpp', 'k')[1]()")
    [row] = re.findall(r"--tiles 1 +failed: .*", ranked("-n", 1, "--param", "tiles=1", job).stdout)
    assert re.search(r"error: .*absent", row)
