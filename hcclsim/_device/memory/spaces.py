"""Flat memories and pointers into them. Only `machine/access.py` touches their bytes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import reduce
from typing import NamedTuple

import numpy as np

from hcclsim._data.chips import Chip
from hcclsim._data.dtypes import Array, Bytes, DataType
from hcclsim._data.enums import TPosition
from hcclsim._data.usage import UsageError
from hcclsim._device.memory.poison import NEVER_WRITTEN, POISON_BYTE
from hcclsim._device.memory.records import Access
from hcclsim._device.memory.storage import SharedMemory
from hcclsim._diagnostics.source import CallSite
from hcclsim._engine.boxes import Box, box
from hcclsim._engine.history import History
from hcclsim._engine.tuples import new_tuple

_FIXPIPE_BUFFER_BYTES = 4096  # The C API documents this for the 950; the others are inferred.


class Space(Enum):
    """A kind of memory: the chip profile's field for its size, and its alignment in bytes."""

    GM = "gm_size", 1
    UB = "ub_size", 32
    L1 = "l1_size", 32
    L0A = "l0a_size", 512
    L0B = "l0b_size", 512
    L0C = "l0c_size", 64
    BT = "bt_size", 64  # The bias table.
    FB = "", 128  # The Fixpipe buffer, for quant words.

    __hash__ = object.__hash__  # Enum's own is written in Python, and slows every look-up.

    def __init__(self, size_field: str, alignment: int) -> None:
        self.size_field, self.alignment = size_field, alignment

    def size(self, chip: Chip) -> int:
        return getattr(chip, self.size_field) if self.size_field else _FIXPIPE_BUFFER_BYTES


SPACE_OF = {
    TPosition.GM: Space.GM,
    TPosition.CO2: Space.GM,
    TPosition.VECIN: Space.UB,
    TPosition.VECOUT: Space.UB,
    TPosition.VECCALC: Space.UB,
    TPosition.A1: Space.L1,
    TPosition.B1: Space.L1,
    TPosition.C1: Space.L1,
    TPosition.TSCM: Space.L1,
    TPosition.A2: Space.L0A,
    TPosition.B2: Space.L0B,
    TPosition.C2: Space.BT,
    TPosition.CO1: Space.L0C,
    TPosition.C2PIPE2GM: Space.FB,
}


@dataclass(eq=False, slots=True)
class Memory:
    """One GM allocation, a window, or one of a core's local memories."""

    name: str  # Such as "argument 'x'" or "UB".
    space: Space
    data: Bytes
    # For a local memory:
    owner: object = None  # Its core.
    history: History[Access] | None = None
    poison: Bytes | None = None  # A tag or 0 for each byte.
    ready: int = 1 << 62  # The bytes from here on are not initialised yet.
    # The places that have been accessed, by offset, length, rows and pitch.
    places: dict[tuple[int, int, int | None, int], "Place"] = field(default_factory=dict)
    # For GM and windows:
    shared: SharedMemory | None = None
    origin: int = 0  # Its address.
    base: int = 0  # Where it starts in its storage, which overlapping arguments share.
    slack: int = 0  # The bytes that the allocator adds after its end.
    is_scratch: bool = False  # Nobody looks at it after the launch.
    advice: Callable[[int], str] | None = None  # Gives the hint for an overrun to that offset.

    @classmethod
    def local(cls, space: Space, data: Bytes, owner: object) -> "Memory":
        return cls(space.name, space, data, owner, History(), np.empty(data.size, np.uint8), 0)

    def initialise(self, end: int) -> None:
        """Poison on demand: filling every UB at launch would cost more than most kernels."""
        assert self.poison is not None
        self.data[self.ready : end] = POISON_BYTE
        self.poison[self.ready : end] = NEVER_WRITTEN
        self.ready = max(end, self.ready)


class Region(NamedTuple):
    """Bytes in memory or on their way there. `poison` has a tag for each, or is None if clean."""

    data: Bytes
    poison: Bytes | None = None

    def typed(self, dtype: DataType) -> Array:
        return self.data.view(dtype.numpy)


class Place:
    """Bytes of a local memory. Kernels use the same ones again and again, so the views are kept."""

    __slots__ = ("clean", "data", "end", "extent", "poison", "region")

    def __init__(self, extent: Box, region: Region) -> None:
        data, poison = self.region = region
        assert poison is not None
        self.extent, self.end = extent, extent.end
        self.data, self.poison = data, poison
        self.clean = new_tuple(Region, (data, None))  # What a read gets if there is no poison.


class Runs(NamedTuple):
    """`length` bytes, or `rows` such runs that start `pitch` bytes apart."""

    length: int
    rows: int | None = None
    pitch: int = 0

    def at(self, start: int) -> Box:
        return box(start, self.length, self.rows or 1, self.pitch)

    def from_box(self, rows: Bytes) -> Bytes:
        """The runs, given the rows of their box, in which those that touch have become one."""
        if self.rows is None:
            return rows[0]  # type: ignore[no-any-return]
        if self.rows == len(rows):
            return rows
        return np.ndarray((self.rows, self.length), np.uint8, rows[0], 0, (self.pitch, 1))

    def to_box(self, runs: Bytes) -> Bytes:
        """The reverse of `from_box`. Where runs overlap, the later one wins."""
        length, count, pitch = self
        if count is None or count == 1 or pitch == length:
            return runs.reshape(1, -1)
        if pitch > length:
            return runs
        rows = np.empty((1, self.at(0).length), np.uint8)
        self.from_box(rows)[...] = runs
        return rows


@dataclass(eq=False, slots=True)
class Buffer:
    """The part of a local memory that a tensor was given."""

    name: str  # "a VECIN queue buffer"
    start: int
    end: int
    made: CallSite
    asked: int  # The bytes before they were rounded up.
    freed: CallSite | None = None


class Pointer(NamedTuple):
    memory: Memory
    offset: int  # In bytes.
    dtype: DataType
    buffer: Buffer | None = None

    def advance(self, elements: int) -> "Pointer":
        bits = elements * self.dtype.bits
        if bits % 8:
            raise UsageError(f"an {self.dtype} address can only move by an even number of elements")
        return new_tuple(Pointer, (self.memory, self.offset + bits // 8, self.dtype, self.buffer))

    def shift(self, nbytes: int) -> "Pointer":
        return new_tuple(Pointer, (self.memory, self.offset + nbytes, self.dtype, self.buffer))

    def cast(self, dtype: DataType) -> "Pointer":
        return new_tuple(Pointer, (self.memory, self.offset, dtype, self.buffer))

    @property
    def space(self) -> Space:
        return self.memory.space

    @property
    def address(self) -> int:
        return self.memory.origin + self.offset

    @property
    def room(self) -> int:
        """Bytes from here to the end of the buffer or allocation."""
        return (self.buffer.end if self.buffer else self.memory.data.size) - self.offset


def merged_tags(sources: Iterable[Bytes | None]) -> Bytes | None:
    """The poison of values that depend on all `sources`, which broadcast. None is clean."""
    present = [each for each in sources if each is not None]
    return reduce(np.maximum, present) if present else None


def span(memory: Memory, start: int, end: int) -> str:
    """Bytes as a message names them."""
    if memory.space is Space.GM:
        return f"bytes {start}..{end - 1} of {memory.name}"
    return f"{memory.name}[{start:#x}:{end:#x}]"


def view(pointer: Pointer, length: int, rows: int | None = None, pitch: int = 0) -> Region:
    """The bytes of an access that has been checked, as they are now."""
    memory, start = pointer.memory, pointer.offset
    if not length or rows == 0:
        return Region(np.empty(length if rows is None else (rows, length), np.uint8))
    end = start + length + ((rows or 1) - 1) * pitch
    if end > memory.ready:
        memory.initialise(end)
    data, poison = memory.data, memory.poison
    if rows is None:
        return new_tuple(Region, (data[start:end], None if poison is None else poison[start:end]))
    if rows == 1:
        row = None, slice(start, end)
        return new_tuple(Region, (data[row], None if poison is None else poison[row]))
    layout = (rows, length), np.uint8
    return Region(
        np.ndarray(*layout, data, start, (pitch, 1)),
        None if poison is None else np.ndarray(*layout, poison, start, (pitch, 1)),
    )
