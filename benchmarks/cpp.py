"""C++ kernels: their compile, and their launches against those of their Python twins."""

import contextlib
import importlib
import os
import statistics
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
from kernels import on_ranks, timed
from launches import seconds_of

import hcclsim

EXAMPLES = Path(__file__).parents[1] / "examples"
TWINS = {
    "all_gather_matmul": [[]],
    "matmul_reduce_scatter": [[]],
    "matmul_all_reduce": [[]],
    "matmul_all_reduce_add": [],
    "window_barrier": [],
}
sys.path.insert(0, str(EXAMPLES))


def load(name):
    return hcclsim.load_kernel(EXAMPLES / f"cpp/op_kernel/{name}.cpp", name)


def cold_compile():
    """All of `load_kernel`, its imports included, with an empty cache."""

    def job():
        with tempfile.TemporaryDirectory() as os.environ["HCCLSIM_CACHE"]:
            start = time.perf_counter()
            load("matmul_all_reduce_add")
            return time.perf_counter() - start

    return on_ranks(1, job)


def host_code():
    """What the example operator's InferShape, InferDataType and tiling add to a warm call."""
    op = hcclsim.load_operator(EXAMPLES / "matmul_all_reduce_op")
    x = np.zeros((256, 256), np.float16)
    samples = timeit.repeat(lambda: op.tile(x, x, group=hcclsim.world()), number=1, repeat=200)
    return statistics.median(samples)


def two_headers():
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "empty.cpp")).write_text("#include <vector>\n#include <string>\n")
        return seconds_of(["g++", "-std=c++17", "-c", source, "-o", f"{folder}/empty.o"])


def twin(name, in_cpp):
    """The one launch of that example, at its default shape."""

    def job():
        module, times = importlib.import_module(name), []
        kernel = load(name) if in_cpp else getattr(module, name)

        class Timed:
            def __getitem__(self, blocks):
                def launch(*arguments):
                    launches = []
                    times.append(timed(lambda: launches.append(kernel[blocks](*arguments))))
                    return launches[0]

                return launch

        setattr(module, name, Timed())
        with contextlib.redirect_stdout(None):
            module.main(*TWINS[name])
        return times[0]

    return on_ranks(8, job, "A3" if name == "window_barrier" else "950")
