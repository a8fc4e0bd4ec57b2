"""The C++ side of the size and tiling functions: their declarations, and serving their calls."""

import dataclasses
import inspect
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from typing import Any, NamedTuple

from hcclsim import host
from hcclsim._cpp.generate.records import literal
from hcclsim._cpp.graph_types import ELEMENT_TYPES, type_name
from hcclsim._data.cpp_types import field_name
from hcclsim._data.dtypes import DataType
from hcclsim._data.structs import Struct
from hcclsim._data.usage import NotModelled, member
from hcclsim.host._functions import HOST_FUNCTIONS, HostFunction, Shape


class _Passing(NamedTuple):
    """How a parameter crosses. In the C++ texts, `{}` stands for its name."""

    cpp: str
    sent: str
    receive: Callable[[Any], Any]


def data_type(number: int) -> DataType:
    if number not in ELEMENT_TYPES:
        raise NotModelled(f"hcclsim does not model tiling for {type_name(number)}")
    return ELEMENT_TYPES[number]


_PLAIN: dict[Any, _Passing] = {
    int: _Passing("int64_t", "{}", int),
    bool: _Passing("bool", "{}", bool),
    float: _Passing("double", "{}", float),
    Shape: _Passing("const ge::Shape&", "{}.GetDims()", tuple),
    DataType: _Passing("ge::DataType", "{}", data_type),
    host.PlatformInfo: _Passing(
        "const platform_ascendc::PlatformAscendC&", "0", lambda _: host.get_ascendc_platform()
    ),
}


def _passing(kind: Any) -> _Passing:
    if kind in _PLAIN:
        return _PLAIN[kind]
    name = kind.__name__
    if issubclass(kind, Enum):
        return _Passing(name, "{}", lambda value: member(value, kind, "the argument"))
    if issubclass(kind, Struct):
        return _Passing(f"tiling::{name}&", "hcclsim::bytes_of({})", kind.unpack)
    fields = {each.name: _passing(each.type) for each in dataclasses.fields(kind)}
    sent = ", ".join(f"{{}}.{field_name(kind, each)}" for each in fields)

    def receive(values: Sequence[Any]) -> Any:
        pairs = zip(fields.items(), values, strict=True)
        return kind(**{field: passing.receive(value) for (field, passing), value in pairs})

    return _Passing(f"const {name}&", f"hcclsim::Items{{{sent}}}", receive)


def _parameters(row: HostFunction) -> list[inspect.Parameter]:
    return list(inspect.signature(row.body).parameters.values())


def declaration(number: int) -> Iterator[str]:
    """The model replies with the function's result, and then the bytes of each tiling."""
    row = HOST_FUNCTIONS[number]
    declared: list[str] = []
    sent, tilings = [], []
    outputs = [f"uint32_t& {each}" for each in row.outputs]
    for each in _parameters(row):
        passing = _passing(each.annotation)
        if each.name == row.outputs_before:
            declared, outputs = declared + outputs, []
        has_default = each.default is not each.empty and not outputs
        default = f" = {literal(each.default)}" if has_default else ""
        name = each.name if "{}" in passing.sent else ""  # The model knows the platform already.
        declared.append(f"{passing.cpp} {name}{default}")
        sent.append(passing.sent.replace("{}", each.name))
        if passing.cpp.startswith("tiling::"):
            tilings.append(each.name)
    everything = ", ".join([*declared, *outputs, "hcclsim::Here here = {}"])
    yield f"inline {row.returns} {row.name}({everything}) {{"
    arguments = ", ".join([str(number), *sent])
    yield f'hcclsim::Item reply = hcclsim::call("call_function", here, {{{arguments}}});'
    yield from (f"hcclsim::assign({name}, reply[{at}]);" for at, name in enumerate(tilings, 1))
    result = "reply[0].number"
    if row.outputs:
        result = "reply[0].kind != hcclsim::Item::NONE"
        stores = (f"{name} = reply[0][{at}].number;" for at, name in enumerate(row.outputs))
        yield f"if ({result}) {{ {' '.join(stores)} }}"
    yield "}" if row.returns == "void" else f"return {result}; }}"


def call_function(number: int, *sent: Any) -> list[Any]:
    row = HOST_FUNCTIONS[number]
    pairs = zip(_parameters(row), sent, strict=True)
    arguments = [_passing(each.annotation).receive(value) for each, value in pairs]
    result = row.body(*arguments)
    return [result, *(each.pack() for each in arguments if isinstance(each, Struct))]
