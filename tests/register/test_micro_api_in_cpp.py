"""How C++ enters the register API, what its reports say, and that its fast paths change nothing."""

# A line of C++ reads best whole.
# ruff: noqa: E501

import numpy as np
import pytest

import hcclsim
from hcclsim._device.isa.register import function, plans
from support import error, lines_of, run
from support.cpp import load, needs_compiler, write

pytestmark = needs_compiler

SOURCE = """
    template <typename T>
    __aicore__ inline void Triple(__local_mem__ T* dst, __local_mem__ T* src, uint32_t count) {
        MicroAPI::RegTensor<T> x;
        static constexpr Reg::CastTrait odd = {Reg::RegLayout::ONE, {}, Reg::MaskMergeMode::ZEROING};
        Reg::RegTensor<half> narrow;
        Reg::RegTensor<float> wide;
        Reg::Cast<float, half, odd>(wide, narrow, Reg::CreateMask<half>());  // Nothing here depends on T.
        for (uint16_t i = 0; i < 8; ++i) {
            MicroAPI::MaskReg mask = MicroAPI::UpdateMask<T>(count);
            MicroAPI::AddrReg offset = MicroAPI::CreateAddrReg<T>(i, VECTOR_REG_WIDTH / sizeof(T));
            MicroAPI::DataCopy(x, src, offset);
            if constexpr (std::is_same_v<T, float>) {
                MicroAPI::Muls(x, x, 3.0f, mask);
            }
            MicroAPI::DataCopy<T, MicroAPI::PostLiteral::POST_MODE_UPDATE>(dst, x, 64, mask);
        }
    }

    namespace own {
    using namespace Reg;
    __simd_vf__ inline void Increment(__ubuf__ float* data, uint16_t lanes) {
        RegTensor<float> x;
        MaskReg all = CreateMask<float, MaskPattern::ALL>();
        for (uint16_t i = 0; i < 8; ++i) {
            LoadAlign(x, data + i * lanes);
            Adds<float>(x, x, 1, all);
            StoreAlign(data + i * lanes, x, all);
        }
    }

    int calls;
    inline void Neg(int) { ++calls; }
    inline void Count(__ubuf__ float* data) {
        calls = 0;
        __VEC_SCOPE__ {
            RegTensor<float> x;
            for (uint16_t i = 0; i < 8; ++i) {
                LoadAlign(x, data);
                Neg(0);
            }
            Duplicate(x, calls);
            Store(data + 511, x, 1);
        }
    }
    }

    inline void Break(__ubuf__ float* data, int fault) {
        MicroAPI::RegTensor<float> x, y;
        if (fault == 1) MicroAPI::Duplicate(x, 0);
        __VEC_SCOPE__
        {
            MicroAPI::MaskReg unset, all = MicroAPI::CreateMask<float>();
            MicroAPI::UnalignReg u;
            MicroAPI::DataCopy(x, data + (fault == 2));
            Reg::Add(x, x, x, fault == 3 ? unset : all);
            Reg::StoreAlign(data, x, all);
            if (fault != 4) Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>();
            Reg::LoadAlign(y, data);
            MicroAPI::DataCopyUnAlign(data, y, u, 3);
            if (fault != 5) MicroAPI::DataCopyUnAlignPost(data, u, 0);
            if (fault == 6) Reg::AddrReg offset = Reg::CreateAddrReg<float>(0, 64);
        }
    }

    __global__ __vector__ void kernel(__gm__ float* y, __gm__ float* x, int what) {
        auto in = ub<float>(0, 512), out = ub<float>(2048, 512);
        DataCopy(in, gm(x), 512);
        DataCopy(out, gm(y), 512);
        drain();
        auto src = (__local_mem__ float*)in.GetPhyAddr(), dst = (__local_mem__ float*)out.GetPhyAddr();
        if (what < 0) return;
        // If one of these fails, no result is stored.
        if (out.ReinterpretCast<fp4x2_e2m1_t>()[64].GetPhyAddr() != out[8].GetPhyAddr()) return;
        asc_set_saturation_flag(asc_saturation_mode::INT, true);
        if (!(asc_get_ctrl() >> 53 & 1) || !asc_get_saturation_flag(asc_saturation_mode::INT)) return;
        asc_set_saturation_strategy(asc_override_strategy::USE_API);
        if (asc_get_ctrl() >> 60 & 1 || asc_get_saturation_strategy() != asc_override_strategy::USE_API) return;
        ClearSpr<SpecialPurposeReg::AR>();
        if (GetSpr<SpecialPurposeReg::AR>()) return;
        if (what == 0) {
            VF_CALL<Triple<float>>(dst, src, 500u);
            for (int turn = 0; turn < 4; ++turn) AscendC::VF_CALL<own::Increment>(dst, 64);
            own::Count(dst);
        } else {
            Break(dst, what);
        }
        drain();
        DataCopy(gm(y), out, 512);
    }
    """


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write(tmp_path_factory.mktemp("micro_api"), SOURCE)


def launch(source, what):
    x, y = np.arange(512, dtype="f4"), np.zeros(512, "f4")
    assert not hcclsim.load_kernel(source, "kernel")[1](y, x, what).diagnostics
    return y


def test_loops_run_as_batches_and_functions_from_plans(source, monkeypatch):
    batched, replayed = [], []
    run_batch, run_plan = function.run_batch, plans.Plan.run
    monkeypatch.setattr(
        function, "run_batch", lambda *x: batched.append(run_batch(*x)) or batched[-1]
    )
    monkeypatch.setattr(plans.Plan, "run", lambda *x: replayed.append(run_plan(*x)) or replayed[-1])
    expected = np.where(np.arange(512) < 500, 3 * np.arange(512), 0) + 4
    expected[511] = 8  # The loop that calls the source's own Neg has run every iteration.
    np.testing.assert_array_equal(launch(source, 0), expected)
    assert (batched, replayed) == ([5, 5, 5], [True, True])


@pytest.mark.parametrize(
    ("fault", "rule", "name", "hint"),
    [
        (1, "vector-function-misuse", "MicroAPI::Duplicate", ""),
        (2, "misaligned", "MicroAPI::DataCopy", ""),
        (3, "register-unset", "Reg::Add", ""),
        (
            4,
            "missing-mem-bar",
            "Reg::LoadAlign",
            "LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>",
        ),
        (5, "unaligned-sequence", "MicroAPI::DataCopyUnAlign", "StoreUnAlignPost"),
        (6, "addr-reg-loops", "Reg::CreateAddrReg", ""),
    ],
)
def test_a_report_has_the_spelling_of_the_users_line(source, fault, rule, name, hint):
    with pytest.raises(hcclsim.SimulationError) as failure:
        launch(source, fault)
    found = failure.value.diagnostics[0]
    assert found.rule == rule
    assert name in found.message
    assert name in lines_of(found)[0]
    assert hint in found.hint
    assert "asc_" not in found.message + found.hint


def test_the_same_code_without_its_faults_is_silent(source):
    launch(source, 7)


@pytest.mark.slow
def test_an_a2_compiles_the_api_and_refuses_it_only_when_it_runs(source):
    run(lambda: launch(source, -1), chip="A2")
    assert error(lambda: launch(source, 0), chip="A2").rule == "unsupported"


@pytest.mark.slow
def test_registers_of_different_types_do_not_compile(tmp_path):
    source = """
        __simd_vf__ void f() { Reg::RegTensor<half> a; Reg::RegTensor<float> b; Reg::Abs(a, b, Reg::CreateMask<half>()); }
        __global__ __vector__ void kernel() {}
        """
    with pytest.raises(hcclsim.SimulationError, match="Abs"):
        load(tmp_path, source)[1]()
