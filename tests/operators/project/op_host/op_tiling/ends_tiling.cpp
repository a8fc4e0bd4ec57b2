// It has a plain struct for a tiling, template keys, and functions that IMPL_OP registers.
#include "../../op_kernel/ends_key.h"
#include "register/op_impl_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context)
{
    context->GetTilingData<EndsTiling>()->count =
        context->GetIrInputInstanceInfo(0)->GetInstanceNum();
    context->SetBlockDim(1);
    ASCENDC_TPL_SEL_PARAM(context, *context->GetAttrs()->GetBool(0),
                          *context->GetAttrs()->GetInt(1));
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    int64_t count = 0;
    while (context->GetDynamicInputShape(0, count)) ++count;
    *context->GetOutputShape(0) = *context->GetOutputShape(1) = gert::Shape({count});
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    context->SetOutputDataType(0, context->GetDynamicInputDataType(0, 0));
    return context->SetOutputDataType(1, ge::DT_INT64);
}

IMPL_OP_OPTILING(Ends).Tiling(Tile);
IMPL_OP_INFERSHAPE(Ends).InferShape(InferShape).InferDataType(InferDataType);
