"""The C++ enums, constants and structs, made from those of the Python API."""

import dataclasses
import functools
import re
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any

from hcclsim import asc, reg
from hcclsim._cpp.generate.functions import PLACEHOLDER
from hcclsim._cpp.generate.tags import Tag, Target
from hcclsim._cpp.graph_types import ELEMENT_TYPES, FORMAT_NUMBERS, TYPE_NAMES
from hcclsim._cpp.runtime.requests import member_numbers
from hcclsim._data.dtypes import ArrayType
from hcclsim._device.isa.c_rows import C_ENUMS
from hcclsim._device.isa.register.registers import Register
from hcclsim._device.isa.table.kinds import camel_case

INCLUDE = Path(__file__).parents[1] / "include"
_UNSCOPED = ("PipeID", "HcclDataType", "HcclReduceOp", "HcclServerType", "HcclCMDType")
_ALSO_GLOBAL = ("CubeFormat", "LayoutMode", "IterateOrder", "tiling::TCubeTiling")
_NUMBERS = (
    "HCCL_SUCCESS",
    "HCCL_FAILED",
    "INVALID_HANDLE_ID",
    "HCCL_MAX_HANDLE_ID",
    "HCCL_MAX_RANK_NUM",
)
_KERNEL_FORMATS = [
    f"FORMAT_{name}" for name in ("ND", "FRACTAL_NZ", "NCHW", "NHWC", "NC1HWC0", "FRACTAL_Z")
]
TILING_STRUCTS = asc.TCubeTiling, asc.Mc2InitTiling, asc.Mc2CcTiling
_RECORDS = [name for name in vars(asc) if name.endswith("Params") and "PadExt" not in name]
# These are the names that the vendor does not spell in plain camel case.
_SPELLINGS = {
    "^[mn]$|^k(?=[AB]$)|^[abc](?=Layout)|^b(?=atchNum)": lambda found: found[0].upper(),
    "(?<=K)[AB]$": lambda found: found[0].lower(),
    "L0[abc]": lambda found: found[0].upper(),
    "(?<=Cache)Ub": lambda found: "UB",
}
_GAPS = {"srcStride": "srcGap", "dstStride": "dstGap"}  # DataCopyParams has both spellings.


def headers() -> dict[str, str]:
    """The text of each generated header, by its path."""
    return {
        "hcclsim/generated_types.h": "\n".join(["#pragma once", *_types(), *_records(), ""]),
        "hcclsim/generated_functions.h": f"{PLACEHOLDER}\n",
    }


def _camel(name: str) -> str:
    spelt = camel_case(name)
    for pattern, replacement in _SPELLINGS.items():
        spelt = re.sub(pattern, replacement, spelt)
    return spelt


def enum_members(kind: type[Enum]) -> str:
    numbers = member_numbers(kind)
    return ", ".join(f"{name} = {numbers[each]}" for name, each in kind.__members__.items())


def _types() -> Iterator[str]:
    yield f"namespace hcclsim {{ enum class Tag : int64_t {{ {enum_members(Tag)} }};"
    yield f"enum class Target : int64_t {{ {enum_members(Target)} }};"
    yield "template <typename> inline constexpr const char* enum_name = nullptr;"
    yield from (f'inline constexpr char name_{name}[] = "{name}";' for name in _registers())
    yield "}"
    spellings = {}
    for kind in C_ENUMS:
        name = kind.__name__
        spellings[name] = f"hcclsim_{name}"
        yield f"enum hcclsim_{name} : int {{ {enum_members(kind)} }};"
    yield f"enum pipe_t : int {{ {enum_members(asc.PipeID)} }};"
    events = (name for name in vars(reg) if name.startswith("EVENT_ID"))
    yield f"enum event_t : int {{ {', '.join(events)} }};"
    spellings["PipeID"] = "pipe_t"
    yield "namespace AscendC {"
    for name in vars(asc):
        kind = getattr(asc, name)
        if isinstance(kind, type) and issubclass(kind, Enum) and name not in spellings:
            spellings[name] = f"AscendC::{name}"
            members = enum_members(kind)
            if kind is asc.TPosition:
                members += ", LCM = VECCALC"
            keyword = "enum" if name in _UNSCOPED else "enum class"
            yield f"{keyword} {name} : int {{ {members} }};"
    yield "enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };"
    yield "enum class CacheRwMode { READ = 1, WRITE, RW };"
    yield from (
        f"constexpr int32_t {n} = {getattr(asc, n)};" for n in (*_NUMBERS, "HCCL_GROUP_ID_0")
    )
    yield "namespace tiling {"
    for struct in TILING_STRUCTS:
        yield from declare_struct(struct)
    yield "}}"
    unset = ", ".join(f"{_camel(name)} = -1" for name in asc.TCubeTiling._fields)
    yield f"namespace hcclsim {{ struct UnsetCubeTiling {{ int32_t {unset}; }}; }}"
    yield from (f"#define {TYPE_NAMES[number]} {number}" for number in ELEMENT_TYPES)
    yield from (f"#define {name} {FORMAT_NUMBERS[name]}" for name in _KERNEL_FORMATS)
    for name in (*_ALSO_GLOBAL, "tiling::Mc2InitTiling", "tiling::Mc2CcTiling"):
        yield f"using AscendC::{name}; namespace AscendC {{ using ::{name.split(':')[-1]}; }}"
    for name, spelling in spellings.items():
        yield f'template <> inline constexpr const char* hcclsim::enum_name<{spelling}> = "{name}";'
        yield f"namespace hcclsim {{ using {name} = {spelling}; }}"
    yield from (f"constexpr auto DSB_{n} = AscendC::MemDsbT::{n};" for n in asc.MemDsbT.__members__)


def declare_struct(struct: Any, has_accessors: bool = False) -> Iterator[str]:
    """On the host, each number also has `set_` and `get_` methods, as in a tiling definition."""
    yield f"#pragma pack(push, {struct._alignment})\nstruct {struct.__name__} {{"
    for name, field in struct._fields.items():
        name, kind = _camel(name), field.kind
        if isinstance(kind, ArrayType):
            yield f"{kind.element.cpp} {name}[{kind.length}] = {{}};"
            continue
        yield f"{kind.cpp} {name} = 0;"
        if has_accessors:
            yield f"void set_{name}({kind.cpp} value) {{ {name} = value; }}"
            yield f"{kind.cpp} get_{name}() const {{ return {name}; }}"
    yield "};\n#pragma pack(pop)"


def _registers() -> list[str]:
    kinds = {name: getattr(reg, name) for name in vars(reg)}
    return [n for n, kind in kinds.items() if isinstance(kind, type) and issubclass(kind, Register)]


@functools.cache
def written_names() -> set[str]:
    """The names of the functions in the headers that are not generated."""
    written = "".join(path.read_text() for path in sorted(INCLUDE.rglob("*.h")))
    return set(re.findall(r"\w+(?=\()", written))


def _records() -> Iterator[str]:
    yield "namespace hcclsim { template <const char*> struct RegisterOf; }"
    for name in _registers():
        yield f"using {name} = hcclsim::RegisterOf<hcclsim::name_{getattr(reg, name).__name__}>;"
    yield "namespace AscendC {"
    for name in _RECORDS:
        yield from _record(name)
    yield "}"


def _record(name: str) -> Iterator[str]:
    """A parameter struct. Its fields are wide, so the model can report a value that overflows."""
    fields = {camel_case(f.name): int(f.default) for f in dataclasses.fields(getattr(asc, name))}  # type: ignore[arg-type]
    yield f"struct {name} {{"
    for field, default in fields.items():
        gap = name == "DataCopyParams" and _GAPS.get(field)
        member = f"int64_t {field} = {default};"
        yield f"union {{ {member} int64_t {gap}; }};" if gap else member
    # SumParams is an aggregate, so a list in braces may stop early.
    defaults = dict.fromkeys(fields, "")
    if name == "SumParams":
        defaults |= {n: f" = {fields[n]}" for n in fields if n != "outter"}
    parameters = ", ".join(f"int64_t {n}{default}" for n, default in defaults.items())
    yield f"constexpr {name}() {{}} constexpr {name}({parameters})"
    yield f": {', '.join(f'{n}({n})' for n in fields)} {{}} }};"
