"""The line that a terminal shows while a job takes its time."""

import mmap
import os
import sys
import time
from contextlib import suppress
from itertools import accumulate
from unicodedata import east_asian_width

from hcclsim._diagnostics.terminal import printable
from hcclsim._engine.clock import PICOSECONDS_PER_US
from hcclsim._records.progress_counter import COUNTER_BYTES, ProgressCounter

QUIET_SECONDS = 3.0
_REDRAW_SECONDS = 0.5
_ERASE = "\r\x1b[K"


class Progress:
    """Make it before the ranks are forked, so that they share its counters."""

    def __init__(self, ranks: range) -> None:
        memory = memoryview(mmap.mmap(-1, len(ranks) * COUNTER_BYTES))
        self.progress_counters = {
            rank: ProgressCounter(memory[at * COUNTER_BYTES :][:COUNTER_BYTES])
            for at, rank in enumerate(ranks)
        }
        self._is_wanted = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._started = time.monotonic()
        self._due = self._started + QUIET_SECONDS
        self._is_shown = False

    def show(self) -> None:
        """Show the progress of the rank that is furthest behind."""
        now = time.monotonic()
        if not self._is_wanted or now < self._due:
            return
        rank, progress_counter = min(
            self.progress_counters.items(), key=lambda each: each[1].position
        )
        simulated = progress_counter.position[-1] / PICOSECONDS_PER_US
        line = f"hcclsim: {now - self._started:.0f} s; rank {rank} at {simulated:,.0f} us"
        line = printable(f"{line}, in {progress_counter.doing}").replace("\n", " ")
        self._due = now + _REDRAW_SECONDS
        with suppress(OSError):  # A job may outlive its terminal.
            if not _is_in_background():
                width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                print(_ERASE + _cut(line, width - 1), end="", file=sys.stderr, flush=True)
                self._is_shown = True

    def hide(self) -> None:
        if self._is_shown:
            self._is_shown = False
            with suppress(OSError):
                print(_ERASE, end="", file=sys.stderr, flush=True)


def _is_in_background() -> bool:
    """A background job must not draw, since it would erase what the user is typing."""
    try:
        return os.tcgetpgrp(sys.stderr.fileno()) != os.getpgrp()
    except OSError:  # Stderr is not the controlling terminal.
        return False


def _cut(line: str, columns: int) -> str:
    """A line that wrapped could not be erased, and a Chinese character takes two columns."""
    ends = accumulate(2 if east_asian_width(each) in "WF" else 1 for each in line)
    return line[: sum(end <= columns for end in ends)]
