// MatmulAllReduce: y = (the sum over a group's ranks of x1 @ x2) + bias.
#include "../op_kernel/matmul_all_reduce_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "tiling/hccl/hccl_tiling.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/tiling_api.h"

namespace {
constexpr size_t INPUT_X1 = 0, INPUT_X2 = 1, INPUT_BIAS = 2;
constexpr size_t ATTR_GROUP = 0, ATTR_TILES = 1;
constexpr uint32_t HCCL_CMD_ALLREDUCE = 2, HCCL_REDUCE_SUM = 0;
constexpr int64_t FRACTAL = 16, MAX_TILES = 32;

int64_t CeilDiv(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

bool TileMatmul(const platform_ascendc::PlatformAscendC& platform, ge::DataType type, int64_t rows,
                int64_t n, int64_t k, bool hasBias, TCubeTiling& cube)
{
    using matmul_tiling::CubeFormat, matmul_tiling::TPosition;
    const auto element = static_cast<matmul_tiling::DataType>(type);
    const int64_t columns = CeilDiv(CeilDiv(n, FRACTAL), platform.GetCoreNumAiv()) * FRACTAL;

    matmul_tiling::MatmulApiTiling tiler(platform);
    tiler.SetAType(TPosition::GM, CubeFormat::ND, element);
    tiler.SetBType(TPosition::GM, CubeFormat::ND, element);
    tiler.SetCType(TPosition::GM, CubeFormat::ND, element);
    tiler.SetBiasType(TPosition::GM, CubeFormat::ND, matmul_tiling::DataType::DT_FLOAT);
    tiler.EnableBias(hasBias);
    tiler.SetOrgShape(rows, n, k);
    tiler.SetShape(rows, std::min(columns, n), k);
    return tiler.GetTiling(cube) == 0;
}

ge::graphStatus Tile(gert::TilingContext* context)
{
    const gert::Shape& x1 = context->GetInputShape(INPUT_X1)->GetStorageShape();
    const gert::Shape& x2 = context->GetInputShape(INPUT_X2)->GetStorageShape();
    const gert::StorageShape* bias = context->GetOptionalInputShape(INPUT_BIAS);
    const int64_t m = x1.GetDim(0), k = x1.GetDim(1), n = x2.GetDim(1);
    const int64_t tiles = *context->GetAttrs()->GetInt(ATTR_TILES);
    OP_CHECK_IF(x1.GetDimNum() != 2 || x2.GetDimNum() != 2 || x2.GetDim(0) != k,
                OP_LOGE(context, "x1 must be m x k, and x2 k x n"), return ge::GRAPH_FAILED);
    OP_CHECK_IF(bias != nullptr && bias->GetStorageShape() != gert::Shape({n}),
                OP_LOGE(context, "the bias must have %ld elements", n), return ge::GRAPH_FAILED);
    OP_CHECK_IF(tiles < 1 || tiles > MAX_TILES || m % tiles != 0,
                OP_LOGE(context, "%ld rows cannot be cut into %ld tiles", m, tiles),
                return ge::GRAPH_FAILED);

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    auto* tiling = context->GetTilingData<MatmulAllReduceTiling>();
    tiling->tiles = tiles;
    const ge::DataType type = context->GetInputDesc(INPUT_X1)->GetDataType();
    OP_CHECK_IF(!TileMatmul(platform, type, m / tiles, n, k, bias != nullptr, tiling->cube),
                OP_LOGE(context, "the Matmul has no tiling"), return ge::GRAPH_FAILED);

    AscendC::Mc2CcTilingConfig config(context->GetAttrs()->GetStr(ATTR_GROUP), HCCL_CMD_ALLREDUCE,
                                      "AllReduce=level0:fullmesh", HCCL_REDUCE_SUM);
    config.GetTiling(tiling->init);
    config.GetTiling(tiling->allReduce);

    const uint32_t vectorCores = CeilDiv(n, tiling->cube.singleCoreN);
    context->SetBlockDim(
        platform.CalcTschBlockDim(vectorCores, platform.GetCoreNumAic(), platform.GetCoreNumAiv()));
    context->SetTilingKey(bias == nullptr ? KEY_WITHOUT_BIAS : KEY_WITH_BIAS);
    context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize();
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const int64_t m = context->GetInputShape(INPUT_X1)->GetDim(0);
    const int64_t n = context->GetInputShape(INPUT_X2)->GetDim(1);
    *context->GetOutputShape(0) = {m, n};
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    return context->SetOutputDataType(0, context->GetInputDataType(INPUT_X1));
}
}  // namespace

namespace ops {
class MatmulAllReduce : public OpDef {
public:
    explicit MatmulAllReduce(const char* name) : OpDef(name)
    {
        Input("x1")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_BF16})
            .FormatList({ge::FORMAT_ND});
        Input("x2")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_BF16})
            .FormatList({ge::FORMAT_ND});
        Input("bias").ParamType(OPTIONAL).DataTypeList({ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});
        Output("y")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_BF16})
            .FormatList({ge::FORMAT_ND});
        Attr("group").AttrType(REQUIRED).String();
        Attr("tiles").AttrType(OPTIONAL).Int(4);

        SetInferShape(::InferShape).SetInferDataType(::InferDataType);
        AICore()
            .SetTiling(Tile)
            .AddConfig("ascend910b")
            .AddConfig("ascend910_93")
            .AddConfig("ascend950");
        MC2().HcclGroup("group");
    }
};

OP_ADD(MatmulAllReduce);
}  // namespace ops
