"""Loads and stores with an address for each lane or block."""

from dataclasses import replace
from functools import partial
from typing import Any

from hcclsim._device.isa.register import rates
from hcclsim._device.isa.register.forms import RegisterForm
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.lane_types import ANY_LANES
from hcclsim._device.isa.register.micro_api.options import DataCopyMode, PostLiteral
from hcclsim._device.isa.register.micro_api.table import (
    Integer,
    Mask,
    MovingPointer,
    Overloads,
    Pointer,
    Tensor,
    row,
)
from hcclsim._device.isa.register.parameters import MASK
from hcclsim._device.isa.register.registers import Vector
from hcclsim._device.isa.register.rows import indexed
from hcclsim._device.isa.table.types import Types, types
from hcclsim._device.machine.call import Call

_UPDATE = PostLiteral.POST_MODE_UPDATE
_scattered = partial(row, rates=rates.SCATTERED)
_load_blocks = _scattered("LoadAlign DataCopy", "load_align", types=Types(ANY_LANES))
_store_blocks = _scattered("StoreAlign DataCopy", "store_align", types=Types(ANY_LANES))


def _without_repeat_stride(form: RegisterForm) -> RegisterForm:
    def run(step: VectorStep, *operands: Any) -> None:
        form.body(step, *operands[:-1], 0, operands[-1])

    return replace(form, parameters=(*form.parameters[:-2], MASK), body=run)


@_load_blocks
def _strided_load(
    call: Call,
    dst: Tensor,
    src: Pointer,
    block_stride: Integer,
    mask: Mask,
    *,
    data_mode: DataCopyMode,
) -> Overloads:
    """With DATA_BLOCK_COPY, it takes eight separate blocks."""
    return map(_without_repeat_stride, indexed.strided_load(dst.dtype, moves=False))


@_load_blocks
def _repeated_strided_load(
    call: Call,
    dst: Tensor,
    src: MovingPointer,
    block_stride: Integer,
    repeat_stride: Integer,
    mask: Mask,
    *,
    data_mode: DataCopyMode,
    post_mode: PostLiteral,
) -> Overloads:
    return indexed.strided_load(dst.dtype, moves=post_mode is _UPDATE)


@_store_blocks
def _strided_store(
    call: Call,
    dst: Pointer,
    src: Tensor,
    block_stride: Integer,
    mask: Mask,
    *,
    data_mode: DataCopyMode,
) -> Overloads:
    """With DATA_BLOCK_COPY, it stores eight separate blocks."""
    return map(_without_repeat_stride, indexed.strided_store(src.dtype, moves=False))


@_store_blocks
def _repeated_strided_store(
    call: Call,
    dst: MovingPointer,
    src: Tensor,
    block_stride: Integer,
    repeat_stride: Integer,
    mask: Mask,
    *,
    data_mode: DataCopyMode,
    post_mode: PostLiteral,
) -> Overloads:
    return indexed.strided_store(src.dtype, moves=post_mode is _UPDATE)


def _has_an_index_for_each(data: Vector, index: Vector) -> bool:
    lanes, indices = (each._BYTES // each.dtype.sizeof() for each in (data, index))
    return index.dtype in types("u32 u64") and indices >= lanes


@_scattered("Gather DataCopyGather", "gather", takes_pairs=True)
def _gather(call: Call, dst: Tensor, src: Pointer, index: Tensor, mask: Mask) -> Overloads:
    """From UB, element index[i] in lane i; bytes are zero-extended."""
    if dst.dtype.bits < 64:
        return indexed.gathers()
    return (
        [indexed.long_gather(dst.dtype, index.dtype)] if _has_an_index_for_each(dst, index) else ()
    )


@row("GatherB DataCopyGatherB", "gather_b", rates=rates.BLOCK_GATHERS)
def _gather_blocks(call: Call, dst: Tensor, src: Pointer, index: Tensor, mask: Mask) -> Overloads:
    """Block k from byte index[k]."""
    return indexed.gather_blocks(dst.dtype)


@_scattered("Scatter DataCopyScatter", "scatter", types=Types("int f16 bf16 f32"), takes_pairs=True)
def _scatter(call: Call, dst: Pointer, src: Tensor, index: Tensor, mask: Mask) -> Overloads:
    """Store lane i at element index[i]."""
    if src.dtype.bits < 64:
        return indexed.scatter(src.dtype)
    return indexed.scatter(src.dtype, index.dtype) if _has_an_index_for_each(src, index) else ()
