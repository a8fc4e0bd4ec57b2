"""Loads and stores with an address for each lane or block: gather, scatter and block strides."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DATA_BLOCK, Array, DataType
from hcclsim._data.usage import integer
from hcclsim._device.isa.register import across, rates, values
from hcclsim._device.isa.register.forms import Forms, RegisterForm, define, for_types, overload
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.lane_types import B16, B32, B64, NUMBERS, UNSIGNED_OF, UP_TO_B32
from hcclsim._device.isa.register.parameters import (
    MASK,
    destination,
    integer_parameter,
    loaded_from,
    source,
    stored_to,
)
from hcclsim._device.isa.register.registers import Register, Vector
from hcclsim._device.isa.register.rows.aligned import returning_loads, store_active
from hcclsim._device.isa.register.rows.pointers import move, typed_pointer
from hcclsim._device.isa.register.step import Cell
from hcclsim._device.isa.register.values import UNSIGNED, VECTOR_BYTES
from hcclsim._device.isa.table.types import types
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.memory.poison import PoisonOrigin
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._engine.history import Mode

_BLOCKS = VECTOR_BYTES // DATA_BLOCK
_STRIDES = integer_parameter("block_stride"), integer_parameter("repeat_stride")
_WIDENED = dict(zip(types("i8 u8"), types("i16 u16"), strict=True))


def _base(step: VectorStep, mode: Mode, tensor: LocalTensor, dtype: DataType) -> Pointer:
    pointer = typed_pointer(step, tensor, dtype)
    step.function.port.require_aligned(step, mode, pointer, pointer.offset, DATA_BLOCK)
    return pointer


def _bytes_at(starts: Array, size: int) -> Array:
    return (starts.astype(np.int64)[:, None] + np.arange(size)).ravel()


def _indices(step: VectorStep, index: Vector, flags: Array) -> Array:
    """The first lanes of `index`. The active ones must not be poison."""
    width, held = index.dtype.sizeof(), index._read(step)
    used = values.shuffled(lambda lanes: np.where(flags, lanes[: flags.size], 0), width, held)
    step.function.port.require_clean(step, used, "steer an address")
    indices, tags = used.data.view(UNSIGNED[width]).astype(np.int64), values.tags(used, width)
    return indices if tags is None else np.where(tags, 0, indices)


def _gather(
    step: VectorStep, pointer: Pointer, starts: Array, size: int, flags: Array, cell: Cell
) -> Region:
    """`size` bytes from each start whose flag is set, and zeros for the others."""
    loaded = step.function.port.gather(step, pointer, _bytes_at(starts[flags], size), cell)

    def place(data: Array) -> Array:
        placed = np.zeros(flags.size * size, np.uint8)
        placed[flags.repeat(size)] = data
        return placed

    return values.shuffled(place, 1, loaded)


def _gather_elements(
    step: VectorStep, dst: Any, src: LocalTensor, index: Vector, mask: Register
) -> None:
    element = src.dtype if _WIDENED.get(src.dtype) is dst.dtype else dst.dtype
    size, width = element.sizeof(), dst.dtype.sizeof()
    pointer, bits = _base(step, Mode.READ, src, element), mask._read(step)
    flags = values.matters(bits, width)
    starts = pointer.offset + _indices(step, index, flags) * size
    value = _gather(step, pointer, starts, size, flags, dst._cell)
    if size < width:
        value = values.shuffled(lambda narrow: values.disperse(narrow, 2), 1, value)
    dst._cell.write(step, values.tainted(value, values.mask_tags(bits, width)))


def gathers() -> Forms:
    for group in (B16, B32):
        lanes = source(UNSIGNED_OF[group[0].sizeof()], "index"), MASK
        pairs = [(each, each) for each in group]
        pairs += [(narrow, wide) for narrow, wide in _WIDENED.items() if wide in group]
        for element, dtype in pairs:
            yield overload((destination(dtype), loaded_from(element), *lanes), _gather_elements)
        yield from returning_loads(dict.fromkeys(group, _gather_elements), lanes)


def long_gather(dtype: DataType, index: DataType) -> RegisterForm:
    """Of 64-bit elements, by indices of 32 or 64 bits."""
    lanes = source(index, "index"), MASK
    return overload((destination(dtype), loaded_from(dtype), *lanes), _gather_elements)


def _load_blocks(
    step: VectorStep, pointer: Pointer, starts: Callable[[Array], Array], dst: Any, mask: Any
) -> None:
    """A block with any active lane is loaded whole. The others are 0, and touch no memory."""
    flags: Array = np.ones(_BLOCKS, bool)
    tags = None
    if mask is not None:
        bits = across.every(dst.dtype.sizeof(), 0, 1, mask._read(step))
        lanes = bits.data.size // _BLOCKS
        flags, tags = values.grouped(bits.data, lanes).max(-1) == 1, values.tags(bits, lanes)
    value = _gather(step, pointer, starts(flags), DATA_BLOCK, flags, dst._cell)
    dst._cell.write(step, values.tainted(value, tags))


def gather_blocks(dtype: DataType) -> Forms:
    def run(
        step: VectorStep, dst: Register, src: LocalTensor, index: Vector, mask: Any = None
    ) -> None:
        pointer = _base(step, Mode.READ, src, dtype)

        def starts(flags: Array) -> Array:
            found = pointer.offset + _indices(step, index, flags)
            worst = int(found[(found % DATA_BLOCK).argmax()])  # It is misaligned, if any is.
            step.function.port.require_aligned(step, Mode.READ, pointer, worst, DATA_BLOCK)
            return found

        _load_blocks(step, pointer, starts, dst, mask)

    parameters = destination(dtype), loaded_from(dtype), source(dtypes.uint32, "index")
    yield overload(parameters, run)
    yield overload((*parameters, MASK), run)


def _block_starts(step: VectorStep, tensor: Any, strides: tuple[int, int], moves: bool) -> Array:
    block, repeat = (integer(each, f"{step.name}'s stride", 0, 2**16 - 1) for each in strides)
    first = tensor._pointer.offset
    if moves:
        move(step, tensor, repeat * DATA_BLOCK)
    else:
        first += repeat * DATA_BLOCK
    starts: Array = first + np.arange(_BLOCKS) * block * DATA_BLOCK
    return starts


def strided_load(dtype: DataType, moves: bool) -> Forms:
    def run(
        step: VectorStep, dst: Register, src: LocalTensor, block: int, repeat: int, mask: Register
    ) -> None:
        pointer = _base(step, Mode.READ, src, dtype)
        starts = _block_starts(step, src, (block, repeat), moves)
        _load_blocks(step, pointer, lambda flags: starts, dst, mask)

    yield overload((destination(dtype), loaded_from(dtype, moves), *_STRIDES, MASK), run)


def _returning_strided_loads() -> Forms:
    bodies = {dtype: next(strided_load(dtype, moves=False)).body for dtype in UP_TO_B32}
    return returning_loads(bodies, (*_STRIDES, MASK))


def strided_store(dtype: DataType, moves: bool) -> Forms:
    def run(
        step: VectorStep, dst: LocalTensor, src: Register, block: int, repeat: int, mask: Register
    ) -> None:
        pointer = _base(step, Mode.WRITE, dst, dtype)
        addresses = _bytes_at(_block_starts(step, dst, (block, repeat), moves), DATA_BLOCK)
        value, bits = src._read(step), mask._read(step)
        store_active(step, pointer, addresses, value, bits, dtype.sizeof(), src._cell)

    yield overload((stored_to(dtype, moves), source(dtype), *_STRIDES, MASK), run)


def scatter(dtype: DataType, index: DataType | None = None) -> Forms:
    size = dtype.sizeof()
    width = max(size, 2)  # Bytes are taken from the even lanes.

    def run(
        step: VectorStep, dst: LocalTensor, src: Register, index: Vector, mask: Register
    ) -> None:
        pointer, bits = _base(step, Mode.WRITE, dst, dtype), mask._read(step)
        step.function.port.require_clean(step, across.every(width, 0, 1, bits), "steer a scatter")
        flags = values.matters(bits, width)
        indices = _indices(step, index, flags)[flags]
        value = values.shuffled(lambda lanes: lanes[:: width // size][flags], size, src._read(step))
        if indices.size:
            value = values.tainted(value, _collisions(step, indices, value, size))
        addresses = _bytes_at(pointer.offset + indices * size, size)
        step.function.port.scatter(step, pointer, addresses, value, src._cell)

    rest = source(index or UNSIGNED_OF[width], "index"), MASK
    yield overload((stored_to(dtype), source(dtype), *rest), run)
    yield overload((source(dtype), stored_to(dtype), *rest), partial(_deprecated_order, run))


def _deprecated_order(
    run: Callable[..., None], step: VectorStep, src: Any, dst: Any, *rest: Any
) -> None:
    run(step, dst, src, *rest)


def _collisions(step: VectorStep, indices: Array, value: Region, size: int) -> Array | None:
    """Poison for the lanes that share an index with a lane of another value."""
    lanes = value.data.view(UNSIGNED[size])
    collides = ((indices[:, None] == indices) & (lanes[:, None] != lanes)).any(-1)
    if not collides.any():
        return None
    origin = PoisonOrigin(
        f"one of several values that {step.name} stored at one index",
        "give each active lane its own index",
        step.source,
    )
    return np.where(collides, np.uint8(step.core.kernel_run.poison.tag(origin)), np.uint8(0))


_define = partial(define, rates=rates.SCATTERED)
_define("asc_gather", "From UB, element index[i] in lane i; bytes are zero-extended.", gathers)
define(
    "asc_gather_datablock",
    "block k from byte index[k].",
    for_types,
    UP_TO_B32 + B64,
    gather_blocks,
    rates=rates.BLOCK_GATHERS,
)
_define("asc_scatter", "store lane i at element index[i].", for_types, NUMBERS, scatter)
_STRIDED = (
    "With two strides, it takes eight separate blocks.",
    for_types,
    (*UP_TO_B32, dtypes.int64),
)
for _suffix, _moves in (("", False), ("_postupdate", True)):
    _define(f"asc_loadalign{_suffix}", *_STRIDED, strided_load, _moves)
    _define(f"asc_storealign{_suffix}", *_STRIDED, strided_store, _moves)
_define(
    "asc_loadalign_datablock_strided",
    "a register of eight separate blocks.",
    _returning_strided_loads,
)
