"""Loads and stores that need only their element's alignment."""

from dataclasses import replace
from functools import partial
from typing import Any

from hcclsim._data.usage import NotModelled
from hcclsim._device.isa.register import rates
from hcclsim._device.isa.register.forms import RegisterForm
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.micro_api.options import PostLiteral
from hcclsim._device.isa.register.micro_api.table import (
    Integer,
    LoadCarrier,
    Mask,
    MovingPointer,
    Offset,
    Overloads,
    Pointer,
    StoreCarrier,
    Tensor,
    row,
    unsupported,
)
from hcclsim._device.isa.register.rows import unaligned
from hcclsim._device.isa.register.rows.pointers import AT_OFFSET, THEN_MOVE
from hcclsim._device.machine.call import Call

_UPDATE = PostLiteral.POST_MODE_UPDATE


@row("Load", "load")
def _load_anywhere(call: Call, dst: Tensor, src: Pointer) -> Overloads:
    """Load a register from any element."""
    return unaligned.whole_loads()


@row("Store", "store", takes_pairs=True)
def _store_anywhere(call: Call, dst: Pointer, src: Tensor) -> Overloads:
    """Store all lanes, or the first `count`, at any element."""
    return unaligned.whole_stores(src.dtype)


@row("Store", "store", takes_pairs=True)
def _store_first(call: Call, dst: Pointer, src: Tensor, count: Integer) -> Overloads:
    return unaligned.whole_stores(src.dtype)


_contiguous = partial(row, rates=rates.CONTIGUOUS)
_prime = _contiguous("LoadUnAlignPre DataCopyUnAlignPre", "load_un_align_pre")
_load_next = partial(_contiguous, "LoadUnAlign DataCopyUnAlign", "load_un_align")
_store_next = partial(_contiguous, "StoreUnAlign DataCopyUnAlign", "store_un_align")
_flush = _contiguous("StoreUnAlignPost DataCopyUnAlignPost", "store_un_align_post")


@_prime
def _prime_at_pointer(call: Call, ureg: LoadCarrier, src: Pointer) -> Overloads:
    """Fetch the block in which the next unaligned load starts."""
    return unaligned.primes()


@_prime
def _prime_at_register(call: Call, ureg: LoadCarrier, src: Pointer, offset: Offset) -> Overloads:
    return unaligned.primes()


def _require_update(call: Call, post_mode: PostLiteral) -> None:
    if post_mode is not _UPDATE:
        raise unsupported(call, post_mode)


@_load_next()
def _load_at_pointer_next(call: Call, dst: Tensor, ureg: LoadCarrier, src: Pointer) -> Overloads:
    """Load a register, whose first bytes come from the fetched block."""
    return unaligned.next_loads(dst.dtype)


@_load_next(takes_pairs=True)
def _load_and_move(
    call: Call,
    dst: Tensor,
    ureg: LoadCarrier,
    src: MovingPointer,
    stride: Integer,
    *,
    post_mode: PostLiteral = _UPDATE,
) -> Overloads:
    _require_update(call, post_mode)
    return unaligned.next_loads(dst.dtype)


@_load_next()
def _load_at_register_next(
    call: Call, dst: Tensor, ureg: LoadCarrier, src: Pointer, offset: Offset, inc: Integer
) -> Overloads:
    return unaligned.next_loads(dst.dtype)


def _carrier_second(form: RegisterForm) -> RegisterForm:
    """The C API gives the unalign register before the source, and this one after it."""

    def run(step: VectorStep, dst: Any, src: Any, carrier: Any, *rest: Any) -> None:
        form.body(step, dst, carrier, src, *rest)

    pointer, carrier, source, *others = form.parameters
    return replace(form, parameters=(pointer, source, carrier, *others), body=run)


@_store_next(takes_pairs=True)
def _store_and_move(
    call: Call,
    dst: MovingPointer,
    src: Tensor,
    ureg: StoreCarrier,
    stride: Integer,
    *,
    post_mode: PostLiteral = _UPDATE,
) -> Overloads:
    """Store `stride` lanes, or those last squeezed. What follows the last block boundary waits."""
    _require_update(call, post_mode)
    return map(_carrier_second, unaligned.next_stores(src.dtype))


@_store_next()
def _store_at_register_next(
    call: Call,
    dst: Pointer,
    src: Tensor,
    ureg: StoreCarrier,
    offset: Offset,
    *,
    post_mode: PostLiteral = _UPDATE,
) -> Overloads:
    _require_update(call, post_mode)
    return map(_carrier_second, unaligned.next_stores(src.dtype))


@_store_next()
def _store_squeezed(
    call: Call, dst: Pointer, src: Tensor, ureg: StoreCarrier, *, post_mode: PostLiteral = _UPDATE
) -> Overloads:
    if post_mode is not _UPDATE:
        raise NotModelled(
            f"hcclsim does not model {call.name} by the AR register with POST_MODE_NORMAL"
        )
    return map(_carrier_second, unaligned.next_stores(src.dtype))


@_store_next()
def _store_mask_bits(call: Call, dst: MovingPointer, src: Mask, ureg: StoreCarrier) -> Overloads:
    """Of a mask, it stores a bit for each lane."""
    return map(_carrier_second, unaligned.mask_stores())


@_flush
def _flush_by_stride(
    call: Call,
    dst: MovingPointer,
    ureg: StoreCarrier,
    stride: Integer,
    *,
    post_mode: PostLiteral = _UPDATE,
) -> Overloads:
    """Store what still waits."""
    return unaligned.flushes([THEN_MOVE if post_mode is _UPDATE else AT_OFFSET])


@_flush
def _flush_at_register(call: Call, dst: Pointer, ureg: StoreCarrier, offset: Offset) -> Overloads:
    return unaligned.flushes(unaligned.ENDS)


@_flush
def _flush_squeezed(call: Call, dst: Pointer, ureg: StoreCarrier) -> Overloads:
    return unaligned.flushes(unaligned.ENDS)
