"""The compare register: 128 bits that Compare or SetCmpMask writes, and Select reads."""

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import on_a2_a3
from hcclsim._data.dtypes import Array, DataType
from hcclsim._device.isa.table.rows import ascendc, c_api
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import AUTO_SYNC, NO_AUTO_SYNC, require_ub, starter
from hcclsim._device.isa.vector.operands import Dense, Lanes, load_bits, poison_tag, store_bits
from hcclsim._device.isa.vector.pointers import UbPointer
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Pointer
from hcclsim._device.timing.costs import VectorCost

_BITS, _BYTES = 128, 16
_COST = VectorCost()


class CompareRegister(Extension[Core]):
    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self._bits, self._tags = np.zeros(_BITS, bool), np.zeros(_BITS, np.uint8)
        self._is_known = np.zeros(_BITS, bool)

    def forget(self) -> None:
        self._is_known[:] = False

    def write(self, numbers: Array, lanes: Lanes) -> None:
        self._bits[numbers], self._is_known[numbers] = lanes.values, True
        self._tags[numbers] = 0 if lanes.tags is None else lanes.tags

    def read(self, call: Call, numbers: Array) -> Lanes:
        tags = self._tags[numbers]
        if not (is_known := self._is_known[numbers]).all():
            what = "bits of the compare register that were never set, or that a Select overwrote"
            hint = "call set_cmp_mask, or compare into the register, just before"
            tags = np.where(is_known, tags, poison_tag(call, what, hint))
        return Lanes(self._bits[numbers], tags if tags.any() else None)

    def first_element(self, call: Call, dtype: DataType) -> Lanes:
        """The low bits as one element, which is how Select takes a scalar or an address."""
        bits, tags = self.read(call, np.arange(dtype.bits))
        value = np.packbits(bits, bitorder="little").view(dtype.numpy)
        return Lanes(value, None if tags is None else tags.max(keepdims=True))


def _start(call: Call, pointer: Pointer, auto_sync: bool) -> Operation:
    require_ub(call, pointer)
    op = starter(call, _COST, Dense(dtypes.uint8, _BYTES), auto_sync)(call)
    assert op
    return op


@c_api("asc_set_cmp_mask", NO_AUTO_SYNC, kinds={"src": UbPointer}, chips=on_a2_a3, vector_only=True)
@ascendc("SetCmpMask", "set_cmp_mask", AUTO_SYNC, cost=_COST)
def set_cmp_mask(auto_sync: bool, call: Call, src: Local) -> None:
    """Load the compare register from 16 bytes, for a Select that is given no sel_mask or src1."""
    numbers = np.arange(_BITS)
    bits = load_bits(_start(call, src, auto_sync), src, numbers, align=_BYTES)
    call.core.extension(CompareRegister).write(numbers, bits)


@c_api("asc_get_cmp_mask", NO_AUTO_SYNC, kinds={"dst": UbPointer}, chips=on_a2_a3, vector_only=True)
@ascendc("GetCmpMask", "get_cmp_mask", AUTO_SYNC, cost=_COST)
def get_cmp_mask(auto_sync: bool, call: Call, dst: Local) -> None:
    """Store the 16 bytes of the compare register."""
    bits = call.core.extension(CompareRegister).read(call, np.arange(_BITS))
    store_bits(_start(call, dst, auto_sync), dst, bits, align=_BYTES)
