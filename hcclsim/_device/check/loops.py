"""Which lines form the loops around a line. What ends a loop is never looked at."""

import dis
import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from types import CodeType
from typing import Any

from hcclsim._diagnostics.source import StackFrame, line_text

_LINES_TO_THE_LOOP = 8  # How far below its first read a wait's loop may begin.
_WORDS_OF_A_TYPE = 2  # A declaration may have this many more words than the assignment.


class CppLoops:
    """The loops of one C++ build. It is the scope of that build's stack frames."""

    def __init__(self, loops: Iterable[tuple[str, int, int]], branches: list[Any]) -> None:
        """Each branch in a vector function has its file, its loop's line and a description."""
        self.branches = branches
        self.by_file: dict[str, list[range]] = {}
        for file, first_line, last_line in loops:
            self.by_file.setdefault(file, []).append(range(first_line, last_line + 1))


def loops_around(frame: StackFrame) -> list[Collection[int]]:
    return [lines for lines in _loops(frame) if frame.line in lines]


def loops_that_repeat(frame: StackFrame) -> list[Collection[int]]:
    """The loops that begin just after the line and repeat its statement.

    An example is `x = read(); while (x == 0) x = read();`.
    """
    own = _names(frame, frame.line)

    def is_repeat(line: int) -> bool:
        names = _names(frame, line)
        return bool(names) and names <= own and len(own - names) <= _WORDS_OF_A_TYPE

    near = (each for each in _loops(frame) if 0 < min(each) - frame.line <= _LINES_TO_THE_LOOP)
    return [lines for lines in near if any(map(is_repeat, lines))]


def _loops(frame: StackFrame) -> Iterable[Collection[int]]:
    if isinstance(frame.scope, CppLoops):
        return frame.scope.by_file.get(frame.file, ())
    if isinstance(frame.scope, CodeType):
        return _python_loops(frame.scope, frame.scope.co_firstlineno)
    return ()


def _names(frame: StackFrame, line: int) -> set[str]:
    if not isinstance(frame.scope, CodeType):
        return set(re.findall(r"\w+", line_text(frame.file, line).partition("//")[0]))
    instructions = dis.get_instructions(frame.scope)
    on_line = (each for each in instructions if each.positions and each.positions.lineno == line)
    return {each.argval for each in on_line if isinstance(each.argval, str)}


@lru_cache(maxsize=256)
def _python_loops(code: CodeType, first_line: int) -> list[set[int]]:
    """The lines of each loop, from the bytecode's backward jumps, so no source text is needed.

    `first_line` is only part of the cache's key.
    """
    instructions = list(dis.get_instructions(code))
    by_header: dict[int, set[int]] = {}
    for jump in instructions:
        if jump.opcode in dis.hasjrel and jump.argval <= jump.offset:
            body = (each for each in instructions if jump.argval <= each.offset <= jump.offset)
            lines = {each.positions.lineno for each in body if each.positions}
            if numbers := {line for line in lines if line}:
                by_header.setdefault(min(numbers), set()).update(numbers)
    return list(by_header.values())
