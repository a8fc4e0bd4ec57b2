"""The register that holds the scale of a quantising conversion, in one of three forms."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import on_a2_a3
from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError, instance, integer
from hcclsim._device.isa.copy.scalars import store_scalar
from hcclsim._device.isa.numerics import quant_words
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.numerics.conversion import Rounding, convert
from hcclsim._device.isa.table.kinds import Kind
from hcclsim._device.isa.table.rows import ascendc, c_api
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import require_ub
from hcclsim._device.isa.vector.operands import Dense, Lanes, poison_tag
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Pointer

VDEQ_TENSOR_SIZE = 16


class VdeqInfo(NamedTuple):
    """VdeqInfo: a scale, an offset and a signedness for each of the 16 lanes of a block."""

    vdeq_scale: Sequence[float] = (0.0,) * VDEQ_TENSOR_SIZE
    vdeq_offset: Sequence[int] = (0,) * VDEQ_TENSOR_SIZE
    vdeq_sign_mode: Sequence[bool] = (False,) * VDEQ_TENSOR_SIZE


def _vdeq_info_of_fields(*fields: Any) -> VdeqInfo:
    """C++ passes the three fields of each lane in turn."""
    return VdeqInfo(fields[::3], fields[1::3], fields[2::3])


class DeqScaleRegister(Extension[Core]):
    """It holds a half, a quant word, or the address of a table of words, but only one of them."""

    half: Array | None = None
    word: int | None = None
    table: Pointer | None = None  # It has a word for each lane of a block.

    def set(
        self, half: Array | None = None, word: int | None = None, table: Pointer | None = None
    ) -> None:
        self.half, self.word, self.table = half, word, table


@c_api("asc_set_deq_scale", chips=on_a2_a3, vector_only=True)
@ascendc("SetDeqScale")
def set_deq_scale(call: Call, scale: float) -> None:
    """The half by which a conversion from int32 to half multiplies."""
    call.core.extension(DeqScaleRegister).set(
        half=dtypes.scalar(scale, dtypes.float16, "the scale")
    )


@c_api("asc_set_deq_scale", chips=on_a2_a3, vector_only=True)
@ascendc("SetDeqScale", "set_deq_scale")
def set_deq_word(call: Call, scale: float, offset: int, sign_mode: bool) -> None:
    """With an offset and a signedness, it serves conversions from int16 to 8 bits."""
    call.core.extension(DeqScaleRegister).set(word=_word(scale, offset, sign_mode))


_VDEQ_INFO = Kind(
    (VdeqInfo,),
    "VdeqInfo",
    check=lambda call, name, given: instance(given, VdeqInfo, f"{call.name}'s {name}"),
)


@ascendc("SetDeqScale", "set_deq_scale", cpp=None, vector_only=True)
def set_deq_table(call: Call, vdeq: Local, vdeq_info: Annotated[VdeqInfo, _VDEQ_INFO]) -> None:
    """With a VdeqInfo, it fills the 128 bytes of `vdeq`, which such conversions then read."""
    require_ub(call, vdeq)
    if vdeq.dtype is not dtypes.uint64:
        raise UsageError(f"{call.name}'s vdeq must be uint64, not {vdeq.dtype}")
    if any(np.shape(each) != (VDEQ_TENSOR_SIZE,) for each in vdeq_info):
        raise UsageError(f"{call.name} needs {VDEQ_TENSOR_SIZE} scales, offsets and sign modes")
    for index, word in enumerate(map(_word, *vdeq_info)):
        store_scalar(call, vdeq.advance(index), np.array([word], np.uint64))
    call.core.extension(DeqScaleRegister).set(table=vdeq)


@c_api("asc_set_deq_scale", cpp=None, chips=on_a2_a3, vector_only=True)
def _set_deq_table_in_c(
    call: Call,
    tmp: Local,
    scale_arr: Sequence[float],
    offset_arr: Sequence[int],
    sign_mode_arr: Sequence[bool],
) -> None:
    """With 16 of each, it fills the 128 bytes of `tmp`, which such conversions then read."""
    set_deq_table(call, tmp, VdeqInfo(scale_arr, offset_arr, sign_mode_arr))


def _word(scale: float, offset: int, is_signed: bool) -> int:
    bits: int = dtypes.scalar(scale, dtypes.float32, "the scale").view(np.uint32).item()
    return quant_words.packed(bits, integer(offset, "the offset"), bool(is_signed))


def _never_set(call: Call, what: str, arguments: str) -> np.uint8:
    return poison_tag(
        call,
        f"{what} by a factor which the kernel never set",
        f"call set_deq_scale{arguments} before the cast",
    )


def scaled_to_half(call: Call, lanes: Lanes) -> Lanes:
    """The product of an int32 and a half is exact in float64, so it is rounded once."""
    scale, shape = call.core.extension(DeqScaleRegister).half, lanes.values.shape
    if scale is None:
        tag = _never_set(call, "int32 values that were scaled to half", "")
        return Lanes(np.full(shape, np.nan, np.float16), np.full(shape, tag))
    saturates = call.core.extension(ControlRegister).value.saturates_conversion(dtypes.float16)
    product = lanes.values * scale.astype(np.float64)
    halves = convert(product, dtypes.float64, dtypes.float16, Rounding.NEAREST_EVEN, saturates)
    return Lanes(halves, lanes.tags)


class Quantisation(NamedTuple):
    """Each field has a value for each lane of a block."""

    scale: Array
    offset: Array
    is_signed: Array
    tags: Array | None


def quantisation(call: Call, op: Operation, from_table: bool) -> Quantisation:
    """What the register says about a conversion from int16 to 8 bits."""
    register, tags = call.core.extension(DeqScaleRegister), None
    if from_table and register.table:
        words, tags = Dense(dtypes.uint64, VDEQ_TENSOR_SIZE).load(op, register.table)
    elif not from_table and register.word is not None:
        words = np.full(VDEQ_TENSOR_SIZE, register.word, np.uint64)
    else:
        arguments = "(vdeq, vdeq_info)" if from_table else "(scale, offset, sign_mode)"
        tag = _never_set(call, "int16 values that were scaled to 8 bits", arguments)
        words, tags = np.zeros(VDEQ_TENSOR_SIZE, np.uint64), np.full(VDEQ_TENSOR_SIZE, tag)
    return Quantisation(
        quant_words.scale(words), quant_words.offset(words), quant_words.is_signed(words), tags
    )
