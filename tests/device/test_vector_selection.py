"""The compare register, and the forms of Compare and Select that take a scalar anywhere."""

import numpy as np
import pytest

from hcclsim import asc, reg
from hcclsim.asc import CMPMODE, SELMODE
from support import drain, ub
from support.kernels import CHIPS, in_ub, on, twins

RANDOM = np.random.default_rng(3)
A, B = RANDOM.integers(-3, 4, (2, 128)).astype(np.float32)
BITS = RANDOM.integers(0, 256, 32, np.uint8)
CHOSEN = np.unpackbits(BITS, bitorder="little")[:128].astype(bool)
BINARY = asc.BinaryRepeatParams()
RELATIONS = {
    "LT": np.less,
    "LE": np.less_equal,
    "GT": np.greater,
    "GE": np.greater_equal,
    "EQ": np.equal,
    "NE": np.not_equal,
}


def unpacked(data):
    return np.unpackbits(data, bitorder="little").astype(bool)


@pytest.mark.parametrize("chip", CHIPS)
def test_compare_writes_only_its_lanes_of_the_register(chip):
    def body(bits, a, b):
        asc.set_cmp_mask(bits)
        asc.compare(a, b, CMPMODE.LT, 40, BINARY)
        asc.get_cmp_mask(bits[16])

    bits, *_ = on(chip, lambda: in_ub(body, BITS, A, B))
    np.testing.assert_array_equal(unpacked(bits[16:]), np.r_[(A < B)[:40], CHOSEN[40:]])


@pytest.mark.parametrize("chip", CHIPS)
def test_select_takes_bits_a_scalar_or_an_address_from_the_register(chip):
    def body(out, a, b, bits, address):
        asc.duplicate(address, bits.get_phy_addr(), 8)
        asc.set_vector_mask(64)
        asc.set_cmp_mask(bits)
        asc.select(out, a, b, 2, BINARY, sel_mode=SELMODE.VSEL_CMPMASK_SPR)
        asc.set_cmp_mask(b)
        asc.select(out[128], bits, a, 2, BINARY)
        asc.set_cmp_mask(address)
        asc.select(out[256], a, b, 2, BINARY, sel_mode=SELMODE.VSEL_TENSOR_TENSOR_MODE)

    arrays = np.zeros((3, 128), np.float32), A, B + 9, BITS, np.zeros(8, np.uint32)
    out, *_ = on(chip, lambda: in_ub(body, *arrays))
    masks, others = [np.tile(CHOSEN[:64], 2), CHOSEN, CHOSEN], [B, np.full(128, B[0]), B]
    np.testing.assert_array_equal(out, np.where(masks, A, np.add(others, 9)))


@twins("uninitialised-data", "that a Select overwrote", chips=["A3"])
def test_a_select_with_a_scalar_overwrites_the_register(x, y, faulty):
    u, bits = ub(asc.float32, 64), ub(asc.uint8, 32, 256)
    asc.duplicate(u, 1.0, 64)
    asc.compares(bits, u, 0.0, CMPMODE.GT, 64)
    asc.compare(u, u, CMPMODE.EQ, 64, BINARY)
    if faulty:
        asc.select(u, bits, u, 0.0, SELMODE.VSEL_TENSOR_SCALAR_MODE, 64)
    asc.select(u, u, u, 1, BINARY, sel_mode=SELMODE.VSEL_CMPMASK_SPR)
    drain()
    asc.data_copy(y, u, 64)  # reported


@twins("uninitialised-data", "last 8 KiB of UB", chips=["A3"])
def test_select_uses_the_end_of_ub(x, y, faulty):
    u, kept = ub(asc.float32, 128), ub(asc.float32, 8, (184 if faulty else 183) * 1024)
    asc.duplicate(u, 1.0, 128)
    asc.duplicate(kept, 1.0, 8)
    asc.select(u, u[64].reinterpret_cast(asc.uint8), u, 0.0, SELMODE.VSEL_TENSOR_SCALAR_MODE, 64)
    drain()
    asc.data_copy(y, kept, 8)  # reported


def test_on_the_a3_compare_ignores_the_mask_register_and_select_always_sets_it():
    def body(out, bits, a, b):
        asc.set_mask_count()
        asc.set_vector_mask(0, 3)
        asc.compare(bits, a, b, CMPMODE.LT, 0, 2, BINARY, is_set_mask=False)
        asc.set_mask_norm()
        asc.select(out, bits, a, b, SELMODE(2), 64, 2, BINARY, is_set_mask=False)

    out, *_ = on("A3", lambda: in_ub(body, np.zeros_like(A), BITS, A, B))
    np.testing.assert_array_equal(out, np.minimum(A, B))


def test_on_the_950_compare_has_counter_mode():
    def body(bits, a, b):
        asc.set_mask_count()
        asc.compare(bits, a, b, CMPMODE.GE, [70, 0], 1, BINARY)
        asc.set_mask_norm()

    bits, *_ = in_ub(body, BITS, A, B)
    np.testing.assert_array_equal(unpacked(bits[:16]), np.pad((A >= B)[:70], (0, 58)))


@pytest.mark.parametrize(("chip", "differs"), [("A3", False), ("950", True)])
def test_whether_nan_is_unequal(chip, differs):
    def body(bits, a):
        asc.compares(bits, a, 1.0, CMPMODE.NE, 64)

    bits, _ = on(chip, lambda: in_ub(body, BITS, np.full(64, np.nan, np.float32)))
    assert set(unpacked(bits[:8])) == {differs}


@pytest.mark.parametrize("name", RELATIONS)
def test_compares_takes_its_scalar_anywhere(name):
    def body(bits, a):
        asc.compares(bits, 1.0, a, CMPMODE[name], 128)
        asc.compares(bits[32], a, a[7], CMPMODE[name], 64, 2, asc.UnaryRepeatParams())
        asc.compares(bits[64], a[7], a, CMPMODE[name], 128, config=asc.BinaryConfig(0))

    bits, _ = in_ub(body, np.zeros((3, 32), np.uint8), A)
    expected = [RELATIONS[name](*pair) for pair in [(1, A), (A, A[7]), (A[7], A)]]
    np.testing.assert_array_equal(unpacked(bits[:, :16]), np.concatenate(expected))


def test_select_takes_its_scalar_anywhere():
    def body(out, bits, a):
        mode = SELMODE.VSEL_TENSOR_SCALAR_MODE
        asc.select(out, bits, 9.0, a, mode, 128)
        asc.select(out[128], bits, a, a[7], mode, 64, 2, BINARY, config=asc.BinaryConfig(1))
        asc.select(out[256], bits, a[7], a, mode, 128, config=asc.BinaryConfig(0))

    out, *_ = in_ub(body, np.zeros((3, 128), np.float32), BITS, A)
    expected = [np.where(CHOSEN, *pair) for pair in [(9, A), (A, A[7]), (A[7], A)]]
    np.testing.assert_array_equal(out, expected)


def test_the_c_api_compares_and_selects():
    steps = 1, 1, 1, 8, 8, 8

    def body(out, bits, a, b):
        for at, name in enumerate(map(str.lower, RELATIONS)):
            getattr(reg, f"asc_{name}")(bits[64 * at], a, b, 2, *steps)
            getattr(reg, f"asc_{name}_scalar")(bits[64 * at + 32], a, 1.0, 2, 1, 1, 8, 8)
        reg.asc_gt_sync(a, b, 1, *steps)
        reg.asc_select(out, a, b, 64)

    arrays = np.zeros(64, np.float32), np.zeros((12, 32), np.uint8), A, B
    out, bits, *_ = on("A3", lambda: in_ub(body, *arrays))
    expected = [holds(A, other) for holds in RELATIONS.values() for other in (B, 1)]
    np.testing.assert_array_equal(unpacked(bits[:, :16]), np.concatenate(expected))
    np.testing.assert_array_equal(out, np.maximum(A, B)[:64])
