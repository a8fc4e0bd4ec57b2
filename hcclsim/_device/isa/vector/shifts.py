"""ShiftLeft and ShiftRight, by one distance or, on the 950, by one for each lane."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950, on_a2_a3
from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.numerics.arithmetic import shift_left, shift_right
from hcclsim._device.isa.table.forms import Form, Plan
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local, LocalOfU
from hcclsim._device.isa.vector.execution import (
    AUTO_SYNC,
    NO_AUTO_SYNC,
    Extent,
    locate,
    map_lanes,
    on_values,
    require_count_form,
    require_same_type,
)
from hcclsim._device.isa.vector.forms import (
    SET_MASK,
    UNARY,
    WITH_SCALAR_TYPE,
    count_form,
    counted,
    define_body_in_c,
    masked_form,
    vector_row,
    with_scalar_type,
)
from hcclsim._device.isa.vector.operands import Lanes, poison_tag
from hcclsim._device.isa.vector.pointers import UbPointer
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import merged_tags
from hcclsim._device.timing.costs import VectorCost
from hcclsim._rules.movement import BAD_VECTOR_PARAMS

_TYPES = Types("i16 u16 i32 u32", "int")
_COST = VectorCost()
Shift = Callable[[Array, Array], Array]


def _shift_right_rounding(values: Array, distance: Array) -> Array:
    """The last bit to be shifted out is added. Unsigned types are not rounded."""
    if values.dtype.kind == "u" or distance.item() < 1:
        return shift_right(values, distance)
    rounded: Array = shift_right(values, distance) + (shift_right(values, distance - 1) & 1)
    return rounded


def _with_count(form: Form) -> Iterator[Form]:
    yield count_form(form, f"typename T, {SET_MASK}")
    yield count_form(with_scalar_type(form), f"{WITH_SCALAR_TYPE}, {SET_MASK}")


def _with_mask(form: Form) -> Iterator[Form]:
    yield masked_form(form, UNARY, f"typename T, {SET_MASK}")
    yield masked_form(with_scalar_type(form), UNARY, f"{WITH_SCALAR_TYPE}, {SET_MASK}")


_left = partial(vector_row, "ShiftLeft", "shift_left", types=_TYPES, cost=_COST)
_right = partial(vector_row, "ShiftRight", "shift_right", types=_TYPES, cost=_COST)


@_right(_with_count, shift_right, AUTO_SYNC)
@_left(_with_mask, shift_left, AUTO_SYNC)
@_left(_with_count, shift_left, AUTO_SYNC)
def shift_by_scalar(
    shift: Shift, auto_sync: bool, call: Call, dst: Local, src: Local, scalar: float, extent: Extent
) -> Plan:
    """Shift each lane by `scalar` bits."""
    dtype = require_same_type(call, dst, src)
    _TYPES.require(call, dtype)
    require_count_form(call, dtype, extent)
    furthest = np.inf if call.core.chip._has.register_unit else dtype.bits

    def shifted(call: Call, values: Array, scalar: float) -> Array:
        distance = dtypes.scalar(scalar, dtypes.int64, f"{call.name}'s distance")
        if not 0 <= distance.item() <= furthest:
            call.report(
                BAD_VECTOR_PARAMS,
                f"{call.name} shifts {dtype} by {distance.item()} bits",
                hint=f"keep the distance within 0 to {dtype.bits}",
            )
        return shift(values, distance)

    return map_lanes(call, _COST, on_values(shifted), locate(call, extent, dst, src), auto_sync)


@_right(_with_mask, AUTO_SYNC)
def shift_right_or_round(
    auto_sync: bool,
    call: Call,
    dst: Local,
    src: Local,
    scalar: float,
    extent: Extent,
    round_en: bool = False,
) -> Plan:
    """With `round_en`, signed results are rounded to nearest."""
    if round_en:
        call.require_chip(on_a2_a3, f"{call.name} with round_en")
    shift = _shift_right_rounding if round_en else shift_right
    return shift_by_scalar(shift, auto_sync, call, dst, src, scalar, extent)


_by_lane = partial(
    counted, templates="typename T, typename U", chips=on_950, types=_TYPES, cost=_COST
)


@_by_lane("ShiftLeft", "shift_left", shift_left)
@_by_lane("ShiftRight", "shift_right", shift_right)
def shift_by_lane(
    shift: Shift, call: Call, dst: Local, src0: Local, src1: LocalOfU, extent: Extent
) -> Plan:
    """On the 950, `src1` can give each lane a distance of its own."""
    dtype = require_same_type(call, dst, src0)
    _TYPES.require(call, dtype)
    if src1.dtype.name != f"int{dtype.bits}":
        raise UsageError(f"{call.name}'s distances must be int{dtype.bits}, not {src1.dtype}")

    def compute(call: Call, sources: list[Lanes]) -> Lanes:
        (values, tags), (distances, their_tags) = sources
        undefined = None
        if (is_negative := distances < 0).any():
            what = "values shifted by a negative distance"
            tag = poison_tag(call, what, "shift the other way instead")
            undefined = np.where(is_negative, tag, np.uint8(0))
        return Lanes(shift(values, distances), merged_tags([tags, their_tags, undefined]))

    return map_lanes(call, _COST, compute, locate(call, extent, dst, src0, src1))


def _shift_in_c(
    shift: Shift, call: Call, dst: UbPointer, src: UbPointer, value: float, extent: Extent
) -> Plan:
    """Shift each lane by `value` bits."""
    return shift_by_scalar(shift, NO_AUTO_SYNC, call, dst, src, value, extent)


for _name, _shift in {
    "asc_shiftleft": shift_left,
    "asc_shiftright": shift_right,
    "asc_shiftright_round": _shift_right_rounding,
}.items():
    define_body_in_c(_name, _shift_in_c, ["dst", "src"], _shift, types=_TYPES, cost=_COST)
