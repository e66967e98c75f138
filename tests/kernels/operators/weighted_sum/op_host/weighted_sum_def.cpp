#include "register/op_def_registry.h"

namespace ops {
// Only the graph engine would call it.
ge::graphStatus CheckSupport(const ge::Operator& op, ge::AscendString&)
{
    return op.GetInputDesc("x").GetShape().GetDimNum() > 0 ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

class WeightedSum : public OpDef {
public:
    explicit WeightedSum(const char* name) : OpDef(name)
    {
        Input("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_INT32});
        Input("length").ValueDepend(REQUIRED).DataTypeList({ge::DT_INT64});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_INT32});
        Output("y")
            .DataType({ge::DT_FLOAT, ge::DT_INT32})
            .InitValue({{ScalarType::FLOAT32, 0.5}, {ScalarType::INT32, -7}});
        Attr("weights").AttrType(REQUIRED).ListFloat();
        Attr("fault").AttrType(OPTIONAL).String("none");
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(WeightedSum);
} // namespace ops
