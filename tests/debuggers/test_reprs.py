"""Tensors, addresses and registers show their values, and looking changes nothing."""

import ml_dtypes
import numpy as np
import pytest

import hcclsim
from hcclsim import asc, reg
from hcclsim._data.element_lists import number_text
from hcclsim._device.isa.debugging.peeking import element_type
from support import drain, gm, ub


def shown(body, *arrays):
    """The repr of each value that a kernel yields, at that moment."""
    texts = []

    @asc.jit
    def kernel(x):
        texts.extend(map(repr, body(x)))

    return texts, kernel[1](*arrays or [np.zeros(8, np.float32)])


def test_tensors_and_addresses_show_their_values():
    def body(x):
        local, sized = ub(asc.float16, 32, at=64), asc.GlobalTensor()
        yield from (local, sized)
        sized.set_global_buffer(x + 1, 3)
        asc.data_copy(local, gm(x), 16)
        yield from (local[13], sized, gm(x)[13], x + 14, x + 17, x - 1)

    texts, _ = shown(body, np.arange(16, dtype=np.float16) / 10)
    assert texts == [
        "<LocalTensor of 32 float16 in VECIN, at byte 64 of UB: [? <32 times>]>",
        "<GlobalTensor, not set>",
        "<LocalTensor of 19 float16 in VECIN, at byte 90 of UB: [1.3, 1.4, 1.5, ? <16 times>]>",
        "<GlobalTensor of 3 float16 at byte 2 of argument 'x': [0.1, 0.2, 0.3]>",
        "<GlobalTensor of float16 at byte 26 of argument 'x': [1.3, 1.4, 1.5]>",
        "<GlobalAddress of float16 at byte 28 of argument 'x': [1.4, 1.5]>",
        "<GlobalAddress of float16 at byte 34 of argument 'x': out of bounds>",
        "<GlobalAddress of float16 at byte -2 of argument 'x': out of bounds>",
    ]


def test_a_workspace_shows_the_cores_own_stores_among_unwritten_elements():
    def body(x):
        words = gm(x.cast(asc.int32))
        words.set_value(1, -7)
        yield words

    [text], _ = shown(body, hcclsim.workspace(16))
    assert text.endswith(": [?, -7, ?, ?]>")


def test_a_long_tensor_is_cut_short_and_nibbles_are_unpacked():
    texts, _ = shown(lambda x: [x, x.cast(asc.int4)], np.arange(0xE1, 1 << 17, dtype=np.int32))
    assert texts[0].endswith(f": [{', '.join(map(str, range(0xE1, 0xE1 + 64)))}, ...]>")
    assert ": [1, -2, 0, 0, 0, 0, 0, 0, 2, -2, " in texts[1]


def test_looking_changes_nothing():
    """A real read here would race with the copy, and use uninitialised elements."""

    def body(x, looks):
        local = ub(asc.float32, 16)
        asc.data_copy(local, gm(x), 8)
        yield from [local, gm(x), x] * looks
        drain()
        asc.data_copy(gm(x), local, 8)
        yield from [local, gm(x), x] * looks

    (texts, looked), (_, plain) = (shown(lambda x, n=n: body(x, n)) for n in (1, 0))
    assert len(texts) == 6
    assert looked == plain
    assert looked.diagnostics == []


def test_registers_show_their_lanes():
    texts = []

    @reg.simd_vf
    def function(source):
        lanes, carrier = reg.vector_float(), reg.vector_load_unalign()
        texts.append(repr(lanes))
        reg.asc_loadalign(lanes, source)
        reg.asc_loadunalign_pre(carrier, source)
        texts.extend(map(repr, (lanes, reg.asc_create_mask_b8(reg.PAT_VL16), carrier)))

    def body(x):
        local = ub(asc.float32, 64)
        asc.duplicate(local, 2.5, 8)
        function(local)
        return []

    shown(body)
    assert texts == [
        "<vector_float, not assigned>",
        "<vector_float: [2.5 <8 times>, ? <56 times>]>",
        "<vector_bool: [1 <16 times>, 0 <240 times>]>",
        f"<vector_load_unalign: {[*np.full(8, 2.5, np.float32).tobytes()]} at byte 0 of UB>",
    ]


@pytest.mark.parametrize(
    ("dtype", "numpy"),
    [(asc.float16, np.float16), (asc.bfloat16, ml_dtypes.bfloat16), (asc.float32, np.float32)],
)
def test_a_floats_text_reads_back_as_the_same_bits(dtype, numpy):
    width = dtype.sizeof()
    data = (
        np.random.default_rng(0).bytes(1000 * width)
        + np.ldexp(1.0, range(-14, 15)).astype(numpy).tobytes()
    )
    texts = [
        number_text(element_type(dtype), data[at : at + width]) for at in range(0, len(data), width)
    ]
    with np.errstate(invalid="ignore"):
        given = np.frombuffer(data, numpy).astype(float)
    np.testing.assert_array_equal(np.array(texts, float).astype(numpy).astype(float), given)
