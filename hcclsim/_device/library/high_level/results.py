"""The results of the activations, mathematics and SoftMax: their rounding, and their place."""

import numpy as np

from hcclsim._data.dtypes import Array, DataType, float16
from hcclsim._device.isa.numerics.arithmetic import saturate
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, span
from hcclsim._rules.movement import OPERANDS_OVERLAP


def rounded(call: Call, values: Array, dtype: DataType) -> Array:
    """To the nearest value of `dtype`. Halves saturate if the control register says so."""
    with np.errstate(all="ignore"):
        result = values.astype(dtype.numpy)
    saturates = dtype is float16 and call.core.extension(ControlRegister).value.saturates_half
    return saturate(result, dtype) if saturates else result


def require_same_or_apart(call: Call, dst: Pointer, src: Pointer, count: int) -> bool:
    """Whether two operands of `count` elements are the same. No call takes any other overlap."""
    if dst.offset == src.offset and dst.dtype.bits == src.dtype.bits:
        return True
    start = max(dst.offset, src.offset)
    end = min(each.offset + count * each.dtype.sizeof() for each in (dst, src))
    if start < end:
        call.report(
            OPERANDS_OVERLAP,
            f"{call.name}'s destination overlaps a source in part, within "
            f"{span(dst.memory, start, end)}",
            hint="give the destination a buffer of its own",
        )
    return False
