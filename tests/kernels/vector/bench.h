// Makes inputs for vector calls, and writes inputs and results to GM for the test to check.
#pragma once
#include "kernel_operator.h"

using namespace AscendC;

class Bench {
public:
    explicit Bench(GM_ADDR out) : next_(reinterpret_cast<float*>(out)) {}

    template <typename T>
    __attribute__((noinline)) LocalTensor<T> Empty(uint32_t count)
    {
        TBuf<TPosition::VECCALC> buffer;
        pipe_.InitBuffer(buffer, count * sizeof(T));
        return buffer.Get<T>(count);
    }

    // Repeatable values from `low` up to `high`.
    template <typename T>
    __attribute__((noinline)) LocalTensor<T> Random(uint32_t count, float low, float high)
    {
        const LocalTensor<T> tensor = Empty<T>(count);
        for (uint32_t i = 0; i < count; i++) {
            seed_ = seed_ * 1664525 + 1013904223;
            tensor.SetValue(i, low + (high - low) * (seed_ >> 8) / (1 << 24));
        }
        PipeBarrier<PIPE_ALL>();
        return tensor;
    }

    template <typename T>
    LocalTensor<T> Of(std::initializer_list<float> values)
    {
        const LocalTensor<T> tensor = Empty<T>(values.size());
        for (uint32_t i = 0; i < values.size(); i++) {
            tensor.SetValue(i, values.begin()[i]);
        }
        PipeBarrier<PIPE_ALL>();
        return tensor;
    }

    // Writes the name, the size of the last tensor's elements and the tensors, all as floats.
    template <typename... T>
    void Record(const char* name, LocalTensor<T>... tensors)
    {
        Begin(name, (sizeof(T), ...), sizeof...(T));
        (Write(tensors), ...);
        PipeBarrier<PIPE_ALL>();
    }

    // Gives back every tensor.
    __attribute__((noinline)) void Clear() { pipe_.Reset(); }

private:
    __attribute__((noinline)) void Begin(const char* name, uint32_t elementBytes, uint32_t tensors)
    {
        PipeBarrier<PIPE_ALL>();
        do {
            *next_++ = *name;
        } while (*name++);
        *next_++ = elementBytes;
        *next_++ = tensors;
    }

    template <typename T>
    __attribute__((noinline)) void Write(LocalTensor<T> tensor)
    {
        *next_++ = tensor.GetSize();
        for (uint32_t i = 0; i < tensor.GetSize(); i++) {
            *next_++ = static_cast<float>(tensor.GetValue(i));
        }
    }

    TPipe pipe_;
    float* next_;
    uint32_t seed_ = 1;
};
