// The restrictions of the cube's calls on a2. basic.cpp has those of the other products.
#include "case.h"

#define CUBE_CASE(name) AS_KERNEL(__cube__, name)

#define STEP(...) \
    __VA_ARGS__;  \
    Fence()

template <typename T = half>
__aicore__ inline LocalTensor<T> At(TPosition position)
{
    return LocalTensor<T>(position, 0, 0);
}

// Ones in L1, L0A and L0B, and a square of 32 sums in L0C, each of which is 16.
struct Cube {
    __aicore__ Cube()
    {
        STEP(Fill(l1, {1, 256, 0, half(1)}), Fill(left, {1, 8, 0, half(1)}), Fill(right, {1, 8, 0, half(1)}));
        STEP(Mmad(sums, left, right, MmadParams(32, 32, 16, 0, false, true)));
    }

    LocalTensor<half> l1 = At(TPosition::A1), left = At(TPosition::A2), right = At(TPosition::B2);
    LocalTensor<float> sums = At<float>(TPosition::CO1);
};

// want: error illegal-instruction: `srcDValue` is 0
// want: error illegal-instruction: `dstNzNStride` is 0
// want: error illegal-instruction: `dstNzC0Stride` is 0
// want: error illegal-instruction: `dstNzMatrixStride` is 0
// want: error illegal-instruction: `dValue` is 24
// want: error illegal-instruction: `nValue` is 0
// want: error illegal-instruction: `srcNdMatrixStride` is 0
CASE(layouts_out_of_range)
{
    STEP(DataCopy(Ub(0), Gm(x), Nd2NzParams(2, 2, 16, 32, 0, 0, 0, 0)));
    STEP(DataCopy(Gm(y), Loaded(0, x), Nz2NdParamsFull(1, 2, 24, 1, 2, 32, 1)));
    STEP(DataCopy(Gm(y), Ub(0), Nz2NdParamsFull(2, 0, 16, 0, 2, 32, 64)));
}

// want: quiet
CASE(strides_that_are_not_used)
{
    STEP(DataCopy(Ub(0), Gm(x), Nd2NzParams(1, 1, 8, 0, 0, 0, 0, 0)));
    STEP(DataCopy(Gm(y), Loaded(0, x), Nz2NdParamsFull(1, 2, 32, 0, 2, 32, 0)));
}

__aicore__ inline void LoadPatches(const Cube& cube, uint16_t channelSize, uint8_t strideW, bool enSmallK)
{
    STEP(LoadData(cube.left, cube.l1,
                  LoadData3DParamsV2<half>({0, 0, 0, 0}, 16, 1, channelSize, 16, 16, 0, 0, strideW, 1, 1, 1, 1, 1,
                                           false, enSmallK, 0)));
}

// want: error illegal-instruction: a load from GM does not transpose
// want: warning illegal-instruction: `addrMode` is 1
// want: warning illegal-instruction: `src` holds another type
// want: error illegal-instruction: holds int4b_t and is not in L0B
// want: error illegal-instruction: `channelSize` is 28
// want: error illegal-instruction: `strideW` is 64
// want: warning illegal-instruction: `enSmallK` is true
// want: error illegal-instruction: `l1W` is 32768
// want: error illegal-instruction: `repeatMode` is 2
// want: error illegal-instruction: `boundaryValue` is 1023
// want: error illegal-instruction: types of different widths
// want: warning illegal-instruction: in the bias table
// want: warning illegal-instruction: in the FixPipe buffer
// want: error illegal-instruction: `ifTranspose` is true, and is ignored
CUBE_CASE(loads_misused)
{
    Cube cube;
    const uint8_t pads[4] = {};
    const auto bytes = At<int8_t>(TPosition::B1);
    STEP(LoadData(cube.left, Gm<half>(x), LoadData2DParams(0, 1, 1, 0, 0, true, 0)));
    STEP(LoadData(cube.left, cube.l1, LoadData2DParams(1, 2, 1, 0, 0, false, 1)));
    STEP(LoadDataWithTranspose(At<int16_t>(TPosition::A2), At<int16_t>(TPosition::A1), {0, 1, 1, 0, 0}));
    STEP(LoadDataWithTranspose(At<int4b_t>(TPosition::A2), At<int4b_t>(TPosition::A1), {0, 1, 1, 0, 0}));
    STEP(LoadDataWithSparse(At<int8_t>(TPosition::B2), bytes, At<uint8_t>(TPosition::B1), {0, 1, 0, 0, 0, true, 0}));
    LoadPatches(cube, 28, 64, true);
    SetFmatrix(1, 32768, pads, FmatrixMode::FMATRIX_LEFT);
    SetLoadDataRepeat({0, 1, 2});
    SetLoadDataBoundary(1023);
    STEP(DataCopy(At<float>(TPosition::C2), At<bfloat16_t>(TPosition::C1), 32));
    STEP(DataCopy(At(TPosition::C2), At(TPosition::C1), 32));
    STEP(DataCopy(At(TPosition::C2PIPE2GM), At(TPosition::C1), 64));
}

// want: quiet
CUBE_CASE(loads_used_well)
{
    Cube cube;
    STEP(LoadData(cube.l1, Gm<half>(x), LoadData2DParams(1, 2, 1, 0, 0, false, 1)));
    STEP(LoadData(cube.left, cube.l1, LoadData2DParams(0, 1, 1, 0, 0, true, 0)));
    STEP(LoadDataWithTranspose(At<int4b_t>(TPosition::B2), At<int4b_t>(TPosition::B1), {0, 1, 1, 0, 0}));
    LoadPatches(cube, 24, 63, false);
    SetLoadDataRepeat({0, 1, 1});
    SetLoadDataBoundary(1024);
    STEP(DataCopy(At<float>(TPosition::C2), At(TPosition::C1), 32));
    STEP(DataCopy(At<uint64_t>(TPosition::C2PIPE2GM), At<uint64_t>(TPosition::C1), 16));
}

// want: error illegal-instruction: `disableGemv` is ignored
// want: warning illegal-instruction: `kDirectionAlign` is true, and is ignored
CUBE_CASE(products_misused)
{
    Cube cube;
    MmadParams shape(1, 16, 16, 0, false, true);
    shape.disableGemv = shape.kDirectionAlign = true;
    STEP(Mmad(cube.sums, cube.left, cube.right, shape));
    shape.m = 0;
    STEP(Mmad(cube.sums, cube.left, cube.right, shape));
    STEP(MmadWithSparse(At<int32_t>(TPosition::CO1), At<int8_t>(TPosition::A2), At<int8_t>(TPosition::B2), shape));
}

// want: error operand-overlap: `dstStride` is 16
// want: error operand-overlap: `dstStride` is 63
// want: warning illegal-instruction: `dstStride` is 0
// want: warning illegal-instruction: `nSize` is 8
// want: warning illegal-instruction: split channels is ignored
// want: error illegal-instruction: `srcNdStride` is 0
// want: warning illegal-instruction: `ndNum` is 0
// want: error illegal-instruction: cannot be moved to L1
// want: error illegal-instruction: `reluPre` is 2
// want: warning illegal-instruction: `clipReluPre` or `eltWiseOp` is set
// want: error illegal-instruction: the factor's bits are 2139095040
// want: warning illegal-instruction: only its offset counts
CUBE_CASE(results_misplaced)
{
    Cube cube;
    FixpipeParamsV220 split(32, 32, 32, 32, false);
    split.isChannelSplit = true;
    DataCopyCO12DstParams move(16, 16, 32, 32, NoQuant, 2, false, false);
    move.clipReluPre = 1;
    STEP(Fixpipe(Gm(y), cube.sums, FixpipeParamsV220(32, 32, 32, 16, false)));
    STEP(Fixpipe<float, float, CFG_NZ>(Gm(y), cube.sums, FixpipeParamsV220(32, 32, 32, 63, false)));
    STEP(Fixpipe<float, float, CFG_NZ>(Gm(y), cube.sums, FixpipeParamsV220(8, 32, 32, 0, false)));
    STEP(Fixpipe(Gm(y), cube.sums, split));
    STEP(Fixpipe(Gm(y), cube.sums, FixpipeParamsV220(16, 16, 32, 16, false, NoQuant, 0, 2, 0, 256)));
    STEP(Fixpipe(At<float>(TPosition::A1), cube.sums, FixpipeParamsV220(16, 16, 32, 32, false)));
    STEP(DataCopy(Gm(y), cube.sums, move));
    SetFixpipeNz2ndFlag(0, 0, 0);
    SetFixpipePreQuantFlag(F32_INF);
    SetFixPipeConfig(At<uint64_t>(TPosition::C1));
}

// want: quiet
CUBE_CASE(results_placed_well)
{
    Cube cube;
    FixpipeParamsV220 split(24, 32, 32, 32, false);
    split.isChannelSplit = true;
    STEP(Fixpipe(Gm(y), cube.sums, FixpipeParamsV220(30, 32, 32, 30, false)));
    STEP(Fixpipe<float, float, CFG_NZ>(Gm(y), cube.sums, FixpipeParamsV220(32, 32, 32, 64, false)));
    STEP(Fixpipe<float, float, CFG_NZ>(Gm(y), cube.sums, split));
    STEP(Fixpipe(Gm(y), cube.sums, FixpipeParamsV220(16, 16, 32, 16, false, NoQuant, 0, 2, 1, 256)));
    SetFixpipePreQuantFlag(0x3f800000);
    SetFixPipeConfig(At<uint64_t>(TPosition::C2PIPE2GM));
    SetFixPipeConfig(cube.sums, true);
}

// Two strips of one row lie 64 bytes apart. As a row, their 32 columns would have no gap.
// want: quiet
// want: y = 0 0 0 0 0 0 0 0
CUBE_CASE(l1_takes_fractals_even_if_asked_for_rows)
{
    Cube cube;
    STEP(Fill(cube.l1, {1, 4, 0, half(0)}));
    STEP(Fixpipe(cube.l1, cube.sums, FixpipeParamsV220(32, 1, 32, 2, false, F322F16)));
    DataCopy(Gm<half>(y), cube.l1[16], 16);
}
