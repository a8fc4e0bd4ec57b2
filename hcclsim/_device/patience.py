"""Decides when a loop that keeps getting the same answers can be proved to be stuck."""

import sys
from collections.abc import Hashable

from hcclsim._device.core import Core, Unit
from hcclsim._device.loop_syntax import Loop, loop_around, steering_state
from hcclsim._diagnostics.source import Source

EXTRA_ROUNDS = 256
_ROUNDS_BETWEEN_LOOKS = 16
_MAX_REMEMBERED = 4096


class Patience(Unit[Core]):
    """A core is stuck once it has met nothing new for many rounds, and its loops' state repeats."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self._met: set[Hashable] = set()
        self._rounds = 0
        self._states: set[Hashable] = set()

    def meet(self, thing: Hashable) -> None:
        """An answer, a scalar's value, or a place in GM. One that is new is progress."""
        if thing not in self._met:
            if len(self._met) == _MAX_REMEMBERED:
                self._met.clear()
            self._met.add(thing)
            self._rounds = 0
            self._states.clear()

    def is_hopeless(self, source: Source, rounds: int = EXTRA_ROUNDS) -> bool:
        """Count a round with no news. True if the core may block until there is some."""
        self._rounds += 1
        if self._rounds < rounds or self._rounds % _ROUNDS_BETWEEN_LOOKS:
            return False
        state = source, steering_state(sys._getframe(1))
        if state in self._states:
            return loop_around(source) >= Loop.OPEN
        if len(self._states) == _MAX_REMEMBERED:
            self._states.clear()
        self._states.add(state)
        return False


def meet(core: Core | None, thing: Hashable) -> None:
    """It costs nothing on a core that has never polled."""
    if core and (patience := core.units.get(Patience)):
        patience.meet(thing)
