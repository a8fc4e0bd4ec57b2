"""Elements that lie at a constant pitch along each of several axes."""

import math
from collections.abc import Sequence

import numpy as np

from hcclsim._data.dtypes import Array, Bytes
from hcclsim._device.machine.access import Operation
from hcclsim._device.memory.spaces import Pointer, Region


class Grid:
    """A strided array in memory, which is read and written in as few accesses as it can be.

    Axes that lie end to end are merged into runs of `length` bytes. The longest other axis becomes
    the `rows` of each access, `pitch` apart, and the remaining axes are looped over. The arrays
    that `read` gives and `write` takes have the grid's axes, and a last one for an element's bytes.
    """

    def __init__(self, shape: Sequence[int], strides: Sequence[int], size: int) -> None:
        """`strides` count elements, each of which has `size` bytes."""
        self.shape, self.size = tuple(shape), size
        self.pitches = [stride * size for stride in strides]
        self.nbytes = math.prod(shape) * size
        self.reach = size + sum((n - 1) * p for n, p in zip(shape, self.pitches, strict=True))
        self.length, in_run, apart = size, [], []
        for axis in sorted(range(len(shape)), key=self.pitches.__getitem__):
            if shape[axis] == 1 or self.pitches[axis] == self.length:
                in_run.append(axis)
                self.length *= shape[axis]
            else:
                apart.append(axis)
        apart.sort(key=self.shape.__getitem__)  # The longest becomes the rows.
        self.rows, self.pitch = (shape[apart[-1]], self.pitches[apart[-1]]) if apart else (1, 0)
        self._outer = apart[:-1]
        self._order = [*apart, *reversed(in_run), len(shape)]

    def _offsets(self, axes: Sequence[int]) -> Array:
        offsets = np.zeros((), np.int64)
        for axis in axes:
            offsets = np.add.outer(offsets, np.arange(self.shape[axis]) * self.pitches[axis])
        return offsets.ravel()

    def byte_offsets(self) -> Array:
        """The offset of each byte of its values, in their order."""
        return np.add.outer(self._offsets(range(len(self.shape))), np.arange(self.size)).ravel()

    def is_nested(self) -> bool:
        """Whether each axis steps over all that the axes with smaller pitches cover."""
        reach = self.size
        for pitch, count in sorted(zip(self.pitches, self.shape, strict=True)):
            if count > 1 and pitch < reach:
                return False
            reach += (count - 1) * pitch
        return True

    def read(self, op: Operation, pointer: Pointer) -> Region:
        parts = [
            op.read(pointer.shift(offset), self.length, self.rows, self.pitch, self.size)
            for offset in self._offsets(self._outer).tolist()
        ]
        data = self._from_parts([part.data for part in parts])
        if all(part.poison is None for part in parts):
            return Region(data)
        clean = np.zeros((self.rows, self.length), np.uint8)
        return Region(data, self._from_parts([clean if x is None else x for _, x in parts]))

    def write(self, op: Operation, pointer: Pointer, value: Region) -> None:
        data = self._to_parts(value.data)
        tags = None if value.poison is None else self._to_parts(value.poison)
        for at, offset in enumerate(self._offsets(self._outer).tolist()):
            part = Region(data[at], None if tags is None else tags[at])
            op.write(pointer.shift(offset), part, self.pitch, self.size)

    def _from_parts(self, parts: Sequence[Bytes]) -> Bytes:
        shape = [(*self.shape, self.size)[axis] for axis in self._order]
        return np.stack(parts).reshape(shape).transpose(np.argsort(self._order))

    def _to_parts(self, values: Bytes) -> Bytes:
        return values.transpose(self._order).reshape(-1, self.rows, self.length)
