// What a tiling function may ask about the chip.
#pragma once

#include <cstdint>

#include "aicsim/host/platform.h"
#include "platform/soc_spec.h"

namespace fe {
class PlatFormInfos;
}

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_95 = ASCEND950,
    ASCEND910_93,
    KIRINX90,
    KIRIN9030,
    RESERVED_VERSION = 99999,
};

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos*) {}

    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAic() const { return Facts().coupledCores + Facts().cubeCores; }
    uint32_t GetCoreNumAiv() const { return Facts().coupledCores != 0 ? Facts().coupledCores : Facts().vectorCores; }
    // Vector cores that are no part of an AI Core.
    uint32_t GetCoreNumVector() const { return Facts().cubeCores == 0 ? Facts().vectorCores : 0; }
    NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(Facts().npuArch); }
    // No simulated product has vector registers.
    uint32_t GetVecRegLen() const { return 0; }
    uint32_t GetLibApiWorkSpaceSize() const { return Facts().systemWorkspaceBytes; }

    SocVersion GetSocVersion() const
    {
        switch (GetCurNpuArch()) {
            case NpuArch::DAV_1001: return SocVersion::ASCEND910;
            case NpuArch::DAV_2002: return SocVersion::ASCEND310P;
            case NpuArch::DAV_2201: return SocVersion::ASCEND910B;
            case NpuArch::DAV_3002: return SocVersion::ASCEND310B;
            default: return SocVersion::RESERVED_VERSION;
        }
    }

    void GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const
    {
        size = memType < CoreMemType::RESERVED ? Facts().memoryBytes[static_cast<int>(memType)] : 0;
        if (GetCurNpuArch() == NpuArch::DAV_2201 && memType == CoreMemType::UB) {
            size -= MAILBOX_BYTES;
        }
        if (memType == CoreMemType::UB) {
            size -= reservedUbBytes_;
        }
    }

    void GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const
    {
        bwSize = memType == CoreMemType::L2    ? Facts().l2BytesPerCycle
                 : memType == CoreMemType::HBM ? Facts().gmBytesPerCycle
                                               : 0;
    }

    void ReserveLocalMemory(ReservedSize size) { reservedUbBytes_ = 8192U << static_cast<int>(size); }

    // A block of a mixed kernel holds several vector cores, and each takes one slice.
    uint32_t CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const
    {
        const uint32_t slicesPerBlock = aicCoreNum != 0 && aivCoreNum > aicCoreNum ? aivCoreNum / aicCoreNum : 1;
        return (sliceNum + slicesPerBlock - 1) / slicesPerBlock;
    }

    uint32_t CalcTschBlockDim(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const
    {
        return CalcTschNumBlocks(sliceNum, aicCoreNum, aivCoreNum);
    }

private:
    // The framework keeps these for messages between cube and vector cores. Tilings that fill what is left count on
    // the library calls having them as scratch.
    static constexpr uint64_t MAILBOX_BYTES = 256;

    static const aicsim::host::Platform& Facts() { return aicsim::host::PLATFORM; }

    uint32_t reservedUbBytes_ = 0;
};

class PlatformAscendCManager {
public:
    // The answer is always the simulated product, whichever chip the caller names.
    static PlatformAscendC* GetInstance(const char* /* customSocVersion */ = nullptr)
    {
        static PlatformAscendC instance(nullptr);
        return &instance;
    }
};

} // namespace platform_ascendc
