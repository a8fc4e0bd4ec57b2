"""GatherMask, which packs chosen lanes together."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local, LocalOfU
from hcclsim._device.isa.vector.execution import in_range, require_same_type, require_ub, starter
from hcclsim._device.isa.vector.forms import UINT16
from hcclsim._device.isa.vector.operands import Dense, Lanes, Stride, Strided, load_bits
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._device.timing.costs import REPEAT_BYTES, VectorCost, VectorRate

_TYPES = Types("i16 u16 i32 u32 f16 bf16 f32", "i8 u8")
_COST = VectorCost(VectorRate(2))
# The built-in patterns: each keeps one lane of every few.
_PATTERNS = {1: (0, 2), 2: (1, 2), 3: (0, 4), 4: (1, 4), 5: (2, 4), 6: (3, 4), 7: (0, 1)}
_MAX_LANES = 1 << 24  # Only repeats that read the same bytes many times over can have more.


@dataclass
class GatherMaskParams:
    """GatherMaskParams. Strides are in 32-byte blocks."""

    src0_block_stride: int = 1
    repeat_times: int = 0
    src0_repeat_stride: int = 8
    src1_repeat_stride: int = 8


_row = partial(ascendc, "GatherMask", types=_TYPES, cost=_COST)


@_row(kinds={"src1_pattern": LocalOfU}, cpp=Cpp("typename T, typename U", out="uint64_t&"))
@_row(kinds={"src1_pattern": int}, cpp=Cpp(out="uint64_t&"))
def gather_mask(
    call: Call,
    dst: Local,
    src0: Local,
    src1_pattern: Pointer | int,
    reduce_mode: bool,
    mask: int,
    params: GatherMaskParams,
) -> int:
    """Pack the elements whose bit in the pattern is 1. It returns rsvdCnt, their number.

    The pattern is a tensor of bits, or 1 to 7. With `reduce_mode`, a repeat has `mask` elements.
    """
    block, repeats, repeat, pattern_stride = (
        in_range(call, name, integer(value, f"{call.name}'s {name}"), UINT16)
        for name, value in vars(params).items()
    )
    dtype = require_same_type(call, dst, src0)
    require_ub(call, dst, src0)
    _TYPES.require(call, dtype)
    full = REPEAT_BYTES // dtype.sizeof()
    lanes = in_range(call, "mask", mask, 2**18 - 1) if reduce_mode else full
    if repeats * lanes > _MAX_LANES:
        raise UsageError(
            f"{call.name} is given {repeats} repeats of {lanes} lanes, and hcclsim takes "
            f"{_MAX_LANES} in all; check the mask and repeat_times"
        )
    if not (op := starter(call, _COST, Dense(dtype, repeats * ceil_div(lanes, full) * full))(call)):
        return 0
    if isinstance(src1_pattern, Pointer):
        numbers = np.arange(repeats)[:, None] * pattern_stride * DATA_BLOCK * 8 + np.arange(lanes)
        keeps, spoilt = load_bits(op, src1_pattern, numbers)
        if spoilt is not None:
            op.require_clean(Region(spoilt, spoilt), "steer a count")
    else:
        first, step = _PATTERNS.get(in_range(call, "src1_pattern", src1_pattern, 7, 1), (0, 1))
        keeps = np.broadcast_to(np.arange(lanes) % step == first, (repeats, lanes))
    # Hardware does not use the lanes that no repeat keeps, so they may lie beyond the buffer.
    is_used = np.asarray(keeps.any(0))
    if not is_used.any():
        return 0
    values, tags = Strided(dtype, is_used, repeats, Stride(block, repeat)).load(op, src0)
    keeps = keeps[:, is_used]
    kept = Lanes(values[keeps], None if tags is None else tags[keeps])
    Dense(dtype, kept.values.size).store(op, dst, kept)
    return kept.values.size
