"""Masks, address registers, the barrier and the AR register."""

from functools import partial

import numpy as np

from hcclsim._data.dtypes import DataType
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.register import across, rates, values
from hcclsim._device.isa.register.forms import overload
from hcclsim._device.isa.register.micro_api.options import (
    HighLowPart,
    MaskPattern,
    MemType,
    RegTrait,
)
from hcclsim._device.isa.register.micro_api.table import (
    Integer,
    Mask,
    Overloads,
    Remaining,
    Tensor,
    row,
    with_last,
)
from hcclsim._device.isa.register.parameters import register_kind
from hcclsim._device.isa.register.rates import cycles
from hcclsim._device.isa.register.registers import addr_reg, vector_bool
from hcclsim._device.isa.register.rows import masks, system
from hcclsim._device.isa.register.rows.addr_reg import indexed_update
from hcclsim._device.isa.register.rows.system import SpecialPurposeReg
from hcclsim._device.isa.table.types import Types
from hcclsim._device.machine.call import Call

_making = partial(row, result=register_kind(vector_bool))
_on_masks = partial(row, rates=rates.ON_MASKS)
_ONE = RegTrait.RegTraitNumOne


def _lane_bits(call: Call, dtype: DataType, trait: RegTrait) -> int:
    """The bits that a mask has for each lane. A pair's mask is that of its words."""
    if trait is not _ONE and dtype.bits != 64:
        raise UsageError(f"{call.name} takes RegTraitNumTwo only with a type of 64 bits")
    return dtype.sizeof() // trait.value


def _require_bits(call: Call, dtype: DataType, *allowed: int) -> int:
    if 8 * dtype.sizeof() not in allowed:
        raise UsageError(f"{call.name} has no form for a type of {dtype.bits} bits")
    return dtype.sizeof()


@_making("CreateMask", "create_mask")
def _create(
    call: Call, *, dtype: DataType, mode: MaskPattern = MaskPattern.ALL, reg_trait: RegTrait = _ONE
) -> Overloads:
    """A mask from a pattern."""
    pattern = masks.Pattern[f"PAT_{mode.name}"]
    return with_last(masks.create(_lane_bits(call, dtype, reg_trait)), pattern)


@_making("UpdateMask", "update_mask")
def _update(
    call: Call, count: Remaining, *, dtype: DataType, reg_trait: RegTrait = _ONE
) -> Overloads:
    """A mask of the first `count` lanes at most, which are then taken off that reg.uint32."""
    return masks.update(_lane_bits(call, dtype, reg_trait))


@_making("MoveMask", "move_mask", rates=rates.ON_MASKS)
def _from_special_register(call: Call, *, dtype: DataType) -> Overloads:
    """The mask that SetVectorMask set."""
    return masks.from_special_register(_require_bits(call, dtype, 16, 32))


@row(
    "MaskGenWithRegTensor",
    "mask_gen_with_reg_tensor",
    types=Types("i16 u16 f16 bf16 i32 u32 f32"),
    rates=cycles(4, ""),
)
def _from_vector(call: Call, dst: Mask, src: Tensor, *, offset: int) -> Overloads:
    """A mask from one bit for each lane, in the part of a register that `offset` names."""
    return with_last(masks.from_vector(src.dtype), offset)


_BITWISE = "On masks, it works bit by bit."


@_on_masks("And MaskAnd", "bitwise_and", np.bitwise_and, summary=_BITWISE)
@_on_masks("Or MaskOr", "bitwise_or", np.bitwise_or, summary=_BITWISE)
@_on_masks("Xor MaskXor", "bitwise_xor", np.bitwise_xor, summary=_BITWISE)
def _logic(
    operation: np.ufunc, call: Call, dst: Mask, src0: Mask, src1: Mask, mask: Mask
) -> Overloads:
    return masks.logic(operation)


@_on_masks("Not MaskNot", "bitwise_not", summary=_BITWISE)
def _invert(call: Call, dst: Mask, src: Mask, mask: Mask) -> Overloads:
    return masks.logic(np.invert)


@_on_masks("Select MaskSel", "select", summary=_BITWISE)
def _select(call: Call, dst: Mask, src0: Mask, src1: Mask, mask: Mask) -> Overloads:
    return masks.on_masks(3, masks.select)


@_on_masks("Move MaskMov", "move")
def _move(call: Call, dst: Mask, src: Mask) -> Overloads:
    """A mask may be copied whole."""
    return masks.on_masks(1, lambda bits: bits)


@_on_masks("Move MaskMov", "move")
def _move_active(call: Call, dst: Mask, src: Mask, mask: Mask) -> Overloads:
    """Under a mask, its other bits become 0."""
    return masks.on_masks(2, lambda bits, mask: values.select(mask, 1, bits))


@_on_masks("Interleave MaskInterleave", "interleave", False)
@_on_masks("DeInterleave MaskDeInterleave", "de_interleave", True)
def _interleave(
    undoes: bool, call: Call, dst0: Mask, dst1: Mask, src0: Mask, src1: Mask, *, dtype: DataType
) -> Overloads:
    """On masks, it moves the bits of each lane of `dtype`."""
    move = across.deinterleave if undoes else across.interleave
    return masks.on_masks(2, partial(move, _require_bits(call, dtype, 8, 16, 32)), results=2)


@_on_masks("Pack MaskPack", "pack")
def _pack(call: Call, dst: Mask, src: Mask, *, part: HighLowPart = HighLowPart.LOWEST) -> Overloads:
    """Of a mask, it takes the even bits."""
    return masks.on_masks(1, partial(across.pack, 2, part is HighLowPart.HIGHEST))


@_on_masks("UnPack MaskUnPack", "un_pack")
def _unpack(
    call: Call, dst: Mask, src: Mask, *, part: HighLowPart = HighLowPart.LOWEST
) -> Overloads:
    """In a mask, they become the even bits."""
    return masks.on_masks(1, partial(masks.unpack, part is HighLowPart.HIGHEST))


_addressing = row(
    "CreateAddrReg",
    "create_addr_reg",
    summary="the sum of 1 to 4 loops' counters times their strides, with the outermost first.",
    result=register_kind(addr_reg),
)


@_addressing
def _in_one_loop(call: Call, index0: Integer, stride0: Integer, *, dtype: DataType) -> Overloads:
    return indexed_update(dtype.sizeof(), 1)


@_addressing
def _in_two_loops(
    call: Call,
    index0: Integer,
    stride0: Integer,
    index1: Integer,
    stride1: Integer,
    *,
    dtype: DataType,
) -> Overloads:
    return indexed_update(dtype.sizeof(), 2)


@_addressing
def _in_three_loops(
    call: Call,
    index0: Integer,
    stride0: Integer,
    index1: Integer,
    stride1: Integer,
    index2: Integer,
    stride2: Integer,
    *,
    dtype: DataType,
) -> Overloads:
    return indexed_update(dtype.sizeof(), 3)


@_addressing
def _in_four_loops(
    call: Call,
    index0: Integer,
    stride0: Integer,
    index1: Integer,
    stride1: Integer,
    index2: Integer,
    stride2: Integer,
    index3: Integer,
    stride3: Integer,
    *,
    dtype: DataType,
) -> Overloads:
    return indexed_update(dtype.sizeof(), 4)


_ACCESSES = {
    MemType.VEC_STORE: "VST",
    MemType.VEC_LOAD: "VLD",
    MemType.SCALAR_STORE: "ST",
    MemType.SCALAR_LOAD: "LD",
    MemType.VEC_ALL: "VLD VST",
    MemType.SCALAR_ALL: "LD ST",
}
# Unlike the C API, the C++ API has no barrier between two scalar accesses.
_BARRIERS = {kind.value: kind for kind in system.MemType if "V" in "".join(kind.value)}


@row("LocalMemBar", "local_mem_bar")
def _barrier(call: Call, *, src: MemType, dst: MemType) -> Overloads:
    """Later UB accesses of the kind `dst` wait for earlier ones of the kind `src`."""
    if not (kind := _BARRIERS.get((_ACCESSES[src], _ACCESSES[dst]))):
        raise UsageError(f"{call.name} has no barrier from {src.name} to {dst.name}")
    return with_last(system.barriers(), kind)


@row("ClearSpr", "clear_spr")
def _clear(call: Call, *, spr: SpecialPurposeReg) -> Overloads:
    """Reset the count of squeezed bytes."""
    return [overload((), system.clear_count)]
