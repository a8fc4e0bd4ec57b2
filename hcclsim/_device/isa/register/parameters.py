"""The parameters of register instructions, with their types in Python and in C++."""

from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from hcclsim._data.dtypes import DataType
from hcclsim._device.isa.register.registers import (
    Register,
    addr_reg,
    uint32,
    vector_bool,
    vector_of,
)
from hcclsim._device.isa.table.kinds import Kind, Parameter, kind_of
from hcclsim._device.isa.tensors import LocalTensor

Holds = DataType | type[Register]  # A type of lanes stands for the vector that has them.
_BY_REFERENCE = "hcclsim::by_reference({})"


@dataclass(frozen=True, eq=False)
class Variable(Kind):
    """A pointer or a count that the call changes."""


def register_class(holds: Holds) -> type[Register]:
    return vector_of(holds) if isinstance(holds, DataType) else holds


def register_kind(holds: Holds, cpp: str = "{}") -> Kind:
    """`cpp` is the type in C++, with {} for the register's own."""
    kind = register_class(holds)
    return Kind((kind,), kind.__name__, cpp.format(kind.__name__))


def source(holds: Holds, name: str = "src") -> Parameter:
    return Parameter(name, register_kind(holds, "const {}&"))


def destination(holds: Holds, name: str = "dst") -> Parameter:
    return Parameter(name, register_kind(holds, "{}&"))


def _pointer(name: str, qualifier: str, dtype: DataType | None, moves: bool) -> Parameter:
    """With a `dtype` of None, it may point to any type. If it `moves`, C++ takes a reference."""
    element, deduces = (dtype.cpp, ()) if dtype else ("T", ("T",))
    if moves:
        kind: Kind = Variable((LocalTensor,), "LocalTensor", f"{element}*&", passed=_BY_REFERENCE)
    else:
        kind = Kind((LocalTensor,), "LocalTensor", f"{qualifier}{element}*")
    return Parameter(name, replace(kind, deduces=deduces))


def loaded_from(dtype: DataType | None, moves: bool = False) -> Parameter:
    return _pointer("src", "const ", dtype, moves)


def stored_to(dtype: DataType | None, moves: bool = False) -> Parameter:
    return _pointer("dst", "", dtype, moves)


_INTEGER = Kind((int, np.integer, uint32), "int", "int64_t")


def integer_parameter(name: str) -> Parameter:
    return Parameter(name, _INTEGER)


# It repeats the counter of a loop, so it does not keep that loop from running as a batch.
INDEX = Parameter("index", replace(_INTEGER))


def member(name: str, enum: type[Enum]) -> Parameter:
    return Parameter(name, replace(kind_of(enum), check=None))


MASK = source(vector_bool, "mask")
ADDR_REG = source(addr_reg, "offset")
OFFSET, COUNT = integer_parameter("offset"), integer_parameter("count")
NUMBER = Parameter("value", Kind((float, int, np.generic), "float", "hcclsim::Scalar"))
REMAINING = Parameter("count", Variable((uint32,), "uint32", "uint32_t&", passed=_BY_REFERENCE))
