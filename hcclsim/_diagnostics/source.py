"""Where the user's code is.

Every instruction captures its position, and almost none is ever printed. So a position is kept
as (code, bytecode offset) pairs, and becomes a file and line only for a report.
"""

import linecache
import os
import signal
import sys
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from types import CodeType, FrameType, TracebackType

Source = tuple[tuple[CodeType, int], ...]  # innermost call first

PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
FOREIGN = "the kernel"  # the name of code that stands for a line in another language
STACK_SIGNAL = signal.SIGRTMIN + 5  # asks a rank where it is
_MAX_DEPTH = 6
_CPP_SUFFIXES = (".asc", ".c", ".cc", ".cce", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inc", ".inl")


def is_ours(filename: str) -> bool:
    return filename.startswith(PACKAGE_FOLDER)


def is_cpp(filename: str) -> bool:
    return filename.endswith(_CPP_SUFFIXES)


def line_text(filename: str, line: int) -> str:
    """Empty if the file cannot be read."""
    if not is_cpp(filename):
        return linecache.getline(filename, line)
    try:  # Comments are often in GBK, which a compiler accepts and linecache does not.
        with open(filename, encoding="utf-8-sig", errors="replace") as file:
            return next(islice(file, max(line - 1, 0), None), "")
    except OSError:
        return ""


def here() -> Source:
    """The user's line that called into hcclsim, and the user's lines that led to it."""
    return source_of(sys._getframe(1))


def source_of(frame: FrameType | None, depth: int = _MAX_DEPTH) -> Source:
    calls = []
    while frame is not None:
        code = frame.f_code
        if not code.co_filename.startswith(PACKAGE_FOLDER):
            calls.append((code, frame.f_lasti))
            if len(calls) == depth:
                break
        elif code.co_name == "enter_user_code":  # whatever is further out only started the job
            break
        frame = frame.f_back
    return tuple(calls)


def source_of_traceback(trace: TracebackType | None) -> Source:
    """Where in the user's code an exception was raised."""
    calls = []
    while trace:
        if not is_ours(trace.tb_frame.f_code.co_filename):
            calls.append((trace.tb_frame.f_code, trace.tb_lasti))
        trace = trace.tb_next
    return tuple(calls[::-1][:_MAX_DEPTH])


def at_line(code: CodeType, line: int) -> Source:
    """A position that is known from the syntax tree, not from a running frame."""
    if code.co_name == FOREIGN:
        return ((code.replace(co_firstlineno=line), 0),)
    return ((code, next((start for start, _, at in code.co_lines() if at == line), 0)),)


def source_at(lines: Iterable[tuple[str, int]]) -> Source:
    """The reverse of `positions`, for those that come from another rank."""
    blank = compile("", "", "exec")
    return tuple(
        (blank.replace(co_filename=file, co_name=file, co_firstlineno=line), -1)
        for file, line in lines
    )


def positions(source: Source) -> list[tuple[str, int]]:
    return [(code.co_filename, _line(code, offset)) for code, offset in source]


@lru_cache(maxsize=1024)
def _line(code: CodeType, offset: int) -> int:
    lines = (line for start, end, line in code.co_lines() if start <= offset < end)
    return next(lines, None) or code.co_firstlineno
