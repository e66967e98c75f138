// y = the first `length` elements of sum(weights[i] * x[i]) + bias. The parameters' names differ from the ports'.
#include "kernel_operator.h"
#include "weighted_sum_key.h"
using namespace AscendC;

template <typename T, int TERMS, bool BIASED>
__global__ __aicore__ void weighted_sum(GM_ADDR terms, GM_ADDR, GM_ADDR offset, GM_ADDR out, GM_ADDR space, GM_ADDR plan)
{
    GET_TILING_DATA(tiling, plan);
    GET_TILING_DATA_MEMBER(SumTiling, terms, factors, plan);
    GET_TILING_DATA_PTR_WITH_STRUCT(SumTiling, inPlace, plan);
    COPY_TILING_WITH_ARRAY(float, 9, inPlace->terms.weights, weights);
#if ORIG_DTYPE_X == DT_INT32 && FORMAT_X == FORMAT_ND
    static_assert(IsSameType<T, int32_t>::value);
#else
    static_assert(IsSameType<T, float>::value);
#endif
    ListTensorDesc list(terms);
    ascendc_assert(list.GetSize() == factors.count && BIASED == (offset != nullptr));
    ascendc_assert(space == GetUserWorkspace(space));
    T* partial = (T*)space;
    for (uint32_t at = 0; at < tiling.length; ++at) {
        partial[at] = BIASED ? *(DTYPE_BIAS*)offset : 0;
        for (int term = 0; term < TERMS; ++term) {
            partial[at] += (*weights)[term] * list.GetDataPtr<T>(term)[at];
        }
        ((DTYPE_Y*)out)[at] = partial[at];
    }
}
