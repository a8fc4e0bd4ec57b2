"""What one core's raw pointers point to: GM, windows, UB, or its own copy of a tiling."""

import ctypes
from collections.abc import Sequence

from hcclsim._comm.windows.directory import Windows
from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._data.hccl import Mc2InitTiling
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.structs import KernelCopy, Struct
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.buffers.local_memory import own_ub, place, require_room
from hcclsim._device.isa.tensors import GlobalAddress
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.memory.spaces import Buffer, Memory, Pointer
from hcclsim._device.memory.storage import Storage
from hcclsim._engine.tuples import new_tuple

_REGION_BITS = 32
_UB_MARGIN = 1 << 31  # A pointer up to this far outside UB still counts as a UB pointer.


class Addresses:
    def __init__(self, core: Core, windows: Windows, tilings: Sequence[bytes]) -> None:
        self._core, self._windows, self._tilings = core, windows, tilings
        self._locals: dict[Memory, int] = {}  # the host address of each local memory
        self._buffers: dict[tuple[Memory, int], Buffer] = {}  # buffers whose address was taken
        self._recent: dict[int, Memory] = {}  # the allocation or window in each region
        self._arrays: dict[tuple[int, int], int] = {}
        self._arrays_end = 0
        self._originals: dict[bytes, KernelCopy] = {}
        # Each copy of a tiling on the stack has its addresses, the tiling, and its offset in that.
        self._copies: list[tuple[range, bytes, int]] = []

    def of_local(self, pointer: Pointer) -> int:
        memory, buffer = pointer.memory, pointer.buffer
        if memory not in self._locals:
            memory.initialise(memory.data.size)
            self._locals[memory] = memory.data.ctypes.data
        if buffer:
            self._buffers.pop((memory, buffer.start), None)
            self._buffers[memory, buffer.start] = buffer
        return self._locals[memory] + pointer.offset

    def ub_array(self, call: Call, number: int, size: int) -> int:
        """Each array declaration keeps its address for the whole kernel. The first is at 0."""
        key = number, size  # instances of a template share the number
        if key not in self._arrays:
            ub, start = own_ub(self._core), self._arrays_end
            self._arrays_end += round_up(size, DATA_BLOCK)
            require_room(call, ub, self._arrays_end)
            self._arrays[key] = self.of_local(place(call, ub, start, size, "its __ubuf__ array"))
        return self._arrays[key]

    def _in_gm(self, address: int) -> Pointer | None:
        return self._windows.resolve(address) or self._core.kernel_run.gm.resolve(address)

    def is_gm(self, address: int) -> bool:
        return self._in_gm(address) is not None

    def resolve(self, address: int, dtype: DataType) -> Pointer:
        memory = self._recent.get(address >> _REGION_BITS)
        if memory and 0 <= address - memory.origin < memory.data.size:
            return new_tuple(Pointer, (memory, address - memory.origin, dtype, None))
        for margin in (0, _UB_MARGIN):  # A memory that holds the address beats one that is near.
            for memory, start in self._locals.items():
                if -margin <= address - start <= memory.data.size + margin:
                    return self._in_local(memory, address - start, dtype)
            if pointer := self._in_gm(address):
                storage = pointer.memory.shared
                if not isinstance(storage, Storage) or len(storage.names) == 1:
                    self._recent[address >> _REGION_BITS] = pointer.memory  # Nothing overlaps it.
                return pointer.cast(dtype)
        if 0 <= address < self._core.chip.ub_size:  # an offset, cast to a pointer
            return self._in_local(own_ub(self._core), address, dtype)
        raise UsageError(
            "a pointer leads to neither GM nor UB; it may be uninitialised, far past the end of "
            "its array, or the address of a local variable"
        )

    def _in_local(self, memory: Memory, offset: int, dtype: DataType) -> Pointer:
        for (its_memory, start), buffer in reversed(self._buffers.items()):
            if its_memory is memory and start <= offset < buffer.end:
                return Pointer(memory, offset, dtype, None if buffer.freed else buffer)
        return Pointer(memory, offset, dtype)

    def key(self, words: Sequence[tuple[int, int]]) -> tuple[object, ...]:
        """Some words, each with whether it is an address, and the buffers that they may lead to.

        The key is the same on all cores that have laid out their UB alike.
        """
        ub = own_ub(self._core) if self._core.kind is CoreKind.AIV else None
        start = self._locals.get(ub, 0) if ub else 0
        buffers = [
            (at, x.end, x.freed) for (memory, at), x in self._buffers.items() if memory is ub
        ]
        offsets = [word - start if is_address else word for word, is_address in words]
        return bool(start), *offsets, *buffers

    def between_buffers(self, pointer: Pointer, start: int, end: int) -> tuple[int, int]:
        """The part of a range around a pointer with no buffer that lies in no other buffer."""
        for (memory, _), buffer in self._buffers.items():
            if memory is pointer.memory and buffer.end <= pointer.offset:
                start = max(start, buffer.end)
            elif memory is pointer.memory and buffer.start > pointer.offset:
                end = min(end, buffer.start)
        return start, end

    def read(self, address: int, size: int) -> bytes:
        """The bytes of a call's parameter, which may be part of a tiling in GM."""
        if not (pointer := self._in_gm(address)):
            return ctypes.string_at(address, size)
        if pointer.offset < 0 or pointer.room < size or pointer.memory.data.strides != (1,):
            raise UsageError(
                f"a call cannot take its parameters from that part of {pointer.memory.name}"
            )
        return pointer.memory.data[pointer.offset :][:size].tobytes()

    def note_copy(self, start: int, size: int, original: bytes, offset: int = 0) -> None:
        self._copies.append((range(start, start + size), original, offset))

    def tiling(self, address: int, size: int) -> Struct | GlobalAddress | None:
        """Trace a kernel's copy of a tiling back to the launch's, which the server reads."""
        if not address or self.is_gm(address):
            return GlobalAddress(self.resolve(address, dtypes.uint8)) if address else None
        data = ctypes.string_at(address, size)
        known = [
            (whole, at + address - to.start) for to, whole, at in self._copies if address in to
        ]
        alike = [(whole, whole.find(data)) for whole in self._tilings if data in whole]
        # The latest copy at that address counts, or else a tiling that has the same bytes.
        whole, offset = [*reversed(known), *alike, (data, 0)][0]
        if whole not in self._originals:
            self._originals[whole] = KernelCopy(whole)
            self._originals[whole].original = whole
        return Mc2InitTiling._view(self._originals[whole], offset)
