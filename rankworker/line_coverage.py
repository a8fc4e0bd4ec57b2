"""Brings what coverage.py has measured in the ranks to the process that forked them.

A rank never runs coverage.py's exit handler, and the ranks of a failed job are killed. So each
saves its lines in the job's folder, at its end or when asked, and the launcher merges them.
"""

import contextlib
import os
import signal
import time
from collections.abc import Callable, Sequence
from typing import Protocol

from hcclsim._engine.coverage_py import Measurement

_SAVE_SIGNAL = signal.SIGRTMIN + 6
# A rank that is inside a long native call cannot answer. The wait ends when none has for this long.
_PATIENCE_SECONDS = 5.0
_POLL_SECONDS = 0.005


class _Rank(Protocol):
    rank: int
    pid: int

    def has_ended(self) -> bool: ...


def start(folder: str, rank: int) -> Callable[[], None]:
    """Call it in a new rank. It returns the function that saves the rank's lines."""
    if not (measurement := Measurement.running()):
        return lambda: None
    path = _path(folder, rank)
    draft = f"{path}.draft"

    def save() -> None:
        signal.signal(_SAVE_SIGNAL, signal.SIG_IGN)
        measurement.flush()
        open(draft, "ab").close()  # It is missing if no measured line has run.
        os.replace(draft, path)

    def save_and_exit(*_: object) -> None:
        try:
            save()
        finally:
            os._exit(1)

    measurement.divert(draft)
    signal.signal(_SAVE_SIGNAL, save_and_exit)
    return save


def collect(folder: str, ranks: Sequence[_Rank]) -> None:
    """Call it in the launcher, before the ranks are killed."""
    if not (measurement := Measurement.running()):
        return

    def is_awaited(each: _Rank) -> bool:
        return not (os.path.exists(_path(folder, each.rank)) or each.has_ended())

    awaited = list(filter(is_awaited, ranks))
    for each in awaited:
        with contextlib.suppress(ProcessLookupError):
            os.kill(each.pid, _SAVE_SIGNAL)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while awaited and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        before, awaited = awaited, list(filter(is_awaited, awaited))
        if awaited != before:
            deadline = time.monotonic() + _PATIENCE_SECONDS
    for path in (_path(folder, each.rank) for each in ranks):
        if os.path.exists(path) and os.path.getsize(path):
            measurement.merge(path)


def _path(folder: str, rank: int) -> str:
    return os.path.join(folder, f"coverage-{rank}")
