"""Cast, Truncate, and the calls that convert as they compute."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import Array, DataType
from hcclsim._data.enums import RoundMode
from hcclsim._data.usage import member
from hcclsim._device.isa.numerics.conversion import Rounding
from hcclsim._device.isa.register import rates, values
from hcclsim._device.isa.register.casts import Cast
from hcclsim._device.isa.register.forms import RegisterForm, computed
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.micro_api.options import (
    CastTrait,
    MaskMergeMode,
    RegLayout,
    SatMode,
)
from hcclsim._device.isa.register.micro_api.table import (
    ZEROING,
    Mask,
    Number,
    Overloads,
    Tensor,
    in_mode,
    priced,
    require_lanes,
    row,
    unsupported,
)
from hcclsim._device.isa.register.pairs import VectorPair, spread_words
from hcclsim._device.isa.register.parameters import MASK
from hcclsim._device.isa.register.rates import cycles
from hcclsim._device.isa.register.rows import conversions
from hcclsim._device.isa.register.rows.conversions import ConversionRow
from hcclsim._device.isa.table.kinds import Kind
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.vector.casts import ROUNDINGS
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Region
from hcclsim._rules import register as rules

_SEVERAL_INSTRUCTIONS = cycles(4, "")
# The C API lacks the last three.
_CONVERSIONS = conversions.CONVERSIONS | {
    (dtypes.int16, dtypes.int4): ConversionRow((), True, cycles(2, "")),
    (dtypes.bfloat16, dtypes.fp8_e8m0): ConversionRow((), False, _SEVERAL_INSTRUCTIONS),
    (dtypes.fp8_e8m0, dtypes.bfloat16): ConversionRow((), False, _SEVERAL_INSTRUCTIONS),
}
_Trait = Annotated[CastTrait, Kind((CastTrait,), "CastTrait")]


@row("Cast", "cast", takes_pairs=True)
def _cast(call: Call, dst: Tensor, src: Tensor, mask: Mask, *, trait: _Trait) -> Overloads:
    """Convert each active lane of the source. The trait says where the narrow lanes are."""
    source, target, trait = src.dtype, dst.dtype, _checked(trait)
    if not (conversion := _CONVERSIONS.get((source, target))):
        return ()
    between = f" from {source.cpp} to {target.cpp}"
    rounding = ROUNDINGS.get(trait.round_mode) if conversion.roundings else Rounding.NEAREST_EVEN
    if rounding is None or (conversion.roundings and rounding not in conversion.roundings):
        raise unsupported(call, trait.round_mode, between)
    cast = Cast(source, target, rounding)
    has_pair = isinstance(dst, VectorPair) or isinstance(src, VectorPair)
    position = 0 if has_pair else _position(call, trait.layout_mode, cast.ratio, between)
    if dtypes.fp8_e8m0 in (source, target):
        offered = _exponents(source, target, position)
    else:
        has_sat_suffix = trait.sat_mode is SatMode.SAT if conversion.has_sat else None
        offered = conversions.conversion(cast, has_sat_suffix, position)
    if conversion.has_sat and trait.sat_mode is SatMode.UNKNOWN:
        offered = (_without_sat_mode(each, between) for each in offered)
    can_merge = position == 0 and 4 not in (source.bits, target.bits)
    offered = priced(in_mode(call, offered, trait.mrg_mode, can_merge), conversion.rates)
    return map(spread_words, offered) if has_pair else offered


def _checked(trait: CastTrait) -> CastTrait:
    """The same trait, with a member of the right enum in each field."""
    return CastTrait(
        member(trait.layout_mode, RegLayout, "a CastTrait's layout_mode"),
        member(trait.sat_mode, SatMode, "a CastTrait's sat_mode"),
        member(trait.mrg_mode, MaskMergeMode, "a CastTrait's mrg_mode"),
        member(trait.round_mode, RoundMode, "a CastTrait's round_mode"),
    )


def _position(call: Call, layout: RegLayout, ratio: int, condition: str = "") -> int:
    """Between types of one width, the layout has no effect."""
    if ratio == 1:
        return 0
    if layout.value not in range(ratio):
        raise unsupported(call, layout, condition)
    return layout.value


def _without_sat_mode(form: RegisterForm, between: str) -> RegisterForm:
    def run(step: VectorStep, *operands: Any) -> Any:
        step.report(
            rules.UNDEFINED_OPERAND,
            f"{step.name}{between} can overflow, but its CastTrait has SatMode::UNKNOWN",
            hint="choose SatMode::SAT or SatMode::NO_SAT",
        )
        return form.body(step, *operands)

    return replace(form, body=run)


def _exponent_of(bits: Array) -> Array:
    """The sign and the fraction are dropped. Infinity becomes the largest power, and NaN stays."""
    magnitude = bits & 0x7FFF
    return np.where(magnitude == 0x7F80, 0xFE, magnitude >> 7).astype(np.uint16)


def _power_of(exponent: Array) -> Array:
    return np.where(exponent == 0xFF, 0x7FC0, exponent << 7).astype(np.uint16)


def _exponents(source: DataType, target: DataType, position: int) -> Overloads:
    """An fp8_e8m0_t is the exponent field of a bfloat16_t, so these two only move bits."""
    narrows = target is dtypes.fp8_e8m0
    bits = (dtypes.uint16, dtypes.uint8) if narrows else (dtypes.uint8, dtypes.uint16)
    cast = Cast(*bits, Rounding.NEAREST_EVEN)

    def compute(step: VectorStep, value: Region, mask: Region) -> Region:
        operand = cast.operand(position, value, mask)
        if narrows:
            operand = values.lanewise(_exponent_of, dtypes.uint16.numpy, [operand])
        result = cast.result(position, operand, saturate=False, keep_nan=False)
        return result if narrows else values.lanewise(_power_of, dtypes.uint16.numpy, [result])

    return computed([target], [source, MASK], compute)


@row("Truncate", "truncate", types=Types("f16 bf16 f32"), rates=rates.ROUNDINGS)
def _truncate(
    call: Call,
    dst: Tensor,
    src: Tensor,
    mask: Mask,
    *,
    round_mode: RoundMode,
    mode: MaskMergeMode = ZEROING,
) -> Overloads:
    """Round to a whole number of the same type."""
    if not RoundMode.CAST_RINT <= round_mode <= RoundMode.CAST_TRUNC:
        raise unsupported(call, round_mode)
    return in_mode(call, conversions.integral(dst.dtype, ROUNDINGS[round_mode]), mode)


@row("MulsCast FusedMulsCast", "muls_cast", rates=rates.ON_FLOATS)
def _scaled(
    call: Call,
    dst: Tensor,
    src: Tensor,
    scalar: Number,
    mask: Mask,
    *,
    layout: RegLayout = RegLayout.ZERO,
) -> Overloads:
    """Floats times a scalar, rounded to halves in the even or the odd lanes."""
    return conversions.scaled_to_half(_position(call, layout, 2))


@row("ExpSub FusedExpSub", "exp_sub", rates=rates.SLOW)
def _exp_sub(
    call: Call,
    dst: Tensor,
    src0: Tensor,
    src1: Tensor,
    mask: Mask,
    *,
    layout: RegLayout = RegLayout.ZERO,
    mode: MaskMergeMode = ZEROING,
) -> Overloads:
    """The floats exp(a - b). Of halves, it takes the even or the odd lanes."""
    require_lanes(call, src0, "f16 f32")
    position = _position(call, layout, 4 // src0.dtype.sizeof())
    return in_mode(call, conversions.exp_sub(src0.dtype, position), mode)
