// Masks, address registers, the barrier and the AR register.
#pragma once

namespace AscendC::Reg {

template <typename T, MaskPattern mode = MaskPattern::ALL,
          const RegTrait& regTrait = RegTraitNumOne>
MaskReg CreateMask() {
    return MaskReg(HCCLSIM_CALL(CreateMask, hcclsim::sized_like<T>(), mode, regTrait));
}

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& count) {
    return MaskReg(
        HCCLSIM_CALL(UpdateMask, hcclsim::by_reference(count), hcclsim::sized_like<T>(), regTrait));
}

template <typename T>
MaskReg MoveMask() {
    return MaskReg(HCCLSIM_CALL(MoveMask, hcclsim::sized_like<T>()));
}

template <typename T = DefaultType, int16_t offset, typename U>
void MaskGenWithRegTensor(MaskReg& dst, const U& src) {
    HCCLSIM_CALL(MaskGenWithRegTensor, dst, src, offset);
}

#define HCCLSIM_OF_TWO_MASKS(Name)                                           \
    inline void Name(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, \
                     const MaskReg& mask) {                                  \
        HCCLSIM_CALL(Name, dst, src0, src1, mask);                           \
    }
HCCLSIM_OF_TWO_MASKS(And);
HCCLSIM_OF_TWO_MASKS(MaskAnd);
HCCLSIM_OF_TWO_MASKS(Or);
HCCLSIM_OF_TWO_MASKS(MaskOr);
HCCLSIM_OF_TWO_MASKS(Xor);
HCCLSIM_OF_TWO_MASKS(MaskXor);
HCCLSIM_OF_TWO_MASKS(Select);
HCCLSIM_OF_TWO_MASKS(MaskSel);

#define HCCLSIM_OF_ONE_MASK(Name)                                             \
    inline void Name(MaskReg& dst, const MaskReg& src, const MaskReg& mask) { \
        HCCLSIM_CALL(Name, dst, src, mask);                                   \
    }
HCCLSIM_OF_ONE_MASK(Not);
HCCLSIM_OF_ONE_MASK(MaskNot);
HCCLSIM_OF_ONE_MASK(Move);
HCCLSIM_OF_ONE_MASK(MaskMov);

inline void Move(MaskReg& dst, const MaskReg& src) { HCCLSIM_CALL(Move, dst, src); }
inline void MaskMov(MaskReg& dst, const MaskReg& src) { HCCLSIM_CALL(MaskMov, dst, src); }

#define HCCLSIM_INTERLEAVE_MASKS(Name)                                                  \
    template <typename T>                                                               \
    void Name(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1) { \
        HCCLSIM_CALL(Name, dst0, dst1, src0, src1, hcclsim::sized_like<T>());           \
    }
HCCLSIM_INTERLEAVE_MASKS(Interleave);
HCCLSIM_INTERLEAVE_MASKS(MaskInterleave);
HCCLSIM_INTERLEAVE_MASKS(DeInterleave);
HCCLSIM_INTERLEAVE_MASKS(MaskDeInterleave);

#define HCCLSIM_PACK_MASK(Name)                       \
    template <HighLowPart part = HighLowPart::LOWEST> \
    void Name(MaskReg& dst, const MaskReg& src) {     \
        HCCLSIM_CALL(Name, dst, src, part);           \
    }
HCCLSIM_PACK_MASK(Pack);
HCCLSIM_PACK_MASK(MaskPack);
HCCLSIM_PACK_MASK(UnPack);
HCCLSIM_PACK_MASK(MaskUnPack);

// It takes an index and a stride for each of one to four loops.
template <typename T, typename... Numbers>
AddrReg CreateAddrReg(Numbers... numbers) {
    static_assert(sizeof...(numbers) % 2 == 0 && sizeof...(numbers) > 0 && sizeof...(numbers) <= 8,
                  "CreateAddrReg takes an index and a stride for each of 1 to 4 loops");
    return AddrReg(HCCLSIM_CALL(CreateAddrReg, uint32_t(numbers)..., hcclsim::sized_like<T>()));
}

template <MemType src, MemType dst>
void LocalMemBar() {
    HCCLSIM_CALL(LocalMemBar, src, dst);
}

template <SpecialPurposeReg spr>
void ClearSpr() {
    HCCLSIM_CALL(ClearSpr, spr);
}

}  // namespace AscendC::Reg
