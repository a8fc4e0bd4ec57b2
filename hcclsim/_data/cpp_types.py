"""How the Python API's structs and enums are declared in C++, where that is not the usual way."""

from collections.abc import Callable, Mapping
from enum import Enum
from typing import NamedTuple, TypeVar

E = TypeVar("E", bound=type[Enum])


class CppStruct(NamedTuple):
    """A parameter dataclass or a Struct has one as its `_cpp`, without an annotation."""

    spellings: Mapping[str, str] = {}  # The fields whose C++ names are not plain camel case.
    synonyms: Mapping[str, str] = {}  # A second C++ name for a field.
    required: int | None = None  # How many fields its constructor needs, if not all.
    is_aggregate: bool = False  # It has no constructor, so it takes designated initialisers.
    members: str = ""  # Further constructors and methods, in C++.
    is_written_by_hand: bool = False  # A header declares it, as it must a template.


class CppEnum(NamedTuple):
    base: str = "uint8_t"
    is_scoped: bool = True


_USUAL_STRUCT, _USUAL_ENUM = CppStruct(), CppEnum()
_ENUMS: dict[type[Enum], CppEnum] = {}


def struct_style(kind: type) -> CppStruct:
    return getattr(kind, "_cpp", _USUAL_STRUCT)


def cpp_enum(base: str = "int", is_scoped: bool = True) -> Callable[[E], E]:
    """Marks an enum that is not a scoped one of one byte, as most of the vendor's are."""

    def decorate(kind: E) -> E:
        _ENUMS[kind] = CppEnum(base, is_scoped)
        return kind

    return decorate


def enum_style(kind: type[Enum]) -> CppEnum:
    return _ENUMS.get(kind, _USUAL_ENUM)


def camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in others)


def field_name(kind: type, name: str) -> str:
    return struct_style(kind).spellings.get(name) or camel_case(name)
