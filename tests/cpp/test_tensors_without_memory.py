"""A C++ LocalTensor that was only declared is named by the parameter that it is passed as."""

import numpy as np
import pytest

from support import error
from support.cpp import load, needs_compiler

pytestmark = [needs_compiler, pytest.mark.slow]

SOURCE = """
    __global__ __vector__ void kernel(__gm__ float* x, int which) {
        LocalTensor<float> good(TPosition::VECCALC, 0, 64), unset;
        LocalTensor<uint8_t> bits(TPosition::VECCALC, 256, 32);
        TPipe pipe;
        TQue<TPosition::VECIN, 1> queue;
        switch (which) {
        case 0: DataCopy(unset, gm(x), 8); break;
        case 1: DataCopy(gm(x), unset, DataCopyParams{1, 1, 0, 0}); break;
        case 2: Add(good, good, unset, 64); break;
        case 3: Add(good, unset, good, 64, 1, BinaryRepeatParams()); break;
        case 4: Select(good, bits, unset, good, SELMODE::VSEL_CMPMASK_SPR, 64); break;
        case 5: queue.EnQue(unset); break;
        case 6: unset.GetValue(0); break;
        case 7: Gather(good, good, LocalTensor<uint32_t>(), 0, 8); break;
        }
    }
"""
NAMES = [
    "DataCopy's dst",
    "DataCopy's src",
    "Add's src1",
    "Add's src0",
    "Select's src0",
    "EnQue's tensor",
    "a LocalTensor",
    "Gather's srcOffset",
]


def test_the_report_names_the_argument(tmp_path):
    kernel = load(tmp_path, SOURCE)
    for which, name in enumerate(NAMES):
        found = error(lambda which=which: kernel[1](np.zeros(8, np.float32), which))
        assert found.rule == "bad-call"
        assert found.message == f"{name} is used before it has been given memory"
