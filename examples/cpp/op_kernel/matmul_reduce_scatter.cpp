// The twin of mc2/matmul_reduce_scatter.py, as a class and with the deprecated Init, like most
// shipped kernels.
#include "piecewise.h"

template <typename T>
class MatmulReduceScatter {
public:
    __aicore__ inline void Init(GM_ADDR a, GM_ADDR b, GM_ADDR workspace, GM_ADDR y,
                                GM_ADDR tilingGM, const PiecewiseTiling* tiling, TPipe* pipe)
    {
        a_ = (__gm__ T*)a;
        b_ = (__gm__ T*)b;
        products_ = (__gm__ T*)GetUserWorkspace(workspace);
        y_ = (__gm__ T*)y;
        tiling_ = tiling;
        matmul_.Init(pipe);
        auto inGm = reinterpret_cast<__gm__ PiecewiseTiling*>(tilingGM);
        hccl_.Init(GetHcclContext<HCCL_GROUP_ID_0>(), (__gm__ void*)&inGm->init);
        hccl_.SetCcTiling((__gm__ void*)&inGm->collective);
        share_ = tiling->m / hccl_.GetRankDim();
    }

    __aicore__ inline void Process()
    {
        if ASCEND_IS_AIC {
            HcclHandle handles[2];
            for (int i = 0; i < 2; ++i) {
                handles[i] = Prepare(tiling_->runs[i]);
            }
            for (int i = 0; i < 2; ++i) {
                Compute(tiling_->runs[i], handles[i]);
            }
            for (int i = 0; i < 2; ++i) {
                for (uint32_t piece = 0; piece < tiling_->runs[i].count; ++piece) {
                    hccl_.Wait(handles[i]);
                }
            }
            MeetCubeCores();  // Finalize clears the counters that slower cores may still wait on
            hccl_.Finalize();
        }
    }

private:
    __aicore__ inline HcclHandle Prepare(const Pieces& run)
    {
        if (run.count == 0) {
            return INVALID_HANDLE_ID;
        }
        const uint64_t n = tiling_->n, at = run.firstRow * n;
        return hccl_.ReduceScatter((GM_ADDR)(products_ + at), (GM_ADDR)(y_ + at), run.rows * n,
                                   HCCL_DATA_TYPE_FP16, HCCL_REDUCE_SUM, share_ * n, run.count);
    }

    __aicore__ inline void Compute(const Pieces& run, HcclHandle handle)
    {
        for (uint32_t piece = 0; piece < run.count; ++piece) {
            // The same piece of each destination's share.
            for (uint64_t row = run.firstRow + piece * run.rows; row < tiling_->m; row += share_) {
                matmul_.Run(run.cube, a_ + row * tiling_->k, b_, products_ + row * tiling_->n,
                            run.rows);
            }
            MeetCubeCores();  // Commit waits for no core and no pipe
            hccl_.Commit(handle);
        }
    }

    __gm__ T *a_, *b_, *products_, *y_;
    const PiecewiseTiling* tiling_;
    uint64_t share_;
    BlockMatmul<T> matmul_;
    Client hccl_;
};

extern "C" __global__ __aicore__ void matmul_reduce_scatter(GM_ADDR a, GM_ADDR b, GM_ADDR workspace,
                                                            GM_ADDR y, GM_ADDR tilingGM)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_0);
    REGISTER_TILING_DEFAULT(PiecewiseTiling);
    GET_TILING_DATA(tiling, tilingGM);
    TPipe pipe;
    MatmulReduceScatter<half> op;
    op.Init(a, b, workspace, y, tilingGM, &tiling, &pipe);
    op.Process();
}
