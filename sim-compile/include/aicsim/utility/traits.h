// Type traits, under the vendor's two sets of names.
#pragma once
#include <limits>
#include <type_traits>

#include "aicsim/utility/tuple.h"

namespace AscendC {

template <typename T>
struct SizeOfBits {
    static constexpr uint32_t value = std::is_same_v<std::remove_cv_t<T>, int4b_t> ? 4 : 8 * sizeof(T);
};

template <typename T, T number>
using IntegralConstant = std::integral_constant<T, number>;
using TrueType = std::true_type;
using FalseType = std::false_type;

template <typename T, typename U>
struct IsSameType : std::is_same<T, U> {};

template <bool condition, typename T, typename U>
struct Conditional : std::conditional<condition, T, U> {};

template <typename T, typename... Choices>
constexpr bool SupportType()
{
    return aicsim::IS_ONE_OF<T, Choices...>;
}

} // namespace AscendC

namespace AscendC::Std {

using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_volatile, std::add_volatile_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t, std::add_rvalue_reference, std::add_rvalue_reference_t;
using std::add_pointer, std::add_pointer_t, std::remove_pointer, std::remove_pointer_t;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::conditional, std::conditional_t, std::decay, std::decay_t, std::enable_if, std::enable_if_t, std::void_t;
using std::is_array, std::is_array_v, std::is_const, std::is_const_v, std::is_void, std::is_void_v;
using std::is_base_of, std::is_base_of_v, std::is_convertible, std::is_convertible_v, std::is_same, std::is_same_v;
using std::is_integral, std::is_integral_v, std::is_signed, std::is_signed_v, std::is_unsigned, std::is_unsigned_v;
using std::is_pointer, std::is_pointer_v, std::is_reference, std::is_reference_v;
using std::remove_const, std::remove_const_t, std::remove_volatile, std::remove_volatile_t;
using std::remove_cv, std::remove_cv_t, std::remove_reference, std::remove_reference_t;

template <typename T>
using remove_cvref_t = remove_cv_t<remove_reference_t<T>>;

template <typename T>
constexpr bool is_floating_point_v = std::is_floating_point_v<T> || aicsim::IS_ONE_OF<T, half, bfloat16_t>;

template <typename T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

template <typename T, typename... Choices>
constexpr bool is_one_of_v = aicsim::IS_ONE_OF<T, Choices...>;

template <size_t number>
using Int = integral_constant<size_t, number>;

template <size_t... indices>
using index_sequence = aicsim::Indices<size_t, indices...>;

template <size_t count>
using make_index_sequence = aicsim::IndicesBelow<count>;

template <typename T>
AICSIM_INLINE constexpr T&& forward(remove_reference_t<T>& value)
{
    return static_cast<T&&>(value);
}

template <typename T>
AICSIM_INLINE constexpr remove_reference_t<T>&& move(T&& value)
{
    return static_cast<remove_reference_t<T>&&>(value);
}

template <typename T, typename U>
AICSIM_INLINE constexpr auto min(const T& a, const U& b)
{
    return a < b ? a : b;
}

template <typename T, typename U>
AICSIM_INLINE constexpr auto max(const T& a, const U& b)
{
    return a > b ? a : b;
}

} // namespace AscendC::Std
