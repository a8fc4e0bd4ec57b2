# Written by docs/generate.py from the instruction table.
# fmt: off
# ruff: noqa
# mypy: disable-error-code="overload-overlap, overload-cannot-match"
from collections.abc import Sequence
from typing import Any, Protocol, TypeVar, overload
from hcclsim._data.enums import MemDsbT, PipeID
from hcclsim._device.isa.register.registers import Position, Quarter, Vector, addr_reg as addr_reg, uint32 as uint32, vector_bool as vector_bool, vector_load_unalign as vector_load_unalign, vector_store_unalign as vector_store_unalign
from hcclsim._device.isa.register.rows.masks import Pattern
from hcclsim._device.isa.register.rows.system import MemType
from hcclsim._device.isa.special_registers import OverrideStrategy as OverrideStrategy, SaturationMode as SaturationMode
from hcclsim._device.isa.sync.c_api import LockMode
from hcclsim._device.isa.vector.block_transposing import AddressRegister
from hcclsim.asc import DataType, GlobalAddress, GlobalTensor, LocalTensor
from hcclsim.reg._function import asc_vf_call as asc_vf_call, simd_vf as simd_vf
ASC_DISPERSE_FIRST_QUARTER: Quarter
ASC_DISPERSE_FOURTH_QUARTER: Quarter
ASC_DISPERSE_SECOND_QUARTER: Quarter
ASC_DISPERSE_THIRD_QUARTER: Quarter
ASC_LOCK_BLOCK: LockMode
ASC_LOCK_NON_BLOCK: LockMode
ASC_POSITION_EVEN: Position
ASC_POSITION_ODD: Position
DSB_ALL: MemDsbT
DSB_DDR: MemDsbT
DSB_UB: MemDsbT
EVENT_ID0: int
EVENT_ID1: int
EVENT_ID2: int
EVENT_ID3: int
EVENT_ID4: int
EVENT_ID5: int
EVENT_ID6: int
EVENT_ID7: int
LD_ST: MemType
LD_VST: MemType
PAT_ALL: Pattern
PAT_ALLF: Pattern
PAT_H: Pattern
PAT_M3: Pattern
PAT_M4: Pattern
PAT_Q: Pattern
PAT_VL1: Pattern
PAT_VL128: Pattern
PAT_VL16: Pattern
PAT_VL2: Pattern
PAT_VL3: Pattern
PAT_VL32: Pattern
PAT_VL4: Pattern
PAT_VL64: Pattern
PAT_VL8: Pattern
PIPE_ALL: PipeID
PIPE_FIX: PipeID
PIPE_M: PipeID
PIPE_MTE1: PipeID
PIPE_MTE2: PipeID
PIPE_MTE3: PipeID
PIPE_S: PipeID
PIPE_V: PipeID
SS_ALL: MemType
ST_LD: MemType
ST_ST: MemType
ST_VLD: MemType
ST_VST: MemType
SV_ALL: MemType
VA0: AddressRegister
VA1: AddressRegister
VA2: AddressRegister
VA3: AddressRegister
VA4: AddressRegister
VA5: AddressRegister
VA6: AddressRegister
VA7: AddressRegister
VLD_ST: MemType
VLD_VST: MemType
VST_LD: MemType
VST_ST: MemType
VST_VLD: MemType
VST_VST: MemType
VS_ALL: MemType
VV_ALL: MemType
asc_override_strategy = OverrideStrategy
asc_saturation_mode = SaturationMode
iter_reg = addr_reg
class vector_bfloat16_t(Vector): ...
class vector_float(Vector): ...
class vector_fp4x2_e1m2_t(Vector): ...
class vector_fp4x2_e2m1_t(Vector): ...
class vector_fp8_e4m3fn_t(Vector): ...
class vector_fp8_e5m2_t(Vector): ...
class vector_fp8_e8m0_t(Vector): ...
class vector_half(Vector): ...
class vector_hifloat8_t(Vector): ...
class vector_int16_t(Vector): ...
class vector_int32_t(Vector): ...
class vector_int4x2_t(Vector): ...
class vector_int64_t(Vector): ...
class vector_int8_t(Vector): ...
class vector_uint16_t(Vector): ...
class vector_uint32_t(Vector): ...
class vector_uint64_t(Vector): ...
class vector_uint8_t(Vector): ...
_V0 = TypeVar("_V0", vector_int8_t, vector_int16_t, vector_int32_t, vector_half, vector_float)
_V1 = TypeVar("_V1", vector_half, vector_float)
_V2 = TypeVar("_V2", vector_int32_t, vector_uint32_t)
_V3 = TypeVar("_V3", vector_int8_t, vector_uint8_t, vector_int16_t, vector_uint16_t, vector_int32_t, vector_uint32_t, vector_half, vector_bfloat16_t, vector_float)
_V4 = TypeVar("_V4", vector_int8_t, vector_uint8_t, vector_int16_t, vector_uint16_t, vector_int32_t, vector_uint32_t, vector_half, vector_float, vector_bfloat16_t, vector_hifloat8_t, vector_fp8_e4m3fn_t, vector_fp8_e5m2_t, vector_fp8_e8m0_t)
_V5 = TypeVar("_V5", vector_half, vector_bfloat16_t, vector_float)
_V6 = TypeVar("_V6", vector_int8_t, vector_uint8_t, vector_int16_t, vector_uint16_t, vector_int32_t, vector_uint32_t, vector_half, vector_float, vector_bfloat16_t)
_V7 = TypeVar("_V7", vector_uint16_t, vector_uint32_t)
_V8 = TypeVar("_V8", vector_int4x2_t, vector_fp4x2_e2m1_t, vector_fp4x2_e1m2_t, vector_int8_t, vector_uint8_t, vector_hifloat8_t, vector_fp8_e4m3fn_t, vector_fp8_e5m2_t, vector_fp8_e8m0_t, vector_int16_t, vector_uint16_t, vector_half, vector_bfloat16_t, vector_int32_t, vector_uint32_t, vector_float)
_V9 = TypeVar("_V9", vector_int16_t, vector_uint16_t, vector_int32_t, vector_uint32_t, vector_half, vector_float)
_V10 = TypeVar("_V10", vector_int8_t, vector_hifloat8_t, vector_fp8_e4m3fn_t, vector_fp8_e5m2_t, vector_fp8_e8m0_t)
_V11 = TypeVar("_V11", vector_uint8_t, vector_uint16_t, vector_uint32_t)
_V12 = TypeVar("_V12", vector_int16_t, vector_half, vector_bfloat16_t)
_V13 = TypeVar("_V13", vector_int32_t, vector_float)
_V14 = TypeVar("_V14", vector_int4x2_t, vector_fp4x2_e2m1_t, vector_fp4x2_e1m2_t, vector_int8_t, vector_uint8_t, vector_hifloat8_t, vector_fp8_e4m3fn_t, vector_fp8_e5m2_t, vector_fp8_e8m0_t, vector_int16_t, vector_uint16_t, vector_half, vector_bfloat16_t, vector_int32_t, vector_float, vector_int64_t, vector_uint64_t)
_V15 = TypeVar("_V15", vector_int4x2_t, vector_fp4x2_e2m1_t, vector_fp4x2_e1m2_t, vector_hifloat8_t, vector_fp8_e4m3fn_t, vector_fp8_e5m2_t, vector_fp8_e8m0_t, vector_int8_t, vector_uint8_t, vector_int16_t, vector_uint16_t, vector_int32_t, vector_uint32_t, vector_int64_t, vector_uint64_t, vector_half, vector_bfloat16_t, vector_float)
_V16 = TypeVar("_V16", vector_int4x2_t, vector_fp4x2_e2m1_t, vector_fp4x2_e1m2_t, vector_int8_t, vector_uint8_t, vector_hifloat8_t, vector_fp8_e4m3fn_t, vector_fp8_e5m2_t, vector_fp8_e8m0_t, vector_int16_t, vector_uint16_t, vector_half, vector_bfloat16_t, vector_int32_t, vector_uint32_t, vector_float, vector_int64_t, vector_uint64_t)
_V17 = TypeVar("_V17", vector_int4x2_t, vector_fp4x2_e2m1_t, vector_fp4x2_e1m2_t, vector_int8_t, vector_uint8_t, vector_hifloat8_t, vector_fp8_e4m3fn_t, vector_fp8_e5m2_t, vector_fp8_e8m0_t, vector_int16_t, vector_uint16_t, vector_half, vector_bfloat16_t, vector_int32_t, vector_uint32_t, vector_float, vector_int64_t)
_V18 = TypeVar("_V18", vector_int16_t, vector_uint16_t, vector_half, vector_bfloat16_t, vector_int32_t, vector_uint32_t, vector_float)
_V19 = TypeVar("_V19", vector_int4x2_t, vector_fp4x2_e2m1_t, vector_fp4x2_e1m2_t, vector_int8_t, vector_uint8_t, vector_hifloat8_t, vector_fp8_e4m3fn_t, vector_fp8_e5m2_t, vector_fp8_e8m0_t, vector_int16_t, vector_uint16_t, vector_half, vector_bfloat16_t)
_V20 = TypeVar("_V20", vector_int4x2_t, vector_fp4x2_e2m1_t, vector_fp4x2_e1m2_t, vector_int8_t, vector_uint8_t, vector_hifloat8_t, vector_fp8_e4m3fn_t, vector_fp8_e5m2_t, vector_fp8_e8m0_t)
_V21 = TypeVar("_V21", vector_int8_t, vector_uint8_t, vector_int16_t, vector_uint16_t, vector_int32_t, vector_uint32_t, vector_half, vector_float)
_V22 = TypeVar("_V22", vector_int16_t, vector_uint16_t, vector_int32_t, vector_uint32_t, vector_half, vector_float, vector_bfloat16_t)
_V23 = TypeVar("_V23", vector_int16_t, vector_uint16_t)
_V24 = TypeVar("_V24", vector_int32_t, vector_uint32_t, vector_half, vector_float)
_V25 = TypeVar("_V25", vector_int32_t, vector_half, vector_float)
_V26 = TypeVar("_V26", vector_int8_t, vector_uint8_t, vector_int16_t, vector_half, vector_bfloat16_t)
_V27 = TypeVar("_V27", vector_int8_t, vector_int16_t, vector_int32_t)
_V28 = TypeVar("_V28", vector_int8_t, vector_uint8_t, vector_int16_t, vector_uint16_t, vector_int32_t, vector_uint32_t)
_V29 = TypeVar("_V29", vector_int4x2_t, vector_fp4x2_e2m1_t, vector_fp4x2_e1m2_t, vector_int8_t, vector_uint8_t, vector_hifloat8_t, vector_fp8_e4m3fn_t, vector_fp8_e5m2_t, vector_fp8_e8m0_t, vector_int16_t, vector_uint16_t, vector_half, vector_bfloat16_t, vector_int32_t, vector_uint32_t)
_V30 = TypeVar("_V30", vector_int16_t, vector_uint16_t, vector_half, vector_bfloat16_t, vector_int32_t, vector_uint32_t, vector_float, vector_int64_t, vector_uint64_t)
_V31 = TypeVar("_V31", vector_int32_t, vector_uint32_t, vector_float)
@overload
def asc_abs(dst: _V0, src: _V0, mask: vector_bool) -> None:
    """asc_abs: dst = |a|, for each lane of the source a. On UB pointers, dst = |a|, for each lane of the source a."""
@overload
def asc_abs(src: _V0, mask: vector_bool) -> _V0: ...
@overload
def asc_abs(dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
@overload
def asc_abs(dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_abs_sub(dst: _V1, src0: _V1, src1: _V1, mask: vector_bool) -> None:
    """asc_abs_sub: dst = |a - b|, for each lane of the sources a and b."""
@overload
def asc_abs_sub(src0: _V1, src1: _V1, mask: vector_bool) -> _V1: ...
@overload
def asc_prelu(dst: _V1, src0: _V1, src1: _V1, mask: vector_bool) -> None:
    """asc_prelu: dst = a if a > 0 else a * b, for each lane of the sources a and b."""
@overload
def asc_prelu(src0: _V1, src1: _V1, mask: vector_bool) -> _V1: ...
def asc_abs_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_abs_sync: as asc_abs, and then a barrier over all pipes."""
def asc_bfloat162float_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_bfloat162float_sync: as asc_bfloat162float, and then a barrier over all pipes."""
def asc_bfloat162int32_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_bfloat162int32_rd_sync: as asc_bfloat162int32_rd, and then a barrier over all pipes."""
def asc_bfloat162int32_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_bfloat162int32_rn_sync: as asc_bfloat162int32_rn, and then a barrier over all pipes."""
def asc_bfloat162int32_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_bfloat162int32_rna_sync: as asc_bfloat162int32_rna, and then a barrier over all pipes."""
def asc_bfloat162int32_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_bfloat162int32_ru_sync: as asc_bfloat162int32_ru, and then a barrier over all pipes."""
def asc_bfloat162int32_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_bfloat162int32_rz_sync: as asc_bfloat162int32_rz, and then a barrier over all pipes."""
def asc_copy_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_copy_sync: as asc_copy, and then a barrier over all pipes."""
def asc_datablock_reduce_max_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_datablock_reduce_max_sync: as asc_datablock_reduce_max, and then a barrier over all pipes."""
def asc_datablock_reduce_min_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_datablock_reduce_min_sync: as asc_datablock_reduce_min, and then a barrier over all pipes."""
def asc_datablock_reduce_sum_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_datablock_reduce_sum_sync: as asc_datablock_reduce_sum, and then a barrier over all pipes."""
def asc_deq_int162b8_h_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_deq_int162b8_h_sync: as asc_deq_int162b8_h, and then a barrier over all pipes."""
def asc_deq_int162b8_l_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_deq_int162b8_l_sync: as asc_deq_int162b8_l, and then a barrier over all pipes."""
def asc_deq_int322half_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_deq_int322half_sync: as asc_deq_int322half, and then a barrier over all pipes."""
def asc_exp_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_exp_sync: as asc_exp, and then a barrier over all pipes."""
def asc_float2bfloat16_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2bfloat16_rd_sync: as asc_float2bfloat16_rd, and then a barrier over all pipes."""
def asc_float2bfloat16_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2bfloat16_rn_sync: as asc_float2bfloat16_rn, and then a barrier over all pipes."""
def asc_float2bfloat16_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2bfloat16_rna_sync: as asc_float2bfloat16_rna, and then a barrier over all pipes."""
def asc_float2bfloat16_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2bfloat16_ru_sync: as asc_float2bfloat16_ru, and then a barrier over all pipes."""
def asc_float2bfloat16_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2bfloat16_rz_sync: as asc_float2bfloat16_rz, and then a barrier over all pipes."""
def asc_float2float_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2float_rd_sync: as asc_float2float_rd, and then a barrier over all pipes."""
def asc_float2float_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2float_rn_sync: as asc_float2float_rn, and then a barrier over all pipes."""
def asc_float2float_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2float_rna_sync: as asc_float2float_rna, and then a barrier over all pipes."""
def asc_float2float_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2float_ru_sync: as asc_float2float_ru, and then a barrier over all pipes."""
def asc_float2float_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2float_rz_sync: as asc_float2float_rz, and then a barrier over all pipes."""
def asc_float2half_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2half_rd_sync: as asc_float2half_rd, and then a barrier over all pipes."""
def asc_float2half_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2half_rn_sync: as asc_float2half_rn, and then a barrier over all pipes."""
def asc_float2half_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2half_rna_sync: as asc_float2half_rna, and then a barrier over all pipes."""
def asc_float2half_ro_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2half_ro_sync: as asc_float2half_ro, and then a barrier over all pipes."""
def asc_float2half_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2half_ru_sync: as asc_float2half_ru, and then a barrier over all pipes."""
def asc_float2half_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2half_rz_sync: as asc_float2half_rz, and then a barrier over all pipes."""
def asc_float2half_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2half_sync: as asc_float2half, and then a barrier over all pipes."""
def asc_float2int16_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int16_rd_sync: as asc_float2int16_rd, and then a barrier over all pipes."""
def asc_float2int16_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int16_rn_sync: as asc_float2int16_rn, and then a barrier over all pipes."""
def asc_float2int16_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int16_rna_sync: as asc_float2int16_rna, and then a barrier over all pipes."""
def asc_float2int16_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int16_ru_sync: as asc_float2int16_ru, and then a barrier over all pipes."""
def asc_float2int16_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int16_rz_sync: as asc_float2int16_rz, and then a barrier over all pipes."""
def asc_float2int32_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int32_rd_sync: as asc_float2int32_rd, and then a barrier over all pipes."""
def asc_float2int32_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int32_rn_sync: as asc_float2int32_rn, and then a barrier over all pipes."""
def asc_float2int32_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int32_rna_sync: as asc_float2int32_rna, and then a barrier over all pipes."""
def asc_float2int32_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int32_ru_sync: as asc_float2int32_ru, and then a barrier over all pipes."""
def asc_float2int32_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int32_rz_sync: as asc_float2int32_rz, and then a barrier over all pipes."""
def asc_float2int64_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int64_rd_sync: as asc_float2int64_rd, and then a barrier over all pipes."""
def asc_float2int64_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int64_rn_sync: as asc_float2int64_rn, and then a barrier over all pipes."""
def asc_float2int64_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int64_rna_sync: as asc_float2int64_rna, and then a barrier over all pipes."""
def asc_float2int64_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int64_ru_sync: as asc_float2int64_ru, and then a barrier over all pipes."""
def asc_float2int64_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int64_rz_sync: as asc_float2int64_rz, and then a barrier over all pipes."""
def asc_half2float_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2float_sync: as asc_half2float, and then a barrier over all pipes."""
def asc_half2int16_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int16_rd_sync: as asc_half2int16_rd, and then a barrier over all pipes."""
def asc_half2int16_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int16_rn_sync: as asc_half2int16_rn, and then a barrier over all pipes."""
def asc_half2int16_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int16_rna_sync: as asc_half2int16_rna, and then a barrier over all pipes."""
def asc_half2int16_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int16_ru_sync: as asc_half2int16_ru, and then a barrier over all pipes."""
def asc_half2int16_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int16_rz_sync: as asc_half2int16_rz, and then a barrier over all pipes."""
def asc_half2int32_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int32_rd_sync: as asc_half2int32_rd, and then a barrier over all pipes."""
def asc_half2int32_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int32_rn_sync: as asc_half2int32_rn, and then a barrier over all pipes."""
def asc_half2int32_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int32_rna_sync: as asc_half2int32_rna, and then a barrier over all pipes."""
def asc_half2int32_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int32_ru_sync: as asc_half2int32_ru, and then a barrier over all pipes."""
def asc_half2int32_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int32_rz_sync: as asc_half2int32_rz, and then a barrier over all pipes."""
def asc_half2int4_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int4_rd_sync: as asc_half2int4_rd, and then a barrier over all pipes."""
def asc_half2int4_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int4_rn_sync: as asc_half2int4_rn, and then a barrier over all pipes."""
def asc_half2int4_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int4_rna_sync: as asc_half2int4_rna, and then a barrier over all pipes."""
def asc_half2int4_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int4_ru_sync: as asc_half2int4_ru, and then a barrier over all pipes."""
def asc_half2int4_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int4_rz_sync: as asc_half2int4_rz, and then a barrier over all pipes."""
def asc_half2int4_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int4_sync: as asc_half2int4, and then a barrier over all pipes."""
def asc_half2int8_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int8_rd_sync: as asc_half2int8_rd, and then a barrier over all pipes."""
def asc_half2int8_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int8_rn_sync: as asc_half2int8_rn, and then a barrier over all pipes."""
def asc_half2int8_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int8_rna_sync: as asc_half2int8_rna, and then a barrier over all pipes."""
def asc_half2int8_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int8_ru_sync: as asc_half2int8_ru, and then a barrier over all pipes."""
def asc_half2int8_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int8_rz_sync: as asc_half2int8_rz, and then a barrier over all pipes."""
def asc_half2int8_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2int8_sync: as asc_half2int8, and then a barrier over all pipes."""
def asc_half2uint8_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2uint8_rd_sync: as asc_half2uint8_rd, and then a barrier over all pipes."""
def asc_half2uint8_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2uint8_rn_sync: as asc_half2uint8_rn, and then a barrier over all pipes."""
def asc_half2uint8_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2uint8_rna_sync: as asc_half2uint8_rna, and then a barrier over all pipes."""
def asc_half2uint8_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2uint8_ru_sync: as asc_half2uint8_ru, and then a barrier over all pipes."""
def asc_half2uint8_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2uint8_rz_sync: as asc_half2uint8_rz, and then a barrier over all pipes."""
def asc_half2uint8_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2uint8_sync: as asc_half2uint8, and then a barrier over all pipes."""
def asc_int162float_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int162float_sync: as asc_int162float, and then a barrier over all pipes."""
def asc_int162half_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int162half_rd_sync: as asc_int162half_rd, and then a barrier over all pipes."""
def asc_int162half_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int162half_rn_sync: as asc_int162half_rn, and then a barrier over all pipes."""
def asc_int162half_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int162half_rna_sync: as asc_int162half_rna, and then a barrier over all pipes."""
def asc_int162half_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int162half_ru_sync: as asc_int162half_ru, and then a barrier over all pipes."""
def asc_int162half_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int162half_rz_sync: as asc_int162half_rz, and then a barrier over all pipes."""
def asc_int162half_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int162half_sync: as asc_int162half, and then a barrier over all pipes."""
def asc_int322float_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int322float_rd_sync: as asc_int322float_rd, and then a barrier over all pipes."""
def asc_int322float_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int322float_rn_sync: as asc_int322float_rn, and then a barrier over all pipes."""
def asc_int322float_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int322float_rna_sync: as asc_int322float_rna, and then a barrier over all pipes."""
def asc_int322float_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int322float_ru_sync: as asc_int322float_ru, and then a barrier over all pipes."""
def asc_int322float_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int322float_rz_sync: as asc_int322float_rz, and then a barrier over all pipes."""
def asc_int322float_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int322float_sync: as asc_int322float, and then a barrier over all pipes."""
def asc_int322int16_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int322int16_sync: as asc_int322int16, and then a barrier over all pipes."""
def asc_int322int64_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int322int64_sync: as asc_int322int64, and then a barrier over all pipes."""
def asc_int42half_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int42half_sync: as asc_int42half, and then a barrier over all pipes."""
def asc_int642float_rd_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int642float_rd_sync: as asc_int642float_rd, and then a barrier over all pipes."""
def asc_int642float_rn_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int642float_rn_sync: as asc_int642float_rn, and then a barrier over all pipes."""
def asc_int642float_rna_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int642float_rna_sync: as asc_int642float_rna, and then a barrier over all pipes."""
def asc_int642float_ru_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int642float_ru_sync: as asc_int642float_ru, and then a barrier over all pipes."""
def asc_int642float_rz_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int642float_rz_sync: as asc_int642float_rz, and then a barrier over all pipes."""
def asc_int642int32_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int642int32_sync: as asc_int642int32, and then a barrier over all pipes."""
def asc_int82half_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int82half_sync: as asc_int82half, and then a barrier over all pipes."""
def asc_log_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_log_sync: as asc_log, and then a barrier over all pipes."""
def asc_not_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_not_sync: as asc_not, and then a barrier over all pipes."""
def asc_pair_reduce_sum_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_pair_reduce_sum_sync: as asc_pair_reduce_sum, and then a barrier over all pipes."""
def asc_rcp_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_rcp_sync: as asc_rcp, and then a barrier over all pipes."""
def asc_relu_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_relu_sync: as asc_relu, and then a barrier over all pipes."""
def asc_repeat_reduce_max_index_value_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_repeat_reduce_max_index_value_sync: as asc_repeat_reduce_max_index_value, and then a barrier over all pipes."""
def asc_repeat_reduce_max_only_index_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_repeat_reduce_max_only_index_sync: as asc_repeat_reduce_max_only_index, and then a barrier over all pipes."""
def asc_repeat_reduce_max_only_value_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_repeat_reduce_max_only_value_sync: as asc_repeat_reduce_max_only_value, and then a barrier over all pipes."""
def asc_repeat_reduce_max_value_index_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_repeat_reduce_max_value_index_sync: as asc_repeat_reduce_max_value_index, and then a barrier over all pipes."""
def asc_repeat_reduce_min_index_value_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_repeat_reduce_min_index_value_sync: as asc_repeat_reduce_min_index_value, and then a barrier over all pipes."""
def asc_repeat_reduce_min_only_index_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_repeat_reduce_min_only_index_sync: as asc_repeat_reduce_min_only_index, and then a barrier over all pipes."""
def asc_repeat_reduce_min_only_value_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_repeat_reduce_min_only_value_sync: as asc_repeat_reduce_min_only_value, and then a barrier over all pipes."""
def asc_repeat_reduce_min_value_index_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_repeat_reduce_min_value_index_sync: as asc_repeat_reduce_min_value_index, and then a barrier over all pipes."""
def asc_repeat_reduce_sum_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_repeat_reduce_sum_sync: as asc_repeat_reduce_sum, and then a barrier over all pipes."""
def asc_rsqrt_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_rsqrt_sync: as asc_rsqrt, and then a barrier over all pipes."""
def asc_sqrt_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_sqrt_sync: as asc_sqrt, and then a barrier over all pipes."""
def asc_uint82half_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_uint82half_sync: as asc_uint82half, and then a barrier over all pipes."""
def asc_vdeq_int162b8_h_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_vdeq_int162b8_h_sync: as asc_vdeq_int162b8_h, and then a barrier over all pipes."""
def asc_vdeq_int162b8_l_sync(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_vdeq_int162b8_l_sync: as asc_vdeq_int162b8_l, and then a barrier over all pipes."""
@overload
def asc_add(dst0: vector_bool, dst1: _V2, src0: _V2, src1: _V2, mask: vector_bool) -> None:
    """asc_add: with a mask before dst, that takes the carry. dst = a + b, for each lane of the sources a and b. On UB pointers, dst = a + b, for each lane of the sources a and b."""
@overload
def asc_add(dst: _V3, src0: _V3, src1: _V3, mask: vector_bool) -> None: ...
@overload
def asc_add(src0: _V3, src1: _V3, mask: vector_bool) -> _V3: ...
@overload
def asc_add(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None: ...
@overload
def asc_add(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
@overload
def asc_sub(dst0: vector_bool, dst1: _V2, src0: _V2, src1: _V2, mask: vector_bool) -> None:
    """asc_sub: with a mask before dst, that takes the carry. dst = a - b, for each lane of the sources a and b. On UB pointers, dst = a - b, for each lane of the sources a and b."""
@overload
def asc_sub(dst: _V3, src0: _V3, src1: _V3, mask: vector_bool) -> None: ...
@overload
def asc_sub(src0: _V3, src1: _V3, mask: vector_bool) -> _V3: ...
@overload
def asc_sub(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None: ...
@overload
def asc_sub(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
class _Like_asc_add_relu(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
asc_add_relu: _Like_asc_add_relu
asc_mul_add: _Like_asc_add_relu
asc_mul_add_relu: _Like_asc_add_relu
asc_mul_cast_half2int8: _Like_asc_add_relu
asc_mul_cast_half2uint8: _Like_asc_add_relu
asc_sub_relu: _Like_asc_add_relu
def asc_add_relu_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_add_relu_sync: as asc_add_relu, and then a barrier over all pipes."""
def asc_add_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_add_sync: as asc_add, and then a barrier over all pipes."""
def asc_and_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_and_sync: as asc_and, and then a barrier over all pipes."""
def asc_div_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_div_sync: as asc_div, and then a barrier over all pipes."""
def asc_fma_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_fma_sync: as asc_fma, and then a barrier over all pipes."""
def asc_max_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_max_sync: as asc_max, and then a barrier over all pipes."""
def asc_min_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_min_sync: as asc_min, and then a barrier over all pipes."""
def asc_mul_add_relu_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_mul_add_relu_sync: as asc_mul_add_relu, and then a barrier over all pipes."""
def asc_mul_add_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_mul_add_sync: as asc_mul_add, and then a barrier over all pipes."""
def asc_mul_cast_half2int8_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_mul_cast_half2int8_sync: as asc_mul_cast_half2int8, and then a barrier over all pipes."""
def asc_mul_cast_half2uint8_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_mul_cast_half2uint8_sync: as asc_mul_cast_half2uint8, and then a barrier over all pipes."""
def asc_mul_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_mul_sync: as asc_mul, and then a barrier over all pipes."""
def asc_or_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_or_sync: as asc_or, and then a barrier over all pipes."""
def asc_reduce_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_reduce_sync: as asc_reduce, and then a barrier over all pipes."""
def asc_select_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_select_sync: as asc_select, and then a barrier over all pipes."""
def asc_sub_relu_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_sub_relu_sync: as asc_sub_relu, and then a barrier over all pipes."""
def asc_sub_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_sub_sync: as asc_sub, and then a barrier over all pipes."""
@overload
def asc_add_scalar(dst: _V3, src: _V3, value: float, mask: vector_bool) -> None:
    """asc_add_scalar: dst = a + scalar, for each lane of the source a. On UB pointers, dst = a + scalar, for each lane of the source a."""
@overload
def asc_add_scalar(src: _V3, value: float, mask: vector_bool) -> _V3: ...
@overload
def asc_add_scalar(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None: ...
@overload
def asc_add_scalar(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_max_scalar(dst: _V3, src: _V3, value: float, mask: vector_bool) -> None:
    """asc_max_scalar: dst = max(a, scalar), for each lane of the source a. On UB pointers, dst = max(a, scalar), for each lane of the source a."""
@overload
def asc_max_scalar(src: _V3, value: float, mask: vector_bool) -> _V3: ...
@overload
def asc_max_scalar(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None: ...
@overload
def asc_max_scalar(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
def asc_add_scalar_sync(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None:
    """asc_add_scalar_sync: as asc_add_scalar, and then a barrier over all pipes."""
def asc_axpy_sync(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None:
    """asc_axpy_sync: as asc_axpy, and then a barrier over all pipes."""
def asc_leakyrelu_sync(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None:
    """asc_leakyrelu_sync: as asc_leakyrelu, and then a barrier over all pipes."""
def asc_max_scalar_sync(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None:
    """asc_max_scalar_sync: as asc_max_scalar, and then a barrier over all pipes."""
def asc_min_scalar_sync(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None:
    """asc_min_scalar_sync: as asc_min_scalar, and then a barrier over all pipes."""
def asc_mul_scalar_sync(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None:
    """asc_mul_scalar_sync: as asc_mul_scalar, and then a barrier over all pipes."""
def asc_shiftleft_sync(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None:
    """asc_shiftleft_sync: as asc_shiftleft, and then a barrier over all pipes."""
def asc_shiftright_round_sync(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None:
    """asc_shiftright_round_sync: as asc_shiftright_round, and then a barrier over all pipes."""
def asc_shiftright_sync(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None:
    """asc_shiftright_sync: as asc_shiftright, and then a barrier over all pipes."""
def asc_sub_scalar_sync(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None:
    """asc_sub_scalar_sync: as asc_sub_scalar, and then a barrier over all pipes."""
def asc_addc(dst0: vector_bool, dst1: _V2, src0: _V2, src1: _V2, carry: vector_bool, mask: vector_bool) -> None:
    """asc_addc: the carry and the sum of a + b + carry."""
def asc_subc(dst0: vector_bool, dst1: _V2, src0: _V2, src1: _V2, carry: vector_bool, mask: vector_bool) -> None:
    """asc_subc: the carry and the sum of a + ~b + carry."""
@overload
def asc_and(dst: _V4, src0: _V4, src1: _V4, mask: vector_bool) -> None:
    """asc_and: a & b. On UB pointers, dst = a & b, for each lane of the sources a and b. On masks, it works bit by bit."""
@overload
def asc_and(src0: _V4, src1: _V4, mask: vector_bool) -> _V4: ...
@overload
def asc_and(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None: ...
@overload
def asc_and(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
@overload
def asc_and(dst: vector_bool, src0: vector_bool, src1: vector_bool, mask: vector_bool) -> None: ...
@overload
def asc_and(src0: vector_bool, src1: vector_bool, mask: vector_bool) -> vector_bool: ...
def asc_arange(dst: _V0, value: float) -> None:
    """asc_arange: scalar + i in lane i."""
def asc_arange_descend(dst: _V0, value: float) -> None:
    """asc_arange_descend: the lanes of asc_arange, in reverse."""
def asc_atomic_add(address: GlobalAddress | GlobalTensor, value: float) -> Any:
    """asc_atomic_add: combine `value` with a word of GM, in one step, and give what the word held."""
def asc_atomic_and(address: GlobalAddress | GlobalTensor, value: float) -> Any:
    """asc_atomic_and: combine `value` with a word of GM, in one step, and give what the word held."""
def asc_atomic_dec(address: GlobalAddress | GlobalTensor, value: float) -> Any:
    """asc_atomic_dec: combine `value` with a word of GM, in one step, and give what the word held."""
def asc_atomic_exch(address: GlobalAddress | GlobalTensor, value: float) -> Any:
    """asc_atomic_exch: combine `value` with a word of GM, in one step, and give what the word held."""
def asc_atomic_inc(address: GlobalAddress | GlobalTensor, value: float) -> Any:
    """asc_atomic_inc: combine `value` with a word of GM, in one step, and give what the word held."""
def asc_atomic_max(address: GlobalAddress | GlobalTensor, value: float) -> Any:
    """asc_atomic_max: combine `value` with a word of GM, in one step, and give what the word held."""
def asc_atomic_min(address: GlobalAddress | GlobalTensor, value: float) -> Any:
    """asc_atomic_min: combine `value` with a word of GM, in one step, and give what the word held."""
def asc_atomic_or(address: GlobalAddress | GlobalTensor, value: float) -> Any:
    """asc_atomic_or: combine `value` with a word of GM, in one step, and give what the word held."""
def asc_atomic_sub(address: GlobalAddress | GlobalTensor, value: float) -> Any:
    """asc_atomic_sub: combine `value` with a word of GM, in one step, and give what the word held."""
def asc_atomic_xor(address: GlobalAddress | GlobalTensor, value: float) -> Any:
    """asc_atomic_xor: combine `value` with a word of GM, in one step, and give what the word held."""
def asc_atomic_cas(address: GlobalAddress | GlobalTensor, value1: float, value2: float) -> Any:
    """asc_atomic_cas: store `value2` if a word of GM holds `value1`, in one step, and give what the word held."""
@overload
def asc_axpy(dst: _V1, src: _V1, value: float, mask: vector_bool) -> None:
    """asc_axpy: dst = a * scalar + dst, for each lane of the source a. On UB pointers, dst = a * scalar + dst, for each lane of the source a."""
@overload
def asc_axpy(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None: ...
@overload
def asc_axpy(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
class _Like_asc_bfloat162e1m2x2_rd(Protocol):
    @overload
    def __call__(self, dst: vector_fp4x2_e1m2_t, src: vector_bfloat16_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_bfloat16_t, mask: vector_bool) -> vector_fp4x2_e1m2_t: ...
    @overload
    def __call__(self, dst: vector_fp4x2_e1m2_t, src: vector_bfloat16_t, mask: vector_bool, position: Quarter) -> None: ...
    @overload
    def __call__(self, src: vector_bfloat16_t, mask: vector_bool, position: Quarter) -> vector_fp4x2_e1m2_t: ...
asc_bfloat162e1m2x2_rd: _Like_asc_bfloat162e1m2x2_rd
asc_bfloat162e1m2x2_rn: _Like_asc_bfloat162e1m2x2_rd
asc_bfloat162e1m2x2_rna: _Like_asc_bfloat162e1m2x2_rd
asc_bfloat162e1m2x2_ru: _Like_asc_bfloat162e1m2x2_rd
asc_bfloat162e1m2x2_rz: _Like_asc_bfloat162e1m2x2_rd
class _Like_asc_bfloat162e1m2x2_rd_v2(Protocol):
    @overload
    def __call__(self, dst: vector_fp4x2_e1m2_t, src: vector_bfloat16_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_bfloat16_t, mask: vector_bool) -> vector_fp4x2_e1m2_t: ...
asc_bfloat162e1m2x2_rd_v2: _Like_asc_bfloat162e1m2x2_rd_v2
asc_bfloat162e1m2x2_rd_v3: _Like_asc_bfloat162e1m2x2_rd_v2
asc_bfloat162e1m2x2_rd_v4: _Like_asc_bfloat162e1m2x2_rd_v2
asc_bfloat162e1m2x2_rn_v2: _Like_asc_bfloat162e1m2x2_rd_v2
asc_bfloat162e1m2x2_rn_v3: _Like_asc_bfloat162e1m2x2_rd_v2
asc_bfloat162e1m2x2_rn_v4: _Like_asc_bfloat162e1m2x2_rd_v2
asc_bfloat162e1m2x2_rna_v2: _Like_asc_bfloat162e1m2x2_rd_v2
asc_bfloat162e1m2x2_rna_v3: _Like_asc_bfloat162e1m2x2_rd_v2
asc_bfloat162e1m2x2_rna_v4: _Like_asc_bfloat162e1m2x2_rd_v2
asc_bfloat162e1m2x2_ru_v2: _Like_asc_bfloat162e1m2x2_rd_v2
asc_bfloat162e1m2x2_ru_v3: _Like_asc_bfloat162e1m2x2_rd_v2
asc_bfloat162e1m2x2_ru_v4: _Like_asc_bfloat162e1m2x2_rd_v2
asc_bfloat162e1m2x2_rz_v2: _Like_asc_bfloat162e1m2x2_rd_v2
asc_bfloat162e1m2x2_rz_v3: _Like_asc_bfloat162e1m2x2_rd_v2
asc_bfloat162e1m2x2_rz_v4: _Like_asc_bfloat162e1m2x2_rd_v2
class _Like_asc_bfloat162e2m1x2_rd(Protocol):
    @overload
    def __call__(self, dst: vector_fp4x2_e2m1_t, src: vector_bfloat16_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_bfloat16_t, mask: vector_bool) -> vector_fp4x2_e2m1_t: ...
    @overload
    def __call__(self, dst: vector_fp4x2_e2m1_t, src: vector_bfloat16_t, mask: vector_bool, position: Quarter) -> None: ...
    @overload
    def __call__(self, src: vector_bfloat16_t, mask: vector_bool, position: Quarter) -> vector_fp4x2_e2m1_t: ...
asc_bfloat162e2m1x2_rd: _Like_asc_bfloat162e2m1x2_rd
asc_bfloat162e2m1x2_rn: _Like_asc_bfloat162e2m1x2_rd
asc_bfloat162e2m1x2_rna: _Like_asc_bfloat162e2m1x2_rd
asc_bfloat162e2m1x2_ru: _Like_asc_bfloat162e2m1x2_rd
asc_bfloat162e2m1x2_rz: _Like_asc_bfloat162e2m1x2_rd
class _Like_asc_bfloat162e2m1x2_rd_v2(Protocol):
    @overload
    def __call__(self, dst: vector_fp4x2_e2m1_t, src: vector_bfloat16_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_bfloat16_t, mask: vector_bool) -> vector_fp4x2_e2m1_t: ...
asc_bfloat162e2m1x2_rd_v2: _Like_asc_bfloat162e2m1x2_rd_v2
asc_bfloat162e2m1x2_rd_v3: _Like_asc_bfloat162e2m1x2_rd_v2
asc_bfloat162e2m1x2_rd_v4: _Like_asc_bfloat162e2m1x2_rd_v2
asc_bfloat162e2m1x2_rn_v2: _Like_asc_bfloat162e2m1x2_rd_v2
asc_bfloat162e2m1x2_rn_v3: _Like_asc_bfloat162e2m1x2_rd_v2
asc_bfloat162e2m1x2_rn_v4: _Like_asc_bfloat162e2m1x2_rd_v2
asc_bfloat162e2m1x2_rna_v2: _Like_asc_bfloat162e2m1x2_rd_v2
asc_bfloat162e2m1x2_rna_v3: _Like_asc_bfloat162e2m1x2_rd_v2
asc_bfloat162e2m1x2_rna_v4: _Like_asc_bfloat162e2m1x2_rd_v2
asc_bfloat162e2m1x2_ru_v2: _Like_asc_bfloat162e2m1x2_rd_v2
asc_bfloat162e2m1x2_ru_v3: _Like_asc_bfloat162e2m1x2_rd_v2
asc_bfloat162e2m1x2_ru_v4: _Like_asc_bfloat162e2m1x2_rd_v2
asc_bfloat162e2m1x2_rz_v2: _Like_asc_bfloat162e2m1x2_rd_v2
asc_bfloat162e2m1x2_rz_v3: _Like_asc_bfloat162e2m1x2_rd_v2
asc_bfloat162e2m1x2_rz_v4: _Like_asc_bfloat162e2m1x2_rd_v2
@overload
def asc_bfloat162float(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_bfloat162float: on UB pointers, it converts bfloat16 to float32. Convert bfloat16 to float, with the narrow one in lanes 2i + 0."""
@overload
def asc_bfloat162float(dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_bfloat162float(dst: vector_float, src: vector_bfloat16_t, mask: vector_bool) -> None: ...
@overload
def asc_bfloat162float(src: vector_bfloat16_t, mask: vector_bool) -> vector_float: ...
@overload
def asc_bfloat162float(dst: vector_float, src: vector_bfloat16_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_bfloat162float(src: vector_bfloat16_t, mask: vector_bool, position: Position) -> vector_float: ...
@overload
def asc_bfloat162float_v2(dst: vector_float, src: vector_bfloat16_t, mask: vector_bool) -> None:
    """asc_bfloat162float_v2: convert bfloat16 to float, with the narrow one in lanes 2i + 1."""
@overload
def asc_bfloat162float_v2(src: vector_bfloat16_t, mask: vector_bool) -> vector_float: ...
class _Like_asc_bfloat162half_rd(Protocol):
    @overload
    def __call__(self, dst: vector_half, src: vector_bfloat16_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_bfloat16_t, mask: vector_bool) -> vector_half: ...
asc_bfloat162half_rd: _Like_asc_bfloat162half_rd
asc_bfloat162half_rd_sat: _Like_asc_bfloat162half_rd
asc_bfloat162half_rn: _Like_asc_bfloat162half_rd
asc_bfloat162half_rn_sat: _Like_asc_bfloat162half_rd
asc_bfloat162half_rna: _Like_asc_bfloat162half_rd
asc_bfloat162half_rna_sat: _Like_asc_bfloat162half_rd
asc_bfloat162half_ru: _Like_asc_bfloat162half_rd
asc_bfloat162half_ru_sat: _Like_asc_bfloat162half_rd
asc_bfloat162half_rz: _Like_asc_bfloat162half_rd
asc_bfloat162half_rz_sat: _Like_asc_bfloat162half_rd
class _Like_asc_bfloat162int32_rd(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, dst: vector_int32_t, src: vector_bfloat16_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_bfloat16_t, mask: vector_bool) -> vector_int32_t: ...
    @overload
    def __call__(self, dst: vector_int32_t, src: vector_bfloat16_t, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_bfloat16_t, mask: vector_bool, position: Position) -> vector_int32_t: ...
asc_bfloat162int32_rd: _Like_asc_bfloat162int32_rd
asc_bfloat162int32_rn: _Like_asc_bfloat162int32_rd
asc_bfloat162int32_rna: _Like_asc_bfloat162int32_rd
asc_bfloat162int32_ru: _Like_asc_bfloat162int32_rd
asc_bfloat162int32_rz: _Like_asc_bfloat162int32_rd
class _Like_asc_bfloat162int32_rd_sat(Protocol):
    @overload
    def __call__(self, dst: vector_int32_t, src: vector_bfloat16_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_bfloat16_t, mask: vector_bool) -> vector_int32_t: ...
    @overload
    def __call__(self, dst: vector_int32_t, src: vector_bfloat16_t, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_bfloat16_t, mask: vector_bool, position: Position) -> vector_int32_t: ...
asc_bfloat162int32_rd_sat: _Like_asc_bfloat162int32_rd_sat
asc_bfloat162int32_rn_sat: _Like_asc_bfloat162int32_rd_sat
asc_bfloat162int32_rna_sat: _Like_asc_bfloat162int32_rd_sat
asc_bfloat162int32_ru_sat: _Like_asc_bfloat162int32_rd_sat
asc_bfloat162int32_rz_sat: _Like_asc_bfloat162int32_rd_sat
class _Like_asc_bfloat162int32_rd_sat_v2(Protocol):
    @overload
    def __call__(self, dst: vector_int32_t, src: vector_bfloat16_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_bfloat16_t, mask: vector_bool) -> vector_int32_t: ...
asc_bfloat162int32_rd_sat_v2: _Like_asc_bfloat162int32_rd_sat_v2
asc_bfloat162int32_rd_v2: _Like_asc_bfloat162int32_rd_sat_v2
asc_bfloat162int32_rn_sat_v2: _Like_asc_bfloat162int32_rd_sat_v2
asc_bfloat162int32_rn_v2: _Like_asc_bfloat162int32_rd_sat_v2
asc_bfloat162int32_rna_sat_v2: _Like_asc_bfloat162int32_rd_sat_v2
asc_bfloat162int32_rna_v2: _Like_asc_bfloat162int32_rd_sat_v2
asc_bfloat162int32_ru_sat_v2: _Like_asc_bfloat162int32_rd_sat_v2
asc_bfloat162int32_ru_v2: _Like_asc_bfloat162int32_rd_sat_v2
asc_bfloat162int32_rz_sat_v2: _Like_asc_bfloat162int32_rd_sat_v2
asc_bfloat162int32_rz_v2: _Like_asc_bfloat162int32_rd_sat_v2
def asc_bitsort(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat_time: int) -> None:
    """asc_bitsort: each repeat sorts 32 scores of src0 downwards, and pairs them with their indexes in src1."""
def asc_bitsort_sync(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat_time: int) -> None:
    """asc_bitsort_sync: as asc_bitsort, and then a barrier over all pipes."""
def asc_brcb(dst: LocalTensor, src: LocalTensor, dst_block_stride: int, dst_repeat_stride: int, repeat: int) -> None:
    """asc_brcb: each repeat takes 8 elements, and fills a 32-byte block with each."""
def asc_brcb_sync(dst: LocalTensor, src: LocalTensor, dst_block_stride: int, dst_repeat_stride: int, repeat: int) -> None:
    """asc_brcb_sync: as asc_brcb, and then a barrier over all pipes."""
class _Like_asc_ceil(Protocol):
    @overload
    def __call__(self, dst: _V5, src: _V5, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: _V5, mask: vector_bool) -> _V5: ...
asc_ceil: _Like_asc_ceil
asc_floor: _Like_asc_ceil
asc_rint: _Like_asc_ceil
asc_round: _Like_asc_ceil
asc_trunc: _Like_asc_ceil
def asc_clear_ar_spr() -> None:
    """asc_clear_ar_spr: reset the count of squeezed bytes."""
def asc_dcci_entire_all() -> None:
    """asc_dcci_entire_all: write back and drop every line."""
def asc_dcci_entire_out() -> None:
    """asc_dcci_entire_out: write back and drop every line."""
def asc_disable_dma_atomic() -> None:
    """asc_disable_dma_atomic: copies overwrite again."""
def asc_enable_hf32() -> None:
    """asc_enable_hf32: as SetHF32Mode."""
def asc_init() -> None:
    """asc_init: turn every lane of the vector mask on, and atomic copies off. The 950 also resets its control register, but for bit 48, and makes the scale of casts 1."""
def asc_set_atomic_add_bfloat() -> None:
    """asc_set_atomic_add_bfloat: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_add_float() -> None:
    """asc_set_atomic_add_float: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_add_float16() -> None:
    """asc_set_atomic_add_float16: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_add_int() -> None:
    """asc_set_atomic_add_int: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_add_int16() -> None:
    """asc_set_atomic_add_int16: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_add_int32() -> None:
    """asc_set_atomic_add_int32: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_add_int8() -> None:
    """asc_set_atomic_add_int8: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_max_bfloat() -> None:
    """asc_set_atomic_max_bfloat: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_max_float() -> None:
    """asc_set_atomic_max_float: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_max_float16() -> None:
    """asc_set_atomic_max_float16: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_max_int() -> None:
    """asc_set_atomic_max_int: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_max_int16() -> None:
    """asc_set_atomic_max_int16: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_max_int32() -> None:
    """asc_set_atomic_max_int32: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_max_int8() -> None:
    """asc_set_atomic_max_int8: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_min_bfloat() -> None:
    """asc_set_atomic_min_bfloat: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_min_float() -> None:
    """asc_set_atomic_min_float: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_min_float16() -> None:
    """asc_set_atomic_min_float16: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_min_int() -> None:
    """asc_set_atomic_min_int: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_min_int16() -> None:
    """asc_set_atomic_min_int16: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_min_int32() -> None:
    """asc_set_atomic_min_int32: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_min_int8() -> None:
    """asc_set_atomic_min_int8: from now on, this core's copies to GM combine with what is there."""
def asc_set_atomic_none() -> None:
    """asc_set_atomic_none: copies overwrite again."""
def asc_set_fp32_mode() -> None:
    """asc_set_fp32_mode: as SetHF32Mode."""
def asc_set_mask_count() -> None:
    """asc_set_mask_count: from now on, the mask is a count of elements, and calls ignore their number of repeats."""
def asc_set_mask_norm() -> None:
    """asc_set_mask_norm: from now on, the mask has a bit for each lane of a repeat."""
def asc_set_mmad_direction_m() -> None:
    """asc_set_mmad_direction_m: the order in which Mmad finishes its fractals, which changes no result."""
def asc_set_mmad_direction_n() -> None:
    """asc_set_mmad_direction_n: the order in which Mmad finishes its fractals, which changes no result."""
def asc_squeeze_and_storeunalign_init() -> None:
    """asc_squeeze_and_storeunalign_init: reset the count of squeezed bytes."""
def asc_sync() -> None:
    """asc_sync: a barrier over all pipes of this core."""
def asc_sync_vec() -> None:
    """asc_sync_vec: a barrier over all pipes of this core."""
def asc_clear_nthbit(bits: int, idx: int) -> int:
    """asc_clear_nthbit: the word with that bit clear."""
def asc_set_nthbit(bits: int, idx: int) -> int:
    """asc_set_nthbit: the word with that bit set."""
def asc_clz(value_in: int) -> int:
    """asc_clz: the zeros above the highest one, in 64 bits."""
def asc_sflbits(value_in: int) -> int:
    """asc_sflbits: how many bits below the sign equal it, or -1 if they all do."""
@overload
def asc_copy(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_copy: on UB pointers: copy lanes. a in the active lanes; the rest keep their value. A mask may be copied whole, Or under a mask, Or from a part of a vector."""
@overload
def asc_copy(dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_copy(dst: _V6, src: _V6, mask: vector_bool) -> None: ...
@overload
def asc_copy(dst: vector_bool, src: vector_bool) -> None: ...
@overload
def asc_copy(src: vector_bool) -> vector_bool: ...
@overload
def asc_copy(dst: vector_bool, src0: vector_bool, src1: vector_bool) -> None: ...
@overload
def asc_copy(dst: vector_bool, src: _V7, part: int) -> None: ...
@overload
def asc_copy(src: _V7, part: int) -> vector_bool: ...
def asc_copy_gm2l0a(dst: LocalTensor, src: GlobalAddress | GlobalTensor, start_index: int, repeat: int, src_stride: int, dst_gap: int) -> None:
    """asc_copy_gm2l0a: as LoadData with LoadData2DParams."""
def asc_copy_gm2l0a_sync(dst: LocalTensor, src: GlobalAddress | GlobalTensor, start_index: int, repeat: int, src_stride: int, dst_gap: int) -> None:
    """asc_copy_gm2l0a_sync: as asc_copy_gm2l0a, and then a barrier over all pipes."""
def asc_copy_gm2l0b(dst: LocalTensor, src: GlobalAddress | GlobalTensor, start_index: int, repeat: int, src_stride: int, dst_gap: int) -> None:
    """asc_copy_gm2l0b: as LoadData with LoadData2DParams."""
def asc_copy_gm2l0b_sync(dst: LocalTensor, src: GlobalAddress | GlobalTensor, start_index: int, repeat: int, src_stride: int, dst_gap: int) -> None:
    """asc_copy_gm2l0b_sync: as asc_copy_gm2l0b, and then a barrier over all pipes."""
@overload
def asc_copy_gm2l1(dst: LocalTensor, src: GlobalAddress | GlobalTensor, size: int) -> None:
    """asc_copy_gm2l1: copy `size` bytes. With four numbers it loads fractals, or copies bursts if its pointers are void."""
@overload
def asc_copy_gm2l1(dst: LocalTensor, src: GlobalAddress | GlobalTensor, start_index: int, repeat: int, src_stride: int, dst_gap: int, as_bursts: bool = False) -> None: ...
@overload
def asc_copy_gm2l1_sync(dst: LocalTensor, src: GlobalAddress | GlobalTensor, size: int) -> None:
    """asc_copy_gm2l1_sync: as asc_copy_gm2l1, and then a barrier over all pipes."""
@overload
def asc_copy_gm2l1_sync(dst: LocalTensor, src: GlobalAddress | GlobalTensor, start_index: int, repeat: int, src_stride: int, dst_gap: int, as_bursts: bool = False) -> None: ...
def asc_copy_gm2l1_nd2nz(dst: LocalTensor, src: GlobalAddress | GlobalTensor, nd_num: int, n_value: int, d_value: int, src_nd_matrix_stride: int, src_d_value: int, dst_nz_c0_stride: int, dst_nz_n_stride: int, dst_nz_matrix_stride: int) -> None:
    """asc_copy_gm2l1_nd2nz: as DataCopy with Nd2NzParams."""
def asc_copy_gm2l1_nd2nz_sync(dst: LocalTensor, src: GlobalAddress | GlobalTensor, nd_num: int, n_value: int, d_value: int, src_nd_matrix_stride: int, src_d_value: int, dst_nz_c0_stride: int, dst_nz_n_stride: int, dst_nz_matrix_stride: int) -> None:
    """asc_copy_gm2l1_nd2nz_sync: as asc_copy_gm2l1_nd2nz, and then a barrier over all pipes."""
@overload
def asc_copy_gm2ub(dst: LocalTensor, src: GlobalAddress | GlobalTensor, size: int) -> None:
    """asc_copy_gm2ub: copy `size` bytes. With bursts and gaps, the length and the gaps are in 32-byte blocks."""
@overload
def asc_copy_gm2ub(dst: LocalTensor, src: GlobalAddress | GlobalTensor, n_burst: int, len_burst: int, src_gap: int, dst_gap: int) -> None: ...
@overload
def asc_copy_gm2ub(dst: LocalTensor, src: GlobalAddress | GlobalTensor, n_burst: int, len_burst: int, src_stride: int, dst_stride: int) -> None: ...
@overload
def asc_copy_gm2ub_align(dst: LocalTensor, src: GlobalAddress | GlobalTensor, size: int) -> None:
    """asc_copy_gm2ub_align: copy `size` bytes. With bursts, it is as DataCopyPad: a gap counts bytes in GM, and 32-byte blocks in UB."""
@overload
def asc_copy_gm2ub_align(dst: LocalTensor, src: GlobalAddress | GlobalTensor, n_burst: int, len_burst: int, left_padding_num: int, right_padding_num: int, src_gap: int, dst_gap: int) -> None: ...
@overload
def asc_copy_gm2ub_align(dst: LocalTensor, src: GlobalAddress | GlobalTensor, n_burst: int, len_burst: int, left_padding_num: int, right_padding_num: int, enable_constant_pad: bool, l2_cache_mode: int, src_stride: int, dst_stride: int) -> None: ...
def asc_copy_gm2ub_align_sync(dst: LocalTensor, src: GlobalAddress | GlobalTensor, size: int) -> None:
    """asc_copy_gm2ub_align_sync: as asc_copy_gm2ub_align, and then a barrier over all pipes."""
def asc_copy_gm2ub_sync(dst: LocalTensor, src: GlobalAddress | GlobalTensor, size: int) -> None:
    """asc_copy_gm2ub_sync: as asc_copy_gm2ub, and then a barrier over all pipes."""
def asc_copy_l0c2gm(dst: GlobalAddress | GlobalTensor, src: LocalTensor, n_size: int, m_size: int, dst_stride: int, src_stride: int, unit_flag_mode: int, quant_pre: int, relu_pre: int, channel_split: bool, nz2nd_en: bool) -> None:
    """asc_copy_l0c2gm: as DataCopy with DataCopyCO12DstParams."""
def asc_copy_l0c2gm_sync(dst: GlobalAddress | GlobalTensor, src: LocalTensor, n_size: int, m_size: int, dst_stride: int, src_stride: int, unit_flag_mode: int, quant_pre: int, relu_pre: int, channel_split: bool, nz2nd_en: bool) -> None:
    """asc_copy_l0c2gm_sync: as asc_copy_l0c2gm, and then a barrier over all pipes."""
def asc_copy_l0c2l1(dst: LocalTensor, src: LocalTensor, n_size: int, m_size: int, dst_stride: int, src_stride: int, unit_flag_mode: int, quant_pre: int, relu_pre: int, channel_split: bool, nz2nd_en: bool) -> None:
    """asc_copy_l0c2l1: as DataCopy with DataCopyCO12DstParams."""
def asc_copy_l0c2l1_sync(dst: LocalTensor, src: LocalTensor, n_size: int, m_size: int, dst_stride: int, src_stride: int, unit_flag_mode: int, quant_pre: int, relu_pre: int, channel_split: bool, nz2nd_en: bool) -> None:
    """asc_copy_l0c2l1_sync: as asc_copy_l0c2l1, and then a barrier over all pipes."""
def asc_copy_l12gm(dst: GlobalAddress | GlobalTensor, src: LocalTensor, n_burst: int, len_burst: int, src_gap: int, dst_gap: int) -> None:
    """asc_copy_l12gm: as DataCopy with DataCopyParams."""
def asc_copy_l12gm_sync(dst: GlobalAddress | GlobalTensor, src: LocalTensor, n_burst: int, len_burst: int, src_gap: int, dst_gap: int) -> None:
    """asc_copy_l12gm_sync: as asc_copy_l12gm, and then a barrier over all pipes."""
def asc_copy_l12l0a(dst: LocalTensor, src: LocalTensor, start_index: int, repeat: int, src_stride: int, dst_gap: int) -> None:
    """asc_copy_l12l0a: as LoadData with LoadData2DParams."""
def asc_copy_l12l0a_sync(dst: LocalTensor, src: LocalTensor, start_index: int, repeat: int, src_stride: int, dst_gap: int) -> None:
    """asc_copy_l12l0a_sync: as asc_copy_l12l0a, and then a barrier over all pipes."""
def asc_copy_l12l0b(dst: LocalTensor, src: LocalTensor, start_index: int, repeat: int, src_stride: int, dst_gap: int) -> None:
    """asc_copy_l12l0b: as LoadData with LoadData2DParams."""
def asc_copy_l12l0b_sync(dst: LocalTensor, src: LocalTensor, start_index: int, repeat: int, src_stride: int, dst_gap: int) -> None:
    """asc_copy_l12l0b_sync: as asc_copy_l12l0b, and then a barrier over all pipes."""
def asc_copy_l12l0a_trans(dst: LocalTensor, src: LocalTensor, index_id: int, repeat: int, src_stride: int, dst_gap: int, enable_addr_decrement: bool, dst_frac_gap: int) -> None:
    """asc_copy_l12l0a_trans: as LoadDataWithTranspose."""
def asc_copy_l12l0a_trans_sync(dst: LocalTensor, src: LocalTensor, index_id: int, repeat: int, src_stride: int, dst_gap: int, enable_addr_decrement: bool, dst_frac_gap: int) -> None:
    """asc_copy_l12l0a_trans_sync: as asc_copy_l12l0a_trans, and then a barrier over all pipes."""
def asc_copy_l12l0b_trans(dst: LocalTensor, src: LocalTensor, index_id: int, repeat: int, src_stride: int, dst_gap: int, enable_addr_decrement: bool, dst_frac_gap: int) -> None:
    """asc_copy_l12l0b_trans: as LoadDataWithTranspose."""
def asc_copy_l12l0b_trans_sync(dst: LocalTensor, src: LocalTensor, index_id: int, repeat: int, src_stride: int, dst_gap: int, enable_addr_decrement: bool, dst_frac_gap: int) -> None:
    """asc_copy_l12l0b_trans_sync: as asc_copy_l12l0b_trans, and then a barrier over all pipes."""
@overload
def asc_copy_ub2gm(dst: GlobalAddress | GlobalTensor, src: LocalTensor, size: int) -> None:
    """asc_copy_ub2gm: copy `size` bytes. With bursts and gaps, the length and the gaps are in 32-byte blocks."""
@overload
def asc_copy_ub2gm(dst: GlobalAddress | GlobalTensor, src: LocalTensor, n_burst: int, len_burst: int, src_gap: int, dst_gap: int) -> None: ...
@overload
def asc_copy_ub2gm(dst: GlobalAddress | GlobalTensor, src: LocalTensor, n_burst: int, len_burst: int, dst_stride: int, src_stride: int) -> None: ...
@overload
def asc_copy_ub2gm_align(dst: GlobalAddress | GlobalTensor, src: LocalTensor, size: int) -> None:
    """asc_copy_ub2gm_align: copy `size` bytes. With bursts, it is as DataCopyPad: a gap counts bytes in GM, and 32-byte blocks in UB."""
@overload
def asc_copy_ub2gm_align(dst: GlobalAddress | GlobalTensor, src: LocalTensor, n_burst: int, len_burst: int, left_padding_num: int, right_padding_num: int, src_gap: int, dst_gap: int) -> None: ...
@overload
def asc_copy_ub2gm_align(dst: GlobalAddress | GlobalTensor, src: LocalTensor, n_burst: int, len_burst: int, l2_cache_mode: int, dst_stride: int, src_stride: int) -> None: ...
def asc_copy_ub2gm_align_sync(dst: GlobalAddress | GlobalTensor, src: LocalTensor, size: int) -> None:
    """asc_copy_ub2gm_align_sync: as asc_copy_ub2gm_align, and then a barrier over all pipes."""
def asc_copy_ub2gm_sync(dst: GlobalAddress | GlobalTensor, src: LocalTensor, size: int) -> None:
    """asc_copy_ub2gm_sync: as asc_copy_ub2gm, and then a barrier over all pipes."""
@overload
def asc_copy_ub2ub(dst: LocalTensor, src: LocalTensor, size: int) -> None:
    """asc_copy_ub2ub: copy `size` bytes. With bursts and gaps, the length and the gaps are in 32-byte blocks."""
@overload
def asc_copy_ub2ub(dst: LocalTensor, src: LocalTensor, n_burst: int, len_burst: int, src_gap: int, dst_gap: int) -> None: ...
def asc_copy_ub2ub_sync(dst: LocalTensor, src: LocalTensor, size: int) -> None:
    """asc_copy_ub2ub_sync: as asc_copy_ub2ub, and then a barrier over all pipes."""
class _Like_asc_create_iter_reg_b16(Protocol):
    @overload
    def __call__(self, offset: int) -> addr_reg: ...
    @overload
    def __call__(self, offset0: int, offset1: int) -> addr_reg: ...
    @overload
    def __call__(self, offset0: int, offset1: int, offset2: int) -> addr_reg: ...
    @overload
    def __call__(self, offset0: int, offset1: int, offset2: int, offset3: int) -> addr_reg: ...
    @overload
    def __call__(self, offset0: int, offset1: int, offset2: int, offset3: int, offset4: int) -> addr_reg: ...
asc_create_iter_reg_b16: _Like_asc_create_iter_reg_b16
asc_create_iter_reg_b32: _Like_asc_create_iter_reg_b16
asc_create_iter_reg_b8: _Like_asc_create_iter_reg_b16
asc_update_addr_reg_b16: _Like_asc_create_iter_reg_b16
asc_update_addr_reg_b32: _Like_asc_create_iter_reg_b16
asc_update_addr_reg_b8: _Like_asc_create_iter_reg_b16
def asc_create_mask_b16(pattern: Pattern) -> vector_bool:
    """asc_create_mask_b16: a mask from a pattern such as PAT_ALL."""
def asc_create_mask_b32(pattern: Pattern) -> vector_bool:
    """asc_create_mask_b32: a mask from a pattern such as PAT_ALL."""
def asc_create_mask_b8(pattern: Pattern) -> vector_bool:
    """asc_create_mask_b8: a mask from a pattern such as PAT_ALL."""
def asc_cumulative_histogram_bin0(dst: vector_uint16_t, src: vector_uint8_t, mask: vector_bool) -> None:
    """asc_cumulative_histogram_bin0: add to lane n the number of active bytes not above 0 + n."""
def asc_cumulative_histogram_bin1(dst: vector_uint16_t, src: vector_uint8_t, mask: vector_bool) -> None:
    """asc_cumulative_histogram_bin1: add to lane n the number of active bytes not above 128 + n."""
def asc_frequency_histogram_bin0(dst: vector_uint16_t, src: vector_uint8_t, mask: vector_bool) -> None:
    """asc_frequency_histogram_bin0: add to lane n the number of active bytes equal to 0 + n."""
def asc_frequency_histogram_bin1(dst: vector_uint16_t, src: vector_uint8_t, mask: vector_bool) -> None:
    """asc_frequency_histogram_bin1: add to lane n the number of active bytes equal to 128 + n."""
class _Like_asc_datablock_reduce_max(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_repeat_stride: int, src_block_stride: int, src_repeat_stride: int) -> None: ...
asc_datablock_reduce_max: _Like_asc_datablock_reduce_max
asc_datablock_reduce_min: _Like_asc_datablock_reduce_max
asc_datablock_reduce_sum: _Like_asc_datablock_reduce_max
asc_repeat_reduce_max_index_value: _Like_asc_datablock_reduce_max
asc_repeat_reduce_max_only_index: _Like_asc_datablock_reduce_max
asc_repeat_reduce_max_only_value: _Like_asc_datablock_reduce_max
asc_repeat_reduce_max_value_index: _Like_asc_datablock_reduce_max
asc_repeat_reduce_min_index_value: _Like_asc_datablock_reduce_max
asc_repeat_reduce_min_only_index: _Like_asc_datablock_reduce_max
asc_repeat_reduce_min_only_value: _Like_asc_datablock_reduce_max
asc_repeat_reduce_min_value_index: _Like_asc_datablock_reduce_max
asc_repeat_reduce_sum: _Like_asc_datablock_reduce_max
def asc_dcci_single(dst: GlobalAddress | GlobalTensor | None) -> None:
    """asc_dcci_single: write back and drop the 64-byte line at `dst`."""
def asc_deintlv(dst0: _V8, dst1: _V8, src0: _V8, src1: _V8) -> None:
    """asc_deintlv: the even and the odd lanes of a, then b."""
def asc_intlv(dst0: _V8, dst1: _V8, src0: _V8, src1: _V8) -> None:
    """asc_intlv: a0 b0 a1 b1 ..., in two registers."""
def asc_deintlv_b16(dst0: vector_bool, dst1: vector_bool, src0: vector_bool, src1: vector_bool) -> None:
    """asc_deintlv_b16: asc_deintlv on masks, in groups of 2 bits."""
def asc_deintlv_b32(dst0: vector_bool, dst1: vector_bool, src0: vector_bool, src1: vector_bool) -> None:
    """asc_deintlv_b32: asc_deintlv on masks, in groups of 4 bits."""
def asc_deintlv_b8(dst0: vector_bool, dst1: vector_bool, src0: vector_bool, src1: vector_bool) -> None:
    """asc_deintlv_b8: asc_deintlv on masks, in groups of 1 bits."""
def asc_intlv_b16(dst0: vector_bool, dst1: vector_bool, src0: vector_bool, src1: vector_bool) -> None:
    """asc_intlv_b16: asc_intlv on masks, in groups of 2 bits."""
def asc_intlv_b32(dst0: vector_bool, dst1: vector_bool, src0: vector_bool, src1: vector_bool) -> None:
    """asc_intlv_b32: asc_intlv on masks, in groups of 4 bits."""
def asc_intlv_b8(dst0: vector_bool, dst1: vector_bool, src0: vector_bool, src1: vector_bool) -> None:
    """asc_intlv_b8: asc_intlv on masks, in groups of 1 bits."""
class _Like_asc_deq_int162b8_h(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
asc_deq_int162b8_h: _Like_asc_deq_int162b8_h
asc_deq_int162b8_l: _Like_asc_deq_int162b8_h
asc_deq_int322half: _Like_asc_deq_int162b8_h
asc_float2float_rd: _Like_asc_deq_int162b8_h
asc_float2float_rn: _Like_asc_deq_int162b8_h
asc_float2float_rna: _Like_asc_deq_int162b8_h
asc_float2float_ru: _Like_asc_deq_int162b8_h
asc_float2float_rz: _Like_asc_deq_int162b8_h
asc_float2half: _Like_asc_deq_int162b8_h
asc_half2int4: _Like_asc_deq_int162b8_h
asc_half2int4_rd: _Like_asc_deq_int162b8_h
asc_half2int4_rn: _Like_asc_deq_int162b8_h
asc_half2int4_rna: _Like_asc_deq_int162b8_h
asc_half2int4_ru: _Like_asc_deq_int162b8_h
asc_half2int4_rz: _Like_asc_deq_int162b8_h
asc_half2int8: _Like_asc_deq_int162b8_h
asc_half2uint8: _Like_asc_deq_int162b8_h
asc_int162half: _Like_asc_deq_int162b8_h
asc_int322float: _Like_asc_deq_int162b8_h
asc_int42half: _Like_asc_deq_int162b8_h
asc_rcp: _Like_asc_deq_int162b8_h
asc_rsqrt: _Like_asc_deq_int162b8_h
asc_vdeq_int162b8_h: _Like_asc_deq_int162b8_h
asc_vdeq_int162b8_l: _Like_asc_deq_int162b8_h
@overload
def asc_div(dst: _V9, src0: _V9, src1: _V9, mask: vector_bool) -> None:
    """asc_div: dst = a / b, for each lane of the sources a and b. On UB pointers, dst = a / b, for each lane of the sources a and b."""
@overload
def asc_div(src0: _V9, src1: _V9, mask: vector_bool) -> _V9: ...
@overload
def asc_div(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None: ...
@overload
def asc_div(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
@overload
def asc_duplicate(dst: LocalTensor, value: float, count: int) -> None:
    """asc_duplicate: on UB pointers: fill the lanes with `value`. Lane 0 of a, in each active lane."""
@overload
def asc_duplicate(dst: LocalTensor, value: float, repeat: int, dst_block_stride: int, dst_repeat_stride: int) -> None: ...
@overload
def asc_duplicate(dst: _V4, src: _V4, mask: vector_bool) -> None: ...
@overload
def asc_duplicate(src: _V4, mask: vector_bool) -> _V4: ...
class _Like_asc_duplicate_highest(Protocol):
    @overload
    def __call__(self, dst: _V4, src: _V4, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: _V4, mask: vector_bool) -> _V4: ...
asc_duplicate_highest: _Like_asc_duplicate_highest
asc_squeeze: _Like_asc_duplicate_highest
asc_squeeze_v2: _Like_asc_duplicate_highest
asc_squeeze_with_status: _Like_asc_duplicate_highest
def asc_duplicate_highest_merge(dst: _V4, src: _V4, mask: vector_bool) -> None:
    """asc_duplicate_highest_merge: asc_duplicate_highest, merging."""
def asc_duplicate_merge(dst: _V4, src: _V4, mask: vector_bool) -> None:
    """asc_duplicate_merge: asc_duplicate; the rest keep their value."""
@overload
def asc_duplicate_scalar(dst: _V4, value: float) -> None:
    """asc_duplicate_scalar: a scalar, in each active lane."""
@overload
def asc_duplicate_scalar(dst: _V4, value: float, mask: vector_bool) -> None: ...
def asc_duplicate_scalar_merge(dst: _V4, value: float, mask: vector_bool) -> None:
    """asc_duplicate_scalar_merge: asc_duplicate_scalar, merging."""
def asc_duplicate_sync(dst: LocalTensor, value: float, count: int) -> None:
    """asc_duplicate_sync: as asc_duplicate, and then a barrier over all pipes."""
@overload
def asc_e1m2x22bfloat16(dst: vector_bfloat16_t, src: vector_fp4x2_e1m2_t, mask: vector_bool) -> None:
    """asc_e1m2x22bfloat16: convert e1m2x2 to bfloat16, with the narrow one in lanes 4i + 0."""
@overload
def asc_e1m2x22bfloat16(src: vector_fp4x2_e1m2_t, mask: vector_bool) -> vector_bfloat16_t: ...
@overload
def asc_e1m2x22bfloat16(dst: vector_bfloat16_t, src: vector_fp4x2_e1m2_t, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_e1m2x22bfloat16(src: vector_fp4x2_e1m2_t, mask: vector_bool, position: Quarter) -> vector_bfloat16_t: ...
class _Like_asc_e1m2x22bfloat16_v2(Protocol):
    @overload
    def __call__(self, dst: vector_bfloat16_t, src: vector_fp4x2_e1m2_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_fp4x2_e1m2_t, mask: vector_bool) -> vector_bfloat16_t: ...
asc_e1m2x22bfloat16_v2: _Like_asc_e1m2x22bfloat16_v2
asc_e1m2x22bfloat16_v3: _Like_asc_e1m2x22bfloat16_v2
asc_e1m2x22bfloat16_v4: _Like_asc_e1m2x22bfloat16_v2
@overload
def asc_e2m1x22bfloat16(dst: vector_bfloat16_t, src: vector_fp4x2_e2m1_t, mask: vector_bool) -> None:
    """asc_e2m1x22bfloat16: convert e2m1x2 to bfloat16, with the narrow one in lanes 4i + 0."""
@overload
def asc_e2m1x22bfloat16(src: vector_fp4x2_e2m1_t, mask: vector_bool) -> vector_bfloat16_t: ...
@overload
def asc_e2m1x22bfloat16(dst: vector_bfloat16_t, src: vector_fp4x2_e2m1_t, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_e2m1x22bfloat16(src: vector_fp4x2_e2m1_t, mask: vector_bool, position: Quarter) -> vector_bfloat16_t: ...
class _Like_asc_e2m1x22bfloat16_v2(Protocol):
    @overload
    def __call__(self, dst: vector_bfloat16_t, src: vector_fp4x2_e2m1_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_fp4x2_e2m1_t, mask: vector_bool) -> vector_bfloat16_t: ...
asc_e2m1x22bfloat16_v2: _Like_asc_e2m1x22bfloat16_v2
asc_e2m1x22bfloat16_v3: _Like_asc_e2m1x22bfloat16_v2
asc_e2m1x22bfloat16_v4: _Like_asc_e2m1x22bfloat16_v2
@overload
def asc_e4m32float(dst: vector_float, src: vector_fp8_e4m3fn_t, mask: vector_bool) -> None:
    """asc_e4m32float: convert e4m3 to float, with the narrow one in lanes 4i + 0."""
@overload
def asc_e4m32float(src: vector_fp8_e4m3fn_t, mask: vector_bool) -> vector_float: ...
@overload
def asc_e4m32float(dst: vector_float, src: vector_fp8_e4m3fn_t, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_e4m32float(src: vector_fp8_e4m3fn_t, mask: vector_bool, position: Quarter) -> vector_float: ...
class _Like_asc_e4m32float_v2(Protocol):
    @overload
    def __call__(self, dst: vector_float, src: vector_fp8_e4m3fn_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_fp8_e4m3fn_t, mask: vector_bool) -> vector_float: ...
asc_e4m32float_v2: _Like_asc_e4m32float_v2
asc_e4m32float_v3: _Like_asc_e4m32float_v2
asc_e4m32float_v4: _Like_asc_e4m32float_v2
@overload
def asc_e5m22float(dst: vector_float, src: vector_fp8_e5m2_t, mask: vector_bool) -> None:
    """asc_e5m22float: convert e5m2 to float, with the narrow one in lanes 4i + 0."""
@overload
def asc_e5m22float(src: vector_fp8_e5m2_t, mask: vector_bool) -> vector_float: ...
@overload
def asc_e5m22float(dst: vector_float, src: vector_fp8_e5m2_t, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_e5m22float(src: vector_fp8_e5m2_t, mask: vector_bool, position: Quarter) -> vector_float: ...
class _Like_asc_e5m22float_v2(Protocol):
    @overload
    def __call__(self, dst: vector_float, src: vector_fp8_e5m2_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_fp8_e5m2_t, mask: vector_bool) -> vector_float: ...
asc_e5m22float_v2: _Like_asc_e5m22float_v2
asc_e5m22float_v3: _Like_asc_e5m22float_v2
asc_e5m22float_v4: _Like_asc_e5m22float_v2
def asc_enable_hf32_trans(mode: bool) -> None:
    """asc_enable_hf32_trans: how ties are rounded to HF32."""
class _Like_asc_eq(Protocol):
    @overload
    def __call__(self, dst: vector_bool, src0: _V6, src1: _V6, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src0: _V6, src1: _V6, mask: vector_bool) -> vector_bool: ...
    @overload
    def __call__(self, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
asc_eq: _Like_asc_eq
asc_ge: _Like_asc_eq
asc_gt: _Like_asc_eq
asc_le: _Like_asc_eq
asc_lt: _Like_asc_eq
class _Like_asc_eq_scalar(Protocol):
    @overload
    def __call__(self, dst: vector_bool, src: _V6, value: float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: _V6, value: float, mask: vector_bool) -> vector_bool: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
asc_eq_scalar: _Like_asc_eq_scalar
asc_ge_scalar: _Like_asc_eq_scalar
asc_gt_scalar: _Like_asc_eq_scalar
asc_le_scalar: _Like_asc_eq_scalar
asc_lt_scalar: _Like_asc_eq_scalar
asc_ne_scalar: _Like_asc_eq_scalar
def asc_eq_scalar_sync(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None:
    """asc_eq_scalar_sync: as asc_eq_scalar, and then a barrier over all pipes."""
def asc_ge_scalar_sync(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None:
    """asc_ge_scalar_sync: as asc_ge_scalar, and then a barrier over all pipes."""
def asc_gt_scalar_sync(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None:
    """asc_gt_scalar_sync: as asc_gt_scalar, and then a barrier over all pipes."""
def asc_le_scalar_sync(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None:
    """asc_le_scalar_sync: as asc_le_scalar, and then a barrier over all pipes."""
def asc_lt_scalar_sync(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None:
    """asc_lt_scalar_sync: as asc_lt_scalar, and then a barrier over all pipes."""
def asc_ne_scalar_sync(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None:
    """asc_ne_scalar_sync: as asc_ne_scalar, and then a barrier over all pipes."""
class _Like_asc_eq_sync(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
asc_eq_sync: _Like_asc_eq_sync
asc_ge_sync: _Like_asc_eq_sync
asc_gt_sync: _Like_asc_eq_sync
asc_le_sync: _Like_asc_eq_sync
asc_lt_sync: _Like_asc_eq_sync
asc_ne_sync: _Like_asc_eq_sync
class _Like_asc_exp(Protocol):
    @overload
    def __call__(self, dst: _V1, src: _V1, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: _V1, mask: vector_bool) -> _V1: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
asc_exp: _Like_asc_exp
asc_log: _Like_asc_exp
asc_sqrt: _Like_asc_exp
@overload
def asc_exp_sub(dst: vector_float, src0: vector_half, src1: vector_half, mask: vector_bool) -> None:
    """asc_exp_sub: exp(a - b) as floats; of halves, it takes the even lanes."""
@overload
def asc_exp_sub(src0: vector_half, src1: vector_half, mask: vector_bool) -> vector_float: ...
@overload
def asc_exp_sub(dst: vector_float, src0: vector_half, src1: vector_half, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_exp_sub(src0: vector_half, src1: vector_half, mask: vector_bool, position: Position) -> vector_float: ...
@overload
def asc_exp_sub(dst: vector_float, src0: vector_float, src1: vector_float, mask: vector_bool) -> None: ...
@overload
def asc_exp_sub(src0: vector_float, src1: vector_float, mask: vector_bool) -> vector_float: ...
@overload
def asc_exp_sub_half2float(dst: vector_float, src0: vector_half, src1: vector_half, mask: vector_bool) -> None:
    """asc_exp_sub_half2float: exp(a - b) of halves, as floats."""
@overload
def asc_exp_sub_half2float(src0: vector_half, src1: vector_half, mask: vector_bool) -> vector_float: ...
@overload
def asc_exp_sub_half2float(dst: vector_float, src0: vector_half, src1: vector_half, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_exp_sub_half2float(src0: vector_half, src1: vector_half, mask: vector_bool, position: Position) -> vector_float: ...
@overload
def asc_exp_sub_v2(dst: vector_float, src0: vector_half, src1: vector_half, mask: vector_bool) -> None:
    """asc_exp_sub_v2: exp(a - b) as floats; of halves, it takes the odd lanes."""
@overload
def asc_exp_sub_v2(src0: vector_half, src1: vector_half, mask: vector_bool) -> vector_float: ...
@overload
def asc_exp_sub_v2(dst: vector_float, src0: vector_float, src1: vector_float, mask: vector_bool) -> None: ...
@overload
def asc_exp_sub_v2(src0: vector_float, src1: vector_float, mask: vector_bool) -> vector_float: ...
def asc_ffs(value: int) -> int:
    """asc_ffs: as GetSFFValue."""
def asc_ffz(value: int) -> int:
    """asc_ffz: as GetSFFValue."""
def asc_popc(value: int) -> int:
    """asc_popc: as GetBitCount."""
def asc_zero_bits_cnt(value: int) -> int:
    """asc_zero_bits_cnt: as GetBitCount."""
class _Like_asc_float2bfloat16_rd(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, dst: vector_bfloat16_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_bfloat16_t: ...
    @overload
    def __call__(self, dst: vector_bfloat16_t, src: vector_float, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool, position: Position) -> vector_bfloat16_t: ...
asc_float2bfloat16_rd: _Like_asc_float2bfloat16_rd
asc_float2bfloat16_rn: _Like_asc_float2bfloat16_rd
asc_float2bfloat16_rna: _Like_asc_float2bfloat16_rd
asc_float2bfloat16_ru: _Like_asc_float2bfloat16_rd
asc_float2bfloat16_rz: _Like_asc_float2bfloat16_rd
class _Like_asc_float2bfloat16_rd_sat(Protocol):
    @overload
    def __call__(self, dst: vector_bfloat16_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_bfloat16_t: ...
    @overload
    def __call__(self, dst: vector_bfloat16_t, src: vector_float, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool, position: Position) -> vector_bfloat16_t: ...
asc_float2bfloat16_rd_sat: _Like_asc_float2bfloat16_rd_sat
asc_float2bfloat16_rn_sat: _Like_asc_float2bfloat16_rd_sat
asc_float2bfloat16_rna_sat: _Like_asc_float2bfloat16_rd_sat
asc_float2bfloat16_ru_sat: _Like_asc_float2bfloat16_rd_sat
asc_float2bfloat16_rz_sat: _Like_asc_float2bfloat16_rd_sat
class _Like_asc_float2bfloat16_rd_sat_v2(Protocol):
    @overload
    def __call__(self, dst: vector_bfloat16_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_bfloat16_t: ...
asc_float2bfloat16_rd_sat_v2: _Like_asc_float2bfloat16_rd_sat_v2
asc_float2bfloat16_rd_v2: _Like_asc_float2bfloat16_rd_sat_v2
asc_float2bfloat16_rn_sat_v2: _Like_asc_float2bfloat16_rd_sat_v2
asc_float2bfloat16_rn_v2: _Like_asc_float2bfloat16_rd_sat_v2
asc_float2bfloat16_rna_sat_v2: _Like_asc_float2bfloat16_rd_sat_v2
asc_float2bfloat16_rna_v2: _Like_asc_float2bfloat16_rd_sat_v2
asc_float2bfloat16_ru_sat_v2: _Like_asc_float2bfloat16_rd_sat_v2
asc_float2bfloat16_ru_v2: _Like_asc_float2bfloat16_rd_sat_v2
asc_float2bfloat16_rz_sat_v2: _Like_asc_float2bfloat16_rd_sat_v2
asc_float2bfloat16_rz_v2: _Like_asc_float2bfloat16_rd_sat_v2
@overload
def asc_float2e4m3_rn(dst: vector_fp8_e4m3fn_t, src: vector_float, mask: vector_bool) -> None:
    """asc_float2e4m3_rn: convert float to e4m3, with the narrow one in lanes 4i + 0."""
@overload
def asc_float2e4m3_rn(src: vector_float, mask: vector_bool) -> vector_fp8_e4m3fn_t: ...
@overload
def asc_float2e4m3_rn(dst: vector_fp8_e4m3fn_t, src: vector_float, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_float2e4m3_rn(src: vector_float, mask: vector_bool, position: Quarter) -> vector_fp8_e4m3fn_t: ...
@overload
def asc_float2e4m3_rn_sat(dst: vector_fp8_e4m3fn_t, src: vector_float, mask: vector_bool) -> None:
    """asc_float2e4m3_rn_sat: convert float to e4m3, with the narrow one in lanes 4i + 0."""
@overload
def asc_float2e4m3_rn_sat(src: vector_float, mask: vector_bool) -> vector_fp8_e4m3fn_t: ...
@overload
def asc_float2e4m3_rn_sat(dst: vector_fp8_e4m3fn_t, src: vector_float, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_float2e4m3_rn_sat(src: vector_float, mask: vector_bool, position: Quarter) -> vector_fp8_e4m3fn_t: ...
class _Like_asc_float2e4m3_rn_sat_v2(Protocol):
    @overload
    def __call__(self, dst: vector_fp8_e4m3fn_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_fp8_e4m3fn_t: ...
asc_float2e4m3_rn_sat_v2: _Like_asc_float2e4m3_rn_sat_v2
asc_float2e4m3_rn_sat_v3: _Like_asc_float2e4m3_rn_sat_v2
asc_float2e4m3_rn_sat_v4: _Like_asc_float2e4m3_rn_sat_v2
asc_float2e4m3_rn_v2: _Like_asc_float2e4m3_rn_sat_v2
asc_float2e4m3_rn_v3: _Like_asc_float2e4m3_rn_sat_v2
asc_float2e4m3_rn_v4: _Like_asc_float2e4m3_rn_sat_v2
@overload
def asc_float2e5m2_rn(dst: vector_fp8_e5m2_t, src: vector_float, mask: vector_bool) -> None:
    """asc_float2e5m2_rn: convert float to e5m2, with the narrow one in lanes 4i + 0."""
@overload
def asc_float2e5m2_rn(src: vector_float, mask: vector_bool) -> vector_fp8_e5m2_t: ...
@overload
def asc_float2e5m2_rn(dst: vector_fp8_e5m2_t, src: vector_float, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_float2e5m2_rn(src: vector_float, mask: vector_bool, position: Quarter) -> vector_fp8_e5m2_t: ...
@overload
def asc_float2e5m2_rn_sat(dst: vector_fp8_e5m2_t, src: vector_float, mask: vector_bool) -> None:
    """asc_float2e5m2_rn_sat: convert float to e5m2, with the narrow one in lanes 4i + 0."""
@overload
def asc_float2e5m2_rn_sat(src: vector_float, mask: vector_bool) -> vector_fp8_e5m2_t: ...
@overload
def asc_float2e5m2_rn_sat(dst: vector_fp8_e5m2_t, src: vector_float, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_float2e5m2_rn_sat(src: vector_float, mask: vector_bool, position: Quarter) -> vector_fp8_e5m2_t: ...
class _Like_asc_float2e5m2_rn_sat_v2(Protocol):
    @overload
    def __call__(self, dst: vector_fp8_e5m2_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_fp8_e5m2_t: ...
asc_float2e5m2_rn_sat_v2: _Like_asc_float2e5m2_rn_sat_v2
asc_float2e5m2_rn_sat_v3: _Like_asc_float2e5m2_rn_sat_v2
asc_float2e5m2_rn_sat_v4: _Like_asc_float2e5m2_rn_sat_v2
asc_float2e5m2_rn_v2: _Like_asc_float2e5m2_rn_sat_v2
asc_float2e5m2_rn_v3: _Like_asc_float2e5m2_rn_sat_v2
asc_float2e5m2_rn_v4: _Like_asc_float2e5m2_rn_sat_v2
class _Like_asc_float2half_rd(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, dst: vector_half, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_half: ...
    @overload
    def __call__(self, dst: vector_half, src: vector_float, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool, position: Position) -> vector_half: ...
asc_float2half_rd: _Like_asc_float2half_rd
asc_float2half_rn: _Like_asc_float2half_rd
asc_float2half_rna: _Like_asc_float2half_rd
asc_float2half_ro: _Like_asc_float2half_rd
asc_float2half_ru: _Like_asc_float2half_rd
asc_float2half_rz: _Like_asc_float2half_rd
class _Like_asc_float2half_rd_sat(Protocol):
    @overload
    def __call__(self, dst: vector_half, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_half: ...
    @overload
    def __call__(self, dst: vector_half, src: vector_float, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool, position: Position) -> vector_half: ...
asc_float2half_rd_sat: _Like_asc_float2half_rd_sat
asc_float2half_rn_sat: _Like_asc_float2half_rd_sat
asc_float2half_rna_sat: _Like_asc_float2half_rd_sat
asc_float2half_ro_sat: _Like_asc_float2half_rd_sat
asc_float2half_ru_sat: _Like_asc_float2half_rd_sat
asc_float2half_rz_sat: _Like_asc_float2half_rd_sat
class _Like_asc_float2half_rd_sat_v2(Protocol):
    @overload
    def __call__(self, dst: vector_half, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_half: ...
asc_float2half_rd_sat_v2: _Like_asc_float2half_rd_sat_v2
asc_float2half_rd_v2: _Like_asc_float2half_rd_sat_v2
asc_float2half_rn_sat_v2: _Like_asc_float2half_rd_sat_v2
asc_float2half_rn_v2: _Like_asc_float2half_rd_sat_v2
asc_float2half_rna_sat_v2: _Like_asc_float2half_rd_sat_v2
asc_float2half_rna_v2: _Like_asc_float2half_rd_sat_v2
asc_float2half_ro_sat_v2: _Like_asc_float2half_rd_sat_v2
asc_float2half_ro_v2: _Like_asc_float2half_rd_sat_v2
asc_float2half_ru_sat_v2: _Like_asc_float2half_rd_sat_v2
asc_float2half_ru_v2: _Like_asc_float2half_rd_sat_v2
asc_float2half_rz_sat_v2: _Like_asc_float2half_rd_sat_v2
asc_float2half_rz_v2: _Like_asc_float2half_rd_sat_v2
class _Like_asc_float2hif8_rh(Protocol):
    @overload
    def __call__(self, dst: vector_hifloat8_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_hifloat8_t: ...
    @overload
    def __call__(self, dst: vector_hifloat8_t, src: vector_float, mask: vector_bool, position: Quarter) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool, position: Quarter) -> vector_hifloat8_t: ...
asc_float2hif8_rh: _Like_asc_float2hif8_rh
asc_float2hif8_rh_sat: _Like_asc_float2hif8_rh
asc_float2hif8_rna: _Like_asc_float2hif8_rh
asc_float2hif8_rna_sat: _Like_asc_float2hif8_rh
class _Like_asc_float2hif8_rh_sat_v2(Protocol):
    @overload
    def __call__(self, dst: vector_hifloat8_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_hifloat8_t: ...
asc_float2hif8_rh_sat_v2: _Like_asc_float2hif8_rh_sat_v2
asc_float2hif8_rh_sat_v3: _Like_asc_float2hif8_rh_sat_v2
asc_float2hif8_rh_sat_v4: _Like_asc_float2hif8_rh_sat_v2
asc_float2hif8_rh_v2: _Like_asc_float2hif8_rh_sat_v2
asc_float2hif8_rh_v3: _Like_asc_float2hif8_rh_sat_v2
asc_float2hif8_rh_v4: _Like_asc_float2hif8_rh_sat_v2
asc_float2hif8_rna_sat_v2: _Like_asc_float2hif8_rh_sat_v2
asc_float2hif8_rna_sat_v3: _Like_asc_float2hif8_rh_sat_v2
asc_float2hif8_rna_sat_v4: _Like_asc_float2hif8_rh_sat_v2
asc_float2hif8_rna_v2: _Like_asc_float2hif8_rh_sat_v2
asc_float2hif8_rna_v3: _Like_asc_float2hif8_rh_sat_v2
asc_float2hif8_rna_v4: _Like_asc_float2hif8_rh_sat_v2
class _Like_asc_float2int16_rd(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, dst: vector_int16_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_int16_t: ...
    @overload
    def __call__(self, dst: vector_int16_t, src: vector_float, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool, position: Position) -> vector_int16_t: ...
asc_float2int16_rd: _Like_asc_float2int16_rd
asc_float2int16_rn: _Like_asc_float2int16_rd
asc_float2int16_rna: _Like_asc_float2int16_rd
asc_float2int16_ru: _Like_asc_float2int16_rd
asc_float2int16_rz: _Like_asc_float2int16_rd
class _Like_asc_float2int16_rd_sat(Protocol):
    @overload
    def __call__(self, dst: vector_int16_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_int16_t: ...
    @overload
    def __call__(self, dst: vector_int16_t, src: vector_float, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool, position: Position) -> vector_int16_t: ...
asc_float2int16_rd_sat: _Like_asc_float2int16_rd_sat
asc_float2int16_rn_sat: _Like_asc_float2int16_rd_sat
asc_float2int16_rna_sat: _Like_asc_float2int16_rd_sat
asc_float2int16_ru_sat: _Like_asc_float2int16_rd_sat
asc_float2int16_rz_sat: _Like_asc_float2int16_rd_sat
class _Like_asc_float2int16_rd_sat_v2(Protocol):
    @overload
    def __call__(self, dst: vector_int16_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_int16_t: ...
asc_float2int16_rd_sat_v2: _Like_asc_float2int16_rd_sat_v2
asc_float2int16_rd_v2: _Like_asc_float2int16_rd_sat_v2
asc_float2int16_rn_sat_v2: _Like_asc_float2int16_rd_sat_v2
asc_float2int16_rn_v2: _Like_asc_float2int16_rd_sat_v2
asc_float2int16_rna_sat_v2: _Like_asc_float2int16_rd_sat_v2
asc_float2int16_rna_v2: _Like_asc_float2int16_rd_sat_v2
asc_float2int16_ru_sat_v2: _Like_asc_float2int16_rd_sat_v2
asc_float2int16_ru_v2: _Like_asc_float2int16_rd_sat_v2
asc_float2int16_rz_sat_v2: _Like_asc_float2int16_rd_sat_v2
asc_float2int16_rz_v2: _Like_asc_float2int16_rd_sat_v2
class _Like_asc_float2int32_rd(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, value: float) -> int: ...
    @overload
    def __call__(self, dst: vector_int32_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_int32_t: ...
asc_float2int32_rd: _Like_asc_float2int32_rd
asc_float2int32_rn: _Like_asc_float2int32_rd
asc_float2int32_rna: _Like_asc_float2int32_rd
asc_float2int32_ru: _Like_asc_float2int32_rd
class _Like_asc_float2int32_rd_sat(Protocol):
    @overload
    def __call__(self, dst: vector_int32_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_int32_t: ...
asc_float2int32_rd_sat: _Like_asc_float2int32_rd_sat
asc_float2int32_rn_sat: _Like_asc_float2int32_rd_sat
asc_float2int32_rna_sat: _Like_asc_float2int32_rd_sat
asc_float2int32_ru_sat: _Like_asc_float2int32_rd_sat
asc_float2int32_rz_sat: _Like_asc_float2int32_rd_sat
@overload
def asc_float2int32_rz(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_float2int32_rz: on UB pointers, it converts float32 to int32. Convert float to int32."""
@overload
def asc_float2int32_rz(dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_float2int32_rz(dst: vector_int32_t, src: vector_float, mask: vector_bool) -> None: ...
@overload
def asc_float2int32_rz(src: vector_float, mask: vector_bool) -> vector_int32_t: ...
class _Like_asc_float2int64_rd(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, dst: vector_int64_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_int64_t: ...
    @overload
    def __call__(self, dst: vector_int64_t, src: vector_float, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool, position: Position) -> vector_int64_t: ...
asc_float2int64_rd: _Like_asc_float2int64_rd
asc_float2int64_rn: _Like_asc_float2int64_rd
asc_float2int64_rna: _Like_asc_float2int64_rd
asc_float2int64_ru: _Like_asc_float2int64_rd
asc_float2int64_rz: _Like_asc_float2int64_rd
class _Like_asc_float2int64_rd_sat(Protocol):
    @overload
    def __call__(self, dst: vector_int64_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_int64_t: ...
    @overload
    def __call__(self, dst: vector_int64_t, src: vector_float, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool, position: Position) -> vector_int64_t: ...
asc_float2int64_rd_sat: _Like_asc_float2int64_rd_sat
asc_float2int64_rn_sat: _Like_asc_float2int64_rd_sat
asc_float2int64_rna_sat: _Like_asc_float2int64_rd_sat
asc_float2int64_ru_sat: _Like_asc_float2int64_rd_sat
asc_float2int64_rz_sat: _Like_asc_float2int64_rd_sat
class _Like_asc_float2int64_rd_sat_v2(Protocol):
    @overload
    def __call__(self, dst: vector_int64_t, src: vector_float, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_float, mask: vector_bool) -> vector_int64_t: ...
asc_float2int64_rd_sat_v2: _Like_asc_float2int64_rd_sat_v2
asc_float2int64_rd_v2: _Like_asc_float2int64_rd_sat_v2
asc_float2int64_rn_sat_v2: _Like_asc_float2int64_rd_sat_v2
asc_float2int64_rn_v2: _Like_asc_float2int64_rd_sat_v2
asc_float2int64_rna_sat_v2: _Like_asc_float2int64_rd_sat_v2
asc_float2int64_rna_v2: _Like_asc_float2int64_rd_sat_v2
asc_float2int64_ru_sat_v2: _Like_asc_float2int64_rd_sat_v2
asc_float2int64_ru_v2: _Like_asc_float2int64_rd_sat_v2
asc_float2int64_rz_sat_v2: _Like_asc_float2int64_rd_sat_v2
asc_float2int64_rz_v2: _Like_asc_float2int64_rd_sat_v2
@overload
def asc_fma(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_fma: on UB pointers, dst = a * b + dst, for each lane of the sources a and b. dst = a * b + c, for each lane of the sources a, b and c."""
@overload
def asc_fma(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
@overload
def asc_fma(dst: _V5, src0: _V5, src1: _V5, src2: _V5, mask: vector_bool) -> None: ...
@overload
def asc_fma(src0: _V5, src1: _V5, src2: _V5, mask: vector_bool) -> _V5: ...
@overload
def asc_gather(dst: LocalTensor, src: LocalTensor, src_offset: LocalTensor, count: int) -> None:
    """asc_gather: in memory, element i comes from `src_offset[i]` bytes after src. Lane index[i] of a register, in lane i. From UB, element index[i] in lane i; bytes are zero-extended."""
@overload
def asc_gather(dst: LocalTensor, src: LocalTensor, src_offset: LocalTensor, dst_repeat_stride: int, repeat: int) -> None: ...
@overload
def asc_gather(dst: _V10, src: _V10, index: vector_uint8_t) -> None: ...
@overload
def asc_gather(src: _V10, index: vector_uint8_t) -> _V10: ...
@overload
def asc_gather(dst: _V11, src: _V11, index: _V11) -> None: ...
@overload
def asc_gather(src: _V11, index: _V11) -> _V11: ...
@overload
def asc_gather(dst: _V12, src: _V12, index: vector_uint16_t) -> None: ...
@overload
def asc_gather(src: _V12, index: vector_uint16_t) -> _V12: ...
@overload
def asc_gather(dst: _V13, src: _V13, index: vector_uint32_t) -> None: ...
@overload
def asc_gather(src: _V13, index: vector_uint32_t) -> _V13: ...
@overload
def asc_gather(dst: _V12, src: LocalTensor, index: vector_uint16_t, mask: vector_bool) -> None: ...
@overload
def asc_gather(dst: _V7, src: LocalTensor, index: _V7, mask: vector_bool) -> None: ...
@overload
def asc_gather(src: LocalTensor, index: _V7, mask: vector_bool) -> Any: ...
@overload
def asc_gather(dst: _V13, src: LocalTensor, index: vector_uint32_t, mask: vector_bool) -> None: ...
@overload
def asc_gather_datablock(dst: LocalTensor, src: LocalTensor, src_offset: LocalTensor, dst_repeat_stride: int, dst_block_stride: int, repeat: int) -> None:
    """asc_gather_datablock: in memory, each repeat fetches eight blocks, block i from `src_offset[i]` bytes after src. Block k from byte index[k]."""
@overload
def asc_gather_datablock(dst: _V14, src: LocalTensor, index: vector_uint32_t) -> None: ...
@overload
def asc_gather_datablock(dst: _V14, src: LocalTensor, index: vector_uint32_t, mask: vector_bool) -> None: ...
@overload
def asc_gather_datablock(dst: vector_uint32_t, src: LocalTensor, index: vector_uint32_t) -> None: ...
@overload
def asc_gather_datablock(dst: vector_uint32_t, src: LocalTensor, index: vector_uint32_t, mask: vector_bool) -> None: ...
def asc_gather_datablock_sync(dst: LocalTensor, src: LocalTensor, src_offset: LocalTensor, dst_repeat_stride: int, dst_block_stride: int, repeat: int) -> None:
    """asc_gather_datablock_sync: as asc_gather_datablock, and then a barrier over all pipes."""
def asc_gather_sync(dst: LocalTensor, src: LocalTensor, src_offset: LocalTensor, count: int) -> None:
    """asc_gather_sync: as asc_gather, and then a barrier over all pipes."""
def asc_get_arch_ver() -> int:
    """asc_get_arch_ver: the core's generation, as the compiler names it: 0x220, or 0x310 on the 950 (inferred)."""
def asc_get_block_idx() -> int:
    """asc_get_block_idx: the block's index, which its two vector cores share."""
def asc_get_block_num() -> int:
    """asc_get_block_num: the blocks launched, also on the vector cores of a 1:2 kernel."""
def asc_get_core_id() -> int:
    """asc_get_core_id: a number that no other core of the launch has: cube cores come first (inferred)."""
def asc_get_ctrl() -> int:
    """asc_get_ctrl: this core's control register."""
def asc_get_ffts_base_addr() -> int:
    """asc_get_ffts_base_addr: what asc_set_ffts_base_addr was given."""
def asc_get_program_counter() -> int:
    """asc_get_program_counter: a number that tells call sites apart. It is not an address."""
def asc_get_rsvd_count() -> int:
    """asc_get_rsvd_count: how many elements the last asc_reduce kept."""
def asc_get_squeeze_status() -> int:
    """asc_get_squeeze_status: the bytes that asc_squeeze_with_status has kept since the reset."""
def asc_get_store_atomic_config() -> int:
    """asc_get_store_atomic_config: the type of atomic scalar stores in bits 2:0, and their operator in bits 4:3."""
def asc_get_sub_block_id() -> int:
    """asc_get_sub_block_id: this core's place among those of its kind in its block."""
def asc_get_sub_block_num() -> int:
    """asc_get_sub_block_num: the cores of this kind in one block: 2 on the vector cores of a 1:2 kernel, otherwise 1."""
def asc_get_system_cycle() -> int:
    """asc_get_system_cycle: the scalar unit's predicted time, at 50 MHz, or 1 GHz on the 950."""
def asc_get_vf_len() -> int:
    """asc_get_vf_len: the bytes in a vector register."""
def asc_get_cmp_mask(dst: LocalTensor) -> None:
    """asc_get_cmp_mask: store the 16 bytes of the compare register."""
def asc_get_mask_spr_b16() -> vector_bool:
    """asc_get_mask_spr_b16: the mask that asc_set_vector_mask set."""
def asc_get_mask_spr_b32() -> vector_bool:
    """asc_get_mask_spr_b32: the mask that asc_set_vector_mask set."""
def asc_get_phy_buf_addr(offset: int, dtype: DataType = ...) -> LocalTensor:
    """asc_get_phy_buf_addr: a pointer into UB. The type stands for the cast that C puts around the call."""
def asc_get_reduce_max_cnt(dtype: DataType) -> Any:
    """asc_get_reduce_max_cnt: the extreme of all repeats of the last asc_repeat_reduce call, and its index."""
def asc_get_reduce_min_cnt(dtype: DataType) -> Any:
    """asc_get_reduce_min_cnt: the extreme of all repeats of the last asc_repeat_reduce call, and its index."""
def asc_get_saturation_flag(mode: SaturationMode) -> bool:
    """asc_get_saturation_flag: whether results saturate."""
def asc_get_saturation_strategy() -> OverrideStrategy:
    """asc_get_saturation_strategy: whether each conversion or the control register decides on saturation."""
def asc_get_vms4_sr(sorted_num: list[int]) -> None:
    """asc_get_vms4_sr: fill a list with how many pairs the last asc_mrgsort4 took from each queue."""
class _Like_asc_half2bfloat16_rd(Protocol):
    @overload
    def __call__(self, dst: vector_bfloat16_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_bfloat16_t: ...
asc_half2bfloat16_rd: _Like_asc_half2bfloat16_rd
asc_half2bfloat16_rn: _Like_asc_half2bfloat16_rd
asc_half2bfloat16_rna: _Like_asc_half2bfloat16_rd
asc_half2bfloat16_ru: _Like_asc_half2bfloat16_rd
asc_half2bfloat16_rz: _Like_asc_half2bfloat16_rd
@overload
def asc_half2float(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_half2float: on UB pointers, it converts float16 to float32. Convert half to float, with the narrow one in lanes 2i + 0."""
@overload
def asc_half2float(dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_half2float(dst: vector_float, src: vector_half, mask: vector_bool) -> None: ...
@overload
def asc_half2float(src: vector_half, mask: vector_bool) -> vector_float: ...
@overload
def asc_half2float(dst: vector_float, src: vector_half, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_half2float(src: vector_half, mask: vector_bool, position: Position) -> vector_float: ...
@overload
def asc_half2float_v2(dst: vector_float, src: vector_half, mask: vector_bool) -> None:
    """asc_half2float_v2: convert half to float, with the narrow one in lanes 2i + 1."""
@overload
def asc_half2float_v2(src: vector_half, mask: vector_bool) -> vector_float: ...
class _Like_asc_half2hif8_rh(Protocol):
    @overload
    def __call__(self, dst: vector_hifloat8_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_hifloat8_t: ...
    @overload
    def __call__(self, dst: vector_hifloat8_t, src: vector_half, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool, position: Position) -> vector_hifloat8_t: ...
asc_half2hif8_rh: _Like_asc_half2hif8_rh
asc_half2hif8_rh_sat: _Like_asc_half2hif8_rh
asc_half2hif8_rna: _Like_asc_half2hif8_rh
asc_half2hif8_rna_sat: _Like_asc_half2hif8_rh
class _Like_asc_half2hif8_rh_sat_v2(Protocol):
    @overload
    def __call__(self, dst: vector_hifloat8_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_hifloat8_t: ...
asc_half2hif8_rh_sat_v2: _Like_asc_half2hif8_rh_sat_v2
asc_half2hif8_rh_v2: _Like_asc_half2hif8_rh_sat_v2
asc_half2hif8_rna_sat_v2: _Like_asc_half2hif8_rh_sat_v2
asc_half2hif8_rna_v2: _Like_asc_half2hif8_rh_sat_v2
class _Like_asc_half2int16_rd(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, dst: vector_int16_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_int16_t: ...
asc_half2int16_rd: _Like_asc_half2int16_rd
asc_half2int16_rn: _Like_asc_half2int16_rd
asc_half2int16_rna: _Like_asc_half2int16_rd
asc_half2int16_ru: _Like_asc_half2int16_rd
asc_half2int16_rz: _Like_asc_half2int16_rd
class _Like_asc_half2int16_rd_sat(Protocol):
    @overload
    def __call__(self, dst: vector_int16_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_int16_t: ...
asc_half2int16_rd_sat: _Like_asc_half2int16_rd_sat
asc_half2int16_rn_sat: _Like_asc_half2int16_rd_sat
asc_half2int16_rna_sat: _Like_asc_half2int16_rd_sat
asc_half2int16_ru_sat: _Like_asc_half2int16_rd_sat
asc_half2int16_rz_sat: _Like_asc_half2int16_rd_sat
class _Like_asc_half2int32_rd(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, dst: vector_int32_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_int32_t: ...
    @overload
    def __call__(self, dst: vector_int32_t, src: vector_half, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool, position: Position) -> vector_int32_t: ...
asc_half2int32_rd: _Like_asc_half2int32_rd
asc_half2int32_rn: _Like_asc_half2int32_rd
asc_half2int32_rna: _Like_asc_half2int32_rd
asc_half2int32_ru: _Like_asc_half2int32_rd
asc_half2int32_rz: _Like_asc_half2int32_rd
class _Like_asc_half2int32_rd_v2(Protocol):
    @overload
    def __call__(self, dst: vector_int32_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_int32_t: ...
asc_half2int32_rd_v2: _Like_asc_half2int32_rd_v2
asc_half2int32_rn_v2: _Like_asc_half2int32_rd_v2
asc_half2int32_rna_v2: _Like_asc_half2int32_rd_v2
asc_half2int32_ru_v2: _Like_asc_half2int32_rd_v2
asc_half2int32_rz_v2: _Like_asc_half2int32_rd_v2
class _Like_asc_half2int4x2_rd(Protocol):
    @overload
    def __call__(self, dst: vector_int4x2_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_int4x2_t: ...
    @overload
    def __call__(self, dst: vector_int4x2_t, src: vector_half, mask: vector_bool, position: Quarter) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool, position: Quarter) -> vector_int4x2_t: ...
asc_half2int4x2_rd: _Like_asc_half2int4x2_rd
asc_half2int4x2_rd_sat: _Like_asc_half2int4x2_rd
asc_half2int4x2_rn: _Like_asc_half2int4x2_rd
asc_half2int4x2_rn_sat: _Like_asc_half2int4x2_rd
asc_half2int4x2_rna: _Like_asc_half2int4x2_rd
asc_half2int4x2_rna_sat: _Like_asc_half2int4x2_rd
asc_half2int4x2_ru: _Like_asc_half2int4x2_rd
asc_half2int4x2_ru_sat: _Like_asc_half2int4x2_rd
asc_half2int4x2_rz: _Like_asc_half2int4x2_rd
asc_half2int4x2_rz_sat: _Like_asc_half2int4x2_rd
class _Like_asc_half2int4x2_rd_sat_v2(Protocol):
    @overload
    def __call__(self, dst: vector_int4x2_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_int4x2_t: ...
asc_half2int4x2_rd_sat_v2: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rd_sat_v3: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rd_sat_v4: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rd_v2: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rd_v3: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rd_v4: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rn_sat_v2: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rn_sat_v3: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rn_sat_v4: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rn_v2: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rn_v3: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rn_v4: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rna_sat_v2: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rna_sat_v3: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rna_sat_v4: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rna_v2: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rna_v3: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rna_v4: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_ru_sat_v2: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_ru_sat_v3: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_ru_sat_v4: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_ru_v2: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_ru_v3: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_ru_v4: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rz_sat_v2: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rz_sat_v3: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rz_sat_v4: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rz_v2: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rz_v3: _Like_asc_half2int4x2_rd_sat_v2
asc_half2int4x2_rz_v4: _Like_asc_half2int4x2_rd_sat_v2
class _Like_asc_half2int8_rd(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, dst: vector_int8_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_int8_t: ...
    @overload
    def __call__(self, dst: vector_int8_t, src: vector_half, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool, position: Position) -> vector_int8_t: ...
asc_half2int8_rd: _Like_asc_half2int8_rd
asc_half2int8_rn: _Like_asc_half2int8_rd
asc_half2int8_rna: _Like_asc_half2int8_rd
asc_half2int8_ru: _Like_asc_half2int8_rd
asc_half2int8_rz: _Like_asc_half2int8_rd
class _Like_asc_half2int8_rd_sat(Protocol):
    @overload
    def __call__(self, dst: vector_int8_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_int8_t: ...
    @overload
    def __call__(self, dst: vector_int8_t, src: vector_half, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool, position: Position) -> vector_int8_t: ...
asc_half2int8_rd_sat: _Like_asc_half2int8_rd_sat
asc_half2int8_rn_sat: _Like_asc_half2int8_rd_sat
asc_half2int8_rna_sat: _Like_asc_half2int8_rd_sat
asc_half2int8_ru_sat: _Like_asc_half2int8_rd_sat
asc_half2int8_rz_sat: _Like_asc_half2int8_rd_sat
class _Like_asc_half2int8_rd_sat_v2(Protocol):
    @overload
    def __call__(self, dst: vector_int8_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_int8_t: ...
asc_half2int8_rd_sat_v2: _Like_asc_half2int8_rd_sat_v2
asc_half2int8_rd_v2: _Like_asc_half2int8_rd_sat_v2
asc_half2int8_rn_sat_v2: _Like_asc_half2int8_rd_sat_v2
asc_half2int8_rn_v2: _Like_asc_half2int8_rd_sat_v2
asc_half2int8_rna_sat_v2: _Like_asc_half2int8_rd_sat_v2
asc_half2int8_rna_v2: _Like_asc_half2int8_rd_sat_v2
asc_half2int8_ru_sat_v2: _Like_asc_half2int8_rd_sat_v2
asc_half2int8_ru_v2: _Like_asc_half2int8_rd_sat_v2
asc_half2int8_rz_sat_v2: _Like_asc_half2int8_rd_sat_v2
asc_half2int8_rz_v2: _Like_asc_half2int8_rd_sat_v2
class _Like_asc_half2uint8_rd(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, dst: vector_uint8_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_uint8_t: ...
    @overload
    def __call__(self, dst: vector_uint8_t, src: vector_half, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool, position: Position) -> vector_uint8_t: ...
asc_half2uint8_rd: _Like_asc_half2uint8_rd
asc_half2uint8_rn: _Like_asc_half2uint8_rd
asc_half2uint8_rna: _Like_asc_half2uint8_rd
asc_half2uint8_ru: _Like_asc_half2uint8_rd
asc_half2uint8_rz: _Like_asc_half2uint8_rd
class _Like_asc_half2uint8_rd_sat(Protocol):
    @overload
    def __call__(self, dst: vector_uint8_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_uint8_t: ...
    @overload
    def __call__(self, dst: vector_uint8_t, src: vector_half, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool, position: Position) -> vector_uint8_t: ...
asc_half2uint8_rd_sat: _Like_asc_half2uint8_rd_sat
asc_half2uint8_rn_sat: _Like_asc_half2uint8_rd_sat
asc_half2uint8_rna_sat: _Like_asc_half2uint8_rd_sat
asc_half2uint8_ru_sat: _Like_asc_half2uint8_rd_sat
asc_half2uint8_rz_sat: _Like_asc_half2uint8_rd_sat
class _Like_asc_half2uint8_rd_sat_v2(Protocol):
    @overload
    def __call__(self, dst: vector_uint8_t, src: vector_half, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_half, mask: vector_bool) -> vector_uint8_t: ...
asc_half2uint8_rd_sat_v2: _Like_asc_half2uint8_rd_sat_v2
asc_half2uint8_rd_v2: _Like_asc_half2uint8_rd_sat_v2
asc_half2uint8_rn_sat_v2: _Like_asc_half2uint8_rd_sat_v2
asc_half2uint8_rn_v2: _Like_asc_half2uint8_rd_sat_v2
asc_half2uint8_rna_sat_v2: _Like_asc_half2uint8_rd_sat_v2
asc_half2uint8_rna_v2: _Like_asc_half2uint8_rd_sat_v2
asc_half2uint8_ru_sat_v2: _Like_asc_half2uint8_rd_sat_v2
asc_half2uint8_ru_v2: _Like_asc_half2uint8_rd_sat_v2
asc_half2uint8_rz_sat_v2: _Like_asc_half2uint8_rd_sat_v2
asc_half2uint8_rz_v2: _Like_asc_half2uint8_rd_sat_v2
@overload
def asc_hif82float(dst: vector_float, src: vector_hifloat8_t, mask: vector_bool) -> None:
    """asc_hif82float: convert hif8 to float, with the narrow one in lanes 4i + 0."""
@overload
def asc_hif82float(src: vector_hifloat8_t, mask: vector_bool) -> vector_float: ...
@overload
def asc_hif82float(dst: vector_float, src: vector_hifloat8_t, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_hif82float(src: vector_hifloat8_t, mask: vector_bool, position: Quarter) -> vector_float: ...
class _Like_asc_hif82float_v2(Protocol):
    @overload
    def __call__(self, dst: vector_float, src: vector_hifloat8_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_hifloat8_t, mask: vector_bool) -> vector_float: ...
asc_hif82float_v2: _Like_asc_hif82float_v2
asc_hif82float_v3: _Like_asc_hif82float_v2
asc_hif82float_v4: _Like_asc_hif82float_v2
@overload
def asc_hif82half(dst: vector_half, src: vector_hifloat8_t, mask: vector_bool) -> None:
    """asc_hif82half: convert hif8 to half, with the narrow one in lanes 2i + 0."""
@overload
def asc_hif82half(src: vector_hifloat8_t, mask: vector_bool) -> vector_half: ...
@overload
def asc_hif82half(dst: vector_half, src: vector_hifloat8_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_hif82half(src: vector_hifloat8_t, mask: vector_bool, position: Position) -> vector_half: ...
@overload
def asc_hif82half_v2(dst: vector_half, src: vector_hifloat8_t, mask: vector_bool) -> None:
    """asc_hif82half_v2: convert hif8 to half, with the narrow one in lanes 2i + 1."""
@overload
def asc_hif82half_v2(src: vector_hifloat8_t, mask: vector_bool) -> vector_half: ...
@overload
def asc_int162float(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int162float: on UB pointers, it converts int16 to float32. Convert int16 to float, with the narrow one in lanes 2i + 0."""
@overload
def asc_int162float(dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_int162float(dst: vector_float, src: vector_int16_t, mask: vector_bool) -> None: ...
@overload
def asc_int162float(src: vector_int16_t, mask: vector_bool) -> vector_float: ...
@overload
def asc_int162float(dst: vector_float, src: vector_int16_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_int162float(src: vector_int16_t, mask: vector_bool, position: Position) -> vector_float: ...
@overload
def asc_int162float_v2(dst: vector_float, src: vector_int16_t, mask: vector_bool) -> None:
    """asc_int162float_v2: convert int16 to float, with the narrow one in lanes 2i + 1."""
@overload
def asc_int162float_v2(src: vector_int16_t, mask: vector_bool) -> vector_float: ...
class _Like_asc_int162half_rd(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, dst: vector_half, src: vector_int16_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_int16_t, mask: vector_bool) -> vector_half: ...
asc_int162half_rd: _Like_asc_int162half_rd
asc_int162half_rn: _Like_asc_int162half_rd
asc_int162half_rna: _Like_asc_int162half_rd
asc_int162half_ru: _Like_asc_int162half_rd
asc_int162half_rz: _Like_asc_int162half_rd
@overload
def asc_int162int32(dst: vector_int32_t, src: vector_int16_t, mask: vector_bool) -> None:
    """asc_int162int32: convert int16 to int32, with the narrow one in lanes 2i + 0."""
@overload
def asc_int162int32(src: vector_int16_t, mask: vector_bool) -> vector_int32_t: ...
@overload
def asc_int162int32(dst: vector_int32_t, src: vector_int16_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_int162int32(src: vector_int16_t, mask: vector_bool, position: Position) -> vector_int32_t: ...
@overload
def asc_int162int32_v2(dst: vector_int32_t, src: vector_int16_t, mask: vector_bool) -> None:
    """asc_int162int32_v2: convert int16 to int32, with the narrow one in lanes 2i + 1."""
@overload
def asc_int162int32_v2(src: vector_int16_t, mask: vector_bool) -> vector_int32_t: ...
@overload
def asc_int162uint32(dst: vector_uint32_t, src: vector_int16_t, mask: vector_bool) -> None:
    """asc_int162uint32: convert int16 to uint32, with the narrow one in lanes 2i + 0."""
@overload
def asc_int162uint32(src: vector_int16_t, mask: vector_bool) -> vector_uint32_t: ...
@overload
def asc_int162uint32(dst: vector_uint32_t, src: vector_int16_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_int162uint32(src: vector_int16_t, mask: vector_bool, position: Position) -> vector_uint32_t: ...
@overload
def asc_int162uint32_v2(dst: vector_uint32_t, src: vector_int16_t, mask: vector_bool) -> None:
    """asc_int162uint32_v2: convert int16 to uint32, with the narrow one in lanes 2i + 1."""
@overload
def asc_int162uint32_v2(src: vector_int16_t, mask: vector_bool) -> vector_uint32_t: ...
@overload
def asc_int162uint8(dst: vector_uint8_t, src: vector_int16_t, mask: vector_bool) -> None:
    """asc_int162uint8: convert int16 to uint8, with the narrow one in lanes 2i + 0."""
@overload
def asc_int162uint8(src: vector_int16_t, mask: vector_bool) -> vector_uint8_t: ...
@overload
def asc_int162uint8(dst: vector_uint8_t, src: vector_int16_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_int162uint8(src: vector_int16_t, mask: vector_bool, position: Position) -> vector_uint8_t: ...
@overload
def asc_int162uint8_sat(dst: vector_uint8_t, src: vector_int16_t, mask: vector_bool) -> None:
    """asc_int162uint8_sat: convert int16 to uint8, with the narrow one in lanes 2i + 0."""
@overload
def asc_int162uint8_sat(src: vector_int16_t, mask: vector_bool) -> vector_uint8_t: ...
@overload
def asc_int162uint8_sat(dst: vector_uint8_t, src: vector_int16_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_int162uint8_sat(src: vector_int16_t, mask: vector_bool, position: Position) -> vector_uint8_t: ...
@overload
def asc_int162uint8_sat_v2(dst: vector_uint8_t, src: vector_int16_t, mask: vector_bool) -> None:
    """asc_int162uint8_sat_v2: convert int16 to uint8, with the narrow one in lanes 2i + 1."""
@overload
def asc_int162uint8_sat_v2(src: vector_int16_t, mask: vector_bool) -> vector_uint8_t: ...
@overload
def asc_int162uint8_v2(dst: vector_uint8_t, src: vector_int16_t, mask: vector_bool) -> None:
    """asc_int162uint8_v2: convert int16 to uint8, with the narrow one in lanes 2i + 1."""
@overload
def asc_int162uint8_v2(src: vector_int16_t, mask: vector_bool) -> vector_uint8_t: ...
class _Like_asc_int322float_rd(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, dst: vector_float, src: vector_int32_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_int32_t, mask: vector_bool) -> vector_float: ...
asc_int322float_rd: _Like_asc_int322float_rd
asc_int322float_rn: _Like_asc_int322float_rd
asc_int322float_rna: _Like_asc_int322float_rd
asc_int322float_ru: _Like_asc_int322float_rd
asc_int322float_rz: _Like_asc_int322float_rd
@overload
def asc_int322int16(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int322int16: on UB pointers, it converts int32 to int16. Convert int32 to int16, with the narrow one in lanes 2i + 0."""
@overload
def asc_int322int16(dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_int322int16(dst: vector_int16_t, src: vector_int32_t, mask: vector_bool) -> None: ...
@overload
def asc_int322int16(src: vector_int32_t, mask: vector_bool) -> vector_int16_t: ...
@overload
def asc_int322int16(dst: vector_int16_t, src: vector_int32_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_int322int16(src: vector_int32_t, mask: vector_bool, position: Position) -> vector_int16_t: ...
@overload
def asc_int322int16_sat(dst: vector_int16_t, src: vector_int32_t, mask: vector_bool) -> None:
    """asc_int322int16_sat: convert int32 to int16, with the narrow one in lanes 2i + 0."""
@overload
def asc_int322int16_sat(src: vector_int32_t, mask: vector_bool) -> vector_int16_t: ...
@overload
def asc_int322int16_sat(dst: vector_int16_t, src: vector_int32_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_int322int16_sat(src: vector_int32_t, mask: vector_bool, position: Position) -> vector_int16_t: ...
@overload
def asc_int322int16_sat_v2(dst: vector_int16_t, src: vector_int32_t, mask: vector_bool) -> None:
    """asc_int322int16_sat_v2: convert int32 to int16, with the narrow one in lanes 2i + 1."""
@overload
def asc_int322int16_sat_v2(src: vector_int32_t, mask: vector_bool) -> vector_int16_t: ...
@overload
def asc_int322int16_v2(dst: vector_int16_t, src: vector_int32_t, mask: vector_bool) -> None:
    """asc_int322int16_v2: convert int32 to int16, with the narrow one in lanes 2i + 1."""
@overload
def asc_int322int16_v2(src: vector_int32_t, mask: vector_bool) -> vector_int16_t: ...
@overload
def asc_int322int64(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int322int64: on UB pointers, it converts int32 to int64. Convert int32 to int64, with the narrow one in lanes 2i + 0."""
@overload
def asc_int322int64(dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_int322int64(dst: vector_int64_t, src: vector_int32_t, mask: vector_bool) -> None: ...
@overload
def asc_int322int64(src: vector_int32_t, mask: vector_bool) -> vector_int64_t: ...
@overload
def asc_int322int64(dst: vector_int64_t, src: vector_int32_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_int322int64(src: vector_int32_t, mask: vector_bool, position: Position) -> vector_int64_t: ...
@overload
def asc_int322int64_v2(dst: vector_int64_t, src: vector_int32_t, mask: vector_bool) -> None:
    """asc_int322int64_v2: convert int32 to int64, with the narrow one in lanes 2i + 1."""
@overload
def asc_int322int64_v2(src: vector_int32_t, mask: vector_bool) -> vector_int64_t: ...
@overload
def asc_int322uint16(dst: vector_uint16_t, src: vector_int32_t, mask: vector_bool) -> None:
    """asc_int322uint16: convert int32 to uint16, with the narrow one in lanes 2i + 0."""
@overload
def asc_int322uint16(src: vector_int32_t, mask: vector_bool) -> vector_uint16_t: ...
@overload
def asc_int322uint16(dst: vector_uint16_t, src: vector_int32_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_int322uint16(src: vector_int32_t, mask: vector_bool, position: Position) -> vector_uint16_t: ...
@overload
def asc_int322uint16_sat(dst: vector_uint16_t, src: vector_int32_t, mask: vector_bool) -> None:
    """asc_int322uint16_sat: convert int32 to uint16, with the narrow one in lanes 2i + 0."""
@overload
def asc_int322uint16_sat(src: vector_int32_t, mask: vector_bool) -> vector_uint16_t: ...
@overload
def asc_int322uint16_sat(dst: vector_uint16_t, src: vector_int32_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_int322uint16_sat(src: vector_int32_t, mask: vector_bool, position: Position) -> vector_uint16_t: ...
@overload
def asc_int322uint16_sat_v2(dst: vector_uint16_t, src: vector_int32_t, mask: vector_bool) -> None:
    """asc_int322uint16_sat_v2: convert int32 to uint16, with the narrow one in lanes 2i + 1."""
@overload
def asc_int322uint16_sat_v2(src: vector_int32_t, mask: vector_bool) -> vector_uint16_t: ...
@overload
def asc_int322uint16_v2(dst: vector_uint16_t, src: vector_int32_t, mask: vector_bool) -> None:
    """asc_int322uint16_v2: convert int32 to uint16, with the narrow one in lanes 2i + 1."""
@overload
def asc_int322uint16_v2(src: vector_int32_t, mask: vector_bool) -> vector_uint16_t: ...
@overload
def asc_int322uint8(dst: vector_uint8_t, src: vector_int32_t, mask: vector_bool) -> None:
    """asc_int322uint8: convert int32 to uint8, with the narrow one in lanes 4i + 0."""
@overload
def asc_int322uint8(src: vector_int32_t, mask: vector_bool) -> vector_uint8_t: ...
@overload
def asc_int322uint8(dst: vector_uint8_t, src: vector_int32_t, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_int322uint8(src: vector_int32_t, mask: vector_bool, position: Quarter) -> vector_uint8_t: ...
@overload
def asc_int322uint8_sat(dst: vector_uint8_t, src: vector_int32_t, mask: vector_bool) -> None:
    """asc_int322uint8_sat: convert int32 to uint8, with the narrow one in lanes 4i + 0."""
@overload
def asc_int322uint8_sat(src: vector_int32_t, mask: vector_bool) -> vector_uint8_t: ...
@overload
def asc_int322uint8_sat(dst: vector_uint8_t, src: vector_int32_t, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_int322uint8_sat(src: vector_int32_t, mask: vector_bool, position: Quarter) -> vector_uint8_t: ...
class _Like_asc_int322uint8_sat_v2(Protocol):
    @overload
    def __call__(self, dst: vector_uint8_t, src: vector_int32_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_int32_t, mask: vector_bool) -> vector_uint8_t: ...
asc_int322uint8_sat_v2: _Like_asc_int322uint8_sat_v2
asc_int322uint8_sat_v3: _Like_asc_int322uint8_sat_v2
asc_int322uint8_sat_v4: _Like_asc_int322uint8_sat_v2
asc_int322uint8_v2: _Like_asc_int322uint8_sat_v2
asc_int322uint8_v3: _Like_asc_int322uint8_sat_v2
asc_int322uint8_v4: _Like_asc_int322uint8_sat_v2
@overload
def asc_int4x22bfloat16(dst: vector_bfloat16_t, src: vector_int4x2_t, mask: vector_bool) -> None:
    """asc_int4x22bfloat16: convert int4x2 to bfloat16, with the narrow one in lanes 4i + 0."""
@overload
def asc_int4x22bfloat16(src: vector_int4x2_t, mask: vector_bool) -> vector_bfloat16_t: ...
@overload
def asc_int4x22bfloat16(dst: vector_bfloat16_t, src: vector_int4x2_t, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_int4x22bfloat16(src: vector_int4x2_t, mask: vector_bool, position: Quarter) -> vector_bfloat16_t: ...
class _Like_asc_int4x22bfloat16_v2(Protocol):
    @overload
    def __call__(self, dst: vector_bfloat16_t, src: vector_int4x2_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_int4x2_t, mask: vector_bool) -> vector_bfloat16_t: ...
asc_int4x22bfloat16_v2: _Like_asc_int4x22bfloat16_v2
asc_int4x22bfloat16_v3: _Like_asc_int4x22bfloat16_v2
asc_int4x22bfloat16_v4: _Like_asc_int4x22bfloat16_v2
@overload
def asc_int4x22half(dst: vector_half, src: vector_int4x2_t, mask: vector_bool) -> None:
    """asc_int4x22half: convert int4x2 to half, with the narrow one in lanes 4i + 0."""
@overload
def asc_int4x22half(src: vector_int4x2_t, mask: vector_bool) -> vector_half: ...
@overload
def asc_int4x22half(dst: vector_half, src: vector_int4x2_t, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_int4x22half(src: vector_int4x2_t, mask: vector_bool, position: Quarter) -> vector_half: ...
class _Like_asc_int4x22half_v2(Protocol):
    @overload
    def __call__(self, dst: vector_half, src: vector_int4x2_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_int4x2_t, mask: vector_bool) -> vector_half: ...
asc_int4x22half_v2: _Like_asc_int4x22half_v2
asc_int4x22half_v3: _Like_asc_int4x22half_v2
asc_int4x22half_v4: _Like_asc_int4x22half_v2
@overload
def asc_int4x22int16(dst: vector_int16_t, src: vector_int4x2_t, mask: vector_bool) -> None:
    """asc_int4x22int16: convert int4x2 to int16, with the narrow one in lanes 4i + 0."""
@overload
def asc_int4x22int16(src: vector_int4x2_t, mask: vector_bool) -> vector_int16_t: ...
@overload
def asc_int4x22int16(dst: vector_int16_t, src: vector_int4x2_t, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_int4x22int16(src: vector_int4x2_t, mask: vector_bool, position: Quarter) -> vector_int16_t: ...
class _Like_asc_int4x22int16_v2(Protocol):
    @overload
    def __call__(self, dst: vector_int16_t, src: vector_int4x2_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_int4x2_t, mask: vector_bool) -> vector_int16_t: ...
asc_int4x22int16_v2: _Like_asc_int4x22int16_v2
asc_int4x22int16_v3: _Like_asc_int4x22int16_v2
asc_int4x22int16_v4: _Like_asc_int4x22int16_v2
class _Like_asc_int642float_rd(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
    @overload
    def __call__(self, dst: vector_float, src: vector_int64_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_int64_t, mask: vector_bool) -> vector_float: ...
    @overload
    def __call__(self, dst: vector_float, src: vector_int64_t, mask: vector_bool, position: Position) -> None: ...
    @overload
    def __call__(self, src: vector_int64_t, mask: vector_bool, position: Position) -> vector_float: ...
asc_int642float_rd: _Like_asc_int642float_rd
asc_int642float_rn: _Like_asc_int642float_rd
asc_int642float_rna: _Like_asc_int642float_rd
asc_int642float_ru: _Like_asc_int642float_rd
asc_int642float_rz: _Like_asc_int642float_rd
class _Like_asc_int642float_rd_v2(Protocol):
    @overload
    def __call__(self, dst: vector_float, src: vector_int64_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_int64_t, mask: vector_bool) -> vector_float: ...
asc_int642float_rd_v2: _Like_asc_int642float_rd_v2
asc_int642float_rn_v2: _Like_asc_int642float_rd_v2
asc_int642float_rna_v2: _Like_asc_int642float_rd_v2
asc_int642float_ru_v2: _Like_asc_int642float_rd_v2
asc_int642float_rz_v2: _Like_asc_int642float_rd_v2
@overload
def asc_int642int32(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int642int32: on UB pointers, it converts int64 to int32. Convert int64 to int32, with the narrow one in lanes 2i + 0."""
@overload
def asc_int642int32(dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_int642int32(dst: vector_int32_t, src: vector_int64_t, mask: vector_bool) -> None: ...
@overload
def asc_int642int32(src: vector_int64_t, mask: vector_bool) -> vector_int32_t: ...
@overload
def asc_int642int32(dst: vector_int32_t, src: vector_int64_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_int642int32(src: vector_int64_t, mask: vector_bool, position: Position) -> vector_int32_t: ...
@overload
def asc_int642int32_sat(dst: vector_int32_t, src: vector_int64_t, mask: vector_bool) -> None:
    """asc_int642int32_sat: convert int64 to int32, with the narrow one in lanes 2i + 0."""
@overload
def asc_int642int32_sat(src: vector_int64_t, mask: vector_bool) -> vector_int32_t: ...
@overload
def asc_int642int32_sat(dst: vector_int32_t, src: vector_int64_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_int642int32_sat(src: vector_int64_t, mask: vector_bool, position: Position) -> vector_int32_t: ...
@overload
def asc_int642int32_sat_v2(dst: vector_int32_t, src: vector_int64_t, mask: vector_bool) -> None:
    """asc_int642int32_sat_v2: convert int64 to int32, with the narrow one in lanes 2i + 1."""
@overload
def asc_int642int32_sat_v2(src: vector_int64_t, mask: vector_bool) -> vector_int32_t: ...
@overload
def asc_int642int32_v2(dst: vector_int32_t, src: vector_int64_t, mask: vector_bool) -> None:
    """asc_int642int32_v2: convert int64 to int32, with the narrow one in lanes 2i + 1."""
@overload
def asc_int642int32_v2(src: vector_int64_t, mask: vector_bool) -> vector_int32_t: ...
@overload
def asc_int82half(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_int82half: on UB pointers, it converts int8 to float16. Convert int8 to half, with the narrow one in lanes 2i + 0."""
@overload
def asc_int82half(dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_int82half(dst: vector_half, src: vector_int8_t, mask: vector_bool) -> None: ...
@overload
def asc_int82half(src: vector_int8_t, mask: vector_bool) -> vector_half: ...
@overload
def asc_int82half(dst: vector_half, src: vector_int8_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_int82half(src: vector_int8_t, mask: vector_bool, position: Position) -> vector_half: ...
@overload
def asc_int82half_v2(dst: vector_half, src: vector_int8_t, mask: vector_bool) -> None:
    """asc_int82half_v2: convert int8 to half, with the narrow one in lanes 2i + 1."""
@overload
def asc_int82half_v2(src: vector_int8_t, mask: vector_bool) -> vector_half: ...
@overload
def asc_int82int16(dst: vector_int16_t, src: vector_int8_t, mask: vector_bool) -> None:
    """asc_int82int16: convert int8 to int16, with the narrow one in lanes 2i + 0."""
@overload
def asc_int82int16(src: vector_int8_t, mask: vector_bool) -> vector_int16_t: ...
@overload
def asc_int82int16(dst: vector_int16_t, src: vector_int8_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_int82int16(src: vector_int8_t, mask: vector_bool, position: Position) -> vector_int16_t: ...
@overload
def asc_int82int16_v2(dst: vector_int16_t, src: vector_int8_t, mask: vector_bool) -> None:
    """asc_int82int16_v2: convert int8 to int16, with the narrow one in lanes 2i + 1."""
@overload
def asc_int82int16_v2(src: vector_int8_t, mask: vector_bool) -> vector_int16_t: ...
@overload
def asc_int82int32(dst: vector_int32_t, src: vector_int8_t, mask: vector_bool) -> None:
    """asc_int82int32: convert int8 to int32, with the narrow one in lanes 4i + 0."""
@overload
def asc_int82int32(src: vector_int8_t, mask: vector_bool) -> vector_int32_t: ...
@overload
def asc_int82int32(dst: vector_int32_t, src: vector_int8_t, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_int82int32(src: vector_int8_t, mask: vector_bool, position: Quarter) -> vector_int32_t: ...
class _Like_asc_int82int32_v2(Protocol):
    @overload
    def __call__(self, dst: vector_int32_t, src: vector_int8_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_int8_t, mask: vector_bool) -> vector_int32_t: ...
asc_int82int32_v2: _Like_asc_int82int32_v2
asc_int82int32_v3: _Like_asc_int82int32_v2
asc_int82int32_v4: _Like_asc_int82int32_v2
@overload
def asc_leakyrelu(dst: _V1, src: _V1, value: float, mask: vector_bool) -> None:
    """asc_leakyrelu: dst = a if a > 0 else a * scalar, for each lane of the source a. On UB pointers, dst = a if a > 0 else a * scalar, for each lane of the source a."""
@overload
def asc_leakyrelu(src: _V1, value: float, mask: vector_bool) -> _V1: ...
@overload
def asc_leakyrelu(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None: ...
@overload
def asc_leakyrelu(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_ln(dst: _V1, src: _V1, mask: vector_bool) -> None:
    """asc_ln: dst = ln(a), for each lane of the source a."""
@overload
def asc_ln(src: _V1, mask: vector_bool) -> _V1: ...
@overload
def asc_load(dst: _V15, src: LocalTensor) -> None:
    """asc_load: load 256 bytes from any element."""
@overload
def asc_load(src: LocalTensor) -> Any: ...
@overload
def asc_loadalign(dst: _V16, src: LocalTensor) -> None:
    """asc_loadalign: load 256 bytes. With two strides, it takes eight separate blocks."""
@overload
def asc_loadalign(dst: vector_bool, src: LocalTensor) -> None: ...
@overload
def asc_loadalign(src: LocalTensor) -> Any: ...
@overload
def asc_loadalign(dst: _V16, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadalign(dst: vector_bool, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadalign(src: LocalTensor, offset: int) -> Any: ...
@overload
def asc_loadalign(dst: _V16, src: LocalTensor, offset: addr_reg) -> None: ...
@overload
def asc_loadalign(dst: vector_bool, src: LocalTensor, offset: addr_reg) -> None: ...
@overload
def asc_loadalign(src: LocalTensor, offset: addr_reg) -> Any: ...
@overload
def asc_loadalign(dst: _V17, src: LocalTensor, block_stride: int, repeat_stride: int, mask: vector_bool) -> None: ...
class _Like_asc_loadalign_brc(Protocol):
    @overload
    def __call__(self, dst: _V8, src: LocalTensor) -> None: ...
    @overload
    def __call__(self, src: LocalTensor) -> Any: ...
    @overload
    def __call__(self, dst: _V8, src: LocalTensor, offset: int) -> None: ...
    @overload
    def __call__(self, src: LocalTensor, offset: int) -> Any: ...
    @overload
    def __call__(self, dst: _V8, src: LocalTensor, offset: addr_reg) -> None: ...
    @overload
    def __call__(self, src: LocalTensor, offset: addr_reg) -> Any: ...
asc_loadalign_brc: _Like_asc_loadalign_brc
asc_loadalign_brc_datablock: _Like_asc_loadalign_brc
asc_loadalign_brc_elem: _Like_asc_loadalign_brc
asc_loadalign_brc_v2: _Like_asc_loadalign_brc
asc_loadalign_unpack: _Like_asc_loadalign_brc
class _Like_asc_loadalign_brc_datablock_postupdate(Protocol):
    @overload
    def __call__(self, dst: _V8, src: LocalTensor, offset: int) -> None: ...
    @overload
    def __call__(self, src: LocalTensor, offset: int) -> Any: ...
asc_loadalign_brc_datablock_postupdate: _Like_asc_loadalign_brc_datablock_postupdate
asc_loadalign_brc_elem_postupdate: _Like_asc_loadalign_brc_datablock_postupdate
asc_loadalign_brc_postupdate: _Like_asc_loadalign_brc_datablock_postupdate
asc_loadalign_brc_v2_postupdate: _Like_asc_loadalign_brc_datablock_postupdate
asc_loadalign_unpack_postupdate: _Like_asc_loadalign_brc_datablock_postupdate
@overload
def asc_loadalign_brc_elem2datablock(dst: _V18, src: LocalTensor) -> None:
    """asc_loadalign_brc_elem2datablock: load element k into every lane of block k."""
@overload
def asc_loadalign_brc_elem2datablock(src: LocalTensor) -> Any: ...
@overload
def asc_loadalign_brc_elem2datablock(dst: _V18, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadalign_brc_elem2datablock(src: LocalTensor, offset: int) -> Any: ...
@overload
def asc_loadalign_brc_elem2datablock(dst: _V18, src: LocalTensor, offset: addr_reg) -> None: ...
@overload
def asc_loadalign_brc_elem2datablock(src: LocalTensor, offset: addr_reg) -> Any: ...
@overload
def asc_loadalign_brc_v3(dst: _V18, src: LocalTensor) -> None:
    """asc_loadalign_brc_v3: load element k into every lane of block k."""
@overload
def asc_loadalign_brc_v3(src: LocalTensor) -> Any: ...
@overload
def asc_loadalign_brc_v3(dst: _V18, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadalign_brc_v3(src: LocalTensor, offset: int) -> Any: ...
@overload
def asc_loadalign_brc_v3(dst: _V18, src: LocalTensor, offset: addr_reg) -> None: ...
@overload
def asc_loadalign_brc_v3(src: LocalTensor, offset: addr_reg) -> Any: ...
@overload
def asc_loadalign_brc_elem2datablock_postupdate(dst: _V18, src: LocalTensor, offset: int) -> None:
    """asc_loadalign_brc_elem2datablock_postupdate: load element k into every lane of block k; the pointer then moves by the offset."""
@overload
def asc_loadalign_brc_elem2datablock_postupdate(src: LocalTensor, offset: int) -> Any: ...
@overload
def asc_loadalign_brc_v3_postupdate(dst: _V18, src: LocalTensor, offset: int) -> None:
    """asc_loadalign_brc_v3_postupdate: load element k into every lane of block k; the pointer then moves by the offset."""
@overload
def asc_loadalign_brc_v3_postupdate(src: LocalTensor, offset: int) -> Any: ...
def asc_loadalign_datablock_strided(src: LocalTensor, block_stride: int, repeat_stride: int, mask: vector_bool) -> Any:
    """asc_loadalign_datablock_strided: a register of eight separate blocks."""
@overload
def asc_loadalign_deintlv(dst0: _V8, dst1: _V8, src: LocalTensor) -> None:
    """asc_loadalign_deintlv: load the even and the odd elements."""
@overload
def asc_loadalign_deintlv(dst0: _V8, dst1: _V8, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadalign_deintlv(dst0: _V8, dst1: _V8, src: LocalTensor, offset: addr_reg) -> None: ...
def asc_loadalign_deintlv_postupdate(dst0: _V8, dst1: _V8, src: LocalTensor, offset: int) -> None:
    """asc_loadalign_deintlv_postupdate: load the even and the odd elements; the pointer then moves by the offset."""
@overload
def asc_loadalign_downsample(dst: _V19, src: LocalTensor) -> None:
    """asc_loadalign_downsample: load the even elements."""
@overload
def asc_loadalign_downsample(dst: vector_bool, src: LocalTensor) -> None: ...
@overload
def asc_loadalign_downsample(src: LocalTensor) -> Any: ...
@overload
def asc_loadalign_downsample(dst: _V19, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadalign_downsample(dst: vector_bool, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadalign_downsample(src: LocalTensor, offset: int) -> Any: ...
@overload
def asc_loadalign_downsample(dst: _V19, src: LocalTensor, offset: addr_reg) -> None: ...
@overload
def asc_loadalign_downsample(dst: vector_bool, src: LocalTensor, offset: addr_reg) -> None: ...
@overload
def asc_loadalign_downsample(src: LocalTensor, offset: addr_reg) -> Any: ...
@overload
def asc_loadalign_upsample(dst: _V19, src: LocalTensor) -> None:
    """asc_loadalign_upsample: load each element twice."""
@overload
def asc_loadalign_upsample(dst: vector_bool, src: LocalTensor) -> None: ...
@overload
def asc_loadalign_upsample(src: LocalTensor) -> Any: ...
@overload
def asc_loadalign_upsample(dst: _V19, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadalign_upsample(dst: vector_bool, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadalign_upsample(src: LocalTensor, offset: int) -> Any: ...
@overload
def asc_loadalign_upsample(dst: _V19, src: LocalTensor, offset: addr_reg) -> None: ...
@overload
def asc_loadalign_upsample(dst: vector_bool, src: LocalTensor, offset: addr_reg) -> None: ...
@overload
def asc_loadalign_upsample(src: LocalTensor, offset: addr_reg) -> Any: ...
@overload
def asc_loadalign_downsample_postupdate(dst: _V19, src: LocalTensor, offset: int) -> None:
    """asc_loadalign_downsample_postupdate: load the even elements; the pointer then moves by the offset."""
@overload
def asc_loadalign_downsample_postupdate(dst: vector_bool, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadalign_downsample_postupdate(src: LocalTensor, offset: int) -> Any: ...
@overload
def asc_loadalign_upsample_postupdate(dst: _V19, src: LocalTensor, offset: int) -> None:
    """asc_loadalign_upsample_postupdate: load each element twice; the pointer then moves by the offset."""
@overload
def asc_loadalign_upsample_postupdate(dst: vector_bool, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadalign_upsample_postupdate(src: LocalTensor, offset: int) -> Any: ...
def asc_loadalign_mask(src: LocalTensor) -> vector_bool:
    """asc_loadalign_mask: the mask that 32 bytes hold."""
def asc_loadalign_mask_downsample(src: LocalTensor) -> vector_bool:
    """asc_loadalign_mask_downsample: a mask of the even bits of 64 bytes."""
def asc_loadalign_mask_upsample(src: LocalTensor) -> vector_bool:
    """asc_loadalign_mask_upsample: a mask with each bit of 16 bytes twice."""
@overload
def asc_loadalign_postupdate(dst: _V16, src: LocalTensor, offset: int) -> None:
    """asc_loadalign_postupdate: load 256 bytes; the pointer then moves by the offset. With two strides, it takes eight separate blocks."""
@overload
def asc_loadalign_postupdate(dst: vector_bool, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadalign_postupdate(src: LocalTensor, offset: int) -> Any: ...
@overload
def asc_loadalign_postupdate(dst: _V17, src: LocalTensor, block_stride: int, repeat_stride: int, mask: vector_bool) -> None: ...
@overload
def asc_loadalign_unpack4(dst: _V20, src: LocalTensor) -> None:
    """asc_loadalign_unpack4: load every fourth lane."""
@overload
def asc_loadalign_unpack4(src: LocalTensor) -> Any: ...
@overload
def asc_loadalign_unpack4(dst: _V20, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadalign_unpack4(src: LocalTensor, offset: int) -> Any: ...
@overload
def asc_loadalign_unpack4(dst: _V20, src: LocalTensor, offset: addr_reg) -> None: ...
@overload
def asc_loadalign_unpack4(src: LocalTensor, offset: addr_reg) -> Any: ...
@overload
def asc_loadalign_unpack_v2(dst: _V20, src: LocalTensor) -> None:
    """asc_loadalign_unpack_v2: load every fourth lane."""
@overload
def asc_loadalign_unpack_v2(src: LocalTensor) -> Any: ...
@overload
def asc_loadalign_unpack_v2(dst: _V20, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadalign_unpack_v2(src: LocalTensor, offset: int) -> Any: ...
@overload
def asc_loadalign_unpack_v2(dst: _V20, src: LocalTensor, offset: addr_reg) -> None: ...
@overload
def asc_loadalign_unpack_v2(src: LocalTensor, offset: addr_reg) -> Any: ...
@overload
def asc_loadalign_unpack4_postupdate(dst: _V20, src: LocalTensor, offset: int) -> None:
    """asc_loadalign_unpack4_postupdate: load every fourth lane; the pointer then moves by the offset."""
@overload
def asc_loadalign_unpack4_postupdate(src: LocalTensor, offset: int) -> Any: ...
@overload
def asc_loadalign_unpack_v2_postupdate(dst: _V20, src: LocalTensor, offset: int) -> None:
    """asc_loadalign_unpack_v2_postupdate: load every fourth lane; the pointer then moves by the offset."""
@overload
def asc_loadalign_unpack_v2_postupdate(src: LocalTensor, offset: int) -> Any: ...
def asc_loadunalign(dst: _V15, carrier: vector_load_unalign, src: LocalTensor) -> None:
    """asc_loadunalign: load 256 bytes, the first of them from the fetched block."""
@overload
def asc_loadunalign_postupdate(dst: _V15, carrier: vector_load_unalign, src: LocalTensor, count: int) -> None:
    """asc_loadunalign_postupdate: asc_loadunalign; the pointer, or the addr_reg, then moves by `count` elements."""
@overload
def asc_loadunalign_postupdate(dst: _V15, carrier: vector_load_unalign, src: LocalTensor, offset: addr_reg, count: int) -> None: ...
@overload
def asc_loadunalign_pre(carrier: vector_load_unalign, src: LocalTensor) -> None:
    """asc_loadunalign_pre: fetch the block in which the next unaligned load starts."""
@overload
def asc_loadunalign_pre(carrier: vector_load_unalign, src: LocalTensor, offset: int) -> None: ...
@overload
def asc_loadunalign_pre(carrier: vector_load_unalign, src: LocalTensor, offset: addr_reg) -> None: ...
def asc_lock(pipe: PipeID, mutex_id: int, mode: LockMode = ...) -> None:
    """asc_lock: stall the pipe until the other pipes' earlier unlocks are done."""
def asc_unlock(pipe: PipeID, mutex_id: int, mode: LockMode = ...) -> None:
    """asc_unlock: release the mutex once the pipe has done its earlier work."""
def asc_madd(dst: _V1, src0: _V1, src1: _V1, mask: vector_bool) -> None:
    """asc_madd: dst = a * dst + b, for each lane of the sources a and b."""
@overload
def asc_max(dst: _V3, src0: _V3, src1: _V3, mask: vector_bool) -> None:
    """asc_max: dst = max(a, b), for each lane of the sources a and b. On UB pointers, dst = max(a, b), for each lane of the sources a and b."""
@overload
def asc_max(src0: _V3, src1: _V3, mask: vector_bool) -> _V3: ...
@overload
def asc_max(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None: ...
@overload
def asc_max(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
@overload
def asc_min(dst: _V3, src0: _V3, src1: _V3, mask: vector_bool) -> None:
    """asc_min: dst = min(a, b), for each lane of the sources a and b. On UB pointers, dst = min(a, b), for each lane of the sources a and b."""
@overload
def asc_min(src0: _V3, src1: _V3, mask: vector_bool) -> _V3: ...
@overload
def asc_min(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None: ...
@overload
def asc_min(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
def asc_mem_bar(kind: MemType) -> None:
    """asc_mem_bar: later UB accesses of the second kind wait for earlier ones of the first."""
@overload
def asc_min_scalar(dst: _V21, src: _V21, value: float, mask: vector_bool) -> None:
    """asc_min_scalar: dst = min(a, scalar), for each lane of the source a. On UB pointers, dst = min(a, scalar), for each lane of the source a."""
@overload
def asc_min_scalar(src: _V21, value: float, mask: vector_bool) -> _V21: ...
@overload
def asc_min_scalar(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None: ...
@overload
def asc_min_scalar(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
def asc_mmad(c_matrix: LocalTensor, a_matrix: LocalTensor, b_matrix: LocalTensor, left_height: int, n_dim: int, right_width: int, unit_flag: int, k_direction_align: bool, c_matrix_source: bool, c_matrix_init_val: bool) -> None:
    """asc_mmad: as Mmad. The sizes are M, K and N."""
def asc_mmad_sync(c_matrix: LocalTensor, a_matrix: LocalTensor, b_matrix: LocalTensor, left_height: int, n_dim: int, right_width: int, unit_flag: int, k_direction_align: bool, c_matrix_source: bool, c_matrix_init_val: bool) -> None:
    """asc_mmad_sync: as asc_mmad, and then a barrier over all pipes."""
def asc_mrgsort4(dst: LocalTensor, src: Sequence[LocalTensor | None], repeat: int, element_length_0: int, element_length_1: int, element_length_2: int, element_length_3: int, if_exhausted_suspension: bool, valid_bit: int) -> None:
    """asc_mrgsort4: merge two to four queues of pairs, each in descending order of score, into one."""
def asc_mrgsort4_sync(dst: LocalTensor, src: Sequence[LocalTensor | None], repeat: int, element_length_0: int, element_length_1: int, element_length_2: int, element_length_3: int, if_exhausted_suspension: bool, valid_bit: int) -> None:
    """asc_mrgsort4_sync: as asc_mrgsort4, and then a barrier over all pipes."""
@overload
def asc_mul(dst: _V22, src0: _V22, src1: _V22, mask: vector_bool) -> None:
    """asc_mul: dst = a * b, for each lane of the sources a and b. On UB pointers, dst = a * b, for each lane of the sources a and b."""
@overload
def asc_mul(src0: _V22, src1: _V22, mask: vector_bool) -> _V22: ...
@overload
def asc_mul(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None: ...
@overload
def asc_mul(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
@overload
def asc_mul_scalar(dst: _V9, src: _V9, value: float, mask: vector_bool) -> None:
    """asc_mul_scalar: dst = a * scalar, for each lane of the source a. On UB pointers, dst = a * scalar, for each lane of the source a."""
@overload
def asc_mul_scalar(src: _V9, value: float, mask: vector_bool) -> _V9: ...
@overload
def asc_mul_scalar(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None: ...
@overload
def asc_mul_scalar(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_mul_scalar_float2half_rn(dst: vector_half, src: vector_float, value: float, mask: vector_bool) -> None:
    """asc_mul_scalar_float2half_rn: asc_muls, under its newer name."""
@overload
def asc_mul_scalar_float2half_rn(src: vector_float, value: float, mask: vector_bool) -> vector_half: ...
@overload
def asc_mul_scalar_float2half_rn(dst: vector_half, src: vector_float, value: float, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_mul_scalar_float2half_rn(src: vector_float, value: float, mask: vector_bool, position: Position) -> vector_half: ...
@overload
def asc_muls(dst: vector_half, src: vector_float, value: float, mask: vector_bool) -> None:
    """asc_muls: floats times a scalar, rounded to halves in the even lanes."""
@overload
def asc_muls(src: vector_float, value: float, mask: vector_bool) -> vector_half: ...
@overload
def asc_muls(dst: vector_half, src: vector_float, value: float, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_muls(src: vector_float, value: float, mask: vector_bool, position: Position) -> vector_half: ...
def asc_mula(dst: _V22, src0: _V22, src1: _V22, mask: vector_bool) -> None:
    """asc_mula: dst = a * b + dst, for each lane of the sources a and b."""
def asc_mull(dst0: _V2, dst1: _V2, src0: _V2, src1: _V2, mask: vector_bool) -> None:
    """asc_mull: the low and the high word of a * b."""
@overload
def asc_muls_v2(dst: vector_half, src: vector_float, value: float, mask: vector_bool) -> None:
    """asc_muls_v2: floats times a scalar, rounded to halves in the odd lanes."""
@overload
def asc_muls_v2(src: vector_float, value: float, mask: vector_bool) -> vector_half: ...
def asc_ndim_copy_gm2ub(dst: LocalTensor, src: GlobalAddress | GlobalTensor, loop0_size: int, loop1_size: int, loop2_size: int, loop3_size: int, loop4_size: int, loop0_lp_count: int, loop0_rp_count: int, padding_mode: bool, l2_cache_mode: int) -> None:
    """asc_ndim_copy_gm2ub: fetch five axes. With `padding_mode` it pads with a constant, or else with the nearest."""
@overload
def asc_ne(dst: vector_bool, src0: _V21, src1: _V21, mask: vector_bool) -> None:
    """asc_ne: the mask of a != b. On UB pointers: one bit for each element of whole repeats. On UB pointers: without a dst, one repeat goes into the compare register."""
@overload
def asc_ne(src0: _V21, src1: _V21, mask: vector_bool) -> vector_bool: ...
@overload
def asc_ne(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
@overload
def asc_ne(src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
@overload
def asc_neg(dst: _V0, src: _V0, mask: vector_bool) -> None:
    """asc_neg: dst = -a, for each lane of the source a."""
@overload
def asc_neg(src: _V0, mask: vector_bool) -> _V0: ...
@overload
def asc_not(dst: _V21, src: _V21, mask: vector_bool) -> None:
    """asc_not: ~a. On UB pointers, dst = ~a, for each lane of the source a. On masks, it works bit by bit."""
@overload
def asc_not(src: _V21, mask: vector_bool) -> _V21: ...
@overload
def asc_not(dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
@overload
def asc_not(dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_not(dst: vector_bool, src: vector_bool, mask: vector_bool) -> None: ...
@overload
def asc_not(src: vector_bool, mask: vector_bool) -> vector_bool: ...
@overload
def asc_or(dst: _V21, src0: _V21, src1: _V21, mask: vector_bool) -> None:
    """asc_or: a | b. On UB pointers, dst = a | b, for each lane of the sources a and b. On masks, it works bit by bit."""
@overload
def asc_or(src0: _V21, src1: _V21, mask: vector_bool) -> _V21: ...
@overload
def asc_or(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None: ...
@overload
def asc_or(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
@overload
def asc_or(dst: vector_bool, src0: vector_bool, src1: vector_bool, mask: vector_bool) -> None: ...
@overload
def asc_or(src0: vector_bool, src1: vector_bool, mask: vector_bool) -> vector_bool: ...
class _Like_asc_pack(Protocol):
    @overload
    def __call__(self, dst: vector_uint8_t, src: vector_int16_t) -> None: ...
    @overload
    def __call__(self, src: _V23) -> vector_uint8_t: ...
    @overload
    def __call__(self, dst: vector_uint8_t, src: vector_uint16_t) -> None: ...
    @overload
    def __call__(self, dst: vector_uint16_t, src: vector_int32_t) -> None: ...
    @overload
    def __call__(self, src: _V2) -> vector_uint16_t: ...
    @overload
    def __call__(self, dst: vector_uint16_t, src: vector_uint32_t) -> None: ...
    @overload
    def __call__(self, dst: vector_bool, src: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_bool) -> vector_bool: ...
asc_pack: _Like_asc_pack
asc_pack_to_high: _Like_asc_pack
asc_pack_to_low: _Like_asc_pack
asc_pack_v2: _Like_asc_pack
@overload
def asc_pair_reduce_sum(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_pair_reduce_sum: in memory, it gives one result for each repeat, block or pair, as its name says. a[2i] + a[2i + 1], in lane i."""
@overload
def asc_pair_reduce_sum(dst: LocalTensor, src: LocalTensor, repeat: int, dst_repeat_stride: int, src_block_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_pair_reduce_sum(dst: _V1, src: _V1, mask: vector_bool) -> None: ...
@overload
def asc_pair_reduce_sum(src: _V1, mask: vector_bool) -> _V1: ...
@overload
def asc_reduce(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_reduce: pack the elements of src0 whose bit in src1 is 1. asc_get_rsvd_count gives their number."""
@overload
def asc_reduce(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor | None, repeat: int, src0_block_stride: int, pattern_mode: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
class _Like_asc_reduce_max(Protocol):
    @overload
    def __call__(self, dst: _V9, src: _V9, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: _V9, mask: vector_bool) -> _V9: ...
asc_reduce_max: _Like_asc_reduce_max
asc_reduce_max_datablock: _Like_asc_reduce_max
asc_reduce_min: _Like_asc_reduce_max
asc_reduce_min_datablock: _Like_asc_reduce_max
@overload
def asc_reduce_sum(dst: vector_int32_t, src: vector_int16_t, mask: vector_bool) -> None:
    """asc_reduce_sum: the sum, in lane 0."""
@overload
def asc_reduce_sum(src: vector_int16_t, mask: vector_bool) -> vector_int32_t: ...
@overload
def asc_reduce_sum(dst: vector_uint32_t, src: vector_uint16_t, mask: vector_bool) -> None: ...
@overload
def asc_reduce_sum(src: vector_uint16_t, mask: vector_bool) -> vector_uint32_t: ...
@overload
def asc_reduce_sum(dst: _V24, src: _V24, mask: vector_bool) -> None: ...
@overload
def asc_reduce_sum(src: _V24, mask: vector_bool) -> _V24: ...
@overload
def asc_reduce_sum_datablock(dst: vector_int32_t, src: vector_int16_t, mask: vector_bool) -> None:
    """asc_reduce_sum_datablock: block k's sum, in lane k."""
@overload
def asc_reduce_sum_datablock(src: vector_int16_t, mask: vector_bool) -> vector_int32_t: ...
@overload
def asc_reduce_sum_datablock(dst: vector_uint32_t, src: vector_uint16_t, mask: vector_bool) -> None: ...
@overload
def asc_reduce_sum_datablock(src: vector_uint16_t, mask: vector_bool) -> vector_uint32_t: ...
@overload
def asc_reduce_sum_datablock(dst: _V24, src: _V24, mask: vector_bool) -> None: ...
@overload
def asc_reduce_sum_datablock(src: _V24, mask: vector_bool) -> _V24: ...
@overload
def asc_relu(dst: _V25, src: _V25, mask: vector_bool) -> None:
    """asc_relu: dst = max(a, 0), for each lane of the source a. On UB pointers, dst = max(a, 0), for each lane of the source a."""
@overload
def asc_relu(src: _V25, mask: vector_bool) -> _V25: ...
@overload
def asc_relu(dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
@overload
def asc_relu(dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_scatter(dst: LocalTensor, src: _V26, index: vector_uint16_t, mask: vector_bool) -> None:
    """asc_scatter: store lane i at element index[i]."""
@overload
def asc_scatter(src: _V26, dst: LocalTensor, index: vector_uint16_t, mask: vector_bool) -> None: ...
@overload
def asc_scatter(dst: LocalTensor, src: _V7, index: _V7, mask: vector_bool) -> None: ...
@overload
def asc_scatter(src: _V7, dst: LocalTensor, index: _V7, mask: vector_bool) -> None: ...
@overload
def asc_scatter(dst: LocalTensor, src: _V13, index: vector_uint32_t, mask: vector_bool) -> None: ...
@overload
def asc_scatter(src: _V13, dst: LocalTensor, index: vector_uint32_t, mask: vector_bool) -> None: ...
@overload
def asc_select(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """asc_select: on UB pointers: `src0` where a bit of the compare register is 1, and `src1` elsewhere. a in the active lanes, and b in the rest. On masks, it works bit by bit."""
@overload
def asc_select(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat: int, dst_block_stride: int, src0_block_stride: int, src1_block_stride: int, dst_repeat_stride: int, src0_repeat_stride: int, src1_repeat_stride: int) -> None: ...
@overload
def asc_select(dst: _V4, src0: _V4, src1: _V4, mask: vector_bool) -> None: ...
@overload
def asc_select(src0: _V4, src1: _V4, mask: vector_bool) -> _V4: ...
@overload
def asc_select(dst: vector_bool, src0: vector_bool, src1: vector_bool, src2: vector_bool) -> None: ...
@overload
def asc_select(src0: vector_bool, src1: vector_bool, src2: vector_bool) -> vector_bool: ...
def asc_set_cmp_mask(src: LocalTensor) -> None:
    """asc_set_cmp_mask: load the compare register from 16 bytes, for a Select that is given no sel_mask or src1."""
def asc_set_copy_pad_val(padding_value: float) -> None:
    """asc_set_copy_pad_val: what a copy pads with when it is given no value of its own."""
def asc_set_ctrl(config: int) -> None:
    """asc_set_ctrl: set the control register. Bits 48, 50, 53, 59 and 60 decide whether results saturate."""
def asc_set_ffts_base_addr(config: int) -> None:
    """asc_set_ffts_base_addr: where the registers of cross-core flags are. The model's flags work without it."""
def asc_set_l0c_copy_prequant(config: int) -> None:
    """asc_set_l0c_copy_prequant: the quant word of a DataCopy from L0C."""
def asc_set_ndim_pad_count(config: int) -> None:
    """asc_set_ndim_pad_count: a byte for the left padding and one for the right, for axes 1 to 4, from the lowest up."""
@overload
def asc_set_deq_scale(scale: float) -> None:
    """asc_set_deq_scale: the half by which a conversion from int32 to half multiplies. With an offset and a signedness, it serves conversions from int16 to 8 bits. With 16 of each, it fills the 128 bytes of `tmp`, which such conversions then read."""
@overload
def asc_set_deq_scale(scale: float, offset: int, sign_mode: bool) -> None: ...
@overload
def asc_set_deq_scale(tmp: LocalTensor, scale_arr: Any, offset_arr: Any, sign_mode_arr: Any) -> None: ...
def asc_set_gm2ub_loop1_stride(src_stride: int, dst_stride: int) -> None:
    """asc_set_gm2ub_loop1_stride: the bytes by which that loop moves each later copy's source and destination."""
def asc_set_gm2ub_loop2_stride(src_stride: int, dst_stride: int) -> None:
    """asc_set_gm2ub_loop2_stride: the bytes by which that loop moves each later copy's source and destination."""
def asc_set_ub2gm_loop1_stride(src_stride: int, dst_stride: int) -> None:
    """asc_set_ub2gm_loop1_stride: the bytes by which that loop moves each later copy's source and destination."""
def asc_set_ub2gm_loop2_stride(src_stride: int, dst_stride: int) -> None:
    """asc_set_ub2gm_loop2_stride: the bytes by which that loop moves each later copy's source and destination."""
def asc_set_gm2ub_loop_size(loop1_size: int, loop2_size: int) -> None:
    """asc_set_gm2ub_loop_size: how often the inner and the outer loop repeat each later copy. Two ones turn them off."""
def asc_set_ub2gm_loop_size(loop1_size: int, loop2_size: int) -> None:
    """asc_set_ub2gm_loop_size: how often the inner and the outer loop repeat each later copy. Two ones turn them off."""
def asc_set_l0c_copy_params(nd_num: int, src_nd_stride: int, dst_nd_stride: int) -> None:
    """asc_set_l0c_copy_params: the matrices that a DataCopy from L0C turns into ND."""
def asc_set_ndim_loop0_stride(dst_stride: int, src_stride: int) -> None:
    """asc_set_ndim_loop0_stride: the strides of that axis in asc_ndim_copy_gm2ub, in elements."""
def asc_set_ndim_loop1_stride(dst_stride: int, src_stride: int) -> None:
    """asc_set_ndim_loop1_stride: the strides of that axis in asc_ndim_copy_gm2ub, in elements."""
def asc_set_ndim_loop2_stride(dst_stride: int, src_stride: int) -> None:
    """asc_set_ndim_loop2_stride: the strides of that axis in asc_ndim_copy_gm2ub, in elements."""
def asc_set_ndim_loop3_stride(dst_stride: int, src_stride: int) -> None:
    """asc_set_ndim_loop3_stride: the strides of that axis in asc_ndim_copy_gm2ub, in elements."""
def asc_set_ndim_loop4_stride(dst_stride: int, src_stride: int) -> None:
    """asc_set_ndim_loop4_stride: the strides of that axis in asc_ndim_copy_gm2ub, in elements."""
def asc_set_ndim_pad_value(pad_value: float) -> None:
    """asc_set_ndim_pad_value: the constant with which asc_ndim_copy_gm2ub pads."""
def asc_set_saturation_flag(mode: SaturationMode, enable_sat: bool) -> None:
    """asc_set_saturation_flag: choose whether results saturate. At launch, only conversions to integers do."""
def asc_set_saturation_strategy(strategy: OverrideStrategy) -> None:
    """asc_set_saturation_strategy: choose whether each conversion or the control register decides on saturation."""
def asc_set_store_atomic_config_v1(type: int, op: int) -> None:
    """asc_set_store_atomic_config_v1: as SetStoreAtomicConfig, with numbers."""
def asc_set_store_atomic_config_v2(type: int, op: int) -> None:
    """asc_set_store_atomic_config_v2: as SetStoreAtomicConfig, with numbers."""
def asc_set_va_reg(addr: AddressRegister, src_array: Sequence[LocalTensor | None]) -> None:
    """asc_set_va_reg: give a register the addresses of eight blocks, for asc_transto5hd."""
def asc_set_vector_mask(mask_high: int, mask_low: int) -> None:
    """asc_set_vector_mask: the lanes of later calls with repeats. asc_get_mask_spr_b16 and _b32 read them too."""
@overload
def asc_shiftleft(dst: _V27, src0: _V27, src1: _V27, mask: vector_bool) -> None:
    """asc_shiftleft: a << b. On UB pointers: shift each lane by `value` bits."""
@overload
def asc_shiftleft(src0: _V27, src1: _V27, mask: vector_bool) -> _V27: ...
@overload
def asc_shiftleft(dst: vector_uint8_t, src0: vector_uint8_t, src1: vector_int8_t, mask: vector_bool) -> None: ...
@overload
def asc_shiftleft(src0: vector_uint8_t, src1: vector_int8_t, mask: vector_bool) -> vector_uint8_t: ...
@overload
def asc_shiftleft(dst: vector_uint16_t, src0: vector_uint16_t, src1: vector_int16_t, mask: vector_bool) -> None: ...
@overload
def asc_shiftleft(src0: vector_uint16_t, src1: vector_int16_t, mask: vector_bool) -> vector_uint16_t: ...
@overload
def asc_shiftleft(dst: vector_uint32_t, src0: vector_uint32_t, src1: vector_int32_t, mask: vector_bool) -> None: ...
@overload
def asc_shiftleft(src0: vector_uint32_t, src1: vector_int32_t, mask: vector_bool) -> vector_uint32_t: ...
@overload
def asc_shiftleft(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None: ...
@overload
def asc_shiftleft(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_shiftright(dst: _V27, src0: _V27, src1: _V27, mask: vector_bool) -> None:
    """asc_shiftright: a >> b. On UB pointers: shift each lane by `value` bits."""
@overload
def asc_shiftright(src0: _V27, src1: _V27, mask: vector_bool) -> _V27: ...
@overload
def asc_shiftright(dst: vector_uint8_t, src0: vector_uint8_t, src1: vector_int8_t, mask: vector_bool) -> None: ...
@overload
def asc_shiftright(src0: vector_uint8_t, src1: vector_int8_t, mask: vector_bool) -> vector_uint8_t: ...
@overload
def asc_shiftright(dst: vector_uint16_t, src0: vector_uint16_t, src1: vector_int16_t, mask: vector_bool) -> None: ...
@overload
def asc_shiftright(src0: vector_uint16_t, src1: vector_int16_t, mask: vector_bool) -> vector_uint16_t: ...
@overload
def asc_shiftright(dst: vector_uint32_t, src0: vector_uint32_t, src1: vector_int32_t, mask: vector_bool) -> None: ...
@overload
def asc_shiftright(src0: vector_uint32_t, src1: vector_int32_t, mask: vector_bool) -> vector_uint32_t: ...
@overload
def asc_shiftright(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None: ...
@overload
def asc_shiftright(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_shiftleft_scalar(dst: _V28, src: _V28, count: int, mask: vector_bool) -> None:
    """asc_shiftleft_scalar: a << scalar."""
@overload
def asc_shiftleft_scalar(src: _V28, count: int, mask: vector_bool) -> _V28: ...
@overload
def asc_shiftright_scalar(dst: _V28, src: _V28, count: int, mask: vector_bool) -> None:
    """asc_shiftright_scalar: a >> scalar."""
@overload
def asc_shiftright_scalar(src: _V28, count: int, mask: vector_bool) -> _V28: ...
@overload
def asc_shiftright_round(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None:
    """asc_shiftright_round: on UB pointers: shift each lane by `value` bits."""
@overload
def asc_shiftright_round(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_sub_scalar(dst: LocalTensor, src: LocalTensor, value: float, count: int) -> None:
    """asc_sub_scalar: on UB pointers, dst = a - scalar, for each lane of the source a."""
@overload
def asc_sub_scalar(dst: LocalTensor, src: LocalTensor, value: float, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
def asc_squeeze_and_storeunalign(dst: LocalTensor, squeezed: _V8, carrier: vector_store_unalign, src: _V8, mask: vector_bool) -> None:
    """asc_squeeze_and_storeunalign: asc_squeeze_with_status, and then store the lanes that it kept after the earlier ones."""
def asc_squeeze_and_storeunalign_finalize(dst: LocalTensor, carrier: vector_store_unalign) -> None:
    """asc_squeeze_and_storeunalign_finalize: store what still waits."""
@overload
def asc_store(dst: LocalTensor, src: _V15) -> None:
    """asc_store: store all lanes, or the first `count`, at any element."""
@overload
def asc_store(dst: LocalTensor, src: _V15, count: int) -> None: ...
def asc_store_dev(addr: GlobalAddress | GlobalTensor, value: float) -> None:
    """asc_store_dev: one element, straight to GM."""
@overload
def asc_storealign(dst: LocalTensor, src: _V16, mask: vector_bool) -> None:
    """asc_storealign: store the active lanes. With two strides, it takes eight separate blocks."""
@overload
def asc_storealign(dst: LocalTensor, src: vector_bool) -> None: ...
@overload
def asc_storealign(dst: LocalTensor, src: _V16, offset: int, mask: vector_bool) -> None: ...
@overload
def asc_storealign(dst: LocalTensor, src: vector_bool, offset: int) -> None: ...
@overload
def asc_storealign(dst: LocalTensor, src: _V16, offset: addr_reg, mask: vector_bool) -> None: ...
@overload
def asc_storealign(dst: LocalTensor, src: vector_bool, offset: addr_reg) -> None: ...
@overload
def asc_storealign(dst: LocalTensor, src: _V17, block_stride: int, repeat_stride: int, mask: vector_bool) -> None: ...
@overload
def asc_storealign_1st(dst: LocalTensor, src: _V8) -> None:
    """asc_storealign_1st: store lane 0."""
@overload
def asc_storealign_1st(dst: LocalTensor, src: _V8, offset: int) -> None: ...
@overload
def asc_storealign_1st(dst: LocalTensor, src: _V8, offset: addr_reg) -> None: ...
def asc_storealign_1st_postupdate(dst: LocalTensor, src: _V8, offset: int) -> None:
    """asc_storealign_1st_postupdate: store lane 0; the pointer then moves by the offset."""
@overload
def asc_storealign_intlv(dst: LocalTensor, src0: _V29, src1: _V29) -> None:
    """asc_storealign_intlv: store two registers as a0 b0 a1 b1 ..."""
@overload
def asc_storealign_intlv(dst: LocalTensor, src0: _V29, src1: _V29, offset: int) -> None: ...
@overload
def asc_storealign_intlv(dst: LocalTensor, src0: _V29, src1: _V29, offset: addr_reg) -> None: ...
@overload
def asc_storealign_pack(dst: LocalTensor, src: _V30, mask: vector_bool) -> None:
    """asc_storealign_pack: store the low half of each active lane."""
@overload
def asc_storealign_pack(dst: LocalTensor, src: vector_bool) -> None: ...
@overload
def asc_storealign_pack(dst: LocalTensor, src: _V30, offset: int, mask: vector_bool) -> None: ...
@overload
def asc_storealign_pack(dst: LocalTensor, src: vector_bool, offset: int) -> None: ...
@overload
def asc_storealign_pack(dst: LocalTensor, src: _V30, offset: addr_reg, mask: vector_bool) -> None: ...
@overload
def asc_storealign_pack(dst: LocalTensor, src: vector_bool, offset: addr_reg) -> None: ...
@overload
def asc_storealign_pack_postupdate(dst: LocalTensor, src: _V30, offset: int, mask: vector_bool) -> None:
    """asc_storealign_pack_postupdate: store the low half of each active lane; the pointer then moves by the offset."""
@overload
def asc_storealign_pack_postupdate(dst: LocalTensor, src: vector_bool, offset: int) -> None: ...
@overload
def asc_storealign_pack_quarter(dst: LocalTensor, src: _V31, mask: vector_bool) -> None:
    """asc_storealign_pack_quarter: store the low byte of each active lane."""
@overload
def asc_storealign_pack_quarter(dst: LocalTensor, src: _V31, offset: int, mask: vector_bool) -> None: ...
@overload
def asc_storealign_pack_quarter(dst: LocalTensor, src: _V31, offset: addr_reg, mask: vector_bool) -> None: ...
@overload
def asc_storealign_pack_v2(dst: LocalTensor, src: _V31, mask: vector_bool) -> None:
    """asc_storealign_pack_v2: store the low byte of each active lane."""
@overload
def asc_storealign_pack_v2(dst: LocalTensor, src: _V31, offset: int, mask: vector_bool) -> None: ...
@overload
def asc_storealign_pack_v2(dst: LocalTensor, src: _V31, offset: addr_reg, mask: vector_bool) -> None: ...
def asc_storealign_pack_quarter_postupdate(dst: LocalTensor, src: _V31, offset: int, mask: vector_bool) -> None:
    """asc_storealign_pack_quarter_postupdate: store the low byte of each active lane; the pointer then moves by the offset."""
def asc_storealign_pack_v2_postupdate(dst: LocalTensor, src: _V31, offset: int, mask: vector_bool) -> None:
    """asc_storealign_pack_v2_postupdate: store the low byte of each active lane; the pointer then moves by the offset."""
@overload
def asc_storealign_postupdate(dst: LocalTensor, src: _V16, offset: int, mask: vector_bool) -> None:
    """asc_storealign_postupdate: store the active lanes; the pointer then moves by the offset. With two strides, it takes eight separate blocks."""
@overload
def asc_storealign_postupdate(dst: LocalTensor, src: vector_bool, offset: int) -> None: ...
@overload
def asc_storealign_postupdate(dst: LocalTensor, src: _V17, block_stride: int, repeat_stride: int, mask: vector_bool) -> None: ...
@overload
def asc_storealign_squeeze_status(dst: LocalTensor) -> None:
    """asc_storealign_squeeze_status: store the count of squeezed bytes. The offset is in bytes."""
@overload
def asc_storealign_squeeze_status(dst: LocalTensor, offset: int) -> None: ...
def asc_storealign_squeeze_status_postupdate(dst: LocalTensor, offset: int) -> None:
    """asc_storealign_squeeze_status_postupdate: store the count of squeezed bytes. The offset is in bytes."""
def asc_storeunalign(dst: LocalTensor, carrier: vector_store_unalign, src: _V15, count: int) -> None:
    """asc_storeunalign: store `count` lanes; what follows the last block boundary waits for the next call."""
@overload
def asc_storeunalign_post(dst: LocalTensor, carrier: vector_store_unalign) -> None:
    """asc_storeunalign_post: store what still waits."""
@overload
def asc_storeunalign_post(dst: LocalTensor, carrier: vector_store_unalign, offset: int) -> None: ...
@overload
def asc_storeunalign_post(dst: LocalTensor, carrier: vector_store_unalign, offset: addr_reg) -> None: ...
def asc_storeunalign_post_postupdate(dst: LocalTensor, carrier: vector_store_unalign, offset: int) -> None:
    """asc_storeunalign_post_postupdate: store what still waits."""
@overload
def asc_storeunalign_postupdate(dst: LocalTensor, carrier: vector_store_unalign, src: _V15, count: int) -> None:
    """asc_storeunalign_postupdate: asc_storeunalign, moving on by `count` lanes or what was last squeezed; with an addr_reg, all lanes, and the addr_reg moves. Of a mask, it stores a bit for each lane."""
@overload
def asc_storeunalign_postupdate(dst: LocalTensor, carrier: vector_store_unalign, src: _V15) -> None: ...
@overload
def asc_storeunalign_postupdate(dst: LocalTensor, carrier: vector_store_unalign, src: _V15, offset: addr_reg) -> None: ...
@overload
def asc_storeunalign_postupdate(dst: LocalTensor, carrier: vector_store_unalign, src: vector_bool) -> None: ...
def asc_sync_block_arrive(pipe: PipeID, flag_id: int) -> None:
    """asc_sync_block_arrive: report to other cores once `pipe` has done its earlier work."""
def asc_sync_block_wait(pipe: PipeID, flag_id: int) -> None:
    """asc_sync_block_wait: wait for the reports of other cores."""
def asc_sync_inter_arrive(pipe: PipeID, flag_id: int) -> None:
    """asc_sync_inter_arrive: report to other cores once `pipe` has done its earlier work."""
def asc_sync_inter_wait(pipe: PipeID, flag_id: int) -> None:
    """asc_sync_inter_wait: wait for the reports of other cores."""
def asc_sync_intra_arrive(pipe: PipeID, flag_id: int) -> None:
    """asc_sync_intra_arrive: report to other cores once `pipe` has done its earlier work."""
def asc_sync_intra_wait(pipe: PipeID, flag_id: int) -> None:
    """asc_sync_intra_wait: wait for the reports of other cores."""
def asc_sync_subblock_arrive(pipe: PipeID, flag_id: int) -> None:
    """asc_sync_subblock_arrive: report to other cores once `pipe` has done its earlier work."""
def asc_sync_subblock_wait(pipe: PipeID, flag_id: int) -> None:
    """asc_sync_subblock_wait: wait for the reports of other cores."""
def asc_sync_data_barrier(arg0: MemDsbT) -> None:
    """asc_sync_data_barrier: everything later waits for earlier accesses to that memory."""
def asc_sync_mte2(id: int) -> None:
    """asc_sync_mte2: every pipe of a vector core but the scalar unit waits for the pipe in the call's name."""
def asc_sync_mte3(id: int) -> None:
    """asc_sync_mte3: every pipe of a vector core but the scalar unit waits for the pipe in the call's name."""
def asc_sync_notify(pipe: PipeID, tpipe: PipeID, id: int) -> None:
    """asc_sync_notify: raise the flag to `tpipe` once `pipe` has done its earlier work."""
def asc_sync_wait(pipe: PipeID, tpipe: PipeID, id: int) -> None:
    """asc_sync_wait: stall `tpipe` until `pipe` has raised the flag, and lower it."""
def asc_sync_pipe(pipe: PipeID) -> None:
    """asc_sync_pipe: earlier work on the pipe ends before later work on it starts."""
def asc_transpose(dst: LocalTensor, src: LocalTensor) -> None:
    """asc_transpose: transpose a 16 by 16 matrix of 16-bit elements. It can work in place."""
def asc_transpose_sync(dst: LocalTensor, src: LocalTensor) -> None:
    """asc_transpose_sync: as asc_transpose, and then a barrier over all pipes."""
def asc_transto5hd_b16(dst: AddressRegister, src: AddressRegister, repeat: int, dst_stride: int, src_stride: int) -> None:
    """asc_transto5hd_b16: each repeat makes rows of the columns of the 16 blocks that two registers point to."""
def asc_transto5hd_b16_sync(dst: AddressRegister, src: AddressRegister, repeat: int, dst_stride: int, src_stride: int) -> None:
    """asc_transto5hd_b16_sync: as asc_transto5hd_b16, and then a barrier over all pipes."""
def asc_transto5hd_b32(dst: AddressRegister, src: AddressRegister, repeat: int, dst_stride: int, src_stride: int) -> None:
    """asc_transto5hd_b32: each repeat makes rows of the columns of the 16 blocks that two registers point to."""
def asc_transto5hd_b32_sync(dst: AddressRegister, src: AddressRegister, repeat: int, dst_stride: int, src_stride: int) -> None:
    """asc_transto5hd_b32_sync: as asc_transto5hd_b32, and then a barrier over all pipes."""
def asc_transto5hd_b8(dst: AddressRegister, src: AddressRegister, repeat: int, dst_stride: int, src_stride: int, dst_high_half: bool, src_high_half: bool) -> None:
    """asc_transto5hd_b8: as asc_transto5hd_b16, for one half of each block."""
def asc_transto5hd_b8_sync(dst: AddressRegister, src: AddressRegister, repeat: int, dst_stride: int, src_stride: int, dst_high_half: bool, src_high_half: bool) -> None:
    """asc_transto5hd_b8_sync: as asc_transto5hd_b8, and then a barrier over all pipes."""
@overload
def asc_uint162uint32(dst: vector_uint32_t, src: vector_uint16_t, mask: vector_bool) -> None:
    """asc_uint162uint32: convert uint16 to uint32, with the narrow one in lanes 2i + 0."""
@overload
def asc_uint162uint32(src: vector_uint16_t, mask: vector_bool) -> vector_uint32_t: ...
@overload
def asc_uint162uint32(dst: vector_uint32_t, src: vector_uint16_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_uint162uint32(src: vector_uint16_t, mask: vector_bool, position: Position) -> vector_uint32_t: ...
@overload
def asc_uint162uint32_v2(dst: vector_uint32_t, src: vector_uint16_t, mask: vector_bool) -> None:
    """asc_uint162uint32_v2: convert uint16 to uint32, with the narrow one in lanes 2i + 1."""
@overload
def asc_uint162uint32_v2(src: vector_uint16_t, mask: vector_bool) -> vector_uint32_t: ...
@overload
def asc_uint162uint8(dst: vector_uint8_t, src: vector_uint16_t, mask: vector_bool) -> None:
    """asc_uint162uint8: convert uint16 to uint8, with the narrow one in lanes 2i + 0."""
@overload
def asc_uint162uint8(src: vector_uint16_t, mask: vector_bool) -> vector_uint8_t: ...
@overload
def asc_uint162uint8(dst: vector_uint8_t, src: vector_uint16_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_uint162uint8(src: vector_uint16_t, mask: vector_bool, position: Position) -> vector_uint8_t: ...
@overload
def asc_uint162uint8_sat(dst: vector_uint8_t, src: vector_uint16_t, mask: vector_bool) -> None:
    """asc_uint162uint8_sat: convert uint16 to uint8, with the narrow one in lanes 2i + 0."""
@overload
def asc_uint162uint8_sat(src: vector_uint16_t, mask: vector_bool) -> vector_uint8_t: ...
@overload
def asc_uint162uint8_sat(dst: vector_uint8_t, src: vector_uint16_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_uint162uint8_sat(src: vector_uint16_t, mask: vector_bool, position: Position) -> vector_uint8_t: ...
@overload
def asc_uint162uint8_sat_v2(dst: vector_uint8_t, src: vector_uint16_t, mask: vector_bool) -> None:
    """asc_uint162uint8_sat_v2: convert uint16 to uint8, with the narrow one in lanes 2i + 1."""
@overload
def asc_uint162uint8_sat_v2(src: vector_uint16_t, mask: vector_bool) -> vector_uint8_t: ...
@overload
def asc_uint162uint8_v2(dst: vector_uint8_t, src: vector_uint16_t, mask: vector_bool) -> None:
    """asc_uint162uint8_v2: convert uint16 to uint8, with the narrow one in lanes 2i + 1."""
@overload
def asc_uint162uint8_v2(src: vector_uint16_t, mask: vector_bool) -> vector_uint8_t: ...
@overload
def asc_uint322int16(dst: vector_int16_t, src: vector_uint32_t, mask: vector_bool) -> None:
    """asc_uint322int16: convert uint32 to int16, with the narrow one in lanes 2i + 0."""
@overload
def asc_uint322int16(src: vector_uint32_t, mask: vector_bool) -> vector_int16_t: ...
@overload
def asc_uint322int16(dst: vector_int16_t, src: vector_uint32_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_uint322int16(src: vector_uint32_t, mask: vector_bool, position: Position) -> vector_int16_t: ...
@overload
def asc_uint322int16_sat(dst: vector_int16_t, src: vector_uint32_t, mask: vector_bool) -> None:
    """asc_uint322int16_sat: convert uint32 to int16, with the narrow one in lanes 2i + 0."""
@overload
def asc_uint322int16_sat(src: vector_uint32_t, mask: vector_bool) -> vector_int16_t: ...
@overload
def asc_uint322int16_sat(dst: vector_int16_t, src: vector_uint32_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_uint322int16_sat(src: vector_uint32_t, mask: vector_bool, position: Position) -> vector_int16_t: ...
@overload
def asc_uint322int16_sat_v2(dst: vector_int16_t, src: vector_uint32_t, mask: vector_bool) -> None:
    """asc_uint322int16_sat_v2: convert uint32 to int16, with the narrow one in lanes 2i + 1."""
@overload
def asc_uint322int16_sat_v2(src: vector_uint32_t, mask: vector_bool) -> vector_int16_t: ...
@overload
def asc_uint322int16_v2(dst: vector_int16_t, src: vector_uint32_t, mask: vector_bool) -> None:
    """asc_uint322int16_v2: convert uint32 to int16, with the narrow one in lanes 2i + 1."""
@overload
def asc_uint322int16_v2(src: vector_uint32_t, mask: vector_bool) -> vector_int16_t: ...
@overload
def asc_uint322uint16(dst: vector_uint16_t, src: vector_uint32_t, mask: vector_bool) -> None:
    """asc_uint322uint16: convert uint32 to uint16, with the narrow one in lanes 2i + 0."""
@overload
def asc_uint322uint16(src: vector_uint32_t, mask: vector_bool) -> vector_uint16_t: ...
@overload
def asc_uint322uint16(dst: vector_uint16_t, src: vector_uint32_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_uint322uint16(src: vector_uint32_t, mask: vector_bool, position: Position) -> vector_uint16_t: ...
@overload
def asc_uint322uint16_sat(dst: vector_uint16_t, src: vector_uint32_t, mask: vector_bool) -> None:
    """asc_uint322uint16_sat: convert uint32 to uint16, with the narrow one in lanes 2i + 0."""
@overload
def asc_uint322uint16_sat(src: vector_uint32_t, mask: vector_bool) -> vector_uint16_t: ...
@overload
def asc_uint322uint16_sat(dst: vector_uint16_t, src: vector_uint32_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_uint322uint16_sat(src: vector_uint32_t, mask: vector_bool, position: Position) -> vector_uint16_t: ...
@overload
def asc_uint322uint16_sat_v2(dst: vector_uint16_t, src: vector_uint32_t, mask: vector_bool) -> None:
    """asc_uint322uint16_sat_v2: convert uint32 to uint16, with the narrow one in lanes 2i + 1."""
@overload
def asc_uint322uint16_sat_v2(src: vector_uint32_t, mask: vector_bool) -> vector_uint16_t: ...
@overload
def asc_uint322uint16_v2(dst: vector_uint16_t, src: vector_uint32_t, mask: vector_bool) -> None:
    """asc_uint322uint16_v2: convert uint32 to uint16, with the narrow one in lanes 2i + 1."""
@overload
def asc_uint322uint16_v2(src: vector_uint32_t, mask: vector_bool) -> vector_uint16_t: ...
@overload
def asc_uint322uint8(dst: vector_uint8_t, src: vector_uint32_t, mask: vector_bool) -> None:
    """asc_uint322uint8: convert uint32 to uint8, with the narrow one in lanes 4i + 0."""
@overload
def asc_uint322uint8(src: vector_uint32_t, mask: vector_bool) -> vector_uint8_t: ...
@overload
def asc_uint322uint8(dst: vector_uint8_t, src: vector_uint32_t, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_uint322uint8(src: vector_uint32_t, mask: vector_bool, position: Quarter) -> vector_uint8_t: ...
@overload
def asc_uint322uint8_sat(dst: vector_uint8_t, src: vector_uint32_t, mask: vector_bool) -> None:
    """asc_uint322uint8_sat: convert uint32 to uint8, with the narrow one in lanes 4i + 0."""
@overload
def asc_uint322uint8_sat(src: vector_uint32_t, mask: vector_bool) -> vector_uint8_t: ...
@overload
def asc_uint322uint8_sat(dst: vector_uint8_t, src: vector_uint32_t, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_uint322uint8_sat(src: vector_uint32_t, mask: vector_bool, position: Quarter) -> vector_uint8_t: ...
class _Like_asc_uint322uint8_sat_v2(Protocol):
    @overload
    def __call__(self, dst: vector_uint8_t, src: vector_uint32_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_uint32_t, mask: vector_bool) -> vector_uint8_t: ...
asc_uint322uint8_sat_v2: _Like_asc_uint322uint8_sat_v2
asc_uint322uint8_sat_v3: _Like_asc_uint322uint8_sat_v2
asc_uint322uint8_sat_v4: _Like_asc_uint322uint8_sat_v2
asc_uint322uint8_v2: _Like_asc_uint322uint8_sat_v2
asc_uint322uint8_v3: _Like_asc_uint322uint8_sat_v2
asc_uint322uint8_v4: _Like_asc_uint322uint8_sat_v2
@overload
def asc_uint82half(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """asc_uint82half: on UB pointers, it converts uint8 to float16. Convert uint8 to half, with the narrow one in lanes 2i + 0."""
@overload
def asc_uint82half(dst: LocalTensor, src: LocalTensor, repeat: int, dst_block_stride: int, src_block_stride: int, dst_repeat_stride: int, src_repeat_stride: int) -> None: ...
@overload
def asc_uint82half(dst: vector_half, src: vector_uint8_t, mask: vector_bool) -> None: ...
@overload
def asc_uint82half(src: vector_uint8_t, mask: vector_bool) -> vector_half: ...
@overload
def asc_uint82half(dst: vector_half, src: vector_uint8_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_uint82half(src: vector_uint8_t, mask: vector_bool, position: Position) -> vector_half: ...
@overload
def asc_uint82half_v2(dst: vector_half, src: vector_uint8_t, mask: vector_bool) -> None:
    """asc_uint82half_v2: convert uint8 to half, with the narrow one in lanes 2i + 1."""
@overload
def asc_uint82half_v2(src: vector_uint8_t, mask: vector_bool) -> vector_half: ...
@overload
def asc_uint82uint16(dst: vector_uint16_t, src: vector_uint8_t, mask: vector_bool) -> None:
    """asc_uint82uint16: convert uint8 to uint16, with the narrow one in lanes 2i + 0."""
@overload
def asc_uint82uint16(src: vector_uint8_t, mask: vector_bool) -> vector_uint16_t: ...
@overload
def asc_uint82uint16(dst: vector_uint16_t, src: vector_uint8_t, mask: vector_bool, position: Position) -> None: ...
@overload
def asc_uint82uint16(src: vector_uint8_t, mask: vector_bool, position: Position) -> vector_uint16_t: ...
@overload
def asc_uint82uint16_v2(dst: vector_uint16_t, src: vector_uint8_t, mask: vector_bool) -> None:
    """asc_uint82uint16_v2: convert uint8 to uint16, with the narrow one in lanes 2i + 1."""
@overload
def asc_uint82uint16_v2(src: vector_uint8_t, mask: vector_bool) -> vector_uint16_t: ...
@overload
def asc_uint82uint32(dst: vector_uint32_t, src: vector_uint8_t, mask: vector_bool) -> None:
    """asc_uint82uint32: convert uint8 to uint32, with the narrow one in lanes 4i + 0."""
@overload
def asc_uint82uint32(src: vector_uint8_t, mask: vector_bool) -> vector_uint32_t: ...
@overload
def asc_uint82uint32(dst: vector_uint32_t, src: vector_uint8_t, mask: vector_bool, position: Quarter) -> None: ...
@overload
def asc_uint82uint32(src: vector_uint8_t, mask: vector_bool, position: Quarter) -> vector_uint32_t: ...
class _Like_asc_uint82uint32_v2(Protocol):
    @overload
    def __call__(self, dst: vector_uint32_t, src: vector_uint8_t, mask: vector_bool) -> None: ...
    @overload
    def __call__(self, src: vector_uint8_t, mask: vector_bool) -> vector_uint32_t: ...
asc_uint82uint32_v2: _Like_asc_uint82uint32_v2
asc_uint82uint32_v3: _Like_asc_uint82uint32_v2
asc_uint82uint32_v4: _Like_asc_uint82uint32_v2
@overload
def asc_unpack_lower(dst: vector_int16_t, src: vector_int8_t) -> None:
    """asc_unpack_lower: the low half of the lanes, widened. In a mask, they become the even bits."""
@overload
def asc_unpack_lower(src: vector_int8_t) -> vector_int16_t: ...
@overload
def asc_unpack_lower(dst: vector_uint16_t, src: vector_uint8_t) -> None: ...
@overload
def asc_unpack_lower(src: vector_uint8_t) -> vector_uint16_t: ...
@overload
def asc_unpack_lower(dst: vector_int32_t, src: vector_int16_t) -> None: ...
@overload
def asc_unpack_lower(src: vector_int16_t) -> vector_int32_t: ...
@overload
def asc_unpack_lower(dst: vector_uint32_t, src: vector_uint16_t) -> None: ...
@overload
def asc_unpack_lower(src: vector_uint16_t) -> vector_uint32_t: ...
@overload
def asc_unpack_lower(dst: vector_bool, src: vector_bool) -> None: ...
@overload
def asc_unpack_lower(src: vector_bool) -> vector_bool: ...
@overload
def asc_unpack_upper(dst: vector_int16_t, src: vector_int8_t) -> None:
    """asc_unpack_upper: the high half of the lanes, widened. In a mask, they become the even bits."""
@overload
def asc_unpack_upper(src: vector_int8_t) -> vector_int16_t: ...
@overload
def asc_unpack_upper(dst: vector_uint16_t, src: vector_uint8_t) -> None: ...
@overload
def asc_unpack_upper(src: vector_uint8_t) -> vector_uint16_t: ...
@overload
def asc_unpack_upper(dst: vector_int32_t, src: vector_int16_t) -> None: ...
@overload
def asc_unpack_upper(src: vector_int16_t) -> vector_int32_t: ...
@overload
def asc_unpack_upper(dst: vector_uint32_t, src: vector_uint16_t) -> None: ...
@overload
def asc_unpack_upper(src: vector_uint16_t) -> vector_uint32_t: ...
@overload
def asc_unpack_upper(dst: vector_bool, src: vector_bool) -> None: ...
@overload
def asc_unpack_upper(src: vector_bool) -> vector_bool: ...
def asc_unsqueeze(dst: _V28, mask: vector_bool) -> None:
    """asc_unsqueeze: the number of active lanes below each lane."""
def asc_update_mask_b16(count: uint32) -> vector_bool:
    """asc_update_mask_b16: a mask of the first `count` lanes at most, which are then taken off that reg.uint32."""
def asc_update_mask_b32(count: uint32) -> vector_bool:
    """asc_update_mask_b32: a mask of the first `count` lanes at most, which are then taken off that reg.uint32."""
def asc_update_mask_b8(count: uint32) -> vector_bool:
    """asc_update_mask_b8: a mask of the first `count` lanes at most, which are then taken off that reg.uint32."""
@overload
def asc_xor(dst: _V28, src0: _V28, src1: _V28, mask: vector_bool) -> None:
    """asc_xor: a ^ b. On masks, it works bit by bit."""
@overload
def asc_xor(src0: _V28, src1: _V28, mask: vector_bool) -> _V28: ...
@overload
def asc_xor(dst: vector_bool, src0: vector_bool, src1: vector_bool, mask: vector_bool) -> None: ...
@overload
def asc_xor(src0: vector_bool, src1: vector_bool, mask: vector_bool) -> vector_bool: ...
