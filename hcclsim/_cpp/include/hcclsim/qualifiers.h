// The language's extensions. Those that expand to themselves are read and removed before compiling.
#pragma once

#define __global__ __global__
#define __aicore__ __aicore__
#define __host_aicore__ __aicore__
#define __cube__ __cube__
#define __vector__ __vector__
#define __mix__(cubes, vectors) __mix__(cubes, vectors)
#define __simd_vf__ __simd_vf__
#define __simd_callee__ __simd_callee__
#define __simt_vf__ __simt_vf__
#define __simt_callee__ __simt_vf__
#define __ubuf__ __ubuf__
#define KERNEL_TASK_TYPE_DEFAULT(type) __kernel_type__(type)
#define KERNEL_TASK_TYPE(key, type) __keyed_kernel_type__(TILING_KEY_VAR, key, type)

#define __kfc_workspace__
#define __gm__
#define __local_mem__ __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __ssbuf__
#define __host__
#define __schedmode__(mode)
#define __launch_bounds__(threads)
#define LAUNCH_BOUND(threads)
#define __inline__ inline
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __BLOCK_LOCAL__ __attribute__((section("hcclsim_block_local")))
#define GM_ADDR uint8_t*
#define likely(condition) (condition)
#define unlikely(condition) (condition)

// As with the vendor's compiler, a source is compiled once for each kind of core.
namespace AscendC {
constexpr int MIX = 0, AIC = 1, AIV = 2;
}
#ifdef __DAV_CUBE__
constexpr int g_coreType = AscendC::AIC;
#else
constexpr int g_coreType = AscendC::AIV;
#endif
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
