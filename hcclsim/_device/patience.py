"""Tells a loop that polls from one that works, and a poll that may end from one that cannot."""

import ast
import linecache
from enum import IntEnum
from functools import lru_cache

from hcclsim._diagnostics.source import Source, positions

IDLE_POLLS = 1024  # unchanged answers with no work between them, before a poller blocks
_BUSY_POLLS = 16 * IDLE_POLLS  # the same, when the loop does work too
_POLLS_BEFORE_SKIPPING = 4


class Loop(IntEnum):
    """The most that the loops around a call can do."""

    FIXED = 0  # there are none, or they run their course whatever the call returns
    RETRY = 1  # a `for` that can be left early
    OPEN = 2  # a `while`, which may never end


def loop_around(source: Source) -> Loop:
    kind = Loop.FIXED
    for (code, _), (file, line) in zip(source, positions(source), strict=True):
        loops = _loops(file)
        if loops is None:  # with no source to read, assume the most
            return Loop.OPEN
        inside = (
            each for first, last, each in loops if code.co_firstlineno <= first <= line <= last
        )
        kind = max(kind, *inside, Loop.FIXED)
    return kind


def _loops(file: str) -> list[tuple[int, int, Loop]] | None:
    return _loops_in("".join(linecache.getlines(file)))


@lru_cache(maxsize=64)
def _loops_in(text: str) -> list[tuple[int, int, Loop]] | None:
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return None
    loops = []
    for node in ast.walk(tree):
        if isinstance(node, ast.While | ast.For | ast.GeneratorExp):
            loops.append((node.lineno, node.end_lineno or node.lineno, _kind(node)))
    return loops if text else None


def _kind(loop: ast.While | ast.For | ast.GeneratorExp) -> Loop:
    if isinstance(loop, ast.GeneratorExp):
        return Loop.RETRY  # any() and next() stop early
    if isinstance(loop, ast.While) or ast.unparse(loop.iter).endswith("count()"):
        return Loop.OPEN
    exits = (isinstance(node, ast.Break | ast.Return) for node in ast.walk(loop))
    return Loop.RETRY if any(exits) else Loop.FIXED


class Patience:
    """Watches the answers that one core gets to one question."""

    def __init__(self) -> None:
        self._answer: object = None
        self._work = -1
        self._idle_polls = 0
        self._left = _BUSY_POLLS

    def observe(self, answer: object, work: int, is_final: bool = False) -> bool:
        """Returns whether the answer is the same as before.

        `work` counts what else the core has done. `is_final` says that the answer cannot change,
        so that asking again between pieces of work is no poll at all.
        """
        same, worked = answer == self._answer, work != self._work
        self._idle_polls = self._idle_polls + 1 if same and not worked else 0
        if not same or (worked and is_final):
            self._left = _BUSY_POLLS
        else:
            self._left -= 1 if worked or is_final else _BUSY_POLLS // IDLE_POLLS
        self._answer, self._work = answer, work
        return same

    @property
    def is_spinning(self) -> bool:
        """The core does nothing but ask, so its time may skip to the next change."""
        return self._idle_polls >= _POLLS_BEFORE_SKIPPING

    def is_hopeless(self, source: Source) -> bool:
        """Whether the core may block: a bounded retry would have given up, and a `for` ends."""
        if self._left <= 0 and loop_around(source) is not Loop.OPEN:
            self._left = _BUSY_POLLS
        return self._left <= 0
