"""The structs of compiled C++, as `asc.Struct` classes."""

import copyreg
import json
import keyword
import re
from functools import cache
from pathlib import Path
from typing import Any

from hcclsim._cpp.compiler import cache as build_cache
from hcclsim._cpp.generate.records import TILING_STRUCTS
from hcclsim._data import dtypes
from hcclsim._data.dtypes import ArrayType
from hcclsim._data.structs import Field, Struct, size_and_alignment
from hcclsim._data.usage import UsageError

Layout = dict[str, Any]  # debug_info.py describes it.

# These keep their Python classes, so that the tilers of hcclsim.host can fill them.
_LIBRARY_STRUCTS = {each.__name__: each for each in TILING_STRUCTS}
_UNNAMED_SCOPE = re.compile(r"(\{anonymous\}|\(anonymous namespace\))::")
_LAYOUT_FILE = "layout.json"


class HostBytes(bytes):
    """A tiling that host code has copied in as bytes. Its program may have the kernel's struct."""

    program: Path

    def struct(self, name: str) -> type[Struct] | None:
        kind = find_struct(self.program, name)
        return kind if kind and kind.sizeof() <= len(self) else None


def name_in(signature: str) -> str:
    """The name of a struct, from what `struct_name` in the headers gives."""
    return _UNNAMED_SCOPE.sub("", signature.partition("T = ")[2].removesuffix("]"))


def layout_of(binary: Path, name: str, *, must_agree: bool = False) -> Layout:
    """With `must_agree`, sources that define the struct differently are refused."""
    layout = _recall(binary, name, must_agree)
    if "error" in layout:
        raise UsageError(layout["error"])
    return layout


def find_layout(binary: Path, name: str) -> Layout | None:
    """None for a struct that has no such layout, such as one that is local to a function."""
    layout = _recall(binary, name, False)
    return None if "error" in layout else layout


@cache
def find_struct(binary: Path, name: str) -> type[Struct] | None:
    layout = find_layout(binary, name)
    return struct_class(layout) if layout else None


@cache
def _recall(binary: Path, name: str, must_agree: bool) -> Layout:
    """Reading the debug information is slow, so ranks share the result."""
    if not binary.exists():
        return {"error": build_cache.DELETED}

    def read(folder: Path) -> None:
        from hcclsim._cpp.compiler.debug_info import agreed_layout, struct_layout

        try:
            layout = (agreed_layout if must_agree else struct_layout)(binary, name)
        except UsageError as error:
            layout = {"error": str(error)}
        (folder / _LAYOUT_FILE).write_text(json.dumps(layout))

    entry = build_cache.entry(build_cache.digest(binary.parts[-2:], name, must_agree), read)
    layout: Layout = json.loads((entry / _LAYOUT_FILE).read_text())
    return layout


def library_struct(layout: Layout) -> type[Struct] | None:
    known = _LIBRARY_STRUCTS.get(layout["name"])
    return known if known and known.sizeof() == layout["size"] else None


def struct_class(layout: Layout) -> type[Struct]:
    """Equal layouts give the same class, so one can be assigned to a member of another."""
    return library_struct(layout) or _struct_class(json.dumps(layout))


@cache
def _struct_class(layout_text: str) -> type[Struct]:
    layout = json.loads(layout_text)
    fields = [
        Field(_python_name(name), _kind(member), offset)
        for name, offset, member in layout["members"]
    ]
    alignment = layout["alignment"] or _alignment(fields, layout["size"])
    kind = Struct._with_layout(layout["name"], fields, layout["size"], alignment)
    # A rank may return an instance, and pickle cannot find such a class by its name.
    copyreg.pickle(kind, lambda struct: (_unpack, (layout_text, struct.pack())))
    return kind


def _unpack(layout_text: str, data: bytes) -> Struct:
    return _struct_class(layout_text).unpack(data)


def _python_name(member: str) -> str:
    return f"{member}_" if hasattr(Struct, member) or keyword.iskeyword(member) else member


def _kind(layout: Layout) -> Any:
    if "dtype" in layout:
        return getattr(dtypes, layout["dtype"])
    if "length" in layout:
        return ArrayType(_kind(layout["element"]), layout["length"])
    return struct_class(layout)


def _alignment(fields: list[Field], size: int) -> int:
    """That of the widest member, unless the offsets show a `#pragma pack`."""
    wanted = [(each.offset, size_and_alignment(each.kind, each.name)[1]) for each in fields]
    alignment = max((natural for _, natural in wanted), default=1)
    while size % alignment or any(at % min(natural, alignment) for at, natural in wanted):
        alignment //= 2
    return alignment
