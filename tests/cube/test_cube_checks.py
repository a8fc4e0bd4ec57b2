"""Races between the cube's pipes, uninitialised operands, and the limits of each call."""

from functools import partial

import pytest

from hcclsim import asc
from hcclsim.asc import HardEvent, LoadData2DParams, MmadParams, TPosition
from support import drain, ub
from support.cube import A1, A2, B2, CO1, findings, in_l0, local
from support.kernels import floats, launch, on, twins

cube_twins = partial(twins, kind="AIC_ONLY")
F32, V220 = asc.float32, asc.FixpipeParamsV220


def operands(x):
    """Each of A and B has 4096 bytes."""
    return local(CO1, F32), in_l0(A2, x, 4096), in_l0(B2, x, 4096)


def order(event):
    asc.set_flag(event, 0)
    asc.wait_flag(event, 0)


@pytest.mark.parametrize("left_out", [None, "MTE2_MTE1", "MTE1_MTE2", "MTE1_M", "M_MTE1", "M_FIX"])
def test_each_event_of_a_pipeline_is_needed(left_out):
    def kernel(x, y):
        def after(name):
            if name != left_out:
                order(HardEvent[name])

        staged, c = local(A1, F32), local(CO1, F32)
        a, b = local(A2, F32), local(B2, F32)
        for step in range(2):
            asc.data_copy(staged, x[step * 256], 256)
            after("MTE2_MTE1")
            for dst in (a, b):
                asc.load_data(dst, staged, LoadData2DParams(0, 2, 1))
            after("MTE1_MTE2")
            after("MTE1_M")
            asc.mmad(c[step * 256], a, b, MmadParams(16, 16, 16))
            after("M_MTE1")
        after("M_FIX")
        asc.fixpipe(y, c, V220(32, 16, 16, 32))

    found = findings(kernel, *floats())
    assert {each.rule for each in found} == ({"pipe-race"} if left_out else set())
    assert not left_out or any(f"HardEvent.{left_out}" in each.hint for each in found)


@cube_twins("pipe-race", "PipeID.PIPE_M)")
def test_only_short_mmads_need_a_barrier_between_them(x, y, faulty):
    tensors, n = operands(x), 32 if faulty else 80
    asc.mmad(*tensors, MmadParams(32, n, 8))  # reported
    asc.mmad(*tensors, MmadParams(32, n, 8, cmatrix_init_val=False))  # reported


@cube_twins("pipe-race", "HardEvent.FIX_M")
def test_unit_flags_order_both_ways(x, y, faulty):
    c, a, b = operands(x)
    asc.mmad(c, a, b, MmadParams(20, 16, 8, unit_flag=3))
    asc.fixpipe(y, c, V220(16, 20, 32, 16, unit_flag=3))  # reported
    asc.pipe_barrier(asc.PipeID.PIPE_M)
    asc.mmad(c, a, b, MmadParams(20, 16, 16, unit_flag=0 if faulty else 2))  # reported


@cube_twins("unit-flag-mismatch", "has emptied")
def test_a_unit_flag_of_3_is_for_the_last_mmad(x, y, faulty):
    c, a, b = operands(x)
    asc.mmad(c, a, b, MmadParams(16, 16, 8, unit_flag=3 if faulty else 2))
    asc.pipe_barrier(asc.PipeID.PIPE_M)
    asc.mmad(c, a, b, MmadParams(16, 16, 8, unit_flag=3, cmatrix_init_val=False))  # reported
    asc.fixpipe(y, c, V220(16, 16, 16, 16, unit_flag=3))


@cube_twins("unit-flag-mismatch", "ends with 1024 bytes", severity="warning")
def test_unit_flags_that_are_left_set(x, y, faulty):
    c, a, b = operands(x)
    asc.mmad(c, a, b, MmadParams(16, 32, 8, unit_flag=3))  # reported
    asc.fixpipe(y, c, V220(16, 16, 16, 16, unit_flag=3))
    if not faulty:
        asc.set_fix_pipe_config(c, True)


def ragged(x, y, m, k, rows):
    """Only 10 rows of 16 columns are written, of A and of B transposed."""
    staged, c, a, b = local(A1, F32), local(CO1, F32), local(A2, F32), local(B2, F32)
    asc.data_copy(staged, x, asc.Nd2NzParams(1, 10, 16, 0, 16, 16, 1, 0))
    drain()
    for dst in (a, b):
        asc.load_data(dst, staged, LoadData2DParams(0, 3, 1))
    drain()
    asc.mmad(c, a, b, MmadParams(m, 16, k))
    drain()
    asc.fixpipe(y, c, V220(10, rows, 16, 10))


@pytest.mark.parametrize(
    ("m", "k", "rows", "is_clean"),
    [
        (10, 16, 10, True),
        (16, 16, 10, True),
        (16, 16, 11, False),
        (10, 17, 10, False),
        (1, 8, 2, False),
    ],
)
def test_padding_matters_only_if_it_reaches_a_result(m, k, rows, is_clean):
    found = findings(partial(ragged, m=m, k=k, rows=rows), *floats())
    assert [each.rule for each in found] == ([] if is_clean else ["uninitialised-data"])


@cube_twins("uninitialised-data")
def test_zeros_in_one_integer_operand_hide_the_others_padding(x, y, faulty):
    staged, c = local(A1, asc.int16), local(CO1, asc.int32)
    a, b = local(A2, asc.int16), local(B2, asc.int16)
    asc.fill(staged, asc.InitConstValueParams(1, 32, 0, int(faulty)))
    drain()
    asc.load_data(a, staged, LoadData2DParams(0, 2, 1))
    asc.load_data(b, staged, LoadData2DParams(0, 1, 1))
    drain()
    asc.mmad(c, a.reinterpret_cast(asc.int8), b.reinterpret_cast(asc.int8), MmadParams(16, 16, 64))
    drain()
    asc.fixpipe(y.reinterpret_cast(asc.int32), c, V220(16, 16, 16, 16))  # reported


@cube_twins("uninitialised-data")
def test_a_sum_that_goes_on_from_nothing(x, y, faulty):
    c, a, b = operands(x)
    asc.mmad(c, a, b, MmadParams(16, 16, 8, cmatrix_init_val=not faulty))
    drain()
    asc.fixpipe(y, c, V220(16, 16, 16, 16))  # reported


def to_nz(*fields):
    return lambda x, y: asc.data_copy(local(A1, F32), x, asc.Nd2NzParams(*fields))


def load(position, params, dtype=F32, call=asc.load_data):
    return lambda x, y: call(local(position, dtype), local(A1, dtype), params)


def load_3d(position=A2, dtype=F32, **fields):
    given = {"l1_h": 1, "l1_w": 64, "channel_size": 32, "m_extension": 16, "k_extension": 32}
    return load(position, asc.LoadData3DParamsV2(**given | fields), dtype)


def mmad(params, a=A2, dtype=F32, at=0):
    return lambda x, y: asc.mmad(local(CO1, F32, at), local(a, dtype), local(B2, dtype), params)


def fixpipe(*arguments, dtype=F32):
    def kernel(x, y):
        c, a, b = operands(x)
        asc.mmad(c, a, b, MmadParams(16, 32, 8))
        drain()
        asc.fixpipe(y.reinterpret_cast(dtype), c, *arguments)

    return kernel


def to_table(position, dtype, *amount):
    return lambda x, y: asc.data_copy(local(position, dtype), local(A1, dtype), *amount)


squares = partial(load, call=asc.load_data_with_transpose)
QUANT, COPY, CUBE = asc.QuantMode_t, "bad-copy-params", "bad-cube-params"
LIMITS = {
    "A2": [
        (to_nz(1, 1, 16, 0, 0, 1, 0, 0), None, ""),
        (to_nz(1, 2, 16, 0, 16, 0, 1, 0), COPY, "dst_nz_c0_stride is 0, outside 1 to 16384"),
        (to_nz(1, 2, 8, 0, 16, 16, 16385, 0), COPY, "dst_nz_n_stride is 16385"),
        (to_nz(1, 2, 8, 0, 0, 16, 1, 0), COPY, "src_d_value is 0"),
        (to_nz(1, 17, 16, 0, 16, 16, 1, 0), COPY, "in one place"),
        (load(A2, LoadData2DParams(0, 256, 1)), CUBE, "repeat_times is 256"),
        (load(A2, LoadData2DParams(0, 1, if_transpose=True)), "unsupported", "16-bit"),
        (load(CO1, LoadData2DParams(0, 1)), "unsupported", "position A2 or B2"),
        (load(A2, asc.LoadData2DParamsV2()), "unsupported", "--chip 950"),
        (squares(B2, asc.LoadData2dTransposeParams(0, 2, 1, 1)), None, ""),
        (squares(B2, asc.LoadData2dTransposeParams(0, 2, 1, 0)), CUBE, "in one place"),
        (load_3d(), None, ""),
        (load_3d(k_start_pt=4), CUBE, "k_start_pt is 4"),
        (load_3d(k_extension=12), CUBE, "k_extension is 12"),
        (load_3d(dtype=asc.float16, m_extension=12), CUBE, "m_extension is 12"),
        (load_3d(m_start_pt=64), CUBE, "outside the unfolded matrix"),
        (load_3d(channel_size=36), "not-modelled", "channel_size"),
        (load_3d(B2, asc.int8), "unsupported", "--chip 950"),
        (load(A2, asc.LoadData3DParamsV2Pro(16)), "cube-setting-missing", "set_fmatrix"),
        (mmad(MmadParams(16, 16, 0)), None, ""),
        (mmad(MmadParams(4096, 16, 8)), CUBE, "m is 4096"),
        (mmad(MmadParams(16, 16, 8, unit_flag=1)), CUBE, "reserved"),
        (mmad(MmadParams(16, 16, 8), at=512), "misaligned", "1024"),
        (mmad(MmadParams(16, 16, 8), a=A1), "unsupported", "must be in L0A"),
        (mmad(MmadParams(16, 16, 8), dtype=asc.int8), "unsupported", "int8 into float32"),
        (mmad(MmadParams(1, 16, 8, disable_gemv=True)), "unsupported", "--chip 950"),
        (fixpipe(V220(32, 16, 16, 16)), CUBE, "only 64 bytes apart"),
        (fixpipe(V220(32, 16, 16, 32, is_channel_split=True)), CUBE, "channel split"),
        (fixpipe(V220(32, 16, 16, 32, False, QUANT.QF322B8_PRE, 1), dtype=asc.int8), CUBE, "0x1"),
        (
            fixpipe(V220(32, 16, 16, 32, False, QUANT.VQF322B8_PRE), dtype=asc.int8),
            "bad-call",
            "cbuf",
        ),
        (fixpipe(V220(32, 16, 16, 32, False, QUANT.QF322F32_PRE)), "unsupported", "NoQuant"),
        (to_table(TPosition.C2, F32, 24), "copy-tail-dropped", "64-byte"),
        (to_table(TPosition.C2, F32, 272), "out-of-bounds", "BT has 1024"),
        (to_table(TPosition.C2PIPE2GM, F32, 32), "unsupported", "float32 to FB"),
    ],
    "950": [
        (load(A2, LoadData2DParams(0, 2, 1, dst_gap=1)), CUBE, "ignore"),
        (load(A2, asc.LoadData2DParamsV2(0, 0, 1, 3, 1, 1, True)), CUBE, "k_step is 3"),
        (squares(A2, asc.LoadData2dTransposeParams(0, 1)), "unsupported", "to L0A"),
        (mmad(MmadParams(16, 16, 8, k_direction_align=True)), "unsupported", "k_direction"),
        (to_table(TPosition.C2, F32, 8), CUBE, "block_len is 1"),
        (fixpipe(asc.FixpipeParamsArch3510(32, 16, 16, 32), asc.CFG_NZ), CUBE, "in elements"),
    ],
}


@pytest.mark.parametrize("chip", LIMITS)
def test_limits(chip):
    reports = on(chip, lambda: [findings(kernel, *floats()) for kernel, _, _ in LIMITS[chip]])
    for found, (_, rule, words) in zip(reports, LIMITS[chip], strict=True):
        assert [each.rule for each in found][:1] == [rule] * bool(rule), (words, found)
        assert not rule or words in f"{found[0].message} {found[0].hint}", found


def test_vector_cores_skip_the_cubes_calls_only_in_a_mixed_kernel():
    whole = partial(ragged, m=10, k=16, rows=10)
    assert not launch(whole, *floats(), kind="MIX_AIC_1_2")
    for kernel in (whole, mmad(MmadParams(16, 16, 8))):
        assert [each.rule for each in launch(kernel, *floats())] == ["wrong-core"]


def test_a_cube_core_alone_has_no_ub_to_write_to():
    def kernel(x, y):
        asc.data_copy_l1_to_ub(ub(F32, 8), local(A1, F32), 8)

    [found] = findings(kernel, *floats())
    assert "0 vector cores" in found.message


@pytest.mark.parametrize(
    ("kernel", "cycles"),
    [
        (mmad(MmadParams(120, 128, 128), dtype=asc.float16), 8 * 8 * 8),
        (mmad(MmadParams(64, 64, 64)), 4 * 4 * 16),
        (load(A2, LoadData2DParams(0, 64, 1)), 128),
        (load(B2, LoadData2DParams(0, 64, 1)), 256),
        (load_3d(m_extension=64), 32),
    ],
)
def test_each_further_call_takes_the_vendors_cycles(kernel, cycles):
    def time_of(count):
        @asc.jit(kernel_type=asc.KernelType.AIC_ONLY)
        def repeated():
            for _ in range(count):
                kernel(None, None)

        return repeated[1]().time_us

    extra = on("A2", lambda: time_of(3) - time_of(2), allow=["pipe-race"])
    assert extra == pytest.approx(cycles / 1800, rel=0.01)
