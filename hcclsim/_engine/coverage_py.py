"""The measurement that coverage.py is making in this process, if any.

coverage.py is optional, and is never imported unless it already runs. This file has all of its
private names that we use.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from itertools import repeat
from traceback import walk_stack
from typing import Any

from greenlet import getcurrent

# Each adds the lines that C++ code has run so far, and is here only while that code runs.
before_flush: list[Callable[[], None]] = []


def follow_greenlets() -> None:
    """Do for this thread's tracer what `concurrency = greenlet` would have done.

    Otherwise it has one stack of files for all cores, and after a switch it takes the wrong one.
    """
    tracer: Any = sys.gettrace()
    if getattr(tracer, "concur_id_func", getcurrent) is not None:
        return
    frames = [frame for frame, _ in walk_stack(sys._getframe())]
    sys.settrace(None)
    tracer.concur_id_func = getcurrent
    # Its stack is now empty, so it is told of the running calls again, which also turns it back
    # on. A loop in Python would have its own lines recorded for those calls.
    deque(map(tracer, reversed(frames), repeat("call"), repeat(None)), maxlen=0)


class Measurement:
    def __init__(self, coverage: Any) -> None:
        self._coverage, self._collector = coverage, coverage._collector

    @classmethod
    def running(cls) -> "Measurement | None":
        # A user's own module may have that name.
        kind = getattr(sys.modules.get("coverage"), "Coverage", None)
        coverage = kind.current() if hasattr(kind, "current") and kind else None
        return cls(coverage) if coverage else None

    def plugin_name(self, module: str) -> str | None:
        """The name under which that module's plugin is loaded, if it is."""
        return next((n for n in self._coverage._plugins.names if n.startswith(f"{module}.")), None)

    def includes(self, file: str) -> bool:
        """Whether the settings `source`, `include` and `omit` let the file be measured."""
        return bool(self._collector.check_include(os.path.realpath(file), None))

    def add(self, lines: Mapping[str, Iterable[int]], plugin_name: str) -> None:
        """Record lines that ran in files which that plugin reports on."""
        data, stored_name = self._collector.covdata, self._collector.file_mapper
        stored: dict[str, set[int]] = {}
        for file, numbers in lines.items():
            stored.setdefault(stored_name(os.path.realpath(file)), set()).update(numbers)
        if self._collector.branch:  # Its file can then hold only arcs.
            data.add_arcs({file: [(n, n) for n in numbers] for file, numbers in stored.items()})
        else:
            data.add_lines(stored)
        data.touch_files(stored, plugin_name)

    def divert(self, path: str) -> None:
        """Give a fork a data file of its own. It stays in its parent's context."""
        context = self._collector.covdata._current_context
        self._collector.use_data(_data_file(path), self._collector.static_context)
        self._collector.covdata.set_context(context)

    def flush(self) -> None:
        for add_lines in before_flush:
            add_lines()
        self._collector.flush_data()

    def merge(self, path: str) -> None:
        (other := _data_file(path)).read()
        self._collector.covdata.update(other)
        if close := getattr(other, "close", None):  # Before 7.10, nothing is left open.
            close()


def _data_file(path: str) -> Any:
    return sys.modules["coverage"].CoverageData(path)
