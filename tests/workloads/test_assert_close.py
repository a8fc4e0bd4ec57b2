"""hcclsim.testing.assert_close: its rules, and what it says on a mismatch."""

import tracemalloc

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcclsim.testing import assert_close
from support import error, lines_of

FP8 = [ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2]
FLOATS = [np.float16, ml_dtypes.bfloat16, *FP8, np.float32, np.float64]


def complaint(*args, **options):
    with pytest.raises(AssertionError) as failure:
        assert_close(*args, **options)
    return str(failure.value)


def with_errors(count, size, dtype=np.float16):
    expected = np.ones(10_000, dtype)
    actual = expected.copy()
    actual[:count] += dtype(size)
    return actual, expected


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_correctly_rounded_result_passes_and_a_wrong_one_does_not(dtype):
    expected = np.random.default_rng(0).normal(size=(50, 40)) * 10.0 ** np.arange(-8, 2, 0.25)
    assert_close(expected.astype(dtype), expected)
    assert "are outside" in complaint((expected * 1.7).astype(dtype), expected)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, *FP8])
def test_narrow_floats_may_be_one_unit_off_but_not_four(dtype):
    expected = np.array([1, 2, 16], dtype)
    bits = expected.view(f"u{expected.itemsize}")
    assert_close((bits + 1).view(dtype), expected)
    assert complaint((bits + 4).view(dtype), expected).startswith("3 of 3 elements")


def test_integers_must_be_equal_beyond_the_precision_of_a_float():
    assert_close(np.int32([1, 2]), [1, 2])
    assert_close([True], [True])
    assert "1 of 2 elements (50%) differ" in complaint([2**60, 0], [2**60 + 1, 0])
    assert_close(np.int8([5, -128]), np.int8([6, -127]), atol=1)
    assert "atol=1" in complaint(np.int8([127]), np.int8([-128]), atol=1)


def test_exact_compares_bits_and_types():
    nan = np.float16([np.nan, 0.0, 1])
    assert_close(nan.copy(), nan, exact=True)
    assert_close(np.float16([np.nan, -0.0, 1]), nan)
    assert "element: 1 (1 of 3)" in complaint(np.float16([np.nan, -0.0, 1]), nan, exact=True)
    assert "dtype float16, but expected has float32" in complaint(nan, np.float32(nan), exact=True)


@pytest.mark.parametrize(("dtype", "allowed", "miss"), [("f2", 10, 0.01), ("f4", 1, 0.001)])
def test_the_default_fraction_of_near_misses(dtype, allowed, miss):
    dtype = np.dtype(dtype).type
    assert_close(*with_errors(allowed, miss, dtype))
    assert f"at most {allowed} may be" in complaint(*with_errors(allowed + 1, miss, dtype))


def test_only_an_explicit_fraction_excuses_a_gross_error():
    assert "1 too far to pass as outliers" in complaint(*with_errors(1, 5))
    rule = {"rtol": 0.005, "atol": 0.005, "outliers": 0.005}
    assert_close(*with_errors(50, 5), **rule)
    assert complaint(*with_errors(51, 5), **rule).startswith("51 of 10000")


def test_an_explicit_tolerance_allows_no_outliers():
    assert_close(*with_errors(10_000, 0.25), rtol=0.125, atol=0.125)
    assert complaint(*with_errors(1, 0.26), rtol=0.125, atol=0.125).startswith("1 of 10000")


@pytest.mark.parametrize("options", [{}, {"outliers": 1, "atol": np.inf}, {"rtol": 0}], ids=str)
def test_nan_and_infinity_agree_only_with_their_like(options):
    values = [np.nan, np.inf, -np.inf, 1.0]
    for first, second in np.ndindex(4, 4):
        actual, expected = with_errors(0, 0)
        actual[7], expected[7] = values[first], values[second]
        if first == second:
            assert_close(actual, expected, **options)
        else:
            assert "element: 7 (1 of 10000)" in complaint(actual, expected, **options)


@pytest.fixture(scope="module")
def sums():
    """Eight terms summed in half in two orders, and exactly."""
    terms = np.random.default_rng(0).normal(0, 50, (8, 300, 256)).astype(np.float16)
    return sum(terms[::-1]), terms.sum(0, np.float64), sum(terms)


def test_the_ratio_rule_accepts_another_order_that_a_tolerance_refuses(sums):
    backwards, exact, forwards = sums
    assert_close(backwards, exact, baseline=forwards)
    assert "are outside" in complaint(backwards, exact)


def test_the_ratio_rule_finds_one_stale_row(sums):
    backwards, exact, forwards = sums
    stale = backwards.copy()
    stale[290] += 20
    text = complaint(stale, exact, baseline=forwards)
    assert text.startswith("256 of 76800")
    assert "row: 290 (1 of 300)" in text
    assert "over 10 times the baseline's" in text


@pytest.mark.parametrize(
    ("errors", "broken"),
    [
        ({0: 10}, []),
        ({0: 10.5}, ["maximum error"]),
        (dict.fromkeys(range(100), 2), []),
        (dict.fromkeys(range(100), 2.5), ["mean error", "RMS error"]),
        (dict.fromkeys(range(5), 10), ["RMS error"]),
    ],
)
def test_each_limit_of_the_ratio_rule(errors, broken):
    expected = np.full(100, 64.0)
    actual = expected + [errors.get(index, 0) for index in range(100)]
    if not broken:
        assert_close(actual, expected, baseline=expected + 1)
        return
    lines = complaint(actual, expected, baseline=expected + 1).splitlines()
    assert [line[6:].split(" is ")[0] for line in lines if "baseline" in line] == broken


def test_the_ratio_rule_counts_wrong_small_values():
    expected = np.float32([0, 0, 0, 64])
    baseline = np.float32([0, 0, 0, 65])
    assert_close(np.float32([0.01, 0.01, 0, 64]), expected, baseline=baseline)
    text = complaint(np.float32([0.01, 0.01, 0.01, 64]), expected, baseline=baseline)
    assert "count of wrong small values is 3" in text
    assert "element: 0..2" in text


def test_the_ratio_rule_with_nan_and_with_a_baseline_that_is_exact_or_overflows():
    ones = np.ones(4)
    assert_close(ones, ones, baseline=ones)
    assert "NaN: all of them" in complaint([1, np.nan, 1, 1], ones, baseline=ones + 1)
    assert "element: 2 " in complaint([1, 1, 1 + 1e-9, 1], ones, baseline=ones)
    assert "sets no limit" in complaint(ones, ones, baseline=ones * np.inf)


def test_the_whole_message():
    expected = np.ones((4, 64, 32), np.float16)
    actual = expected.copy()
    actual[2, 16:32, 8:] = 0
    actual[3, 40, 9] = np.nan
    actual[2, 17, 20] = -3
    text = complaint(actual, expected, axes=("rank", "row", "column"), tile=(16, 16))
    assert text.splitlines() == [
        "385 of 8192 elements (4.7%) are outside rtol=0.001, atol=0.001; at most 8 may be",
        "  rank: 2..3 (2 of 4)",
        "  row: 16..31, 40 (17 of 64)",
        "  column: 8..31 (24 of 32)",
        "  16 x 16 tile: [2, 1, 0], [2, 1, 1], [3, 2, 0] (3 of 32)",
        "  NaN: 1 of them",
        "  zero: 383 of them",
        "  at [3, 40, 9]: nan, expected 1.0",
        "  at [2, 17, 20]: -3.0, expected 1.0",
        "  at [2, 16, 8]: 0.0, expected 1.0",
        "  at [2, 16, 9]: 0.0, expected 1.0",
        "  at [2, 16, 10]: 0.0, expected 1.0",
    ]


@given(st.lists(st.booleans(), min_size=1, max_size=16).filter(lambda f: any(f) and not all(f)))
def test_the_ranges_name_exactly_the_wrong_elements(flags):
    line = complaint(flags, [False] * len(flags)).splitlines()[1]
    ends = [each.split("..") for each in line.split(": ")[1].split(" (")[0].split(", ")]
    named = [index for each in ends for index in range(int(each[0]), int(each[-1]) + 1)]
    assert named == [index for index, flag in enumerate(flags) if flag]


def test_scattered_errors_and_ragged_tiles_stay_short():
    lines = complaint(np.arange(1001) % 100 == 0, np.zeros(1001, bool), tile=(250,)).splitlines()
    assert lines[1] == "  element: 0, 100, 200, 300, 400, 500, 600, 700, ... (11 of 1001)"
    assert lines[2] == "  250 tile: all 5"


def test_shapes_are_never_broadcast():
    assert "shape (3, 1), but expected has (3,)" in complaint(np.ones((3, 1)), np.ones(3))


@pytest.mark.parametrize("options", [{}, {"exact": True}, {"rtol": 0.1}], ids=str)
def test_scalars_empty_arrays_and_views(options):
    matrix = np.arange(12.0).reshape(3, 4)
    assert_close(matrix.T, matrix.T.copy(), **options)
    assert_close(matrix[:0], matrix[:0], **options)
    assert_close(1.5, 1.5, **options)
    assert "at []: 1.5, expected 2.5" in complaint(1.5, 2.5, **options)
    assert "row: 1..3" in complaint(matrix.T, matrix.T[[0, 0, 0, 0]], **options)


def test_a_tensor_of_another_library():
    class Tensor:
        def __init__(self, array, requires_grad=True):
            self.array, self.requires_grad = array, requires_grad

        def detach(self):
            return Tensor(self.array, requires_grad=False)

        def __dlpack__(self, **options):
            assert not self.requires_grad
            return self.array.__dlpack__(**options)

    assert_close(Tensor(np.float16([1, 2])), Tensor(np.float32([1.001, 2])))
    assert "element: 1 " in complaint(Tensor(np.float16([1, 3])), [1, 2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exact": True, "rtol": 0}, "only one of"),
        ({"baseline": [1, 2], "outliers": 0.1}, "only one of"),
        ({"baseline": [1]}, r"baseline has shape \(1,\)"),
        ({"rtol": -1}, "rtol must be 0 or more"),
        ({"atol": np.nan}, "atol must be 0 or more"),
        ({"outliers": 5}, "a fraction from 0 to 1"),
        ({"axes": "x"}, "axes must be a tuple of 1 names"),
        ({"tile": 4}, "tile must be a tuple"),
        ({"tile": (0,)}, "a tile's size"),
        ({"expected": None}, "expected must be an array of real numbers"),
        ({"expected": [[1], [1, 2]]}, "expected must be an array of real numbers"),
    ],
)
def test_a_bad_argument_is_no_mismatch(options, message):
    with pytest.raises(ValueError, match=message) as failure:
        assert_close([1, 2], **{"expected": [1, 2], **options})
    assert not isinstance(failure.value, AssertionError)


def test_a_large_array_is_not_widened_whole():
    values = np.ones(1 << 22, np.float16)
    tracemalloc.start()
    assert_close(values, values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * values.nbytes


def test_a_mismatch_in_a_rank_is_shown_at_the_users_line():
    def job():
        assert_close([1, 2], [1, 3])

    found = error(job)
    assert (found.rule, lines_of(found)) == ("rank-failed", ["assert_close([1, 2], [1, 3])"])
    assert "at [1]: 2, expected 3" in found.message


@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_a_tolerance_sees_small_differences_between_large_integers(dtype):
    limits = np.iinfo(dtype)
    large = np.array([limits.max, 2**60], dtype)
    assert_close(large, large - 2, atol=2, rtol=0)
    for other in (large - 3, np.array([limits.min, 2**60], dtype)):
        with pytest.raises(AssertionError, match="outside rtol=0, atol=2"):
            assert_close(large, other, atol=2, rtol=0)
