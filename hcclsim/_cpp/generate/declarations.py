"""The C++ enums, constants and structs, made from those of the Python API."""

import functools
import re
from collections.abc import Iterator
from enum import Enum
from pathlib import Path

from hcclsim import asc, reg
from hcclsim._cpp.generate import records
from hcclsim._cpp.generate.functions import PLACEHOLDER
from hcclsim._cpp.generate.micro_api import micro_api_header
from hcclsim._cpp.generate.on_demand import if_named
from hcclsim._cpp.generate.tags import Tag, Target
from hcclsim._cpp.graph_types import ELEMENT_TYPES, FORMAT_NUMBERS, TYPE_NAMES
from hcclsim._cpp.runtime.requests import member_numbers
from hcclsim._data.cpp_types import enum_style, field_name
from hcclsim._device.isa.c_rows import C_ENUMS
from hcclsim._device.isa.register.registers import Register

INCLUDE = Path(__file__).parents[1] / "include"
TILINGS_PLACEHOLDER = "__generated_tilings__"  # in tiling.h
_ALSO_GLOBAL = ("CubeFormat", "LayoutMode", "IterateOrder")
_KERNEL_FORMATS = [
    f"FORMAT_{name}" for name in ("ND", "FRACTAL_NZ", "NCHW", "NHWC", "NC1HWC0", "FRACTAL_Z")
]
# By their C++ names, of which an enum that the vendor has renamed has two.
ENUMS = {
    name: kind
    for name, kind in vars(asc).items()
    if isinstance(kind, type) and issubclass(kind, Enum) and kind is not asc.PipeID
}


def headers() -> dict[str, str]:
    """The text of each generated header, by its path."""
    types = [*_tags(), *_enums(), *_constants(), *_tiling_structs(), *_registers(), *_records()]
    return {
        "hcclsim/generated_types.h": "\n".join(["#pragma once", *types, ""]),
        "hcclsim/generated_functions.h": f"{PLACEHOLDER}\n",
        "hcclsim/generated_micro_api.h": micro_api_header(),
    }


def enum_members(kind: type[Enum]) -> str:
    numbers = member_numbers(kind)
    return ", ".join(f"{name} = {numbers[each]}" for name, each in kind.__members__.items())


def declare_enum(name: str) -> str:
    kind = ENUMS[name]
    if name != kind.__name__:
        return f"using {name} = {kind.__name__};"
    base, is_scoped = enum_style(kind)
    # A TQueConfig marks its unused consumers with MAX, which is no position.
    members = enum_members(kind) + (", MAX = 16" if kind is asc.TPosition else "")
    keyword = "enum class" if is_scoped else "enum"
    return f"{keyword} {name} : {base} {{ {members} }};"


@functools.cache
def written_names() -> set[str]:
    """The names of the functions in the headers that are not generated."""
    written = "".join(path.read_text() for path in sorted(INCLUDE.rglob("*.h")))
    return set(re.findall(r"\w+(?=\()", written))


def _tags() -> Iterator[str]:
    yield f"namespace hcclsim {{ enum class Tag : int64_t {{ {enum_members(Tag)} }};"
    yield f"enum class Target : int64_t {{ {enum_members(Target)} }}; }}"


def _enums() -> Iterator[str]:
    spellings = {}  # The C++ name of each enum, by its Python name.
    for c_enum in C_ENUMS:
        name = c_enum.__name__
        spellings[name] = f"hcclsim_{name}"
        yield f"enum hcclsim_{name} : int {{ {enum_members(c_enum)} }};"
    spellings["PipeID"] = "pipe_t"
    yield f"enum pipe_t : int {{ {enum_members(asc.PipeID)} }};"
    events = (name for name in vars(reg) if name.startswith("EVENT_ID"))
    yield f"enum event_t : int {{ {', '.join(events)} }};"

    yield "namespace AscendC {"
    # An enum's other name is an alias, so it comes after the enum.
    for name in sorted(ENUMS, key=lambda name: name != ENUMS[name].__name__):
        spellings[ENUMS[name].__name__] = f"AscendC::{ENUMS[name].__name__}"
        yield declare_enum(name)
    yield "enum class CacheRwMode { READ = 1, WRITE, RW }; }"
    for name in _ALSO_GLOBAL:
        yield f"using AscendC::{name}; namespace AscendC {{ using ::{name}; }}"

    # A member crosses to the model as its number and its enum's Python name.
    yield "namespace hcclsim {"
    yield "template <typename> inline constexpr const char* enum_name = nullptr; }"
    for name, spelling in spellings.items():
        yield f'template <> inline constexpr const char* hcclsim::enum_name<{spelling}> = "{name}";'
        yield f"namespace hcclsim {{ using {name} = {spelling}; }}"


def _constants() -> Iterator[str]:
    yield "namespace AscendC {"
    for name, value in vars(asc).items():
        if type(value) is int and name.isupper():
            yield f"constexpr {'int32_t' if value < 2**31 else 'uint64_t'} {name} = {value};"
    yield "}"
    yield from (f"constexpr auto DSB_{n} = AscendC::MemDsbT::{n};" for n in asc.MemDsbT.__members__)
    yield from (f"#define {TYPE_NAMES[number]} {number}" for number in ELEMENT_TYPES)
    yield from (f"#define {name} {FORMAT_NUMBERS[name]}" for name in _KERNEL_FORMATS)


def _tiling_structs() -> Iterator[str]:
    for struct in records.TILING_STRUCTS:
        name = struct.__name__
        using = f"using AscendC::tiling::{name}; namespace AscendC {{ using ::{name}; }}"
        yield from records.tiling_section(struct, using)
    cube_fields = (field_name(asc.TCubeTiling, name) for name in asc.TCubeTiling._fields)
    unset = ", ".join(f"{name} = -1" for name in cube_fields)
    yield f"namespace hcclsim {{ struct UnsetCubeTiling {{ int32_t {unset}; }}; }}"


def _registers() -> Iterator[str]:
    """A register type has its name as a template argument, and so tells the model what it is."""
    kinds = {
        name: kind
        for name, kind in vars(reg).items()
        if isinstance(kind, type) and issubclass(kind, Register)
    }
    yield "namespace hcclsim { template <const char*> struct RegisterOf;"
    yield from (f'inline constexpr char name_{name}[] = "{name}";' for name in kinds)
    yield "}"
    for name, kind in kinds.items():
        yield f"using {name} = hcclsim::RegisterOf<hcclsim::name_{kind.__name__}>;"


def _records() -> Iterator[str]:
    yield "namespace AscendC {"
    for kind in records.PARAMETER_STRUCTS:
        names = records.names_of(kind)
        aliases = [f"using {name} = {kind.__name__};" for name in names if name != kind.__name__]
        yield if_named(names, " ".join([*records.declare_parameters(kind), *aliases]))
    yield "}"
