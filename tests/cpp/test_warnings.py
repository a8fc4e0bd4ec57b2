"""Our own C++ compiles without a warning. A user's build turns them off, so it would show none."""

import os
import shlex
import subprocess

import pytest

from hcclsim._cpp.compiler import vendor_headers
from hcclsim._cpp.compiler.cache import write_files
from hcclsim._cpp.compiler.predefined import CORE_NAMES, kernel_macros
from hcclsim._cpp.editor import headers
from hcclsim._cpp.generate.declarations import INCLUDE
from support import GENEROUS_SECONDS
from support.cpp import KERNELS, needs_compiler

pytestmark = [needs_compiler, pytest.mark.slow, pytest.mark.usefixtures("each_compiler")]

WARNINGS = ["-Wall", "-Wextra", "-Wpointer-arith", "-Wundef", "-Werror"]
# g++'s -Wshadow would also refuse a constructor's parameter that is named after its member.
SHADOW = {"g++": "-Wshadow=local", "clang++": "-Wshadow"}


def complaints(folder, texts, source, *flags):
    """What the compiler says of a source, given these headers as ordinary ones."""
    quiet = "#pragma GCC system_header\n"
    write_files(folder, {path: text.replace(quiet, "") for path, text in texts.items()})
    compiler = os.environ["CXX"]
    words = [*shlex.split(compiler), "-std=c++17", "-fsyntax-only", *WARNINGS, SHADOW[compiler]]
    words += [f"-I{folder}", *flags, "-xc++", "-"]
    result = subprocess.run(
        words, input=source, capture_output=True, text=True, timeout=GENEROUS_SECONDS, check=False
    )
    assert result.returncode == 0 or result.stderr
    return result.stderr


def kernel_complaints(folder, texts, architecture, core):
    """The fused example instantiates the templates that most kernels use."""
    name = "matmul_all_reduce_add"
    source = f'#include "kernel_operator.h"\n#include <{name}.cpp>\n#include "hcclsim/entry.h"\n'
    macros = [f"HCCLSIM_KERNEL={name}", *kernel_macros(architecture, core, ())]
    flags = ["-isystem", KERNELS, *(f"-D{each}" for each in macros)]
    return complaints(folder, vendor_headers.for_kernels(texts).usual, source, *flags)


@pytest.mark.parametrize("core", CORE_NAMES)
@pytest.mark.parametrize("architecture", [2201, 3510], ids=["A2 and A3", "950"])
def test_the_kernel_headers_with_every_family(tmp_path, architecture, core):
    assert kernel_complaints(tmp_path, headers.kernel_headers(), architecture, core) == ""


def test_the_host_headers_and_program(tmp_path):
    source = '#include "main.cpp"\n#include "hcclsim/host/log_macros.h"\n'
    native = INCLUDE.parent / "host/native"
    assert complaints(tmp_path, headers.host_headers(), source, f"-I{native}") == ""


def test_a_slip_in_a_family_is_seen(tmp_path):
    texts, path = headers.kernel_headers(), "hcclsim/families/sorting.h"
    texts[path] = texts[path].replace("uint16_t& fourth)", "uint16_t& fourth, int forgotten)")
    assert "unused parameter" in kernel_complaints(tmp_path, texts, 3510, "AIV")
