"""Tells whether bytes of GM have changed, without looking at them until something writes there."""

import zlib
from collections.abc import Callable

import numpy as np

from hcclsim._data.dtypes import Bytes
from hcclsim._engine.boxes import Box


class Snapshot:
    def __init__(
        self, extent: Box, read: Callable[[], Bytes], untaken: dict["Snapshot", None]
    ) -> None:
        """`untaken` is the storage's set of snapshots, which it takes just before a write there."""
        self.extent = extent
        self._read, self._untaken = read, untaken
        self._checksum: int | None = None
        untaken[self] = None

    def discard(self) -> None:
        self._untaken.pop(self, None)

    def take(self) -> None:
        self.discard()
        self._checksum = self._sum()

    def has_changed(self) -> bool:
        return self._checksum is not None and self._checksum != self._sum()

    def _sum(self) -> int:
        return zlib.crc32(np.ascontiguousarray(self._read()).data)
