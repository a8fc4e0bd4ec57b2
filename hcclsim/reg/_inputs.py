"""Finds all that a vector function's scalar code depends on, as the key of a plan.

That is possible if the function only computes with its arguments and with the outer names that it
reads, and all of those are numbers, pointers, types or instructions.
"""

import ast
from collections.abc import Hashable, Iterable, Iterator
from enum import Enum
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from hcclsim import asc
from hcclsim._data.dtypes import DataType
from hcclsim._device.isa.register.forms import forms_in_registers
from hcclsim._device.isa.register.registers import VECTOR_TYPES, Register, uint32
from hcclsim._device.isa.register.syntax import definition
from hcclsim._device.isa.table.instruction import TABLE, Instruction
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.machine.core import Core
from hcclsim.reg._straight import dotted_name

_PLAIN_NODES = (
    *(ast.Expr, ast.Assign, ast.AugAssign, ast.For, ast.If, ast.Pass, ast.Call, ast.Name),
    *(ast.Constant, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp),
    *(ast.Subscript, ast.Slice, ast.keyword),
    *(ast.operator, ast.unaryop, ast.boolop, ast.cmpop, ast.expr_context),
)
_PLAIN_ATTRIBUTES = "reinterpret_cast", "dtype", "sizeof"
_FUNCTIONS = range, min, max, int, float, uint32, asc.ceildiv, TABLE["asc_get_vf_len"]
# The ids of the objects that are their own keys. They live as long as the process, and each
# register instruction joins them at its first use, since its forms are made only then.
_own_keys = set(map(id, (None, *_FUNCTIONS, *Register.__subclasses__(), *VECTOR_TYPES.values())))


class _Unknown(Exception):
    """The function may depend on something that a key cannot hold."""


class Inputs:
    """Makes the key of each call of one vector function."""

    def __init__(self, function: FunctionType) -> None:
        self._function = function
        self._outer = _outer_names(function.__code__)
        self._defaults = *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()

    def key(self, core: Core, arguments: Iterable[object]) -> Hashable:
        """The values of the arguments and outer names, or None if more than those may matter."""
        function = self._function
        if self._outer is None:
            return None
        try:
            cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
            enclosing = {name: cell.cell_contents for name, cell in cells}
            outer = eval(self._outer, function.__globals__, enclosing)
            return self, *[
                each if type(each) is int or id(each) in _own_keys else _key(core, each)
                for each in (*arguments, *self._defaults, *outer)
            ]
        except (_Unknown, NameError, AttributeError, ValueError):  # A name may not be bound yet.
            return None


def _key(core: Core, value: Any) -> object:
    """A pointer's key names no core, so that one plan serves them all."""
    if isinstance(value, LocalTensor) and value._pointer and value._pointer.memory.owner is core:
        memory, offset, dtype, buffer = value._pointer
        bounds = buffer and (buffer.start, buffer.end, buffer.freed)
        return type(value), memory.space, offset, dtype, bounds, value._size
    if isinstance(value, Enum):
        return type(value), value._name_
    if type(value) in (float, bool, str) or isinstance(value, np.generic):
        return type(value), repr(value)  # 0.0 equals -0.0, but gives other results.
    if isinstance(value, DataType):
        return value
    if isinstance(value, Instruction) and forms_in_registers(value.name):
        _own_keys.add(id(value))
        return value
    raise _Unknown


def _outer_names(code: CodeType) -> CodeType | None:
    """An expression for the values of the outer names, such as `(TILE, reg.asc_add)`."""
    function = definition(code, code.co_filename)
    if not isinstance(function, ast.FunctionDef):
        return None
    try:
        names = {name: None for each in function.body for name in _reads(each, code.co_varnames)}
    except _Unknown:
        return None
    return compile(f"({''.join(f'{name}, ' for name in names)})", __file__, "eval")


def _reads(node: ast.AST, local_names: tuple[str, ...]) -> Iterator[str]:
    """The outer names in a statement. One that may have a side effect raises `_Unknown`."""
    if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        raise _Unknown
    if (path := dotted_name(node)) and path[0] not in local_names:
        yield ".".join(path)
    elif isinstance(node, ast.Attribute) and node.attr in _PLAIN_ATTRIBUTES:
        yield from _reads(node.value, local_names)
    elif isinstance(node, _PLAIN_NODES):
        for child in ast.iter_child_nodes(node):
            yield from _reads(child, local_names)
    else:
        raise _Unknown
