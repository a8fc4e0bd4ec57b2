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
    "filling on other products": "VectorPadding",
    "system": "GetSsbufBaseAddr MakeCoord st_atomic",
}
LACKING = [each for names in BY_TOPIC.values() for each in names.split()]
NAMESPACES = {"Simt": "SIMT", "Te": "the Tensor API"}  # Nothing in them is modelled.


def lacking(name: str) -> str | None:
    """The unmodelled Ascend C name that `name` spells, in CamelCase or in snake_case."""
    if name.startswith("_"):
        return None
    letters = name.replace("_", "").lower()
    return next((each for each in LACKING if each.lower() == letters), None)


# The calls of the C API that are not modelled, as regular expressions without the prefix asc_.
OTHER_C_CALLS = (
    r"copy_(l12(bt|fb|ub|l0c|l0[ab]_(mx|sparse|transpose))|l0c2ub|gm2l1_(align|dn2nz|pad))\w*",
    r"enable_(fp8|hif8)|get_l0c2gm_\w+",
    r"(copy_ub2l1|fill_l|mmad_(s4|mx|sparse)|load_image)\w*",
    r"set_(gm2l1|l0c2gm|l12l0|l13d|l3d)_\w+|set_gm2ub_pad",
    "get_(ar_spr|phy_stack_base|status|smmu_tag_version|sys_virtual_base)",
    "(datacache|icache)_preload|get_icache_preload_status",
    "dci|dcci_entire_(atomic|ub)|ub_dcci_single",
    "(loadalign_(brc|unpack)|storealign_pack)_postupdate_v[23]",
)


def lacking_in_c(name: str) -> str | None:
    return name if any(re.fullmatch(f"asc_({each})", name) for each in OTHER_C_CALLS) else None
