"""Compares a Struct argument with the C++ struct as which the kernel reads it."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from hcclsim._cpp.compiler.build_request import letters_of
from hcclsim._cpp.structs import HostBytes, Layout, find_layout, find_struct, struct_class
from hcclsim._data.dtypes import ArrayType, DataType
from hcclsim._data.structs import Struct, size_and_alignment
from hcclsim._diagnostics.findings import Findings
from hcclsim._diagnostics.source import here
from hcclsim._rules.operator import STRUCT_MISMATCH
from hcclsim._rules.rule import Severity


class _Number(NamedTuple):
    """A member that is a number, or one element of an array of them."""

    path: str
    offset: int
    dtype: DataType

    @property
    def name(self) -> str:
        return letters_of(self.path.rpartition(".")[2])

    @property
    def is_filler(self) -> bool:
        """An array of bytes may stand for anything."""
        return self.dtype.bits == 8 and self.path.endswith("]")


def check_struct(
    findings: Findings, label: str, given: Struct | HostBytes, binary: Path, name: str
) -> None:
    kind = given.struct(name) if isinstance(given, HostBytes) else type(given)
    if kind and (found := _first_difference(kind, binary, name)):
        difference, severity = found
        findings.report(
            STRUCT_MISMATCH,
            f"{label} does not match the kernel's struct '{name}': {difference}",
            [(here(), "")],
            f'declare both alike, or take the class from kernel.struct("{name}")',
            severity=severity,
        )


def first_member_past(size: int, binary: Path, name: str) -> str | None:
    """The first member of a C++ struct that a tiling of `size` bytes does not hold whole."""
    kind = find_struct(binary, name)
    numbers = _numbers(kind) if kind else ()
    return next((each.path for each in numbers if each.offset + each.dtype.sizeof() > size), None)


@lru_cache(maxsize=256)
def _first_difference(given: type[Struct], binary: Path, name: str) -> tuple[str, Severity] | None:
    layout = find_layout(binary, name)
    if layout is None or (expected := struct_class(layout)) is given:
        return None
    passed, declared = list(_numbers(given)), list(_numbers(expected))
    pairs = list(_pairs(passed, declared))
    retyped = next((pair for pair in pairs if not _is_alike(*pair)), None)
    # A member of another size moves all later ones, so only the first difference is the cause.
    if difference := _misplaced(passed, declared, retyped[0].offset if retyped else given.sizeof()):
        return difference, "error"
    if retyped:
        return _other_type(*retyped), "error"
    # The same bits mean the same, until a value is negative or very large.
    either_sign = set(_offsets_of_any_sign(layout))
    for own, other in pairs:
        if own.dtype is not other.dtype and other.offset not in either_sign:
            return _other_type(own, other), "warning"
    return None


def _numbers(kind: Any, path: str = "", offset: int = 0) -> Iterator[_Number]:
    if isinstance(kind, DataType):
        yield _Number(path, offset, kind)
    elif isinstance(kind, ArrayType):
        step = size_and_alignment(kind.element, path)[0]
        for index in range(kind.length):
            yield from _numbers(kind.element, f"{path}[{index}]", offset + index * step)
    else:
        for name, field in kind._fields.items():
            yield from _numbers(field.kind, f"{path}.{name}".lstrip("."), offset + field.offset)


def _offsets_of_any_sign(layout: Layout, offset: int = 0) -> Iterator[int]:
    """Those of enums, pointers, chars and bools, which users declare with either sign."""
    if layout.get("has_any_sign"):
        yield offset
    for _, at, member in layout.get("members", ()):
        yield from _offsets_of_any_sign(member, offset + at)


def _pairs(passed: list[_Number], declared: list[_Number]) -> Iterator[tuple[_Number, _Number]]:
    """Each passed member, with the C++ member in which it starts: in a union, the most alike."""
    by_byte: dict[int, list[_Number]] = {}
    for other in declared:
        for byte in range(other.offset, other.offset + other.dtype.sizeof()):
            by_byte.setdefault(byte, []).append(other)
    for own in passed:
        if (there := by_byte.get(own.offset)) and not own.is_filler:
            other = max(there, key=lambda each: (each.dtype is own.dtype, _is_alike(own, each)))
            if not other.is_filler:
                yield own, other


def _is_alike(own: _Number, other: _Number) -> bool:
    """Whether they differ in their sign at most."""
    if own.dtype.is_float or other.dtype.is_float:
        return (own.offset, own.dtype) == (other.offset, other.dtype)
    return (own.offset, own.dtype.bits) == (other.offset, other.dtype.bits)


def _other_type(own: _Number, other: _Number) -> str:
    return (
        f"it has the {own.dtype.cpp} '{own.path}' at byte {own.offset}, where the kernel "
        f"reads the {other.dtype.cpp} '{other.path}'"
    )


def _misplaced(passed: list[_Number], declared: list[_Number], last_offset: int) -> str | None:
    """Names need not agree. But a member whose name the C++ struct has must lie where that does."""
    by_path = {letters_of(each.path): each for each in declared}
    by_name = _by_unique_name(declared)
    unique, placed = _by_unique_name(passed), {(each.name, each.offset) for each in passed}
    for own in passed:
        other = by_path.get(letters_of(own.path)) or (own.name in unique and by_name.get(own.name))
        is_elsewhere = other and (other.name, other.offset) not in placed
        if other and is_elsewhere and own.offset <= last_offset and not own.is_filler:
            return (
                f"its member '{own.path}' is at byte {own.offset}, but the kernel reads "
                f"'{other.path}' at byte {other.offset}"
            )
    return None


def _by_unique_name(numbers: list[_Number]) -> dict[str, _Number]:
    counts = Counter(each.name for each in numbers)
    return {each.name: each for each in numbers if counts[each.name] == 1}
