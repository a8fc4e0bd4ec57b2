"""The normalisations against float64, with the least and the most scratch."""

import itertools

import numpy as np

from hcclsim import asc, host
from support import errors
from support.high_level import blank, check_twins, in_ub, look_at, normal, on_chips

BAD, EPSILON = "bad-vector-params", 2.0**-7
CASES = (np.float32, 1), (np.float16, 1), (np.float32, 0)  # The index picks one of the two sizes.


def standardised(x, axis):
    x = x.astype(np.float64)
    mean, variance = x.mean(axis, keepdims=True), x.var(axis, keepdims=True)
    return (x - mean) / np.sqrt(variance + EPSILON), mean, variance


def close(results, expected):
    for result, wanted in zip(results, expected, strict=True):
        tolerance = 2e-3 if result.dtype == np.float16 else 2e-5
        np.testing.assert_allclose(result.ravel(), wanted.ravel(), tolerance, tolerance)


def scratch_of(size):
    return blank(size, dtype=np.uint8)


@on_chips("A3", "950")
def test_norms_of_rows_leave_out_the_padding():
    for dtype, which in CASES:
        x, gx = normal(2, 6, 32, dtype=dtype) + 1
        gamma, beta = normal(2, 32, dtype=dtype)
        size, shape, original, used = x.itemsize, (2, 3, 32), (2, 3, 29), np.s_[..., :29]
        outputs = np.zeros_like(x), blank(6, dtype=dtype), blank(6, dtype=dtype)

        rms, layer, deep = asc.RmsNormTiling(), asc.LayerNormTiling(), asc.DeepNormTiling()
        room = host.get_rms_norm_max_min_tmp_size(shape, size)[which]
        assert host.get_rms_norm_tiling_info(shape, original, room, size, rms)
        arrays = outputs[0], x, gamma, scratch_of(room)
        y, *_ = in_ub(lambda *t, rms=rms: asc.rms_norm(*t, EPSILON, rms), *arrays)
        wide = x[used].astype(np.float64)
        close([y[used]], [wide / np.sqrt((wide**2).mean(1, keepdims=True) + EPSILON) * gamma[used]])

        room = host.get_layer_norm_max_min_tmp_size((*shape, 29), size, False)[which]
        host.get_layer_norm_nd_tiling_info((*shape, 29), room, size, False, layer)
        arrays = *outputs, x, gamma, beta, scratch_of(room)
        y, mean, variance, *_ = in_ub(lambda *t, k=layer: asc.layer_norm(*t, EPSILON, k), *arrays)
        z, *statistics = standardised(x[used], 1)
        close([y[used], mean, variance], [z * gamma[used] + beta[used], *statistics])

        room = host.get_deep_norm_max_min_tmp_size(shape, size, False, False)[which]
        assert host.get_deep_norm_tiling_info(shape, original, room, size, False, False, deep)
        arrays = *outputs, x, gx, beta, gamma, scratch_of(room)
        y, mean, variance, *_ = in_ub(lambda *t, k=deep: asc.deep_norm(*t, 2, EPSILON, k), *arrays)
        z, *statistics = standardised(2 * wide + gx[used], 1)
        close([y[used], mean, variance], [z * gamma[used] + beta[used], *statistics])


@on_chips("A3", "950")
def test_batch_norm_and_group_norm():
    for dtype, which in CASES:
        x, (gamma, beta) = normal(6, 48, dtype=dtype), normal(2, 6, 1, dtype=dtype)
        shape, size, tiling = (6, 3, 16), x.itemsize, asc.BatchNormTiling()
        room = host.get_batch_norm_max_min_tmp_size(shape, shape, size, False)[which]
        assert host.get_batch_norm_nd_tiling_info(shape, shape, room, size, False, tiling)
        arrays = np.zeros_like(x), *blank(2, 48, dtype=dtype), x, gamma, beta, scratch_of(room)
        results = in_ub(lambda *t, k=tiling: asc.batch_norm(*t, EPSILON, k), *arrays)
        z, *statistics = standardised(x, 0)
        close(results[:3], [z * gamma + beta, *statistics])

        x, shape, tiling = normal(2, 6, 16, dtype=dtype), (2, 6, 3, 5), asc.GroupNormTiling()
        room = host.get_group_norm_max_min_tmp_size(shape, size, False, 3)[which]
        host.get_group_norm_nd_tiling_info(shape, room, size, False, 3, tiling)
        arrays = np.zeros_like(x), *blank(2, 6, dtype=dtype), x, gamma, beta, scratch_of(room)
        y, *found = in_ub(lambda *t, k=tiling: asc.group_norm(*t, EPSILON, k), *arrays)[:3]
        z, *statistics = standardised(x[..., :15].reshape(6, 30), 1)
        close([y[..., :15], *found], [z.reshape(2, 6, 15) * gamma + beta, *statistics])


@on_chips("A3", "950")
def test_layer_norm_with_rstd_and_normalize():
    for dtype, which in CASES:
        x, (gamma, beta), size = normal(5, 32, dtype=dtype), normal(2, 29), np.dtype(dtype).itemsize
        z, mean, variance = standardised(x[:, :29], 1)
        rstd, tiling = (variance + EPSILON) ** -0.5, asc.LayerNormSeparateTiling()
        room = host.get_layer_norm_max_min_tmp_size((5, 29), size, False, True, False)[which]
        host.get_layer_norm_nd_tiling_info((5, 29), room, size, False, tiling)

        def whole(y, mean, rstd, x, gamma, beta, scratch, tiling=tiling):
            para = asc.LayerNormPara(5, 29, 32)
            asc.layer_norm(y, mean, rstd, x, gamma, beta, EPSILON, scratch, para, tiling)

        y, *found = in_ub(whole, np.zeros_like(x), *blank(2, 5), x, gamma, beta, scratch_of(room))[
            :3
        ]
        close([y[:, :29], *found], [z * gamma + beta, mean, rstd])

        def second_step(y, rstd, mean, variance, x, gamma, scratch):
            rest = scratch, EPSILON, asc.NormalizePara(5, 29, 32)
            config = asc.NormalizeConfig(is_no_beta=True)
            asc.normalize(y, rstd, mean, variance, x, gamma, None, *rest, config=config)

        room = host.get_normalize_max_min_tmp_size((5, 29), 4, size, False, True, False)[which]
        known = mean.astype(np.float32), variance.astype(np.float32)
        y, found, *_ = in_ub(
            second_step, np.zeros_like(x), blank(5), *known, x, gamma, scratch_of(room)
        )
        close([y[:, :29], found], [z * gamma, rstd])


@on_chips("A3", "950")
def test_gradients_match_finite_differences():
    (x, dy), gamma, shape = normal(2, 8, 16), normal(16), (1, 8, 16, 16)
    z, mean, variance = standardised(x, 1)
    of_x = np.zeros(x.shape)
    for column in range(16):
        step = 1e-6 * np.eye(16)[column]
        change = standardised(x + step, 1)[0] - standardised(x - step, 1)[0]
        of_x[:, column] = (change * gamma * dy).sum(1) / 2e-6

    for which in 0, 1:
        first, second = asc.LayerNormGradTiling(), asc.LayerNormGradBetaTiling()
        room = host.get_layer_norm_grad_max_min_tmp_size(shape, 4, False)[which]
        host.get_layer_norm_grad_nd_tiling_info(shape, room, 4, False, first)
        beta_room = host.get_layer_norm_grad_beta_max_min_tmp_size(shape, 4, False)[which]
        host.get_layer_norm_grad_beta_nd_tiling_info(shape, beta_room, 4, False, second)

        def body(of_x, of_gamma, of_beta, z, dy, *rest, first=first, second=second):
            asc.layer_norm_grad(of_x, z, dy, *rest[:-1], EPSILON, first)
            asc.layer_norm_grad_beta(of_gamma, of_beta, z, dy, rest[-1], second)

        known = variance.astype(np.float32), mean.astype(np.float32)
        outputs = blank(8, 16), blank(16), blank(16), blank(8, 16)
        results = in_ub(body, *outputs, dy, x, *known, gamma, *map(scratch_of, (room, beta_room)))
        close(results[:4], [of_x, (dy * z).sum(0), dy.sum(0), z])


@on_chips("A3", "950")
def test_welford_gives_the_statistics_of_a_long_row():
    row = normal(96, dtype=np.float16) + 3
    for length, has_counts in itertools.product((96, 80), (False, True)):

        def body(mean, variance, means, squares, x, counts, scratch, n=length, counted=has_counts):
            for piece in range(3):
                para = asc.WelfordUpdateParam(1, 32, min(n - 32 * piece, 32), 1 / (piece + 1))
                asc.welford_update(means, squares, means, squares, x[32 * piece], scratch, para)
            head = n - 64
            para = asc.WelfordFinalizePara(3, 32, 3, head, 2, 32 - head, 1 / 32, 1 / n)
            asc.welford_finalize(mean, variance, means, squares, *[counts] * counted, scratch, para)

        counts = np.where(np.arange(32) < length - 64, 3, 2).astype(np.int32)
        room = max(
            host.get_welford_update_max_min_tmp_size((1, 32), 2, 4, False, False)[1],
            host.get_welford_finalize_max_min_tmp_size((32,), 4, False)[1],
        )
        results = in_ub(body, *blank(2, 1), *blank(2, 32), row, counts, scratch_of(room))
        close(results[:2], standardised(row[:length], 0)[1:])


@on_chips("A3")
def test_faults_of_norms():
    arrays = blank(64), blank(8), blank(8), blank(64), blank(16), blank(16), scratch_of(1024)

    def layer_norm(planned, **how):
        tiling = asc.LayerNormTiling()
        if planned:
            reuses = how.get("is_reuse_source", False)
            host.get_layer_norm_nd_tiling_info((1, 4, 16, 16), planned, 4, reuses, tiling)
        return lambda *tensors: asc.layer_norm(*tensors, EPSILON, tiling, **how)

    check_twins(lambda faulty, *t: layer_norm(0 if faulty else 1024)(*t), arrays, BAD, "is empty")

    def less_than_planned(faulty, *tensors):
        layer_norm(512 + 512 * faulty)(*tensors[:-1], tensors[-1][512])

    check_twins(less_than_planned, arrays, "scratch-too-small", "needs 768 bytes")

    def reused(faulty, *tensors):
        layer_norm(1024, is_reuse_source=faulty)(*tensors)
        look_at(tensors[0])
        look_at(tensors[3])

    check_twins(reused, arrays, "uninitialised-data", "isReuseSource")

    def basic(faulty, y, mean, variance, x, gamma, beta, scratch):
        tiling = asc.RmsNormTiling()
        host.get_rms_norm_tiling_info((1, 4, 16), (1, 4, 16), 1024, 4, tiling)
        asc.rms_norm(y, x, gamma, scratch, EPSILON, tiling, is_basic_block=faulty)

    check_twins(basic, arrays, BAD, "isBasicBlock")

    def lanes_left_out(faulty, y, mean, variance, x, means, squares, scratch):
        para = asc.WelfordFinalizePara(2, 16, 2, 8, 1, 4 if faulty else 8, 1 / 16, 1 / 24)
        asc.welford_finalize(mean, variance, means, squares, scratch, para)

    check_twins(lanes_left_out, arrays, BAD, "add up to abLength")


def test_a_tiling_function_warns_of_too_little_scratch():
    def job():
        tiling = asc.RmsNormTiling()
        assert not host.get_rms_norm_tiling_info((1, 4, 64), (1, 4, 64), 256, 4, tiling)

    [found] = errors(job, strict=True)
    assert "a scratch of 256 bytes" in found.message
