"""The mask register: its two modes, and what calls leave in it."""

import numpy as np
import pytest

from hcclsim import asc, reg
from support import drain, ub
from support.cpp import load, needs_compiler
from support.kernels import CHIPS, in_ub, on, twins

X = np.arange(1, 513, dtype=np.float32)
ZEROS = np.zeros_like(X)
UNARY = asc.UnaryRepeatParams()


def add_one(dst, src, repeats=1, params=UNARY):
    asc.adds(dst, src, 1.0, asc.MASK_PLACEHOLDER, repeats, params, is_set_mask=False)


def written(chip, body):
    """The indices of dst that a body writes."""
    return np.flatnonzero(on(chip, lambda: in_ub(body, ZEROS, X))[0]).tolist()


@pytest.mark.parametrize("chip", CHIPS)
def test_one_call_follows_the_register_as_it_changes(chip):
    def body(dst, src):
        for at, mask in enumerate([(3,), (0, 0b1010), (3,), None, (0,)]):
            asc.set_vector_mask(*mask, dtype=asc.float32) if mask else asc.reset_mask()
            add_one(dst[64 * at], src)

    assert written(chip, body) == [0, 1, 2, 65, 67, 128, 129, 130, *range(192, 256)]


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("count", [5, 64, 150])
@pytest.mark.parametrize("strides", [(1, 1, 8, 8), (2, 1, 16, 8), (1, 2, 9, 0)])
def test_counter_mode_takes_its_repeats_from_the_count(chip, count, strides):
    def body(dst, src):
        asc.set_mask_count()
        asc.set_vector_mask(count, asc.float32, asc.MaskMode.COUNTER)
        add_one(dst, src, 200, asc.UnaryRepeatParams(*strides))
        asc.set_mask_norm()

    repeat, lane = np.divmod(np.arange(count), 64)
    dst, src = (
        8 * (repeat * strides[2 + at] + lane // 8 * strides[at]) + lane % 8 for at in (0, 1)
    )
    expected = ZEROS.copy()
    expected[dst] = X[src] + 1
    np.testing.assert_array_equal(on(chip, lambda: in_ub(body, ZEROS, X))[0], expected)


def test_counter_mode_accumulates_into_one_repeat():
    def body(total, src):
        asc.set_mask_count()
        asc.add(total, src, total, [150, 0], 1, asc.BinaryRepeatParams(1, 1, 1, 0, 8, 0))
        asc.set_mask_norm()

    expected = np.pad(X[:150], (0, 42)).reshape(3, 64).sum(0)
    np.testing.assert_array_equal(in_ub(body, ZEROS, X)[0][:64], expected)


@pytest.mark.parametrize(
    ("chip", "earlier", "lanes"),
    [
        ("A3", (7, 1, UNARY), 7),
        ("A3", ([0b11111, 0], 1, UNARY), 5),
        ("A3", (7,), 64),
        ("950", (7, 1, UNARY), 2),
        ("950", ([0b11111, 0], 1, UNARY), 5),
        ("950", (7,), 2),
    ],
)
def test_what_a_call_leaves_in_the_register(chip, earlier, lanes):
    def body(dst, src):
        asc.set_vector_mask(2)
        asc.abs(src, src, *earlier)
        add_one(dst, src)

    assert written(chip, body) == list(range(lanes))


@pytest.mark.parametrize(("chip", "elements"), [("A3", 100), ("950", 1)])
def test_only_the_950_uses_a_count_despite_is_set_mask(chip, elements):
    def body(dst, src):
        asc.set_mask_count()
        asc.set_vector_mask(0, 100)
        asc.adds(dst, src, 1.0, 1, is_set_mask=False)
        asc.set_mask_norm()

    assert written(chip, body) == list(range(elements))


def test_the_c_api_has_counter_mode():
    def body(dst, src):
        reg.asc_set_mask_count()
        reg.asc_set_vector_mask(0, 70)
        reg.asc_abs(dst, src, 1, 1, 1, 8, 8)
        reg.asc_set_mask_norm()

    assert written("A3", body) == list(range(70))


@twins("counter-mode-left-on", "set_mask_norm", chips=CHIPS, severity="warning")
def test_counter_mode_must_be_ended(x, y, faulty):
    asc.set_mask_count()  # reported
    if not faulty:
        asc.set_mask_norm()


@twins("wrong-mask-mode", "written as bits", chips=["A3"])
def test_a_mask_of_lanes_is_no_count(x, y, faulty):
    asc.set_mask_count()
    asc.duplicate(ub(asc.float32, 64), 1.0, 16 if faulty else [16, 0], 1)  # reported
    asc.set_mask_norm()


@twins("bad-vector-params", "only 64 lanes")
def test_a_length_beyond_one_repeat_needs_counter_mode(x, y, faulty):
    mode = asc.MaskMode.NORMAL if faulty else asc.MaskMode.COUNTER
    asc.set_vector_mask(100, asc.float32, mode)  # reported


@twins("uninitialised-data")
def test_counter_mode_carries_poison_through_strides(x, y, faulty):
    dst, src = ub(asc.float32, 128), ub(asc.float32, 256, 512)
    asc.duplicate(src, 1.0, 128 if faulty else 136)
    asc.set_mask_count()
    asc.abs(dst, src, [72, 0], 1, asc.UnaryRepeatParams(1, 1, 8, 16))
    asc.set_mask_norm()
    drain()
    asc.data_copy(y, dst, 72)  # reported


@needs_compiler
def test_masks_in_cpp(tmp_path):
    source = """
        __global__ __aicore__ void kernel(float* out) {
            auto u = ub<float>(0, 512);
            Duplicate(u, 0.0f, 512);
            SetVectorMask<float>(3);
            Adds<float, false>(u, u, 1.0f, MASK_PLACEHOLDER, 1, {});
            SetVectorMask<int8_t>(0, 0b110);
            Adds<float, false>(u[64], u[64], 1.0f, -1, 1, {});
            set_vector_mask(0, 1);
            Exp<float, false>(u[128], u[128], MASK_PLACEHOLDER_LIST, 1, {});
            SetMaskCount();
            SetVectorMask<float, MaskMode::COUNTER>(70);
            Adds<float, false>(u[192], u[192], 1.0f, 1);
            SetMaskNorm();
            set_mask_count(), set_mask_norm(), ResetMask();
            Duplicate<float, false>(u[448], 1.0f, MASK_PLACEHOLDER, 1, 1, 8);
            drain();
            DataCopy(gm(out), u, 512);
        }
        """

    def job():
        out = ZEROS.copy()
        assert not load(tmp_path, source)[1](out).diagnostics
        return np.flatnonzero(out).tolist()

    assert on("A3", job) == [0, 1, 2, 65, 66, 128, *range(192, 262), *range(448, 512)]
