// `dst = src0 + src1` and its relatives, which work on as many elements as the destination has.
#pragma once
#include "aicsim/vector/arithmetic.h"
#include "aicsim/vector/compare.h"

namespace aicsim {

// An operation that waits for its destination. LocalTensor's assignment calls AssignTo.
template <typename Operation>
struct Pending {
    Operation AssignTo;
};

template <typename Operation>
Pending(Operation) -> Pending<Operation>;

} // namespace aicsim

#define AICSIM_TENSOR_OPERATOR(symbol, ...)                                                    \
    template <typename T>                                                                      \
    AICSIM_INLINE auto operator symbol(const LocalTensor<T>& src0, const LocalTensor<T>& src1) \
    {                                                                                          \
        return aicsim::Pending{[=](const auto& dst) { __VA_ARGS__; }};                         \
    }

namespace AscendC {

AICSIM_TENSOR_OPERATOR(+, Add(dst, src0, src1, dst.GetSize()))
AICSIM_TENSOR_OPERATOR(-, Sub(dst, src0, src1, dst.GetSize()))
AICSIM_TENSOR_OPERATOR(*, Mul(dst, src0, src1, dst.GetSize()))
AICSIM_TENSOR_OPERATOR(/, Div(dst, src0, src1, dst.GetSize()))
AICSIM_TENSOR_OPERATOR(&, And(dst, src0, src1, dst.GetLength() / 2))
AICSIM_TENSOR_OPERATOR(|, Or(dst, src0, src1, dst.GetLength() / 2))
AICSIM_TENSOR_OPERATOR(<, Compare(dst, src0, src1, CMPMODE::LT, src0.GetSize()))
AICSIM_TENSOR_OPERATOR(>, Compare(dst, src0, src1, CMPMODE::GT, src0.GetSize()))
AICSIM_TENSOR_OPERATOR(<=, Compare(dst, src0, src1, CMPMODE::LE, src0.GetSize()))
AICSIM_TENSOR_OPERATOR(>=, Compare(dst, src0, src1, CMPMODE::GE, src0.GetSize()))
AICSIM_TENSOR_OPERATOR(==, Compare(dst, src0, src1, CMPMODE::EQ, src0.GetSize()))
AICSIM_TENSOR_OPERATOR(!=, Compare(dst, src0, src1, CMPMODE::NE, src0.GetSize()))

} // namespace AscendC
