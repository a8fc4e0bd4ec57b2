// Tiles every normalisation for 8 rows of 16 floats, and calls the other host functions too.
#include "norms_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

using namespace AscendC;

static bool AreOtherSizesRight(const platform_ascendc::PlatformAscendC& platform)
{
    const ge::Shape matrix({16, 32}), column({16, 1}), scalar({1});
    uint32_t most = 0, least = 0, live = 0, extra = 0;
    bool areRight = true;
    auto expect = [&](uint32_t wanted) { areRight &= most == wanted, most = 1; };
    GetBroadCastMaxMinTmpSize(platform, column, matrix, 4, false, most, least);
    expect(platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND910B ? 512 : 0);
    GetReduceMaxMaxMinTmpSize(matrix, ge::DT_FLOAT, ReducePattern::RA, true, false, most, least),
        expect(1024);
    GetMeanMaxMinTmpSize(32, 2, 4, false, most, least), expect(160);
    GetTransposeMaxMinTmpSize(ge::Shape({1, 2, 32, 16}), 2, 1, most, least), expect(1024);
    GetArithProgressionMaxMinTmpSize(most, least), expect(0);
    GetAscendAntiQuantMaxMinTmpSize(matrix, scalar, false, ge::DT_INT8, ge::DT_BF16, most, least),
        expect(2048);
    most = GetSelectWithBytesMaskMaxTmpSize(matrix, scalar, 2, matrix, 1, true), expect(1536);
    const TransDataConfig config = {DataFormat::NCDHW, DataFormat::NDC1HWC0};
    const ge::Shape plain({1, 16, 1, 4, 4}), blocked({1, 1, 1, 4, 4, 16});
    areRight &=
        GetTransDataMaxMinTmpSize(platform, plain, blocked, ge::DT_FLOAT16, config, most, least),
        expect(544);
    GetAscendDequantTmpBufferFactorSize(matrix, live, extra);
    optiling::PadTiling pad;
    PadTilingFunc(matrix, matrix, 1024, 2, pad);
    return areRight && live == 1 && extra == 104 && pad.get_srcWidth() == 32;
}

static ge::graphStatus Tile(gert::TilingContext* context)
{
    constexpr uint32_t ROOM = 8192;
    const ge::Shape three({1, 8, 16}), four({1, 8, 16, 16}), two({8, 16}), batches({8, 1, 16});
    optiling::NormsTiling tiling;
    uint32_t most = 0, least = 0;
    bool isGood = GetRmsNormMaxMinTmpSize(three, 4, most, least);
    isGood &= GetRmsNormTilingInfo(three, three, least, 4, tiling.rms);
    GetLayerNormMaxMinTmpSize(four, 4, false, most, least);
    GetLayerNormNDTilingInfo(four, most, 4, false, tiling.layer);
    GetLayerNormMaxMinTmpSize(two, 4, false, true, false, most, least);
    GetLayerNormNDTilingInfo(two, least, 4, false, true, tiling.separate);
    isGood &= GetDeepNormTilingInfo(three, three, ROOM, 4, false, false, tiling.deep);
    isGood &= GetBatchNormNDTilingInfo(batches, batches, ROOM, 4, false, tiling.batch, false);
    GetGroupNormNDTilingInfo(ge::Shape({1, 8, 4, 4}), ROOM, 4, false, 2, tiling.group);
    GetLayerNormGradNDTilingInfo(four, ROOM, 4, false, tiling.grad);
    GetLayerNormGradBetaNDTilingInfo(four, ROOM, 4, false, tiling.beta);
    isGood &= AreOtherSizesRight(platform_ascendc::PlatformAscendC(context->GetPlatformInfo()));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(),
                        context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(1);
    return isGood ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = gert::Shape({2, 12, 8, 16});
    return ge::GRAPH_SUCCESS;
}

struct Norms : ops::OpDef {
    explicit Norms(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT});
        Output("y").DataType({ge::DT_FLOAT});
        SetInferShape(::InferShape);
        AICore().SetTiling(Tile).AddConfig("ascend910_93").AddConfig("ascend950");
    }
};
OP_ADD(Norms);
