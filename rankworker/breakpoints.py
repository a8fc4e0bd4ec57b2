"""What `breakpoint()` does on a rank, and how the rank that is debugged gets ready."""

import ctypes
import mmap
import os
import sys
import time
from pathlib import Path
from typing import Any

from hcclsim._diagnostics.source import place
from hcclsim._diagnostics.terminal import printable
from hcclsim._options import Options

_PR_SET_PTRACER = 0x59616D61
_ATTACH_POLL_SECONDS = 0.02


class DebuggerState:
    """What the launcher sees of a debugger. Make it before the fork, so that its rank shares it."""

    def __init__(self) -> None:
        self._last_prompt = ctypes.c_double.from_buffer(mmap.mmap(-1, 8))

    @property
    def last_prompt(self) -> float:
        """When the user was last seen at a prompt, by `time.monotonic`."""
        return self._last_prompt.value

    def note_prompt(self) -> None:
        self._last_prompt.value = time.monotonic()


def prepare(options: Options, rank: int) -> None:
    if rank == options.debug:
        from hcclsim._rankworker import python_debugger

        # Whatever stood for it in the launcher, such as pytest's capture, reads no keyboard.
        sys.stdin = open(0, closefd=False)  # noqa: SIM115
        python_debugger.install(rank)
        if options.gdb:
            _wait_for_gdb()
        return
    chosen = os.environ.get("PYTHONBREAKPOINT", "")
    has_own_debugger = chosen or sys.breakpointhook is not sys.__breakpointhook__
    # Such a debugger may need no terminal, as one that listens on a socket does not.
    if chosen != "0" and not (has_own_debugger and options.debug is None):
        _advise_at_breakpoints(rank, has_input=rank == 0 and options.debug is None)


def _advise_at_breakpoints(rank: int, has_input: bool) -> None:
    """Each line gives its advice once, since every core may pass it many times."""
    places: set[str] = set()

    def hook(*_: Any, **settings: Any) -> None:
        frame = sys._getframe(1)
        where = printable(place(frame.f_code.co_filename, frame.f_lineno))
        if where not in places:
            places.add(where)
            what = "has no terminal; for one" if has_input else "is passed over; to stop there"
            advice = f"launch with --debug {rank} (in Python, debug={rank})"
            print(f"breakpoint() at {where} {what}, {advice}", file=sys.stderr)
        if has_input:
            from hcclsim._rankworker import python_debugger

            python_debugger.stop_without_terminal(frame)

    sys.breakpointhook = hook


def _wait_for_gdb() -> None:
    """gdb is no ancestor of the rank, so the rank must allow its launcher's children to attach."""
    ctypes.CDLL(None).prctl(_PR_SET_PTRACER, ctypes.c_ulong(os.getppid()), 0, 0, 0)
    while "TracerPid:\t0\n" in Path("/proc/self/status").read_text():
        time.sleep(_ATTACH_POLL_SECONDS)
