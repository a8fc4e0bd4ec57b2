"""Preprocesses, rewrites and compiles a source. It is imported only on a cache miss."""

import json
import re
from functools import partial
from pathlib import Path

from hcclsim._cpp.compiler import cache
from hcclsim._cpp.compiler.build_request import (
    COMPILE_ERRORS,
    DESCRIPTION,
    BuildRequest,
    GeneratedTilings,
)
from hcclsim._cpp.compiler.debug_info import line_table
from hcclsim._cpp.compiler.dialect import stand_in_templates, unfound_templates
from hcclsim._cpp.compiler.kernel_type import inferred_type
from hcclsim._cpp.compiler.preprocessed import Preprocessed
from hcclsim._cpp.compiler.preprocessing import VendorHeaders, preprocess
from hcclsim._cpp.compiler.rewrite import bare_name, rewrite
from hcclsim._cpp.compiler.toolchain import (
    CODE,
    DEBUG_INFO,
    LANGUAGE,
    ONLY_FOR_CLANG,
    CompileError,
    Compiler,
)
from hcclsim._cpp.generate import declarations
from hcclsim._cpp.generate.functions import with_functions
from hcclsim._cpp.graph_types import ELEMENT_TYPES, TYPE_NAMES
from hcclsim._data.enums import KernelType
from hcclsim._data.kernel_types import SHAPES
from hcclsim._data.usage import UsageError, suggestion

_CORE_MACROS = {"AIC": "CUBE", "AIV": "VEC"}
_CHIP_MACROS = {3510: 310, 2201: 220}
# kernel_operator.h has all that these have, with an assert that does not abort the process.
_USUAL_HEADERS = """lib/matmul_intf.h lib/matmul/matmul.h lib/hccl/hccl.h c_api/asc_simd.h
    kernel_tiling/kernel_tiling.h ascendc/host_api/tiling/template_argument.h
    cassert assert.h""".split()  # noqa: SIM905
_USUAL_HOST_HEADERS = "register/tilingdata_base.h", "tiling/tiling_api.h"
_HOST_HEADER = re.compile(r"(register|graph|exe_graph|platform|tiling)/.*")
_HOST_NAMES = '#include "hcclsim/host_names.h"\n'
# A source may bind its launcher for PyTorch. The macro becomes a host function, which is left out.
_BINDING_HEADER = re.compile(r"(pybind11|torch|torch_npu|ATen|c10)/.*")
_NO_BINDINGS = "#define PYBIND11_MODULE(name, module) void name##_bindings()\n"
_VENDOR_HEADER = re.compile(
    r"(c_api|basic_api|adv_api|lib|utils/(debug|std)|acl)/.*"
    r"|kernel_((operator|basic|cube|vec)\w*|tensor|tpipe|type|utils|common|log)\.h"
)
_TILINGS_PLACEHOLDER = b"__generated_tilings__"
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
    headers = declarations.headers() | dict.fromkeys(_USUAL_HEADERS, "")
    headers["acl/acl.h"] = "using aclrtStream = void*; using aclError = int;"  # for prototypes
    vendor = VendorHeaders(headers | dict.fromkeys(_USUAL_HOST_HEADERS, _HOST_NAMES), _stand_in)
    chip = _CHIP_MACROS[request.architecture]
    macros = [f"__NPU_ARCH__={request.architecture}", f"__CCE_AICORE__={chip}", f"__DAV_C{chip}__"]
    macros += [f"HCCLSIM_KERNEL={request.name}", "__HCCLSIM__", *request.defines]
    macros += _original_types(request.defines)
    flags = [*(f"-I{at}" for at in request.include_dirs), *(f"-D{each}" for each in macros)]
    flags += ["-include", str(declarations.INCLUDE / "kernel_operator.h"), "-include", request.path]
    flags += ["-x", "c++", str(declarations.INCLUDE / "hcclsim/entry.h")]
    own = ([f"-D__DAV_{kind}__", f"-D__DAV_C{chip}_{kind}__"] for kind in _CORE_MACROS.values())
    sources = preprocess(request.compiler, vendor, *([*each, *flags] for each in own))
    return dict(zip(_CORE_MACROS, sources, strict=True))


def _stand_in(header: str) -> str | None:
    if _HOST_HEADER.fullmatch(header):
        return _HOST_NAMES
    if _BINDING_HEADER.fullmatch(header):
        return _NO_BINDINGS
    return "" if _VENDOR_HEADER.fullmatch(header) else None


def _original_types(defines: tuple[str, ...]) -> list[str]:
    """Define ORIG_DTYPE_X for each DTYPE_X, as the vendor's build does.

    Left undefined, it would count as 0 in an `#if`.
    """
    given = dict(each.split("=", 1) for each in defines)
    names = {dtype.cpp: TYPE_NAMES[number] for number, dtype in ELEMENT_TYPES.items()}
    return [
        f"ORIG_{name}={names[value]}"
        for name, value in given.items()
        if name.startswith("DTYPE_") and value in names and f"ORIG_{name}" not in given
    ]


def _with_tilings(text: bytes, own: bytes, tilings: GeneratedTilings) -> bytes:
    """A kernel that defines the host's structs itself keeps its own."""
    names = "|".join(tilings.names).encode()
    has_own = names and re.search(rb"\b(struct|class)\b[^;{}]*\b(%s)\s*[{:]" % names, own)
    return text.replace(_TILINGS_PLACEHOLDER, b"" if has_own else tilings.code.encode(), 1)


def _compile(request: BuildRequest, sources: dict[str, Preprocessed], folder: Path) -> None:
    name = bare_name(request.name)
    rewritten = {
        kind: rewrite(source, request.name, not request.kernel_type)
        for kind, source in sources.items()
    }
    both = [facts for _, facts in rewritten.values()]
    kernels = sorted({each for facts in both for each in facts.kernels})
    declared = request.kernel_type or next(
        (each.kernel_type for each in both if each.kernel_type), None
    )
    kernel_type = declared or inferred_type(b"".join(each.own for each in sources.values()))
    shape = SHAPES[KernelType[kernel_type]]
    kinds = [kind for kind, count in (("AIC", shape.aics), ("AIV", shape.aivs)) if count]
    texts = {
        kind: with_functions(_with_tilings(rewritten[kind][0], sources[kind].own, request.tilings))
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
        "parameters": rewritten[kinds[0]][1].parameters,
        "tiling_keys": [key for each in both for key in each.tiling_keys],
        "names_its_tiling": any(each.names_its_tiling for each in both),
        "refused": sorted({call for each in both for call in each.refused}),
        "loops": {kind: rewritten[kind][1].loops for kind in kinds},
        "branches": [branch for each in both for branch in each.branches],
        "lines": {kind: line_table(folder / f"{kind}.so") for kind in kinds},
    }
    (folder / DESCRIPTION).write_text(json.dumps(description))


def _compile_libraries(
    compiler: Compiler, texts: dict[str, bytes], sources: dict[str, Preprocessed], folder: Path
) -> None:
    flags = [*LANGUAGE, *CODE, *DEBUG_INFO, _ALL_STRUCTS, *compiler.own_flags]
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
