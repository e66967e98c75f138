// Adds 64 repeats of floats 1000 times, at given places in UB, and stores how many counter ticks that took.
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __vector__ void bank_conflict(
    GM_ADDR ticks, uint32_t right, uint32_t sum, uint8_t blockStride, uint8_t repeatStride)
{
    constexpr uint32_t LANES = 64, REPEATS = 64, ROUNDS = 1000;
    const auto at = [](uint32_t offset) { return LocalTensor<float>(TPosition::VECCALC, offset, LANES * REPEATS); };
    const BinaryRepeatParams strides{1, blockStride, 1, 8, repeatStride, 8};
    const int64_t start = GetSystemCycle();
    for (uint32_t round = 0; round < ROUNDS; ++round) {
        Add(at(sum), at(0), at(right), LANES, REPEATS, strides);
    }
    PipeBarrier<PIPE_ALL>();
    *(__gm__ int64_t*)ticks = GetSystemCycle() - start;
}
