"""Flat memories and pointers into them. Only `access.py` touches their bytes."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hcclsim._data.dtypes import Bytes, DataType
from hcclsim._data.enums import TPosition
from hcclsim._data.usage import UsageError
from hcclsim._device.poison import NEVER_WRITTEN, POISON_BYTE, Shadow
from hcclsim._diagnostics.source import Source
from hcclsim._engine.history import History

if TYPE_CHECKING:
    from hcclsim._device.access import Port
    from hcclsim._device.signals import Journal


class Space(Enum):
    """A kind of memory: the chip profile's field for its size, and its alignment in bytes."""

    GM = "gm_size", 1
    UB = "ub_size", 32
    L1 = "l1_size", 32
    L0A = "l0a_size", 512
    L0B = "l0b_size", 512
    L0C = "l0c_size", 64
    BT = "bt_size", 64

    def __init__(self, size_field: str, alignment: int) -> None:
        self.size_field, self.alignment = size_field, alignment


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
}


@dataclass(eq=False, slots=True)
class Memory:
    """One GM allocation, or one of a core's local memories."""

    name: str  # "argument 'x'" or "UB"
    space: Space
    data: Bytes
    history: History | None  # None when checks are off
    origin: int = 0  # its address; aliased arguments share one history at their true distance
    poison: Bytes | None = None  # for each byte of a checked local memory, a tag or 0
    ready: int = 0  # bytes from here on are not initialised yet
    owner: object = None  # the core of a local memory
    journal: "Journal | None" = None  # of the writes that may be flags
    port: "Port | None" = None  # if other ranks can reach it too, it keeps the history and journal
    shadow: Shadow | None = None  # The tags of checked GM, which aliased arguments share.
    slack: Bytes | None = None  # What the allocator adds after the end of an array.
    is_scratch: bool = False  # Nobody looks at it after the launch.

    @classmethod
    def local(cls, space: Space, data: Bytes, owner: object, checked: bool) -> "Memory":
        history, poison = (History(), np.empty(data.size, np.uint8)) if checked else (None, None)
        return cls(space.name, space, data, history, 0, poison, 0, owner)

    def initialise(self, end: int) -> None:
        """Poison on demand: filling every UB at launch would cost more than most kernels."""
        self.data[self.ready : end] = POISON_BYTE
        if self.poison is not None:
            self.poison[self.ready : end] = NEVER_WRITTEN
        self.ready = end


@dataclass(eq=False, slots=True)
class Buffer:
    """The part of a local memory that a tensor was given."""

    name: str  # "a VECIN queue buffer"
    start: int
    end: int
    made: Source
    asked: int  # bytes, before they were rounded up
    freed: Source | None = None


class Pointer(NamedTuple):
    memory: Memory
    offset: int  # bytes
    dtype: DataType
    buffer: Buffer | None = None

    def advance(self, elements: int) -> "Pointer":
        bits = elements * self.dtype.bits
        if bits % 8:
            raise UsageError(f"an {self.dtype} address can only move by an even number of elements")
        return Pointer(self.memory, self.offset + bits // 8, self.dtype, self.buffer)

    def shift(self, nbytes: int) -> "Pointer":
        return Pointer(self.memory, self.offset + nbytes, self.dtype, self.buffer)

    def cast(self, dtype: DataType) -> "Pointer":
        return Pointer(self.memory, self.offset, dtype, self.buffer)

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
