"""Host memory at chosen addresses, which Python's mmap module cannot ask for."""

import ctypes
import mmap
import os

import numpy as np

from hcclsim._data.dtypes import Bytes
from hcclsim._data.usage import UsageError

MAP_NORESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000)
_MAP_FIXED = 0x10
_PRIVATE = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_NORESERVE
_LIBC = ctypes.CDLL(None, use_errno=True)
_LIBC.mmap.restype = ctypes.c_int64
_Word = ctypes.c_int64
# The start and end of each range that `reserve` has given, and then zeros. C++ kernels read it.
RESERVED = (_Word * 8192)()


def reserve(address: int, size: int) -> int:
    """Reserve addresses for device memory. Returns their start, which differs if they are taken."""
    start, bounds = _map(address, size, 0, 0), np.ctypeslib.as_array(RESERVED)
    count = np.count_nonzero(bounds)
    if count and bounds[count - 1] == start:
        bounds[count - 1] += size
    else:
        bounds[count : count + 2] = start, start + size
    return start


def clear(address: int, size: int, is_readable: bool = False) -> None:
    """Give back the memory behind reserved addresses."""
    _map(address, size, mmap.PROT_READ if is_readable else 0, _MAP_FIXED)


def zeros(size: int) -> Bytes:
    """Zero bytes that take no memory until they are touched."""
    return bytes_at(_map(0, size, mmap.PROT_READ | mmap.PROT_WRITE, 0), size)


def _map(address: int, size: int, protection: int, flags: int) -> int:
    start: int = _LIBC.mmap(_Word(address), _Word(size), protection, _PRIVATE | flags, -1, _Word(0))
    _require(start != -1)
    return start


def open_up(address: int, size: int) -> Bytes:
    """Make reserved bytes readable and writable."""
    _require(not _LIBC.mprotect(*_whole_pages(address, size), mmap.PROT_READ | mmap.PROT_WRITE))
    return bytes_at(address, size)


def bytes_at(address: int, size: int) -> Bytes:
    return np.frombuffer(memoryview((ctypes.c_char * size).from_address(address)), np.uint8)


def _whole_pages(address: int, size: int) -> tuple[_Word, _Word]:
    before = address % mmap.PAGESIZE
    return _Word(address - before), _Word(before + size)


def _require(has_worked: bool) -> None:
    if not has_worked:
        reason = os.strerror(ctypes.get_errno()).lower()
        raise UsageError(f"cannot map the device's memory: {reason}; lift any `ulimit -v`")
