"""NZ, VECTOR, ND_ALIGN and COLUMN_MAJOR, and the order in which tiles come."""

import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hcclsim import asc, host
from support import run
from support.matmul import (
    FLOAT,
    HALF,
    PATHS,
    filled,
    from_nz,
    kind,
    launch,
    product,
    silently,
    small,
    tiler_for,
    tiling_for,
    to_nz,
    whole,
    word,
)

COUNTS = st.integers(1, 3)


@settings(max_examples=60)
@given(
    dtype=st.sampled_from([asc.float32, asc.float16, asc.int8]),
    counts=st.tuples(COUNTS, COUNTS, COUNTS),
    skipped=st.tuples(*[st.integers(0, 1)] * 3),
    flags=st.tuples(*[st.booleans()] * 3),
    path=st.sampled_from(PATHS),
)
def test_any_block_of_nz_matrices(dtype, counts, skipped, flags, path):
    trans_a, trans_b, by_tile = flags
    (m, n, k), (top, left, front) = 32 * np.array(counts), 32 * np.array(skipped)
    org_m, org_n, ka, kb = org = top + m + 32, left + n, front + k, front + k + 64
    width, out = 32 // dtype.sizeof(), asc.float32 if dtype.is_float else asc.int32
    types = kind(dtype, "NZ", trans=trans_a), kind(dtype, "NZ", trans=trans_b), kind(out, "NZ")
    a, b = small((org_m, ka), dtype.numpy), small((kb, org_n), dtype.numpy, seed=1)
    c = np.zeros((org_n // 16, org_m, 16), out.numpy)

    def body(mm, a, b, c):
        a_start = top * ka + front * width if trans_a else front * org_m + top * width
        b_start = front * org_n + left * width if trans_b else left * kb + front * width
        mm.set_tensor_a(a[a_start], trans_a)
        mm.set_tensor_b(b[b_start], trans_b)
        while by_tile and mm.iterate():
            mm.get_tensor_c(c[left * org_m + top * 16])
        if not by_tile:
            mm.iterate_all(c[left * org_m + top * 16])

    stored = to_nz(a.T if trans_a else a, width), to_nz(b.T if trans_b else b, width)
    silently(
        body, types, tiling_for(types, (m, n, k), org, base_m=16, base_n=32), *stored, c, path=path
    )
    expected = np.zeros((org_m, org_n))
    expected[top : top + m, left:] = product(a[top : top + m, front:], b[front : front + k, left:])
    np.testing.assert_array_equal(from_nz(c), expected)


@pytest.mark.parametrize(
    ("c_type", "split", "shape", "written"),
    [
        (kind(asc.float32, "NZ"), False, (3, 21, 16), 48),  # M is not rounded up
        (kind(asc.float32, "NZ"), True, (6, 32, 8), 48),
        (kind(asc.int8, "NZ"), False, (2, 21, 32), 48),
        (kind(asc.float16, "ND_ALIGN"), False, (1, 21, 48), 48),
        (kind(asc.float32, "ND_ALIGN"), False, (1, 21, 48), 48),
        (kind(asc.int8, "ND_ALIGN"), False, (1, 21, 64), 64),
    ],
)
def test_padded_outputs(c_type, split, shape, written):
    a, b, c = small((21, 8)), small((8, 43)), np.full(shape, 99, c_type.dtype.numpy)
    types, config = (HALF, HALF, c_type), asc.MatmulConfig(is_enable_channel_split=split)

    def body(mm, a, b, c):
        mm.set_quant_scalar(word(1.0))
        whole(mm, a, b, c)

    silently(body, types, tiling_for(types, (21, 43, 8)), a, b, c, config=config)
    expected = np.full_like(from_nz(c), 99)
    expected[:21, :written] = np.pad(product(a, b), ((0, 0), (0, written - 43)))
    np.testing.assert_array_equal(from_nz(c), expected)


@pytest.mark.parametrize("transpose", [False, True])
def test_column_major(transpose):
    a, b, c = small((20, 9)), small((9, 40)), np.zeros((40, 20), np.float32)
    column = kind(format="COLUMN_MAJOR", trans=transpose)
    types = column, column, kind(asc.float32, "COLUMN_MAJOR")

    def body(mm, a, b, c):
        mm.set_tensor_a(a, transpose)
        mm.set_tensor_b(b, transpose)
        while mm.iterate():
            mm.get_tensor_c(c)

    stored = (a, b) if transpose else (a.T.copy(), b.T.copy())
    silently(body, types, tiling_for(types, (20, 40, 9), base_m=16, base_n=16), *stored, c)
    np.testing.assert_array_equal(c.T, product(a, b))


@pytest.mark.parametrize("path", PATHS)
def test_vector_and_scalar_a(path):
    a, b, c = small(70), small((70, 33)), np.zeros((2, 33), np.float32)
    types = kind(format="VECTOR"), HALF, FLOAT

    def body(mm, a, b, c):
        whole(mm, a, b, c)
        whole(mm, 0.5, b, c[33])

    silently(body, types, tiling_for(types, (1, 33, 70)), a, b, c, path=path)
    np.testing.assert_array_equal(c, product(np.stack([a, np.full(70, 0.5)]), b))


@pytest.mark.parametrize(
    ("order", "override", "steps", "visits"),
    [
        (0, "UNDEF", (1, 1), "00 10 01 11 02 12"),
        (0, "UNDEF", (1, 2), "00 01 10 11 02 12"),
        (1, "UNDEF", (1, 1), "00 01 02 10 11 12"),
        (1, "UNDEF", (2, 1), "00 10 01 11 02 12"),
        (0, "ORDER_N", (1, 1), "00 01 02 10 11 12"),
    ],
)
@pytest.mark.parametrize("how", ["direct", "mixed", "iterate_all"])
def test_sequential_tiles_come_in_order_at_their_own_width(order, override, steps, visits, how):
    a, b, c = small((27, 16)), small((16, 37)), np.full((6, 256), 99, np.float32)
    types, (step_m, step_n) = (HALF, HALF, FLOAT), steps
    tiling = tiling_for(types, (27, 37, 16), base_m=16, base_n=16, iterate_order=order)
    tiling.step_m = tiling.depth_a1 = step_m
    tiling.step_n = tiling.depth_b1 = step_n

    def body(mm, a, b, c):
        mm.set_tensor_a(a)
        mm.set_tensor_b(b)
        if how == "iterate_all":
            mm.iterate_all(c, en_sequential_write=True)
        while how != "iterate_all" and mm.iterate():
            mm.get_tensor_c(c, 0, True)
            c = c[256]

    config = asc.MatmulConfig(iterate_order=asc.IterateOrder[override])
    silently(body, types, tiling, a, b, c, config=config, path=PATHS[how != "direct"])
    for slot, (p, q) in zip(c, visits.split(), strict=True):
        tile = product(a, b)[16 * int(p) :, 16 * int(q) :][:16, :16].ravel()
        np.testing.assert_array_equal(slot, np.pad(tile, (0, 256 - tile.size), constant_values=99))


def test_direct_iterate_all_ignores_sequential_write():
    a, b, c = small((32, 16)), small((16, 32)), np.zeros((32, 32), np.float32)
    types = HALF, HALF, FLOAT

    def body(mm, a, b, c):
        mm.set_tensor_a(a)
        mm.set_tensor_b(b)
        mm.iterate_all(c, en_sequential_write=True)

    silently(body, types, tiling_for(types, (32, 32, 16), base_n=16), a, b, c)
    np.testing.assert_array_equal(c, product(a, b))


@pytest.mark.parametrize("config", [asc.CFG_NORM, asc.CFG_MDL])
def test_a_dumped_tiling_with_deep_steps_runs_as_it_is(config):
    shapes = [1, 1948, 1400, 24, 24, 1948, 1400, 24, 128, 256, 24]
    steps = [16, 5, 16, 5, 0, 0, 1, 0, 319488, 131072, 0, 1, 1, 1, 1, 1, 1, 0, 0, 2, 2, 1]
    tiling = asc.TCubeTiling.unpack(struct.pack("<50i", *shapes, *steps, *[0] * 17))

    def body(mm, a, b, c):
        mm.set_tensor_a(a)
        mm.set_tensor_b(b, transpose=True)
        while mm.iterate():
            mm.get_tensor_c(c)

    def job():
        a, b = small((1948, 24), np.float32), small((1400, 24), np.float32)
        c = np.zeros((1948, 1400), np.float32)
        launch(body, (FLOAT, kind(asc.float32, trans=True), FLOAT), tiling, a, b, c, config=config)
        np.testing.assert_array_equal(c, a @ b.T)

    run(job, chip="A2")


def on_many_cores(types, org, cores, starts, *arrays):
    """`starts` gives the offsets of A, B and C for the block at (top, left)."""
    tiler = tiler_for(types, (-1, -1, -1), org, host.MultiCoreMatmulTiling)
    tiler.set_dim(cores)
    t = filled(tiler)

    def body(mm, a, b, c, bias=None):
        column, row = divmod(asc.get_block_idx(), asc.ceildiv(t.m, t.single_core_m))
        top, left = row * t.single_core_m, column * t.single_core_n
        at_a, at_b, at_c = starts(top, left)
        mm.set_tail(min(t.single_core_m, t.m - top), min(t.single_core_n, t.n - left))
        mm.set_tensor_a(a[at_a], types[0].is_trans)
        mm.set_tensor_b(b[at_b], types[1].is_trans)
        if bias:
            mm.set_bias(bias[left])
        mm.iterate_all(c[at_c])

    silently(body, types, t, *arrays, blocks=t.used_core_num)


@pytest.mark.parametrize(
    ("m", "n", "k"), [(96, 448, 64), pytest.param(736, 7168, 4096, marks=pytest.mark.slow)]
)
def test_nz_on_ten_cores(m, n, k):
    nz = kind(asc.float32, "NZ")
    types = kind(asc.float32, "NZ", trans=True), nz, nz, HALF
    a, b, bias = small((m, k), np.float32), small((k, n), np.float32), small(n)
    c = np.zeros((n // 16, m, 16), np.float32)

    def starts(top, left):
        return top * k, left * k, left * m + top * 16

    on_many_cores(types, (m, n, k), 10, starts, to_nz(a.T, 8), to_nz(b, 8), c, bias)
    assert np.array_equal(from_nz(c), a @ b + bias)


@pytest.mark.parametrize(
    ("m", "n", "k"), [(255, 321, 63), pytest.param(4095, 5121, 4095, marks=pytest.mark.slow)]
)
def test_transposed_and_unaligned_on_24_cores(m, n, k):
    types = kind(trans=True), kind(trans=True), kind(asc.float32, "NZ")
    a, b, c = small((k, m)), small((n, k)), np.zeros((n // 16 + 1, m, 16), np.float32)

    def starts(top, left):
        return top, left * k, left * m + top * 16

    on_many_cores(types, (m, n, k), 24, starts, a, b, c)
    assert np.array_equal(from_nz(c)[:, :n], a.T.astype(np.float32) @ b.T.astype(np.float32))
