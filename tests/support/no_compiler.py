"""A plugin for a machine with no C++ compiler. It skips each test that turns out to need one.

`needs_compiler` skips a test before it starts, but a mark can be forgotten. So CXX names a script
that leaves a note and fails. Ranks and subprocesses find it too, and a test that has called it is
reported as skipped, however it ended.
"""

import shlex
from pathlib import Path

import pytest

from support.cpp import NO_COMPILER

_NOTE = pytest.StashKey[Path]()
# A shared fixture runs once, and then raises the same exception for each test that uses it.
_exceptions_from_compiles = []


@pytest.fixture(scope="session", autouse=True)
def _stand_in_compiler(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("no-compiler")
    note, script = folder / "called", folder / "c++"
    pytestconfig.stash[_NOTE] = note
    script.write_text(f"#!/bin/sh\n: > {shlex.quote(str(note))}\nexit 1\n")
    script.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CXX", shlex.quote(str(script)))
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    note, exception = item.config.stash.get(_NOTE, None), call.excinfo and call.excinfo.value
    has_compiled = note and note.exists()
    if has_compiled:
        note.unlink()
        if exception:
            _exceptions_from_compiles.append(exception)
    if has_compiled or any(exception is each for each in _exceptions_from_compiles):
        report.outcome = "skipped"
        report.longrepr = str(item.path), (item.location[1] or 0) + 1, NO_COMPILER
    return report


def pytest_terminal_summary(terminalreporter):
    """pytest would give the reason only with -rs."""
    skipped = terminalreporter.stats.get("skipped", [])
    if count := sum(NO_COMPILER in str(report.longrepr) for report in skipped):
        terminalreporter.write_line(f"{count} tests were skipped: each {NO_COMPILER}")
