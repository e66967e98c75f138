// The Matmul API.
#pragma once
#include "aicsim/matmul/rounding.h"
#include "aicsim/matmul/session.h"

namespace AscendC {

#define AICSIM_MATMUL_CLASS(Name, served)                                                                        \
    template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM, \
              class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>                        \
    class Name : public aicsim::matmul::Object<served, A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB,         \
                                               MATMUL_POLICY<MM_CFG>::SHAPE> {};

AICSIM_MATMUL_CLASS(MatmulImpl, false)
#ifdef ASCENDC_CUBE_ONLY
AICSIM_MATMUL_CLASS(Matmul, false)
#else
AICSIM_MATMUL_CLASS(Matmul, true)
#endif
#undef AICSIM_MATMUL_CLASS

} // namespace AscendC

#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                       \
    ::aicsim::matmul::Session AICSIM_PASTE(aicsimSession, __LINE__);                  \
    if (AICSIM_PASTE(aicsimSession, __LINE__).Open(pipe, workspace, __VA_ARGS__)) {   \
        return;                                                                       \
    }

#define REGIST_MATMUL_OBJ_REMOTE REGIST_MATMUL_OBJ
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
#define REGISTER_CUBE_OBJ REGIST_MATMUL_OBJ
