"""CumSum: running sums along the rows or the columns of a matrix."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.chips import on_950
from hcclsim._data.cpp_types import CppStruct, cpp_enum
from hcclsim._data.dtypes import Array
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import require_same_type
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.lanes import converted, rearranged
from hcclsim._device.library.high_level.operation import (
    Scratch,
    ScratchSize,
    Work,
    cost_of,
    high_level,
)
from hcclsim._device.library.high_level.parameters import LocalOrUnused, needed
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES, HALF_BYTES
from hcclsim._device.machine.call import Call

_TYPES = Types("f16 f32")
_COST = cost_of(4)
_TRANSPOSED_ROWS = 16


@cpp_enum()
class CumSumAlgorithm(IntEnum):
    """CumSumAlgorithm: the order of the additions. Only the 950 has a choice."""

    CUMSUM_ALGORITHM_LINEBYLINE = 0
    CUMSUM_ALGORITHM_SKLANSKY = 1


@dataclass(frozen=True)
class CumSumConfig:
    """CumSumConfig. Without one, CumSum sums along the last axis and does give the last row."""

    is_last_axis: bool = True
    is_reuse_source: bool = False
    output_last_row: bool = False
    algorithm: CumSumAlgorithm = CumSumAlgorithm.CUMSUM_ALGORITHM_LINEBYLINE

    _cpp = CppStruct(is_aggregate=True)


@dataclass
class CumSumInfo:
    """CumSumInfo: `outter` rows of `inner` elements."""

    outter: int = 0
    inner: int = 0

    _cpp = CppStruct(required=1)


_DEFAULT_CONFIG = CumSumConfig(output_last_row=True)


def cum_sum_scratch(rows: int, columns: int, size: int, is_last_axis: bool) -> ScratchSize:
    is_half = size == HALF_BYTES
    if not is_last_axis:  # Only halves need room, to be summed as floats.
        as_floats = rows * columns * FLOAT_BYTES if is_half else 0
        return ScratchSize.exactly(as_floats)
    # Rows are transposed there and back, and halves take one copy more.
    row_bytes = columns * size * (3 if is_half else 2)
    return ScratchSize(round_up(rows, _TRANSPOSED_ROWS) * row_bytes, _TRANSPOSED_ROWS * row_bytes)


def _sklansky(values: Array, axis: int) -> Array:
    """At each level, the upper half of every group gets the last sum of its lower half."""
    sums = values.swapaxes(0, axis).copy()
    places = np.arange(len(sums))
    for level in range((len(sums) - 1).bit_length()):
        upper = places[places >> level & 1 == 1]
        sums[upper] += sums[(upper >> level << level) - 1]
    return sums.swapaxes(0, axis)


@high_level(
    "CumSum",
    cpp=Cpp("typename T, const CumSumConfig& config = defaultCumSumConfig"),
    types=_TYPES,
    cost=_COST,
)
def cum_sum(
    call: Call,
    dst: Local,
    last_row: LocalOrUnused,
    src: Local,
    shared_tmp_buffer: Scratch,
    cum_sum_info: CumSumInfo,
    *,
    config: CumSumConfig = _DEFAULT_CONFIG,
) -> None:
    """Running sums, which are kept as floats. `last_row` gets a copy of the result's last row."""
    dtype = require_same_type(call, dst, src)
    _TYPES.require(call, dtype)
    rows, columns = cum_sum_info.outter, cum_sum_info.inner
    constraints, is_950 = Constraints(call), on_950(call.core.chip)
    constraints.require(
        rows > 0 and columns > 0, f"shape is {rows} by {columns}", "no axis may be empty"
    )
    constraints.require_whole_blocks("inner", columns, dtype)
    if constraints.are_broken:
        return
    work = Work(call, _COST, dtype, rows * columns)
    values, tags = converted(call, work.read(src, columns, rows, columns), dtype, dtypes.float32)
    axis = int(config.is_last_axis)
    is_tree = is_950 and config.algorithm is CumSumAlgorithm.CUMSUM_ALGORITHM_SKLANSKY
    with np.errstate(all="ignore"):
        sums = _sklansky(values, axis) if is_tree else np.cumsum(values, axis)
    tags = None if tags is None else np.maximum.accumulate(tags, axis)
    result = converted(call, Lanes(sums, tags), dtypes.float32, dtype)
    size = cum_sum_scratch(rows, columns, dtype.sizeof(), config.is_last_axis)
    if not is_950:
        work.use_scratch(shared_tmp_buffer, size)
    elif size.least:
        work.use_some_scratch(shared_tmp_buffer)
    work.write(dst, result)
    if config.output_last_row:
        last_row = needed(call, "lastRowTensor", last_row)
        require_same_type(call, dst, last_row)
        work.write(last_row, rearranged(result, lambda each: each[-1]))
