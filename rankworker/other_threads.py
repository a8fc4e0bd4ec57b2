"""Decides whether a rank that waits may count as blocked, although its job has other threads.

Another thread may yet make the call that ends the wait, and nothing tells whether it will. So the
rank counts as blocked only once its threads have ended, or have done nothing for some seconds.
"""

import threading
import time

from hcclsim._comm.background import Task
from hcclsim._rankworker.service_thread import THREAD_NAME

ASLEEP_SECONDS = 5.0  # Code that uses no CPU for so long is waiting for something else.


class CpuWatch:
    """Tells whether this process has been asleep for a whole period."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.started, self._cpu_seconds = time.monotonic(), time.process_time()

    @property
    def seconds_left(self) -> float:
        return max(self.started + ASLEEP_SECONDS - time.monotonic(), 0)

    @property
    def was_idle(self) -> bool:
        return time.process_time() - self._cpu_seconds < ASLEEP_SECONDS / 100


class OtherThreads:
    def __init__(self) -> None:
        self._watch = CpuWatch()
        self._progress = -1

    def may_act(self, progress: int) -> bool:
        """`progress` is a count that changes whenever the rank has moved on."""
        threads = _other_threads()
        if not threads:
            return False
        if progress != self._progress:
            self._progress = progress
            self._watch.restart()
        # A daemon may be busy for ever, as a progress bar or a logger is, so it gets one period.
        is_at_work = not self._watch.was_idle and not all(each.daemon for each in threads)
        if not self._watch.seconds_left and is_at_work:
            self._watch.restart()
        return self._watch.seconds_left > 0


def _other_threads() -> list[threading.Thread]:
    """The job's own live threads, besides the caller."""
    return [
        thread
        for thread in threading.enumerate()
        if thread is not threading.current_thread()
        and thread.name != THREAD_NAME
        and not isinstance(thread, Task)
        and thread.is_alive()
    ]
