"""pdb for a rank: it names the core, steps on that core alone, and hides the simulator's frames."""

import os
import pdb
import signal
import sys
import sysconfig
import threading
from collections.abc import Iterator
from itertools import takewhile
from types import FrameType, TracebackType
from typing import Any
from weakref import WeakSet

from greenlet import getcurrent, greenlet

from hcclsim._device.machine.core import Core
from hcclsim._diagnostics.source import is_ours
from hcclsim._rankworker.failures import QUIT

_LIBRARIES = tuple(sysconfig.get_path(each) for each in ("stdlib", "purelib", "platlib"))


def install(rank: int) -> None:
    """`breakpoint()` calls `pdb.set_trace`, unless PYTHONBREAKPOINT names something else."""
    os.environ["PYTHON_BASIC_REPL"] = "1"  # Python 3.15's line editor would not show our prompt.
    debugger = RankDebugger(rank)

    def set_trace(*, header: str | None = None, **_: Any) -> None:
        if header is not None:
            debugger.message(header)
        debugger.stop_in(sys._getframe(1))

    pdb.set_trace = set_trace
    signal.signal(signal.SIGINT, debugger.interrupt)


def stop_without_terminal(frame: FrameType) -> None:
    """Rank 0 has standard input even without --debug. Under pytest, that takes pytest's own pdb."""
    wrapper = getattr(pdb.set_trace, "__self__", None)
    debugger = wrapper._init_pdb("set_trace") if hasattr(wrapper, "_init_pdb") else pdb.Pdb()  # type: ignore[union-attr]
    debugger.set_trace(frame)


def _running_core() -> Core | None:
    return getattr(getcurrent(), "owner", None)


def _outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


class RankDebugger(pdb.Pdb):
    def __init__(self, rank: int) -> None:
        super().__init__(nosigint=True)
        self._rank = rank
        self._core: Core | None = None  # The one that stopped last.
        self._users_files: set[str] = set()  # They have had a stop, wherever they are installed.
        self._traced: WeakSet[greenlet] = WeakSet()
        self._is_prompting = False

    def stop_in(self, frame: FrameType) -> None:
        if not self._is_prompting:  # An expression at the prompt may reach a breakpoint() too.
            self._core = _running_core()
            self._users_files.add(frame.f_code.co_filename)
            self.set_trace(frame)

    def interrupt(self, number: int, frame: FrameType | None) -> None:
        if self._is_prompting:
            raise KeyboardInterrupt
        if frame is None:
            os._exit(QUIT)
        # A second one kills the rank. A handler would miss one that came just before a wait.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        # The interrupted code may be in the middle of a print.
        os.write(2, b"\nStopping at the next line of your Python; Ctrl-C again ends the job.\n")
        self._core = None
        self._trace_waiting_frames()
        # From Python 3.13 on, set_trace would stop at once, even inside the simulator.
        self.reset()
        for each in _outwards(frame):
            each.f_trace, self.botframe = self.trace_dispatch, each
        self.set_step()
        sys.settrace(self.trace_dispatch)

    def _is_simulators(self, frame: FrameType) -> bool:
        """Its own code, and that of the libraries that it has called."""
        for each in _outwards(frame):
            file = each.f_code.co_filename
            if is_ours(file):
                return True
            # Generated code, as for a dataclass or from Cython, has no absolute path.
            is_library = file.startswith(_LIBRARIES) or not os.path.isabs(file)
            if file in self._users_files or not is_library:
                return False
        return True

    def stop_here(self, frame: FrameType) -> bool:
        """Other cores run whenever this one blocks, and host code once they have all ended."""
        core = _running_core()
        if core and self._core and core is not self._core:
            return False
        return super().stop_here(frame) and not self._is_simulators(frame)

    def user_exception(self, frame: FrameType, exc_info: Any) -> None:
        """The exceptions that unwind a core mean nothing to its user."""
        if issubclass(exc_info[0], Exception):
            super().user_exception(frame, exc_info)

    def interaction(self, frame: FrameType | None, traceback: Any) -> None:
        self._core = core = _running_core()
        self.prompt = f"(Pdb rank {self._rank}{f', {core.name}' if core else ''}) "
        self._is_prompting = True
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, self.interrupt)
        self._trace_waiting_frames()
        try:
            super().interaction(frame, traceback)
        finally:
            self._is_prompting = False

    def _trace_waiting_frames(self) -> None:
        """pdb follows only the frames of its own stack, and those that start later."""
        self._traced.clear()
        core = _running_core()
        others: list[greenlet | None] = [*core.kernel_run.scheduler.tasks] if core else []
        for other in (*others, getcurrent().parent):
            for frame in _outwards(other.gr_frame if other is not None else None):
                if not is_ours(frame.f_code.co_filename):
                    frame.f_trace = self.trace_dispatch

    def dispatch_call(self, frame: FrameType, arg: None) -> Any:
        """From Python 3.12 on, tracing starts only in the frames of the greenlet that sets it."""
        if (running := getcurrent()) not in self._traced:
            self._traced.add(running)
            sys.settrace(None)
            sys.settrace(self.trace_dispatch)
        return super().dispatch_call(frame, arg)

    def get_stack(
        self, f: FrameType | None, t: TracebackType | None
    ) -> tuple[list[tuple[FrameType, int]], int]:
        """The user's frames, from the job's first line through the launch to the kernel's."""
        if f is None:
            return super().get_stack(f, t)
        host = getcurrent().parent
        frames = [*_outwards(f), *_outwards(host.gr_frame if host is not None else None)]
        callers = takewhile(lambda each: each.f_code.co_name != "enter_user_code", frames[1:])
        shown = [f, *(each for each in callers if not self._is_simulators(each))]
        return [(each, each.f_lineno) for each in reversed(shown)], len(shown) - 1

    def set_quit(self) -> None:
        """pdb would raise an exception, which the user's code could catch."""
        os._exit(QUIT)
