"""Host memory at the addresses of simulated GM, for the length of one launch.

A C++ pointer is only a number. With wide gaps between allocations it still tells which one it
belongs to after an overrun, and a raw access in a gap faults.
"""

import weakref
from types import TracebackType

import numpy as np

from hcclsim._data import pages
from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import Bytes
from hcclsim._data.usage import UsageError
from hcclsim._device.memory.global_memory import FIRST_ADDRESS, MAX_SLACK, SPACING, Backing

_GM_BYTES = 256 * SPACING
_LOCAL_SPACING = 1 << 32  # So the low 32 bits of a pointer into a local memory are its offset.
_MAX_LOCAL_MEMORIES = 4096
_BYTES = _GM_BYTES + _MAX_LOCAL_MEMORIES * _LOCAL_SPACING
_idle: list[int] = []  # the start addresses of arenas whose launches have ended


class Arena(Backing):
    def __init__(self) -> None:
        if _idle:
            self._start = pages.reserve(_idle.pop(), _BYTES, replaces=True)
        else:
            self._start = pages.reserve(FIRST_ADDRESS - SPACING, _BYTES)
        self.first_address = round_up(self._start, _LOCAL_SPACING) + SPACING
        self._copies: list[tuple[Bytes, Bytes]] = []
        self._local_memories = 0
        self._freed: dict[int, list[int]] = {}  # The addresses of local memories, by their size.

    def place(self, address: int, original: Bytes | int) -> Bytes:
        """Allocate a copy of an argument or, given a size, that many zero bytes."""
        size = original if isinstance(original, int) else original.size
        if address + size > self._start + _GM_BYTES:
            raise UsageError("a C++ kernel takes at most 120 arrays")
        placed = pages.open_up(address, size + MAX_SLACK)[:size]
        if not isinstance(original, int):
            pages.prefer_huge(address, size)
            placed[:] = original
            placed.flags.writeable = original.flags.writeable
            self._copies.append((original, placed))
        return placed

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
        for original, placed in self._copies:
            if original.flags.writeable:
                original[:] = placed
        is_lost = not error and any(
            not (original.flags.writeable or np.array_equal(original, placed))
            for original, placed in self._copies
        )
        # A traceback may still hold the copies, and showing unmapped ones would crash.
        _idle.append(pages.reserve(self._start, _BYTES, replaces=True, is_readable=True))
        if is_lost:
            raise UsageError("the kernel stores to a read-only array; pass a copy of it")
