"""Scalar calls, the control register, NumericLimits and AscendC::Std, from C++."""

import ml_dtypes
import numpy as np
import pytest

import hcclsim
from support import error, run
from support.cpp import load, needs_compiler
from support.kernels import on

pytestmark = needs_compiler

# A macro with commas in its argument, which reports the condition that fails.
CHECK = """
    #define CHECK(...) hcclsim::require(__VA_ARGS__, #__VA_ARGS__)
"""


def test_scalar_calls(tmp_path):
    source = """
        __aicore__ inline void Count(__gm__ uint32_t* word, uint32_t by) { AtomicAdd(word, by); }
        __global__ __aicore__ void kernel(__gm__ uint32_t* words, __gm__ uint64_t* wide,
                                          __gm__ float* real, __gm__ half* halves) {
            CHECK(GetBitCount<1>(0xFFFF) == 16 && ScalarGetCountOfValue<0>(~0ULL) == 0);
            CHECK(GetSFFValue<1>(0x100) == 8 && ScalarGetSFFValue<0>(~0ULL) == -1);
            CHECK(CountLeadingZero(1) == 63 && ScalarCountLeadingZero(~0ULL) == 0);
            CHECK(CountBitsCntSameAsSignBit(1) == 62 && sflbits(-2) == 62 && asc_sflbits(0) == -1);
            CHECK(asc_popc(7) == 3 && asc_zero_bits_cnt(7) == 61 && asc_clz(7) == 61);
            CHECK(asc_ffs(8) == 3 && asc_ffz(7) == 3);
            CHECK(asc_set_nthbit(0, 63) == 1ULL << 63 && asc_clear_nthbit(~0ULL, 0) == ~1ULL);

            CHECK(ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(2.5f) == 3);
            CHECK(Cast<float, int32_t, RoundMode::CAST_FLOOR>(-2.5f) == -3);
            CHECK(Cast<float, half, RoundMode::CAST_ODD>(3.14159f) == 3.142578125f);
            CHECK(asc_float2int32_rn(2.5f) == 2 && asc_float2int32_rna(2.5f) == 3);
            bfloat16_t rounded = Cast(3.14159f);
            CHECK(Cast(rounded) == 3.140625f && ToFloat(ToBfloat16(3.14159f)) == 3.140625f);
            CHECK(Cast(float8_e4m3_t{0x40}) == 2 && ToFloat(hifloat8_t{0x08}) == 1);
            CHECK(Cast(fp4x2_e2m1_t{0x7D}) == -3);

            CHECK(AtomicAdd(words, 5u) == 0 && AtomicMax(words, 9u) == 5);
            CHECK(AtomicMin(words, 7u) == 9 && AtomicCas(words, 7u, 8u) == 7);
            CHECK(AtomicExch(wide, ~0ULL) == 0 && asc_atomic_sub(wide, 1) == ~0ULL);
            CHECK(AtomicAdd(real, 1.5f) == 0 && asc_atomic_cas(real, 1.5f, 2.5f) == 1.5f);
            Async<EngineType::AIV, Count>(words + 1, 1);
            Async<EngineType::AIC, Count>(words + 1, 2);

            SetStoreAtomicConfig<AtomicDtype::ATOMIC_F16, AtomicOp::ATOMIC_SUM>();
            uint16_t type = 9, op = 9;
            GetStoreAtomicConfig(type, op);
            asc_set_store_atomic_config_v2(5, 2);
            asc_store_atomic_config config;
            asc_get_store_atomic_config(config);
            CHECK(type == 2 && op == 0 && config.atomic_type == 5 && config.atomic_op == 2);

            SetSaturationFlag<SaturationMode::FLOAT>(true);
            CHECK(GetSaturationFlag<SaturationMode::FLOAT>() && GetCtrlSpr<48, 48>() == 0);
            SetSaturationStrategy<OverrideStrategy::USE_API>();
            CHECK(GetSaturationStrategy() == OverrideStrategy::USE_API);
            ResetCtrlSpr<60, 60>();
            set_ctrl(sbitset1(get_ctrl(), 53));
            SetAtomicType<float>();
            CHECK(asc_get_ctrl() == (1LL << 60 | 1LL << 53 | 1 << 6));
            set_atomic_none();

            uint32_t version = 0, in_c = 1;
            GetArchVersion(version);
            asc_get_arch_ver(in_c);
            static_assert(GetUBSizeInBytes() == 248 * 1024);
            CHECK(version == in_c && GetRuntimeUBSize() == GetUBSizeInBytes());
            int64_t counter = GetProgramCounter(), start = GetSystemCycle();
            Nop<1000>();
            CHECK(counter != GetProgramCounter() && asc_get_system_cycle() > start + 300);

            half step = 1.5;
            CHECK(step++ == 1.5f && --step == 1.5f && (step > 1 ? -step : step) == -1.5f);
            volatile __gm__ half* polled = halves;
            half first = *polled;
            polled[1] = first;
            auto local = ub<half>(0, 16);
            local.SetValue(0, halves[0]);
            Duplicate(ub<half>(32, 16), local.GetValue(0), 16);
            drain();
            halves[2] = ub<half>(32, 16).GetValue(3);
            halves[3] = *polled != *polled;
        }
        """
    halves = np.uint16([0x7C01, 0, 0, 0])
    arrays = np.zeros(2, "u4"), np.zeros(1, "u8"), np.zeros(1, "f4")
    assert load(tmp_path, CHECK + source)[1](*arrays, halves.view("f2")).diagnostics == []
    assert [each.tolist() for each in arrays] == [[8, 1], [2**64 - 2], [2.5]]
    assert halves.tolist() == [0x7C01, 0x7C01, 0x7C01, 0x3C00]


@pytest.mark.slow
@pytest.mark.usefixtures("each_compiler")
def test_limits_and_std(tmp_path):
    source = """
        template <typename T>
        __aicore__ void Limits(__gm__ T* out) {
            using L = NumericLimits<T>;
            auto at = [](int row) { return ub<T>(32 * row, 32 / sizeof(T)); };
            L::Max(at(0), 1), L::Lowest(at(1), 1), L::Min(at(2), 1), L::Infinity(at(3), 1);
            L::NegativeInfinity(at(4), 1), L::DeNormMin(at(5), 1);
            L::QuietNaN(at(6), 1), L::SignalingNaN(at(7), 1);
            drain();
            for (int row = 0; row < 8; ++row) out[row] = at(row).GetValue(0);
            drain();
        }
        template <size_t... indexes>
        constexpr size_t Total(Std::index_sequence<indexes...>) { return (indexes + ...); }

        __global__ __aicore__ void kernel(__gm__ half* a, __gm__ bfloat16_t* b, __gm__ float* c) {
            Limits(a), Limits(b), Limits(c);
            static_assert(NumericLimits<half>::Max() == 65504.0f);
            static_assert(NumericLimits<int8_t>::Min() == -128);
            static_assert(NumericLimits<int8_t>::Max() == 127);
            static_assert(NumericLimits<uint32_t>::Max() == ~0u);
            static_assert(NumericLimits<uint8_t>::Lowest() == 0);

            static_assert(Total(Std::make_index_sequence<5>{}) == 10);
            static_assert(Std::is_floating_point_v<const half> && !Std::is_integral_v<half>);
            static_assert(Std::is_one_of_v<int, float, int> && !Std::is_one_of<int, float>::value);
            static_assert(Std::is_same_v<Std::remove_cvref_t<const int&>, int>);
            static_assert(Std::max(2, 3) == 3 && Std::min(2, 3) == 2 && Std::ceil_align(5, 4) == 8);
            CHECK(Std::abs(-3) == 3 && Std::sqrt(2.25f) == 1.5f);
            CHECK(Std::sqrt((int64_t(1) << 62) - 1) == (int64_t(1) << 31) - 1);

            Std::tuple<uint32_t, float, bool> mixed = Std::make_tuple(22, 3.5, true);
            Std::get<0>(mixed) += 1;
            static_assert(Std::tuple_size<decltype(mixed)>::value == 3);
            static_assert(Std::is_same_v<Std::tuple_element<1, decltype(mixed)>::type, float>);
            int whole = 0;
            float part = 0;
            bool flag = false;
            Std::tie(whole, part, flag) = mixed;
            CHECK(whole == 23 && part == 3.5f && flag);
            auto tensors = Std::make_tuple(ub<int>(1024, 8), gm(c));
            Std::get<0>(tensors).SetValue(0, 4);
            CHECK(Std::get<0>(Std::move(tensors)).GetValue(0) == 4);
        }
        """
    arrays = [np.zeros(8, each) for each in (np.float16, ml_dtypes.bfloat16, np.float32)]
    assert load(tmp_path, CHECK + source)[1](*arrays).diagnostics == []
    for found, nans in zip(
        arrays, [[0x7E00, 0x7D00], [0x7FC0, 0x7FA0], [0x7FC00000, 0x7FA00000]], strict=True
    ):
        info = ml_dtypes.finfo(found.dtype)
        expected = info.max, info.min, info.smallest_normal, np.inf, -np.inf
        assert list(found[:6]) == [*expected, info.smallest_subnormal]
        assert found[6:].view(f"u{found.itemsize}").tolist() == nans


@pytest.mark.slow
def test_the_a3_has_no_numeric_limits(tmp_path):
    source = "__global__ __aicore__ void kernel(float* y) { *y = NumericLimits<float>::Max(); }"
    with pytest.raises(hcclsim.SimulationError, match="only the 950 has NumericLimits"):
        on("A3", lambda: load(tmp_path, source)[1](np.zeros(1, "f4")))


@pytest.mark.slow
def test_scalar_atomics_reach_only_the_own_window(tmp_path):
    source = """
        __global__ __aicore__ void kernel(int32_t updates_peer) {
            auto context = (__gm__ uint64_t*)GetHcclContext<0>();
            uint32_t rank = context[2];
            auto own = (__gm__ int32_t*)context[4 + rank];
            auto peers = (__gm__ int32_t*)context[5 - rank];
            if (updates_peer) AtomicAdd(peers, 5);
            Duplicate(ub<int>(0, 8), 5, 8);
            drain();
            SetAtomicAdd<int>();
            DataCopy(gm(peers), ub<int>(0, 8), 8);
            SetAtomicNone();
            while (AtomicAdd(own, 0) != 5) {}
        }
        """
    kernel = load(tmp_path, source)
    run(lambda: kernel[1](0).diagnostics, 2)
    assert "another rank's" in error(lambda: kernel[1](1), 2).message
