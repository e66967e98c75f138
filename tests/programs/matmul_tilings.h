// Checks the Matmul tiling classes against the limits that the API reference gives for a TCubeTiling.
#pragma once

#include <random>

#include "check.h"
#include "tiling/tiling_api.h"

inline TCubeTiling TilingFor(int m, int n, int k, matmul_tiling::DataType type, int cores, bool splitsK = false,
                             matmul_tiling::TPosition left = matmul_tiling::TPosition::GM)
{
    using namespace matmul_tiling;
    MultiCoreMatmulTiling search;
    search.SetDim(cores);
    search.SetAType(left, CubeFormat::ND, type);
    search.SetBType(TPosition::GM, CubeFormat::ND, type);
    search.SetShape(m, n, k);
    search.EnableBias(true);
    search.EnableMultiCoreSplitK(splitsK);
    TCubeTiling tiling;
    EXPECT(0, search.GetTiling(tiling));
    return tiling;
}

constexpr uint8_t TILING_BYTES[sizeof(TCubeTiling)] = {2, 0, 0, 0, 1, 2};

inline void MatmulTilings()
{
    constexpr TCubeTiling fixed = convert_from_bytes<TCubeTiling>(TILING_BYTES);
    EXPECT(513, fixed.M);
    // As a field of a tiling that the host generates.
    EXPECT(8, alignof(TCubeTiling));
    using matmul_tiling::DataType;
    const std::pair<DataType, int> types[] = {
        {DataType::DT_INT4, 4}, {DataType::DT_INT8, 8}, {DataType::DT_BF16, 16}, {DataType::DT_FLOAT, 32}};
    const auto pieces = [](int size, int piece) { return (size + piece - 1) / piece; };
    std::minstd_rand random(1);
    for (int round = 0; round < 2000; ++round) {
        const auto size = [&] { return int(1 + random() % (1 << random() % 17)); };
        const auto [type, bits] = types[round % 4];
        const int m = size(), n = size(), k = size(), cores = 1 + random() % 48;
        const TCubeTiling t = TilingFor(m, n, k, type, cores, round % 3 == 0);
        const int left = t.baseM * t.baseK * bits / 8, right = t.baseN * t.baseK * bits / 8;
        EXPECT(pieces(m, t.singleCoreM) * pieces(n, t.singleCoreN) * pieces(k, t.singleCoreK), t.usedCoreNum);
        EXPECT(true, t.usedCoreNum <= cores && t.singleCoreM <= m && t.singleCoreN <= n && t.singleCoreK <= k);
        EXPECT(0, t.baseM % 16 + t.baseN % 16 + t.baseK % std::max(16, 256 / bits));
        EXPECT(true, left * t.dbL0A <= 64 << 10 && right * t.dbL0B <= 64 << 10);
        EXPECT(true, t.baseM * t.baseN * 4 * t.dbL0C <= 128 << 10 && t.baseN * 4 <= 1 << 10);
        EXPECT(true, left * t.depthA1 + right * t.depthB1 + t.baseN * 4 <= 512 << 10);
        EXPECT(0, t.depthA1 % (t.stepM * t.stepKa) + t.depthB1 % (t.stepN * t.stepKb));
    }
    // Kernels that split K, or that load a factor into L1 themselves, seldom expect more than this.
    EXPECT(64, TilingFor(16, 16, 1024, DataType::DT_FLOAT16, 24, true).singleCoreK);
    EXPECT(64, TilingFor(64, 64, 64, DataType::DT_FLOAT16, 24, false, matmul_tiling::TPosition::TSCM).singleCoreM);
}
