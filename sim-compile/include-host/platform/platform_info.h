// The older way to ask about the chip.
#pragma once
#include <string>

#include "tiling/platform/platform_ascendc.h"

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
public:
    uint32_t GetCoreNum() const { return Chip().GetCoreNum(); }

    uint32_t GetCoreNumByType(const std::string& type) const
    {
        return type == "VectorCore" || type == "MIX_AIV" ? Chip().GetCoreNumAiv() : Chip().GetCoreNumAic();
    }

    void GetLocalMemSize(LocalMemType memory, uint64_t& size) const
    {
        Chip().GetCoreMemSize(static_cast<platform_ascendc::CoreMemType>(memory), size);
    }

private:
    static platform_ascendc::PlatformAscendC Chip() { return platform_ascendc::PlatformAscendC(nullptr); }
};

} // namespace fe

namespace aicsim {

inline fe::PlatFormInfos platformInfos;

} // namespace aicsim
