"""A matrix of elements with their poison, between the bytes it is read from and written to."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hcclsim._data.dtypes import Array, Bytes
from hcclsim._device.isa.numerics.conversion import pack_nibbles, unpack_nibbles
from hcclsim._device.memory.spaces import Region


class Matrix(NamedTuple):
    """Values, and a poison tag for each; None if all are clean."""

    values: Array
    tags: Bytes | None = None

    @classmethod
    def broadcast(cls, values: Array, tags: Bytes | None) -> "Matrix":
        """`tags` may be one for each row, or for each column."""
        return cls(values, None if tags is None else np.broadcast_to(tags, values.shape).copy())

    @classmethod
    def of_bytes(cls, region: Region, bits: int) -> "Matrix":
        """The elements as unsigned integers, which is all that moving them needs."""
        data, tags = region
        if bits == 4:
            return cls(unpack_nibbles(data), None if tags is None else tags.repeat(2, -1))
        size = bits // 8
        if tags is not None:
            tags = tags.reshape(*tags.shape[:-1], -1, size).max(-1)
        return cls(data.view(f"u{size}"), tags)

    def to_bytes(self, bits: int) -> Region:
        values, tags = self
        if bits == 4:
            pairs = None if tags is None else np.maximum(tags[..., ::2], tags[..., 1::2])
            return Region(pack_nibbles(values), pairs)
        data = np.ascontiguousarray(values).view(np.uint8)
        return Region(data, None if tags is None else tags.repeat(bits // 8, -1))

    def arranged(self, arrange: Callable[..., Array], *how: int) -> "Matrix":
        """Values and tags, both moved by `arrange`."""
        values, tags = self
        return Matrix(arrange(values, *how), None if tags is None else arrange(tags, *how))

    def cut(self, rows: slice, columns: slice) -> "Matrix":
        tags = self.tags
        return Matrix(self.values[rows, columns], None if tags is None else tags[rows, columns])

    def transposed(self) -> "Matrix":
        return Matrix(self.values.T, None if self.tags is None else self.tags.T)

    def widened(self, unit: int, tag: int) -> "Matrix":
        """A copy padded with zero columns, tagged `tag`, up to a multiple of `unit`."""
        missing = -self.values.shape[1] % unit
        if not missing:
            return self
        padding = (0, 0), (0, missing)
        tags = np.zeros(self.values.shape, np.uint8) if self.tags is None else self.tags
        return Matrix(np.pad(self.values, padding), np.pad(tags, padding, constant_values=tag))

    def heightened(self, unit: int, tag: int) -> "Matrix":
        """As `widened`, with rows in place of columns."""
        return self.transposed().widened(unit, tag).transposed()


def joined(parts: list[Matrix], axis: int) -> Matrix:
    if len(parts) == 1:
        return parts[0]
    values = np.concatenate([each.values for each in parts], axis)
    if all(each.tags is None for each in parts):
        return Matrix(values)
    tags = [np.zeros(x.values.shape, np.uint8) if x.tags is None else x.tags for x in parts]
    return Matrix(values, np.concatenate(tags, axis))
