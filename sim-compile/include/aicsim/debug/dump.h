// Prints tensors and time stamps.
#pragma once
#include "aicsim/debug/print.h"
#include "aicsim/vector/results.h"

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
    using Element = AscendC::PrimT<T>;
    if constexpr (HAS_CUBE_UNIT && BITS_OF<Element> >= 8) {
        if (MemoryOf(tensor) != Memory::Ub) {
            aicsim_inspect(tensor[index].MarkedAddress(), sizeof(Element));
            pipe_barrier(PIPE_ALL);
            return LoadElement<Element>(WindowOf(Memory::Results) | uint64_t(ResultRegister::Inspected), 0);
        }
    }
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
    AICSIM_LISTED(!aicsim::IS_TRAINING, "`DumpTensor`", "products after training");
    AICSIM_SHOULD(aicsim::BytesOf<T>(dumpSize) <= 30 * 1024, "by default one dump may hold at most 30 KB",
                  "the dump has <x> bytes, so the chip would not print it", aicsim::BytesOf<T>(dumpSize));
    pipe_barrier(PIPE_ALL);
    printf("DumpTensor: desc=%u, addr=%x, data_type=%s, position=%s, dump_size=%u\n", desc, tensor.GetPhyAddr(),
           aicsim::TypeName<T>(), names[static_cast<uint8_t>(memory)], dumpSize);
    aicsim::PrintElements(tensor, dumpSize, shapeInfo);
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

struct CheckLocalMemoryIAParam {
    uint8_t enableBit = 0;
    uint32_t startAddr = 0;
    uint32_t endAddr = 0;
    bool isScalarRead = false;
    bool isScalarWrite = false;
    bool isVectorRead = false;
    bool isVectorWrite = false;
    bool isMteRead = false;
    bool isMteWrite = false;
    bool isEnable = false;
    uint32_t reserved = 0;
};

AICSIM_LAZY void CheckLocalMemoryIA(const CheckLocalMemoryIAParam&) { AICSIM_UNIMPLEMENTED("CheckLocalMemoryIA"); }

template <typename T>
void LocalTensor<T>::Print(uint32_t len) const
{
    DumpTensor(*this, 0, len);
}

} // namespace AscendC

// The same calls, as the C API spells them.
template <typename T>
AICSIM_INLINE void asc_dump_gm(T* input, uint32_t desc, uint32_t count)
{
    AscendC::GlobalTensor<std::remove_cv_t<T>> tensor;
    tensor.SetGlobalBuffer(const_cast<std::remove_cv_t<T>*>(input));
    AscendC::DumpTensor(tensor, desc, count);
}

#define AICSIM_DUMP_LOCAL(name, position)                                                                     \
    template <typename T>                                                                                     \
    AICSIM_INLINE void name(const T* input, uint32_t desc, uint32_t count)                                    \
    {                                                                                                         \
        const uint32_t offset = reinterpret_cast<uint64_t>(input) & ((1 << aicsim::LOCAL_WINDOW_BITS) - 1);   \
        AscendC::DumpTensor(AscendC::LocalTensor<T>(AscendC::TPosition::position, offset, 0), desc, count);   \
    }
AICSIM_DUMP_LOCAL(asc_dump_ubuf, VECCALC)
AICSIM_DUMP_LOCAL(asc_dump_l1buf, A1)
AICSIM_DUMP_LOCAL(asc_dump_cbuf, CO1)
#undef AICSIM_DUMP_LOCAL

// A pointer's qualifier is lost here, so on a cube core nothing tells L1 from L0C.
template <typename T>
AICSIM_INLINE void asc_dump(T* input, uint32_t desc, uint32_t count)
{
    const uint64_t address = reinterpret_cast<uint64_t>(input) & ~(aicsim::TENSOR_MARK | aicsim::L2_BYPASS_MARK);
    if (address > UINT32_MAX) {
        asc_dump_gm(input, desc, count);
    } else if (aicsim::HAS_VECTOR_UNIT) {
        asc_dump_ubuf(input, desc, count);
    } else {
        AICSIM_HALT_UNIMPLEMENTED("asc_dump of L1 or L0C, unlike asc_dump_l1buf and asc_dump_cbuf,");
    }
}

AICSIM_INLINE void asc_time_stamp(uint32_t descId) { AscendC::PrintTimeStamp(descId); }
AICSIM_INLINE void asc_prof_start() { AscendC::MetricsProfStart(); }
AICSIM_INLINE void asc_prof_stop() { AscendC::MetricsProfStop(); }

// The attribute breaks the tie with the C library's declaration.
AICSIM_INLINE uint64_t clock() __attribute__((enable_if(true, ""))) { return get_sys_cnt(); }

// Marks for the vendor's timeline, which has them only if asked. Ours shows every instruction's source line.
#define TRACE_START(...)
#define TRACE_STOP(...)
