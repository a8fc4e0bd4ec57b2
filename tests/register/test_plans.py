"""A plan serves only the calls whose result it cannot change."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from hcclsim import asc, reg
from support import drain, gm, ub
from support.replays import savings

SIZE, CALLS = 512, 5
settings = SimpleNamespace(factor=2.0)


@reg.simd_vf
def scale(dst, src, addend=0.0, registers=SIZE // 64):
    mask = reg.asc_create_mask_b32(reg.PAT_ALL)
    for i in range(registers):
        value = reg.asc_mul_scalar(reg.asc_loadalign(src, i * 64), settings.factor, mask)
        reg.asc_storealign(dst, reg.asc_add_scalar(value, addend, mask), i * 64, mask)


def counting():
    return np.arange(1, 2 * CALLS * SIZE + 1, dtype=np.float32)


def replays(function, for_last=lambda dst, src: (dst, src), data=None, blocks=1):
    """One line calls the function on new data each time. `for_last` gives the last arguments."""

    @asc.jit
    def kernel(data):
        settings.factor = 2.0
        src, dst = ub(asc.float32, SIZE), ub(asc.float32, SIZE, at=4 * SIZE)
        for call in range(CALLS):
            own = gm(data + (asc.get_block_idx() * CALLS + call) * SIZE)
            asc.data_copy(src, own, SIZE)
            drain()
            function(*(for_last(dst, src) if call == CALLS - 1 else (dst, src)))
            drain()
            asc.data_copy(own, dst, SIZE)
            drain()

    return savings(kernel[blocks], counting() if data is None else data).replays


def test_cores_share_a_plan():
    assert replays(scale, blocks=2) == 2 * CALLS - 2


def another_factor(dst, src):
    settings.factor = 3.0
    return dst, src


def another_control(dst, src):
    reg.asc_set_ctrl(0)
    return dst, src


@pytest.mark.parametrize(
    "for_last",
    [
        another_factor,
        another_control,
        lambda dst, src: (dst, src, 1.0),
        lambda dst, src: (dst, src, 0.0, 6),
        lambda dst, src: (src, dst),
        lambda dst, src: (dst, src[1]),
        lambda dst, src: (dst, ub(asc.float32, SIZE - 64)),
    ],
)
def test_a_call_with_other_inputs_is_not_replayed(for_last):
    assert replays(scale, for_last) == CALLS - 3


def test_a_replay_races_like_the_function():
    @asc.jit
    def kernel(data):
        settings.factor = 2.0
        src, dst = ub(asc.float32, SIZE), ub(asc.float32, SIZE, at=4 * SIZE)
        for call in range(CALLS):
            asc.data_copy(src, gm(data), SIZE)
            if call < CALLS - 1:
                drain()
            scale(dst, src)
            drain()

    def launch(data):
        done = kernel[1](data)
        assert [each.rule for each in done.diagnostics] == ["pipe-race"]
        return done

    assert savings(launch, counting()).replays == CALLS - 2


def test_a_replay_gives_up_if_its_data_breaks_a_rule():
    @reg.simd_vf
    def divide(dst, src):
        mask, whole = reg.asc_create_mask_b32(reg.PAT_ALL), src.reinterpret_cast(asc.int32)
        for i in range(SIZE // 64):
            value = reg.asc_loadalign(whole, i * 64)
            reg.asc_storealign(whole, reg.asc_add(value, value, mask), i * 64, mask)
            quotient = reg.asc_div(value, value, mask)
            reg.asc_storealign(dst, quotient.reinterpret_cast(asc.float32), i * 64, mask)

    data = counting()
    data[CALLS * SIZE - 100] = 0
    assert replays(divide, data=data) == CALLS - 3


def test_a_replay_gives_up_if_its_data_masks_off_a_store():
    @reg.simd_vf
    def keep_positive(dst, src):
        mask = reg.asc_create_mask_b32(reg.PAT_ALL)
        for i in range(SIZE // 64):
            value = reg.asc_loadalign(src, i * 64)
            reg.asc_storealign(dst, value, i * 64, reg.asc_gt_scalar(value, 0.0, mask))

    data = counting()
    data[CALLS * SIZE - 100] = -1
    assert replays(keep_positive, data=data) == CALLS - 3


def test_a_function_with_side_effects_always_runs():
    calls = []

    @reg.simd_vf
    def counted(dst, src):
        calls.append(None)
        reg.asc_storealign(dst, reg.asc_loadalign(src), reg.asc_create_mask_b32(reg.PAT_ALL))

    assert (replays(counted), len(calls)) == (0, 2 * CALLS)


def test_a_replay_keeps_to_its_budget_of_python_calls():
    @asc.jit
    def kernel(times):
        src, dst = ub(asc.float32, SIZE), ub(asc.float32, SIZE, at=4 * SIZE)
        asc.duplicate(src, 1.0, SIZE)
        for _ in range(times):
            scale(dst, src)

    def python_calls(times):
        events = []
        sys.setprofile(lambda frame, event, argument: events.append(event))
        try:
            kernel[1](times)
        finally:
            sys.setprofile(None)
        return events.count("call")

    python_calls(3)  # It chooses the overloads.
    assert 0 < (python_calls(20) - python_calls(10)) / 10 <= 130
