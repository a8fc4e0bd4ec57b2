// Host code alone. It shows what it is given in its tiling, and what the C++ tilers make.
#include "register/op_def_registry.h"
#include "tiling/hccl/hccl_tiling.h"
#include "tiling/tiling_api.h"

struct ProbeTiling {
    Mc2InitTiling init;
    Mc2CcTiling gather;
    TCubeTiling cube;
    int64_t calls, cubeCores, vectorCores, xColumns, axis, nested;
    float weight;
    bool flag;
};

static ge::graphStatus Tile(gert::TilingContext* context)
{
    using matmul_tiling::CubeFormat, matmul_tiling::DataType, matmul_tiling::TPosition;
    static int calls = 0;
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const gert::RuntimeAttrs* attributes = context->GetAttrs();
    auto* tiling = context->GetTilingData<ProbeTiling>();
    tiling->calls = ++calls;
    tiling->cubeCores = platform.GetCoreNumAic();
    tiling->vectorCores = platform.GetCoreNumAiv();
    tiling->xColumns = context->GetInputShape(0)->GetStorageShape().GetDim(1);
    if (const gert::Tensor* axes = context->GetOptionalInputTensor(1))
        tiling->axis = axes->GetData<int64_t>()[1];
    tiling->weight = attributes->GetListFloat(0)->GetData()[1];
    tiling->flag = attributes->GetAttrPointer<gert::TypedContinuousVector<bool>>(1)->GetData()[1];
    tiling->nested =
        static_cast<const int64_t*>(attributes->GetListListInt(2)->Get(1)->GetData())[1];

    matmul_tiling::MultiCoreMatmulTiling tiler(platform);
    tiler.SetDim(6);
    tiler.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
    tiler.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16, true);
    tiler.SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
    tiler.SetShape(1000, 520, 300);
    tiler.SetOrgShape(1000, 520, 300);
    tiler.SetFixSplit(64, 32, -1);
    tiler.GetTiling(tiling->cube);

    AscendC::Mc2CcTilingConfig config("some group", 6, "AllGather=level0:fullmesh");
    config.SetSkipLocalRankCopy(1);
    config.GetTiling(tiling->init);
    config.GetTiling(tiling->gather);
    return context->SetBlockDim(1);
}

struct Probe : ops::OpDef {
    explicit Probe(const char* name) : OpDef(name)
    {
        Input("x")
            .DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_INT4})
            .Format({ge::FORMAT_FRACTAL_NZ, ge::FORMAT_ND, ge::FORMAT_ND});
        Input("axes")
            .ParamType(ops::OPTIONAL)
            .DataTypeList({ge::DT_INT64})
            .ValueDepend(ops::OPTIONAL);
        Output("y").Follow("x");
        Attr("weights").AttrType(ops::OPTIONAL).ListFloat({0.1, 2});
        Attr("flags").AttrType(ops::OPTIONAL).ListBool({true, false});
        Attr("pads").AttrType(ops::OPTIONAL).ListListInt({{1}, {2, 3}});
        AICore().SetTiling(Tile).AddConfig("ascend910b").AddConfig("ascend950");
    }
};
OP_ADD(Probe);
