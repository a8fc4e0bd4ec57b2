"""The inputs of a build, checked, and the names of the files that it leaves in the cache."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from hcclsim._cpp.compiler.toolchain import Compiler
from hcclsim._data.usage import UsageError, describe, instance

DESCRIPTION = "kernel.json"
PROGRAM = "op_host"
COMPILE_ERRORS = "errors.txt"
_MAX_SOURCE_BYTES = 16 << 20

AnyPath = str | os.PathLike[str]


class GeneratedTilings(NamedTuple):
    """The structs that the vendor's build makes for a kernel from the host's definitions."""

    names: tuple[str, ...] = ()
    code: str = ""


class BuildRequest(NamedTuple):
    """Everything that a kernel's build depends on, except the contents of its files."""

    path: str
    name: str
    kernel_type: str | None
    include_dirs: tuple[str, ...]
    defines: tuple[str, ...]  # NAME=VALUE
    architecture: int
    compiler: Compiler
    tilings: GeneratedTilings = GeneratedTilings()


class HostRequest(NamedTuple):
    """The same for the host code of an operator project."""

    path: str  # the op_host folder
    sources: tuple[str, ...]
    name: str | None  # the operator that is wanted
    include_dirs: tuple[str, ...]
    defines: tuple[str, ...]
    compiler: Compiler


def letters_of(name: str) -> str:
    """What AddCustom, add_custom and addCustom have in common."""
    return name.replace("_", "").lower()


def absolute_path(path: object, what: str) -> str:
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"{what} must be a path, not {describe(path)}")
    return os.path.abspath(path)


def absolute_paths(given: Any, what: str) -> tuple[str, ...]:
    """One path may stand for a list of one."""
    paths = [given] if isinstance(given, str | os.PathLike) else instance(given, Iterable, what)  # type: ignore[type-abstract]
    return tuple(absolute_path(each, f"each of {what}") for each in paths)


def source_file(given: object, what: str) -> str:
    path = absolute_path(given, what)
    try:
        with open(path, "rb") as file:
            source = file.read(_MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path!r}: {(error.strerror or '').lower()}") from None
    if len(source) > _MAX_SOURCE_BYTES:
        raise UsageError(f"{path!r} is larger than {_MAX_SOURCE_BYTES >> 20} MiB")
    if b"\0" in source:
        raise UsageError(f"{path!r} is not text that a C++ compiler reads; save it as UTF-8")
    if re.search('["\n]', path):
        raise UsageError(f"a C++ compiler cannot include {path!r}; rename it")
    return path


def include_folders(given: object) -> tuple[str, ...]:
    folders = absolute_paths(given, "include_dirs")
    for path in folders:
        if not os.path.isdir(path):
            raise UsageError(f"include_dirs names {path!r}, which is no folder")
    return folders


def macros(defines: Any) -> tuple[str, ...]:
    return tuple(_macro(*each) for each in instance(defines or {}, Mapping, "defines").items())  # type: ignore[type-abstract]


def _macro(name: object, value: object) -> str:
    if value is None:
        value = 1
    text = str(int(value) if isinstance(value, int) else value)  # A bool or an enum is a number.
    if not (isinstance(name, str) and name.isidentifier() and text.isprintable()):
        raise UsageError(f"defines must map names of macros to one line of text, not {name!r}")
    return f"{name}={text}"
