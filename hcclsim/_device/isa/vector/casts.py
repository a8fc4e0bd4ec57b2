"""Cast: which pairs of types each chip converts, and in which rounding modes."""

from itertools import product

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import Chip
from hcclsim._data.dtypes import Array, DataType
from hcclsim._data.enums import RoundMode
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.numerics.conversion import Rounding, convert, round_to_integral
from hcclsim._device.isa.vector.execution import Extent, locate, map_lanes, type_list
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.poison import PoisonOrigin
from hcclsim._device.memory.spaces import Pointer
from hcclsim._diagnostics.wording import series
from hcclsim._rules.job import UNSUPPORTED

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
        for pair in product(type_list(sources), type_list(targets))
    }


CASTS = _table(
    ("h bf int16", "f", "NONE"),
    ("int4 int8 uint8", "h", "NONE"),
    ("int32", "int16 int64", "NONE"),
    ("int64", "int32", "NONE"),
    ("f", "h", f"NONE {_FIVE} ODD"),
    ("f", "bf f int16 int32 int64", _FIVE),
    ("h", "int16 int32", _FIVE),
    ("bf", "int32", _FIVE),
    ("int64", "f", _FIVE),
    ("h", "int4 int8 uint8", f"NONE {_FIVE}"),
    ("int16", "h", f"NONE {_FIVE}"),
    ("int32", "f", f"NONE {_FIVE}"),
    ("int32", "h", f"NONE {_FIVE} ODD"),  # It is scaled, and the mode is ignored.
)
_CASTS_950 = CASTS | _table(
    ("int4", "int16 bf", "NONE"),
    ("int8", "int16 int32", "NONE"),
    ("uint8", "uint16 uint32", "NONE"),
    ("int16", "int4 uint8 int32 uint32", "NONE"),
    ("uint16", "uint8 uint32", "NONE"),
    ("int32", "uint8 uint16", "NONE"),
    ("uint32", "uint8 int16 uint16", "NONE"),
    ("fp4_e2m1 fp4_e1m2", "bf", "NONE"),
    ("hifloat8", "h f", "NONE"),
    ("fp8_e4m3fn fp8_e5m2", "f", "NONE"),
    ("h", "bf", _FIVE),
    ("bf", "h fp4_e2m1 fp4_e1m2", _FIVE),
    ("h f", "hifloat8", "ROUND HYBRID"),
    ("f", "fp8_e4m3fn fp8_e5m2", "RINT"),
    ("int64", "float64", _FIVE),
    ("float64", "bf f", _FIVE),
    ("float64", "int32 int64", "TRUNC"),
)


class DeqScale(Extension[Core]):
    value: Array | None = None  # the scale, as one half-precision element

    def set(self, call: Call, scale: object) -> None:
        self.value = dtypes.scalar(scale, dtypes.float16, f"{call.name}'s scale")


def _casts(chip: Chip) -> Casts:
    return _CASTS_950 if chip._is_950 else CASTS


def cast(
    call: Call, dst: Pointer, src: Pointer, mode: RoundMode, extent: Extent, auto_sync: bool = True
) -> None:
    source, target = pair = src.dtype, dst.dtype
    what = f"{call.name} from {source} to {target}"
    call.require_chip(lambda chip: pair in _casts(chip), what)
    if mode not in (modes := _casts(call.core.chip)[pair]):
        hint = f"use {series([each.name for each in modes], 'or')}"
        call.report(UNSUPPORTED, f"{what} cannot round with {mode.name}", hint)
    control = call.core.extension(ControlRegister).value
    overflow = control.saturates_conversion(target), control.keeps_nan(target)

    def compute(lanes: Lanes) -> Lanes:
        if source is target:
            return Lanes(round_to_integral(lanes.values, source, ROUNDINGS[mode]), lanes.tags)
        if pair == (dtypes.int32, dtypes.float16):
            scaled, tags = _scaled(call, lanes)
            rounding = Rounding.NEAREST_EVEN
            return Lanes(convert(scaled, dtypes.float64, target, rounding, *overflow), tags)
        return Lanes(convert(lanes.values, source, target, ROUNDINGS[mode], *overflow), lanes.tags)

    written, read = locate(call, extent, dst, src)
    map_lanes(call, compute, written, [read], auto_sync)


def _scaled(call: Call, lanes: Lanes) -> Lanes:
    """The product of an int32 and a half is exact in float64."""
    scale = call.core.extension(DeqScale).value
    if scale is not None:
        with np.errstate(invalid="ignore"):
            return Lanes(lanes.values * scale.astype(np.float64), lanes.tags)
    origin = PoisonOrigin(
        "int32 values that were scaled to half by a factor which the kernel never set",
        "call set_deq_scale before the cast",
        call.source,
    )
    tags = np.full(lanes.values.shape, call.core.kernel_run.poison.tag(origin), np.uint8)
    return Lanes(np.full(lanes.values.shape, np.nan), tags)
