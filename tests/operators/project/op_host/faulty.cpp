// The attribute "fault" chooses a mistake. With none, the kernel fills 64 bytes of workspace.
#include <unistd.h>

#include <fstream>

#include "log/log.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"

struct FaultyTiling {
    uint32_t words[2];
};

static int Divide(int total, int parts) { return total / parts; }

static ge::graphStatus Tile(gert::TilingContext* context)
{
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const std::string fault = context->GetAttrs()->GetStr(0);
    FaultyTiling* tiling = context->GetTilingData<FaultyTiling>();
    if (fault == "refusal") {
        OP_LOGI(context, "%s begins", context->GetNodeType());
        printf("a plain line\n");
        OP_LOGE(context, "%d is too many", 7);
        return ge::GRAPH_FAILED;  // refusal
    }
    if (fault == "chatter") printf("a plain line\n");
    if (fault == "null") tiling->words[0] = context->GetInputShape(3)->GetStorageShape().GetDim(0);
    if (fault == "division") tiling->words[0] = Divide(8, fault.size() - 8);
    if (fault == "exception") throw std::runtime_error("no such layout");
    if (fault == "exit") exit(0);
    if (fault == "data") tiling->words[0] = context->GetInputTensor(0)->GetData<float>()[0];
    if (fault == "index") tiling->words[fault.size()] = 1;
    if (fault == "size") context->GetRawTilingData()->SetDataSize(1 << 20);
    using matmul_tiling::MatmulApiTiling, matmul_tiling::MatrixTraverse;
    if (fault == "tiler") MatmulApiTiling().SetTraverse(MatrixTraverse(9));
    if (fault == "attribute") tiling->words[0] = *context->GetAttrs()->GetAttrPointer<int>(0);
    if (fault == "endless")
        for (volatile int spins = 0;;) spins = spins + 1;
    if (fault == "loop") {
        std::ofstream(std::getenv("LOOP_HAS_BEGUN")) << getpid() << std::endl;
        for (volatile int spins = 0;;) spins = spins + 1;
    }
    if (fault != "no blocks") context->SetBlockDim(1);
    context->GetWorkspaceSizes(1)[0] =
        platform.GetLibApiWorkSpaceSize() + (fault == "workspace" ? 32 : 64);
    if (fault == "huge") context->GetWorkspaceSizes(1)[0] = -1;
    return ge::GRAPH_SUCCESS;
}

struct Faulty : ops::OpDef {
    explicit Faulty(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT});
        Output("y").Follow("x");
        Attr("fault").AttrType(ops::OPTIONAL).String("");
        AICore().SetTiling(Tile).AddConfig("ascend950");
    }
};
OP_ADD(Faulty);
