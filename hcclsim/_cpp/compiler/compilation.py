"""Preprocesses, rewrites and compiles a source. It is imported only on a cache miss."""

import json
import os
import re
from functools import partial
from pathlib import Path

from elftools.elf.elffile import ELFFile

from hcclsim._cpp.compiler import cache
from hcclsim._cpp.compiler.build_request import COMPILE_ERRORS, DESCRIPTION, BuildRequest
from hcclsim._cpp.compiler.preprocessed import Preprocessed, is_users
from hcclsim._cpp.compiler.rewrite import bare_name, rewrite
from hcclsim._cpp.compiler.toolchain import CODE, LANGUAGE, CompileError
from hcclsim._cpp.generate import declarations
from hcclsim._cpp.generate.functions import with_functions
from hcclsim._data.enums import KernelType
from hcclsim._data.kernel_types import SHAPES
from hcclsim._data.usage import UsageError, suggestion

_CORE_MACROS = {"AIC": "CUBE", "AIV": "VEC"}
_CHIP_MACROS = {3510: 310, 2201: 220}
# The vendor spreads its API over hundreds of headers. Here kernel_operator.h has it all, with an
# assert that does not abort the process.
_USUAL_HEADERS = """lib/matmul_intf.h lib/matmul/matmul.h lib/hccl/hccl.h c_api/asc_simd.h
    kernel_tiling/kernel_tiling.h register/tilingdata_base.h tiling/tiling_api.h
    ascendc/host_api/tiling/template_argument.h cassert assert.h""".split()  # noqa: SIM905
_MISSING_HEADER = re.compile(
    r"error: '?((?:(?:c_api|basic_api|adv_api|lib|utils/(?:debug|std)|acl|tiling)/(?:\w+/)*\w+"
    r"|kernel_(?:operator|basic|cube|vec)\w*|kernel_(?:tensor|tpipe|type|utils|common|log))\.h)"
    r"'?(?:: No such file| file not found)"
)


def compile_kernel(request: BuildRequest, tools: object) -> tuple[Path, list[str]]:
    """Return the kernel's cache entry, and the files that it was made from."""
    sources = _preprocess(request)
    key = cache.digest(
        request.name, request.kernel_type, tools, *(s.text for s in sources.values())
    )
    files = sorted({file for source in sources.values() for file in source.files})
    return cache.entry(key, partial(_compile, request, sources)), files


def _preprocess(request: BuildRequest) -> dict[str, Preprocessed]:
    headers = declarations.headers() | dict.fromkeys(_USUAL_HEADERS, "")
    headers["acl/acl.h"] = "using aclrtStream = void*; using aclError = int;"  # for prototypes
    chip = _CHIP_MACROS[request.architecture]

    lenient_flags: list[str] = []

    def write_headers(folder: Path) -> None:
        for name, text in headers.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    while True:
        generated = cache.entry(cache.digest(headers), write_headers)
        # Ours come first, so that an installed toolkit in include_dirs does no harm.
        folders = declarations.INCLUDE, generated, *request.include_dirs
        macros = [
            f"__NPU_ARCH__={request.architecture}",
            f"__CCE_AICORE__={chip}",
            f"__DAV_C{chip}__",
        ]
        macros += [f"HCCLSIM_KERNEL={request.name}", "__HCCLSIM__", *request.defines]
        macros += _original_types(request.defines)
        flags = [
            "-E",
            *LANGUAGE,
            *lenient_flags,
            *(f"-I{at}" for at in folders),
            *(f"-D{m}" for m in macros),
        ]
        flags += [
            "-include",
            str(declarations.INCLUDE / "kernel_operator.h"),
            "-include",
            request.path,
        ]
        flags += ["-x", "c++", str(declarations.INCLUDE / "hcclsim/entry.h")]
        own = ([f"-D__DAV_{kind}__", f"-D__DAV_C{chip}_{kind}__"] for kind in _CORE_MACROS.values())
        try:
            texts = request.compiler.run(*([*each, *flags] for each in own))
        except CompileError as error:
            if (missing := _MISSING_HEADER.search(str(error))) and missing[1] not in headers:
                headers[missing[1]] = ""
            elif "error: extended character" in str(error) and not lenient_flags:
                # With this flag, g++ accepts non-ASCII spaces.
                lenient_flags = ["-fno-extended-identifiers"]
            else:
                raise
        else:
            return dict(zip(_CORE_MACROS, map(Preprocessed, texts), strict=True))


def _original_types(defines: tuple[str, ...]) -> list[str]:
    """Define ORIG_DTYPE_X for each DTYPE_X, as the vendor's build does.

    Left undefined, it would count as 0 in an `#if`.
    """
    given = dict(each.split("=", 1) for each in defines)
    return [
        f"ORIG_{name}={declarations.DATA_TYPES[value][0]}"
        for name, value in given.items()
        if name.startswith("DTYPE_")
        and value in declarations.DATA_TYPES
        and f"ORIG_{name}" not in given
    ]


def _compile(request: BuildRequest, sources: dict[str, Preprocessed], folder: Path) -> None:
    name = bare_name(request.name)
    rewritten = {kind: rewrite(source, name) for kind, source in sources.items()}
    both = [facts for _, facts in rewritten.values()]
    kernels = sorted({each for facts in both for each in facts.kernels})
    declared = request.kernel_type or next(
        (each.kernel_type for each in both if each.kernel_type), None
    )
    for_vectors = "MIX_AIV_1_0" if any(each.syncs_all for each in both) else "AIV_ONLY"
    kernel_type = declared or ("MIX_AIC_1_2" if any(f.uses_matmul for f in both) else for_vectors)
    shape = SHAPES[KernelType[kernel_type]]
    kinds = [kind for kind, count in (("AIC", shape.aics), ("AIV", shape.aivs)) if count]
    for kind in kinds:
        (folder / f"{kind}.ii").write_bytes(with_functions(rewritten[kind][0]))
    flags = [*LANGUAGE, *CODE, *request.compiler.own_flags]
    try:
        request.compiler.run(
            *([f"{folder}/{kind}.ii", *flags, "-o", f"{folder}/{kind}.so"] for kind in kinds)
        )
    except CompileError as error:
        if name not in kernels and re.search(rf"entry\.h:.*error.*'{name}'", str(error)):
            advice = suggestion(name, kernels) or f"; it has {', '.join(kernels) or 'none'}"
            raise UsageError(
                f"{request.path!r} has no __global__ function {name}{advice}"
            ) from None
        if not re.search(r":\d+: (fatal )?error|undefined reference", str(error)):
            raise  # The host is at fault, not the source, so the failure is not cached.
        (folder / COMPILE_ERRORS).write_text(str(error))
        return
    description = {
        "kernel_type": kernel_type,
        "cube_only": any(each.cube_only for each in both),
        "parameters": rewritten[kinds[0]][1].parameters,
        "loops": {kind: rewritten[kind][1].loops for kind in kinds},
        "branches": [branch for each in both for branch in each.branches],
        "lines": {kind: _line_table(folder / f"{kind}.so") for kind in kinds},
    }
    (folder / DESCRIPTION).write_text(json.dumps(description))
    for kind in kinds:
        (folder / f"{kind}.ii").unlink()


def _line_table(library: Path) -> list[tuple[int, str, int]]:
    """Sorted rows of (start address, file, line). The file is empty outside the user's code."""
    rows = []
    with library.open("rb") as file:
        dwarf = ELFFile(file).get_dwarf_info(relocate_dwarf_sections=False)  # It is linked.
        for program in filter(None, map(dwarf.line_program_for_CU, dwarf.iter_CUs())):
            folders = [os.path.abspath(each) for each in (b"", *program["include_directory"])]
            paths = [os.path.join(folders[f.dir_index], f.name) for f in program["file_entry"]]
            files = [path if is_users(path) else "" for path in map(os.fsdecode, paths)]
            for state in (entry.state for entry in program.get_entries() if entry.state):
                is_code = state.line and not state.end_sequence
                rows.append((state.address, files[state.file - 1] if is_code else "", state.line))
    return sorted(rows, key=lambda row: (row[0], bool(row[1])))
