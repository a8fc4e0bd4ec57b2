"""Tells from a loop's syntax tree whether its iterations differ only in their addresses.

Such a body only calls instructions and names their results. It carries no name from one iteration
to the next, and uses its counter only in sums and in products with constants.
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
_NO_INTEGER = ("",)  # a term that no name can satisfy


class _NotStraight(Exception):
    pass


class _Conditions(NamedTuple):
    """What the names must turn out to be when the loop runs."""

    callees: set[Path]
    terms: set[Path]  # the operands of sums and products with the counter


def is_straight(frame: FrameType) -> bool:
    """Whether the loop that `frame` is about to enter can be batched."""
    conditions = _conditions(frame.f_code, frame.f_code.co_filename, frame.f_lasti)
    if not conditions:
        return False
    own = frame.f_locals

    def value(path: Path) -> Any:
        found = own[path[0]] if path[0] in own else frame.f_globals.get(path[0])
        for name in path[1:]:
            found = getattr(found, name, None)
        return found

    return all(
        isinstance(callee, Instruction) or (type(callee) is type and issubclass(callee, Register))
        for callee in map(value, conditions.callees)
    ) and all(isinstance(term, int | LocalTensor) for term in map(value, conditions.terms))


@cache
def _conditions(code: CodeType, filename: str, offset: int) -> _Conditions | None:
    line = next(at for start, end, at in code.co_lines() if start <= offset < end)
    for loop in ast.walk(definition(code, filename) or ast.Pass()):
        if isinstance(loop, ast.For) and loop.iter.lineno == line:
            try:
                return _Body(loop).conditions
            except _NotStraight:
                break
    return None


class _Body:
    def __init__(self, loop: ast.For) -> None:
        if not (isinstance(loop.iter, ast.Call) and dotted_name(loop.iter.func) == ("range",)):
            raise _NotStraight
        self.conditions = _Conditions(set(), set())
        self._varying = {_name(loop.target)}
        # The terms of each local name.
        self._made: dict[str, set[Path]] = {_name(loop.target): set()}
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
                    self._assign({name: self._read(value)})
                case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
                    pairs = zip(names, values, strict=True)
                    self._assign({_name(name): self._read(value) for name, value in pairs})
                case _:
                    raise _NotStraight

    def _assign(self, results: dict[str, tuple[bool, set[Path]]]) -> None:
        for name, (varies, terms) in results.items():
            self._made[name] = terms
            (self._varying.add if varies else self._varying.discard)(name)

    def _read(self, node: ast.expr) -> tuple[bool, set[Path]]:
        """Whether its value follows the counter, and the outer names that it is computed from."""
        match node:
            case ast.Constant(value):
                return False, set() if isinstance(value, int) else {_NO_INTEGER}
            case ast.Name(name) if name in self._made:
                return name in self._varying, self._made[name]
            case ast.Name() | ast.Attribute():
                path = self._outer(node)
                if path[-1] == "value":  # Instructions change a uint32's value.
                    raise _NotStraight
                return False, {path}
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
                return False, {_NO_INTEGER}
        raise _NotStraight

    def _combine(
        self, left: ast.expr, operator: ast.operator, right: ast.expr
    ) -> tuple[bool, set[Path]]:
        (one, its_terms), (other, terms) = self._read(left), self._read(right)
        is_linear = isinstance(operator, ast.Add | ast.Sub) or (
            isinstance(operator, ast.Mult) and not (one and other)
        )
        if one or other:
            if not is_linear:
                raise _NotStraight
            self.conditions.terms.update(terms, its_terms)
        return one or other, terms | its_terms

    def _outer(self, node: ast.expr) -> Path:
        path = dotted_name(node)
        if not path or path[0] in self._assigned:
            raise _NotStraight
        return path


def dotted_name(node: ast.AST) -> Path:
    if isinstance(node, ast.Attribute):
        return (*base, node.attr) if (base := dotted_name(node.value)) else ()
    return (node.id,) if isinstance(node, ast.Name) else ()


def _name(node: ast.expr) -> str:
    if not isinstance(node, ast.Name):
        raise _NotStraight
    return node.id
