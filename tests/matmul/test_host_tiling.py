"""The three tiling classes: their setters, their failures, and the tilings that they emit."""

import json
from math import ceil, prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hcclsim import asc, host
from hcclsim.host import BatchMatmulTiling, MatmulApiTiling, MultiCoreMatmulTiling
from support import run
from support.matmul import FLOAT, HALF, filled, kind, tiler_for

CLASSES = [MatmulApiTiling, MultiCoreMatmulTiling, BatchMatmulTiling]
A2 = host.PlatformInfo()


def told(calls, cls=MultiCoreMatmulTiling):
    tiler = cls()
    for name, *args in calls:
        assert getattr(tiler, name)(*args) in (0, None)
    return tiler


def org_of(t):
    return t.m, t.n, t.k_a, t.k_b


def single_of(t):
    return t.single_core_m, t.single_core_n, t.single_core_k


def halves(shape, cores=1):
    tiler = tiler_for((HALF, HALF, FLOAT), shape, cls=MultiCoreMatmulTiling, platform=A2)
    tiler.set_dim(cores)
    return tiler


SHAPE, ORG = "set_shape", "set_org_shape"


@pytest.mark.parametrize("cls", CLASSES)
@pytest.mark.parametrize(
    ("calls", "org", "single"),
    [
        ([(SHAPE, 10, 20, 30)], (10, 20, 30, 30), (10, 20, 30)),
        ([(SHAPE, 10, 20, 30), (ORG, 40, 50, 60)], (40, 50, 60, 60), (10, 20, 30)),
        ([(ORG, 40, 50, 60), (SHAPE, 10, 20, 30)], (40, 50, 60, 60), (10, 20, 30)),
        ([(ORG, 40, 50, 60, 70), (SHAPE, -1, -1, -1)], (40, 50, 60, 70), (40, 50, 60)),
        ([(SHAPE, -1, 20, -1), (ORG, 40, 50, 60, 70)], (40, 50, 60, 70), (40, 20, 60)),
        ([(ORG, 40, 50, 60)], (40, 50, 60, 60), (40, 50, 60)),
        ([(SHAPE, 10, 20, 30), (SHAPE, 1, 2, 3)], (10, 20, 30, 30), (1, 2, 3)),
        ([(ORG, -1, -1, -1), (SHAPE, 10, 20, 30)], (10, 20, 30, 30), (10, 20, 30)),
        ([(ORG, 40, -1, -1), (SHAPE, 10, 20, 30)], (40, -1, -1, -1), (10, 20, 30)),
        ([(ORG, 0, -5, 60), (SHAPE, 10, 20, 30)], (0, -5, 60, 60), (10, 20, 30)),
    ],
)
def test_org_shape_and_back_fill(cls, calls, org, single):
    tiling = filled(told(calls, cls))
    assert (org_of(tiling), single_of(tiling), tiling.used_core_num) == (org, single, 1)


BIG = (SHAPE, 4096, 4096, 4096)


@pytest.mark.parametrize(
    ("calls", "why"),
    [
        ([], "the shape is (-1, -1, -1)"),
        ([(SHAPE, 64, 64, 0), (ORG, 64, 64, 64)], "the shape is (64, 64, 0)"),
        ([BIG, ("set_fix_split", 256, 16, 128)], "131072 bytes of L0A"),
        ([BIG, ("set_fix_split", 16, 256, 128)], "131072 bytes of L0B"),
        ([BIG, ("set_fix_split", 256, 256)], "262144 bytes of L0C"),
        ([BIG, ("set_fix_split", 2064)], "of L0A"),
        ([BIG, ("enable_bias", True), ("set_fix_split", 16, 272)], "with a bias"),
        ([(SHAPE, 17, 64, 64), ("set_fix_split", 48)], "baseM is fixed at 48"),
        ([BIG, ("set_buffer_space", 1024)], "of L1"),
        ([(SHAPE, 128, 128, 128), ("set_batch_num", 4)], "a batch takes 524288 bytes"),
        ([(ORG, 64, 64, 64), ("set_single_shape", 32)], "leave a -1"),
    ],
)
def test_get_tiling_fails_and_says_why(calls, why, tmp_path):
    def job():
        tiling = asc.TCubeTiling()
        assert told(calls).get_tiling(tiling) == -1
        assert tiling == asc.TCubeTiling()

    run(job, strict=False, report=tmp_path / "report.json")
    warning = json.loads((tmp_path / "report.json").read_text())["diagnostics"][-1]
    assert warning["rule"] == "host-call-failed"
    assert why in warning["message"]


def test_fix_split_keeps_what_came_before_a_bad_size():
    tiler = told([BIG])
    assert tiler.set_fix_split(32, 0) == -1
    assert tiler.get_base_m() == -1
    assert tiler.set_fix_split(32, 24) == -1
    assert tiler.set_fix_split(-1, 64, 4) == -1
    assert (tiler.get_base_m(), tiler.get_base_n()) == (32, 64)
    tiling = filled(tiler)
    assert (tiling.base_m, tiling.base_n, tiling.base_k) == (32, 64, tiler.get_base_k())


def test_a_chosen_tile_stays_fixed():
    tiler = halves((512, 512, 512))
    assert filled(tiler).base_m == 128
    tiler.set_shape(16, 512, 512)
    assert tiler.get_tiling(asc.TCubeTiling()) == -1


def test_buffer_limits_only_shrink():
    tiler = halves((512, 512, 512))
    assert tiler.set_buffer_space(64, -2) == -1
    assert tiler.set_buffer_space(l1_size=20_031, l0_c_size=16_384) == 0
    assert tiler.set_buffer_space(l1_size=20_001) == -1
    tiling = filled(tiler)
    assert 0 < tiling.share_l1_size <= 20_000
    assert tiling.share_l0c_size == tiling.base_m * tiling.base_n * 4 == 16_384


def test_config_params_overwrite_the_traverse():
    tiler = told([BIG, ("set_traverse", host.MatrixTraverse.FIRSTN)])
    assert filled(tiler).iterate_order == 1
    tiler.set_matmul_config_params(0)
    assert filled(tiler).iterate_order == 0


def test_per_column_factors_take_room_in_l1():
    plain = filled(told([(SHAPE, 64, 64, 64)]))
    quant = filled(told([(SHAPE, 64, 64, 64), ("set_dequant_type", host.DequantType.TENSOR)]))
    assert quant.share_l1_size - plain.share_l1_size == 64 * 8


def test_a_fixed_single_shape_uses_every_core_on_offer():
    tiler = halves((256, 256, 64), cores=24)
    assert (tiler.get_core_num(), tiler.get_single_shape()) == (None, None)
    tiler.set_single_shape(100, -1, 0)
    assert filled(tiler).used_core_num == 24
    assert (tiler.get_core_num(), tiler.get_single_shape()) == ((24, 3, 1), (100, 256, 64))


def test_core_num_counts_no_blocks_along_an_automatic_axis():
    tiler = told([("set_dim", 24), (ORG, 65536, 64, 64), (SHAPE, -1, -1, -1)])
    assert single_of(filled(tiler)) == (2736, 64, 64)
    assert tiler.get_core_num() == (24, 0, 0)


def test_the_largest_shape_is_tiled_evenly():
    tiling = filled(halves((65536, 32768, 65536), cores=24))
    assert tiling.used_core_num == 24
    assert 24 * prod(single_of(tiling)) < 1.01 * 65536 * 32768 * 65536


def test_only_a_deep_product_splits_k():
    for shape, single in [((16, 16, 8192), (16, 16, 1024)), ((1024, 2048, 64), (512, 512, 64))]:
        tiler = halves(shape, cores=8)
        tiler.enable_multi_core_split_k(True)
        assert single_of(filled(tiler)) == single


def test_range_and_alignment_are_honoured_with_a_warning(capsys):
    tiler = halves((1000, 1000, 64), cores=16)
    tiler.set_single_range(128, -1, -1, -1, 400, -1)
    tiler.set_align_split(64, 96, 0)
    assert single_of(filled(tiler)) == (128, 576, 64)
    assert capsys.readouterr().err.count("warning[tiling-setting-ignored]") == 2


def test_batch_layouts_reach_the_struct():
    calls = [BIG, ("set_batch_info_for_normal", 2, 6, 30, 40, 50), ("set_batch_num", 6)]
    tiler = told([*calls, (ORG, 8192, 4097, 4096)], BatchMatmulTiling)
    words = memoryview(filled(tiler).pack()).cast("i").tolist()
    assert words[33:] == [2, 30, 1, 1, 50, 6, 40, 1, 1, 50, 6, 30, 1, 1, 40, 6, 0]
    assert tiler.get_core_num() == (1, 2, 2, 1, 1)


def up(size, unit):
    return ceil(size / unit) * unit


@settings(max_examples=250)
@given(
    shape=st.tuples(*[st.one_of(st.integers(1, 300), st.integers(1, 70_000))] * 3),
    dtype=st.sampled_from([asc.float32, asc.float16, asc.int8, asc.int4]),
    format=st.sampled_from(["ND", "NZ"]),
    flags=st.tuples(*[st.booleans()] * 4),
    cores=st.integers(1, 72),
    l1=st.sampled_from([524032, 100_000, 8192]),
)
def test_every_tiling_is_legal_and_balanced(shape, dtype, format, flags, cores, l1):
    trans_a, trans_b, has_bias, split_k = flags
    types = kind(dtype, format, trans=trans_a), kind(dtype, format, trans=trans_b), FLOAT, FLOAT
    tiler = tiler_for(types[: 3 + has_bias], shape, cls=MultiCoreMatmulTiling, platform=A2)
    tiler.set_dim(cores)
    tiler.set_split_k(split_k)
    tiler.set_buffer_space(l1)
    t = filled(tiler)
    size, c0 = dtype.bits / 8, 256 // dtype.bits

    blocks = [ceil(whole / part) for whole, part in zip(shape, single_of(t), strict=True)]
    assert prod(blocks) == t.used_core_num <= cores
    assert split_k or t.single_core_k == shape[2]
    if cores > 1:
        assert t.single_core_m % (max(c0, 16) if format == "NZ" and trans_a else 16) == 0
        assert t.single_core_n % (max(c0, 16) if format == "NZ" else 16) == 0
        assert not split_k or t.single_core_k % c0 == 0
    if shape[0] * shape[1] >= cores * 256 * 256 and min(shape) >= 256:
        assert prod(single_of(t)) <= 1.6 * prod(shape) / cores

    assert {t.db_l0a, t.db_l0b, t.db_l0c} <= {1, 2}
    assert 0 < t.base_m * t.base_k * size * t.db_l0a <= 65536
    assert 0 < t.base_n * t.base_k * size * t.db_l0b <= 65536
    assert t.base_m * t.base_n * 4 * t.db_l0c <= 131072
    assert has_bias * t.base_n * 4 <= 1024
    assert t.depth_a1 / (t.step_m * t.step_k_a) in (1, 2)
    assert t.depth_b1 / (t.step_n * t.step_k_b) in (1, 2)
    in_l1 = up(t.base_m, c0 if trans_a else 1) * t.depth_a1
    in_l1 += up(t.base_n, 1 if trans_b else c0) * t.depth_b1
    assert in_l1 * t.base_k * size + has_bias * t.base_n * 4 == t.share_l1_size <= l1
    assert t.base_m % 16 == t.base_n % 16 == 0
    assert t.base_k % (c0 if dtype is asc.int4 or (trans_b and not trans_a) else 16) == 0
    assert (t.step_m, t.step_n, t.step_k_a) == (1, 1, t.step_k_b)  # which satisfies MDL


@pytest.mark.parametrize(
    ("shape", "cores", "base_n", "single"),
    [
        ((1024, 640, 256), 48, 160, (128, 160, 256)),  # Blocks of 96 rows take one tile too.
        ((4096, 256, 64), 7, 256, (592, 256, 64)),  # Four even blocks take 8 tiles each, not 5.
        ((112, 16, 64), 6, 16, (32, 16, 64)),  # The only even split leaves one core busy.
    ],
)
def test_an_even_split_wins_if_it_takes_no_more_tiles(shape, cores, base_n, single):
    tiler = halves(shape, cores)
    tiler.set_fix_split(-1, base_n)
    assert single_of(filled(tiler)) == single
