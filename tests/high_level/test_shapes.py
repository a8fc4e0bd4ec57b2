"""Broadcast, Pad, Transpose, TransData, Arange, PhiloxRandom, Select and DropOut."""

import numpy as np

from hcclsim import asc, host
from support.high_level import blank, check_twins, findings, in_ub, least, look_at, normal, on_chips

BAD, OVERLAP, SMALL = "bad-vector-params", "operands-overlap", "scratch-too-small"
UNINITIALISED = "uninitialised-data"
T = asc.TransposeType


def counting(*shape, dtype=np.int16):
    return np.arange(1, np.prod(shape) + 1).reshape(shape).astype(dtype)


@on_chips("A3", "950")
def test_broadcast_repeats_axes_with_the_least_scratch():
    platform = host.get_ascendc_platform()
    for dtype in np.float32, np.float16, np.int8:
        for old, new in ((1,), (40,)), ((5, 1), (5, 32)), ((5, 1), (5, 7)), ((1, 32), (3, 32)):
            src = counting(*old, dtype=dtype)
            sizes = host.get_broad_cast_max_min_tmp_size(platform, old, new, src.itemsize, False)

            def body(dst, src, scratch, new=new, old=old):
                asc.broadcast(dst, src, new, old, scratch)

            result, *_ = in_ub(body, blank(*new, dtype=dtype), src, least(sizes))
            np.testing.assert_array_equal(result, np.broadcast_to(src, new))


@on_chips("950")
def test_the_950_broadcasts_many_axes_by_a_tiling():
    old, new = (2, 1, 3, 1), (2, 4, 3, 5)

    def body(faulty, dst, src):
        tiling = asc.BroadcastTiling()
        asc.get_broadcast_tiling_info(4, (2, 4, 3, 4) if faulty else new, old, False, tiling)
        asc.broadcast(dst, src, new, old, tiling)

    arrays = blank(*new, dtype=np.int64), counting(*old, dtype=np.int64)
    result, _ = in_ub(lambda *tensors: body(False, *tensors), *arrays)
    np.testing.assert_array_equal(result, np.broadcast_to(arrays[1], new))
    check_twins(body, arrays, BAD, "tiling is for the shapes")


@on_chips("A3")
def test_faults_of_broadcast():
    arrays = blank(256), blank(64), blank(1024, dtype=np.uint8)

    def check(new, old, rule, words, axis=None):
        def body(faulty, dst, src, scratch):
            shapes = (new, old) if faulty else ((2, 8), (1, 8))
            asc.broadcast(dst, src, *shapes, scratch, axis=axis if faulty else 0)

        check_twins(body, arrays, rule, words)

    check((4, 8), (2, 8), BAD, "must be 1, or as long")
    check((2, 6), (1, 6), BAD, "multiple of 8 elements")
    check((2, 8), (1, 8), BAD, "differ in axis 0", axis=1)
    check((2, 2, 8), (1, 2, 8), "unsupported", "more than two axes")

    def small(faulty, dst, src, scratch):
        asc.broadcast(dst, src, (8, 16), (8, 1), scratch[1024 - (224 if faulty else 256)])

    check_twins(small, arrays, SMALL, "needs 256 bytes")

    def in_place(faulty, dst, src, scratch):
        asc.broadcast(dst, dst[8] if faulty else src, (4, 8), (1, 8), scratch)

    check_twins(in_place, arrays, OVERLAP, "dst overlaps a source")

    def stale(faulty, dst, src, scratch):
        asc.broadcast(dst, src, (8, 16), (8, 1), scratch)
        look_at(scratch, 0 if faulty else 256)

    check_twins(stale, arrays, UNINITIALISED, "scratch")


def padded(src, used, params, dst_width):
    sizes, tiling = host.get_pad_max_min_tmp_size(src.shape, src.itemsize), asc.PadTiling()
    host.pad_tiling_func(src.shape, (len(src), used), sizes[1], src.itemsize, tiling)
    arrays = blank(len(src), dst_width, dtype=src.dtype), src, least(sizes)
    return in_ub(lambda dst, src, scratch: asc.pad(dst, src, params, scratch, tiling), *arrays)[0]


@on_chips("A3", "950")
def test_pad_and_unpad():
    src = normal(16, 13, dtype=np.float16)
    expected = np.pad(src, ((0, 0), (1, 2)), constant_values=7)
    np.testing.assert_array_equal(padded(src, 13, asc.PadParams(1, 2, 7), 16), expected)
    src = normal(3, 16)
    expected = np.hstack([src[:, :12], np.full((3, 3), -1), src[:, 15:]])
    np.testing.assert_array_equal(padded(src, 12, asc.PadParams(0, 3, -1), 16), expected)

    tiling = asc.UnPadTiling()
    host.un_pad_tiling_func(src.shape, 0, 4, tiling)
    result, _ = in_ub(
        lambda y, x: asc.un_pad(y, x, asc.UnPadParams(0, 3), tiling), blank(3, 13), src
    )
    np.testing.assert_array_equal(result, src[:, :13])


@on_chips("A3")
def test_faults_of_pad_and_unpad():
    arrays = blank(128), blank(128), blank(1024, dtype=np.uint8)

    def pad(width, used, right):
        def body(faulty, dst, src, scratch):
            tiling = asc.PadTiling()
            host.pad_tiling_func((8, width), (8, used), 1024, 4, tiling)
            asc.pad(dst, src, asc.PadParams(0, right + faulty, 0), scratch, tiling)

        return body

    check_twins(pad(7, 7, 1), arrays, BAD, "next whole block")
    check_twins(pad(8, 6, 2), arrays, BAD, "last 32 bytes")

    def un_pad(faulty, dst, src, scratch):
        tiling = asc.UnPadTiling(src_height=2, src_width=7 if faulty else 8)
        asc.un_pad(dst, src, asc.UnPadParams(0, 1), tiling)

    check_twins(un_pad, arrays, BAD, "row length is 7")


def nz(matrices):
    """Strips of 16 columns, by the definition and not by a reshape."""
    columns = matrices.shape[-1]
    return np.stack([matrices[..., at : at + 16] for at in range(0, columns, 16)], -3)


def transposed(kind, shape, src, like):
    tiling = asc.ConfusionTransposeTiling()
    sizes = host.get_transpose_max_min_tmp_size(shape, src.itemsize, kind)
    host.get_transpose_tiling_info(shape, sizes[1], src.itemsize, kind, tiling)

    def body(dst, src, scratch):
        asc.transpose(dst, src, scratch, kind, tiling)

    return in_ub(body, np.zeros_like(like), src, least(sizes))[0]


@on_chips("A3", "950")
def test_transpose_moves_heads_between_layouts(chip):
    shape = b, n, s, d = 2, 3, 32, 32
    by_head = counting(*shape)
    by_row = by_head.transpose(0, 2, 1, 3)
    joined = by_row.reshape(b, s, n * d)
    for kind, src, expected in [
        (T.TRANSPOSE_NZ2ND_0213, nz(by_head), by_row),
        (T.TRANSPOSE_NZ2NZ_0213, nz(by_head), nz(by_row)),
        (T.TRANSPOSE_NZ2NZ_012_WITH_N, nz(joined), nz(by_head)),
        (T.TRANSPOSE_NZ2ND_012_WITH_N, nz(joined), by_head),
        (T.TRANSPOSE_NZ2ND_012_WITHOUT_N, nz(by_head), joined),
        (T.TRANSPOSE_NZ2NZ_012_WITHOUT_N, nz(by_head), nz(joined)),
    ]:
        expected = np.ascontiguousarray(expected)
        np.testing.assert_array_equal(transposed(kind, shape, src, expected), expected, kind.name)

    # Heads of 8 columns are padded to 16.
    joined = counting(1, 16, 16)
    result = transposed(T.TRANSPOSE_NZ2ND_012_WITH_N, (1, 2, 16, 8), joined, counting(2, 16, 16))
    np.testing.assert_array_equal(result[..., :8], [joined[0, :, :8], joined[0, :, 8:]])

    matrix, cube = normal(16, 48), counting(3, 5, 7, dtype=np.int8)
    cases = [(T.TRANSPOSE_ND2ND_ONLY, matrix, matrix.T)]
    if chip == "950":
        cases += [
            (T.TRANSPOSE_ND2ND_021, cube[0], cube[0].T),
            (T.TRANSPOSE_ND2ND_021, cube, cube.swapaxes(1, 2)),
            (T.TRANSPOSE_ND2ND_102, cube, cube.swapaxes(0, 1)),
            (T.TRANSPOSE_ND2ND_210, cube, cube.swapaxes(0, 2)),
        ]
    for kind, src, expected in cases:
        np.testing.assert_array_equal(transposed(kind, src.shape, src, expected.copy()), expected)


@on_chips("A3")
def test_faults_of_transpose():
    arrays = blank(512, dtype=np.int16), blank(512, dtype=np.int16), blank(1024, dtype=np.uint8)

    def narrow(faulty, dst, src, scratch):
        tiling = asc.ConfusionTransposeTiling(param1=16, param2=8 if faulty else 16)
        asc.transpose(dst, src, T.TRANSPOSE_ND2ND_ONLY, tiling)

    check_twins(narrow, arrays, BAD, "multiples of 16")

    def padding(faulty, dst, src, scratch):
        tiling, kind = asc.ConfusionTransposeTiling(), T.TRANSPOSE_NZ2ND_012_WITH_N
        host.get_transpose_tiling_info((1, 2, 16, 8), 1024, 2, kind, tiling)
        asc.transpose(dst, src, scratch, kind, tiling)
        look_at(dst, 8 if faulty else 7)

    check_twins(padding, arrays, UNINITIALISED, "padding")

    def with_kind(kind):
        tiling = asc.ConfusionTransposeTiling(param0=2, param1=2, param2=2)
        return findings(lambda dst, src, _: asc.transpose(dst, src, kind, tiling), *arrays)[0]

    assert with_kind(T.TRANSPOSE_ND2NZ_WITH_INTLV)[0] == "not-modelled"
    assert with_kind(T.TRANSPOSE_ND2ND_102)[0] == "unsupported"


@on_chips("A3")
def test_trans_data_converts_there_and_back():
    plain_shape = n, c, d, h, w = 2, 17, 2, 2, 3
    plain = np.zeros((n, c, d, 16), np.int16)
    plain[..., : h * w] = counting(n, c, d, h * w)
    six, seven = (
        np.zeros((n, d, 2, h, w, 16), np.int16),
        np.zeros((d, 2, h, w, 1, 16, 16), np.int16),
    )
    for i, j, k, y, x in np.ndindex(plain_shape):
        value = plain[i, j, k, y * w + x]
        six[i, k, j // 16, y, x, j % 16] = seven[k, j // 16, y, x, 0, i, j % 16] = value

    def converted(src, like, formats, shapes):
        config, platform = asc.TransDataConfig(*formats), host.get_ascendc_platform()
        sizes = host.get_trans_data_max_min_tmp_size(platform, *shapes, asc.int16, config)

        def body(dst, src, scratch):
            asc.trans_data(dst, src, scratch, asc.TransDataParams(*shapes), config=config)

        return in_ub(body, np.ones_like(like), src, least(sizes))[0]

    for other, blocked in (asc.DataFormat.NDC1HWC0, six), (asc.DataFormat.FRACTAL_Z_3D, seven):
        formats, shapes = (asc.DataFormat.NCDHW, other), (plain_shape, blocked.shape)
        np.testing.assert_array_equal(converted(plain, blocked, formats, shapes), blocked)
        back = converted(blocked, plain, formats[::-1], shapes[::-1])
        np.testing.assert_array_equal(back[..., : h * w], plain[..., : h * w])

    def mismatch(faulty, dst, src, scratch):
        config = asc.TransDataConfig(asc.DataFormat.NCDHW, asc.DataFormat.NDC1HWC0)
        params = asc.TransDataParams((1, 16, 1, 4, 4), (1, 1, 1 + faulty, 4, 4, 16))
        asc.trans_data(dst, src, scratch, params, config=config)

    arrays = blank(512, dtype=np.int16), blank(512, dtype=np.int16), blank(1024, dtype=np.uint8)
    check_twins(mismatch, arrays, BAD, "not those of one tensor")


@on_chips("A3", "950")
def test_arange(chip):
    for dtype, first, step in (np.int32, -7, 3), (np.int16, 5, 2), (np.float32, 0.5, 0.25):
        [result] = in_ub(
            lambda y, a=first, d=step: asc.arange(y, a, d, 150), blank(192, dtype=dtype)
        )
        np.testing.assert_array_equal(result[:150], first + step * np.arange(150))
        assert bool(result[150]) == (chip == "A3")  # It goes on to the end of the block.
        assert not result[160:].any()
    # From 2048 on, halves are two apart, and adding 128 keeps them so.
    [result] = in_ub(lambda y: asc.arith_progression(y, 0, 1, 4096), blank(4096, dtype=np.float16))
    np.testing.assert_array_equal(result, np.arange(4096).astype(np.float16))
    check_twins(
        lambda faulty, y: asc.arange(y, 0, -1 if faulty else 1, 8),
        [blank(8)],
        BAD,
        "may not be negative",
        "warning",
    )


@on_chips("950")
def test_philox_gives_the_published_numbers():
    def drawn(dtype, count, key, counter, extent, rounds=10):
        def body(y):
            asc.philox_random(y, key, counter, extent, rounds=rounds)

        return in_ub(body, blank(count, dtype=dtype))[0]

    # These are from the known-answer tests of Random123.
    zeros, ones = (0,) * 4, (2**32 - 1,) * 4
    ten = [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert drawn(np.uint32, 4, zeros[:2], zeros, 4).tolist() == ten
    seven = [0x5F6FB709, 0x0D893F64, 0x4F121F81, 0x4F730A48]
    assert drawn(np.uint32, 4, zeros[:2], zeros, 4, rounds=7).tolist() == seven
    wrapping = drawn(np.uint32, 8, ones[:2], ones, 8)
    assert wrapping[:4].tolist() == [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]
    np.testing.assert_array_equal(wrapping[4:], drawn(np.uint32, 4, ones[:2], zeros, 4))
    # And these are from the vendor's example.
    floats = drawn(np.float32, 1024, zeros[:2], zeros, 1024)
    shown = [0.31179297, 0.8263413, 0.6849456, 0.10521233, 0.29894042, 0.96700084]
    np.testing.assert_allclose(floats[[0, 1, 2, -3, -2, -1]], shown, rtol=1e-6)
    strided = drawn(np.float32, 16, zeros[:2], (1, 0, 0, 0), asc.PhiloxRandomParams(8, 4, 4))
    np.testing.assert_array_equal(strided, floats[:32].reshape(4, 8)[:, 4:].ravel())

    def body(faulty, y):
        asc.philox_random(y, zeros[:2], zeros, asc.PhiloxRandomParams(8, 2, 6 if faulty else 4))

    check_twins(body, [blank(16)], BAD, "multiples of 4")


@on_chips("A3", "950")
def test_select_and_drop_out():
    src = normal(3, 16)
    mask = (normal(3, 32, seed=1) > 0).astype(np.uint8)
    flags, info = mask[:, :16], asc.SelectWithBytesMaskShapeInfo(3, 16, 32)
    scratch = least(host.get_select_max_min_tmp_size(src.shape, (), 4, mask.shape, 1, False))

    def select(first, second, x, mask, scratch):
        asc.select(first, x, 9.0, mask, scratch, info, is_reuse_mask=False)
        asc.select_with_bytes_mask(second, 9.0, x, mask, scratch, info)

    first, second, *_ = in_ub(select, blank(3, 16), blank(3, 16), src, mask, scratch)
    np.testing.assert_array_equal(first, np.where(flags, 9, src))
    np.testing.assert_array_equal(second, np.where(flags, src, 9))

    bits = np.packbits(flags, axis=1, bitorder="little")
    scratch = least(host.get_drop_out_max_min_tmp_size(src.shape, 4, False))
    padded_bits = np.pad(bits, ((0, 0), (0, 30)), constant_values=255)
    for given, mode in (mask, 0), (flags.copy(), 0), (bits, 0), (padded_bits, 4):

        def drop(y, x, mask, scratch, width=given.shape[1], mode=mode):
            info = asc.DropOutShapeInfo(3, 16, width)
            asc.drop_out(y, x, mask, scratch, 0.25, info, drop_out_mode=mode)

        result, *_ = in_ub(drop, blank(3, 16), src, given, scratch)
        np.testing.assert_array_equal(result, src * flags * 4)


@on_chips("A3")
def test_faults_of_select_and_drop_out():
    arrays = blank(64), blank(64), blank(128, dtype=np.uint8), blank(2048, dtype=np.uint8)

    def short_mask(faulty, y, x, mask, scratch):
        asc.select(y, x, 0.0, mask, scratch, asc.SelectWithBytesMaskShapeInfo(1, 64, 64 >> faulty))

    check_twins(short_mask, arrays, BAD, "at least as long")

    def mask_used_twice(faulty, y, x, mask, scratch):
        info = asc.SelectWithBytesMaskShapeInfo(2, 16, 32)
        for _ in range(2):
            asc.select(y, x, 0.0, mask, scratch, info, is_reuse_mask=faulty)
        look_at(y)

    check_twins(mask_used_twice, arrays, UNINITIALISED, "its mask")

    def never_kept(faulty, y, x, mask, scratch):
        asc.drop_out(y, x, mask, scratch, 0 if faulty else 0.5, asc.DropOutShapeInfo(1, 64, 64))

    check_twins(never_kept, arrays, BAD, "keepProb is 0")
