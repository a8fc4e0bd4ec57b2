"""Addresses and tensors: typed views of flat memory. Copying one copies no data.

A row's body does not see a tensor, but the `Pointer` inside it. The annotations at the end of this
file, such as `Local`, are the kinds of parameter that check a tensor and take its pointer out.
"""

import copy
from dataclasses import replace
from enum import IntEnum
from operator import attrgetter
from typing import Annotated, Any, NamedTuple, Self

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK, DataType, data_type
from hcclsim._data.enums import TPosition
from hcclsim._data.special_values import python_number
from hcclsim._data.usage import UsageError, describe, instance, integer, member
from hcclsim._device.isa.buffers.allocator import Allocator
from hcclsim._device.isa.buffers.local_memory import local_memory
from hcclsim._device.isa.copy import scalars
from hcclsim._device.isa.debugging.console import write_lines
from hcclsim._device.isa.debugging.elements import element_texts
from hcclsim._device.isa.debugging.peeking import describe_memory
from hcclsim._device.isa.shape_info import ShapeInfo, passed_shape_info
from hcclsim._device.isa.table.kinds import Count, Kind
from hcclsim._device.isa.table.rows import method
from hcclsim._device.isa.tensor_operators import TensorOperators
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import SPACE_OF, Buffer, Pointer, Space, view
from hcclsim._rules.resources import SIZE_NEVER_GIVEN

STATIC_BUFFER = "its LocalTensor"  # What messages call the memory of a tensor that no TPipe made.


class CacheMode(IntEnum):
    CACHE_MODE_DISABLE = 0
    CACHE_MODE_NORMAL = 1
    CACHE_MODE_LAST = 2
    CACHE_MODE_PERSISTENT = 4


class GlobalAddress:
    """GM_ADDR, with a type: `+ n` moves by elements. `int(address)` is its number."""

    __slots__ = ("_pointer",)
    _position = TPosition.GM

    def __init__(self, _pointer: Pointer) -> None:
        self._pointer = instance(_pointer, Pointer, "a GlobalAddress comes from an array; this")

    @property
    def dtype(self) -> DataType:
        return self._pointer.dtype

    def cast(self, dtype: DataType) -> "GlobalAddress":
        """The same address as a pointer to `dtype`."""
        return GlobalAddress(self._pointer.cast(data_type(dtype, "cast's type")))

    def __add__(self, elements: int) -> "GlobalAddress":
        return GlobalAddress(self._pointer.advance(integer(elements, "an address's offset")))

    __radd__ = __add__

    def __sub__(self, elements: int) -> "GlobalAddress":
        return self + -integer(elements, "an address's offset")

    def __int__(self) -> int:
        return self._pointer.address

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GlobalAddress) and int(self) == int(other)

    def __hash__(self) -> int:
        return int(self)

    def __repr__(self) -> str:
        return describe_memory("GlobalAddress", self._pointer, None)


class Tensor:
    """What GlobalTensor and LocalTensor have in common."""

    __slots__ = ("_pointer", "_shape_info", "_size")
    _pointer: Pointer | None
    _position: TPosition
    _shape_info: ShapeInfo  # Few tensors have one, so it is not set until it is given.
    _size: int

    def _moved(self, pointer: Pointer, size: int) -> Self:
        """A tensor like this one, with another pointer and size."""
        raise NotImplementedError

    @property
    def dtype(self) -> DataType:
        return pointer_of(self, "this tensor").dtype

    def get_size(self) -> int:
        """GetSize: the number of elements."""
        return self._size

    def __getitem__(self, index: int | slice) -> Self:
        """`t[n]` and `t[n:]` are the view that starts n elements later, never an element."""
        start: Any = index
        if isinstance(index, slice):
            if index.stop is not None or index.step is not None:
                raise UsageError("a tensor view has only a start: write t[n] or t[n:]")
            start = index.start or 0
        offset = integer(start, "a tensor's offset")
        pointer = pointer_of(self, "this tensor").advance(offset)
        # As with the vendor, only a LocalTensor's size shrinks.
        skipped = 0 if self._position is TPosition.GM else offset
        moved = self._moved(pointer, max(self._size - skipped, 0))
        if shape_info := getattr(self, "_shape_info", None):
            moved._shape_info = shape_info
        return moved

    def set_shape_info(self, shape_info: ShapeInfo) -> None:
        """SetShapeInfo. Views keep it, but ReinterpretCast and queues do not."""
        self._shape_info = instance(shape_info, ShapeInfo, "SetShapeInfo's argument")

    def get_shape_info(self) -> ShapeInfo:
        """GetShapeInfo. It has no axes if none was set."""
        return getattr(self, "_shape_info", None) or ShapeInfo()

    def __setitem__(self, index: object, value: object) -> None:
        raise UsageError("t[n] is a view, not an element; use t.set_value(n, value)")

    def __iter__(self) -> Any:
        raise UsageError("a tensor cannot be iterated; use get_value for each element")

    def reinterpret_cast(self, dtype: DataType) -> Self:
        """ReinterpretCast: the same bytes as elements of `dtype`."""
        pointer, dtype = pointer_of(self, "this tensor"), data_type(dtype, "ReinterpretCast's type")
        return self._moved(pointer.cast(dtype), self._size * pointer.dtype.bits // dtype.bits)

    @method("Tensor::GetValue")
    def get_value(self, call: Call, index: int, /) -> Any:
        """One element, as a Python number. In GM, it goes through the data cache."""
        return python_number(scalars.load_scalar(call, self._element(index, call)))

    @method("Tensor::SetValue")
    def set_value(self, call: Call, index: int, /, value: float) -> None:
        """Store one element. In GM, others see it only once its cache line has been cleaned."""
        element = self._element(index, call)
        scalars.store_scalar(call, element, dtypes.scalar(value, element.dtype, "SetValue's value"))

    def _element(self, index: int, call: Call) -> Pointer:
        return pointer_of(self, f"{call.name}'s tensor").advance(index)

    def __repr__(self) -> str:
        pointer, kind = self._pointer, type(self).__name__
        if not pointer:
            return f"<{kind}, not set>"
        size = None if getattr(self, "_lacks_size", False) else self._size
        position = "" if self._position is TPosition.GM else self._position.name
        return describe_memory(kind, pointer, size, position)


class GlobalTensor(Tensor):
    """GlobalTensor<T>. Its type comes from the address that it is given."""

    __slots__ = ("_lacks_size",)
    _position = TPosition.GM

    def __init__(self) -> None:
        self._pointer, self._size, self._lacks_size = None, 0, False

    @classmethod
    def _at(cls, pointer: Pointer, size: int, lacks_size: bool = False) -> Self:
        tensor = cls.__new__(cls)
        tensor._pointer, tensor._size, tensor._lacks_size = pointer, size, lacks_size
        return tensor

    def _moved(self, pointer: Pointer, size: int) -> Self:
        return self._at(pointer, size, self._lacks_size)

    def get_size(self) -> int:
        """GetSize: the number of elements that `set_global_buffer` was given, or else 0."""
        if self._lacks_size:
            report_missing_size()
        return self._size

    def set_global_buffer(self, buffer: GlobalAddress, buffer_size: int | None = None) -> None:
        """SetGlobalBuffer. As on hardware, the size is not enforced; the allocation's is."""
        self._pointer = instance(buffer, GlobalAddress, "SetGlobalBuffer's buffer")._pointer
        self._size = integer(buffer_size or 0, "SetGlobalBuffer's size", 0)
        self._lacks_size = buffer_size is None

    def set_l2_cache_hint(self, mode: CacheMode) -> None:
        """SetL2CacheHint. It changes no result, and no predicted time."""
        member(mode, CacheMode, "SetL2CacheHint's mode")

    def get_phy_addr(self, offset: int = 0) -> GlobalAddress:
        """GetPhyAddr: the address of the element at `offset`."""
        return GlobalAddress(pointer_of(self, "GetPhyAddr's tensor")) + offset


class LocalTensor(TensorOperators, Tensor):
    """LocalTensor<T>(position, byte address, elements). Queues hand these out too."""

    __slots__ = ("_position",)

    def __init__(
        self, dtype: DataType, pos: TPosition = TPosition.VECIN, addr: int = 0, tile_size: int = 0
    ) -> None:
        call = Call.begin("LocalTensor")
        dtype = data_type(dtype, "LocalTensor's type")
        self._position = local_position(pos, "LocalTensor's position")
        self._size = integer(tile_size, "LocalTensor's size", 0)
        start, length = integer(addr, "LocalTensor's address", 0), self._size * dtype.bits // 8
        end = start + round_up(length, DATA_BLOCK)
        buffer = Buffer(STATIC_BUFFER, start, end, call.source, length) if length else None
        self._pointer = Pointer(local_memory(call, self._position), start, dtype, buffer)

    @classmethod
    def _in(cls, pointer: Pointer, position: TPosition, size: int | None = None) -> Self:
        tensor = cls.__new__(cls)
        tensor._pointer, tensor._position = pointer, position
        tensor._size = pointer.room * 8 // pointer.dtype.bits if size is None else size
        return tensor

    def _moved(self, pointer: Pointer, size: int) -> Self:
        return self._in(pointer, self._position, size)

    def get_phy_addr(self, offset: int = 0) -> int:
        """GetPhyAddr: the byte address within the local memory."""
        return self._pointer.advance(integer(offset, "an offset")).offset  # type: ignore[union-attr]

    def get_length(self) -> int:
        """GetLength: the size in bytes."""
        return self._size * self.dtype.bits // 8

    def set_size(self, size: int) -> None:
        """SetSize, in elements."""
        self._size = integer(size, "SetSize's size", 0)

    def get_position(self) -> TPosition:
        """GetPosition: the position that the tensor was made for."""
        return self._position

    def set_buffer_len(self, data_len: int) -> None:
        """SetBufferLen, in bytes."""
        self._size = integer(data_len, "SetBufferLen's length", 0) * 8 // self.dtype.bits

    def set_addr_with_offset(self, src: "LocalTensor", offset: int) -> None:
        """SetAddrWithOffset: become a view of `src`, from its element `offset`."""
        start = pointer_of(src, "SetAddrWithOffset's src", LocalTensor)
        self._pointer = start.advance(integer(offset, "an offset", 0)).cast(self.dtype)
        self._position = src._position
        self.set_buffer_len(src.get_length())

    @method("LocalTensor::SetUserTag")
    def set_user_tag(self, call: Call, tag: int) -> None:
        """Keep a number with the tensor's buffer, where it outlasts EnQue and FreeTensor."""
        call.core.extension(Allocator).user_tags[self._tag_key(call)] = tag

    @method("LocalTensor::GetUserTag")
    def get_user_tag(self, call: Call) -> int:
        """The number that SetUserTag has kept with the tensor's buffer, or else -1."""
        return call.core.extension(Allocator).user_tags.get(self._tag_key(call), -1)

    def _tag_key(self, call: Call) -> object:
        memory, _, _, buffer = pointer_of(self, f"{call.name}'s tensor")
        if buffer is None or buffer.name == STATIC_BUFFER:
            raise UsageError(f"{call.name} needs a tensor from a queue or a TBuf")
        return memory, buffer.start, buffer.made

    @method("LocalTensor::Print")
    def print(self, call: Call, len: Count | None = None) -> None:
        """Show the elements as they are now, 32 bytes on a line. It waits for no pipe."""
        pointer = pointer_of(self, "Print's tensor")
        count = integer(self._size if len is None else len, "Print's len", 0, self._size)
        size = pointer.dtype.sizeof()
        region, width = view(pointer, min(count, pointer.room // size) * size), DATA_BLOCK // size
        texts = element_texts(region, pointer.dtype, call.core.kernel_run.poison)
        starts = range(0, region.data.size // size, width)
        write_lines(call.core, [f"{at:04}: {' '.join(texts[at : at + width])}" for at in starts])


def report_missing_size() -> None:
    Call.begin("GetSize").report(
        SIZE_NEVER_GIVEN,
        "GetSize gives 0, since SetGlobalBuffer gave this GlobalTensor no size",
        hint="pass the number of elements to set_global_buffer",
    )


def local_position(value: object, what: str) -> TPosition:
    position = member(value, TPosition, what)
    if SPACE_OF[position] is Space.GM:
        raise UsageError(f"{what} must be in local memory, not {position.name}")
    return position


def pointer_of(tensor: object, what: str, kind: type[Tensor] = Tensor) -> Pointer:
    """Check a tensor argument."""
    if not isinstance(tensor, kind):
        wanted = "a GlobalTensor or LocalTensor" if kind is Tensor else f"a {kind.__name__}"
        is_address = isinstance(tensor, GlobalAddress) and kind is not LocalTensor
        advice = "; give the address to a GlobalTensor's set_global_buffer" if is_address else ""
        raise UsageError(f"{what} must be {wanted}, not {describe(tensor)}{advice}")
    if tensor._pointer is None:
        raise UsageError(f"{what} has no address yet; call its set_global_buffer first")
    return tensor._pointer


def address_of(address: object, what: str) -> Pointer | None:
    """Check a GM_ADDR argument, which may be null."""
    if address is None:
        return None
    if isinstance(address, GlobalTensor):
        return pointer_of(address, what)
    return instance(address, GlobalAddress, what)._pointer


def tensor_kind(tensor_class: type[Tensor], element: str = "T") -> Kind:
    """A tensor whose C++ element type is `element`. The instruction gets its pointer."""
    python, cpp = tensor_class.__name__, f"const {tensor_class.__name__}<{element}>&"
    deduces: tuple[str, ...] = (element,) if len(element) == 1 else ()
    if tensor_class is Tensor:  # C++ takes either kind of tensor, and deduces which as Of_name.
        python, cpp = "LocalTensor | GlobalTensor", f"const hcclsim::Typed<{element}, Of_{{}}>&"
        deduces += ("Of_{}",)
    return Kind(
        (tensor_class,),
        python,
        cpp,
        lambda call, name, given: pointer_of(given, f"{call.name}'s {name}", tensor_class),
        deduces=deduces,
        key=attrgetter("_pointer.dtype", "_position"),
        operand=attrgetter("_pointer"),
    )


class Shaped(NamedTuple):
    """A tensor argument, for the instructions that need more of it than its pointer."""

    pointer: Pointer
    shape_info: ShapeInfo
    size: int  # In elements, as GetSize gives it.


def shaped_kind(tensor_class: type[Tensor], element: str = "T") -> Kind:
    """A tensor whose ShapeInfo the instruction reads. It is not for calls that are decoded once."""

    def check(call: Call, name: str, given: Tensor) -> Shaped:
        pointer = pointer_of(given, f"{call.name}'s {name}", tensor_class)
        return Shaped(pointer, given.get_shape_info(), given._size)

    shape_info = passed_shape_info("{}.shapeInfo_")
    passed = f'hcclsim::made_of("{_with_shape_info.__name__}", 2), {{}}, {shape_info}'
    return replace(tensor_kind(tensor_class, element), check=check, passed=passed)


def _with_shape_info(tensor: Tensor, shape_info: ShapeInfo) -> Tensor:
    """A C++ tensor keeps its own ShapeInfo, and passes it only to the calls that read it."""
    shaped = copy.copy(tensor)
    shaped._shape_info = shape_info
    return shaped


def pointer_kind(space: Space, element: str = "T") -> Kind:
    """A C pointer. In Python, one into GM is an address or a tensor, and any other a tensor."""

    def check(call: Call, name: str, given: object) -> Pointer:
        what = f"{call.name}'s {name}"
        pointer = address_of(given, what) if in_gm else pointer_of(given, what, LocalTensor)
        if not pointer or pointer.space is not space:
            raise UsageError(f"{what} must point into {space.name}")
        return pointer

    in_gm = space is Space.GM
    kind = replace(tensor_kind(LocalTensor, element), cpp=f"{element}*", check=check)
    classes, python = (GlobalAddress, GlobalTensor), "GlobalAddress | GlobalTensor"
    return replace(kind, classes=classes, python=python) if in_gm else kind


def _null_or_pointer(call: Call, name: str, given: object) -> Pointer | None:
    return address_of(given, f"{call.name}'s {name}")


# In C++, a `Local` is a LocalTensor<T>. A `LocalOfU` may have another element type, U.
Local = Annotated[Pointer, tensor_kind(LocalTensor)]
LocalOfU = Annotated[Pointer, tensor_kind(LocalTensor, "U")]
ShapedLocal = Annotated[Shaped, shaped_kind(LocalTensor)]
GmPointer = Annotated[Pointer, pointer_kind(Space.GM)]
# A GM_ADDR, which may be null.
Address = Annotated[
    Pointer | None,
    Kind(
        (object,), "GlobalAddress | GlobalTensor | None", "const volatile void*", _null_or_pointer
    ),
]
AddressResult = Annotated[GlobalAddress | None, Kind((), "GlobalAddress", "uint8_t*")]
