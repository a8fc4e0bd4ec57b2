"""Poison marks bytes that have no meaningful value. Each such byte has a tag that says why."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from hcclsim._data.dtypes import Bytes
from hcclsim._device.memory.records import Issuer
from hcclsim._diagnostics.source import CallSite
from hcclsim._engine.boxes import Box

NEVER_WRITTEN = 1  # The tag of fresh local memory. 0 is clean.
NEVER_WRITTEN_IN_GM = 2  # The tag of a fresh workspace.
POISON_BYTE = 0xFF  # It is a NaN in every float type.
_MAX_TAG = 255
_MAX_TRAIL = 5
_ZEROS = bytes(1 << 20)
_EVERY_TAG = bytes(range(_MAX_TAG + 1))


class PoisonOrigin(NamedTuple):
    what: str  # It completes "they hold ...".
    hint: str
    source: CallSite = 0
    trail: tuple[tuple[CallSite, str], ...] = ()  # The lines that moved the bytes, earliest first.
    bits: int = 0xFF  # A comparison of a tail spoils only some bits of its mask's last byte.
    is_stale: bool = False  # The bytes are no poison, but old values that a poll at `source` read.

    def by_way_of(self, source: CallSite, note: str) -> "PoisonOrigin":
        if self.is_stale or source == self.source or len(self.trail) == _MAX_TRAIL:
            return self
        if source in dict(self.trail):
            return self
        return self._replace(trail=(*self.trail, (source, note)))


FRESH_MEMORY = PoisonOrigin(
    "uninitialised local memory, or values computed from it",
    "fill the buffer first, or move only the bytes that were written",
)
_FRESH_WORKSPACE = PoisonOrigin(
    "bytes of a workspace that nothing had written, or values computed from them",
    "a workspace is not cleared between launches: write these bytes before reading them",
)


def is_clean(tags: Bytes) -> bool:
    if tags.size <= len(_ZEROS) and tags.flags.c_contiguous:
        return _ZEROS.startswith(tags)  # type: ignore[arg-type]  # This is one memcmp.
    return not np.count_nonzero(tags)


def tags_in(tags: Bytes) -> list[int]:
    found, rest = [], tags.tobytes().translate(None, b"\0")
    while rest:  # There are few kinds, so a pass for each beats a set of all the bytes.
        found.append(rest[0])
        rest = rest.translate(None, rest[:1])
    return sorted(found)


def _translated(tags: Bytes, table: bytearray) -> Bytes:
    return np.ndarray(tags.shape, np.uint8, bytearray(tags.tobytes()).translate(table))


class PoisonTable:
    """The origins that tags stand for."""

    def __init__(self) -> None:
        self.origins = [FRESH_MEMORY, FRESH_MEMORY, _FRESH_WORKSPACE]  # Tag 0 is never looked up.
        self._tags = {FRESH_MEMORY: NEVER_WRITTEN, _FRESH_WORKSPACE: NEVER_WRITTEN_IN_GM}

    def tag(self, origin: PoisonOrigin, otherwise: int = NEVER_WRITTEN) -> int:
        """A full table gives the tag `otherwise`."""
        if origin not in self._tags and len(self.origins) <= _MAX_TAG:
            self._tags[origin] = len(self.origins)
            self.origins.append(origin)
        return self._tags.get(origin, otherwise)

    def changed(self, tags: Bytes, change: Callable[[PoisonOrigin], PoisonOrigin | None]) -> Bytes:
        """New tags, for the origins that `change` gives. None makes a byte clean."""
        table = bytearray(_EVERY_TAG)
        for tag in tags_in(tags):
            origin = change(self.origins[tag])
            table[tag] = self.tag(origin, otherwise=tag) if origin else 0
        return _translated(tags, table)

    def legend(self, tags: Bytes) -> dict[int, PoisonOrigin]:
        """What another rank's table needs in order to `adopt` these tags."""
        return {tag: self.origins[tag] for tag in tags_in(tags)}

    def adopt(self, tags: Bytes, legend: Mapping[int, PoisonOrigin]) -> Bytes:
        table = bytearray(_MAX_TAG + 1)
        for tag, origin in legend.items():
            table[tag] = self.tag(origin)
        return _translated(tags, table)


class Shadow:
    """The tags of a storage. It takes memory only for pages that poison has reached."""

    def __init__(self, size: int, initial_tag: int = 0) -> None:
        self.stores: dict[CallSite, Issuer] = {}  # The calls that have put poison there.
        self.is_read_back = False  # Some of what such a call stored has been read since.
        self.is_used = bool(initial_tag)  # Until it is, every byte is clean.
        self._size, self._initial = size, np.uint8(initial_tag)
        # Row 0 has each tag XOR the initial one, so that untouched pages of zeros mean that tag.
        # Row 1 has the number of the store that put the poison there, counted from 1.
        self._marks: Bytes = np.zeros((2, size if initial_tag else 0), np.uint8)

    def peek(self, extent: Box) -> Bytes | None:
        """One row of tags for each run; None if all are clean."""
        if not self.is_used:
            return None
        tags = self._view(0, extent) ^ self._initial
        return None if is_clean(tags) else tags

    def read(self, extent: Box) -> Bytes | None:
        """Like `peek`, but notes that the launch has read what a store of poison left there."""
        if self.stores and not self.is_read_back:
            self.is_read_back = not is_clean(self._view(1, extent))
        return self.peek(extent)

    def write(
        self, extent: Box, tags: Bytes | None, is_atomic: bool = False, store: Issuer | None = None
    ) -> None:
        """`tags` has one row for each run, and None stands for clean bytes."""
        if is_atomic and (earlier := self.peek(extent)) is not None:
            tags = earlier if tags is None else np.maximum(earlier, tags)
        if tags is None:
            if self.is_used:
                self._view(0, extent)[...] = self._initial
            return
        if not self.is_used:
            self.is_used, self._marks = True, np.zeros((2, self._size), np.uint8)
        self._view(0, extent)[...] = tags ^ self._initial
        if store:
            if len(self.stores) < _MAX_TAG:
                self.stores.setdefault(store.source, store)
            sources = list(self.stores)
            number = sources.index(store.source) + 1 if store.source in self.stores else _MAX_TAG
            self._view(1, extent)[...] = number

    def leftovers(self, extent: Box) -> list[tuple[Issuer, int, Bytes]]:
        """For each store whose poison is still there: the first such byte, and the tags from it."""
        if not self.stores or (tags := self.peek(extent)) is None:
            return []
        stored_by = np.where(tags[0], self._view(1, extent)[0], 0)
        found = []
        for number, store in enumerate(self.stores.values(), 1):
            if (is_its := stored_by == number).any():
                first = int(is_its.argmax())
                found.append((store, extent.start + first, tags[0, first:]))
        return found

    def _view(self, row: int, extent: Box) -> Bytes:
        start, length, rows, pitch = extent
        return np.ndarray((rows, length), np.uint8, self._marks[row], start, (pitch or length, 1))


def first_run(tags: Bytes) -> tuple[int, int]:
    """The first and last byte of the first run of equal poison."""
    first = int((tags != 0).argmax())
    others = np.flatnonzero(tags[first:] != tags[first])
    return first, first + int(others[0]) - 1 if others.size else tags.size - 1
