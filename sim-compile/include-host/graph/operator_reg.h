// The graph engine's prototypes repeat what an OpDef says, so they are swallowed.
#pragma once
#include "register/op_impl_registry.h"

namespace aicsim {

struct Prototype {
    constexpr Prototype Next() const { return {}; }
};

} // namespace aicsim

#define REG_OP(type) [[maybe_unused]] static constexpr auto aicsimPrototype##type = ::aicsim::Prototype()
#define INPUT(...) Next()
#define OPTIONAL_INPUT(...) Next()
#define DYNAMIC_INPUT(...) Next()
#define OUTPUT(...) Next()
#define DYNAMIC_OUTPUT(...) Next()
#define ATTR(...) Next()
#define REQUIRED_ATTR(...) Next()
#define DATATYPE(...) Next()
#define OP_END_FACTORY_REG(type) Next();
