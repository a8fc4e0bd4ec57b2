"""Complete headers in plain C++, for a tool that reads a source as it is written.

A build keeps only the declarations that a source names, and rewrites the source. These headers
have every declaration, and macros that need no rewrite. They are for parsing, not for running.
"""

import re
from collections.abc import Iterable

from hcclsim._cpp.generate import declarations, functions, host_declarations
from hcclsim._cpp.generate.declarations import TILINGS_PLACEHOLDER
from hcclsim._cpp.generate.on_demand import with_every_section
from hcclsim._device.isa.table.instruction import TABLE

# Warnings about our headers are of no use to their reader.
_QUIET = "#pragma GCC system_header\n"
# The macros that leave marks for the rewrite, and what they stand for without one.
_PLAIN_MACROS = {
    "KERNEL_TASK_TYPE_DEFAULT": "",
    "KERNEL_TASK_TYPE": "",
    "REGISTER_TILING_DEFAULT": "using registered_tiling [[maybe_unused]] = __VA_ARGS__",
    "REGISTER_TILING_FOR_TILINGKEY": "static_assert(sizeof(__VA_ARGS__) != 0)",
    "REGISTER_TILING_DATA_CLASS": "",
}
# A macro's head, its name, and its meaning, which may go on over several lines.
_DEFINITION = re.compile(r"^(#define (\w+)(?:\([^)]*\))?) ((?:.*\\\n)*.*)", re.M)
_MARK = re.compile(r"__\w+__(\(.*\))?")
_TEMPLATE_HEADS = (
    "typename...",
    "auto, auto...",
    "typename, auto, auto...",
    "typename, typename, auto, auto...",
)

# clang parses `kernel<<<blocks, nullptr, stream>>>(...)` only as CUDA, where every function must
# say which side may call it.
LAUNCH_FLAGS = ["-xcuda", "--cuda-host-only", "-nocudainc", "-nocudalib"]
LAUNCH_FLAGS += ["-Xclang", "-fcuda-allow-variadic-functions"]
# The standard library declares some functions twice, so both must come before the pragma. clang
# wraps <new> and <algorithm> in headers that expect the macros of CUDA.
LAUNCH_OPENING = """\
#include <exception>
#include <new>
#define __CLANG_CUDA_WRAPPERS_NEW
#define __host__
#define __device__
#pragma clang force_cuda_host_device begin"""
LAUNCH_DECLARATIONS = """\
#undef __global__
#define __global__ __attribute__((global))
int cudaConfigureCall(uint32_t blocks, const void* control, const void* stream);
int __cudaPushCallConfiguration(uint32_t blocks, const void* control, const void* stream);"""


def kernel_headers() -> dict[str, str]:
    """The text of each header, by its path."""
    table = (line for each in TABLE.values() for line in functions.declarations(each))
    headers = _written_headers() | declarations.headers()
    headers["hcclsim/generated_functions.h"] = "\n".join(["#pragma once", *table, ""])
    return {
        path: _plain(_DEFINITION.sub(_plain_definition, text).replace(TILINGS_PLACEHOLDER, ""))
        for path, text in headers.items()
        if not path.startswith("hcclsim/host/")
    }


def host_headers() -> dict[str, str]:
    headers = _written_headers() | host_declarations.headers()
    return {path: _plain(text) for path, text in headers.items()}


def unmodelled(names: Iterable[str]) -> list[str]:
    """Declarations of vendor calls that we lack. They take anything, and each use is a warning."""
    lines = []
    for name in names:
        note = f'[[deprecated("hcclsim does not model {name}")]]'
        forms = (
            f"template <{head}> {note} hcclsim::Anything {name}(...);" for head in _TEMPLATE_HEADS
        )
        text = " ".join(forms)
        lines.append(text if name.startswith("asc_") else f"namespace AscendC {{ {text} }}")
    return lines


def _written_headers() -> dict[str, str]:
    paths = sorted(declarations.INCLUDE.rglob("*.h"))
    return {str(path.relative_to(declarations.INCLUDE)): path.read_text() for path in paths}


def _plain(text: str) -> str:
    return _QUIET + with_every_section(text)


def _plain_definition(definition: re.Match[str]) -> str:
    head, name, meaning = definition.groups()
    if name in _PLAIN_MACROS:
        return f"{head} {_PLAIN_MACROS[name]}"
    is_qualifier = _MARK.fullmatch(name) and _MARK.fullmatch(meaning)
    return head if is_qualifier and not meaning.startswith("__attribute__") else definition[0]
