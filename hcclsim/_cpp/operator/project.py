"""The folder of an operator project: its sources, and the options that its build gives a kernel."""

import re
from pathlib import Path
from typing import NamedTuple

from hcclsim._cpp.compiler.build_request import absolute_path, letters_of, source_file
from hcclsim._data.usage import UsageError
from hcclsim._data.user_files import BadFile, read_text
from hcclsim._diagnostics.wording import series

_HOST_SUFFIXES = (".cpp", ".cc", ".cxx")
_KERNEL_SUFFIXES = (".cpp", ".asc")
_MAX_CMAKE_BYTES = 1 << 20
_CMAKE_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|#.*')
_CMAKE_COMMAND = re.compile(r"^\s*(\w+)\s*\(([^()]*)\)?", re.M)
_OPTION_COMMANDS = ("add_ops_compile_options", "npu_op_kernel_options")


class KernelOptions(NamedTuple):
    defines: dict[str, str]
    include_dirs: list[str]
    auto_sync: bool


class Project:
    def __init__(self, folder: object) -> None:
        self.folder = Path(absolute_path(folder, "an operator's folder"))
        self.host, self.kernel = self.folder / "op_host", self.folder / "op_kernel"
        if not self.folder.is_dir():
            raise UsageError(f"there is no folder {str(self.folder)!r}")
        if not self.host.is_dir():
            nearby = [self.folder.parent / "op_host", *self.folder.glob("*/op_host")]
            others = [repr(str(each.parent)) for each in nearby if each.is_dir()]
            advice = (
                f"load {series(others[:4], 'or')}"
                if others
                else "for a kernel alone, use load_kernel"
            )
            raise UsageError(f"{str(self.folder)!r} has no op_host folder; {advice}")

    def host_sources(self) -> tuple[str, ...]:
        """The vendor's CMake files take those in op_host itself, and newer ones op_tiling too."""
        paths = [*self.host.iterdir(), *self.host.glob("op_tiling/**/*")]
        found = sorted(each for each in paths if _is_source(each, _HOST_SUFFIXES))
        if not found:
            raise UsageError(f"{str(self.host)!r} has no .cpp file; name some in host_sources")
        return tuple(source_file(each, "a source") for each in found)

    def host_include_dirs(self) -> list[str]:
        return [str(each) for each in (self.host, self.kernel) if each.is_dir()]

    def kernel_source(self, stem: str) -> str:
        """The vendor's tools differ on where AddV2 or MatMul get their underscores."""
        sources = [each for each in self.kernel.rglob("*") if _is_source(each, _KERNEL_SUFFIXES)]
        found = [each for each in sources if letters_of(each.stem) == letters_of(stem)]
        if not found:
            names = ", ".join(sorted(each.name for each in sources)) or "none"
            raise UsageError(
                f"{str(self.kernel)!r} has no source named after {stem}, such as "
                f"{snake_case(stem)}.cpp; it has {names}"
            )
        return source_file(min(found, key=lambda each: (len(each.parts), each)), "a source")

    def kernel_options(self, operator: str, socs: list[str]) -> KernelOptions:
        """The options in the CMake files that depend on no condition or variable.

        A generated project keeps them in op_kernel, and an operator library in op_host.
        """
        defines, include_dirs, auto_sync = {}, [], True
        for folder in self.host, self.kernel:
            for option in _options_in(folder, operator, socs):
                if option.startswith("-D"):
                    name, has_value, value = option[2:].partition("=")
                    defines[name] = value if has_value else "1"
                elif option.startswith("-I") and (folder / option[2:]).is_dir():
                    include_dirs.append(str(folder / option[2:]))
                elif option == "--cce-auto-sync=off":
                    auto_sync = False
        return KernelOptions(defines, include_dirs, auto_sync)


def _options_in(folder: Path, operator: str, socs: list[str]) -> list[str]:
    """The options that the folder's CMakeLists.txt gives this operator on one of these chips."""
    words = []
    for arguments in _option_commands(folder / "CMakeLists.txt"):
        targets, options = _split_at(arguments, "OPTIONS")
        targets, units = _split_at(targets, "COMPUTE_UNIT")
        if {"ALL", operator} & {*targets} and (not units or {*socs} & {*map(str.lower, units)}):
            words += options
    expanded = [word.replace("${CMAKE_CURRENT_SOURCE_DIR}", str(folder)) for word in words]
    return [word for word in expanded if not re.search(r"\$\w*[{<]", word)]


def _option_commands(path: Path) -> list[list[str]]:
    try:
        text = read_text(str(path), _MAX_CMAKE_BYTES) if path.exists() else ""
    except BadFile as error:
        raise UsageError(f"cannot read {str(path)!r}: {error}") from None
    commands, depth = [], 0
    for name, arguments in _CMAKE_COMMAND.findall(_CMAKE_COMMENT.sub(r"\1", text)):
        depth += {"if": 1, "endif": -1}.get(name.lower(), 0)
        if name.lower() in _OPTION_COMMANDS and depth == 0:
            commands.append([word.strip('"') for word in arguments.split()])
    return commands


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _is_source(path: Path, suffixes: tuple[str, ...]) -> bool:
    """Editors and macOS leave hidden files with the same suffixes."""
    return path.suffix in suffixes and not path.name.startswith(".") and path.is_file()


def _split_at(words: list[str], keyword: str) -> tuple[list[str], list[str]]:
    at = words.index(keyword) if keyword in words else len(words)
    return words[:at], words[at + 1 :]
