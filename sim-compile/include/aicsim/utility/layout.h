// Layouts, which map coordinates to offsets, and TensorTrait, which puts a layout in a tensor's type.
#pragma once
#include "aicsim/base.h"
#include "aicsim/utility/traits.h"

namespace aicsim {

// Sums `term(Int<i>)` over the fields of a tuple.
template <typename Tuple, typename Term, size_t... indices>
AICSIM_INLINE constexpr size_t SumOver(Term term, Indices<size_t, indices...>)
{
    size_t sum = 0;
    ((sum += term(AscendC::Std::Int<indices>())), ...);
    return sum;
}

template <typename Tuple, typename Term>
AICSIM_INLINE constexpr size_t SumOver(Term term)
{
    return SumOver<Tuple>(term, IndicesBelow<AscendC::Std::tuple_size_v<Tuple>>());
}

// How many elements a shape, which may be nested, holds.
template <typename Shape>
AICSIM_INLINE constexpr size_t VolumeOf(const Shape& shape)
{
    if constexpr (AscendC::Std::is_tuple_v<Shape>) {
        size_t volume = 1;
        SumOver<Shape>([&](auto i) { return volume *= VolumeOf(AscendC::Std::get<i>(shape)); });
        return volume;
    } else {
        return shape;
    }
}

} // namespace aicsim

namespace AscendC {

template <typename... Ts>
using Shape = Std::tuple<Ts...>;
template <typename... Ts>
using Stride = Std::tuple<Ts...>;
template <typename... Ts>
using Coord = Std::tuple<Ts...>;

template <typename... Ts>
AICSIM_INLINE constexpr Shape<Ts...> MakeShape(const Ts&... extents)
{
    return {extents...};
}

template <typename... Ts>
AICSIM_INLINE constexpr Stride<Ts...> MakeStride(const Ts&... steps)
{
    return {steps...};
}

template <typename... Ts>
AICSIM_INLINE constexpr Coord<Ts...> MakeCoord(const Ts&... indices)
{
    return {indices...};
}

// A single number against a nested shape is spread over its dimensions, first one fastest.
template <typename C, typename ShapeType, typename StrideType>
AICSIM_INLINE constexpr size_t Crd2Idx(const C& coord, const ShapeType& shape, const StrideType& stride)
{
    if constexpr (Std::is_tuple_v<C>) {
        return aicsim::SumOver<C>(
            [&](auto i) { return Crd2Idx(Std::get<i>(coord), Std::get<i>(shape), Std::get<i>(stride)); });
    } else if constexpr (Std::is_tuple_v<ShapeType>) {
        size_t rest = coord;
        return aicsim::SumOver<ShapeType>([&](auto i) {
            const size_t volume = aicsim::VolumeOf(Std::get<i>(shape));
            const size_t index = i + 1 < Std::tuple_size_v<ShapeType> ? rest % volume : rest;
            rest /= volume;
            return Crd2Idx(index, Std::get<i>(shape), Std::get<i>(stride));
        });
    } else {
        return coord * stride;
    }
}

template <typename ShapeType, typename StrideType>
class Layout {
public:
    AICSIM_INLINE constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {})
        : shape_(shape), stride_(stride)
    {
    }

    AICSIM_INLINE constexpr const Layout& layout() const { return *this; }
    AICSIM_INLINE constexpr ShapeType& GetShape() { return shape_; }
    AICSIM_INLINE constexpr const ShapeType& GetShape() const { return shape_; }
    AICSIM_INLINE constexpr StrideType& GetStride() { return stride_; }
    AICSIM_INLINE constexpr const StrideType& GetStride() const { return stride_; }
    AICSIM_INLINE constexpr size_t GetSize() const { return aicsim::VolumeOf(shape_); }

    template <typename C>
    AICSIM_INLINE constexpr size_t operator()(const C& coord) const
    {
        return Crd2Idx(coord, shape_, stride_);
    }

private:
    ShapeType shape_;
    StrideType stride_;
};

template <typename C, typename ShapeType, typename StrideType>
AICSIM_INLINE constexpr size_t Crd2Idx(const C& coord, const Layout<ShapeType, StrideType>& layout)
{
    return layout(coord);
}

template <typename ShapeType, typename StrideType>
AICSIM_INLINE constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride)
{
    return {shape, stride};
}

template <typename T>
struct is_layout : std::false_type {};

template <typename ShapeType, typename StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : std::true_type {};

template <typename T, TPosition pos = TPosition::GM, typename LayoutType = Layout<Shape<>, Stride<>>>
class TensorTrait {
public:
    using LiteType = T;
    using LiteLayoutType = LayoutType;
    static constexpr TPosition tPos = pos;

    AICSIM_INLINE constexpr TensorTrait(const LayoutType& layout = {}) : layout_(layout) {}

    AICSIM_INLINE constexpr LayoutType& GetLayout() { return layout_; }
    AICSIM_INLINE constexpr const LayoutType& GetLayout() const { return layout_; }
    AICSIM_INLINE constexpr void SetLayout(const LayoutType& layout) { layout_ = layout; }

private:
    LayoutType layout_;
};

template <typename T, TPosition pos, typename LayoutType>
AICSIM_INLINE constexpr TensorTrait<T, pos, LayoutType> MakeTensorTrait(const LayoutType& layout)
{
    return layout;
}

template <typename T>
struct is_tensorTrait : std::bool_constant<!std::is_same_v<T, PrimT<T>>> {};

} // namespace AscendC

template <typename T, AscendC::TPosition pos, typename LayoutType>
struct aicsim::Primitive<AscendC::TensorTrait<T, pos, LayoutType>> {
    using Type = T;
};
