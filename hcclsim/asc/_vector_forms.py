"""The two forms of a vector call: a count, or a mask, a number of repeats and strides."""

from collections.abc import Sequence
from dataclasses import dataclass

from hcclsim._data.usage import UsageError, instance, integer
from hcclsim._device.isa.vector.execution import MAX_REPEATS, Extent, Repeats, in_range
from hcclsim._device.isa.vector.operands import Stride
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim.asc._tensors import LocalTensor, pointer_of

Mask = int | Sequence[int]

_UINT8, _UINT16 = 2**8 - 1, 2**16 - 1


@dataclass
class UnaryRepeatParams:
    """UnaryRepeatParams. In 32-byte blocks: from block to block, and from repeat to repeat."""

    dst_blk_stride: int = 1
    src_blk_stride: int = 1
    dst_rep_stride: int = 8
    src_rep_stride: int = 8


@dataclass
class BinaryRepeatParams:
    """BinaryRepeatParams. In 32-byte blocks: from block to block, and from repeat to repeat."""

    dst_blk_stride: int = 1
    src0_blk_stride: int = 1
    src1_blk_stride: int = 1
    dst_rep_stride: int = 8
    src0_rep_stride: int = 8
    src1_rep_stride: int = 8


@dataclass
class BrcbRepeatParams:
    """BrcbRepeatParams. In 32-byte blocks: from block to block, and from repeat to repeat."""

    dst_blk_stride: int = 1
    dst_rep_stride: int = 8


RepeatParams = UnaryRepeatParams | BinaryRepeatParams | BrcbRepeatParams

# The largest block stride, and the largest repeat stride.
_STRIDE_LIMITS = {
    UnaryRepeatParams: (_UINT16, _UINT8),
    BinaryRepeatParams: (_UINT8, _UINT8),
    BrcbRepeatParams: (_UINT16, _UINT16),
}


def local(call: Call, **tensors: object) -> list[Pointer]:
    return [
        pointer_of(tensor, f"{call.name}'s {name}", LocalTensor) for name, tensor in tensors.items()
    ]


def number(call: Call, name: str, value: object, high: int, low: int = 0) -> int:
    return in_range(call, name, integer(value, f"{call.name}'s {name}"), high, low)


def strides(call: Call, params: object, kind: type[RepeatParams]) -> tuple[Stride, ...]:
    """One for each operand, the destination first."""
    instance(params, kind, f"{call.name}'s repeat_params")
    values = [
        number(call, name, value, _STRIDE_LIMITS[kind]["rep" in name], name == "dst_blk_stride")
        for name, value in vars(params).items()
    ]
    return tuple(map(Stride, values, values[len(values) // 2 :]))


def extent(
    call: Call,
    count: Mask | None,
    mask: Mask | None,
    repeat_times: int | None,
    params: object,
    kind: type[RepeatParams],
) -> Extent:
    """The extent that a call's last arguments give. A positional mask replaces the count."""
    if mask is None and repeat_times is None and params is None:
        return integer(count, f"{call.name}'s count", 0)
    repeats = number(call, "repeat_times", repeat_times, MAX_REPEATS)
    return Repeats(lane_mask(call, count, mask), repeats, strides(call, params, kind))


def lane_mask(call: Call, count: Mask | None, mask: Mask | None) -> int | tuple[int, ...]:
    if count is not None and mask is not None:
        raise UsageError(f"{call.name} takes a count or a mask, not both")
    given, what = count if mask is None else mask, f"{call.name}'s mask"
    if not isinstance(given, Sequence):
        return integer(given, what, 0)
    if not 1 <= len(given) <= 2:
        raise UsageError(f"{what} must be a number of lanes, or one or two words of 64 bits")
    return tuple(integer(word, what, -1, 2**64 - 1) % 2**64 for word in given)
