"""Cast: which pairs of types each chip converts, and in which rounding modes."""

from functools import partial
from itertools import product
from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import Chip, on_950, on_a2_a3
from hcclsim._data.dtypes import Array, DataType
from hcclsim._data.enums import RoundMode
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.numerics.conversion import Rounding, convert, round_to_integral
from hcclsim._device.isa.table.forms import Form, Plan
from hcclsim._device.isa.table.rows import ascendc, c_api, forms_of
from hcclsim._device.isa.table.types import types
from hcclsim._device.isa.tensors import Local, LocalOfU, pointer_kind
from hcclsim._device.isa.vector.execution import Extent, locate, map_lanes
from hcclsim._device.isa.vector.forms import UNARY, define_in_c, vector
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.poison import PoisonOrigin
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._device.timing.costs import VectorCost
from hcclsim._diagnostics.wording import series
from hcclsim._rules.job import UNSUPPORTED

_COST = VectorCost()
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
_FIVE = "RINT FLOOR CEIL ROUND TRUNC"

Casts = dict[tuple[DataType, DataType], tuple[RoundMode, ...]]


def _table(*rows: tuple[str, str, str]) -> Casts:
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
    ("f32", "f16", f"NONE {_FIVE} ODD"),
    ("f32", "bf16 f32 i16 i32 i64", _FIVE),
    ("f16", "i16 i32", _FIVE),
    ("bf16", "i32", _FIVE),
    ("i64", "f32", _FIVE),
    ("f16", "i4 i8 u8", f"NONE {_FIVE}"),
    ("i16", "f16", f"NONE {_FIVE}"),
    ("i32", "f32", f"NONE {_FIVE}"),
    ("i32", "f16", f"NONE {_FIVE} ODD"),  # It is scaled, and the mode is ignored.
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
    ("f16", "bf16", _FIVE),
    ("bf16", "f16 e2m1 e1m2", _FIVE),
    ("f16 f32", "hif8", "ROUND HYBRID"),
    ("f32", "e4m3 e5m2", "RINT"),
    ("i64", "f64", _FIVE),
    ("f64", "bf16 f32", _FIVE),
    ("f64", "i32 i64", "TRUNC"),
)


class DeqScale(Extension[Core]):
    value: Array | None = None  # the scale, as one half-precision element


@c_api("asc_set_deq_scale", chips=on_a2_a3, vector_only=True)
@ascendc("SetDeqScale")
def set_deq_scale(call: Call, scale: float) -> None:
    """The half by which a conversion from int32 to half multiplies."""
    call.core.extension(DeqScale).value = dtypes.scalar(scale, dtypes.float16, "the scale")


def _casts(chip: Chip) -> Casts:
    return _CASTS_950 if on_950(chip) else CASTS


@vector("Cast", "cast", UNARY, True, typenames="typename T, typename U", cost=_COST)
def cast(
    auto_sync: bool, call: Call, dst: Local, src: LocalOfU, round_mode: RoundMode, extent: Extent
) -> Plan:
    """Convert to the type of `dst`. What is out of its range saturates."""
    source, target = pair = src.dtype, dst.dtype
    what, rounding = f"{call.name} from {source} to {target}", ROUNDINGS[round_mode]
    call.require_chip(lambda chip: pair in _casts(chip), what)
    if round_mode not in (modes := _casts(call.core.chip)[pair]):
        hint = f"use {series([each.name for each in modes], 'or')}"
        call.report(UNSUPPORTED, f"{what} cannot round with {round_mode.name}", hint)
    is_scaled = pair == (dtypes.int32, dtypes.float16)

    def compute(call: Call, sources: list[Lanes]) -> Lanes:
        values, tags = sources[0]
        if source is target:
            return Lanes(round_to_integral(values, source, rounding), tags)
        control = call.core.extension(ControlRegister).value
        overflow = control.saturates_conversion(target), control.keeps_nan(target)
        if is_scaled:
            values, tags = _scaled(call, sources[0])
            nearest = Rounding.NEAREST_EVEN
            return Lanes(convert(values, dtypes.float64, target, nearest, *overflow), tags)
        return Lanes(convert(values, source, target, rounding, *overflow), tags)

    return map_lanes(call, _COST, compute, locate(call, extent, dst, src), auto_sync)


def _scaled(call: Call, lanes: Lanes) -> Lanes:
    """The product of an int32 and a half is exact in float64."""
    scale = call.core.extension(DeqScale).value
    if scale is not None:
        return Lanes(lanes.values * scale.astype(np.float64), lanes.tags)
    origin = PoisonOrigin(
        "int32 values that were scaled to half by a factor which the kernel never set",
        "call set_deq_scale before the cast",
        call.source,
    )
    tags = np.full(lanes.values.shape, call.core.kernel_run.poison.tag(origin), np.uint8)
    return Lanes(np.full(lanes.values.shape, np.nan), tags)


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
    return cast(False, call, dst, src, mode, extent)


def _form_in_c(pair: tuple[DataType, DataType], mode: RoundMode) -> Form:
    src, dst = (Annotated[Pointer, pointer_kind(Space.UB, each.cpp)] for each in pair)
    kinds = {"dst": dst, "src": src}
    return next(forms_of(_convert_in_c, pair, mode, kinds=kinds, decodes=True, cost=_COST))


def _define_in_c(pair: tuple[DataType, DataType], modes: tuple[RoundMode, ...]) -> None:
    spellings = {dtypes.float16: "half", dtypes.float32: "float"}
    stem = "2".join(spellings.get(dtype, dtype.name) for dtype in pair)
    if pair == (dtypes.int32, dtypes.float16):
        stem, modes = f"deq_{stem}", (RoundMode.CAST_NONE,)
    for mode in modes:
        suffix = "" if mode is RoundMode.CAST_NONE else f"_{ROUNDINGS[mode].value}"
        summary = f"On UB pointers, it converts {pair[0]} to {pair[1]}."
        define_in_c(f"asc_{stem}{suffix}", summary, partial(_form_in_c, pair, mode), ("dst", "src"))


for _pair, _modes in CASTS.items():
    _define_in_c(_pair, _modes)
