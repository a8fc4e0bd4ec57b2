"""Reads the lines and the structs of a compiled file from its DWARF."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from hcclsim._cpp.compiler.preprocessed import is_users
from hcclsim._data.usage import UsageError, suggestion

Entry = Any  # one of pyelftools' debugging information entries
# A struct has a name, size, alignment and members, an array a length and an element, and a number
# a dtype. The form is JSON, so that the cache can keep it.
Layout = dict[str, Any]

# Debug information does not mark the headers of the system and the compiler. Not all of /usr
# counts, since a container often has its project in /usr/src.
_SYSTEM_HEADER = re.compile(
    r"(^|/sysroot)/usr/(local/|[\w-]+-gnu/)?include/|/include/c\+\+/|/lib(64)?/(gcc|clang|llvm)\b"
)
_STRUCTS = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
_ALIASES = ("DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type")
_LIBRARY_NAMESPACES = ("std", "__gnu_cxx", "hcclsim", "gert")
_HALVES = {"Float16<10>": "float16", "Float16<7>": "bfloat16"}
_ENCODINGS = {2: "bool_", 4: "float", 5: "int", 6: "int", 7: "uint", 8: "uint"}  # DW_ATE_*


@contextmanager
def _dwarf(binary: Path) -> Iterator[Any]:
    with binary.open("rb") as file:
        yield ELFFile(file).get_dwarf_info(relocate_dwarf_sections=False)  # It is linked.


def line_table(binary: Path) -> list[tuple[int, str, int]]:
    """Sorted rows of (start address, file, line). The file is empty outside the user's code."""
    rows = []
    with _dwarf(binary) as dwarf:
        for program in filter(None, map(dwarf.line_program_for_CU, dwarf.iter_CUs())):
            folders = [os.path.abspath(each) for each in (b"", *program["include_directory"])]
            paths = [os.path.join(folders[f.dir_index], f.name) for f in program["file_entry"]]
            files = [path if _is_users_source(path) else "" for path in map(os.fsdecode, paths)]
            is_first, is_dropped = True, False
            for state in (entry.state for entry in program.get_entries() if entry.state):
                # The linker keeps one copy of an inline function, and puts the others' lines at 0.
                is_dropped = state.address == 0 if is_first else is_dropped
                is_first = state.end_sequence
                if is_dropped:
                    continue
                is_code = state.line and not state.end_sequence
                rows.append((state.address, files[state.file - 1] if is_code else "", state.line))
    return sorted(rows, key=lambda row: (row[0], bool(row[1])))


def _is_users_source(path: str) -> bool:
    return is_users(path) and not _SYSTEM_HEADER.search(os.path.normpath(path))


def struct_layout(binary: Path, name: str) -> Layout:
    """`name` may leave out namespaces, if that is not ambiguous."""
    with _dwarf(binary) as dwarf:
        types: dict[str, Entry] = {}
        for unit in dwarf.iter_CUs():
            types = dict(_types_in(unit.get_top_DIE(), "")) | types
            if name in types:
                break
        return _layout(_find(types, name), name)


def agreed_layout(binary: Path, name: str) -> Layout:
    """That of a struct which every source that has it must define alike."""
    layouts: dict[str, Layout] = {}
    with _dwarf(binary) as dwarf:
        for unit in dwarf.iter_CUs():
            if entry := dict(_types_in(unit.get_top_DIE(), "")).get(name):
                layouts[_name(unit.get_top_DIE())] = _layout(entry, name)
    first, *others = layouts
    for other in others:
        if layouts[other] != layouts[first]:
            raise UsageError(
                f"{first} and {other} define the tiling {name} differently, but the operators of "
                "one project share their tilings' names; rename one of them"
            )
    return layouts[first]


def _types_in(scope: Entry, prefix: str) -> Iterator[tuple[str, Entry]]:
    for entry in scope.iter_children():
        name = _name(entry)
        if entry.tag == "DW_TAG_namespace" and name not in _LIBRARY_NAMESPACES:
            yield from _types_in(entry, f"{prefix}{name}::" if name else prefix)
        elif name and entry.tag in (*_STRUCTS, "DW_TAG_typedef") and _is_defined(entry):
            yield prefix + name, entry


def _find(types: dict[str, Entry], name: str) -> Entry:
    matches = [name] if name in types else [each for each in types if each.endswith(f"::{name}")]
    outer, _, inner = name.rpartition("::")
    if not matches and outer and "<" not in name:
        return _find(dict(_types_in(_find(types, outer), "")), inner)
    if len(matches) > 1:
        raise UsageError(f"{name} is ambiguous; name one of {', '.join(sorted(matches))}")
    found = _unaliased(types[matches[0]]) if matches else None
    if not (found and found.tag in _STRUCTS):
        known = (each.rpartition("::")[2] for each in types if each != name)
        raise UsageError(f"the C++ source has no struct {name}{suggestion(name, known)}")
    return found


def _name(entry: Entry) -> str:
    return os.fsdecode(_value(entry, "name", b""))


def _value(entry: Entry, attribute: str, default: Any = None) -> Any:
    found = entry.attributes.get(f"DW_AT_{attribute}")
    return found.value if found else default


def _is_defined(entry: Entry) -> bool:
    return not _value(entry, "declaration")


def _type_of(entry: Entry) -> Entry:
    return entry.get_DIE_from_attribute("DW_AT_type")


def _unaliased(entry: Entry) -> Entry:
    while entry.tag in _ALIASES and "DW_AT_type" in entry.attributes:
        entry = _type_of(entry)
    return entry


def _layout(declared: Entry, path: str) -> Layout:
    """`path` names the member that has this type, for an error."""
    entry = _unaliased(declared)
    name, size = _name(entry), _value(entry, "byte_size")
    if name in _HALVES:
        return {"dtype": _HALVES[name]}
    if entry.tag == "DW_TAG_pointer_type":
        return {"dtype": "uint64", "has_any_sign": True}
    if entry.tag == "DW_TAG_enumeration_type" and "DW_AT_type" in entry.attributes:
        return _layout(_type_of(entry), path) | {"has_any_sign": True}
    if entry.tag == "DW_TAG_base_type" and size <= 8 and _value(entry, "encoding") in _ENCODINGS:
        kind = _ENCODINGS[_value(entry, "encoding")]
        dtype = kind if kind == "bool_" else f"{kind}{8 * size}"
        return {"dtype": dtype, "has_any_sign": name in ("char", "bool")}
    if entry.tag == "DW_TAG_array_type":
        layout = _layout(_type_of(entry), path)
        for axis in reversed(list(entry.iter_children())):
            length = _value(axis, "count", _value(axis, "upper_bound", -1) + 1)
            layout = {"length": length, "element": layout}
        return layout
    if entry.tag in _STRUCTS and _is_defined(entry):
        return {
            "name": name or re.sub(r".*\W", "", _name(declared) or path),
            "size": size,
            "alignment": _value(entry, "alignment"),
            "members": list(_members(entry, path)),
        }
    raise UsageError(f"{path} has a type that a Struct cannot hold; pass bytes instead")


def _members(struct: Entry, path: str) -> Iterator[tuple[str, int, Layout]]:
    """Those of base classes and of unnamed unions count as the struct's own."""
    for entry in struct.iter_children():
        if entry.tag not in ("DW_TAG_member", "DW_TAG_inheritance") or not _is_defined(entry):
            continue
        name, offset = _name(entry), _value(entry, "data_member_location", 0)
        if _value(entry, "bit_size"):
            raise UsageError(f"{path}.{name} is a bit-field, which a Struct lacks; pass bytes")
        layout = _layout(_type_of(entry), f"{path}.{name}")
        if not name:
            yield from ((inner, offset + at, kind) for inner, at, kind in layout["members"])
        elif layout.get("length") != 0:
            yield name, offset, layout
