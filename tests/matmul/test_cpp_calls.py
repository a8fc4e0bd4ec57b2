"""Matmul's template arguments and rarer calls, from C++."""

import numpy as np
import pytest

from hcclsim import host
from support import error
from support.cpp import load, needs_compiler
from support.matmul import FLOAT, HALF, filled, product, small, tiler_for

pytestmark = [needs_compiler, pytest.mark.slow]

TYPES = """
    constexpr auto GM = TPosition::GM;
    constexpr auto ND = CubeFormat::ND;
    using In = MatmulType<GM, ND, half>;
    using Out = MatmulType<GM, ND, float>;
"""
WORKING = """
    using Shared = MatmulType<GM, ND, half, false, LayoutMode::NONE, true>;
    using Ins = MatmulType<GM, ND, half, false, LayoutMode::BNGS1S2>;
    using Outs = MatmulType<GM, ND, float, false, LayoutMode::BNGS1S2>;
    constexpr auto SPECIAL = GetSpecialMDLConfig(), LOOPED = GetNormalConfig(false, true);
    constexpr MatmulFuncParams HOW{false, false, false, false, 0, IterateOrder::ORDER_N};
    static_assert(GetMMConfig<MatmulConfigMode::CONFIG_NORM>(HOW).iterateOrder == HOW.iterateOrder);
    using Direct = MatmulImpl<In, Shared, Out>;
    static_assert(std::is_same_v<Direct::AType, In> && Direct::BType::ibShare);
    static_assert(std::is_same_v<Direct::CType, Direct::BiasType>);

    __global__ void kernel(half* a, half* b, float* c, float* work, TCubeTiling tiling) {
        TPipe pipe;
        Matmul<In, Shared, Out, Out, CFG_IBSHARE_NORM,
               MatmulCallBackFunc<nullptr, nullptr, nullptr>, Impl::Detail::MatmulPolicy> shared;
        Matmul<In, In, MatmulType<TPosition::VECIN, ND, float>, Out, SPECIAL> ahead;
        Matmul<Ins, Ins, Outs, Out, LOOPED> looped;
        TCubeTiling own = tiling;
        own.shareL1Size += 32;  // The host's types no longer apply.
        REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), shared, &own, ahead, &own, looped, &own);
        const bool is_second = shared.GetSubBlockIdx();
        shared.SetUserDefInfo(0);
        shared.SetSelfDefineData(0);
        shared.SetTensorA(gm(a));
        shared.SetTensorB(gm(b));
        shared.IterateAll(gm(c + 256 * is_second), 0, false, false, is_second);
        if (is_second) return;

        auto tile = ub<float>(0, 256);
        auto negated = [&](int slot) {
            Muls(tile, tile, -1.0f, 256);
            drain();
            DataCopy(gm(c + 256 * slot), tile, 256);
            drain();
        };
        ahead.SetWorkspace(work, 1024);
        ahead.SetTensorA(gm(a));
        ahead.SetTensorB(gm(b));
        ahead.Iterate<false>();
        ahead.AsyncGetTensorC(tile);
        ahead.WaitGetTensorC();
        negated(2);
        ahead.End();

        looped.SetWorkspace(work + 256, 4096);
        looped.SetTensorA(gm(a));
        looped.SetTensorB(gm(b));
        looped.IterateNBatch<false>(4, 1, 1, false);
        looped.GetBatchTensorC<true>(tile, 1, 1);
        negated(3);
        looped.GetBatchC<false>(tile, 1, 1);
        negated(4);
        DataCopy(tile, looped.GetBatchTensorC<false>(1, 1), 256);
        drain();
        negated(5);
        DataCopy(tile, looped.GetBatchC<false>(1, 1), 256);
        drain();
        negated(6);
    }
"""
REFUSED = {
    "MatmulCallBackFunc": "Use<In, CFG_NORM, MatmulCallBackFunc<nullptr, CopyA>>()",
    "TrianUpperMatmulPolicy": "Use<In, CFG_NORM, None, Impl::Detail::TrianUpperMatmulPolicy>()",
    "policy of the kernel's own": "Use<In, CFG_NORM, None, Own>()",
    "MatmulTypeWithScale": "Use<MatmulTypeWithScale<GM, GM, ND, half, false, GM, ND>>()",
    "SparseMatmulType": "Use<SparseMatmulType<GM, GM, ND, int8_t>>()",
    "enableRelu": "Use<In, RELU>()",
    "GetOffsetC": "mm.GetOffsetC()",
    "SetSparseIndex": "mm.SetSparseIndex(gm(x))",
    "SetTensorScaleA": "mm.SetTensorScaleA(gm(x))",
    "SetTensorScaleB": "mm.SetTensorScaleB(gm(x))",
    "SetAntiQuantScalar": "mm.SetAntiQuantScalar(half(0), half(1))",
    "SetAntiQuantVector": "mm.SetAntiQuantVector(local, local)",
    "CO1": "mm.Iterate(false, local)",
    "both GM and UB": "mm.GetTensorC(gm(x), local)",
}
REFUSING = """
    using None = MatmulCallBackFunc<>;
    void CopyA(const LocalTensor<int8_t>&, const __gm__ void*, int, int, int, int,
               uint64_t, uint64_t) {}
    template <const auto& config, typename Impl_, typename A, typename B, typename C, typename Bias>
    struct Own : Impl::Detail::MatmulPolicy<config, Impl_, A, B, C, Bias> {};
    constexpr auto RELU = [] { auto config = CFG_NORM; config.enableRelu = true; return config; }();
    template <typename A, const auto& MM_CFG = CFG_NORM, typename Callbacks = None,
              MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
    void Use() { MatmulImpl<A, In, Out, Out, MM_CFG, Callbacks, MATMUL_POLICY>().End(); }
    __global__ __cube__ void kernel(uint8_t* x, int which) {
        MatmulImpl<In, In, Out> mm;
        LocalTensor<half> local;
        Use<In>();
"""


def test_the_calls_that_are_modelled(tmp_path):
    tiler = tiler_for((HALF, HALF, FLOAT), (16, 16, 16), cls=host.BatchMatmulTiling)
    for set_layout in (tiler.set_a_layout, tiler.set_b_layout, tiler.set_c_layout):
        set_layout(1, 16, 4, 1, 16)
    a, b = small((4, 16, 16)), small((4, 16, 16), seed=1)
    c, work = np.zeros((7, 16, 16), np.float32), np.zeros(5 * 256, np.float32)
    assert load(tmp_path, TYPES + WORKING)[1](a, b, c, work, filled(tiler)).diagnostics == []
    each = product(a, b)
    np.testing.assert_array_equal(c, [each[0], 0 * each[0], -each[0], *-each])


def test_the_rest_compile_and_are_refused_by_name(tmp_path):
    cases = "".join(f"if (which == {at}) {code};\n" for at, code in enumerate(REFUSED.values()))
    kernel, x = load(tmp_path, f"{TYPES}{REFUSING}{cases}}}"), np.zeros(32, np.uint8)
    assert kernel[1](x, -1).diagnostics == []
    for at, name in enumerate(REFUSED):
        found = error(lambda at=at: kernel[1](x, at))
        assert "does not model" in found.message
        assert name in found.message
