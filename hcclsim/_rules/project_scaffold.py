"""The job around the examples of operator projects. It holds the project's C++ as text."""

_JOB = r'''import inspect
import tempfile
from pathlib import Path

scratch = tempfile.TemporaryDirectory()


def save(folder, source):
    """With #line, reports name the lines of this file."""
    start = f'#line {inspect.currentframe().f_back.f_lineno} "{__file__}"\n'
    (path := Path(scratch.name, folder, "example.cpp")).parent.mkdir()
    path.write_text(start + source.replace("  # ", "  // "))


save("op_host", """
#include "log/log.h"
#include "register/op_def_registry.h"

struct Tiling { uint32_t length, tail, counts[4]; };

ge::graphStatus Tile(gert::TilingContext* context) {
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    int64_t length = context->GetInputShape(0)->GetStorageShape().GetDim(0);
    Tiling* tiling = context->GetTilingData<Tiling>();
    tiling->length = length;
    context->SetBlockDim(1);
    context->SetTilingKey(1);
    TILING FUNCTION
    return ge::GRAPH_SUCCESS;
}

struct Example : ops::OpDef {
    explicit Example(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT});
        Output("y").Follow("x");
        Attr("alpha").AttrType(ops::OPTIONAL).Float(2);
        AICore().SetTiling(Tile);
        OP DEF
    }
};
OP_ADD(Example);
""")

save("op_kernel", """
#include "kernel_operator.h"

KERNEL'S TILING

extern "C" __global__ __aicore__ void example(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR t) {
    GET_TILING_DATA_WITH_STRUCT(Tiling, tiling, t);
    if (TILING_KEY_IS(1)) AscendC::PipeBarrier<PIPE_ALL>();
    KERNEL'S BODY
    KERNEL'S RESULT
}
""")

with scratch:
    hcclsim.load_operator(scratch.name)(np.ones(64, np.float32))
'''
# What each hole holds when the example is about another one.
_HOLES = {
    "TILING FUNCTION": "// The tiling needs no more.",
    "OP DEF": 'AICore().AddConfig("ascend910b").AddConfig("ascend910_93").AddConfig("ascend950");',
    "KERNEL'S BODY": "// The kernel does no more.",
    "KERNEL'S RESULT": "for (int i = 0; i < 64; ++i) ((__gm__ float*)y)[i] = 0;",
    "KERNEL'S TILING": "struct Tiling { uint32_t length, tail, counts[4]; };",
}


def job_with_hole(hole: str) -> str:
    job = _JOB
    for name, usual in _HOLES.items():
        job = job.replace(name, "..." if name == hole else usual)
    return job
