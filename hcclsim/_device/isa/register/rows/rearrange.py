"""Instructions that fill, move or reduce lanes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._device.isa.numerics.arithmetic import ADD, MAX, MIN, Arithmetic, specialise
from hcclsim._device.isa.register import across, rates, values
from hcclsim._device.isa.register.forms import Family, Forms, computed, define, for_types, merging
from hcclsim._device.isa.register.function import SpecialRegisters, VectorStep
from hcclsim._device.isa.register.lane_types import (
    FLOATS,
    FP8,
    INTEGERS,
    NUMBER_LANES,
    NUMBERS,
    SIGNED_OF,
    UNSIGNED_OF,
    UP_TO_B32,
)
from hcclsim._device.isa.register.parameters import MASK, NUMBER, source
from hcclsim._device.isa.register.rates import Rates, cycles
from hcclsim._device.isa.register.registers import scalar
from hcclsim._device.isa.register.traces import BatchMode
from hcclsim._device.isa.register.values import VECTOR_BYTES
from hcclsim._device.isa.table.types import types
from hcclsim._device.memory.spaces import Region

_REDUCIBLE = types("i16 u16 i32 u32 f16 f32")


def select(dtype: DataType) -> Forms:
    def compute(step: VectorStep, a: Region, b: Region, mask: Region) -> Region:
        return values.select(mask, dtype.sizeof(), a, b)

    return computed([dtype], [dtype, dtype, MASK], compute)


def masked_copy(dtype: DataType) -> Forms:
    def compute(step: VectorStep, dst: Region, src: Region, mask: Region) -> Region:
        return values.select(mask, dtype.sizeof(), src, dst)

    return computed([dtype], [dtype, MASK], compute, reads_dst=True)


def duplicate(dtype: DataType, from_last: bool = False) -> Forms:
    def compute(step: VectorStep, value: Region, mask: Region) -> Region:
        width, size = dtype.sizeof(), value.data.shape[-1]
        lane = values.sliced(value, size - width) if from_last else values.sliced(value, 0, width)
        return values.select(mask, width, values.repeated(lane, size))

    return computed([dtype], [dtype, MASK], compute)


def duplicate_scalar(dtype: DataType, size: int = VECTOR_BYTES) -> Forms:
    def compute(step: VectorStep, number: float, mask: Region | None = None) -> Region:
        filled = values.repeated(scalar(step, number, dtype), size)
        return filled if mask is None else values.select(mask, dtype.sizeof(), filled)

    yield from computed([dtype], [NUMBER], compute, returns=False)
    yield from computed([dtype], [NUMBER, MASK], compute, returns=False)


def _merged(dtype: DataType, family: Family, *row: Any) -> Forms:
    """Only the overload that has a destination and a mask can merge."""
    return (merging(each) for each in family(dtype, *row) if len(each.parameters) == 3)


def arange(dtype: DataType, direction: int, size: int = VECTOR_BYTES) -> Forms:
    def compute(step: VectorStep, start: float) -> Region:
        steps = np.arange(size // dtype.sizeof())[::direction].astype(dtype.numpy)
        # Integers wrap, whatever the control register says.
        add = specialise(ADD, dtype, step.function.control) if dtype.is_float else np.add
        return values.from_lanes(add(scalar(step, start, dtype).typed(dtype), steps))

    return computed([dtype], [NUMBER], compute, returns=False)


def reduce(dtype: DataType, operation: Arithmetic, group_bytes: int | None) -> Forms:
    """A group is a pair of lanes unless its size is given. Sums of 16-bit integers widen."""
    target = _widened(dtype) if operation is ADD and dtype in types("i16 u16") else dtype
    size = group_bytes or 2 * dtype.sizeof()

    def compute(step: VectorStep, value: Region, mask: Region) -> Region:
        control = step.function.control
        return across.reduce_groups(operation, dtype, target, size, control, value, mask)

    return computed([target], [dtype, MASK], compute)


def extreme(dtype: DataType, operation: Arithmetic) -> Forms:
    def compute(step: VectorStep, value: Region, mask: Region) -> Region:
        return across.extreme_and_index(operation, dtype, step.function.control, value, mask)

    return computed([dtype], [dtype, MASK], compute)


def interleave(dtype: DataType, move: Callable[..., Any]) -> Forms:
    return _pure([dtype] * 2, [dtype] * 2, move, dtype.sizeof())


def permute(dtype: DataType) -> Forms:
    index = source(UNSIGNED_OF[dtype.sizeof()], "index")
    return _pure([dtype], [dtype, index], across.permute, dtype.sizeof())


def pack(dtype: DataType, to_high: bool) -> Forms:
    return _pure([UNSIGNED_OF[dtype.sizeof() // 2]], [dtype], across.pack, dtype.sizeof(), to_high)


def unpack(dtype: DataType, from_high: bool) -> Forms:
    return _pure([_widened(dtype)], [dtype], across.unpack, dtype, _widened(dtype), from_high)


def low_words(dtype: DataType) -> Forms:
    """Pack, of a pair of registers, fills the whole result."""
    return _pure([dtypes.uint32], [dtype], across.every, 2, 0, 4)


def widen(dtype: DataType) -> Forms:
    """UnPack, into a pair of registers, takes all the lanes."""
    return _pure([_widened(dtype)], [dtype], across.widen, dtype, _widened(dtype))


def squeeze(dtype: DataType, counts: bool) -> Forms:
    width = dtype.sizeof()

    def compute(step: VectorStep, value: Region, mask: Region) -> Region:
        if counts:
            function = step.function
            function.port.require_clean(step, across.every(width, 0, 1, mask), "steer a count")
            function.last_squeeze = int(values.active(mask, width).sum()) * width
            step.core.extension(SpecialRegisters).squeezed_bytes += function.last_squeeze
        return across.squeeze(width, value, mask)

    return computed(
        [dtype],
        [dtype, MASK],
        compute,
        batch_mode=BatchMode.NEVER if counts else BatchMode.PURE,
    )


def unsqueeze(dtype: DataType) -> Forms:
    return _pure([dtype], [MASK], across.unsqueeze, dtype, returns=False)


def histogram(counts: np.ufunc, first: int) -> Forms:
    inputs = dtypes.uint8, MASK
    return _pure([dtypes.uint16], inputs, across.histogram, counts, first, reads_dst=True)


def _pure(
    outputs: Sequence[Any], inputs: Sequence[Any], function: Any, *fixed: Any, **options: Any
) -> Forms:
    """The overloads of `function`, which needs no step, with `fixed` as its first arguments."""
    return computed(outputs, inputs, lambda step, *given: function(*fixed, *given), **options)


def _widened(dtype: DataType) -> DataType:
    return (SIGNED_OF if dtype in SIGNED_OF.values() else UNSIGNED_OF)[2 * dtype.sizeof()]


def _rows(lane_types: Sequence[DataType], cost: Rates, *rows: tuple[Any, ...]) -> None:
    """Each row has its names, its summary, its family and that family's arguments."""
    for names, summary, *family in rows:
        c_names = " ".join(f"asc_{name}" for name in names.split())
        define(c_names, f"{summary}.", for_types, lane_types, *family, rates=cost)


_MOVABLE = NUMBERS + FP8
_rows(
    _MOVABLE,
    cycles(1, f"{NUMBER_LANES} hif8 e4m3 e5m2"),
    ("select", "a in the active lanes, and b in the rest", select),
)
_rows(
    NUMBERS,
    rates.ON_NUMBERS,
    ("copy", "a in the active lanes; the rest keep their value", masked_copy),
)
_rows(
    _MOVABLE,
    rates.ON_NUMBERS,
    ("duplicate", "lane 0 of a, in each active lane", duplicate),
    ("duplicate_scalar", "a scalar, in each active lane", duplicate_scalar),
)
_rows(
    _MOVABLE,
    rates.INFERRED,
    ("duplicate_highest", "the last lane of a, in each active lane", duplicate, True),
    ("duplicate_merge", "asc_duplicate; the rest keep their value", _merged, duplicate),
    ("duplicate_highest_merge", "asc_duplicate_highest, merging", _merged, duplicate, True),
    ("duplicate_scalar_merge", "asc_duplicate_scalar, merging", _merged, duplicate_scalar),
)
_rows(
    types("i8 i16 i32 f16 f32"),
    rates.PRODUCTS,
    ("arange", "scalar + i in lane i", arange, 1),
    ("arange_descend", "the lanes of asc_arange, in reverse", arange, -1),
)
_rows(
    _REDUCIBLE,
    rates.SUM_REDUCTIONS,
    ("reduce_sum", "the sum, in lane 0", reduce, ADD, VECTOR_BYTES),
    ("reduce_sum_datablock", "block k's sum, in lane k", reduce, ADD, DATA_BLOCK),
)
_rows(
    _REDUCIBLE,
    rates.ON_NUMBERS,
    ("reduce_max", "the maximum in lane 0, and its index in lane 1", extreme, MAX),
    ("reduce_min", "the minimum in lane 0, and its index in lane 1", extreme, MIN),
    ("reduce_max_datablock", "block k's maximum, in lane k", reduce, MAX, DATA_BLOCK),
    ("reduce_min_datablock", "block k's minimum, in lane k", reduce, MIN, DATA_BLOCK),
)
_rows(
    FLOATS, rates.ON_FLOATS, ("pair_reduce_sum", "a[2i] + a[2i + 1], in lane i", reduce, ADD, None)
)
_rows(
    UP_TO_B32,
    rates.ON_NUMBERS,
    ("intlv", "a0 b0 a1 b1 ..., in two registers", interleave, across.interleave),
    ("deintlv", "the even and the odd lanes of a, then b", interleave, across.deinterleave),
)
_rows(
    _MOVABLE,
    rates.PERMUTATIONS,
    ("gather", "lane index[i] of a register, in lane i", permute),
)
_rows(
    types("i16 u16 i32 u32"),
    rates.ON_NUMBERS,
    ("pack pack_to_low", "each lane's low half, into the low half", pack, False),
    ("pack_v2 pack_to_high", "each lane's low half, into the high half", pack, True),
)
_rows(
    types("i8 u8 i16 u16"),
    rates.ON_NUMBERS,
    ("unpack_lower", "the low half of the lanes, widened", unpack, False),
    ("unpack_upper", "the high half of the lanes, widened", unpack, True),
)
_rows(
    _MOVABLE,
    rates.SQUEEZES,
    ("squeeze", "the active lanes, moved to the front", squeeze, False),
    ("squeeze_with_status squeeze_v2", "asc_squeeze, counting bytes", squeeze, True),
)
_rows(
    INTEGERS,
    rates.UNSQUEEZES,
    ("unsqueeze", "the number of active lanes below each lane", unsqueeze),
)

for _kind, _relation, _counts in (
    ("frequency", "equal to", np.equal),
    ("cumulative", "not above", np.less_equal),
):
    for _half in (0, 1):
        define(
            f"asc_{_kind}_histogram_bin{_half}",
            f"add to lane n the number of active bytes {_relation} {128 * _half} + n.",
            histogram,
            _counts,
            128 * _half,
            rates=rates.HISTOGRAMS,
        )
