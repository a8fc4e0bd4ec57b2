"""Odd arguments: each is refused by name, or taken as the number that it is."""

import numpy as np
import pytest

from hcclsim import asc, host
from hcclsim._data.usage import UsageError
from support import error, run
from support.high_level import blank, check_twins, findings, in_ub, normal, on_chips


def refusal(body, *arrays):
    [(_, severity, text)] = findings(body, *arrays)
    assert severity == "error"
    return text


def test_a_float_in_a_structs_count_is_named():
    def body(x):
        asc.softmax(x, x, asc.SoftMaxTiling(), asc.SoftMaxShapeInfo(2, 64, 2, 128 / 2))

    text = refusal(body, blank(2, 64))
    assert "SoftMax's SoftMaxShapeInfo.ori_src_k must be an integer" in text
    assert "divide with //" in text


@pytest.mark.parametrize(
    ("count", "words"), [(2**32 - 8, "which is -8 as a uint32_t"), (1 << 20, "past the end of UB")]
)
def test_a_huge_count_is_not_reported_as_an_overlap(count, words):
    assert words in refusal(lambda dst, src: asc.tanh(dst, src, count), blank(64), blank(64))


def test_narrow_numpy_counts_in_a_struct_do_not_wrap():
    x, rows, columns = normal(8, 64), np.uint8(8), np.uint8(64)

    def body(dst, src):
        asc.sum(dst, src, asc.SumParams(rows, columns, columns))

    np.testing.assert_allclose(in_ub(body, blank(8), x)[0], x.sum(1), 1e-5, 1e-5)


@pytest.mark.parametrize("value", [-1, 0.5, 256])
def test_a_value_that_is_given_as_bits_must_be_a_byte(value):
    assert "is given as its bits" in refusal(lambda: asc.to_float(value, asc.hifloat8))


@on_chips("A3")
def test_interpolation_refuses_a_negative_mask():
    def body(dst, src, offsets, scratch):
        asc.bilinear_interpolation(dst, src, offsets, src, -1, 1, False, 1, 128, 1, scratch)

    halves = blank(128, dtype=np.float16)
    others = blank(8, dtype=np.uint32), blank(1024, dtype=np.uint8)
    assert "mask must be at least 0" in refusal(body, halves, halves, *others)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((64, 4), "src_shape must be a tuple of sizes"),
        (((8, 64 / 2), 4), "an element of .* must be an integer"),
        (((8, 64), np.float32), "type_size must be an integer"),
        (((8, 64), -1), "type_size must be at least 0"),
        (((8, 64),), r"takes \(src_shape, type_size, is_reuse_source\)"),
    ],
)
def test_a_host_function_names_a_bad_argument(arguments, words):
    with pytest.raises(UsageError, match=words):
        host.get_exp_max_min_tmp_size(*arguments)


def test_a_host_function_names_the_tilings_that_it_takes():
    with pytest.raises(UsageError, match="LayerNormTiling or LayerNormSeparateTiling"):
        host.get_layer_norm_nd_tiling_info((1, 4, 16, 16), 1024, 4, False, asc.RmsNormTiling())


def test_a_host_function_takes_numpys_numbers():
    plain = host.get_tanh_max_min_tmp_size((512, 512), 2)
    assert host.get_tanh_max_min_tmp_size(np.array([512, 512], np.uint16), np.uint8(2)) == plain


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (host.get_cum_sum_max_min_tmp_size, ((-16, 8), 4, True, False)),
        (
            host.get_ascend_anti_quant_max_min_tmp_size,
            ((8, 32), (-1, 32), True, np.int8, np.float32),
        ),
    ],
)
def test_a_negative_axis_gives_a_warning_and_no_negative_size(function, arguments):
    assert error(lambda: function(*arguments), strict=True).rule == "host-call-failed"
    assert run(lambda: function(*arguments), allow="host-call-failed") in ([None], [(0, 0)])


def test_a_kernels_softmax_tiling_refuses_a_negative_width():
    shape = asc.SoftMaxShapeInfo(8, -80, 8, -80)
    text = refusal(lambda: asc.softmax_flash_v2_tiling_func(shape, 2, 4, 1024))
    assert "srcK must be at least 0" in text


def test_adjust_softmax_res_needs_whole_strips_in_nz():
    def body(faulty, results, maxima):
        width = 24 if faulty else 32
        shape = asc.SoftMaxShapeInfo(16, width, 16, width)
        asc.adjust_softmax_res(results, maxima, 1, 0.0, shape, is_data_format_nz=True)

    check_twins(body, [blank(16, 32), blank(16, 8)], "bad-vector-params", "not a multiple of 16")


def test_dequantising_a_single_row_that_is_shorter_than_its_count():
    def body(faulty, dst, src, scales):
        asc.ascend_dequant(dst, src, scales, asc.DequantParams(1, 0 if faulty else 8, 8))

    arrays = blank(8), blank(8, dtype=np.int32), blank(8)
    check_twins(body, arrays, "bad-vector-params", "calCount is 8, and n is 0")
