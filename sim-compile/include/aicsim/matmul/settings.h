// The setters of a Matmul object, which fill in its job.
#pragma once
#include "aicsim/matmul/batch.h"
#include "aicsim/matmul/mailbox.h"
#include "aicsim/matmul/rules.h"

namespace aicsim::matmul {

inline uint8_t objectsMade;

// SENDS is set on a vector core that hands its jobs to a cube core.
template <class A, class B, class Bias, const auto& CONFIG, bool SENDS>
class Settings {
public:
    template <typename Tiling>
    AICSIM_INLINE void Init(const Tiling* tiling, AscendC::TPipe* = nullptr)
    {
#define AICSIM_FIELD(name) tiling_.name = Fixed(FIXED.name, tiling != nullptr ? tiling->name : 0);
        AICSIM_CUBE_TILING_FIELDS(AICSIM_FIELD)
#undef AICSIM_FIELD
        const TCubeTiling& t = tiling_;
        job_.baseM = t.baseM;
        job_.baseN = t.baseN;
        job_.baseK = t.baseK;
        job_.columnsFirst = t.iterateOrder == 1;
        SetSteps(job_.left, t.depthA1, t.stepM, t.stepKa);
        SetSteps(job_.right, t.depthB1, t.stepN, t.stepKb);
        SetSingleShape(t.singleCoreM, t.singleCoreN, t.singleCoreK);
        SetWholeShape(t.M ? t.M : job_.m, t.N ? t.N : job_.n, t.Ka ? t.Ka : job_.k, t.Kb ? t.Kb : job_.k, 0);
        SetBatchNum(Most(t.BatchNum, 1), Most(t.BatchNum, 1));
    }

    AICSIM_INLINE void Init(const void* tiling, AscendC::TPipe* = nullptr)
    {
        Init(static_cast<const TCubeTiling*>(tiling));
    }
    AICSIM_INLINE void Init(decltype(nullptr), AscendC::TPipe* = nullptr) { Init(static_cast<TCubeTiling*>(nullptr)); }

    AICSIM_INLINE void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }

    AICSIM_INLINE void SetOrgShape(int m, int n, int ka, int kb, int kc = 0)
    {
        AICSIM_MATMUL_OPTION("SetOrgShape", enableSetOrgShape);
        SetWholeShape(m, n, ka, kb, kc);
    }

    AICSIM_INLINE void SetSingleShape(int m, int n, int k)
    {
        job_.m = m;
        job_.n = n;
        job_.k = k;
        Restart(true, true);
    }

    AICSIM_INLINE void SetTail(int m = -1, int n = -1, int k = -1)
    {
        AICSIM_MATMUL_OPTION("SetTail", enableSetTail);
        SetSingleShape(m == -1 ? job_.m : m, n == -1 ? job_.n : n, k == -1 ? job_.k : k);
    }

    AICSIM_INLINE void SetTensorA(const AscendC::GlobalTensor<typename A::T>& a, bool transposed = false)
    {
        SetLeft(a, transposed);
    }
    AICSIM_INLINE void SetTensorA(const AscendC::LocalTensor<typename A::T>& a, bool transposed = false)
    {
        SetLeft(a, transposed);
    }
    AICSIM_INLINE void SetTensorB(const AscendC::GlobalTensor<typename B::T>& b, bool transposed = false)
    {
        SetRight(b, transposed);
    }
    AICSIM_INLINE void SetTensorB(const AscendC::LocalTensor<typename B::T>& b, bool transposed = false)
    {
        SetRight(b, transposed);
    }
    AICSIM_INLINE void SetTensorA(typename A::T scalar) { SetUniform(job_.left, scalar); }
    AICSIM_INLINE void SetTensorB(typename B::T scalar) { SetUniform(job_.right, scalar); }

    template <typename Tensor>
    AICSIM_INLINE void SetBias(const Tensor& bias)
    {
        AICSIM_SHOULD(ToMatmulConfig(CONFIG).enableSetBias, "`SetBias` needs `enableSetBias` in the MatmulConfig",
                      "the MatmulConfig leaves out `SetBias`, so no bias is added", 0, 0);
        if constexpr (ToMatmulConfig(CONFIG).enableSetBias) {
            job_.bias = Reachable(bias, AICSIM_BIAS_BYTES == 0);
            job_.biasInL1 = IsIn(Memory::L1, job_.bias);
        }
    }

    AICSIM_INLINE void DisableBias() { job_.bias = 0; }
    AICSIM_INLINE void ClearBias() { DisableBias(); }

    AICSIM_INLINE void SetQuantScalar(uint64_t word)
    {
        AICSIM_MATMUL_OPTION("SetQuantScalar", enableQuantVector);
        job_.quantisation = word;
        job_.quantised = Quantisation::Scalar;
    }

    template <typename Tensor>
    AICSIM_INLINE void SetQuantVector(const Tensor& words)
    {
        AICSIM_MATMUL_OPTION("SetQuantVector", enableQuantVector);
        job_.quantisation = Reachable(words);
        job_.quantised = IsIn(Memory::L1, job_.quantisation) ? Quantisation::ColumnsInL1 : Quantisation::ColumnsInGm;
    }

    AICSIM_INLINE void SetBatchNum(int32_t left, int32_t right)
    {
        leftBatches_ = left;
        rightBatches_ = right;
    }

    AICSIM_INLINE void SetSparseIndex(const AscendC::GlobalTensor<uint8_t>& indices)
    {
        AICSIM_MATMUL_SPLIT_CALL("SetSparseIndex");
        AICSIM_REQUIRE(!SENDS && ToMatmulConfig(CONFIG).doMultiDataLoad,
                       "Matmul::SetSparseIndex, other than on a cube core with the MDL template,");
        job_.indices = indices.MarkedAddress();
    }

    AICSIM_INLINE void SetHF32(bool enabled = false, int32_t mode = 0)
    {
        // Kernels for several products call it everywhere, to turn the mode off.
        AICSIM_SHOULD(AICSIM_SPLIT_CORES | !enabled, "`enableHF32` is only for a2 and a3", "`enableHF32` is set", 0, 0);
        AICSIM_RULE_RANGE("transMode", mode * enabled, 0, 1);
        job_.hf32 = enabled ? 1 + (mode == 1) : 0;
    }

    AICSIM_INLINE void SetUserDefInfo(uint64_t tilingPtr)
    {
        AICSIM_MATMUL_NOT_DUAL("SetUserDefInfo");
        job_.userInfo = tilingPtr;
    }

    AICSIM_INLINE void SetSelfDefineData(uint64_t dataPtr)
    {
        AICSIM_MATMUL_NOT_DUAL("SetSelfDefineData");
        AICSIM_MATMUL_OPTION("SetSelfDefineData", enableSetDefineData);
        job_.userData = dataPtr;
    }

    AICSIM_INLINE void SetSubBlockIdx(uint8_t index) { subBlock_ = index; }
    AICSIM_INLINE uint8_t GetSubBlockIdx() const { return subBlock_; }
    // The temporaries in UB need no more room than all calls have.
    AICSIM_INLINE void SetLocalWorkspace(const AscendC::LocalTensor<uint8_t>&) {}

    template <typename T>
    AICSIM_INLINE void SetWorkspace(const AscendC::GlobalTensor<T>& workspace)
    {
        AICSIM_MATMUL_SPLIT_CALL("SetWorkspace");
        AICSIM_MATMUL_NOT_DUAL("SetWorkspace");
        workspace_ = workspace.MarkedAddress();
    }

    template <typename T>
    AICSIM_INLINE void SetWorkspace(const T* workspace, int)
    {
        AICSIM_MATMUL_SPLIT_CALL("SetWorkspace");
        AICSIM_MATMUL_NOT_DUAL("SetWorkspace");
        workspace_ = TENSOR_MARK | reinterpret_cast<uint64_t>(workspace);
    }

    template <typename... Arguments>
    AICSIM_INLINE void SetAntiQuantScalar(const Arguments&...)
    {
        AICSIM_UNIMPLEMENTED("Matmul::SetAntiQuantScalar");
    }

    template <typename... Arguments>
    AICSIM_INLINE void SetAntiQuantVector(const Arguments&...)
    {
        AICSIM_UNIMPLEMENTED("Matmul::SetAntiQuantVector");
    }

protected:
    // Where an iteration is: before its first block, among its blocks, or past them.
    enum class Stage : uint8_t { Fresh, Started, Finished };

    AICSIM_INLINE Settings() : subBlock_(AscendC::GetSubBlockIdx())
    {
        job_.owner = ++objectsMade | (subBlock_ + 1) << 8;
        job_.left.batches = job_.right.batches = 1;
    }

    AICSIM_INLINE void Restart(bool leftChanged, bool rightChanged)
    {
        job_.left.version += leftChanged;
        job_.right.version += rightChanged;
        stage_ = Stage::Fresh;
    }

    // Brings the pitches up to date with the shapes and transposes. A matrix in UB is stored on its own.
    AICSIM_INLINE void Prepare()
    {
        AICSIM_CHECK_ARGUMENT(job_.baseM != 0 && job_.baseN != 0 && job_.baseK != 0,
                              "Matmul: the tiling is missing, or its baseM, baseN or baseK is 0");
        AICSIM_CHECK_ARGUMENT(job_.left.address != 0 && job_.right.address != 0,
                              "Matmul: SetTensorA and SetTensorB must come before any Iterate call");
        constexpr bool leftInUb = MemoryOf(A::pos) == Memory::Ub, rightInUb = MemoryOf(B::pos) == Memory::Ub;
        job_.left.pitch = PitchOf<A>(job_.left, leftInUb ? job_.m : tiling_.M, leftInUb ? job_.k : tiling_.Ka);
        job_.right.pitch = PitchOf<B>(job_.right, rightInUb ? job_.n : tiling_.N, rightInUb ? job_.k : tiling_.Kb);
        CheckTiling<A, B>(tiling_);
        CheckFactor<A, CONFIG>(job_.left, job_.m, job_.k);
        CheckFactor<B, CONFIG>(job_.right, job_.n, job_.k);
        // Tilings that are written for the simulator often leave the field out.
        AICSIM_SHOULD((job_.bias == 0) | (tiling_.isBias != 0), "`SetBias` needs a tiling whose `isBias` is 1",
                      "a bias is set, and `isBias` is 0", 0, 0);
        job_.right.batchStride = tiling_.N;
        job_.l1Floor = unclaimedL1 * (SENDS ? AscendC::GetSubBlockNum() : 1);
        job_.position = {};
        if constexpr (SENDS) {
            Publish(job_.left.address, leftBatches_ * StoredBytes<A>(job_.left, job_.m, job_.k));
            Publish(job_.right.address, rightBatches_ * StoredBytes<B>(job_.right, job_.n, job_.k));
            const uint32_t biases = ToMatmulConfig(CONFIG).isBiasBatch ? Most(leftBatches_, rightBatches_) : 1;
            Publish(job_.bias, BytesOf<typename Bias::T>(biases * job_.n));
            job_.quantised == Quantisation::ColumnsInGm ? Publish(job_.quantisation, job_.n * sizeof(uint64_t))
                                                        : void();
        }
    }

    Job job_{};
    TCubeTiling tiling_;
    uint64_t workspace_ = 0;
    uint32_t resultColumns_ = 0, leftBatches_ = 1, rightBatches_ = 1;
    Stage stage_ = Stage::Fresh;
    uint8_t subBlock_;

private:
    static constexpr MatmulApiStaticTiling FixedPart(const MatmulApiStaticTiling& tiling) { return tiling; }
    static constexpr MatmulApiStaticTiling FixedPart(const MatmulConfig&) { return {}; }
    static constexpr MatmulApiStaticTiling FIXED = FixedPart(CONFIG);

    AICSIM_INLINE static int32_t Fixed(int32_t fixed, int32_t given) { return fixed == -1 ? given : fixed; }

    AICSIM_INLINE void SetWholeShape(int m, int n, int ka, int kb, int kc)
    {
        tiling_.M = m;
        tiling_.N = n;
        tiling_.Ka = ka;
        tiling_.Kb = kb;
        resultColumns_ = kc;
        Restart(true, true);
    }

    AICSIM_INLINE static void SetSteps(Factor& factor, int32_t depth, int32_t step, int32_t stepK)
    {
        factor.depth = depth;
        factor.step = Most(step, 1);
        factor.stepK = Most(stepK, 1);
    }

    AICSIM_INLINE static void Publish(uint64_t& address, uint32_t bytes)
    {
        if (address != 0 && IsIn(Memory::Ub, address)) {
            address = client.Publish(address, bytes);
        }
    }

    // The reference asks for ISTRANS with every type, but the vendor's own examples leave it out for halves.
    template <typename Type>
    AICSIM_INLINE static void CheckTransposed(bool transposed)
    {
        if constexpr (BITS_OF<typename Type::T> == 16) {
            AICSIM_SHOULD(!transposed | Type::isTrans, "a transposed 16-bit matrix needs ISTRANS in its MatmulType",
                          "the matrix is given as transposed, and ISTRANS is not set", 0, 0);
        } else {
            AICSIM_MUST(!transposed | Type::isTrans, "a transposed matrix needs ISTRANS in its MatmulType",
                        "the matrix is given as transposed, and ISTRANS is not set", 0, 0);
        }
    }

    template <typename Tensor>
    AICSIM_INLINE void SetLeft(const Tensor& tensor, bool transposed)
    {
        constexpr uint32_t bits = BITS_OF<typename A::T>;
        CheckTransposed<A>(transposed);
        AICSIM_MUST(!transposed | (bits > 8) | (bits == 8 && AICSIM_HAS_WIDE_CUBE),
                    "`isTransposeA` is not for int4b_t, nor on the inference chip for int8_t",
                    "`isTransposeA` is set for elements of <x> bits", bits, 0);
        SetFactor<A>(job_.left, tensor, !transposed);
        Restart(true, false);
    }

    template <typename Tensor>
    AICSIM_INLINE void SetRight(const Tensor& tensor, bool transposed)
    {
        CheckTransposed<B>(transposed);
        SetFactor<B>(job_.right, tensor, transposed);
        Restart(false, true);
    }

    template <typename Type, typename Tensor>
    AICSIM_INLINE static void SetFactor(Factor& factor, const Tensor& tensor, bool kInner)
    {
        factor.address = Reachable(tensor, MemoryOf(Type::pos) == Memory::Ub);
        factor.inL1 = IsIn(Memory::L1, factor.address);
        factor.kInner = kInner;
    }

    template <typename T>
    AICSIM_INLINE void SetUniform(Factor& factor, T scalar)
    {
        AICSIM_REQUIRE(AICSIM_SPLIT_CORES, "Matmul with a scalar factor");
        AICSIM_REQUIRE_TYPE("Matmul with a scalar factor", T, half, float);
        factor.address = UNIFORM;
        factor.scalar = BitsOf(scalar);
        factor.inL1 = false;
        factor.kInner = true;
        Restart(true, true);
    }

    // The address at which the cube core finds `tensor`, or else its address in UB until it is published.
    template <typename T>
    AICSIM_INLINE static uint64_t Reachable(const AscendC::GlobalTensor<T>& tensor, bool = false)
    {
        return tensor.MarkedAddress();
    }

    template <typename T>
    AICSIM_INLINE static uint64_t Reachable(const AscendC::LocalTensor<T>& tensor, bool readsUb = false)
    {
        const uint64_t address = tensor.MarkedAddress();
        if constexpr (SENDS) {
            return IsIn(Memory::Ub, address) ? address : Client::OwnPartOfL1(address);
        }
        if (AICSIM_CORE_COUPLED && !readsUb && IsIn(Memory::Ub, address)) {
            Halt("Matmul: an input is in UB, but its type or " AICSIM_PRODUCT " does not allow that",
                 HaltReason::BadArgument);
        }
        return address;
    }
};

} // namespace aicsim::matmul
