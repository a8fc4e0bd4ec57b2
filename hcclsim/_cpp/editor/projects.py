"""What the build of an operator project gives its kernels, learnt by running its host code."""

import re
from pathlib import Path
from typing import NamedTuple

from hcclsim._cpp.compiler.build import build
from hcclsim._cpp.compiler.build_request import PROGRAM, GeneratedTilings, HostRequest, letters_of
from hcclsim._cpp.compiler.toolchain import Compiler
from hcclsim._cpp.host.platform import CONFIG_NAMES
from hcclsim._cpp.host.program import HostProgram
from hcclsim._cpp.operator.combinations import choose_combination
from hcclsim._cpp.operator.definition import choose_operator, definition_of
from hcclsim._cpp.operator.kernels import type_macros
from hcclsim._cpp.operator.project import Project
from hcclsim._cpp.operator.tilings import RegisteredTilings
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.wording import series
from hcclsim._job.context import chip


class SeveralOperators(UsageError):
    pass


class KernelBuild(NamedTuple):
    defines: dict[str, str]
    include_dirs: list[str]
    tilings: GeneratedTilings


def project_of(path: Path) -> Project | None:
    """The project whose folder this is, or in whose op_host or op_kernel it lies."""
    inner = (
        each.parent for each in (path, *path.parents) if re.fullmatch("op_(host|kernel)", each.name)
    )
    folder = next(inner, path)
    return Project(folder) if (folder / "op_host").is_dir() else None


def kernel_build(
    project: Project,
    operator: str | None,
    source: Path,
    include_dirs: tuple[str, ...],
    defines: tuple[str, ...],
    key: int,
) -> KernelBuild:
    """The build for the OpDef's first types. The source's name may tell the operator."""
    folders = *project.host_include_dirs(), *include_dirs
    request = HostRequest(
        str(project.host), project.host_sources(), operator, folders, defines, Compiler.find()
    )
    program = HostProgram(build(request) / PROGRAM)
    registered = program.describe()
    names = sorted({each["name"] for each in registered["operators"]})
    operator = operator or next(
        (n for n in names if letters_of(n) == letters_of(source.stem)), None
    )
    if not operator and len(names) > 1:
        raise SeveralOperators(
            f"{str(project.folder)!r} has several operators; give --operator {series(names, 'or')}"
        )
    name = choose_operator(registered, operator, str(project.folder))
    definition = definition_of(registered, name, chip().name)
    options = project.kernel_options(name, CONFIG_NAMES[chip().name])
    return KernelBuild(
        options.defines | type_macros(definition, choose_combination(definition, ())),
        options.include_dirs,
        RegisteredTilings(program.path, registered["tilings"], name).for_kernel(key),
    )
