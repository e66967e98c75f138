// Template tiling keys: the host packs a kernel's template arguments into the key, and the kernel's build unpacks them.
//
// Parameters fill the key from its lowest bit. A UINT is stored as its place among the declared values, and anything
// else as itself.
#pragma once
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "graph/c_types.h"

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

// As KernelMetaType numbers them.
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 2
#define ASCENDC_TPL_MIX_AIC_1_0 3
#define ASCENDC_TPL_MIX_AIC_1_1 4
#define ASCENDC_TPL_MIX_AIC_1_2 5
#define ASCENDC_TPL_AICORE 6
#define ASCENDC_TPL_VECTORCORE 7
#define ASCENDC_TPL_MIX_AICORE 8
#define ASCENDC_TPL_MIX_VECTOR_CORE 9

// In a declaration these admit whatever type or format that tensor has.
#define ASCENDC_TPL_INPUT(index) ::aicsim::keys::ANY
#define ASCENDC_TPL_OUTPUT(index) ::aicsim::keys::ANY

namespace aicsim::keys {

constexpr uint64_t ANY = ~uint64_t(1);
constexpr uint64_t NONE = ~uint64_t(0);
constexpr size_t MAX_PARAMETERS = 64;
constexpr size_t MAX_NAME = 256;

// The first four are template parameters.
enum class Kind : uint64_t { Number, Type, Uint, SharedTask, Task, Struct, Deterministic };

struct Number {
    template <typename T>
    constexpr Number(T number) : value(static_cast<uint64_t>(number))
    {}

    uint64_t value;
};

struct Parameter {
    // Calls `visit(first, last)` for each run of values, until it returns true.
    template <typename Visit>
    constexpr bool AnyRun(Visit visit) const
    {
        const Number* next = values.begin();
        if (kind == Kind::Uint && next++->value != ASCENDC_TPL_UI_LIST) {
            for (uint64_t ranges = next++->value; ranges > 0 && values.end() - next >= 2; --ranges, next += 2) {
                if (visit(next[0].value, next[1].value)) {
                    return true;
                }
            }
        }
        for (; next != values.end(); ++next) {
            if (next->value == ANY ? visit(0, 255) : visit(next->value, next->value)) {
                return true;
            }
        }
        return false;
    }

    // NONE if `value` is not among its values.
    constexpr uint64_t Encode(uint64_t value) const
    {
        uint64_t place = 0;
        const bool found = AnyRun([&](uint64_t first, uint64_t last) {
            const bool inside = first <= value && value <= last;
            place += (inside ? value : last + 1) - first;
            return inside;
        });
        return !found ? NONE : kind == Kind::Uint ? place : value;
    }

    constexpr uint64_t Decode(uint64_t code) const
    {
        const bool found = kind != Kind::Uint || AnyRun([&](uint64_t first, uint64_t last) {
            const bool inside = code <= last - first;
            code = inside ? first + code : code - (last - first + 1);
            return inside;
        });
        return found ? code : NONE;
    }

    Kind kind;
    const char* name;
    uint64_t bits;
    std::initializer_list<Number> values;
};

using Parameters = std::initializer_list<Parameter>;

// What a key means. sim-compile reads it from the object file.
struct Choice {
    uint64_t isSelected = 0;
    uint64_t key = 0;
    uint64_t task = NONE;
    uint64_t count = 0;
    uint64_t isType[MAX_PARAMETERS] = {};
    uint64_t values[MAX_PARAMETERS] = {};
    char tilingStruct[MAX_NAME] = {};
};

constexpr bool SameName(const char* left, const char* right)
{
    for (; *left != 0 && *left == *right; ++left, ++right) {}
    return *left == *right;
}

// Completes `choice` from `selection`, and says whether the selection admits its values.
constexpr bool Select(Parameters declared, Parameters selection, Choice& choice)
{
    for (const Parameter& option : selection) {
        if (option.kind == Kind::Task) {
            choice.task = option.values.begin()->value;
        }
        for (size_t at = 0; option.kind == Kind::Struct && option.name[at] != 0; ++at) {
            choice.tilingStruct[at] = option.name[at];
        }
        for (size_t index = 0; index < declared.size(); ++index) {
            if (option.kind <= Kind::SharedTask && SameName(option.name, declared.begin()[index].name)) {
                if (option.Encode(choice.values[index]) == NONE) {
                    return false;
                }
                choice.task = option.kind == Kind::SharedTask ? choice.values[index] : choice.task;
            }
        }
    }
    return true;
}

// The first value that `selection` admits for `parameter`.
constexpr uint64_t FirstValue(const Parameter& parameter, Parameters selection)
{
    const Parameter* source = &parameter;
    for (const Parameter& option : selection) {
        source = SameName(option.name, parameter.name) ? &option : source;
    }
    uint64_t value = NONE;
    source->AnyRun([&](uint64_t first, uint64_t) { return value = first, true; });
    return value;
}

// The key ANY stands for the first selection.
constexpr Choice Decode(Parameters declared, std::initializer_list<Parameters> selections, uint64_t key)
{
    Choice unpacked;
    uint64_t usedBits = 0;
    const bool takesFirst = key == ANY && selections.size() > 0;
    for (const Parameter& parameter : declared) {
        const uint64_t rest = parameter.bits < 64 ? key >> parameter.bits : 0;
        unpacked.isType[unpacked.count] = parameter.kind == Kind::Type;
        unpacked.values[unpacked.count++] =
            takesFirst ? FirstValue(parameter, *selections.begin()) : parameter.Decode(key - (rest << parameter.bits % 64));
        key = takesFirst ? 0 : rest;
        unpacked.key |= parameter.Encode(unpacked.values[unpacked.count - 1]) << usedBits % 64;
        usedBits += parameter.bits;
    }
    for (const Parameters selection : selections) {
        if (Choice choice = unpacked; key == 0 && Select(declared, selection, choice)) {
            choice.isSelected = 1;
            return choice;
        }
    }
    return unpacked;
}

// NONE if an argument is missing or not declared.
constexpr uint64_t Encode(Parameters declared, std::initializer_list<Number> arguments)
{
    if (arguments.size() != declared.size()) {
        return NONE;
    }
    uint64_t key = 0;
    for (size_t index = declared.size(); index-- > 0;) {
        const Parameter& parameter = declared.begin()[index];
        const uint64_t code = parameter.Encode(arguments.begin()[index].value);
        if (code == NONE) {
            return NONE;
        }
        key = key << parameter.bits % 64 | code;
    }
    return key;
}

} // namespace aicsim::keys

#define AICSIM_KEY_PARAMETER(kind, name, bits, ...) {::aicsim::keys::Kind::kind, #name, bits, {__VA_ARGS__}}

#define ASCENDC_TPL_DTYPE_DECL(name, ...) AICSIM_KEY_PARAMETER(Number, name, 8, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) AICSIM_KEY_PARAMETER(Type, name, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) AICSIM_KEY_PARAMETER(Number, name, 8, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) AICSIM_KEY_PARAMETER(Uint, name, bits, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) AICSIM_KEY_PARAMETER(Number, name, 1, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) AICSIM_KEY_PARAMETER(SharedTask, name, 8, __VA_ARGS__)

#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_UINT_SEL(name, ...) AICSIM_KEY_PARAMETER(Uint, name, 0, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) AICSIM_KEY_PARAMETER(Task, , 0, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) AICSIM_KEY_PARAMETER(Deterministic, , 0, __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) {::aicsim::keys::Kind::Struct, #__VA_ARGS__, 0, {}}
#define ASCENDC_TPL_ARGS_SEL(...) {__VA_ARGS__}

// The vendor's kernel build reads these two as text and compiles neither, so a header may repeat them.
#ifdef AICSIM_DECODE_KEY
namespace aicsim::keys {

// Of several overloads on this, a call takes the latest.
template <int place>
struct After : After<place - 1> {};
template <>
struct After<-1> {};

} // namespace aicsim::keys

#define AICSIM_KEY_DECLARATION(name, ...)                                            \
    static constexpr ::aicsim::keys::Parameters name = {__VA_ARGS__};                \
    constexpr auto aicsimLatest(::aicsim::keys::After<__COUNTER__>) { return name; } \
    extern const ::aicsim::keys::Parameters aicsimKeyParameters
#define ASCENDC_TPL_ARGS_DECL(type, ...) AICSIM_KEY_DECLARATION(AICSIM_PASTE(aicsimDeclared, __COUNTER__), __VA_ARGS__)
#define ASCENDC_TPL_SEL(...)                                                                                          \
    __attribute__((used, section(".aicsim.key"))) static constexpr auto AICSIM_PASTE(aicsimKey, __COUNTER__) =        \
        ::aicsim::keys::Decode(aicsimLatest(::aicsim::keys::After<__COUNTER__>()), {__VA_ARGS__}, AICSIM_DECODE_KEY)
#elif defined(__riscv)
#define ASCENDC_TPL_ARGS_DECL(type, ...) extern const ::aicsim::keys::Parameters aicsimKeyParameters
#define ASCENDC_TPL_SEL(...) static_assert(true)
#else
#define ASCENDC_TPL_ARGS_DECL(type, ...) static const ::aicsim::keys::Parameters aicsimKeyParameters = {__VA_ARGS__}
#define ASCENDC_TPL_SEL(...) static_assert(true)
#endif

#define GET_TPL_TILING_KEY(...) ::aicsim::keys::Encode(aicsimKeyParameters, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
