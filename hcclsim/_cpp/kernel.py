"""`load_kernel`: an Ascend C source file as a kernel that launches like a Python one."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from hcclsim._cpp.compiler.build import build
from hcclsim._cpp.compiler.build_request import (
    DESCRIPTION,
    AnyPath,
    BuildRequest,
    include_folders,
    macros,
    source_file,
)
from hcclsim._cpp.compiler.toolchain import Compiler
from hcclsim._cpp.coverage.breakpoints import recording
from hcclsim._cpp.runtime import arguments
from hcclsim._cpp.runtime.arena import Arena
from hcclsim._cpp.runtime.library import Library, Parameter
from hcclsim._cpp.runtime.session import CoreSession
from hcclsim._cpp.runtime.struct_check import check_struct
from hcclsim._cpp.structs import layout_of, struct_class
from hcclsim._data.enums import KernelType
from hcclsim._data.kernel_types import Build
from hcclsim._data.structs import Struct
from hcclsim._data.usage import UsageError, instance, member
from hcclsim._device.check.loops import CppLoops
from hcclsim._device.machine.call import current_core
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._diagnostics.source import source_at
from hcclsim._diagnostics.wording import counted, series
from hcclsim._job.context import current
from hcclsim._job.group import Group
from hcclsim._job.launch import Launch, launch
from hcclsim._rules.job import UNMODELLED_CALLS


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
    request = BuildRequest(
        source_file(path, "a kernel's source"),
        name,
        None if kernel_type is None else member(kernel_type, KernelType, "kernel_type").name,
        include_folders(include_dirs),
        macros(defines),
        current().chip.architecture,
        Compiler.find(),
    )
    return NativeKernel(request, instance(auto_sync, bool, "auto_sync"))


class Program(NamedTuple):
    """A kernel, compiled for one architecture."""

    kernel_type: KernelType
    cube_only: bool
    parameters: dict[str, Parameter]
    libraries: dict[str, Library]  # by kind of core
    tiling_keys: list[int | None]  # what TILING_KEY_IS asks for; None if that is no plain number
    names_its_tiling: bool
    unmodelled_calls: list[tuple[str, str, int]]  # the name, file and line of each

    @property
    def binary(self) -> Path:
        """The library in which to look for structs."""
        return [*self.libraries.values()][-1].path


@cache
def _load(entry: Path) -> Program:
    description = json.loads((entry / DESCRIPTION).read_text())
    libraries = {}
    for kind, lines in description["lines"].items():
        loops = CppLoops(description["loops"][kind], description["branches"])
        libraries[kind] = Library(entry / f"{kind}.so", lines, loops)
    types = list(next(iter(libraries.values())).parameters())
    names = [each or str(at) for at, each in enumerate(description["parameters"])]
    if len(set(names)) != len(types):  # The source has not told their names, so they get numbers.
        names = [str(at) for at in range(len(types))]
    parameters = dict(zip(names, types, strict=True))
    return Program(
        KernelType[description["kernel_type"]],
        description["cube_only"],
        parameters,
        libraries,
        description["tiling_keys"],
        description["names_its_tiling"],
        description["unmodelled_calls"],
    )


class NativeKernel:
    """What `load_kernel` returns. On a chip of another architecture it is compiled again."""

    def __init__(self, _request: BuildRequest, _auto_sync: bool) -> None:
        self._request, self._auto_sync = _request, _auto_sync
        self._programs: dict[int, Program] = {}
        self._program()

    def __repr__(self) -> str:
        return f"<kernel {self._request.name} of {self._request.path}>"

    def __call__(self, *_: object) -> None:
        raise UsageError(f"launch it with its blocks, as in {self._request.name}[8](...)")

    def __getitem__(self, blocks: int) -> Callable[..., Launch]:
        return partial(self._launch, blocks)

    def struct(self, name: str) -> type[Struct]:
        """The `asc.Struct` class of a struct in the C++ source, with the members' own names."""
        name = instance(name, str, "a struct's name").removeprefix("::")
        return struct_class(layout_of(self._program().binary, name))

    def _program(self) -> Program:
        architecture = current().chip.architecture
        if architecture not in self._programs:
            # Otherwise a rank that waits for the compiler would count as blocked.
            with current().mailbox.attended():
                entry = build(self._request._replace(architecture=architecture))
            self._programs[architecture] = program = _load(entry)
            _warn_of_unmodelled_calls(self._request.name, program)
        return self._programs[architecture]

    def _launch(
        self, blocks: int, /, *args: Any, groups: Sequence[Group] | None = None, **kwargs: Any
    ) -> Launch:
        name, program = self._request.name, self._program()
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
            # These come last, since their handler must see each SIGTRAP before the guards' does.
            for library in program.libraries.values():
                scope.enter_context(recording(library.path))
            bind = partial(_bind, program, given, arena)
            options = Build(program.kernel_type, program.cube_only, self._auto_sync)
            return launch(name, bind, blocks, options, groups)


def _warn_of_unmodelled_calls(kernel: str, program: Program) -> None:
    """Otherwise the user would meet them one at a time, as cores reach them."""
    first_uses = {name: (file, line) for name, file, line in reversed(program.unmodelled_calls)}
    if first_uses:
        names = sorted(first_uses)
        current().warn(
            UNMODELLED_CALLS,
            f"{kernel}'s source has {counted(len(names), 'call')} that hcclsim does not model: "
            f"{series(names)}",
            hint="the kernel runs until a core reaches one",
            notes=[(source_at([first_uses[name]]), name) for name in names],
        )


def _bind(
    program: Program, given: dict[str, Any], arena: Arena, kernel_run: KernelRun
) -> Callable[[], None]:
    """Put the arguments on the device, and return what each core runs."""
    kernel_run.gm.move_to(arena)
    parameters = {f"argument {name!r}": each for name, each in program.parameters.items()}
    values = dict(zip(parameters, map(given.get, program.parameters), strict=True))
    for label, value in values.items():
        if not isinstance(value, Struct) or parameters[label].dtype:
            continue
        if parameters[label].size:
            check_struct(
                kernel_run.findings, label, value, program.binary, parameters[label].struct
            )
        elif not program.names_its_tiling:  # It may cast the address to a struct of that name.
            check_struct(kernel_run.findings, label, value, program.binary, type(value).__name__)
    placed = arguments.place(kernel_run, parameters, values)

    def run_on_core() -> None:
        core = current_core("a C++ kernel")
        core.extension(CoreSession).run(program.libraries[core.kind.name], placed)

    return run_on_core
