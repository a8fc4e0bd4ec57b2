"""Mistakes in host code are reported at its lines, and leave nothing running."""

import os
import signal

import numpy as np
import pytest

import hcclsim
from support import HCCLSIM, error, lines_of, write_job
from support.cpp import needs_compiler
from support.operators import PROJECT, X, operator
from support.processes import ends_soon, execute, started

pytestmark = needs_compiler

CPUS = os.sched_getaffinity(0)  # Read before any test has run host code.
FAULTS = {  # the rule, a part of the message, and a part of the line
    "refusal": ("tiling-failed", "Faulty's tiling function returns a failure", "// refusal"),
    "no blocks": ("tiling-failed", "never calls SetBlockDim", "OP_ADD(Faulty)"),
    "huge": ("tiling-failed", f"asks for {2**64 - 1} bytes of workspace", '"huge"'),
    "attribute": ("attribute-misread", "is the String 'fault', but is read as an int", "<int>"),
    "null": ("host-crash", "segmentation fault", '"null"'),
    "division": ("host-crash", "divides an integer by zero", "total / parts"),
    "exception": ("host-crash", "no such layout", "throw"),
    "exit": ("host-crash", "calls exit", '"exit"'),
    "data": ("host-crash", "reads the data of the input 'x'", '"data"'),
    "index": ("tiling-overrun", "goes past the 8 bytes of its tiling", '"index"'),
    "size": ("tiling-overrun", "needs 1048576 bytes, but the tiling's buffer has 65536", '"size"'),
    "tiler": ("bad-call", "MatrixTraverse", '"tiler"'),
    "workspace": ("out-of-bounds", "workspace", "DataCopy(scratch, ones, 16)"),
}


@pytest.mark.usefixtures("each_compiler")
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_reported_at_its_line(fault):
    rule, message, line = FAULTS[fault]
    found = error(lambda: operator("Faulty")(X, fault=fault), strict=True)
    assert (found.rule, message in found.message) == (rule, True), found
    assert line in lines_of(found)[0]


def test_a_failure_shows_its_log_from_the_chosen_level(monkeypatch):
    def log():
        return error(lambda: operator("Faulty")(X, fault="refusal")).message.split("\n| ")[1:]

    monkeypatch.delenv("ASCEND_GLOBAL_LOG_LEVEL", raising=False)
    assert log() == ["a plain line", "[ERROR] 7 is too many"]
    monkeypatch.setenv("ASCEND_GLOBAL_LOG_LEVEL", "1")
    assert "[INFO] Faulty begins" in log()


def test_a_call_after_a_crash_works():
    op = operator("Faulty")
    with pytest.raises(hcclsim.SimulationError, match="host-crash"):
        op.tile(X, fault="null")
    assert op.tile(X).workspace_size == (16 << 20) + 64


def test_the_caller_keeps_its_cpus():
    op = operator("Faulty")
    op.tile(X)
    assert os.sched_getaffinity(0) == CPUS
    with pytest.raises(hcclsim.SimulationError, match="host-crash"):
        op.tile(X, fault="null")
    assert os.sched_getaffinity(0) == CPUS


def test_the_tiling_can_be_seen_after_its_launch_has_failed():
    op = operator("Faulty")
    with pytest.raises(hcclsim.SimulationError, match="out-of-bounds"):
        op(X, fault="workspace")
    assert (op.last_call.workspace_size, op.last_call.launch) == ((16 << 20) + 32, None)


@pytest.mark.parametrize(
    ("factor", "rule", "message"),
    [
        (5, "no-kernel-for-key", "no ASCENDC_TPL_ARGS_SEL lists its arguments <0, 5>"),
        (2, "bad-call", "FACTOR is 2, which its ASCENDC_TPL_UINT_DECL lacks"),
    ],
)
def test_a_template_key_that_has_no_kernel(factor, rule, message):
    found = error(lambda: operator("Ends")([X.astype(np.int32)], factor=factor))
    assert (found.rule, message in found.message) == (rule, True), found
    assert "ASCENDC_TPL_SEL_PARAM" in lines_of(found)[0]


@pytest.mark.parametrize("differs", ["count", "algorithm"])
@pytest.mark.slow
def test_ranks_whose_tilings_disagree_on_a_collective(differs):
    def job():
        row, column = hcclsim.new_group([0, 1]), hcclsim.new_group([0, 1])
        x, attributes = X, {"row": row, "column": column}
        if row.rank == 1 and differs == "count":
            x = X[:1]
        elif row.rank == 1:
            attributes["algorithm"] = "AllReduce=level0:ring"
        operator("TwoSums")(x, out=(x.copy(), x.copy()), **attributes)

    found = error(job, 2, chip="A3")  # Other chips ignore the algorithm.
    assert (found.rule, differs in found.message) == ("collective-mismatch", True), found


@pytest.mark.slow
def test_a_timeout_says_that_host_code_is_running():
    op = operator("Faulty")
    [site] = error(lambda: op(X, fault="endless"), timeout=5).sites
    assert (site.file, site.note) == (__file__, "rank 0: running the operator's host code")


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=lambda each: each.name)
def test_host_code_that_never_returns_ends_with_its_job(ending, tmp_path):
    job = write_job(
        tmp_path,
        f"""
        import numpy as np, hcclsim
        hcclsim.load_operator({str(PROJECT)!r}, "Faulty")(np.ones(8, np.float32), fault="loop")
        """,
    )
    os.mkfifo(begun := tmp_path / "begun")
    environment = os.environ | {"LOOP_HAS_BEGUN": str(begun)}
    with started(*HCCLSIM, "launch", "-n", 1, job, env=environment) as launcher:
        host_process = int(execute("head", "-n", 1, begun).stdout)
        launcher.send_signal(ending)
        assert ends_soon(host_process)
