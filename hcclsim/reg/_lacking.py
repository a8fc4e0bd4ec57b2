"""Calls of the vendor's C API that are not modelled, so that asking for one says so by name."""

import re

REGISTER_CALLS = (
    "mul_scalar_float2half_rn",
    "duplicate_(merge|highest|highest_merge|scalar_merge)",
    "loadalign_(datablock_strided|mask|mask_upsample|mask_downsample)",
    "storealign_squeeze_status(_postupdate)?",
    "squeeze_and_storeunalign(_init|_finalize)?",
    "set_saturation_flag",
)
_OTHER_CALLS = (
    r"(copy_(l1|l0c|gm2l1|ub2l1)|fill_l|mmad|load_image|ndim_copy|transto5hd|mul_cast_)\w*",
    r"set_(gm2l1|gm2ub|ub2gm|l0c|l12l0|l13d|l3d|ndim|store_atomic)_?\w+",
    "set_(cmp_mask|mask_count|mask_norm|va_reg|nthbit|ffts_base_addr)",
    "get_(arch_ver|ar_spr|core_id|ffts_base_addr|phy_stack_base|program_counter|status)",
    "get_(smmu_tag_version|system_cycle|sys_virtual_base|store_atomic_config)",
    "get_(cmp_mask|reduce_max_cnt|reduce_min_cnt|rsvd_count|vms4_sr)",
    "atomic_(add|and|cas|dec|exch|inc|max|min|or|sub|xor)",
    "clear_nthbit|clz|ffs|ffz|popc|sflbits|store_dev|zero_bits_cnt",
    "bitsort|brcb|mrgsort4|reduce|transpose|v?deq_int162b8",
    "(datablock|repeat)_reduce_(max|min|sum)",
)


def lacking(name: str) -> str | None:
    patterns = (*REGISTER_CALLS, *_OTHER_CALLS)
    return name if any(re.fullmatch(f"asc_({each})", name) for each in patterns) else None
