"""Where an instruction's lanes lie in UB. Loads and stores carry a poison tag for each lane."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.dtypes import DATA_BLOCK, Array, Bytes, DataType
from hcclsim._device.check import uninitialised
from hcclsim._device.isa.numerics.conversion import pack_nibbles, unpack_nibbles
from hcclsim._device.machine.access import Operation
from hcclsim._device.memory.poison import PoisonTable
from hcclsim._device.memory.spaces import Pointer, Region, view
from hcclsim._engine.boxes import Box, box
from hcclsim._engine.history import Mode


class Lanes(NamedTuple):
    values: Array
    tags: Bytes | None = None  # None if every lane is clean


def decode(region: Region, dtype: DataType) -> Lanes:
    data, poison = region
    tags = poison if poison is not None and poison.any() else None
    if dtype.bits == 4:
        return Lanes(unpack_nibbles(data), None if tags is None else tags.repeat(2, -1))
    if tags is not None:
        tags = tags.reshape(*tags.shape[:-1], -1, dtype.sizeof()).max(-1)
    return Lanes(data.view(dtype.numpy), tags)


def encode(lanes: Lanes, dtype: DataType) -> Region:
    values, tags = lanes
    if dtype.bits == 4:
        pairs = None if tags is None else np.maximum(tags[..., ::2], tags[..., 1::2])
        return Region(pack_nibbles(values), pairs)
    data = np.ascontiguousarray(values).view(np.uint8)
    return Region(data, None if tags is None else tags.repeat(dtype.sizeof(), -1))


@dataclass
class Dense:
    """The first `count` elements."""

    pointer: Pointer
    count: int

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.count,)

    @property
    def length(self) -> int:
        return self.count * self.pointer.dtype.bits // 8

    def load(self, op: Operation) -> Lanes:
        return decode(op.read(self.pointer, self.length), self.pointer.dtype)

    def store(self, op: Operation, lanes: Lanes) -> None:
        op.write(self.pointer, encode(lanes, self.pointer.dtype))


class Stride(NamedTuple):
    """In 32-byte blocks: between the blocks of one repeat, and between repeats."""

    block: int = 1
    repeat: int = 8


@dataclass
class Strided:
    """The active lanes of each repeat, as one row for each repeat."""

    pointer: Pointer
    active: Array  # a flag for each lane of a repeat
    repeats: int
    stride: Stride

    @property
    def shape(self) -> tuple[int, ...]:
        return self.repeats, int(np.count_nonzero(self.active))

    @cached_property
    def offsets(self) -> Array:
        """The offset of every byte from the pointer."""
        bits = self.pointer.dtype.bits
        flags = self.active[::2] if bits == 4 else self.active.repeat(bits // 8)
        blocks, within = np.divmod(np.flatnonzero(flags), DATA_BLOCK)
        starts = np.arange(self.repeats)[:, None] * self.stride.repeat
        offsets: Array = (starts + blocks * self.stride.block) * DATA_BLOCK + within
        return offsets

    @property
    def length(self) -> int:
        return int(self.offsets[-1].max()) + 1

    def one_repeat(self, index: int) -> Self:
        pointer = self.pointer.shift(index * self.stride.repeat * DATA_BLOCK)
        return replace(self, pointer=pointer, repeats=1)

    def load(self, op: Operation) -> Lanes:
        data, poison = self._access(op, Mode.READ)
        tags = None if poison is None else poison[self.offsets]
        if tags is not None and np.count_nonzero(tags):
            tags = uninitialised.first_read(op.kernel_run.poison, tags, self.pointer, op.issuer)
        return decode(Region(data[self.offsets], tags), self.pointer.dtype)

    def store(self, op: Operation, lanes: Lanes) -> None:
        value = encode(lanes, self.pointer.dtype)
        data, poison = self._access(op, Mode.WRITE)
        data[self.offsets] = value.data
        if poison is not None:
            poison[self.offsets] = 0 if value.poison is None else value.poison

    def _access(self, op: Operation, mode: Mode) -> Region:
        """Only the bytes of active lanes can race: one box for each run of them in a repeat."""
        pointer, pitch = self.pointer, self.stride.repeat * DATA_BLOCK
        op.check(mode, pointer, Box(pointer.offset, self.length))
        first = np.unique(self.offsets[0])
        for run in np.split(first, np.flatnonzero(np.diff(first) > 1) + 1):
            extent = box(pointer.offset + int(run[0]), run.size, self.repeats, pitch)
            op.track(mode, pointer.memory, extent)
        return view(pointer, self.length)


def _tags_of_bytes(table: PoisonTable, lane_tags: Bytes) -> Bytes:
    """One poison tag for each byte of a bit mask.

    Comparing a tail poisons only some bits of the last byte, so that byte gets its own tag.
    """
    tags: Bytes = lane_tags.reshape(-1, 8).max(-1)
    patterns = np.packbits(lane_tags, bitorder="little")
    for pattern in np.unique(patterns[(patterns != 0) & (patterns != 0xFF)]).tolist():
        tag = int(tags[patterns == pattern][0])
        what = f"comparisons (in bits {pattern:#010b}) of {table.origins[tag].what}"
        origin = table.origins[tag]._replace(what=what, bits=pattern)
        tags[patterns == pattern] = table.tag(origin, otherwise=tag)
    return tags


def load_bits(op: Operation, pointer: Pointer, numbers: Array) -> Lanes:
    """The bits with the given numbers, counted from the low end of the first byte."""
    data, poison = op.read(pointer, ceil_div(int(numbers.max()) + 1, 8))
    bits = np.unpackbits(data, bitorder="little")[numbers].view(bool)
    if poison is None or not poison.any():
        return Lanes(bits)
    by_tag = np.array([origin.bits for origin in op.kernel_run.poison.origins], np.uint8)
    spoilt = np.unpackbits(by_tag[poison], bitorder="little")
    return Lanes(bits, (poison.repeat(8) * spoilt)[numbers])


def store_bits(op: Operation, pointer: Pointer, lanes: Lanes) -> None:
    tags = None if lanes.tags is None else _tags_of_bytes(op.kernel_run.poison, lanes.tags)
    op.write(pointer, Region(np.packbits(lanes.values, bitorder="little"), tags))
