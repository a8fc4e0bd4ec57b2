// An AllReduce in each of two groups. It has no InferShape.
#include "../op_kernel/two_sums_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/hccl/hccl_tiling.h"

static ge::graphStatus Tile(gert::TilingContext* context)
{
    constexpr uint32_t ALL_REDUCE = 2;
    const gert::RuntimeAttrs* attributes = context->GetAttrs();
    auto* tiling = context->GetTilingData<TwoSumsTiling>();
    AscendC::Mc2CcTilingConfig config(attributes->GetStr(0), ALL_REDUCE, attributes->GetStr(2));
    config.GetTiling(tiling->init);
    config.GetTiling(tiling->across);
    config.SetGroupName(attributes->GetStr(1));
    config.GetTiling(tiling->down);
    tiling->count = context->GetInputTensor(0)->GetShapeSize();
    return context->SetBlockDim(1);
}

struct TwoSums : ops::OpDef {
    explicit TwoSums(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT});
        Output("across").DataType({ge::DT_FLOAT});
        Output("down").DataType({ge::DT_FLOAT});
        Attr("row").String();
        Attr("column").String();
        Attr("algorithm").AttrType(ops::OPTIONAL).String("AllReduce=level0:fullmesh");
        AICore().SetTiling(Tile).AddConfig("ascend910_93").AddConfig("ascend950");
        MC2().HcclGroup({"row", "column"});
    }
};
OP_ADD(TwoSums);
