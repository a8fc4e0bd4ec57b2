"""Standard streams that are closed, or that nobody reads any more."""

import fcntl
import os
import sys
from typing import TextIO


def replace_closed_streams() -> None:
    """Point them at /dev/null. The next pipe would otherwise get one's number, and its text."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    for output in (1, 2):  # A wrapper may have let a file that it reads take the free number.
        if fcntl.fcntl(output, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            os.dup2(descriptor, output)
    os.close(descriptor)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None or getattr(stream, "closed", False):
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: SIM115


def discard(stream: TextIO) -> None:
    """Point it at /dev/null, so that neither a later write nor the flush at exit fails again."""
    with open(os.devnull, "w") as nothing:
        os.dup2(nothing.fileno(), stream.fileno())


def print_if_possible(line: str, stream: TextIO) -> None:
    """For a line whose loss must not change what the program does next."""
    try:
        print(line, file=stream, flush=True)
    except OSError:
        discard(stream)


def flush_or_discard() -> None:
    """Python exits with a traceback and the status 120 if its own last flush fails."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            discard(stream)
