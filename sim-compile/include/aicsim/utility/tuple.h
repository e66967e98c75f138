// Std::tuple. The standard one would take longer to compile than most kernels do.
#pragma once
#include "aicsim/intrinsics.h"

namespace aicsim {

template <size_t index, typename T>
struct TupleField {
    T value;
};

template <typename, size_t... indices>
struct Indices {};

// Host code can borrow these types, and its compiler may be GCC.
template <size_t count>
#ifdef __clang__
using IndicesBelow = __make_integer_seq<Indices, size_t, count>;
#else
using IndicesBelow = Indices<size_t, __integer_pack(count)...>;
#endif

template <typename, typename... Ts>
struct TupleFields;

template <size_t... indices, typename... Ts>
struct TupleFields<Indices<size_t, indices...>, Ts...> : TupleField<indices, Ts>... {};

} // namespace aicsim

namespace AscendC::Std {

template <typename... Ts>
struct tuple : aicsim::TupleFields<aicsim::IndicesBelow<sizeof...(Ts)>, Ts...> {
    using Fields = aicsim::TupleFields<aicsim::IndicesBelow<sizeof...(Ts)>, Ts...>;

    AICSIM_INLINE constexpr tuple() : Fields{} {}

    template <size_t count = sizeof...(Ts), typename = std::enable_if_t<(count > 0)>>
    AICSIM_INLINE constexpr tuple(const Ts&... values) : Fields{{values}...}
    {
    }
};

template <size_t index, typename T>
AICSIM_INLINE constexpr T& get(aicsim::TupleField<index, T>& field)
{
    return field.value;
}

template <size_t index, typename T>
AICSIM_INLINE constexpr const T& get(const aicsim::TupleField<index, T>& field)
{
    return field.value;
}

template <typename... Ts>
AICSIM_INLINE constexpr tuple<Ts...> make_tuple(Ts... values)
{
    return {values...};
}

template <typename... Ts>
AICSIM_INLINE constexpr tuple<Ts&...> tie(Ts&... variables)
{
    return {variables...};
}

template <typename T>
struct is_tuple : std::false_type {};

template <typename... Ts>
struct is_tuple<tuple<Ts...>> : std::true_type {};

template <typename T>
struct is_tuple<const T> : is_tuple<T> {};

template <typename T>
constexpr bool is_tuple_v = is_tuple<T>::value;

template <typename T>
struct tuple_size;

template <typename... Ts>
struct tuple_size<tuple<Ts...>> : std::integral_constant<size_t, sizeof...(Ts)> {};

template <typename T>
struct tuple_size<const T> : tuple_size<T> {};

template <typename T>
constexpr size_t tuple_size_v = tuple_size<T>::value;

template <size_t index, typename T>
struct tuple_element;

template <size_t index, typename... Ts>
struct tuple_element<index, tuple<Ts...>> {
    using type = __type_pack_element<index, Ts...>;
};

} // namespace AscendC::Std
