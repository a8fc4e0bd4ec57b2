"""Changes to a source. All are found at the offsets of the original, and then made together."""

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    replacement: bytes

    def overlaps(self, others: Iterable["Edit"]) -> bool:
        return any(other.start < self.end and self.start < other.end for other in others)


def insertion(at: int, code: str) -> Edit:
    return Edit(at, at, code.encode())


def apply(source: bytes, edits: Iterable[Edit]) -> bytes:
    """Insertions at one offset keep their order."""
    pieces, done = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [source[done:start], replacement]
        done = max(end, done)
    return b"".join([*pieces, source[done:]])
