"""Poison marks bytes that have no meaningful value. Each such byte has a tag that says why."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hcclsim._data.dtypes import Bytes
from hcclsim._diagnostics.source import Source
from hcclsim._engine.boxes import Box

NEVER_WRITTEN = 1  # The tag of fresh local memory. 0 is clean.
NEVER_WRITTEN_IN_GM = 2  # The tag of a fresh workspace.
POISON_BYTE = 0xFF  # It is a NaN in every float type.
_MAX_TAG = 255


class PoisonOrigin(NamedTuple):
    what: str  # It completes "they hold ...".
    hint: str
    source: Source = ()


_FRESH_MEMORY = PoisonOrigin(
    "uninitialised local memory, or values computed from it",
    "fill the buffer first, or move only the bytes that were written",
)
_FRESH_WORKSPACE = PoisonOrigin(
    "bytes of a workspace that nothing had written, or values computed from them",
    "a workspace is not cleared between launches: write these bytes before reading them",
)


class PoisonTable:
    """The origins that tags stand for."""

    def __init__(self) -> None:
        self.origins = [_FRESH_MEMORY, _FRESH_MEMORY, _FRESH_WORKSPACE]  # Tag 0 is never looked up.

    def tag(self, origin: PoisonOrigin) -> int:
        if origin not in self.origins:
            if len(self.origins) > _MAX_TAG:
                return NEVER_WRITTEN
            self.origins.append(origin)
        return self.origins.index(origin, 1)

    def legend(self, tags: Bytes) -> dict[int, PoisonOrigin]:
        """What another table needs in order to `adopt` these tags."""
        return {tag: self.origins[tag] for tag in np.unique(tags).tolist() if tag}

    def adopt(self, tags: Bytes, legend: Mapping[int, PoisonOrigin]) -> Bytes:
        own = np.zeros(_MAX_TAG + 1, np.uint8)
        for tag, origin in legend.items():
            own[tag] = self.tag(origin)
        return own[tags]


class Store(NamedTuple):
    """A call that has put poison in GM."""

    call: str
    source: Source
    core: str | None


class Shadow:
    """The tags of a range of GM. It takes memory only for pages that poison has reached."""

    def __init__(self, start: int, size: int, initial_tag: int = 0) -> None:
        self.is_read_back = False  # The launch has read some of what such a call stored.
        self.stores: list[Store] = []
        self._start, self._size, self._initial = start, size, initial_tag
        # Row 0 has each tag XOR the initial one. Row 1 numbers the stores from 1.
        self._marks: Bytes | None = np.zeros((2, size), np.uint8) if initial_tag else None

    def read(self, extent: Box) -> Bytes | None:
        """One row of tags for each run; None if all are clean."""
        if self._marks is None:
            return None
        self.is_read_back = self.is_read_back or bool(self.stores and self._view(1, extent).any())
        tags = self._view(0, extent) ^ np.uint8(self._initial)
        return tags if tags.any() else None

    def write(
        self, extent: Box, tags: Bytes | None, is_atomic: bool = False, store: Store | None = None
    ) -> None:
        """`tags` has one row for each run, and None stands for clean bytes."""
        if is_atomic and (earlier := self.read(extent)) is not None:
            tags = earlier if tags is None else np.maximum(earlier, tags)
        if tags is None:
            if self._marks is not None:
                self._view(0, extent)[...] = self._initial
            return
        if self._marks is None:
            self._marks = np.zeros((2, self._size), np.uint8)
        self._view(0, extent)[...] = tags ^ np.uint8(self._initial)
        if store:
            known = [each.source for each in self.stores]
            if store.source not in known and len(known) < _MAX_TAG:
                self.stores.append(store)
            number = known.index(store.source) + 1 if store.source in known else len(self.stores)
            self._view(1, extent)[...] = number

    def leftovers(self, extent: Box) -> list[tuple[Store, int, Bytes]]:
        """For each store whose poison is still there: the first such address, and the tags on."""
        if not self.stores:
            return []
        tags = self._view(0, extent)[0] ^ np.uint8(self._initial)
        stored_by = np.where(tags, self._view(1, extent)[0], 0)
        found = []
        for number, store in enumerate(self.stores, 1):
            if (is_its := stored_by == number).any():
                first = int(is_its.argmax())
                found.append((store, extent.start + first, tags[first:]))
        return found

    def _view(self, row: int, extent: Box) -> Bytes:
        assert self._marks is not None
        start, length, rows, pitch = extent
        return np.ndarray(
            (rows, length), np.uint8, self._marks[row], start - self._start, (pitch, 1)
        )


def first_run(tags: Bytes) -> tuple[int, int]:
    """The first and last byte of the first run of equal poison."""
    first = int((tags != 0).argmax())
    others = np.flatnonzero(tags[first:] != tags[first])
    return first, first + int(others[0]) - 1 if others.size else tags.size - 1
