"""Kinds of parameter: their types in Python and in C++, and the checks of their arguments."""

import dataclasses
import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from operator import attrgetter
from types import NoneType
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import numpy as np

from hcclsim._data.cpp_types import field_name
from hcclsim._data.dtypes import DataType, data_type
from hcclsim._data.structs import Struct
from hcclsim._data.usage import UsageError, describe, instance, integer, member, number
from hcclsim._device.machine.call import Call

REQUIRED = inspect.Parameter.empty
# A check takes the call, a parameter's name and its argument. It returns what the body is to get.
Check = Callable[[Call, str, Any], Any]


def same(value: Any) -> Any:
    return value


@dataclass(frozen=True, eq=False)
class Kind:
    """The type of a parameter. In the C++ texts, `{}` stands for the parameter's name."""

    classes: tuple[type, ...]  # Arguments of these types choose a form that has this kind.
    python: str  # The annotation in the stubs.
    cpp: str = ""  # The type in C++, or "" if the C++ function leaves the parameter out.
    check: Check | None = None
    trusted: tuple[type, ...] = ()  # Arguments of exactly these types need no check.
    passed: str = "{}"  # How the C++ function hands it to the model.
    deduces: tuple[str, ...] = ()  # The template arguments that it determines.
    # These two are for instructions that are decoded once.
    key: Callable[[Any], Any] = same  # All of an argument that a plan may depend on.
    operand: Callable[[Any], Any] | None = None  # What the plan gets of it each time it runs.


class Parameter(NamedTuple):
    name: str
    kind: Kind
    default: Any = REQUIRED
    is_keyword_only: bool = False


def whole(low: int | None = None, high: int | None = None) -> Kind:
    """An integer. C++ passes 64 bits, so that a value which overflows its field is reported."""

    def check(call: Call, name: str, given: Any) -> int:
        return integer(given, f"{call.name}'s {name}", low, high)

    trusted = (int,) if low is None and high is None else ()
    return Kind((int, np.integer), "int", "int64_t", check, trusted)


def _flag_id(call: Call, name: str, given: Any) -> int:
    """Refuse enums. Pipes and events are integers too, so swapped arguments would pass."""
    if isinstance(given, Enum):
        raise UsageError(f"{call.name}'s id is {describe(given)}; check the order of the arguments")
    return integer(given, f"{call.name}'s id")


def _flag(call: Call, name: str, given: Any) -> bool:
    """Take only numbers. Any object is true or false, so a misplaced tensor would pass."""
    return given is not None and bool(number(given, f"{call.name}'s {name}"))


def _described(check: Callable[..., Any], *fixed: Any) -> Check:
    """Make a `Check` of a function from `usage`, whose last argument names what is checked."""
    return lambda call, name, given: check(given, *fixed, f"{call.name}'s {name}")


ANYTHING = Kind((object,), "Any")
INTEGER = whole()
COUNT = whole(0)
FLAG = Kind((bool, np.bool_), "bool", "bool", _flag, (bool,))
NOTHING = Kind((NoneType,), "None", passed="nullptr")
# C++ passes a scalar with its own type, and the instruction converts it as a C cast would.
SCALAR = Kind(
    (float, int, np.number, np.bool_),
    "float",
    "hcclsim::Scalar",
    _described(number),
    (float, int),
    key=type,
    operand=same,
)
DATA_TYPE = Kind(
    (DataType,), "DataType", "", _described(data_type), (DataType,), "hcclsim::type_of<{}>()"
)

Count = Annotated[int, COUNT]
FlagId = Annotated[int, replace(INTEGER, check=_flag_id)]


def optional(kind: Kind) -> Kind:
    """The same kind, which also takes None."""
    check = kind.check
    return replace(
        kind,
        classes=(*kind.classes, NoneType),
        python=f"{kind.python} | None",
        check=check and (lambda call, name, x: None if x is None else check(call, name, x)),
    )


def struct(params: Any) -> Kind:
    """A parameter struct, such as DataCopyParams. Python has it as a dataclass."""
    name, fields = params.__name__, [each.name for each in dataclasses.fields(params)]
    check, passed = _described(instance, params), _made_of(params, "{}")
    return Kind((params,), name, f"const {name}&", check, passed=passed, key=attrgetter(*fields))


def _made_of(kind: Any, variable: str) -> str:
    """The values that C++ passes for a variable. A struct is followed by its fields."""
    if kind is DataType or not dataclasses.is_dataclass(kind):
        return variable
    assert isinstance(kind, type)
    fields = dataclasses.fields(kind)
    members = (_made_of(f.type, f"{variable}.{field_name(kind, f.name)}") for f in fields)
    return ", ".join([f'hcclsim::made_of("{kind.__name__}", {len(fields)})', *members])


def tiling(kind: type[Struct]) -> Kind:
    """A tiling struct, such as SoftMaxTiling."""
    name = kind.__name__
    passed = f'hcclsim::Value(hcclsim::Tag::STRUCT, &{{}}, "{name}")'
    cpp, check = f"const tiling::{name}&", _described(instance, kind)
    return Kind((kind,), name, cpp, check, passed=passed, key=bytes)


@cache
def kind_of(annotation: Any) -> Kind:
    """The kind that a parameter's annotation stands for.

    An annotation that stands for none gives `ANYTHING`, and the body must check the argument.
    """
    members = get_args(annotation)
    if get_origin(annotation) is Annotated:
        kind: Kind = members[1]
        return kind
    if len(members) == 2 and members[1] is NoneType:
        return optional(kind_of(members[0]))
    plain = {int: INTEGER, bool: FLAG, float: SCALAR, DataType: DATA_TYPE, NoneType: NOTHING}
    if annotation in plain:
        return plain[annotation]
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        name, check = annotation.__name__, _described(member, annotation)
        return Kind((annotation,), name, f"hcclsim::{name}", check, (annotation,))
    if isinstance(annotation, type) and Struct in annotation.__bases__:
        return tiling(annotation)
    if dataclasses.is_dataclass(annotation):
        return struct(annotation)
    return ANYTHING
