"""The activations and mathematics, against Python's own functions and the vendor's examples."""

import math

import ml_dtypes
import numpy as np
import pytest

from hcclsim import asc, host
from support import ub
from support.buffers import allocate, in_buffers, ones
from support.kernels import CHIPS, launch, on, refusal, twins


def gelu(x):
    return 0.5 * x * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def digamma(x):
    return (math.lgamma(x + 1e-6) - math.lgamma(x - 1e-6)) / 2e-6


# For each call, its reference and the ends of its inputs.
UNARY = {
    "sigmoid": (lambda x: 1 / (1 + math.exp(-x)), -8, 8),
    "silu": (lambda x: x / (1 + math.exp(-x)), -8, 8),
    "gelu": (gelu, -3, 6),
    "faster_gelu": (lambda x: x / (1 + math.exp(-1.702 * x)), -4, 4),
    **{
        name: (getattr(math, name), -9, 9)
        for name in ["sin", "cos", "tan", "atan", "sinh", "cosh", "asinh"]
    },
    **{
        name: (getattr(math, name), -5, 7)
        for name in ["tanh", "erf", "erfc", "floor", "ceil", "trunc"]
    },
    **{name: (getattr(math, name), -0.98, 0.98) for name in ("asin", "acos", "atanh")},
    **{name: (getattr(math, name), 1, 900) for name in ("acosh", "log", "log2", "log10")},
    "lgamma": (math.lgamma, -4.3, 30),
    "digamma": (digamma, -4.3, 30),
    "round": (round, -7.75, 8),
    "frac": (lambda x: math.modf(x)[0], -9, 9),
    "sign": (lambda x: (x > 0) - (x < 0), -31, 32),
}


def result(name, *sources, dtype=None, **keywords):
    """Of a call on arrays and scalars, with a count."""
    arrays = [each for each in sources if isinstance(each, np.ndarray)]

    def body(dst, *tensors):
        rest = iter(tensors)
        given = [next(rest) if isinstance(each, np.ndarray) else each for each in sources]
        getattr(asc, name)(dst, *given, count=arrays[0].size, **keywords)

    return in_buffers(body, np.zeros_like(arrays[0], dtype), *arrays)[0]


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 3e-6), (np.float16, 8e-3)])
def test_functions_of_one_source(chip, dtype, tolerance):
    inputs = {name: np.linspace(*ends, 64).astype(dtype) for name, (_, *ends) in UNARY.items()}
    found = on(chip, lambda: {name: result(name, x) for name, x in inputs.items()})
    for name, x in inputs.items():
        expected = np.array([UNARY[name][0](each) for each in x.tolist()]).astype(dtype)
        np.testing.assert_allclose(found[name], expected, tolerance, 2e-7, err_msg=name)


def test_halves_are_rounded_at_each_step_as_in_the_vendors_examples():
    x = np.resize(np.float16([-2.56, -2.395, -2.23, -2.066, -1.9, -1.735, -1.571, -1.406]), 16)
    printed = [-0.01295471, -0.01953125, -0.02836609, -0.03991699, -0.05453491, -0.07196045]
    steps = result("gelu", x)[:6].view(np.int16) - np.float16(printed).view(np.int16)
    assert abs(steps).max() <= 2  # The exact function is 4 steps from the first.
    exact = np.float16([gelu(each) for each in x.tolist()])
    assert result("gelu", x, high_precision=True).tolist() == exact.tolist()

    x = np.resize(np.float16([-1.83887, -3.60742, 3.12891, -0.620605, 2.0625, -2.77344]), 16)
    printed = [-0.0769653, -0.00775528, 3.11328, -0.160034, 2.00195, -0.0244446]
    assert result("faster_gelu", x)[:6].tolist() == np.float16(printed).tolist()

    x = np.resize(np.float16([-1.251, 1.074, -6.137, 0.0841, 5.633, 0]), 16)
    printed = [-0.1411, 0.916, 0, 0.0486, 5.633, 0]
    np.testing.assert_allclose(result("faster_gelu_v2", x)[:6], printed, 2e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_functions_of_several_sources(dtype):
    a, b = np.linspace(0.5, 4, 32).astype(dtype), np.linspace(-3, 2.2, 32).astype(dtype)
    x, y = a.astype(float), b.astype(float)
    cases = [
        (result("swish", b, scalar_value=1.5), y / (1 + np.exp(-1.5 * y))),
        (result("swiglu", a, b, 2.0), x * y / (1 + np.exp(-2 * y))),
        (result("geglu", a, b), x * [gelu(each) for each in y]),
        (result("reglu", a, b), np.where(y > 0, x * y, 0)),
        (result("power", a, b), x**y),
        (result("power", b, 3), y**3),
        (result("power", 2, b), 2**y),
        (result("fmod", b, a), np.fmod(y, x)),
        (result("hypot", a, b), np.sqrt(x * x + y * y)),
        (result("fma", a, b, a), x * y + x),
        (result("clamp_max", b, 1), np.where(y > 1, 1, y)),
        (result("clamp_min", b, -1), np.where(y < -1, -1, y)),
        (result("clamp", b, -1, a), np.clip(y, -1, x)),
        (result("exp", b, taylor_expand_level=12), np.exp(y)),
        (result("exp", b, taylor_expand_level=1), np.exp(np.floor(y)) * (1 + y % 1)),
    ]
    for at, (found, expected) in enumerate(cases):
        np.testing.assert_allclose(found, expected, 5 * np.finfo(dtype).eps, 1e-6, err_msg=str(at))


def test_special_values():
    def of(name, *values, **keywords):
        found = result(name, np.resize(np.float32(values), 8), **keywords)
        return found[: len(values)].tolist()

    inf = math.inf
    assert of("sigmoid", -inf, inf, -200) == [0, 1, 0]
    assert of("gelu", -1e4, 1e4) == [0, 1e4]
    assert of("erf", -inf, 0, inf) == [-1, 0, 1]
    assert of("erfc", -inf, 0, inf) == [2, 1, 0]
    assert of("lgamma", 0, -3, 1, 2, -inf) == [inf, inf, 0, 0, inf]
    assert of("digamma", 0, inf) == [-inf, inf]
    assert of("sign", math.nan) == [0]
    assert of("round", 0.5, 1.5, -2.5) == [0, 2, -2]
    assert of("tanh", 1e-9, inf) == [0, 1]
    accurate = asc.TanhConfig(asc.TanhAlgo.SUBSECTION_COMPENSATION)
    assert of("tanh", 1e-9, config=accurate) == [np.float32(1e-9)]
    any_angle = asc.SinConfig(asc.SinAlgo.RADIAN_REDUCTION)
    assert of("sin", 1e6, config=any_angle) == [np.float32(math.sin(1e6))]
    exact = asc.FmodConfig(asc.FmodAlgo.ITERATION_COMPENSATION)
    large, three = np.full(8, 2.0**40, np.float32), np.full(8, 3, np.float32)
    assert result("fmod", large, three, config=exact)[0] == 2**40 % 3


def test_integers_and_truth_values():
    base, exponent = np.int32([2, -3, 7, 1, -1, -1, 5, 0]), np.int32([10, 3, 0, -4, -3, -2, -1, 2])
    assert result("power", base, exponent).tolist() == [1024, -27, 1, 1, -1, 1, 0, 0]
    a, b = np.arange(-16, 16, dtype=np.int16), np.arange(32, dtype=np.int16) % 3
    assert result("xor", a, b).tolist() == result("bitwise_xor", a, b).tolist() == (a ^ b).tolist()
    for name, sources, expected in [
        ("logical_and", (a, b), (a != 0) & (b != 0)),
        ("logical_or", (a, b), (a != 0) | (b != 0)),
        ("logical_xor", (a, b), (a != 0) != (b != 0)),
        ("logical_not", (b,), b == 0),
        ("logical_ands", (b, 5), b != 0),
        ("logical_ors", (0, b), b != 0),
        ("logical_ors", (a, b), a != 0),  # The scalar is b[0], which is 0.
    ]:
        assert result(name, *sources, dtype=bool).tolist() == expected.tolist(), name
    assert result("where", a, -1, b > 0).tolist() == np.where(b > 0, a, -1).tolist()
    x = np.resize(np.array([1, np.inf, np.nan, -np.inf], ml_dtypes.bfloat16), 32)
    assert result("is_finite", x)[:4].tolist() == [1, 0, 0, 0]
    assert result("is_inf", x.astype(np.float32), dtype=bool)[:4].tolist() == [0, 1, 0, 1]
    assert result("is_nan", x.astype(np.float16))[:4].tolist() == [0, 0, 1, 0]


def test_a_count_leaves_the_rest_and_without_one_all_is_done():
    def body(some, every, x, scratch):
        asc.tanh(some, x, scratch, 5)
        asc.tanh(every, x)
        asc.duplicate(scratch.reinterpret_cast(asc.float32), 0.0, 64)

    x = np.linspace(1, 2, 16, dtype=np.float32)
    some, every, _, _ = in_buffers(body, np.zeros_like(x), np.zeros_like(x), x, np.zeros(256, "u1"))
    np.testing.assert_allclose(every, np.tanh(x), 1e-6)
    assert some.tolist() == [*every[:5], *[0] * 11]


@twins("scratch-too-small", "Erf needs 384 bytes", chips=["A3"])
def test_scratch_must_hold_one_pass(x, y, faulty):
    pipe, dst, src = ones()
    asc.erf(dst, src, allocate(pipe, asc.uint8, 352 if faulty else 384), 64)  # reported


@twins("scratch-too-small", "Lgamma needs 256 bytes")
def test_the_950_needs_scratch_for_few_calls(x, y, faulty):
    pipe, dst, src = ones()
    scratch = allocate(pipe, asc.uint8, 224 if faulty else 256)
    asc.erf(dst, src, scratch, 64)
    asc.lgamma(dst, src, scratch, 64)  # reported


@twins("scratch-too-small", "above the TPipe's buffers", chips=["A3"])
def test_without_a_scratch_tensor_some_ub_must_be_left(x, y, faulty):
    pipe, dst, src = ones()
    allocate(pipe, asc.uint8, host.get_ascendc_platform().ub_size - 512 - (0 if faulty else 8192))
    asc.lgamma(dst, src, 64)  # reported


@twins("uninitialised-data", "what Sigmoid left in its scratch", chips=CHIPS)
def test_scratch_is_spoilt(x, y, faulty):
    _, dst, src, other = ones(3)
    asc.sigmoid(dst, src, other.reinterpret_cast(asc.uint8))
    (other if faulty else src).get_value(63)  # reported


@twins("uninitialised-data", "isReuseSource", chips=CHIPS)
def test_a_reused_source_is_spoilt(x, y, faulty):
    _, dst, src = ones()
    asc.sin(dst, src, is_reuse_source=faulty)
    asc.tanh(dst, dst, is_reuse_source=True)  # Here it is reserved.
    dst.get_value(0)
    src.get_value(0)  # reported


@twins("uninitialised-data", "Acos for inputs outside -1 to 1")
def test_results_outside_the_domain_may_not_be_used(x, y, faulty):
    _, dst, src = ones()
    asc.duplicate(src, 1.5, 8)
    asc.acos(dst, src)
    dst.get_value(7 if faulty else 8)  # reported


@twins("uninitialised-data", "uninitialised local memory")
def test_where_passes_on_only_the_poison_that_it_chooses(x, y, faulty):
    pipe, dst, src = ones()
    unset, condition = allocate(pipe, asc.float32, 64), allocate(pipe, asc.bool_, 64)
    asc.is_finite(condition, src, 64)
    asc.where(dst, *((unset, src) if faulty else (src, unset)), condition, 64)
    dst.get_value(0)  # reported


@twins("operands-overlap", "before it has finished reading", chips=["A3"])
def test_silu_fails_in_place_but_sigmoid_works(x, y, faulty):
    _, dst, src = ones()
    asc.sigmoid(src, src, 64)
    asc.silu(src if faulty else dst, src, 64)  # reported


@twins("operands-overlap", "the vendor forbids", chips=["A3"], severity="warning")
def test_power_in_place_is_doubtful(x, y, faulty):
    _, dst, src = ones()
    asc.power(src if faulty else dst, src, 2.0)  # reported


@twins("operands-overlap", "in part", chips=CHIPS)
def test_operands_may_not_overlap_in_part(x, y, faulty):
    _, both = ones(1)
    asc.tanh(both[24 if faulty else 32], both, 32)  # reported


@twins("operands-overlap", "scratch overlaps", chips=CHIPS)
def test_scratch_may_not_overlap_an_operand(x, y, faulty):
    _, dst, src, other = ones(3)
    asc.gelu(dst, src, (dst if faulty else other).reinterpret_cast(asc.uint8), 8)  # reported


@twins("bad-vector-params", "sources of 64 and 96", severity="warning")
def test_without_a_count_the_sources_are_of_one_size(x, y, faulty):
    _, dst, a, b = ones(3, 96)
    a.set_size(64)
    b.set_size(96 if faulty else 64)
    asc.fmod(dst, a, b)  # reported


def test_what_a_chip_lacks_is_refused():
    def messages():
        calls = [
            lambda x: asc.hypot(x, x, x),
            lambda x: asc.cos(x, x, config=asc.CosConfig(asc.CosAlgo.RADIAN_REDUCTION)),
            lambda x: asc.sign(*[x.reinterpret_cast(asc.int64)] * 2),
        ]
        return [launch(lambda: call(ub(asc.float32, 64)))[0].message for call in calls]  # noqa: B023

    lacking = "Hypot", "Cos with a config", "Sign of int64"
    assert on("A3", messages) == [f"the A3 does not support {each}" for each in lacking]
    x = asc.float32, 64
    assert "mixes" in refusal(lambda *_: asc.sin(ub(asc.half, 64, 256), ub(*x)))
    assert "gives bool" in refusal(lambda *_: asc.logical_not(ub(*x, 256), ub(*x), 64))


def test_the_hosts_sizes():
    def sizes():
        platform = host.get_ascendc_platform()
        return [
            host.get_sigmoid_max_min_tmp_size((8, 128), 2),
            host.get_sin_max_min_tmp_size((1024,), 4, True),
            host.get_exp_max_min_tmp_size((1024,), 2),
            host.get_gelu_max_min_tmp_size((1024,), 2),
            host.get_tanh_tmp_buffer_factor_size(2),
            host.get_silu_tmp_size((1024,), 2),
            host.get_power_max_min_tmp_size((1024,), (1,), False, 2),
            host.get_lgamma_max_min_tmp_size((1024,), 2),
            host.get_round_max_min_tmp_size(platform, (1024,), 2),
        ]

    common = [(2048, 256), (8192, 512), (16384, 1024), (12288, 768), (4, 0), (0, 0)]
    assert on("A3", sizes) == [*common, (28928, 2048), (53248, 6656), (2048, 256)]
    assert on("950", sizes) == [*common, (12288, 12288), (4096, 4096), (0, 0)]


@pytest.mark.parametrize("chip", CHIPS)
def test_the_hosts_minimum_is_always_enough(chip):
    def body():
        pipe = asc.TPipe()
        scratch = allocate(pipe, asc.uint8, 16384)
        for dtype in asc.half, asc.float32:
            dst, src = allocate(pipe, dtype, 512), allocate(pipe, dtype, 512)
            asc.duplicate(src, 1.0, 512)
            for name in sorted(UNARY.keys() - {"silu", "log", "log10", "round", "faster_gelu"}):
                sizes = getattr(host, f"get_{name}_max_min_tmp_size")((512,), dtype.sizeof())
                scratch.set_size(sizes[1])
                getattr(asc, name)(dst, src, scratch, 512)

    assert not on(chip, lambda: launch(body))
