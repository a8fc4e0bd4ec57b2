"""Cast: which pairs of types each chip converts, and in which rounding modes."""

from functools import partial
from itertools import product
from typing import Annotated

from hcclsim._data import dtypes
from hcclsim._data.chips import Chip, on_950
from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import RoundMode
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.numerics.conversion import Rounding, convert, round_to_integral
from hcclsim._device.isa.table.forms import Form, Plan
from hcclsim._device.isa.table.rows import forms_of
from hcclsim._device.isa.table.types import Types, types
from hcclsim._device.isa.tensors import Local, LocalOfU, pointer_kind
from hcclsim._device.isa.vector.deq_scale import scaled_to_half
from hcclsim._device.isa.vector.execution import (
    AUTO_SYNC,
    NO_AUTO_SYNC,
    Extent,
    locate,
    map_lanes,
    on_values,
    require_same_type,
)
from hcclsim._device.isa.vector.forms import UNARY, counted, define_in_c, vector
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._device.timing.costs import VectorCost
from hcclsim._diagnostics.wording import series
from hcclsim._rules.job import UNSUPPORTED

_COST = VectorCost()
_TRUNCATED = Types("", "f16 bf16 f32")
ROUNDINGS = {
    RoundMode.CAST_NONE: Rounding.NEAREST_EVEN,
    RoundMode.CAST_RINT: Rounding.NEAREST_EVEN,
    RoundMode.CAST_FLOOR: Rounding.DOWN,
    RoundMode.CAST_CEIL: Rounding.UP,
    RoundMode.CAST_ROUND: Rounding.NEAREST_AWAY,
    RoundMode.CAST_TRUNC: Rounding.TOWARD_ZERO,
    RoundMode.CAST_ODD: Rounding.ODD,
    RoundMode.CAST_HYBRID: Rounding.HYBRID,
}
SCALED = dtypes.int32, dtypes.float16  # The one cast that multiplies by SetDeqScale's half.
_USUAL_MODES = "RINT FLOOR CEIL ROUND TRUNC"

Casts = dict[tuple[DataType, DataType], tuple[RoundMode, ...]]


def _table(*rows: tuple[str, str, str]) -> Casts:
    """Each row lists source types, target types, and the modes that all those pairs have."""
    return {
        pair: tuple(RoundMode[f"CAST_{mode}"] for mode in modes.split())
        for sources, targets, modes in rows
        for pair in product(types(sources), types(targets))
    }


CASTS = _table(
    ("f16 bf16 i16", "f32", "NONE"),
    ("i4 i8 u8", "f16", "NONE"),
    ("i32", "i16 i64", "NONE"),
    ("i64", "i32", "NONE"),
    ("f32", "f16", f"NONE {_USUAL_MODES} ODD"),
    ("f32", "bf16 f32 i16 i32 i64", _USUAL_MODES),
    ("f16", "i16 i32", _USUAL_MODES),
    ("bf16", "i32", _USUAL_MODES),
    ("i64", "f32", _USUAL_MODES),
    ("f16", "i4 i8 u8", f"NONE {_USUAL_MODES}"),
    ("i16", "f16", f"NONE {_USUAL_MODES}"),
    ("i32", "f32", f"NONE {_USUAL_MODES}"),
    ("i32", "f16", f"NONE {_USUAL_MODES} ODD"),  # It is scaled, and the mode is ignored.
)
_CASTS_950 = CASTS | _table(
    ("i4", "i16 bf16", "NONE"),
    ("i8", "i16 i32", "NONE"),
    ("u8", "u16 u32", "NONE"),
    ("i16", "i4 u8 i32 u32", "NONE"),
    ("u16", "u8 u32", "NONE"),
    ("i32", "u8 u16", "NONE"),
    ("u32", "u8 i16 u16", "NONE"),
    ("e2m1 e1m2", "bf16", "NONE"),
    ("hif8", "f16 f32", "NONE"),
    ("e4m3 e5m2", "f32", "NONE"),
    ("f16", "bf16", _USUAL_MODES),
    ("bf16", "f16 e2m1 e1m2", _USUAL_MODES),
    ("f16 f32", "hif8", "ROUND HYBRID"),
    ("f32", "e4m3 e5m2", "RINT"),
    ("i64", "f64", _USUAL_MODES),
    ("f64", "bf16 f32", _USUAL_MODES),
    ("f64", "i32 i64", "TRUNC"),
)


def _casts(chip: Chip) -> Casts:
    return _CASTS_950 if on_950(chip) else CASTS


@vector("Cast", "cast", UNARY, AUTO_SYNC, typenames="typename T, typename U", cost=_COST)
def cast(
    auto_sync: bool, call: Call, dst: Local, src: LocalOfU, round_mode: RoundMode, extent: Extent
) -> Plan:
    """Convert to the type of `dst`. What is out of its range saturates."""
    source, target = pair = src.dtype, dst.dtype
    what = f"{call.name} from {source} to {target}"
    call.require_chip(lambda chip: pair in _casts(chip), what)
    _require_mode(call, what, round_mode, _casts(call.core.chip)[pair])
    rounding, is_scaled = ROUNDINGS[round_mode], pair == SCALED

    def compute(call: Call, sources: list[Lanes]) -> Lanes:
        values, tags = sources[0]
        if source is target:
            whole = round_to_integral(values, source, rounding)
            # Adding 0 turns -0 into +0, and changes nothing else.
            return Lanes(whole if call.core.chip._has.ieee_special_values else whole + 0, tags)
        if is_scaled:
            return scaled_to_half(call, sources[0])
        control = call.core.extension(ControlRegister).value
        overflow = control.saturates_conversion(target), control.keeps_nan(target)
        return Lanes(convert(values, source, target, rounding, *overflow), tags)

    return map_lanes(call, _COST, compute, locate(call, extent, dst, src), auto_sync)


@counted(
    "Truncate",
    "truncate",
    templates="typename T, RoundMode round_mode",
    chips=on_950,
    types=_TRUNCATED,
    cost=_COST,
)
def truncate(call: Call, dst: Local, src: Local, extent: Extent, round_mode: RoundMode) -> Plan:
    """Round floats to whole numbers of the same type."""
    dtype = require_same_type(call, dst, src)
    _TRUNCATED.require(call, dtype)
    _require_mode(call, call.name, round_mode, CASTS[dtypes.float32, dtypes.float32])
    compute = on_values(lambda call, a: round_to_integral(a, dtype, ROUNDINGS[round_mode]))
    return map_lanes(call, _COST, compute, locate(call, extent, dst, src))


def _require_mode(call: Call, what: str, mode: RoundMode, modes: tuple[RoundMode, ...]) -> None:
    if mode not in modes:
        hint = f"use {series([each.name for each in modes], 'or')}"
        call.report(UNSUPPORTED, f"{what} cannot round with {mode.name}", hint)


def _convert_in_c(
    pair: tuple[DataType, DataType],
    mode: RoundMode,
    call: Call,
    dst: Pointer,
    src: Pointer,
    extent: Extent,
) -> Plan:
    if (src.dtype, dst.dtype) != pair:
        raise UsageError(
            f"{call.name} converts {pair[0]} to {pair[1]}, not {src.dtype} to {dst.dtype}"
        )
    return cast(NO_AUTO_SYNC, call, dst, src, mode, extent)


def _form_in_c(pair: tuple[DataType, DataType], mode: RoundMode) -> Form:
    src, dst = (Annotated[Pointer, pointer_kind(Space.UB, each.cpp)] for each in pair)
    kinds = {"dst": dst, "src": src}
    return next(forms_of(_convert_in_c, pair, mode, kinds=kinds, decodes=True, cost=_COST))


def name_in_c(pair: tuple[DataType, DataType], mode: RoundMode) -> str:
    spellings = {dtypes.float16: "half", dtypes.float32: "float"}
    stem = "2".join(spellings.get(dtype, dtype.name) for dtype in pair)
    suffix = "" if mode is RoundMode.CAST_NONE else f"_{ROUNDINGS[mode].value}"
    return f"asc_deq_{stem}" if pair == SCALED else f"asc_{stem}{suffix}"


def _define_in_c(pair: tuple[DataType, DataType], modes: tuple[RoundMode, ...]) -> None:
    summary = f"On UB pointers, it converts {pair[0]} to {pair[1]}."
    for mode in [RoundMode.CAST_NONE] if pair == SCALED else modes:
        define_in_c(name_in_c(pair, mode), summary, partial(_form_in_c, pair, mode), ("dst", "src"))


for _pair, _modes in CASTS.items():
    _define_in_c(_pair, _modes)
