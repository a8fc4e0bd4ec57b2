"""The copies into L1 and the loads into L0. What a load has made is seen through Mmad."""

from functools import partial

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal

from hcclsim import asc
from support import drain
from support.cube import (
    A1,
    A2,
    B2,
    in_l0,
    in_l1,
    left,
    local,
    multiply_out,
    nibbles,
    numbers,
    nz,
    on_cube,
    up,
    zn,
    zz,
)
from support.kernels import CHIPS, on

TYPES = np.int8, np.float16, np.float32


def loaded(chip, position, source, shape, load, **options):
    """The matrix of `shape` that `load(dst, gm)` puts in L0A or L0B, times an identity."""
    is_a, (rows, columns) = position is A2, shape
    identity = np.eye(columns if is_a else rows, dtype=source.dtype)
    flat = zn(identity) if is_a else left(identity, chip)

    def kernel(x, y, out):
        other, dst = in_l0(B2 if is_a else A2, y, flat.nbytes), local(position, x.dtype)
        load(dst, x)
        operands = (dst, other) if is_a else (other, dst)
        multiply_out(out, *operands, rows, columns, len(identity), **options)

    return on_cube(kernel, source, flat, np.zeros(shape, "i4" if source.dtype == "i1" else "f4"))


def through_l1(source, load):
    return lambda dst, x: load(dst, in_l1(x, source.nbytes))


def test_fractals_from_l1_and_gm():
    matrix = numbers(32, 48, np.float16)
    source = nz(matrix)

    def bands(dst, src):
        for band in range(2):
            asc.load_data(dst[band * 768], src, asc.LoadData2DParams(band, 3, 2))

    def strips(dst, src):
        for strip in range(3):
            params = asc.LoadData2DParams(2 * strip, 2, 1, dst_gap=2, if_transpose=True)
            asc.load_data(dst[strip * 256], src, params)

    def backwards(dst, x):
        staged = local(A1, asc.float16)
        asc.load_data(staged, x, asc.LoadData2DParams(5, 6, 1, addr_mode=1))
        drain()
        bands(dst, staged)

    def check():
        see = partial(loaded, "A2", shape=matrix.shape)
        assert_array_equal(see(A2, source, load=bands), matrix)
        assert_array_equal(see(A2, source, load=through_l1(source, bands)), matrix)
        assert_array_equal(see(B2, source, load=through_l1(source, strips)), matrix)
        assert_array_equal(see(A2, source.reshape(6, -1)[::-1].copy(), load=backwards), matrix)

    on("A2", check)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("transposes", [False, True])
def test_a_block_on_the_950(dtype, transposes):
    matrix, c0 = numbers(80, 96, dtype), 32 // np.dtype(dtype).itemsize
    source, block = nz(matrix), matrix[16:48, 32:]
    stride = 4 if transposes else 2
    params = asc.LoadData2DParamsV2(1, 32 // c0, 2, 64 // c0, 5, stride, transposes)
    load = through_l1(source, lambda dst, src: asc.load_data(dst, src, params))
    expected = block.T if transposes else block
    assert_array_equal(loaded("950", A2, source, expected.shape, load), expected)
    assert_array_equal(loaded("950", B2, source, expected.T.shape, load), expected.T)


@pytest.mark.parametrize("chip", CHIPS)
def test_squares_are_transposed(chip):
    def check(dtype):
        c0 = 32 // np.dtype(dtype).itemsize
        side = max(c0, 16)
        b = numbers(side, 3 * side, dtype)  # Its squares follow each other in NZ.
        # A square of bytes gives two fractals of one strip, and one of floats two strips.
        gaps = (1, 0) if dtype is np.int8 else (0, 2)
        forward = asc.LoadData2dTransposeParams(0, 3, 1, *gaps)
        backward = asc.LoadData2dTransposeParams(2, 3, 1, *gaps, addr_mode=1)
        for params, expected in ((forward, b), (backward, np.hstack(np.hsplit(b, 3)[::-1]))):
            load = through_l1(b, partial(asc.load_data_with_transpose, load_data_params=params))
            assert_array_equal(loaded(chip, B2, nz(b), b.shape, load), expected)

    on(chip, lambda: [check(dtype) for dtype in TYPES])


def test_the_halves_of_a_square_may_lie_apart_on_the_950():
    b = numbers(32, 16, np.float32)

    def load(dst, src):
        asc.load_data_with_transpose(dst, src, asc.LoadData2dTransposeParamsV2(0, 2, 1, 1, 0, 1))

    assert_array_equal(loaded("950", B2, nz(b), b.shape, through_l1(b, load)), b)


def test_int4_from_nd_to_a_transposed_b():
    a, b = numbers(16, 64, np.int8), numbers(64, 64, np.int8, 1)

    def kernel(x, y, out):
        staged, right = local(A1, asc.int4), local(B2, asc.int4)
        in_bytes = asc.Nd2NzParams(1, 64, 32, 0, 32, 64, 1, 0)
        asc.data_copy(staged, y.reinterpret_cast(asc.int4), in_bytes)
        drain()
        asc.load_data_with_transpose(right, staged, asc.LoadData2dTransposeParams(0, 1))
        multiply_out(out, in_l0(A2, x, 512).reinterpret_cast(asc.int4), right, 16, 64, 64)

    arrays = nibbles(zz(a, 64)), nibbles(b.ravel()), np.zeros((16, 64), np.int32)
    assert_array_equal(on("A2", lambda: on_cube(kernel, *arrays)), a.astype(int) @ b)


@pytest.mark.parametrize("chip", CHIPS)
def test_a_3d_load_of_a_plain_matrix(chip):
    def check(dtype):
        matrix = numbers(56, 96, dtype)
        source, block = nz(matrix), matrix[16:, 32:]
        see = partial(loaded, chip, source=source)

        def load(transposes):
            params = asc.LoadData3DParamsV2(
                l1_h=1, l1_w=64, channel_size=96, m_start_pt=16, k_start_pt=32
            )
            params.m_extension, params.k_extension, params.en_transpose = 40, 64, transposes
            return through_l1(source, lambda dst, src: asc.load_data(dst, src, params))

        assert_array_equal(see(A2, shape=block.shape, load=load(False)), block)
        if dtype is not np.int8 or chip == "950":
            assert_array_equal(see(B2, shape=block.shape, load=load(False)), block)
            found = see(A2, shape=(64, 40), load=load(True), k_direction_align=chip != "950")
            assert_array_equal(found, block.T)

    on(chip, lambda: [check(dtype) for dtype in TYPES])


@pytest.mark.parametrize("chip", CHIPS)
def test_a_feature_map_is_unfolded(chip):
    image = numbers(2 * 7 * 9, 16, np.float16).reshape(2, 7, 9, 16)  # NC1HWC0
    padded = np.pad(image, ((0, 0), (2, 0), (1, 3), (0, 0)), constant_values=7)
    # The filter has 3 by 2 taps, the latter 2 apart, and moves 2 along the width.
    windows = sliding_window_view(padded, (3, 3), (1, 2))[:, :, ::2, :, :, ::2]
    expected = windows.transpose(1, 2, 0, 4, 5, 3).reshape(42, 192)[:, 48:144]
    pads, block = (1, 3, 2, 0), (96, 42, 48, 0)

    def in_one_call(dst, src):
        params = asc.LoadData3DParamsV2(pads, 7, 9, 32, *block, 2, 1, 2, 3, 2, 1, pad_value=7)
        asc.load_data(dst, src, params)

    def with_settings(dst, src):
        asc.set_fmatrix(7, 9, pads, asc.FmatrixMode.FMATRIX_LEFT)
        asc.set_load_data_padding_value(7)
        packed = {"ext_config": 48 << 32 | 42 << 16 | 96, "filter_config": 0x010203020102}
        asc.load_data(dst, src, asc.LoadData3DParamsV2Pro(32, **packed))

    def check():
        for load in (in_one_call, with_settings):
            found = loaded(chip, A2, image, expected.shape, through_l1(image, load))
            assert_array_equal(found, expected)

    on(chip, check)


@pytest.mark.parametrize("mode", [0, 1])
def test_the_repeats_of_a_3d_load_make_one_matrix(mode):
    matrix = numbers(48, 48, np.float16)
    expected = np.concatenate(np.split(matrix, 3, mode)[::2], mode)
    expected = expected[:16] if mode else expected[:, :16]

    def load(dst, src):
        asc.set_load_data_repeat_with_stride(
            asc.LoadDataRepeatParamWithStride(2, 2, mode, 2 - mode)
        )
        asc.set_fmatrix(1, 48, [0] * 4, asc.FmatrixMode.FMATRIX_LEFT)
        params = asc.LoadData3DParamsV2(channel_size=48, k_extension=16, m_extension=16)
        asc.load_data_with_stride(dst, src, params, asc.IsResetLoad3dConfig(False, False))

    found = loaded("950", A2, nz(matrix), expected.shape, through_l1(matrix, load))
    assert_array_equal(found, expected)


def test_fill():
    def load(dst, x):
        staged = in_l1(x, 512)
        asc.fill(staged[16], asc.InitConstValueParams(2, 1, 2, 5))
        asc.init_const_value(dst, asc.InitConstValueParams(2, 1, 1, -2))
        drain()
        asc.load_data(dst[256], staged, asc.LoadData2DParams(0, 1))

    expected = np.full((16, 48), -2)
    expected[:, 16:32] = 0
    expected[[1, 4], 16:32] = 5
    found = on("A2", lambda: loaded("A2", A2, np.zeros(256, np.float16), (16, 48), load))
    assert_array_equal(found, expected)


@pytest.mark.parametrize("dtype", TYPES)
def test_columns_become_nz(dtype):
    matrix, c0 = numbers(32, 23, dtype), 32 // np.dtype(dtype).itemsize
    strips = up(23, c0) // c0

    def load(dst, x):
        staged = local(A1, x.dtype)
        asc.data_copy(staged, x, asc.Dn2NzParams(2, 16, 23, 16, 32, 32, 1, 16 * c0))
        drain()
        asc.load_data(dst, staged, asc.LoadData2DParamsV2(0, 0, 2, strips, 2, 2))

    found = loaded("950", A2, matrix.T.copy(), (32, strips * c0), load)
    assert_array_equal(found, np.pad(matrix, ((0, 0), (0, -23 % c0))))
