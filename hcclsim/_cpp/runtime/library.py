"""A compiled kernel in this process, and the user's lines behind its calls."""

import ctypes
import signal
import threading
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from hcclsim._cpp.structs import name_in
from hcclsim._device.check.loops import CppLoops
from hcclsim._diagnostics.source import STACK_SIGNAL, CallSite, StackFrame, intern

_FAULTS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGTRAP)
SEGMENTATION_FAULT = "a segmentation fault (a null or wild pointer, or a full stack)"
# What is reported for the instruction with which a compiler ends a path that must not be reached.
# It raises SIGILL on x86-64, and SIGTRAP on AArch64.
ILLEGAL_INSTRUCTION = "an illegal instruction, as when a function lacks its return"


class Parameter(NamedTuple):
    dtype: str | None  # None for a struct or a pointer
    is_pointer: bool
    size: int  # For a pointer, this is the size of the struct that it points to, or 0.
    struct: str  # That struct's name.


class _Parameter(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_char_p),
        ("is_pointer", ctypes.c_int64),
        ("size", ctypes.c_int64),
        ("struct", ctypes.c_char_p),
    )


def user_lines(table: list[Any], return_offsets: Iterable[int]) -> Iterator[tuple[str, int]]:
    """The files and lines of those calls that the user's code makes."""
    for offset in return_offsets:
        # Index -1 is safe: the last row ends a sequence, so it has no file.
        _, file, line = table[bisect_right(table, offset - 1, key=lambda row: row[0]) - 1]
        if file:
            yield file, line


class Library:
    def __init__(self, path: Path, lines: list[Any], loops: CppLoops) -> None:
        self.path = path
        self._native = native = ctypes.PyDLL(str(path))  # PyDLL keeps the GIL during calls.
        native.hcclsim_parameters.restype = ctypes.POINTER(_Parameter)
        native.hcclsim_block_local_bound.restype = ctypes.c_int64
        self.run, self.run_for_gdb = native.hcclsim_run, native.hcclsim_run_for_gdb
        self.access_log = ctypes.c_int64.in_dll(native, "hcclsim_access_log").value
        self._sites: dict[tuple[int, ...], CallSite] = {}
        # A handle is the loader's record of the library, which starts with its base address.
        self._base = ctypes.c_int64.from_address(native._handle).value
        self._lines = lines
        self._loops = loops
        self.decoded: dict[int, Any] = {}  # The CallShape of each opcode.
        start, end = map(native.hcclsim_block_local_bound, (0, 1))
        self._block_local = (ctypes.c_char * (end - start)).from_address(start)
        self._initial = self._block_local.raw if end > start else b""
        self.has_block_local = end > start

    def parameters(self) -> Iterator[Parameter]:
        for each in self._native.hcclsim_parameters():
            if not (each.is_pointer or each.size):
                return
            dtype, struct = each.type and each.type.decode(), name_in(each.struct.decode())
            yield Parameter(dtype, bool(each.is_pointer), each.size, struct)

    def save_block_local(self) -> bytes:
        """Save a core's __BLOCK_LOCAL__ variables, because another core may run next."""
        return self._initial and self._block_local.raw

    def load_block_local(self, saved: bytes | None) -> None:
        if self._initial:
            self._block_local.raw = saved or self._initial

    def call_site(self, addresses: tuple[int, ...]) -> CallSite:
        """The user's lines among these return addresses, of which the innermost comes first."""
        if addresses not in self._sites:
            self._sites[addresses] = intern(self._frames(addresses))
        return self._sites[addresses]

    def _frames(self, addresses: tuple[int, ...]) -> Iterator[StackFrame]:
        for file, line in user_lines(self._lines, (each - self._base for each in addresses)):
            yield StackFrame(file, line, self._loops)

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """Install native signal handlers.

        Python sees neither a fault in native code, nor a signal while native code spins.
        """
        numbers: list[int] = [*_FAULTS]
        if threading.current_thread() is threading.main_thread():
            numbers += [signal.SIGINT, STACK_SIGNAL]
        for number in numbers:
            self._native.hcclsim_guard(int(number), 1)
        try:
            yield
        finally:
            for number in numbers:
                self._native.hcclsim_guard(int(number), 0)
