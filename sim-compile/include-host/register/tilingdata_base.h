// Declares the tiling data of an operator. The kernel gets a struct of the same layout, generated from these macros.
#pragma once
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "graph/types.h"
#include "securec.h"

// Operator code counts on this too.
using std::string;

namespace optiling {

// Any tiling record, as the vendor's base class of them all lets a function take one.
struct TilingDef {
    size_t GetDataSize() const { return bytes; }
    void SaveToBuffer(void* buffer, size_t capacity) const { memcpy_s(buffer, capacity, record, bytes); }

    const void* record;
    size_t bytes;
};

} // namespace optiling

namespace aicsim {

struct TilingStruct {
    std::string name;
    // A C++ declaration for each field.
    std::vector<std::string> fields;
    std::vector<TilingStruct> nested;
    size_t bytes;
};

bool RegisterTilingStruct(const char* owner, const TilingStruct& description);

template <int>
struct FieldIndex {};

template <typename T>
std::string NumberName()
{
    if constexpr (std::is_enum_v<T>) {
        return NumberName<std::underlying_type_t<T>>();
    } else if constexpr (std::is_floating_point_v<T>) {
        return sizeof(T) == sizeof(float) ? "float" : "double";
    } else if constexpr (std::is_same_v<T, bool>) {
        return "bool";
    } else {
        return (std::is_signed_v<T> ? "int" : "uint") + std::to_string(8 * sizeof(T)) + "_t";
    }
}

template <typename T, typename = void>
constexpr bool IS_TILING_RECORD = false;
template <typename T>
constexpr bool IS_TILING_RECORD<T, std::void_t<decltype(T::AICSIM_NAME)>> = true;

// A record holds nothing but its fields, so its bytes are the tiling data.
template <typename Record>
class TilingRecord {
public:
    // From then on the record is mirrored in `buffer`, whenever a field is set or its size is asked for.
    void SetDataPtr(void* buffer) { mirrored_ = this, mirror_ = buffer; }
    size_t GetDataSize() const { return AicsimMirror(), sizeof(Record); }
    void SaveToBuffer(void* buffer, size_t capacity) const { memcpy_s(buffer, capacity, this, sizeof(Record)); }
    // The program is short-lived, so the view is never freed.
    operator optiling::TilingDef&() const { return *new optiling::TilingDef{this, sizeof(Record)}; }

    static TilingStruct AicsimDescribe()
    {
        return Describe(std::make_integer_sequence<int, Record::AICSIM_END - Record::AICSIM_FIRST>());
    }

protected:
    void AicsimMirror() const
    {
        if (this == mirrored_) {
            SaveToBuffer(mirror_, sizeof(Record));
        }
    }

    // The structs of the API, such as TCubeTiling, go by their own names in the kernel.
    template <typename T>
    static void AicsimAdd(TilingStruct& to, std::string type, const std::string& declarator)
    {
        if constexpr (IS_TILING_RECORD<T>) {
            to.nested.push_back(T::AicsimDescribe());
            type = T::AICSIM_NAME;
        } else if constexpr (std::is_class_v<T>) {
            type = "::" + type.substr(type.rfind(':') + 1);
        } else {
            type = NumberName<T>();
        }
        to.fields.push_back((std::is_class_v<T> ? "alignas(8) " : "") + type + " " + declarator);
    }

private:
    static inline const TilingRecord* mirrored_ = nullptr;
    static inline void* mirror_ = nullptr;

    template <int... indices>
    static TilingStruct Describe(std::integer_sequence<int, indices...>)
    {
        TilingStruct description{Record::AICSIM_NAME, {}, {}, sizeof(Record)};
        (Record::AicsimField(FieldIndex<indices>(), description), ...);
        return description;
    }
};

} // namespace aicsim

// Fields are numbered by __COUNTER__, so that the record can list them.
#define BEGIN_TILING_DATA_DEF(name)                                  \
    class alignas(8) name : public ::aicsim::TilingRecord<name> {    \
    public:                                                          \
        static constexpr const char* AICSIM_NAME = #name;            \
        static constexpr int AICSIM_FIRST = __COUNTER__ + 1;

#define AICSIM_LIST_FIELD(type, declarator)                                                             \
    static void AicsimField(::aicsim::FieldIndex<__COUNTER__ - AICSIM_FIRST>, ::aicsim::TilingStruct& to) \
    {                                                                                                   \
        AicsimAdd<type>(to, #type, declarator);                                                         \
    }

#define TILING_DATA_FIELD_DEF(type, name)                                  \
    type aicsim_##name = {};                                               \
    void set_##name(type value) { aicsim_##name = value, AicsimMirror(); } \
    type get_##name() const { return aicsim_##name; }                      \
    AICSIM_LIST_FIELD(type, #name)

#define TILING_DATA_FIELD_DEF_ARR(type, length, name)                                                                   \
    mutable type aicsim_##name[length] = {};                                                                            \
    void set_##name(const type* values) { std::memmove(aicsim_##name, values, sizeof(aicsim_##name)), AicsimMirror(); } \
    type* get_##name() const { return aicsim_##name; }                                                                  \
    AICSIM_LIST_FIELD(type, #name "[" + std::to_string(length) + "]")

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) \
    alignas(8) type name = {};                   \
    AICSIM_LIST_FIELD(type, #name)

#define END_TILING_DATA_DEF                        \
    static constexpr int AICSIM_END = __COUNTER__; \
    };

// `owner` is the operator's type, with `_KEY` after it if the struct is for one tiling key only.
#define REGISTER_TILING_DATA_CLASS(owner, name)                 \
    [[maybe_unused]] static const bool aicsimTiling##owner##name = \
        ::aicsim::RegisterTilingStruct(#owner, name::AicsimDescribe());
