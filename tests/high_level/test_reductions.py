"""Reductions by pattern, Sum, Mean, ReduceXorSum and CumSum."""

import numpy as np

from hcclsim import asc, host
from support import drain, ub
from support.high_level import blank, check_twins, findings, in_ub, least, look_at, normal, on_chips

AR, RA = asc.ReducePattern.AR, asc.ReducePattern.RA
BAD, SMALL, UNINITIALISED = "bad-vector-params", "scratch-too-small", "uninitialised-data"


def reduced(name, src, pattern, is_padded):
    rows, columns = src.shape
    padding = -columns % (32 // src.itemsize) if is_padded else 0
    dtype = getattr(asc, src.dtype.name)
    sizes = getattr(host, f"get_reduce_{name}_max_min_tmp_size")(
        src.shape, dtype, pattern, is_padded, False
    )

    def body(y, x, scratch):
        getattr(asc, f"reduce_{name}")(y, x, scratch, src.shape, is_padded, pattern=pattern)

    result = blank(rows if pattern is AR else columns, dtype=src.dtype)
    given = np.pad(src, ((0, 0), (0, padding)), constant_values=77)
    return in_ub(body, result, given, least(sizes))[0]


@on_chips("A3", "950")
def test_each_reduction_along_each_axis(chip):
    floats, flags = 1 + normal(5, 75) / 8, (normal(5, 3) > 0).astype(np.uint8)
    flags[0], flags[1, :2], flags[:, 0] = 1, 1, 1
    cases = [(name, floats) for name in ("sum", "mean", "prod", "max", "min")]
    cases += [("max", floats.astype(np.float16)), ("all", flags), ("any", 1 - flags)]
    cases += [("all", flags.astype(np.float32))]
    if chip == "950":
        cases += [
            ("sum", (floats * 2**40).astype(np.int64)),
            ("min", (floats * 50).astype(np.int8)),
        ]
    for name, src in cases:
        for pattern, axis in (AR, 1), (RA, 0):
            result = reduced(name, src, pattern, is_padded=chip == "A3")
            np.testing.assert_allclose(result, getattr(np, name)(src, axis), 1e-5, err_msg=name)


@on_chips("A3", "950")
def test_faults_of_reductions(chip):
    arrays = blank(8), blank(8, 128), blank(2048, dtype=np.uint8)

    def padding(faulty, y, x, scratch):
        asc.reduce_max(y, x, scratch, (4, 5), (chip == "950") == faulty, pattern=AR)

    check_twins(padding, arrays, BAD, "srcInnerPad", "warning" if chip == "950" else "error")

    def reused(faulty, y, x, scratch):
        asc.reduce_sum(y, x, scratch, (8, 128), True, pattern=AR, is_reuse_source=faulty)
        look_at(y)
        look_at(x, 5)

    check_twins(reused, arrays, UNINITIALISED, "isReuseSource")

    def stale(faulty, y, x, scratch):
        asc.reduce_sum(y, x, scratch, (8, 128), True, pattern=AR)
        look_at(scratch if faulty else y)

    check_twins(stale, arrays, UNINITIALISED, "scratch")

    def in_place(faulty, y, x, scratch):
        asc.reduce_min(x if faulty else y, x, scratch, (8, 8), True, pattern=RA)

    check_twins(in_place, arrays, "operands-overlap", "dst overlaps", "warning")

    def not_flags(faulty, y, x, scratch):
        asc.duplicate(x, 2.0 if faulty else 1.0, 8)
        asc.reduce_any(y, x, scratch, (1, 8), True, pattern=AR)

    check_twins(not_flags, arrays, BAD, "more than 0 and 1", "warning")

    def of_halves(y, x, scratch):
        y, x = (each.reinterpret_cast(asc.float16) for each in (y, x))
        asc.reduce_sum(y, x, scratch, (1, 16), True, pattern=AR)

    assert findings(of_halves, *arrays)[0][0] == "unsupported"


@on_chips("A3")
def test_scratch_of_a_reduction_comes_from_a_tensor_or_the_rest_of_ub():
    def given(faulty, y, x, scratch):
        asc.reduce_sum(y, x, scratch[32 * faulty], (8, 128), True, pattern=AR)

    check_twins(given, (blank(8), blank(8, 128), blank(2048, dtype=np.uint8)), SMALL, "2048 bytes")

    def left_over(faulty):
        pipe, buffer = asc.TPipe(), asc.TBuf(asc.TPosition.VECCALC)
        pipe.init_buffer(buffer, (191 if faulty else 180) * 1024)
        x = buffer.get(asc.float32)
        asc.reduce_sum(x[1024], x, (8, 128), True, pattern=AR)

    check_twins(left_over, (), SMALL, "2048 bytes")


@on_chips("A3")
def test_an_uninitialised_element_spoils_only_its_own_result():
    def body(faulty, y, x, scratch):
        asc.adds(x[8], ub(asc.float32, 8, 1 << 17), 0.0, 1)
        asc.reduce_max(y, x, scratch, (2, 8), True, pattern=AR)
        look_at(y, int(faulty))

    check_twins(body, (blank(8), blank(16), blank(64, dtype=np.uint8)), UNINITIALISED, "")


@on_chips("A3", "950")
def test_sum_and_mean_of_rows():
    src = np.pad(normal(3, 300), ((0, 0), (0, 4)), constant_values=np.nan)

    def body(sums, means, x, for_sum, for_mean):
        asc.sum(sums, x, asc.SumParams(3, 304, 300), for_sum)
        asc.mean(means, x, for_mean, asc.MeanParams(3, 304, 300))

    sizes = (
        host.get_sum_max_min_tmp_size(300, 4, False),
        host.get_mean_max_min_tmp_size(300, 4, 4, False),
    )
    sums, means, *_ = in_ub(body, blank(3), blank(3), src, *map(least, sizes))
    np.testing.assert_allclose(sums, src[:, :300].sum(1), 1e-4)
    np.testing.assert_allclose(means, src[:, :300].mean(1), 1e-4)

    def of_halves(narrow, wide, x, scratch):
        asc.mean(narrow, x, scratch, asc.MeanParams(1, 16, 16))
        asc.mean(wide, x, scratch, asc.MeanParams(1, 16, 16), acc_type=asc.float32)

    half, scratch = (
        blank(1, dtype=np.float16),
        least(host.get_mean_max_min_tmp_size(16, 2, 4, False)),
    )
    narrow, wide, *_ = in_ub(of_halves, half, half, np.full(16, 60000, np.float16), scratch)
    assert (narrow[0], wide[0]) == (np.inf, 60000)

    def unpadded(faulty, y, x):
        asc.mean(y, x, asc.MeanParams(2, 5 if faulty else 8, 5))

    check_twins(unpadded, (blank(8), blank(16)), BAD, "inner = 5")


@on_chips("A3", "950")
def test_xor_sum_saturates():
    scratch = least(host.get_reduce_xor_sum_max_min_tmp_size((100,), 2, False))
    for high in 64, 4096:
        a, b = np.random.default_rng(0).integers(0, high, (2, 100), np.int16)

        def body(y, a, b, scratch):
            asc.reduce_xor_sum(y, a, b, scratch, 100)

        [total], *_ = in_ub(body, blank(1, dtype=np.int16), a, b, scratch)
        assert total == min(int((a ^ b).sum()), 32767)


def summed(src, config):
    sizes = host.get_cum_sum_max_min_tmp_size(src.shape, src.itemsize, config.is_last_axis, False)

    def body(y, last, x, scratch):
        asc.cum_sum(y, last, x, scratch, asc.CumSumInfo(*src.shape), config=config)

    return in_ub(body, np.zeros_like(src), np.zeros_like(src[0]), src, least(sizes))[:2]


@on_chips("A3", "950")
def test_cum_sum(chip):
    src = (normal(5, 48) * 100).astype(np.int16).astype(np.float16)
    for algorithm in asc.CumSumAlgorithm:
        for axis in 0, 1:
            result, last = summed(src, asc.CumSumConfig(bool(axis), False, bool(axis), algorithm))
            expected = src.astype(np.float64).cumsum(axis).astype(np.float16)
            np.testing.assert_array_equal(result, expected)
            np.testing.assert_array_equal(last, expected[-1] * axis)

    # In a tree, the ones meet each other before they meet the large number.
    src = np.array([[2**24, 0, 1, 1, 0, 0, 0, 0]], np.float32)
    config = asc.CumSumConfig(algorithm=asc.CumSumAlgorithm.CUMSUM_ALGORITHM_SKLANSKY)
    assert summed(src, config)[0][0, -1] == 2**24 + 2 * (chip == "950")

    def ragged(faulty, y, last, x, scratch):
        asc.cum_sum(y, last, x, scratch, asc.CumSumInfo(2, 6 if faulty else 8))
        drain()

    arrays = blank(16), blank(8), blank(16), blank(1024, dtype=np.uint8)
    check_twins(ragged, arrays, BAD, "inner is 6")


@on_chips("A3")
def test_sizes_are_the_vendors():
    """Each figure is worked out by hand from the vendor's formula."""
    f32, platform = asc.float32, host.get_ascendc_platform()
    assert host.get_reduce_sum_max_min_tmp_size((16, 200), f32, AR, True, False) == (8192, 8192)
    assert host.get_reduce_sum_max_min_tmp_size((1, 128), f32, AR, True, False) == (512, 512)
    assert host.get_reduce_sum_max_min_tmp_size((16, 20), f32, RA, True, False) == (768, 768)
    assert host.get_reduce_max_max_min_tmp_size((16, 20), f32, AR, True, False) == (512, 512)
    assert host.get_reduce_max_max_min_tmp_size((16, 20), f32, AR, True, True) == (0, 0)
    assert host.get_reduce_prod_max_min_tmp_size((4, 32), f32, AR, True, False) == (448, 448)
    assert host.get_reduce_any_max_min_tmp_size((4, 40), asc.uint8, AR, True, False) == (256, 256)
    assert host.get_sum_max_min_tmp_size(1000, 4, False) == (64, 64)
    assert host.get_broad_cast_max_min_tmp_size(platform, (20, 1), (20, 7), 4, False) == (1408, 512)
    assert host.get_pad_max_min_tmp_size((16, 15), 2) == (15360, 1024)
    assert host.get_drop_out_max_tmp_size((16, 32), 2, False) == 4096
    assert host.get_select_min_tmp_size((64, 128), (), 2, (64, 128), 1, True) == 8704
    assert host.get_ascend_dequant_max_min_tmp_size((4, 8), 4) == (448, 352)
    assert host.get_rms_norm_max_min_tmp_size((2, 3, 32), 2) == (1600, 288)
    assert host.get_layer_norm_max_min_tmp_size((2, 3, 32, 30), 4, False) == (2368, 448)
    assert host.get_layer_norm_max_min_tmp_size((6, 30), 4, False, True, False) == (2336, 288)
    assert host.get_group_norm_max_min_tmp_size((2, 4, 2, 3), 4, True, 2) == (576, 192)


@on_chips("A3")
def test_sum_needs_no_scratch_in_a_kernel_without_a_pipe():
    src = normal(2, 256)
    sums, _ = in_ub(lambda y, x: asc.sum(y, x, asc.SumParams(2, 256, 256)), blank(2), src)
    np.testing.assert_allclose(sums, src.sum(1), 1e-4)
