"""Who last wrote each byte of the caller's arrays. It is kept to explain wrong numbers."""

import weakref
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from hcclsim._data import pages
from hcclsim._data.dtypes import Array
from hcclsim._device.memory.records import Access
from hcclsim._engine.boxes import Box

# Beyond these, the oldest launches are forgotten. The latest is always kept.
_MAX_WRITES, _MAX_ARGUMENTS = 100_000, 1000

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
        return cls(name, array.ctypes.data, array.dtype, array.nbytes, base, writes, owner)

    def values(self) -> Array | None:
        """Its elements as they are now, unless it has been freed."""
        owner: Any = self.owner()
        if hasattr(owner, "data_ptr"):  # A torch storage can be resized, and then moves.
            start = owner.data_ptr()
            if not start <= self.address <= start + owner.nbytes() - self.nbytes:
                return None
        return None if owner is None else pages.bytes_at(self.address, self.nbytes).view(self.dtype)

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


class LaunchWrites(NamedTuple):
    number: int
    kernel: str
    arguments: list[Argument]
    turns: Mapping[tuple[int, int], str]  # The work of the Hccl servers, by its slot and epoch.
    size: int  # in writes, when the launch ended


class Writers:
    def __init__(self) -> None:
        self.first_known = 1  # The number of the earliest launch that it has not forgotten.
        self._launches: deque[LaunchWrites] = deque()
        self._writes = self._arguments = 0

    def add(
        self,
        number: int,
        kernel: str,
        arguments: list[Argument],
        turns: Mapping[tuple[int, int], str],
    ) -> None:
        size = sum(len(each.writes) for each in arguments)
        while self._launches and (
            self._writes + size > _MAX_WRITES or self._arguments > _MAX_ARGUMENTS
        ):
            oldest = self._launches.popleft()
            self._writes -= oldest.size
            self._arguments -= len(oldest.arguments) or 1
            self.first_known = oldest.number + 1
        self._launches.append(LaunchWrites(number, kernel, arguments, turns, size))
        self._writes += size
        self._arguments += len(arguments) or 1

    def latest_first(self) -> Iterator[tuple[LaunchWrites, Argument]]:
        """The arguments that still exist."""
        for launch in reversed(self._launches):
            for argument in launch.arguments:
                if argument.nbytes and argument.values() is not None:
                    yield launch, argument


def _owner_of(given: Any, array: Array) -> object:
    """The caller may have passed a view that it does not keep."""
    if hasattr(given, "untyped_storage"):
        return given.untyped_storage()
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array
