// What host code can ask about the chip. The figures come from platform.py.
#pragma once

enum class NpuArch : uint32_t {
    DAV_1001 = 1001,
    DAV_2002 = 2002,
    DAV_2201 = 2201,
    DAV_3002 = 3002,
    DAV_3003 = 3003,
    DAV_3102 = 3102,
    DAV_3113 = 3113,
    DAV_3510 = 3510,
    DAV_5102 = 5102,
    DAV_RESV = 0xFFFF
};

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

struct PlatFormInfos {
    std::map<std::string, std::map<std::string, std::string>> sections;

    bool GetPlatformResWithLock(const std::string& section, const std::string& key,
                                std::string& value) const {
        auto found = sections.find(section);
        if (found == sections.end() || !found->second.count(key)) return false;
        value = found->second.at(key);
        return true;
    }
    bool GetPlatformRes(const std::string& section, const std::string& key,
                        std::string& value) const {
        return GetPlatformResWithLock(section, key, value);
    }
    uint32_t GetCoreNum() const { return hcclsim_number("SoCInfo", "vector_core_cnt"); }
    uint32_t GetCoreNumByType(const std::string& type) const {
        return hcclsim_number("SoCInfo",
                              type == "VectorCore" ? "vector_core_cnt" : "cube_core_cnt");
    }
    void GetLocalMemSize(LocalMemType memory, uint64_t& size) const {
        size = hcclsim_number("sizes", int(memory));
    }

    uint64_t hcclsim_number(const std::string& section, const std::string& key) const {
        std::string value = "0";
        GetPlatformResWithLock(section, key, value);
        return std::stoull(value);
    }
    uint64_t hcclsim_number(const std::string& section, int key) const {
        return hcclsim_number(section, std::to_string(key));
    }
};

}  // namespace fe

namespace hcclsim {
fe::PlatFormInfos& platform();
}

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_55,
    ASCEND910_95 = ASCEND950,
    AS31XM1 = ASCEND910_55 + 1,
    ASCEND031,
    ASCEND035,
    ASCEND310,
    ASCEND610,
    ASCEND610Lite,
    ASCEND910_93,
    KIRINX90 = 20,
    KIRIN9030,
    RESERVED_VERSION = 99999
};

class PlatformAscendC {
    const fe::PlatFormInfos* platform_;
    uint64_t reserved_ub_ = 0;

public:
    explicit PlatformAscendC(const fe::PlatFormInfos* platform) : platform_(platform) {}

    uint32_t GetCoreNum() const { return platform_->GetCoreNum(); }
    uint32_t GetCoreNumAic() const { return platform_->GetCoreNumByType("CubeCore"); }
    uint32_t GetCoreNumAiv() const { return platform_->GetCoreNumByType("VectorCore"); }
    uint32_t GetCoreNumVector() const { return 0; }  // Only the 310P has such cores.
    NpuArch GetCurNpuArch() const {
        return NpuArch(platform_->hcclsim_number("version", "NpuArch"));
    }
    uint32_t GetVecRegLen() const {
        return platform_->hcclsim_number("AICoreSpec", "vector_reg_width");
    }
    // The A3 calls itself a 910B here.
    SocVersion GetSocVersion() const {
        return GetCurNpuArch() == NpuArch::DAV_3510 ? SocVersion::ASCEND950
                                                    : SocVersion::ASCEND910B;
    }

    uint32_t GetLibApiWorkSpaceSize() const {
        return platform_->hcclsim_number("workspace", "system");
    }
    uint32_t GetResCubeGroupWorkSpaceSize() const { return 1 << 20; }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1 << 20; }

    void GetCoreMemSize(CoreMemType memory, uint64_t& size) const {
        size = platform_->hcclsim_number("sizes", int(memory));
        bool has_reserve = memory == CoreMemType::UB || memory == CoreMemType::L1;
        if (has_reserve && GetSocVersion() == SocVersion::ASCEND910B) size -= 256;
        if (memory == CoreMemType::UB) size -= reserved_ub_;
    }
    void GetCoreMemBw(CoreMemType memory, uint64_t& bytes_per_cycle) const {
        bytes_per_cycle = platform_->hcclsim_number("bandwidths", int(memory));
    }
    void ReserveLocalMemory(ReservedSize size) { reserved_ub_ = 8192 << int(size); }

    // The blocks that give `slices` vector cores, or 0 if there are too few cube cores for them.
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
        if (cubes == 0 || cubes > vectors) return slices;
        uint32_t ratio = vectors / cubes, blocks = (slices + ratio - 1) / ratio;
        return ratio == 2 && blocks > cubes ? 0 : blocks;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
        return CalcTschNumBlocks(slices, cubes, vectors);
    }
};

struct PlatformAscendCManager {
    // The chip is that of the job, whichever is named.
    static PlatformAscendC* GetInstance(const char* = nullptr) {
        static PlatformAscendC instance(&hcclsim::platform());
        return &instance;
    }
};

}  // namespace platform_ascendc
