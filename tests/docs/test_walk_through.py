"""The pages that lead a reader through edits: each command prints what the page shows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import GENEROUS_SECONDS, ROOT
from support.cpp import needs_compiler

pytestmark = [needs_compiler, pytest.mark.slow]


def version(diff, dropped):
    return "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] != dropped)


def shell(line, folder):
    """As a reader types it, with this Python's environment active."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["sh", "-ec", line],
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=3 * GENEROUS_SECONDS,  # A sweep runs its job several times.
    )


def follow(page, folder, edited, languages):
    """Do what a page's blocks say, and return the exit status of each command that it shows."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    edited, statuses = folder / edited, []
    fence = rf'```({languages})(?: title="(.*?)")?\n(.*?)```'
    for language, title, block in re.findall(fence, (ROOT / page).read_text(), re.DOTALL):
        if title:
            (folder / title).write_text(block)
        elif language == "diff":
            assert edited.read_text().count(version(block, "+")) == 1
            edited.write_text(edited.read_text().replace(version(block, "+"), version(block, "-")))
        elif language == "sh":
            result = shell(block, folder)
            assert result.returncode == 0, result.stdout
        else:
            typed, *shown = block.removeprefix("$ ").splitlines()
            result = shell(typed, folder)
            assert set(shown) - {"..."} <= set(result.stdout.splitlines()), result.stdout
            statuses.append(result.returncode)
    return statuses


def test_the_wrong_offset_is_found_and_mended(tmp_path):
    kernel = "examples/debugging/scale.cpp"
    assert follow("docs/debugging.md", tmp_path, kernel, "text|diff") == [1, 1, 0]


def test_the_tutorial_passes_races_and_tunes(tmp_path):
    kernel = "my_op/op_kernel/matmul_all_reduce.cpp"
    assert follow("docs/tutorial.md", tmp_path, kernel, "sh|python|console|diff") == [0, 1, 0]
    assert "--tiles 4" in (tmp_path / "best.html").read_text()
