"""The pytest plugin: used for real here, and watched from outside where it must fail."""

import os
import sys

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import GENEROUS_SECONDS
from support.processes import python


@pytest.fixture
def made_in():
    return os.getpid()


@pytest.fixture
def own_rows(world, made_in):
    return np.full(2, world.rank), os.getpid()


@pytest.mark.hcclsim(ranks=[1, 3], chip=["A3", "950"])
@pytest.mark.parametrize("op", ["sum", "max"])
def test_the_body_runs_on_every_rank(world, op, own_rows, made_in, request):
    rows, pid = own_rows
    assert f"ranks={world.size}-chip={hcclsim.chip().name}" in request.node.name
    assert world.all_reduce(rows, op)[0] == {"sum": sum, "max": max}[op](range(world.size))
    assert (pid, made_in) == (os.getpid(), os.getppid())


@pytest.mark.hcclsim(2, expect="flag-left-set", seed=[0, 1])
def test_an_expected_diagnostic():
    asc.jit(lambda: asc.set_flag(asc.HardEvent.MTE2_V))[1]()


@pytest.mark.hcclsim(ranks=2)
@pytest.mark.parametrize("fixture", ["capsys", "capfd"])
def test_output_can_be_captured_on_a_rank(world, fixture, request):
    capture = request.getfixturevalue(fixture)
    print("from", world.rank)
    assert capture.readouterr().out == f"from {world.rank}\n"


@pytest.mark.hcclsim(ranks=2)
def test_capsys_as_an_argument(world, capsys):
    print("from", world.rank, file=sys.stderr)
    assert capsys.readouterr().err == f"from {world.rank}\n"


FALSE_GREENS = """
import os, sys, unittest
import pytest
import hcclsim

pytestmark = pytest.mark.hcclsim(ranks=2)

def test_subtest(world, subtests):
    for number in range(3):
        with subtests.test(number=number):
            assert number + world.rank != 3

def test_passing_subtest(world, subtests):
    with subtests.test("fine"):
        assert world.size == 2

def test_exit(world):
    sys.exit(0)

def test_hard_exit(world):
    os._exit(0)

class TestOldStyle(unittest.TestCase):
    def setUp(self):
        self.world = hcclsim.world()

    def test_passes(self):
        self.assertEqual(self.world.all_reduce(1), 2)

    def test_skips(self):
        self.skipTest("not today")

    def test_subtest(self):
        with self.subTest("size"):
            self.assertEqual(self.world.size, 1)

    @pytest.mark.hcclsim(expect="core-race")
    def test_expectation(self):
        pass
"""


@pytest.mark.slow
@pytest.mark.parametrize("workers", [0, 2])
def test_no_way_of_failing_passes(workers, pytester):
    pytester.makepyfile(FALSE_GREENS)
    result = pytester.runpytest_subprocess(
        "-n", str(workers), "-p", "no:hypothesispytest", timeout=GENEROUS_SECONDS
    )
    result.assert_outcomes(passed=2, failed=5, skipped=1)
    for text in [
        "test_subtest (number=2)",
        "rank 0 exited with status 0",
        "ranks 0-1 exited before the end of the test",
        "2 != 1",
        "expected to break core-race",
    ]:
        assert text in result.stdout.str()


SUITE = """
import pytest
from hcclsim import host

pytestmark = pytest.mark.hcclsim(ranks=4)

@pytest.fixture
def logged(world, request):
    yield
    (request.config.rootpath / f"teardown-{world.rank}").touch()

def test_assertion(world):
    print("hello from", world.rank)
    world.barrier()
    assert [world.rank, 0] != [2, 0]

def test_deadlock(world):
    if world.rank:
        world.barrier()

@pytest.mark.parametrize("number", range(6))
def test_passes(world, logged, number):
    assert world.all_reduce(number) == 4 * number

def test_skips(world):
    pytest.skip("not today")

@pytest.mark.xfail(strict=True)
def test_known_to_fail(world):
    assert world.rank == 0

@pytest.mark.hcclsim(expect=["pipe-race"])
def test_expected_but_clean():
    pass

@pytest.mark.hcclsim(chips="A3")
def test_misspelt():
    pass

def test_warns():
    host.Mc2CcTilingConfig("g", 2, "").set_debug_mode(0)
"""


@pytest.mark.slow
@pytest.mark.parametrize("workers", [0, 3])
def test_failures_are_shown_by_rank_and_stay_apart(workers, pytester):
    pytester.makepyfile(SUITE)
    result = pytester.runpytest_subprocess(
        "-n", str(workers), "-p", "no:hypothesispytest", timeout=GENEROUS_SECONDS
    )
    result.assert_outcomes(passed=7, failed=4, skipped=1, xfailed=1, warnings=1)
    output = result.stdout.str()
    for text in [
        "error[rank-failed]: rank 2 raised AssertionError",
        "assert [2, 0] != [2, 0]",
        "[rank 2] hello from 2",
        "for rank 0, which already ended the job",
        "expected to break pipe-race, but did not",
        "did you mean chip?",
        "warning[host-call-failed]",
    ]:
        assert text in output
    assert "_pytest_ranks" not in output
    assert len(list(pytester.path.glob("teardown-*"))) == 4


BAD_MARKERS = """
import pytest

@pytest.mark.hcclsim(2, "A3")
def test_chip_without_its_keyword():
    pass

@pytest.mark.hcclsim(expect=True)
def test_expectation_without_a_name():
    pass

@pytest.mark.hcclsim(expect=[["pipe-race"]])
def test_nested_expectation():
    pass

@pytest.mark.hcclsim(item=1)
def test_option_named_like_our_own_argument():
    pass

@pytest.mark.hcclsim(expect=None)
def test_no_expectation():
    pass
"""


@pytest.mark.slow
def test_a_bad_marker_fails_its_own_test_and_says_why(pytester):
    pytester.makepyfile(BAD_MARKERS)
    result = pytester.runpytest_subprocess("-p", "no:hypothesispytest", timeout=GENEROUS_SECONDS)
    result.assert_outcomes(passed=1, failed=4)
    output = result.stdout.str()
    for text in [
        "only ranks can be given without a keyword; name the others, as in chip='A3'",
        "expect must be a rule's name or a list of names, not True",
        "expect must be a rule's name or a list of names, not [['pipe-race']]",
        "unknown option 'item'",
    ]:
        assert text in output
    assert "TypeError" not in output


def test_loading_the_plugin_imports_none_of_the_simulator():
    script = "import sys, hcclsim._pytest_plugin; print([m for m in sys.modules if m[:3] == 'hcc'])"
    assert python("-c", script) == "['hcclsim', 'hcclsim._pytest_plugin']\n"
