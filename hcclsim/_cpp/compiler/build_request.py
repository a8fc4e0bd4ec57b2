"""The inputs of a build, and the names of the files that it leaves in the cache."""

from typing import NamedTuple

from hcclsim._cpp.compiler.toolchain import Compiler

DESCRIPTION = "kernel.json"
COMPILE_ERRORS = "errors.txt"


class BuildRequest(NamedTuple):
    """Everything that a build depends on, except the contents of its files."""

    path: str
    name: str
    kernel_type: str | None
    include_dirs: tuple[str, ...]
    defines: tuple[str, ...]  # NAME=VALUE
    architecture: int
    compiler: Compiler
