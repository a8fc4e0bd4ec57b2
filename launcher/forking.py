"""Forks a child that never returns into its parent's code, and ends it."""

import contextlib
import os
import signal
import traceback
import warnings
from collections.abc import Callable, Iterator

_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C while processes are being started or stopped, so that none is forgotten."""
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def fork(body: Callable[[], None]) -> int:
    """The child gets a session of its own, so a terminal's Ctrl-C reaches the launcher alone."""
    with warnings.catch_warnings():
        # Python warns of any other thread. The child touches none of their state.
        warnings.simplefilter("ignore", DeprecationWarning)
        pid = os.fork()
    if pid:
        return pid
    status = 1
    try:
        os.setsid()
        signal.set_wakeup_fd(-1)
        for number in _STOP_SIGNALS:
            # Ignoring a signal drops any that arrived before setsid.
            signal.signal(number, signal.SIG_IGN)
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
        body()
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def kill_group(pid: int) -> None:
    """Kill a child and whatever it has started. A new child may not lead its group yet."""
    for send in (os.kill, os.killpg):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            send(pid, signal.SIGKILL)


def reap(pid: int) -> None:
    with contextlib.suppress(ChildProcessError):
        os.waitpid(pid, 0)
