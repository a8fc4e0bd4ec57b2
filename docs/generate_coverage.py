"""Writes docs/coverage.md from the names that hcclsim.reg really has."""

import re
from pathlib import Path

from hcclsim import reg
from hcclsim._device.isa.table.forms import Scope
from hcclsim._device.isa.table.instruction import TABLE
from hcclsim._device.isa.table.lacking import REGISTER_CALLS

INSTRUCTIONS = {
    name: TABLE[name]
    for name in reg.__all__
    if name in TABLE and TABLE[name].forms[0].scope is Scope.VECTOR_FUNCTION
}

# The vendor's pages, as asc_<name>.md. A star stands for the suffix _deprecated.
PAGES = {
    "Arithmetic": "abs add add_scalar addc div exp leakyrelu ln max max_scalar min min_scalar mul "
    "mul_scalar mull muls* neg prelu relu sqrt sub subc",
    "Compound": "abs_sub axpy exp_sub* madd",
    "Logic": "and not or shiftleft shiftleft_scalar shiftright shiftright_scalar xor",
    "Compare and select": "eq eq_scalar ge ge_scalar gt gt_scalar le le_scalar lt lt_scalar ne "
    "ne_scalar select squeeze squeeze* squeeze_with_status",
    "Reduce": "pair_reduce_sum reduce_max reduce_max_datablock reduce_min reduce_min_datablock "
    "reduce_sum reduce_sum_datablock",
    "Compress": "pack* unpack unsqueeze",
    "Fill": "duplicate duplicate_scalar",
    "Rearrange": "deintlv intlv",
    "Index": "arange",
    "Histogram": "cumulative_histogram frequency_histogram",
    "Convert": "bfloat162e1m2x2* bfloat162e2m1x2* bfloat162float bfloat162half bfloat162int32 "
    "e1m2x22bfloat16* e2m1x22bfloat16* e4m32float* e5m22float* float2bfloat16 float2e4m3* "
    "float2e5m2* float2half float2hif8* float2int16 float2int32 float2int64 half2bfloat16 "
    "half2float half2hif8 half2int16 half2int32 half2int4x2* half2int8 half2uint8 hif82float* "
    "hif82half int162float int162half int162int32 int162uint32 int162uint8 int322float "
    "int322int16 int322int64 int322uint16 int322uint8* int4x22bfloat16* int4x22half* "
    "int4x22int16* int642float int642int32 int82half int82int16 int82int32* truncate "
    "uint162uint32 uint162uint8 uint322int16 uint322uint16 uint322uint8* uint82half uint82uint16 "
    "uint82uint32*",
    "Load": "copy gather gather_datablock load loadalign loadalign_postupdate "
    "loadalign_brc_datablock loadalign_brc_datablock_postupdate loadalign_brc_elem "
    "loadalign_brc_elem_postupdate loadalign_brc_elem2datablock "
    "loadalign_brc_elem2datablock_postupdate loadalign_deintlv loadalign_deintlv_postupdate "
    "loadalign_downsample loadalign_downsample_postupdate loadalign_unpack "
    "loadalign_unpack_postupdate loadalign_unpack4 loadalign_unpack4_postupdate "
    "loadalign_upsample loadalign_upsample_postupdate loadunalign loadunalign_postupdate "
    "loadunalign_pre",
    "Store": "scatter scatter* store storealign storealign_postupdate storealign_1st "
    "storealign_1st_postupdate storealign_intlv storealign_pack storealign_pack_postupdate "
    "storealign_pack_quarter storealign_pack_quarter_postupdate storeunalign "
    "storeunalign_postupdate storeunalign_post storeunalign_post_postupdate",
    "Masks and addresses": "create_iter_reg* create_mask get_mask_spr update_addr_reg update_mask",
    "Barrier": "mem_bar",
    "System register": "clear_ar_spr",
}
_VARIANTS = r"(_r[ndaouzh]+)?(_sat)?(_v[234]|_b\d+|_bin[01]|_lower|_upper|_descend)?"
_OTHER_SPELLINGS = {
    "truncate": "rint|round|floor|ceil|trunc",
    "squeeze": "squeeze",
    "squeeze*": "squeeze_v2",
    "loadalign_unpack": "loadalign_unpack",
    "storealign_pack": "storealign_pack",
}

_INTRODUCTION = """\
# Coverage of the register API

<!-- Written by docs/generate_coverage.py. -->

**{whole} of the vendor's {total} register families are modelled.**
A family is one `asc_*.md` page directly in a group folder of `docs/zh/api/SIMD-API/C-API/reg/` in
the vendor's `asc-devkit` repository, at the time of CANN 9.1. [Registers](registers.md) describes
the calls. The last column counts the C names that hcclsim has for a family.
"""


def calls_of(page: str) -> list[str]:
    pattern = _OTHER_SPELLINGS.get(page, page.rstrip("*") + _VARIANTS)
    return [name for name in INSTRUCTIONS if re.fullmatch(f"asc_({pattern})", name)]


def status(page: str) -> str:
    return "yes" if calls_of(page) else "no"


def coverage_page() -> str:
    pages = [page for names in PAGES.values() for page in names.split()]
    whole = sum(status(page) == "yes" for page in pages)
    parts = [_INTRODUCTION.format(whole=whole, total=len(pages))]
    for group, names in PAGES.items():
        rows = "".join(
            f"| `asc_{page.rstrip('*')}`{' (deprecated)' * page.endswith('*')} | {status(page)} "
            f"| {len(calls_of(page))} |\n"
            for page in names.split()
        )
        parts.append(f"## {group}\n\n| Family | Modelled | Names |\n|---|---|---|\n{rows}")
    listed = {name for page in pages for name in calls_of(page)}
    others = "".join(f"- `{name}`\n" for name in sorted(INSTRUCTIONS.keys() - listed))
    parts.append(f"## Older and newer names that also work\n\n{others}")
    lacking = "".join(f"- `asc_{pattern}`\n" for pattern in REGISTER_CALLS)
    parts.append(
        "## Names that are not modelled\n\nAsking `hcclsim.reg` for one says so. These are regular "
        f"expressions, and all belong to CANN 9.2.\n\n{lacking}"
    )
    return "\n".join(parts)


if __name__ == "__main__":
    Path(__file__).with_name("coverage.md").write_text(coverage_page(), encoding="utf-8")
