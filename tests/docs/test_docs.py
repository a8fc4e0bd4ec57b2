"""The documentation says what the product does."""

import doctest
import importlib
import inspect
import re
import runpy
import shlex
import subprocess
import sys

import numpy as np
import pytest

import hcclsim
from hcclsim._device.isa.table.instruction import TABLE, Api
from support import ROOT, command
from support.cpp import needs_compiler
from support.table import REGISTER_FORMS

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").glob("*.md"))]
README = PAGES[0].read_text()


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def snippet(name, code):
    marks = [pytest.mark.torch, pytest.mark.slow] if "import torch" in code else []
    return pytest.param(code, id=name, marks=marks)


SNIPPETS = {
    f"{page.name}-{number}": code
    for page in PAGES
    for number, code in enumerate(blocks(page.read_text(), "python"))
    if "import " in code
}
SESSIONS = dict(
    block.removeprefix("$ ").split("\n", 1)
    for page in PAGES
    for block in blocks(page.read_text(), "console")
)


@pytest.mark.parametrize("code", [snippet(*each) for each in SNIPPETS.items()])
def test_python_example_runs(code, tmp_path):
    (path := tmp_path / "test_example.py").write_text(code)
    runner = ["-m", "pytest", "-q"] if "def test_" in code else []
    subprocess.run([sys.executable, *runner, path], check=True, cwd=tmp_path)


@needs_compiler
def test_the_readmes_two_commands():
    launch, tests = (
        shlex.split(line, comments=True) for line in blocks(README, "sh")[0].splitlines()
    )
    assert launch[:3] == ["uv", "run", "hcclsim"]
    assert "correct on 8 ranks" in command(*launch[3:], cwd=ROOT).stdout
    assert f"\n{shlex.join(tests)} #" in (ROOT / ".ci/run").read_text()


@pytest.mark.parametrize("page", ["README.md", "docs/cpp.md"])
def test_the_operators_test_is_shown_as_it_is(page):
    example = ROOT / "examples/matmul_all_reduce_op/test_matmul_all_reduce.py"
    assert example.read_text().endswith(blocks((ROOT / page).read_text(), "python")[0])


@needs_compiler
def test_the_operator_pages_call_is_real(monkeypatch):
    monkeypatch.chdir(ROOT)
    [text] = blocks((ROOT / "docs/operators.md").read_text(), "text")
    names = {"hcclsim": hcclsim, "np": np}
    example = doctest.DocTestParser().get_doctest(text, names, "operators.md", None, 0)
    assert doctest.DocTestRunner().run(example) == (0, text.count(">>>"))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        pytest.param(typed, shown, id=typed, marks=[pytest.mark.slow] * (" sweep " in typed))
        for typed, shown in SESSIONS.items()
    ],
)
def test_shown_output_is_real(typed, shown):
    words = shlex.split(typed)[1:]
    result = command(*words, cwd=ROOT, timeout=600)  # A sweep runs its job dozens of times.
    assert (result.stderr if words[0] == "launch" else result.stdout) == shown


def test_the_profile_example_loads(tmp_path):
    (path := tmp_path / "my.toml").write_text(*blocks((ROOT / "docs/time.md").read_text(), "toml"))
    assert hcclsim.run(lambda: hcclsim.chip().aic_count, 1, chip=path) == [20]


def test_the_generated_pages_and_stubs_are_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    for path, text in runpy.run_path(str(ROOT / "docs/generate.py"))["generated"]().items():
        assert path.read_text() == text, "run python docs/generate.py"


def test_the_coverage_page_names_every_call():
    page = (ROOT / "docs/coverage.md").read_text()
    for key, instruction in TABLE.items():
        if key not in REGISTER_FORMS:  # Those are listed by the vendor's families.
            name = key.partition("::")[2] if instruction.api in (Api.METHOD, Api.REG) else key
            assert f"`{name}`" in page or f"`{name.removesuffix('_sync')}`" in page
    assert "**169 of the vendor's 169 register families" in page


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


@pytest.mark.parametrize("name", ["hcclsim", "hcclsim.asc", "hcclsim.host"])
def test_every_public_call_has_a_docstring(name):
    module = importlib.import_module(name)
    public = [getattr(module, each) for each in module.__all__]
    assert [each for each in public if inspect.isroutine(each) and not each.__doc__] == []


@pytest.mark.slow
def test_the_script_behind_the_accuracy_table_runs():
    """It reaches into the model, so a change there could break it unnoticed."""
    row = {"shape": {"m": 128, "n": 256, "k": 256}, "cores": 2}
    code = f"import accuracy; print(accuracy.matmul_time({row}, {{}}))"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "benchmarks")
    assert float(printed) > 0
