"""Conversions: `asc_<source>2<target>[_<rounding>][_sat][_v2|_v3|_v4]`, and their kin."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DataType
from hcclsim._device.isa.numerics.arithmetic import EXP, specialise
from hcclsim._device.isa.numerics.conversion import Rounding, round_to_integral, to_float64
from hcclsim._device.isa.register import rates, values
from hcclsim._device.isa.register.casts import Cast
from hcclsim._device.isa.register.forms import Forms, computed, define, for_types
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.lane_types import ANY_LANES, UNSIGNED_OF
from hcclsim._device.isa.register.parameters import MASK, NUMBER, member
from hcclsim._device.isa.register.rates import Rates, cycles
from hcclsim._device.isa.register.registers import Position, Quarter, scalar
from hcclsim._device.isa.table.types import types
from hcclsim._device.memory.spaces import Region
from hcclsim._rules import register as rules

# The types, as the names of the conversions spell them.
_TYPES = {
    "half": dtypes.float16,
    "bfloat16": dtypes.bfloat16,
    "float": dtypes.float32,
    "int4x2": dtypes.int4,
    "int8": dtypes.int8,
    "int16": dtypes.int16,
    "int32": dtypes.int32,
    "int64": dtypes.int64,
    "uint8": dtypes.uint8,
    "uint16": dtypes.uint16,
    "uint32": dtypes.uint32,
    "hif8": dtypes.hifloat8,
    "e4m3": dtypes.fp8_e4m3fn,
    "e5m2": dtypes.fp8_e5m2,
    "e2m1x2": dtypes.fp4_e2m1,
    "e1m2x2": dtypes.fp4_e1m2,
}
_USUAL_ROUNDINGS = "rn rna rd ru rz"
_SUFFIXES = ("", "_v2", "_v3", "_v4")

# The columns are the source, the targets, the rounding modes, and whether there is a _sat form.
_TABLE = (
    ("float", "half", f"{_USUAL_ROUNDINGS} ro", True),
    ("float", "bfloat16 int16 int32 int64", _USUAL_ROUNDINGS, True),
    ("float", "e4m3 e5m2", "rn", True),
    ("float", "hif8", "rna rh", True),
    ("half", "int4x2 int8 uint8 int16", _USUAL_ROUNDINGS, True),
    ("half", "int32 bfloat16", _USUAL_ROUNDINGS, False),
    ("half", "hif8", "rna rh", True),
    ("half", "float", "", False),
    ("bfloat16", "half int32", _USUAL_ROUNDINGS, True),
    ("bfloat16", "e2m1x2 e1m2x2", _USUAL_ROUNDINGS, False),
    ("bfloat16", "float", "", False),
    ("hif8", "half float", "", False),
    ("e4m3", "float", "", False),
    ("e5m2", "float", "", False),
    ("e2m1x2", "bfloat16", "", False),
    ("e1m2x2", "bfloat16", "", False),
    ("int4x2", "half bfloat16 int16", "", False),
    ("int8", "half int16 int32", "", False),
    ("uint8", "half uint16 uint32", "", False),
    ("int16", "half", _USUAL_ROUNDINGS, False),
    ("int16", "uint8", "", True),
    ("int16", "float int32 uint32", "", False),
    ("uint16", "uint8", "", True),
    ("uint16", "uint32", "", False),
    ("int32", "float", _USUAL_ROUNDINGS, False),
    ("int32", "uint8 int16 uint16", "", True),
    ("int32", "int64", "", False),
    ("uint32", "uint8 int16 uint16", "", True),
    ("int64", "float", _USUAL_ROUNDINGS, False),
    ("int64", "int32", "", True),
)
# The cycles for a register of the wider type, and for each source the targets that take as many.
_DOCUMENTED_CYCLES = {
    1: {
        "float": "half bfloat16",
        "half": "float",
        "bfloat16": "float",
        "int32": "int16 uint16 int64",
    },
    2: {
        "float": "int16 int32 int64 hif8 e4m3 e5m2",
        "half": "int8 int16 int32 hif8",
        "bfloat16": "e2m1x2 e1m2x2",
        "hif8": "half float",
        "e2m1x2": "bfloat16",
        "e1m2x2": "bfloat16",
        "int4x2": "half int16",
        "int8": "half int16 int32",
        "uint8": "half uint16 uint32",
        "int16": "half float",
        "uint16": "uint8",
        "int32": "float",
    },
}


class ConversionRow(NamedTuple):
    """What a conversion between two types offers."""

    roundings: tuple[Rounding, ...]  # There are none if it is exact.
    has_sat: bool
    rates: Rates


CONVERSIONS: dict[tuple[DataType, DataType], ConversionRow] = {}  # by source and target


def _convert(
    step: VectorStep,
    cast: Cast,
    has_sat_suffix: bool | None,
    position: int,
    value: Region,
    mask: Region,
) -> Region:
    """`has_sat_suffix` is None if this pair of types has no `_sat` form."""
    control, target = step.function.control, cast.target
    operand = cast.operand(position, value, mask)
    is_unsigned = target in UNSIGNED_OF.values()
    was_reported = not has_sat_suffix and is_unsigned and _report_negative(step, cast, operand)
    if has_sat_suffix is None:
        return cast.result(position, operand, not target.is_float, keep_nan=True)
    saturates, keep_nan = (
        control.saturates_conversion(target, has_sat_suffix),
        control.keeps_nan(target),
    )
    result = cast.result(position, operand, saturates, keep_nan)
    if saturates != has_sat_suffix and not was_reported:
        differs = result.data != cast.result(position, operand, has_sat_suffix, keep_nan).data
        if np.any(differs if result.poison is None else differs & (result.poison == 0)):
            step.report(
                rules.SATURATION_OVERRIDDEN,
                f"a value is out of range, and {step.name} "
                f"{'saturates' if saturates else 'does not saturate'} it in spite of its name: "
                f"control bit 60 is set, so bit {48 if target.is_float else 59} decides",
                hint="call asc_set_ctrl(asc_get_ctrl() & ~(1 << 60)) before the vector function, "
                f"or use the form {'with' if saturates else 'without'} _sat",
            )
    return result


def _report_negative(step: VectorStep, cast: Cast, operand: Region) -> bool:
    """Report a lane that no unsigned type can hold, and say whether there was one."""
    is_negative = to_float64(operand.typed(cast.source), cast.source) <= -1
    if (tags := values.tags(operand, cast.source.sizeof())) is not None:
        is_negative &= tags == 0
    if found := bool(is_negative.any()):
        step.report(
            rules.NEGATIVE_TO_UNSIGNED,
            f"{step.name} converts a negative value to {cast.target}",
            hint="clamp it first with asc_max_scalar",
        )
    return found


def _positioned(
    output: DataType, inputs: list[Any], ratio: int, position: int, compute: Callable[..., Region]
) -> Forms:
    """The position is in the name or, if the name has none, in an optional last argument."""
    yield from computed([output], inputs, lambda step, *given: compute(step, position, *given))
    if ratio > 1 and not position:
        yield from computed(
            [output],
            [*inputs, member("position", Position if ratio == 2 else Quarter)],
            lambda step, *given: compute(step, given[-1].value, *given[:-1]),
        )


def conversion(cast: Cast, has_sat_suffix: bool | None, position: int) -> Forms:
    def compute(step: VectorStep, position: int, value: Region, mask: Region) -> Region:
        return _convert(step, cast, has_sat_suffix, position, value, mask)

    return _positioned(cast.target, [cast.source, MASK], cast.ratio, position, compute)


def integral(dtype: DataType, rounding: Rounding) -> Forms:
    def compute(step: VectorStep, value: Region, mask: Region) -> Region:
        function = partial(round_to_integral, dtype=dtype, rounding=rounding)
        return values.select(mask, dtype.sizeof(), values.lanewise(function, dtype.numpy, [value]))

    return computed([dtype], [dtype, MASK], compute)


def scaled_to_half(position: int) -> Forms:
    cast = Cast(dtypes.float32, dtypes.float16, Rounding.NEAREST_AWAY)

    def compute(
        step: VectorStep, position: int, value: Region, factor: float, mask: Region
    ) -> Region:
        sources = [value, scalar(step, factor, cast.source)]
        operand = cast.operand(
            position, values.lanewise(np.multiply, np.dtype("f4"), sources), mask
        )
        return cast.result(position, operand, step.function.control.saturates_half, keep_nan=False)

    return _positioned(cast.target, [cast.source, NUMBER, MASK], 2, position, compute)


def exp_sub(dtype: DataType, position: int) -> Forms:
    cast = Cast(dtype, dtypes.float32, Rounding.NEAREST_EVEN)
    single, width = cast.target, dtype.sizeof()

    def compute(step: VectorStep, position: int, a: Region, b: Region, mask: Region) -> Region:
        sources = [cast.result(0, cast.operand(position, x, mask), False, True) for x in (a, b)]
        exp = specialise(EXP, single, step.function.control)
        result = values.lanewise(lambda x, y: exp(x - y), single.numpy, sources)
        # The mask is read at the source's lanes, so for the odd ones it moves down by a lane.
        at_source = values.padded(values.sliced(mask, position * width)) if position else mask
        return values.select(at_source, 4, result)

    inputs = [dtype, dtype, MASK]
    return _positioned(single, inputs, cast.ratio, position % cast.ratio, compute)


def _exp_subs(sources: str, position: int) -> Forms:
    """The slow unit works on the floats of the result, whatever the source is."""
    forms = for_types(types(sources), exp_sub, position)
    return (replace(each, lanes=dtypes.float32) for each in forms)


def _pair_rates(source: str, target: str) -> Rates:
    """Most pairs that the vendor lists take two cycles, so the others are taken to do so too."""
    for count, pairs in _DOCUMENTED_CYCLES.items():
        if target in pairs.get(source, "").split():
            return cycles(count, f"{ANY_LANES} i64")
    return cycles(2, "")


def _define_pair(source: str, target: str, roundings: str, has_sat: bool) -> None:
    cost = _pair_rates(source, target)
    CONVERSIONS[_TYPES[source], _TYPES[target]] = ConversionRow(
        tuple(map(Rounding, roundings.split())), has_sat, cost
    )
    for mode, has_sat_suffix in product(
        roundings.split() or [""], (False, True) if has_sat else [None]
    ):
        cast = Cast(_TYPES[source], _TYPES[target], Rounding(mode or "rn"))
        stem = (
            f"asc_{source}2{target}"
            + (f"_{mode}" if mode else "")
            + ("_sat" if has_sat_suffix else "")
        )
        for position, suffix in enumerate(_SUFFIXES[: cast.ratio]):
            where = ""
            if cast.ratio > 1:
                where = f", with the narrow one in lanes {cast.ratio}i + {position}"
            summary = f"convert {source} to {target}{where}."
            define(stem + suffix, summary, conversion, cast, has_sat_suffix, position, rates=cost)


for _source, _targets, _roundings, _has_sat in _TABLE:
    for _target in _targets.split():
        _define_pair(_source, _target, _roundings, _has_sat)

for _name, _mode in zip(
    ("rint", "round", "floor", "ceil", "trunc"), _USUAL_ROUNDINGS.split(), strict=True
):
    _summary = f"round to a whole number of the same type, in mode {_mode}."
    _row = types("f16 bf16 f32"), integral, Rounding(_mode)
    define(f"asc_{_name}", _summary, for_types, *_row, rates=rates.ROUNDINGS)

for _position, _lanes in enumerate(("even", "odd")):
    _suffix = _SUFFIXES[_position]
    _summary = f"floats times a scalar, rounded to halves in the {_lanes} lanes."
    define(f"asc_muls{_suffix}", _summary, scaled_to_half, _position, rates=rates.ON_FLOATS)
    _summary = f"exp(a - b) as floats; of halves, it takes the {_lanes} lanes."
    define(f"asc_exp_sub{_suffix}", _summary, _exp_subs, "f16 f32", _position, rates=rates.SLOW)
_summary = "exp(a - b) of halves, as floats."
define("asc_exp_sub_half2float", _summary, _exp_subs, "f16", 0, rates=rates.SLOW)
_summary = "asc_muls, under its newer name."
define("asc_mul_scalar_float2half_rn", _summary, scaled_to_half, 0, rates=rates.ON_FLOATS)
