"""Reads the kernel's source for what can end the loops around a call. Nothing is rewritten."""

import ast
import linecache
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, NamedTuple

from hcclsim._diagnostics.source import FOREIGN, Source, is_ours, positions

_PURE_CALLS = {"len", "min", "max", "abs", "int", "range"}
_EXITS = (ast.Break, ast.Return, ast.Raise)


class Loop(IntEnum):
    """The most that the loops around a call can do."""

    FIXED = 0  # there are none, or they run their course whatever the call returns
    RETRY = 1  # a `for` that data can end early
    OPEN = 2  # a loop that only data can end
    SPIN = 3  # the same, and the call stands in its test, which counts nothing


class _Facts(NamedTuple):
    lines: range
    kind: Loop
    spin_lines: range
    steering: tuple[str, ...]  # names, dotted or not, on which its end depends


class Probe(NamedTuple):
    """Stands in a frame's globals for variables that are not Python's."""

    read: Callable[[], object]


_DECLARED: dict[str, set[_Facts]] = {}  # of files in other languages


def declare(loops: Iterable[Any]) -> None:
    """Each is its file, lines, kind and spin lines, and whether its end depends on a counter."""
    for file, lines, kind, spin_lines, counts in loops:
        facts = _Facts(range(*lines), Loop(kind), range(*spin_lines), ("stack",) * counts)
        _DECLARED.setdefault(file, set()).add(facts)


def loop_around(source: Source) -> Loop:
    kind = Loop.FIXED
    for (code, _), (_, line) in zip(source, positions(source), strict=True):
        loops = _loops_at(code, line)
        if loops is None:  # with no source to read, assume that it may poll
            return Loop.OPEN
        kind = max([kind, *(Loop.SPIN if line in each.spin_lines else each.kind for each in loops)])
    return kind


def steering_state(frame: FrameType | None) -> tuple[object, ...]:
    """The variables on which the end of each running loop depends. Without source, all of them."""
    state = []
    while frame:
        if not is_ours(frame.f_code.co_filename):
            loops, variables = _loops_at(frame.f_code, frame.f_lineno), frame.f_locals
            names = (
                list(variables) if loops is None else [n for each in loops for n in each.steering]
            )
            for first, *attributes in (name.split(".") for name in names):
                value = variables.get(first, frame.f_globals.get(first))
                for attribute in attributes:
                    value = getattr(value, "__dict__", {}).get(attribute, value)
                state.append(_fingerprint(value))
        frame = frame.f_back
    return tuple(state)


def _fingerprint(value: object) -> object:
    if isinstance(value, Probe):
        return value.read()
    if isinstance(value, list | tuple | set | dict):
        return len(value), repr(value) if len(value) < 64 else None
    is_data = (
        isinstance(value, int | float | str) or hasattr(value, "pack") or hasattr(value, "flat")
    )
    return repr(value) if is_data else None


def _loops_at(code: CodeType, line: int) -> list[_Facts] | None:
    if code.co_name == FOREIGN:
        return [each for each in _DECLARED.get(code.co_filename, ()) if line in each.lines]
    loops = _loops_in("".join(linecache.getlines(code.co_filename)))
    if loops is None:
        return None
    return [each for each in loops if line in each.lines and each.lines[0] >= code.co_firstlineno]


@lru_cache(maxsize=64)
def _loops_in(text: str) -> list[_Facts] | None:
    try:
        nodes = ast.walk(ast.parse(text))
    except SyntaxError:
        return None
    loops = [
        _facts(node) for node in nodes if isinstance(node, ast.While | ast.For | ast.GeneratorExp)
    ]
    return loops if text else None


def _facts(loop: ast.While | ast.For | ast.GeneratorExp) -> _Facts:
    if isinstance(loop, ast.GeneratorExp):  # any() and next() stop early
        targets = [name for each in loop.generators for name in _names(each.target)]
        return _Facts(_lines(loop), Loop.RETRY, range(0), tuple(targets))
    tests = [
        node.test
        for node in ast.walk(loop)
        if isinstance(node, ast.Assert)
        or (isinstance(node, ast.If) and any(isinstance(each, _EXITS) for each in ast.walk(node)))
    ]
    tests += [loop.test] if isinstance(loop, ast.While) else []
    steering = {name for test in tests for name in _names(test)}
    changed, from_data = _changes(loop)
    tested = {name.partition(".")[0] for name in steering}
    reads_data = any(map(_calls, tests)) or bool(tested & from_data)
    if isinstance(loop, ast.For) and not _is_endless(loop):
        has_exit = any(isinstance(node, ast.Break | ast.Return) for node in ast.walk(loop))
        kind = Loop.RETRY if has_exit and reads_data else Loop.FIXED
        return _Facts(_lines(loop), kind, range(0), (*sorted(steering), *_names(loop.target)))
    counts = tested & changed and not reads_data
    spins = isinstance(loop, ast.While) and not (changed - from_data) & set(_names(loop.test))
    spin_lines = _lines(loop.test) if isinstance(loop, ast.While) and spins else range(0)
    return _Facts(
        _lines(loop), Loop.FIXED if counts else Loop.OPEN, spin_lines, tuple(sorted(steering))
    )


def _is_endless(loop: ast.For) -> bool:
    function = ast.unparse(loop.iter.func) if isinstance(loop.iter, ast.Call) else ""
    return function.removeprefix("itertools.") in ("count", "cycle", "repeat")


def _changes(loop: ast.AST) -> tuple[set[str], set[str]]:
    """The variables that the loop changes, and those of them whose values may come from data."""
    changes = [
        (name, {n.partition(".")[0] for each in why for n in _names(each)}, any(map(_calls, why)))
        for name, why in _assignments(loop)
    ]
    return {name for name, _, _ in changes}, tainted(changes)


def tainted(changes: list[tuple[str, set[str], bool]]) -> set[str]:
    """The names that come from data. Each change has the names it uses, and whether it calls."""
    found: set[str] = set()
    for _ in changes:  # enough rounds for the longest chain
        found |= {name for name, used, calls in changes if calls or used & found}
    return found


def _assignments(
    node: ast.AST, guards: tuple[ast.AST, ...] = ()
) -> Iterator[tuple[str, list[ast.AST]]]:
    """Each variable that is changed, with its new value and the tests that it stands under."""
    targets: list[ast.AST] = []
    if isinstance(node, ast.Assign):
        targets = list(node.targets)
    elif isinstance(node, ast.AugAssign | ast.AnnAssign | ast.NamedExpr):
        targets = [node.target]
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        targets = [node.value]  # it may change its object or its arguments
    for name in (name for target in targets for name in _names(target)):
        is_mutation = isinstance(node, ast.Expr)
        if not is_mutation or _mutates(node, name):
            yield name.partition(".")[0], [getattr(node, "value", None) or node, *guards]
    inner = (*guards, node.test) if isinstance(node, ast.If) else guards
    for child in ast.iter_child_nodes(node):
        yield from _assignments(child, inner)
        if isinstance(child, ast.If) and any(isinstance(n, ast.Continue) for n in ast.walk(child)):
            inner = (*inner, child.test)  # It guards the rest of the round.


def _mutates(statement: ast.AST, name: str) -> bool:
    """Whether it is a call of one of `name`'s own methods."""
    return "." in name and ast.unparse(statement).startswith(name + "(")


def _names(node: ast.AST) -> list[str]:
    dotted = (
        ast.unparse(each) for each in ast.walk(node) if isinstance(each, ast.Name | ast.Attribute)
    )
    return [name for name in dotted if name.replace(".", "_").isidentifier()]


def _calls(node: ast.AST) -> bool:
    calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
    return any(ast.unparse(call.func) not in _PURE_CALLS for call in calls)


def _lines(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)
