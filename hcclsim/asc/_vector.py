"""Vector instructions on local tensors."""

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.enums import PipeID
from hcclsim._data.usage import integer
from hcclsim._device import costs
from hcclsim._device.access import Region
from hcclsim._device.call import Call
from hcclsim.asc._tensors import LocalTensor, pointer_of


def duplicate(dst: LocalTensor, scalar: float, count: int) -> None:
    """Duplicate: fill the first `count` elements."""
    call = Call.begin("Duplicate")
    target = pointer_of(dst, "Duplicate's dst", LocalTensor)
    dtype = target.dtype
    call.require_chip(
        lambda chip: dtype.bits in (16, 32) or (chip._is_950 and dtype.bits >= 8),
        f"Duplicate of {dtype}",
    )
    value = dtypes.scalar(scalar, dtype, "Duplicate's scalar")
    data = np.repeat(value, integer(count, "Duplicate's count", 0)).view(np.uint8)
    op = call.issue(PipeID.PIPE_V, costs.vector(call.core.chip, data.size), in_order=True)
    op.write(target, Region(data))
