// Scalar helpers, traits, layouts, tensor lists and printing.
#include "kernel_operator_list_tensor_intf.h"
#include "basic_api/kernel_tensor.h"

#include <cmath>
#include <cstdio>
#include <ctime>
using namespace tik2;

// A kernel's own helpers must win over the built-in ones.
template <typename A, typename B>
constexpr int max(A, B)
{
    return 42;
}
static_assert(max(1, 2u) == 42 && min(-1, 2L) == -1);

static_assert(Std::is_same_v<decltype(clock()), uint64_t>);
static_assert(DivCeil(UINT32_MAX, 2) == 1u << 31 && Ceil(7, 0) == 0 && AlignUp(33, 32) == 64);
static_assert(IsSameType<Conditional<false, int, half>::type, PrimT<TensorTrait<half>>>::value);
static_assert(Std::is_floating_point_v<bfloat16_t> && Std::get<1>(Std::make_tuple(1, 2.5)) == 2.5);

constexpr auto NESTED = MakeLayout(MakeShape(MakeShape(2, 4), MakeShape(3, 5)),
                                   MakeStride(MakeStride(3, 6), MakeStride(1, 24)));
static_assert(NESTED(MakeCoord(11, 12)) == 129 && NESTED.GetSize() == 120);
static_assert(Crd2Idx(MakeCoord(1, 2, 3), MakeShape(3, 4, 5), MakeStride(20, 5, Std::Int<1>())) == 33);

template <RoundMode mode>
__aicore__ inline void PrintRounded(float value)
{
    printf(" %d %d", Cast<float, int32_t, mode>(value), ScalarCast<float, int32_t, mode>(-value));
}

// `bits` is 0x0100000000000020, `real` is 2.5 and the 16-bit floats are 1.5.
extern "C" __global__ __aicore__ void scalars(uint64_t bits, float real, half small, bfloat16_t brain)
{
    printf("bits %d %d %d %d %d %d %d\n", GetBitCount<1>(bits), GetBitCount<0>(bits), CountLeadingZero(bits),
           CountBitsCntSameAsSignBit(bits), GetSFFValue<1>(bits), GetSFFValue<1>(bits >> 60), sflbits(bits >> 60));
    printf("rounded");
    PrintRounded<RoundMode::CAST_RINT>(real);
    PrintRounded<RoundMode::CAST_ROUND>(real);
    PrintRounded<RoundMode::CAST_FLOOR>(real);
    PrintRounded<RoundMode::CAST_CEIL>(real);
    PrintRounded<RoundMode::CAST_RINT>(real * 1e10f);
    PrintRounded<RoundMode::CAST_RINT>(real * NAN);
    printf("\nfloats %.1f %.1f %.1f %.2f %.1f %s\n", small, ToFloat(brain), ToBfloat16(real + 255), sqrt(small * small),
           Cast<float, half, RoundMode::CAST_ODD>(real + 2050), "end");
}

extern "C" __global__ __aicore__ void dumps(GM_ADDR x)
{
    GlobalTensor<half> global;
    global.SetGlobalBuffer((__gm__ half*)ParamOffset<half>(x, 8));
    DumpAccChkPoint(global, 7, 1, 2);

    LocalTensor<int4b_t> nibbles(TPosition::VECCALC, 64, 64);
    nibbles.ReinterpretCast<int32_t>().SetValue(0, 0);
    for (int32_t i = 0; i < 5; ++i) {
        nibbles.SetValue(i, i - 2);
    }
    asc_dump(reinterpret_cast<uint8_t*>(nibbles.GetPhyAddr()), 9, 2);
    const uint32_t extents[] = {2, 3};
    nibbles.SetShapeInfo(ShapeInfo(2, extents));
    DumpTensor(nibbles, 8, 5, nibbles.GetShapeInfo());
}

extern "C" __global__ __aicore__ void lists(GM_ADDR x, GM_ADDR list)
{
    const uint64_t address = reinterpret_cast<uint64_t>(x), second = 1ull << 32, third = 2ull << 32;
    const uint64_t words[] = {64, 2, 3, 4, second | 0, UINT32_MAX, third | 1, 5, address, address + 2, address + 4};
    for (uint32_t i = 0; i < 11; ++i) {
        ((__gm__ uint64_t*)list)[i] = words[i];
    }
    ListTensorDesc tensors(list);
    for (uint32_t i = 0; i < tensors.GetSize(); ++i) {
        uint64_t extents[2];
        TensorDesc<half> desc;
        desc.SetShapeAddr(extents);
        tensors.GetDesc(desc, i);
        printf("%u: rank %u, %u elements from %g\n", desc.GetIndex(), desc.GetDim(), desc.GetDataObj().GetSize(),
               *desc.GetDataPtr());
    }
}

extern "C" __global__ __aicore__ void asserts(int32_t count)
{
    ASSERT(count < 0);
    ascendc_assert(count > 3, "the count is %d\n", count);
}
