// The calls that compute in registers.
#pragma once

namespace AscendC::Reg {

#define HCCLSIM_ZEROING MaskMergeMode mode = MaskMergeMode::ZEROING

#define HCCLSIM_UNARY(Name)                                          \
    template <typename T = DefaultType, HCCLSIM_ZEROING, typename U> \
    void Name(U& dst, const U& src, const MaskReg& mask) {           \
        HCCLSIM_HOLDS(U, T);                                         \
        HCCLSIM_CALL(Name, dst, src, mask, mode);                    \
    }
HCCLSIM_UNARY(Abs);
HCCLSIM_UNARY(Neg);
HCCLSIM_UNARY(Not);
HCCLSIM_UNARY(Relu);

#define HCCLSIM_BINARY(Name)                                               \
    template <typename T = DefaultType, HCCLSIM_ZEROING, typename U>       \
    void Name(U& dst, const U& src0, const U& src1, const MaskReg& mask) { \
        HCCLSIM_HOLDS(U, T);                                               \
        HCCLSIM_CALL(Name, dst, src0, src1, mask, mode);                   \
    }
HCCLSIM_BINARY(Add);
HCCLSIM_BINARY(Sub);
HCCLSIM_BINARY(Mul);
HCCLSIM_BINARY(Max);
HCCLSIM_BINARY(Min);
HCCLSIM_BINARY(And);
HCCLSIM_BINARY(Or);
HCCLSIM_BINARY(Xor);
HCCLSIM_BINARY(Prelu);
HCCLSIM_BINARY(AbsSub);
HCCLSIM_BINARY(FusedAbsSub);
HCCLSIM_BINARY(MulAddDst);
HCCLSIM_BINARY(Mula);
HCCLSIM_BINARY(MulDstAdd);
HCCLSIM_BINARY(FusedMulDstAdd);

#define HCCLSIM_WITH_SCALAR(Name)                                                \
    template <typename T = DefaultType, typename U, HCCLSIM_ZEROING, typename S> \
    void Name(S& dst, const S& src, U scalar, const MaskReg& mask) {             \
        HCCLSIM_HOLDS(S, T);                                                     \
        HCCLSIM_CALL(Name, dst, src, scalar, mask, mode);                        \
    }
HCCLSIM_WITH_SCALAR(Adds);
HCCLSIM_WITH_SCALAR(Muls);
HCCLSIM_WITH_SCALAR(Maxs);
HCCLSIM_WITH_SCALAR(Mins);
HCCLSIM_WITH_SCALAR(Axpy);
HCCLSIM_WITH_SCALAR(LeakyRelu);
HCCLSIM_WITH_SCALAR(ShiftLefts);
HCCLSIM_WITH_SCALAR(ShiftRights);

#define HCCLSIM_SHIFT(Name)                                                                    \
    template <typename T = DefaultType, typename U = DefaultType, HCCLSIM_ZEROING, typename S, \
              typename V>                                                                      \
    void Name(S& dst, const S& src, const V& counts, const MaskReg& mask) {                    \
        HCCLSIM_HOLDS(S, T);                                                                   \
        HCCLSIM_CALL(Name, dst, src, counts, mask, mode);                                      \
    }
HCCLSIM_SHIFT(ShiftLeft);
HCCLSIM_SHIFT(ShiftRight);

#define HCCLSIM_SLOW(Name)                                                              \
    template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, typename U> \
    void Name(U& dst, const U& src, const MaskReg& mask) {                              \
        HCCLSIM_HOLDS(U, T);                                                            \
        constexpr auto chosen = hcclsim::specific_mode<Name##SpecificMode, mode>();     \
        HCCLSIM_CALL(Name, dst, src, mask, chosen.mrgMode, chosen.algo);                \
    }
HCCLSIM_SLOW(Exp);
HCCLSIM_SLOW(Ln);
HCCLSIM_SLOW(Log);
HCCLSIM_SLOW(Log2);
HCCLSIM_SLOW(Log10);

template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, typename U>
void Sqrt(U& dst, const U& src, const MaskReg& mask) {
    HCCLSIM_HOLDS(U, T);
    constexpr auto chosen = hcclsim::specific_mode<SqrtSpecificMode, mode>();
    constexpr bool is_precise = chosen.precisionMode && std::is_same_v<typename U::ActualT, float>;
    HCCLSIM_CALL(Sqrt, dst, src, mask, chosen.mrgMode,
                 is_precise ? SqrtAlgo::FAST_INVERSE : chosen.algo);
}

// The model's quotient is always rounded correctly, so precisionMode changes nothing.
template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, typename U>
void Div(U& dst, const U& src0, const U& src1, const MaskReg& mask) {
    HCCLSIM_HOLDS(U, T);
    constexpr auto chosen = hcclsim::specific_mode<DivSpecificMode, mode>();
    HCCLSIM_CALL(Div, dst, src0, src1, mask, chosen.mrgMode, chosen.algo);
}

#define HCCLSIM_CARRY_OUT(Name)                                                            \
    template <typename T = DefaultType, typename U>                                        \
    void Name(MaskReg& carry, U& dst, const U& src0, const U& src1, const MaskReg& mask) { \
        HCCLSIM_CALL(Name, carry, dst, src0, src1, mask);                                  \
    }
HCCLSIM_CARRY_OUT(Add);
HCCLSIM_CARRY_OUT(AddCarryOut);
HCCLSIM_CARRY_OUT(Sub);
HCCLSIM_CARRY_OUT(SubCarryOut);

#define HCCLSIM_CARRY_IN(Name)                                                              \
    template <typename T = DefaultType, typename U>                                         \
    void Name(MaskReg& carry, U& dst, const U& src0, const U& src1, const MaskReg& carried, \
              const MaskReg& mask) {                                                        \
        HCCLSIM_CALL(Name, carry, dst, src0, src1, carried, mask);                          \
    }
HCCLSIM_CARRY_IN(AddC);
HCCLSIM_CARRY_IN(AddCarryOuts);
HCCLSIM_CARRY_IN(SubC);
HCCLSIM_CARRY_IN(SubCarryOuts);

template <typename T = DefaultType, typename U>
void Mull(U& low, U& high, const U& src0, const U& src1, const MaskReg& mask) {
    HCCLSIM_CALL(Mull, low, high, src0, src1, mask);
}

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U>
void Compare(MaskReg& dst, const U& src0, const U& src1, const MaskReg& mask) {
    HCCLSIM_HOLDS(U, T);
    HCCLSIM_CALL(Compare, dst, src0, src1, mask, mode);
}

#define HCCLSIM_COMPARES(Name)                                                              \
    template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, typename S> \
    void Name(MaskReg& dst, const U& src, S scalar, const MaskReg& mask) {                  \
        HCCLSIM_HOLDS(U, T);                                                                \
        HCCLSIM_CALL(Name, dst, src, scalar, mask, mode);                                   \
    }
HCCLSIM_COMPARES(Compares);
HCCLSIM_COMPARES(CompareScalar);

// Conversions.

template <typename T = DefaultType, typename U = DefaultType, hcclsim::CastCode trait = castTrait,
          typename S, typename V>
void Cast(S& dst, const V& src, const MaskReg& mask) {
    HCCLSIM_HOLDS(S, T);
    HCCLSIM_HOLDS(V, U);
    constexpr int64_t code = int64_t(trait);
    HCCLSIM_CALL(Cast, dst, src, mask, hcclsim::made_of("Reg::CastTrait", 4),
                 RegLayout(int8_t(code)), SatMode(int8_t(code >> 8)),
                 MaskMergeMode(int8_t(code >> 16)), RoundMode(code >> 24));
}

template <typename T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE, HCCLSIM_ZEROING,
          typename S>
void Truncate(S& dst, const S& src, const MaskReg& mask) {
    HCCLSIM_HOLDS(S, T);
    HCCLSIM_CALL(Truncate, dst, src, mask, roundMode, mode);
}

#define HCCLSIM_MULS_CAST(Name)                                                  \
    template <typename T0 = DefaultType, typename T1 = DefaultType, typename T2, \
              RegLayout layout = RegLayout::ZERO, typename T3, typename T4>      \
    void Name(T3& dst, const T4& src, T2 scalar, const MaskReg& mask) {          \
        HCCLSIM_CALL(Name, dst, src, scalar, mask, layout);                      \
    }
HCCLSIM_MULS_CAST(MulsCast);
HCCLSIM_MULS_CAST(FusedMulsCast);

#define HCCLSIM_EXP_SUB(Name)                                                              \
    template <typename T = DefaultType, typename U = DefaultType,                          \
              RegLayout layout = RegLayout::ZERO, HCCLSIM_ZEROING, typename S, typename V> \
    void Name(S& dst, const V& src0, const V& src1, const MaskReg& mask) {                 \
        HCCLSIM_CALL(Name, dst, src0, src1, mask, layout, mode);                           \
    }
HCCLSIM_EXP_SUB(ExpSub);
HCCLSIM_EXP_SUB(FusedExpSub);

// Filling and moving lanes.

template <typename T = DefaultType, typename U>
void Select(U& dst, const U& src0, const U& src1, const MaskReg& mask) {
    HCCLSIM_HOLDS(U, T);
    HCCLSIM_CALL(Select, dst, src0, src1, mask);
}

#define HCCLSIM_MOVE(Name)                                                                       \
    template <typename T = DefaultType, typename U>                                              \
    void Name(U& dst, const U& src) {                                                            \
        HCCLSIM_CALL(Name, dst, src);                                                            \
    }                                                                                            \
    template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, typename U> \
    void Name(U& dst, const U& src, const MaskReg& mask) {                                       \
        HCCLSIM_CALL(Name, dst, src, mask, mode);                                                \
    }
HCCLSIM_MOVE(Move);
HCCLSIM_MOVE(Copy);

// A scalar of an 8-bit or a 4-bit float is only bits.
template <typename T = DefaultType, typename U, typename S>
void Duplicate(S& dst, U scalar) {
    HCCLSIM_HOLDS(S, T);
    if constexpr (std::is_class_v<U> && sizeof(U) == 1) {
        Duplicate((RegTensor<uint8_t>&)dst, scalar.bits);
    } else {
        HCCLSIM_CALL(Duplicate, dst, scalar);
    }
}
template <typename T = DefaultType, HCCLSIM_ZEROING, typename U, typename S>
void Duplicate(S& dst, U scalar, const MaskReg& mask) {
    HCCLSIM_HOLDS(S, T);
    if constexpr (std::is_class_v<U> && sizeof(U) == 1) {
        Duplicate<uint8_t, mode>((RegTensor<uint8_t>&)dst, scalar.bits, mask);
    } else {
        HCCLSIM_CALL(Duplicate, dst, scalar, mask, mode);
    }
}
template <typename T = DefaultType, HighLowPart pos = HighLowPart::LOWEST, HCCLSIM_ZEROING,
          typename S>
void Duplicate(S& dst, const S& src, const MaskReg& mask) {
    HCCLSIM_HOLDS(S, T);
    HCCLSIM_CALL(Duplicate, dst, src, mask, pos, mode);
}

template <typename T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, typename U,
          typename S>
void Arange(S& dst, U scalar) {
    HCCLSIM_HOLDS(S, T);
    HCCLSIM_CALL(Arange, dst, scalar, order);
}

#define HCCLSIM_INTERLEAVE(Name)                                \
    template <typename T = DefaultType, typename U>             \
    void Name(U& dst0, U& dst1, const U& src0, const U& src1) { \
        HCCLSIM_CALL(Name, dst0, dst1, src0, src1);             \
    }
HCCLSIM_INTERLEAVE(Interleave);
HCCLSIM_INTERLEAVE(DeInterleave);

template <typename T = DefaultType, typename U = DefaultType, typename S, typename V>
void Gather(S& dst, const S& src, const V& index) {
    HCCLSIM_CALL(Gather, dst, src, index);
}

#define HCCLSIM_PACK(Name)                                                    \
    template <typename T = DefaultType, typename U = DefaultType,             \
              HighLowPart part = HighLowPart::LOWEST, typename S, typename V> \
    void Name(S& dst, const V& src) {                                         \
        HCCLSIM_CALL(Name, dst, src, part);                                   \
    }
HCCLSIM_PACK(Pack);
HCCLSIM_PACK(UnPack);

#define HCCLSIM_SQUEEZE(Name)                                                                \
    template <typename T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, \
              typename U>                                                                    \
    void Name(U& dst, const U& src, const MaskReg& mask) {                                   \
        HCCLSIM_CALL(Name, dst, src, mask, store);                                           \
    }
HCCLSIM_SQUEEZE(Squeeze);
HCCLSIM_SQUEEZE(GatherMask);

#define HCCLSIM_UNSQUEEZE(Name)                     \
    template <typename T = DefaultType, typename U> \
    void Name(U& dst, const MaskReg& mask) {        \
        HCCLSIM_CALL(Name, dst, mask);              \
    }
HCCLSIM_UNSQUEEZE(Unsqueeze);
HCCLSIM_UNSQUEEZE(PrefixSum);

template <typename T = DefaultType, typename U = DefaultType, HistogramsBinType mode,
          HistogramsType type, typename S, typename V>
void Histograms(V& dst, const S& src, const MaskReg& mask) {
    HCCLSIM_CALL(Histograms, dst, src, mask, mode, type);
}

// Reductions. The older names have their kind in the name.

#define HCCLSIM_REDUCE(Name)                                                     \
    template <ReduceType type = ReduceType::SUM, typename T = DefaultType,       \
              typename U = DefaultType, HCCLSIM_ZEROING, typename S, typename V> \
    void Name(S& dst, const V& src, const MaskReg& mask) {                       \
        HCCLSIM_CALL(Name, dst, src, mask, type, mode);                          \
    }
HCCLSIM_REDUCE(Reduce);
HCCLSIM_REDUCE(ReduceDataBlock);

template <ReduceType type, typename T, MaskMergeMode mode, typename U>
void ReduceDataBlock(U& dst, const U& src, const MaskReg& mask) {
    HCCLSIM_CALL(ReduceDataBlock, dst, src, mask, type, mode);
}

template <PairReduce type = PairReduce::SUM, typename T = DefaultType, HCCLSIM_ZEROING, typename U>
void PairReduceElem(U& dst, const U& src, const MaskReg& mask) {
    HCCLSIM_CALL(PairReduceElem, dst, src, mask, type, mode);
}

template <typename T = DefaultType, typename U = DefaultType, HCCLSIM_ZEROING, typename S,
          typename V>
void ReduceSum(S& dst, const V& src, const MaskReg& mask) {
    HCCLSIM_CALL(ReduceSum, dst, src, mask, ReduceType::SUM, mode);
}

#define HCCLSIM_REDUCE_BY(Name, type)                                \
    template <typename T = DefaultType, HCCLSIM_ZEROING, typename U> \
    void Name(U& dst, const U& src, const MaskReg& mask) {           \
        HCCLSIM_CALL(Name, dst, src, mask, type, mode);              \
    }
HCCLSIM_REDUCE_BY(ReduceMax, ReduceType::MAX);
HCCLSIM_REDUCE_BY(ReduceMin, ReduceType::MIN);
HCCLSIM_REDUCE_BY(ReduceSumWithDataBlock, ReduceType::SUM);
HCCLSIM_REDUCE_BY(ReduceMaxWithDataBlock, ReduceType::MAX);
HCCLSIM_REDUCE_BY(ReduceMinWithDataBlock, ReduceType::MIN);
HCCLSIM_REDUCE_BY(PairReduceSum, PairReduce::SUM);

}  // namespace AscendC::Reg
