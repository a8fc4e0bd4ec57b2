"""A rule can be allowed at one place, and a kernel's mistakes are rules."""

import pickle

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import command, errors, run, write_job


def leave_set(event):
    asc.set_flag(event)


@asc.jit
def two_flags_left_set():
    asc.set_flag(asc.HardEvent.MTE2_V)
    leave_set(asc.HardEvent.V_MTE3)


FIRST = two_flags_left_set.__wrapped__.__code__.co_firstlineno + 2


@pytest.mark.parametrize(
    ("place", "left"),
    [
        (f"test_allowances.py:{FIRST}", ["V_MTE3"]),
        (f"checker/test_allowances.py:{FIRST + 1}", ["MTE2_V"]),  # A caller's line counts.
        (f"{__file__}:{FIRST}", ["V_MTE3"]),
        (f"allowances.py:{FIRST}", ["MTE2_V", "V_MTE3"]),
        ("test_allowances.py:1", ["MTE2_V", "V_MTE3"]),
    ],
)
def test_only_that_line_passes(place, left):
    found = errors(two_flags_left_set[1], allow=[f"flag-left-set:{place}", f"pipe-race:{__file__}"])
    assert [each.message.split()[0] for each in found] == left


def test_a_whole_file_passes():
    allowed = "flag-left-set:test_allowances.py"
    assert run(lambda: two_flags_left_set[1]().diagnostics, allow=allowed) == [[]]


def test_a_comment_allows_its_own_line():
    @asc.jit
    def kernel():
        asc.set_flag(asc.HardEvent.MTE2_V)  # hcclsim: allow pipe-race, flag-left-set
        asc.set_flag(asc.HardEvent.V_MTE3)  # hcclsim: allow pipe-race

    assert [each.message.split()[0] for each in errors(kernel[1])] == ["V_MTE3"]


@pytest.mark.parametrize("text", ["pipe-race:", "pipe-race:12", "pipe-race:a.h:x", "deadlock:a.h"])
def test_a_bad_place_is_refused(text, tmp_path):
    result = command("launch", "-n", 1, "--allow", text, write_job(tmp_path, "pass"))
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)


@pytest.mark.parametrize(
    ("body", "rule", "kind"),
    [
        (lambda x: asc.TBuf().get(asc.float32), "bad-call", ValueError),
        (lambda x: asc.conv2d, "not-modelled", AttributeError),
        (lambda x: asc.trap(), "kernel-fault", RuntimeError),
    ],
)
def test_a_mistake_is_a_rule_and_keeps_its_python_type(body, rule, kind):
    with pytest.raises(kind) as failure:
        asc.jit(body)[1](np.zeros(1))
    [found] = pickle.loads(pickle.dumps(failure.value)).diagnostics
    assert isinstance(failure.value, hcclsim.SimulationError)
    assert (found.rule, found.core) == (rule, "AIV 0")
    assert found.sites[0].line == body.__code__.co_firstlineno
