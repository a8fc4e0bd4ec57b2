"""`load_kernel`: an Ascend C source file as a kernel that launches like a Python one."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hcclsim._cpp.compiler.build import build
from hcclsim._cpp.compiler.build_request import DESCRIPTION, BuildRequest
from hcclsim._cpp.compiler.toolchain import Compiler
from hcclsim._cpp.runtime.arena import Arena
from hcclsim._cpp.runtime.library import Library, Parameter
from hcclsim._cpp.runtime.session import CoreSession, short_tiling
from hcclsim._data import dtypes
from hcclsim._data.enums import KernelType
from hcclsim._data.kernel_types import Build
from hcclsim._data.structs import Struct, scalar_bytes
from hcclsim._data.usage import UsageError, describe, instance, member
from hcclsim._device.check.loops import CppLoops
from hcclsim._device.isa.tensors import GlobalAddress
from hcclsim._device.machine.call import current_core
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._diagnostics.wording import counted
from hcclsim._job.context import current
from hcclsim._job.group import Group
from hcclsim._job.launch import Launch, launch
from hcclsim.asc._kernel import place_arguments

_MAX_SOURCE_BYTES = 16 << 20
_RAW = Struct | bytes | bytearray | memoryview

AnyPath = str | os.PathLike[str]


def load_kernel(
    path: AnyPath,
    name: str,
    *,
    kernel_type: KernelType | None = None,
    include_dirs: Iterable[AnyPath] = (),
    defines: Mapping[str, object] | None = None,
    auto_sync: bool = True,
) -> "NativeKernel":
    """Compile the `__global__` function `name` of a `.cpp` or `.asc` file, with g++ or clang++.

    `kernel[blocks](*args)` launches it. `kernel_type` replaces what the source says, and `defines`
    are macros, such as `{"TILING_KEY_VAR": 1000}`. `auto_sync=False` stands for a build with
    --cce-auto-sync=off. A compile error raises `SimulationError`.
    """
    if not re.fullmatch(r"[A-Za-z_][\w:]*(<[\w:<>,* -]*>)?", instance(name, str, "name"), re.ASCII):
        raise UsageError(f"name must be a kernel's, as in 'add' or 'add<half>', not {name!r}")
    folders = [include_dirs] if isinstance(include_dirs, str | os.PathLike) else include_dirs
    request = BuildRequest(
        _source(path),
        name,
        None if kernel_type is None else member(kernel_type, KernelType, "kernel_type").name,
        tuple(map(_folder, instance(folders, Iterable, "include_dirs"))),  # type: ignore[type-abstract]
        tuple(_macro(*each) for each in instance(defines or {}, Mapping, "defines").items()),  # type: ignore[type-abstract]
        current().chip.architecture,
        Compiler.find(),
    )
    # Otherwise a rank that waits for the compiler would count as blocked.
    with current().mailbox.attended():
        return NativeKernel(request, instance(auto_sync, bool, "auto_sync"))


def _absolute(path: object, what: str) -> str:
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"{what} must be a path, not {describe(path)}")
    return os.path.abspath(path)


def _source(given: object) -> str:
    path = _absolute(given, "a kernel's source")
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


def _folder(given: object) -> str:
    if not os.path.isdir(path := _absolute(given, "each of include_dirs")):
        raise UsageError(f"include_dirs names {path!r}, which is no folder")
    return path


def _macro(name: object, value: object) -> str:
    text = str(1 if value is None else int(value) if isinstance(value, int) else value)
    if not (isinstance(name, str) and name.isidentifier() and text.isprintable()):
        raise UsageError(f"defines must map names of macros to one line of text, not {name!r}")
    return f"{name}={text}"


class _Program(NamedTuple):
    kernel_type: KernelType
    cube_only: bool
    parameters: dict[str, Parameter]
    libraries: dict[str, Library]  # by kind of core


@cache
def _load(entry: Path) -> _Program:
    told = json.loads((entry / DESCRIPTION).read_text())
    libraries = {
        kind: Library(entry / f"{kind}.so", lines, CppLoops(told["loops"][kind], told["branches"]))
        for kind, lines in told["lines"].items()
    }
    kinds = list(next(iter(libraries.values())).parameters())
    names = [each or str(at) for at, each in enumerate(told["parameters"])]
    names = names if len(set(names)) == len(kinds) else list(map(str, range(len(kinds))))
    parameters = dict(zip(names, kinds, strict=True))
    return _Program(KernelType[told["kernel_type"]], told["cube_only"], parameters, libraries)


class NativeKernel:
    """What `load_kernel` returns. On a chip of another architecture it is compiled again."""

    def __init__(self, _request: BuildRequest, _auto_sync: bool) -> None:
        self._request, self._auto_sync = _request, _auto_sync
        self._programs = {_request.architecture: _load(build(_request))}

    def __repr__(self) -> str:
        return f"<kernel {self._request.name} of {self._request.path}>"

    def __call__(self, *_: object) -> None:
        raise UsageError(f"launch it with its blocks, as in {self._request.name}[8](...)")

    def __getitem__(self, blocks: int) -> Callable[..., Launch]:
        return partial(self._launch, blocks)

    def _launch(
        self, blocks: int, /, *args: Any, groups: Sequence[Group] | None = None, **kwargs: Any
    ) -> Launch:
        name, architecture = self._request.name, current().chip.architecture
        if architecture not in self._programs:
            request = self._request._replace(architecture=architecture)
            self._programs[architecture] = _load(build(request))
        program = self._programs[architecture]
        names = list(program.parameters)
        if len(args) > len(names) or set(names[len(args) :]) != set(kwargs):
            raise UsageError(
                f"{name}({', '.join(names)}) takes {counted(len(names), 'argument')}, but is given "
                f"{len(args)}" + "".join(f" and {keyword}=" for keyword in kwargs)
            )
        given = dict(zip(names, args, strict=False)) | kwargs
        with ExitStack() as scope:
            arena = scope.enter_context(Arena())
            for library in program.libraries.values():
                scope.enter_context(library.guarding())
            bind = partial(_bind, program, given, arena)
            how = Build(program.kernel_type, program.cube_only, self._auto_sync)
            return launch(name, bind, blocks, how, groups)


def _bind(
    program: _Program, given: dict[str, Any], arena: Arena, kernel_run: KernelRun
) -> Callable[[], None]:
    kernel_run.gm.move_to(arena)
    kinds = {f"argument {name!r}": kind for name, kind in program.parameters.items()}
    values: dict[str, Any] = dict(zip(kinds, map(given.get, program.parameters), strict=True))
    tilings = {label: bytes(each) for label, each in values.items() if isinstance(each, _RAW)}
    in_gm = {
        label: np.frombuffer(bytearray(tilings[label]), np.uint8) if label in tilings else value
        for label, value in values.items()
        if kinds[label].is_pointer
    }
    values |= tilings | dict(zip(in_gm, place_arguments(kernel_run, in_gm), strict=True))
    placed = (values[label] for label in tilings if label in in_gm)
    kernel_run.gm.constants.update(each._pointer.memory for each in placed)
    arguments = [_argument(label, kinds[label], value) for label, value in values.items()]

    def run_on_core() -> None:
        core = current_core("a C++ kernel")
        core.extension(CoreSession).run(
            program.libraries[core.kind.name], arguments, [*tilings.values()]
        )

    return run_on_core


def _argument(label: str, parameter: Parameter, value: Any) -> bytes:
    """Convert an argument to the representation of the kernel's parameter."""
    if parameter.dtype:
        return scalar_bytes(value, getattr(dtypes, parameter.dtype), label)
    if parameter.is_pointer and value is None:
        return bytes(8)
    if not isinstance(value, GlobalAddress if parameter.is_pointer else bytes):
        wanted = "a pointer: an array, a Struct or None" if parameter.is_pointer else "a Struct"
        raise UsageError(f"{label} must be {wanted}, not {describe(value)}")
    size = len(value) if isinstance(value, bytes) else value._pointer.room
    if size < parameter.size:
        raise UsageError(short_tiling(label, size, "that parameter", parameter.size))
    return value if isinstance(value, bytes) else int(value).to_bytes(8, "little")
