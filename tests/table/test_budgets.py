"""Each family of instructions has a budget of Python calls, which holds its speed without a clock.

A count is that of one more pass through a C++ loop, with every check on.
"""

import sys

import numpy as np
import pytest

from support import run
from support.cpp import load, needs_compiler

pytestmark = needs_compiler

# Each has the body of the loop, and its budget.
FAMILIES = {
    "queues": (
        "auto t = in.AllocTensor<float>(); in.EnQue(t); in.FreeTensor(in.DeQue<float>());",
        76,
    ),
    "flags": ("SetFlag<HardEvent::V_S>(0); WaitFlag<HardEvent::V_S>(0);", 29),
    "barriers": ("PipeBarrier<PIPE_V>();", 14),
    "loads": ("DataCopy(a, gm(x)[i * 64], 64); PipeBarrier<PIPE_MTE2>();", 60),
    "stores": ("DataCopy(gm(x)[i * 64], b, 64);", 58),
    "padded copies": ("DataCopyPad(gm(x)[i * 64], b, DataCopyExtParams{2, 20, 0, 12, 0});", 106),
    "element-wise": ("Add(a, b, b, 64);", 47),
    "with a scalar": ("Muls(a, b, float(i), 64);", 39),
    "with repeats": ("Add(a, b, b, 16, 2, {1, 1, 1, 4, 4, 4});", 137),
    "fills": ("Duplicate(a, float(i), 64);", 32),
    "casts": ("Cast(a.ReinterpretCast<int32_t>(), b, RoundMode::CAST_RINT, 64);", 63),
    "comparisons": ("Compares(a.ReinterpretCast<uint8_t>(), b, 1.0f, CMPMODE::LT, 64);", 48),
    "reductions": ("ReduceSum(a, b, a[32], 64);", 52),
    "a thousand scalars": ("for (int j = 0; j < 500; ++j) a.SetValue(j % 64, x[j]);", 165),
}
CASES = "\n".join(
    f"if (family == {at}) {{ {body} }}" for at, (body, _) in enumerate(FAMILIES.values())
)
SOURCE = """
    __global__ __aicore__ void kernel(float* x, int family, int passes) {
        TPipe pipe;
        TQue<TPosition::VECIN, 1> in;
        pipe.InitBuffer(in, 2, 256);
        auto a = ub<float>(1024, 64), b = ub<float>(2048, 64);
        Duplicate(b, 1.0f, 64);
        drain();
        for (int i = 0; i < passes; ++i) {
            CASES
        }
    }
    """.replace("CASES", CASES)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    return load(tmp_path_factory.mktemp("budgets"), SOURCE)


def python_calls(work):
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += event == "call"

    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_keeps_to_its_budget(kernel, family):
    def launch(passes):
        x = np.zeros(64 * 256, np.float32)
        return python_calls(lambda: kernel[1](x, list(FAMILIES).index(family), passes))

    def job():
        launch(8)  # It decodes each call.
        return (launch(256) - launch(56)) / 200

    [calls] = run(job)
    assert 0 < calls <= FAMILIES[family][1]
