"""Names in the vendor's register API that hcclsim does not model."""

import re

LACKING = {
    r"asc_(float|half)2hif8_rh(_sat)?(_v[234])?": "stochastic rounding to HiFloat8",
    r"asc_(log|fma|mula|mul_scalar_float2half_rn)": "added in CANN 9.2",
    r"asc_duplicate_(merge|highest|highest_merge|scalar_merge)": "added in CANN 9.2",
    r"asc_loadalign_(datablock_strided|mask|mask_upsample|mask_downsample)": "added in CANN 9.2",
    r"asc_storealign_squeeze_status(_postupdate)?": "added in CANN 9.2",
    r"asc_squeeze_and_storeunalign(_init|_finalize)?": "added in CANN 9.2",
    r"asc_set_saturation_flag": "added in CANN 9.2",
}


def lacking(name: str) -> str | None:
    return name if any(re.fullmatch(pattern, name) for pattern in LACKING) else None
