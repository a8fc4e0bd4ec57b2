"""Core identity, UB addresses and atomic modes."""

from functools import partial

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import TPosition
from hcclsim._data.usage import integer
from hcclsim._device.isa.buffers.local_memory import own_ub
from hcclsim._device.isa.copy.atomics import Atomics
from hcclsim._device.isa.register.function import SpecialRegisters
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim.asc._tensors import LocalTensor
from hcclsim.reg._core_api.overloads import Overloads

OVERLOADS = Overloads()

_ATOMIC_OPERATORS = {"add": "sum", "max": "max", "min": "min"}
_ATOMIC_TYPES = {
    "int8": dtypes.int8,
    "int16": dtypes.int16,
    "int": dtypes.int32,  # the older name of int32
    "int32": dtypes.int32,
    "float16": dtypes.float16,
    "bfloat": dtypes.bfloat16,
    "float": dtypes.float32,
}

# Unlike GetBlockIdx, the index is the block's, on both of its vector cores.
OVERLOADS.add("asc_get_block_idx", "", lambda call: call.core.block)
OVERLOADS.add("asc_get_block_num", "", lambda call: call.core.kernel_run.blocks)
OVERLOADS.add("asc_get_sub_block_id", "", lambda call: call.core.sub_block)
OVERLOADS.add(
    "asc_get_sub_block_num", "", lambda call: call.core.kernel_run.cores_per_block(call.core.kind)
)


@OVERLOADS.define("asc_get_phy_buf_addr")
def _bytes_at(call: Call, offset: int) -> LocalTensor:
    return _elements_at(call, offset, dtypes.uint8)


@OVERLOADS.define("asc_get_phy_buf_addr")
def _elements_at(call: Call, offset: int, dtype: DataType) -> LocalTensor:
    """The type stands for the cast that C puts around the call."""
    memory = own_ub(call.core)
    start = integer(offset, f"{call.name}'s offset", 0, memory.data.size)
    pointer = Pointer(memory, start, dtypes.data_type(dtype, f"{call.name}'s type"))
    return LocalTensor._in(pointer, TPosition.VECCALC)


def reset_vector_mask(call: Call) -> None:
    call.core.extension(SpecialRegisters).vector_mask = SpecialRegisters.vector_mask


@OVERLOADS.define("asc_init")
def _init(call: Call) -> None:
    reset_vector_mask(call)
    _end_atomic_mode(call)


@OVERLOADS.define("asc_set_atomic_none", "asc_disable_dma_atomic")
def _end_atomic_mode(call: Call) -> None:
    call.core.extension(Atomics).disable()


def _set_atomic_mode(operator: str, dtype: DataType, call: Call) -> None:
    call.core.extension(Atomics).enable(call, operator, dtype)


for _name, _operator in _ATOMIC_OPERATORS.items():
    for _suffix, _dtype in _ATOMIC_TYPES.items():
        _body = partial(_set_atomic_mode, _operator, _dtype)
        OVERLOADS.add(f"asc_set_atomic_{_name}_{_suffix}", "", _body)
