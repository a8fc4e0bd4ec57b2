"""The ways in which real kernels are written."""

import traceback

import numpy as np
import pytest

import hcclsim
from support import error, lines_of, run
from support.cpp import load, needs_compiler

pytestmark = [needs_compiler, pytest.mark.slow, pytest.mark.usefixtures("each_compiler")]


def test_names_that_kernels_use_or_declare_themselves(tmp_path):
    source = """
        #include "ascendc/host_api/tiling/template_argument.h"
        ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_BOOL_DECL(SPLITS, 0, 1),);
        ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(SPLITS, 0, 1)),);
        namespace AscendC { constexpr MatmulConfig CFG_MDL = GetMDLConfig(true);
                            static_assert(CFG_MDL.intrinsicsCheck && AscendC::CFG_NORM.doNorm); }
        namespace matmul { constexpr auto where = MC2_BUFFER_LOCATION::MC2_BUFFER_TYPE_WINDOW_IN; }
        template <typename A, typename B> __aicore__ A AlignUp(A, B) { return 40; }
        __aicore__ inline int Sum(uint64_t a, uint64_t b) { return a + b; }
        template <int n> __aicore__ int* table() { __ubuf__ int own[n]; return own; }
        template <bool SPLITS> __global__ __mix__(1, 2)
        void kernel(const int* x, __kfc_workspace__ __gm__ int* y) {
            ICachePreLoad(2), SetMaskNorm();
            SyncAll<false>();
            if ASCEND_IS_AIV {
                y += 16 * GetBlockIdx();
                DataCopyParams rows{2, 1, 0, 0};
                rows.srcGap = 1;
                DataCopy(ub<int>(1024, 16), gm(x), rows);
                drain();
        #if ORIG_DTYPE_X == DT_BF16 && ORIG_DTYPE_X != DT_FLOAT16
                int found[] = {block_idx, block_num, get_subblockid(), min(block_idx, 1u),
                               Std::max(3, 4L), AlignUp(1, 2), Sum(1, 2), int(matmul::where),
                               ub<int>(1024, 16).GetValue(8), table<8>() != table<16>()};
        #endif
                for (int block_idx = 0; block_idx < 10; ++block_idx)
                    y[block_idx] = found[block_idx];
            }
        }
        """
    kernel = load(tmp_path, source, "kernel<true>", defines={"DTYPE_X": "bfloat16_t"})
    assert kernel[3](np.arange(24, dtype="i4"), y := np.zeros((6, 16), "i4")).diagnostics == []
    expected = [[at // 2, 3, at % 2, at > 1, 4, 40, 3, 2, 16, 1] for at in range(6)]
    assert y[:, :10].tolist() == expected


def test_scalar_code(tmp_path):
    source = """
        __global__ __aicore__ void kernel(float* y) {
            TPipe pipe;
            TBuf<TPosition::LCM> buffer;
            pipe.InitBuffer(buffer, asc_get_vf_len());
            auto h = buffer.AllocTensor<half>();
            auto i = h[16].ReinterpretCast<int>();
            auto tiny = h[32].ReinterpretCast<fp8_e4m3fn_t>();
            SyncAll();
            h(0) = 1.5, h(0) *= 3, i(0) = 4, i(0)++, i(0) |= 2, tiny.SetValue(0, fp8_e4m3fn_t{64});
            half copy = h(0);
            float found[] = {h(0), half(h(0)) + 1, bfloat16_t(copy), i(0), tiny.GetValue(0).bits,
                             sqrt(16.0f), abs(-2.5f), INT_MAX > 0 && FLT_MAX > 0};
            for (float each : found) *y++ = each;
        }
        """
    assert load(tmp_path, source)[1](y := np.zeros(8, "f4")).diagnostics == []
    assert y.tolist() == [4.5, 5.5, 4.5, 7, 64, 4, 2.5, 1]


def test_the_host_program_in_a_source_is_left_out(tmp_path):
    source = """
        #include <stdlib.h>
        #include "acl/acl.h"
        #include "tiling/platform/platform_ascendc.h"
        template <typename T> aclError check(T code) { return code == EXIT_FAILURE; }
        constexpr int twice(int n) { return 2 * n; }
        struct Op { __aicore__ Op() {} __aicore__ inline int Get(); };
        __aicore__ inline int Op::Get() { return twice(3); }
        extern "C" void start(aclrtStream stream);
        template <int n>
        __vector__ __global__ void kernel(__gm__ int* y) { *y = n * Op().Get(); assert(!y[1]); }
        extern "C" void start(aclrtStream stream) { kernel<2><<<8, nullptr, stream>>>(NULL); }
        int32_t main(int32_t argc, char* argv[]) { aclInit(nullptr); }
        """
    kernel = load(tmp_path, source, "kernel<7>")
    kernel[1](y := np.zeros(2, "i4"))
    assert y[0] == 42
    assert "assert(!y[1])" in lines_of(error(lambda: kernel[1](np.ones(2, "i4"))))[0]


def test_spellings_of_a_hardware_loop(tmp_path):
    heads = ["4 > i; i = i + 1", "(i < 4); ++i", "i < n >> 1; i++", "i != 4; --other, i += 1"]
    body = """{ addr_reg at = asc_update_addr_reg_b32(64); asc_loadalign(v, p, at);
                asc_add(v, v, v, m); asc_storealign(p, v, at, m); } asc_mem_bar(VST_VLD);"""
    source = """
        __simd_vf__ void doubles(__ubuf__ float* p, int n, int other) {
            vector_float v;
            vector_bool m = asc_create_mask_b32(PAT_ALL);
            LOOPS
        }
        __global__ __vector__ void kernel(__gm__ float* x) {
            static __ubuf__ float own[256];
            asc_copy_gm2ub(own, x + 256 * block_idx, 1024), drain();
            doubles(own, 8, 0), drain();
            asc_copy_ub2gm(x + 256 * block_idx, own, 1024);
        }
        """.replace("LOOPS", "".join(f"for (uint16_t i = 0; {head}) {body}" for head in heads))
    x = np.arange(512, dtype="f4")
    assert load(tmp_path, source)[2](x).diagnostics == []
    assert x.tolist() == list(range(0, 512 * 16, 16))
    with pytest.raises(ValueError, match=r"kernel.cpp:6: .* only inside functions"):
        load(tmp_path, "__ubuf__ float all[8]; __global__ void kernel() {}")


def test_a_matmul_whose_tiling_is_constant(tmp_path):
    source = """
        using In = MatmulType<TPosition::GM, CubeFormat::ND, half>;
        using Out = MatmulType<TPosition::GM, CubeFormat::ND, float>;
        constexpr MatmulShapeParams SHAPE = {64, 96, 128, 32, 32, 64};
        constexpr MatmulFuncParams HOW{false, false, false, false, 0, IterateOrder::ORDER_N};
        constexpr auto CONFIG = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(HOW, SHAPE);
        struct Op {
            constexpr static auto FIXED = GetMatmulApiTiling<In, In, Out, Out>(CONFIG);
            Matmul<In, In, Out, Out, FIXED> mm;
        };
        __global__ __aicore__ void kernel(half* a, half* b, float* c) {
            TPipe pipe;
            Op op;
            REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), op.mm, (TCubeTiling*)nullptr);
            op.mm.SetOrgShape(128, 96, 128);
            op.mm.SetTensorA(gm(a)[GetBlockIdx() * 64 * 128]);
            op.mm.SetTensorB(gm(b));
            op.mm.IterateAll(gm(c)[GetBlockIdx() * 64 * 96]);
            op.mm.End();
        }
        """
    a, b = (np.random.default_rng(n).integers(-3, 4, (128, n)).astype("f2") for n in (128, 96))
    c = np.zeros((128, 96), "f4")
    assert load(tmp_path, source)[1](a, b, c).diagnostics == []
    np.testing.assert_array_equal(c, a.astype("f4") @ b.astype("f4"))


def test_polls_are_silent_if_answered_and_deadlocks_if_not(tmp_path):
    source = """
        #define SYNC(event) do { SetFlag<event>(0); WaitFlag<event>(0); } while (0)
        __global__ __aicore__ void kernel(__gm__ int32_t* flags, int style, bool answers) {
            TPipe pipe;
            TQue<TPosition::VECIN, 1> queue;
            pipe.InitBuffer(queue, 1, 32);
            auto own = gm(flags);
            if (block_idx == 2) {
                for (int at = 0; at < 1 + answers; ++at) WriteGmByPassDCache(flags + 32 * at, 1);
                return;
            }
            for (int at = 0; at < 2; ++at) {
                int32_t seen = 0;
                if (style == 0) while (true) {
                    auto local = queue.AllocTensor<int32_t>();
                    DataCopy(local, own[32 * at], 8);
                    SYNC(HardEvent::MTE2_S);
                    seen = local.GetValue(0);
                    SYNC(HardEvent::S_MTE2);
                    queue.FreeTensor(local);
                    if (seen) break;
                }
                if (style == 1) do {
                    DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(own[32 * at]);
                } while (own(32 * at) != 1);
                if (style == 2) for (; !seen;) seen = ReadGmByPassDCache(flags + 32 * at);
            }
        }
        """
    kernel = load(tmp_path, source)

    def job(style, answers):
        kernel[3](np.zeros(64, "i4"), style, answers)

    for style in range(3):
        run(job, args=[style, True])
        assert error(job, args=[style, False], timeout=8).rule == "deadlock", style


def test_faults_on_either_kind_of_core_and_odd_arrays(tmp_path):
    source = """
        #include <cassert>
        __global__ __mix__(1, 1) void kernel(int* x, int* y, int* none, int which = 0) {
            if (which == g_coreType) x[1 << 20] = 1;
            assert(which != 3);
            if ASCEND_IS_AIV { y[0] = 5, y[1] = x[1]; }
        }
        """
    kernel, x, none = load(tmp_path, source), np.zeros(4, "i4"), np.zeros(0, "i4")
    for which in (1, 2, 3):
        words = "an assertion fails" if which == 3 else "byte 4194304; argument 'x'"
        with pytest.raises(hcclsim.SimulationError, match=words) as failure:
            kernel[1](x, x, none, which)
        for frame, _ in traceback.walk_tb(failure.tb):  # as a debugger would
            repr(frame.f_locals)
    (frozen := x.view()).flags.writeable = False
    kernel[1](frozen, x[1:], none, 0)
    assert x.tolist() == [0, 5, 5, 0]
    with pytest.raises(ValueError, match="argument 'y', which is a read-only array"):
        kernel[1](x.copy(), frozen, none, which=0)
