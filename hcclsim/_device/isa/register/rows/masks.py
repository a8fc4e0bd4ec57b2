"""Making masks, and instructions on masks."""

from collections.abc import Callable
from enum import Enum
from functools import cache, partial

import numpy as np

from hcclsim._data.dtypes import DataType
from hcclsim._data.usage import integer
from hcclsim._device.isa.register import across, rates, values
from hcclsim._device.isa.register.forms import Forms, computed, define, for_types, overload
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.parameters import (
    MASK,
    REMAINING,
    integer_parameter,
    member,
    register_kind,
)
from hcclsim._device.isa.register.rates import cycles
from hcclsim._device.isa.register.registers import uint32, vector_bool
from hcclsim._device.isa.register.traces import BatchMode
from hcclsim._device.isa.register.values import UNSIGNED, VECTOR_BYTES
from hcclsim._device.isa.table.types import types
from hcclsim._device.isa.vector.mask import MaskRegister
from hcclsim._device.memory.spaces import Region

_MASK = (vector_bool,)
_RESULT = register_kind(vector_bool)
# Such a bit in one operand determines the result, even if the other is poison.
_DECISIVE_BITS: dict[np.ufunc, int] = {np.bitwise_and: 0, np.bitwise_or: 1}


class Pattern(Enum):
    """A mask pattern. Its value is (lanes, part, spacing).

    Every `spacing`-th lane is active, among the first `lanes` and in the first 1 / `part` of the
    register.
    """

    PAT_ALL = 256, 1, 1
    PAT_ALLF = 0, 1, 1
    PAT_H = 256, 2, 1
    PAT_Q = 256, 4, 1
    PAT_M3 = 256, 1, 3
    PAT_M4 = 256, 1, 4
    PAT_VL1 = 1, 1, 1
    PAT_VL2 = 2, 1, 1
    PAT_VL3 = 3, 1, 1
    PAT_VL4 = 4, 1, 1
    PAT_VL8 = 8, 1, 1
    PAT_VL16 = 16, 1, 1
    PAT_VL32 = 32, 1, 1
    PAT_VL64 = 64, 1, 1
    PAT_VL128 = 128, 1, 1


@cache
def _bits(end: int, spacing: int) -> Region:
    """Plans compare masks by identity, so the cache is needed for more than speed."""
    bits = np.zeros(VECTOR_BYTES, np.uint8)
    bits[:end:spacing] = 1
    return Region(bits)


def _new_mask(step: VectorStep, value: Region, used_bytes: int = VECTOR_BYTES) -> vector_bool:
    step.function.port.ordering.note_tail(used_bytes)
    mask = vector_bool()
    mask._cell.write(step, value)
    return mask


def create(width: int) -> Forms:
    def run(step: VectorStep, pattern: Pattern) -> vector_bool:
        lanes, part, spacing = pattern.value
        end = min(lanes * width, VECTOR_BYTES // part)
        return _new_mask(step, _bits(end, spacing * width), end)

    yield overload([member("pattern", Pattern)], run, _RESULT, BatchMode.INVARIANT)


def update(width: int) -> Forms:
    def run(step: VectorStep, count: uint32) -> vector_bool:
        left = count._induction_value
        lanes = min(left, VECTOR_BYTES // width)
        count.value = left - lanes
        return _new_mask(step, _bits(lanes * width, width), lanes * width)

    yield overload([REMAINING], run, _RESULT, BatchMode.INVARIANT)


def _widened_bits(packed: Region, width: int, part: int = 0) -> Region:
    """A mask from one bit for each lane."""
    size = VECTOR_BYTES // width // 8
    bits = values.unpack_bits(values.sliced(packed, part * size, (part + 1) * size))
    return values.shuffled(lambda each: each.repeat(width, -1), 1, bits)


def from_special_register(width: int) -> Forms:
    def run(step: VectorStep) -> vector_bool:
        packed = np.array(step.core.extension(MaskRegister).words, "<u8").view(np.uint8)
        return _new_mask(step, _widened_bits(Region(packed), width))

    yield overload((), run, _RESULT)


def from_vector(dtype: DataType) -> Forms:
    def compute(step: VectorStep, value: Region, part: int) -> Region:
        part = integer(part, f"{step.name}'s part", 0, dtype.bits - 1)
        return _widened_bits(value, dtype.sizeof(), part)

    return computed(_MASK, [dtype, integer_parameter("part")], compute)


def logic(operation: np.ufunc) -> Forms:
    decisive = _DECISIVE_BITS.get(operation)

    def compute(step: VectorStep, *operands: Region) -> Region:
        *sources, mask = operands
        data, poison = values.lanewise(lambda *bits: operation(*bits) & 1, UNSIGNED[1], sources)
        if poison is not None and decisive is not None:
            for bits, tags in sources:
                decides = bits == decisive if tags is None else (bits == decisive) & (tags == 0)
                poison = np.where(decides, np.uint8(0), poison)
        return values.select(mask, 1, Region(data, poison))

    return computed(_MASK, [*_MASK * operation.nin, MASK], compute)


def on_masks(arity: int, function: Callable[..., object], results: int = 1) -> Forms:
    """The overloads of a function of `arity` masks."""
    # With two operands, the returning form would look like asc_copy(dst, src).
    return computed(
        _MASK * results, _MASK * arity, lambda step, *masks: function(*masks), returns=arity != 2
    )


def select(first: Region, second: Region, mask: Region) -> Region:
    return values.select(mask, 1, first, second)


def unpack(from_high: bool, mask: Region) -> Region:
    return values.shuffled(
        lambda bits: values.disperse(bits, 2), 1, across.half_of(mask, from_high)
    )


def _define_for(width: int) -> None:
    suffix = f"b{8 * width}"
    define(f"asc_create_mask_{suffix}", "a mask from a pattern such as PAT_ALL.", create, width)
    define(
        f"asc_update_mask_{suffix}",
        "a mask of the first `count` lanes at most, which are then taken off that reg.uint32.",
        update,
        width,
    )
    for name, move in (("intlv", across.interleave), ("deintlv", across.deinterleave)):
        define(
            f"asc_{name}_{suffix}",
            f"asc_{name} on masks, in groups of {width} bits.",
            on_masks,
            2,
            lambda *masks, move=move: move(width, *masks),
            results=2,
            rates=rates.ON_MASKS,
        )
    if width > 1:
        summary = "the mask that asc_set_vector_mask set."
        define(
            f"asc_get_mask_spr_{suffix}",
            summary,
            from_special_register,
            width,
            rates=rates.ON_MASKS,
        )


for _width in (1, 2, 4):
    _define_for(_width)

_BITWISE = "On masks, it works bit by bit."
define("asc_and", _BITWISE, logic, np.bitwise_and)
define("asc_or", _BITWISE, logic, np.bitwise_or)
define("asc_xor", _BITWISE, logic, np.bitwise_xor)
define("asc_not", _BITWISE, logic, np.invert)

_define = partial(define, rates=rates.ON_MASKS)
_define("asc_select", _BITWISE, on_masks, 3, select)
_define("asc_copy", "A mask may be copied whole,", on_masks, 1, lambda a: a)
_define("asc_copy", "or under a mask,", on_masks, 2, lambda a, mask: values.select(mask, 1, a))
_FROM_VECTORS = for_types, types("u16 u32"), from_vector
define("asc_copy", "or from a part of a vector.", *_FROM_VECTORS, rates=cycles(4, "u16 u32"))

_PACK, _UNPACK = "Of a mask, it takes the even bits.", "In a mask, they become the even bits."
_define("asc_pack asc_pack_to_low", _PACK, on_masks, 1, lambda a: across.pack(2, False, a))
_define("asc_pack_v2 asc_pack_to_high", _PACK, on_masks, 1, lambda a: across.pack(2, True, a))
_define("asc_unpack_lower", _UNPACK, on_masks, 1, lambda a: unpack(False, a))
_define("asc_unpack_upper", _UNPACK, on_masks, 1, lambda a: unpack(True, a))
