"""IterateBatch in each layout."""

import numpy as np
import pytest

from hcclsim import asc, host
from support.matmul import (
    DIRECT,
    FLOAT,
    MIXED,
    PATHS,
    filled,
    from_nz,
    kind,
    product,
    silently,
    small,
    tiler_for,
    tiling_for,
    to_nz,
)

M, N, K = 12, 20, 9


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(
    ("count_a", "count_b", "own_bias"), [(4, 4, True), (2, 6, False), (3, 1, True)]
)
def test_normal_batches_broadcast(path, count_a, count_b, own_bias):
    size = max(count_a, count_b)
    a, b, bias = small((count_a, M, K)), small((count_b, K, N)), small((size, 1, N), np.float32)
    c = np.zeros((size, M, N), np.float32)
    types = kind(layout="NORMAL"), kind(layout="NORMAL"), kind(asc.float32, layout="NORMAL"), FLOAT
    tiler = tiler_for(types, (M, N, K), cls=host.BatchMatmulTiling)
    tiler.set_batch_info_for_normal(count_a, count_b, M, N, K)

    def body(mm, a, b, bias, c):
        mm.set_tensor_a(a)
        mm.set_tensor_b(b)
        mm.set_bias(bias)
        if path is DIRECT:
            mm.set_batch_num(count_a, count_b)
            mm.iterate_batch(c)
        else:
            mm.iterate_batch(c, count_a, count_b, False, sync=False, wait_iterate_batch=True)
            mm.wait_iterate_batch()

    config = asc.MatmulConfig(is_bias_batch=own_bias)
    silently(body, types, filled(tiler), a, b, bias, c, path=path, config=config)
    expected = product(a.repeat(size // count_a, 0), b.repeat(size // count_b, 0))
    np.testing.assert_array_equal(c, expected + (bias if own_bias else bias[0]))


def test_nz_batches_with_a_distance_of_their_own():
    a, b, c = small((3, 2, 32, 48)), small((3, 48, 32)), np.zeros((3, 2, 32, 16), np.float32)
    nz = kind(format="NZ", layout="NORMAL")
    types = nz, nz, kind(asc.float32, "NZ", layout="NORMAL")

    def body(mm, a, b, c):
        mm.set_tensor_a(a)
        mm.set_tensor_b(b)
        mm.iterate_batch(c, 3, 3, False, matrix_stride_a=2 * 32 * 48)

    stored = (
        np.stack([to_nz(matrix, 16) for matrix in each]) for each in (a.reshape(6, 32, 48), b)
    )
    silently(body, types, tiling_for(types, (32, 32, 48)), *stored, c)
    np.testing.assert_array_equal([from_nz(each) for each in c], product(a[:, 0], b))


@pytest.mark.parametrize(
    ("layout", "axes"), [("BSNGD", "bsngd"), ("SBNGD", "sbngd"), ("BNGS1S2", "bngsd")]
)
@pytest.mark.parametrize(("b_groups", "c_groups"), [(3, 3), (1, 3), (3, 1)])
def test_attention_layouts(layout, axes, b_groups, c_groups):
    """Two batches of 2 x 3 heads; the kernel computes the second, as Q times K transposed."""
    sizes = (2, M, 2, 3, K), (2, N, 2, b_groups, K), (2, M, 2, c_groups, N)
    q, k, scores = small(sizes[0]), small(sizes[1]), np.zeros(sizes[2], np.float32)
    types = kind(layout=layout), kind(trans=True, layout=layout), kind(asc.float32, layout=layout)
    tiler = tiler_for(types, (M, N, K), cls=host.BatchMatmulTiling)
    for setter, size in zip(
        (tiler.set_a_layout, tiler.set_b_layout, tiler.set_c_layout), sizes, strict=True
    ):
        setter(*size)
    stored = [np.einsum(f"bsngd->{axes}", each).copy() for each in (q, k, scores)]
    starts = [each.strides[axes.index("b")] // each.itemsize for each in stored]

    def body(mm, q, k, scores):
        mm.set_tensor_a(q[starts[0]])
        mm.set_tensor_b(k[starts[1]], transpose=True)
        mm.iterate_batch(scores[starts[2]], 6, 2 * b_groups, False)

    silently(body, types, filled(tiler), *stored, path=MIXED)
    heads = np.einsum("sngd,tngd->sngt", q[1].astype(float), k[1].repeat(3 // b_groups, 2))
    scores[1] = heads if c_groups == 3 else heads.sum(2, keepdims=True)
    np.testing.assert_array_equal(np.einsum(f"{axes}->bsngd", stored[2]), scores)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("sets_bias_again", [False, True])
def test_partial_sums_run_through_batches(path, count, sets_bias_again):
    a, b, bias = small((3, count, 16, K)), small((3, count, K, 32)), small((count, 32), np.float32)
    c = np.zeros((3, count, 16, 32), np.float32)
    types = kind(layout="NORMAL"), kind(layout="NORMAL"), kind(asc.float32, layout="NORMAL"), FLOAT

    def body(mm, a, b, bias, c):
        for turn in range(3):
            mm.set_tensor_a(a[turn * count * 16 * K])
            mm.set_tensor_b(b[turn * count * K * 32])
            if sets_bias_again or not turn:
                mm.set_bias(bias)
            mm.iterate_batch(c[turn * count * 16 * 32], count, count, en_partial_sum=turn > 0)

    silently(body, types, tiling_for(types, (16, 32, K), db_l0c=1), a, b, bias, c, path=path)
    products = product(a, b).reshape(-1, 16, 32)
    products[:count] += bias[:, None]
    products[count - 1 :] = products[count - 1 :].cumsum(0)
    np.testing.assert_array_equal(c.reshape(-1, 16, 32), products)
