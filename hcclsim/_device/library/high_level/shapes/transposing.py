"""The high-level Transpose, which reorders the axes of attention's tensors, in ND or NZ.

NZ keeps a matrix as strips of 16 columns, one after another. The NZ forms work on B batches of N
heads, each of S rows and D columns, where S and D are padded to 16.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from hcclsim._data.arithmetic import round_up
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import Array
from hcclsim._data.usage import NotModelled, UsageError
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import require_same_type
from hcclsim._device.isa.vector.transposing import TransposeType
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.lanes import gathered
from hcclsim._device.library.high_level.operation import (
    Scratch,
    ScratchSize,
    Work,
    cost_of,
    high_level,
)
from hcclsim._device.library.high_level.shapes.tilings import ConfusionTransposeTiling
from hcclsim._device.machine.call import Call

STRIP = 16
SWAPS_HEADS = TransposeType.TRANSPOSE_NZ2ND_0213, TransposeType.TRANSPOSE_NZ2NZ_0213
SPLITS_HEADS = TransposeType.TRANSPOSE_NZ2NZ_012_WITH_N, TransposeType.TRANSPOSE_NZ2ND_012_WITH_N
JOINS_HEADS = (
    TransposeType.TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TransposeType.TRANSPOSE_NZ2ND_012_WITHOUT_N,
)
AXIS_ORDERS = {
    TransposeType.TRANSPOSE_ND2ND_021: (0, 2, 1),
    TransposeType.TRANSPOSE_ND2ND_102: (1, 0, 2),
    TransposeType.TRANSPOSE_ND2ND_210: (2, 1, 0),
}
_TYPES = Types("i16 u16 f16 i32 u32 f32", "i8 u8 bf16")
_COST = cost_of(2)
_NO_SOURCE = -1


class _Move(NamedTuple):
    src_shape: tuple[int, ...]
    reorder: Callable[[Array], Array]
    scratch: int = 0  # In elements.


def _from_strips(strips: Array) -> Array:
    """[..., strip, row, 16] becomes [..., row, column]."""
    return strips.swapaxes(-3, -2).reshape(*strips.shape[:-3], strips.shape[-2], -1)


def _with_columns_padded(matrices: Array, as_strips: bool) -> Array:
    widths = [(0, 0)] * (matrices.ndim - 1) + [(0, -matrices.shape[-1] % STRIP)]
    padded = np.pad(matrices, widths, constant_values=_NO_SOURCE)
    return padded.reshape(*padded.shape[:-1], -1, STRIP).swapaxes(-3, -2) if as_strips else padded


def _move(kind: TransposeType, tiling: ConfusionTransposeTiling) -> _Move:
    """The vendor's fields have only numbers. `host.get_transpose_tiling_info` fills them."""
    if kind is TransposeType.TRANSPOSE_ND2ND_ONLY:
        return _Move((tiling.param1, tiling.param2), np.transpose)
    if kind in AXIS_ORDERS:
        shape = tiling.param0, tiling.param1, tiling.param2
        return _Move(shape, partial(np.transpose, axes=AXIS_ORDERS[kind]))
    batches, heads, columns = tiling.param1, tiling.param2, tiling.param3
    strips = round_up(columns, STRIP) // STRIP
    if kind in SWAPS_HEADS:
        axes = (0, 3, 1, 2, 4) if kind is TransposeType.TRANSPOSE_NZ2ND_0213 else (0, 3, 2, 1, 4)
        scratch = min(tiling.param6, tiling.param4 * STRIP)
        shape_by_head = batches, heads, strips, tiling.param4, STRIP
        return _Move(shape_by_head, partial(np.transpose, axes=axes), scratch)
    splits_into_nz = kind is TransposeType.TRANSPOSE_NZ2NZ_012_WITH_N
    as_strips = splits_into_nz or kind is TransposeType.TRANSPOSE_NZ2NZ_012_WITHOUT_N
    rows = STRIP * (tiling.param7 if splits_into_nz else tiling.param6)

    def split(source: Array) -> Array:
        by_head = _from_strips(source)[..., : heads * columns].reshape(batches, rows, heads, -1)
        return _with_columns_padded(by_head.swapaxes(1, 2), as_strips)

    def join(source: Array) -> Array:
        by_head = _from_strips(source)[..., :columns].swapaxes(1, 2)
        return _with_columns_padded(by_head.reshape(batches, rows, -1), as_strips)

    if kind in SPLITS_HEADS:
        all_strips = round_up(heads * columns, STRIP) // STRIP
        return _Move((batches, all_strips, rows, STRIP), split, 2 * STRIP**2)
    return _Move((batches, heads, strips, rows, STRIP), join, 2 * STRIP**2)


def require_modelled(name: str, kind: TransposeType) -> None:
    if kind is TransposeType.TRANSPOSE_ND2NZ_WITH_INTLV:
        raise NotModelled(f"hcclsim does not model {name} with {kind.name}")
    with_tiling = *SWAPS_HEADS, *SPLITS_HEADS, *JOINS_HEADS, *AXIS_ORDERS
    if kind not in with_tiling and kind is not TransposeType.TRANSPOSE_ND2ND_ONLY:
        raise UsageError(f"{name} has no tiled form for {kind.name}")


@high_level("ConfusionTranspose", "confusion_transpose", types=_TYPES, cost=_COST)
@high_level("Transpose", "transpose", types=_TYPES, cost=_COST)
def transpose_with_tiling(
    call: Call,
    dst: Local,
    src: Local,
    shared_tmp_buffer: Scratch,
    transpose_type: TransposeType,
    tiling: ConfusionTransposeTiling,
) -> None:
    """With a ConfusionTransposeTiling, reorder the axes of a tensor in ND or NZ."""
    dtype = require_same_type(call, dst, src)
    require_modelled(call.name, transpose_type)
    _TYPES.require(call, dtype)
    if transpose_type in AXIS_ORDERS:
        call.require_chip(on_950, f"{call.name} with {transpose_type.name}")
    elif dtype.bits == 8:
        raise UsageError(f"{call.name} with {transpose_type.name} does not take {dtype}")
    move = _move(transpose_type, tiling)
    count = math.prod(move.src_shape)
    constraints = Constraints(call)
    constraints.require(
        count, f"tiling has no shape for {transpose_type.name}", "use GetTransposeTilingInfo"
    )
    if transpose_type is TransposeType.TRANSPOSE_ND2ND_ONLY:
        constraints.require(
            not any(each % STRIP for each in move.src_shape),
            f"shape is {move.src_shape}",
            "pad both axes to multiples of 16",
        )
    if constraints.are_broken:
        return
    work = Work(call, _COST, dtype, count)
    source = work.read(src, count)
    origins = move.reorder(np.arange(count).reshape(move.src_shape)).ravel()
    if transpose_type in AXIS_ORDERS:
        constraints.require_apart(dst, origins.size, src, count)
    result = gathered(work, source, origins)
    size = move.scratch * dtype.sizeof()
    work.use_scratch(shared_tmp_buffer, ScratchSize.exactly(size))
    work.write(dst, result)
