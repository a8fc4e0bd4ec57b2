"""The structs that give a vector call its strides."""

from collections.abc import Mapping
from dataclasses import dataclass

from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.usage import integer
from hcclsim._device.isa.table.widths import UINT8, UINT16
from hcclsim._device.isa.vector.execution import in_range
from hcclsim._device.isa.vector.operands import Stride
from hcclsim._device.machine.call import Call

# C++ has these members too. No instruction of these chips reads them.
_RESERVED = "uint32_t blockNumber = 8; bool repeatStrideMode = false, strideSizeMode = false;"
_HALF_BLOCK = (
    "bool halfBlock = false; "
    "constexpr UnaryRepeatParams(int64_t dstBlk, int64_t srcBlk, int64_t dstRep, int64_t srcRep, "
    "bool half) : UnaryRepeatParams(dstBlk, srcBlk, dstRep, srcRep) { halfBlock = half; }"
)
_SOURCE_STRIDES = (
    "uint8_t src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8;"
)


@dataclass
class UnaryRepeatParams:
    """UnaryRepeatParams. In 32-byte blocks: from block to block, and from repeat to repeat."""

    dst_blk_stride: int = 1
    src_blk_stride: int = 1
    dst_rep_stride: int = 8
    src_rep_stride: int = 8
    _cpp = CppStruct(members=f"{_RESERVED} {_HALF_BLOCK}")


@dataclass
class BinaryRepeatParams:
    """BinaryRepeatParams. In 32-byte blocks: from block to block, and from repeat to repeat."""

    dst_blk_stride: int = 1
    src0_blk_stride: int = 1
    src1_blk_stride: int = 1
    dst_rep_stride: int = 8
    src0_rep_stride: int = 8
    src1_rep_stride: int = 8
    _cpp = CppStruct(members=_RESERVED)


@dataclass
class BrcbRepeatParams:
    """BrcbRepeatParams. In 32-byte blocks: from block to block, and from repeat to repeat."""

    dst_blk_stride: int = 1
    dst_rep_stride: int = 8
    _cpp = CppStruct(members=f"{_RESERVED} {_SOURCE_STRIDES}")


@dataclass
class CopyRepeatParams:
    """CopyRepeatParams. In 32-byte blocks: from block to block, and from repeat to repeat."""

    dst_stride: int = 1
    src_stride: int = 1
    dst_repeat_size: int = 8
    src_repeat_size: int = 8


RepeatParams = UnaryRepeatParams | BinaryRepeatParams | BrcbRepeatParams | CopyRepeatParams

# The largest block stride, and the largest repeat stride.
_STRIDE_LIMITS = {
    UnaryRepeatParams: (UINT16, UINT8),
    BinaryRepeatParams: (UINT8, UINT8),
    BrcbRepeatParams: (UINT16, UINT16),
    CopyRepeatParams: (UINT16, 2**12 - 1),
}


def strides(call: Call, params: RepeatParams) -> tuple[Stride, ...]:
    """One for each operand, the destination first."""
    # Only Copy may send all the blocks of a repeat to one place.
    lowest = 0 if isinstance(params, CopyRepeatParams) else 1
    return named_strides(call, vars(params), type(params), lowest)


def named_strides(
    call: Call, fields: Mapping[str, int], kind: type[RepeatParams], lowest: int = 1
) -> tuple[Stride, ...]:
    """Check the strides in `fields`: first each operand's block stride, then each repeat stride.

    `lowest` is the least block stride that the destination may have.
    """
    operands = len(fields) // 2
    block_limit, repeat_limit = _STRIDE_LIMITS[kind]
    values = []
    for at, (name, given) in enumerate(fields.items()):
        high = block_limit if at < operands else repeat_limit
        low = lowest if at == 0 else 0
        values.append(in_range(call, name, integer(given, f"{call.name}'s {name}"), high, low))
    return tuple(map(Stride, values[:operands], values[operands:]))
