"""Contiguous loads and stores at aligned addresses."""

from dataclasses import replace
from functools import partial
from typing import Any

from hcclsim._device.isa.register import rates
from hcclsim._device.isa.register.forms import RegisterForm
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.micro_api.options import (
    LoadDist,
    MaskDist,
    PostLiteral,
    StoreDist,
)
from hcclsim._device.isa.register.micro_api.table import (
    Integer,
    Mask,
    MovingPointer,
    Offset,
    Overloads,
    Pointer,
    Tensor,
    row,
    unsupported,
)
from hcclsim._device.isa.register.pairs import VectorPair
from hcclsim._device.isa.register.parameters import MASK
from hcclsim._device.isa.register.registers import Vector
from hcclsim._device.isa.register.rows import aligned
from hcclsim._device.isa.register.rows.pointers import (
    AT_OFFSET,
    AT_POINTER,
    AT_REGISTER,
    THEN_MOVE,
    Addressing,
)
from hcclsim._device.machine.call import Call

# Each distribution has a row, and the bytes in the lanes that it moves, whatever the type is.
_LOADS = {
    LoadDist.DIST_NORM: (aligned.LOAD, 1),
    LoadDist.DIST_BRC_B8: (aligned.BROADCAST_ELEMENT, 1),
    LoadDist.DIST_BRC_B16: (aligned.BROADCAST_ELEMENT, 2),
    LoadDist.DIST_BRC_B32: (aligned.BROADCAST_ELEMENT, 4),
    LoadDist.DIST_US_B8: (aligned.UPSAMPLE, 1),
    LoadDist.DIST_US_B16: (aligned.UPSAMPLE, 2),
    LoadDist.DIST_DS_B8: (aligned.DOWNSAMPLE, 1),
    LoadDist.DIST_DS_B16: (aligned.DOWNSAMPLE, 2),
    LoadDist.DIST_UNPACK_B8: (aligned.UNPACK, 1),
    LoadDist.DIST_UNPACK_B16: (aligned.UNPACK, 2),
    LoadDist.DIST_UNPACK_B32: (aligned.UNPACK, 4),
    LoadDist.DIST_UNPACK4_B8: (aligned.UNPACK_FOUR, 1),
    LoadDist.DIST_BLK: (aligned.BROADCAST_BLOCK, 1),
    LoadDist.DIST_E2B_B16: (aligned.ELEMENTS_TO_BLOCKS, 2),
    LoadDist.DIST_E2B_B32: (aligned.ELEMENTS_TO_BLOCKS, 4),
}
_STORES = {
    StoreDist.DIST_NORM_B8: (aligned.STORE, 1),
    StoreDist.DIST_NORM_B16: (aligned.STORE, 2),
    StoreDist.DIST_NORM_B32: (aligned.STORE, 4),
    StoreDist.DIST_FIRST_ELEMENT_B8: (aligned.FIRST_ELEMENT, 1),
    StoreDist.DIST_FIRST_ELEMENT_B16: (aligned.FIRST_ELEMENT, 2),
    StoreDist.DIST_FIRST_ELEMENT_B32: (aligned.FIRST_ELEMENT, 4),
    StoreDist.DIST_PACK_B16: (aligned.PACK, 2),
    StoreDist.DIST_PACK_B32: (aligned.PACK, 4),
    StoreDist.DIST_PACK_B64: (aligned.PACK, 8),
    StoreDist.DIST_PACK4_B32: (aligned.PACK_FOUR, 4),
}
_DOUBLE_LOADS = {
    LoadDist.DIST_DINTLV_B8: 1,
    LoadDist.DIST_DINTLV_B16: 2,
    LoadDist.DIST_DINTLV_B32: 4,
}
_DOUBLE_STORES = {
    StoreDist.DIST_INTLV_B8: 1,
    StoreDist.DIST_INTLV_B16: 2,
    StoreDist.DIST_INTLV_B32: 4,
}
_MASK_LOADS = {
    MaskDist.DIST_NORM: aligned.LOAD,
    MaskDist.DIST_US: aligned.UPSAMPLE,
    MaskDist.DIST_DS: aligned.DOWNSAMPLE,
}
_MASK_STORES = {MaskDist.DIST_NORM: aligned.STORE, MaskDist.DIST_PACK: aligned.PACK}
_POST_MODES = {PostLiteral.POST_MODE_NORMAL: AT_OFFSET, PostLiteral.POST_MODE_UPDATE: THEN_MOVE}

_load = partial(row, "LoadAlign DataCopy", "load_align", rates=rates.CONTIGUOUS)
_store = partial(row, "StoreAlign DataCopy", "store_align", rates=rates.CONTIGUOUS)


def _loads(call: Call, dst: Vector, dist: LoadDist, mode: Addressing) -> Overloads:
    if dist not in _LOADS:
        raise unsupported(call, dist, " with one register")
    if dst.dtype.bits == 64 and dist is not LoadDist.DIST_NORM:
        raise unsupported(call, dist, f" for {dst.dtype.cpp}")
    layout, width = _LOADS[dist]
    if isinstance(dst, VectorPair):
        layout = layout._replace(size=dst._BYTES)
    return [aligned.load(layout, dst.dtype, width, mode)]


@_load(takes_pairs=True)
def _load_at_pointer(
    call: Call, dst: Tensor, src: Pointer, *, dist: LoadDist = LoadDist.DIST_NORM
) -> Overloads:
    """Load a register, two registers or a mask from an aligned address, as `dist` lays it out."""
    return _loads(call, dst, dist, AT_POINTER)


@_load(takes_pairs=True)
def _load_by_stride(
    call: Call,
    dst: Tensor,
    src: MovingPointer,
    stride: Integer,
    *,
    post_mode: PostLiteral,
    dist: LoadDist = LoadDist.DIST_NORM,
) -> Overloads:
    return _loads(call, dst, dist, _POST_MODES[post_mode])


@_load()
def _load_at_register(
    call: Call, dst: Tensor, src: Pointer, offset: Offset, *, dist: LoadDist = LoadDist.DIST_NORM
) -> Overloads:
    return _loads(call, dst, dist, AT_REGISTER)


def _double_loads(call: Call, dst: Vector, dist: LoadDist, mode: Addressing) -> Overloads:
    if dist not in _DOUBLE_LOADS:
        raise unsupported(call, dist, " with two registers")
    return [aligned.deinterleaving_load(dst.dtype, _DOUBLE_LOADS[dist], mode)]


@_load()
def _load_two(call: Call, dst0: Tensor, dst1: Tensor, src: Pointer, *, dist: LoadDist) -> Overloads:
    return _double_loads(call, dst0, dist, AT_POINTER)


@_load()
def _load_two_by_stride(
    call: Call,
    dst0: Tensor,
    dst1: Tensor,
    src: MovingPointer,
    stride: Integer,
    *,
    post_mode: PostLiteral,
    dist: LoadDist,
) -> Overloads:
    return _double_loads(call, dst0, dist, _POST_MODES[post_mode])


@_load()
def _load_two_at_register(
    call: Call, dst0: Tensor, dst1: Tensor, src: Pointer, offset: Offset, *, dist: LoadDist
) -> Overloads:
    return _double_loads(call, dst0, dist, AT_REGISTER)


@_load()
def _load_mask(
    call: Call, dst: Mask, src: Pointer, *, dist: MaskDist = MaskDist.DIST_NORM
) -> Overloads:
    return [aligned.load(_MASK_LOADS[dist], None, 1, AT_POINTER)]


@_load()
def _load_mask_by_stride(
    call: Call,
    dst: Mask,
    src: MovingPointer,
    stride: Integer,
    *,
    post_mode: PostLiteral,
    dist: MaskDist = MaskDist.DIST_NORM,
) -> Overloads:
    return [aligned.load(_MASK_LOADS[dist], None, 1, _POST_MODES[post_mode])]


@_load()
def _load_mask_at_register(
    call: Call, dst: Mask, src: Pointer, offset: Offset, *, dist: MaskDist = MaskDist.DIST_NORM
) -> Overloads:
    return [aligned.load(_MASK_LOADS[dist], None, 1, AT_REGISTER)]


def _ignoring_mask(form: RegisterForm) -> RegisterForm:
    def run(step: VectorStep, *operands: Any) -> None:
        form.body(step, *operands[:-1])

    return replace(form, parameters=(*form.parameters, MASK), body=run)


def _stores(call: Call, src: Vector, dist: StoreDist, mode: Addressing) -> Overloads:
    if dist is StoreDist.DIST_NORM:
        return [aligned.store(aligned.STORE, src.dtype, src.dtype.sizeof(), mode)]
    if dist not in _STORES:
        raise unsupported(call, dist, " with one register")
    if src.dtype.bits == 64 and (
        dist is not StoreDist.DIST_PACK_B64 or isinstance(src, VectorPair)
    ):
        raise unsupported(call, dist, f" for this register of {src.dtype.cpp}")
    layout, width = _STORES[dist]
    form = aligned.store(layout, src.dtype, width, mode)
    return [form if layout.is_masked else _ignoring_mask(form)]


@_store(takes_pairs=True)
def _store_at_pointer(
    call: Call, dst: Pointer, src: Tensor, mask: Mask, *, dist: StoreDist = StoreDist.DIST_NORM
) -> Overloads:
    """Store a register, two registers or a mask at an aligned address, as `dist` lays it out."""
    return _stores(call, src, dist, AT_POINTER)


@_store(takes_pairs=True)
def _store_by_stride(
    call: Call,
    dst: MovingPointer,
    src: Tensor,
    stride: Integer,
    mask: Mask,
    *,
    post_mode: PostLiteral,
    dist: StoreDist = StoreDist.DIST_NORM,
) -> Overloads:
    return _stores(call, src, dist, _POST_MODES[post_mode])


@_store()
def _store_at_register(
    call: Call,
    dst: Pointer,
    src: Tensor,
    offset: Offset,
    mask: Mask,
    *,
    dist: StoreDist = StoreDist.DIST_NORM,
) -> Overloads:
    return _stores(call, src, dist, AT_REGISTER)


def _double_stores(call: Call, src: Vector, dist: StoreDist, mode: Addressing) -> Overloads:
    if dist not in _DOUBLE_STORES:
        raise unsupported(call, dist, " with two registers")
    return [
        _ignoring_mask(aligned.store(aligned.INTERLEAVE, src.dtype, _DOUBLE_STORES[dist], mode))
    ]


@_store()
def _store_two(
    call: Call, dst: Pointer, src0: Tensor, src1: Tensor, mask: Mask, *, dist: StoreDist
) -> Overloads:
    return _double_stores(call, src0, dist, AT_POINTER)


@_store()
def _store_two_at_register(
    call: Call,
    dst: Pointer,
    src0: Tensor,
    src1: Tensor,
    offset: Offset,
    mask: Mask,
    *,
    dist: StoreDist,
) -> Overloads:
    return _double_stores(call, src0, dist, AT_REGISTER)


def _mask_stores(call: Call, dist: MaskDist, mode: Addressing) -> Overloads:
    if dist not in _MASK_STORES:
        raise unsupported(call, dist, " in a store")
    return [aligned.mask_store(_MASK_STORES[dist].mask_spacing, mode)]


@_store()
def _store_mask(
    call: Call, dst: Pointer, src: Mask, *, dist: MaskDist = MaskDist.DIST_NORM
) -> Overloads:
    return _mask_stores(call, dist, AT_POINTER)


@_store()
def _store_mask_by_stride(
    call: Call,
    dst: MovingPointer,
    src: Mask,
    stride: Integer,
    *,
    post_mode: PostLiteral,
    dist: MaskDist = MaskDist.DIST_NORM,
) -> Overloads:
    return _mask_stores(call, dist, _POST_MODES[post_mode])


@_store()
def _store_mask_at_register(
    call: Call, dst: Pointer, src: Mask, offset: Offset, *, dist: MaskDist = MaskDist.DIST_NORM
) -> Overloads:
    return _mask_stores(call, dist, AT_REGISTER)
