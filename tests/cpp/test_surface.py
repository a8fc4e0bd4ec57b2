"""Each part of the C++ API does what NumPy says that it should."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc, host
from support import run
from support.cpp import load, needs_compiler
from support.hccl import make_tiling

pytestmark = [needs_compiler, pytest.mark.usefixtures("each_compiler")]


def test_copies_queues_and_vector_calls(tmp_path):
    source = """
        __global__ __aicore__ void kernel(__gm__ float* x, float* y, half* z, float gain) {
            TPipe pipe;
            TQue<QuePosition::VECIN, 2> in;
            TQueBind<TPosition::VECOUT, TPosition::GM, 1> out;
            TBuf<> spare;
            pipe.InitBuffer(in, 2, 256);
            pipe.InitBuffer(out, 1, 1024);
            GetTPipePtr()->InitBuffer(spare, 1024);
            auto a = in.AllocTensor<float>();
            DataCopyPad(a, gm(x), DataCopyExtParams{1, 61 * 4, 0, 0, 0}, {true, 0, 3, 9.0f});
            in.EnQue(a);
            a = in.DeQue<float>();
            LocalTensor<float> r = out.AllocTensor<float>(), t = spare.Get<float>();
            uint64_t even[2] = {0x5555555555555555, 0};
            Muls(r, a, gain, 64);
            Duplicate<float>(r[64], 0, 192);
            Add<float, true>(r[64], a, a, even, 1, {1, 1, 1, 8, 8, 8});
            Max(r[128], a, r, 64, 1, BinaryRepeatParams());
            ReduceMax<float>(r[192], a, t, 64, true);
            auto narrow = spare.GetWithOffset<half>(64, 512);
            Cast(narrow, a, RoundMode::CAST_RINT, 64);
            r(200) = a(1);
            r.SetValue(201, a.GetValue(2) + r.GetSize());
            event_t id = static_cast<event_t>(pipe.FetchEventID(HardEvent::S_MTE3));
            SetFlag<HardEvent::S_MTE3>(id);
            WaitFlag<HardEvent::S_MTE3>(id);
            out.EnQue(r);
            DataCopy(gm(y), out.DeQue<float>(), {2, 16, 0, 0});
            SetAtomicAdd<half>();
            DataCopy(gm(z), narrow, 64);
            SetAtomicNone();
            in.FreeTensor(a);
            out.FreeTensor(r);
        }
        """
    x, y, z = np.arange(61, dtype=np.float32) - 5, np.zeros((4, 64), np.float32), np.ones(64, "f2")
    assert load(tmp_path, source)[1](x, y, z, gain=0.5).diagnostics == []
    a = np.append(x, [9] * 3)
    assert y[:3].tolist() == [list(a / 2), list(2 * a * ([1, 0] * 32)), list(np.maximum(a, a / 2))]
    assert (y[3, 0], y[3].view(np.int32)[1], y[3, 8], y[3, 9]) == (55, 60, -4, 253)
    assert z.tolist() == list(a + 1)


@pytest.mark.parametrize(("c_type", "dtype"), [("half", asc.half), ("bfloat16_t", asc.bfloat16)])
def test_scalar_floats_round_as_numpys(tmp_path, c_type, dtype):
    source = """
        template <typename T>
        __global__ __aicore__ void kernel(T* every, float* wide, float* given, T* narrow, int n) {
            for (int i = 0; i < n; ++i) wide[i] = every[i], narrow[i] = given[i];
        }
        """
    every = np.arange(2**16, dtype=np.uint16).view(dtype.numpy)
    with np.errstate(all="ignore"):
        exact = every.astype(np.float32)
        given = exact + (np.roll(exact, 1) - exact) * np.resize(
            np.float32([0.5, 0.25, 0.75]), 2**16
        )
        wide, narrow = np.zeros_like(exact), np.zeros_like(every)
        load(tmp_path, source, f"kernel<{c_type}>")[1](every, wide, given, narrow, 2**16)
        np.testing.assert_array_equal(wide, exact)
        np.testing.assert_array_equal(
            *(x.astype("f4") for x in (narrow, given.astype(dtype.numpy)))
        )


def test_each_kind_of_core_has_its_own_code_and_variables(tmp_path, capfd):
    source = """
        __BLOCK_LOCAL__ static int own = 100;
        __global__ __mix__(1, 2) void kernel() {
            own += GetBlockIdx();
            SyncAll<false>();
            if ASCEND_IS_AIV { AscendC::printf("vector %d %.1f\\n", own, half(1.5)); }
        #ifdef __DAV_C310_CUBE__
            static_assert(g_coreType == AIC);
            PRINTF("cube %d\\n", own);
        #endif
        }
        """
    load(tmp_path, source)[2]()
    expected = ["AIC 0: cube 100", "AIC 1: cube 101"]
    expected += [f"AIV {core}: vector {100 + core} 1.5" for core in range(4)]
    assert sorted(capfd.readouterr().out.splitlines()) == expected


@pytest.mark.parametrize(("key", "expected"), [(1, [7, 1]), (2, [9, 2])])
def test_tiling_keys_pick_the_struct_and_the_kernel_type(tmp_path, key, expected):
    source = """
        #include "register/tilingdata_base.h"
        namespace optiling {
        BEGIN_TILING_DATA_DEF(First)
            TILING_DATA_FIELD_DEF(uint32_t, value);
        END_TILING_DATA_DEF;
        }
        class Second { uint32_t skipped, value; };
        extern "C" __global__ __aicore__ void kernel(GM_ADDR out, GM_ADDR tilingGM) {
            REGISTER_TILING_DEFAULT(First);
            REGISTER_TILING_FOR_TILINGKEY("TILING_KEY_VAR == 2", Second);
            KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
            KERNEL_TASK_TYPE(2UL, KERNEL_TYPE_MIX_AIC_1_2);
            GET_TILING_DATA(tiling, tilingGM);
            if (g_coreType == AIV && !GetBlockIdx() && (TILING_KEY_IS(1) || TILING_KEY_IS(2))) {
                out[0] = tiling.value, out[1] = GetTaskRation();
            }
        }
        """
    out, kernel = np.zeros(2, np.uint8), load(tmp_path, source, defines={"TILING_KEY_VAR": key})
    kernel[1](out, np.uint32([7, 9]).tobytes())
    assert out.tolist() == expected


def test_matmul_tile_by_tile_with_a_bias(tmp_path):
    source = """
        #include "lib/matmul_intf.h"
        using A = matmul::MatmulType<TPosition::GM, CubeFormat::ND, half>;
        using B = matmul::MatmulType<TPosition::GM, CubeFormat::ND, half, true>;
        using C = matmul::MatmulType<TPosition::GM, CubeFormat::ND, float>;
        constexpr MatmulConfig CONFIG = GetMDLConfig(false, false, 0);
        __global__ void kernel(half* a, half* b, float* bias, float* c, TCubeTiling tiling) {
            TPipe pipe;
            Matmul<A, B, C, C, CONFIG> mm;
            REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm);
            if (GetBlockIdx() == 1) return;
            mm.Init(&tiling);
            mm.SetTensorA(gm(a));
            mm.SetTensorB(gm(b), true);
            mm.SetBias(gm(bias));
            while (mm.Iterate()) mm.template GetTensorC<true>(gm(c));
            mm.End();
        }
        """
    tiler, tiling = host.MatmulApiTiling(host.get_ascendc_platform()), asc.TCubeTiling()
    place = asc.TPosition.GM, asc.CubeFormat.ND
    tiler.set_a_type(*place, asc.half)
    tiler.set_b_type(*place, asc.half, True)
    tiler.set_c_type(*place, asc.float32)
    tiler.set_bias_type(*place, asc.float32)
    tiler.enable_bias(True)
    tiler.set_shape(300, 400, 32)
    tiler.set_org_shape(300, 400, 32)
    tiler.get_tiling(tiling)
    a, b = (np.random.default_rng(n).integers(-3, 4, (n, 32)).astype("f2") for n in (300, 400))
    bias, c = np.arange(400, dtype="f4"), np.zeros((300, 400), "f4")
    assert load(tmp_path, source)[1](a, b, bias, c, tiling).diagnostics == []
    np.testing.assert_array_equal(c, a.astype("f4") @ b.T.astype("f4") + bias)


def test_all_to_all_v_with_a_query_loop_and_a_copied_tiling(tmp_path):
    source = """
        struct Tiling { Mc2InitTiling init; Mc2CcTiling entries[8]; };
        __global__ __aicore__ void kernel(GM_ADDR send, GM_ADDR recv, GM_ADDR tilingGM) {
            GET_TILING_DATA_WITH_STRUCT(Tiling, fetched, tilingGM);
            Tiling tiling = fetched;
            static constexpr HcclServerConfig worker = {CoreType::ON_AIV, 0};
            Hccl<HCCL_SERVER_TYPE_AICPU, worker> hccl;
            hccl.InitV2(GetHcclContext<0>(), &tiling);
            hccl.SetCcTilingV2(offsetof(Tiling, entries));
            uint64_t own = hccl.GetRankId() + 1, sent[2] = {own, own}, from[2] = {0, 2};
            uint64_t received[2] = {1, 2}, to[2] = {0, 1};
            auto type = HcclDataType::HCCL_DATA_TYPE_INT32;
            auto task = hccl.AlltoAllV<true>(send, sent, from, type, recv, received, to, type);
            while (hccl.Query(task) < 1) {}
            hccl.Finalize();
        }
        """
    kernel = load(tmp_path, source)

    def job():
        recv = np.zeros(3, np.int32)
        kernel[1](
            np.arange(4, dtype="i4") + 10 * hcclsim.world().rank, recv, make_tiling("AlltoAllV")
        )
        return recv.tolist()

    assert run(job, 2, chip="A3") == [[0, 10, 11], [2, 12, 13]]


@pytest.mark.slow
def test_batch_write_takes_addresses_that_the_kernel_has_stored(tmp_path):
    source = """
        struct Tiling { Mc2InitTiling init; Mc2CcTiling entry; };
        struct Item { uint64_t local, remote, count; uint32_t type, rank; };
        __global__ __aicore__ void kernel(int32_t* x, Item* item, int32_t* seen, Tiling tiling) {
            Hccl hccl;
            hccl.InitV2(GetHcclContext<0>(), &tiling);
            hccl.SetCcTilingV2(offsetof(Tiling, entry));
            uint32_t rank = hccl.GetRankId(), peer = (rank + 8) % 16;
            auto from = (__gm__ int32_t*)hccl.GetWindowsOutAddr(rank);
            GM_ADDR to = hccl.GetWindowsInAddr(peer);
            *from = *x;
            *item = {(uint64_t)from, (uint64_t)to, 1, HCCL_DATA_TYPE_INT32, peer};
            dcci(item, ENTIRE_DATA_CACHE);
            hccl.BatchWrite<true>((GM_ADDR)item, 1);
            auto own = (__gm__ int32_t*)hccl.GetWindowsInAddr(rank);
            while (ReadGmByPassDCache(own) == 0) {}
            *seen = *own;
            hccl.Finalize();
        }
        """
    kernel = load(tmp_path, source)

    def job():
        seen, x = np.zeros(1, np.int32), np.int32([hcclsim.world().rank + 1])
        tiling = make_tiling(asc.HcclCMDType.HCCL_CMD_BATCH_WRITE)
        kernel[1](x, np.zeros(4, np.uint64), seen, tiling)
        return seen.item()

    assert run(job, 16, chip="A2") == [*range(9, 17), *range(1, 9)]


VECTOR_FUNCTIONS = """
    #include "c_api/reg_compute/compute/reg_addr_reg.h"
    __simd_callee__ inline vector_float twice(vector_float v, vector_bool& m) {
        return asc_add(v, v, m);
    }
    __simd_vf__ inline void streams(__ubuf__ float* dst, __ubuf__ float* src, uint32_t count) {
        vector_float v;
        for (uint16_t i = 0; i < 16; i++) {
            vector_bool mask = asc_update_mask_b32(count);
            asc_loadalign_postupdate(v, src, 64);
            asc_add_scalar(v, v, 1.0f, mask);
            asc_storealign(dst + i * 64, v, mask);
        }
        dst[1023] = src[-1] + count;
    }
    __simd_vf__ inline void rows(__ubuf__ float* dst, __ubuf__ float* src) {
        vector_float v, copy;
        auto mask = asc_create_mask_b32(PAT_ALL);
        for (uint16_t row = 0; row < 2; ++row)
            for (uint16_t i = 0; i <= 7; i += 1) {
                addr_reg from = asc_update_addr_reg_b32(128, 64);
                iter_reg to = asc_update_addr_reg_b32(64, 512);
                asc_loadalign((vector_uint32_t&)v, (__ubuf__ uint32_t*)src, from);
                copy = v;
                asc_neg(v, v, mask);
                copy = twice(copy, mask);
                asc_storealign(dst, copy, to, mask);
            }
    }
    __global__ __vector__ void kernel(__gm__ float* x, __gm__ float* y, bool by_rows) {
        asc_init();
        __ubuf__ float in[1024], out[1024];
        asc_copy_gm2ub(in, x, 4096);
        asc_copy_gm2ub(out, y, 4096);
        asc_sync_notify(PIPE_MTE2, PIPE_V, EVENT_ID0);
        asc_sync_wait(PIPE_MTE2, PIPE_V, EVENT_ID0);
        by_rows ? rows(out, in) : asc_vf_call<streams>(out, in, 1000u);
        asc_sync();
        asc_copy_ub2gm(y, out, 4096);
    }
    """


def test_vector_functions(tmp_path):
    kernel, x = load(tmp_path, VECTOR_FUNCTIONS), np.arange(1024, dtype=np.float32)

    def job(by_rows):
        kernel[1](x, y := np.zeros_like(x), by_rows)
        return y.tolist()

    assert run(job, args=[False]) == [[*range(1, 1001), *[0] * 23, 1023]]
    expected = 2 * x.reshape(8, 2, 64).swapaxes(0, 1).ravel()
    assert run(job, args=[True], addr_reg_order="innermost-first") == [expected.tolist()]


def test_raw_stores_to_ub_are_not_taken_for_uninitialised_data(tmp_path):
    source = """
        __global__ __aicore__ void kernel(__gm__ int32_t* y, int count) {
            auto local = ub<int32_t>(64, 16);
            for (int i = 0; i < count; ++i) ((__ubuf__ int32_t*)local.GetPhyAddr())[i] = i;
            DataCopy(gm(y), local, 16);
        }
        """
    kernel, y = load(tmp_path, source), np.zeros(16, np.int32)
    kernel[1](y, 16)
    assert y.tolist() == list(range(16))
    with pytest.raises(hcclsim.SimulationError, match="uninitialised"):
        kernel[1](y, 8)
