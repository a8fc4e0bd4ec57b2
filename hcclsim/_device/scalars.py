"""Scalar reads and writes."""

from hcclsim._data.dtypes import Array
from hcclsim._data.enums import PipeID
from hcclsim._device import costs
from hcclsim._device.access import Region
from hcclsim._device.call import Call
from hcclsim._device.memory import Pointer
from hcclsim._device.queues import require_owner


def load_scalar(call: Call, pointer: Pointer) -> Array:
    require_owner(call, pointer)
    size = pointer.dtype.sizeof()
    op = call.issue(PipeID.PIPE_S, costs.cycles(call.core.chip, 1))
    value = op.read(pointer, size, align=size)
    op.require_clean(value, "reach scalar code")
    return value.typed(pointer.dtype)


def store_scalar(call: Call, pointer: Pointer, value: Array) -> None:
    require_owner(call, pointer)
    op = call.issue(PipeID.PIPE_S, costs.cycles(call.core.chip, 1))
    op.write(pointer, Region(value.view("u1")), align=value.itemsize)
