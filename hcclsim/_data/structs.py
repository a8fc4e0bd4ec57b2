"""Structs with the C layout. An instance is a view of bytes, so nested members alias them."""

import inspect
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import ArrayType, DataType, bool_, int4, limits, scalar, uint8
from hcclsim._data.special_values import python_number
from hcclsim._data.usage import MissingName, UsageError, describe, instance, integer, suggestion


@dataclass(frozen=True)
class Field:
    name: str
    kind: Any
    offset: int

    def __get__(self, struct: "Struct | None", owner: type) -> Any:
        if struct is None:
            return self
        return _load(self.kind, struct._storage, struct._offset + self.offset, self.name)

    def __set__(self, struct: "Struct", value: Any) -> None:
        _store(self.kind, struct._storage, struct._offset + self.offset, value, self.name)


class KernelCopy(bytearray):
    """One core's copy of a struct argument. The Hccl server reads the original, not the copy."""

    original: bytes


class _StructType(type):
    def __mul__(cls, length: int) -> ArrayType:
        return ArrayType(cls, integer(length, "an array's length", 1))


class Struct(metaclass=_StructType):
    """Base of tiling structs. Annotate each field with a dtype, a Struct, or either `* n`.

    The class keyword `pack=n` is `#pragma pack(n)`. Fields start at zero or at their default.
    """

    _fields: ClassVar[dict[str, Field]] = {}
    _defaults: ClassVar[dict[str, Any]] = {}
    _size: ClassVar[int] = 0
    _alignment: ClassVar[int] = 1
    _storage: bytearray
    _offset: int

    def __init_subclass__(cls, pack: int = 8) -> None:
        if pack not in (1, 2, 4, 8, 16):
            raise UsageError(f"pack must be 1, 2, 4, 8 or 16, not {describe(pack)}")
        cls._fields, cls._defaults = dict(cls._fields), dict(cls._defaults)
        scope = sys._getframe(1)  # Postponed annotations may name the enclosing function's locals.
        for name, kind in inspect.get_annotations(cls).items():
            if isinstance(kind, str):
                kind = eval(kind, scope.f_globals, dict(scope.f_locals))
            if hasattr(Struct, name):
                raise UsageError(f"{cls.__name__}.{name} would hide Struct's own {name}; rename it")
            size, alignment = size_and_alignment(kind, f"{cls.__name__}.{name}")
            alignment = min(alignment, pack)
            field = Field(name, kind, round_up(cls._size, alignment))
            if name in vars(cls):
                cls._defaults[name] = vars(cls)[name]
            setattr(cls, name, field)
            cls._fields[name] = field
            cls._size = field.offset + size
            cls._alignment = max(cls._alignment, alignment)
        cls._size = round_up(cls._size, cls._alignment)

    def __init__(self, **values: Any) -> None:
        self._storage, self._offset = bytearray(self._size), 0
        for name, field in self._fields.items():
            if isinstance(field.kind, _StructType):
                setattr(self, name, field.kind())
        for name, value in (self._defaults | values).items():
            setattr(self, name, value)

    @classmethod
    def sizeof(cls) -> int:
        return cls._size

    @classmethod
    def unpack(cls, data: bytes | bytearray | memoryview) -> Self:
        """Build from raw bytes, such as a dump of a real tiling, which may be padded to 8."""
        if not isinstance(data, bytes | bytearray | memoryview | np.ndarray):
            raise UsageError(f"{cls.__name__}.unpack takes bytes, not {describe(data)}")
        raw = bytes(data)
        if len(raw) not in (cls._size, round_up(cls._size, 8)):
            raise UsageError(f"{cls.__name__} takes {cls._size} bytes, but {len(raw)} were given")
        return cls._view(bytearray(raw[: cls._size]), 0)

    def pack(self) -> bytes:
        return bytes(self._storage[self._offset : self._offset + self._size])

    __bytes__ = pack

    @staticmethod
    def _with_layout(name: str, fields: list[Field], size: int, alignment: int) -> "type[Struct]":
        """A class whose offsets a C++ compiler has chosen."""
        kind: type[Struct] = _StructType(name, (Struct,), {each.name: each for each in fields})  # type: ignore[assignment]
        kind._fields = {each.name: each for each in fields}
        kind._size, kind._alignment = size, alignment
        return kind

    @classmethod
    def _view(cls, storage: bytearray, offset: int) -> Self:
        view = cls.__new__(cls)
        view._storage, view._offset = storage, offset
        return view

    def _assign(self, other: Self) -> None:
        self._storage[self._offset : self._offset + self._size] = other.pack()

    def _kernel_copy(self) -> Self:
        storage = KernelCopy(original := self.pack())
        storage.original = original
        return self._view(storage, 0)

    def __copy__(self) -> Self:
        return self.unpack(self.pack())

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in ("_storage", "_offset") and not hasattr(type(self), name):
            raise _no_field(type(self), name)
        super().__setattr__(name, value)

    def __getattr__(self, name: str) -> Any:
        raise _no_field(type(self), name)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.pack() == other.pack()

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._fields)
        return f"{type(self).__name__}({fields})"


class ArrayView(Sequence[Any]):
    """An array member. Assigning to its items changes the struct."""

    def __init__(self, kind: ArrayType, storage: bytearray, offset: int, name: str) -> None:
        self._element, self._storage, self._name = kind.element, storage, name
        step = size_and_alignment(kind.element, name)[0]
        self._offsets = range(offset, offset + step * kind.length, step)

    def __len__(self) -> int:
        return len(self._offsets)

    def __iter__(self) -> Iterator[Any]:
        return (_load(self._element, self._storage, at, self._name) for at in self._offsets)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(self)[index]
        return _load(self._element, self._storage, self._at(index), self._name)

    def __setitem__(self, index: Any, value: Any) -> None:
        if not isinstance(index, slice):
            _store(self._element, self._storage, self._at(index), value, self._name)
            return
        offsets = self._offsets[index]
        if not hasattr(value, "__len__") or len(value) != len(offsets):
            raise UsageError(f"this slice of {self._name} takes {len(offsets)} values")
        for at, item in zip(offsets, value, strict=True):
            _store(self._element, self._storage, at, item, self._name)

    def _at(self, index: Any) -> int:
        return self._offsets[integer(index, f"an index of {self._name}", -len(self), len(self) - 1)]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))


def offsetof(struct: type[Struct] | Struct, member: str) -> int:
    """offsetof: the byte offset of a member. Name nested members with dots: "a.b", "a[2]"."""
    kind: Any = type(struct) if isinstance(struct, Struct) else struct
    offset = 0
    for part in instance(member, str, "offsetof's member").replace("[", ".[").split("."):
        if isinstance(kind, ArrayType) and part[1:-1].isdigit():
            index = integer(int(part[1:-1]), f"the index in {member!r}", 0, kind.length - 1)
            kind = kind.element
            offset += index * size_and_alignment(kind, member)[0]
        elif not (isinstance(kind, type) and issubclass(kind, Struct)):
            raise UsageError(f"offsetof looks for {part!r} in {describe(kind)}, which is no Struct")
        elif part not in kind._fields:
            raise _no_field(kind, part)
        else:
            offset += kind._fields[part].offset
            kind = kind._fields[part].kind
    return offset


def _no_field(kind: type[Struct], name: str) -> MissingName:
    return MissingName(f"{kind.__name__} has no field {name!r}{suggestion(name, kind._fields)}")


def size_and_alignment(kind: Any, name: str) -> tuple[int, int]:
    if isinstance(kind, DataType) and kind is not int4:
        return kind.sizeof(), kind.sizeof()
    if isinstance(kind, ArrayType):
        size, alignment = size_and_alignment(kind.element, name)
        return size * kind.length, alignment
    if isinstance(kind, type) and issubclass(kind, Struct) and kind._size:
        return kind._size, kind._alignment
    raise UsageError(
        f"{name} needs a C type: a dtype such as asc.uint32, a Struct with fields, or either * n"
    )


def _load(kind: Any, storage: bytearray, offset: int, name: str) -> Any:
    if isinstance(kind, DataType):
        return python_number(np.frombuffer(storage, kind.numpy, 1, offset))
    if isinstance(kind, ArrayType):
        return ArrayView(kind, storage, offset, name)
    return kind._view(storage, offset)


def _store(kind: Any, storage: bytearray, offset: int, value: Any, name: str) -> None:
    if isinstance(kind, ArrayType):
        if not hasattr(value, "__len__") or len(value) > kind.length:
            raise UsageError(f"{name} takes a sequence of at most {kind.length} values")
        # As with a C initialiser, missing elements are zero.
        fresh = bytearray(size_and_alignment(kind, name)[0])
        if kind.element is uint8 and isinstance(value, bytes):
            fresh[: len(value)] = value
        else:
            ArrayView(kind, fresh, 0, name)[: len(value)] = list(value)
        data = bytes(fresh)
    elif not isinstance(kind, DataType):
        data = instance(value, kind, name).pack()
    else:
        data = scalar_bytes(value, kind, name)
    storage[offset : offset + len(data)] = data


def scalar_bytes(value: Any, kind: DataType, name: str) -> bytes:
    """A value that does not fit is refused."""
    if kind.is_float or kind is bool_:
        return scalar(value, kind, name).tobytes()
    low, high = limits(kind)
    number = integer(value, f"{name} ({kind})", low, high)
    return number.to_bytes(kind.sizeof(), "little", signed=low < 0)
