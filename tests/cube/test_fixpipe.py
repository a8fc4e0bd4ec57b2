"""The copies out of L0C."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hcclsim import asc
from hcclsim.asc import CO2Layout, QuantMode_t
from support import drain, ub
from support.cube import A1, A2, B2, CO1, in_l0, in_l1, local, nz, with_sums, zn
from support.kernels import CHIPS, on, outputs

INTEGERS = np.random.default_rng(0).integers(-900, 900, (32, 48), np.int32)
FLOATS = (INTEGERS / 7).astype(np.float32)
V220, Arch3510 = asc.FixpipeParamsV220, asc.FixpipeParamsArch3510
SIGNED = 1 << 46


def fixed(chip, sums, out, *arguments):
    return with_sums(sums, chip, lambda c, dst: asc.fixpipe(dst, c, *arguments), out)


def word(scale, offset=0):
    bits = np.asarray(scale, np.float32).view(np.uint32).astype(np.uint64)
    return bits | np.uint64(offset % 512 << 37)


@pytest.mark.parametrize("chip", CHIPS)
def test_layouts(chip):
    def check():
        expected = np.zeros((32, 50), np.float32)
        expected[:21, :37] = np.maximum(FLOATS[:21, :37], 0)
        assert_array_equal(fixed(chip, FLOATS, 0 * expected, V220(37, 21, 32, 50, True)), expected)

        halves = V220(48, 16, 32, 48, nd_num=2, src_nd_stride=1, dst_nd_stride=48 * 20)
        found = fixed(chip, INTEGERS, np.zeros((2, 20, 48), np.int32), halves)
        assert_array_equal(found[:, :16], INTEGERS.reshape(2, 16, 48))

        flat = np.zeros(FLOATS.size, np.float32)
        assert_array_equal(
            fixed(chip, FLOATS, flat, V220(48, 32, 32, 64), asc.CFG_NZ), nz(FLOATS, 16)
        )
        split = V220(40, 32, 32, 32, is_channel_split=True)
        assert_array_equal(
            fixed(chip, FLOATS, flat[:1280], split, asc.CFG_NZ), nz(FLOATS[:, :40], 8)
        )

        merged = V220(48, 32, 32, 32, False, QuantMode_t.REQ8, int(word(1 / 8)) | SIGNED)
        found = fixed(chip, INTEGERS, flat.astype(np.int8), merged, asc.CFG_NZ)
        small = np.rint(INTEGERS / 8)
        assert_array_equal(found, np.concatenate([small[:, :32].ravel(), small[:, 32:].ravel()]))

    on(chip, check)


def test_the_950s_struct():
    flat = np.zeros(FLOATS.size, np.float32)
    found = fixed("950", FLOATS, flat, Arch3510(48, 32, 32, 512), asc.CFG_NZ)
    assert_array_equal(found, nz(FLOATS, 16))
    rows = Arch3510(48, 16, 32, 48, params=asc.Nz2NdParams(2, 16, 768))
    assert_array_equal(fixed("950", FLOATS, flat, rows), FLOATS.ravel())
    # The two matrices are the even rows and the odd ones.
    columns = Arch3510(48, 16, 32, 16, params=asc.Nz2DnParams(2, 1, 768, 2))
    found = fixed("950", FLOATS, flat.reshape(2, 48, 16), columns, asc.CFG_COLUMN_MAJOR)
    assert_array_equal(found, [FLOATS[::2].T, FLOATS[1::2].T])


def test_the_early_struct():
    in_nz = asc.FixpipeParams(3, 64, quant_params=asc.QuantParams(QuantMode_t.F322F16))
    found = fixed("950", FLOATS, np.zeros(FLOATS.size, np.float16), in_nz)
    assert_array_equal(found, nz(FLOATS.astype(np.float16)))
    matrices = asc.Nz2NdParams(nz2nd_en=True, original_n_size=40)
    in_nd = asc.FixpipeParams(3, 32, 1, 40, nz2nd_params=matrices)
    assert_array_equal(fixed("950", FLOATS, np.zeros((16, 40), "f4"), in_nd), FLOATS[:16, :40])


@pytest.mark.parametrize(
    ("name", "sums", "dtype"),
    [
        ("DEQF16", INTEGERS, np.float16),
        ("QS322BF16_PRE", INTEGERS, ml_dtypes.bfloat16),
        ("REQ8", INTEGERS, np.int8),
        ("QF322B8_PRE", FLOATS, np.uint8),
        ("QF322FP8_PRE", FLOATS, ml_dtypes.float8_e4m3fn),
        ("QF322F16_PRE", FLOATS, np.float16),
        ("QF322BF16_PRE", FLOATS, ml_dtypes.bfloat16),
        ("QF322F32_PRE", FLOATS, np.float32),
    ],
)
def test_quantisation(name, sums, dtype):
    scales, out = np.arange(1, 49, dtype=np.float32) / 32, np.zeros(sums.shape, dtype)
    # Only the first 10 bits of a scale's mantissa count.
    words = word(scales * (1 + 2**-12), -3) | np.uint64(SIGNED * (dtype is np.int8))

    def expected(scale):
        scaled = sums.astype(np.float32) * scale
        if np.issubdtype(dtype, np.integer):
            scaled = np.clip(np.rint(scaled) - 3, np.iinfo(dtype).min, np.iinfo(dtype).max)
        return scaled.astype(dtype).astype(float)

    def by_column(c, row, dst):
        params = V220(48, 32, 32, 48, quant_pre=QuantMode_t[f"V{name}"])
        asc.fixpipe(dst, c, in_l1(row, words.nbytes), params)

    found = fixed("950", sums, out, V220(48, 32, 32, 48, False, QuantMode_t[name], int(words[6])))
    assert_array_equal(found.astype(float), expected(scales[6]))
    assert_array_equal(
        with_sums(sums, "950", by_column, words, out).astype(float), expected(scales)
    )


@pytest.mark.parametrize("chip", CHIPS)
def test_data_copy_takes_its_settings_from_registers(chip):
    scales = np.arange(1, 49, dtype=np.float32) / 32

    def kernel(c, row, out):
        table = local(asc.TPosition.C2PIPE2GM, asc.uint64)
        asc.data_copy(table, in_l1(row, 48 * 8), 48)
        asc.pipe_barrier(asc.PipeID.PIPE_FIX)
        asc.set_fix_pipe_config(table)
        asc.set_fixpipe_pre_quant_flag(int(word(0.5)))
        asc.set_fixpipe_nz2nd_flag(2, 16 if chip == "950" else 1, 768)
        for at, mode in enumerate((QuantMode_t.VDEQF16, QuantMode_t.DEQF16)):
            params = asc.DataCopyCO12DstParams(48, 16, 48, 32, mode, at, nz2nd_en=True)
            asc.data_copy(out[at * INTEGERS.size], c, params)

    out = np.zeros((2, 32, 48), np.float16)
    found = on(chip, lambda: with_sums(INTEGERS, chip, kernel, word(scales), out))
    assert_array_equal(found, np.float16([INTEGERS * scales, np.maximum(INTEGERS, 0) / 2]))


def test_l1_gets_nz_on_the_a2_whatever_is_asked_for():
    def kernel(c, out):
        staged = local(A1, asc.bfloat16)
        asc.fixpipe(staged, c, V220(48, 32, 32, 32, quant_pre=QuantMode_t.F322BF16))
        drain()
        asc.data_copy(out, staged, FLOATS.size)

    expected = nz(FLOATS.astype(ml_dtypes.bfloat16))
    assert_array_equal(on("A2", lambda: with_sums(FLOATS, "A2", kernel, 0 * expected)), expected)


def test_an_atomic_mode_applies():
    def kernel(c, out):
        asc.set_atomic_add(asc.int32)
        asc.fixpipe(out, c, V220(48, 32, 32, 48))
        asc.set_atomic_none()

    assert_array_equal(with_sums(INTEGERS, "950", kernel, 2 * INTEGERS), 3 * INTEGERS)


@pytest.mark.parametrize("how", ["rows", "columns", "one by one", "from L1"])
def test_the_950s_cube_writes_to_its_vector_cores(how):
    sums, config = FLOATS[:, :32], asc.FixpipeConfig(CO2Layout.ROW_MAJOR, is_to_ub=True)

    def on_cube(x, y, half):
        c = local(CO1, asc.float32)
        asc.mmad(c, in_l0(A2, x, 4096), in_l0(B2, y, 4096), asc.MmadParams(32, 32, 32))
        drain()
        if how in ("rows", "columns"):
            dual, width = (1, 32) if how == "rows" else (2, 16)
            asc.fixpipe(half, c, Arch3510(32, 32, 32, width, dual_dst_ctl=dual), config)
        for core in range(2) if how == "one by one" else ():
            asc.fixpipe(half, c[core * 256], Arch3510(32, 16, 32, 32, sub_block_id=core), config)
        if how == "from L1":
            staged = local(A1, asc.float32)
            asc.fixpipe(staged, c, Arch3510(32, 32, 32, 32))
            drain()
            asc.data_copy(half, staged, 512)
            asc.data_copy_l1_to_ub(half, staged[512], 512, sub_block_id=1)
        drain()

    def kernel(x, y, out):
        half = ub(asc.float32, 512, 1024)
        if asc.ascend_is_aic():
            on_cube(x, y, half)
        asc.sync_all(is_aiv_only=False)
        if asc.ascend_is_aiv():
            asc.data_copy(out[512 * asc.get_sub_block_idx()], half, 512)

    arrays = nz(sums), zn(np.eye(32, dtype=np.float32)), np.zeros(1024, np.float32)
    found = outputs(kernel, *arrays, kind="MIX_AIC_1_2")[-1]
    assert_array_equal(found, np.ravel(np.split(sums, 2, int(how == "columns"))))
