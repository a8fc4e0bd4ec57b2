"""The compiler's own vector instructions on the A2 and A3, such as vadd.

Most take the same arguments as the C API's form with repeats, and are that form.
"""

from collections.abc import Iterator
from functools import partial

from hcclsim._data.chips import on_a2_a3
from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import CMPMODE, RoundMode
from hcclsim._device.isa.table.forms import Form, Plan, Scope
from hcclsim._device.isa.table.instruction import TABLE, Api, define
from hcclsim._device.isa.table.rows import builtin
from hcclsim._device.isa.vector.casts import CASTS, SCALED, name_in_c
from hcclsim._device.isa.vector.execution import NO_AUTO_SYNC, Extent
from hcclsim._device.isa.vector.fills import duplicate
from hcclsim._device.isa.vector.forms import RepeatCount
from hcclsim._device.isa.vector.mask import MASK_PLACEHOLDER, plan_with_mask
from hcclsim._device.isa.vector.pointers import UbPointer
from hcclsim._device.isa.vector.repeat_params import BrcbRepeatParams, CopyRepeatParams, strides
from hcclsim._device.isa.vector.shifts import shift_right_or_round
from hcclsim._device.machine.call import Call

# Each intrinsic is followed by its twin in the C API, without the prefix asc_.
_TWINS = """
    vadd add, vsub sub, vmul mul, vdiv div, vmax max, vmin min, vand and, vor or, vnot not,
    vaddrelu add_relu, vsubrelu sub_relu, vadds add_scalar, vmuls mul_scalar, vmaxs max_scalar,
    vmins min_scalar, vlrelu leakyrelu, vexp exp, vln log, vsqrt sqrt, vrsqrt rsqrt, vrec rcp,
    vabs abs, vrelu relu, vaxpy axpy, vmla fma, vmadd mul_add, vmaddrelu mul_add_relu,
    vshl shiftleft, vbrcb brcb, vcopy copy, vsel select,
    vmulconv_f162s8 mul_cast_half2int8, vmulconv_f162u8 mul_cast_half2uint8,
    vconv_deqs162b8h deq_int162b8_h, vconv_deqs162b8l deq_int162b8_l,
    vconv_vdeqs162b8h vdeq_int162b8_h, vconv_vdeqs162b8l vdeq_int162b8_l,
    set_cmpmask set_cmp_mask, get_cmpmask get_cmp_mask
"""
_ROUNDING_LETTERS = {
    RoundMode.CAST_NONE: "",
    RoundMode.CAST_RINT: "r",
    RoundMode.CAST_FLOOR: "f",
    RoundMode.CAST_CEIL: "c",
    RoundMode.CAST_ROUND: "a",
    RoundMode.CAST_TRUNC: "z",
    RoundMode.CAST_ODD: "o",
}


def _forms_of_twin(twin: str, without: str = "", having: str = "") -> Iterator[Form]:
    """The twin's forms with repeats. `without` or `having` a parameter picks among several."""
    for form in TABLE[twin].forms:
        names = [each.name for each in form.parameters]
        is_wanted = without not in names and (not having or having in names)
        if form.scope is Scope.SCALAR_CODE and "count" not in names and is_wanted:
            yield form


def _define(name: str, twin: str, **filters: str) -> None:
    define(Api.BUILTIN, name, "", f"as {twin}.", partial(_forms_of_twin, twin, **filters))


def _short_name(dtype: DataType) -> str:
    prefixes = {"bfloat": "bf", "float": "f", "uint": "u", "int": "s"}
    return f"{prefixes[dtype.name.rstrip('0123456789')]}{dtype.bits}"


def _define_all() -> None:
    for name, twin in map(str.split, _TWINS.split(",")):
        _define(name, f"asc_{twin}")
    for relation in (each.name.lower() for each in CMPMODE):
        _define(f"vcmp_{relation}", f"asc_{relation}", without="dst")
        _define(f"vcmpv_{relation}", f"asc_{relation}", having="dst")
        _define(f"vcmpvs_{relation}", f"asc_{relation}_scalar")
    _define("vconv_deq", name_in_c(SCALED, RoundMode.CAST_NONE))
    for pair, modes in CASTS.items():
        for mode in () if pair == SCALED else modes:
            stem = "2".join(map(_short_name, pair))
            _define(f"vconv_{stem}{_ROUNDING_LETTERS[mode]}", name_in_c(pair, mode))


_define_all()
_row = partial(builtin, decodes=True, chips=on_a2_a3, vector_only=True)


@_row("vector_dup")
def vector_dup(
    call: Call,
    dst: UbPointer,
    value: float,
    repeat: RepeatCount,
    dst_block_stride: int,
    src_block_stride: int,
    dst_repeat_stride: int,
    src_repeat_stride: int,
) -> Plan:
    """As asc_duplicate. It has no source, and ignores those strides."""
    steps = strides(call, BrcbRepeatParams(dst_block_stride, dst_repeat_stride))

    def plan_for(call: Call, extent: Extent) -> Plan:
        return duplicate(NO_AUTO_SYNC, call, dst, value, extent)

    return plan_with_mask(call, plan_for, MASK_PLACEHOLDER, repeat, steps, is_set_mask=False)


@_row("vshr")
def vshr(
    call: Call,
    dst: UbPointer,
    src: UbPointer,
    value: float,
    repeat: RepeatCount,
    dst_block_stride: int,
    src_block_stride: int,
    dst_repeat_stride: int,
    src_repeat_stride: int,
    round_en: bool = False,
) -> Plan:
    """As asc_shiftright, or with `round_en` as asc_shiftright_round."""
    params = CopyRepeatParams(
        dst_block_stride, src_block_stride, dst_repeat_stride, src_repeat_stride
    )

    def plan_for(call: Call, extent: Extent) -> Plan:
        return shift_right_or_round(NO_AUTO_SYNC, call, dst, src, value, extent, round_en)

    return plan_with_mask(
        call, plan_for, MASK_PLACEHOLDER, repeat, strides(call, params), is_set_mask=False
    )
