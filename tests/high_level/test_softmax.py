"""The SoftMax family, against NumPy and the vendor's examples."""

import numpy as np
import pytest

from hcclsim import asc, host
from support.buffers import allocate, in_buffers, ones
from support.kernels import CHIPS, on, refusal, twins

NO_TILING = asc.SoftMaxTiling()  # A call replaces a tiling that is for another shape.
UNBROADCAST = asc.SoftmaxConfig(True, 0, 0, asc.SoftmaxMode.SOFTMAX_OUTPUT_WITHOUT_BRC)


def scores(m, k, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).normal(0, 2, (m, k)).astype(dtype)


def reference(x):
    powers = np.exp(x.astype(float))
    return powers / powers.sum(1, keepdims=True)


def blocks(m, dtype=np.float32):
    return np.zeros((m, 32 // np.dtype(dtype).itemsize), dtype)


def info(m, k, columns=None):
    return asc.SoftMaxShapeInfo(m, k, m, columns or k)


def to_nz(x):
    return x.reshape(len(x), -1, 16).swapaxes(0, 1).reshape(x.shape)


def close(found, expected):
    tolerance = 2e-3 if found.dtype == np.float16 else 3e-6
    np.testing.assert_allclose(found, np.broadcast_to(expected, found.shape), tolerance, 1e-7)


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("is_nz", [False, True])
def test_softmax_of_padded_rows_and_simple_softmax_from_its_statistics(chip, is_nz):
    def body(dst, again, total, peak, src):
        shape = info(16, 48, 41)
        asc.softmax(dst, total, peak, src, NO_TILING, shape, is_data_format_nz=is_nz)
        asc.simple_softmax(again, total, peak, src, NO_TILING, shape, is_data_format_nz=is_nz)

    def check():
        for dtype, sum_type in ("f4", "f4"), ("f2", "f2"), ("f2", "f4"):
            x = scores(16, 48, dtype)
            stored, sums = to_nz(x) if is_nz else x, blocks(16, sum_type)
            dst, again, total, peak, _ = in_buffers(body, stored, stored, sums, sums, stored)
            if is_nz:
                dst, again = (
                    a.reshape(3, 16, 16).swapaxes(0, 1).reshape(16, 48) for a in (dst, again)
                )
            x = x[:, :41].astype(float)
            close(dst[:, :41], reference(x))
            close(again[:, :41], reference(x))
            close(peak, x.max(1, keepdims=True))
            close(total, np.exp(x - x.max(1, keepdims=True)).sum(1, keepdims=True))

    on(chip, check)


def test_the_shape_may_come_from_the_source():
    def body(x):
        x.set_shape_info(asc.ShapeInfo((2, 4, 16), (2, 4, 16)))
        asc.softmax(x, x, NO_TILING)

    x = scores(8, 16)
    close(in_buffers(body, x)[0], reference(x))
    assert "has no shape" in refusal(lambda *_: asc.softmax(*ones()[1:], NO_TILING))


def test_log_softmax_has_the_base_10_as_in_the_vendors_example():
    def body(dst, total, peak, src):
        asc.log_softmax(dst, total, peak, src, asc.LogSoftMaxTiling(), info(1, 8))

    x = np.float32([[-9, -8, -7, -6, -5, -4, -3, -2]])
    dst, total, _, _ = in_buffers(body, x, x, x, x)
    close(dst[0, [0, 1, 7]], [-3.2391157, -2.8048213, -0.19905435])
    close(total, 1.5814459)


def test_gradients():
    def body(dst, front, same, grad, y):
        asc.softmax_grad(dst, grad, y, NO_TILING, False, info(4, 24))
        asc.softmax_grad(same, grad, y, NO_TILING, True, info(4, 24))
        asc.softmax_grad_front(front, grad, y, NO_TILING, info(4, 24))

    grad, y = scores(4, 24, seed=1), reference(scores(4, 24)).astype(np.float32)
    dst, front, same, _, _ = in_buffers(body, y, blocks(4), blocks(4), grad, y)
    jacobians = [np.diag(row) - np.outer(row, row) for row in y.astype(float)]
    close(dst, np.einsum("rij,rj->ri", jacobians, grad))
    close(front, np.einsum("ri,ri->r", grad.astype(float), y)[:, None])
    assert (same == front).all()


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("form", ["flash", "v2", "v2 of halves", "v2 without broadcasts"])
def test_two_flash_steps_make_the_softmax_of_both_parts(chip, form):
    config = UNBROADCAST if "without" in form else asc.SOFTMAX_DEFAULT_CFG

    def body(first, second, total, peak, factor):
        for part, is_update in (first, False), (second, True):
            operands = part, total, peak, part, factor, total, peak, NO_TILING
            if form == "flash":
                asc.softmax_flash(*operands, is_update, info(8, 64))
            else:
                asc.softmax_flash_v2(*operands, info(8, 64), is_update=is_update, config=config)

    x = scores(8, 128, np.float16 if "halves" in form else np.float32)
    arrays = x[:, :64], x[:, 64:], blocks(8), blocks(8), blocks(8, x.dtype)
    first, second, *columns = on(chip, lambda: in_buffers(body, *arrays))
    total, peak, factor = (a[0, :, None] if "without" in form else a[:, -1:] for a in columns)
    joined = np.hstack([first * factor.astype(float), second]) / (1 if form == "flash" else total)
    close(joined.astype(x.dtype), reference(x))
    close(peak, x.max(1, keepdims=True))


def test_flash_v2_can_give_the_maxima_of_the_new_columns():
    def body(x, total, peak, factor, own):
        tiling = asc.softmax_flash_v2_tiling_func(info(8, 64), 4, 4, 4096)
        operands = x, total, peak, x, factor, total, peak, tiling, info(8, 64)
        asc.softmax_flash_v2(*operands, is_update=True, config=UNBROADCAST, out_reduce_max=own)

    x, fives = scores(8, 64), np.full(8, 5, np.float32)
    _, _, peak, _, own = in_buffers(body, x, fives, fives, fives, fives)
    assert (own == x.max(1)).all()
    assert (peak == np.maximum(own, 5)).all()


def test_flash_v3_restores_the_means_that_were_subtracted():
    """Each eighth of a part has lost alpha times its mean, as the algorithm has its caller do."""

    def body(first, second, mean, total, peak, factor):
        tiling = asc.SoftMaxTiling()
        host.softmax_flash_v3_tiling_func((8, 512), 2, 4, 65536, tiling, True)
        for loop, part in (1, first), (2, second):
            params = asc.SoftMaxParams(8, 512, 8, 512, loop, 8, 0.75)
            statistics = mean, total, peak
            operands = part, *statistics, part, factor, *statistics, tiling, params
            asc.softmax_flash_v3(*operands, is_update=loop > 1)

    x = (scores(8, 1024) / 2 + scores(8, 16, seed=1).repeat(64, 1)).astype(float)
    shifted = (x - 0.75 * x.reshape(8, 16, 64).mean(2).repeat(64, 1)).astype(np.float16)
    arrays = shifted[:, :512], shifted[:, 512:], *[blocks(8)] * 3, blocks(8, np.float16)
    first, second, mean, total, _, factor = in_buffers(body, *arrays)
    joined = np.hstack([first * factor[:, :1].astype(float), second]) / total[:, :1]
    np.testing.assert_allclose(joined, reference(x), 1e-2, 1e-7)
    close(mean, shifted.astype(float).mean(1, keepdims=True))


@pytest.mark.parametrize("is_nz", [False, True])
def test_rows_that_were_all_masked_are_adjusted(is_nz):
    def body(res, peak):
        adjust = asc.adjust_softmax_res
        assert not adjust(res, peak, 0x3F800000, 9.0, info(4, 32), is_data_format_nz=is_nz)
        assert adjust(res, peak, 0xFF7FFFFF, 0.0, info(4, 32), is_data_format_nz=is_nz)

    x, peak = scores(4, 32), blocks(4)
    peak[[1, 3]] = np.finfo(np.float32).min
    stored = to_nz if is_nz else np.copy
    assert (in_buffers(body, stored(x), peak)[0] == stored(x * [[1], [0], [1], [0]])).all()


def test_the_hosts_sizes_and_tilings():
    def figures():
        shape, tiling = (5, 64, 64), asc.SoftMaxTiling()
        host.softmax_tiling_func(shape, 2, 60000, tiling)
        return [
            (tiling.src_m, tiling.split_m, tiling.range_m, tiling.tail_m, tiling.reduce_size),
            host.is_basic_block_in_softmax(tiling),
            host.is_basic_block_in_softmax(tiling, 4),
            host.get_softmax_max_tmp_size(shape, 2),
            host.get_softmax_min_tmp_size(shape, 2),
            host.get_softmax_flash_min_tmp_size(shape, 4, True),
            host.get_softmax_grad_min_tmp_size(shape, 2, False),
            host.get_softmax_flash_v2_min_tmp_size((8, 1024), 4, 4, True, True),
            host.get_softmax_flash_v3_max_min_tmp_size((8, 512), 2, 4, True),
        ]

    common = [(320, 80, 4, 0, 1280), False, True, 184320]
    assert on("A3", figures) == [*common, 576, 640, 1152, 4352, (36096, 4512)]
    assert on("950", figures) == [*common, 102400, 92160, 2560, 768, (18688, 18688)]


@twins("scratch-too-small", "needs 2048 bytes", chips=["A3"])
def test_the_scratch_must_be_what_the_tiling_was_made_for(x, y, faulty):
    (pipe, rows), tiling = ones(1, 1024), asc.SoftMaxTiling()
    host.softmax_tiling_func((8, 128), 4, 8192 if faulty else 1024, tiling)
    asc.softmax(rows, rows, allocate(pipe, asc.uint8, 1024), tiling, info(8, 128))  # reported


@twins("scratch-too-small", "tiling was computed for too little", chips=["A3"])
def test_a_tiling_needs_room_for_one_row(x, y, faulty):
    (_pipe, rows), tiling = ones(1, 1024), asc.SoftMaxTiling()
    host.softmax_tiling_func(
        (8, 128), 4, host.get_softmax_min_tmp_size((8, 128), 4) - faulty, tiling
    )
    asc.softmax(rows, rows, tiling, info(8, 128))  # reported


@twins("scratch-too-small", "needs 4096 bytes")
def test_the_950_needs_scratch_for_all_rows(x, y, faulty):
    pipe, rows = ones(1, 1024)
    nbytes = 800 if faulty else host.get_softmax_min_tmp_size((8, 128), 4)
    asc.softmax(rows, rows, allocate(pipe, asc.uint8, nbytes), NO_TILING, info(8, 128))  # reported


@twins("bad-vector-params", "tiling is for 4 x 128")
def test_a_tiling_that_is_not_checked_must_fit(x, y, faulty):
    _pipe, rows, total, peak = ones(3, 1024)
    tiling = asc.softmax_flash_v2_tiling_func(info(4, 128), 4, 4, 4096)
    operands = rows, total, peak, rows, None, None, None, tiling, info(8, 128)
    asc.softmax_flash_v2(*operands, config=asc.SoftmaxConfig(not faulty))  # reported


@twins("bad-vector-params", "does nothing at all")
def test_the_new_maxima_need_the_mode_without_broadcasts(x, y, faulty):
    _pipe, rows, total, peak, own = ones(4, 1024)
    tiling = asc.softmax_flash_v2_tiling_func(info(8, 128), 4, 4, 4096)
    operands = rows, total, peak, rows, None, None, None, tiling, info(8, 128)
    config = asc.SOFTMAX_DEFAULT_CFG if faulty else UNBROADCAST
    asc.softmax_flash_v2(*operands, config=config, out_reduce_max=own)  # reported


@twins("bad-vector-params", "srcK is 20")
def test_rows_are_whole_blocks(x, y, faulty):
    _pipe, rows = ones(1, 1024)
    asc.softmax(rows, rows, NO_TILING, info(4, 20 if faulty else 24, 20))  # reported


@twins("bad-vector-params", "is a basic block", chips=CHIPS)
def test_a_basic_block_has_whole_repeats(x, y, faulty):
    _pipe, rows, total, peak = ones(3, 1024)
    asc.softmax(rows, total, peak, rows, NO_TILING, info(8, 96), is_basic_block=faulty)  # reported


@twins("bad-vector-params", "fixes rows of 64", chips=["A3"])
def test_a_configs_shape_must_be_the_calls(x, y, faulty):
    (_pipe, rows), config = ones(1, 1024), asc.SoftmaxConfig(True, 8, 64 if faulty else 128)
    asc.softmax(rows, rows, NO_TILING, info(8, 128), config=config)  # reported


@twins("uninitialised-data", "uninitialised local memory")
def test_poison_spreads_along_a_row_but_not_from_its_padding(x, y, faulty):
    pipe = asc.TPipe()
    rows = allocate(pipe, asc.float32, 32)
    asc.duplicate(rows, 1.0, 28)
    asc.softmax(rows, rows, NO_TILING, info(2, 16, 13 if faulty else 12))
    rows.get_value(0)
    rows.get_value(16)  # reported
