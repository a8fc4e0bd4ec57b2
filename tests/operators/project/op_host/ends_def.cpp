// The first or last element of each tensor in a list, times a factor, and the tensors' sizes.
#include "register/op_def_registry.h"

struct Ends : ops::OpDef {
    explicit Ends(const char* name) : OpDef(name)
    {
        Input("tensors").ParamType(ops::DYNAMIC).DataType({ge::DT_INT32, ge::DT_INT32});
        Output("ends").DataType({ge::DT_INT32, ge::DT_INT32});
        Output("sizes").DataType({ge::DT_INT16, ge::DT_INT64});
        Attr("last").AttrType(ops::OPTIONAL).Bool(false);
        Attr("factor").AttrType(ops::REQUIRED).Int();
        AICore().AddConfig("ascend950");
    }
};
OP_ADD(Ends);
