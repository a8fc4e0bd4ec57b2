"""The threads that a job starts itself: their errors, and their part in a deadlock.

While one thread waits, another may yet make a call, and nothing tells whether it will. So the
rank counts as blocked only once its other threads have ended, or have been idle for some seconds.
"""

import os
import threading
import time
import traceback
from collections.abc import Callable

from hcclsim._comm.background import Task
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.errors import SimulationError
from hcclsim._diagnostics.source import is_ours
from hcclsim._rankworker.service_thread import THREAD_NAME

ASLEEP_SECONDS = 5.0  # Code that uses no CPU for so long is waiting for something else.


def report_errors(report: Callable[[BaseException], None]) -> None:
    """Python only prints the exception that ends a thread, so a failed check would pass the job."""
    previous, rank_process = threading.excepthook, os.getpid()

    def hook(ending: threading.ExceptHookArgs) -> None:
        error = ending.exc_value
        if error and _comes_from_hcclsim(error) and os.getpid() == rank_process:
            report(error)
        else:
            previous(ending)

    threading.excepthook = hook


def _comes_from_hcclsim(error: BaseException) -> bool:
    """Whether one of our calls raised it, or a kernel under one. Other errors are the job's own."""
    if isinstance(error, SimulationError | UsageError):
        return True
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__))
    return isinstance(error, Exception) and any(map(is_ours, files))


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
        threads = of_the_job()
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


def of_the_job() -> list[threading.Thread]:
    """The job's own live threads, besides the caller."""
    return [
        thread
        for thread in threading.enumerate()
        if thread is not threading.current_thread() and not _is_ours(thread) and thread.is_alive()
    ]


def _is_ours(thread: threading.Thread) -> bool:
    """pyzmq starts a thread of its own, to free the buffers that it has sent without a copy."""
    is_pyzmqs = type(thread).__module__.startswith("zmq.")
    return thread.name == THREAD_NAME or isinstance(thread, Task) or is_pyzmqs
