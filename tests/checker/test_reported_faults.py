"""What the reports say for faults that Ascend users have hit, and for a rule's other causes."""

import numpy as np
import pytest

from hcclsim import asc, host
from hcclsim._rules.registry import RULES
from hcclsim._rules.scaffolds import program
from support import errors, lines_of, run
from support.hccl import CMD, INT32, SUM, connect, launch, make_tiling


@pytest.mark.parametrize(
    ("rule", "phrases"),
    [
        ("collective-mismatch", ["collective number 1", "rank 1: AllGather", "rank 0: AllReduce"]),
        ("flag-counter-overflow", ["set 16 times", "overflows"]),
        ("bad-flag-id", ["id 16 aliases id 0"]),
        ("too-many-prepares", ["at most 63", "repeat"]),
        ("hccl-buffer-race", ["written by AIV 1", "AIV 0 releases the turn", "sync_all()"]),
        ("blocks-overlap", ["overlap at elements 32..63", "strideCount must be at least 64"]),
    ],
)
def test_the_report_says_what_is_needed(rule, phrases):
    example = RULES[rule].example
    code = compile(program(example, repaired=False), "job.py", "exec")
    report = str(errors(lambda: exec(code, {}), example.ranks)[0])
    assert [phrase for phrase in phrases if phrase not in report] == []


def init_twice(hccl, x, tiling):
    hccl.init_v2(asc.get_hccl_context(0), tiling)


def second_object(hccl, x, tiling):
    asc.Hccl().init_v2(asc.get_hccl_context(0), tiling)


def tiling_in_gm(hccl, x, tiling):
    asc.Hccl().init_v2(asc.get_hccl_context(0), x)


def third_context(hccl, x, tiling):
    assert asc.get_hccl_context(2) is None


def after_finalize(hccl, x, tiling):
    hccl.finalize()
    hccl.all_reduce(x, x, 8, INT32, SUM)


def overlapping_displacements(hccl, x, tiling):
    hccl.all_to_all_v(x, [4, 4], [0, 4], INT32, x + 16, [4, 4], [0, 3], INT32, commit=True)


def shifted_in_place(hccl, x, tiling):
    hccl.all_reduce(x, x + 4, 8, INT32, SUM, commit=True)


def repeat_wraps(hccl, x, tiling):
    hccl.all_reduce(x, x, 1, INT32, SUM, repeat=257, commit=True)


@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        (init_twice, "bad-hccl-init"),
        (second_object, "bad-hccl-init"),
        (tiling_in_gm, "bad-hccl-init"),
        (third_context, "bad-hccl-init"),
        (after_finalize, "hccl-not-live"),
        (overlapping_displacements, "blocks-overlap"),
        (shifted_in_place, "blocks-overlap"),
        (repeat_wraps, "repeat-out-of-range"),
    ],
)
def test_other_causes_of_a_rule(fault, rule):
    def job():
        launch(fault, np.zeros(32, np.int32), make_tiling())

    found = errors(job, 2, strict=True)[0]
    assert found.rule == rule
    assert 0 < found.sites[0].line - fault.__code__.co_firstlineno <= 2


def test_the_in_place_forms_are_silent():
    def body(hccl, x):
        own = x + 8 * hccl.get_rank_id()
        hccl.reduce_scatter(x, own, 8, INT32, SUM, commit=True)
        hccl.all_gather(own, x, 8, INT32, commit=True)

    def job():
        launch(body, x := np.ones(16, np.int32))
        return x.tolist()

    assert run(job, 2) == [[2] * 16] * 2


def test_changing_the_step_size_under_an_open_handle():
    def job():
        tiling = make_tiling("AlltoAllV")
        config = host.Mc2CcTilingConfig(
            "hccl_world_group", CMD.HCCL_CMD_ALLTOALLV, "AlltoAll=level0:fullmesh"
        )
        config.get_tiling(tiling.init)
        config.get_tiling(tiling.entries[1])
        config.set_step_size(1)
        config.get_tiling(tiling.entries[0])

        @asc.jit
        def kernel(x, tiling):
            hccl = connect(tiling)
            hccl.set_cc_tiling_v2(64 + 512)
            hccl.all_to_all_v(x, [1], [0], INT32, x + 1, [1], [0], INT32, commit=True)
            hccl.set_cc_tiling_v2(64)
            hccl.finalize()

        kernel[1](np.zeros(2, np.int32), tiling)

    allow = ["host-setting-lost", "cc-tiling-overwritten"]
    [found] = errors(job, chip="A3", strict=True, allow=allow)
    assert (found.rule, lines_of(found)) == ("bad-steps", ["hccl.set_cc_tiling_v2(64)"])
