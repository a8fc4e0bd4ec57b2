"""Loads and stores that need only their element's alignment."""

from collections.abc import Callable
from operator import index
from typing import Any

from hcclsim._data.dtypes import DataType
from hcclsim._device.isa.register import across, values
from hcclsim._device.isa.register.forms import INTEGER, Forms, RegisterForm, define, overload
from hcclsim._device.isa.register.function import SpecialRegisters, VectorStep
from hcclsim._device.isa.register.registers import (
    VECTOR_TYPES,
    Vector,
    addr_reg,
    vector_bool,
    vector_load_unalign,
    vector_store_unalign,
)
from hcclsim._device.isa.register.rows.aligned import returning_load
from hcclsim._device.isa.register.rows.pointers import (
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
from hcclsim._device.isa.register.step import UNALIGNED_LOADS, UNALIGNED_STORES, Cell
from hcclsim._device.isa.register.values import VECTOR_BYTES
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.memory.spaces import Region
from hcclsim._rules import register as rules

_LOAD = (Vector, vector_load_unalign, LocalTensor)
_STORE = (LocalTensor, vector_store_unalign, Vector)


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
    count, width = index(count), src.dtype.sizeof()
    if not at_least <= count <= VECTOR_BYTES // width:
        step.report(
            rules.UNDEFINED_OPERAND,
            f"{step.name}'s count is {count}, but must be from {at_least} to "
            f"{VECTOR_BYTES // width} for {src.dtype}",
            hint="store one register at a time; the count is in elements",
        )
    step.function.port.ordering.note_tail(count * width)
    return values.sliced(src._read(step), 0, max(count, 0) * width)


def _primes() -> Forms:
    def form(parameters: tuple[Any, ...], locate: Locate) -> RegisterForm:
        def run(
            step: VectorStep, carrier: vector_load_unalign, src: LocalTensor, *offset: Any
        ) -> None:
            start = locate(step, src, src.dtype.sizeof(), *offset)
            step.function.streams.prime(step, carrier._cell, typed_pointer(step, src, None), start)

        return overload((vector_load_unalign, LocalTensor, *parameters), run)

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
    value = streams.load(step, dst._cell, carrier._cell, pointer, pointer.offset + offset, advance)
    dst._cell.write(step, value)


def _load_and_move(
    step: VectorStep, dst: Vector, carrier: Any, src: LocalTensor, count: int
) -> None:
    advance = index(count) * dst.dtype.sizeof()
    _load_next(step, dst, carrier, src, 0, advance)
    move(step, src, advance)


def _load_and_count(
    step: VectorStep, dst: Vector, carrier: Any, src: LocalTensor, offset: addr_reg, count: int
) -> None:
    start, advance = offset._offset(step), index(count) * dst.dtype.sizeof()
    _load_next(step, dst, carrier, src, start, advance)
    offset._advance(step, advance)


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
    size, step.function.last_squeeze = step.function.last_squeeze, None
    if size is None:
        step.report(
            rules.UNALIGNED_SEQUENCE,
            f"{step.name} has no count, and no asc_squeeze_with_status has given it one",
            hint="pass a count, or call asc_squeeze_with_status before each store",
        )
        return
    start = _after_squeezed(step, dst, 1) - size
    _append(step, dst, carrier, src, start, values.sliced(src._read(step), 0, size), src.dtype)


def _store_and_count(
    step: VectorStep, dst: LocalTensor, carrier: Any, src: Vector, offset: addr_reg
) -> None:
    """A whole register. The addr_reg moves on, and the pointer stays."""
    _append(step, dst, carrier, src, at_register(step, dst, 1, offset), src._read(step), src.dtype)
    offset._advance(step, VECTOR_BYTES)


def _after_loop(step: VectorStep, tensor: LocalTensor, unit: int, offset: addr_reg) -> int:
    """A stream ends with the addr_reg that its last store left, though that loop is over."""
    return at_offset(step, tensor, 1, offset._read(step)[0])


def _after_squeezed(step: VectorStep, tensor: LocalTensor, unit: int) -> int:
    return at_offset(step, tensor, 1, step.core.extension(SpecialRegisters).squeezed_bytes)


def _flushes(addressing: Addressing) -> Forms:
    def form(parameters: tuple[Any, ...], locate: Locate) -> RegisterForm:
        def run(
            step: VectorStep, dst: LocalTensor, carrier: vector_store_unalign, *offset: Any
        ) -> None:
            end = locate(step, dst, dst.dtype.sizeof(), *offset)
            step.function.streams.flush(step, carrier._cell, typed_pointer(step, dst, None), end)

        return overload((LocalTensor, vector_store_unalign, *parameters), run)

    return (form(*mode) for mode in addressing)


def _row(name: str, summary: str, *forms: tuple[tuple[Any, ...], Callable[..., Any]]) -> None:
    define(f"asc_{name}", f"{summary}.", lambda: [overload(*form) for form in forms])


_row(
    "load",
    "load 256 bytes from any element",
    ((Vector, LocalTensor), _load),
    ((LocalTensor,), returning_load(dict.fromkeys(VECTOR_TYPES, _load))),
)
_row(
    "store",
    "store all lanes, or the first `count`, at any element",
    ((LocalTensor, Vector), _store),
    ((LocalTensor, Vector, INTEGER), _store),
)
define("asc_loadunalign_pre", "fetch the block in which the next unaligned load starts.", _primes)
_row("loadunalign", "load 256 bytes, the first of them from the fetched block", (_LOAD, _load_next))
_row(
    "loadunalign_postupdate",
    "asc_loadunalign; the pointer, or the addr_reg, then moves by `count` elements",
    ((*_LOAD, INTEGER), _load_and_move),
    ((*_LOAD, addr_reg, INTEGER), _load_and_count),
)
_row(
    "storeunalign",
    "store `count` lanes; what follows the last block boundary waits for the next call",
    ((*_STORE, INTEGER), _store_next),
)
_row(
    "storeunalign_postupdate",
    "asc_storeunalign, moving on by `count` lanes, a mask's bits or what was last squeezed; "
    "with an addr_reg, all lanes, and the addr_reg moves",
    ((*_STORE, INTEGER), _store_and_move),
    ((LocalTensor, vector_store_unalign, vector_bool), _store_mask),
    (_STORE, _store_squeezed),
    ((*_STORE, addr_reg), _store_and_count),
)
_FLUSH = "store what still waits."
_ENDS: Addressing = ((), _after_squeezed), ((INTEGER,), at_offset), ((addr_reg,), _after_loop)
define("asc_storeunalign_post", _FLUSH, _flushes, _ENDS)
define("asc_storeunalign_post_postupdate", _FLUSH, _flushes, POST_UPDATE)
