"""Host memory at the addresses of the device, for the length of one launch.

A C++ pointer is only a number. With wide gaps between allocations it still tells which one it
belongs to after an overrun. Local memories really lie at their addresses. For GM and windows
those hold only a staging view: the bytes that the running core is about to access.
"""

import weakref
from types import TracebackType

from hcclsim._data import pages
from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import Bytes
from hcclsim._device.memory.global_memory import FIRST_ADDRESS, SPACING, Backing

_GM_BYTES = 256 * SPACING
_LOCAL_SPACING = 1 << 32  # So the low 32 bits of a pointer into a local memory are its offset.
_MAX_LOCAL_MEMORIES = 4096
_BYTES = _GM_BYTES + _MAX_LOCAL_MEMORIES * _LOCAL_SPACING
_BLOCK_BYTES, _MAX_BLOCKS = 1 << 16, 128
_idle: list[int] = []  # the start addresses of arenas whose launches have ended


class Arena(Backing):
    def __init__(self) -> None:
        if _idle:
            pages.clear(start := _idle.pop(), _BYTES)
        else:
            start = pages.reserve(FIRST_ADDRESS - SPACING, _BYTES)
        self.first_address = round_up(start, _LOCAL_SPACING) + SPACING
        self.end_address = start + _GM_BYTES
        self.viewer: object = None  # It stands for the core whose view is staged.
        self._start = start
        self._blocks: dict[int, Bytes] = {}  # Those of the staging view that are mapped.
        self._local_memories = 0
        self._freed: dict[int, list[int]] = {}  # The addresses of local memories, by their size.

    def staged(self, address: int, size: int) -> Bytes:
        first, offset = divmod(address, _BLOCK_BYTES)
        if offset + size <= _BLOCK_BYTES and first in self._blocks:
            return self._blocks[first][offset : offset + size]
        for number in range(first, (address + size - 1) // _BLOCK_BYTES + 1):
            if number not in self._blocks:
                self._blocks[number] = pages.open_up(number * _BLOCK_BYTES, _BLOCK_BYTES)
        return pages.bytes_at(address, size)

    def claim(self, viewer: object) -> bool:
        """Take the staging view over. True if it still has what this viewer last staged."""
        if len(self._blocks) > _MAX_BLOCKS:
            self._release()
        is_intact, self.viewer = self.viewer is viewer, viewer
        return is_intact

    def _release(self) -> None:
        for number in self._blocks:
            pages.clear(number * _BLOCK_BYTES, _BLOCK_BYTES)
        self._blocks, self.viewer = {}, None

    def local_memory(self, size: int) -> Bytes:
        if freed := self._freed.setdefault(size, []):
            address = freed.pop()
        else:
            self._local_memories += 1
            address = self.first_address - SPACING + _GM_BYTES
            address += self._local_memories * _LOCAL_SPACING
        data = pages.open_up(address, size)
        weakref.finalize(data, freed.append, address)  # A block of a later round takes it over.
        return data

    def __enter__(self) -> "Arena":
        return self

    def __exit__(self, kind: type | None, error: object, trace: TracebackType | None) -> None:
        self._release()
        # A traceback may still hold local memories, and showing unmapped ones would crash.
        pages.clear(self._start, _BYTES, is_readable=True)
        _idle.append(self._start)
