"""Compiles a project's op_host and links it into a program. It is imported only on a cache miss."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hcclsim._cpp.compiler import cache
from hcclsim._cpp.compiler.build_request import COMPILE_ERRORS, PROGRAM, HostRequest, letters_of
from hcclsim._cpp.compiler.preprocessed import Preprocessed
from hcclsim._cpp.compiler.preprocessing import preprocess
from hcclsim._cpp.compiler.toolchain import DEBUG_INFO, LANGUAGE, CompileError, Compiler
from hcclsim._cpp.compiler.vendor_headers import VendorHeaders, for_host_code
from hcclsim._cpp.generate import host_declarations
from hcclsim._cpp.generate.on_demand import only_what_is_named

_MAIN = str(Path(__file__).parents[1] / "host/native/main.cpp")
# main.cpp packs the messages of every call, and no report names its lines, so it is optimised.
_MAIN_FLAGS = ["-O1"]
_OBJECT = "unit.o"
_REGISTRATION = re.compile(r"\b(?:OP_ADD|IMPL_OP\w*)\s*\(\s*(\w+)")
_FAILING_RETURN = re.compile(
    rb'"(?:[^"\\\n]|\\.)*"|(\breturn)(?=[ (]+(?:::)?(?:ge::)?GRAPH_(?:FAILED|PARAM_INVALID)[ )]*;)'
)


class _Unit(NamedTuple):
    """One compiled source."""

    path: str
    entry: Path | None
    files: set[str]  # what it was made from
    errors: str = ""


def compile_host(request: HostRequest, tools: object) -> tuple[Path, list[str]]:
    """Return the program's cache entry, and the files that it was made from."""
    request.compiler.require_recent()
    vendor = for_host_code(host_declarations.headers())
    compile_unit = partial(_compile_unit, request, vendor, tools)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        units = list(pool.map(compile_unit, [_MAIN, *request.sources]))

    def is_needed(unit: _Unit) -> bool:
        if not request.name or unit.path == _MAIN:
            return True
        registered = _REGISTRATION.findall(Path(unit.path).read_text(errors="replace"))
        return letters_of(request.name) in map(letters_of, registered)

    # Of inline functions and structs with one name, the linker and we take the first.
    units.sort(key=is_needed, reverse=True)
    # A source that does not compile is left out, if it belongs to another operator of the folder.
    failed = [each for each in units if each.errors]
    if failed and is_needed(failed[0]):
        raise _failure(failed[0])
    objects = [each.entry / _OBJECT for each in units if each.entry and not each.errors]
    try:
        program = cache.entry(cache.digest(objects), partial(_link, request.compiler, objects))
    except CompileError as error:
        raise (_failure(failed[0]) if failed else error) from None
    return program, sorted({file for each in units for file in each.files})


def _failure(unit: _Unit) -> CompileError:
    error = CompileError(unit.errors)
    error.path = unit.path
    return error


def _compile_unit(request: HostRequest, vendor: VendorHeaders, tools: object, path: str) -> _Unit:
    # With these assertions, an index past the end of a vector is a crash at its line.
    flags = ["-D__HCCLSIM__", "-D_GLIBCXX_ASSERTIONS", "-x", "c++", path]
    if path != _MAIN:  # All projects share its object.
        flags += [f"-I{each}" for each in request.include_dirs]
        flags += [f"-D{each}" for each in request.defines]
    try:
        [source] = preprocess(request.compiler, vendor, flags)
    except CompileError as error:
        return _Unit(path, None, {path}, str(error))
    fill = partial(_compile, request.compiler, source, _MAIN_FLAGS if path == _MAIN else DEBUG_INFO)
    entry = cache.entry(cache.digest(tools, source.text), fill)
    errors = entry / COMPILE_ERRORS
    return _Unit(path, entry, source.files, errors.read_text() if errors.exists() else "")


def _compile(compiler: Compiler, source: Preprocessed, flags: list[str], folder: Path) -> None:
    def noted(found: re.Match[bytes]) -> bytes:
        """Let a `return GRAPH_FAILED` record its line. The other matches are strings."""
        return b"return ::hcclsim::note_failure()," if found[1] else found[0]

    has_api = b"void note_failure(" in source.text
    text = folder / "unit.ii"
    code, _ = only_what_is_named(source.text)
    text.write_bytes(_FAILING_RETURN.sub(noted, code) if has_api else code)
    flags = [*LANGUAGE, *flags, *compiler.cpu_flags, "-fPIE"]
    try:
        compiler.run([str(text), *flags, "-c", "-o", str(folder / _OBJECT)])
    except CompileError as error:
        if not error.is_in_source:
            raise
        (folder / COMPILE_ERRORS).write_text(str(error))
    text.unlink()


def _link(compiler: Compiler, objects: list[Path], folder: Path) -> None:
    compiler.run([*map(str, objects), "-pie", "-pthread", "-ldl", "-o", str(folder / PROGRAM)])
