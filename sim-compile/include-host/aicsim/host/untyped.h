// A launch takes a `void*` for any pointer, as the vendor's generated launch functions do.
#pragma once

namespace aicsim {

struct UntypedPointer {
    void* address;

    template <typename T>
    operator T*() const
    {
        return static_cast<T*>(address);
    }
};

// By value, as a kernel takes it, so that arrays decay.
template <typename T>
constexpr T LaunchArgument(T value)
{
    return value;
}

inline UntypedPointer LaunchArgument(void* address) { return {address}; }

} // namespace aicsim
