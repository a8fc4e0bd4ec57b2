"""Mc2CcTilingConfig's bytes, and what SetCcTilingV2 selects."""

import struct

import numpy as np
import pytest

import hcclsim
from hcclsim import asc, host
from support import error, errors, lines_of, run
from support.hccl import CMD, FP16, FP32, INT32, SUM, launch, make_tiling


class UserTiling(asc.Struct):
    """The struct on the SetCcTilingV2 page."""

    init: asc.Mc2InitTiling
    all_gather: asc.Mc2CcTiling
    all_reduce_1: asc.Mc2CcTiling
    all_reduce_2: asc.Mc2CcTiling
    param: asc.uint32


GATHER, REDUCE_1, REDUCE_2 = 64, 576, 1088


def user_tiling():
    tiling = UserTiling()
    name = hcclsim.world().name
    config = host.Mc2CcTilingConfig(name, CMD.HCCL_CMD_ALLGATHER, "AllGather=level0:doublering")
    assert config.get_tiling(tiling.init) == config.get_tiling(tiling.all_gather) == 0
    assert config.set_op_type(CMD.HCCL_CMD_ALLREDUCE) == 0
    for entry, algorithm in ((tiling.all_reduce_1, "fullmesh"), (tiling.all_reduce_2, "ring")):
        assert config.set_alg_config(f"AllReduce=level0:{algorithm}") == 0
        assert config.get_tiling(entry) == 0
    return tiling


def test_sizes_and_offsets():
    assert (asc.Mc2InitTiling.sizeof(), asc.Mc2CcTiling.sizeof()) == (64, 512)
    names = "init", "all_gather", "all_reduce_1", "all_reduce_2", "param"
    assert [asc.offsetof(UserTiling, name) for name in names] == [0, 64, 576, 1088, 1600]


@pytest.mark.parametrize(("chip", "dev_type"), [("A2", 1), ("A3", 255)])
def test_every_byte(chip, dev_type):
    def job():
        tiling = UserTiling()
        config = host.Mc2CcTilingConfig("tp", 7, "ReduceScatter=level0:ring", 2, 3, 4, 2)
        settings = {"debug_mode": 4, "queue_num": 258, "comm_block_num": 3, "step_size": 5}
        settings |= {"skip_local_rank_copy": 1, "skip_buffer_window_copy": 2}
        for name, value in settings.items():
            assert getattr(config, f"set_{name}")(value) == 0
        for part in (tiling.init, tiling.all_reduce_2, tiling.all_gather):
            assert config.get_tiling(part) == 0
        return tiling.pack()

    init = struct.pack("<II8IBBHHB17x", 100, 2, 1088, 64, *[0] * 6, 4, 0, 258, 3, dev_type)
    entry = struct.pack(
        "<4B9x3B128s128sII232x", 1, 2, 5, 1, 2, 4, 3, b"tp", b"ReduceScatter=level0:ring", 7, 2
    )
    assert run(job, chip=chip) == [init + entry + bytes(512) + entry + bytes(4)]


@pytest.mark.parametrize(
    ("setter", "good", "bad"),
    [
        ("set_op_type", [1, 20], [0, 21]),
        ("set_group_name", ["x" * 128], ["x" * 129, "é" * 65]),
        ("set_alg_config", ["x" * 128], ["x" * 129]),
        ("set_reduce_type", [0, 3], [4]),
        ("set_skip_local_rank_copy", [0, 1], [2]),
        ("set_skip_buffer_window_copy", [0, 2], [3]),
        ("set_debug_mode", [1, 4, 250, 255], [0, 5, 249]),
        ("set_step_size", [], [1]),  # on the 950
    ],
)
def test_setters_return_0_or_1(setter, good, bad):
    def job():
        config = host.Mc2CcTilingConfig("g", 2, "")
        return [getattr(config, setter)(value) for value in good + bad]

    assert run(job, allow="host-call-failed") == [[0] * len(good) + [1] * len(bad)]


def test_get_tiling_refuses_a_ninth_entry_and_a_name_with_no_room_for_its_nul():
    def job():
        class Many(asc.Struct):
            init: asc.Mc2InitTiling
            entries: asc.Mc2CcTiling * 9

        tiling, config = Many(), host.Mc2CcTilingConfig("x" * 128, 2, "")
        results = [config.get_tiling(tiling.init), config.get_tiling(tiling.entries[0])]
        config.set_group_name("x" * 127)
        return results + [config.get_tiling(entry) for entry in tiling.entries]

    assert run(job, allow="host-call-failed") == [[0, 1, *[0] * 8, 1]]


def tasks(launch):
    return [(task.handle, task.op, task.tiling_offset, task.algorithm) for task in launch.tasks]


@pytest.mark.parametrize("chip", ["950", "A3", "A2"])
def test_page_kernel_with_different_op_types(chip):
    @asc.jit
    def kernel(send, recv, tiling):
        hccl = asc.Hccl()
        hccl.init_v2(asc.get_hccl_context(0), tiling)
        if (
            hccl.set_cc_tiling_v2(asc.offsetof(UserTiling, "all_gather")) != asc.HCCL_SUCCESS
            or hccl.set_cc_tiling_v2(asc.offsetof(UserTiling, "all_reduce_1")) != asc.HCCL_SUCCESS
        ):
            return
        hccl.wait(hccl.all_gather(send, recv, 2, FP16, commit=True))
        hccl.wait(hccl.all_reduce(send, recv, 2, FP16, SUM, commit=True))
        hccl.finalize()

    def job():
        send, recv = np.full(2, hcclsim.world().rank + 1, np.float16), np.zeros(6, np.float16)
        return tasks(kernel[1](send, recv, user_tiling())), recv.tolist()

    gather = "doublering" if chip == "A3" else "fullmesh"
    expected = [(0, "AllGather", GATHER, gather), (1, "AllReduce", REDUCE_1, "fullmesh")]
    assert run(job, 3, chip=chip) == [(expected, [6, 6, 2, 2, 3, 3])] * 3


@pytest.mark.parametrize("commit_late", [False, True])
def test_page_kernel_with_two_tilings_of_one_op_type(commit_late):
    """Committing after the slot has changed shows that the tiling is captured at Prepare."""

    @asc.jit
    def kernel(send, recv, tiling):
        hccl = asc.Hccl()
        hccl.init_v2(asc.get_hccl_context(0), tiling)
        for index, offset in enumerate((REDUCE_1, REDUCE_2)):
            if hccl.set_cc_tiling_v2(offset) != asc.HCCL_SUCCESS:
                return
            handle = hccl.all_reduce(send, recv + index, 1, FP16, SUM, commit=not commit_late)
            if not commit_late:
                hccl.wait(handle)
        for handle in range(2 * commit_late):
            hccl.commit(handle)
        hccl.finalize()

    def job():
        send, recv = np.float16([[2048, 1, 1][hcclsim.world().rank]]), np.zeros(2, np.float16)
        return tasks(kernel[1](send, recv, user_tiling())), recv.tolist()

    expected = [(0, "AllReduce", REDUCE_1, "fullmesh"), (1, "AllReduce", REDUCE_2, "ring")]
    assert run(job, 3, chip="A3") == [(expected, [2048, 2050])] * 3


@pytest.mark.parametrize(
    ("config", "algorithm"), [("fullmesh;level1:pairwise", "fullmesh"), ("pairwise", "pairwise")]
)
def test_the_server_reads_alg_config_up_to_the_semicolon(config, algorithm):
    def job():
        x, tiling = np.zeros(8, np.int32), make_tiling("AlltoAll", algorithm=config)
        return launch(lambda h, x: h.all_to_all(x, x + 4, 2, INT32, commit=True), x, tiling=tiling)

    assert run(job, 2, chip="A3")[0].tasks[0].algorithm == algorithm


def test_set_cc_tiling_v2_fails_before_init_and_on_an_impossible_op_type():
    def job():
        results, tiling = [], user_tiling()
        tiling.all_gather.op_type = 21

        @asc.jit
        def kernel(tiling):
            hccl = asc.Hccl()
            results.append(hccl.set_cc_tiling_v2(REDUCE_1))
            hccl.init_v2(asc.get_hccl_context(0), tiling)
            results.extend(map(hccl.set_cc_tiling_v2, (GATHER, 10_000, REDUCE_1)))
            hccl.finalize()

        with pytest.raises(hcclsim.SimulationError) as failure:
            kernel[1](tiling)
        return results, [each.rule for each in failure.value.diagnostics]

    assert run(job) == [([-1, -1, 0, 0], ["hccl-not-live", "bad-cc-tiling"])]


def test_a_tiling_for_another_group_is_refused():
    def job():
        other = hcclsim.new_group([0], "other")
        tiling = make_tiling(group=other)
        launch(
            lambda h, x: h.all_reduce(x, x, 1, FP32, SUM, commit=True), np.ones(1), tiling=tiling
        )

    found = error(job)
    assert found.rule == "wrong-cc-tiling"
    assert "'other'" in found.message
    assert "h.all_reduce" in lines_of(found)[0]


def test_an_unlisted_entry_only_warns():
    def job():
        tiling = user_tiling()
        tiling.init.mc2_hcomm_cnt = 1

        @asc.jit
        def kernel(tiling):
            hccl = asc.Hccl()
            hccl.init_v2(asc.get_hccl_context(0), tiling)
            hccl.set_cc_tiling_v2(REDUCE_1)
            hccl.finalize()

        return kernel[1](tiling).diagnostics

    [[found]] = run(job, strict=False)
    assert (found.rule, found.severity) == ("bad-cc-tiling", "warning")
    assert [each.rule for each in errors(job, strict=True)] == ["bad-cc-tiling"]
