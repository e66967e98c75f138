// Holds what a call gave to plain scalar arithmetic. A kernel prints each mismatch, and then how many values it saw.
#pragma once
#include "c_api/asc_simd.h"

struct Tally {
    __aicore__ inline ~Tally() { AscendC::printf("%d values", values); }

    __attribute__((noinline)) __aicore__ void Compare(int line, int index, double got, double wanted)
    {
        values++;
        if (got != wanted) {
            AscendC::printf("line %d, element %d: %f, not %f\n", line, index, float(got), float(wanted));
        }
    }

    int values = 0;
};

// Runs the statement for each `i` below `count`, with every pipe idle before and after.
#define EACH(count, ...)                                                   \
    asc_sync();                                                            \
    _Pragma("nounroll") for (int i = 0; i < (count); i++) { __VA_ARGS__; } \
    asc_sync()
#define EXPECT(count, got, wanted) EACH(count, tally.Compare(__LINE__, i, got, wanted))

// The address of an operand of up to 2 KiB.
template <typename T>
__aicore__ inline T* Slot(int number)
{
    return reinterpret_cast<T*>(asc_get_phy_buf_addr(2048 * number));
}
