"""Decides when a loop that keeps getting the same answers will never end by itself."""

import sys
from collections.abc import Collection
from types import FrameType

from hcclsim._diagnostics.source import CPP_FRAME, is_ours

MAX_ROUNDS = 10_000  # After this many, a loop counts as endless even if its variables still change.
# Reading the variables is slow, so it starts late and is not done in every round.
_FEWEST_ROUNDS = 256
_ROUNDS_BETWEEN_LOOKS = 16
_MAX_ITEMS = 64


class LivelockDetector:
    """A core is stuck when it has had no news for many rounds, and its variables repeat."""

    def __init__(self) -> None:
        self.rounds = 0
        self._states: set[int] = set()

    def reset(self) -> None:
        self.rounds = 0
        self._states.clear()

    def repeats_itself(self, is_known_loop: bool = False) -> bool:
        """Count a round with no news, and tell whether the variables have had these values before.

        `is_known_loop` says that another core has already found this loop to be endless.
        """
        self.rounds += 1
        is_due = self.rounds >= _FEWEST_ROUNDS and self.rounds % _ROUNDS_BETWEEN_LOOKS == 0
        if not (is_known_loop or is_due):
            return False
        state = hash(_variables(sys._getframe(1)))
        if state in self._states:
            return True
        if len(self._states) < MAX_ROUNDS:
            self._states.add(state)
        return False


def _variables(frame: FrameType | None) -> tuple[object, ...]:
    """The position and variables of each of the user's frames, with the globals that it names."""
    state: list[object] = []
    while frame:
        code = frame.f_code
        if code is CPP_FRAME:
            return (*state, frame.f_locals["variables"]())
        if not is_ours(code.co_filename):
            named = (frame.f_globals.get(name) for name in code.co_names)
            state += frame.f_lasti, *map(_fingerprint, (*frame.f_locals.values(), *named))
        frame = frame.f_back
    return tuple(state)


def _fingerprint(value: object, depth: int = 2) -> object:
    """A hashable summary of a value. It leaves out our own objects, and what lies too deep."""
    if isinstance(value, int | float | str) or hasattr(value, "flat"):
        return repr(value)
    if type(value).__module__.startswith("hcclsim") or callable(value) or not depth:
        return None
    items: Collection[object]
    if isinstance(value, dict):
        items = value.values()
    elif isinstance(value, list | tuple | set):
        items = value
    else:
        items = getattr(value, "__dict__", {}).values()
    if len(items) > _MAX_ITEMS:
        return len(items)
    return tuple(_fingerprint(item, depth - 1) for item in items)
