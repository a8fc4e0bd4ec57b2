"""A compiled kernel in this process, and the user's lines behind its calls."""

import ast
import ctypes
import signal
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from greenlet import greenlet

from hcclsim._device.check.loops import CppLoops
from hcclsim._diagnostics.source import FOREIGN, STACK_SIGNAL, CallSite, here

Serve = ctypes.PYFUNCTYPE(None, ctypes.POINTER(ctypes.c_int64))
Caller = Callable[..., Any]  # It calls its first argument with the rest.

_FAULTS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)
_MAX_CALLERS = 1 << 16


class Parameter(NamedTuple):
    dtype: str | None  # None for a struct or a pointer
    is_pointer: bool
    size: int  # For a pointer, this is the size of the struct that it points to, or 0.


class _Parameter(ctypes.Structure):
    _fields_ = (("type", ctypes.c_char_p), ("is_pointer", ctypes.c_int64), ("size", ctypes.c_int64))


class Library:
    def __init__(
        self, path: Path, lines: list[Any], loops: CppLoops, stack_checksum: Callable[[], int]
    ) -> None:
        self._native = native = ctypes.PyDLL(str(path))  # PyDLL keeps the GIL during calls.
        native.hcclsim_parameters.restype = ctypes.POINTER(_Parameter)
        native.hcclsim_own_variables.restype = ctypes.c_int64
        self.run = native.hcclsim_run
        self.access_log = ctypes.c_int64.in_dll(native, "hcclsim_access_log").value
        self._sites: dict[tuple[int, ...], CallSite] = {}
        # A handle is the loader's record of the library, which starts with its base address.
        self._base = ctypes.c_int64.from_address(native._handle).value
        self._lines, self._starts = lines, [row[0] for row in lines]
        self._scope = {"build": loops, "stack_checksum": stack_checksum}
        self._callers: dict[tuple[int, ...], Caller] = {}
        start, end = map(native.hcclsim_own_variables, (0, 1))
        self._block_local = (ctypes.c_char * (end - start)).from_address(start)
        self._initial = self._block_local.raw if end > start else b""

    def parameters(self) -> Iterator[Parameter]:
        for each in self._native.hcclsim_parameters():
            if not (each.is_pointer or each.size):
                return
            yield Parameter(each.type and each.type.decode(), bool(each.is_pointer), each.size)

    def save_block_local(self) -> bytes:
        """Save a core's __BLOCK_LOCAL__ variables, because another core may run next."""
        return self._initial and self._block_local.raw

    def load_block_local(self, saved: bytes | None) -> None:
        if self._initial:
            self._block_local.raw = saved or self._initial

    def caller(self, addresses: tuple[int, ...]) -> Caller:
        """A function that puts a Python frame on the stack for each of the user's C++ frames.

        Diagnostics, tracebacks and traces then find C++ lines just as they find Python ones.
        """
        if addresses not in self._callers:
            if len(self._callers) == _MAX_CALLERS:
                self._callers.clear()
            frames = []
            for address in reversed(addresses):
                at = bisect_right(self._starts, address - self._base - 1) - 1
                # Index -1 is safe: the last row ends a sequence, so it has no file.
                _, file, line = self._lines[at]
                if file and not file.startswith("/usr/"):
                    frames.append(self._frame(file, line, addresses))
            self._callers[addresses] = partial(frames[0], *frames[1:]) if frames else _TEMPLATE
        return self._callers[addresses]

    def call_site(self, addresses: tuple[int, ...]) -> CallSite:
        if addresses not in self._sites:
            # A new greenlet's stack has none of the frames that stand for the present call.
            self._sites[addresses] = greenlet(self.caller(addresses)).switch(here)
        return self._sites[addresses]

    def _frame(self, file: str, line: int, identity: object) -> Caller:
        # Code objects compare by their constants and not their files.
        code = _TEMPLATE.__code__.replace(
            co_filename=file, co_firstlineno=line, co_consts=(None, file, identity)
        )
        return FunctionType(code, self._scope)

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """Install native signal handlers.

        Python sees neither a fault in native code, nor a signal while native code spins.
        """
        numbers = [*_FAULTS, signal.SIGINT, STACK_SIGNAL]
        numbers = numbers if threading.current_thread() is threading.main_thread() else [*_FAULTS]
        for number in numbers:
            self._native.hcclsim_guard(int(number), 1)
        try:
            yield
        finally:
            for number in numbers:
                self._native.hcclsim_guard(int(number), 0)


def _template() -> Caller:
    tree = ast.parse("lambda call, *arguments: call(*arguments)", mode="eval")
    for node in ast.walk(tree):  # This keeps tracebacks from underlining anything.
        node.col_offset = node.end_col_offset = -1  # type: ignore[attr-defined]
    function: Caller = eval(compile(tree, __file__, "eval"))
    function.__code__ = function.__code__.replace(co_name=FOREIGN)
    return function


_TEMPLATE = _template()
