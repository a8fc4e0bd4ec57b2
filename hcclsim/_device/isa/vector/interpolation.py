"""BilinearInterpolation: gather blocks, weigh them, and add up each row of repeats."""

from functools import reduce
from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK, Array
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.numerics.arithmetic import ADD, MUL, specialise
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.table.widths import UINT16
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import (
    MAX_REPEATS,
    Mask,
    Repeats,
    locate,
    require_same_type,
    require_ub,
    starter,
)
from hcclsim._device.isa.vector.forms import MASK, field_kind
from hcclsim._device.isa.vector.mask import MaskRegister, words_of
from hcclsim._device.isa.vector.operands import Dense, Lanes, Stride, Strided, spoil
from hcclsim._device.isa.vector.pointers import Scratch, Uint32s
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Region, merged_tags
from hcclsim._device.timing.costs import REPEAT_BYTES, VectorCost, VectorRate
from hcclsim._rules.movement import BAD_VECTOR_PARAMS

_HALF = dtypes.float16
_TYPES = Types("f16")
_COST = VectorCost(VectorRate(5), is_documented=False)  # A gather, a product and a sum.
_BLOCKS, _PER_BLOCK, _LANES = 8, 16, 128
_AtLeastOneRepeat = Annotated[int, field_kind(MAX_REPEATS, 1)]


@ascendc("BilinearInterpolation", types=_TYPES, cost=_COST)
def bilinear_interpolation(
    call: Call,
    dst: Local,
    src0: Local,
    src0_offset: Uint32s,
    src1: Local,
    mask: Annotated[Mask, MASK],
    h_repeat: _AtLeastOneRepeat,
    repeat_mode: bool,
    dst_blk_stride: Annotated[int, field_kind(UINT16, 1)],
    v_r_offset: Annotated[int, field_kind(UINT16, _LANES)],
    v_repeat: _AtLeastOneRepeat,
    shared_tmp_buffer: Scratch,
) -> None:
    """Each of `v_repeat` results is a sum of `h_repeat` repeats, each 8 blocks of `src0`.

    `src0_offset` has the byte offset of each block, and `src1` a weight for each repeat, or with
    `repeat_mode` for each block. The results start `v_r_offset` elements apart.
    """
    _TYPES.require(call, require_same_type(call, dst, src0, src1))
    require_ub(call, src0, src0_offset, src1, shared_tmp_buffer)
    if src0_offset.dtype is not dtypes.uint32:
        raise UsageError(f"{call.name}'s src0_offset must be uint32, not {src0_offset.dtype}")
    if isinstance(mask, int):
        integer(mask, f"{call.name}'s mask", 0)
    repeats, is_staged = h_repeat * v_repeat, not call.core.chip._has.register_unit
    _check_sizes(call, v_r_offset, repeats if is_staged else 0)
    extent = Repeats(mask, v_repeat, (Stride(dst_blk_stride, v_r_offset // _PER_BLOCK),))
    [target] = locate(call, extent, dst)
    assert isinstance(target, Strided)
    if not (op := starter(call, _COST, Dense(_HALF, repeats * _LANES))(call)):
        return
    shape = v_repeat, h_repeat, _BLOCKS, _PER_BLOCK
    blocks = _gathered(op, src0, src0_offset, repeats * _BLOCKS)
    weights = Dense(_HALF, repeats * (_BLOCKS if repeat_mode else 1)).load(op, src1)

    def by_block(each: Array) -> Array:
        return each.reshape(v_repeat, h_repeat, -1, 1)

    def by_result(each: Array) -> Array:
        return each.reshape(v_repeat, _LANES)[:, target.active]

    control = call.core.extension(ControlRegister).value
    products = MUL(_HALF, blocks.values.reshape(shape), by_block(weights.values), control=control)
    sums = reduce(specialise(ADD, _HALF, control), products.swapaxes(0, 1))
    tags = merged_tags(
        [
            None if blocks.tags is None else blocks.tags.reshape(shape),
            None if weights.tags is None else np.broadcast_to(by_block(weights.tags), shape),
        ]
    )
    if is_staged:
        used = repeats * REPEAT_BYTES + round_up(weights.values.size, _BLOCKS) * DATA_BLOCK
        what = f"what {call.name} left in its temporary buffer"
        spoil(call, op, shared_tmp_buffer, used, what, "give it a buffer of its own")
        register = call.core.extension(MaskRegister)
        register.reset()
        register.words = words_of(mask)
    if target.length:
        result = Lanes(by_result(sums), None if tags is None else by_result(tags.max(1)))
        target.store(op, dst, result)


def _check_sizes(call: Call, v_r_offset: int, staged_repeats: int) -> None:
    if v_r_offset % _PER_BLOCK:
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name}'s v_r_offset is {v_r_offset}, which is not whole blocks of 32 bytes",
            hint=f"make it a multiple of {_PER_BLOCK}",
        )
    if staged_repeats > MAX_REPEATS:
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name} has {staged_repeats} repeats in all, but the {call.core.chip.name} "
            f"gathers at most {MAX_REPEATS}",
            hint="split the work into several calls",
        )


def _gathered(op: Operation, src: Pointer, offsets: Pointer, count: int) -> Lanes:
    """The blocks at the given byte offsets, a row each. Neighbours are read together."""
    starts, tags = Dense(dtypes.uint32, count).load(op, offsets)
    op.require_clean(Region(starts, tags), "form an address")
    distinct, rows = np.unique(starts.astype(np.int64), return_inverse=True)
    runs = np.split(distinct, np.flatnonzero(np.diff(distinct) != DATA_BLOCK) + 1)
    parts = [Dense(_HALF, run.size * _PER_BLOCK).load(op, src.shift(int(run[0]))) for run in runs]

    def by_row(pieces: list[Array]) -> Array:
        return np.concatenate(pieces).reshape(-1, _PER_BLOCK)[rows]

    tags = by_row([each.tags_or_zeros() for each in parts])
    return Lanes(by_row([each.values for each in parts]), tags if tags.any() else None)
