"""Copy, with which the vector unit moves chosen lanes within UB."""

import numpy as np

from hcclsim._data.chips import on_950
from hcclsim._device.isa.table.forms import Plan
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import (
    AUTO_SYNC,
    NO_AUTO_SYNC,
    Counted,
    Extent,
    locate,
    map_lanes,
    require_count_form,
    require_room,
    require_same_type,
    require_ub,
)
from hcclsim._device.isa.vector.forms import (
    SET_MASK,
    counted,
    define_body_in_c,
    masked_form,
    vector_row,
    with_params,
)
from hcclsim._device.isa.vector.operands import Layout, Strided
from hcclsim._device.isa.vector.pointers import UbPointer
from hcclsim._device.isa.vector.repeat_params import CopyRepeatParams
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._device.timing.costs import VectorCost
from hcclsim._engine.history import READ, WRITE

_TYPES = Types("i16 u16 i32 u32 f16 bf16 f32", "int hif8 e4m3 e5m2 e8m0")
_COST = VectorCost(is_documented=False)
_TEMPLATES = f"typename T, {SET_MASK}"


@counted("Copy", "copy", AUTO_SYNC, templates=_TEMPLATES, chips=on_950, types=_TYPES, cost=_COST)
@vector_row(
    "Copy",
    "copy",
    lambda form: [masked_form(form, with_params(CopyRepeatParams), _TEMPLATES)],
    AUTO_SYNC,
    types=_TYPES,
    cost=_COST,
)
def copy(auto_sync: bool, call: Call, dst: Local, src: Local, extent: Extent) -> Plan:
    """Copy lanes within UB. In counter mode, the mask counts the elements of each repeat."""
    _TYPES.require(call, require_same_type(call, dst, src))
    require_count_form(call, dst.dtype, extent)
    if isinstance(extent, Counted):
        layouts = _long_repeats(call, extent, dst, src)
    else:
        layouts = locate(call, extent, dst, src)
    return map_lanes(call, _COST, lambda call, sources: sources[0], layouts, auto_sync)


def _long_repeats(call: Call, extent: Counted, dst: Pointer, src: Pointer) -> list[Layout]:
    require_ub(call, dst, src)
    require_room(call, WRITE, dst, extent.elements * dst.dtype.bits // 8)
    active = np.ones(extent.elements, bool)
    target, source = (Strided(dst.dtype, active, extent.times, each) for each in extent.strides)
    require_room(call, READ, src, source.length)
    require_room(call, WRITE, dst, target.length)
    return [target, source]


def _copy_in_c(call: Call, dst: UbPointer, src: UbPointer, extent: Extent) -> Plan:
    """Copy lanes."""
    return copy(NO_AUTO_SYNC, call, dst, src, extent)


define_body_in_c("asc_copy", _copy_in_c, ["dst", "src"], types=_TYPES, cost=_COST)
