"""A C++ kernel gives the bits and the predicted time of its Python twin."""

import shutil
import sys

import numpy as np
import pytest

import hcclsim
from support import ROOT, run
from support.cpp import KERNELS, needs_compiler

pytestmark = [needs_compiler, pytest.mark.slow]


class Both:
    """Stands in for a Python kernel, and runs its C++ twin on copies of the arguments too."""

    def __init__(self, python, name):
        self.twins = python, hcclsim.load_kernel(KERNELS / f"{name}.cpp", name)
        self.launches = 0

    def __getitem__(self, blocks):
        def launch(*arguments):
            copies = [x.copy() if isinstance(x, np.ndarray) else x for x in arguments]
            outcomes = []
            for kernel, given in zip(self.twins, (copies, arguments), strict=True):
                hcclsim.world().barrier()
                outcomes.append((kernel[blocks](*given), [bytes(x) for x in given]))
            assert outcomes[0] == outcomes[1]
            assert outcomes[0][0].hidden_us or outcomes[0][0].exposed_us
            self.launches += 1
            return outcomes[1][0]

        return launch


def example(name, *argv):
    sys.path[:0] = str(ROOT / "examples/mc2"), str(ROOT / "examples")
    module = __import__(name)
    setattr(module, name, both := Both(getattr(module, name), name))
    module.main(*argv)
    return both.launches


@pytest.mark.parametrize(("chip", "ranks"), [("950", 4), ("A3", 2)])
@pytest.mark.parametrize(
    "name", ["all_gather_matmul", "matmul_reduce_scatter", "matmul_all_reduce"]
)
def test_workloads(name, chip, ranks):
    assert run(example, ranks, args=(name, []), chip=chip) == [1] * ranks


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_fused_example(compiler, monkeypatch):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    monkeypatch.setenv("CXX", compiler)
    assert run(example, 2, args=["matmul_all_reduce_add"]) == [1, 1]


def test_a_window_barrier():
    """A window keeps its tokens, so each twin has a job of its own."""

    def job(in_cpp):
        sys.path.insert(0, str(ROOT / "examples"))
        module = __import__(name := "window_barrier")
        if in_cpp:
            module.window_barrier = hcclsim.load_kernel(KERNELS / f"{name}.cpp", name)
        return module.main()

    assert run(job, 4, args=[True], chip="A3") == run(job, 4, args=[False], chip="A3")
