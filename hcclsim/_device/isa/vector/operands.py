"""Layouts, which say where an operand's lanes lie from its pointer, and load and store them.

`Dense` serves a count, `Strided` a mask with repeats and strides, and `Spread` a count with
strides, as in counter mode. Values travel as `Lanes`, with a poison tag for each.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.dtypes import DATA_BLOCK, Array, Bytes, DataType, uint8
from hcclsim._device.check import uninitialised
from hcclsim._device.isa.numerics.conversion import pack_nibbles, unpack_nibbles
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.poison import POISON_BYTE, PoisonOrigin, PoisonTable
from hcclsim._device.memory.spaces import Pointer, Region, view
from hcclsim._engine.boxes import Box, box
from hcclsim._engine.history import Mode
from hcclsim._engine.tuples import new_tuple


class Lanes(NamedTuple):
    values: Array
    tags: Bytes | None = None  # None if every lane is clean.

    def tags_or_zeros(self) -> Bytes:
        return np.zeros(self.values.shape, np.uint8) if self.tags is None else self.tags


def poison_tag(call: Call, what: str, hint: str) -> np.uint8:
    """The tag for values that this call leaves undefined. `what` completes "they hold ..."."""
    return np.uint8(call.core.kernel_run.poison.tag(PoisonOrigin(what, hint, call.source)))


def spoil(call: Call, op: Operation, scratch: Pointer, length: int, what: str, hint: str) -> None:
    """Leave bytes undefined, as a call does with its temporary buffer."""
    tags = np.full(length, poison_tag(call, what, hint))
    op.write(scratch, Region(np.full(length, POISON_BYTE, np.uint8), tags))


def spoil_scratch(call: Call, op: Operation, scratch: Pointer, length: int) -> None:
    if length:
        what = f"what {call.name} left in its temporary buffer"
        hint = "give the call a buffer of its own, or refill this one"
        spoil(call, op, scratch, length, what, hint)


def spread_tags(values: Array, tags: Bytes | None) -> Lanes:
    """Lanes whose tags may have come from a single element."""
    return Lanes(values, None if tags is None else np.broadcast_to(tags, values.shape))


def decode(region: Region, dtype: DataType) -> Lanes:
    """Bytes as lanes of `dtype`. A lane is poison if any of its bytes is."""
    data, tags = region
    if dtype.bits == 4:
        return Lanes(unpack_nibbles(data), None if tags is None else tags.repeat(2, -1))
    if tags is not None:
        tags = tags.reshape(*tags.shape[:-1], -1, dtype.sizeof()).max(-1)
    return new_tuple(Lanes, (data.view(dtype.numpy), tags))


def encode(lanes: Lanes, dtype: DataType) -> Region:
    """The reverse of `decode`."""
    values, tags = lanes
    if dtype.bits == 4:
        pairs = None if tags is None else np.maximum(tags[..., ::2], tags[..., 1::2])
        return Region(pack_nibbles(values), pairs)
    data = np.ascontiguousarray(values).view(np.uint8)
    return new_tuple(Region, (data, None if tags is None else tags.repeat(dtype.sizeof(), -1)))


class Dense:
    """The first `count` elements."""

    def __init__(self, dtype: DataType, count: int) -> None:
        self.dtype, self.count = dtype, count
        self.shape: tuple[int, ...] = (count,)
        self.length = count * dtype.bits // 8  # From its first byte to its last.

    def as_bytes(self) -> "Dense":
        return Dense(uint8, self.length)

    def load(self, op: Operation, pointer: Pointer) -> Lanes:
        return decode(op.read(pointer, self.length), self.dtype)

    def store(self, op: Operation, pointer: Pointer, lanes: Lanes) -> None:
        op.write(pointer, encode(lanes, self.dtype))


class Element(Dense):
    """One element that serves every lane. It needs only the alignment of its type."""

    def __init__(self, dtype: DataType) -> None:
        super().__init__(dtype, 1)

    def each_repeat(self) -> Iterator[tuple["Element", int]]:
        return repeat((self, 0))

    def load(self, op: Operation, pointer: Pointer) -> Lanes:
        return decode(op.read(pointer, self.length, align=self.length), self.dtype)


class Stride(NamedTuple):
    """In 32-byte blocks: between the blocks of one repeat, and between repeats."""

    block: int = 1
    repeat: int = 8


class Strided:
    """The active lanes of each repeat, as one row for each repeat."""

    def __init__(self, dtype: DataType, active: Array, repeats: int, stride: Stride) -> None:
        """`active` has a flag for each lane of a repeat."""
        self.dtype, self.active, self.repeats, self.stride = dtype, active, repeats, stride
        self.shape: tuple[int, ...] = repeats, int(np.count_nonzero(active))
        self.pitch = stride.repeat * DATA_BLOCK
        flags = active[::2] if dtype.bits == 4 else active.repeat(dtype.bits // 8)
        blocks, within = np.divmod(np.flatnonzero(flags), DATA_BLOCK)
        self._first = blocks * stride.block * DATA_BLOCK + within  # The bytes of repeat 0.
        self.reach = int(self._first.max(initial=-1)) + 1  # The length of one repeat.
        self.length = self.reach + (repeats - 1) * self.pitch if self.reach and repeats else 0
        is_one_run = np.array_equal(self._first, np.arange(self.reach))
        # A box of equal runs can be read and written at once, with no array of offsets.
        self._is_box = is_one_run and (repeats == 1 or self.pitch >= self.reach)

    def as_bytes(self) -> "Strided":
        return Strided(uint8, self.active.repeat(self.dtype.sizeof()), self.repeats, self.stride)

    @cached_property
    def offsets(self) -> Array:
        """The offset of every byte from the pointer."""
        offsets: Array = np.arange(self.repeats)[:, None] * self.pitch + self._first
        return offsets

    @cached_property
    def _runs(self) -> list[tuple[int, int]]:
        """The start and length of each run of active bytes in a repeat."""
        first = np.unique(self._first)
        runs = np.split(first, np.flatnonzero(np.diff(first) > 1) + 1)
        return [(int(run[0]), run.size) for run in runs]

    def each_repeat(self) -> Iterator[tuple["Strided", int]]:
        """The layout of each repeat, and its offset in bytes."""
        one = Strided(self.dtype, self.active, 1, self.stride)
        return ((one, index * self.pitch) for index in range(self.repeats))

    def load(self, op: Operation, pointer: Pointer) -> Lanes:
        if self._is_box:
            return decode(op.read(pointer, self.reach, self.repeats, self.pitch), self.dtype)
        data, poison = self._access(op, Mode.READ, pointer)
        tags = None if poison is None else poison[self.offsets]
        if tags is None or not np.count_nonzero(tags):
            return decode(Region(data[self.offsets]), self.dtype)
        tags = uninitialised.first_read(op.kernel_run.poison, tags, pointer, op.issuer)
        return decode(Region(data[self.offsets], tags), self.dtype)

    def store(self, op: Operation, pointer: Pointer, lanes: Lanes) -> None:
        value = encode(lanes, self.dtype)
        if self._is_box:
            op.write(pointer, value, self.pitch)
            return
        data, poison = self._access(op, Mode.WRITE, pointer)
        data[self.offsets] = value.data
        if poison is not None:
            poison[self.offsets] = 0 if value.poison is None else value.poison

    def _access(self, op: Operation, mode: Mode, pointer: Pointer) -> Region:
        """Only the bytes of active lanes can race: one box for each run of them in a repeat."""
        op.check(mode, pointer, Box(pointer.offset, self.length))
        for start, length in self._runs:
            extent = box(pointer.offset + start, length, self.repeats, self.pitch)
            op.track(mode, pointer.memory, extent)
        return view(pointer, self.length)


class Spread(Dense):
    """The first `count` elements of as many strided repeats as they need, as in counter mode."""

    def __init__(self, dtype: DataType, count: int, lanes: int, stride: Stride) -> None:
        """A repeat has `lanes` elements."""
        super().__init__(dtype, count)
        repeats, rest = divmod(count, lanes)
        everything = np.ones(lanes, bool)
        self.whole = Strided(dtype, everything, repeats, stride)
        self.tail = Strided(dtype, np.arange(lanes) < rest, 1, stride)
        self.padded = Strided(dtype, everything, ceil_div(count, lanes), stride)
        self._tail_offset = repeats * self.whole.pitch
        self.length = max(self.whole.length, self._tail_offset + self.tail.length if rest else 0)

    def as_bytes(self) -> "Spread":
        size, whole = self.dtype.sizeof(), self.whole
        return Spread(uint8, self.count * size, whole.active.size * size, whole.stride)

    def each_repeat(self) -> Iterator[tuple[Strided, int]]:
        yield from self.whole.each_repeat()
        if self.tail.length:
            yield self.tail, self._tail_offset

    def parts(self, pointer: Pointer) -> Iterator[tuple[Strided, Pointer, slice]]:
        """The whole repeats and then the short one, each with its start and its elements."""
        split = self.whole.repeats * self.whole.active.size
        if split:
            yield self.whole, pointer, slice(split)
        if split < self.count:
            yield self.tail, pointer.shift(self._tail_offset), slice(split, None)

    def load(self, op: Operation, pointer: Pointer) -> Lanes:
        values, tags = np.empty(self.count, self.dtype.numpy), np.zeros(self.count, np.uint8)
        for layout, start, part in self.parts(pointer):
            lanes = layout.load(op, start)
            values[part] = lanes.values.ravel()
            if lanes.tags is not None:
                tags[part] = lanes.tags.ravel()
        return Lanes(values, tags if tags.any() else None)

    def store(self, op: Operation, pointer: Pointer, lanes: Lanes) -> None:
        for layout, start, part in self.parts(pointer):
            tags = None if lanes.tags is None else lanes.tags[part].reshape(layout.shape)
            layout.store(op, start, Lanes(lanes.values[part].reshape(layout.shape), tags))


Layout = Dense | Strided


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


def load_bits(op: Operation, pointer: Pointer, numbers: Array, align: int = 0) -> Lanes:
    """The bits with the given numbers, counted from the low end of the first byte."""
    data, poison = op.read(pointer, ceil_div(int(numbers.max()) + 1, 8), align=align)
    bits = np.unpackbits(data, bitorder="little")[numbers].view(bool)
    if poison is None or not poison.any():
        return Lanes(bits)
    by_tag = np.array([origin.bits for origin in op.kernel_run.poison.origins], np.uint8)
    spoilt = np.unpackbits(by_tag[poison], bitorder="little")
    return Lanes(bits, (poison.repeat(8) * spoilt)[numbers])


def store_bits(op: Operation, pointer: Pointer, lanes: Lanes, align: int = 0) -> None:
    tags = None if lanes.tags is None else _tags_of_bytes(op.kernel_run.poison, lanes.tags)
    op.write(pointer, Region(np.packbits(lanes.values, bitorder="little"), tags), align=align)
