// The attribute `fault` makes the tiling function go wrong in a chosen way.
#include "log/log.h"
#include "register/tilingdata_base.h"
#include "util/fp16.h"
#include "util/platform_util.h"
#include "weighted_sum_key.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(Terms)
TILING_DATA_FIELD_DEF(uint8_t, count);
TILING_DATA_FIELD_DEF_ARR(float, 9, weights);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(SumTiling)
TILING_DATA_FIELD_DEF(uint16_t, length);
TILING_DATA_FIELD_DEF_STRUCT(Terms, terms);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(WeightedSum, SumTiling)

ge::graphStatus TileForAnotherChip(int generation);

struct ChipFacts {
    size_t systemWorkspace;
};

static ge::graphStatus Parse(gert::TilingParseContext* context)
{
    context->GetCompiledInfo<ChipFacts>()->systemWorkspace = Ops::Base::GetWorkspaceSize(context);
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    if (context->GetAttrs()->GetStr(1) != std::string("shape")) {
        *context->GetOutputShape(0) = {*context->GetRequiredInputTensor(1)->GetData<int64_t>()};
    }
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Tile(gert::TilingContext* context)
{
    const auto* weights = context->GetAttrs()->GetListFloat(0);
    const size_t count = context->GetIrInputInstanceInfo(0)->GetInstanceNum();
    OP_CHECK_IF(weights->GetSize() != count, OP_LOGE(context, "%zu weights are needed", count), return ge::GRAPH_FAILED);
    const std::string fault = context->GetAttrs()->GetStr(1);
    if (fault == "crash") {
        return context->GetOptionalInputDesc(2)->GetDataType();
    }
    if (fault == "chip") {
        return TileForAnotherChip(35);
    }

    SumTiling tiling;
    tiling.SetDataPtr(context->GetRawTilingData()->GetData());
    const int64_t length = context->GetOutputShape(0)->GetStorageShape().GetShapeSize();
    tiling.set_length(fault == "idle" ? 0 : length);
    tiling.terms.set_count(count);
    const auto rounded = [](float weight) { return Ops::Base::fp16_t(weight); };
    std::transform(weights->GetData(), weights->GetData() + count, tiling.terms.get_weights(), rounded);
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->GetWorkspaceSizes(1)[0] = context->GetCompileInfo<ChipFacts>()->systemWorkspace + 4 * length;
    context->SetBlockDim(fault == "blocks" ? 0 : 1);
    ASCENDC_TPL_SEL_PARAM(context, context->GetDynamicInputDesc(0, 0)->GetDataType(), count,
                          context->GetOptionalInputShape(2) != nullptr);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(WeightedSum).InferShape(InferShape);
IMPL_OP_OPTILING(WeightedSum).Tiling(Tile).TilingParse<ChipFacts>(Parse);
} // namespace optiling
