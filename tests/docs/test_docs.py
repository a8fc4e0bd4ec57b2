"""The documentation says what the product does."""

import doctest
import importlib
import inspect
import re
import runpy
import shlex
import subprocess
import sys
import tomllib

import numpy as np
import pytest

import hcclsim
from hcclsim._device.isa.table.instruction import TABLE, Api
from support import GENEROUS_SECONDS, ROOT, command
from support.cpp import needs_compiler
from support.table import REGISTER_FORMS

PAGES = [
    *(ROOT / name for name in ("README.md", "CONTRIBUTING.md", "examples/README.md")),
    *sorted((ROOT / "docs").glob("*.md")),
]
README = PAGES[0].read_text()


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def titled_blocks(text):
    """The files that a page shows, as blocks that are fenced with a title."""
    return dict(re.findall(r'```\w+ title="(.*?)"\n(.*?)```', text, re.DOTALL))


def python_examples():
    for page in PAGES:
        for number, code in enumerate(blocks(page.read_text(), "python")):
            marks = []
            if "import torch" in code:
                marks = [pytest.mark.torch, pytest.mark.slow]
            elif "load_kernel(" in code or "load_operator(" in code:
                marks = [needs_compiler, pytest.mark.slow]
            if "import " in code:
                yield pytest.param(page, code, id=f"{page.name}-{number}", marks=marks)


SESSIONS = dict(
    block.removeprefix("$ ").split("\n", 1)
    for page in PAGES
    if page.name != "tutorial.md"  # test_walk_through.py follows that from its start.
    for block in blocks(page.read_text(), "console")
)


@pytest.mark.parametrize(("page", "code"), list(python_examples()))
def test_python_example_runs(page, code, tmp_path, monkeypatch):
    """It runs in a folder that has the repository's examples and the files that its page shows."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for name, text in titled_blocks(page.read_text()).items():
        (tmp_path / name).write_text(text)
    (path := tmp_path / "test_example.py").write_text(code)
    if "def test_" in code:
        words = [sys.executable, "-m", "pytest", "-q", path]
        subprocess.run(words, check=True, timeout=GENEROUS_SECONDS)
    elif "import torch" in code:
        subprocess.run([sys.executable, path], check=True, timeout=GENEROUS_SECONDS)
    else:
        runpy.run_path(str(path), run_name="__main__")  # A new interpreter would cost a second.


def readme_command(number):
    return shlex.split(blocks(README, "sh")[0].splitlines()[number], comments=True)


def test_the_readmes_first_command_needs_no_other_program(tmp_path):
    words = readme_command(0)
    assert words[:3] == ["uv", "run", "hcclsim"]
    result = command(*words[3:], cwd=ROOT, env={"PATH": str(tmp_path)})
    assert "correct on 8 ranks" in result.stdout, result.stderr


@needs_compiler
def test_the_readmes_second_command_runs_the_operator():
    words = readme_command(1)
    assert words[:3] == ["uv", "run", "hcclsim"]
    assert "correct on 8 ranks, with" in command(*words[3:], cwd=ROOT).stdout


def test_ci_runs_the_readmes_test_command():
    assert f"\n{shlex.join(readme_command(2))} #" in (ROOT / ".ci/run").read_text()


def test_ci_tests_the_oldest_and_the_newest_python_that_we_claim():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    oldest, *_, newest = re.findall(r"Python :: (3\.\d+)", " ".join(project["classifiers"]))
    assert project["requires-python"] == f">={oldest}"
    assert f"Python {oldest} to {newest}" in README
    assert f"oldest_python={oldest} newest_python={newest}" in (ROOT / ".ci/run").read_text()


def test_the_chinese_readme_has_the_same_commands_links_and_figures():
    def facts(text):
        text = text.split("\n", 3)[3]  # Each links to the other under its title.
        prose = re.sub(r"```.*?```", "", text, flags=re.DOTALL)
        return {
            "commands": [shlex.split(each, comments=True) for each in blocks(text, "sh")],
            "blocks": blocks(text, "python") + blocks(text, "console"),
            "code": sorted(re.findall(r"`[^`]+`", prose)),
            "links": re.findall(r"\]\(([^)]*)\)", prose),
            "figures": sorted(re.findall(r"\d+(?:\.\d+)?%?", prose)),
            "headings": re.findall(r"^#+", prose, re.MULTILINE),
        }

    english = facts(README)
    assert all(english.values())
    assert facts((ROOT / "README.zh-CN.md").read_text(encoding="utf-8")) == english


def test_the_paths_that_the_contributors_page_names_exist():
    text = (ROOT / "CONTRIBUTING.md").read_text()
    paths = re.findall(r"`((?:hcclsim|tests|\.ci|\.github)/[^` ]+)`", text)
    assert len(paths) > 10
    assert [path for path in paths if not (ROOT / path).exists()] == []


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
    pytest.importorskip("scipy", reason="the calibrate extra is not installed")
    row = {"shape": {"m": 128, "n": 256, "k": 256}, "cores": 2}
    code = f"import accuracy; print(accuracy.matmul_time({row}, {{}}))"
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=ROOT / "benchmarks", timeout=GENEROUS_SECONDS
    )
    assert float(printed) > 0
