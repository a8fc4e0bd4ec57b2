"""The C++ structs of the API: parameter structs from dataclasses, and tilings from Structs."""

import dataclasses
from collections.abc import Iterator
from enum import Enum
from typing import Any, get_type_hints

from hcclsim import asc
from hcclsim._cpp.generate.on_demand import if_named
from hcclsim._data.cpp_types import field_name, struct_style
from hcclsim._data.dtypes import ArrayType

# Integers are wide, so that the model can report a value that overflows its field.
_FIELD_TYPES = {int: "int64_t", bool: "bool", float: "float"}


def _holds_struct(kind: type) -> bool:
    return any(map(dataclasses.is_dataclass, getattr(kind, "__annotations__", {}).values()))


_CLASSES = dict.fromkeys(each for each in vars(asc).values() if isinstance(each, type))
TILING_STRUCTS: list[Any] = [each for each in _CLASSES if asc.Struct in each.__bases__]
# One that holds another struct comes after it.
PARAMETER_STRUCTS = [
    each
    for each in sorted(_CLASSES, key=_holds_struct)
    if dataclasses.is_dataclass(each)
    and not struct_style(each).is_written_by_hand
    and each not in (asc.DataType, asc.DataCopyPadExtParams)
    and each not in (asc.HcclServerConfig, asc.MatmulConfig, asc.MatmulType)
]


def names_of(kind: type) -> list[str]:
    """A struct that the vendor has renamed has two."""
    return [name for name, each in vars(asc).items() if each is kind]


def tiling_section(struct: Any, aliases: str, has_accessors: bool = False) -> Iterator[str]:
    """One of the library's tilings with its other names, for the sources that name it."""
    code = " ".join(_declare_tiling(struct, has_accessors))
    yield f"#pragma pack(push, {struct._alignment})"
    yield if_named([struct.__name__], f"namespace AscendC::tiling {{ {code} }} {aliases}")
    yield "#pragma pack(pop)"


def _declare_tiling(struct: Any, has_accessors: bool) -> Iterator[str]:
    """On the host, it has the methods of a tiling definition, such as `set_` and `get_`."""
    base = f" : hcclsim::TilingMethods<{struct.__name__}>" if has_accessors else ""
    yield f"struct {struct.__name__}{base} {{"
    for name, field in struct._fields.items():
        name, kind = field_name(struct, name), field.kind
        if isinstance(kind, ArrayType):
            yield f"{kind.element.cpp} {name}[{kind.length}] = {{}};"
            continue
        yield f"{kind.cpp} {name} = 0;"
        if has_accessors:
            yield f"void set_{name}({kind.cpp} value) {{ {name} = value; }}"
            yield f"{kind.cpp} get_{name}() const {{ return {name}; }}"
    yield "};"


def literal(value: Any) -> str:
    """A default, in C++."""
    if isinstance(value, Enum):
        return f"{type(value).__name__}::{value.name}"
    if dataclasses.is_dataclass(value):
        members = ", ".join(map(literal, vars(value).values()))
        return f"{type(value).__name__}{{{members}}}"
    return repr(value) if isinstance(value, float) else str(int(value))


def declare_parameters(kind: Any) -> Iterator[str]:
    name, hints = kind.__name__, get_type_hints(kind)
    style = struct_style(kind)
    fields = [each.name for each in dataclasses.fields(kind)]
    defaults = vars(kind())
    names = [field_name(kind, each) for each in fields]
    parameters = []
    yield f"struct {name} {{"
    for at, (field, spelt) in enumerate(zip(fields, names, strict=True)):
        its_type = _FIELD_TYPES.get(hints[field]) or hints[field].__name__
        member = f"{its_type} {spelt} = {literal(defaults[field])}"
        synonym = style.synonyms.get(field)
        yield f"union {{ {member}; {its_type} {synonym}; }};" if synonym else f"{member};"
        is_optional = style.required is not None and at >= style.required
        parameters.append(member if is_optional else f"{its_type} {spelt}")
    if not style.is_aggregate:
        yield f"constexpr {name}() {{}}" if style.required != 0 else ""
        initialisers = ", ".join(f"{each}({each})" for each in names)
        yield f"constexpr {name}({', '.join(parameters)}) : {initialisers} {{}}"
    yield f"{style.members} }};"
