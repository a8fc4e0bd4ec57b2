"""The compiler's own vector instructions, such as vadd, do what their names say.

They exist only in C++, so they are called here through their rows.
"""

import operator
import re
from decimal import (
    ROUND_CEILING,
    ROUND_DOWN,
    ROUND_FLOOR,
    ROUND_HALF_EVEN,
    ROUND_HALF_UP,
    Decimal,
)

import ml_dtypes
import numpy as np
import pytest

from hcclsim._device.isa import c_rows  # noqa: F401 - it completes the table
from hcclsim._device.isa.table.instruction import TABLE
from support import drain
from support.kernels import in_ub

pytestmark = pytest.mark.hcclsim(chip="A3", strict=True)

D, A, B = np.random.default_rng(0).choice(np.float32([-4, -2, -1, 1, 2, 4, 16]), (3, 64))
I, J = np.random.default_rng(1).integers(-99, 99, (2, 128), np.int16)  # noqa: E741
# One repeat, and then the block strides and repeat strides of operands without gaps.
UNARY, BINARY = (1, 1, 1, 8, 8), (1, 1, 1, 1, 8, 8, 8)


def result(name, dst, *sources, then=()):
    """`dst` after the instruction has been given these arrays, and then those numbers."""
    return in_ub(lambda *tensors: TABLE[name](*tensors, *then), dst, *sources)[0]


def test_two_sources():
    expected = {
        "vadd": A + B,
        "vsub": A - B,
        "vmul": A * B,
        "vdiv": A / B,
        "vmax": np.maximum(A, B),
        "vmin": np.minimum(A, B),
        "vaddrelu": np.maximum(A + B, 0),
        "vsubrelu": np.maximum(A - B, 0),
        "vmla": A * B + D,
        "vmadd": A * D + B,
        "vmaddrelu": np.maximum(A * D + B, 0),
    }
    for name, wanted in expected.items():
        np.testing.assert_array_equal(result(name, D, A, B, then=BINARY), wanted, name)


def test_a_source_and_a_scalar():
    expected = {
        "vadds": A + 3,
        "vmuls": A * 3,
        "vmaxs": np.maximum(A, 3),
        "vmins": np.minimum(A, 3),
        "vlrelu": np.where(A > 0, A, A * 3),
        "vaxpy": A * 3 + D,
    }
    for name, wanted in expected.items():
        np.testing.assert_array_equal(result(name, D, A, then=(3.0, *UNARY)), wanted, name)


def test_one_source():
    cases = {
        "vexp": (A, np.exp),
        "vln": (abs(A), np.log),
        "vsqrt": (abs(A), np.sqrt),
        "vrsqrt": (abs(A), lambda x: x**-0.5),
        "vrec": (A, np.reciprocal),
        "vabs": (A, abs),
        "vrelu": (A, lambda x: np.maximum(x, 0)),
    }
    for name, (source, function) in cases.items():
        given = result(name, D, source, then=UNARY)
        np.testing.assert_allclose(given, function(source), rtol=1e-6, err_msg=name)


def test_bits():
    np.testing.assert_array_equal(result("vand", I, I, J, then=BINARY), I & J)
    np.testing.assert_array_equal(result("vor", I, I, J, then=BINARY), I | J)
    np.testing.assert_array_equal(result("vnot", I, J, then=UNARY), ~J)
    np.testing.assert_array_equal(result("vshl", I, J, then=(3, *UNARY)), J << 3)


@pytest.mark.parametrize("relation", ["lt", "gt", "eq", "le", "ge", "ne"])
def test_comparisons(relation):
    holds, empty = getattr(operator, relation), np.zeros(8, np.uint8)

    def compare_and_select(d, a, b):
        TABLE[f"vcmp_{relation}"](a, b, *BINARY)
        drain()
        TABLE["vsel"](d, d, a, *BINARY)

    def flags(bits):
        return np.unpackbits(bits, bitorder="little")

    of_tensors = result(f"vcmpv_{relation}", empty, A, B, then=BINARY)
    of_a_scalar = result(f"vcmpvs_{relation}", empty, A, then=(2.0, *UNARY))
    selected = in_ub(compare_and_select, D + 100, A, B)[0]
    np.testing.assert_array_equal(flags(of_tensors), holds(A, B))
    np.testing.assert_array_equal(flags(of_a_scalar), holds(A, 2))
    np.testing.assert_array_equal(selected, np.where(holds(A, B), D + 100, A))


TYPES = {
    **{f"s{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    "u8": np.dtype("u1"),
    "f16": np.dtype("f2"),
    "f32": np.dtype("f4"),
    "bf16": np.dtype(ml_dtypes.bfloat16),
}
ROUNDINGS = {
    "": ROUND_HALF_EVEN,
    "r": ROUND_HALF_EVEN,
    "f": ROUND_FLOOR,
    "c": ROUND_CEILING,
    "a": ROUND_HALF_UP,
    "z": ROUND_DOWN,
}
CONVERSION = re.compile(f"vconv_({'|'.join(TYPES)})2({'|'.join(TYPES)})([rfcaz]?)")
SIGNIFICAND_BITS = {"bf16": 8, "f16": 11, "f32": 24}


def conversion_case(source, target, letter):
    """Inputs that each way of rounding treats differently, and their results."""
    start, step = 0, 1  # Near `start`, the target's values are `step` apart.
    fractions = [0.25, 0.5, 0.75, 1.5]
    exact_bits = SIGNIFICAND_BITS.get(source, 8 * TYPES[source].itemsize - 1)
    if SIGNIFICAND_BITS.get(target, 99) < exact_bits:
        start, step = 2 ** (SIGNIFICAND_BITS[target] + 1), 4
    elif source not in SIGNIFICAND_BITS or (target in SIGNIFICAND_BITS and source != target):
        fractions = [1, 2, 3, 100]  # Nothing is rounded.
    signs = [1] if "u8" in (source, target) else [1, -1]
    inputs = [sign * (start + each * step) for sign in signs for each in fractions]
    rounded = [int(Decimal(each / step).to_integral(ROUNDINGS[letter])) * step for each in inputs]
    return np.array(inputs).astype(TYPES[source]), np.array(rounded).astype(TYPES[target])


def test_conversions_are_named_by_types_and_rounding():
    names = [found for name in list(TABLE) if (found := CONVERSION.fullmatch(name))]
    assert len(names) > 70
    for name in names:
        inputs, expected = conversion_case(*name.groups())
        lanes = 256 // max(inputs.itemsize, expected.itemsize)
        inputs, expected = np.resize(inputs, lanes), np.resize(expected, lanes)
        given = result(name[0], np.zeros_like(expected), inputs, then=UNARY)
        assert given.tolist() == expected.tolist(), name[0]
