"""Finding a compiler, and using it no more than is needed."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hcclsim
from support import GENEROUS_SECONDS, run
from support.cpp import load, needs_compiler, write

pytestmark = [needs_compiler, pytest.mark.slow]

SOURCE = """
    #include "answer.h"
    __global__ __aicore__ void kernel(__gm__ int* y) { *y = ANSWER + EXTRA; }
    """


def answer(kernel):
    kernel[1](y := np.zeros(1, np.int32))
    return y.item()


def test_it_compiles_once_for_each_content(tmp_path, monkeypatch):
    (folder := tmp_path / "my kernels é").mkdir()
    (include := tmp_path / "include").mkdir()
    real, log = shutil.which("g++") or shutil.which("clang++"), tmp_path / "log"
    (wrapper := tmp_path / "c++").write_text(f'#!/bin/sh\necho "$*" >> {log}\nexec {real} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("CXX", str(wrapper))
    path = write(folder, SOURCE, "kernel.asc")

    def outcome(extra=0):
        log.write_text("")
        how = {"include_dirs": [include], "defines": {"EXTRA": extra}}
        answers = run(lambda: answer(hcclsim.load_kernel(path, "kernel", **how)), 4)
        return set(answers), log.read_text().count("-shared"), log.read_text().count("-E -std")

    (include / "answer.h").write_text("#define ANSWER 1")
    assert outcome() == ({1}, 1, 2)
    assert outcome() == ({1}, 0, 0)
    assert outcome(extra=10) == ({11}, 1, 2)
    (include / "answer.h").write_text("#define ANSWER 2")
    assert outcome() == ({2}, 1, 2)
    (folder / "notes.txt").touch()
    assert outcome() == ({2}, 0, 2)
    (folder / "answer.h").write_text("#define ANSWER 3")
    assert outcome() == ({3}, 1, 2)


@pytest.mark.parametrize("deleted", ["*", "*.so", "*.h", "*.json"])
def test_files_may_be_deleted_from_the_cache(deleted, tmp_path, monkeypatch):
    monkeypatch.setenv("HCCLSIM_CACHE", str(cache := tmp_path / "cache"))
    source = "__global__ __aicore__ void kernel(__gm__ int* y) { *y = 7; }"
    assert run(lambda: answer(load(tmp_path, source))) == [7]
    files = [path for path in cache.rglob(deleted) if path.is_file()]
    assert files
    for path in files:
        path.unlink()
    assert run(lambda: answer(load(tmp_path, source))) == [7]


def test_a_changed_table_of_ours_reaches_the_kernel(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(hcclsim.__file__).parent, tmp_path / "hcclsim", ignore=ignored)
    write(tmp_path, "__global__ __aicore__ void kernel(__gm__ int* y) { *y = HCCL_MAX_HANDLE_ID; }")
    job = "import hcclsim, numpy; y = numpy.zeros(1, 'i4')\n"
    job += "hcclsim.load_kernel('kernel.cpp', 'kernel')[1](y); print(*y)"

    def printed():
        words = sys.executable, "-c", job
        return subprocess.check_output(words, cwd=tmp_path, text=True, timeout=GENEROUS_SECONDS)

    assert printed() == "63\n"
    table = tmp_path / "hcclsim/_data/hccl.py"
    table.write_text(table.read_text().replace("MAX_HANDLE_ID = 63", "MAX_HANDLE_ID = 630"))
    assert printed() == "630\n"


def test_a_source_saved_on_windows(tmp_path):
    text = "// 求和\r\n__global__ void kernel(int* y) {\r\n    *y = 5;\r\n}\r\n"
    for name, encoding in (("bom.cpp", "utf-8-sig"), ("gbk.cpp", "gbk")):
        (tmp_path / name).write_bytes(text.encode(encoding))
        assert answer(hcclsim.load_kernel(tmp_path / name, "kernel")) == 5


def test_a_source_pasted_from_a_page(tmp_path):
    source = "__global__ void kernel(int*\u00a0y) {\u3000*y = likely(\u00a05); }"
    assert answer(load(tmp_path, source)) == 5


def test_the_standard_library_can_be_included(tmp_path):
    source = """
        #include <algorithm>
        #include <cassert>
        #include <cmath>
        #include <cstdio>
        #include <exception>
        __global__ void kernel(int* y) { assert(y); *y = std::max<int>(std::sqrt(49.0), 2); }
        """
    assert answer(load(tmp_path, source)) == 7


def test_a_missing_compiler_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)
    with pytest.raises(ValueError, match=r"g\+\+ and clang\+\+ are not on the PATH"):
        load(tmp_path, SOURCE)


@pytest.mark.parametrize(
    ("how", "complaint"),
    [
        ({"name": "kernal"}, "has no __global__ function kernal; did you mean kernel?"),
        ({"name": "a; b"}, "name must be a kernel's"),
        ({"path": "absent.cpp"}, "no such file"),
        ({"include_dirs": ["absent"]}, "which is no folder"),
        ({"defines": {"A B": 1}}, "defines must map"),
        ({"kernel_type": "mixed"}, "KernelType"),
    ],
)
def test_bad_usage(tmp_path, how, complaint):
    path = write(tmp_path, "__global__ void kernel() {}")
    with pytest.raises(ValueError, match=complaint):
        hcclsim.load_kernel(**{"path": path, "name": "kernel", **how})


def test_a_misspelt_register_call_is_named_alone(tmp_path):
    """The C++ register API is modelled, so the hint must not blame all of it."""
    with pytest.raises(hcclsim.SimulationError) as failure:
        load(tmp_path, "__global__ void kernel() { AscendC::MicroAPI::Addd(1); }")
    [found] = failure.value.diagnostics
    assert found.hint == "hcclsim does not model the Ascend C name MicroAPI::Addd"
