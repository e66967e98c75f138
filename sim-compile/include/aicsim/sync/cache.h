// The scalar unit's data cache: flushing it, filling it and going around it.
#pragma once
#include "aicsim/argument_rules.h"
#include "aicsim/builtin/sync.h"

namespace AscendC {

enum class MemDsbT { ALL, DDR, UB, SEQ };
enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <MemDsbT scope>
AICSIM_INLINE void DataSyncBarrier()
{
    AICSIM_REQUIRE(AICSIM_HAS_DATA_SYNC_BARRIER, "DataSyncBarrier");
    dsb(static_cast<uint8_t>(scope));
}

template <typename T, CacheLine extent, DcciDst destination, template <typename> class Tensor>
AICSIM_INLINE void DataCacheCleanAndInvalid(const Tensor<T>& dst)
{
    AICSIM_REQUIRE(AICSIM_HAS_FLUSH_DESTINATION, "DataCacheCleanAndInvalid with a DcciDst");
    AICSIM_REQUIRE(destination != DcciDst::CACHELINE_ATOMIC, "DataCacheCleanAndInvalid with CACHELINE_ATOMIC");
    dcci(aicsim::Pointer(dst), extent == CacheLine::ENTIRE_DATA_CACHE, static_cast<uint8_t>(destination));
}

template <typename T, CacheLine extent>
AICSIM_INLINE void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst)
{
    AICSIM_REQUIRE(AICSIM_HAS_FLUSH, "DataCacheCleanAndInvalid");
    dcci(aicsim::Pointer(dst), extent == CacheLine::ENTIRE_DATA_CACHE);
}

template <typename T>
AICSIM_INLINE void DataCachePreload(const GlobalTensor<uint64_t>& src, T cacheOffset)
{
    AICSIM_REQUIRE(AICSIM_HAS_FLUSH, "DataCachePreload");
    AICSIM_LISTED_TYPE((aicsim::IS_ONE_OF<T, int16_t, int64_t>), "cacheOffset", "int16_t or int64_t");
    dc_preload(aicsim::Pointer(src), cacheOffset);
}

template <typename T>
AICSIM_INLINE std::remove_cv_t<T> ReadGmByPassDCache(T* address)
{
    AICSIM_REQUIRE(AICSIM_HAS_BYPASS_ACCESS, "ReadGmByPassDCache");
    AICSIM_REQUIRE_TYPES_IF(std::is_integral_v<T>, "ReadGmByPassDCache");
    return ld_dev(address, 0);
}

template <typename T>
AICSIM_INLINE void WriteGmByPassDCache(T* address, aicsim::Exactly<T> value)
{
    AICSIM_REQUIRE(AICSIM_HAS_BYPASS_ACCESS, "WriteGmByPassDCache");
    AICSIM_REQUIRE_TYPES_IF(std::is_integral_v<T>, "WriteGmByPassDCache");
    st_dev(value, address, 0);
}

// Fetching instructions takes no time in the model, so a preload is complete at once.
AICSIM_INLINE void ICachePreLoad(int64_t preFetchLen)
{
    AICSIM_LISTED(aicsim::IS_A2_OR_A3 || aicsim::IS_INFERENCE, "`ICachePreLoad`", "a2, a3 and inference");
    AICSIM_SHOULD(!AICSIM_SPLIT_CORES | (uint64_t(preFetchLen) < (AICSIM_CORE_CUBE ? 16 : 8)),
                  "on a2 and a3, `preFetchLen` must be below 16 on a cube core and below 8 on a vector core",
                  "`preFetchLen` is <x>", preFetchLen);
}

AICSIM_INLINE int64_t GetICachePreloadStatus()
{
    AICSIM_LISTED(aicsim::IS_A2_OR_A3, "`GetICachePreloadStatus`", "a2 and a3");
    return 0;
}

} // namespace AscendC

#define PRELOAD(length) ::AscendC::ICachePreLoad(length)
