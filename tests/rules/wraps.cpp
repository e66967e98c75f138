// Counts, lengths, strides and offsets that do not fit.
#include "case.h"

// want: error truncated-value: 320 wraps to 64 on its way into `repeatTime`
CASE(a_parameter) { Duplicate(Ub(0, 32768), 0.0f, 64, Opaque(320), 1, 8); }

// want: quiet
CASE(the_largest_parameter) { Duplicate(Ub(0, 32768), 0.0f, 64, Opaque(255), 1, 8); }

// want: error truncated-value: 300 wraps to 44
CASE(a_cast) { Duplicate(Ub(0, 32768), 0.0f, 64, static_cast<uint8_t>(Opaque(300)), 1, 8); }

// want: error truncated-value: 256 wraps to 0 on its way into `dstRepStride`
CASE(a_constant_stride) { Abs(Ub(8192, 4096), Loaded(0, x), 64, 2, {1, 1, 256, 8}); }

// want: warning truncated-value: no step of that size
CASE(a_stride_that_is_never_taken) { Abs(Ub(8192), Loaded(0, x), 64, 1, {1, 1, 256, 8}); }

// want: error truncated-value: 65540 wraps to 4 on its way into `blockLen`
CASE(a_field)
{
    DataCopyParams params;
    params.blockLen = Opaque(65540);
    DataCopy(Ub(0), Gm(x), params);
}

// want: error truncated-value: 70000 wraps to 4464 on its way into `srcStride`
CASE(a_field_in_a_union)
{
    DataCopyParams params{2, 1, 0, 0};
    params.srcStride = 70000;
    DataCopy(Ub(0), Gm(x), params);
}

// want: error truncated-value: 65537 wraps to 1
CASE(the_count_of_a_copy) { DataCopy(Ub(0), Gm(x), Opaque(524288 + 8)); }

// want: error truncated-value: 300 wraps to 44
CASE(a_wide_parameter_of_a_narrow_instruction) { WholeReduceSum(Ub(8192), Loaded(0, x), 8, Opaque(300), 1, 1, 0); }

struct Tiles {
    __aicore__ __attribute__((noinline)) void Split(uint32_t count) { repeats = count / 64; }

    __aicore__ __attribute__((noinline)) void Clear(uint32_t count, bool mindsTheLimit) const
    {
        if (mindsTheLimit && count / 64 > 255) {
            Duplicate(Ub(0, 32768), 0.0f, count);
        } else {
            Duplicate(Ub(0, 32768), 0.0f, 64, repeats, 1, 8);
        }
    }

    uint8_t repeats;
};

__aicore__ inline void ClearTiles(bool mindsTheLimit)
{
    Tiles tiles;
    tiles.Split(Opaque(20480));
    tiles.Clear(Opaque(20480), mindsTheLimit);
}

// want: error truncated-value: 320 is cut here
CASE(by_way_of_a_member) { ClearTiles(false); }

// want: quiet
CASE(a_wrapped_value_that_is_not_used) { ClearTiles(true); }

// want: quiet
// want: y = 44
CASE(data_and_indices_may_wrap)
{
    Duplicate(Ub<int16_t>(8192), Opaque(70000), 16);
    Gm(y).SetValue(0, Gm(x).GetValue(uint8_t(Opaque(300))));
}

template <typename Offset>
__aicore__ inline void ReadLastRow(GM_ADDR x, GM_ADDR y, bool byCopy)
{
    const Offset offset = Offset(Opaque(65536u)) * Opaque(65536u) + 64;
    if (byCopy) {
        DataCopy(Ub<uint8_t>(0), Gm<uint8_t>(x)[offset], 32);
    } else {
        Gm(y).SetValue(0, Gm<uint8_t>(x).GetValue(offset));
    }
}

// with: --arg x=u8[4294971392]
// want: error truncated-value: means byte 4294967360
CASE(the_offset_of_a_copy) { ReadLastRow<uint32_t>(x, y, true); }

// with: --arg x=u8[4294971392]
// want: error truncated-value: wraps at 32 bits
CASE(the_offset_of_a_load) { ReadLastRow<uint32_t>(x, y, false); }

// with: --arg x=u8[4294971392]
// want: quiet
CASE(wide_offsets_and_a_hash)
{
    ReadLastRow<uint64_t>(x, y, true);
    Gm(y).SetValue(0, Gm<uint8_t>(x).GetValue(Opaque(12345u) * 2654435761u >> 8));
}
