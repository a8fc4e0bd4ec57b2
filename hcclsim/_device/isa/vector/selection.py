"""Compare makes one bit for each element, and Select chooses by those bits."""

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import Array
from hcclsim._data.enums import CMPMODE, SELMODE
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.vector.execution import (
    REPEAT_BYTES,
    Extent,
    Operand,
    Repeats,
    Types,
    issue,
    locate,
    require_apart,
    require_same_type,
    require_ub,
)
from hcclsim._device.isa.vector.operands import Dense, Lanes, load_bits, store_bits
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, merged_tags
from hcclsim._rules import movement as rules

_RELATIONS = {
    CMPMODE.LT: np.less,
    CMPMODE.GT: np.greater,
    CMPMODE.EQ: np.equal,
    CMPMODE.LE: np.less_equal,
    CMPMODE.GE: np.greater_equal,
    CMPMODE.NE: np.not_equal,
}
_TYPES = Types("h f", "int bf")
_MASK_TYPES = (dtypes.int8, dtypes.uint8, dtypes.uint16, dtypes.uint32, dtypes.uint64)

Source = Pointer | Array  # a tensor, or one scalar for every lane


def compare(
    call: Call, dst: Pointer, src0: Pointer, src1: Source, mode: CMPMODE, extent: Extent
) -> None:
    tensors = [src0, src1] if isinstance(src1, Pointer) else [src0]
    dtype = require_same_type(call, *tensors)
    _require_mask(call, dst, "dst")
    if dtype is dtypes.int32 and mode is not CMPMODE.EQ:
        call.require_chip(lambda chip: chip._is_950, f"{call.name} of int32 with {mode.name}")
    elif dtype is not dtypes.int32:
        _TYPES.require(call, dtype)
    lanes = REPEAT_BYTES // dtype.sizeof()
    if not isinstance(extent, int):
        extent = extent._replace(strides=extent.strides[1:])  # The bits are always packed.
        if not call.core.chip._is_950:
            extent = _without_mask(call, extent, src0, lanes)
    elif dropped := extent % lanes:
        call.report(
            rules.BAD_VECTOR_PARAMS,
            f"{call.name} takes only whole groups of {REPEAT_BYTES} bytes, and skips the last "
            f"{dropped} of its {extent} {dtype} elements",
            hint=f"round the count up to a multiple of {lanes}, and the buffers with it",
        )
        if not (extent := extent - dropped):
            return
    operands = locate(call, extent, *tensors)
    if op := issue(call, first := operands[0]):
        a, b = _load(op, operands, src1)
        with np.errstate(invalid="ignore"):
            bits = Lanes(_RELATIONS[mode](a.values, b.values), merged_tags([a.tags, b.tags]))
        store_bits(op, dst, bits if isinstance(first, Dense) else _in_place(bits, first.active))


def _without_mask(call: Call, extent: Repeats, src: Pointer, lanes: int) -> Repeats:
    """The A2 and A3 reserve the argument, so a mask with no lanes is only a placeholder."""
    if 0 < (asked := locate(call, extent, src)[0].shape[1]) < lanes:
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


def select(
    call: Call,
    dst: Pointer,
    mask: Pointer,
    src0: Pointer,
    src1: Source,
    mode: SELMODE,
    extent: Extent,
) -> None:
    tensors = [src0, src1] if isinstance(src1, Pointer) else [src0]
    dtype = require_same_type(call, dst, *tensors)
    _TYPES.require(call, dtype)
    _require_mask(call, mask, "sel_mask")
    target, *operands = locate(call, extent, dst, *tensors)
    if not (op := issue(call, target)):
        return
    for operand in operands:
        require_apart(call, target, operand)
    lanes = REPEAT_BYTES // dtype.sizeof()
    if isinstance(target, Dense):
        numbers = np.arange(target.count)
    else:
        numbers = np.arange(target.repeats)[:, None] * lanes + np.flatnonzero(target.active)
    bits = load_bits(op, mask, numbers % lanes if mode is SELMODE.VSEL_CMPMASK_SPR else numbers)
    a, b = _load(op, operands, src1)
    chosen = Lanes(np.where(bits.values, a.values, b.values))
    if a.tags is not None or b.tags is not None:  # Poison that is not selected does no harm.
        tags = (np.uint8(0) if each.tags is None else each.tags for each in (a, b))
        chosen = chosen._replace(tags=np.where(bits.values, *tags))
    target.store(op, Lanes(chosen.values, merged_tags([chosen.tags, bits.tags])))


def _load(op: Operation, operands: list[Operand], src1: Source) -> tuple[Lanes, Lanes]:
    first = operands[0].load(op)
    return first, operands[1].load(op) if isinstance(src1, Pointer) else Lanes(src1)


def _require_mask(call: Call, mask: Pointer, name: str) -> None:
    require_ub(call, mask)
    if mask.dtype not in _MASK_TYPES:
        raise UsageError(f"{call.name}'s {name} holds bits: make it uint8, not {mask.dtype}")
