"""Where the user's code is.

Every call captures its place, and almost none is ever printed. So a call site is an integer that
stands for the whole stack of the user's frames, and becomes text only for a report.
"""

import contextlib
import linecache
import os
import signal
import sys
import threading
from collections.abc import Callable, Hashable, Iterable
from itertools import islice
from types import CodeType, FrameType, ModuleType, TracebackType
from typing import Any, NamedTuple, TypeVar

from hcclsim._data.paths import CPP_SUFFIXES

T = TypeVar("T")
CallSite = int  # 0 stands for an unknown place.
PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
STACK_SIGNAL = signal.SIGRTMIN + 5  # It asks a rank where it is.
_CODE_WIDTH = 88


class StackFrame(NamedTuple):
    file: str
    line: int
    scope: Hashable = None  # The Python code or the C++ build that holds it, if it ran here.


_stacks: list[tuple[StackFrame, ...]] = [()]  # By call site, with the innermost frame first.
_sites: dict[tuple[StackFrame, ...], CallSite] = {(): 0}
# Code objects are slow to hash, so the keys are their ids. The values keep them alive.
_by_offsets: dict[tuple[int, ...], tuple[CallSite, list[CodeType]]] = {}
_lock = threading.Lock()
_THREAD_POOLS = os.path.join(os.path.dirname(threading.__file__), "concurrent", "")
_hidden: tuple[str, ...] = PACKAGE_FOLDER, contextlib.__file__, threading.__file__, _THREAD_POOLS


def is_ours(filename: str) -> bool:
    return filename.startswith(PACKAGE_FOLDER)


def hide_frames_of(*modules: ModuleType) -> None:
    """A library that stands between the user's code and ours is never the place to blame."""
    global _hidden
    _hidden += tuple(str(each.__file__).removesuffix("__init__.py") for each in modules)


def is_users(filename: str) -> bool:
    return not filename.startswith(_hidden)


def is_cpp(filename: str) -> bool:
    return filename.endswith(CPP_SUFFIXES)


def line_text(filename: str, line: int) -> str:
    """Empty if the file cannot be read."""
    if not is_cpp(filename):
        return linecache.getline(filename, line)
    try:  # Comments are often in GBK, which a compiler accepts and linecache does not.
        with open(filename, encoding="utf-8-sig", errors="replace") as file:
            return next(islice(file, max(line - 1, 0), None), "")
    except OSError:
        return ""


def source_line(file: str, line: int) -> str:
    code = line_text(file, line).strip()
    return code if len(code) <= _CODE_WIDTH else code[: _CODE_WIDTH - 3] + "..."


def place(file: str, line: int) -> str:
    try:
        return f"{file.removeprefix(os.getcwd() + os.sep)}:{line}"
    except OSError:  # The working directory has been removed.
        return f"{file}:{line}"


def intern(frames: Iterable[StackFrame]) -> CallSite:
    """A frame that recurs counts once, so a recursive call is at one site whatever its depth."""
    stack = tuple(dict.fromkeys(frames))
    with _lock:
        if stack not in _sites:
            _sites[stack] = len(_stacks)
            _stacks.append(stack)
        return _sites[stack]


def at_cpp_site(
    source: CallSite, variables: Callable[[], int], function: Callable[..., T], *arguments: Any
) -> T:
    """Call a function for C++ code. On Python's stack, this frame stands for all of that code's.

    `variables` gives a checksum of the C++ variables.
    """
    return function(*arguments)


CPP_FRAME = at_cpp_site.__code__


def here() -> CallSite:
    """The user's line that called into hcclsim, and the user's lines that led to it."""
    return source_of(sys._getframe(1))


def source_of(frame: FrameType | None) -> CallSite:
    frames: list[FrameType] = []
    key: list[int] = []
    while frame is not None:
        code = frame.f_code
        if not code.co_filename.startswith(_hidden):
            frames.append(frame)
            key += id(code), frame.f_lasti
        elif code is CPP_FRAME:
            return CallSite(frame.f_locals["source"])
        elif code.co_name == "enter_user_code":  # Whatever is further out only started the job.
            break
        frame = frame.f_back
    known = _by_offsets.get(offsets := tuple(key))
    if known is None:
        site = intern(_stack_frame(each, each.f_lineno) for each in frames)
        known = _by_offsets[offsets] = site, [each.f_code for each in frames]
    return known[0]


def source_of_traceback(trace: TracebackType | None) -> CallSite:
    """Where in the user's code an exception was raised."""
    frames = []
    while trace:
        if trace.tb_frame.f_code is CPP_FRAME:
            return source_of(trace.tb_frame)
        if is_users(trace.tb_frame.f_code.co_filename):
            frames.append(_stack_frame(trace.tb_frame, trace.tb_lineno))
        trace = trace.tb_next
    return intern(reversed(frames))


def _stack_frame(frame: FrameType, line: int | None) -> StackFrame:
    code = frame.f_code
    return StackFrame(code.co_filename, line or code.co_firstlineno, code)


def source_at(lines: Iterable[tuple[str, int]]) -> CallSite:
    """A place that is known only by its files and lines, such as one on another rank."""
    return intern(StackFrame(file, line) for file, line in lines)


def frames_of(source: CallSite) -> tuple[StackFrame, ...]:
    return _stacks[source]


def positions(source: CallSite) -> list[tuple[str, int]]:
    return [(frame.file, frame.line) for frame in _stacks[source]]
