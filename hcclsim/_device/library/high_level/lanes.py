"""Steps on arrays of elements that keep each one's poison tag beside it."""

from collections.abc import Callable

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import Array, DataType
from hcclsim._device.isa.numerics.arithmetic import ADD, Arithmetic, reduce_pairwise, saturate
from hcclsim._device.isa.numerics.control import IEEE, Control, ControlRegister
from hcclsim._device.isa.numerics.conversion import Rounding, convert
from hcclsim._device.isa.vector.operands import Lanes, poison_tag, spread_tags
from hcclsim._device.library.high_level.operation import Work
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.poison import POISON_BYTE
from hcclsim._device.memory.spaces import merged_tags


def control_of(call: Call) -> Control:
    return call.core.extension(ControlRegister).value


def rearranged(lanes: Lanes, move: Callable[[Array], Array]) -> Lanes:
    """Apply `move` to values and tags alike. It may only pick, repeat, reorder or add zeros."""
    return Lanes(move(lanes.values), None if lanes.tags is None else move(lanes.tags))


def reshaped(lanes: Lanes, *shape: int) -> Lanes:
    return rearranged(lanes, lambda each: each.reshape(shape))


def computed(values: Array, *sources: Lanes) -> Lanes:
    """Give each of `values` the poison of the lanes of `sources` that broadcast to its place."""
    return spread_tags(values, merged_tags(each.tags for each in sources))


def applied(call: Call, operation: Arithmetic, dtype: DataType, *operands: Lanes) -> Lanes:
    control = control_of(call)
    values = operation(dtype, *(each.values for each in operands), control=control)
    return computed(values, *operands)


def reduced(
    lanes: Lanes, dtype: DataType, operation: Arithmetic = ADD, control: Control = IEEE
) -> Lanes:
    """Reduce the last axis away, as a tree of adjacent pairs."""
    values = reduce_pairwise(operation, dtype, lanes.values, control)
    return Lanes(values.copy(), None if lanes.tags is None else lanes.tags.max(-1))


def converted(
    call: Call,
    lanes: Lanes,
    source: DataType,
    target: DataType,
    rounding: Rounding = Rounding.NEAREST_EVEN,
) -> Lanes:
    """As Cast would convert them."""
    if source is target:
        return lanes
    if target is dtypes.float32 and source in (dtypes.float16, dtypes.bfloat16, dtypes.int32):
        return Lanes(lanes.values.astype(np.float32), lanes.tags)
    control = control_of(call)
    saturates, keeps_nan = control.saturates_conversion(target), control.keeps_nan(target)
    return Lanes(convert(lanes.values, source, target, rounding, saturates, keeps_nan), lanes.tags)


def rounded(call: Call, values: Array, dtype: DataType) -> Array:
    """To the nearest value of `dtype`. Halves saturate if the control register says so."""
    with np.errstate(all="ignore"):
        result = values.astype(dtype.numpy)
    saturates = dtype is dtypes.float16 and control_of(call).saturates_half
    return saturate(result, dtype) if saturates else result


def constant(value: float, dtype: DataType) -> Lanes:
    return Lanes(dtypes.scalar(value, dtype, "the scalar"))


def with_padding(work: Work, lanes: Lanes, is_padding: Array) -> Lanes:
    """The same lanes, with no meaningful value in those that `is_padding` marks."""
    if not is_padding.any():
        return lanes
    what = f"the padding in the result of {work.call.name}"
    tag = poison_tag(work.call, what, "use only the columns that it computes")
    filler = np.full(lanes.values.itemsize, POISON_BYTE, np.uint8).view(lanes.values.dtype)
    tags = np.zeros(lanes.values.shape, np.uint8) if lanes.tags is None else lanes.tags
    return Lanes(np.where(is_padding, filler, lanes.values), np.where(is_padding, tag, tags))


def gathered(work: Work, lanes: Lanes, origins: Array) -> Lanes:
    """The lanes with these indexes. A negative one stands for padding."""
    return with_padding(work, rearranged(lanes, lambda each: each[origins]), origins < 0)
