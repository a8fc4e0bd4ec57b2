# Written by docs/generate.py from the instruction table.
# fmt: off
# ruff: noqa
# mypy: disable-error-code="overload-overlap, overload-cannot-match"
from collections.abc import Sequence
from typing import Any, Protocol, TypeVar, overload
from hcclsim._device.isa.register.micro_api.options import CastTrait as CastTrait, DataCopyMode as DataCopyMode, GatherMaskMode as GatherMaskMode, HighLowPart as HighLowPart, HistogramsBinType as HistogramsBinType, HistogramsType as HistogramsType, IndexOrder as IndexOrder, LoadDist as LoadDist, MaskDist as MaskDist, MaskMergeMode as MaskMergeMode, MaskPattern as MaskPattern, MemType as MemType, PairReduce as PairReduce, PostLiteral as PostLiteral, RegLayout as RegLayout, RegTrait as RegTrait, SatMode as SatMode, StoreDist as StoreDist
from hcclsim._device.isa.register.micro_api.tensors import RegTensor as RegTensor
from hcclsim._device.isa.register.registers import Vector, addr_reg as addr_reg, uint32, vector_bool as vector_bool, vector_load_unalign as vector_load_unalign, vector_store_unalign as vector_store_unalign
from hcclsim.asc import CMPMODE, DataType, DivAlgo, ExpAlgo, LnAlgo, LocalTensor, Log10Algo, Log2Algo, LogAlgo, ReduceType, RoundMode, SpecialPurposeReg, SqrtAlgo
AddrReg = addr_reg
MaskReg = vector_bool
RegTraitNumOne: RegTrait
RegTraitNumTwo: RegTrait
UnalignRegForLoad = vector_load_unalign
UnalignRegForStore = vector_store_unalign
def abs(dst: Vector, src: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Abs: dst = |a|, in each active lane."""
def neg(dst: Vector, src: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Neg: dst = -a, in each active lane."""
def relu(dst: Vector, src: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Relu: dst = max(a, 0), in each active lane."""
def abs_sub(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::AbsSub: dst = |a - b|, in each active lane."""
def max(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Max: dst = max(a, b), in each active lane."""
def min(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Min: dst = min(a, b), in each active lane."""
def mul(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Mul: dst = a * b, in each active lane."""
def mul_add_dst(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::MulAddDst: dst = a * b + dst, in each active lane."""
def mul_dst_add(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::MulDstAdd: dst = a * dst + b, in each active lane."""
def prelu(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Prelu: dst = a if a > 0 else a * b, in each active lane."""
def shift_left(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::ShiftLeft: dst = a << b, in each active lane."""
def shift_right(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::ShiftRight: dst = a >> b, in each active lane."""
@overload
def add(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Add: dst = a + b, in each active lane. With a mask before dst, that takes the carry."""
@overload
def add(carry: vector_bool, dst: Vector, src0: Vector, src1: Vector, mask: vector_bool) -> None: ...
@overload
def sub(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Sub: dst = a - b, in each active lane. With a mask before dst, that takes the carry."""
@overload
def sub(carry: vector_bool, dst: Vector, src0: Vector, src1: Vector, mask: vector_bool) -> None: ...
def add_c(carry: vector_bool, dst: Vector, src0: Vector, src1: Vector, carry_src: vector_bool, mask: vector_bool) -> None:
    """Reg::AddC: the carry and the sum of a + b + carry."""
def sub_c(carry: vector_bool, dst: Vector, src0: Vector, src1: Vector, carry_src: vector_bool, mask: vector_bool) -> None:
    """Reg::SubC: the carry and the sum of a + ~b + carry."""
def adds(dst: Vector, src: Vector, scalar: float, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Adds: dst = a + scalar, in each active lane."""
def axpy(dst: Vector, src: Vector, scalar: float, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Axpy: dst = a * scalar + dst, in each active lane."""
def leaky_relu(dst: Vector, src: Vector, scalar: float, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::LeakyRelu: dst = a if a > 0 else a * scalar, in each active lane."""
def maxs(dst: Vector, src: Vector, scalar: float, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Maxs: dst = max(a, scalar), in each active lane."""
def mins(dst: Vector, src: Vector, scalar: float, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Mins: dst = min(a, scalar), in each active lane."""
def muls(dst: Vector, src: Vector, scalar: float, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Muls: dst = a * scalar, in each active lane."""
def arange(dst: Vector, scalar: float, *, order: IndexOrder = ...) -> None:
    """Reg::Arange: the scalar plus i in lane i, or those lanes in reverse."""
@overload
def bitwise_and(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::And: dst = a & b, in each active lane. On masks, it works bit by bit."""
@overload
def bitwise_and(dst: vector_bool, src0: vector_bool, src1: vector_bool, mask: vector_bool) -> None: ...
@overload
def bitwise_or(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Or: dst = a | b, in each active lane. On masks, it works bit by bit."""
@overload
def bitwise_or(dst: vector_bool, src0: vector_bool, src1: vector_bool, mask: vector_bool) -> None: ...
@overload
def bitwise_xor(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Xor: dst = a ^ b, in each active lane. On masks, it works bit by bit."""
@overload
def bitwise_xor(dst: vector_bool, src0: vector_bool, src1: vector_bool, mask: vector_bool) -> None: ...
@overload
def bitwise_not(dst: Vector, src: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::Not: dst = ~a, in each active lane. On masks, it works bit by bit."""
@overload
def bitwise_not(dst: vector_bool, src: vector_bool, mask: vector_bool) -> None: ...
def cast(dst: Vector, src: Vector, mask: vector_bool, *, trait: CastTrait) -> None:
    """Reg::Cast: convert each active lane of the source. The trait says where the narrow lanes are."""
def clear_spr(*, spr: SpecialPurposeReg) -> None:
    """Reg::ClearSpr: reset the count of squeezed bytes."""
def compare(dst: vector_bool, src0: Vector, src1: Vector, mask: vector_bool, *, mode: CMPMODE = ...) -> None:
    """Reg::Compare: the mask of the active lanes in which the comparison holds."""
def compares(dst: vector_bool, src: Vector, scalar: float, mask: vector_bool, *, mode: CMPMODE = ...) -> None:
    """Reg::Compares: the mask of the active lanes in which the comparison with a scalar holds."""
@overload
def create_addr_reg(index0: int, stride0: int, *, dtype: DataType) -> addr_reg:
    """Reg::CreateAddrReg: the sum of 1 to 4 loops' counters times their strides, with the outermost first."""
@overload
def create_addr_reg(index0: int, stride0: int, index1: int, stride1: int, *, dtype: DataType) -> addr_reg: ...
@overload
def create_addr_reg(index0: int, stride0: int, index1: int, stride1: int, index2: int, stride2: int, *, dtype: DataType) -> addr_reg: ...
@overload
def create_addr_reg(index0: int, stride0: int, index1: int, stride1: int, index2: int, stride2: int, index3: int, stride3: int, *, dtype: DataType) -> addr_reg: ...
def create_mask(*, dtype: DataType, mode: MaskPattern = ..., reg_trait: RegTrait = ...) -> vector_bool:
    """Reg::CreateMask: a mask from a pattern."""
@overload
def de_interleave(dst0: Vector, dst1: Vector, src0: Vector, src1: Vector) -> None:
    """Reg::DeInterleave: the even and the odd lanes of a, then b. On masks, it moves the bits of each lane of `dtype`."""
@overload
def de_interleave(dst0: vector_bool, dst1: vector_bool, src0: vector_bool, src1: vector_bool, *, dtype: DataType) -> None: ...
@overload
def interleave(dst0: Vector, dst1: Vector, src0: Vector, src1: Vector) -> None:
    """Reg::Interleave: a0 b0 a1 b1 ..., in two registers. On masks, it moves the bits of each lane of `dtype`."""
@overload
def interleave(dst0: vector_bool, dst1: vector_bool, src0: vector_bool, src1: vector_bool, *, dtype: DataType) -> None: ...
def div(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, mode: MaskMergeMode = ..., algo: DivAlgo = ...) -> None:
    """Reg::Div: dst = a / b, in each active lane."""
@overload
def duplicate(dst: Vector, scalar: float) -> None:
    """Reg::Duplicate: a scalar, or one lane of a register, in each active lane."""
@overload
def duplicate(dst: Vector, scalar: float, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None: ...
@overload
def duplicate(dst: Vector, src: Vector, mask: vector_bool, *, pos: HighLowPart = ..., mode: MaskMergeMode = ...) -> None: ...
def exp(dst: Vector, src: Vector, mask: vector_bool, *, mode: MaskMergeMode = ..., algo: ExpAlgo = ...) -> None:
    """Reg::Exp: dst = e ** a, in each active lane."""
def exp_sub(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool, *, layout: RegLayout = ..., mode: MaskMergeMode = ...) -> None:
    """Reg::ExpSub: the floats exp(a - b). Of halves, it takes the even or the odd lanes."""
@overload
def gather(dst: Vector, src: Vector, index: Vector) -> None:
    """Reg::Gather: lane index[i] of a register, in lane i. From UB, element index[i] in lane i; bytes are zero-extended."""
@overload
def gather(dst: Vector, src: LocalTensor, index: Vector, mask: vector_bool) -> None: ...
def gather_b(dst: Vector, src: LocalTensor, index: Vector, mask: vector_bool) -> None:
    """Reg::GatherB: block k from byte index[k]."""
def histograms(dst: Vector, src: Vector, mask: vector_bool, *, mode: HistogramsBinType, type: HistogramsType) -> None:
    """Reg::Histograms: add to each of 128 bins the number of active bytes that are in it, or not above it."""
def ln(dst: Vector, src: Vector, mask: vector_bool, *, mode: MaskMergeMode = ..., algo: LnAlgo = ...) -> None:
    """Reg::Ln: dst = ln(a), in each active lane."""
def load(dst: Vector, src: LocalTensor) -> None:
    """Reg::Load: load a register from any element."""
@overload
def load_align(dst: Vector, src: LocalTensor, *, dist: LoadDist = ...) -> None:
    """Reg::LoadAlign: load a register, two registers or a mask from an aligned address, as `dist` lays it out. With DATA_BLOCK_COPY, it takes eight separate blocks."""
@overload
def load_align(dst: Vector, src: LocalTensor, stride: int, *, post_mode: PostLiteral, dist: LoadDist = ...) -> None: ...
@overload
def load_align(dst: Vector, src: LocalTensor, offset: addr_reg, *, dist: LoadDist = ...) -> None: ...
@overload
def load_align(dst0: Vector, dst1: Vector, src: LocalTensor, *, dist: LoadDist) -> None: ...
@overload
def load_align(dst0: Vector, dst1: Vector, src: LocalTensor, stride: int, *, post_mode: PostLiteral, dist: LoadDist) -> None: ...
@overload
def load_align(dst0: Vector, dst1: Vector, src: LocalTensor, offset: addr_reg, *, dist: LoadDist) -> None: ...
@overload
def load_align(dst: vector_bool, src: LocalTensor, *, dist: MaskDist = ...) -> None: ...
@overload
def load_align(dst: vector_bool, src: LocalTensor, stride: int, *, post_mode: PostLiteral, dist: MaskDist = ...) -> None: ...
@overload
def load_align(dst: vector_bool, src: LocalTensor, offset: addr_reg, *, dist: MaskDist = ...) -> None: ...
@overload
def load_align(dst: Vector, src: LocalTensor, block_stride: int, mask: vector_bool, *, data_mode: DataCopyMode) -> None: ...
@overload
def load_align(dst: Vector, src: LocalTensor, block_stride: int, repeat_stride: int, mask: vector_bool, *, data_mode: DataCopyMode, post_mode: PostLiteral) -> None: ...
@overload
def load_un_align(dst: Vector, ureg: vector_load_unalign, src: LocalTensor) -> None:
    """Reg::LoadUnAlign: load a register, whose first bytes come from the fetched block."""
@overload
def load_un_align(dst: Vector, ureg: vector_load_unalign, src: LocalTensor, stride: int, *, post_mode: PostLiteral = ...) -> None: ...
@overload
def load_un_align(dst: Vector, ureg: vector_load_unalign, src: LocalTensor, offset: addr_reg, inc: int) -> None: ...
@overload
def load_un_align_pre(ureg: vector_load_unalign, src: LocalTensor) -> None:
    """Reg::LoadUnAlignPre: fetch the block in which the next unaligned load starts."""
@overload
def load_un_align_pre(ureg: vector_load_unalign, src: LocalTensor, offset: addr_reg) -> None: ...
def local_mem_bar(*, src: MemType, dst: MemType) -> None:
    """Reg::LocalMemBar: later UB accesses of the kind `dst` wait for earlier ones of the kind `src`."""
def log(dst: Vector, src: Vector, mask: vector_bool, *, mode: MaskMergeMode = ..., algo: LogAlgo = ...) -> None:
    """Reg::Log: dst = ln(a), in each active lane."""
def log10(dst: Vector, src: Vector, mask: vector_bool, *, mode: MaskMergeMode = ..., algo: Log10Algo = ...) -> None:
    """Reg::Log10: dst = log10(a), in each active lane."""
def log2(dst: Vector, src: Vector, mask: vector_bool, *, mode: MaskMergeMode = ..., algo: Log2Algo = ...) -> None:
    """Reg::Log2: dst = log2(a), in each active lane."""
def mask_gen_with_reg_tensor(dst: vector_bool, src: Vector, *, offset: int) -> None:
    """Reg::MaskGenWithRegTensor: a mask from one bit for each lane, in the part of a register that `offset` names."""
@overload
def move(dst: Vector, src: Vector) -> None:
    """Reg::Move: copy a register. Under a mask, the inactive lanes keep their value. A mask may be copied whole. Under a mask, its other bits become 0."""
@overload
def move(dst: Vector, src: Vector, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None: ...
@overload
def move(dst: vector_bool, src: vector_bool) -> None: ...
@overload
def move(dst: vector_bool, src: vector_bool, mask: vector_bool) -> None: ...
def move_mask(*, dtype: DataType) -> vector_bool:
    """Reg::MoveMask: the mask that SetVectorMask set."""
def mull(dst0: Vector, dst1: Vector, src0: Vector, src1: Vector, mask: vector_bool) -> None:
    """Reg::Mull: the low and the high word of a * b."""
def muls_cast(dst: Vector, src: Vector, scalar: float, mask: vector_bool, *, layout: RegLayout = ...) -> None:
    """Reg::MulsCast: floats times a scalar, rounded to halves in the even or the odd lanes."""
@overload
def pack(dst: Vector, src: Vector, *, part: HighLowPart = ...) -> None:
    """Reg::Pack: each lane's low half, into one half of the result. Of a mask, it takes the even bits."""
@overload
def pack(dst: vector_bool, src: vector_bool, *, part: HighLowPart = ...) -> None: ...
@overload
def un_pack(dst: Vector, src: Vector, *, part: HighLowPart = ...) -> None:
    """Reg::UnPack: one half of the lanes, each widened. In a mask, they become the even bits."""
@overload
def un_pack(dst: vector_bool, src: vector_bool, *, part: HighLowPart = ...) -> None: ...
def pair_reduce_elem(dst: Vector, src: Vector, mask: vector_bool, *, type: PairReduce = ..., mode: MaskMergeMode = ...) -> None:
    """Reg::PairReduceElem: the sum of lanes 2i and 2i + 1, in lane i."""
def reduce(dst: Vector, src: Vector, mask: vector_bool, *, type: ReduceType = ..., mode: MaskMergeMode = ...) -> None:
    """Reg::Reduce: the result in lane 0. The index of a maximum or minimum is in lane 1."""
def reduce_data_block(dst: Vector, src: Vector, mask: vector_bool, *, type: ReduceType = ..., mode: MaskMergeMode = ...) -> None:
    """Reg::ReduceDataBlock: the result of block k, in lane k."""
def scatter(dst: LocalTensor, src: Vector, index: Vector, mask: vector_bool) -> None:
    """Reg::Scatter: store lane i at element index[i]."""
@overload
def select(dst: Vector, src0: Vector, src1: Vector, mask: vector_bool) -> None:
    """Reg::Select: the first source in the active lanes, and the second in the rest. On masks, it works bit by bit."""
@overload
def select(dst: vector_bool, src0: vector_bool, src1: vector_bool, mask: vector_bool) -> None: ...
def shift_lefts(dst: Vector, src: Vector, count: int, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::ShiftLefts: dst = a << count, in each active lane."""
def shift_rights(dst: Vector, src: Vector, count: int, mask: vector_bool, *, mode: MaskMergeMode = ...) -> None:
    """Reg::ShiftRights: dst = a >> count, in each active lane."""
def sqrt(dst: Vector, src: Vector, mask: vector_bool, *, mode: MaskMergeMode = ..., algo: SqrtAlgo = ...) -> None:
    """Reg::Sqrt: dst = sqrt(a), in each active lane."""
def squeeze(dst: Vector, src: Vector, mask: vector_bool, *, store: GatherMaskMode = ...) -> None:
    """Reg::Squeeze: the active lanes, moved to the front."""
@overload
def store(dst: LocalTensor, src: Vector) -> None:
    """Reg::Store: store all lanes, or the first `count`, at any element."""
@overload
def store(dst: LocalTensor, src: Vector, count: int) -> None: ...
@overload
def store_align(dst: LocalTensor, src: Vector, mask: vector_bool, *, dist: StoreDist = ...) -> None:
    """Reg::StoreAlign: store a register, two registers or a mask at an aligned address, as `dist` lays it out. With DATA_BLOCK_COPY, it stores eight separate blocks."""
@overload
def store_align(dst: LocalTensor, src: Vector, stride: int, mask: vector_bool, *, post_mode: PostLiteral, dist: StoreDist = ...) -> None: ...
@overload
def store_align(dst: LocalTensor, src: Vector, offset: addr_reg, mask: vector_bool, *, dist: StoreDist = ...) -> None: ...
@overload
def store_align(dst: LocalTensor, src0: Vector, src1: Vector, mask: vector_bool, *, dist: StoreDist) -> None: ...
@overload
def store_align(dst: LocalTensor, src0: Vector, src1: Vector, offset: addr_reg, mask: vector_bool, *, dist: StoreDist) -> None: ...
@overload
def store_align(dst: LocalTensor, src: vector_bool, *, dist: MaskDist = ...) -> None: ...
@overload
def store_align(dst: LocalTensor, src: vector_bool, stride: int, *, post_mode: PostLiteral, dist: MaskDist = ...) -> None: ...
@overload
def store_align(dst: LocalTensor, src: vector_bool, offset: addr_reg, *, dist: MaskDist = ...) -> None: ...
@overload
def store_align(dst: LocalTensor, src: Vector, block_stride: int, mask: vector_bool, *, data_mode: DataCopyMode) -> None: ...
@overload
def store_align(dst: LocalTensor, src: Vector, block_stride: int, repeat_stride: int, mask: vector_bool, *, data_mode: DataCopyMode, post_mode: PostLiteral) -> None: ...
@overload
def store_un_align(dst: LocalTensor, src: Vector, ureg: vector_store_unalign, stride: int, *, post_mode: PostLiteral = ...) -> None:
    """Reg::StoreUnAlign: store `stride` lanes, or those last squeezed. What follows the last block boundary waits. Of a mask, it stores a bit for each lane."""
@overload
def store_un_align(dst: LocalTensor, src: Vector, ureg: vector_store_unalign, offset: addr_reg, *, post_mode: PostLiteral = ...) -> None: ...
@overload
def store_un_align(dst: LocalTensor, src: Vector, ureg: vector_store_unalign, *, post_mode: PostLiteral = ...) -> None: ...
@overload
def store_un_align(dst: LocalTensor, src: vector_bool, ureg: vector_store_unalign) -> None: ...
@overload
def store_un_align_post(dst: LocalTensor, ureg: vector_store_unalign, stride: int, *, post_mode: PostLiteral = ...) -> None:
    """Reg::StoreUnAlignPost: store what still waits."""
@overload
def store_un_align_post(dst: LocalTensor, ureg: vector_store_unalign, offset: addr_reg) -> None: ...
@overload
def store_un_align_post(dst: LocalTensor, ureg: vector_store_unalign) -> None: ...
def truncate(dst: Vector, src: Vector, mask: vector_bool, *, round_mode: RoundMode, mode: MaskMergeMode = ...) -> None:
    """Reg::Truncate: round to a whole number of the same type."""
def unsqueeze(dst: Vector, mask: vector_bool) -> None:
    """Reg::Unsqueeze: the number of active lanes below each lane."""
def update_mask(count: uint32, *, dtype: DataType, reg_trait: RegTrait = ...) -> vector_bool:
    """Reg::UpdateMask: a mask of the first `count` lanes at most, which are then taken off that reg.uint32."""
