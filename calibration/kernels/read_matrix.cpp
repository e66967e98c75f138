// Reads a matrix of halves tile by tile, into UB or (with TO_L1) into L1 as fractals, and does nothing with it.
#include "kernel_operator.h"
using namespace AscendC;

#ifdef TO_L1
#define READER __cube__
#else
#define READER __vector__
#endif

struct Extent {
    uint32_t rows, columns;
};

__aicore__ inline void ReadTile(const GlobalTensor<half>& corner, Extent tile, uint32_t pitch)
{
    const uint16_t rows = tile.rows, columns = tile.columns;
#ifdef TO_L1
    const LocalTensor<half> target(TPosition::A1, 0, rows * AlignUp(columns, 16));
    DataCopy(target, corner, Nd2NzParams{1, rows, columns, 0, static_cast<uint16_t>(pitch), rows, 1, 0});
#else
    const LocalTensor<half> target(TPosition::VECIN, 0, rows * AlignUp(columns, 16));
    const DataCopyExtParams shape{rows, columns * 2u, (pitch - columns) * 2u, 0, 0};
    DataCopyPad(target, corner, shape, DataCopyPadExtParams<half>{false, 0, 0, 0});
#endif
}

// Reads the columns from `first` to `end` of one block's band of rows.
__aicore__ inline void ReadBand(
    const GlobalTensor<half>& matrix, Extent size, Extent tile, uint32_t band, uint32_t first, uint32_t end)
{
    const uint32_t rows = size.rows / GetBlockNum();
    for (uint32_t row = band * rows; row < (band + 1) * rows; row += tile.rows) {
        for (uint32_t column = first; column < end; column += tile.columns) {
            const uint32_t columns = end - column < tile.columns ? end - column : tile.columns;
            ReadTile(matrix[row * size.columns + column], {tile.rows, columns}, size.columns);
        }
    }
}

// Each block reads its own band, in `slices` of columns that it reads `passes` times each.
extern "C" __global__ READER void own_band(GM_ADDR x, Extent size, Extent tile, uint32_t slices, uint32_t passes)
{
    GlobalTensor<half> matrix;
    matrix.SetGlobalBuffer((__gm__ half*)x);
    const uint32_t width = size.columns / slices;
    for (uint32_t pass = 0; pass < slices * passes; ++pass) {
        ReadBand(matrix, size, tile, GetBlockIdx(), pass / passes * width, (pass / passes + 1) * width);
    }
}

// Each block reads every band, past L2, starting with the first or with its own.
extern "C" __global__ READER void every_band(GM_ADDR x, Extent size, Extent tile, bool staggered)
{
    GlobalTensor<half> matrix;
    matrix.SetGlobalBuffer((__gm__ half*)x);
    matrix.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    for (uint32_t step = 0; step < GetBlockNum(); ++step) {
        ReadBand(matrix, size, tile, (step + (staggered ? GetBlockIdx() : 0)) % GetBlockNum(), 0, size.columns);
    }
}
