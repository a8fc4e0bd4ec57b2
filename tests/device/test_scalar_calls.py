"""Calls on one number, and queries of the system. Most values are the vendor's worked examples."""

import ml_dtypes
import numpy as np
import pytest

from hcclsim import asc, reg
from hcclsim.asc import RoundMode
from support.kernels import floats, in_ub, launch, on, outputs, refusal, twins

ONES = 2**64 - 1


def result_of(function, *arguments):
    results = []
    outputs(lambda: results.append(function(*arguments)))
    return results[0]


@pytest.mark.parametrize(
    ("function", "arguments", "expected"),
    [
        (asc.get_bit_count, (0xFFFF, 1), 16),
        (asc.scalar_get_count_of_value, (0xFFFF, 0), 48),
        (asc.get_sff_value, (0x1000000000000100, 1), 8),
        (asc.get_sff_value, (ONES, 0), -1),
        (asc.scalar_get_sff_value, (0xFF, 0), 8),
        (asc.count_leading_zero, (0x0100000000000020,), 7),
        (asc.scalar_count_leading_zero, (0,), 64),
        (reg.asc_clz, (-1,), 0),
        (asc.count_bits_cnt_same_as_sign_bit, (0x0100000000000020,), 6),
        (asc.count_bits_cnt_same_as_sign_bit, (0,), -1),
        (asc.count_bits_cnt_same_as_sign_bit, (-1,), -1),
        (asc.count_bits_cnt_same_as_sign_bit, (1 << 63,), 0),
        (reg.asc_sflbits, (-2,), 62),
        (reg.asc_popc, (-1,), 64),
        (reg.asc_zero_bits_cnt, (5,), 62),
        (reg.asc_ffs, (0,), -1),
        (reg.asc_ffz, (7,), 3),
        (reg.asc_set_nthbit, (1, 63), 2**63 + 1),
        (reg.asc_clear_nthbit, (ONES, 0), ONES - 1),
        (asc.scalar_cast, (3.14159, asc.half, RoundMode.CAST_ODD), 3.142578125),
        (asc.scalar_cast, (2.5, asc.int32, RoundMode.CAST_ROUND), 3),
        (asc.scalar_cast, (2.5, asc.int32, RoundMode.CAST_RINT), 2),
        (asc.scalar_cast, (-2.5, asc.int32, RoundMode.CAST_FLOOR), -3),
        (asc.scalar_cast, (1e20, asc.int32, RoundMode.CAST_CEIL), 2**31 - 1),
        (reg.asc_float2int32_ru, (1.25,), 2),
        (asc.to_bfloat16, (3.14159,), 3.140625),
        (asc.to_float, (3.140625,), 3.140625),
        (asc.to_float, (0x08, asc.hifloat8), 1),
        (asc.get_ub_size_in_bytes, (), 248 * 1024),
        (asc.get_runtime_ub_size, (), 248 * 1024),
    ],
)
def test_results(function, arguments, expected):
    assert result_of(function, *arguments) == expected


@twins("unsupported", "use CAST_ODD", chips=("950", "A2"))
def test_a_scalar_becomes_a_half_only_by_rounding_to_odd(x, y, faulty):
    mode = RoundMode.CAST_RINT if faulty else RoundMode.CAST_ODD
    asc.scalar_cast(1.5, asc.half, mode)  # reported


def test_arguments_out_of_range():
    assert "count_value" in refusal(lambda x, y: asc.get_bit_count(1, 2))
    assert "idx" in refusal(lambda x, y: reg.asc_set_nthbit(0, 64))


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float32])
def test_limits_of_floats(dtype):
    info, word = ml_dtypes.finfo(dtype), f"u{np.dtype(dtype).itemsize}"
    names = ["max", "lowest", "min", "infinity", "negative_infinity", "denorm_min"]
    names += ["quiet_nan", "signaling_nan"]
    numbers = [info.max, info.min, info.smallest_normal, np.inf, -np.inf, info.smallest_subnormal]
    expected = np.array([*numbers, np.inf, np.inf], dtype).view(word)
    expected[-2:] |= np.array([1 << info.nmant - 1, 1 << info.nmant - 2], word)

    def body(*tensors):
        for name, tensor in zip(names, tensors, strict=True):
            getattr(asc.NumericLimits(dtype), name)(tensor, 2)

    filled = np.array(in_ub(body, *np.zeros((8, 3), dtype))).view(word)
    assert filled.tolist() == [[each, each, 0] for each in expected]


def test_limits_of_integers():
    limits = asc.NumericLimits(asc.int16)
    assert [result_of(each) for each in (limits.max, limits.min)] == [32767, -32768]

    def hints(function):
        return [each.hint for each in launch(function)]

    assert hints(limits.infinity) == ["no chip supports it"]
    assert on("A2", lambda: hints(limits.max)) == ["it needs --chip 950"]


def test_nop_takes_scalar_time():
    def kernel(x, y):
        start = reg.asc_get_system_cycle()
        asc.nop(100_000)
        assert 30_000 < asc.get_system_cycle() - start < 100_000  # nanoseconds at 1 to 3 GHz

    outputs(kernel, *floats())


def test_cores_and_call_sites_have_numbers_of_their_own():
    cores, sites = [], set()

    def kernel():
        cores.append(reg.asc_get_core_id())
        sites.add(asc.get_program_counter())
        sites.add(asc.get_program_counter())

    outputs(kernel, blocks=2, kind="MIX_AIC_1_2")
    assert (len(set(cores)), len(sites)) == (6, 2)
    assert on("A2", lambda: result_of(asc.get_arch_version)) != result_of(asc.get_arch_version)


def test_the_base_of_the_flags_reads_back():
    def kernel():
        reg.asc_set_ffts_base_addr(0x1234)
        assert reg.asc_get_ffts_base_addr() == 0x1234

    on("A2", lambda: outputs(kernel))
