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
        size = memory < LocalMemType::RESERVED ? aicsim::host::PLATFORM.memoryBytes[static_cast<int>(memory)] : 0;
    }

    // Only the name of the chip's family is known. Any other key is absent.
    bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const
    {
        return section == "version" && key == "Short_SoC_version" && (value = Family(), true);
    }

    bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const
    {
        return GetPlatformRes(section, key, value);
    }

    static std::string Family()
    {
        // In the order of SocVersion.
        static const char* const names[] = {"Ascend910", "Ascend910B", "Ascend310P", "Ascend310B"};
        const auto version = static_cast<size_t>(Chip().GetSocVersion());
        return version < std::size(names) ? names[version] : "";
    }

private:
    static platform_ascendc::PlatformAscendC Chip() { return platform_ascendc::PlatformAscendC(nullptr); }
};

struct OptionalInfo {};

struct PlatformInfo {
    struct {
        std::string short_soc_version;
    } str_info;
    struct {
        uint32_t ai_core_cnt;
        uint32_t vector_core_cnt;
    } soc_info = {};
};

// How functions without a context ask.
class PlatformInfoManager {
public:
    static PlatformInfoManager& Instance()
    {
        static PlatformInfoManager instance;
        return instance;
    }

    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo&) const
    {
        const platform_ascendc::PlatformAscendC chip(nullptr);
        info = {{PlatFormInfos::Family()}, {chip.GetCoreNumAic(), chip.GetCoreNumAiv()}};
        return 0;
    }
};

} // namespace fe

namespace aicsim {

inline fe::PlatFormInfos platformInfos;

} // namespace aicsim
