"""Aligned loads and stores. A table row gives a lane layout, for all addressing modes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hcclsim._data.dtypes import DATA_BLOCK, Array, DataType
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.register import across, rates, values
from hcclsim._device.isa.register.forms import (
    Forms,
    RegisterForm,
    define,
    overload,
    report_one_destination,
)
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.lane_types import B8, B16, B32, B64, UP_TO_B32
from hcclsim._device.isa.register.parameters import (
    MASK,
    destination,
    loaded_from,
    register_kind,
    source,
    stored_to,
)
from hcclsim._device.isa.register.registers import Register, vector_bool, vector_of
from hcclsim._device.isa.register.rows.pointers import (
    AT_POINTER,
    FIXED,
    POST_UPDATE,
    Addressing,
    Locate,
    typed_pointer,
)
from hcclsim._device.isa.register.step import Cell
from hcclsim._device.isa.register.traces import BatchMode
from hcclsim._device.isa.register.values import VECTOR_BYTES
from hcclsim._device.isa.table.kinds import Parameter
from hcclsim._device.isa.table.types import types
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._engine.history import Mode

_access = partial(overload, batch_mode=BatchMode.ACCESS)


class LoadRow(NamedTuple):
    dtypes: Sequence[DataType]
    size: int  # What one load reads. It is also the alignment, up to one block.
    spread: Callable[[Array], Array] | None  # from the elements in memory to the lanes
    mask_size: int = 0  # the size for the overload that loads a mask, if there is one
    counts_elements: bool = False  # Otherwise the size is in bytes.


class StoreRow(NamedTuple):
    dtypes: Sequence[DataType]
    narrow: Callable[..., Array] | None  # from the lanes to the elements in memory
    is_masked: bool = True
    sources: int = 1
    mask_spacing: int = 0  # the spacing of the bits that the overload for masks stores, if any


def _loads(row: LoadRow, modes: Sequence[Addressing]) -> Forms:
    for mode in modes:
        by_type = {dtype: load(row, dtype, dtype.sizeof(), mode) for dtype in row.dtypes}
        yield from by_type.values()
        if row.mask_size:
            yield load(row, None, 1, mode)
        bodies = {dtype: form.body for dtype, form in by_type.items()}
        yield from returning_loads(bodies, mode.offset, mode.moves, BatchMode.ACCESS)


def load(row: LoadRow, dtype: DataType | None, width: int, mode: Addressing) -> RegisterForm:
    """It moves lanes of `width` bytes. A `dtype` of None is a mask, whose offsets are in bytes."""
    if dtype is None:
        unit, size = 1, row.mask_size
    else:
        unit, size = dtype.sizeof(), row.size * width if row.counts_elements else row.size
    align, spread, locate = min(size, DATA_BLOCK), row.spread, mode.locate

    def run(step: VectorStep, dst: Register, src: LocalTensor, *offset: Any) -> None:
        pointer, cell = typed_pointer(step, src, dtype), dst._cell
        start = locate(step, src, unit, *offset)
        value = step.function.port.load(step, pointer, start, size, align, (cell,))
        if dtype is None:
            value = values.unpack_bits(value)
        cell.write(step, values.shuffled(spread, width, value) if spread else value)

    pointer = loaded_from(dtype, mode.moves)
    return _access((destination(dtype or vector_bool), pointer, *mode.offset), run)


def returning_loads(
    by_type: dict[DataType, Callable[..., None]],
    others: Sequence[Parameter] = (),
    moves: bool = False,
    batch_mode: BatchMode = BatchMode.NEVER,
) -> Forms:
    """The overloads that return a register of their pointer's type.

    In Python a pointer's class does not tell that type, so they share one body.
    """

    def run(step: VectorStep, src: LocalTensor, *rest: Any) -> Register:
        if src.dtype not in by_type:
            raise UsageError(f"{step.name} has no overload for a pointer to {src.dtype}")
        dst = vector_of(src.dtype)()
        by_type[src.dtype](step, dst, src, *rest)
        return dst

    for dtype in by_type:
        result = replace(register_kind(dtype), python="Any")
        yield overload((loaded_from(dtype, moves), *others), run, result, batch_mode)


def _returning_mask_load(row: LoadRow) -> Forms:
    form = load(row, None, 1, AT_POINTER)

    def run(step: VectorStep, src: LocalTensor) -> vector_bool:
        mask = vector_bool()
        form.body(step, mask, src)
        return mask

    yield _access(form.parameters[1:], run, register_kind(vector_bool))


def _deinterleaving_loads(dtypes: Sequence[DataType], modes: Sequence[Addressing]) -> Forms:
    return (deinterleaving_load(dtype, dtype.sizeof(), mode) for mode in modes for dtype in dtypes)


def deinterleaving_load(dtype: DataType, width: int, mode: Addressing) -> RegisterForm:
    def run(
        step: VectorStep, even: Register, odd: Register, src: LocalTensor, *offset: Any
    ) -> None:
        pointer, cells = typed_pointer(step, src, dtype), (even._cell, odd._cell)
        if even._cell is odd._cell:
            report_one_destination(step)
        start = mode.locate(step, src, dtype.sizeof(), *offset)
        both = step.function.port.load(step, pointer, start, 2 * VECTOR_BYTES, DATA_BLOCK, cells)
        for cell, half in zip(cells, across.deinterleave(width, both), strict=True):
            cell.write(step, half)

    destinations = [destination(dtype)] * 2
    return _access((*destinations, loaded_from(dtype, mode.moves), *mode.offset), run)


def _stores(row: StoreRow, modes: Sequence[Addressing]) -> Forms:
    for mode in modes:
        yield from (store(row, dtype, dtype.sizeof(), mode) for dtype in row.dtypes)
        if row.mask_spacing:
            yield mask_store(row.mask_spacing, mode)


def store(row: StoreRow, dtype: DataType, width: int, mode: Addressing) -> RegisterForm:
    """It moves lanes of `width` bytes, and reads its mask at that width too."""
    parameters = stored_to(dtype, mode.moves), *[source(dtype)] * row.sources, *mode.offset
    if row.is_masked:
        return _access((*parameters, MASK), _masked_store(row, dtype, width, mode.locate))
    return _access(parameters, _whole_store(row, dtype, width, mode.locate))


def _masked_store(
    row: StoreRow, dtype: DataType, width: int, locate: Locate
) -> Callable[..., None]:
    unit, narrow = dtype.sizeof(), row.narrow

    def run(step: VectorStep, dst: LocalTensor, src: Register, *rest: Any) -> None:
        pointer = typed_pointer(step, dst, dtype)
        start = locate(step, dst, unit, *rest[:-1])
        value, mask = src._read(step), rest[-1]._read(step)
        if narrow:
            value = values.shuffled(narrow, width, value)
        if values.is_full(mask, width):
            step.function.port.store(step, pointer, start, value, DATA_BLOCK, (src._cell,))
        else:
            step.function.port.require_aligned(step, Mode.WRITE, pointer, start, DATA_BLOCK)
            addresses = np.arange(start, start + value.data.size)
            store_active(step, pointer, addresses, value, mask, width, src._cell)

    return run


def store_active(
    step: VectorStep,
    pointer: Pointer,
    addresses: Array,
    value: Region,
    mask: Region,
    width: int,
    cell: Cell,
) -> None:
    """Store the bytes of the active lanes. Where a mask bit is poison, so is the memory."""
    flags, mask_poison = values.active(mask, width), values.mask_tags(mask, width)
    lanes = flags if mask_poison is None else flags | (mask_poison != 0)
    written = lanes.repeat(addresses.size // flags.size)
    stored = values.shuffled(lambda data: data[written], 1, values.tainted(value, mask_poison))
    step.function.port.scatter(step, pointer, addresses[written], stored, cell)


def _whole_store(row: StoreRow, dtype: DataType, width: int, locate: Locate) -> Callable[..., None]:
    def run(step: VectorStep, dst: LocalTensor, *rest: Any) -> None:
        pointer, sources = typed_pointer(step, dst, dtype), rest[: row.sources]
        start = locate(step, dst, dtype.sizeof(), *rest[row.sources :])
        assert row.narrow
        value = values.shuffled(row.narrow, width, *(x._read(step) for x in sources))
        align = min(value.data.shape[-1], DATA_BLOCK)
        step.function.port.store(step, pointer, start, value, align, [x._cell for x in sources])

    return run


def mask_store(spacing: int, mode: Addressing) -> RegisterForm:
    def run(step: VectorStep, dst: LocalTensor, src: vector_bool, *offset: Any) -> None:
        pointer, start = typed_pointer(step, dst, None), mode.locate(step, dst, 1, *offset)
        value = values.pack_bits(across.every(spacing, 0, 1, src._read(step)))
        step.function.port.store(step, pointer, start, value, value.data.shape[-1], [src._cell])

    return _access((stored_to(None, mode.moves), source(vector_bool), *mode.offset), run)


def _row(names: str, summary: str, family: Callable[..., Forms], row: object) -> None:
    """Define each name with its fixed addressing modes, and again with _postupdate."""
    for name in names.split():
        define(f"asc_{name}", f"{summary}.", family, row, FIXED, rates=rates.CONTIGUOUS)
        then = f"{summary}; the pointer then moves by the offset."
        define(f"asc_{name}_postupdate", then, family, row, POST_UPDATE, rates=rates.CONTIGUOUS)


def _fill(part: Array) -> Array:
    return np.tile(part, VECTOR_BYTES // (part.shape[-1] * part.itemsize))


def _fill_blocks(elements: Array) -> Array:
    return elements.repeat(DATA_BLOCK // elements.itemsize, -1)


LOAD = LoadRow(UP_TO_B32 + B64, 256, None, mask_size=32)
BROADCAST_ELEMENT = LoadRow(UP_TO_B32, 1, _fill, counts_elements=True)
BROADCAST_BLOCK = LoadRow(UP_TO_B32, DATA_BLOCK, _fill)
ELEMENTS_TO_BLOCKS = LoadRow(B16 + B32, 8, _fill_blocks, counts_elements=True)
UPSAMPLE = LoadRow(B8 + B16, 128, lambda x: x.repeat(2, -1), mask_size=16)
DOWNSAMPLE = LoadRow(B8 + B16, 512, lambda x: x[..., ::2], mask_size=64)
UNPACK = LoadRow(UP_TO_B32, 128, lambda x: values.disperse(x, 2))
UNPACK_FOUR = LoadRow(B8, 64, lambda x: values.disperse(x, 4))

STORE = StoreRow(UP_TO_B32 + B64, None, mask_spacing=1)
FIRST_ELEMENT = StoreRow(UP_TO_B32, lambda x: x[..., :1], is_masked=False)
PACK = StoreRow(B16 + B32 + B64, lambda x: x.astype(f"u{x.itemsize // 2}"), mask_spacing=2)
PACK_FOUR = StoreRow(B32, lambda x: x.astype(np.uint8))
INTERLEAVE = StoreRow(B8 + B16 + types("i32 u32"), values.interleave, is_masked=False, sources=2)

_row("loadalign", "load 256 bytes", _loads, LOAD)
_row("loadalign_deintlv", "load the even and the odd elements", _deinterleaving_loads, UP_TO_B32)
for _names, _summary, _load_row in (
    ("brc_elem brc", "one element into every lane", BROADCAST_ELEMENT),
    ("brc_datablock brc_v2", "one block into every block", BROADCAST_BLOCK),
    ("brc_elem2datablock brc_v3", "element k into every lane of block k", ELEMENTS_TO_BLOCKS),
    ("upsample", "each element twice", UPSAMPLE),
    ("downsample", "the even elements", DOWNSAMPLE),
    ("unpack", "the even lanes, and zero the rest", UNPACK),
    ("unpack4 unpack_v2", "every fourth lane", UNPACK_FOUR),
):
    _c_names = " ".join(f"loadalign_{name}" for name in _names.split())
    _row(_c_names, f"load {_summary}", _loads, _load_row)
for _suffix, _summary, _load_row in (
    ("", "the mask that 32 bytes hold.", LOAD),
    ("_upsample", "a mask with each bit of 16 bytes twice.", UPSAMPLE),
    ("_downsample", "a mask of the even bits of 64 bytes.", DOWNSAMPLE),
):
    define(
        f"asc_loadalign_mask{_suffix}",
        _summary,
        _returning_mask_load,
        _load_row,
        rates=rates.CONTIGUOUS,
    )

_row("storealign", "store the active lanes", _stores, STORE)
_row("storealign_1st", "store lane 0", _stores, FIRST_ELEMENT)
_row("storealign_pack", "store the low half of each active lane", _stores, PACK)
_summary = "store the low byte of each active lane"
_row("storealign_pack_quarter storealign_pack_v2", _summary, _stores, PACK_FOUR)
_summary = "store two registers as a0 b0 a1 b1 ..."
define("asc_storealign_intlv", _summary, _stores, INTERLEAVE, FIXED, rates=rates.CONTIGUOUS)
