// Which core and block this is, and the launch's workspace.
#pragma once
#include "aicsim/builtin/scalar.h"
#include "aicsim/base.h"

namespace AscendC {

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

enum class EngineType : int32_t { AIC = AscendC::AIC, AIV = AscendC::AIV };

// Calls `function` only on the cores of one kind.
template <EngineType engine, auto function, typename... Arguments>
AICSIM_INLINE void Async(Arguments... arguments)
{
    AICSIM_REQUIRE(AICSIM_SPLIT_CORES, "Async");
    if constexpr (engine == EngineType::AIC ? AICSIM_CORE_CUBE : AICSIM_CORE_VECTOR) {
        function(arguments...);
    }
}

AICSIM_INLINE int64_t GetBlockNum() { return get_block_num(); }
AICSIM_INLINE int64_t GetSubBlockIdx() { return AICSIM_CORE_VECTOR ? get_subblockid() : 0; }
AICSIM_INLINE int64_t GetSubBlockNum() { return AICSIM_CORE_VECTOR ? get_subblockdim() : 1; }
AICSIM_INLINE int64_t GetTaskRatio() { return GetSubBlockNum(); }
AICSIM_INLINE int64_t GetTaskRation() { return GetSubBlockNum(); }

// The vector cores of a mixed launch are numbered across all blocks.
AICSIM_INLINE int64_t GetBlockIdx() { return get_block_idx() * GetSubBlockNum() + GetSubBlockIdx(); }

AICSIM_INLINE constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

// The three decimal digits of __CCE_AICORE__, read as hexadecimal.
AICSIM_INLINE void GetArchVersion(uint32_t& version)
{
    version = __CCE_AICORE__ / 100 << 8 | __CCE_AICORE__ / 10 % 10 << 4 | __CCE_AICORE__ % 10;
}

AICSIM_LAZY AICSIM_INLINE int64_t GetSystemCycle()
{
    AICSIM_REQUIRE(AICSIM_HAS_SYSTEM_CYCLE, "GetSystemCycle");
    return get_sys_cnt();
}

AICSIM_INLINE int64_t GetProgramCounter()
{
    int64_t address;
    asm volatile("auipc %0, 0" : "=r"(address));
    return address;
}

} // namespace AscendC

constexpr int32_t g_coreType = AICSIM_CORE_CUBE ? AscendC::AIC : AICSIM_CORE_VECTOR ? AscendC::AIV : AscendC::MIX;

// These follow `if` with no parentheses.
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != AscendC::AIV)

namespace aicsim {

inline GM_ADDR chosenSystemWorkspace;

} // namespace aicsim

AICSIM_INLINE GM_ADDR GetSysWorkSpacePtr()
{
    GM_ADDR chosen = aicsim::chosenSystemWorkspace;
    return chosen != nullptr ? chosen : reinterpret_cast<GM_ADDR>(aicsim_workspace());
}

namespace AscendC {

constexpr uint32_t RESERVED_WORKSPACE = AICSIM_SYSTEM_WORKSPACE_BYTES;

using ::GetSysWorkSpacePtr;

AICSIM_INLINE void SetSysWorkspaceForce(GM_ADDR workspace) { aicsim::chosenSystemWorkspace = workspace; }

// An operator's `workspace` parameter may point at the user's part, and then the system part is known already.
AICSIM_INLINE void SetSysWorkspace(GM_ADDR workspace)
{
    if (uint64_t(workspace) != uint64_t(GetSysWorkSpacePtr()) + RESERVED_WORKSPACE) {
        SetSysWorkspaceForce(workspace);
    }
}

// An operator's `workspace` parameter may point at the user's part already, so the known system part counts first.
AICSIM_INLINE GM_ADDR GetUserWorkspace(GM_ADDR workspace)
{
    GM_ADDR system = GetSysWorkSpacePtr();
    return (system != nullptr ? system : workspace) + RESERVED_WORKSPACE;
}

} // namespace AscendC
