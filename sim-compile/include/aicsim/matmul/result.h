// What a block of the result starts from, and its way out of L0C.
#pragma once
#include "aicsim/matmul/factor.h"
#include "aicsim/matmul/staging.h"

namespace aicsim::matmul {

// Finished sums in L0C, and where they go.
struct Outgoing {
    uint32_t sums, height;
    uint64_t address;
    uint32_t pitch;
    bool usesUnitFlag;
};

// Without FixPipe, sums and biases pass through the UB that calls keep for their temporaries.
constexpr uint64_t PASSAGE = Marked(Memory::Ub, AscendC::TMP_UB_OFFSET);

template <typename Sum, typename Bias>
AICSIM_INLINE void StageBias(const Job& job, uint64_t bias, uint32_t columns)
{
    constexpr uint32_t PER_UNIT = CountOf<Bias>(BIAS_UNIT_BYTES);
    if (!job.biasInL1) {
        staging.biasCopied.Await();
        CopyRows<Bias>(Marked(Memory::L1, staging.biasPlace), 1, bias, columns, 1, columns);
        Order<PIPE_MTE2, PIPE_MTE1>();
        bias = Marked(Memory::L1, staging.biasPlace);
    }
    staging.biasUsed.Await();
    copy_cbuf_to_bt(nullptr, At<Bias>(bias), sizeof(Bias) < sizeof(Sum), 1, Pieces(columns, PER_UNIT), 0, 0);
    staging.biasCopied.Signal();
}

// Fills the block's rows with the bias, on a product that has no bias table.
template <typename Sum>
AICSIM_INLINE void BroadcastBias(uint64_t bias, uint32_t columns, uint32_t sums, uint32_t bands)
{
    const uint32_t strips = Pieces(columns, SIDE);
    pipe_barrier(PIPE_ALL);
    if (IsIn(Memory::Ub, bias)) {
        copy_ubuf_to_ubuf(At<Sum>(PASSAGE), At<Sum>(bias), 0, 1, Pieces(columns, C0<Sum>), 0, 0);
    } else {
        copy_gm_to_ubuf_multi_nd2nz(At<Sum>(PASSAGE), At<Sum>(bias), 0, 1, 1, columns, 0, columns, 1, 1, 0);
    }
    pipe_barrier(PIPE_ALL);
    for (uint32_t band = 0; band < bands; ++band) {
        broadcast_ub_to_cc(At<Sum>(sums, band * SIDE * SIDE), At<Sum>(PASSAGE), strips, 1, 0, bands - 1);
    }
    Order<PIPE_V, PIPE_M>();
    pipe_barrier(PIPE_V);
}

template <typename T>
AICSIM_INLINE void SelectAtomic(uint8_t mode)
{
    mode == 1 ? set_atomic_add() : mode == 2 ? set_atomic_max() : set_atomic_min();
    SelectAtomicType<T>();
}

template <typename Sum, typename T>
constexpr QuantMode_t ModeOf(bool byColumn)
{
    if (sizeof(T) == 1) {
        return IS_ONE_OF<Sum, float> ? (byColumn ? VQF322B8_PRE : QF322B8_PRE) : byColumn ? VREQ8 : REQ8;
    }
    if (IS_ONE_OF<T, half>) {
        return IS_ONE_OF<Sum, float> ? F322F16 : byColumn ? VDEQF16 : DEQF16;
    }
    return IS_ONE_OF<T, bfloat16_t> ? F322BF16 : NoQuant;
}

template <typename Sum, typename T>
constexpr bool QUANTISES = ModeOf<Sum, T>(true) != ModeOf<Sum, T>(false);

template <typename Sum, typename Layout, auto COPY_OUT>
AICSIM_INLINE void DrainThroughFixpipe(const Job& job, const Block& block, const Outgoing& out)
{
    using namespace AscendC;
    using T = typename Layout::T;
    const bool byColumn = QUANTISES<Sum, T> && job.quantised >= Quantisation::ColumnsInGm;
    uint64_t words = job.quantisation + block.column * sizeof(uint64_t);
    if (byColumn && job.quantised == Quantisation::ColumnsInGm) {
        staging.scalesUsed.Await();
        CopyRows<uint32_t>(Marked(Memory::L1, staging.scalesPlace), 1, words, 0, 1, 2 * block.columns);
        Order<PIPE_MTE2, PIPE_FIX>();
        words = staging.scalesPlace;
    }
    const uint32_t stride = Layout::IS_NZ ? BytesOf<T>(out.pitch * Layout::STRIP) / BLOCK : out.pitch;
    if constexpr (COPY_OUT != nullptr) {
        const uint32_t strip = block.rows * SIDE;
        const DataCopyOutParams bursts{uint16_t(Pieces(block.columns, SIDE)), uint16_t(strip * SUM_BYTES / BLOCK), 0,
                                       uint32_t(Layout::IS_NZ ? stride - BytesOf<T>(strip) / BLOCK : stride),
                                       uint16_t(block.columns), false, job.quantisation, Offset(words)};
        const LocalTensor<int8_t> sums(TPosition::CO1, out.sums, out.height * Up(block.columns, SIDE) * SUM_BYTES);
        COPY_OUT(At<uint8_t>(Unmarked(out.address)), sums, &bursts, job.userInfo, job.userData);
    } else {
        FixpipeParamsV220 move(Layout::Width(block.columns), block.rows, out.height, stride, false,
                               ModeOf<Sum, T>(byColumn), job.quantisation, 1, 0, 0, out.usesUnitFlag ? 3 : 0);
        move.isChannelSplit = Layout::STRIP < SIDE;
        const LocalTensor<Sum> sums(TPosition::CO1, out.sums, 0);
        const LocalTensor<uint64_t> table(TPosition::A1, Offset(words), 0);
        if (AICSIM_CORE_COUPLED && IsIn(Memory::Ub, out.address)) {
            DrainMatrix(LocalTensor<T>(TPosition::VECIN, Offset(out.address), 0), sums, table, move, !Layout::IS_NZ);
        } else if (IsIn(Memory::L1, out.address)) {
            DrainMatrix(LocalTensor<T>(TPosition::A1, Offset(out.address), 0), sums, table, move, !Layout::IS_NZ);
        } else {
            GlobalTensor<T> result;
            result.SetGlobalBuffer(At<T>(out.address));
            DrainMatrix(result, sums, table, move, !Layout::IS_NZ);
        }
    }
    if (byColumn) {
        staging.scalesUsed.Signal();
    }
}

// The last bytes of the passage hold the quantisation words of the columns that pass through it.
constexpr uint32_t PASSING_WORD_BYTES = BLOCK * sizeof(uint64_t);
constexpr uint64_t PASSING_WORDS = PASSAGE + AscendC::TMP_UB_SIZE - PASSING_WORD_BYTES;

AICSIM_INLINE void FetchWords(uint64_t words, uint32_t columns)
{
    Order<PIPE_V, PIPE_MTE2>();
    copy_gm_to_ubuf(At<uint64_t>(PASSING_WORDS), At<uint64_t>(words), 0, 1, columns / C0<uint64_t>, 0, 0);
    Order<PIPE_MTE2, PIPE_V>();
}

// The vector unit moves the sums to UB, a piece of a strip at a time, and they go on from there. Two strips of bytes
// share their blocks.
template <typename Sum, typename Layout>
AICSIM_INLINE void DrainThroughUb(const Job& job, const Block& block, const Outgoing& out)
{
    using T = typename Layout::T;
    AICSIM_REQUIRE_TYPES_IF(sizeof(T) > 1 || __is_same(Sum, int32_t), "Matmul with an 8-bit result");
    constexpr uint32_t STRIP = SQUARE<T>, ROW_BLOCKS = STRIP / C0<T>;
    constexpr uint32_t MOST_ROWS = (QUANTISES<Sum, T> ? PASSING_WORDS - PASSAGE : AscendC::TMP_UB_SIZE) /
                                   (ROW_BLOCKS * FRACTAL) * SIDE;
    const bool byColumn = QUANTISES<Sum, T> && job.quantised == Quantisation::ColumnsInGm;
    const DeqMode mode = !QUANTISES<Sum, T> ? DeqMode::None : byColumn ? DeqMode::TableByWord : DeqMode::ByWord;
    const uint32_t pitch = Layout::IS_NZ ? STRIP : out.pitch, width = Layout::Width(block.columns);
    AICSIM_CHECK_ARGUMENT(pitch % C0<T> == 0 && width % C0<T> == 0,
                          "Matmul: on " AICSIM_PRODUCT " the rows of a result must be whole 32-byte blocks");
    for (uint32_t column = 0; column < width; column += STRIP) {
        if (byColumn) {
            FetchWords(job.quantisation + (block.column + column) * sizeof(uint64_t), STRIP);
        }
        for (uint32_t row = 0; row < block.rows; row += MOST_ROWS) {
            const uint32_t rows = Least(MOST_ROWS, block.rows - row), blocks = Least(STRIP, width - column) / C0<T>;
            T* target = At<T>(out.address + Layout::Offset(row, column, out.pitch));
            for (uint32_t part = 0; part < STRIP / SIDE; ++part) {
                const Sum* sums = At<Sum>(out.sums, (column + part * SIDE) * out.height + row * SIDE);
                const uint64_t factor = byColumn ? PASSING_WORDS + part * SIDE * sizeof(uint64_t) : job.quantisation;
                copy_matrix_cc_to_ubuf(At<T>(PASSAGE), sums, 0, 1, Pieces(rows, SIDE), 0, 0, false, mode, factor, false,
                                       part);
            }
            if (IsIn(Memory::Ub, out.address)) {
                pipe_barrier(PIPE_V);
                copy_ubuf_to_ubuf(target, At<T>(PASSAGE), 0, rows, blocks, ROW_BLOCKS - blocks, pitch / C0<T> - blocks);
                pipe_barrier(PIPE_V);
            } else {
                Order<PIPE_V, PIPE_MTE3>();
                copy_ubuf_to_gm(target, At<T>(PASSAGE), 0, rows, blocks, ROW_BLOCKS - blocks, pitch / C0<T> - blocks);
                Order<PIPE_MTE3, PIPE_V>();
            }
        }
    }
}

} // namespace aicsim::matmul
