"""Transpose, TransDataTo5HD, Interleave and DeInterleave."""

import numpy as np
import pytest

from hcclsim import asc, reg
from support import drain, ub
from support.kernels import CHIPS, in_ub, launch, local_floats, on, refusal, twins

KINDS = asc.TransposeType


def blocks(tensor, pitch=1):
    return [tensor[at * pitch * 32 // tensor.dtype.sizeof()] for at in range(16)]


def test_a_matrix_is_transposed_in_place():
    matrix = np.arange(256, dtype=np.float16).reshape(16, 16)
    assert in_ub(lambda a: asc.transpose(a, a), matrix)[0].tolist() == matrix.T.tolist()


@pytest.mark.parametrize("dtype", [np.int8, np.float32])
@pytest.mark.parametrize(
    ("kind", "shape", "axes"),
    [
        (KINDS.TRANSPOSE_NCHW2NHWC, (2, 3, 4, 8), (0, 2, 3, 1)),
        (KINDS.TRANSPOSE_NHWC2NCHW, (2, 4, 8, 3), (0, 3, 1, 2)),
    ],
)
def test_images(kind, shape, axes, dtype):
    images = np.arange(192).astype(dtype).reshape(shape)

    def body(dst, src):
        asc.transpose(dst, src, ub(asc.uint8, 8192, 8192), asc.TransposeParamsExt(2, 3, 4, 8, kind))

    assert in_ub(body, images * 0, images)[0].tobytes() == images.transpose(axes).tobytes()


@twins("buffer-overrun", "Transpose", chips=CHIPS)
def test_too_little_scratch_for_images(x, y, faulty):
    u, v = local_floats()
    scratch = ub(asc.uint8, (2 + 2) * 16 * 32 - 32 * faulty, 1024)
    params = asc.TransposeParamsExt(1, 2, 4, 8, KINDS.TRANSPOSE_NCHW2NHWC)
    asc.transpose(v, u, scratch, params)  # reported


@twins("bad-vector-params", "not whole 32-byte blocks")
def test_planes_that_are_not_whole_blocks(x, y, faulty):
    u, v = local_floats()
    params = asc.TransposeParamsExt(1, 2, 4, 3 if faulty else 4, KINDS.TRANSPOSE_NHWC2NCHW)
    asc.transpose(v, u, ub(asc.uint8, 4096, 1024), params)  # reported


@twins("operands-overlap", "cannot work in place")
def test_images_in_place(x, y, faulty):
    u, v = local_floats()
    params = asc.TransposeParamsExt(1, 2, 4, 4, KINDS.TRANSPOSE_NHWC2NCHW)
    asc.transpose(u if faulty else v, u, ub(asc.uint8, 4096, 1024), params)  # reported


def test_a_kind_that_only_the_high_level_call_has():
    params = asc.TransposeParamsExt(1, 2, 4, 4, KINDS.TRANSPOSE_NZ2ND_0213)
    [found] = launch(lambda: asc.transpose(*local_floats(), ub(asc.uint8, 4096, 1024), params))
    assert (found.rule, "TRANSPOSE_NZ2ND_0213" in found.message) == ("unsupported", True)


@pytest.mark.parametrize("dtype", [np.float16, np.int32])
def test_blocks_give_the_vendors_examples(dtype):
    src = np.arange(512 // np.dtype(dtype).itemsize, dtype=dtype).reshape(16, -1)

    def body(dst, src):
        asc.trans_data_to_5hd(blocks(dst), blocks(src), asc.TransDataTo5HDParams())

    assert in_ub(body, src * 0, src)[0].tobytes() == src.T.tobytes()


@pytest.mark.parametrize(("to_high", "from_high"), [(True, True), (False, True), (True, False)])
def test_bytes_go_from_one_half_of_each_block_to_one_half(to_high, from_high):
    src = (np.arange(512) % 127).astype(np.int8).reshape(16, 2, 16)

    def body(dst, src):
        asc.trans_data_to_5hd(
            blocks(dst), blocks(src), asc.TransDataTo5HDParams(to_high, from_high)
        )

    result, _ = in_ub(body, src * 0, src)
    assert result[:, int(to_high)].tolist() == src[:, int(from_high)].T.tolist()
    assert not result[:, 1 - to_high].any()


@pytest.mark.parametrize("form", ["addresses", "stored", "registers"])
def test_planes_become_nc1hwc0(form):
    planes = np.arange(16 * 48, dtype=np.int16).reshape(16, 48)

    def body(dst, src, stored):
        lists = [[each.get_phy_addr() for each in side] for side in (blocks(dst), blocks(src, 3))]
        params = asc.TransDataTo5HDParams(False, False, 3, 16, 1)
        if form == "addresses":
            asc.trans_data_to_5hd(*lists, params, asc.int16)
        elif form == "stored":
            for at, address in enumerate(lists[0] + lists[1]):
                stored.set_value(at, address)
            asc.trans_data_to_5hd(stored, stored[16], params, asc.int16)
        else:
            for at, register in enumerate([reg.VA0, reg.VA1, reg.VA2, reg.VA3]):
                reg.asc_set_va_reg(register, (blocks(dst) + blocks(src, 3))[8 * at :][:8])
            reg.asc_transto5hd_b16(reg.VA0, reg.VA2, 3, 16, 1)

    result, *_ = in_ub(body, planes * 0, planes, np.zeros(32, np.uint64))
    assert result.tobytes() == planes.T.tobytes()


def test_a_lone_repeat_starts_one_stride_later():
    src = np.arange(17 * 16, dtype=np.int16).reshape(17, 16)

    def body(dst, src):
        params = asc.TransDataTo5HDParams(repeat_times=1, dst_rep_stride=2, src_rep_stride=1)
        asc.trans_data_to_5hd(blocks(dst), blocks(src), params)

    result, _ = in_ub(body, np.zeros((18, 16), np.int16), src)
    assert (result[2:].tolist(), result[:2].any()) == (src[1:].T.tolist(), False)


def test_repeats_may_read_the_same_blocks():
    src = np.arange(256, dtype=np.int16).reshape(16, 16)

    def body(dst, src):
        params = asc.TransDataTo5HDParams(repeat_times=2, dst_rep_stride=16, src_rep_stride=0)
        asc.trans_data_to_5hd(blocks(dst), blocks(src), params)

    assert in_ub(body, np.zeros((2, 16, 16), np.int16), src)[0].tolist() == [src.T.tolist()] * 2


@twins("misaligned", "TransDataTo5HD")
def test_blocks_of_bytes_start_on_32_bytes(x, y, faulty):
    src, dst = ub(asc.int8, 1024), ub(asc.int8, 512, 1024)
    sources = blocks(src[16 if faulty else 32])
    asc.trans_data_to_5hd(blocks(dst), sources, asc.TransDataTo5HDParams())  # reported


@twins("operands-overlap", "before a later repeat reads it")
def test_blocks_that_a_later_repeat_needs(x, y, faulty):
    u, params = ub(asc.half, 1024), asc.TransDataTo5HDParams(False, False, 2, 16, 16)
    asc.trans_data_to_5hd(blocks(u[256 if faulty else 0]), blocks(u), params)  # reported


def test_a_list_of_the_wrong_length():
    def body(x, y):
        u = ub(asc.half, 256)
        asc.trans_data_to_5hd(blocks(u)[:8], blocks(u), asc.TransDataTo5HDParams())

    assert "must be a list of 16, not one of 8" in refusal(body)


def test_interleaving_gives_the_vendors_examples():
    first, second = np.arange(1, 1025, dtype=np.int16).reshape(2, 512)

    def result(call, *counts):
        def body(dst0, dst1, *sources):
            call(dst0, dst1, *sources[: len(counts)], 512)

        return [each.tolist() for each in in_ub(body, first * 0, first * 0, first, second)[:2]]

    low, high = result(asc.interleave, 512, 512)
    assert (low[:3], low[-1], high[:3], high[-1]) == ([1, 513, 2], 768, [257, 769, 258], 1024)
    assert result(asc.de_interleave, 512, 512) == [[*range(1, 1024, 2)], [*range(2, 1025, 2)]]
    odd, even = result(asc.de_interleave, 512)
    assert (odd, even) == ([*range(1, 512, 2), *[0] * 256], [*range(2, 513, 2), *[0] * 256])


@twins("uninitialised-data", "DataCopy writes")
def test_interleaving_carries_poison_lane_by_lane(x, y, faulty):
    a, b, low, high = local_floats(4)
    asc.duplicate(a, 1.0, 64)
    asc.duplicate(b, 2.0, 32)
    asc.interleave(low, high, a, b, 64)
    drain()
    asc.data_copy(y, high if faulty else low, 64)  # reported


@twins("bad-vector-params", "odd")
def test_an_odd_count(x, y, faulty):
    asc.interleave(*local_floats(4), 7 if faulty else 8)  # reported


@twins("operands-overlap", "its source")
def test_interleaving_in_place(x, y, faulty):
    a, b, c = local_floats(3)
    asc.de_interleave(a if faulty else b, c, a, 64)  # reported


def test_interleaving_needs_the_950():
    [found] = on("A3", lambda: launch(lambda: asc.interleave(*local_floats(4), 8)))
    assert (found.rule, found.hint) == ("unsupported", "it needs --chip 950")


def test_params_can_ask_for_a_matrix_of_halves():
    def body(dst, src):
        params = asc.TransposeParamsExt(0, 0, 16, 16, asc.TransposeType.TRANSPOSE_ND2ND_B16)
        asc.transpose(dst, src, ub(asc.uint8, 4096, 8192), params)

    matrix = np.arange(256, dtype=np.uint16).reshape(16, 16)
    assert in_ub(body, matrix * 0, matrix)[0].tolist() == matrix.T.tolist()
