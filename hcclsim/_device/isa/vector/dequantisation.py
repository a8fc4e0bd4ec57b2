"""CastDequant and AddDeqRelu: conversions that scale by what SetDeqScale has set."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import Array, DataType
from hcclsim._data.enums import RoundMode
from hcclsim._device.isa.numerics import quant_words
from hcclsim._device.isa.numerics.arithmetic import RELU
from hcclsim._device.isa.table.forms import Form, Plan
from hcclsim._device.isa.tensors import Local, LocalOfU, LocalTensor, tensor_kind
from hcclsim._device.isa.vector.casts import SCALED, cast
from hcclsim._device.isa.vector.deq_scale import Quantisation, quantisation, scaled_to_half
from hcclsim._device.isa.vector.execution import (
    AUTO_SYNC,
    NO_AUTO_SYNC,
    Extent,
    locate,
    map_lanes,
    require_apart,
    require_same_type,
    starter,
)
from hcclsim._device.isa.vector.forms import (
    BINARY,
    SET_MASK,
    UNARY,
    count_form,
    define_body_in_c,
    masked_form,
    vector,
    vector_row,
)
from hcclsim._device.isa.vector.operands import Dense, Lanes, Spread, Stride, Strided
from hcclsim._device.isa.vector.pointers import UbPointer, UbPointerOfU
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, merged_tags
from hcclsim._device.timing.costs import REPEAT_BYTES, VectorCost
from hcclsim._rules.movement import BAD_VECTOR_PARAMS

_COST = VectorCost()
_ADD_COST = VectorCost(is_documented=False)  # The vendor's library makes it of several.
_LANES, _PER_BLOCK = REPEAT_BYTES // 2, 16  # Both count int16 elements.


def _cast_dequant_forms(form: Form) -> Iterator[Form]:
    typenames, flags = "typename T, typename U", "bool is_vec_deq = true, bool half_block = true"
    yield count_form(form, f"{typenames}, {flags}")
    yield masked_form(form, UNARY, f"{typenames}, {SET_MASK}, {flags}")


@vector_row("CastDeq", "cast_deq", _cast_dequant_forms, AUTO_SYNC, cost=_COST)
@vector_row("CastDequant", "cast_dequant", _cast_dequant_forms, AUTO_SYNC, cost=_COST)
def cast_dequant(
    auto_sync: bool,
    call: Call,
    dst: Local,
    src: LocalOfU,
    extent: Extent,
    *,
    is_vec_deq: bool = True,
    half_block: bool = True,
) -> Plan:
    """Scale int32 to half, or int16 to 8 bits.

    Each block of int16 fills half a block of dst: its second half, or without `half_block` its
    first. With `is_vec_deq`, each lane of a block has its own scale and offset.
    """
    dtype = dst.dtype
    if (src.dtype, dtype) == SCALED:
        return cast(auto_sync, call, dst, src, RoundMode.CAST_RINT, extent)
    is_known = src.dtype is dtypes.int16 and dtype in (dtypes.int8, dtypes.uint8)
    call.require_chip(lambda chip: is_known, f"{call.name} from {src.dtype} to {dtype}")
    # The results take whole blocks, as if they were int16 too.
    target, source = locate(call, extent, dst.cast(dtypes.int16), src)
    start = starter(call, _COST, source, auto_sync)
    # Each lane's place within its block chooses its scale and offset.
    if isinstance(target, Strided):
        places = np.flatnonzero(target.active) % _PER_BLOCK
    else:
        places = np.arange(target.count) % _PER_BLOCK
    stores = list(_half_blocks(target, dst, half_block))

    def run(call: Call, dst: Pointer, src: Pointer) -> None:
        if not (op := start(call)):
            return
        require_apart(call, target, dst, source, src)
        values, tags = source.load(op, src)
        how = quantisation(call, op, is_vec_deq)
        if how.tags is None:
            _require_signedness(call, how, places, dtype)
        else:
            tags = merged_tags([tags, np.broadcast_to(how.tags[places], values.shape)])
        scaled = values.astype(np.float32) * how.scale[places]
        results = quant_words.to_8_bits(scaled, how.offset[places], how.is_signed[places])
        results = results.astype(dtype.numpy)
        for layout, offset, part in stores:
            its_tags = None if tags is None else tags[part].reshape(layout.shape)
            layout.store(
                op, dst.shift(offset), Lanes(results[part].reshape(layout.shape), its_tags)
            )

    return run


def _half_blocks(
    target: Dense | Strided, dst: Pointer, is_second: bool
) -> Iterator[tuple[Strided, int, slice]]:
    """The bytes that stand for `target`'s lanes, in parts: each with its offset and its lanes."""
    if isinstance(target, Strided):
        parts = [(target, dst, slice(None))]
    elif isinstance(target, Spread):
        parts = list(target.parts(dst))
    else:
        parts = list(Spread(target.dtype, target.count, _LANES, Stride()).parts(dst))
    for layout, start, part in parts:
        active = np.zeros((_LANES // _PER_BLOCK, 2, _PER_BLOCK), bool)
        active[:, int(is_second)] = layout.active.reshape(-1, _PER_BLOCK)
        narrow = Strided(dst.dtype, active.ravel(), layout.repeats, layout.stride)
        yield narrow, start.offset - dst.offset, part


def _require_signedness(call: Call, how: Quantisation, places: Array, dtype: DataType) -> None:
    is_signed = dtype is dtypes.int8
    if (how.is_signed[places] != is_signed).any():
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name} writes {dtype}, but SetDeqScale's sign_mode is {not is_signed}",
            hint="sign_mode is true for int8, and false for uint8",
        )


def _dequant_in_c(
    from_table: bool,
    is_second: bool,
    call: Call,
    dst: UbPointer,
    src: UbPointerOfU,
    extent: Extent,
) -> Plan:
    """Scale int16 to 8 bits, into the high (_h) or low (_l) half of each block."""
    return cast_dequant(
        NO_AUTO_SYNC, call, dst, src, extent, is_vec_deq=from_table, half_block=is_second
    )


for _stem, _from_table in ("deq", False), ("vdeq", True):
    for _half, _is_second in ("l", False), ("h", True):
        _name = f"asc_{_stem}_int162b8_{_half}"
        define_body_in_c(_name, _dequant_in_c, ["dst", "src"], _from_table, _is_second, cost=_COST)


_add_deq_relu = partial(vector_row, "AddDeqRelu", "add_deq_relu", cost=_ADD_COST)
_Halves = Annotated[Pointer, tensor_kind(LocalTensor, "half")]
_Words = Annotated[Pointer, tensor_kind(LocalTensor, "int32_t")]


@_add_deq_relu(
    lambda form: [masked_form(form, BINARY, SET_MASK)],
    kinds={"dst": _Halves, "src0": _Words, "src1": _Words},
)
@vector("AddDeqRelu", "add_deq_relu", BINARY, typenames="typename T, typename U", cost=_ADD_COST)
def add_deq_relu(call: Call, dst: Local, src0: LocalOfU, src1: LocalOfU, extent: Extent) -> Plan:
    """dst = max((a + b) * scale, 0), from int32 to half."""
    pair = require_same_type(call, src0, src1), dst.dtype
    call.require_chip(lambda chip: pair == SCALED, f"{call.name} from {pair[0]} to {pair[1]}")

    def compute(call: Call, sources: list[Lanes]) -> Lanes:
        a, b = sources
        scaled = scaled_to_half(call, Lanes(a.values + b.values, merged_tags([a.tags, b.tags])))
        return Lanes(RELU(dtypes.float16, scaled.values), scaled.tags)

    return map_lanes(call, _ADD_COST, compute, locate(call, extent, dst, src0, src1))
