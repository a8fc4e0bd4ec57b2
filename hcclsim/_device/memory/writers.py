"""Who last wrote each byte of the caller's arrays. It is kept to explain wrong numbers."""

import weakref
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from hcclsim._data import pages
from hcclsim._data.dtypes import Array
from hcclsim._device.memory.records import Access
from hcclsim._engine.boxes import Box

# Beyond these, the oldest are forgotten. The latest launch is always kept.
_MAX_WRITES, _MAX_ARRAYS = 100_000, 1000

Writes = dict[Box, Access]  # The last write to each box of a storage, with the latest at the end.


class Argument(NamedTuple):
    """One array of one launch."""

    name: str
    address: int  # in the host
    dtype: np.dtype[Any]
    nbytes: int
    base: int  # Where it starts in its storage.
    writes: Writes
    # What keeps its bytes alive. Once that is gone, another array may have the address.
    owner: "weakref.ref[Any]"

    @classmethod
    def of(cls, name: str, given: Any, array: Array, base: int, writes: Writes) -> "Argument":
        """`array` is the NumPy form of what the caller has `given`."""
        owner = weakref.ref(_owner_of(given, array), lambda _: writes.clear())
        return cls(name, host_address(array), array.dtype, array.nbytes, base, writes, owner)

    def values(self) -> Array | None:
        """Its elements as they are now, unless it has been freed."""
        owner: Any = self.owner()
        if hasattr(owner, "data_ptr"):  # A torch storage can be resized, and then moves.
            start = owner.data_ptr()
            if not start <= self.address <= start + owner.nbytes() - self.nbytes:
                return None
        return None if owner is None else pages.bytes_at(self.address, self.nbytes).view(self.dtype)

    def replaces(self, earlier: "Argument") -> bool:
        """Whether it has made every write again that an earlier launch made to the same array."""
        return self.base == earlier.base and earlier.writes.keys() <= self.writes.keys()

    def last_write(self, offset: int, size: int) -> Access | None:
        """The last write to any of those bytes."""
        first, end = self.base + offset, self.base + offset + size
        for (start, length, rows, pitch), access in reversed(self.writes.items()):
            row = min(max(end - 1 - start, 0) // (pitch or length), rows - 1)
            if start + row * pitch < end and first < start + row * pitch + length:
                return access
        return None

    def written(self) -> Array:
        """For each byte, whether the launch wrote it."""
        end = max((each.end for each in self.writes), default=0)
        flags = np.zeros(max(end, self.base + self.nbytes), bool)
        for start, length, rows, pitch in self.writes:
            np.ndarray((rows, length), bool, flags, start, (pitch or length, 1)).fill(True)
        return flags[self.base : self.base + self.nbytes]


class LaunchedArray(NamedTuple):
    """An argument, with what is needed to name its writers."""

    argument: Argument
    kernel: str
    turns: Mapping[tuple[int, int], str]  # The work of the Hccl servers, by its slot and epoch.


class Writers:
    """A loop of launches on the same arrays, or on new ones each time, does not make it grow."""

    def __init__(self) -> None:
        self.has_forgotten = False  # It has dropped writes that may still matter.
        self.latest: list[LaunchedArray] = []  # The arrays of the last launch.
        self._earlier: list[LaunchedArray] = []  # The latest of these comes first.

    def add(self, arrays: list[LaunchedArray]) -> None:
        newer = {(each.argument.address, each.argument.nbytes): each.argument for each in arrays}
        kept, room = list[LaunchedArray](), _MAX_WRITES
        for each in self.latest_first():
            old = each.argument
            new = newer.get((old.address, old.nbytes))
            if old.owner() is None or (new and new.replaces(old)):
                continue
            room -= len(old.writes)
            if room < 0 or len(kept) == _MAX_ARRAYS:
                self.has_forgotten = True
                break
            kept.append(each)
        self.latest, self._earlier = arrays, kept

    def latest_first(self) -> list[LaunchedArray]:
        return self.latest + self._earlier


def host_address(array: Array) -> int:
    return int(array.__array_interface__["data"][0])


def _owner_of(given: Any, array: Array) -> object:
    """The caller may have passed a view that it does not keep."""
    if hasattr(given, "untyped_storage"):
        return given.untyped_storage()
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array
