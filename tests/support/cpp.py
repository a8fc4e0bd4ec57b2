"""C++ kernels that are written inside tests."""

import inspect
import shutil

import pytest

import hcclsim
from support import ROOT

KERNELS = ROOT / "examples/cpp/op_kernel"
HAS_COMPILER = bool(shutil.which("g++") or shutil.which("clang++"))
NO_COMPILER = "needs a C++ compiler, and neither g++ nor clang++ is installed"
needs_compiler = pytest.mark.skipif(not HAS_COMPILER, reason=NO_COMPILER)
PRELUDE = """\
#include "kernel_operator.h"
using namespace AscendC;
template <typename T> auto gm(T* p) { GlobalTensor<T> t; t.SetGlobalBuffer(p); return t; }
template <typename T> LocalTensor<T> ub(int at, int size) { return {TPosition::VECIN, at, size}; }
inline void drain() { PipeBarrier<PIPE_ALL>(); }
"""


def write(folder, source, name="kernel.cpp"):
    (path := folder / name).write_text(PRELUDE + inspect.cleandoc(source) + "\n")
    return path


def load(folder, source, name="kernel", **how):
    return hcclsim.load_kernel(write(folder, source), name, **how)
