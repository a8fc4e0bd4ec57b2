// The Matmul and Hccl tilers. Each object stands for one of hcclsim.host, which does the work.
// The HCCLSIM_METHODS macros are generated from those classes.
#pragma once

namespace hcclsim {

class Tiler {
    static int64_t next_id() {
        static int64_t count = 0;
        return ++count;
    }

protected:
    int64_t id_ = next_id();

    Tiler(const char* kind, Here here, const Items& arguments) {
        post("make_tiler", here, {id_, kind, arguments});
    }
    Item call_method(const char* name, Here here, const Items& arguments) const {
        return call("call_tiler", here, {id_, name, arguments});
    }
    int32_t post_method(const char* name, Here here, const Items& arguments) const {
        post("set_up_tiler", here, {id_, name, arguments});
        return 0;
    }
    // Calls a method that gives several numbers, or None if it fails.
    int32_t get_numbers(const char* name, Here here,
                        std::initializer_list<int32_t*> targets) const {
        Item result = call_method(name, here, {});
        for (size_t at = 0; at < result.items.size(); ++at) {
            *targets.begin()[at] = result[at].number;
        }
        return result.kind == Item::NONE ? -1 : 0;
    }

public:
    Tiler(const Tiler& other) { *this = other; }
    Tiler& operator=(const Tiler& other) {
        post("copy_tiler", {}, {id_, other.id_});
        return *this;
    }
    ~Tiler() { post("drop_tiler", {}, {id_}); }
};

template <typename Struct>
Item bytes_of(const Struct& value) {
    return Item::bytes(&value, sizeof value);
}
template <typename Struct>
void assign(Struct& target, const Item& bytes) {
    std::memcpy(static_cast<void*>(&target), bytes.text.data(), sizeof target);
}

}  // namespace hcclsim

namespace matmul_tiling {

using half = double;  // The vendor's is too, so its size is 8.
constexpr int32_t UINT8_BYTES = 1, INT8_BYTES = 1, FP16_BYTES = 2, FP32_BYTES = 4;
constexpr int32_t C0_SIZE = 16, C0_BYTE_SIZE = 32, BITS_PER_BYTE = 8;

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct MatmulConfigParams {
    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;

    MatmulConfigParams(int32_t type = 1, bool caches = false,
                       ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse traverse = MatrixTraverse::NOSET, bool converts = false)
        : mmConfigType(type), enableL1CacheUB(caches), scheduleType(schedule), traverse(traverse),
          enVecND2NZ(converts) {}
};

struct SysTilingTempBufSize {
    int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

class MatmulApiTilingBase : public hcclsim::Tiler {
    static hcclsim::Item described(const PlatformInfo& platform) {
        const char* soc = platform.socVersion == platform_ascendc::SocVersion::ASCEND950
                              ? "ASCEND950"
                              : "ASCEND910B";
        return hcclsim::Items{soc,
                              platform.l1Size,
                              platform.l0CSize,
                              platform.ubSize,
                              platform.l0ASize,
                              platform.l0BSize};
    }

protected:
    MatmulApiTilingBase(const char* kind, hcclsim::Here here) : Tiler(kind, here, {}) {}
    MatmulApiTilingBase(const char* kind, hcclsim::Here here,
                        const platform_ascendc::PlatformAscendC&)
        : Tiler(kind, here, {"the job's chip"}) {}
    MatmulApiTilingBase(const char* kind, hcclsim::Here here, const PlatformInfo& platform)
        : Tiler(kind, here, hcclsim::Items(1, described(platform))) {}

public:
    HCCLSIM_METHODS_OF_MatmulApiTiling;

    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k, hcclsim::Here here = {}) {
        return SetOrgShape(m, n, k, k, here);
    }
    void SetMatmulConfigParams(const MatmulConfigParams& given, hcclsim::Here here = {}) {
        SetMatmulConfigParams(given.mmConfigType, given.enableL1CacheUB, given.scheduleType,
                              given.traverse, given.enVecND2NZ, here);
    }
    int64_t GetTiling(TCubeTiling& tiling, hcclsim::Here here = {}) {
        hcclsim::Item result =
            hcclsim::call("fill_cube_tiling", here, {id_, hcclsim::bytes_of(tiling)});
        hcclsim::assign(tiling, result[1]);
        return result[0].number;
    }
};

#define HCCLSIM_TILER_CONSTRUCTORS(Kind)                                                      \
    Kind(hcclsim::Here here = {}) : MatmulApiTilingBase(#Kind, here) {}                       \
    explicit Kind(const platform_ascendc::PlatformAscendC& platform, hcclsim::Here here = {}) \
        : MatmulApiTilingBase(#Kind, here, platform) {}                                       \
    explicit Kind(const PlatformInfo& platform, hcclsim::Here here = {})                      \
        : MatmulApiTilingBase(#Kind, here, platform) {}

struct MatmulApiTiling : MatmulApiTilingBase {
    HCCLSIM_TILER_CONSTRUCTORS(MatmulApiTiling)
};

struct MultiCoreMatmulTiling : MatmulApiTilingBase {
    HCCLSIM_TILER_CONSTRUCTORS(MultiCoreMatmulTiling)
    HCCLSIM_METHODS_OF_MultiCoreMatmulTiling;

    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k, hcclsim::Here here = {}) {
        return get_numbers("get_single_shape", here, {&m, &n, &k});
    }
    int32_t GetCoreNum(int32_t& cores, int32_t& m_blocks, int32_t& n_blocks,
                       hcclsim::Here here = {}) {
        return get_numbers("get_core_num", here, {&cores, &m_blocks, &n_blocks});
    }
};

struct BatchMatmulTiling : MatmulApiTilingBase {
    HCCLSIM_TILER_CONSTRUCTORS(BatchMatmulTiling)

    int32_t GetCoreNum(int32_t& cores, int32_t& m_blocks, int32_t& n_blocks, int32_t& batch_m,
                       int32_t& batch_n, hcclsim::Here here = {}) {
        return get_numbers("get_core_num", here,
                           {&cores, &m_blocks, &n_blocks, &batch_m, &batch_n});
    }
};

}  // namespace matmul_tiling

// Raises each size to what this tiling needs.
inline int32_t MatmulGetTmpBufSize(const TCubeTiling& tiling,
                                   matmul_tiling::SysTilingTempBufSize& sizes) {
    sizes.l1Size = std::max(sizes.l1Size, tiling.shareL1Size);
    sizes.l0cSize = std::max(sizes.l0cSize, tiling.shareL0CSize);
    sizes.ubSize = std::max({sizes.ubSize, tiling.shareUbSize, 2 * tiling.transLength});
    return 0;
}
inline constexpr auto MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto MatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
inline constexpr auto MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
inline constexpr auto BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;

namespace AscendC {

class Mc2CcTilingConfig : public hcclsim::Tiler {
    Mc2InitTiling* header_ = nullptr;  // Each entry is listed in the header that was filled last.

public:
    explicit Mc2CcTilingConfig(const std::string& group, uint32_t op_type,
                               const std::string& algorithm, uint32_t reduce_type = 0,
                               uint8_t dst_type = 0, uint8_t src_type = 0, uint8_t engine = 0,
                               hcclsim::Here here = {})
        : Tiler("Mc2CcTilingConfig", here,
                {group, op_type, algorithm, reduce_type, dst_type, src_type, engine}) {}

    HCCLSIM_METHODS_OF_Mc2CcTilingConfig;

    uint32_t GetTiling(Mc2InitTiling& header, hcclsim::Here here = {}) {
        hcclsim::Item result =
            hcclsim::call("fill_init_tiling", here, {id_, hcclsim::bytes_of(header)});
        hcclsim::assign(header, result[1]);
        if (result[0].number == 0) header_ = &header;
        return result[0].number;
    }
    uint32_t GetTiling(Mc2CcTiling& entry, hcclsim::Here here = {}) {
        Mc2InitTiling none;
        Mc2InitTiling& header = header_ ? *header_ : none;
        intptr_t distance = intptr_t(&entry) - intptr_t(&header);
        hcclsim::Item result =
            hcclsim::call("fill_cc_tiling", here,
                          {id_, hcclsim::bytes_of(header), hcclsim::bytes_of(entry), distance});
        hcclsim::assign(header, result[1]);
        hcclsim::assign(entry, result[2]);
        return result[0].number;
    }
};

}  // namespace AscendC

// Host code mentions these in its own declarations.
enum HcclResult {
    HCCL_SUCCESS,
    HCCL_E_PARA,
    HCCL_E_PTR,
    HCCL_E_MEMORY,
    HCCL_E_INTERNAL,
    HCCL_E_NOT_SUPPORT,
    HCCL_E_NOT_FOUND
};
using HcclComm = void*;
