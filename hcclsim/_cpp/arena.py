"""Host memory at the addresses of simulated GM, for the length of one launch.

A C++ pointer is only a number. With wide gaps between allocations it still tells which one it
belongs to after an overrun, and a raw access in a gap faults.
"""

import ctypes
import mmap
import os
from types import TracebackType

import numpy as np

from hcclsim._comm.staging import MAP_NORESERVE
from hcclsim._data.dtypes import Bytes
from hcclsim._data.usage import UsageError
from hcclsim._device.global_memory import FIRST_ADDRESS, SPACING

_BYTES = 256 * SPACING
_LIBC = ctypes.CDLL(None, use_errno=True)
_LIBC.mmap.restype = ctypes.c_int64
_Word = ctypes.c_int64
_MAP_FIXED = 0x10
_idle: list[int] = []  # the starts of arenas whose launches are over


class Arena:
    def __init__(self) -> None:
        self._start = _map(_idle.pop(), 0, _MAP_FIXED) if _idle else _map(FIRST_ADDRESS - SPACING)
        self.first_address = self._start + SPACING
        self._copies: list[tuple[Bytes, Bytes]] = []

    def place(self, address: int, original: Bytes | int) -> Bytes:
        """A copy of an argument, or that many zeros."""
        size = original if isinstance(original, int) else original.size
        if address + size > self._start + _BYTES:
            raise UsageError("a C++ kernel takes at most 120 arrays")
        page = address - address % mmap.PAGESIZE
        extent = _Word(page), _Word(address + size - page)
        _require(not _LIBC.mprotect(*extent, mmap.PROT_READ | mmap.PROT_WRITE))
        placed: Bytes = np.frombuffer(
            memoryview((ctypes.c_char * size).from_address(address)), np.uint8
        )
        if not isinstance(original, int):
            _LIBC.madvise(*extent, mmap.MADV_HUGEPAGE)
            placed[:] = original
            placed.flags.writeable = original.flags.writeable
            self._copies.append((original, placed))
        return placed

    def __enter__(self) -> "Arena":
        return self

    def __exit__(self, kind: type | None, error: object, trace: TracebackType | None) -> None:
        for original, placed in self._copies:
            if original.flags.writeable:
                original[:] = placed
        # Only now, since a read-only array may be a view of one that was written.
        is_lost = not error and any(
            not (original.flags.writeable or np.array_equal(original, placed))
            for original, placed in self._copies
        )
        # A traceback may still hold the copies, and showing unmapped ones would crash.
        _idle.append(_map(self._start, mmap.PROT_READ, _MAP_FIXED))
        if is_lost:
            raise UsageError("the kernel stores to a read-only array; pass a copy of it")


def _map(address: int, protection: int = 0, flags: int = 0) -> int:
    flags |= mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_NORESERVE
    start: int = _LIBC.mmap(_Word(address), _Word(_BYTES), protection, flags, -1, _Word(0))
    _require(start != -1)
    return start


def _require(has_worked: bool) -> None:
    if not has_worked:
        reason = os.strerror(ctypes.get_errno()).lower()
        raise UsageError(f"cannot map GM for a C++ kernel: {reason}; lift any `ulimit -v`")
