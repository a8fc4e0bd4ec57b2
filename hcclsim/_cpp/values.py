"""Turns one core's C++ values into the objects of the Python API, and results back again."""

import ctypes
import itertools
import struct
from collections.abc import Callable
from enum import Enum
from functools import cache, reduce
from typing import Any

import numpy as np

from hcclsim import asc, reg
from hcclsim._cpp.addresses import Addresses
from hcclsim._cpp.tags import Tag
from hcclsim._data import dtypes
from hcclsim._data.dtypes import DataType
from hcclsim._data.usage import UsageError
from hcclsim._device.machine.core import Core
from hcclsim.asc._tensors import GlobalAddress, GlobalTensor, LocalTensor
from hcclsim.reg._registers import Register, UbPointer, Vector

WORDS = 5  # in a value
_INDEX_BITS = 32
# They start high, so no ordinary number looks like a handle.
_serials = itertools.count(0x2B5E0000)
_WORD, _DOUBLE = struct.Struct("q"), struct.Struct("d")
_C_ENUMS = {
    type(each).__name__: type(each) for each in vars(reg).values() if isinstance(each, Enum)
}


@cache
def text_at(address: int) -> str:
    """The string literal at an address. It can be cached, since libraries are never unloaded."""
    return ctypes.string_at(address).decode(errors="replace")


@cache
def _dtype(name: int) -> DataType:
    dtype: DataType = getattr(dtypes, text_at(name)) if name else dtypes.uint8
    return dtype


@cache
def _member(number: int, name: int) -> object:
    """The enum member with this value, or the plain number if there is none."""
    kind = (_C_ENUMS.get(text_at(name)) or getattr(asc, text_at(name))) if name else ()
    numbered = {m.value if isinstance(m.value, int) else at: m for at, m in enumerate(kind)}
    return numbered.get(number, number)


def public(name: str) -> Any:
    return getattr(reg, name) if name.startswith("asc_") else reduce(getattr, name.split("."), asc)


def words_at(address: int, count: int) -> list[int]:
    return (ctypes.c_int64 * count).from_address(address)[:]


class Values:
    def __init__(self, core: Core, addresses: Addresses) -> None:
        self.core, self.addresses = core, addresses
        # These are counts and pointers, keyed by the address of their C++ variable.
        self.induction_variables: dict[int, Any] = {}
        # This and `induction_variables` last as long as one vector function.
        self.registers: dict[int, Register] = {}
        self._objects: list[Any] = []
        self._serial = next(_serials)

    def decode(self, address: int, count: int) -> tuple[list[Any], dict[str, Any]]:
        positional: list[Any] = []
        keywords, key = {}, ""
        words = iter(words_at(address, count * WORDS) if count else ())
        for tag, a, b, c, d in zip(words, words, words, words, words, strict=True):
            if tag == Tag.KEY:
                key = text_at(a)
            elif key:
                keywords[key], key = _DECODERS[tag](self, a, b, c, d), ""
            else:
                positional.append(_DECODERS[tag](self, a, b, c, d))
        return positional, keywords

    def encode(self, result: Any) -> tuple[int, ...]:
        """A result as the words a, b and so on. It needs no tag, since C++ knows what to expect."""
        if isinstance(result, int):
            return (result,)
        if isinstance(result, float):
            return _WORD.unpack(_DOUBLE.pack(result))
        if isinstance(result, Register):
            self.registers[handle := next(_serials)] = result
            return (handle,)
        if isinstance(result, GlobalAddress | GlobalTensor):
            assert result._pointer
            return (result._pointer.address,)
        self._objects.append(result)
        handle = self._serial << _INDEX_BITS | len(self._objects) - 1
        if isinstance(result, LocalTensor):
            return handle, result.get_length(), result.get_phy_addr(), result.get_position()
        return (handle,)

    def without_handles(self, memory: bytes) -> bytes:
        """Leave out handles.

        Fetching the same tensor again gives a new one, which is not progress.
        """
        words = np.frombuffer(memory, np.int64)
        return np.where(words >> _INDEX_BITS == self._serial, 0, words).tobytes()

    def release(self, handle: int) -> None:
        if handle >> _INDEX_BITS == self._serial:
            self._objects[handle % 2**_INDEX_BITS] = None

    def object(self, handle: int, *_: int) -> Any:
        if handle >> _INDEX_BITS != self._serial:
            raise UsageError(
                "this object was not made by this core; a tensor, TPipe, queue or Hccl must be "
                "made inside the kernel"
            )
        return self._objects[handle % 2**_INDEX_BITS]

    def count(self, variable: int) -> reg.uint32:
        induction_variable: reg.uint32 = self.induction_variables.setdefault(variable, reg.uint32())
        induction_variable.value = ctypes.c_uint32.from_address(variable).value
        return induction_variable

    def store(self, variable: int) -> None:
        """Write the model's new value back to a C++ variable."""
        induction_variable = self.induction_variables[variable]
        if isinstance(induction_variable, reg.uint32):
            ctypes.c_uint32.from_address(variable).value = induction_variable.value
        else:
            ctypes.c_int64.from_address(variable).value = self.addresses.of_local(
                induction_variable._pointer
            )

    def _pointer(self, address: int, dtype: int, _: int, variable: int) -> Any:
        if not address and not self.core.vector_function:
            return None
        pointer = self.addresses.resolve(address, _dtype(dtype))
        if pointer.memory.owner is None:
            return GlobalAddress(pointer)
        if not self.core.vector_function:
            return LocalTensor._in(pointer, asc.TPosition.VECCALC)
        induction_variable = self.induction_variables.get(variable)
        if not (
            type(induction_variable) is UbPointer and induction_variable._pointer[:3] == pointer[:3]
        ):
            induction_variable = self.induction_variables[variable] = UbPointer._in(
                pointer, asc.TPosition.VECCALC
            )
        return induction_variable

    def _global(self, address: int, dtype: int, size: int, _: int) -> GlobalTensor:
        if not address:
            return GlobalTensor()
        pointer = self.addresses.resolve(address, _dtype(dtype))
        if pointer.memory.owner is not None:
            raise UsageError(f"a GlobalTensor is given an address in {pointer.memory.name}")
        return GlobalTensor._at(pointer, size)

    def _local(self, handle: int, dtype: int, length: int, place: int) -> LocalTensor:
        """Decode a LocalTensor. If it has no handle, the kernel has filled in address_ itself."""
        offset, position = divmod(place, 256)
        if handle:
            base: LocalTensor = self.object(handle)
        elif position:
            base = LocalTensor(dtypes.uint8, position)  # type: ignore[arg-type]
        else:
            raise UsageError("a LocalTensor is used before it has been given memory")
        assert base._pointer
        pointer = base._pointer._replace(offset=offset, dtype=_dtype(dtype))
        return base._moved(pointer, length * 8 // pointer.dtype.bits)

    def _register(self, handle: int, kind: int, _: int, variable: int) -> Register:
        wanted, register = getattr(reg, text_at(kind)) if kind else None, self.registers.get(handle)
        if register is None:
            register = (wanted or reg.vector_bool)()
            ctypes.c_int64.from_address(variable).value = self.encode(register)[0]
        elif isinstance(register, Vector) and wanted and wanted is not type(register):
            return register.reinterpret_cast(wanted)
        return register

    def _per_rank(self, address: int, handle: int, *_: int) -> Any:
        client = self.object(handle)._client
        if not address or self.addresses.is_gm(address):
            return self._pointer(address, 0, 0, 0)
        return _unsigned(address, client.server.fabric.size if client else 0)

    def _build(self, name: int, address: int, count: int, _: int) -> Any:
        positional, keywords = self.decode(address, count)
        return public(text_at(name))(*positional, **keywords)


def _unsigned(address: int, count: int) -> list[int]:
    return [word % 2**64 for word in words_at(address, count)]


def _struct(addresses: Addresses, address: int, name: int) -> Any:
    kind = getattr(asc, text_at(name))
    return kind.unpack(addresses.read(address, kind.sizeof()))


_DECODERS: dict[int, Callable[..., Any]] = {
    Tag.NONE: lambda *_: None,
    Tag.SIGNED: lambda _, a, *__: a,
    Tag.UNSIGNED: lambda _, a, *__: a % 2**64,
    Tag.BOOL: lambda _, a, *__: bool(a),
    Tag.FLOAT: lambda _, a, *__: _DOUBLE.unpack(_WORD.pack(a))[0],
    Tag.STORED: lambda _, a, b, *__: np.uint8(a).view(_dtype(b).numpy).item(),
    Tag.MEMBER: lambda _, a, b, *__: _member(a, b),
    Tag.TYPE: lambda _, a, *__: _dtype(a),
    Tag.TEXT: lambda _, a, *__: text_at(a),
    Tag.POINTER: Values._pointer,
    Tag.GLOBAL: Values._global,
    Tag.LOCAL: Values._local,
    Tag.OBJECT: Values.object,
    Tag.REGISTER: Values._register,
    Tag.WORDS: lambda self, a, b, *__: list(struct.unpack(f"{b}Q", self.addresses.read(a, 8 * b))),
    Tag.PER_RANK: Values._per_rank,
    Tag.SLICES: lambda _, a, b, *__: (ctypes.c_uint16 * b).from_address(a),
    Tag.RECORD: lambda _, a, b, c, __: public(text_at(b))(*words_at(a, c)),
    Tag.STRUCT: lambda self, a, b, *__: _struct(self.addresses, a, b),
    Tag.TILING: lambda self, a, b, *__: self.addresses.tiling(a, b),
    Tag.BUILD: Values._build,
}
