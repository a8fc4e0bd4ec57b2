"""Preprocesses, rewrites and compiles a source. It is imported only on a cache miss."""

import json
import re
from functools import partial
from pathlib import Path

from hcclsim._cpp.compiler import cache, vendor_headers
from hcclsim._cpp.compiler.build_request import (
    COMPILE_ERRORS,
    DESCRIPTION,
    BuildRequest,
    GeneratedTilings,
)
from hcclsim._cpp.compiler.compile_errors import ONLY_FOR_CLANG
from hcclsim._cpp.compiler.debug_info import line_table
from hcclsim._cpp.compiler.dialect import stand_in_templates, unfound_templates
from hcclsim._cpp.compiler.kernel_type import inferred_type
from hcclsim._cpp.compiler.predefined import CORE_NAMES, kernel_macros
from hcclsim._cpp.compiler.preprocessed import Preprocessed
from hcclsim._cpp.compiler.preprocessing import preprocess
from hcclsim._cpp.compiler.rewrite import bare_name, rewrite
from hcclsim._cpp.compiler.toolchain import (
    CODE,
    DEBUG_INFO,
    LANGUAGE,
    SAME_ARITHMETIC,
    CompileError,
    Compiler,
)
from hcclsim._cpp.generate import declarations
from hcclsim._cpp.generate.functions import with_functions
from hcclsim._data.enums import KernelType
from hcclsim._data.kernel_types import SHAPES
from hcclsim._data.usage import UsageError, suggestion

# `kernel.struct` may ask for a struct that this build does not use.
_ALL_STRUCTS = "-fno-eliminate-unused-debug-types"


def compile_kernel(request: BuildRequest, tools: object) -> tuple[Path, list[str]]:
    """Return the kernel's cache entry, and the files that it was made from.

    The vendor's compiler is built on clang, so clang has the last word on what g++ refuses.
    """
    entry, files = _compile_with(request, tools)
    if (entry / COMPILE_ERRORS).exists() and (clang := request.compiler.fallback):
        second, _ = _compile_with(request._replace(compiler=clang), (tools, clang.identity))
        failed = (second / COMPILE_ERRORS).exists()
        if not failed or ONLY_FOR_CLANG.search((entry / COMPILE_ERRORS).read_text()):
            return second, files
    return entry, files


def _compile_with(request: BuildRequest, tools: object) -> tuple[Path, list[str]]:
    request.compiler.require_recent()
    sources = _preprocess(request)
    texts = (each.text for each in sources.values())
    key = cache.digest(request.name, request.kernel_type, request.tilings, tools, *texts)
    files = sorted({file for source in sources.values() for file in source.files})
    return cache.entry(key, partial(_compile, request, sources)), files


def _preprocess(request: BuildRequest) -> dict[str, Preprocessed]:
    def flags(core: str) -> list[str]:
        macros = kernel_macros(request.architecture, core, request.defines)
        return [
            *SAME_ARITHMETIC,
            *(f"-I{each}" for each in request.include_dirs),
            *(f"-D{each}" for each in (f"HCCLSIM_KERNEL={request.name}", *macros)),
            *("-include", str(declarations.INCLUDE / "kernel_operator.h")),
            *("-include", request.path),
            *("-x", "c++", str(declarations.INCLUDE / "hcclsim/entry.h")),
        ]

    vendor = vendor_headers.for_kernels(declarations.headers())
    sources = preprocess(request.compiler, vendor, *map(flags, CORE_NAMES))
    return dict(zip(CORE_NAMES, sources, strict=True))


def _with_tilings(text: bytes, own: bytes, tilings: GeneratedTilings) -> bytes:
    """A kernel that defines the host's structs itself keeps its own."""
    names = "|".join(tilings.names).encode()
    has_own = names and re.search(rb"\b(struct|class)\b[^;{}]*\b(%s)\s*[{:]" % names, own)
    code = b"" if has_own else tilings.code.encode()
    return text.replace(declarations.TILINGS_PLACEHOLDER.encode(), code, 1)


def _compile(request: BuildRequest, sources: dict[str, Preprocessed], folder: Path) -> None:
    name = bare_name(request.name)
    plain, facts = {}, {}  # by kind of core
    for kind, source in sources.items():
        plain[kind], facts[kind] = rewrite(source, request.name, not request.kernel_type)
    both = facts.values()
    kernels = sorted({kernel for each in both for kernel in each.kernels})
    declared = request.kernel_type or next(
        (each.kernel_type for each in both if each.kernel_type), None
    )
    kernel_type = declared or inferred_type(b"".join(each.own for each in sources.values()))
    shape = SHAPES[KernelType[kernel_type]]
    kinds = [kind for kind, count in (("AIC", shape.aics), ("AIV", shape.aivs)) if count]
    texts = {
        kind: with_functions(_with_tilings(plain[kind], sources[kind].own, request.tilings))
        for kind in kinds
    }
    try:
        _compile_libraries(request.compiler, texts, sources, folder)
    except CompileError as error:
        if name not in kernels and re.search(rf"entry\.h:.*error.*'{name}'", str(error)):
            advice = suggestion(name, kernels) or f"; it has {', '.join(kernels) or 'none'}"
            raise UsageError(
                f"{request.path!r} has no __global__ function {name}{advice}"
            ) from None
        if not error.is_in_source:
            raise
        (folder / COMPILE_ERRORS).write_text(str(error))
        return
    description = {
        "kernel_type": kernel_type,
        "cube_only": any(each.cube_only for each in both),
        "parameters": facts[kinds[0]].parameters,
        "tiling_keys": [key for each in both for key in each.tiling_keys],
        "names_its_tiling": any(each.names_its_tiling for each in both),
        "unmodelled_calls": sorted({call for each in both for call in each.unmodelled_calls}),
        "loops": {kind: facts[kind].loops for kind in kinds},
        "branches": [branch for each in both for branch in each.branches],
        "lines": {kind: line_table(folder / f"{kind}.so") for kind in kinds},
    }
    (folder / DESCRIPTION).write_text(json.dumps(description))


def _compile_libraries(
    compiler: Compiler, texts: dict[str, bytes], sources: dict[str, Preprocessed], folder: Path
) -> None:
    """Compile a library for each kind of core, again for as long as stand-in templates help."""
    flags = [*LANGUAGE, *CODE, *SAME_ARITHMETIC, *DEBUG_INFO, _ALL_STRUCTS]
    flags += compiler.cpu_flags + compiler.hook_flags
    commands = [[f"{folder}/{kind}.ii", *flags, "-o", f"{folder}/{kind}.so"] for kind in texts]
    templates: list[str] = []
    while True:
        for kind, text in texts.items():
            (folder / f"{kind}.ii").write_bytes(stand_in_templates(templates) + text)
        try:
            compiler.run(*commands)
            return
        except CompileError as error:
            unfound = {n for each in sources.values() for n in unfound_templates(str(error), each)}
            if unfound <= {*templates}:
                raise
            templates = sorted({*templates, *unfound})
        finally:
            for kind in texts:
                (folder / f"{kind}.ii").unlink()
