"""Writes docs/coverage.md from the instruction table."""

import re
from itertools import groupby

from hcclsim import reg
from hcclsim._data.profile_files import load_chip
from hcclsim._device.isa.table import lacking
from hcclsim._device.isa.table.forms import Scope
from hcclsim._device.isa.table.instruction import TABLE, Api
from hcclsim.host._functions import HOST_FUNCTIONS

# The vendor's pages on registers, as asc_<name>.md. A star stands for the suffix _deprecated.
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

_PAGE = """\
# Coverage

<!-- Written by docs/generate.py. -->

Use this page to find out whether hcclsim has a call, and for which types. It lists every call that
hcclsim has, and then [the vendor's calls that it is known to lack](#not-modelled). It is generated
from the same table as the Python API and the C++ headers. [Kernels](kernels.md) and
[Registers](registers.md) describe what the calls do.

A call's *cost* is the number of cycles that it takes for 256 bytes of its widest operand, at the
peak rates of the [chip's profile](time.md#profiles). A *documented* cost comes from the vendor's
tables of theoretical rates, and any other is *inferred*. No cost was measured.

## Vector calls on UB

For example, the row of `Add` says that Python calls it `asc.add`. It takes int16, int32, float16
and float32 on the A2 and A3, and on the 950 also bfloat16 and every other integer type. It costs
one cycle for each 256 bytes.

- `int` stands for all the integer types, and `int16+` for those of 16 bits or more.
- "none" means that only the 950 has the call.
- "by operand" means that no one list of types fits all the call's operands, as in a conversion.
- "by the slow unit" means that the cost goes by [the number of elements](time.md#the-model).

The vendor's table of rates covers only the A2 and A3, so on the 950 all these costs are inferred.

| Ascend C | Python | Types on the A2 and A3 | The 950 adds | Cycles on the A2 and A3 |
|---|---|---|---|---|
{vector}

## High-level calls

[High-level calls](high-level.md) and [Normalisation](normalisation.md) describe these calls. Their
rounding and their costs are inferred.

| Ascend C | Python | Types on the A2 and A3 | The 950 adds |
|---|---|---|---|
{high_level}

The host's size and tiling functions for these calls are available both in C++ host code and in
`hcclsim.host`: {host_functions}.

## Other functions

These are the remaining functions of Ascend C, such as copies and synchronisation. The Python names
are in `hcclsim.asc`. Where the cell is empty, Python has no function of its own for that name: for
example, it spells `Mutex::Lock` as `Mutex.lock`, and `REGIST_MATMUL_OBJ` as `register_matmul`.

| Ascend C | Python |
|---|---|
{functions}

C++ kernels can also use the helpers on the [C++ page](cpp.md), and these builtins of the vendor's
compiler: {builtins}.

## Classes

In Python, a method's name is in snake_case, so `AllocTensor` is `alloc_tensor`.

| Class | Methods |
|---|---|
{classes}

## The C API outside vector functions

A kernel can call these functions of the C API from its scalar code: {c_api}

## The register API

**{whole} of the vendor's {total} register families are modelled.** A *family* is the set of calls
that one of the vendor's reference pages describes. We count each `asc_*.md` page that lies directly
in a group's folder under `docs/zh/api/SIMD-API/C-API/reg/`, in the vendor's `asc-devkit` repository
at the time of CANN 9.1.

The table leaves out the prefix `asc_`. A star marks a deprecated family, and bold type marks a
family whose cost is documented.

| Group | Families |
|---|---|
{registers}

These older and newer names also work: {other_names}.

## The C++ register API

C++ has these calls in the namespaces `AscendC::Reg` and `MicroAPI`. Python has them in
`hcclsim.reg.micro_api`, in snake_case:
{micro_api}.

C++ also has these older names: {older_micro_api}.

## Not modelled

hcclsim does not have the calls below, nor any of SIMT or the Tensor API. A Python kernel that uses
one of these calls gets a [`not-modelled`](rules.md#not-modelled) error. A C++ kernel that contains
one still compiles, and gets that error only if a core reaches the call.

The names in the row of the C API are regular expressions, without the prefix `asc_`.

| Group | Names |
|---|---|
{lacking}
"""
A3 = load_chip("A3")
FORMS_IN_REGISTERS = {
    name: forms
    for name in reg.__all__
    if name in TABLE
    if (forms := [form for form in TABLE[name].forms if form.scope is Scope.VECTOR_FUNCTION])
}


def quoted(names):
    return ", ".join(f"`{name}`".replace("|", "\\|") for name in names)


def rows(cells):
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def instructions(api):
    return {key: each for key, each in sorted(TABLE.items()) if each.api is api}


def cost_text(cost):
    rate = cost.rate
    text = "by the slow unit" if rate.is_slow else str(rate.cycles)
    text += "".join(f", or {cycles} for {dtype}" for dtype, cycles in rate.exceptions.items())
    return f"{text} ({'documented' if cost.is_documented else 'inferred'})"


def names_of(instruction):
    return quoted([instruction.name]), quoted(filter(None, [instruction.__name__]))


def types_of(forms):
    """Those of the first form that the A2 and A3 have, and what the 950 adds."""
    older = [form for form in forms if form.chips(A3)]
    types = (older or forms)[0].types or ("by operand", "")
    return tuple(types) if older else ("none", " ".join(types).strip())


def vector_row(instruction, forms):
    cost = next((cost_text(form.cost) for form in forms if form.chips(A3)), "")
    return *names_of(instruction), *types_of(forms), cost


def with_forms(functions, is_wanted):
    chosen = ((each, list(filter(is_wanted, each.forms))) for each in functions)
    return {each: forms for each, forms in chosen if forms}


def calls_of(page):
    pattern = _OTHER_SPELLINGS.get(page, page.rstrip("*") + _VARIANTS)
    return [name for name in FORMS_IN_REGISTERS if re.fullmatch(f"asc_({pattern})", name)]


def family(page):
    costs = [form.cost for name in calls_of(page) for form in FORMS_IN_REGISTERS[name]]
    text = quoted([page]) + " (lacking)" * (not costs)
    return f"**{text}**" if any(cost and cost.is_documented for cost in costs) else text


def coverage_page():
    functions = instructions(Api.ASCEND_C).values()
    vector = with_forms(functions, lambda form: form.cost and not form.is_high_level)
    high_level = with_forms(functions, lambda form: form.is_high_level)
    methods = groupby(instructions(Api.METHOD), lambda key: key.partition("::")[0])
    pages = [page for names in PAGES.values() for page in names.split()]
    listed = {name for page in pages for name in calls_of(page)}
    in_scalar_code = [
        name
        for name, each in instructions(Api.C).items()
        if any(form.scope is not Scope.VECTOR_FUNCTION for form in each.forms)
    ]
    with_twin = [name for name in in_scalar_code if f"{name}_sync" in in_scalar_code]
    alone = [name for name in in_scalar_code if name.removesuffix("_sync") not in with_twin]
    missing = {topic.capitalize(): names.split() for topic, names in lacking.BY_TOPIC.items()}
    missing |= {"The C API": lacking.OTHER_C_CALLS}
    micro_api = {key.removeprefix("Reg::"): each for key, each in instructions(Api.REG).items()}
    return _PAGE.format(
        vector=rows(vector_row(*each) for each in vector.items()),
        high_level=rows((*names_of(each), *types_of(forms)) for each, forms in high_level.items()),
        host_functions=quoted(sorted({row.name for row in HOST_FUNCTIONS if row.name})),
        functions=rows(names_of(each) for each in functions if each not in vector | high_level),
        builtins=quoted(instructions(Api.BUILTIN)),
        classes=rows(
            (quoted([name]), quoted(key.partition("::")[2] for key in keys))
            for name, keys in methods
        ),
        c_api=f"{quoted(alone)}.\n\nThese also have a `_sync` form: {quoted(with_twin)}.",
        whole=sum(map(bool, map(calls_of, pages))),
        total=len(pages),
        registers=rows(
            (group, ", ".join(map(family, names.split()))) for group, names in PAGES.items()
        ),
        other_names=quoted(sorted(FORMS_IN_REGISTERS.keys() - listed)),
        micro_api=quoted(name for name, each in micro_api.items() if each.__name__),
        older_micro_api=quoted(name for name, each in micro_api.items() if not each.__name__),
        lacking=rows((topic, quoted(names)) for topic, names in missing.items()),
    )
