"""Ways to run other programs and to read from them, none of which waits without a limit."""

import contextlib
import os
import select
import subprocess
import sys
import time
from pathlib import Path

from support import GENEROUS_SECONDS


def execute(*words, **how):
    """Run a program to its end. Its output is captured as text, unless `how` redirects it."""
    usual = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.run(list(map(str, words)), **{"timeout": GENEROUS_SECONDS, **usual, **how})


def python(*words, **how):
    """What Python prints, given these arguments. It must succeed."""
    result = execute(sys.executable, *words, **how)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@contextlib.contextmanager
def started(*words, **how):
    """A process that is killed at the end of the block. Popen alone would wait for it."""
    with subprocess.Popen(list(map(str, words)), **how) as process:
        try:
            yield process
        finally:
            process.kill()


def ends_soon(pid):
    """Whether another process's child ends. It polls, since some Pythons lack os.pidfd_open."""
    deadline = time.monotonic() + GENEROUS_SECONDS
    while time.monotonic() < deadline:
        try:
            if "State:\tZ" in Path(f"/proc/{pid}/status").read_text():
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.01)
    return False


def read_until(source, wanted):
    """The text from a pipe, a terminal or a descriptor, up to and with `wanted`.

    It takes a byte at a time, so that what follows is left for the next reader.
    """
    descriptor = source if isinstance(source, int) else source.fileno()
    deadline, text = time.monotonic() + GENEROUS_SECONDS, bytearray()
    while not text.endswith(wanted.encode()):
        seconds_left = deadline - time.monotonic()
        is_ready = seconds_left > 0 and select.select([descriptor], [], [], seconds_left)[0]
        assert is_ready, f"{wanted!r} never came:\n{text.decode(errors='replace')}"
        byte = os.read(descriptor, 1)
        assert byte, f"it ended without {wanted!r}:\n{text.decode(errors='replace')}"
        text += byte
    return text.decode(errors="replace")


def read_line(source, containing=""):
    """The next line that contains that text."""
    start = read_until(source, containing).rpartition("\n")[2]
    return start + read_until(source, "\n")
