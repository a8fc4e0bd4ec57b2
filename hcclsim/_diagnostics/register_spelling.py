"""Reports on registers are written with the C API's names. The C++ API has others."""

import re

_ACCESSES = {"VLD": "VEC_LOAD", "VST": "VEC_STORE", "LD": "SCALAR_LOAD", "ST": "SCALAR_STORE"}
# The phrases are replaced in this order.
_PHRASES = {
    "in spite of its name": "in spite of its CastTrait",
    "asc_set_ctrl(asc_get_ctrl() & ~(1 << 60))": "SetCtrlSpr<60, 60>(0)",
    "the form with _sat": "SatMode::SAT",
    "the form without _sat": "SatMode::NO_SAT",
    "asc_loadunalign_pre": "LoadUnAlignPre",
    "asc_storeunalign_post": "StoreUnAlignPost",
    "asc_squeeze_with_status": "Squeeze with STORE_REG",
    "asc_update_mask": "UpdateMask",
    "asc_max_scalar": "Maxs",
    "a vector_load_unalign": "an UnalignRegForLoad",
    "a vector_store_unalign": "an UnalignRegForStore",
    "vector_load_unalign": "UnalignRegForLoad",
    "vector_store_unalign": "UnalignRegForStore",
    "addr_reg": "AddrReg",
}


def in_micro_api(text: str) -> str:
    for phrase, replacement in _PHRASES.items():
        text = text.replace(phrase, replacement)
    return re.sub(r"asc_mem_bar\((\w+)_(\w+)\)", _barrier, text)


def _barrier(found: re.Match[str]) -> str:
    return f"LocalMemBar<MemType::{_ACCESSES[found[1]]}, MemType::{_ACCESSES[found[2]]}>()"
