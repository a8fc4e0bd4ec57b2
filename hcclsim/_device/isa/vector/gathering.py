"""Instructions that number lanes, or pack chosen ones together."""

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.dtypes import DATA_BLOCK, Array
from hcclsim._device.isa.vector.execution import (
    REPEAT_BYTES,
    Extent,
    Types,
    in_range,
    issue,
    locate,
    map_lanes,
    require_same_type,
    require_ub,
)
from hcclsim._device.isa.vector.operands import Dense, Lanes, Stride, Strided, load_bits
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Region

_INDEX_TYPES = Types("int16 int32 h f", "int8 int64")
_GATHERED_TYPES = Types("int16 uint16 int32 uint32 h bf f", "int8 uint8")
# The built-in patterns of GatherMask: each keeps one lane of every few.
_PATTERNS = {1: (0, 2), 2: (1, 2), 3: (0, 4), 4: (1, 4), 5: (2, 4), 6: (3, 4), 7: (0, 1)}


def create_index(call: Call, dst: Pointer, first: object, extent: Extent) -> None:
    """Number the lanes from `first`. A masked-off lane still uses up its number."""
    _INDEX_TYPES.require(call, dst.dtype)
    start = dtypes.scalar(first, dst.dtype, f"{call.name}'s first value").item()
    [target] = locate(call, extent, dst)
    numbers: Array
    if isinstance(target, Dense):
        numbers = np.arange(target.count)
    else:
        numbers = np.arange(target.repeats * target.active.size).reshape(-1, target.active.size)
        numbers = numbers[:, target.active]
    map_lanes(call, lambda: Lanes((start + numbers).astype(dst.dtype.numpy)), target, [])


def gather_mask(
    call: Call,
    dst: Pointer,
    src: Pointer,
    pattern: Pointer | int,
    count: int | None,
    repeats: int,
    stride: Stride,
    pattern_stride: int,
) -> int:
    """Pack the lanes whose bit is set, and count them. A repeat has `count` lanes, if given."""
    dtype = require_same_type(call, dst, src)
    require_ub(call, dst, src)
    _GATHERED_TYPES.require(call, dtype)
    full = REPEAT_BYTES // dtype.sizeof()
    lanes = full if count is None else count
    if not (op := issue(call, Dense(src, repeats * ceil_div(lanes, full) * full))):
        return 0
    if isinstance(pattern, Pointer):
        numbers = np.arange(repeats)[:, None] * pattern_stride * DATA_BLOCK * 8 + np.arange(lanes)
        keeps, spoilt = load_bits(op, pattern, numbers)
        if spoilt is not None:
            op.require_clean(Region(spoilt, spoilt), "steer a count")
    else:
        first, step = _PATTERNS.get(in_range(call, "src1_pattern", pattern, 7, 1), (0, 1))
        keeps = np.broadcast_to(np.arange(lanes) % step == first, (repeats, lanes))
    # Hardware does not use the lanes that no repeat keeps, so they may lie beyond the buffer.
    is_used = np.asarray(keeps.any(0))
    if not is_used.any():
        return 0
    values, tags = Strided(src, is_used, repeats, stride).load(op)
    keeps = keeps[:, is_used]
    kept = Lanes(values[keeps], None if tags is None else tags[keeps])
    Dense(dst, kept.values.size).store(op, kept)
    return kept.values.size
