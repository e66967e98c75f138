// A view of one of a core's own memories.
#pragma once
#include "aicsim/element.h"
#include "aicsim/memory/buffer.h"
#include "aicsim/position.h"
#include "aicsim/rule.h"
#include "aicsim/shape_info.h"

namespace aicsim {

// Reads and assigns like the number of a TPosition, and keeps that position's marked window ready for use.
class PositionField {
public:
    AICSIM_INLINE constexpr PositionField(uint8_t position = static_cast<uint8_t>(AscendC::TPosition::MAX))
        : window_(TENSOR_MARK | WindowOf(MemoryOf(static_cast<AscendC::TPosition>(position)))), position_(position)
    {
    }

    // For a tensor whose size can be trusted. Kernels that fill in a TBuffAddr often leave that out.
    AICSIM_INLINE constexpr PositionField(AscendC::TPosition position, bool hasSize) : PositionField(uint8_t(position))
    {
        hasSize_ = hasSize;
    }

    AICSIM_INLINE constexpr bool HasSize() const { return hasSize_; }
    AICSIM_INLINE constexpr operator uint8_t() const { return position_; }
    AICSIM_INLINE constexpr explicit operator AscendC::TPosition() const { return AscendC::TPosition{position_}; }
    AICSIM_INLINE constexpr uint64_t MarkedWindow() const { return window_; }

private:
    uint64_t window_;
    uint8_t position_;
    bool hasSize_ = false;
};

} // namespace aicsim

namespace AscendC {

using TTagType = int32_t;
using TBufHandle = uint8_t*;

// Kernels that lay out their own memory fill in these fields by name.
struct TBuffAddr {
    uint32_t dataLen = 0;
    uint32_t bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    aicsim::PositionField logicPos;
};

template <typename T>
class LocalTensor {
public:
    using PrimType = PrimT<T>;

    AICSIM_INLINE LocalTensor() {}
    AICSIM_INLINE explicit LocalTensor(const TBuffAddr& address) : address_(address) {}

    AICSIM_INLINE LocalTensor(TPosition position, uint32_t address, uint32_t size)
        : address_{BytesOf(size), address, nullptr, {position, size != 0}}
    {
    }

    // T is a TensorTrait, which gives the position and the size.
    AICSIM_INLINE explicit LocalTensor(uint32_t address) : LocalTensor(T::tPos, address, T().GetLayout().GetSize()) {}

    // Carries out `src0 + src1` and its relatives.
    template <typename Pending, typename = decltype(Pending::AssignTo)>
    AICSIM_INLINE void operator=(const Pending& operation) const
    {
        operation.AssignTo(*this);
    }

    AICSIM_INLINE uint64_t GetPhyAddr(uint32_t offset = 0) const { return address_.bufferAddr + BytesOf(offset); }

    AICSIM_INLINE PrimType GetValue(uint32_t index) const
    {
        Declare<aicsim::Probe::Load>(index);
        return aicsim::LoadElement<PrimType>(MarkedAddress(), index);
    }

    template <typename S>
    AICSIM_INLINE void SetValue(uint32_t index, S value) const
    {
        Declare<aicsim::Probe::Store>(index);
        aicsim::StoreElement<PrimType>(MarkedAddress(), index, aicsim::Convert<PrimType>(value));
    }

    AICSIM_INLINE PrimType& operator()(uint32_t index) const
    {
        Declare<aicsim::Probe::Load>(index);
        return reinterpret_cast<PrimType*>(MarkedAddress())[index];
    }

    AICSIM_INLINE LocalTensor operator[](uint32_t offset) const
    {
        LocalTensor rest = *this;
        rest.address_.bufferAddr += BytesOf(offset);
        rest.address_.dataLen -= BytesOf(offset);
        return rest;
    }

    template <typename U>
    AICSIM_INLINE LocalTensor<U> ReinterpretCast() const
    {
        return LocalTensor<U>(address_);
    }

    template <typename S>
    AICSIM_INLINE void SetAddrWithOffset(const LocalTensor<S>& source, uint32_t offset)
    {
        address_ = source[offset].address_;
    }

    AICSIM_INLINE void SetAddr(const TBuffAddr& address) { address_ = address; }

    AICSIM_INLINE void InitBuffer(uint32_t address, uint32_t size)
    {
        address_.bufferAddr = address;
        SetSize(size);
    }

    AICSIM_INLINE TBufHandle GetBufferHandle() const { return address_.bufferHandle; }
    AICSIM_INLINE int32_t GetPosition() const { return address_.logicPos; }
    AICSIM_INLINE uint32_t GetSize() const { return aicsim::CountOf<PrimType>(address_.dataLen); }
    AICSIM_INLINE void SetSize(uint32_t size) { address_.dataLen = BytesOf(size); }
    AICSIM_INLINE uint32_t GetLength() const { return address_.dataLen; }
    AICSIM_INLINE void SetBufferLen(uint32_t bytes) { address_.dataLen = bytes; }

    AICSIM_INLINE void SetUserTag(TTagType tag) { aicsim::BufferOf(GetBufferHandle()).userTag = tag; }
    AICSIM_INLINE TTagType GetUserTag() const { return aicsim::BufferOf(GetBufferHandle()).userTag; }

    AICSIM_INLINE void SetShapeInfo(const ShapeInfo& info) { shape_ = aicsim::ShapeTable::IndexOf(info); }
    AICSIM_INLINE ShapeInfo GetShapeInfo() const { return aicsim::ShapeTable::At(shape_); }

    // The vendor has these only when debugging on a CPU. aicsim/debug/dump.h defines the first.
    void Print(uint32_t len) const;
    void Print() const { Print(GetSize()); }

    template <typename Name>
    int32_t ToFile(const Name&) const
    {
        AICSIM_UNIMPLEMENTED("LocalTensor::ToFile");
    }

    // Not part of the vendor's API: see aicsim::Pointer.
    AICSIM_INLINE uint64_t MarkedAddress() const { return address_.logicPos.MarkedWindow() + address_.bufferAddr; }

    // The sum wraps back to the tensor's end even where an offset has passed it.
    template <aicsim::Probe use>
    AICSIM_INLINE void Declare(uint32_t index = 0) const
    {
        const uint64_t end = address_.logicPos.MarkedWindow() + (address_.bufferAddr + address_.dataLen);
        aicsim::Declare<use, PrimType>(MarkedAddress() + aicsim::BytesOf<PrimType>(index),
                                       end & -uint64_t(address_.logicPos.HasSize()), address_.bufferHandle);
    }

    TBuffAddr address_;

private:
    AICSIM_INLINE static uint32_t BytesOf(uint32_t count) { return aicsim::BytesOf<PrimType>(count); }

    uint8_t shape_ = 0;
};

} // namespace AscendC

namespace aicsim {

// The pointer to pass to intrinsics. Its mark lets automatic sync see the operand.
template <typename T>
AICSIM_INLINE AscendC::PrimT<T>* Pointer(const AscendC::LocalTensor<T>& tensor)
{
    tensor.template Declare<Probe::Operand>();
    return reinterpret_cast<AscendC::PrimT<T>*>(tensor.MarkedAddress());
}

// The chip takes only the offset of a tensor of sums, so kernels get by with one that was never given a position.
template <typename T>
AICSIM_INLINE AscendC::PrimT<T>* SumsPointer(const AscendC::LocalTensor<T>& tensor)
{
    tensor.template Declare<Probe::Operand>();
    const bool isUnplaced = tensor.address_.logicPos == uint8_t(AscendC::TPosition::MAX);
    return reinterpret_cast<AscendC::PrimT<T>*>(tensor.MarkedAddress() | (isUnplaced ? WindowOf(Memory::L0c) : 0));
}

template <typename T>
AICSIM_INLINE Memory MemoryOf(const AscendC::LocalTensor<T>& tensor)
{
    return static_cast<Memory>(static_cast<uint8_t>(tensor.address_.logicPos.MarkedWindow() >> LOCAL_WINDOW_BITS));
}

} // namespace aicsim
