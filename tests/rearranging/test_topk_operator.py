"""An operator whose C++ host code sizes and tiles TopK."""

import numpy as np
import pytest

import hcclsim
from support import run
from support.cpp import needs_compiler

HOST = """
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(BestTiling)
TILING_DATA_FIELD_DEF_ARR(uint32_t, 5, sizes);
TILING_DATA_FIELD_DEF_STRUCT(TopkTiling, topk);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Best, BestTiling)

static ge::graphStatus Tile(gert::TilingContext* context) {
    using namespace AscendC;
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    BestTiling tiling;
    uint32_t most, sizes[5];
    sizes[1] = GetSortTmpSize(platform, 64, 2), sizes[2] = GetConcatTmpSize(platform, 64, 2);
    auto mode = TopKMode::TOPK_NORMAL;
    SortConfig sort;
    sort.hasDstIndex = true;
    GetSortMaxMinTmpSize(ge::Shape({64}), ge::DT_FLOAT, ge::DT_UINT32, false, sort, most, sizes[3]);
    TopKConfig radix{TopKAlgo::RADIX_SELECT, TopKOrder::UNSET, false};
    if (!GetTopKMaxMinTmpSize(platform, 64, 4, false, false, mode, true, 4, most, sizes[0]) ||
        !GetTopKMaxMinTmpSize(64, 4, 8, false, true, mode, true, ge::DT_UINT16, radix, most,
                              sizes[4]) ||
        !TopKTilingFunc(platform, 64, 4, 8, 4, false, mode, true, tiling.topk)) {
        return ge::GRAPH_FAILED;
    }
    tiling.set_sizes(sizes);
    auto raw = context->GetRawTilingData();
    tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    raw->SetDataSize(tiling.GetDataSize());
    return context->SetBlockDim(1);
}
}  // namespace optiling

namespace ops {
struct Best : OpDef {
    explicit Best(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        AICore().SetTiling(optiling::Tile).AddConfig("ascend950");
    }
};
OP_ADD(Best);
}  // namespace ops
"""
KERNEL = """
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void best(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR address) {
    GET_TILING_DATA(tiling, address);
    GlobalTensor<float> scores;
    GlobalTensor<int32_t> places;
    scores.SetGlobalBuffer((__gm__ float*)x);
    places.SetGlobalBuffer((__gm__ int32_t*)y);
    LocalTensor<float> src(TPosition::VECIN, 0, 256), values(TPosition::VECOUT, 1024, 32);
    LocalTensor<int32_t> indexes(TPosition::VECOUT, 2048, 32), none;
    LocalTensor<uint8_t> scratch(TPosition::VECCALC, 4096, tiling.sizes[0]);
    DataCopy(src, scores, 256);
    PipeBarrier<PIPE_ALL>();
    TopK(values, indexes, src, none, LocalTensor<bool>(), scratch, 8, tiling.topk, {4, 64, 64});
    PipeBarrier<PIPE_ALL>();
    DataCopy(places, indexes, 32);
}
"""


@needs_compiler
@pytest.mark.slow
def test_the_hosts_sizes_and_tiling_serve_the_kernel(tmp_path):
    for folder, source in (("op_host", HOST), ("op_kernel", KERNEL)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "best.cpp").write_text(source)
    scores = np.random.default_rng(6).permutation(256).astype(np.float32).reshape(4, 64)

    def job():
        best = hcclsim.load_operator(tmp_path)
        best(scores, out=(places := np.zeros((4, 8), np.int32)))
        return places, list(best.last_call.tiling.sizes)

    [(places, sizes)] = run(job, chip="950")
    assert places.tolist() == np.argsort(-scores)[:, :8].tolist()
    assert sizes == [20 * 64, 8 * 64, 0, 15 * 64 + 512, 2 * 64 + 512]
