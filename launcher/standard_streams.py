"""Standard streams that are closed, or that nobody reads any more."""

import os
import sys


def replace_closed_streams() -> None:
    """Point them at /dev/null. The next pipe would otherwise get one's number, and its text."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: SIM115


def discard_output() -> None:
    """Redirect stdout, so that neither a later write nor the flush at exit fails again."""
    with open(os.devnull, "w") as nothing:
        os.dup2(nothing.fileno(), sys.stdout.fileno())
