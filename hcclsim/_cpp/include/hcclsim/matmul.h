// Matmul and MatmulImpl.
#pragma once

namespace AscendC {

template <TPosition position, CubeFormat cube_format, typename Type, bool transposes = false,
          LayoutMode batch_layout = LayoutMode::NONE, bool shares = false>
struct MatmulType {
    static_assert(!shares, "hcclsim does not model IBShare");
    using T = Type;
    static constexpr TPosition pos = position;
    static constexpr CubeFormat format = cube_format;
    static constexpr bool isTrans = transposes, ibShare = shares;
    static constexpr LayoutMode layout = batch_layout;
};

template <auto... callbacks>
struct MatmulCallBackFunc {
    static_assert(((callbacks == nullptr) && ...), "hcclsim does not model Matmul's callbacks");
};

}  // namespace AscendC

namespace hcclsim {

template <typename Type>
Value matmul_type() {
    return {Tag::OBJECT, call("MatmulType", {Type::pos, Type::format, type_of<typename Type::T>(),
                                             Type::isTrans, Type::layout}).a};
}

inline Value matmul_config(const MatmulConfig& config) {
    if (config.isNBatch) call("@lacking", {text("IterateNBatch")});
    if (config.enableMixDualMaster || config.doIBShareNorm) call("@lacking", {text("MixDualMaster or IBShare")});
    Value made = call("MatmulConfig", {
        key("do_multi_data_load"), config.doMultiDataLoad, key("intrinsics_check"), config.intrinsicsCheck,
        key("iterate_order"), config.iterateOrder, key("is_partial_output"), config.isPartialOutput,
        key("is_enable_channel_split"), config.isEnableChannelSplit, key("is_bias_batch"), config.isBiasBatch,
        key("enable_set_org_shape"), config.enableSetOrgShape, key("enable_set_tail"), config.enableSetTail,
        key("enable_set_bias"), config.enableSetBias, key("enable_quant_vector"), config.enableQuantVector});
    return {Tag::OBJECT, made.a};
}

inline Value matmul_config(const MatmulApiStaticTiling& fixed) { return matmul_config(fixed.cfg); }

struct Tiled : Object {
    const MatmulApiStaticTiling* fixed = nullptr;
    mutable TCubeTiling merged;

    Tiled(const MatmulConfig&) {}
    Tiled(const MatmulApiStaticTiling& config) : fixed(&config) {}

    Value cube_tiling(const TCubeTiling* given) const {
        if (fixed && (given || fixed->singleCoreM > 0)) {
            merged = given ? *given : TCubeTiling();
            for (size_t at = 0; at < sizeof merged / 4; ++at) {
                if (int32_t word = ((const int32_t*)fixed)[at]; word != -1) ((int32_t*)&merged)[at] = word;
            }
            if (!given) {
                merged.M = merged.singleCoreM, merged.N = merged.singleCoreN;
                merged.Ka = merged.Kb = merged.singleCoreK, merged.isBias = fixed->cfg.enableSetBias;
            }
            given = &merged;
        }
        return given ? Value(Tag::STRUCT, given, "TCubeTiling") : nullptr;
    }
};

template <typename A, typename B, typename C, typename Bias, const auto& config>
struct Matmul : Tiled {
    Matmul() : Tiled(config) {}
    Value hcclsim_value() const {
        if (handle) return {Tag::OBJECT, handle};
        return made("Matmul", {matmul_type<A>(), matmul_type<B>(), matmul_type<C>(), matmul_type<Bias>(),
                               matmul_config(config)});
    }

    void Init(const TCubeTiling* tiling, AscendC::TPipe* = nullptr) { call(".init", {*this, cube_tiling(tiling)}); }
    void SetOrgShape(int m, int n, int k) { call(".set_org_shape", {*this, m, n, k}); }
    void SetOrgShape(int m, int n, int ka, int kb, int kc = 0) { call(".set_org_shape", {*this, m, n, ka, kb, kc}); }
    void SetSingleShape(int m, int n, int k) { call(".set_single_shape", {*this, m, n, k}); }
    void SetTail(int m = -1, int n = -1, int k = -1) { call(".set_tail", {*this, m, n, k}); }
    void SetTensorA(Value a, bool transposes = false) { call(".set_tensor_a", {*this, a, transposes}); }
    void SetTensorB(Value b, bool transposes = false) { call(".set_tensor_b", {*this, b, transposes}); }
    void SetBias(const Tensor& bias) { call(".set_bias", {*this, bias}); }
    void DisableBias() { call(".disable_bias", {*this}); }
    void ClearBias() { call(".clear_bias", {*this}); }
    void SetQuantScalar(uint64_t word) { call(".set_quant_scalar", {*this, word}); }
    void SetQuantVector(const Tensor& words) { call(".set_quant_vector", {*this, words}); }
    void SetHF32(bool enables = false, int32_t mode = 0) { call(".set_hf32", {*this, enables, mode}); }
    void SetBatchNum(int32_t a, int32_t b) { call(".set_batch_num", {*this, a, b}); }
    void SetSubBlockIdx(uint8_t index) { call(".set_sub_block_idx", {*this, index}); }
    void SetWorkspace(Value address, Value size = nullptr) { call(".set_workspace", {*this, address, size}); }
    void SetLocalWorkspace(const Local&) {}

    template <bool sync = true>
    bool Iterate(bool adds = false) { return call(".iterate", {*this, adds, sync}).a; }
    template <bool sync = true>
    void GetTensorC(const Tensor& c, uint8_t atomic = 0, bool packs = false) {
        call(".get_tensor_c", {*this, c, atomic, packs, sync});
    }
    template <bool sync = true>
    AscendC::GlobalTensor<typename C::T> GetTensorC(uint8_t atomic = 0, bool packs = false) {
        AscendC::GlobalTensor<typename C::T> tile;
        tile.address = call(".get_tensor_c", {*this, nullptr, atomic, packs, sync}).a;
        return tile;
    }
    template <bool sync = true>
    void IterateAll(const Tensor& c, uint8_t atomic = 0, bool packs = false, bool waits = false, bool fakes = false) {
        call(".iterate_all", {*this, c, atomic, sync, packs, waits, fakes});
    }
    template <bool sync = true, bool waits = false>
    void IterateBatch(const Tensor& c, uint32_t a, uint32_t b, bool packs, uint32_t stride_a = 0,
                      uint32_t stride_b = 0, uint32_t stride_c = 0, bool adds = false, uint8_t atomic = 0) {
        call(".iterate_batch", {*this, c, a, b, packs, stride_a, stride_b, stride_c, adds, atomic, sync, waits});
    }
    // The cube core's own form takes its counts from SetBatchNum.
    template <typename Flag, When<std::is_same_v<Flag, bool>> = 0>
    void IterateBatch(const Tensor& c, Flag adds, uint8_t atomic, bool packs, uint32_t stride_a = 0,
                      uint32_t stride_b = 0, uint32_t stride_c = 0) {
        call(".iterate_batch", {*this, c, nullptr, nullptr, packs, stride_a, stride_b, stride_c, adds, atomic});
    }
    void WaitIterateAll() { call(".wait_iterate_all", {*this}); }
    void WaitIterateBatch() { call(".wait_iterate_batch", {*this}); }
    void End() { call(".end", {*this}); }
};

template <typename T>
Value registered(const T& argument, const Tiled*& last) {
    if constexpr (std::is_base_of_v<Tiled, T>) return last = &argument, argument;
    else return last->cube_tiling((const TCubeTiling*)argument);
}

template <typename... Arguments>
void register_matmul(AscendC::TPipe* pipe, const void* workspace, const Arguments&... arguments) {
    const Tiled* last = nullptr;
    call("register_matmul", {*pipe, workspace, registered(arguments, last)...});
}

}  // namespace hcclsim

namespace AscendC {

template <typename A, typename B, typename C, typename Bias = C, const auto& config = CFG_NORM,
          typename Callbacks = MatmulCallBackFunc<>>
struct Matmul : hcclsim::Matmul<A, B, C, Bias, config> {
    static_assert(sizeof(Callbacks));
};
template <typename A, typename B, typename C, typename Bias = C, const auto& config = CFG_NORM,
          typename Callbacks = MatmulCallBackFunc<>>
struct MatmulImpl : Matmul<A, B, C, Bias, config, Callbacks> {};

}  // namespace AscendC

namespace matmul {
using namespace AscendC;
}

#define REGIST_MATMUL_OBJ(...) hcclsim::register_matmul(__VA_ARGS__)
