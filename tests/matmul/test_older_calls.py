"""Calls that older or generated kernels make, and that others rarely do."""

from dataclasses import replace

import numpy as np
import pytest

from hcclsim import asc, host
from hcclsim._data.usage import UsageError
from support.matmul import FLOAT, HALF, filled, product, silently, small, tiler_for, tiling_for

SHAPE = 32, 32, 16
A, B = small((32, 16)), small((16, 32))


def test_clear_bias_takes_back_set_bias():
    def body(mm, a, b, bias, with_bias, without):
        mm.set_tensor_a(a)
        mm.set_tensor_b(b)
        mm.set_bias(bias)
        mm.iterate_all(with_bias)
        mm.clear_bias()
        mm.set_tensor_a(a)
        mm.iterate_all(without)
        mm.end()

    types, bias = (HALF, HALF, FLOAT, FLOAT), np.arange(32, dtype=np.float32)
    outputs = np.zeros((32, 32), np.float32), np.zeros((32, 32), np.float32)
    silently(body, types, tiling_for(types, SHAPE), A, B, bias, *outputs)
    np.testing.assert_array_equal(outputs, [product(A, B) + bias, product(A, B)])


def test_set_single_shape_narrows_the_product():
    def body(mm, a, b, c):
        mm.set_single_shape(16, -1, -1)
        mm.set_tensor_a(a)
        mm.set_tensor_b(b)
        mm.iterate_all(c)
        mm.end()

    types, c = (HALF, HALF, FLOAT), np.full((32, 32), 99, np.float32)
    silently(body, types, tiling_for(types, SHAPE), A, B, c)
    np.testing.assert_array_equal(c, [*product(A[:16], B), *np.full((16, 32), 99)])


def test_the_tilers_reserved_settings_change_nothing():
    plain, tiler = (tiler_for((HALF, HALF, FLOAT), SHAPE) for _ in range(2))
    statuses = [
        tiler.set_double_buffer(False, False, False, False),
        tiler.set_split_range(16, 16, 16),
        tiler.set_mad_type(host.MatrixMadType.HF32),
    ]
    assert (statuses, bytes(filled(tiler))) == ([0, 0, 0], bytes(filled(plain)))
    with pytest.raises(UsageError, match="does not model MxMatmul"):
        tiler.set_mad_type(host.MatrixMadType.MXMODE)


def test_the_tilers_set_bias_is_enable_bias():
    tiler = tiler_for((HALF, HALF, FLOAT, FLOAT), SHAPE)
    for has_bias in (False, True):
        tiler.set_bias(has_bias)
        assert filled(tiler).is_bias == has_bias


@pytest.mark.parametrize(
    ("make", "plain"),
    [
        (asc.get_normal_config, asc.CFG_NORM),
        (asc.get_special_mdl_config, asc.CFG_MDL),
        (asc.get_ib_share_norm_config, asc.CFG_IBSHARE_NORM),
    ],
)
def test_a_config_has_its_kind_and_takes_only_known_fields(make, plain):
    assert make(intrinsics_check=True) == replace(plain, intrinsics_check=True) != plain
    with pytest.raises(UsageError, match="did you mean intrinsics_check"):
        make(intrinsic_check=True)
