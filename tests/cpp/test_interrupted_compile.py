"""A job that is ended while its kernel compiles."""

import os
import select
import shutil
import signal

import pytest

from support import GENEROUS_SECONDS, HCCLSIM, processes, write_job
from support.cpp import needs_compiler, write

pytestmark = [needs_compiler, pytest.mark.slow]

# It stands in for a slow compile: it makes a temporary file as g++ does, says so, and stays.
COMPILER = """\
#!/bin/sh
case "$*" in *-shared*) mktemp > "{pipe}"; exec sleep {seconds};; esac
exec {real} "$@"
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda each: each.name)
def test_no_unfinished_file_is_left(number, tmp_path_factory):
    folder, temporary = tmp_path_factory.mktemp("job"), tmp_path_factory.mktemp("t")
    os.mkfifo(pipe := folder / "started")
    started = os.open(pipe, os.O_RDWR)
    real = shutil.which("g++") or shutil.which("clang++")
    (compiler := folder / "cxx").write_text(
        COMPILER.format(pipe=pipe, seconds=GENEROUS_SECONDS, real=real)
    )
    compiler.chmod(0o755)
    kernel = write(folder, "__global__ void kernel() {}")
    job = write_job(folder, f"import hcclsim; hcclsim.load_kernel({str(kernel)!r}, 'kernel')")
    variables = {"CXX": compiler, "TMPDIR": temporary, "HCCLSIM_CACHE": folder / "cache"}
    words = *HCCLSIM, "launch", "-n", 2, job
    with processes.started(*words, env=os.environ | variables) as launcher:
        has_started = select.select([started], [], [], GENEROUS_SECONDS)[0]
        launcher.send_signal(number)
        assert launcher.wait(GENEROUS_SECONDS) == 128 + number
    os.close(started)
    assert has_started
    assert list(temporary.iterdir()) == []
    assert list(folder.glob("cache/**/*.ii")) == []
