"""coverage.py sees the lines of every rank and core. The sources say which lines never run."""

import json
import shutil
import subprocess
import sys

import pytest

from hcclsim._cpp.coverage.statements import Statements
from support import GENEROUS_SECONDS, ROOT, write_job
from support.cpp import needs_compiler

pytest.importorskip("coverage")

# Cores switch inside a second file, which a tracer with one stack of files gets wrong.
HELPERS = """
    from hcclsim import asc

    def meet():
        asc.sync_all()
        return 1

    def unused():
        return 2  # never
"""
KERNELS = """
    import hcclsim
    from hcclsim import asc
    from helpers import meet

    @asc.jit(kernel_type=asc.KernelType.MIX_AIV_1_0)
    def kernel(rank):
        if asc.get_block_idx() == 0:
            meet()
            first = True
        else:
            asc.sync_all()
            first = False
        if rank == 1 and first:
            rank = -1
        if rank == 7:
            rank = 0  # never

    def host(rank):
        kernel[3](rank)
        if rank == 1:
            return "one"
        return "other"
"""
CPP = """
    #include "kernel_operator.h"
    using namespace AscendC;

    template <typename T>
    __aicore__ inline void unused(T* p) {
        *p = 1;  // never
    }

    extern "C" __global__ __aicore__ void pick(__gm__ int32_t* out, int32_t rank) {
        KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
        int32_t value = 10;
        if ASCEND_IS_AIC {
            value += 1;
            return;
        }
        if (rank == 1 && GetBlockIdx() == 1) {
            value += 100;
        }
        if (rank == 7) {
            value = 0;  // never
        }
        if (rank == 8) {  // pragma: no cover
            value = 0;
        }
        if (WIDE) {
            value += 1000;
        } else {
            value += 2000;
        }
        if (rank == 9) {
            Trap();  // never
            value = 0;  // never
        }
        out[GetBlockIdx() * 16] = value;
        GlobalTensor<int32_t> all;
        all.SetGlobalBuffer(out);
        DataCacheCleanAndInvalid<int32_t,
                                 CacheLine::ENTIRE_DATA_CACHE>(all);
    }
"""
CPP_TESTS = """
    import numpy as np
    import pytest
    import hcclsim

    @pytest.mark.hcclsim(ranks=2)
    @pytest.mark.parametrize("wide", [0, 1])
    def test_pick(world, wide):
        out = np.zeros(32, np.int32)
        hcclsim.load_kernel("pick.cpp", "pick", defines={"WIDE": wide})[2](out, world.rank)
        base = 1010 if wide else 2010
        assert out[::16].tolist() == [base, base + 100 * world.rank]
"""


@pytest.fixture
def folder(tmp_path):
    write_job(tmp_path, HELPERS, "helpers.py")
    write_job(tmp_path, KERNELS, "kernels.py")
    return tmp_path


def python(folder, *words, status=0):
    how = {"capture_output": True, "text": True, "timeout": GENEROUS_SECONDS}
    result = subprocess.run([sys.executable, "-m", *words], cwd=folder, **how)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def use_plugin(folder, more=""):
    """The setting is the one in the docs."""
    shown = (ROOT / "docs/pytest.md").read_text().partition("```toml\n")[2].partition("```")[0]
    (folder / "pyproject.toml").write_text(shown + more)


def report(folder, *options):
    python(folder, "coverage", "json", *options)
    return json.loads((folder / "coverage.json").read_text())["files"]


def assert_only_marked_lines_are_missing(folder, *names):
    files = report(folder)
    for name in names:
        lines = enumerate((folder / name).read_text().splitlines(), 1)
        assert files[name]["executed_lines"]
        assert files[name]["missing_lines"] == [at for at, x in lines if x.endswith(" never")], name


def test_a_launched_job_needs_no_setting(folder):
    write_job(folder, "import hcclsim, kernels\nkernels.host(hcclsim.world().rank)")
    python(folder, "coverage", "run", "--source=.", "-m", "hcclsim", "launch", "-n2", "job.py")
    assert_only_marked_lines_are_missing(folder, "job.py", "kernels.py", "helpers.py")


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--branch"]], ids=str)
def test_a_script_without_ranks(folder, options):
    write_job(folder, "import kernels\nkernels.host(0)\nkernels.host(1)\nprint('after')")
    python(folder, "coverage", "run", "--source=.", *options, "job.py")
    assert_only_marked_lines_are_missing(folder, "job.py", "kernels.py", "helpers.py")


@pytest.mark.slow
def test_failing_tests_under_xdist(folder):
    pytest.importorskip("pytest_cov")
    tests = """
        import time
        import pytest
        import kernels

        @pytest.mark.hcclsim(ranks=3)
        def test_one_fails_one_waits_and_one_is_busy(world, monkeypatch):
            monkeypatch.chdir("/")
            kernels.host(world.rank)
            world.barrier()
            if world.rank == 0:
                assert world.size == 0
                print("after the failure")  # never
            elif world.rank == 1:
                world.barrier()
                print("after the wait")  # never
            else:
                time.sleep(1000)
                print("after the sleep")  # never

        @pytest.mark.hcclsim(ranks=2, expect="deadlock")
        def test_deadlock(world):
            if world.rank == 1:
                world.barrier()
                print("after the deadlock")  # never
    """
    write_job(folder, tests, "test_it.py")
    result = python(folder, "pytest", "-n2", "--cov=.", "--cov-context=test", status=1)
    assert "1 failed, 1 passed" in result.stdout
    assert_only_marked_lines_are_missing(folder, "test_it.py", "kernels.py", "helpers.py")
    contexts = report(folder, "--show-contexts")["helpers.py"]["contexts"]
    assert contexts["4"] == ["test_it.py::test_one_fails_one_waits_and_one_is_busy|run"]


@pytest.mark.slow
def test_cpp_is_merged_over_cores_ranks_builds_and_workers(tmp_path, each_compiler, monkeypatch):
    pytest.importorskip("pytest_cov")
    monkeypatch.setenv("HCCLSIM_CACHE", str(tmp_path / "cache"))
    write_job(tmp_path, CPP, "pick.cpp")
    write_job(tmp_path, CPP_TESTS, "test_it.py")
    use_plugin(tmp_path)
    python(tmp_path, "pytest", "-n2", "--cov=.")
    assert_only_marked_lines_are_missing(tmp_path, "pick.cpp", "test_it.py")
    assert report(tmp_path)["pick.cpp"]["excluded_lines"] == [22, 23]
    for form in ("html", "xml", "lcov"):
        python(tmp_path, "coverage", form)
    assert "DA:17,1\nDA:19,1\nDA:20,0\n" in (tmp_path / "coverage.lcov").read_text()

    def binaries():
        return {path: path.read_bytes() for path in tmp_path.glob("cache/**/AI?.so")}

    measured = binaries()
    python(tmp_path, "pytest")
    assert len(measured) == 4
    assert binaries() == measured


@needs_compiler
@pytest.mark.slow
def test_cpp_is_counted_up_to_the_line_that_fails(tmp_path):
    write_job(tmp_path, CPP, "pick.cpp")
    job = """
        import numpy as np, hcclsim
        hcclsim.load_kernel("pick.cpp", "pick", defines={"WIDE": 1})[1](np.zeros(8, np.int32), 9)
    """
    write_job(tmp_path, job)
    use_plugin(tmp_path, "branch = true\n")
    launch = "hcclsim", "launch", "-n1", "job.py"
    measured = python(tmp_path, "coverage", "run", "--source=.", "-m", *launch, status=1)
    assert measured.stderr == python(tmp_path, *launch, status=1).stderr
    lines = report(tmp_path)["pick.cpp"]
    assert lines["executed_lines"][-2:] == [30, 31]
    assert lines["missing_lines"] == [6, 17, 20, 28, 32, 34, 36, 37]


@needs_compiler
@pytest.mark.slow
def test_an_operators_report_is_the_one_in_the_docs(tmp_path):
    pytest.importorskip("pytest_cov")
    shutil.copytree(ROOT / "examples/matmul_all_reduce_op", tmp_path, dirs_exist_ok=True)
    use_plugin(tmp_path, 'omit = ["*.h"]\n')
    printed = python(tmp_path, "pytest", "-q", "--cov=.", "--cov-report=term-missing").stdout
    shown = (ROOT / "docs/cpp.md").read_text().partition("term-missing\n")[2].partition("```")[0]

    def rows(table):
        return [line.split() for line in table.splitlines() if line.startswith(("op_", "test_"))]

    assert len(rows(shown)) == 3
    assert rows(printed) == rows(shown)


@needs_compiler
@pytest.mark.slow
def test_a_rank_that_is_killed_inside_a_cpp_kernel_keeps_its_lines(tmp_path):
    source = """
        #include "kernel_operator.h"
        extern "C" __global__ __aicore__ void spin() {
            volatile int turns = 0;
            while (turns >= 0) {
                turns = AscendC::GetSystemCycle() > 0;
            }
            turns = 0;  // never
        }
    """
    write_job(tmp_path, source, "spin.cpp")
    job = """
        import hcclsim
        kernel = hcclsim.load_kernel("spin.cpp", "spin")
        hcclsim.run(lambda: kernel[1](), 1, timeout=3)
    """
    write_job(tmp_path, job)
    use_plugin(tmp_path)
    assert (
        "[timeout]" in python(tmp_path, "coverage", "run", "--source=.", "job.py", status=1).stderr
    )
    assert_only_marked_lines_are_missing(tmp_path, "spin.cpp")


def test_a_statement_without_code_has_run_only_if_control_must_have_passed_it():
    source = b"""void f(int n) {
        if constexpr (false)
            a();
    #if OLD
        b();
    #else
        c();
    #endif
        switch (n) {
        case 1:
            d();
        case 2:
            e(1,
              2);
        }
        goto end;
        g();
    end:
        constexpr int size = 1;
        ASSERT(n);
        h();
    }
    constexpr int twice(int n) { return 2 * n; }
    __aicore__ void leave(int n) {
        if ASCEND_IS_AIC {
            return;
        }
        if (n) {
            return;
        }
    }
    """
    statements = Statements(source)
    assert statements.lines == {2, 3, 5, 7, 9, 11, 13, 16, 17, 21, 25, 28, 29}
    assert statements.executed([7, 14, 16, 21]) == {2, 7, 9, 13, 16, 21}
