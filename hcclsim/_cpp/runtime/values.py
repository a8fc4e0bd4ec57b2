"""One core's objects as C++ knows them: by handles and addresses.

Each decoder takes a value's word, size and place, and what its type stands for; see tags.py.
"""

import ctypes
import itertools
import struct
from functools import cache
from typing import Any, Self

import numpy as np

from hcclsim import reg
from hcclsim._cpp.runtime.addresses import Addresses
from hcclsim._data import dtypes
from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import TPosition
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.register.pairs import pair_of
from hcclsim._device.isa.register.registers import Register, UbPointer, Vector
from hcclsim._device.isa.tensors import GlobalAddress, GlobalTensor, LocalTensor
from hcclsim._device.machine.core import Core
from hcclsim._device.memory.spaces import Pointer

# This process's memory, indexed by address. Reading through it is quicker than through ctypes.
MEMORY = memoryview((ctypes.c_char * (1 << 62)).from_address(0))
_WORD, _DOUBLE, _COUNT = struct.Struct("q"), struct.Struct("d"), struct.Struct("I")

# A handle has three fields: a serial number for the core, an index, and a lease of that index.
_LEASE_BITS, _INDEX_BITS = 16, 24
_SERIAL_SHIFT = _LEASE_BITS + _INDEX_BITS
_FIRST_SERIAL, _SERIALS = 0x5E0000, 1 << 16  # They are high, so no number looks like a handle.
_serials = itertools.count()


class TensorWithoutMemory(UsageError):
    """A C++ LocalTensor that was only declared. Whoever knows its name raises this again."""

    @classmethod
    def named(cls, what: str) -> Self:
        return cls(
            f"{what} is used before it has been given memory; assign it the result of AllocTensor, "
            "DeQue or a TBuf's Get first"
        )


@cache
def text_at(address: int) -> str:
    """The string literal at an address. It can be cached, since libraries are never unloaded."""
    return ctypes.string_at(address).decode(errors="replace")


class Values:
    def __init__(self, core: Core, addresses: Addresses) -> None:
        self.core, self.addresses = core, addresses
        # Counts and pointers that a vector function's calls may change, by their C++ variables.
        self.induction_variables: dict[int, Any] = {}
        self.registers: dict[int, Register] = {}  # These last as long as one vector function too.
        self._objects: dict[int, Any] = {}
        self._latest: dict[object, int] = {}  # The handle of each buffer's latest lease.
        self._serial = _FIRST_SERIAL + next(_serials) % _SERIALS
        self._handles = itertools.count(self._serial << _SERIAL_SHIFT, 1 << _LEASE_BITS)

    def encode(self, result: Any) -> tuple[int, int, int]:
        """A result as a word, a size and a place. It needs no tag: C++ knows what to expect."""
        if isinstance(result, int):
            return (result - 2**64 if result >> 63 == 1 else result), 0, 0  # The word is signed.
        if isinstance(result, LocalTensor):
            return self._encode_tensor(result)
        if isinstance(result, tuple):  # Up to three numbers.
            word, size, place = (self.encode(each)[0] for each in (*result, 0, 0)[:3])
            return word, size, place
        if isinstance(result, float):
            return _WORD.unpack(_DOUBLE.pack(result))[0], 0, 0
        if isinstance(result, GlobalAddress | GlobalTensor):
            assert result._pointer
            return result._pointer.address, 0, 0
        handle = next(self._handles)
        (self.registers if isinstance(result, Register) else self._objects)[handle] = result
        return handle, 0, 0

    def _encode_tensor(self, tensor: LocalTensor) -> tuple[int, int, int]:
        """A queue leases each buffer many times, and only its last two leases are kept."""
        assert tensor._pointer
        memory, offset, dtype, buffer = tensor._pointer
        key = (memory, buffer.start, buffer.end, buffer.made) if buffer else memory
        handle = self._latest.get(key)
        if handle is None:
            handle = self._latest[key] = next(self._handles) + 1
        elif self._objects[handle]._pointer.buffer is not buffer:
            index, lease = divmod(handle, 1 << _LEASE_BITS)
            self._objects[index << _LEASE_BITS] = self._objects.pop(handle)
            handle = self._latest[key] = (index << _LEASE_BITS) + lease % 0xFFFF + 1
        self._objects[handle] = tensor
        return handle, tensor._size * dtype.bits // 8, offset * 256 + tensor._position

    def without_handles(self, memory: bytes) -> bytes:
        """Leave out handles. Taking a buffer again gives a new one, which is not progress."""
        words = np.frombuffer(memory, np.int64)
        return np.where(words >> _SERIAL_SHIFT == self._serial, 0, words).tobytes()

    def release(self, handle: int) -> None:
        self._objects.pop(handle, None)

    def object(self, handle: int, *_: Any) -> Any:
        """Any earlier lease of a buffer stands for the one before the present."""
        found = self._objects.get(handle) or self._objects.get(handle >> _LEASE_BITS << _LEASE_BITS)
        if found is None:
            raise UsageError(
                "this object was not made by this core; a tensor, TPipe, queue or Hccl must be "
                "made inside the kernel"
            )
        return found

    def local_tensor(self, handle: int, length: int, place: int, dtype: DataType) -> LocalTensor:
        """If it has no handle, the kernel has filled in address_ itself."""
        offset, position = divmod(place, 256)
        if handle:
            base: LocalTensor = self._objects.get(handle) or self.object(handle)
        elif position:
            base = LocalTensor(dtypes.uint8, position)  # type: ignore[arg-type]
        else:
            raise TensorWithoutMemory.named("a LocalTensor")
        assert base._pointer
        memory, its_offset, its_dtype, buffer = base._pointer
        size = length * 8 // dtype.bits
        if offset == its_offset and dtype is its_dtype and size == base._size:
            return base
        return LocalTensor._in(Pointer(memory, offset, dtype, buffer), base._position, size)

    def global_tensor(self, address: int, size: int, _: int, dtype: DataType) -> GlobalTensor:
        if not address:
            return GlobalTensor()
        pointer = self.addresses.resolve(address, dtype)
        if pointer.memory.owner is not None:
            raise UsageError(f"a GlobalTensor is given an address in {pointer.memory.name}")
        return GlobalTensor._at(pointer, size)

    def pointer(self, address: int, _: int, variable: int, dtype: DataType) -> Any:
        if not address and not self.core.vector_function:
            return None
        pointer = self.addresses.resolve(address, dtype)
        if pointer.memory.owner is None:
            return GlobalAddress(pointer)
        if not self.core.vector_function:
            return LocalTensor._in(pointer, TPosition.VECCALC)
        known = self.induction_variables.get(variable)
        if not (type(known) is UbPointer and known._pointer[:3] == pointer[:3]):
            known = self.induction_variables[variable] = UbPointer._in(pointer, TPosition.VECCALC)
        return known

    def count(self, value: int, _: int, variable: int, __: Any) -> Any:
        count: reg.uint32 = self.induction_variables.setdefault(variable, reg.uint32())
        count.value = value
        return count

    def variables_among(self, arguments: list[Any]) -> dict[int, int]:
        """The present value of each C++ variable that these arguments stand for."""
        return {
            variable: each._induction_value
            for variable, each in self.induction_variables.items()
            if variable and any(each is argument for argument in arguments)
        }

    def store_changes(self, before: dict[int, int]) -> None:
        """Write the model's new values back to their C++ variables."""
        for variable, value in before.items():
            changed = self.induction_variables[variable]
            if changed._induction_value == value:
                continue
            if isinstance(changed, reg.uint32):
                _COUNT.pack_into(MEMORY, variable, changed.value)
            else:
                _WORD.pack_into(MEMORY, variable, self.addresses.of_local(changed._pointer))

    def register(self, handle: int, count: int, variable: int, wanted: Any) -> Register:
        if count == 2:
            return pair_of(wanted.dtype)(self._words(variable), self._words(variable + _WORD.size))
        register = self.registers.get(handle)
        if register is None:
            register = (wanted or reg.vector_bool)()
            _WORD.pack_into(MEMORY, variable, self.encode(register)[0])
        elif isinstance(register, Vector) and wanted and wanted is not type(register):
            return register.reinterpret_cast(wanted)
        return register

    def _words(self, variable: int) -> Any:
        """One register of a pair."""
        return self.register(
            _WORD.unpack_from(MEMORY, variable)[0], 1, variable, reg.vector_uint32_t
        )

    def per_rank(self, address: int, _: int, handle: int, dtype: DataType) -> Any:
        client = self.object(handle)._client
        if not address or self.addresses.is_gm(address):
            return self.pointer(address, 0, 0, dtype)
        return [
            *struct.unpack_from(f"{client.server.fabric.size if client else 0}Q", MEMORY, address)
        ]

    def struct(self, address: int, _: int, __: int, kind: Any) -> Any:
        return kind.unpack(self.addresses.read(address, kind.sizeof()))
