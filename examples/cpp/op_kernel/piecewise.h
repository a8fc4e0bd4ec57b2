// What the twins of examples/mc2 share. The structs match those of mc2/common.py.
#pragma once

#define ASCENDC_CUBE_ONLY
#include "kernel_operator.h"
#include "kernel_tiling/kernel_tiling.h"
#include "lib/hccl/hccl.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

constexpr uint16_t BARRIER = 3;
#if __NPU_ARCH__ == 3510
using Client = Hccl<HcclServerType::HCCL_SERVER_TYPE_CCU>;
#else
using Client = Hccl<HcclServerType::HCCL_SERVER_TYPE_AICPU>;
#endif

// A run of equal pieces of M. One Prepare covers a run.
struct Pieces {
    uint32_t firstRow, rows, count;
    TCubeTiling cube;
};

struct PiecewiseTiling {
    Mc2InitTiling init;
    Mc2CcTiling collective;
    uint32_t m, k, n;
    Pieces runs[2];  // the tiles and the tail; either may have no pieces
};

template <typename T>
class BlockMatmul {
public:
    __aicore__ inline void Init(TPipe* pipe) { REGIST_MATMUL_OBJ(pipe, GetSysWorkSpacePtr(), mm_); }

    // This cube core's blocks of c[rows, N] = a[rows, K] @ b[K, N]. It may have none.
    __aicore__ inline void Run(const TCubeTiling& cube, __gm__ T* a, __gm__ T* b, __gm__ T* c,
                               int32_t rows)
    {
        const int32_t k = cube.Ka, n = cube.N, across = Ceil(n, cube.singleCoreN);
        mm_.Init(&cube);
        for (int32_t block = GetBlockIdx(); block < across * Ceil(rows, cube.singleCoreM);
             block += GetBlockNum()) {
            const int64_t top = block / across * cube.singleCoreM;
            const int64_t left = block % across * cube.singleCoreN;
            mm_.SetTail(Std::min<int64_t>(cube.singleCoreM, rows - top),
                        Std::min<int64_t>(cube.singleCoreN, n - left), k);
            mm_.SetTensorA(At(a + top * k));
            mm_.SetTensorB(At(b + left));
            mm_.IterateAll(At(c + top * n + left));
        }
        mm_.End();
    }

private:
    __aicore__ static inline GlobalTensor<T> At(__gm__ T* address)
    {
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(address);
        return tensor;
    }

    using Type = MatmulType<TPosition::GM, CubeFormat::ND, T>;
    matmul::MatmulImpl<Type, Type, Type, Type, CFG_NORM> mm_;
};

__aicore__ inline void MeetCubeCores()
{
    CrossCoreSetFlag<0, PIPE_FIX>(BARRIER);
    CrossCoreWaitFlag(BARRIER);
}
