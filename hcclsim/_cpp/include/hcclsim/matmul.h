// Matmul and MatmulImpl.
#pragma once

#include "hcclsim/matmul_types.h"

namespace hcclsim {

// The part of a Matmul that knows its compile-time tiling, if it has one.
struct Tiled : Object {
    const MatmulApiStaticTiling* fixed = nullptr;
    mutable TCubeTiling merged;

    Tiled(const MatmulConfig&) {}
    Tiled(const MatmulApiStaticTiling& config) : fixed(&config) {}

    // The given tiling, with the members that the compile-time one sets in place of its own.
    Value cube_tiling(const TCubeTiling* given) const {
        if (fixed && (given || fixed->singleCoreM > 0)) {
            merged = given ? *given : TCubeTiling();
            for (size_t at = 0; at < sizeof merged / 4; ++at) {
                if (int32_t word = ((const int32_t*)fixed)[at]; word != -1) {
                    ((int32_t*)&merged)[at] = word;
                }
            }
            if (!given) {
                merged.M = merged.singleCoreM;
                merged.N = merged.singleCoreN;
                merged.Ka = merged.Kb = merged.singleCoreK;
                merged.isBias = fixed->cfg.enableSetBias;
            }
            given = &merged;
        }
        return given ? Value(Tag::STRUCT, given, "TCubeTiling") : nullptr;
    }
};

template <typename A, typename B, typename C, typename Bias, const auto& config, typename Callbacks,
          typename Policy>
struct Matmul : Tiled {
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;

    Matmul() : Tiled(config) {}
    Value hcclsim_value() const {
        if (handle) return {Tag::OBJECT, handle};
        if (Callbacks::hcclsim_is_used) lacking<int>("Matmul with a MatmulCallBackFunc");
        if (lacking_policy<Policy>) lacking<int>(lacking_policy<Policy>);
        return made("Matmul", {matmul_type<A>(), matmul_type<B>(), matmul_type<C>(),
                               matmul_type<Bias>(), matmul_config(config)});
    }

    void Init(const TCubeTiling* tiling, AscendC::TPipe* = nullptr) {
        call("Matmul::Init", {*this, cube_tiling(tiling)});
    }
    void SetOrgShape(int m, int n, int k) { call("Matmul::SetOrgShape", {*this, m, n, k}); }
    void SetOrgShape(int m, int n, int ka, int kb, int kc = 0) {
        call("Matmul::SetOrgShape", {*this, m, n, ka, kb, kc});
    }
    void SetSingleShape(int m, int n, int k) { call("Matmul::SetSingleShape", {*this, m, n, k}); }
    void SetTail(int m = -1, int n = -1, int k = -1) { call("Matmul::SetTail", {*this, m, n, k}); }
    void SetTensorA(Value a, bool transposes = false) {
        call("Matmul::SetTensorA", {*this, a, transposes});
    }
    void SetTensorB(Value b, bool transposes = false) {
        call("Matmul::SetTensorB", {*this, b, transposes});
    }
    void SetBias(const Tensor& bias) { call("Matmul::SetBias", {*this, bias}); }
    void DisableBias() { call("Matmul::DisableBias", {*this}); }
    void ClearBias() { call("Matmul::ClearBias", {*this}); }
    void SetQuantScalar(uint64_t word) { call("Matmul::SetQuantScalar", {*this, word}); }
    void SetQuantVector(const Tensor& words) { call("Matmul::SetQuantVector", {*this, words}); }
    void SetHF32(bool enables = false, int32_t mode = 0) {
        call("Matmul::SetHF32", {*this, enables, mode});
    }
    void SetBatchNum(int32_t a, int32_t b) { call("Matmul::SetBatchNum", {*this, a, b}); }
    void SetSubBlockIdx(uint8_t index) { call("Matmul::SetSubBlockIdx", {*this, index}); }
    void SetWorkspace(Value address, Value size = nullptr) {
        call("Matmul::SetWorkspace", {*this, address, size});
    }
    uint8_t GetSubBlockIdx() { return call("Matmul::GetSubBlockIdx", {*this}).word; }
    void SetLocalWorkspace(const Local&) {}
    // Only callbacks read what these two set, and an object that has callbacks is refused.
    void SetUserDefInfo(uint64_t) {}
    template <typename Data>
    void SetSelfDefineData(Data) {}

    template <bool sync = true>
    bool Iterate(bool adds = false) {
        return call("Matmul::Iterate", {*this, adds, sync}).word;
    }
    template <bool sync = true>
    void GetTensorC(const Tensor& c, uint8_t atomic = 0, bool packs = false) {
        call("Matmul::GetTensorC", {*this, c, atomic, packs, sync});
    }
    template <bool sync = true>
    AscendC::GlobalTensor<typename C::T> GetTensorC(uint8_t atomic = 0, bool packs = false) {
        return in_workspace(call("Matmul::GetTensorC", {*this, nullptr, atomic, packs, sync}));
    }
    void AsyncGetTensorC(const Local& c) { call("Matmul::AsyncGetTensorC", {*this, c}); }
    void WaitGetTensorC() { call("Matmul::WaitGetTensorC", {*this}); }
    template <bool sync = true>
    void IterateAll(const Tensor& c, uint8_t atomic = 0, bool packs = false, bool waits = false,
                    bool fakes = false) {
        call("Matmul::IterateAll", {*this, c, atomic, sync, packs, waits, fakes});
    }
    template <bool sync = true, bool waits = false>
    void IterateBatch(const Tensor& c, uint32_t a, uint32_t b, bool packs, uint32_t stride_a = 0,
                      uint32_t stride_b = 0, uint32_t stride_c = 0, bool adds = false,
                      uint8_t atomic = 0) {
        call("Matmul::IterateBatch",
             {*this, c, a, b, packs, stride_a, stride_b, stride_c, adds, atomic, sync, waits});
    }
    // The cube core's own form takes its counts from SetBatchNum.
    template <typename Flag, When<std::is_same_v<Flag, bool>> = 0>
    void IterateBatch(const Tensor& c, Flag adds, uint8_t atomic, bool packs, uint32_t stride_a = 0,
                      uint32_t stride_b = 0, uint32_t stride_c = 0) {
        call("Matmul::IterateBatch",
             {*this, c, nullptr, nullptr, packs, stride_a, stride_b, stride_c, adds, atomic});
    }
    template <bool sync = true, bool waits = false>
    void IterateNBatch(uint32_t loops, uint32_t a, uint32_t b, bool packs, uint32_t stride_a = 0,
                       uint32_t stride_b = 0, uint32_t stride_c = 0, bool adds = false,
                       uint8_t atomic = 0) {
        if (adds || atomic) lacking<int>("IterateNBatch with enPartialSum or enAtomic");
        call("Matmul::IterateNBatch",
             {*this, loops, a, b, packs, stride_a, stride_b, stride_c, sync, waits});
    }
    template <bool sync = true>
    AscendC::GlobalTensor<typename C::T> GetBatchTensorC(uint32_t a, uint32_t b,
                                                         bool packs = false) {
        return in_workspace(call("Matmul::GetBatchTensorC", {*this, a, b, packs, nullptr, sync}));
    }
    template <bool sync = true>
    void GetBatchTensorC(const Local& c, uint32_t a, uint32_t b, bool packs = false) {
        call("Matmul::GetBatchTensorC", {*this, a, b, packs, c, sync});
    }
    // This is the older name, whose copy to UB is always awaited.
    template <bool sync = true, typename... Arguments>
    auto GetBatchC(const Arguments&... arguments) {
        return GetBatchTensorC(arguments...);
    }
    void WaitIterateAll() { call("Matmul::WaitIterateAll", {*this}); }
    void WaitIterateBatch() { call("Matmul::WaitIterateBatch", {*this}); }
    void End() { call("Matmul::End", {*this}); }

    // These compile, and end the launch if a core reaches them.
    template <bool sync = true>
    bool Iterate(bool, const Local&) {
        return lacking<bool>("Iterate with a C kept in CO1");
    }
    template <bool sync = true>
    void GetTensorC(const Tensor&, const Local&, uint8_t = 0, bool = false) {
        lacking<int>("GetTensorC to both GM and UB");
    }
    template <bool debugs = true>
    MatrixOffset GetOffsetC() {
        return lacking<MatrixOffset>("GetOffsetC");
    }
    void SetSparseIndex(const Tensor&) { lacking<int>("SetSparseIndex"); }
    void SetTensorScaleA(const Tensor&, bool = false) { lacking<int>("SetTensorScaleA"); }
    void SetTensorScaleB(const Tensor&, bool = true) { lacking<int>("SetTensorScaleB"); }
    void SetAntiQuantScalar(Value, Value) { lacking<int>("SetAntiQuantScalar"); }
    void SetAntiQuantVector(const Local&, const Local&) { lacking<int>("SetAntiQuantVector"); }

private:
    static AscendC::GlobalTensor<typename C::T> in_workspace(Reply place) {
        AscendC::GlobalTensor<typename C::T> tensor;
        tensor.address = place.word;
        return tensor;
    }
};

// The local variable that REGIST_MATMUL_OBJ declares. The cube core serves for as long as it lives.
class MatmulScope {
public:
    ~MatmulScope() noexcept(false) {
        if (is_open_) call("REGIST_MATMUL_OBJ");
    }

    // Each object is followed by its tiling, if it has one. False if this core must return.
    template <typename... Arguments>
    bool register_matmul(AscendC::TPipe* pipe, const void*, const Arguments&... arguments) {
        is_open_ =
            call("REGIST_MATMUL_OBJ", {*pipe, (std::is_base_of_v<Tiled, Arguments> + ...)}).word;
        if (is_open_) add(arguments...);
        return is_open_;
    }

private:
    static void add() {}
    template <typename Object>
    static void add(const Object& object) {
        call("REGIST_MATMUL_OBJ", {object, nullptr});
    }
    template <typename Object, typename Tiling, typename... Rest>
    static void add(const Object& object, const Tiling& tiling, const Rest&... rest) {
        call("REGIST_MATMUL_OBJ", {object, object.cube_tiling((const TCubeTiling*)tiling)});
        add(rest...);
    }

    bool is_open_ = false;
};

}  // namespace hcclsim

namespace AscendC {

template <typename A, typename B, typename C, typename Bias = C, const auto& MM_CFG = CFG_NORM,
          typename Callbacks = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
struct Matmul : hcclsim::Matmul<A, B, C, Bias, MM_CFG, Callbacks,
                                MATMUL_POLICY<MM_CFG, void, A, B, C, Bias>> {};

template <typename A, typename B, typename C, typename Bias = C, const auto& MM_CFG = CFG_NORM,
          typename Callbacks = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
struct MatmulImpl : Matmul<A, B, C, Bias, MM_CFG, Callbacks, MATMUL_POLICY> {};

template <typename A, typename B, typename C, typename Bias = C, const auto& MM_CFG = CFG_NORM,
          typename Callbacks = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
using MatmulClient = Matmul<A, B, C, Bias, MM_CFG, Callbacks, MATMUL_POLICY>;

}  // namespace AscendC

namespace matmul {
using namespace AscendC;
}

// ASCENDC_CUBE_ONLY may be defined after this header, so the model says which cores return.
#define REGIST_MATMUL_OBJ(...) HCCLSIM_REGISTER(HCCLSIM_SCOPE_NAME(__COUNTER__), __VA_ARGS__)
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
#define HCCLSIM_REGISTER(scope, ...) \
    hcclsim::MatmulScope scope;      \
    if (!scope.register_matmul(__VA_ARGS__)) return
#define HCCLSIM_SCOPE_NAME(number) HCCLSIM_NUMBERED_SCOPE(number)
#define HCCLSIM_NUMBERED_SCOPE(number) hcclsim_matmul_scope_##number
