"""Where the user's code is.

Every instruction captures its position, and almost none is ever printed. So a position is kept
as (code, bytecode offset) pairs, and becomes a file and line only for a report.
"""

import os
import signal
import sys
from functools import lru_cache
from types import CodeType, FrameType

Source = tuple[tuple[CodeType, int], ...]  # innermost call first

PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
FOREIGN = "the kernel"  # the name of code that stands for a line in another language
STACK_SIGNAL = signal.SIGRTMIN + 5  # asks a rank where it is
_MAX_DEPTH = 6


def is_ours(filename: str) -> bool:
    return filename.startswith(PACKAGE_FOLDER)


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


def at_line(code: CodeType, line: int) -> Source:
    """A position that is known from the syntax tree, not from a running frame."""
    if code.co_name == FOREIGN:
        return ((code.replace(co_firstlineno=line), 0),)
    return ((code, next((start for start, _, at in code.co_lines() if at == line), 0)),)


def positions(source: Source) -> list[tuple[str, int]]:
    return [(code.co_filename, _line(code, offset)) for code, offset in source]


@lru_cache(maxsize=1024)
def _line(code: CodeType, offset: int) -> int:
    lines = (line for start, end, line in code.co_lines() if start <= offset < end)
    return next(lines, None) or code.co_firstlineno
