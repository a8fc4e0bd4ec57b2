"""DataCopy and DataCopyPad: the bytes that move, and the faults that are reported."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcclsim import asc
from hcclsim.asc import DataCopyExtParams as Ext
from hcclsim.asc import DataCopyPadExtParams as Pad
from hcclsim.asc import DataCopyParams, HardEvent, PaddingMode, PipeID, TPosition
from support import drain, ub
from support.kernels import CHIPS, floats, launch, local_floats, on, outputs, refusal, twins

UNTOUCHED = -7


def loaded(copy, source, size):
    """The first `size` elements of UB after `copy(local, x)`."""

    def kernel(x, y):
        local = ub(x.dtype, size)
        asc.duplicate(local, UNTOUCHED, size)
        drain()
        copy(local, x)
        drain()
        asc.data_copy(y, local, size)

    return outputs(kernel, source, np.zeros(size, source.dtype))[1]


@given(*(st.integers(0, 4) for _ in range(4)))
def test_bursts_follow_their_gaps_in_and_out(rows, blocks, src_gap, dst_gap):
    source, params = np.arange(256, dtype=np.int32), DataCopyParams(rows, blocks, src_gap, dst_gap)
    expected = np.full(256, UNTOUCHED)
    for row in range(rows):
        read, written = 8 * row * (blocks + src_gap), 8 * row * (blocks + dst_gap)
        expected[written : written + 8 * blocks] = source[read : read + 8 * blocks]

    def outward(x, y):
        local = ub(asc.int32, 256)
        asc.data_copy(local, x, 256)
        drain()
        asc.data_copy(y, local, params)

    def within_ub(local, x):
        other = ub(asc.int32, 256, at=1024)
        asc.data_copy(other, x, 256)
        drain()
        asc.data_copy(local, other, repeat_params=params)

    assert (loaded(lambda local, x: asc.data_copy(local, x, params), source, 256) == expected).all()
    assert (loaded(within_ub, source, 256) == expected).all()
    assert (outputs(outward, source, np.full(256, UNTOUCHED, np.int32))[1] == expected).all()


@given(
    st.sampled_from([np.int16, np.float32]),
    *(st.integers(1, 4), st.integers(1, 21), st.integers(0, 5), st.integers(0, 2)),
    *(st.integers(0, 8), st.integers(1, 8)),
)
def test_padded_bursts_take_whole_blocks(dtype, rows, length, src_gap, dst_gap, left, right):
    source, size = np.arange(256, dtype=dtype), np.dtype(dtype).itemsize
    expected = []
    for row in range(rows):
        burst = [99] * left + list(source[1 + row * (length + src_gap) :][:length]) + [99] * right
        expected += (
            burst + [99] * (-len(burst) % (32 // size)) + [UNTOUCHED] * (dst_gap * 32 // size)
        )
    params = Ext(rows, length * size, src_gap * size, dst_gap)

    def copy(local, x):
        asc.data_copy_pad(local, x[1], params, Pad(dtype, True, left, right, 99))

    assert list(loaded(copy, source, 512)) == expected + [UNTOUCHED] * (512 - len(expected))


@given(st.integers(1, 4), st.integers(1, 70), st.integers(0, 9), st.sampled_from(PaddingMode))
def test_ragged_rows_come_back_exactly(rows, length, gap, mode):
    source = np.arange(400).astype(np.uint8)
    expected = np.zeros(400, np.uint8)
    for row in range(rows):
        expected[3 + row * (length + gap) :][:length] = source[row * length :][:length]

    def kernel(x, y):
        local = ub(asc.uint8, 1024)
        asc.data_copy_pad(local, x, Ext(rows, length, 0, 1), Pad(asc.uint8), mode=mode)
        drain()
        asc.data_copy_pad(y[3], local, Ext(rows, length, 1, gap), mode=mode)

    assert (outputs(kernel, source, np.zeros(400, np.uint8))[1] == expected).all()


def test_filler_repeats_each_bursts_first_element():
    def copy(local, x):
        asc.data_copy_pad(local, x, Ext(2, 12), Pad(asc.int32, is_pad=True, padding_value=9))

    def result():
        return loaded(copy, np.arange(1, 9, dtype=np.int32), 16).tolist()

    assert on("A3", result, allow=["uninitialised-data"]) == [
        *(1, 2, 3, 1, 1, 1, 1, 1),
        *(4, 5, 6, 4, 4, 4, 4, 4),
    ]
    assert result() == [1, 2, 3, 9, 9, 9, 9, 9, 4, 5, 6, 9, 9, 9, 9, 9]  # the 950 uses the value


def test_compact_mode_fills_once_at_the_end():
    def copy(local, x):
        pad = Pad(asc.half, True, 0, 8, -1)
        asc.data_copy_pad(local, x, Ext(3, 48), pad, mode=PaddingMode.Compact)

    result = loaded(copy, np.arange(72, dtype=np.float16), 96)
    assert list(result) == [*range(72), *[-1] * 8, *[UNTOUCHED] * 16]


def test_a_negative_gap_reads_the_burst_again():
    def copy(local, x):
        asc.data_copy_pad(local, x, Ext(3, 32, -32), Pad(asc.int32))

    assert list(loaded(copy, np.arange(8, dtype=np.int32), 24)) == [*range(8)] * 3


def test_the_short_params_give_the_padding_as_bits():
    def copy(local, x):
        asc.data_copy_pad(
            local, x, DataCopyParams(1, 28), asc.DataCopyPadParams(True, 1, 0, 0x3C00)
        )

    result = loaded(copy, np.full(14, 5, np.float16), 16)
    assert list(result) == [1.0, *[5] * 14, 1.0]


@pytest.mark.parametrize("through_ub", [False, True])
def test_nd_rows_become_nz_columns_in_l1(through_ub):
    source = np.arange(1, 2 * 16 * 48 + 1, dtype=np.int16).reshape(2, 16, 48)
    params = asc.Nd2NzParams(2, 16, 20, 16 * 48, 48, 16, 1, 512)

    def kernel(x, y):
        l1 = asc.LocalTensor(asc.int16, TPosition.TSCM, 0, 1024)
        if asc.ascend_is_aic():
            asc.cross_core_wait_flag(0)
            asc.data_copy(y, l1, 1024)
            return
        if through_ub:
            asc.data_copy(local := ub(asc.int16, source.size), x, source.size)
            drain()
        asc.data_copy(l1, local if through_ub else x, params)
        asc.cross_core_set_flag(0, 2, PipeID.PIPE_MTE3)

    result = on("A3", lambda: outputs(kernel, source, np.zeros(1024, np.int16), kind="MIX_AIC_1_1"))
    padded = np.pad(source[:, :, :20], [(0, 0), (0, 0), (0, 12)])
    assert (result[1] == padded.reshape(2, 16, 2, 16).transpose(0, 2, 1, 3).ravel()).all()


def test_a_cube_core_copies_through_l1():
    def kernel(x, y):
        l1 = asc.LocalTensor(asc.float32, TPosition.A1, 0, 1024)
        asc.data_copy(l1, x, 1024)
        asc.set_flag(HardEvent.MTE2_MTE3)
        asc.wait_flag(HardEvent.MTE2_MTE3)
        asc.data_copy(y, l1, 1024)

    x, y = on("A2", lambda: outputs(kernel, *floats(), kind="AIC_ONLY"))
    assert (x == y).all()
    [refused] = launch(kernel, *floats(), kind="AIC_ONLY")
    assert (refused.rule, refused.hint) == ("unsupported", "it needs --chip A3 or A2")


def test_interleaved_columns_of_several_cores_do_not_race():
    def kernel(x, y):
        core, local = asc.get_block_idx(), ub(asc.float32, 512)
        asc.data_copy_pad(local, x[3 * core], Ext(64, 12, 36), Pad(asc.float32))
        drain()
        asc.data_copy_pad(y[3 * core], local, Ext(64, 12, 0, 36))

    x, y = outputs(kernel, *floats(), blocks=4)
    assert (y[:768] == x[:768]).all()


@twins("uninitialised-data", "DataCopyPad writes bytes 18..31 of argument 1", chips=CHIPS)
def test_padded_rows_read_as_if_packed(x, y, faulty):
    x, y, local = x.reinterpret_cast(asc.half), y.reinterpret_cast(asc.half), ub(asc.half, 32)
    asc.data_copy_pad(local, x, Ext(2, 18), Pad(asc.half))
    drain()
    asc.data_copy_pad(y, local, Ext(1, 36) if faulty else Ext(2, 18))  # reported


@twins("uninitialised-data", "padding that DataCopyPad added without being given a value")
def test_padding_with_no_value(x, y, faulty):
    [u] = local_floats(1)
    if not faulty:
        asc.set_pad_value(0.5)
    asc.data_copy_pad(u, x, Ext(1, 20), Pad(asc.float32, False, 1, 2))
    drain()
    asc.data_copy(y, u, 8)  # reported
    assert faulty or (u.get_value(0), u.get_value(2), u.get_value(7)) == (0.5, 1, 0.5)


@twins("buffer-overrun", "the buffer has 32 (8 asked for, rounded up)")
def test_a_copy_longer_than_its_buffer(x, y, faulty):
    pipe, buffer = asc.TPipe(), asc.TBuf(TPosition.VECIN)
    pipe.init_buffer(buffer, 8 if faulty else 64)
    asc.data_copy_pad(buffer.get(asc.float32), x, Ext(1, 64), Pad(asc.float32))  # reported


@twins("buffer-overrun", "32 bytes past the end")
def test_a_buffer_sized_without_the_filler(x, y, faulty):
    local = ub(asc.float32, 20 if faulty else 32)
    asc.data_copy_pad(local, x, Ext(4, 20), Pad(asc.float32))  # reported


@twins("core-race", rounds=3, blocks=2)
def test_strided_columns_that_overlap(x, y, faulty):
    asc.duplicate(local := ub(asc.float32, 512), float(asc.get_block_idx()), 512)
    drain()
    width = 16 if faulty else 12
    asc.data_copy_pad(y[3 * asc.get_block_idx()], local, Ext(64, width, 0, 48 - width))  # reported


@twins("pipe-race", "pipe_barrier(PipeID.PIPE_MTE2)")
def test_two_loads_to_one_place(x, y, faulty):
    [u] = local_floats(1)
    asc.data_copy(u, x, 64)  # reported
    if not faulty:
        asc.pipe_barrier(PipeID.PIPE_MTE2)
    asc.data_copy(u[56], x, 8)  # reported


@twins("core-race", "L1[0x0:0x100]", rounds=3, kind="MIX_AIC_1_2")
def test_two_vector_cores_share_one_l1(x, y, faulty):
    at = 0 if faulty else 256 * asc.get_sub_block_idx()
    if asc.ascend_is_aiv():
        in_l1 = asc.LocalTensor(asc.float32, TPosition.TSCM, at, 64)
        asc.data_copy(in_l1, x[64 * asc.get_sub_block_idx()], 64)  # reported


@twins("unsupported", "it needs --chip 950", chips=["A3"], kind="MIX_AIC_1_1")
def test_only_the_950_copies_from_ub_to_a1(x, y, faulty):
    l1 = asc.LocalTensor(asc.float32, TPosition.A1 if faulty else TPosition.TSCM, 0, 64)
    if asc.ascend_is_aiv():
        asc.data_copy(l1, ub(asc.float32, 64), 64)  # reported


def padded_load(params, pad=None, dtype=asc.float32, at=0, **how):
    def kernel(x, y):
        local = ub(dtype, 1024, at)
        asc.data_copy_pad(local, x.reinterpret_cast(dtype), params, pad or Pad(dtype), **how)

    return kernel


def from_l1_to_ub(x, y):
    asc.data_copy(ub(x.dtype, 8), asc.LocalTensor(x.dtype, TPosition.A1), 8)


FAULTS = [
    ("bad-copy-params", "not a whole number", padded_load(Ext(1, 9))),
    ("bad-copy-params", "block_count is 4096", padded_load(Ext(4096, 4))),
    ("bad-copy-params", "block_len is 65540", padded_load(DataCopyParams(1, 65540))),
    ("bad-copy-params", "src_stride is -8", padded_load(Ext(2, 4, -8))),
    ("bad-copy-params", "takes 36 bytes", padded_load(Ext(1, 4), Pad(asc.float32, True, 9))),
    (
        "bad-copy-params",
        "only be padded with 0",
        padded_load(Ext(1, 8), Pad(asc.int64, True, 0, 1, 5), asc.int64),
    ),
    ("unsupported", "negative src_stride", padded_load(Ext(2, 4, -4))),
    ("unsupported", "Compact", padded_load(Ext(2, 4), mode=PaddingMode.Compact)),
    ("misaligned", "multiple of 32", padded_load(Ext(1, 4), at=16)),
    ("out-of-bounds", "44 bytes past the end", padded_load(Ext(2, 4, 4132))),
    ("unsupported", "no path from GM to GM", lambda x, y: asc.data_copy(y, x, 8)),
    ("unsupported", "from L1 to UB", from_l1_to_ub),
    ("copy-tail-dropped", "last 8 bytes", lambda x, y: asc.data_copy(ub(x.dtype, 16), x, 10)),
]


def test_bad_copies_are_reported():
    results = on("A3", lambda: [launch(kernel, *floats()) for _, _, kernel in FAULTS])
    for (rule, words, _), found in zip(FAULTS, results, strict=True):
        assert [(each.rule, words in each.message) for each in found] == [(rule, True)], found


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        (lambda x, y: asc.data_copy(ub(asc.half, 16), x, 16), "cannot convert"),
        (lambda x, y: asc.data_copy(ub(x.dtype, 16), x, Ext(1, 32)), "is for data_copy_pad"),
        (
            lambda x, y: asc.data_copy_pad(ub(x.dtype, 16), x, 16),
            "must be of type DataCopyExtParams",
        ),
        (lambda x, y: asc.data_copy_pad(y, ub(x.dtype, 8), Ext(), Pad(x.dtype)), "no padding"),
        (padded_load(Ext(1, 4), Pad(asc.half)), "pad_params are float16"),
        (lambda x, y: asc.rp_sort16, "RpSort16"),
        (lambda x, y: asc.data_copy_padd, "did you mean data_copy_pad?"),
    ],
)
def test_calls_that_make_no_sense_say_why(kernel, words):
    assert words in refusal(kernel)
