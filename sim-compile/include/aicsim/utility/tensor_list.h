// Parameters that hold a list of tensors.
//
// A list is an array of 64-bit words. The first is the offset in bytes of the tensors' addresses. Before those, each
// tensor has a word with its rank in the low half and its index in the high half, and then its extents.
#pragma once
#include "aicsim/base.h"

namespace AscendC {

template <typename T>
class TensorDesc {
public:
    AICSIM_INLINE void SetShapeAddr(uint64_t* shapePtr) { extents_ = shapePtr; }
    AICSIM_INLINE uint64_t GetDim() const { return rank_; }
    AICSIM_INLINE uint64_t GetIndex() const { return index_; }
    AICSIM_INLINE uint64_t GetShape(uint32_t offset) const { return extents_[offset]; }
    AICSIM_INLINE T* GetDataPtr() const { return data_; }

    AICSIM_INLINE GlobalTensor<T> GetDataObj() const
    {
        uint64_t size = 1;
        for (uint32_t i = 0; i < rank_; ++i) {
            size *= extents_[i];
        }
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, size);
        return tensor;
    }

private:
    friend class ListTensorDesc;

    uint64_t* extents_ = nullptr;
    T* data_ = nullptr;
    uint32_t rank_ = 0;
    uint32_t index_ = 0;
};

class ListTensorDesc {
public:
    AICSIM_INLINE ListTensorDesc() {}
    AICSIM_INLINE ListTensorDesc(const void* data, uint32_t = UINT32_MAX, uint32_t = UINT32_MAX) { Init(data); }

    // The two sizes serve only the checks of the vendor's debugging builds.
    AICSIM_INLINE void Init(const void* data, uint32_t = UINT32_MAX, uint32_t = UINT32_MAX)
    {
        const uint64_t* words = static_cast<const uint64_t*>(data);
        records_ = words + 1;
        addresses_ = words + words[0] / sizeof(uint64_t);
    }

    AICSIM_INLINE uint32_t GetSize() const
    {
        uint32_t size = 0;
        for (const uint64_t* record = records_; record < addresses_; record = After(record)) {
            ++size;
        }
        return size;
    }

    template <typename T>
    AICSIM_INLINE T* GetDataPtr(uint32_t index) const
    {
        return reinterpret_cast<T*>(addresses_[index]);
    }

    template <typename T>
    AICSIM_INLINE void GetDesc(TensorDesc<T>& desc, uint32_t index) const
    {
        const uint64_t* record = records_;
        for (uint32_t i = 0; i < index && record < addresses_; ++i) {
            record = After(record);
        }
        AICSIM_CHECK_ARGUMENT(record < addresses_, "ListTensorDesc::GetDesc: the index is past the end of the list");
        desc.rank_ = static_cast<uint32_t>(*record);
        desc.index_ = *record >> 32;
        desc.data_ = GetDataPtr<T>(index);
        for (uint32_t i = 0; desc.extents_ != nullptr && i < desc.rank_; ++i) {
            desc.extents_[i] = record[1 + i];
        }
    }

private:
    // A tensor of rank 0 may have a placeholder where its extents would be.
    AICSIM_INLINE const uint64_t* After(const uint64_t* record) const
    {
        const uint32_t rank = static_cast<uint32_t>(*record);
        return record + 1 + (rank == 0 && record + 1 < addresses_ && record[1] == UINT32_MAX ? 1 : rank);
    }

    const uint64_t* records_ = nullptr;
    const uint64_t* addresses_ = nullptr;
};

} // namespace AscendC
