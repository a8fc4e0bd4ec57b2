// Loads and stores.
#pragma once

namespace AscendC::Reg {

#define HCCLSIM_ALIGNED_LOADS(Name)                                                                \
    template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, typename U>           \
    void Name(U& dst, T* src) {                                                                    \
        HCCLSIM_CALL(Name, dst, hcclsim::lanes_at(src), dist);                                     \
    }                                                                                              \
    template <typename T = DefaultType, PostLiteral post, LoadDist dist = LoadDist::DIST_NORM,     \
              typename U>                                                                          \
    void Name(U& dst, T*& src, int32_t stride) {                                                   \
        HCCLSIM_CALL(Name, dst, hcclsim::moving(src), stride, post, dist);                         \
    }                                                                                              \
    template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, typename U>           \
    void Name(U& dst, T* src, const AddrReg& offset) {                                             \
        HCCLSIM_CALL(Name, dst, hcclsim::lanes_at(src), offset, dist);                             \
    }                                                                                              \
                                                                                                   \
    template <typename T = DefaultType, LoadDist dist, typename U>                                 \
    void Name(U& even, U& odd, T* src) {                                                           \
        HCCLSIM_CALL(Name, even, odd, hcclsim::lanes_at(src), dist);                               \
    }                                                                                              \
    template <typename T = DefaultType, PostLiteral post, LoadDist dist, typename U>               \
    void Name(U& even, U& odd, T*& src, int32_t stride) {                                          \
        HCCLSIM_CALL(Name, even, odd, hcclsim::moving(src), stride, post, dist);                   \
    }                                                                                              \
    template <typename T = DefaultType, LoadDist dist, typename U>                                 \
    void Name(U& even, U& odd, T* src, const AddrReg& offset) {                                    \
        HCCLSIM_CALL(Name, even, odd, hcclsim::lanes_at(src), offset, dist);                       \
    }                                                                                              \
                                                                                                   \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                     \
    void Name(MaskReg& dst, T* src) {                                                              \
        HCCLSIM_CALL(Name, dst, src, dist);                                                        \
    }                                                                                              \
    template <typename T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                   \
    void Name(MaskReg& dst, T*& src, int32_t bytes) {                                              \
        HCCLSIM_CALL(Name, dst, hcclsim::moving(src), bytes, post, dist);                          \
    }                                                                                              \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                     \
    void Name(MaskReg& dst, T* src, const AddrReg& offset) {                                       \
        HCCLSIM_CALL(Name, dst, src, offset, dist);                                                \
    }                                                                                              \
                                                                                                   \
    template <typename T = DefaultType, DataCopyMode mode, typename U>                             \
    void Name(U& dst, T* src, uint32_t blockStride, const MaskReg& mask) {                         \
        HCCLSIM_CALL(Name, dst, hcclsim::lanes_at(src), blockStride, mask, mode);                  \
    }                                                                                              \
    template <typename T = DefaultType, DataCopyMode mode, PostLiteral post, typename U>           \
    void Name(U& dst, T*& src, uint32_t blockStride, uint32_t repeatStride, const MaskReg& mask) { \
        HCCLSIM_CALL(Name, dst, hcclsim::moving(src), blockStride, repeatStride, mask, mode,       \
                     post);                                                                        \
    }
HCCLSIM_ALIGNED_LOADS(LoadAlign);
HCCLSIM_ALIGNED_LOADS(DataCopy);

#define HCCLSIM_ALIGNED_STORES(Name)                                                             \
    template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U>       \
    void Name(T* dst, const U& src, const MaskReg& mask) {                                       \
        HCCLSIM_CALL(Name, hcclsim::lanes_at(dst), src, mask, dist);                             \
    }                                                                                            \
    template <typename T = DefaultType, PostLiteral post, StoreDist dist = StoreDist::DIST_NORM, \
              typename U>                                                                        \
    void Name(T*& dst, const U& src, int32_t stride, const MaskReg& mask) {                      \
        HCCLSIM_CALL(Name, hcclsim::moving(dst), src, stride, mask, post, dist);                 \
    }                                                                                            \
    template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U>       \
    void Name(T* dst, const U& src, const AddrReg& offset, const MaskReg& mask) {                \
        HCCLSIM_CALL(Name, hcclsim::lanes_at(dst), src, offset, mask, dist);                     \
    }                                                                                            \
                                                                                                 \
    template <typename T = DefaultType, StoreDist dist, typename U>                              \
    void Name(T* dst, const U& even, const U& odd, const MaskReg& mask) {                        \
        HCCLSIM_CALL(Name, hcclsim::lanes_at(dst), even, odd, mask, dist);                       \
    }                                                                                            \
    template <typename T = DefaultType, StoreDist dist, typename U>                              \
    void Name(T* dst, const U& even, const U& odd, const AddrReg& offset, const MaskReg& mask) { \
        HCCLSIM_CALL(Name, hcclsim::lanes_at(dst), even, odd, offset, mask, dist);               \
    }                                                                                            \
                                                                                                 \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                   \
    void Name(T* dst, const MaskReg& src) {                                                      \
        HCCLSIM_CALL(Name, dst, src, dist);                                                      \
    }                                                                                            \
    template <typename T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                 \
    void Name(T*& dst, const MaskReg& src, int32_t bytes) {                                      \
        HCCLSIM_CALL(Name, hcclsim::moving(dst), src, bytes, post, dist);                        \
    }                                                                                            \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                   \
    void Name(T* dst, const MaskReg& src, const AddrReg& offset) {                               \
        HCCLSIM_CALL(Name, dst, src, offset, dist);                                              \
    }                                                                                            \
                                                                                                 \
    template <typename T = DefaultType, DataCopyMode mode, typename U>                           \
    void Name(T* dst, const U& src, uint32_t blockStride, const MaskReg& mask) {                 \
        HCCLSIM_CALL(Name, hcclsim::lanes_at(dst), src, blockStride, mask, mode);                \
    }                                                                                            \
    template <typename T = DefaultType, DataCopyMode mode, PostLiteral post, typename U>         \
    void Name(T*& dst, const U& src, uint32_t blockStride, uint32_t repeatStride,                \
              const MaskReg& mask) {                                                             \
        HCCLSIM_CALL(Name, hcclsim::moving(dst), src, blockStride, repeatStride, mask, mode,     \
                     post);                                                                      \
    }
HCCLSIM_ALIGNED_STORES(StoreAlign);
HCCLSIM_ALIGNED_STORES(DataCopy);

#define HCCLSIM_UNALIGNED_LOADS(Name)                                                     \
    template <typename T>                                                                 \
    void Name##Pre(UnalignReg& ureg, T* src) {                                            \
        HCCLSIM_CALL(Name##Pre, ureg.load, src);                                          \
    }                                                                                     \
    template <typename T>                                                                 \
    void Name##Pre(UnalignReg& ureg, T* src, const AddrReg& offset) {                     \
        HCCLSIM_CALL(Name##Pre, ureg.load, src, offset);                                  \
    }                                                                                     \
                                                                                          \
    template <typename T = DefaultType, typename U>                                       \
    void Name(U& dst, UnalignReg& ureg, T* src) {                                         \
        HCCLSIM_CALL(Name, dst, ureg.load, hcclsim::lanes_at(src));                       \
    }                                                                                     \
    template <typename T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, \
              typename U>                                                                 \
    void Name(U& dst, UnalignReg& ureg, T*& src, uint32_t stride) {                       \
        HCCLSIM_CALL(Name, dst, ureg.load, hcclsim::moving(src), stride, post);           \
    }                                                                                     \
    template <typename T = DefaultType, typename U>                                       \
    void Name(U& dst, UnalignReg& ureg, T*& src, const AddrReg& offset, uint32_t inc) {   \
        HCCLSIM_CALL(Name, dst, ureg.load, hcclsim::lanes_at(src), offset, inc);          \
    }
HCCLSIM_UNALIGNED_LOADS(LoadUnAlign);
HCCLSIM_UNALIGNED_LOADS(DataCopyUnAlign);

#define HCCLSIM_UNALIGNED_STORES(Name)                                                    \
    template <typename T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, \
              typename U>                                                                 \
    void Name(T*& dst, const U& src, UnalignReg& ureg, uint32_t stride) {                 \
        HCCLSIM_CALL(Name, hcclsim::moving(dst), src, ureg.store, stride, post);          \
    }                                                                                     \
    template <typename T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, \
              typename U>                                                                 \
    void Name(T*& dst, const U& src, UnalignReg& ureg, AddrReg& offset) {                 \
        HCCLSIM_CALL(Name, hcclsim::lanes_at(dst), src, ureg.store, offset, post);        \
    }                                                                                     \
    template <typename T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, \
              typename U>                                                                 \
    void Name(T* dst, const U& src, UnalignReg& ureg) {                                   \
        HCCLSIM_CALL(Name, hcclsim::lanes_at(dst), src, ureg.store, post);                \
    }                                                                                     \
    template <typename T>                                                                 \
    void Name(T*& dst, const MaskReg& src, UnalignReg& ureg) {                            \
        HCCLSIM_CALL(Name, hcclsim::moving(dst), src, ureg.store);                        \
    }                                                                                     \
                                                                                          \
    template <typename T, PostLiteral post = PostLiteral::POST_MODE_UPDATE>               \
    void Name##Post(T*& dst, UnalignReg& ureg, int32_t stride) {                          \
        HCCLSIM_CALL(Name##Post, hcclsim::moving(dst), ureg.store, stride, post);         \
    }                                                                                     \
    template <typename T>                                                                 \
    void Name##Post(T*& dst, UnalignReg& ureg, AddrReg& offset) {                         \
        HCCLSIM_CALL(Name##Post, dst, ureg.store, offset);                                \
    }                                                                                     \
    template <typename T>                                                                 \
    void Name##Post(T* dst, UnalignReg& ureg) {                                           \
        HCCLSIM_CALL(Name##Post, dst, ureg.store);                                        \
    }
HCCLSIM_UNALIGNED_STORES(StoreUnAlign);
HCCLSIM_UNALIGNED_STORES(DataCopyUnAlign);

template <typename T = DefaultType, typename U>
void Load(U& dst, T* src) {
    HCCLSIM_CALL(Load, dst, hcclsim::lanes_at(src));
}
template <typename T = DefaultType, typename U>
void Store(T* dst, const U& src) {
    HCCLSIM_CALL(Store, hcclsim::lanes_at(dst), src);
}
template <typename T = DefaultType, typename U>
void Store(T* dst, const U& src, uint32_t count) {
    HCCLSIM_CALL(Store, hcclsim::lanes_at(dst), src, count);
}

#define HCCLSIM_INDEXED(Gather, Scatter)                                                      \
    template <typename T0 = DefaultType, typename T1, typename T2 = DefaultType, typename T3, \
              typename T4>                                                                    \
    void Gather(T3& dst, T1* src, const T4& index, const MaskReg& mask) {                     \
        HCCLSIM_CALL(Gather, dst, src, index, mask);                                          \
    }                                                                                         \
    template <typename T = DefaultType, typename U, typename S>                               \
    void Gather##B(U& dst, T* src, const S& index, const MaskReg& mask) {                     \
        HCCLSIM_CALL(Gather##B, dst, hcclsim::lanes_at(src), index, mask);                    \
    }                                                                                         \
    template <typename T = DefaultType, typename U = DefaultType, typename S, typename V>     \
    void Scatter(T* dst, const S& src, const V& index, const MaskReg& mask) {                 \
        HCCLSIM_CALL(Scatter, dst, src, index, mask);                                         \
    }
HCCLSIM_INDEXED(Gather, Scatter);
HCCLSIM_INDEXED(DataCopyGather, DataCopyScatter);

}  // namespace AscendC::Reg
