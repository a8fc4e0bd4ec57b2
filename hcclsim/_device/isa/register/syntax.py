"""Reads a vector function's syntax tree for the branches in its loops. Nothing is rewritten."""

import ast
import inspect
import textwrap
from collections.abc import Hashable, Iterator
from functools import cache
from types import CodeType
from typing import NamedTuple

from hcclsim._device.check.loops import CppLoops

_BRANCHES = (ast.If, ast.IfExp, ast.While, ast.Match, ast.BoolOp)


class _Cause(NamedTuple):
    """Why a C++ compiler would not know a value."""

    depends_on: str  # for example, "the loop counter i"
    is_certain: bool  # False for a parameter, which may stand for a template argument


class Branch(NamedTuple):
    """A branch whose condition is known only at run time, with the fields of its `_Cause`."""

    line: int
    depends_on: str
    is_certain: bool


@cache
def definition(code: CodeType, filename: str) -> ast.stmt | None:
    """The function's syntax tree, or None if it has no source.

    `filename` is part of the cache key, because equal code objects may come from different files.
    """
    try:
        lines, first = inspect.getsourcelines(code)
        return ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), first - 1).body[0]
    except (OSError, SyntaxError):
        return None


@cache
def branches_by_loop(code: Hashable, filename: str) -> dict[int, list[Branch]] | None:
    """The run-time branches within each `for`, by the line of its range. None without source."""
    if isinstance(code, CppLoops):
        by_line: dict[int, list[Branch]] = {}
        for file, loop, *branch in code.branches:
            if file == filename:
                by_line.setdefault(loop, []).append(Branch(*branch))
        return by_line
    if (function := definition(code, filename)) is None:
        return None
    if not isinstance(function, ast.FunctionDef):
        return {}
    varying = _varying_names(function)
    return {
        loop.iter.lineno: list(_branches(loop, varying))
        for loop in ast.walk(function)
        if isinstance(loop, ast.For)
    }


def _varying_names(function: ast.FunctionDef) -> dict[str, _Cause]:
    """Names whose value a C++ compiler would not know, and what each depends on."""
    varying = {
        parameter.arg: _Cause(f"the parameter {parameter.arg}", is_certain=False)
        for parameter in ast.walk(function.args)
        if isinstance(parameter, ast.arg)
        and not (parameter.annotation and "ConstExpr" in ast.unparse(parameter.annotation))
    }
    loops = [node for node in ast.walk(function) if isinstance(node, ast.For) and _is_range(node)]
    for loop in loops:
        for node in ast.walk(loop):
            if isinstance(node, ast.AugAssign):
                for name in _names(node.target):
                    varying[name] = _Cause(f"the running value {name}", is_certain=True)
        for name in _names(loop.target):
            varying[name] = _Cause(f"the loop counter {name}", is_certain=True)
    assignments = list(_assignments(function))
    for _ in assignments:  # This gives enough rounds for the longest chain of assignments.
        for name, value in assignments:
            cause, known = _cause(value, varying), varying.get(name)
            if cause and (not known or (cause.is_certain and not known.is_certain)):
                varying[name] = cause
    return varying


def _assignments(function: ast.FunctionDef) -> Iterator[tuple[str, ast.expr]]:
    """Each name that is assigned, with the expression that it is assigned from."""
    for node in ast.walk(function):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            for target in targets:
                for name in _names(target):
                    yield name, node.value


def _is_range(loop: ast.For) -> bool:
    return "range" in _names(loop.iter)


def _names(node: ast.AST) -> list[str]:
    return [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]


def _cause(expression: ast.AST, varying: dict[str, _Cause]) -> _Cause | None:
    """What makes an expression vary, preferring a certain cause. A dtype is a constant."""
    causes = []
    nodes = [expression]
    for node in nodes:  # The list grows as the loop goes down the tree.
        attribute = node.attr if isinstance(node, ast.Attribute) else None
        if attribute in ("get_value", "value"):
            causes.append(_Cause("data", is_certain=True))
        elif isinstance(node, ast.Name) and node.id in varying:
            causes.append(varying[node.id])
        elif attribute != "dtype":
            nodes += ast.iter_child_nodes(node)
    return max(causes, key=lambda cause: cause.is_certain, default=None)


def _branches(loop: ast.For, varying: dict[str, _Cause]) -> Iterator[Branch]:
    for node in (each for statement in loop.body for each in ast.walk(statement)):
        if isinstance(node, _BRANCHES):
            if isinstance(node, ast.BoolOp):  # The last operand decides no branch.
                test: ast.AST = ast.Tuple(node.values[:-1])
            else:
                test = node.subject if isinstance(node, ast.Match) else node.test
            if cause := _cause(test, varying):
                yield Branch(node.lineno, *cause)
