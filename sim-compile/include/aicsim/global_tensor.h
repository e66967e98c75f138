// A view of global memory.
#pragma once
#include "aicsim/element.h"
#include "aicsim/rule.h"
#include "aicsim/shape_info.h"

namespace AscendC {

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE = 0, CACHE_MODE_NORMAL = 1, CACHE_MODE_PERSISTENT = 4 };

enum CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

template <typename T>
class GlobalTensor {
public:
    using PrimType = PrimT<T>;

    AICSIM_INLINE GlobalTensor() {}

    AICSIM_INLINE void SetGlobalBuffer(__gm__ PrimType* buffer, uint64_t bufferSize = 0)
    {
        marked_ = reinterpret_cast<uint64_t>(buffer) | aicsim::TENSOR_MARK;
        end_ = (reinterpret_cast<uint64_t>(buffer) + aicsim::BytesOf<PrimType>(bufferSize)) & -uint64_t(bufferSize != 0);
    }

    AICSIM_INLINE const PrimType* GetPhyAddr() const { return GetPhyAddr(0); }

    AICSIM_INLINE PrimType* GetPhyAddr(uint64_t offset) const
    {
        const uint64_t address = marked_ & ~(aicsim::TENSOR_MARK | aicsim::L2_BYPASS_MARK);
        return reinterpret_cast<PrimType*>(address + aicsim::BytesOf<PrimType>(offset));
    }

    AICSIM_INLINE PrimType GetValue(uint64_t offset) const
    {
        Declare<aicsim::Probe::Load>(offset);
        return aicsim::LoadElement<PrimType>(marked_, offset);
    }

    AICSIM_INLINE void SetValue(uint64_t offset, PrimType value) const
    {
        Declare<aicsim::Probe::Store>(offset);
        aicsim::StoreElement<PrimType>(marked_, offset, value);
    }

    AICSIM_INLINE PrimType& operator()(uint64_t offset) const
    {
        AICSIM_REQUIRE(AICSIM_HAS_GLOBAL_TENSOR_REFERENCE, "GlobalTensor::operator()");
        Declare<aicsim::Probe::Load>(offset);
        return reinterpret_cast<PrimType*>(marked_)[offset];
    }

    AICSIM_INLINE uint64_t GetSize() const
    {
        const uint64_t start = reinterpret_cast<uint64_t>(GetPhyAddr());
        return aicsim::CountOf<PrimType>((end_ > start ? end_ : start) - start);
    }

    AICSIM_INLINE GlobalTensor operator[](uint64_t offset) const
    {
        GlobalTensor rest = *this;
        rest.marked_ += aicsim::BytesOf<PrimType>(offset);
        return rest;
    }

    template <typename U>
    AICSIM_INLINE GlobalTensor<U> ReinterpretCast() const
    {
        GlobalTensor<U> view;
        view.marked_ = marked_;
        view.end_ = end_;
        return view;
    }

    template <CacheRwMode = CacheRwMode::RW>
    AICSIM_INLINE void SetL2CacheHint(CacheMode mode)
    {
        marked_ &= ~aicsim::L2_BYPASS_MARK;
        marked_ |= mode == CacheMode::CACHE_MODE_DISABLE ? aicsim::L2_BYPASS_MARK : 0;
    }

    AICSIM_INLINE void SetShapeInfo(const ShapeInfo& info) { shape_ = aicsim::ShapeTable::IndexOf(info); }
    AICSIM_INLINE ShapeInfo GetShapeInfo() const { return aicsim::ShapeTable::At(shape_); }

    // Not part of the vendor's API: see aicsim::Pointer.
    AICSIM_INLINE uint64_t MarkedAddress() const { return marked_; }

    template <aicsim::Probe use>
    AICSIM_INLINE void Declare(uint64_t offset = 0) const
    {
        aicsim::Declare<use, PrimType>(marked_ + aicsim::BytesOf<PrimType>(offset), end_, nullptr);
    }

private:
    template <typename>
    friend class GlobalTensor;

    uint64_t marked_ = aicsim::L2_BYPASS_MARK; // Null, and yet not the start of UB.
    uint64_t end_ = 0;                         // 0 if it was given no size.
    uint8_t shape_ = 0;
};

} // namespace AscendC

namespace aicsim {

// The pointer to pass to intrinsics. Its mark lets automatic sync see the operand.
template <typename T>
AICSIM_INLINE AscendC::PrimT<T>* Pointer(const AscendC::GlobalTensor<T>& tensor)
{
    tensor.template Declare<Probe::Operand>();
    return reinterpret_cast<AscendC::PrimT<T>*>(tensor.MarkedAddress());
}

} // namespace aicsim
