"""The table through which a kernel gets a list of tensors, and ListTensorDesc, which reads it.

It is made of 64-bit words: the byte offset of the addresses, each tensor's shape, and then each
tensor's address. A shape starts with its number of axes in the low half of a word. The high half
holds the tensor's index, or for the first tensor the length of the list. tensor_lists.h reads the
same table in C++.
"""

import math
from collections.abc import Sequence

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import Array, DataType, data_type
from hcclsim._data.usage import UsageError, instance, integer
from hcclsim._device.isa.copy.scalars import load_scalar
from hcclsim._device.isa.table.rows import method
from hcclsim._device.isa.tensors import GlobalAddress, GlobalTensor, address_of
from hcclsim._device.machine.call import Call

_NO_AXES = (0xFFFFFFFF,)  # A scalar's shape still takes one word.
_WORD_BYTES, _LOW_HALF = 8, 0xFFFFFFFF


def new_table(shapes: Sequence[tuple[int, ...]]) -> Array:
    """The table for tensors of these shapes. `fill_addresses` sets its last words."""
    words = []
    for index, shape in enumerate(shapes):
        high_half = len(shapes) if index == 0 else index
        words += [high_half << 32 | len(shape), *(shape or _NO_AXES)]
    offset_of_addresses, addresses = _WORD_BYTES * (1 + len(words)), [0] * len(shapes)
    return np.array([offset_of_addresses, *words, *addresses], np.uint64)


def fill_addresses(table: Array, addresses: Sequence[int]) -> None:
    table[len(table) - len(addresses) :] = addresses


class TensorDesc:
    """TensorDesc<T>: one tensor of a list, which ListTensorDesc's `get_desc` fills in."""

    def __init__(self, dtype: DataType) -> None:
        self._dtype = data_type(dtype, "TensorDesc's type")
        self._index, self._shape = 0, list[int]()
        self._data: GlobalAddress | None = None

    def get_dim(self) -> int:
        """GetDim: the number of axes."""
        return len(self._shape)

    def get_index(self) -> int:
        """GetIndex: its place in the list."""
        return self._index

    def get_shape(self, offset: int) -> int:
        """GetShape: the size of one axis."""
        return self._shape[integer(offset, "GetShape's axis", 0, len(self._shape) - 1)]

    def get_data_ptr(self) -> GlobalAddress:
        """GetDataPtr: the address of its data."""
        if self._data is None:
            raise UsageError("this TensorDesc is empty; give it to get_desc first")
        return self._data

    def get_data_obj(self) -> GlobalTensor:
        """GetDataObj: its data as a GlobalTensor."""
        tensor = GlobalTensor()
        tensor.set_global_buffer(self.get_data_ptr(), math.prod(self._shape))
        return tensor


class ListTensorDesc:
    """ListTensorDesc: it reads the argument for which the host gave a list of arrays."""

    def __init__(self, data: GlobalAddress | GlobalTensor) -> None:
        call, table = Call.begin("ListTensorDesc"), address_of(data, "ListTensorDesc's data")
        if table is None:
            raise UsageError("ListTensorDesc's data is a null pointer")
        self._table = table.cast(dtypes.uint64)
        self._addresses_at = self._word(call, 0) // _WORD_BYTES
        if not 1 < self._addresses_at < table.room // _WORD_BYTES:
            raise UsageError(f"{table.memory.name} is no list of tensors; pass a list of arrays")
        self._shapes_at, at = [], 1
        while at < self._addresses_at:
            self._shapes_at.append(at)
            at += 1 + max(self._word(call, at) & _LOW_HALF, 1)

    def _word(self, call: Call, index: int) -> int:
        return int(load_scalar(call, self._table.advance(index)).item())

    @method("ListTensorDesc::GetSize")
    def get_size(self, call: Call) -> int:
        """The number of tensors."""
        return len(self._shapes_at)

    @method("ListTensorDesc::GetDataPtr")
    def get_data_ptr(self, call: Call, index: int, dtype: DataType) -> GlobalAddress:
        """The address of one tensor."""
        return self._address(call, index, dtype)

    @method("ListTensorDesc::GetDesc")
    def get_desc(self, call: Call, desc: TensorDesc, index: int) -> None:
        """Fill in the address and shape of one tensor."""
        instance(desc, TensorDesc, "GetDesc's desc")
        desc._data, desc._index = self._address(call, index, desc._dtype), index
        at = self._shapes_at[index]
        axes = self._word(call, at) & _LOW_HALF
        desc._shape = [self._word(call, at + 1 + axis) for axis in range(axes)]

    def _address(self, call: Call, index: int, dtype: DataType) -> GlobalAddress:
        integer(index, f"{call.name}'s index", 0, len(self._shapes_at) - 1)
        pointer = call.core.kernel_run.gm.resolve(self._word(call, self._addresses_at + index))
        if pointer is None:
            raise UsageError(f"tensor {index} of the list has an address that is not in GM")
        return GlobalAddress(pointer.cast(dtype))
