// Prints tensors and time stamps.
#pragma once
#include "aicsim/debug/print.h"

namespace aicsim {

template <typename T>
constexpr const char* TypeName()
{
    constexpr const char* names[] = {"float16", "bfloat16", "float32", "int8",   "uint8", "int16", "uint16",
                                     "int32",   "uint32",   "int64",   "uint64", "bool",  "int4"};
    return names[static_cast<uint8_t>(ELEMENT_TYPE_OF<T>)];
}

// Goes past the DCache, so that looking at a tensor does not change what the kernel sees later.
template <typename T>
AICSIM_INLINE AscendC::PrimT<T> Peek(const AscendC::GlobalTensor<T>& tensor, uint32_t index)
{
    return FromBits<AscendC::PrimT<T>>(ld_dev(Pointer(tensor) + index, 0));
}

template <typename T>
AICSIM_INLINE AscendC::PrimT<T> Peek(const AscendC::LocalTensor<T>& tensor, uint32_t index)
{
    return tensor.GetValue(index);
}

template <typename T>
AICSIM_INLINE Memory MemoryOf(const AscendC::GlobalTensor<T>&)
{
    return Memory::Gm;
}

// How many dimensions, counted from the innermost, start anew at element `index`.
inline uint32_t DimensionsStartingAt(const AscendC::ShapeInfo& shape, uint32_t index)
{
    uint32_t dimensions = 0;
    while (dimensions < shape.shapeDim && index % shape.shape[shape.shapeDim - 1 - dimensions] == 0) {
        index /= shape.shape[shape.shapeDim - 1 - dimensions++];
    }
    return dimensions;
}

// Elements of the shape beyond the first `count` appear as dashes.
template <typename Tensor>
void PrintElements(const Tensor& tensor, uint32_t count, const AscendC::ShapeInfo& shape)
{
    using T = typename Tensor::PrimType;
    const char* format = IS_ONE_OF<T, half, bfloat16_t, float, double> ? "%f" : std::is_unsigned_v<T> ? "%u" : "%d";
    const uint32_t size = AscendC::GetShapeSize(shape);
    for (uint32_t index = 0; index < size; ++index) {
        Print("%.*s", DimensionsStartingAt(shape, index), "[[[[[[[[");
        index < count ? Print(format, Peek(tensor, index)) : Print("-");
        const uint32_t closing = DimensionsStartingAt(shape, index + 1);
        Print("%.*s%s", closing, "]]]]]]]]", index + 1 == size ? "\n" : closing > 0 ? ",\n" : ", ");
    }
}

} // namespace aicsim

namespace AscendC {

template <typename Tensor, typename T = typename Tensor::PrimType>
AICSIM_INLINE void DumpTensor(const Tensor& tensor, uint32_t desc, uint32_t dumpSize, const ShapeInfo& shapeInfo)
{
    constexpr const char* names[] = {"UB", "L1", "L0A", "L0B", "L0C", "BIAS", "FIXBUF", "", "GM"};
    const aicsim::Memory memory = aicsim::MemoryOf(tensor);
    if (!aicsim::PRINTS || !aicsim::CoreHas(memory)) {
        return;
    }
    pipe_barrier(PIPE_ALL);
    printf("DumpTensor: desc=%u, addr=%x, data_type=%s, position=%s, dump_size=%u\n", desc, tensor.GetPhyAddr(),
           aicsim::TypeName<T>(), names[static_cast<uint8_t>(memory)], dumpSize);
    if (memory == aicsim::Memory::Ub || memory == aicsim::Memory::Gm) {
        aicsim::PrintElements(tensor, dumpSize, shapeInfo);
    } else {
        printf("aicsim: DumpTensor cannot show the values in the cube's memories\n");
    }
    pipe_barrier(PIPE_ALL);
}

template <typename Tensor, typename = typename Tensor::PrimType>
AICSIM_INLINE void DumpTensor(const Tensor& tensor, uint32_t desc, uint32_t dumpSize)
{
    DumpTensor(tensor, desc, dumpSize, ShapeInfo(1, &dumpSize));
}

template <typename Tensor, typename = typename Tensor::PrimType>
AICSIM_INLINE void DumpAccChkPoint(const Tensor& tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize)
{
    DumpTensor(tensor[countOff], index, dumpSize);
}

AICSIM_INLINE void PrintTimeStamp([[maybe_unused]] uint32_t descId)
{
#ifdef ASCENDC_TIME_STAMP_ON
    printf("descId is %u, timeStamp is %u.\n", descId, get_sys_cnt());
#endif
}

// The profile always covers the whole kernel, as the vendor's does unless it is told to heed these.
AICSIM_INLINE void MetricsProfStart() {}
AICSIM_INLINE void MetricsProfStop() {}

} // namespace AscendC
