"""Host memory at chosen addresses, which Python's mmap module cannot ask for."""

import ctypes
import mmap
import os

import numpy as np

from hcclsim._data.dtypes import Bytes
from hcclsim._data.usage import UsageError

MAP_NORESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000)
_MAP_FIXED = 0x10
_MOVE_TO = 3  # MREMAP_MAYMOVE | MREMAP_FIXED
_LIBC = ctypes.CDLL(None, use_errno=True)
_LIBC.mmap.restype = _LIBC.mremap.restype = ctypes.c_int64
_Word = ctypes.c_int64


def reserve(address: int, size: int, replaces: bool = False, is_readable: bool = False) -> int:
    """Zeros that take no memory until they are touched. Returns where they are.

    That is another address if this one is taken, unless the caller `replaces` its own pages.
    """
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_NORESERVE | (_MAP_FIXED if replaces else 0)
    protection = mmap.PROT_READ if is_readable else 0
    start: int = _LIBC.mmap(_Word(address), _Word(size), protection, flags, -1, _Word(0))
    _require(start != -1)
    return start


def open_up(address: int, size: int) -> Bytes:
    """Make reserved bytes readable and writable."""
    _require(not _LIBC.mprotect(*_whole_pages(address, size), mmap.PROT_READ | mmap.PROT_WRITE))
    return bytes_at(address, size)


def bytes_at(address: int, size: int) -> Bytes:
    return np.frombuffer(memoryview((ctypes.c_char * size).from_address(address)), np.uint8)


def move(data: Bytes, address: int) -> Bytes:
    """Move whole pages to a reserved address, without touching them."""
    size = _Word(data.size)
    _require(_LIBC.mremap(_Word(data.ctypes.data), size, size, _MOVE_TO, _Word(address)) != -1)
    return open_up(address, data.size)


def prefer_huge(address: int, size: int) -> None:
    _LIBC.madvise(*_whole_pages(address, size), mmap.MADV_HUGEPAGE)


def _whole_pages(address: int, size: int) -> tuple[_Word, _Word]:
    before = address % mmap.PAGESIZE
    return _Word(address - before), _Word(before + size)


def _require(has_worked: bool) -> None:
    if not has_worked:
        reason = os.strerror(ctypes.get_errno()).lower()
        raise UsageError(f"cannot map the device's memory: {reason}; lift any `ulimit -v`")
