"""Broadcast, which repeats a tensor along its axes of size 1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np

from hcclsim._data.arithmetic import round_up
from hcclsim._data.chips import on_950
from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.usage import integer
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import optional, struct, whole
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import require_room, require_same_type
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.lanes import rearranged
from hcclsim._device.library.high_level.operation import (
    Scratch,
    ScratchSize,
    Work,
    cost_of,
    high_level,
)
from hcclsim._device.library.high_level.parameters import MAX_AXES, array_kind, passed_array
from hcclsim._device.library.high_level.sizes import BRCB_ROWS, HALF_BYTES
from hcclsim._device.machine.call import Call
from hcclsim._engine.history import WRITE

# The pages give the A2 and A3 fewer types, but their library only moves bits, and the vendor's own
# samples use bfloat16.
_TYPES = Types("i8 u8 i16 u16 i32 u32 f16 bf16 f32", "bool i64 u64 hif8 e4m3 e5m2 e8m0")
_COST = cost_of(1)

_Shape = Annotated[Sequence[int], array_kind("dim")]
_TiledShape = Annotated[Sequence[int], array_kind("tiling->oriRank")]


def can_broadcast(src: Sequence[int], dst: Sequence[int]) -> bool:
    if len(src) != len(dst):
        return False
    return all(old in (1, new) for old, new in zip(src, dst, strict=True))


def broadcast_scratch(src: Sequence[int], dst: Sequence[int], size: int) -> ScratchSize:
    """On the A2 and A3, for elements of `size` bytes. The 950 needs none."""
    src_count, dst_count = math.prod(src), math.prod(dst)
    as_halves = 0
    if size == 1:  # Bytes are cast to halves and back.
        size = HALF_BYTES
        as_halves = round_up(size * src_count, DATA_BLOCK) + round_up(size * dst_count, DATA_BLOCK)
    if src_count in (1, dst_count):
        return ScratchSize.exactly(as_halves)
    if src[1] != 1:
        return ScratchSize.exactly(as_halves + DATA_BLOCK)
    # Each element becomes a block. Rows that are not whole blocks are then built padded.
    rows, row_bytes = dst[0], dst[1] * size
    padded = round_up(row_bytes, DATA_BLOCK) if row_bytes % DATA_BLOCK else 0
    most = round_up(rows, BRCB_ROWS) * DATA_BLOCK + rows * padded
    least = DATA_BLOCK // size * (DATA_BLOCK + padded)
    return ScratchSize(as_halves + most, as_halves + least)


_broadcast = partial(
    high_level,
    cpp=Cpp("typename T, int32_t dim, int32_t axis, bool is_reuse_source = false"),
    types=_TYPES,
    cost=_COST,
)


@_broadcast("BroadCast", "broad_cast")
@_broadcast("Broadcast")
def broadcast(
    call: Call,
    dst: Local,
    src: Local,
    dst_shape: _Shape,
    src_shape: _Shape,
    shared_tmp_buffer: Scratch,
    *,
    axis: Annotated[int | None, optional(whole(0, 1))] = None,
    is_reuse_source: bool = False,
) -> None:
    """Repeat `src` along its axes of size 1. Without `axis`, the shapes say which that is."""
    dtype = require_same_type(call, dst, src)
    _TYPES.require(call, dtype)
    src_count, dst_count = math.prod(src_shape), math.prod(dst_shape)
    constraints, is_950 = Constraints(call), on_950(call.core.chip)
    fits = can_broadcast(src_shape, dst_shape)
    constraints.require(
        fits,
        f"shapes are {tuple(src_shape)} and {tuple(dst_shape)}",
        "each axis of src must be 1, or as long as that of dst",
    )
    integer(len(dst_shape), f"{call.name}'s number of axes", 1, MAX_AXES)
    if len(dst_shape) > 2:
        call.require_chip(on_950, f"{call.name} of more than two axes")
    if fits and not is_950 and dst_count and src_count not in (1, dst_count):
        repeated = int(src_shape[1] == 1)
        constraints.require(
            axis in (None, repeated),
            f"axis is {axis}, but its shapes differ in axis {repeated}",
            "give the axis along which src has one element",
        )
        if not repeated and dtype.bits > 8:
            constraints.require_whole_blocks("row length", src_shape[1], dtype)
        elif not repeated:  # Bytes are moved as halves.
            constraints.require(
                not 2 * src_shape[1] % DATA_BLOCK,
                f"row length is {src_shape[1]}, which is not whole 32-byte blocks",
                "pad it to a multiple of 32 elements",
            )
    if constraints.are_broken or not dst_count:
        return
    require_room(call, WRITE, dst, dst_count * dtype.sizeof())
    if src_count not in (1, dst_count):
        # Along a row, the A2 and A3 first copy the source to the scratch.
        is_copied = not is_950 and src_shape[-1] == 1
        constraints.require_apart(dst, dst_count, src, src_count, "warning" if is_copied else None)

    work = Work(call, _COST, dtype, dst_count)
    result = rearranged(
        work.read(src, src_count),
        lambda each: np.broadcast_to(each.reshape(src_shape), dst_shape).flatten(),
    )
    if not is_950:
        work.use_scratch(shared_tmp_buffer, broadcast_scratch(src_shape, dst_shape, dtype.sizeof()))
    work.write(dst, result)


@dataclass
class BroadcastTiling:
    """BroadcastTiling: the shapes that `get_broadcast_tiling_info` was given."""

    ori_dst_shape: Sequence[int] = ()
    ori_src_shape: Sequence[int] = ()

    _cpp = CppStruct(is_written_by_hand=True)


_SHAPES = (passed_array(f"tiling->ori{each}Shape", "tiling->oriRank") for each in ("Dst", "Src"))
_TILING = replace(
    struct(BroadcastTiling),
    cpp="const BroadcastTiling*",
    passed=", ".join(['hcclsim::made_of("BroadcastTiling", 2)', *_SHAPES]),
)


@ascendc("GetBroadcastTilingInfo", chips=on_950, cpp=None)
def get_broadcast_tiling_info(
    call: Call,
    rank: Annotated[int, whole(1, MAX_AXES)],
    dst_shape: _Shape,
    src_shape: _Shape,
    src_inner_pad: bool,
    tiling: BroadcastTiling,
) -> None:
    """Fill `tiling` for a Broadcast of up to nine axes."""
    Constraints(call).advise(not src_inner_pad, "srcInnerPad is true", "only false is supported")
    tiling.ori_dst_shape, tiling.ori_src_shape = dst_shape[:rank], src_shape[:rank]


@high_level(
    "Broadcast",
    "broadcast",
    chips=on_950,
    cpp=Cpp(
        "typename T, int const_rank = -1, uint32_t* constDstShape = nullptr, "
        "uint32_t* constSrcShape = nullptr, bool constSrcInnerPad = false"
    ),
    types=_TYPES,
    cost=_COST,
)
def broadcast_tiled(
    call: Call,
    dst: Local,
    src: Local,
    dst_shape: _TiledShape,
    src_shape: _TiledShape,
    tiling: Annotated[BroadcastTiling, _TILING],
    *,
    const_rank: int = -1,
) -> None:
    constraints = Constraints(call)
    tiled_dst, tiled_src = tiling.ori_dst_shape, tiling.ori_src_shape
    constraints.require(
        (dst_shape, src_shape) == (tiled_dst, tiled_src) and const_rank in (-1, len(dst_shape)),
        f"tiling is for the shapes {tiled_src} and {tiled_dst}, which its arguments do not match",
        "give GetBroadcastTilingInfo the same rank and shapes",
    )
    if not constraints.are_broken:
        broadcast(call, dst, src, dst_shape, src_shape, None)
