"""Instructions whose result lanes depend on other lanes. Like `values`, all of it is pure."""

import numpy as np

from hcclsim._data.dtypes import Array, DataType, float16
from hcclsim._device.isa.numerics.arithmetic import (
    Arithmetic,
    bits_of,
    identity,
    reduce_pairwise,
    saturate,
)
from hcclsim._device.isa.numerics.control import IEEE, Control
from hcclsim._device.isa.register import values
from hcclsim._device.isa.register.values import UNSIGNED, VECTOR_BYTES
from hcclsim._device.memory.spaces import Region


def reduce_groups(
    operation: Arithmetic,
    source: DataType,
    target: DataType,
    group_bytes: int,
    control: Control,
    value: Region,
    mask: Region,
) -> Region:
    """One result for each group of lanes, packed at the front. The other lanes are 0."""
    width = source.sizeof()
    neutral = values.from_lanes(identity(operation, source).reshape(1))
    operand = values.select(mask, width, value, neutral)
    lanes = operand.typed(source).astype(target.numpy, copy=False)
    groups = values.grouped(lanes, group_bytes // width)
    results = reduce_pairwise(operation, target, groups, control)
    return values.padded(values.from_lanes(results, values.tags(operand, group_bytes)))


def extreme_and_index(
    operation: Arithmetic, dtype: DataType, control: Control, value: Region, mask: Region
) -> Region:
    """The maximum or minimum in lane 0, and the first lane that has it, as bits, in lane 1."""
    width, size = dtype.sizeof(), value.data.shape[-1]
    reduced = reduce_groups(operation, dtype, dtype, size, IEEE, value, mask)
    best, lanes = values.sliced(reduced, 0, width), value.typed(dtype)
    is_nan = lanes != lanes  # If any lane is NaN, so is the result, but perhaps with other bits.
    is_best = (bits_of(lanes) == bits_of(best.typed(dtype))) | is_nan
    index = (is_best & values.active(mask, width)).argmax(-1, keepdims=True)
    found = values.from_lanes(index.astype(UNSIGNED[width]), values.tags(best, width))
    if dtype is float16 and control.saturates_half:
        best = values.lanewise(lambda lane: saturate(lane, dtype), dtype.numpy, [best])
    return values.padded(values.joined(best, found))


def squeeze(width: int, value: Region, mask: Region) -> Region:
    """The active lanes move to the front."""
    flags = values.active(mask, width)
    order = np.argsort(~flags, axis=-1, kind="stable")
    result = values.shuffled(lambda lanes: _take(np.where(flags, lanes, 0), order), width, value)
    mask_poison = values.mask_tags(mask, width)
    if mask_poison is None:
        return result
    # Only the lanes that were taken before the first poisoned mask bit are certain.
    certain = (flags & (np.maximum.accumulate(mask_poison, -1) == 0)).sum(-1, keepdims=True)
    is_later = np.arange(flags.shape[-1]) >= certain
    return values.tainted(result, np.where(is_later, mask_poison.max(-1, keepdims=True), 0))


def unsqueeze(dtype: DataType, mask: Region) -> Region:
    """Each lane counts the active lanes below it."""
    flags, mask_poison = values.active(mask, dtype.sizeof()), values.mask_tags(mask, dtype.sizeof())
    if mask_poison is not None:
        mask_poison = np.roll(np.maximum.accumulate(mask_poison, -1), 1, -1)
        mask_poison[..., 0] = 0
    return values.from_lanes((flags.cumsum(-1) - flags).astype(dtype.numpy), mask_poison)


def permute(width: int, value: Region, index: Region) -> Region:
    """Lane i takes the lane that index[i] names, modulo the number of lanes."""
    order = index.data.view(UNSIGNED[width]).astype(np.intp) % (VECTOR_BYTES // width)
    result = values.shuffled(lambda lanes: _take(lanes, order), width, value)
    return values.tainted(result, values.tags(index, width))


def interleave(width: int, first: Region, second: Region) -> tuple[Region, Region]:
    both = values.shuffled(values.interleave, width, first, second)
    size = first.data.shape[-1]
    return values.sliced(both, 0, size), values.sliced(both, size)


def deinterleave(width: int, *parts: Region) -> tuple[Region, Region]:
    both = values.joined(*parts)
    return every(2, 0, width, both), every(2, 1, width, both)


def every(spacing: int, first: int, width: int, value: Region) -> Region:
    """The lanes `first`, `first + spacing` and so on, side by side."""
    return values.shuffled(lambda lanes: lanes[..., first::spacing], width, value)


def half_of(value: Region, is_high: bool) -> Region:
    """The high or the low 128 bytes of a register."""
    middle = VECTOR_BYTES // 2
    return (
        values.sliced(value, middle, VECTOR_BYTES) if is_high else values.sliced(value, 0, middle)
    )


def pack(width: int, to_high: bool, value: Region) -> Region:
    """The low half of each lane goes to one half of the result. The other half is 0."""
    low_halves = every(2, 0, width // 2, value)
    zeros = Region(np.zeros_like(low_halves.data))
    return values.joined(zeros, low_halves) if to_high else values.joined(low_halves, zeros)


def unpack(source: DataType, target: DataType, from_high: bool, value: Region) -> Region:
    """One half of the lanes, each widened."""
    return widen(source, target, half_of(value, from_high))


def widen(source: DataType, target: DataType, value: Region) -> Region:
    return values.lanewise(lambda lanes: lanes.astype(target.numpy), source.numpy, [value])


def histogram(counts: np.ufunc, first: int, totals: Region, value: Region, mask: Region) -> Region:
    """Add to each of 128 bins the active bytes for which `counts(byte, bin)` holds."""
    bins = np.arange(first, first + VECTOR_BYTES // 2)[:, None]
    hits = counts(value.data[..., None, :], bins) & values.active(mask, 1)[..., None, :]
    poison = values.tags(values.select(mask, 1, value), VECTOR_BYTES)
    found = values.from_lanes(hits.sum(-1, dtype=np.uint16), poison)
    return values.lanewise(np.add, UNSIGNED[2], [totals, found])


def _take(lanes: Array, order: Array) -> Array:
    lanes, order = np.broadcast_arrays(lanes, order)
    return np.take_along_axis(lanes, order, -1)
