"""Records the lines of compiled code that run, for coverage.py. See breakpoints.h."""

import ctypes
import json
import mmap
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from hcclsim._cpp.compiler import cache as build_cache
from hcclsim._cpp.compiler.toolchain import LANGUAGE, CompileError, Compiler
from hcclsim._data.usage import UsageError
from hcclsim._engine.coverage_py import Measurement, before_flush

_HEADER = Path(__file__).parents[1] / "include/hcclsim/breakpoints.h"
_POINT = np.dtype([("offset", "u8"), ("original", "u8"), ("is_hit", "u8")])
_TABLE_BYTES = 24  # before its points
_PLUGIN_MODULE = "hcclsim"

Lines = dict[int, tuple[str, int]]  # The file and line that start at each offset.


class Table:
    """The breakpoints of one binary, in memory that another process can map."""

    def __init__(self, lines: Lines, measurement: Measurement, plugin_name: str) -> None:
        self._lines, self._measurement, self._plugin_name = lines, measurement, plugin_name
        size = _TABLE_BYTES + _POINT.itemsize * len(lines)
        self.file = tempfile.TemporaryFile()  # noqa: SIM115 - its user closes it
        self.file.truncate(size)
        memory = mmap.mmap(self.file.fileno(), size)
        head = np.frombuffer(memory, "u8", 1)
        head[0], self.address = len(lines), ctypes.c_void_p(head.ctypes.data)
        self._points = np.frombuffer(memory, _POINT, offset=_TABLE_BYTES)
        self._points["offset"] = sorted(lines)
        self._is_new = True

    def report(self) -> None:
        """Give coverage.py the lines that have run since the last time."""
        hits = self._points["offset"][self._points["is_hit"] != 0].tolist()
        if not (hits or self._is_new):
            return
        # A file of which nothing has run belongs in the report too.
        by_file: dict[str, set[int]] = {file: set() for file, _ in self._lines.values()}
        for file, line in map(self._lines.__getitem__, hits):
            by_file[file].add(line)
        self._measurement.add(by_file, self._plugin_name)
        self._points["is_hit"], self._is_new = 0, False


def table_for(binary: Path) -> Table | None:
    """None unless coverage.py runs with our plugin, and measures some source of that binary."""
    measurement = Measurement.running()
    if not (measurement and (plugin_name := measurement.plugin_name(_PLUGIN_MODULE))):
        return None
    lines = _line_starts(binary)
    files = set(filter(measurement.includes, {file for file, _ in lines.values()}))
    lines = {offset: place for offset, place in lines.items() if place[0] in files}
    return Table(lines, measurement, plugin_name) if lines else None


@contextmanager
def passing(table: Table | None) -> Iterator[dict[str, Any]]:
    """The arguments of Popen with which a host program gets its table."""
    if not table:
        yield {}
        return
    with table.file as file:
        variables = os.environ | {"HCCLSIM_BREAKPOINTS": str(file.fileno())}
        yield {"pass_fds": [file.fileno()], "env": variables}


@contextmanager
def recording(library: Path) -> Iterator[None]:
    """Record the lines of a loaded library that run inside the block."""
    if not (table := table_for(library)):
        yield
        return
    native = _native()
    # A handle is the loader's record of the library, which starts with its base address.
    base = ctypes.c_void_p.from_address(ctypes.CDLL(str(library), os.RTLD_NOLOAD)._handle)
    table.file.close()
    if not native.hcclsim_set_breakpoints(table.address, base):
        raise UsageError(
            "this system does not let a process write to its code, which the coverage of C++ "
            "needs; take hcclsim out of coverage.py's plugins"
        )
    before_flush.append(table.report)
    try:
        yield
    finally:
        native.hcclsim_clear_breakpoints(table.address)
        table.report()
        before_flush.remove(table.report)


@cache
def _line_starts(binary: Path) -> Lines:
    """Reading the debug information is slow, so ranks share the result."""

    def read(folder: Path) -> None:
        from hcclsim._cpp.compiler.debug_info import line_table

        (folder / "lines.json").write_text(json.dumps(line_table(binary)))

    if not binary.exists():
        raise UsageError(build_cache.DELETED)
    entry = build_cache.entry(build_cache.digest("lines", binary), read)
    # Of several rows for one offset, the last holds.
    rows = {offset: (file, n) for offset, file, n in json.loads((entry / "lines.json").read_text())}
    return {offset: (file, line) for offset, (file, line) in rows.items() if file}


@cache
def _native() -> ctypes.PyDLL:
    compiler = Compiler.find()

    def compile_into(folder: Path) -> None:
        output = str(folder / "breakpoints.so")
        compiler.run([*LANGUAGE, "-O1", "-fPIC", "-shared", "-xc++", str(_HEADER), "-o", output])

    try:
        entry = build_cache.entry(
            build_cache.digest(_HEADER.read_bytes(), compiler.identity), compile_into
        )
    except CompileError as error:
        raise UsageError(f"cannot compile what the coverage of C++ needs: {error}") from None
    native = ctypes.PyDLL(str(entry / "breakpoints.so"))
    native.hcclsim_set_breakpoints.restype = ctypes.c_bool
    return native
