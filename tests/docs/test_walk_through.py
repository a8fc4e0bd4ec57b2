"""The debugging page's commands print what it shows, after each of its edits."""

import re
import shlex
import shutil
import subprocess

import pytest

from support import ROOT, command
from support.cpp import needs_compiler


def version(diff, dropped):
    return "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] != dropped)


@needs_compiler
@pytest.mark.slow
def test_the_wrong_offset_is_found_and_mended(tmp_path):
    kernel = (
        shutil.copytree(ROOT / "examples/debugging", tmp_path / "examples/debugging") / "scale.cpp"
    )
    page, statuses = (ROOT / "docs/debugging.md").read_text(), []
    for language, block in re.findall(r"```(text|diff)\n(.*?)```", page, re.DOTALL):
        if language == "diff":
            assert kernel.read_text().count(version(block, "+")) == 1
            kernel.write_text(kernel.read_text().replace(version(block, "+"), version(block, "-")))
            continue
        typed, *shown = block.removeprefix("$ ").splitlines()
        streams = {"capture_output": False, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        result = command(*shlex.split(typed)[1:], cwd=tmp_path, **streams)
        assert set(shown) - {"..."} <= set(result.stdout.splitlines())
        statuses.append(result.returncode)
    assert statuses == [1, 1, 0]
