"""The flags with which a compiler parses a kernel or host code that has not been rewritten."""

import contextlib
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from hcclsim._cpp.compiler import cache, vendor_headers
from hcclsim._cpp.compiler.build_request import GeneratedTilings, macros
from hcclsim._cpp.compiler.predefined import kernel_macros
from hcclsim._cpp.compiler.tiling_keys import integer_literal
from hcclsim._cpp.compiler.toolchain import DIALECT
from hcclsim._cpp.editor import headers, sources
from hcclsim._cpp.editor.projects import KernelBuild, SeveralOperators, kernel_build, project_of
from hcclsim._cpp.generate.declarations import written_names
from hcclsim._cpp.operator.project import Project
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.lacking import LACKING, lacking_in_c
from hcclsim._diagnostics.errors import SimulationError
from hcclsim._diagnostics.wording import series
from hcclsim._job.context import chip

NEEDS_QUOTES = re.compile(r"[\s*?\[]")  # A shell splits or expands these in the result of $(...).
_PRELUDE = "hcclsim_prelude.h"
_ASSUMED_TYPE = "half"
_LAUNCH = re.compile(r"<<<[^;<\"][^;\"]*?>>>\s*\(")
_REGISTERED_CLASS = re.compile(r"\bREGISTER_TILING_DATA_CLASS\s*\(\s*\w+\s*,\s*(\w+)")
_DEFAULT_TILING = re.compile(r"using registered_tiling = \w+;")


class Wanted(NamedTuple):
    path: Path  # a source, or a folder of them
    core: str
    operator: str | None
    include_dirs: tuple[str, ...]
    defines: dict[str, str]
    is_for_gcc: bool


def flags_for(wanted: Wanted, note: Callable[[str], None]) -> list[str]:
    """The flags for a source or a folder. `note` is called with each guess that is made."""
    project = project_of(wanted.path)
    if wanted.operator and not project:
        raise UsageError(f"--operator needs a project, but {str(wanted.path)!r} is in none")
    if project and wanted.path.is_relative_to(project.host):
        return _host_flags(wanted, project)
    if project and wanted.path == project.folder and project.kernel.is_dir():
        wanted = wanted._replace(path=project.kernel)
    return _kernel_flags(wanted, project, note)


def _host_flags(wanted: Wanted, project: Project) -> list[str]:
    folders = [*project.host_include_dirs(), *wanted.include_dirs]
    vendor = vendor_headers.for_host_code(headers.host_headers())
    read = sources.read(_files(wanted.path), folders, vendor.usual)
    own = _stored({**vendor.usual, **_stand_ins(vendor, read)})
    defines = ["__HCCLSIM__", *macros(wanted.defines)]
    return ["-xc++", *DIALECT, *_searching(own, folders), *(f"-D{each}" for each in defines)]


def _kernel_flags(
    wanted: Wanted, project: Project | None, note: Callable[[str], None]
) -> list[str]:
    built = _project_build(wanted, project, note)
    folders = [*built.include_dirs, *wanted.include_dirs]
    vendor = vendor_headers.for_kernels(headers.kernel_headers())
    read = sources.read(_files(wanted.path), folders, vendor.usual)
    defines = built.defines | wanted.defines
    defines |= _assumed(read.code, defines, note)
    has_launch = not wanted.is_for_gcc and bool(_LAUNCH.search(read.code))
    prelude = [
        "#pragma GCC system_header",
        headers.LAUNCH_OPENING if has_launch else "",
        '#include "kernel_operator.h"',
        headers.LAUNCH_DECLARATIONS if has_launch else "",
        f"namespace optiling {{ {_tilings(read.code, built.tilings)} }}",
        *headers.unmodelled(_unmodelled_calls(read.code)),
    ]
    own = _stored({**vendor.usual, **_stand_ins(vendor, read), _PRELUDE: "\n".join([*prelude, ""])})
    return [
        *(headers.LAUNCH_FLAGS if has_launch else ["-xc++"]),
        *DIALECT,
        "-fno-access-control",
        *_searching(own, folders),
        *(f"-D{each}" for each in kernel_macros(chip().architecture, wanted.core, macros(defines))),
        f"-include{own / _PRELUDE}",
    ]


def _files(path: Path) -> list[Path]:
    return sources.files_in(path) if path.is_dir() else [path]


def _project_build(
    wanted: Wanted, project: Project | None, note: Callable[[str], None]
) -> KernelBuild:
    if not project:
        return KernelBuild({}, [], GeneratedTilings())
    key = integer_literal(wanted.defines.get("TILING_KEY_VAR", "0")) or 0
    try:
        built = kernel_build(
            project, wanted.operator, wanted.path, wanted.include_dirs, macros(wanted.defines), key
        )
    except (SimulationError, UsageError) as error:
        # An editor is needed most when the code is broken, and some op_host folders have no OpDef.
        if isinstance(error, UsageError) and (wanted.operator or type(error) is SeveralOperators):
            raise
        cause = error.diagnostics[0].message if isinstance(error, SimulationError) else error
        note(f"the flags lack the OpDef's types and the host's tilings, because {cause}")
        built = KernelBuild({}, [], GeneratedTilings())
    return built._replace(include_dirs=[str(project.kernel), *built.include_dirs])


def _assumed(code: str, given: Mapping[str, str], note: Callable[[str], None]) -> dict[str, str]:
    """Values for the macros that only a build can define."""

    def is_open(name: str) -> bool:
        declares = rf"\b(define|using)\s+{name}\b|\b{name}\s*=(?!=)|\b(typename|class)\s+{name}\b"
        return name not in given and not re.search(rf"{declares}|\btypedef\b[^;]*\b{name};", code)

    types = sorted(filter(is_open, set(re.findall(r"\b(?:ORIG_)?(DTYPE_[A-Z0-9_]+)\b", code))))
    if types:
        note(f"taking {_ASSUMED_TYPE} for {series(types)}; choose as in -D{types[0]}=float")
    key = {"TILING_KEY_VAR": "0UL"} if is_open("TILING_KEY_VAR") else {}
    return dict.fromkeys(types, _ASSUMED_TYPE) | key


def _tilings(code: str, generated: GeneratedTilings) -> str:
    """The host's structs unless the kernel has them, and which of them GET_TILING_DATA reads."""
    names = "|".join(generated.names)
    defines_them = rf"(\b(struct|class)\b[^;{{}}]*\b|_DATA_DEF\s*\(\s*)({names})\s*[{{:)]"
    text = generated.code if names and not re.search(defines_them, code) else ""
    if "REGISTER_TILING_DEFAULT" in code:
        return _DEFAULT_TILING.sub("", text)
    if not text and (registered := _REGISTERED_CLASS.search(code)):
        return f"struct {registered[1]}; using registered_tiling = {registered[1]};"
    return text


def _unmodelled_calls(code: str) -> list[str]:
    called = set(re.findall(r"(?<![\w.>])(\w+)\s*[<(]", code))
    called -= {*re.findall(r"\b(?:class|struct|using|void)\s+(\w+)", code), *written_names()}
    return sorted(name for name in called if name in LACKING or lacking_in_c(name))


def _stand_ins(vendor: vendor_headers.VendorHeaders, read: sources.Sources) -> dict[str, str]:
    # A name with ".." in it would be written outside our folder.
    plain = (name for name in read.missing if re.fullmatch(r"\w[\w/]*\.h", name))
    return {name: text for name in plain if (text := vendor.stand_in(name)) is not None}


def _stored(texts: Mapping[str, str]) -> Path:
    return cache.entry(
        cache.digest(texts), lambda at: cache.write_files(at, texts), cache.FOR_EDITORS
    )


def _searching(own: Path, folders: list[str]) -> list[str]:
    """Ours come first, so that an installed toolkit does no harm."""
    return [f"-I{own}", *(f"-I{_one_word(each, own.parent)}" for each in folders)]


def _one_word(folder: str, links: Path) -> str:
    """The folder, or a link to it if a shell would split its path."""
    if not NEEDS_QUOTES.search(folder):
        return folder
    link = links / f"{cache.digest(folder)}.link"
    with contextlib.suppress(FileExistsError):
        os.symlink(folder, link)
    return str(link)
