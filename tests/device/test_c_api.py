"""The C API outside vector functions."""

import numpy as np
import pytest

from hcclsim import asc, reg
from support import ub
from support.kernels import (
    CHIPS,
    floats,
    in_ub,
    launch,
    local_floats,
    on,
    outputs,
    refusal,
    twins,
)


def test_both_vector_cores_have_the_blocks_index():
    seen = set()

    def kernel(x, y):
        reg.asc_init()
        block, sub = reg.asc_get_block_idx(), reg.asc_get_sub_block_id()
        seen.add(
            (asc.ascend_is_aiv(), block, reg.asc_get_block_num(), sub, reg.asc_get_sub_block_num())
        )

    outputs(kernel, *floats(), blocks=2, kind="MIX_AIC_1_2")
    vector_cores = {(True, block, 2, sub, 2) for block in (0, 1) for sub in (0, 1)}
    assert seen == {(False, 0, 2, 0, 1), (False, 1, 2, 0, 1), *vector_cores}


def through_ub(load, store):
    """y after `load(ub, x)` and `store(y, ub)`. UB starts as -1."""

    def kernel(x, y):
        local = reg.asc_get_phy_buf_addr(64).reinterpret_cast(asc.float32)
        asc.duplicate(local, -1, 256)
        reg.asc_sync()
        load(local, x.get_phy_addr())
        reg.asc_sync()
        store(y.get_phy_addr(), local)

    return outputs(kernel, *floats())[1].tolist()


def load_all(local, x):
    reg.asc_copy_gm2ub(local, x, 1024)


def store_all(y, local):
    reg.asc_copy_ub2gm(y, local, 1024)


def two_rows(length, src_pitch, dst_pitch, background):
    expected = [background] * 256
    for row in range(2):
        expected[row * dst_pitch : row * dst_pitch + length] = np.arange(length) + row * src_pitch
    return expected


# Each moves two rows of 8 floats that are 24 apart to rows that are 16 apart.
LOADS = {
    "A3": [("asc_copy_gm2ub", 2, 1, 2, 1), ("asc_copy_gm2ub_align", 2, 32, 0, 0, 64, 1)],
    "950": [("asc_copy_gm2ub", 2, 32, 96, 64), ("asc_copy_gm2ub_align", 2, 32, 0, 0, 0, 0, 96, 64)],
}
STORES = {
    "A3": [("asc_copy_ub2gm", 2, 1, 2, 1), ("asc_copy_ub2gm_align", 2, 32, 0, 0, 2, 32)],
    "950": [("asc_copy_ub2gm", 2, 32, 64, 96), ("asc_copy_ub2gm_align", 2, 32, 0, 64, 96)],
}


@pytest.mark.parametrize("chip", CHIPS)
def test_each_architecture_has_its_own_units_and_order(chip):
    def copier(name, *args):
        return lambda dst, src: getattr(reg, name)(dst, src, *args)

    def job():
        loads = [through_ub(copier(*each), store_all)[:256] for each in LOADS[chip]]
        return loads, [through_ub(load_all, copier(*each))[:256] for each in STORES[chip]]

    assert on(chip, job) == ([two_rows(8, 24, 16, -1)] * 2, [two_rows(8, 24, 16, 0)] * 2)


@pytest.mark.parametrize(("chip", "rest"), [("A3", (0, 0)), ("950", (True, 0, 20, 32))])
def test_padding_takes_the_value_that_was_set(chip, rest):
    def load(local, x):
        reg.asc_set_copy_pad_val(9)
        reg.asc_copy_gm2ub_align(local, x, 2, 20, 1, 1, *rest)

    result = on(chip, lambda: through_ub(load, store_all))
    assert result[:17] == [9, 0, 1, 2, 3, 4, 9, 9, 9, 5, 6, 7, 8, 9, 9, 9, -1]


def test_a_ub_stride_equal_to_the_length_packs_the_bursts():
    def load(local, x):
        reg.asc_copy_gm2ub(local, x, n_burst=3, len_burst=12, dst_stride=12, src_stride=40)

    def store(y, local):
        reg.asc_copy_ub2gm(y, local, 3, 12, 16, 12)

    assert through_ub(load, store)[:12] == [0, 1, 2, 0, 10, 11, 12, 0, 20, 21, 22, 0]


def test_a_ragged_size_is_cut_on_the_a3_and_doubtful_on_the_950():
    def job(load, store):
        def kernel(x, y):
            getattr(reg, load)(local := ub(asc.float32, 16), x[1], 40)
            getattr(reg, store)(y, local, 40)

        x, y = floats()
        found = {(each.rule, each.severity) for each in launch(kernel, x, y)}
        return found, np.count_nonzero(y)

    plain = "asc_copy_gm2ub_sync", "asc_copy_ub2gm"
    aligning = "asc_copy_gm2ub_align_sync", "asc_copy_ub2gm_align"
    assert on("A3", lambda: job(*plain)) == ({("copy-tail-dropped", "error")}, 8)
    assert on("A3", lambda: job(*aligning)) == (set(), 10)
    assert job(*plain) == ({("copy-tail-dropped", "warning")}, 10)


@twins("bad-copy-params", "neither len_burst nor a multiple of 32")
def test_a_ub_stride_between_blocks(x, y, faulty):
    reg.asc_copy_gm2ub(ub(asc.float32, 64), x, 2, 32, 32, 48 if faulty else 64)  # reported


@twins("bad-copy-params", "from one burst's start to the next")
def test_gaps_given_where_the_950_takes_strides(x, y, faulty):
    stride = 0 if faulty else 32
    reg.asc_copy_gm2ub(ub(asc.float32, 64), x, 2, 32, stride, stride)  # reported


def test_atomic_modes_end_with_none_or_init():
    def kernel(x, y):
        reg.asc_copy_gm2ub_sync(local := ub(asc.float32, 8), x, 32)
        for start, end in [
            (reg.asc_set_atomic_add_float, reg.asc_set_atomic_none),
            (reg.asc_set_atomic_add_float, reg.asc_init),
            (reg.asc_set_atomic_max_float, reg.asc_disable_dma_atomic),
        ]:
            start()
            reg.asc_copy_ub2gm_sync(y, local, 32)
            end()

    assert list(outputs(kernel, *floats())[1][:8]) == [*range(0, 16, 2)]


def test_copies_and_vector_calls_do_nothing_on_a_cube_core():
    def kernel(x, y):
        local = reg.asc_get_phy_buf_addr(0, asc.float32)
        reg.asc_copy_gm2ub(local, x, 256)
        reg.asc_sync_mte2(0)
        reg.asc_add(local, local, local, 64)
        reg.asc_sync_notify(reg.PIPE_V, reg.PIPE_MTE3, reg.EVENT_ID0)
        reg.asc_sync_wait(reg.PIPE_V, reg.PIPE_MTE3, reg.EVENT_ID0)
        reg.asc_copy_ub2gm(y, local, 256)

    def results():
        return [outputs(kernel, *floats(), kind=kind)[1][5] for kind in ("AIC_ONLY", "MIX_AIC_1_1")]

    assert on("A2", results) == [0, 10]


def test_vector_calls_compute_what_their_names_say():
    d, a, b = np.random.default_rng(0).integers(1, 9, (3, 128)).astype(np.float32)
    cases = [
        (lambda d, a, b: reg.asc_sub(d, a, b, 128), a - b),
        (lambda d, a, b: reg.asc_sub_scalar(d, a, 2, 128), a - 2),
        (lambda d, a, b: reg.asc_rcp_sync(d, a, 128), 1 / a),
        (lambda d, a, b: reg.asc_fma(d, a, b, 128), a * b + d),
        (lambda d, a, b: reg.asc_mul_add(d, a, b, 128), a * d + b),
        (lambda d, a, b: reg.asc_duplicate(d, 3, 2, 1, 8), 0 * d + 3),
        (lambda d, a, b: reg.asc_mul(d, a, b, 2, 1, 1, 1, 8, 8, 0), a * np.tile(b[:64], 2)),
        (lambda d, a, b: reg.asc_mul_scalar(d, a, 2, 2, 1, 1, 8, 0), 2 * np.tile(a[:64], 2)),
        (lambda d, a, b: reg.asc_copy_ub2ub(d, b, 512), b),
    ]
    results = on("A3", lambda: [in_ub(body, d, a, b)[0] for body, _ in cases])
    np.testing.assert_array_equal(results, [expected for _, expected in cases])


def test_repeat_forms_follow_the_mask_register_until_init():
    def body(masked, whole):
        reg.asc_set_vector_mask(1, 0b110)
        reg.asc_duplicate(masked, 1, 1, 1, 8)
        reg.asc_init()
        reg.asc_duplicate(whole, 1, 1, 1, 8)

    masked, whole = on("A3", lambda: in_ub(body, *np.zeros((2, 128), np.float16)))
    assert list(np.flatnonzero(masked)) == [1, 2, 64]
    assert whole.all()


def test_conversions_are_named_by_types_and_rounding():
    def body(floats, up, away, halves):
        reg.asc_float2int32_ru(up, floats, 2)
        reg.asc_float2int32_rna_sync(away, floats, 2)
        reg.asc_set_deq_scale(0.5)
        reg.asc_deq_int322half(halves, away, 2)

    arrays = np.float32([1.25, -2.5]), np.int32([0, 0]), np.int32([0, 0]), np.float16([0, 0])
    results = on("A2", lambda: in_ub(body, *arrays))
    assert [list(each) for each in results[1:]] == [[2, -2], [1, -3], [0.5, -1.5]]


@twins("pipe-race", "PIPE_V", chips=["A3"])
def test_nothing_orders_dependent_vector_calls(x, y, faulty):
    u, v = local_floats()
    reg.asc_duplicate(u, 1.0, 64)  # reported
    if not faulty:
        reg.asc_sync_pipe(reg.PIPE_V)
    reg.asc_exp(v, u, 64)  # reported


@twins("pipe-race", chips=CHIPS)
def test_sync_mte3_makes_loads_wait_for_stores(x, y, faulty):
    [u] = local_floats(1)
    for start in (0, 64):
        reg.asc_copy_gm2ub(u, x[start], 256)  # reported
        reg.asc_sync_mte2(0)
        reg.asc_copy_ub2gm(y[start], u, 256)  # reported
        (reg.asc_sync_mte2 if faulty else reg.asc_sync_mte3)(0)


@twins("pipe-race")
def test_a_non_blocking_lock_waits_for_nothing(x, y, faulty):
    [u], mode = local_floats(1), reg.ASC_LOCK_NON_BLOCK if faulty else reg.ASC_LOCK_BLOCK
    reg.asc_lock(reg.PIPE_MTE2, 1)
    reg.asc_copy_gm2ub(u, x, 256)  # reported
    reg.asc_unlock(reg.PIPE_MTE2, 1)
    reg.asc_lock(reg.PIPE_MTE3, 1, mode)
    reg.asc_copy_ub2gm(y, u, 256)  # reported
    reg.asc_unlock(reg.PIPE_MTE3, 1, mode)


@twins("mutex-misuse", "in the other mode")
def test_lock_and_unlock_in_different_modes(x, y, faulty):
    reg.asc_lock(reg.PIPE_V, 1, reg.ASC_LOCK_NON_BLOCK if faulty else reg.ASC_LOCK_BLOCK)
    reg.asc_unlock(reg.PIPE_V, 1)  # reported


@twins("unsupported", "no flag from PIPE_MTE2 to PIPE_MTE2")
def test_a_flag_from_a_pipe_to_itself(x, y, faulty):
    pipes = reg.PIPE_MTE2, reg.PIPE_MTE2 if faulty else reg.PIPE_V
    reg.asc_sync_notify(*pipes, 0)  # reported
    reg.asc_sync_wait(*pipes, 0)


@twins("core-race", chips=CHIPS, rounds=3, blocks=2, kind="MIX_AIC_1_2")
def test_inter_reaches_further_than_subblock(x, y, faulty):
    if asc.ascend_is_aiv():
        core, scope = asc.get_block_idx(), "subblock" if faulty else "inter"
        u, v = local_floats()
        reg.asc_copy_gm2ub_sync(u, x, 32)
        reg.asc_copy_ub2gm(y[8 * core], u, 32)  # reported
        getattr(reg, f"asc_sync_{scope}_arrive")(reg.PIPE_MTE3, 0)
        getattr(reg, f"asc_sync_{scope}_wait")(reg.PIPE_MTE2, 0)
        reg.asc_copy_gm2ub(v, y, 128)  # reported


@twins("flag-left-set", "AIV 1 never waits", kind="MIX_AIC_1_2")
def test_block_reaches_both_vector_cores_and_intra_one(x, y, faulty):
    if asc.ascend_is_aic():
        arrive = reg.asc_sync_block_arrive if faulty else reg.asc_sync_intra_arrive
        arrive(reg.PIPE_FIX, 0)  # reported
    elif reg.asc_get_sub_block_id() == 0:
        (reg.asc_sync_block_wait if faulty else reg.asc_sync_intra_wait)(reg.PIPE_V, 0)


def test_prototypes_of_another_chip_are_refused():
    def hints(body):
        return [each.hint for each in launch(lambda x, y: body(ub(x.dtype, 64), x), *floats())]

    assert hints(lambda u, x: reg.asc_add(u, u, u, 8)) == ["it needs --chip A3 or A2"]
    assert hints(lambda u, x: reg.asc_copy_gm2ub_align(u, x, *[0] * 6)) == [
        "it needs --chip A3 or A2"
    ]
    assert on("A3", lambda: hints(lambda u, x: reg.asc_lock(reg.PIPE_V, 0))) == [
        "it needs --chip 950"
    ]


def test_calls_that_make_no_sense_say_why():
    message = refusal(lambda x, y: reg.asc_copy_ub2gm(y, ub(x.dtype, 8)))
    assert "asc_copy_ub2gm(dst, src, n_burst, len_burst, dst_stride, src_stride)" in message
    assert "must be a LocalTensor" in refusal(lambda x, y: reg.asc_copy_gm2ub(x, y, 32))
    assert "order of the arguments" in refusal(lambda x, y: reg.asc_sync_inter_wait(0, reg.PIPE_V))
