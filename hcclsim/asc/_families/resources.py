"""Buffer pools, synchronisation between cores, shapes and debugging."""

from hcclsim._device.isa.buffers.pools import TBufPool
from hcclsim._device.isa.copy import gm_fills as _gm_fills
from hcclsim._device.isa.debugging import dumps as _dumps
from hcclsim._device.isa.debugging.console import printf
from hcclsim._device.isa.debugging.watchpoints import CheckLocalMemoryIAParam
from hcclsim._device.isa.shape_info import (
    DataFormat,
    ShapeInfo,
    _shape_info_of_fields,
    get_shape_size,
)
from hcclsim._device.isa.sync import block_flags as _block_flags
from hcclsim._device.isa.sync import block_order as _block_order
from hcclsim._device.isa.sync import builtins as _builtins
from hcclsim._device.isa.sync import cube_groups as _cube_groups
from hcclsim._device.isa.sync import tasks as _tasks
from hcclsim._device.isa.sync.barriers import SyncAllConfig
from hcclsim._device.isa.sync.group_barrier import GroupBarrier, PipeMode
from hcclsim._device.isa.tensor_lists import ListTensorDesc, TensorDesc
from hcclsim._device.isa.tensors import CacheMode, _with_shape_info

__all__ = [
    "CacheMode",
    "CheckLocalMemoryIAParam",
    "DataFormat",
    "GroupBarrier",
    "ListTensorDesc",
    "PipeMode",
    "ShapeInfo",
    "SyncAllConfig",
    "TBufPool",
    "TensorDesc",
    "get_shape_size",
    "printf",
]
# C++ builds arguments with these, and finds them in hcclsim.asc.
__all__ += ["_shape_info_of_fields", "_with_shape_info"]
