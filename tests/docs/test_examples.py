"""Every example runs by the command in its docstring."""

import re
import shutil

import pytest

from support import ROOT, command, complaints
from support.examples import EXAMPLES
from support.processes import python

pytestmark = pytest.mark.slow

BUGS = [name for name in EXAMPLES if name.startswith("bugs/")]
CORRECT = [
    pytest.param(name, marks=[pytest.mark.torch] * name.startswith("pytorch/"))
    for name in EXAMPLES
    if name not in BUGS
]
MAIN_JOB = "examples/matmul_all_reduce_add.py"


@pytest.mark.parametrize("name", CORRECT)
def test_example_passes_its_own_check_with_no_warning(name):
    result = command("launch", "--strict", *EXAMPLES[name][1:], cwd=ROOT)
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("[rank ")
    assert f"]({name})" in (ROOT / "examples/README.md").read_text()


@pytest.mark.parametrize("name", BUGS)
def test_bug_is_reported_as_it_says_and_its_fix_is_clean(name, tmp_path):
    source = (ROOT / "examples" / name).read_text()
    [rule] = re.findall(r"Reported as ([a-z-]+)\.", source)
    result = command(*EXAMPLES[name], cwd=ROOT)
    assert (result.returncode, set(re.findall(r"\w+\[[a-z-]+\]", result.stderr))) == (
        1,
        {f"error[{rule}]"},
    )

    shutil.copytree(ROOT / "examples/bugs", tmp_path / "examples/bugs")
    (tmp_path / "examples" / name).write_text(re.sub(r"\S.*  # fix: ", "", source))
    result = command(*EXAMPLES[name], cwd=tmp_path)
    assert (result.returncode, complaints(result)) == (0, "")


@pytest.mark.parametrize("folder", ["examples/matmul_all_reduce_op", "examples/cpp"])
def test_the_cpp_guides_tests_pass(folder):
    assert "1 passed" in python("-m", "pytest", "-q", "-p", "no:cacheprovider", folder, cwd=ROOT)


def test_the_main_job_on_one_and_two_ranks():
    assert python(MAIN_JOB, cwd=ROOT).startswith("correct on 1 ranks")
    assert "correct on 2 ranks" in command("launch", "-n", 2, MAIN_JOB, cwd=ROOT).stdout
