"""The pure functions under the instructions."""

from functools import partial

import numpy as np
import pytest

from hcclsim._data import dtypes
from hcclsim._device.isa.numerics import arithmetic, bulk, conversion
from hcclsim._device.isa.numerics.arithmetic import ADD, MAX
from hcclsim._device.isa.numerics.control import Control
from hcclsim._device.isa.register import across, values
from hcclsim._device.isa.register.casts import Cast
from hcclsim._device.memory.spaces import Region

HALF = dtypes.float16


def cast(source, target, a, b, mask):
    row = Cast(source, target, conversion.Rounding.UP)
    return row.result(1, row.operand(1, a, mask), True, False)


FUNCTIONS = {
    "lanewise": lambda a, b, m: values.lanewise(partial(MAX, HALF), HALF.numpy, [a, b]),
    "select": lambda a, b, m: values.select(m, 2, a, b),
    "bits": lambda a, b, m: values.unpack_bits(values.pack_bits(m)),
    "duplicate": lambda a, b, m: values.repeated(values.sliced(a, 0, 4)),
    "sum": lambda a, b, m: across.reduce_groups(ADD, HALF, HALF, 32, Control(), a, m),
    "max": lambda a, b, m: across.extreme_and_index(MAX, dtypes.int32, Control(), a, m),
    "squeeze": lambda a, b, m: across.squeeze(2, a, m),
    "unsqueeze": lambda a, b, m: across.unsqueeze(dtypes.int16, m),
    "permute": lambda a, b, m: across.permute(2, a, b),
    "interleave": lambda a, b, m: across.interleave(4, a, b)[1],
    "deinterleave": lambda a, b, m: across.deinterleave(4, a, b)[1],
    "pack": lambda a, b, m: across.pack(4, True, a),
    "unpack": lambda a, b, m: across.unpack(dtypes.int8, dtypes.int16, True, a),
    "histogram": lambda a, b, m: across.histogram(np.less_equal, 0, a, b, m),
    "narrow": partial(cast, HALF, dtypes.int4),
    "widen": partial(cast, dtypes.int4, HALF),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_leading_axis_holds_independent_registers(name):
    rng = np.random.default_rng(0)
    operands = [
        Region(rng.integers(0, top, (3, 256), np.uint8), (rng.random((3, 256)) < 0.004).view("u1"))
        for top in (256, 256, 2)
    ]
    together = FUNCTIONS[name](*operands)
    for row in range(3):
        alone = FUNCTIONS[name](*(Region(data[row], poison[row]) for data, poison in operands))
        np.testing.assert_array_equal(together.data[row], alone.data)
        tags = 0 if together.poison is None else together.poison[row]
        np.testing.assert_array_equal(tags, 0 if alone.poison is None else alone.poison)


def test_an_odd_value_moves_up_the_tree():
    terms = np.array([2**24, 1, 1, 1, 2], np.float32)  # ((2**24 + 1) + (1 + 1)) + 2
    assert arithmetic.reduce_pairwise(ADD, dtypes.float32, terms) == 2**24 + 4


def test_int4_has_its_first_value_in_the_low_half():
    packed = conversion.pack_nibbles(np.array([[1, -2, -8, 7]]))
    assert packed.tolist() == [[0xE1, 0x78]]
    assert conversion.unpack_int4(packed).tolist() == [[1, -2, -8, 7]]


def test_bulk_conversion_round_trips_hifloat8():
    codes = np.arange(256, dtype=np.uint8)
    wide = bulk.convert(codes, dtypes.hifloat8, dtypes.float32)
    np.testing.assert_array_equal(bulk.convert(wide, dtypes.float32, dtypes.hifloat8), codes)
