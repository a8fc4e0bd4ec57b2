"""The cube core's saturation mode also governs an atomic write of C."""

import numpy as np
import pytest

from hcclsim import asc
from support import gm
from support.matmul import HALF, PATHS, tiling_for


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(("saturates", "expected"), [(False, np.inf), (True, 65504)])
def test_an_atomic_sum_of_halves(path, saturates, expected):
    types = HALF, HALF, HALF
    tiling = tiling_for(types, (1, 1, 1))

    @asc.jit(kernel_type=path)
    def kernel(a, c):
        pipe, mm = asc.TPipe(), asc.Matmul(*types)
        if asc.ascend_is_aic():
            asc.set_saturation_flag(asc.SaturationMode.FLOAT, saturates)
        asc.register_matmul(pipe, asc.get_sys_workspace(), mm, tiling)
        mm.set_tensor_a(gm(a))
        mm.set_tensor_b(gm(a))
        mm.iterate_all(gm(c), en_atomic=1)

    c = np.float16([40000])
    assert kernel[1](np.float16([200]), c).diagnostics == []
    assert c == expected
