"""Loads and stores that need only their element's alignment."""

from collections.abc import Callable, Sequence
from operator import index
from typing import Any

from hcclsim._data.dtypes import DataType
from hcclsim._device.isa.register import across, rates, values
from hcclsim._device.isa.register.forms import Forms, RegisterForm, define, for_types, overload
from hcclsim._device.isa.register.function import SpecialRegisters, VectorStep
from hcclsim._device.isa.register.lane_types import UP_TO_B32
from hcclsim._device.isa.register.parameters import (
    ADDR_REG,
    COUNT,
    MASK,
    destination,
    loaded_from,
    source,
    stored_to,
)
from hcclsim._device.isa.register.registers import (
    VECTOR_TYPES,
    Vector,
    addr_reg,
    vector_bool,
    vector_load_unalign,
    vector_store_unalign,
)
from hcclsim._device.isa.register.rows.aligned import returning_loads
from hcclsim._device.isa.register.rows.pointers import (
    AT_OFFSET,
    FIXED,
    POST_UPDATE,
    Addressing,
    Locate,
    at_offset,
    at_register,
    move,
    then_move,
    typed_pointer,
)
from hcclsim._device.isa.register.rows.rearrange import squeeze
from hcclsim._device.isa.register.step import UNALIGNED_LOADS, UNALIGNED_STORES, Cell
from hcclsim._device.isa.register.values import VECTOR_BYTES
from hcclsim._device.isa.table.kinds import Parameter
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.memory.spaces import Region
from hcclsim._rules import register as rules

_RATES = rates.CONTIGUOUS
_LOAD_CARRIER = destination(vector_load_unalign, "carrier")
_STORE_CARRIER = destination(vector_store_unalign, "carrier")


def _load(step: VectorStep, dst: Vector, src: LocalTensor) -> None:
    pointer = typed_pointer(step, src, dst.dtype)
    # The instruction occupies one such register while it runs.
    Cell(UNALIGNED_LOADS).write(step, pointer)
    port, align = step.function.port, dst.dtype.sizeof()
    dst._cell.write(
        step, port.load(step, pointer, pointer.offset, VECTOR_BYTES, align, [dst._cell])
    )


def _store(step: VectorStep, dst: LocalTensor, src: Vector, count: int | None = None) -> None:
    pointer, width = typed_pointer(step, dst, src.dtype), src.dtype.sizeof()
    Cell(UNALIGNED_STORES).write(step, pointer)
    value = src._read(step) if count is None else _first(step, src, count, at_least=1)
    if value.data.size:
        step.function.port.store(step, pointer, pointer.offset, value, width, [src._cell])


def _first(step: VectorStep, src: Vector, count: int, at_least: int = 0) -> Region:
    """The first `count` lanes of a register that is to be stored."""
    count, width = index(count), src.dtype.sizeof()
    if not at_least <= count <= src._BYTES // width:
        step.report(
            rules.UNDEFINED_OPERAND,
            f"{step.name}'s count is {count}, but must be from {at_least} to "
            f"{src._BYTES // width} for {src.dtype}",
            hint="store one register at a time; the count is in elements",
        )
    step.function.port.ordering.note_tail(count * width)
    return values.sliced(src._read(step), 0, max(count, 0) * width)


def primes() -> Forms:
    def form(parameters: tuple[Parameter, ...], locate: Locate, moves: bool) -> RegisterForm:
        def run(
            step: VectorStep, carrier: vector_load_unalign, src: LocalTensor, *offset: Any
        ) -> None:
            start = locate(step, src, src.dtype.sizeof(), *offset)
            step.function.streams.prime(step, carrier._cell, typed_pointer(step, src, None), start)

        return overload((_LOAD_CARRIER, loaded_from(None, moves), *parameters), run)

    return (form(*mode) for mode in FIXED)


def _load_next(
    step: VectorStep,
    dst: Vector,
    carrier: Any,
    src: Any,
    offset: int = 0,
    advance: int = VECTOR_BYTES,
) -> None:
    pointer, streams = typed_pointer(step, src, dst.dtype), step.function.streams
    start = pointer.offset + offset
    value = streams.load(step, dst._cell, carrier._cell, pointer, start, advance, dst._BYTES)
    dst._cell.write(step, value)


def _load_and_move(
    step: VectorStep, dst: Vector, carrier: Any, src: LocalTensor, count: int
) -> None:
    advance = index(count) * dst.dtype.sizeof()
    _load_next(step, dst, carrier, src, 0, advance)
    move(step, src, advance)


def _load_and_advance_register(
    step: VectorStep, dst: Vector, carrier: Any, src: LocalTensor, offset: addr_reg, count: int
) -> None:
    start, advance = offset._offset(step), index(count) * dst.dtype.sizeof()
    _load_next(step, dst, carrier, src, start, advance)
    offset._advance(step, advance)


def _load_at_register(
    step: VectorStep, dst: Vector, carrier: Any, src: LocalTensor, offset: addr_reg, unused: int
) -> None:
    _load_next(step, dst, carrier, src, offset._offset(step))


def _append(
    step: VectorStep,
    dst: Any,
    carrier: Any,
    src: Any,
    start: int,
    value: Region,
    dtype: DataType | None,
) -> None:
    pointer = typed_pointer(step, dst, dtype)
    step.function.streams.store(step, src._cell, carrier._cell, pointer, start, value)


def _store_next(step: VectorStep, dst: LocalTensor, carrier: Any, src: Vector, count: int) -> None:
    _append(step, dst, carrier, src, at_offset(step, dst, 1), _first(step, src, count), src.dtype)


def _store_and_move(
    step: VectorStep, dst: LocalTensor, carrier: Any, src: Vector, count: int
) -> None:
    start = then_move(step, dst, src.dtype.sizeof(), count)
    _append(step, dst, carrier, src, start, _first(step, src, count), src.dtype)


def _store_mask(step: VectorStep, dst: LocalTensor, carrier: Any, src: vector_bool) -> None:
    """One bit for each lane of the pointer's type."""
    value = values.pack_bits(across.every(dst.dtype.sizeof(), 0, 1, src._read(step)))
    _append(step, dst, carrier, src, then_move(step, dst, 1, value.data.size), value, None)


def _store_squeezed(step: VectorStep, dst: LocalTensor, carrier: Any, src: Vector) -> None:
    """The AR register gives the place, so the pointer stays."""
    size = step.function.last_squeeze
    step.function.last_squeeze = None
    if size is None:
        step.report(
            rules.UNALIGNED_SEQUENCE,
            f"{step.name} has no count, and no asc_squeeze_with_status has given it one",
            hint="pass a count, or call asc_squeeze_with_status before each store",
        )
        return
    start = _after_squeezed(step, dst, 1) - size
    _append(step, dst, carrier, src, start, values.sliced(src._read(step), 0, size), src.dtype)


def _store_and_advance_register(
    step: VectorStep, dst: LocalTensor, carrier: Any, src: Vector, offset: addr_reg
) -> None:
    """A whole register. The addr_reg moves on, and the pointer stays."""
    _append(step, dst, carrier, src, at_register(step, dst, 1, offset), src._read(step), src.dtype)
    offset._advance(step, VECTOR_BYTES)


def _after_loop(step: VectorStep, tensor: LocalTensor, unit: int, offset: addr_reg) -> int:
    """A stream ends with the addr_reg that its last store left, though that loop is over."""
    end, _ = offset._read(step)
    return at_offset(step, tensor, 1, end)


def _after_squeezed(step: VectorStep, tensor: LocalTensor, unit: int) -> int:
    return at_offset(step, tensor, 1, step.core.extension(SpecialRegisters).squeezed_bytes)


def flushes(modes: Sequence[Addressing]) -> Forms:
    def form(parameters: tuple[Parameter, ...], locate: Locate, moves: bool) -> RegisterForm:
        def run(
            step: VectorStep, dst: LocalTensor, carrier: vector_store_unalign, *offset: Any
        ) -> None:
            end = locate(step, dst, dst.dtype.sizeof(), *offset)
            step.function.streams.flush(step, carrier._cell, typed_pointer(step, dst, None), end)

        return overload((stored_to(None, moves), _STORE_CARRIER, *parameters), run)

    return (form(*mode) for mode in modes)


def whole_loads() -> Forms:
    for dtype in VECTOR_TYPES:
        yield overload((destination(dtype), loaded_from(dtype)), _load)
    yield from returning_loads(dict.fromkeys(VECTOR_TYPES, _load))


def whole_stores(dtype: DataType) -> Forms:
    yield overload((stored_to(dtype), source(dtype)), _store)
    yield overload((stored_to(dtype), source(dtype), COUNT), _store)


def _next_load(dtype: DataType, run: Callable[..., None], moves: bool, *rest: Parameter) -> Forms:
    yield overload((destination(dtype), _LOAD_CARRIER, loaded_from(dtype, moves), *rest), run)


def _next_store(dtype: DataType, run: Callable[..., None], moves: bool, *rest: Parameter) -> Forms:
    yield overload((stored_to(dtype, moves), _STORE_CARRIER, source(dtype), *rest), run)


def next_loads(dtype: DataType) -> Forms:
    """Those of the C++ API, which has one name for them all."""
    yield from _next_load(dtype, _load_next, False)
    yield from _next_load(dtype, _load_and_move, True, COUNT)
    yield from _next_load(dtype, _load_at_register, False, ADDR_REG, COUNT)


def next_stores(dtype: DataType) -> Forms:
    """Those of the C++ API."""
    yield from _next_store(dtype, _store_and_move, True, COUNT)
    yield from _next_store(dtype, _store_squeezed, False)
    yield from _next_store(dtype, _store_and_advance_register, False, ADDR_REG)


def _squeeze_and_store(dtype: DataType) -> Forms:
    into_register = next(squeeze(dtype, counts=True)).body

    def run(
        step: VectorStep, dst: LocalTensor, squeezed: Vector, carrier: Any, *sources: Any
    ) -> None:
        into_register(step, squeezed, *sources)
        _store_squeezed(step, dst, carrier, squeezed)

    registers = destination(dtype, "squeezed"), _STORE_CARRIER, source(dtype), MASK
    yield overload((stored_to(dtype), *registers), run)


def mask_stores() -> Forms:
    yield overload((stored_to(None, moves=True), _STORE_CARRIER, source(vector_bool)), _store_mask)


def _row(name: str, summary: str, *families: tuple[Any, ...]) -> None:
    for family in families:
        define(f"asc_{name}", f"{summary}.", for_types, VECTOR_TYPES, *family, rates=_RATES)


# The vendor gives no rate for these two, which its compiler makes from several instructions.
define("asc_load", "load 256 bytes from any element.", whole_loads)
define(
    "asc_store",
    "store all lanes, or the first `count`, at any element.",
    for_types,
    VECTOR_TYPES,
    whole_stores,
)
define(
    "asc_loadunalign_pre",
    "fetch the block in which the next unaligned load starts.",
    primes,
    rates=_RATES,
)
_row(
    "loadunalign",
    "load 256 bytes, the first of them from the fetched block",
    (_next_load, _load_next, False),
)
_row(
    "loadunalign_postupdate",
    "asc_loadunalign; the pointer, or the addr_reg, then moves by `count` elements",
    (_next_load, _load_and_move, True, COUNT),
    (_next_load, _load_and_advance_register, False, ADDR_REG, COUNT),
)
_row(
    "storeunalign",
    "store `count` lanes; what follows the last block boundary waits for the next call",
    (_next_store, _store_next, False, COUNT),
)
_row(
    "storeunalign_postupdate",
    "asc_storeunalign, moving on by `count` lanes or what was last squeezed; "
    "with an addr_reg, all lanes, and the addr_reg moves",
    (_next_store, _store_and_move, True, COUNT),
    (_next_store, _store_squeezed, False),
    (_next_store, _store_and_advance_register, False, ADDR_REG),
)
_MASK_BITS = "Of a mask, it stores a bit for each lane."
define("asc_storeunalign_postupdate", _MASK_BITS, mask_stores, rates=_RATES)
_FLUSH = "store what still waits."
_AFTER_SQUEEZED = Addressing((), _after_squeezed)
ENDS = _AFTER_SQUEEZED, AT_OFFSET, Addressing((ADDR_REG,), _after_loop)
define("asc_storeunalign_post", _FLUSH, flushes, ENDS, rates=_RATES)
define("asc_storeunalign_post_postupdate", _FLUSH, flushes, POST_UPDATE, rates=_RATES)
define("asc_squeeze_and_storeunalign_finalize", _FLUSH, flushes, [_AFTER_SQUEEZED], rates=_RATES)
define(
    "asc_squeeze_and_storeunalign",
    "asc_squeeze_with_status, and then store the lanes that it kept after the earlier ones.",
    for_types,
    UP_TO_B32,
    _squeeze_and_store,
    rates=rates.cycles(6, ""),  # the sum of the two
)
