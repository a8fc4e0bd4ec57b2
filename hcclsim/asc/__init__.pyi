# Written by docs/generate.py from the instruction table.
# fmt: off
# ruff: noqa
# mypy: disable-error-code="overload-overlap, overload-cannot-match"
from collections.abc import Sequence
from typing import Any, Protocol, TypeVar, overload
from hcclsim._data.cube_tiling import TCubeTiling as TCubeTiling
from hcclsim._data.dtypes import DataType as DataType
from hcclsim._data.enums import CMPMODE as CMPMODE, CubeFormat as CubeFormat, HardEvent as HardEvent, Hardware as Hardware, IterateOrder as IterateOrder, KernelType as KernelType, LayoutMode as LayoutMode, MemDsbT as MemDsbT, PaddingMode as PaddingMode, PipeID as PipeID, ReduceOrder as ReduceOrder, RoundMode as RoundMode, SELMODE as SELMODE, TPosition as TPosition
from hcclsim._data.hccl import CoreType as CoreType, HcclCMDType as HcclCMDType, HcclDataType as HcclDataType, HcclReduceOp as HcclReduceOp, HcclServerConfig as HcclServerConfig, HcclServerType as HcclServerType, Mc2CcTiling as Mc2CcTiling, Mc2InitTiling as Mc2InitTiling, ScopeType as ScopeType
from hcclsim._data.structs import Struct as Struct, offsetof as offsetof
from hcclsim._device.isa.buffers.tpipe import LocalMemAllocator as LocalMemAllocator, TBuf as TBuf, TPipe as TPipe, TQue as TQue, TQueBind as TQueBind, TSCM as TSCM
from hcclsim._device.isa.copy.cache import CacheLine as CacheLine, DcciDst as DcciDst
from hcclsim._device.isa.copy.params import DataCopyExtParams as DataCopyExtParams, DataCopyPadExtParams as DataCopyPadExtParams, DataCopyPadParams as DataCopyPadParams, DataCopyParams as DataCopyParams, Nd2NzParams as Nd2NzParams
from hcclsim._device.isa.sync.ascendc import Mutex as Mutex, TQueSync as TQueSync
from hcclsim._device.isa.tensors import GlobalAddress as GlobalAddress, GlobalTensor as GlobalTensor, LocalTensor as LocalTensor
from hcclsim._device.isa.vector.forms import BinaryRepeatParams as BinaryRepeatParams, BrcbRepeatParams as BrcbRepeatParams, UnaryRepeatParams as UnaryRepeatParams
from hcclsim._device.isa.vector.gathering import GatherMaskParams as GatherMaskParams
from hcclsim._device.isa.vector.partial_reductions import SumParams as SumParams
from hcclsim._device.library.matmul.types import MatmulConfig as MatmulConfig, MatmulType as MatmulType, get_mdl_config as get_mdl_config, get_normal_config as get_normal_config
from hcclsim.asc._hccl import Hccl as Hccl
from hcclsim.asc._kernel import ConstExpr as ConstExpr, jit as jit
from hcclsim.asc._matmul import Matmul as Matmul, register_matmul as register_matmul
CFG_MDL: MatmulConfig
CFG_NORM: MatmulConfig
DEFAULT_CFG: HcclServerConfig
HCCL_FAILED: int
HCCL_GROUP_ID_0: int
HCCL_MAX_HANDLE_ID: int
HCCL_MAX_RANK_NUM: int
HCCL_SUCCESS: int
INVALID_HANDLE_ID: int
bfloat16: Any
bool_: Any
def ceildiv(a: int, b: int) -> int: ...
double: Any
float16: Any
float32: Any
float64: Any
float_: Any
fp8_e4m3fn: Any
fp8_e5m2: Any
fp8_e8m0: Any
half: Any
hifloat8: Any
int16: Any
int32: Any
int4: Any
int64: Any
int8: Any
int_: Any
uint16: Any
uint32: Any
uint64: Any
uint8: Any
@overload
def abs(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """Abs: dst = |a|, for each lane of the source a."""
@overload
def abs(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def bitwise_not(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """Not: dst = ~a, for each lane of the source a."""
@overload
def bitwise_not(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def exp(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """Exp: dst = e ** a, for each lane of the source a."""
@overload
def exp(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def ln(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """Ln: dst = ln(a), for each lane of the source a."""
@overload
def ln(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def reciprocal(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """Reciprocal: dst = 1 / a, for each lane of the source a."""
@overload
def reciprocal(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def relu(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """Relu: dst = max(a, 0), for each lane of the source a."""
@overload
def relu(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def rsqrt(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """Rsqrt: dst = 1 / sqrt(a), for each lane of the source a."""
@overload
def rsqrt(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def sqrt(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """Sqrt: dst = sqrt(a), for each lane of the source a."""
@overload
def sqrt(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def add(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """Add: dst = a + b, for each lane of the sources a and b."""
@overload
def add(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def add_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """AddRelu: dst = max(a + b, 0), for each lane of the sources a and b."""
@overload
def add_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def bitwise_and(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """And: dst = a & b, for each lane of the sources a and b."""
@overload
def bitwise_and(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def bitwise_or(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """Or: dst = a | b, for each lane of the sources a and b."""
@overload
def bitwise_or(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def div(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """Div: dst = a / b, for each lane of the sources a and b."""
@overload
def div(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def fused_mul_add(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """FusedMulAdd: dst = a * dst + b, for each lane of the sources a and b."""
@overload
def fused_mul_add(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def max(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """Max: dst = max(a, b), for each lane of the sources a and b."""
@overload
def max(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def min(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """Min: dst = min(a, b), for each lane of the sources a and b."""
@overload
def min(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def mul(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """Mul: dst = a * b, for each lane of the sources a and b."""
@overload
def mul(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def mul_add_dst(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """MulAddDst: dst = a * b + dst, for each lane of the sources a and b."""
@overload
def mul_add_dst(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def mul_add_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """MulAddRelu: dst = max(a * dst + b, 0), for each lane of the sources a and b."""
@overload
def mul_add_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def sub(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """Sub: dst = a - b, for each lane of the sources a and b."""
@overload
def sub(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def sub_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """SubRelu: dst = max(a - b, 0), for each lane of the sources a and b."""
@overload
def sub_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def adds(dst: LocalTensor, src: LocalTensor, scalar: float, count: int) -> None:
    """Adds: dst = a + scalar, for each lane of the source a."""
@overload
def adds(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def axpy(dst: LocalTensor, src: LocalTensor, scalar: float, count: int) -> None:
    """Axpy: dst = a * scalar + dst, for each lane of the source a."""
@overload
def axpy(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def leaky_relu(dst: LocalTensor, src: LocalTensor, scalar: float, count: int) -> None:
    """LeakyRelu: dst = a if a > 0 else a * scalar, for each lane of the source a."""
@overload
def leaky_relu(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def maxs(dst: LocalTensor, src: LocalTensor, scalar: float, count: int) -> None:
    """Maxs: dst = max(a, scalar), for each lane of the source a."""
@overload
def maxs(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def mins(dst: LocalTensor, src: LocalTensor, scalar: float, count: int) -> None:
    """Mins: dst = min(a, scalar), for each lane of the source a."""
@overload
def mins(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def muls(dst: LocalTensor, src: LocalTensor, scalar: float, count: int) -> None:
    """Muls: dst = a * scalar, for each lane of the source a."""
@overload
def muls(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def subs(dst: LocalTensor, src: LocalTensor, scalar: float, count: int) -> None:
    """Subs: dst = a - scalar, for each lane of the source a."""
@overload
def subs(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
def alloc_mutex_id() -> int:
    """AllocMutexID: a free id, reserved until `release_mutex_id`."""
def get_block_idx() -> int:
    """GetBlockIdx: this core's index. The two vector cores of block b in a 1:2 kernel are 2b and 2b + 1."""
def get_block_num() -> int:
    """GetBlockNum: the blocks launched, also on the vector cores of a 1:2 kernel."""
def get_sub_block_idx() -> int:
    """GetSubBlockIdx: this core's place among those of its kind in its block."""
def get_sub_block_num() -> int:
    """GetSubBlockNum: the cores of this kind in one block: 2 on the vector cores of a 1:2 kernel, otherwise 1."""
def get_system_cycle() -> int:
    """GetSystemCycle: the scalar unit's predicted time, at 50 MHz, or 1 GHz on the 950."""
def get_task_ratio() -> int:
    """GetTaskRatio: the cores of this kind in one block: 2 on the vector cores of a 1:2 kernel, otherwise 1."""
def ascend_is_aic() -> bool:
    """ASCEND_IS_AIC: whether this is a cube core."""
def ascend_is_aiv() -> bool:
    """ASCEND_IS_AIV: whether this is a vector core."""
def block_reduce_max(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int) -> None:
    """BlockReduceMax: one result for each 32-byte block. That of a block with no active lane is not written."""
def block_reduce_min(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int) -> None:
    """BlockReduceMin: one result for each 32-byte block. That of a block with no active lane is not written."""
def block_reduce_sum(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int) -> None:
    """BlockReduceSum: one result for each 32-byte block. That of a block with no active lane is not written."""
def brcb(dst: LocalTensor, src0: LocalTensor, repeat_times: int, repeat_params: BrcbRepeatParams) -> None:
    """Brcb: each repeat takes 8 elements, and fills a 32-byte block with each."""
@overload
def cast(dst: LocalTensor, src: LocalTensor, round_mode: RoundMode, count: int) -> None:
    """Cast: convert to the type of `dst`. What is out of its range saturates."""
@overload
def cast(dst: LocalTensor, src: LocalTensor, round_mode: RoundMode, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def compare(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, cmp_mode: CMPMODE, count: int) -> None:
    """Compare: one bit for each element, lowest first. It takes whole groups of 256 bytes."""
@overload
def compare(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, cmp_mode: CMPMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def compare_scalar(dst: LocalTensor, src0: LocalTensor, src1_scalar: float, cmp_mode: CMPMODE, count: int) -> None:
    """CompareScalar: as Compare, against one value."""
@overload
def compare_scalar(dst: LocalTensor, src0: LocalTensor, src1_scalar: float, cmp_mode: CMPMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def compares(dst: LocalTensor, src0: LocalTensor, src1_scalar: float, cmp_mode: CMPMODE, count: int) -> None:
    """Compares: as Compare, against one value."""
@overload
def compares(dst: LocalTensor, src0: LocalTensor, src1_scalar: float, cmp_mode: CMPMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams) -> None: ...
@overload
def create_vec_index(dst: LocalTensor, first_value: float, count: int) -> None:
    """CreateVecIndex: number the lanes from `first_value`. A masked-off lane still uses up its number."""
@overload
def create_vec_index(dst: LocalTensor, first_value: float, mask: int | Sequence[int], repeat_times: int, dst_blk_stride: int = 1, dst_rep_stride: int = 8) -> None: ...
def cross_core_set_flag(flag_id: int, mode_id: int, pipe: PipeID) -> None:
    """CrossCoreSetFlag: report once `pipe` has done its earlier work."""
def cross_core_wait_flag(flag_id: int, mode_id: int = 0, pipe: PipeID = ...) -> None:
    """CrossCoreWaitFlag: wait for the reports. The 950 stalls only `pipe`; the A2 and A3, the whole core."""
def data_cache_clean_and_invalid(dst: GlobalAddress | GlobalTensor | None, entire_type: CacheLine = ..., dcci_dst: DcciDst = ...) -> None:
    """DataCacheCleanAndInvalid: write back and drop the 64-byte line at `dst`, or every line."""
@overload
def data_copy(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, count: int) -> None:
    """DataCopy: `count` elements, rounded down to 32 bytes. with params, it moves the bursts or the matrices that they describe."""
@overload
def data_copy(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, repeat_params: DataCopyParams) -> None: ...
@overload
def data_copy(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, repeat_params: Nd2NzParams) -> None: ...
@overload
def data_copy_pad(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, data_copy_params: DataCopyExtParams, pad_params: DataCopyPadExtParams, mode: PaddingMode = ...) -> None:
    """DataCopyPad: bursts of any length between GM and UB, or to L1. In local memory each burst takes whole 32-byte blocks, unless the mode is Compact (950 only). from UB to TSCM, `pad_params` is a Nd2NzParams."""
@overload
def data_copy_pad(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, data_copy_params: DataCopyExtParams, pad_params: None = None, mode: PaddingMode = ...) -> None: ...
@overload
def data_copy_pad(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, data_copy_params: DataCopyParams, pad_params: DataCopyPadParams, mode: PaddingMode = ...) -> None: ...
@overload
def data_copy_pad(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, data_copy_params: DataCopyParams, pad_params: None = None, mode: PaddingMode = ...) -> None: ...
@overload
def data_copy_pad(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, data_copy_params: DataCopyExtParams, pad_params: DataCopyPadParams, mode: PaddingMode = ...) -> None: ...
@overload
def data_copy_pad(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, data_copy_params: DataCopyParams, pad_params: DataCopyPadExtParams, mode: PaddingMode = ...) -> None: ...
@overload
def data_copy_pad(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, data_copy_params: DataCopyExtParams, pad_params: Nd2NzParams, mode: PaddingMode = ...) -> None: ...
@overload
def data_copy_pad(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, data_copy_params: DataCopyParams, pad_params: Nd2NzParams, mode: PaddingMode = ...) -> None: ...
def data_sync_barrier(arg0: MemDsbT) -> None:
    """DataSyncBarrier: everything later waits for earlier accesses to that memory."""
def disable_dma_atomic() -> None:
    """DisableDmaAtomic: copies overwrite again."""
def set_atomic_none() -> None:
    """SetAtomicNone: copies overwrite again."""
def trap() -> None:
    """Trap: end the launch with a fault."""
@overload
def duplicate(dst: LocalTensor, scalar: float, count: int) -> None:
    """Duplicate: fill the lanes with `scalar`."""
@overload
def duplicate(dst: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, dst_block_stride: int = 1, dst_repeat_stride: int = 8) -> None: ...
@overload
def gather_mask(dst: LocalTensor, src0: LocalTensor, src1_pattern: int, reduce_mode: bool, mask: int, params: GatherMaskParams) -> int:
    """GatherMask: pack the elements whose bit in the pattern is 1. It returns rsvdCnt, their number. The pattern is a tensor of bits, or 1 to 7. With `reduce_mode`, a repeat has `mask` elements."""
@overload
def gather_mask(dst: LocalTensor, src0: LocalTensor, src1_pattern: LocalTensor, reduce_mode: bool, mask: int, params: GatherMaskParams) -> int: ...
def get_ctrl_spr(start_bit: int, end_bit: int) -> int:
    """GetCtrlSpr: bits of the control register."""
def get_hccl_context(index: int = 0) -> GlobalAddress:
    """GetHcclContext: the context of the launch's first or second group, or else None."""
def get_sys_workspace() -> GlobalAddress:
    """GetSysWorkSpacePtr: the 16 MiB that the framework reserves for library calls."""
def get_tpipe_ptr() -> TPipe | None:
    """GetTPipePtr: this core's TPipe, if it has one."""
def pipe_barrier(pipe: PipeID) -> None:
    """PipeBarrier: earlier work on the pipe ends before later work on it starts."""
def read_gm_by_pass_dcache(addr: GlobalAddress | GlobalTensor) -> Any:
    """ReadGmByPassDCache: one element, straight from GM."""
@overload
def reduce_max(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, cal_index: bool = False) -> None:
    """ReduceMax: that element goes to `dst[0]`. With `cal_index`, `dst[1]` gets its lowest index, as the bits of an unsigned integer."""
@overload
def reduce_max(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, mask: int | Sequence[int], repeat_time: int, src_rep_stride: int = 8, cal_index: bool = False) -> None: ...
@overload
def reduce_min(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, cal_index: bool = False) -> None:
    """ReduceMin: that element goes to `dst[0]`. With `cal_index`, `dst[1]` gets its lowest index, as the bits of an unsigned integer."""
@overload
def reduce_min(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, mask: int | Sequence[int], repeat_time: int, src_rep_stride: int = 8, cal_index: bool = False) -> None: ...
@overload
def reduce_sum(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int) -> None:
    """ReduceSum: the sum, added in the chip's order, goes to `dst[0]`."""
@overload
def reduce_sum(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, mask: int | Sequence[int], repeat_time: int, src_rep_stride: int = 8) -> None: ...
def release_mutex_id(id: int) -> None:
    """ReleaseMutexID: give back an id that `alloc_mutex_id` reserved."""
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, src1: LocalTensor, sel_mode: SELMODE, count: int) -> None:
    """Select: `src0` where a bit of `sel_mask` is 1, and `src1` elsewhere. In VSEL_CMPMASK_SPR mode, every 256 bytes use the same first bits."""
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, src1: LocalTensor, sel_mode: SELMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, src1: float, sel_mode: SELMODE, count: int) -> None: ...
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, src1: float, sel_mode: SELMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
def set_atomic_add(dtype: DataType) -> None:
    """SetAtomicAdd: from now on, this core's copies to GM combine with what is there."""
def set_atomic_max(dtype: DataType) -> None:
    """SetAtomicMax: from now on, this core's copies to GM combine with what is there."""
def set_atomic_min(dtype: DataType) -> None:
    """SetAtomicMin: from now on, this core's copies to GM combine with what is there."""
def set_ctrl_spr(start_bit: int, end_bit: int, value: int) -> None:
    """SetCtrlSpr: store to bits of the control register. With bit 48 set, half results overflow to infinity."""
def set_deq_scale(scale: float) -> None:
    """SetDeqScale: the half by which a conversion from int32 to half multiplies."""
def set_flag(event: HardEvent, event_id: int = 0) -> None:
    """SetFlag: raise the flag once the source pipe has done its earlier work."""
def wait_flag(event: HardEvent, event_id: int = 0) -> None:
    """WaitFlag: stall the target pipe until the flag is raised, and lower it."""
def set_hccl_context(index: int, context: GlobalAddress | GlobalTensor | None) -> None:
    """SetHcclContext: replace what GetHcclContext gives on this core."""
def set_pad_value(padding_value: float, pos: TPosition = ...) -> None:
    """SetPadValue: what DataCopyPad pads with when `is_pad` is False."""
@overload
def sum(dst: LocalTensor, src: LocalTensor, params: SumParams, shared_tmp_buffer: None = None) -> None:
    """Sum: the sum of each row."""
@overload
def sum(dst: LocalTensor, src: LocalTensor, params: SumParams, shared_tmp_buffer: LocalTensor) -> None: ...
@overload
def sync_all(*, is_aiv_only: bool = True) -> None:
    """SyncAll: a barrier over all pipes of the vector cores, or of all cores. with workspaces it is the software barrier, over the first `used_cores` (0 for all)."""
@overload
def sync_all(gm_workspace: GlobalTensor | None = None, ub_workspace: LocalTensor | None = None, used_cores: int = 0, is_aiv_only: bool = True) -> None: ...
def whole_reduce_max(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int, order: ReduceOrder = ...) -> None:
    """WholeReduceMax: one result for each repeat. `dst_rep_stride` counts results, which may include an index."""
def whole_reduce_min(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int, order: ReduceOrder = ...) -> None:
    """WholeReduceMin: one result for each repeat. `dst_rep_stride` counts results, which may include an index."""
def whole_reduce_sum(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int, order: ReduceOrder = ...) -> None:
    """WholeReduceSum: one result for each repeat. `dst_rep_stride` counts results, which may include an index."""
def write_gm_by_pass_dcache(addr: GlobalAddress | GlobalTensor, value: float) -> None:
    """WriteGmByPassDCache: one element, straight to GM."""
