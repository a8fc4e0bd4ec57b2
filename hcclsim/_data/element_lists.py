"""How a debugger shows a tensor. gdb's own Python imports this, so it needs only Python 3.8."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from itertools import groupby, islice
from typing import NamedTuple

UNINITIALISED = "?"
MOST_ELEMENTS = 1 << 16  # No more than these are read, however many of them are equal.
_SHORTEST_RUN = 8  # So many equal elements are shown as one, with their count.
_EXACT_BELOW = 1e9  # A whole number is not rounded to its fewest digits, which would change it.


class ElementType(NamedTuple):
    name: str
    bits: int
    code: str  # As `struct` spells it. Types of at most 8 bits have a table instead.
    table: Sequence[str] = ()  # The text for each pattern of bits.


class Elements(NamedTuple):
    """The first bytes of a tensor, and for each whether it is uninitialised."""

    data: bytes
    is_unset: bytes
    is_all: bool = True


def bytes_to_read(element: ElementType, size: int | None, room: int) -> tuple[int, bool]:
    """How many bytes of a tensor to show, and whether they are all that it has."""
    count = max(room, 0) * 8 // element.bits
    count = count if size is None else min(count, size)
    return min(count, MOST_ELEMENTS) * element.bits // 8, count <= MOST_ELEMENTS


def tensor_text(kind: str, element: ElementType, size: int | None, where: str, values: str) -> str:
    count = "" if size is None else f"{size} "
    return f"<{kind} of {count}{element.name} {where}: {values}>"


def listed(element: ElementType, elements: Elements, limit: int) -> str:
    """At most `limit` entries, of which a run of equal elements is one."""
    entries: list[str] = []
    for pattern, run in islice(groupby(_patterns(element, elements)), limit + 1):
        text, count = _text(element, pattern), sum(1 for _ in run)
        entries += [f"{text} <{count} times>"] if count >= _SHORTEST_RUN else [text] * count
    more = ["..."] if len(entries) > limit or not elements.is_all else []
    return f"[{', '.join(entries[:limit] + more)}]"


def _patterns(element: ElementType, elements: Elements) -> list[bytes | None]:
    """Each element's bits, or None if it is uninitialised."""
    data, is_unset, _ = elements
    if element.bits == 4:
        data = bytes(half for byte in data for half in (byte & 0xF, byte >> 4))
        is_unset = bytes(flag for flag in is_unset for _ in range(2))
    width = (element.bits + 7) // 8
    return [
        None if any(is_unset[at : at + width]) else data[at : at + width]
        for at in range(0, len(data), width)
    ]


def _text(element: ElementType, pattern: bytes | None) -> str:
    return UNINITIALISED if pattern is None else number_text(element, pattern)


def number_text(element: ElementType, pattern: bytes) -> str:
    """A float has the fewest digits that tell it from the other values of its type."""
    if element.table:
        return element.table[pattern[0]]
    value = _value(element, pattern)
    if isinstance(value, int) or not math.isfinite(value):
        return str(value)
    if value.is_integer() and abs(value) < _EXACT_BELOW:
        return str(value)
    bits = int.from_bytes(pattern, "little")
    smaller = _value(element, (bits - 1).to_bytes(len(pattern), "little"))
    tolerance = abs(value - smaller) / 2  # The gap to the next larger value is never less.
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return str(next((each for each in rounded if abs(each - value) < tolerance), value))


def _value(element: ElementType, pattern: bytes) -> float:
    """A bfloat16 is the upper half of a float."""
    padded = pattern.rjust(struct.calcsize(element.code), b"\0")
    value: float = struct.unpack(element.code, padded)[0]
    return value
