// y = alpha * x + shift, plus one offset for each row. It has a tiling of macros and a lone OpDef.
#include "affine_tiling.h"
#include "register/op_def_registry.h"

namespace optiling {
static ge::graphStatus Tile(gert::TilingContext* context)
{
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const auto* offsets = context->GetAttrs()->GetListInt(1);
    AffineTiling tiling;
    tiling.set_alpha(*context->GetAttrs()->GetFloat(0));
    tiling.share.set_blocks(shape.GetDim(0));
    tiling.share.set_length(shape.GetDim(1));
    for (size_t row = 0; row < offsets->GetSize(); ++row)
        tiling.get_offsets()[row] = offsets->GetData()[row];
    gert::TilingData* raw = context->GetRawTilingData();
    tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    raw->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(shape.GetDim(0));
    context->SetTilingKey(context->GetOptionalInputShape(1) ? 11 : 10);
    return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

struct Affine : ops::OpDef {
    explicit Affine(const char* name) : OpDef(name)
    {
        const std::vector<ge::DataType> types = {ge::DT_FLOAT16, ge::DT_FLOAT};
        Input("x").ParamType(ops::REQUIRED).DataType(types);
        Input("shift").ParamType(ops::OPTIONAL).DataType(types);
        Output("y").ParamType(ops::REQUIRED).DataType(types);
        Attr("alpha").AttrType(ops::OPTIONAL).Float(0.5);
        Attr("offsets").AttrType(ops::OPTIONAL).ListInt({});
        SetInferShape(InferShape);
        AICore().SetTiling(optiling::Tile).AddConfig("ascend910b").AddConfig("ascend950");
    }
};
OP_ADD(Affine);
