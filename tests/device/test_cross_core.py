"""SyncAll and cross-core flags. Every verdict must hold under several interleavings."""

from functools import partial

import numpy as np
import pytest

from hcclsim import asc
from hcclsim.asc import PipeID, TPosition
from support import drain, ub
from support.kernels import CHIPS, floats, launch, on, outputs, refusal, twins

MTE2, MTE3, FIX = PipeID.PIPE_MTE2, PipeID.PIPE_MTE3, PipeID.PIPE_FIX

vector_twins = partial(twins, chips=CHIPS, rounds=4, blocks=3, kind="MIX_AIV_1_0")
mixed_twins = partial(twins, chips=CHIPS, rounds=4, blocks=2, kind="MIX_AIC_1_2")


def filled(value=1.0):
    asc.duplicate(local := ub(asc.float32, 8), value, 8)
    drain()
    return local


def landing():
    """Somewhere for this core to load to."""
    return asc.LocalTensor(
        asc.float32, TPosition.A1 if asc.ascend_is_aic() else TPosition.VECIN, 64
    )


def barrier_by_flags():
    asc.cross_core_set_flag(3, 0, MTE3)
    asc.cross_core_wait_flag(3)


def barrier_in_software(workspace):
    asc.sync_all(workspace.reinterpret_cast(asc.int32), ub(asc.int32, 64, at=1024))


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("barrier", ["hardware", "software", "flags"])
def test_values_travel_round_a_ring_of_cores(chip, barrier):
    def kernel(workspace, y):
        core = asc.get_block_idx()
        meet = {
            "hardware": asc.sync_all,
            "software": partial(barrier_in_software, workspace),
            "flags": barrier_by_flags,
        }[barrier]
        local = filled(core)
        for hop in range(18):  # more rounds than a flag's counter holds
            asc.data_copy(y[40 * hop + 8 * core], local, 8)
            meet()
            asc.data_copy(local, y[40 * hop + 8 * ((core + 1) % 5)], 8)
            drain()

    def job():
        kind, zeros = "AIV_ONLY" if barrier == "software" else "MIX_AIV_1_0", floats()[1]
        return [outputs(kernel, zeros, zeros, blocks=5, kind=kind)[1] for _ in range(3)]

    for y in on(chip, job, seed=2):
        assert (y[:720:8].reshape(18, 5) == (np.arange(18)[:, None] + np.arange(5)) % 5).all()


@vector_twins("core-race", "a cross-core flag set on PIPE_MTE3")
def test_a_flag_covers_only_its_own_pipe(x, y, faulty):
    core = asc.get_block_idx()
    asc.data_copy(y[8 * core], filled(), 8)  # reported
    asc.cross_core_set_flag(0, 0, PipeID.PIPE_V if faulty else MTE3)
    asc.cross_core_wait_flag(0)
    asc.data_copy(landing(), y[8 * ((core + 1) % 3)], 8)  # reported


@mixed_twins("core-race")
def test_mode_1_joins_only_the_vector_cores_of_one_block(x, y, faulty):
    if asc.ascend_is_aiv():
        core = asc.get_block_idx()
        asc.data_copy(y[8 * core], filled(), 8)  # reported
        asc.cross_core_set_flag(0, 1, MTE3)
        asc.cross_core_wait_flag(0, 1)
        asc.data_copy(landing(), y[8 * (core ^ (2 if faulty else 1))], 8)  # reported


@mixed_twins("core-race")
def test_mode_2_joins_a_cube_core_and_both_its_vector_cores(x, y, faulty):
    core = asc.get_block_idx()
    if asc.ascend_is_aiv():
        asc.data_copy(y[8 * core], filled(), 8)  # reported
        asc.cross_core_set_flag(0, 2, MTE3)
    else:
        asc.cross_core_wait_flag(0, 2)
        asc.data_copy(landing(), y[16 * (core ^ faulty)], 16)  # reported


@mixed_twins("core-race")
def test_mode_2_releases_both_vector_cores(x, y, faulty):
    core = asc.get_block_idx()
    if asc.ascend_is_aic():
        asc.data_copy(landing(), y[16 * core], 16)  # reported
        asc.cross_core_set_flag(0, 2, FIX if faulty else MTE2)
    else:
        asc.cross_core_wait_flag(0, 2)
        asc.data_copy(y[8 * core], filled(), 8)  # reported


@mixed_twins("core-race", chips=["950"])
def test_mode_4_names_one_vector_core(x, y, faulty):
    core = asc.get_block_idx()
    if asc.ascend_is_aiv():
        asc.data_copy(y[8 * core], filled(), 8)  # reported
        asc.cross_core_set_flag(5, 4, MTE3)
        asc.cross_core_wait_flag(6, 4)
        return
    for sub in (0, 1):
        asc.cross_core_wait_flag(5 + 16 * (sub ^ faulty), 4, MTE2)
        asc.data_copy(landing()[8 * sub], y[16 * core + 8 * sub], 8)  # reported
        asc.cross_core_set_flag(6 + 16 * sub, 4, PipeID.PIPE_S)


def test_the_950_stalls_only_the_pipe_that_a_wait_names():
    def kernel(x, y):
        core = asc.get_block_idx()
        asc.data_copy(y[8 * core], filled(), 8)
        asc.cross_core_set_flag(0, 0, MTE3)
        asc.cross_core_wait_flag(0, 0, PipeID.PIPE_V)
        asc.data_copy(landing(), y[8 * (1 - core)], 8)

    def rules():
        return {each.rule for each in launch(kernel, *floats(), blocks=2, kind="MIX_AIV_1_0")}

    assert rules() == {"core-race"}
    assert on("A3", rules) == set()


@mixed_twins("core-race", "sync_all(is_aiv_only=False)")
def test_the_usual_sync_all_leaves_cube_cores_out(x, y, faulty):
    if asc.ascend_is_aiv():
        asc.data_copy(y[8 * asc.get_block_idx()], filled(), 8)  # reported
    asc.sync_all(is_aiv_only=faulty)
    if asc.ascend_is_aic():
        asc.data_copy(landing(), y, 32)  # reported


@vector_twins("core-race", kind="AIV_ONLY")
def test_the_software_barrier_joins_only_the_cores_it_is_told_to(x, y, faulty):
    core = asc.get_block_idx()
    asc.data_copy(x[8 * core], filled(), 8)  # reported
    drain()
    asc.sync_all(y.reinterpret_cast(asc.int32), ub(asc.int32, 24, 1024), 2 if faulty else 3)
    asc.data_copy(landing(), x, 24)  # reported


@vector_twins("bad-sync-workspace", "needs 96 bytes", kind="AIV_ONLY")
def test_a_small_workspace(x, y, faulty):
    asc.sync_all(y.reinterpret_cast(asc.int32), ub(asc.int32, 8 if faulty else 24))  # reported


@vector_twins("bad-sync-workspace", "only 3 were launched", kind="AIV_ONLY")
def test_more_cores_than_were_launched(x, y, faulty):
    asc.sync_all(y.reinterpret_cast(asc.int32), ub(asc.int32, 64), 3 + faulty)  # reported


@vector_twins("sync-unavailable", "SyncAll<false>")
def test_waiting_for_cube_cores_that_do_not_exist(x, y, faulty):
    asc.sync_all(is_aiv_only=not faulty)  # reported


@mixed_twins("deadlock", "AIV 3")
def test_one_vector_core_never_reports(x, y, faulty):
    if asc.ascend_is_aic():
        asc.cross_core_wait_flag(0)  # reported
    elif not (faulty and asc.get_block_idx() == 3):
        asc.cross_core_set_flag(0, 2, MTE3)


@mixed_twins("deadlock")
def test_both_sides_wait_first(x, y, faulty):
    if asc.ascend_is_aic() and not faulty:
        asc.cross_core_set_flag(0, 2, FIX)
    asc.cross_core_wait_flag(0)  # reported
    if asc.ascend_is_aiv() or faulty:
        asc.cross_core_set_flag(0, 2, MTE3)


@mixed_twins("flag-left-set", "never waits")
def test_one_vector_core_never_waits(x, y, faulty):
    if asc.ascend_is_aic():
        asc.cross_core_set_flag(0, 2, FIX)  # reported
    elif not (faulty and asc.get_sub_block_idx()):
        asc.cross_core_wait_flag(0)


@mixed_twins("flag-counter-overflow", "16 times")
def test_a_counter_holds_fifteen(x, y, faulty):
    for _ in range(15 + faulty):
        if asc.ascend_is_aic():
            asc.cross_core_wait_flag(0)
        else:
            asc.cross_core_set_flag(0, 2, MTE3)  # reported


@vector_twins("bad-flag-id", "id 16 aliases id 0")
def test_flag_16_is_flag_0(x, y, faulty):
    asc.cross_core_set_flag(16 * faulty, 0, MTE3)  # reported
    asc.cross_core_wait_flag(0)


@mixed_twins("flag-id-clash", "pending", severity="warning", blocks=1)
def test_one_id_in_two_modes(x, y, faulty):
    if asc.ascend_is_aiv():
        asc.cross_core_set_flag(0, 1, MTE3)  # reported
        asc.cross_core_set_flag(1 - faulty, 0, MTE3)  # reported
        asc.cross_core_wait_flag(0)
        asc.cross_core_wait_flag(1 - faulty)


def exchange(mode, pipe=MTE3):
    def kernel(x, y):
        asc.cross_core_set_flag(0, mode, pipe)
        asc.cross_core_wait_flag(0, mode)

    return kernel


REFUSED = [
    (exchange(0), "AIV_ONLY", 2, "sync-unavailable", "MIX_AIV_1_0"),
    (exchange(0, FIX), "AIC_ONLY", 2, "sync-unavailable", "MIX_AIC_1_0"),
    (exchange(1), "MIX_AIV_1_0", 2, "sync-unavailable", "MIX_AIC_1_2"),
    (exchange(1), "MIX_AIC_1_2", 1, "wrong-core", "ascend_is_aiv"),
    (exchange(4), "MIX_AIC_1_2", 1, "unsupported", "--chip 950"),
    (exchange(0, PipeID.PIPE_S), "MIX_AIV_1_0", 2, "unsupported", "name the pipe"),
    (exchange(0, PipeID.PIPE_ALL), "MIX_AIV_1_0", 2, "unsupported", "name the pipe"),
    (lambda x, y: asc.sync_all(), "MIX_AIV_1_0", 49, "sync-unavailable", "at most 48 blocks"),
]


def test_synchronisation_that_the_launch_cannot_give_is_refused():
    def job():
        return [launch(each[0], *floats(), kind=each[1], blocks=each[2]) for each in REFUSED]

    for (*_, rule, words), found in zip(REFUSED, on("A3", job), strict=True):
        assert any(each.rule == rule and words in each.hint for each in found), found


def test_cube_cores_meet_in_mode_0():
    assert launch(exchange(0, FIX), *floats(), blocks=4, kind="MIX_AIC_1_0") == []


def test_misplaced_arguments_say_so():
    assert "and one in UB" in refusal(lambda x, y: asc.sync_all(x))
    assert "is_aiv_only" in refusal(lambda x, y: asc.sync_all(is_aiv_only=x))
    assert "the id comes first" in refusal(lambda x, y: asc.cross_core_set_flag(2, 8, MTE3))
