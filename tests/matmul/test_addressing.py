"""Strides come from the org shape and extents from the single shape."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.matmul import FLOAT, HALF, PATHS, kind, product, silently, small, tiling_for, whole

SIZES, MARGINS = st.integers(1, 50), st.integers(0, 9)


@settings(max_examples=150)
@given(
    single=st.tuples(SIZES, SIZES, SIZES),
    starts=st.tuples(*[MARGINS] * 4),
    margins=st.tuples(*[MARGINS] * 5),
    flags=st.tuples(*[st.booleans()] * 6),
    path=st.sampled_from(PATHS),
)
def test_any_block_of_any_stored_matrices(single, starts, margins, flags, path):
    (m, n, k), (top, left, a_front, b_front) = single, starts
    trans_a, trans_b, has_bias, by_tile, kernel_sets_org, kernel_sets_tail = flags
    org_m, org_n, ka, kb = org = tuple(map(sum, zip((m, n, k, k), starts, margins, strict=False)))
    kc = org_n + margins[4] * kernel_sets_org
    a, b, bias = small((org_m, ka)), small((kb, org_n), seed=1), small(org_n, np.float32)
    c = np.full((org_m, kc), 999, np.float32)
    types = (kind(trans=trans_a), kind(trans=trans_b), FLOAT, FLOAT)[: 3 + has_bias]
    tiling = tiling_for(
        types,
        (64, 64, 64) if kernel_sets_tail else single,
        (7, 7, 7) if kernel_sets_org else org,
        base_m=16,
        base_n=16,
    )

    def body(mm, a, b, bias, c):
        if kernel_sets_org:
            mm.set_org_shape(*org, kc)
        if kernel_sets_tail:
            mm.set_tail(m, n, k)
        mm.set_tensor_a(a[a_front * org_m + top if trans_a else top * ka + a_front], trans_a)
        mm.set_tensor_b(b[left * kb + b_front if trans_b else b_front * org_n + left], trans_b)
        if has_bias:
            mm.set_bias(bias[left])
        if by_tile:
            while mm.iterate():
                mm.get_tensor_c(c[top * kc + left])
        else:
            mm.iterate_all(c[top * kc + left])
        mm.end()

    expected = c.copy()
    rows, columns = slice(top, top + m), slice(left, left + n)
    expected[rows, columns] = product(a[rows, a_front:][:, :k], b[b_front:, columns][:k])
    expected[rows, columns] += has_bias * bias[columns]
    stored = (a.T.copy() if trans_a else a), (b.T.copy() if trans_b else b)
    silently(body, types, tiling, *stored, bias, c, path=path)
    np.testing.assert_array_equal(c, expected)


@pytest.mark.parametrize("path", PATHS)
def test_a_forgotten_org_shape_reads_the_rows_that_hardware_would(path):
    a, b, c = small((32, 64)), small((64, 32)), np.zeros((32, 32), np.float32)
    types = HALF, HALF, FLOAT
    silently(whole, types, tiling_for(types, (32, 32, 16)), a, b, c, path=path)
    np.testing.assert_array_equal(c, product(a.reshape(-1, 16)[:32], b[:16]))
    assert not np.array_equal(c, product(a[:, :16], b[:16]))


@pytest.mark.parametrize("path", PATHS)
def test_three_arguments_reset_kb_and_the_stride_of_c(path):
    a, b, c = small((16, 32)), small((16, 32), seed=1), np.zeros((16, 16), np.float32)
    types = HALF, kind(trans=True), FLOAT

    def body(mm, a, b, c):
        mm.set_org_shape(16, 16, 32, 48, 64)
        mm.set_org_shape(16, 16, 32)
        mm.set_tensor_a(a)
        mm.set_tensor_b(b, transpose=True)
        mm.iterate_all(c)

    silently(body, types, tiling_for(types, (16, 16, 32)), a, b, c, path=path)
    np.testing.assert_array_equal(c, product(a, b.T))


@pytest.mark.parametrize("path", PATHS)
def test_a_tail_lasts_until_it_is_changed(path):
    a, b, c = small((32, 16)), small((16, 32)), np.zeros((2, 32, 32), np.float32)
    types = HALF, HALF, FLOAT

    def body(mm, a, b, c):
        mm.set_tail(tail_m=5)
        whole(mm, a, b, c)
        mm.set_tail(tail_n=7)
        whole(mm, a, b, c[32 * 32])

    silently(body, types, tiling_for(types, (32, 32, 16)), a, b, c, path=path)
    expected = np.zeros_like(c)
    expected[0, :5], expected[1, :5, :7] = product(a[:5], b), product(a[:5], b[:, :7])
    np.testing.assert_array_equal(c, expected)
