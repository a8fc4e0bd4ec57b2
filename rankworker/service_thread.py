"""Serves a rank's peers while its own thread is in host code.

A rank that has left its kernel may sit in another library's barrier for as long as its peers need
its windows and its part in the rounds. Only one of the two threads ever works at a time.
"""

import os
import signal
import threading
import time
from collections.abc import Callable

THREAD_NAME = "hcclsim-service"
_DELAY_SECONDS = 0.02  # Most stays in host code are shorter, and never start the other thread.


class ServiceThread:
    """A thread of the job enters it, as a context manager, to have the sockets to itself."""

    def __init__(self, serve: Callable[[], None]) -> None:
        """`serve` must return once `must_stop` is set and `wake_fd` can be read."""
        self.wake_fd = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
        self.must_stop = False
        self._serve = serve
        # The job's threads queue for `_turn`, so `wake_fd` is only ever set for the service thread.
        # Any other thread that waited on the sockets would spin on it, and never count as blocked.
        self._turn = threading.RLock()
        self._sockets = threading.RLock()
        self._has_left = threading.Event()

    def start(self) -> None:
        # The thread inherits this mask, which leaves every signal to the job's own thread.
        previous = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        threading.Thread(target=self._run, name=THREAD_NAME, daemon=True).start()
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)
        self._has_left.set()

    def __enter__(self) -> None:
        self._turn.acquire()
        if not self._sockets.acquire(blocking=False):
            self.must_stop = True
            os.eventfd_write(self.wake_fd, 1)
            self._sockets.acquire()
            os.eventfd_read(self.wake_fd)
            self.must_stop = False

    def __exit__(self, *_: object) -> None:
        self._sockets.release()
        self._turn.release()
        if not self._has_left.is_set():
            self._has_left.set()

    def _run(self) -> None:
        while self._has_left.wait():
            self._has_left.clear()
            time.sleep(_DELAY_SECONDS)
            if not self._has_left.is_set() and self._sockets.acquire(blocking=False):
                try:
                    self._serve()
                finally:
                    self._sockets.release()
