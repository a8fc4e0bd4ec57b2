"""Decides when a loop that keeps getting the same answers will never end by itself."""

import sys
from types import FrameType

from hcclsim._diagnostics.source import CPP_FRAME, is_ours

MAX_ROUNDS = 10_000  # A loop that is still counting after these is taken to count for nothing.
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
        """Count a round with no news. Another core may have shown this loop to be endless."""
        self.rounds += 1
        if not is_known_loop and (
            self.rounds < _FEWEST_ROUNDS or self.rounds % _ROUNDS_BETWEEN_LOOKS
        ):
            return False
        state = hash(_variables(sys._getframe(1)))
        if state in self._states:
            return True
        if len(self._states) < MAX_ROUNDS:
            self._states.add(state)
        return False


def _variables(frame: FrameType | None) -> tuple[object, ...]:
    """Those of each of the user's frames, and the globals that they name."""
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
    if isinstance(value, int | float | str) or hasattr(value, "flat"):
        return repr(value)
    if type(value).__module__.startswith("hcclsim") or callable(value) or not depth:
        return None
    if isinstance(value, dict):
        value = list(value.values())
    items = (
        value if isinstance(value, list | tuple | set) else getattr(value, "__dict__", {}).values()
    )
    if len(items) > _MAX_ITEMS:
        return len(items)
    return tuple(_fingerprint(item, depth - 1) for item in items)
