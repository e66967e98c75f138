#include "register/op_def_registry.h"

namespace ops {
class WeightedSum : public OpDef {
public:
    explicit WeightedSum(const char* name) : OpDef(name)
    {
        Input("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_INT32});
        Input("length").ValueDepend(REQUIRED).DataTypeList({ge::DT_INT64});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_INT32});
        Output("y").DataType({ge::DT_FLOAT, ge::DT_INT32});
        Attr("weights").AttrType(REQUIRED).ListFloat();
        Attr("fault").AttrType(OPTIONAL).String("none");
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(WeightedSum);
} // namespace ops
