"""Tells whether bytes of GM have changed, without looking at them until something writes there."""

import zlib
from collections.abc import Callable

import numpy as np

from hcclsim._data.dtypes import Bytes
from hcclsim._engine.boxes import Box, first_overlap


class Snapshot:
    def __init__(self, extent: Box, read: Callable[[], Bytes]) -> None:
        """`extent` has addresses, which aliased arguments share."""
        self.extent = extent
        self._read = read
        self._checksum: int | None = None

    def take(self) -> None:
        self._checksum = self._sum()

    def has_changed(self) -> bool:
        return self._checksum is not None and self._checksum != self._sum()

    def _sum(self) -> int:
        return zlib.crc32(np.ascontiguousarray(self._read()).data)


def before_write(untaken: dict[Snapshot, None], extent: Box) -> None:
    for snapshot in [each for each in untaken if first_overlap(each.extent, extent)]:
        del untaken[snapshot]
        snapshot.take()
