"""Ascend C calls and types that are not modelled, so that asking for one says so by name."""

import re

BY_TOPIC = {
    "convolution": "Conv2D Conv3D Gemm LoadImageToLocal SetAippFunctions "
    "LoadImageToLocalParams LoadDataUnzip LoadUnzipIndex",
    "the cube level's packed structs": "MmadBitModeParams Load2DBitModeParam Load3DBitModeParam "
    "SetFMatrixBitModeParams",
    "the cube level of other products": "LoadData3DParamsV1 BroadCastVecToMM SetFixPipeAddr "
    "SetFixPipeClipRelu",
    "the sorting calls of other products": "ProposalConcat ProposalExtract RpSort16 MrgSort4",
}
LACKING = [each for names in BY_TOPIC.values() for each in names.split()]
NAMESPACES = {"Simt": "SIMT", "Te": "the Tensor API"}  # Nothing in them is modelled.


def lacking(name: str) -> str | None:
    """The Ascend C name that `name` spells, in either convention."""
    letters = name.replace("_", "").lower()
    return (
        None if name.startswith("_") else next((n for n in LACKING if n.lower() == letters), None)
    )


# The C API's, as regular expressions without their asc_.
OTHER_C_CALLS = (
    r"copy_(l12(bt|fb|ub|l0c|l0[ab]_(mx|sparse|transpose))|l0c2ub|gm2l1_(align|dn2nz|pad))\w*",
    r"enable_(fp8|hif8)|get_l0c2gm_\w+",
    r"(copy_ub2l1|fill_l|mmad_(s4|mx|sparse)|load_image|mul_cast_)\w*",
    r"set_(gm2l1|l0c2gm|l12l0|l13d|l3d|store_atomic)_?\w+|set_gm2ub_pad",
    "set_(cmp_mask|mask_count|mask_norm|nthbit|ffts_base_addr)",
    "get_(arch_ver|ar_spr|core_id|ffts_base_addr|phy_stack_base|program_counter|status)",
    "get_(smmu_tag_version|system_cycle|sys_virtual_base|store_atomic_config)",
    "get_cmp_mask",
    "atomic_(add|and|cas|dec|exch|inc|max|min|or|sub|xor)",
    "clear_nthbit|clz|ffs|ffz|popc|sflbits|zero_bits_cnt",
    "brcb|v?deq_int162b8",
)


def lacking_in_c(name: str) -> str | None:
    return name if any(re.fullmatch(f"asc_({each})", name) for each in OTHER_C_CALLS) else None
