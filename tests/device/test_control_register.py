"""The calls that read and write the control register."""

import numpy as np
import pytest

from hcclsim import asc, reg
from hcclsim.asc import OverrideStrategy, RoundMode, SaturationMode
from support import drain, ub
from support.kernels import CHIPS, floats, in_ub, launch, on, outputs, refusal, twins


@pytest.mark.parametrize("chip", CHIPS)
def test_flags_start_as_the_tables_say_and_each_has_its_own_bit(chip):
    bits = {SaturationMode.FLOAT: 48, SaturationMode.INT: 53, SaturationMode.CAST: 59}

    def kernel():
        assert [asc.get_saturation_flag(each) for each in bits] == [False, False, True]
        for mode, bit in bits.items():
            before, flipped = reg.asc_get_ctrl(), not asc.get_saturation_flag(mode)
            asc.set_saturation_flag(mode, flipped)
            assert reg.asc_get_ctrl() ^ before == 1 << bit
            assert asc.get_saturation_flag(mode) is flipped

    on(chip, lambda: outputs(kernel, blocks=2))


@pytest.mark.parametrize("chip", CHIPS)
def test_resetting_bit_48_gives_saturation(chip):
    def body(x):
        asc.reset_ctrl_spr(48, 48)
        asc.muls(x, x, 2, 1)

    assert on(chip, lambda: in_ub(body, np.float16([6e4]))) == [65504]


@pytest.mark.parametrize("chip", CHIPS)
def test_casts_to_integers_can_wrap(chip):
    def body(narrow, wide):
        asc.set_saturation_flag(SaturationMode.CAST, False)
        asc.cast(narrow, wide, RoundMode.CAST_NONE, 1)

    assert on(chip, lambda: in_ub(body, np.int16([0]), np.int32([65536 + 7])))[0] == [7]


@pytest.mark.parametrize(("chip", "expected"), [("950", 65504), ("A3", np.inf)])
def test_only_the_950_lets_a_cast_saturate_by_itself(chip, expected):
    def body(narrow, wide):
        reg.asc_set_ctrl(reg.asc_get_ctrl() & ~(1 << 60))
        asc.cast(narrow, wide, RoundMode.CAST_NONE, 1)

    assert on(chip, lambda: in_ub(body, np.float16([0]), np.float32([1e6])))[0] == [expected]


def test_the_strategy_is_bit_60():
    def kernel():
        assert asc.get_saturation_strategy() is OverrideStrategy.USE_GLOBAL
        asc.set_saturation_strategy(OverrideStrategy.USE_API)
        assert asc.get_ctrl_spr(60, 60) == 0
        assert asc.get_saturation_strategy() is OverrideStrategy.USE_API

    outputs(kernel)


@twins("unsupported", "only bit 48", chips=("A2", "A3"))
def test_the_a2_and_a3_have_one_bit(x, y, faulty):
    asc.set_ctrl_spr(*[60 if faulty else 48] * 2, 0)  # reported


@twins("unsupported", "at a time")
def test_the_950_takes_its_bits_one_at_a_time(x, y, faulty):
    asc.reset_ctrl_spr(59 if faulty else 60, 60)  # reported


@twins("unsupported", "bit 45")
def test_the_bit_that_changes_mmads_types_is_refused(x, y, faulty):
    asc.set_ctrl_spr(45, 45, int(faulty))  # reported


@twins("unsupported", "--chip 950", chips=("A3",))
def test_the_a3_has_no_flag_for_8_bit_floats(x, y, faulty):
    asc.get_saturation_flag(SaturationMode.FLOAT8 if faulty else SaturationMode.FLOAT)  # reported


def test_values_that_do_not_fit():
    assert "value" in refusal(lambda x, y: asc.set_ctrl_spr(48, 48, 2))
    assert "atomic type" in refusal(lambda x, y: asc.set_ctrl_spr(6, 8, 7))
    assert "atomic operator" in refusal(lambda x, y: asc.set_ctrl_spr(9, 10, 3))


def test_bits_6_to_10_are_the_atomic_mode():
    def kernel(x, y):
        asc.data_copy(local := ub(asc.float32, 8), x, 8)
        drain()
        asc.set_ctrl_spr(6, 8, 1)
        asc.data_copy(y, local, 8)
        asc.set_ctrl_spr(9, 10, 1)
        asc.data_copy(y[8], local, 8)
        asc.set_atomic_min(asc.half)
        assert asc.get_ctrl_spr(6, 10) == 0b10_010
        asc.set_atomic_type(asc.float32)
        asc.data_copy(y[16], local, 8)
        asc.reset_ctrl_spr(6, 10)
        asc.data_copy(y[24], local, 8)

    x = np.arange(8, dtype="f4")
    y = outputs(kernel, x, np.full((4, 8), 3, "f4"))[1]
    np.testing.assert_array_equal(y, [x + 3, x.clip(3), x.clip(None, 3), x])


@twins("atomic-left-on", "SetCtrlSpr", severity="warning")
def test_a_mode_that_bits_set_must_end_too(x, y, faulty):
    asc.set_ctrl_spr(6, 8, 1)  # reported
    asc.set_ctrl_spr(48, 48, 0)
    if not faulty:
        asc.set_atomic_none()


def test_bit_56_is_the_masks_counter_mode():
    def kernel(x, y):
        asc.set_mask_count()
        assert reg.asc_get_ctrl() >> 56 & 1
        reg.asc_set_ctrl(reg.asc_get_ctrl() ^ 1 << 56)

    assert on("A2", lambda: launch(kernel, *floats())) == []


def test_init_soc_state_keeps_only_bit_48():
    def body(halves, words):
        reg.asc_set_ctrl(1 << 53 | 1 << 6)
        asc.init_soc_state()
        assert reg.asc_get_ctrl() == 1 << 60
        asc.cast(halves, words, RoundMode.CAST_NONE, 1)

    assert in_ub(body, np.float16([0]), np.int32([7]))[0] == [7]
