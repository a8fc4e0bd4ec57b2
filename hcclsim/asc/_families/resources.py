"""Buffer pools, synchronisation between cores, shapes and debugging."""

from hcclsim._device.isa.buffers import stack as _stack
from hcclsim._device.isa.buffers.pools import TBufPool
from hcclsim._device.isa.buffers.tpipe import _list_of
from hcclsim._device.isa.shape_info import (
    DataFormat,
    ShapeInfo,
    _shape_info_of_fields,
    get_shape_size,
)
from hcclsim._device.isa.tensors import _with_shape_info

__all__ = ["DataFormat", "ShapeInfo", "TBufPool", "get_shape_size"]
# C++ builds arguments with these, and finds them in hcclsim.asc.
__all__ += ["_list_of", "_shape_info_of_fields", "_with_shape_info"]
