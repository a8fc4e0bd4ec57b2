"""Tells from a loop's syntax tree whether its iterations differ only in their addresses.

Such a body only calls instructions and names their results. It carries no name from one iteration
to the next, and uses its counter only in sums and in products with constants. The syntax cannot say
what an outer name is, so each loop gets conditions on those names, which are tested as it starts.
"""

import ast
from functools import cache
from types import CodeType, FrameType
from typing import Any, NamedTuple

from hcclsim._device.isa.register.registers import Register
from hcclsim._device.isa.register.syntax import definition
from hcclsim._device.isa.table.instruction import Instruction
from hcclsim._device.isa.tensors import LocalTensor

Path = tuple[str, ...]  # a dotted name, such as reg.asc_add
_NO_INTEGER = ("",)  # It stands for a value that is no integer, and so fails the test of a term.


class _NotStraight(Exception):
    pass


class _Conditions(NamedTuple):
    """What the names must turn out to be when the loop runs."""

    callees: set[Path]  # Each must be an instruction or a register type.
    terms: set[Path]  # Each meets the counter in arithmetic, and must be an integer or a pointer.


class _Value(NamedTuple):
    """What the syntax tells of an expression in the loop's body."""

    follows_counter: bool
    terms: set[Path]  # the outer names that it is computed from


def is_straight(frame: FrameType) -> bool:
    """Whether the loop that `frame` is about to enter can be batched."""
    conditions = _conditions(frame.f_code, frame.f_code.co_filename, frame.f_lasti)
    if not conditions:
        return False
    local_names = frame.f_locals

    def value(path: Path) -> Any:
        first, *attributes = path
        found = local_names[first] if first in local_names else frame.f_globals.get(first)
        for name in attributes:
            found = getattr(found, name, None)
        return found

    return all(
        isinstance(callee, Instruction) or (type(callee) is type and issubclass(callee, Register))
        for callee in map(value, conditions.callees)
    ) and all(isinstance(term, int | LocalTensor) for term in map(value, conditions.terms))


@cache
def _conditions(code: CodeType, filename: str, offset: int) -> _Conditions | None:
    """For the loop whose `range` is called at bytecode `offset`. None if it is not straight."""
    line = next(at for start, end, at in code.co_lines() if start <= offset < end)
    for loop in ast.walk(definition(code, filename) or ast.Pass()):
        if isinstance(loop, ast.For) and loop.iter.lineno == line:
            try:
                return _Body(loop).conditions
            except _NotStraight:
                break
    return None


class _Body:
    """Reads a loop's statements in order, and collects its conditions or raises `_NotStraight`."""

    def __init__(self, loop: ast.For) -> None:
        if not (isinstance(loop.iter, ast.Call) and dotted_name(loop.iter.func) == ("range",)):
            raise _NotStraight
        self.conditions = _Conditions(set(), set())
        # The names that this iteration has assigned so far.
        self._values = {_name(loop.target): _Value(True, set())}
        self._assigned = {
            each.id
            for each in ast.walk(loop)
            if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
        }
        for statement in loop.body:
            match statement:
                case ast.Expr(value):
                    self._read(value)
                case ast.Assign([ast.Name(name)], value):
                    self._values[name] = self._read(value)
                case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
                    pairs = zip(names, values, strict=True)
                    self._values |= {_name(name): self._read(value) for name, value in pairs}
                case _:
                    raise _NotStraight

    def _read(self, node: ast.expr) -> _Value:
        match node:
            case ast.Constant(value):
                return _Value(False, set() if isinstance(value, int) else {_NO_INTEGER})
            case ast.Name(name) if name in self._values:
                return self._values[name]
            case ast.Name() | ast.Attribute():
                path = self._outer(node)
                if path[-1] == "value":  # Instructions change a uint32's value.
                    raise _NotStraight
                return _Value(False, {path})
            case ast.UnaryOp(ast.USub(), operand):
                return self._read(operand)
            case ast.BinOp(left, operator, right):
                return self._combine(left, operator, right)
            case ast.Subscript(base, ast.Slice(start, None, None)) if start:
                return self._combine(base, ast.Add(), start)
            case ast.Subscript(base, index):
                return self._combine(base, ast.Add(), index)
            case ast.Call(ast.Attribute(base, "reinterpret_cast"), [kind], []):
                self._read(kind)
                return self._read(base)
            case ast.Call(callee, arguments, keywords):
                self.conditions.callees.add(self._outer(callee))
                for argument in (*arguments, *(each.value for each in keywords)):
                    self._read(argument)
                return _Value(False, {_NO_INTEGER})
        raise _NotStraight

    def _combine(self, left: ast.expr, operator: ast.operator, right: ast.expr) -> _Value:
        a, b = self._read(left), self._read(right)
        result = _Value(a.follows_counter or b.follows_counter, a.terms | b.terms)
        if result.follows_counter:
            both_follow = a.follows_counter and b.follows_counter
            is_scaling = isinstance(operator, ast.Mult) and not both_follow
            if not (is_scaling or isinstance(operator, ast.Add | ast.Sub)):
                raise _NotStraight
            self.conditions.terms.update(result.terms)
        return result

    def _outer(self, node: ast.expr) -> Path:
        """A name from outside the loop. One that the loop assigns later would carry a value."""
        path = dotted_name(node)
        if not path or path[0] in self._assigned:
            raise _NotStraight
        return path


def dotted_name(node: ast.AST) -> Path:
    """The parts of a name such as `reg.asc_add`. There are none for any other expression."""
    if isinstance(node, ast.Attribute):
        return (*base, node.attr) if (base := dotted_name(node.value)) else ()
    return (node.id,) if isinstance(node, ast.Name) else ()


def _name(node: ast.expr) -> str:
    if not isinstance(node, ast.Name):
        raise _NotStraight
    return node.id
