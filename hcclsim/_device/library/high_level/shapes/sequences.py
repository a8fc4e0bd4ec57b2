"""Arange and PhiloxRandom, which write a sequence and read nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.chips import on_950
from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.dtypes import DATA_BLOCK, Array, DataType
from hcclsim._data.enums import PipeID
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import require_room
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.operation import Work, cost_of, high_level
from hcclsim._device.library.high_level.parameters import array_kind
from hcclsim._device.machine.call import Call
from hcclsim._device.timing.costs import REPEAT_BYTES
from hcclsim._engine.history import WRITE

_ARANGE_TYPES = Types("i16 f16 i32 f32", "i64")
_ARANGE_COST = cost_of(1)
_RANDOM_TYPES = Types("i32 u32 f32")
_RANDOM_COST = cost_of(20)
_PHILOX_MULTIPLIERS = 0xD2511F53, 0xCD9E8D57
_PHILOX_KEY_STEPS = 0x9E3779B9, 0xBB67AE85
_WORD = 2**32 - 1
_WORDS_PER_COUNT = 4


def _continued(start: Array, step: float, times: int) -> Array:
    """`times` runs like `start`, each made by adding `step` to the one before, with rounding."""
    runs = np.full((times, start.size), step, start.dtype)
    runs[0] = start
    return np.add.accumulate(runs, dtype=start.dtype).ravel()


def _progression(first: Array, diff: Array, dtype: DataType, count: int, is_950: bool) -> Array:
    """Floats drift as the library's do, which builds each repeat from the one before."""
    if not dtype.is_float:
        exact: Array = first + diff * np.arange(count).astype(dtype.numpy)
        return exact
    block, repeat, step = DATA_BLOCK // dtype.sizeof(), REPEAT_BYTES // dtype.sizeof(), diff.item()
    if is_950:
        start = np.arange(repeat).astype(dtype.numpy) * diff + first
    else:
        by_scalar = (first + diff * np.arange(block, dtype=np.float32)).astype(dtype.numpy)
        start = _continued(by_scalar, step * block, repeat // block)
    return _continued(start, step * repeat, ceil_div(count, repeat))[:count]


_arange = partial(high_level, types=_ARANGE_TYPES, cost=_ARANGE_COST)


@_arange("ArithProgression", "arith_progression")
@_arange("Arange")
def arange(call: Call, dst: Local, first_value: float, diff_value: float, count: int) -> None:
    """`count` elements that start at `first_value`, and grow by `diff_value`."""
    dtype, core = dst.dtype, call.core
    _ARANGE_TYPES.require(call, dtype)
    first = dtypes.scalar(first_value, dtype, f"{call.name}'s firstValue")
    diff = dtypes.scalar(diff_value, dtype, f"{call.name}'s diffValue")
    constraints = Constraints(call)
    constraints.advise(count > 0, f"count is {count}", "it must be at least 1")
    constraints.advise(not diff < 0, f"diffValue is {diff_value}", "it may not be negative")
    if count <= 0:
        return
    block, is_950 = DATA_BLOCK // dtype.sizeof(), on_950(core.chip)
    if count > block and not is_950:
        count = round_up(count, block)
    require_room(call, WRITE, dst, count * dtype.sizeof())
    work = Work(call, _ARANGE_COST, dtype, count)
    with np.errstate(all="ignore"):
        work.write(dst, Lanes(_progression(first, diff, dtype, count, is_950)))
    if count <= block and not is_950:
        # The scalar unit writes so short a sequence, and may then read it without a flag.
        core.scalar.join(call.ready(PipeID.PIPE_V).sync_point(), call)


@dataclass
class PhiloxRandomParams:
    """PhiloxRandomParams: `row` runs of `column` numbers, `stride` apart in the random stream."""

    stride: int = 0
    row: int = 0
    column: int = 0

    _cpp = CppStruct(is_aggregate=True)


def _philox(key: Sequence[int], counter: Sequence[int], steps: Array, rounds: int) -> Array:
    """Philox 4x32: four words for each of the counts that lie `steps` after `counter`."""
    words: list[Array] = []
    carry: Array = steps.astype(np.uint64)
    for each in counter:
        total = carry + np.uint64(each)
        words.append(total & _WORD)
        carry = total >> 32
    for _ in range(rounds):
        first, second = words[0] * _PHILOX_MULTIPLIERS[0], words[2] * _PHILOX_MULTIPLIERS[1]
        words = [
            (second >> 32) ^ words[1] ^ key[0],
            second & _WORD,
            (first >> 32) ^ words[3] ^ key[1],
            first & _WORD,
        ]
        key = [(each + step) & _WORD for each, step in zip(key, _PHILOX_KEY_STEPS, strict=True)]
    return np.stack(words, -1).astype(np.uint32).ravel()


_random = partial(
    high_level,
    "PhiloxRandom",
    "philox_random",
    chips=on_950,
    cpp=Cpp("uint16_t rounds = 7, typename T"),
    types=_RANDOM_TYPES,
    cost=_RANDOM_COST,
)


@_random(kinds={"extent": PhiloxRandomParams})
@_random(kinds={"extent": int})
def philox_random(
    call: Call,
    dst: Local,
    philox_key: Annotated[Sequence[int], array_kind("2")],
    philox_counter: Annotated[Sequence[int], array_kind("4")],
    extent: int | PhiloxRandomParams,
    *,
    rounds: int = 7,
) -> None:
    """Uniform random numbers: any bits for integers, and from 0 to below 1 for floats."""
    _RANDOM_TYPES.require(call, dst.dtype)
    if (len(philox_key), len(philox_counter)) != (2, 4) or rounds not in (7, 10):
        raise UsageError("PhiloxRandom takes a key of 2 words, a counter of 4, and 7 or 10 rounds")
    constraints = Constraints(call)
    if isinstance(extent, PhiloxRandomParams):
        stride, rows, columns = extent.stride, extent.row, extent.column
        constraints.require(
            rows > 0 and 0 < columns <= stride and not (columns % 4 or stride % 4),
            f"params are {rows} rows of {columns} columns, with a stride of {stride}",
            "column and stride are multiples of 4, stride is at least column, and none is 0",
        )
    else:
        stride, rows, columns = 0, 1, extent
        constraints.require(0 <= columns < 2**16, f"count is {columns}", "it has 16 bits")
    if constraints.are_broken or not columns:
        return
    count = rows * columns
    require_room(call, WRITE, dst, count * dst.dtype.sizeof())
    row_starts = np.arange(rows)[:, None] * (stride // _WORDS_PER_COUNT)
    steps = row_starts + np.arange(ceil_div(columns, _WORDS_PER_COUNT))
    bits = _philox(philox_key, philox_counter, steps, rounds)[:count]
    if dst.dtype.is_float:  # The low 23 bits become the fraction of a number from 1 to 2.
        bits = (bits & 0x7FFFFF | 0x3F800000).view(np.float32) - 1
    Work(call, _RANDOM_COST, dst.dtype, count).write(dst, Lanes(bits.view(dst.dtype.numpy)))
