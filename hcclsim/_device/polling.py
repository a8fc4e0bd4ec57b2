"""Tells a loop that polls from one that works, and a poll that may end from one that cannot."""

from hcclsim._device.core import Core

IDLE_POLLS = 1024  # unchanged answers with no pipe work between them, before a poller blocks
_BUSY_POLLS = 64 * IDLE_POLLS  # the same, when the loop does work too
_POLLS_BEFORE_SKIPPING = 4


class Poller:
    """Watches the answers that one core gets to one question."""

    def __init__(self) -> None:
        self._answer: object = None
        self._work = -1
        self._idle_polls = 0
        self._patience = _BUSY_POLLS

    def observe(self, core: Core, answer: object, is_final: bool = False) -> None:
        """`is_final` says that the answer cannot change, so asking again is probably no poll."""
        worked = core.work_issued != self._work
        self._idle_polls = 0 if worked or answer != self._answer else self._idle_polls + 1
        if answer != self._answer or (worked and is_final):
            self._patience = _BUSY_POLLS
        else:
            self._patience -= 1 if worked or is_final else _BUSY_POLLS // IDLE_POLLS
        self._answer, self._work = answer, core.work_issued

    @property
    def is_spinning(self) -> bool:
        """The core does nothing but ask, so its time may skip to the next change."""
        return self._idle_polls >= _POLLS_BEFORE_SKIPPING

    @property
    def is_hopeless(self) -> bool:
        """A bounded retry loop would have given up by now, so the core may block."""
        return self._patience <= 0
