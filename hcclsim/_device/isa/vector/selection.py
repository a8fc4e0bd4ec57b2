"""Compare makes one bit for each element, and Select chooses by those bits."""

from functools import partial
from typing import Any

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import Array
from hcclsim._data.enums import CMPMODE, SELMODE
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.forms import Plan, does_nothing
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local, LocalOfU
from hcclsim._device.isa.vector.execution import (
    Extent,
    Repeats,
    locate,
    require_apart,
    require_same_type,
    require_ub,
    starter,
)
from hcclsim._device.isa.vector.forms import BINARY, UNARY, vector
from hcclsim._device.isa.vector.operands import Dense, Lanes, Layout, load_bits, store_bits
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, merged_tags
from hcclsim._device.timing.costs import REPEAT_BYTES, VectorCost
from hcclsim._engine.history import READ
from hcclsim._rules import movement as rules

_RELATIONS = {
    CMPMODE.LT: np.less,
    CMPMODE.GT: np.greater,
    CMPMODE.EQ: np.equal,
    CMPMODE.LE: np.less_equal,
    CMPMODE.GE: np.greater_equal,
    CMPMODE.NE: np.not_equal,
}
_TYPES = Types("f16 f32", "int bf16")
_MASK_TYPES = (dtypes.int8, dtypes.uint8, dtypes.uint16, dtypes.uint32, dtypes.uint64)
_COST = VectorCost()
Source = Pointer | float  # a tensor, or one scalar for every lane
_row = partial(vector, typenames="typename T, typename U", types=_TYPES, cost=_COST)


@_row("Compares", "compares", UNARY)
@_row("CompareScalar", "compare_scalar", UNARY)
def compare_scalar(
    call: Call, dst: LocalOfU, src0: Local, src1_scalar: float, cmp_mode: CMPMODE, extent: Extent
) -> Plan:
    """As Compare, against one value."""
    return compare(call, dst, src0, src1_scalar, cmp_mode, extent)


@_row("Compare", "compare", BINARY, kinds={"src1": Local})
def compare(
    call: Call, dst: LocalOfU, src0: Local, src1: Source, cmp_mode: CMPMODE, extent: Extent
) -> Plan:
    """One bit for each element, lowest first. It takes whole groups of 256 bytes."""
    tensors = [src0, src1] if isinstance(src1, Pointer) else [src0]
    dtype = require_same_type(call, *tensors)
    _require_mask(call, dst, "dst")
    if dtype is dtypes.int32 and cmp_mode is not CMPMODE.EQ:
        call.require_chip(
            lambda chip: chip._has.register_unit, f"{call.name} of int32 with {cmp_mode.name}"
        )
    elif dtype is not dtypes.int32:
        _TYPES.require(call, dtype)
    lanes = REPEAT_BYTES // dtype.sizeof()
    if not isinstance(extent, int):
        extent = extent._replace(strides=extent.strides[1:])  # The bits are always packed.
        if isinstance(extent, Repeats) and not call.core.chip._has.register_unit:
            extent = _without_mask(call, extent, src0, lanes)
    elif dropped := extent % lanes:
        call.report(
            rules.BAD_VECTOR_PARAMS,
            f"{call.name} takes only whole groups of {REPEAT_BYTES} bytes, and skips the last "
            f"{dropped} of its {extent} {dtype} elements",
            hint=f"round the count up to a multiple of {lanes}, and the buffers with it",
        )
        if not (extent := extent - dropped):
            return does_nothing
    layouts = locate(call, extent, *tensors, first=READ)
    start, holds = starter(call, _COST, first := layouts[0]), _RELATIONS[cmp_mode]

    def run(call: Call, dst: Pointer, src0: Pointer, src1: Source) -> None:
        if op := start(call):
            a, b = _load(op, layouts, src0, src1)
            bits = Lanes(holds(a.values, b.values), merged_tags([a.tags, b.tags]))
            store_bits(op, dst, bits if isinstance(first, Dense) else _in_place(bits, first.active))

    return run


def _without_mask(call: Call, extent: Repeats, src: Pointer, lanes: int) -> Repeats:
    """The A2 and A3 reserve the argument, so a mask with no lanes is only a placeholder."""
    if 0 < (asked := locate(call, extent, src, first=READ)[0].shape[1]) < lanes:
        call.report(
            rules.BAD_VECTOR_PARAMS,
            f"{call.name}'s mask has {asked} lanes, but the {call.core.chip.name} ignores it and "
            f"compares all {lanes}",
            hint="pass a full mask, and ignore the bits of the other lanes",
            severity="warning",
        )
    return extent._replace(mask=lanes)


def _in_place(bits: Lanes, active: Array) -> Lanes:
    """Each repeat stores a bit for every lane, which is 0 if the lane is not active."""

    def spread(compact: Array) -> Array:
        whole = np.zeros((len(compact), active.size), compact.dtype)
        whole[:, active] = compact
        return whole

    return Lanes(spread(bits.values), None if bits.tags is None else spread(bits.tags))


@_row("Select", "select", BINARY, kinds={"src1": float})
@_row("Select", "select", BINARY, kinds={"src1": Local})
def select(
    call: Call,
    dst: Local,
    sel_mask: LocalOfU,
    src0: Local,
    src1: Source,
    sel_mode: SELMODE,
    extent: Extent,
) -> Plan:
    """`src0` where a bit of `sel_mask` is 1, and `src1` elsewhere.

    In VSEL_CMPMASK_SPR mode, every 256 bytes use the same first bits.
    """
    tensors = [src0, src1] if isinstance(src1, Pointer) else [src0]
    if (len(tensors) == 1) != (sel_mode is SELMODE.VSEL_TENSOR_SCALAR_MODE):
        wanted = "a LocalTensor" if len(tensors) == 1 else "a number"
        raise UsageError(f"in {sel_mode.name}, {call.name}'s src1 must be {wanted}")
    dtype = require_same_type(call, dst, *tensors)
    _TYPES.require(call, dtype)
    _require_mask(call, sel_mask, "sel_mask")
    target, *layouts = locate(call, extent, dst, *tensors)
    start, lanes = starter(call, _COST, target), REPEAT_BYTES // dtype.sizeof()
    if isinstance(target, Dense):
        numbers = np.arange(target.count)
    else:
        numbers = np.arange(target.repeats)[:, None] * lanes + np.flatnonzero(target.active)
    if sel_mode is SELMODE.VSEL_CMPMASK_SPR:
        numbers %= lanes

    def run(call: Call, dst: Pointer, mask: Pointer, *sources: Any) -> None:
        if not (op := start(call)):
            return
        for layout, src in zip(layouts, sources, strict=False):
            require_apart(call, target, dst, layout, src)
        bits = load_bits(op, mask, numbers)
        a, b = _load(op, layouts, *sources)
        chosen, tags = np.where(bits.values, a.values, b.values), None
        if a.tags is not None or b.tags is not None:  # Poison that is not selected does no harm.
            either = (np.uint8(0) if each.tags is None else each.tags for each in (a, b))
            tags = np.where(bits.values, *either)
        tags = merged_tags([tags, bits.tags])
        target.store(op, dst, Lanes(chosen, tags))

    return run


def _load(op: Operation, layouts: list[Layout], src0: Pointer, src1: Source) -> tuple[Lanes, Lanes]:
    first = layouts[0].load(op, src0)
    if isinstance(src1, Pointer):
        return first, layouts[1].load(op, src1)
    return first, Lanes(dtypes.scalar(src1, src0.dtype, f"{op.name}'s scalar"))


def _require_mask(call: Call, mask: Pointer, name: str) -> None:
    require_ub(call, mask)
    if mask.dtype not in _MASK_TYPES:
        raise UsageError(f"{call.name}'s {name} holds bits: make it uint8, not {mask.dtype}")
