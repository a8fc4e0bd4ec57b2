"""The times of register instructions, against the vendor's elements per cycle on the 950."""

import numpy as np
import pytest

from hcclsim import asc, reg
from hcclsim._data.profile_files import load_chip
from support.table import REGISTER_FORMS, classes_of

TIMES = 100


def time_us(name, kinds, times):
    @reg.simd_vf
    def function():
        operands = [1 if kind is int else kind() for kind in kinds]
        mask = reg.asc_create_mask_b8(reg.PAT_ALL)
        for _ in range(times):
            getattr(reg, name)(*operands, mask)

    return asc.jit(lambda: function())[1]().time_us


F16, F32, I16, I32 = reg.vector_half, reg.vector_float, reg.vector_int16_t, reg.vector_int32_t


@pytest.mark.parametrize(
    ("name", "kinds", "elements", "per_cycle"),
    [
        ("asc_add", [F32] * 3, 64, 64),
        ("asc_add", [I32] * 3, 64, 32),
        ("asc_add_scalar", [F16, F16, int], 128, 64),
        ("asc_max", [I16] * 3, 128, 128),
        ("asc_exp", [F32] * 2, 64, 16),
        ("asc_exp", [F16] * 2, 128, 16),
        ("asc_exp_sub", [F32, F16, F16], 64, 16),
        ("asc_reduce_sum", [I32, I16], 128, 64),
        ("asc_squeeze", [F32] * 2, 64, 12.8),
        ("asc_int322float_rn", [F32, I32], 64, 32),
        ("asc_half2float", [F32, F16], 64, 64),
    ],
)
def test_an_instruction_takes_its_documented_time(name, kinds, elements, per_cycle):
    spent = time_us(name, kinds, TIMES) - time_us(name, kinds, 0)
    cycles = spent * load_chip("950")._timing.clock_mhz
    np.testing.assert_allclose(cycles, TIMES * elements / per_cycle, atol=0.01)


def test_only_the_types_that_the_vendor_lists_are_documented():
    marks = {classes_of(form)[0]: form.cost.is_documented for form in REGISTER_FORMS["asc_div"]}
    assert {kind for kind, is_documented in marks.items() if is_documented} == {F16, F32}
    assert all(form.cost for forms in REGISTER_FORMS.values() for form in forms)
