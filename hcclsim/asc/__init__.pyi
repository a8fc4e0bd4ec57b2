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
from hcclsim._device.isa.buffers.pools import TBufPool as TBufPool
from hcclsim._device.isa.buffers.static_allocator import LocalMemAllocator as LocalMemAllocator
from hcclsim._device.isa.buffers.tpipe import TPipe as TPipe
from hcclsim._device.isa.buffers.tque import TBuf as TBuf, TQue as TQue, TQueBind as TQueBind, TSCM as TSCM
from hcclsim._device.isa.copy.cache import CacheLine as CacheLine, DcciDst as DcciDst
from hcclsim._device.isa.copy.loop_mode import DataCopyMVType as DataCopyMVType, LoopModeParams as LoopModeParams
from hcclsim._device.isa.copy.nddma import NdDmaConfig as NdDmaConfig, NdDmaLoopInfo as NdDmaLoopInfo, NdDmaParams as NdDmaParams
from hcclsim._device.isa.copy.params import BlockMode as BlockMode, DataCopyEnhancedParams as DataCopyEnhancedParams, DataCopyExtParams as DataCopyExtParams, DataCopyPadExtParams as DataCopyPadExtParams, DataCopyPadParams as DataCopyPadParams, DataCopyParams as DataCopyParams, DeqScale as DeqScale, Dn2NzParams as Dn2NzParams, Nd2NzParams as Nd2NzParams
from hcclsim._device.isa.copy.slices import Nz2NdParamsFull as Nz2NdParamsFull, SliceInfo as SliceInfo
from hcclsim._device.isa.cube.fixpipe_params import CO2Layout as CO2Layout, DataCopyCO12DstParams as DataCopyCO12DstParams, FixpipeConfig as FixpipeConfig, FixpipeParams as FixpipeParams, FixpipeParamsArch3510 as FixpipeParamsArch3510, FixpipeParamsV220 as FixpipeParamsV220, Nz2DnParams as Nz2DnParams, Nz2NdParams as Nz2NdParams, QuantMode_t as QuantMode_t, QuantParams as QuantParams
from hcclsim._device.isa.cube.params import FmatrixMode as FmatrixMode, HF32Mode as HF32Mode, HF32TransMode as HF32TransMode, InitConstValueParams as InitConstValueParams, IsResetLoad3dConfig as IsResetLoad3dConfig, LoadData2DMxParams as LoadData2DMxParams, LoadData2DParams as LoadData2DParams, LoadData2DParamsV2 as LoadData2DParamsV2, LoadData2dTransposeParams as LoadData2dTransposeParams, LoadData2dTransposeParamsV2 as LoadData2dTransposeParamsV2, LoadData3DParamsV2 as LoadData3DParamsV2, LoadData3DParamsV2Pro as LoadData3DParamsV2Pro, LoadDataRepeatParam as LoadDataRepeatParam, LoadDataRepeatParamWithStride as LoadDataRepeatParamWithStride, MmadParams as MmadParams
from hcclsim._device.isa.debugging.console import printf as printf
from hcclsim._device.isa.debugging.watchpoints import CheckLocalMemoryIAParam as CheckLocalMemoryIAParam
from hcclsim._device.isa.numerics.algorithms import DivAlgo as DivAlgo, ExpAlgo as ExpAlgo, LnAlgo as LnAlgo, Log10Algo as Log10Algo, Log2Algo as Log2Algo, LogAlgo as LogAlgo, ReciprocalAlgo as ReciprocalAlgo, RsqrtAlgo as RsqrtAlgo, SqrtAlgo as SqrtAlgo
from hcclsim._device.isa.register.rows.system import SpecialPurposeReg as SpecialPurposeReg
from hcclsim._device.isa.scalar.atomics import AtomicDtype as AtomicDtype, AtomicOp as AtomicOp
from hcclsim._device.isa.scalar.limits import NumericLimits as NumericLimits
from hcclsim._device.isa.shape_info import DataFormat as DataFormat, ShapeInfo as ShapeInfo, get_shape_size as get_shape_size
from hcclsim._device.isa.special_registers import OverrideStrategy as OverrideStrategy, SaturationMode as SaturationMode
from hcclsim._device.isa.sync.ascendc import Mutex as Mutex, TQueSync as TQueSync
from hcclsim._device.isa.sync.barriers import SyncAllConfig as SyncAllConfig
from hcclsim._device.isa.sync.group_barrier import GroupBarrier as GroupBarrier, PipeMode as PipeMode
from hcclsim._device.isa.tensor_lists import ListTensorDesc as ListTensorDesc, TensorDesc as TensorDesc
from hcclsim._device.isa.tensors import CacheMode as CacheMode, GlobalAddress as GlobalAddress, GlobalTensor as GlobalTensor, LocalTensor as LocalTensor
from hcclsim._device.isa.vector.block_transposing import TransDataTo5HDParams as TransDataTo5HDParams
from hcclsim._device.isa.vector.deq_scale import VdeqInfo as VdeqInfo
from hcclsim._device.isa.vector.gather_mask import GatherMaskMode as GatherMaskMode, GatherMaskParams as GatherMaskParams
from hcclsim._device.isa.vector.gather_scatter import GatherRepeatParams as GatherRepeatParams
from hcclsim._device.isa.vector.mask import MaskMode as MaskMode
from hcclsim._device.isa.vector.precision import DivConfig as DivConfig, ExpConfig as ExpConfig, LnConfig as LnConfig, ReciprocalConfig as ReciprocalConfig, RsqrtConfig as RsqrtConfig, SqrtConfig as SqrtConfig
from hcclsim._device.isa.vector.reduction_rows import ReduceType as ReduceType
from hcclsim._device.isa.vector.repeat_params import BinaryRepeatParams as BinaryRepeatParams, BrcbRepeatParams as BrcbRepeatParams, CopyRepeatParams as CopyRepeatParams, UnaryRepeatParams as UnaryRepeatParams
from hcclsim._device.isa.vector.scalar_operands import BinaryConfig as BinaryConfig
from hcclsim._device.isa.vector.sorting import MrgSort4Info as MrgSort4Info, MrgSortSrcList as MrgSortSrcList
from hcclsim._device.isa.vector.transposing import TransposeParamsExt as TransposeParamsExt, TransposeType as TransposeType
from hcclsim._device.library.high_level.elementwise.configs import AtanAlgo as AtanAlgo, AtanConfig as AtanConfig, BitwiseAndConfig as BitwiseAndConfig, BitwiseNotConfig as BitwiseNotConfig, BitwiseOrConfig as BitwiseOrConfig, BitwiseXorConfig as BitwiseXorConfig, ClampConfig as ClampConfig, CosAlgo as CosAlgo, CosConfig as CosConfig, ErfAlgo as ErfAlgo, ErfConfig as ErfConfig, FmaConfig as FmaConfig, FmodAlgo as FmodAlgo, FmodConfig as FmodConfig, IsInfConfig as IsInfConfig, IsNanConfig as IsNanConfig, LogicalAndConfig as LogicalAndConfig, LogicalAndsConfig as LogicalAndsConfig, LogicalNotConfig as LogicalNotConfig, LogicalOrConfig as LogicalOrConfig, LogicalOrsConfig as LogicalOrsConfig, LogicalXorConfig as LogicalXorConfig, PowerAlgo as PowerAlgo, PowerConfig as PowerConfig, RintConfig as RintConfig, SinAlgo as SinAlgo, SinConfig as SinConfig, SinCosConfig as SinCosConfig, TanhAlgo as TanhAlgo, TanhConfig as TanhConfig
from hcclsim._device.library.high_level.filtering import DropOutShapeInfo as DropOutShapeInfo, SelectWithBytesMaskShapeInfo as SelectWithBytesMaskShapeInfo
from hcclsim._device.library.high_level.norms.gradients import LayerNormGradShapeInfo as LayerNormGradShapeInfo
from hcclsim._device.library.high_level.norms.separate import LayerNormConfig as LayerNormConfig, LayerNormPara as LayerNormPara, NormalizeConfig as NormalizeConfig, NormalizePara as NormalizePara
from hcclsim._device.library.high_level.norms.tilings import BatchNormTiling as BatchNormTiling, DeepNormTiling as DeepNormTiling, GroupNormTiling as GroupNormTiling, LayerNormGradBetaTiling as LayerNormGradBetaTiling, LayerNormGradTiling as LayerNormGradTiling, LayerNormSeparateTiling as LayerNormSeparateTiling, LayerNormTiling as LayerNormTiling, RmsNormTiling as RmsNormTiling
from hcclsim._device.library.high_level.norms.welford import WelfordFinalizeConfig as WelfordFinalizeConfig, WelfordFinalizePara as WelfordFinalizePara, WelfordUpdateConfig as WelfordUpdateConfig, WelfordUpdateParam as WelfordUpdateParam
from hcclsim._device.library.high_level.quantisation.params import AntiQuantShapeInfo as AntiQuantShapeInfo, AntiQuantizeConfig as AntiQuantizeConfig, AntiQuantizeParams as AntiQuantizeParams, AntiQuantizePolicy as AntiQuantizePolicy, AscendAntiQuantConfig as AscendAntiQuantConfig, AscendAntiQuantParam as AscendAntiQuantParam, AscendAntiQuantPolicy as AscendAntiQuantPolicy, AscendDeQuantConfig as AscendDeQuantConfig, AscendDeQuantParam as AscendDeQuantParam, AscendDeQuantPolicy as AscendDeQuantPolicy, AscendQuantConfig as AscendQuantConfig, AscendQuantParam as AscendQuantParam, AscendQuantPolicy as AscendQuantPolicy, DeQuantMode as DeQuantMode, DequantParams as DequantParams, DequantizeConfig as DequantizeConfig, DequantizeParams as DequantizeParams, DequantizePolicy as DequantizePolicy, QuantizeConfig as QuantizeConfig, QuantizeParams as QuantizeParams, QuantizePolicy as QuantizePolicy
from hcclsim._device.library.high_level.reductions.by_pattern import ReducePattern as ReducePattern
from hcclsim._device.library.high_level.reductions.cumulative import CumSumAlgorithm as CumSumAlgorithm, CumSumConfig as CumSumConfig, CumSumInfo as CumSumInfo
from hcclsim._device.library.high_level.reductions.sums import MeanParams as MeanParams, SumParams as SumParams
from hcclsim._device.library.high_level.shapes.broadcast import BroadcastTiling as BroadcastTiling
from hcclsim._device.library.high_level.shapes.formats import TransDataConfig as TransDataConfig, TransDataParams as TransDataParams
from hcclsim._device.library.high_level.shapes.padding import PadParams as PadParams, UnPadParams as UnPadParams
from hcclsim._device.library.high_level.shapes.sequences import PhiloxRandomParams as PhiloxRandomParams
from hcclsim._device.library.high_level.shapes.tilings import ConfusionTransposeTiling as ConfusionTransposeTiling, PadTiling as PadTiling, UnPadTiling as UnPadTiling
from hcclsim._device.library.high_level.softmax.structs import LogSoftMaxTiling as LogSoftMaxTiling, SoftMaxParams as SoftMaxParams, SoftMaxShapeInfo as SoftMaxShapeInfo, SoftMaxTiling as SoftMaxTiling, SoftmaxConfig as SoftmaxConfig, SoftmaxMode as SoftmaxMode
from hcclsim._device.library.high_level.sorting import SortConfig as SortConfig, SortType as SortType
from hcclsim._device.library.high_level.topk import TopKInfo as TopKInfo
from hcclsim._device.library.high_level.topk_tiling import TopKAlgo as TopKAlgo, TopKConfig as TopKConfig, TopKMode as TopKMode, TopKOrder as TopKOrder, TopkTiling as TopkTiling
from hcclsim._device.library.matmul.types import MatmulConfig as MatmulConfig, MatmulType as MatmulType, get_ib_share_norm_config as get_ib_share_norm_config, get_mdl_config as get_mdl_config, get_normal_config as get_normal_config, get_special_mdl_config as get_special_mdl_config
from hcclsim.asc._hccl import Hccl as Hccl
from hcclsim.asc._kernel import ConstExpr as ConstExpr, jit as jit
from hcclsim.asc._matmul import Matmul as Matmul, register_matmul as register_matmul
CFG_COLUMN_MAJOR: FixpipeConfig
CFG_IBSHARE_NORM: MatmulConfig
CFG_MDL: MatmulConfig
CFG_NORM: MatmulConfig
CFG_NZ: FixpipeConfig
CFG_ROW_MAJOR: FixpipeConfig
DEFAULT_CFG: HcclServerConfig
FMOD_ITERATION_NUM_MAX: int
FixpipeParamsC310 = FixpipeParamsArch3510
HCCL_FAILED: int
HCCL_GROUP_ID_0: int
HCCL_MAX_HANDLE_ID: int
HCCL_MAX_RANK_NUM: int
HCCL_SUCCESS: int
INVALID_HANDLE_ID: int
IS_RESER_LOAD3D_DEFAULT_CONFIG: IsResetLoad3dConfig
LoadData2dParams = LoadData2DParams
MASK_PLACEHOLDER: int
MASK_PLACEHOLDER_LIST: tuple[int, ...]
MultiCopyConfig = NdDmaConfig
MultiCopyLoopInfo = NdDmaLoopInfo
MultiCopyParams = NdDmaParams
SOFTMAX_DEFAULT_CFG: SoftmaxConfig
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
def abs(dst: LocalTensor, src: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """Abs: dst = |a|, for each lane of the source a."""
@overload
def abs(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def bitwise_not(dst: LocalTensor, src: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """Not: dst = ~a, for each lane of the source a."""
@overload
def bitwise_not(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def relu(dst: LocalTensor, src: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """Relu: dst = max(a, 0), for each lane of the source a."""
@overload
def relu(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
def abs_sub(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """AbsSub: dst = |a - b|, for each lane of the sources a and b."""
def exp_sub(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """ExpSub: dst = e ** (a - b), in float32 even for halves."""
def fused_abs_sub(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """FusedAbsSub: the older name of AbsSub."""
def fused_exp_sub(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """FusedExpSub: dst = e ** (a - b), in float32 even for halves."""
def prelu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """Prelu: dst = a if a > 0 else a * b, for each lane of the sources a and b."""
@overload
def acos(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Acos: dst = arccos(x), for each element."""
@overload
def acos(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def acos(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def acos(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def acosh(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Acosh: dst = arcosh(x), for each element."""
@overload
def acosh(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def acosh(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def acosh(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def asin(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Asin: dst = arcsin(x), for each element."""
@overload
def asin(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def asin(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def asin(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def asinh(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Asinh: dst = arsinh(x), for each element."""
@overload
def asinh(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def asinh(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def asinh(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def atanh(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Atanh: dst = artanh(x), for each element."""
@overload
def atanh(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def atanh(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def atanh(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def cosh(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Cosh: dst = cosh(x), for each element."""
@overload
def cosh(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def cosh(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def cosh(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def erfc(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Erfc: dst = 1 - erf(x), for each element."""
@overload
def erfc(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def erfc(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def erfc(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def frac(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Frac: dst = x - Trunc(x), for each element."""
@overload
def frac(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def frac(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def frac(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def log2(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Log2: dst = log2(x), for each element."""
@overload
def log2(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def log2(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def log2(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def sigmoid(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Sigmoid: dst = 1 / (1 + e ** -x), for each element."""
@overload
def sigmoid(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def sigmoid(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def sigmoid(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def sign(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Sign: dst = -1, 0 or 1, as x is below, at or above 0, for each element."""
@overload
def sign(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def sign(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def sign(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def sinh(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Sinh: dst = sinh(x), for each element."""
@overload
def sinh(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def sinh(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def sinh(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def tan(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Tan: dst = tan(x), for each element."""
@overload
def tan(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def tan(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def tan(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def trunc(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Trunc: dst = x, rounded towards zero, for each element."""
@overload
def trunc(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def trunc(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def trunc(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def add(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """Add: dst = a + b, for each lane of the sources a and b."""
@overload
def add(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def add_deq_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """AddDeqRelu: dst = max((a + b) * scale, 0), from int32 to half."""
@overload
def add_deq_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def add_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """AddRelu: dst = max(a + b, 0), for each lane of the sources a and b."""
@overload
def add_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def add_relu_cast(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """AddReluCast: the sum or difference, converted. What is negative or NaN becomes 0."""
@overload
def add_relu_cast(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def bitwise_and(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """And: dst = a & b, for each lane of the sources a and b."""
@overload
def bitwise_and(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def bitwise_or(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """Or: dst = a | b, for each lane of the sources a and b."""
@overload
def bitwise_or(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def fused_mul_add(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """FusedMulAdd: dst = a * dst + b, for each lane of the sources a and b."""
@overload
def fused_mul_add(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def fused_mul_add_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """FusedMulAddRelu: the older name of MulAddRelu."""
@overload
def fused_mul_add_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def max(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """Max: dst = max(a, b), for each lane of the sources a and b."""
@overload
def max(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def min(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """Min: dst = min(a, b), for each lane of the sources a and b."""
@overload
def min(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def mul(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """Mul: dst = a * b, for each lane of the sources a and b."""
@overload
def mul(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def mul_add_dst(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """MulAddDst: dst = a * b + dst, for each lane of the sources a and b."""
@overload
def mul_add_dst(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def mul_add_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """MulAddRelu: dst = max(a * dst + b, 0), for each lane of the sources a and b."""
@overload
def mul_add_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def mul_cast(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """MulCast: dst = a * b, rounded in the sources' type and then converted."""
@overload
def mul_cast(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def sub(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """Sub: dst = a - b, for each lane of the sources a and b."""
@overload
def sub(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def sub_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """SubRelu: dst = max(a - b, 0), for each lane of the sources a and b."""
@overload
def sub_relu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def sub_relu_cast(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_set_mask: bool = True) -> None:
    """SubReluCast: the sum or difference, converted. What is negative or NaN becomes 0."""
@overload
def sub_relu_cast(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def adds(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, *, is_set_mask: bool = True) -> None:
    """Adds: dst = a + scalar, for each lane of the source a."""
@overload
def adds(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def adds(dst: LocalTensor, src0: LocalTensor, src1: float, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def adds(dst: LocalTensor, src0: LocalTensor, src1: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def adds(dst: LocalTensor, src0: float, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def adds(dst: LocalTensor, src0: float, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def adds(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def adds(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def ands(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, *, is_set_mask: bool = True) -> None:
    """Ands: dst = a & scalar, for each lane of the source a."""
@overload
def ands(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def ands(dst: LocalTensor, src0: LocalTensor, src1: float, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def ands(dst: LocalTensor, src0: LocalTensor, src1: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def ands(dst: LocalTensor, src0: float, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def ands(dst: LocalTensor, src0: float, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def ands(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def ands(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def divs(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, *, is_set_mask: bool = True) -> None:
    """Divs: dst = a / scalar, for each lane of the source a."""
@overload
def divs(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def divs(dst: LocalTensor, src0: LocalTensor, src1: float, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def divs(dst: LocalTensor, src0: LocalTensor, src1: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def divs(dst: LocalTensor, src0: float, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def divs(dst: LocalTensor, src0: float, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def divs(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def divs(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def maxs(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, *, is_set_mask: bool = True) -> None:
    """Maxs: dst = max(a, scalar), for each lane of the source a."""
@overload
def maxs(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def maxs(dst: LocalTensor, src0: LocalTensor, src1: float, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def maxs(dst: LocalTensor, src0: LocalTensor, src1: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def maxs(dst: LocalTensor, src0: float, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def maxs(dst: LocalTensor, src0: float, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def maxs(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def maxs(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def mins(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, *, is_set_mask: bool = True) -> None:
    """Mins: dst = min(a, scalar), for each lane of the source a."""
@overload
def mins(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def mins(dst: LocalTensor, src0: LocalTensor, src1: float, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def mins(dst: LocalTensor, src0: LocalTensor, src1: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def mins(dst: LocalTensor, src0: float, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def mins(dst: LocalTensor, src0: float, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def mins(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def mins(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def muls(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, *, is_set_mask: bool = True) -> None:
    """Muls: dst = a * scalar, for each lane of the source a."""
@overload
def muls(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def muls(dst: LocalTensor, src0: LocalTensor, src1: float, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def muls(dst: LocalTensor, src0: LocalTensor, src1: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def muls(dst: LocalTensor, src0: float, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def muls(dst: LocalTensor, src0: float, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def muls(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def muls(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def ors(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, *, is_set_mask: bool = True) -> None:
    """Ors: dst = a | scalar, for each lane of the source a."""
@overload
def ors(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def ors(dst: LocalTensor, src0: LocalTensor, src1: float, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def ors(dst: LocalTensor, src0: LocalTensor, src1: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def ors(dst: LocalTensor, src0: float, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def ors(dst: LocalTensor, src0: float, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def ors(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def ors(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def subs(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, *, is_set_mask: bool = True) -> None:
    """Subs: dst = a - scalar, for each lane of the source a."""
@overload
def subs(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def subs(dst: LocalTensor, src0: LocalTensor, src1: float, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def subs(dst: LocalTensor, src0: LocalTensor, src1: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def subs(dst: LocalTensor, src0: float, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def subs(dst: LocalTensor, src0: float, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def subs(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def subs(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
def adjust_softmax_res(softmax_res: LocalTensor, max: LocalTensor, from_bits: int, to: float, shape_info: SoftMaxShapeInfo, *, is_data_format_nz: bool = False, step_size_mode: int = 0) -> bool:
    """AdjustSoftMaxRes: fills with `to` each row whose maximum has `from_bits`, and says if there was one."""
def alloc_mutex_id() -> int:
    """AllocMutexID: a free id, reserved until `release_mutex_id`."""
def get_arch_version() -> int:
    """GetArchVersion: the core's generation, as the compiler names it: 0x220, or 0x310 on the 950 (inferred)."""
def get_block_idx() -> int:
    """GetBlockIdx: this core's index. The two vector cores of block b in a 1:2 kernel are 2b and 2b + 1."""
def get_block_num() -> int:
    """GetBlockNum: the blocks launched, also on the vector cores of a 1:2 kernel."""
def get_icache_preload_status() -> int:
    """GetICachePreloadStatus: always 0, which says that the preload is done."""
def get_program_counter() -> int:
    """GetProgramCounter: a number that tells call sites apart. It is not an address."""
def get_runtime_ub_size() -> int:
    """GetRuntimeUBSize: the bytes of UB that a kernel without SIMT code has."""
def get_sub_block_idx() -> int:
    """GetSubBlockIdx: this core's place among those of its kind in its block."""
def get_sub_block_num() -> int:
    """GetSubBlockNum: the cores of this kind in one block: 2 on the vector cores of a 1:2 kernel, otherwise 1."""
def get_system_cycle() -> int:
    """GetSystemCycle: the scalar unit's predicted time, at 50 MHz, or 1 GHz on the 950."""
def get_task_ratio() -> int:
    """GetTaskRatio: the cores of this kind in one block: 2 on the vector cores of a 1:2 kernel, otherwise 1."""
def get_ub_size_in_bytes() -> int:
    """GetUBSizeInBytes: the bytes of UB that a kernel without SIMT code has."""
@overload
def anti_quantize(dst: LocalTensor, src: LocalTensor, scale: LocalTensor | float | None, offset: LocalTensor | float | None, params: AntiQuantizeParams, *, config: AntiQuantizeConfig, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """AntiQuantize: `scale * (src + offset)`. A scale that is a number has the type of `dst`."""
@overload
def anti_quantize(dst: LocalTensor, src: LocalTensor, scale: LocalTensor | float | None, offset: LocalTensor | float | None, shared_tmp_buffer: LocalTensor, params: AntiQuantizeParams, *, config: AntiQuantizeConfig) -> None: ...
def arange(dst: LocalTensor, first_value: float, diff_value: float, count: int) -> None:
    """Arange: `count` elements that start at `first_value`, and grow by `diff_value`."""
def arith_progression(dst: LocalTensor, first_value: float, diff_value: float, count: int) -> None:
    """ArithProgression: `count` elements that start at `first_value`, and grow by `diff_value`."""
@overload
def ascend_anti_quant(dst: LocalTensor, src: LocalTensor, offset: LocalTensor, scale: LocalTensor, k: int, shape_info: AntiQuantShapeInfo = ..., *, is_transpose: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """AscendAntiQuant: `scale * (src + offset)` for all of `src`, which is [k, n], or [n, k] if it is transposed."""
@overload
def ascend_anti_quant(dst: LocalTensor, src: LocalTensor, offset: LocalTensor, scale: LocalTensor, shared_tmp_buffer: LocalTensor, k: int, shape_info: AntiQuantShapeInfo = ..., *, is_transpose: bool = False) -> None: ...
@overload
def ascend_anti_quant(dst: LocalTensor, src: LocalTensor, scale: LocalTensor, k: int, shape_info: AntiQuantShapeInfo = ..., *, is_transpose: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_anti_quant(dst: LocalTensor, src: LocalTensor, scale: LocalTensor, shared_tmp_buffer: LocalTensor, k: int, shape_info: AntiQuantShapeInfo = ..., *, is_transpose: bool = False) -> None: ...
@overload
def ascend_anti_quant(dst: LocalTensor, src: LocalTensor, scale: float, k: int, shape_info: AntiQuantShapeInfo = ..., *, is_transpose: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_anti_quant(dst: LocalTensor, src: LocalTensor, scale: float, shared_tmp_buffer: LocalTensor, k: int, shape_info: AntiQuantShapeInfo = ..., *, is_transpose: bool = False) -> None: ...
@overload
def ascend_anti_quant(dst: LocalTensor, src: LocalTensor, offset: float, scale: float, k: int, shape_info: AntiQuantShapeInfo = ..., *, is_transpose: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_anti_quant(dst: LocalTensor, src: LocalTensor, offset: float, scale: float, shared_tmp_buffer: LocalTensor, k: int, shape_info: AntiQuantShapeInfo = ..., *, is_transpose: bool = False) -> None: ...
@overload
def ascend_anti_quant(dst: LocalTensor, src: LocalTensor, scale: LocalTensor, offset: LocalTensor | None, para: AscendAntiQuantParam, *, config: AscendAntiQuantConfig, policy: AscendAntiQuantPolicy, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_anti_quant(dst: LocalTensor, src: LocalTensor, scale: LocalTensor, offset: LocalTensor | None, shared_tmp_buffer: LocalTensor, para: AscendAntiQuantParam, *, config: AscendAntiQuantConfig, policy: AscendAntiQuantPolicy) -> None: ...
@overload
def ascend_dequant(dst: LocalTensor, src: LocalTensor, deq_scale: float, params: DequantParams, *, mode: DeQuantMode = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """AscendDequant: `src * deq_scale`, computed as floats. A tensor gives each column its scale."""
@overload
def ascend_dequant(dst: LocalTensor, src: LocalTensor, deq_scale: float, shared_tmp_buffer: LocalTensor, params: DequantParams, *, mode: DeQuantMode = ...) -> None: ...
@overload
def ascend_dequant(dst: LocalTensor, src: LocalTensor, deq_scale: LocalTensor, params: DequantParams, *, mode: DeQuantMode = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_dequant(dst: LocalTensor, src: LocalTensor, deq_scale: LocalTensor, shared_tmp_buffer: LocalTensor, params: DequantParams, *, mode: DeQuantMode = ...) -> None: ...
@overload
def ascend_dequant(dst: LocalTensor, src: LocalTensor, deq_scale: LocalTensor, *, mode: DeQuantMode = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_dequant(dst: LocalTensor, src: LocalTensor, deq_scale: LocalTensor, count: int, *, mode: DeQuantMode = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_dequant(dst: LocalTensor, src: LocalTensor, deq_scale: LocalTensor, shared_tmp_buffer: LocalTensor, *, mode: DeQuantMode = ...) -> None: ...
@overload
def ascend_dequant(dst: LocalTensor, src: LocalTensor, deq_scale: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, mode: DeQuantMode = ...) -> None: ...
@overload
def ascend_dequant(dst: LocalTensor, src: LocalTensor, scale: LocalTensor, offset: LocalTensor | None, para: AscendDeQuantParam, *, config: AscendDeQuantConfig, policy: AscendDeQuantPolicy, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_dequant(dst: LocalTensor, src: LocalTensor, scale: LocalTensor, offset: LocalTensor | None, shared_tmp_buffer: LocalTensor, para: AscendDeQuantParam, *, config: AscendDeQuantConfig, policy: AscendDeQuantPolicy) -> None: ...
def ascend_is_aic() -> bool:
    """ASCEND_IS_AIC: whether this is a cube core."""
def ascend_is_aiv() -> bool:
    """ASCEND_IS_AIV: whether this is a vector core."""
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, scale: float, offset: float, *, is_reuse_source: bool = False, config: AscendQuantConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """AscendQuant: `src * scale + offset`, computed as halves. Tensors give each column its scale and offset."""
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, scale: float, offset: float, count: int, *, is_reuse_source: bool = False, config: AscendQuantConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, scale: float, offset: float, *, is_reuse_source: bool = False, config: AscendQuantConfig = ...) -> None: ...
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, scale: float, offset: float, count: int, *, is_reuse_source: bool = False, config: AscendQuantConfig = ...) -> None: ...
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, scale: LocalTensor, offset: float, scale_count: int, count: int, *, is_reuse_source: bool = False, config: AscendQuantConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, scale: LocalTensor, offset: float, scale_count: int, count: int, *, is_reuse_source: bool = False, config: AscendQuantConfig = ...) -> None: ...
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, scale: LocalTensor, offset: LocalTensor, scale_count: int, offset_count: int, count: int, *, is_reuse_source: bool = False, config: AscendQuantConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, scale: LocalTensor, offset: LocalTensor, scale_count: int, offset_count: int, count: int, *, is_reuse_source: bool = False, config: AscendQuantConfig = ...) -> None: ...
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, scale: LocalTensor, offset: float, *, is_reuse_source: bool = False, config: AscendQuantConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, scale: LocalTensor, offset: float, *, is_reuse_source: bool = False, config: AscendQuantConfig = ...) -> None: ...
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, scale: LocalTensor, offset: LocalTensor, *, is_reuse_source: bool = False, config: AscendQuantConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, scale: LocalTensor, offset: LocalTensor, *, is_reuse_source: bool = False, config: AscendQuantConfig = ...) -> None: ...
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, scale: LocalTensor, offset: float, para: AscendQuantParam, *, is_reuse_source: bool = False, config: AscendQuantConfig = ..., policy: AscendQuantPolicy, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, scale: LocalTensor, offset: float, para: AscendQuantParam, *, is_reuse_source: bool = False, config: AscendQuantConfig = ..., policy: AscendQuantPolicy) -> None: ...
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, scale: LocalTensor, offset: LocalTensor | None, para: AscendQuantParam, *, is_reuse_source: bool = False, config: AscendQuantConfig = ..., policy: AscendQuantPolicy, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def ascend_quant(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, scale: LocalTensor, offset: LocalTensor | None, para: AscendQuantParam, *, is_reuse_source: bool = False, config: AscendQuantConfig = ..., policy: AscendQuantPolicy) -> None: ...
@overload
def atan(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, config: AtanConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Atan: dst = arctan(x), for each element."""
@overload
def atan(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, config: AtanConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def atan(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False, config: AtanConfig = ...) -> None: ...
@overload
def atan(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False, config: AtanConfig = ...) -> None: ...
def atomic_add(address: GlobalAddress | GlobalTensor, value: float) -> Any:
    """AtomicAdd: combine `value` with a word of GM, in one step, and give what the word held."""
def atomic_exch(address: GlobalAddress | GlobalTensor, value: float) -> Any:
    """AtomicExch: combine `value` with a word of GM, in one step, and give what the word held."""
def atomic_max(address: GlobalAddress | GlobalTensor, value: float) -> Any:
    """AtomicMax: combine `value` with a word of GM, in one step, and give what the word held."""
def atomic_min(address: GlobalAddress | GlobalTensor, value: float) -> Any:
    """AtomicMin: combine `value` with a word of GM, in one step, and give what the word held."""
def atomic_cas(address: GlobalAddress | GlobalTensor, value1: float, value2: float) -> Any:
    """AtomicCas: store `value2` if a word of GM holds `value1`, in one step, and give what the word held."""
@overload
def axpy(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, *, is_set_mask: bool = True) -> None:
    """Axpy: dst = a * scalar + dst, for each lane of the source a. dst = x * scalar + dst, as floats if scratch is given, for each element."""
@overload
def axpy(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def axpy(dst: LocalTensor, src: LocalTensor, scalar: float, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def batch_norm(output: LocalTensor, output_mean: LocalTensor, output_variance: LocalTensor, input_x: LocalTensor, gamma: LocalTensor, beta: LocalTensor, epsilon: float, tiling: BatchNormTiling, *, is_reuse_source: bool = False, is_basic_block: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """BatchNorm: normalise each column of [B, S * H] over B. `gamma` and `beta` have an element for each B."""
@overload
def batch_norm(output: LocalTensor, output_mean: LocalTensor, output_variance: LocalTensor, input_x: LocalTensor, gamma: LocalTensor, beta: LocalTensor, shared_tmp_buffer: LocalTensor, epsilon: float, tiling: BatchNormTiling, *, is_reuse_source: bool = False, is_basic_block: bool = False) -> None: ...
def bilinear_interpolation(dst: LocalTensor, src0: LocalTensor, src0_offset: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], h_repeat: int, repeat_mode: bool, dst_blk_stride: int, v_r_offset: int, v_repeat: int, shared_tmp_buffer: LocalTensor) -> None:
    """BilinearInterpolation: each of `v_repeat` results is a sum of `h_repeat` repeats, each 8 blocks of `src0`. `src0_offset` has the byte offset of each block, and `src1` a weight for each repeat, or with `repeat_mode` for each block. The results start `v_r_offset` elements apart."""
def bitwise_xor(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: BitwiseXorConfig = ...) -> None:
    """BitwiseXor: dst = src0 ^ src1, for each element."""
def block_reduce_max(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int, *, is_set_mask: bool = True) -> None:
    """BlockReduceMax: one result for each 32-byte block. `dst_rep_stride` counts groups of eight results."""
def block_reduce_min(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int, *, is_set_mask: bool = True) -> None:
    """BlockReduceMin: one result for each 32-byte block. `dst_rep_stride` counts groups of eight results."""
def block_reduce_sum(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int, *, is_set_mask: bool = True) -> None:
    """BlockReduceSum: one result for each 32-byte block. `dst_rep_stride` counts groups of eight results."""
def brcb(dst: LocalTensor, src0: LocalTensor, repeat_times: int, repeat_params: BrcbRepeatParams) -> None:
    """Brcb: each repeat takes 8 elements, and fills a 32-byte block with each."""
@overload
def broad_cast(dst: LocalTensor, src: LocalTensor, dst_shape: Sequence[int], src_shape: Sequence[int], *, axis: int | None = None, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """BroadCast: repeat `src` along its axes of size 1. Without `axis`, the shapes say which that is."""
@overload
def broad_cast(dst: LocalTensor, src: LocalTensor, dst_shape: Sequence[int], src_shape: Sequence[int], shared_tmp_buffer: LocalTensor, *, axis: int | None = None, is_reuse_source: bool = False) -> None: ...
@overload
def broadcast(dst: LocalTensor, src: LocalTensor, dst_shape: Sequence[int], src_shape: Sequence[int], *, axis: int | None = None, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Broadcast: repeat `src` along its axes of size 1. Without `axis`, the shapes say which that is."""
@overload
def broadcast(dst: LocalTensor, src: LocalTensor, dst_shape: Sequence[int], src_shape: Sequence[int], shared_tmp_buffer: LocalTensor, *, axis: int | None = None, is_reuse_source: bool = False) -> None: ...
@overload
def broadcast(dst: LocalTensor, src: LocalTensor, dst_shape: Sequence[int], src_shape: Sequence[int], tiling: BroadcastTiling, *, const_rank: int = -1) -> None: ...
@overload
def cast(dst: LocalTensor, src: LocalTensor, round_mode: RoundMode, count: int, *, is_set_mask: bool = True) -> None:
    """Cast: convert to the type of `dst`. What is out of its range saturates."""
@overload
def cast(dst: LocalTensor, src: LocalTensor, round_mode: RoundMode, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def cast_deq(dst: LocalTensor, src: LocalTensor, count: int, *, is_vec_deq: bool = True, half_block: bool = True) -> None:
    """CastDeq: scale int32 to half, or int16 to 8 bits. Each block of int16 fills half a block of dst: its second half, or without `half_block` its first. With `is_vec_deq`, each lane of a block has its own scale and offset."""
@overload
def cast_deq(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_vec_deq: bool = True, half_block: bool = True, is_set_mask: bool = True) -> None: ...
@overload
def cast_dequant(dst: LocalTensor, src: LocalTensor, count: int, *, is_vec_deq: bool = True, half_block: bool = True) -> None:
    """CastDequant: scale int32 to half, or int16 to 8 bits. Each block of int16 fills half a block of dst: its second half, or without `half_block` its first. With `is_vec_deq`, each lane of a block has its own scale and offset."""
@overload
def cast_dequant(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_vec_deq: bool = True, half_block: bool = True, is_set_mask: bool = True) -> None: ...
@overload
def ceil(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Ceil: dst = x, rounded up, for each element."""
@overload
def ceil(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def digamma(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Digamma: dst = the derivative of ln(Gamma(x)), for each element."""
@overload
def digamma(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def floor(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Floor: dst = x, rounded down, for each element."""
@overload
def floor(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def lgamma(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Lgamma: dst = ln(|Gamma(x)|), for each element."""
@overload
def lgamma(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def round(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Round: dst = x, rounded to the nearest integer with ties to even, for each element."""
@overload
def round(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
def check_local_memory_ia(check_params: CheckLocalMemoryIAParam) -> None:
    """CheckLocalMemoryIA: make chosen kinds of access to a range of UB a fault, or end that."""
def clamp(dst: LocalTensor, src: LocalTensor, min: LocalTensor | float, max: LocalTensor | float, count: int, *, config: ClampConfig = ...) -> None:
    """Clamp: dst = x, raised to min and then lowered to max, for each element."""
@overload
def clamp_max(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """ClampMax: dst = min(x, scalar), for each element."""
@overload
def clamp_max(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, scalar: float, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def clamp_min(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """ClampMin: dst = max(x, scalar), for each element."""
@overload
def clamp_min(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, scalar: float, count: int, *, is_reuse_source: bool = False) -> None: ...
def clear_spr(spr: SpecialPurposeReg) -> None:
    """ClearSpr: reset the count of squeezed bytes."""
@overload
def compare(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, cmp_mode: CMPMODE, count: int, *, is_set_mask: bool = True) -> None:
    """Compare: one bit for each element, lowest first. It takes whole groups of 256 bytes. Without a dst, it compares one repeat into the compare register."""
@overload
def compare(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, cmp_mode: CMPMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def compare(src0: LocalTensor, src1: LocalTensor, cmp_mode: CMPMODE, mask: int | Sequence[int], repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def compare_scalar(dst: LocalTensor, src0: LocalTensor, src1_scalar: float, cmp_mode: CMPMODE, count: int, *, is_set_mask: bool = True) -> None:
    """CompareScalar: as Compare, against one value. On the 950, that value may come first, or from a tensor."""
@overload
def compare_scalar(dst: LocalTensor, src0: LocalTensor, src1_scalar: float, cmp_mode: CMPMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def compare_scalar(dst: LocalTensor, src0: LocalTensor, src1: float, cmp_mode: CMPMODE, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def compare_scalar(dst: LocalTensor, src0: LocalTensor, src1: float, cmp_mode: CMPMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def compare_scalar(dst: LocalTensor, src0: float, src1: LocalTensor, cmp_mode: CMPMODE, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def compare_scalar(dst: LocalTensor, src0: float, src1: LocalTensor, cmp_mode: CMPMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def compare_scalar(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, cmp_mode: CMPMODE, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def compare_scalar(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, cmp_mode: CMPMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def compares(dst: LocalTensor, src0: LocalTensor, src1_scalar: float, cmp_mode: CMPMODE, count: int, *, is_set_mask: bool = True) -> None:
    """Compares: as Compare, against one value. On the 950, that value may come first, or from a tensor."""
@overload
def compares(dst: LocalTensor, src0: LocalTensor, src1_scalar: float, cmp_mode: CMPMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def compares(dst: LocalTensor, src0: LocalTensor, src1: float, cmp_mode: CMPMODE, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def compares(dst: LocalTensor, src0: LocalTensor, src1: float, cmp_mode: CMPMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def compares(dst: LocalTensor, src0: float, src1: LocalTensor, cmp_mode: CMPMODE, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def compares(dst: LocalTensor, src0: float, src1: LocalTensor, cmp_mode: CMPMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def compares(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, cmp_mode: CMPMODE, count: int, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def compares(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, cmp_mode: CMPMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
def concat(concat: LocalTensor | None, src: LocalTensor, tmp: LocalTensor | None, repeat_time: int) -> None:
    """Concat: scores need no preparing on these chips, so `concat` only becomes another name for src."""
@overload
def confusion_transpose(dst: LocalTensor, src: LocalTensor, transpose_type: TransposeType, tiling: ConfusionTransposeTiling, *, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """ConfusionTranspose: with a ConfusionTransposeTiling, reorder the axes of a tensor in ND or NZ."""
@overload
def confusion_transpose(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, transpose_type: TransposeType, tiling: ConfusionTransposeTiling) -> None: ...
@overload
def copy(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: CopyRepeatParams, *, is_set_mask: bool = True) -> None:
    """Copy: copy lanes within UB. In counter mode, the mask counts the elements of each repeat."""
@overload
def copy(dst: LocalTensor, src: LocalTensor, count: int, *, is_set_mask: bool = True) -> None: ...
@overload
def cos(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, config: CosConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Cos: dst = cos(x), for each element."""
@overload
def cos(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, config: CosConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def cos(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False, config: CosConfig = ...) -> None: ...
@overload
def cos(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False, config: CosConfig = ...) -> None: ...
def count_bits_cnt_same_as_sign_bit(value_in: int) -> int:
    """CountBitsCntSameAsSignBit: how many bits below the sign equal it, or -1 if they all do."""
def count_leading_zero(value_in: int) -> int:
    """CountLeadingZero: the zeros above the highest one, in 64 bits."""
def scalar_count_leading_zero(value_in: int) -> int:
    """ScalarCountLeadingZero: the zeros above the highest one, in 64 bits."""
@overload
def create_vec_index(dst: LocalTensor, first_value: float, count: int, *, is_set_mask: bool = True) -> None:
    """CreateVecIndex: number the lanes from `first_value`. A masked-off lane still uses up its number."""
@overload
def create_vec_index(dst: LocalTensor, first_value: float, mask: int | Sequence[int], repeat_times: int, dst_blk_stride: int = 1, dst_rep_stride: int = 8, *, is_set_mask: bool = True) -> None: ...
def cross_core_set_flag(flag_id: int, mode_id: int, pipe: PipeID) -> None:
    """CrossCoreSetFlag: report once `pipe` has done its earlier work."""
def cross_core_wait_flag(flag_id: int, mode_id: int = 0, pipe: PipeID = ...) -> None:
    """CrossCoreWaitFlag: wait for the reports. The 950 stalls only `pipe`; the A2 and A3, the whole core."""
@overload
def cum_sum(dst: LocalTensor, last_row: LocalTensor | None, src: LocalTensor, cum_sum_info: CumSumInfo, *, config: CumSumConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """CumSum: running sums, which are kept as floats. `last_row` gets a copy of the result's last row."""
@overload
def cum_sum(dst: LocalTensor, last_row: LocalTensor | None, src: LocalTensor, shared_tmp_buffer: LocalTensor, cum_sum_info: CumSumInfo, *, config: CumSumConfig = ...) -> None: ...
def data_cache_clean_and_invalid(dst: GlobalAddress | GlobalTensor | None, entire_type: CacheLine = ..., dcci_dst: DcciDst = ...) -> None:
    """DataCacheCleanAndInvalid: write back and drop the 64-byte line at `dst`, or every line."""
def data_cache_preload(src: GlobalTensor, cache_offset: int) -> None:
    """DataCachePreload: bring in the line that is `cache_offset` bytes on, which may then grow stale."""
@overload
def data_copy(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, count: int) -> None:
    """DataCopy: `count` elements, rounded down to 32 bytes. With params, it moves the bursts or the matrices that they describe. With Dn2NzParams, column-major matrices from GM to NZ in L1. DataCopyEnhancedParams are accepted and ignored, as on all the modelled chips. With DataCopyCO12DstParams, it is a Fixpipe whose other settings are made beforehand. With NdDmaParams, it fetches up to five axes with any strides, and pads each. With a SliceInfo for each axis, it moves a slice between GM and UB. With Nz2NdParamsFull, it joins strips of 16 columns in UB into rows in GM."""
@overload
def data_copy(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, repeat_params: DataCopyParams) -> None: ...
@overload
def data_copy(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, repeat_params: Nd2NzParams) -> None: ...
@overload
def data_copy(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, intri_params: Dn2NzParams) -> None: ...
@overload
def data_copy(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, intri_params: DataCopyParams, enhanced_params: DataCopyEnhancedParams) -> None: ...
@overload
def data_copy(dst: LocalTensor | GlobalTensor, src: LocalTensor, intri_params: DataCopyCO12DstParams) -> None: ...
@overload
def data_copy(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, params: NdDmaParams, *, config: NdDmaConfig | None = None) -> None: ...
@overload
def data_copy(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, dst_slice_info: Sequence[SliceInfo], src_slice_info: Sequence[SliceInfo], dim_value: int = 1) -> None: ...
@overload
def data_copy(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, repeat_params: Nz2NdParamsFull) -> None: ...
@overload
def data_copy_l1_to_ub(dst: LocalTensor, src: LocalTensor, count: int, sub_block_id: int = 0) -> None:
    """DataCopyL1ToUB: from a cube core's L1 to the UB of one of its vector cores. With params, it moves bursts as DataCopy does."""
@overload
def data_copy_l1_to_ub(dst: LocalTensor, src: LocalTensor, repeat_params: DataCopyParams, sub_block_id: int = 0) -> None: ...
@overload
def data_copy_pad(dst: LocalTensor | GlobalTensor, src: LocalTensor | GlobalTensor, data_copy_params: DataCopyExtParams, pad_params: DataCopyPadExtParams, mode: PaddingMode = ...) -> None:
    """DataCopyPad: bursts of any length between GM and UB, or to L1. In local memory each burst takes whole 32-byte blocks, unless the mode is Compact (950 only). From UB to TSCM, `pad_params` is a Nd2NzParams."""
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
@overload
def de_interleave(dst0: LocalTensor, dst1: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """DeInterleave: the even elements of the sources go to dst0, and the odd ones to dst1."""
@overload
def de_interleave(dst0: LocalTensor, dst1: LocalTensor, src: LocalTensor, src_count: int) -> None: ...
@overload
def deep_norm(dst: LocalTensor, mean: LocalTensor, rstd: LocalTensor, src: LocalTensor, gx: LocalTensor, beta: LocalTensor, gamma: LocalTensor, alpha: float, epsilon: float, tiling: DeepNormTiling, *, is_reuse_src: bool = False, is_basic_block: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """DeepNorm: LayerNorm of `alpha * src + gx`. Despite its name, `rstd` gets the variance."""
@overload
def deep_norm(dst: LocalTensor, mean: LocalTensor, rstd: LocalTensor, src: LocalTensor, gx: LocalTensor, beta: LocalTensor, gamma: LocalTensor, shared_tmp_buffer: LocalTensor, alpha: float, epsilon: float, tiling: DeepNormTiling, *, is_reuse_src: bool = False, is_basic_block: bool = False) -> None: ...
@overload
def dequantize(dst: LocalTensor, src: LocalTensor, scale: LocalTensor | float | None, offset: LocalTensor | float | None, params: DequantizeParams, *, config: DequantizeConfig, scale_type: DataType = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Dequantize: `src * scale`, computed as floats. The offset is reserved."""
@overload
def dequantize(dst: LocalTensor, src: LocalTensor, scale: LocalTensor | float | None, offset: LocalTensor | float | None, shared_tmp_buffer: LocalTensor, params: DequantizeParams, *, config: DequantizeConfig, scale_type: DataType = ...) -> None: ...
def disable_dma_atomic() -> None:
    """DisableDmaAtomic: copies overwrite again."""
def init_soc_state() -> None:
    """InitSocState: turn every lane of the vector mask on, and atomic copies off. The 950 also resets its control register, but for bit 48, and makes the scale of casts 1."""
def nd_dma_dci() -> None:
    """NdDmaDci: empty the cache of multi-dimensional copies, so that the next one sees later writes."""
def reset_mask() -> None:
    """ResetMask: turn every bit of the mask on. The mode stays as it is."""
def set_atomic_none() -> None:
    """SetAtomicNone: copies overwrite again."""
def set_mask_count() -> None:
    """SetMaskCount: from now on, the mask is a count of elements, and calls ignore their number of repeats."""
def set_mask_norm() -> None:
    """SetMaskNorm: from now on, the mask has a bit for each lane of a repeat."""
def set_mm_column_major() -> None:
    """SetMMColumnMajor: the order in which Mmad finishes its fractals, which changes no result."""
def set_mm_row_major() -> None:
    """SetMMRowMajor: the order in which Mmad finishes its fractals, which changes no result."""
def trap() -> None:
    """Trap: end the launch with a fault."""
@overload
def div(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: DivConfig = ...) -> None:
    """Div: dst = a / b, for each lane of the sources a and b."""
@overload
def div(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, config: DivConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def drop_out(dst: LocalTensor, src: LocalTensor, mask: LocalTensor, keep_prob: float, info: DropOutShapeInfo, *, is_init_bit_mode: bool = False, drop_out_mode: int = 0, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """DropOut: `src` divided by `keep_prob` where the mask has a 1, as a byte or a bit, and else 0."""
@overload
def drop_out(dst: LocalTensor, src: LocalTensor, mask: LocalTensor, shared_tmp_buffer: LocalTensor, keep_prob: float, info: DropOutShapeInfo, *, is_init_bit_mode: bool = False, drop_out_mode: int = 0) -> None: ...
def dump_acc_chk_point(tensor: LocalTensor | GlobalTensor, index: int, count_off: int, dump_size: int) -> None:
    """DumpAccChkPoint: as DumpTensor, from the element `count_off`."""
@overload
def dump_tensor(tensor: LocalTensor | GlobalTensor, desc: int, dump_size: int) -> None:
    """DumpTensor: drain the core's pipes, and print `dump_size` elements under the label `desc`. With a shape, they are printed in rows."""
@overload
def dump_tensor(tensor: LocalTensor | GlobalTensor, desc: int, dump_size: int, shape_info: ShapeInfo) -> None: ...
@overload
def duplicate(dst: LocalTensor, scalar: float, count: int, *, is_set_mask: bool = True) -> None:
    """Duplicate: fill the lanes with `scalar`. On the 950, the first element of `src` can stand for the scalar."""
@overload
def duplicate(dst: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, dst_block_stride: int = 1, dst_repeat_stride: int = 8, *, is_set_mask: bool = True) -> None: ...
@overload
def duplicate(dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
@overload
def erf(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, config: ErfConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Erf: dst = erf(x), for each element."""
@overload
def erf(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, config: ErfConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def erf(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False, config: ErfConfig = ...) -> None: ...
@overload
def erf(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False, config: ErfConfig = ...) -> None: ...
@overload
def exp(dst: LocalTensor, src: LocalTensor, count: int, *, config: ExpConfig = ...) -> None:
    """Exp: dst = e ** a, for each lane of the source a. dst = e ** x, by a Taylor series if taylor_expand_level is given, for each element."""
@overload
def exp(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: ExpConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def exp(dst: LocalTensor, src: LocalTensor, count: int, *, taylor_expand_level: int, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def exp(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, taylor_expand_level: int, is_reuse_source: bool = False) -> None: ...
def extract(dst_value: LocalTensor, dst_index: LocalTensor, sorted: LocalTensor, repeat_time: int) -> None:
    """Extract: each repeat splits 32 pairs into their scores and their indexes."""
@overload
def faster_gelu(dst: LocalTensor, src: LocalTensor, count: int, *, high_precision: bool = False, high_performance: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """FasterGelu: dst = x / (1 + e ** (-1.702 * x)), for each element."""
@overload
def faster_gelu(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, high_precision: bool = False, high_performance: bool = False) -> None: ...
@overload
def faster_gelu_v2(dst: LocalTensor, src: LocalTensor, count: int, *, high_precision: bool = False, high_performance: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """FasterGeluV2: dst = GELU(x), in a quadratic approximation, for each element."""
@overload
def faster_gelu_v2(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, high_precision: bool = False, high_performance: bool = False) -> None: ...
@overload
def gelu(dst: LocalTensor, src: LocalTensor, count: int, *, high_precision: bool = False, high_performance: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Gelu: dst = GELU(x), in its tanh approximation, for each element."""
@overload
def gelu(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, high_precision: bool = False, high_performance: bool = False) -> None: ...
@overload
def fill(dst: LocalTensor, init_const_value_params: InitConstValueParams) -> None:
    """Fill: with InitConstValueParams, it sets blocks of L1, L0A or L0B to one value. On GM, set `size` elements. Until PIPE_MTE3 is done, it uses the TPipe's spare UB."""
@overload
def fill(gm_workspace_addr: GlobalTensor, size: int, value: float) -> None: ...
@overload
def fixpipe(dst: LocalTensor | GlobalTensor, src: LocalTensor, intri_params: FixpipeParamsV220, config: FixpipeConfig = ...) -> None:
    """Fixpipe: sums from L0C to GM, L1 or the 950's UB, converted and laid out as `config` says. `cbuf_workspace`, in L1, has a quant word for each column."""
@overload
def fixpipe(dst: LocalTensor | GlobalTensor, src: LocalTensor, cbuf_workspace: LocalTensor, intri_params: FixpipeParamsV220, config: FixpipeConfig = ...) -> None: ...
@overload
def fixpipe(dst: LocalTensor | GlobalTensor, src: LocalTensor, intri_params: FixpipeParamsArch3510, config: FixpipeConfig = ...) -> None: ...
@overload
def fixpipe(dst: LocalTensor | GlobalTensor, src: LocalTensor, cbuf_workspace: LocalTensor, intri_params: FixpipeParamsArch3510, config: FixpipeConfig = ...) -> None: ...
@overload
def fixpipe(dst: LocalTensor | GlobalTensor, src: LocalTensor, intri_params: FixpipeParams, config: FixpipeConfig = ...) -> None: ...
@overload
def fixpipe(dst: LocalTensor | GlobalTensor, src: LocalTensor, cbuf_workspace: LocalTensor, intri_params: FixpipeParams, config: FixpipeConfig = ...) -> None: ...
@overload
def fma(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, src2: LocalTensor, count: int, *, config: FmaConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Fma: dst = src0 * src1 + src2, rounded once, for each element."""
@overload
def fma(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, src2: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, config: FmaConfig = ...) -> None: ...
@overload
def fmod(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, *, is_reuse_source: bool = False, config: FmodConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Fmod: dst = src0 - Trunc(src0 / src1) * src1, for each element."""
@overload
def fmod(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_reuse_source: bool = False, config: FmodConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def fmod(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False, config: FmodConfig = ...) -> None: ...
@overload
def fmod(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False, config: FmodConfig = ...) -> None: ...
@overload
def fused_muls_cast(dst: LocalTensor, src0: LocalTensor, src1: float, count: int, *, config: BinaryConfig = ...) -> None:
    """FusedMulsCast: multiply floats by a scalar, and convert to half as CAST_ROUND does."""
@overload
def fused_muls_cast(dst: LocalTensor, src0: float, src1: LocalTensor, count: int, *, config: BinaryConfig = ...) -> None: ...
@overload
def fused_muls_cast(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: BinaryConfig = ...) -> None: ...
@overload
def muls_cast(dst: LocalTensor, src0: LocalTensor, src1: float, count: int, *, config: BinaryConfig = ...) -> None:
    """MulsCast: multiply floats by a scalar, and convert to half as CAST_ROUND does."""
@overload
def muls_cast(dst: LocalTensor, src0: float, src1: LocalTensor, count: int, *, config: BinaryConfig = ...) -> None: ...
@overload
def muls_cast(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: BinaryConfig = ...) -> None: ...
@overload
def gather(dst: LocalTensor, src: LocalTensor, src_offset: LocalTensor, src_base_addr: int, count: int) -> None:
    """Gather: element i comes from `src_base_addr + src_offset[i]` bytes after the start of src."""
@overload
def gather(dst: LocalTensor, src: LocalTensor, src_offset: LocalTensor, src_base_addr: int, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int) -> None: ...
@overload
def gather_mask(dst: LocalTensor, src0: LocalTensor, src1_pattern: int, reduce_mode: bool, mask: int, params: GatherMaskParams, *, mode: GatherMaskMode = ...) -> int:
    """GatherMask: pack the elements whose bit in the pattern is 1. It returns rsvdCnt, their number. The pattern is a tensor of bits, or 1 to 7. With `reduce_mode`, a repeat has `mask` elements."""
@overload
def gather_mask(dst: LocalTensor, src0: LocalTensor, src1_pattern: LocalTensor, reduce_mode: bool, mask: int, params: GatherMaskParams, *, mode: GatherMaskMode = ...) -> int: ...
def gatherb(dst: LocalTensor, src: LocalTensor, offset: LocalTensor, repeat_time: int, repeat_params: GatherRepeatParams) -> None:
    """Gatherb: each repeat fetches eight 32-byte blocks, block i from `offset[i]` bytes after src."""
@overload
def geglu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """GeGLU: dst = src0 * Gelu(src1), for each element."""
@overload
def geglu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def geglu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def geglu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def hypot(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Hypot: dst = sqrt(src0 ** 2 + src1 ** 2), for each element."""
@overload
def hypot(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def hypot(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def hypot(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def xor(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Xor: dst = src0 ^ src1, for each element."""
@overload
def xor(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def xor(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def xor(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
def get_acc_val(dtype: DataType) -> float:
    """GetAccVal: the result of the last ReduceSum that was given a count."""
def get_reduce_repeat_sum_spr(dtype: DataType) -> float:
    """GetReduceRepeatSumSpr: the result of the last ReduceSum that was given a count."""
def get_bit_count(value_in: int, count_value: int) -> int:
    """GetBitCount: how many of the 64 bits equal `count_value`."""
def get_sff_value(value_in: int, count_value: int) -> int:
    """GetSFFValue: the index of the lowest bit that equals `count_value`, or -1."""
def scalar_get_count_of_value(value_in: int, count_value: int) -> int:
    """ScalarGetCountOfValue: how many of the 64 bits equal `count_value`."""
def scalar_get_sff_value(value_in: int, count_value: int) -> int:
    """ScalarGetSFFValue: the index of the lowest bit that equals `count_value`, or -1."""
def get_broadcast_tiling_info(rank: int, dst_shape: Sequence[int], src_shape: Sequence[int], src_inner_pad: bool, tiling: BroadcastTiling) -> None:
    """GetBroadcastTilingInfo: fill `tiling` for a Broadcast of up to nine axes."""
def get_cmp_mask(dst: LocalTensor) -> None:
    """GetCmpMask: store the 16 bytes of the compare register."""
def get_ctrl_spr(start_bit: int, end_bit: int) -> int:
    """GetCtrlSpr: bits of the control register."""
def get_hccl_context(index: int = 0) -> GlobalAddress:
    """GetHcclContext: the context of the launch's first or second group, or else None."""
def get_mrg_sort_result(sorted_num: list[int]) -> None:
    """GetMrgSortResult: fill a list with how many pairs the last MrgSort took from each queue before it stopped."""
def get_reduce_max_min_count(dtype: DataType) -> Any:
    """GetReduceMaxMinCount: the extreme of all repeats of the last WholeReduceMax or WholeReduceMin, and its index. After ReduceMax or ReduceMin, only the value has a meaning."""
def get_reduce_repeat_max_min_spr(dtype: DataType) -> Any:
    """GetReduceRepeatMaxMinSpr: the extreme of all repeats of the last WholeReduceMax or WholeReduceMin, and its index. After ReduceMax or ReduceMin, only the value has a meaning."""
def get_saturation_flag(mode: SaturationMode) -> bool:
    """GetSaturationFlag: whether results saturate."""
def get_saturation_strategy() -> OverrideStrategy:
    """GetSaturationStrategy: whether each conversion or the control register decides on saturation."""
def get_sort_len(count: int, dtype: DataType) -> int:
    """GetSortLen: how many elements of `dtype` that many pairs of a score and an index take."""
def get_sort_offset(count: int, dtype: DataType) -> int:
    """GetSortOffset: how many elements of `dtype` that many pairs of a score and an index take."""
def get_spr(spr: SpecialPurposeReg) -> int:
    """GetSpr: the bytes that Reg::Squeeze has kept since the reset."""
def get_store_atomic_config() -> Any:
    """GetStoreAtomicConfig: the numbers of the type and the operator that SetStoreAtomicConfig was given."""
def get_sys_workspace() -> GlobalAddress:
    """GetSysWorkSpacePtr: the 16 MiB that the framework reserves for library calls."""
def get_tpipe_ptr() -> TPipe | None:
    """GetTPipePtr: this core's TPipe, if it has one."""
@overload
def group_norm(output: LocalTensor, output_mean: LocalTensor, output_variance: LocalTensor, input_x: LocalTensor, gamma: LocalTensor, beta: LocalTensor, epsilon: float, tiling: GroupNormTiling, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """GroupNorm: normalise each group of channels of [N, C, H * W], whose planes are padded to blocks."""
@overload
def group_norm(output: LocalTensor, output_mean: LocalTensor, output_variance: LocalTensor, input_x: LocalTensor, gamma: LocalTensor, beta: LocalTensor, shared_tmp_buffer: LocalTensor, epsilon: float, tiling: GroupNormTiling, *, is_reuse_source: bool = False) -> None: ...
def ib_set(gm_workspace: GlobalTensor, ub_workspace: LocalTensor, block_idx: int, event_id: int, is_aiv_only: bool = True) -> None:
    """IBSet: IBSet raises a flag once it is down, and IBWait lowers it once it is up. Both drain the core's pipes first. `block_idx` and `event_id` together name the flag."""
def ib_wait(gm_workspace: GlobalTensor, ub_workspace: LocalTensor, block_idx: int, event_id: int, is_aiv_only: bool = True) -> None:
    """IBWait: IBSet raises a flag once it is down, and IBWait lowers it once it is up. Both drain the core's pipes first. `block_idx` and `event_id` together name the flag."""
def icache_preload(pre_fetch_len: int) -> None:
    """ICachePreLoad: fetch so many times 2 KiB of instructions. Fetching them takes no time here."""
def init_const_value(dst: LocalTensor, init_const_value_params: InitConstValueParams) -> None:
    """InitConstValue: with InitConstValueParams, it sets blocks of L1, L0A or L0B to one value."""
def init_determine_compute_workspace(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    """InitDetermineComputeWorkspace: prepare for WaitPreBlock and NotifyNextBlock. The workspaces need not be zeroed."""
def notify_next_block(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    """NotifyNextBlock: end this core's turn, once its pipes are drained."""
def wait_pre_block(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    """WaitPreBlock: wait for the core before this one to notify. Core 0 follows the last core's previous turn."""
def init_global_memory(gm_workspace_addr: GlobalTensor, size: int, value: float) -> None:
    """InitGlobalMemory: on GM, set `size` elements. Until PIPE_MTE3 is done, it uses the TPipe's spare UB."""
def init_output(gm_workspace_addr: GlobalTensor, size: int, value: float = 0) -> None:
    """InitOutput: as Fill on GM, through less of UB. Later copies out may overtake it."""
def interleave(dst0: LocalTensor, dst1: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """Interleave: elements of src0 and src1 by turns. The first `count` go to dst0, and the rest to dst1."""
def mull(dst0: LocalTensor, dst1: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None:
    """Mull: the 64-bit products: their low words go to `dst0`, and their high words to `dst1`."""
def is_finite(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """IsFinite: dst = whether x is neither infinite nor NaN, for each element."""
def neg(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """Neg: dst = -a, for each lane of the source a."""
@overload
def is_inf(dst: LocalTensor, src: LocalTensor, count: int, *, config: IsInfConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """IsInf: dst = whether x is infinite, for each element."""
@overload
def is_inf(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, config: IsInfConfig = ...) -> None: ...
@overload
def is_nan(dst: LocalTensor, src: LocalTensor, count: int, *, config: IsNanConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """IsNan: dst = whether x is NaN, for each element."""
@overload
def is_nan(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, config: IsNanConfig = ...) -> None: ...
@overload
def layer_norm(output: LocalTensor, output_mean: LocalTensor, output_variance: LocalTensor, input_x: LocalTensor, gamma: LocalTensor, beta: LocalTensor, epsilon: float, tiling: LayerNormTiling, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """LayerNorm: give each row a mean of 0 and a variance of 1, and then apply `gamma` and `beta`. With a LayerNormPara, it gives one over the standard deviation, not the variance."""
@overload
def layer_norm(output: LocalTensor, output_mean: LocalTensor, output_variance: LocalTensor, input_x: LocalTensor, gamma: LocalTensor, beta: LocalTensor, shared_tmp_buffer: LocalTensor, epsilon: float, tiling: LayerNormTiling, *, is_reuse_source: bool = False) -> None: ...
@overload
def layer_norm(output: LocalTensor, output_mean: LocalTensor, output_rstd: LocalTensor, input_x: LocalTensor, gamma: LocalTensor | None, beta: LocalTensor | None, epsilon: float, para: LayerNormPara, tiling: LayerNormSeparateTiling, *, is_reuse_source: bool = False, config: LayerNormConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def layer_norm(output: LocalTensor, output_mean: LocalTensor, output_rstd: LocalTensor, input_x: LocalTensor, gamma: LocalTensor | None, beta: LocalTensor | None, epsilon: float, shared_tmp_buffer: LocalTensor, para: LayerNormPara, tiling: LayerNormSeparateTiling, *, is_reuse_source: bool = False, config: LayerNormConfig = ...) -> None: ...
@overload
def layer_norm_grad(output_pd_x: LocalTensor, res_for_gamma: LocalTensor, input_dy: LocalTensor, input_x: LocalTensor, input_variance: LocalTensor, input_mean: LocalTensor, input_gamma: LocalTensor, epsilon: float, tiling: LayerNormGradTiling, shape_info: LayerNormGradShapeInfo = ..., *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """LayerNormGrad: the gradient of LayerNorm's input, and the normalised input that LayerNormGradBeta takes."""
@overload
def layer_norm_grad(output_pd_x: LocalTensor, res_for_gamma: LocalTensor, input_dy: LocalTensor, input_x: LocalTensor, input_variance: LocalTensor, input_mean: LocalTensor, input_gamma: LocalTensor, shared_tmp_buffer: LocalTensor, epsilon: float, tiling: LayerNormGradTiling, shape_info: LayerNormGradShapeInfo = ..., *, is_reuse_source: bool = False) -> None: ...
@overload
def layer_norm_grad_beta(output_pd_gamma: LocalTensor, output_pd_beta: LocalTensor, res_for_gamma: LocalTensor, input_dy: LocalTensor, tiling: LayerNormGradBetaTiling, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """LayerNormGradBeta: the gradients of gamma and beta: the sums of `dy * res_for_gamma` and of `dy` over rows."""
@overload
def layer_norm_grad_beta(output_pd_gamma: LocalTensor, output_pd_beta: LocalTensor, res_for_gamma: LocalTensor, input_dy: LocalTensor, shared_tmp_buffer: LocalTensor, tiling: LayerNormGradBetaTiling, *, is_reuse_source: bool = False) -> None: ...
@overload
def leaky_relu(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, *, is_set_mask: bool = True) -> None:
    """LeakyRelu: dst = a if a > 0 else a * scalar, for each lane of the source a."""
@overload
def leaky_relu(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def ln(dst: LocalTensor, src: LocalTensor, count: int, *, config: LnConfig = ...) -> None:
    """Ln: dst = ln(a), for each lane of the source a."""
@overload
def ln(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: LnConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def load_data(dst: LocalTensor, src: LocalTensor, load_data_params: LoadData3DParamsV2, default_config: IsResetLoad3dConfig = ...) -> None:
    """LoadData: with LoadData3DParamsV2, a block of an unfolded feature map. L0B gets it transposed. With LoadData3DParamsV2Pro, the map is the one that SetFmatrix described. With LoadData2DParams, fractals from L1 or GM. Those of 16 bits can each be transposed. With LoadData2DParamsV2, a block of an NZ matrix, which can be transposed as a whole. With `src_mx`, it also loads the scales for MmadMx."""
@overload
def load_data(dst: LocalTensor, src: LocalTensor, load_data_params: LoadData3DParamsV2Pro) -> None: ...
@overload
def load_data(dst: LocalTensor, src: LocalTensor | GlobalTensor, load_data_params: LoadData2DParams) -> None: ...
@overload
def load_data(dst: LocalTensor, src: LocalTensor | GlobalTensor, load_data_params: LoadData2DParamsV2) -> None: ...
@overload
def load_data(dst: LocalTensor, src: LocalTensor, src_mx: LocalTensor, load_data_params: LoadData2DParamsV2, load_mx_data_params: LoadData2DMxParams) -> None: ...
def load_data_with_sparse(dst: LocalTensor, src: LocalTensor, idx: LocalTensor, load_data_param: LoadData2DParams) -> None:
    """LoadDataWithSparse: consecutive fractals of a compressed B, and their indices, for MmadWithSparse."""
def load_data_with_stride(dst: LocalTensor, src: LocalTensor, load_data_params: LoadData3DParamsV2, default_config: IsResetLoad3dConfig = ...) -> None:
    """LoadDataWithStride: with LoadData3DParamsV2, a block of an unfolded feature map. L0B gets it transposed."""
@overload
def load_data_with_transpose(dst: LocalTensor, src: LocalTensor, load_data_params: LoadData2dTransposeParams) -> None:
    """LoadDataWithTranspose: squares of one, two or four fractals from L1 to L0A or L0B, each transposed."""
@overload
def load_data_with_transpose(dst: LocalTensor, src: LocalTensor, load_data_params: LoadData2dTransposeParamsV2) -> None: ...
@overload
def log(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False) -> None:
    """Log: dst = ln(x), for each element."""
@overload
def log(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def log10(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False) -> None:
    """Log10: dst = log10(x), for each element."""
@overload
def log10(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def log_softmax(dst: LocalTensor, sum: LocalTensor, max: LocalTensor, src: LocalTensor, tiling: LogSoftMaxTiling, shape_info: SoftMaxShapeInfo = ..., *, is_reuse_source: bool = False, is_data_format_nz: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """LogSoftMax: the logarithm of SoftMax, to the base 10 and not e."""
@overload
def log_softmax(dst: LocalTensor, sum: LocalTensor, max: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, tiling: LogSoftMaxTiling, shape_info: SoftMaxShapeInfo = ..., *, is_reuse_source: bool = False, is_data_format_nz: bool = False) -> None: ...
def logical_and(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: LogicalAndConfig = ...) -> None:
    """LogicalAnd: dst = src0 and src1, for each element."""
def logical_ands(dst: LocalTensor, src0: LocalTensor | float, src1: LocalTensor | float, count: int, *, config: LogicalAndsConfig = ...) -> None:
    """LogicalAnds: dst = src0 and src1, one of which is a scalar, for each element."""
def logical_not(dst: LocalTensor, src: LocalTensor, count: int, *, config: LogicalNotConfig = ...) -> None:
    """LogicalNot: dst = not x, for each element."""
def logical_or(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: LogicalOrConfig = ...) -> None:
    """LogicalOr: dst = src0 or src1, for each element."""
def logical_ors(dst: LocalTensor, src0: LocalTensor | float, src1: LocalTensor | float, count: int, *, config: LogicalOrsConfig = ...) -> None:
    """LogicalOrs: dst = src0 or src1, one of which is a scalar, for each element."""
def logical_xor(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, config: LogicalXorConfig = ...) -> None:
    """LogicalXor: dst = whether just one of src0 and src1 is true, for each element."""
def mark_stamp(index: int, pipe: PipeID) -> None:
    """MarkStamp: put a mark of one cycle on the pipe's track in the trace."""
@overload
def mean(dst: LocalTensor, src: LocalTensor, params: MeanParams, *, acc_type: DataType | None = None, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Mean: the mean of each row. Halves are added as floats if `acc_type` says so."""
@overload
def mean(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, params: MeanParams, *, acc_type: DataType | None = None, is_reuse_source: bool = False) -> None: ...
@overload
def mmad(dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, mmad_params: MmadParams) -> None:
    """Mmad: `fm` in L0A times `filter` in L0B, added to zero, to `dst` in L0C or to the bias table. `bias` is a row in the bias table. It counts only if `cmatrix_init_val` is false."""
@overload
def mmad(dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, bias: LocalTensor, mmad_params: MmadParams) -> None: ...
@overload
def mmad_mx(dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, mmad_params: MmadParams) -> None:
    """MmadMx: `fm` in L0A times `filter` in L0B, added to zero, to `dst` in L0C or to the bias table. `bias` is a row in the bias table. It counts only if `cmatrix_init_val` is false."""
@overload
def mmad_mx(dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, bias: LocalTensor, mmad_params: MmadParams) -> None: ...
def mmad_with_sparse(dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, mmad_params: MmadParams) -> None:
    """MmadWithSparse: `fm` in L0A times `filter` in L0B, added to zero, to `dst` in L0C or to the bias table."""
@overload
def mrg_sort(dst: LocalTensor, src: MrgSortSrcList, params: MrgSort4Info) -> None:
    """MrgSort: merge two to four queues of pairs, each in descending order of score, into one. If it stops at an exhausted queue, `sorted_num` gets how many pairs it took from each."""
@overload
def mrg_sort(dst: LocalTensor, sort_list: MrgSortSrcList, element_count_list: Sequence[int], sorted_num: list[int], valid_bit: int, repeat_time: int, *, is_exhausted_suspension: bool = False) -> None: ...
def nop(count: int = 1) -> None:
    """Nop: let the scalar unit idle for `count` cycles."""
@overload
def normalize(output: LocalTensor, output_rstd: LocalTensor, input_mean: LocalTensor, input_variance: LocalTensor, input_x: LocalTensor, gamma: LocalTensor | None, beta: LocalTensor | None, epsilon: float, para: NormalizePara, *, is_reuse_source: bool = False, config: NormalizeConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Normalize: LayerNorm of rows whose means and variances are known."""
@overload
def normalize(output: LocalTensor, output_rstd: LocalTensor, input_mean: LocalTensor, input_variance: LocalTensor, input_x: LocalTensor, gamma: LocalTensor | None, beta: LocalTensor | None, shared_tmp_buffer: LocalTensor, epsilon: float, para: NormalizePara, *, is_reuse_source: bool = False, config: NormalizeConfig = ...) -> None: ...
def notify_event(flag_id: int, pipe: PipeID) -> None:
    """NotifyEvent: the older name of CrossCoreSetFlag in mode 2."""
@overload
def pad(dst: LocalTensor, src: LocalTensor, pad_params: PadParams, tiling: PadTiling, *, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Pad: widen rows to whole blocks. In rows that are so already, fill columns after the used ones."""
@overload
def pad(dst: LocalTensor, src: LocalTensor, pad_params: PadParams, shared_tmp_buffer: LocalTensor, tiling: PadTiling) -> None: ...
def pair_reduce_sum(dst: LocalTensor, src: LocalTensor, repeat_time: int, mask: int | Sequence[int], dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int, *, is_set_mask: bool = True) -> None:
    """PairReduceSum: the sum of each two neighbours. `dst_rep_stride` counts in 128 bytes."""
@overload
def philox_random(dst: LocalTensor, philox_key: Sequence[int], philox_counter: Sequence[int], extent: int, *, rounds: int = 7) -> None:
    """PhiloxRandom: uniform random numbers: any bits for integers, and from 0 to below 1 for floats."""
@overload
def philox_random(dst: LocalTensor, philox_key: Sequence[int], philox_counter: Sequence[int], extent: PhiloxRandomParams, *, rounds: int = 7) -> None: ...
def pipe_barrier(pipe: PipeID) -> None:
    """PipeBarrier: earlier work on the pipe ends before later work on it starts."""
def pop_stack_buffer(dtype: DataType, pos: TPosition = ...) -> LocalTensor:
    """PopStackBuffer: all the UB that the TPipe has left. It is not reserved, and high-level calls use it too."""
@overload
def power(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, *, is_reuse_source: bool = False, config: PowerConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Power: dst = src0 ** src1, for each element."""
@overload
def power(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_reuse_source: bool = False, config: PowerConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def power(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False, config: PowerConfig = ...) -> None: ...
@overload
def power(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False, config: PowerConfig = ...) -> None: ...
@overload
def power(dst: LocalTensor, src0: LocalTensor, src1: float, *, is_reuse_source: bool = False, config: PowerConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def power(dst: LocalTensor, src0: LocalTensor, src1: float, count: int, *, is_reuse_source: bool = False, config: PowerConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def power(dst: LocalTensor, src0: LocalTensor, src1: float, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False, config: PowerConfig = ...) -> None: ...
@overload
def power(dst: LocalTensor, src0: LocalTensor, src1: float, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False, config: PowerConfig = ...) -> None: ...
@overload
def power(dst: LocalTensor, src0: float, src1: LocalTensor, *, is_reuse_source: bool = False, config: PowerConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def power(dst: LocalTensor, src0: float, src1: LocalTensor, count: int, *, is_reuse_source: bool = False, config: PowerConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def power(dst: LocalTensor, src0: float, src1: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False, config: PowerConfig = ...) -> None: ...
@overload
def power(dst: LocalTensor, src0: float, src1: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False, config: PowerConfig = ...) -> None: ...
def print_time_stamp(desc_id: int) -> None:
    """PrintTimeStamp: print GetSystemCycle. In C++, it does so only if ASCENDC_TIME_STAMP_ON is defined."""
@overload
def quantize(dst: LocalTensor, src: LocalTensor, scale: LocalTensor | float | None, offset: LocalTensor | float | None, params: QuantizeParams, *, config: QuantizeConfig, scale_type: DataType = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Quantize: `src * scale + offset`, computed in the scale's type. That of a number is `scale_type`."""
@overload
def quantize(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, scale: LocalTensor | float | None, offset: LocalTensor | float | None, params: QuantizeParams, *, config: QuantizeConfig, scale_type: DataType = ...) -> None: ...
def read_gm_by_pass_dcache(addr: GlobalAddress | GlobalTensor) -> Any:
    """ReadGmByPassDCache: one element, straight from GM."""
@overload
def reciprocal(dst: LocalTensor, src: LocalTensor, count: int, *, config: ReciprocalConfig = ...) -> None:
    """Reciprocal: dst = 1 / a, for each lane of the source a."""
@overload
def reciprocal(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: ReciprocalConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def reduce_all(dst: LocalTensor, src: LocalTensor, src_shape: Sequence[int], src_inner_pad: bool, *, pattern: ReducePattern, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """ReduceAll: with a shape and a `pattern`, one result for each row (AR) or column (RA) of a matrix."""
@overload
def reduce_all(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, src_shape: Sequence[int], src_inner_pad: bool, *, pattern: ReducePattern, is_reuse_source: bool = False) -> None: ...
@overload
def reduce_any(dst: LocalTensor, src: LocalTensor, src_shape: Sequence[int], src_inner_pad: bool, *, pattern: ReducePattern, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """ReduceAny: with a shape and a `pattern`, one result for each row (AR) or column (RA) of a matrix."""
@overload
def reduce_any(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, src_shape: Sequence[int], src_inner_pad: bool, *, pattern: ReducePattern, is_reuse_source: bool = False) -> None: ...
@overload
def reduce_mean(dst: LocalTensor, src: LocalTensor, src_shape: Sequence[int], src_inner_pad: bool, *, pattern: ReducePattern, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """ReduceMean: with a shape and a `pattern`, one result for each row (AR) or column (RA) of a matrix."""
@overload
def reduce_mean(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, src_shape: Sequence[int], src_inner_pad: bool, *, pattern: ReducePattern, is_reuse_source: bool = False) -> None: ...
@overload
def reduce_prod(dst: LocalTensor, src: LocalTensor, src_shape: Sequence[int], src_inner_pad: bool, *, pattern: ReducePattern, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """ReduceProd: with a shape and a `pattern`, one result for each row (AR) or column (RA) of a matrix."""
@overload
def reduce_prod(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, src_shape: Sequence[int], src_inner_pad: bool, *, pattern: ReducePattern, is_reuse_source: bool = False) -> None: ...
def reduce_data_block(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int, *, reduce_type: ReduceType, is_set_mask: bool = True) -> None:
    """ReduceDataBlock: the new name of the reductions of blocks or of pairs, with the mask before the repeats."""
def reduce_pair_elem(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int, *, reduce_type: ReduceType, is_set_mask: bool = True) -> None:
    """ReducePairElem: the new name of the reductions of blocks or of pairs, with the mask before the repeats."""
@overload
def reduce_max(dst: LocalTensor, src: LocalTensor, src_shape: Sequence[int], src_inner_pad: bool, *, pattern: ReducePattern, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """ReduceMax: with a shape and a `pattern`, one result for each row (AR) or column (RA) of a matrix. The largest element (ReduceMax) or the smallest (ReduceMin) goes to `dst[0]`. With `cal_index`, `dst[1]` gets its lowest index, as the bits of an unsigned integer."""
@overload
def reduce_max(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, src_shape: Sequence[int], src_inner_pad: bool, *, pattern: ReducePattern, is_reuse_source: bool = False) -> None: ...
@overload
def reduce_max(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, cal_index: bool = False, *, is_set_mask: bool = True) -> None: ...
@overload
def reduce_max(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, mask: int | Sequence[int], repeat_time: int, src_rep_stride: int = 8, cal_index: bool = False, *, is_set_mask: bool = True) -> None: ...
@overload
def reduce_min(dst: LocalTensor, src: LocalTensor, src_shape: Sequence[int], src_inner_pad: bool, *, pattern: ReducePattern, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """ReduceMin: with a shape and a `pattern`, one result for each row (AR) or column (RA) of a matrix. The largest element (ReduceMax) or the smallest (ReduceMin) goes to `dst[0]`. With `cal_index`, `dst[1]` gets its lowest index, as the bits of an unsigned integer."""
@overload
def reduce_min(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, src_shape: Sequence[int], src_inner_pad: bool, *, pattern: ReducePattern, is_reuse_source: bool = False) -> None: ...
@overload
def reduce_min(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, cal_index: bool = False, *, is_set_mask: bool = True) -> None: ...
@overload
def reduce_min(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, mask: int | Sequence[int], repeat_time: int, src_rep_stride: int = 8, cal_index: bool = False, *, is_set_mask: bool = True) -> None: ...
def reduce_repeat(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int, order: ReduceOrder = ..., *, reduce_type: ReduceType, is_set_mask: bool = True) -> None:
    """ReduceRepeat: the new name of WholeReduceSum, WholeReduceMax and WholeReduceMin."""
@overload
def reduce_sum(dst: LocalTensor, src: LocalTensor, src_shape: Sequence[int], src_inner_pad: bool, *, pattern: ReducePattern, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """ReduceSum: with a shape and a `pattern`, one result for each row (AR) or column (RA) of a matrix. The sum, added in the chip's order, goes to `dst[0]`."""
@overload
def reduce_sum(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, src_shape: Sequence[int], src_inner_pad: bool, *, pattern: ReducePattern, is_reuse_source: bool = False) -> None: ...
@overload
def reduce_sum(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_set_mask: bool = True) -> None: ...
@overload
def reduce_sum(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, mask: int | Sequence[int], repeat_time: int, src_rep_stride: int = 8, *, is_set_mask: bool = True) -> None: ...
@overload
def reduce_xor_sum(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """ReduceXorSum: the sum of `src0 ^ src1`, as one element. It saturates."""
@overload
def reduce_xor_sum(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
@overload
def reglu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """ReGlu: dst = src0 * max(src1, 0), for each element."""
@overload
def reglu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
def release_mutex_id(id: int) -> None:
    """ReleaseMutexID: give back an id that `alloc_mutex_id` reserved."""
def repeat_reduce_sum(dst: LocalTensor, src: LocalTensor, repeat_time: int, mask: int | Sequence[int], dst_blk_stride: int, src_blk_stride: int, dst_rep_stride: int, src_rep_stride: int, *, is_set_mask: bool = True) -> None:
    """RepeatReduceSum: as WholeReduceSum, with its arguments in another order. `dst_blk_stride` has no effect."""
def reset_ctrl_spr(start_bit: int, end_bit: int) -> None:
    """ResetCtrlSpr: give bits the hardware's own values. For bit 48 that is saturation, unlike at launch."""
def reset_loop_mode_para(type: DataCopyMVType) -> None:
    """ResetLoopModePara: turn off the loops of one direction."""
@overload
def rint(dst: LocalTensor, src: LocalTensor, count: int, *, config: RintConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Rint: dst = x, rounded to the nearest integer with ties to even, for each element."""
@overload
def rint(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, config: RintConfig = ...) -> None: ...
@overload
def rms_norm(dst: LocalTensor, src: LocalTensor, gamma: LocalTensor, epsilon: float, tiling: RmsNormTiling, *, is_basic_block: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """RmsNorm: each row, divided by the root of its mean square plus `epsilon`, and times `gamma`."""
@overload
def rms_norm(dst: LocalTensor, src: LocalTensor, gamma: LocalTensor, shared_tmp_buffer: LocalTensor, epsilon: float, tiling: RmsNormTiling, *, is_basic_block: bool = False) -> None: ...
@overload
def rsqrt(dst: LocalTensor, src: LocalTensor, count: int, *, config: RsqrtConfig = ...) -> None:
    """Rsqrt: dst = 1 / sqrt(a), for each lane of the source a."""
@overload
def rsqrt(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: RsqrtConfig = ..., is_set_mask: bool = True) -> None: ...
def scalar_cast(value_in: float, dtype: DataType, round_mode: RoundMode) -> Any:
    """ScalarCast: a float, converted to int32 or half."""
@overload
def scatter(dst: LocalTensor, src: LocalTensor, dst_offset: LocalTensor, dst_base_addr: int, count: int) -> None:
    """Scatter: element i goes to `dst_base_addr + dst_offset[i]` bytes after the start of dst."""
@overload
def scatter(dst: LocalTensor, src: LocalTensor, dst_offset: LocalTensor, dst_base_addr: int, mask: int | Sequence[int], repeat_time: int, src_rep_stride: int) -> None: ...
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, src1: LocalTensor, sel_mode: SELMODE, count: int, *, is_set_mask: bool = True) -> None:
    """Select: `src0` where a bit of `sel_mask` is 1, and `src1` elsewhere. In VSEL_CMPMASK_SPR mode, every 256 bytes use the same first bits. On the 950, the scalar may come first, or with a `config` from a tensor. Without a mask, it uses the mask register, and the compare register stands for `sel_mask`. Without a `src1` too, the compare register holds the scalar. With a shape, `src0` where an element of the mask is 0, and else `src1`. One is a scalar."""
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, src1: LocalTensor, sel_mode: SELMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, src1: float, sel_mode: SELMODE, count: int, *, is_set_mask: bool = True) -> None: ...
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, src1: float, sel_mode: SELMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, src1: float, sel_mode: SELMODE, count: int, *, config: BinaryConfig = ...) -> None: ...
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, src1: float, sel_mode: SELMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: float, src1: LocalTensor, sel_mode: SELMODE, count: int, *, config: BinaryConfig = ...) -> None: ...
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: float, src1: LocalTensor, sel_mode: SELMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, src1: LocalTensor, sel_mode: SELMODE, count: int, *, config: BinaryConfig = ...) -> None: ...
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, src1: LocalTensor, sel_mode: SELMODE, mask: int | Sequence[int], repeat_times: int, repeat_params: BinaryRepeatParams, *, config: BinaryConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def select(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat_times: int, repeat_params: BinaryRepeatParams, *, sel_mode: SELMODE) -> None: ...
@overload
def select(dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, repeat_times: int, repeat_params: BinaryRepeatParams) -> None: ...
@overload
def select(dst: LocalTensor, src0: LocalTensor, src1: float, mask: LocalTensor, info: SelectWithBytesMaskShapeInfo, *, is_reuse_mask: bool = True, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def select(dst: LocalTensor, src0: LocalTensor, src1: float, mask: LocalTensor, shared_tmp_buffer: LocalTensor, info: SelectWithBytesMaskShapeInfo, *, is_reuse_mask: bool = True) -> None: ...
@overload
def select(dst: LocalTensor, src0: float, src1: LocalTensor, mask: LocalTensor, info: SelectWithBytesMaskShapeInfo, *, is_reuse_mask: bool = True, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def select(dst: LocalTensor, src0: float, src1: LocalTensor, mask: LocalTensor, shared_tmp_buffer: LocalTensor, info: SelectWithBytesMaskShapeInfo, *, is_reuse_mask: bool = True) -> None: ...
@overload
def select_with_bytes_mask(dst: LocalTensor, src0: LocalTensor, src1: float, mask: LocalTensor, info: SelectWithBytesMaskShapeInfo, *, is_reuse_mask: bool = True, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """SelectWithBytesMask: with a shape, `src0` where an element of the mask is 0, and else `src1`. One is a scalar."""
@overload
def select_with_bytes_mask(dst: LocalTensor, src0: LocalTensor, src1: float, mask: LocalTensor, shared_tmp_buffer: LocalTensor, info: SelectWithBytesMaskShapeInfo, *, is_reuse_mask: bool = True) -> None: ...
@overload
def select_with_bytes_mask(dst: LocalTensor, src0: float, src1: LocalTensor, mask: LocalTensor, info: SelectWithBytesMaskShapeInfo, *, is_reuse_mask: bool = True, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def select_with_bytes_mask(dst: LocalTensor, src0: float, src1: LocalTensor, mask: LocalTensor, shared_tmp_buffer: LocalTensor, info: SelectWithBytesMaskShapeInfo, *, is_reuse_mask: bool = True) -> None: ...
def set_atomic_add(dtype: DataType) -> None:
    """SetAtomicAdd: from now on, this core's copies to GM combine with what is there."""
def set_atomic_max(dtype: DataType) -> None:
    """SetAtomicMax: from now on, this core's copies to GM combine with what is there."""
def set_atomic_min(dtype: DataType) -> None:
    """SetAtomicMin: from now on, this core's copies to GM combine with what is there."""
def set_atomic_type(dtype: DataType) -> None:
    """SetAtomicType: turn atomic copies on for this type, with the last operator; at first that is addition."""
def set_cmp_mask(src: LocalTensor) -> None:
    """SetCmpMask: load the compare register from 16 bytes, for a Select that is given no sel_mask or src1."""
def set_ctrl_spr(start_bit: int, end_bit: int, value: int) -> None:
    """SetCtrlSpr: store to bits of the control register. With bit 48 clear, half results saturate."""
@overload
def set_deq_scale(scale: float) -> None:
    """SetDeqScale: the half by which a conversion from int32 to half multiplies. With an offset and a signedness, it serves conversions from int16 to 8 bits. With a VdeqInfo, it fills the 128 bytes of `vdeq`, which such conversions then read."""
@overload
def set_deq_scale(scale: float, offset: int, sign_mode: bool) -> None: ...
@overload
def set_deq_scale(vdeq: LocalTensor, vdeq_info: VdeqInfo) -> None: ...
@overload
def set_fix_pipe_config(pre_data: LocalTensor, is_unit_flag: bool = False) -> None:
    """SetFixPipeConfig: where a DataCopy from L0C finds its quant words. `is_unit_flag` clears all unit flags. With two tensors, the first is reserved and has no effect."""
@overload
def set_fix_pipe_config(relu_pre: LocalTensor, quant_pre: LocalTensor, is_unit_flag: bool = False) -> None: ...
def set_fixpipe_nz2nd_flag(nd_num: int, src_nd_stride: int, dst_nd_stride: int) -> None:
    """SetFixpipeNz2ndFlag: the matrices that a DataCopy from L0C turns into ND."""
def set_fixpipe_pre_quant_flag(config: int) -> None:
    """SetFixpipePreQuantFlag: the quant word of a DataCopy from L0C."""
def set_flag(event: HardEvent, event_id: int = 0) -> None:
    """SetFlag: raise the flag once the source pipe has done its earlier work."""
def wait_flag(event: HardEvent, event_id: int = 0) -> None:
    """WaitFlag: stall the target pipe until the flag is raised, and lower it."""
def set_fmatrix(l1_h: int, l1_w: int, pad_list: Sequence[int], fmatrix_mode: FmatrixMode) -> None:
    """SetFmatrix: the shape and padding of the feature map, for 3D loads that do not set their own."""
def set_hccl_context(index: int, context: GlobalAddress | GlobalTensor | None) -> None:
    """SetHcclContext: replace what GetHcclContext gives on this core."""
@overload
def set_hf32_mode(mode: bool) -> None:
    """SetHF32Mode: whether Mmad rounds float operands to HF32 first."""
@overload
def set_hf32_mode(mode: HF32Mode) -> None: ...
@overload
def set_hf32_trans_mode(mode: bool) -> None:
    """SetHF32TransMode: how ties are rounded to HF32."""
@overload
def set_hf32_trans_mode(mode: HF32TransMode) -> None: ...
def set_load_data_boundary(boundary_value: int) -> None:
    """SetLoadDataBoundary: the address in L1 at which 3D loads wrap around, or 0 for none."""
def set_load_data_padding_value(pad_value: float) -> None:
    """SetLoadDataPaddingValue: what surrounds the feature map, for 3D loads that do not set their own."""
def set_load_data_repeat(repeat_params: LoadDataRepeatParam) -> None:
    """SetLoadDataRepeat: from now on, a 3D load moves several blocks, as one matrix."""
def set_load_data_repeat_with_stride(repeat_params: LoadDataRepeatParamWithStride) -> None:
    """SetLoadDataRepeatWithStride: from now on, a 3D load moves several blocks, as one matrix."""
def set_loop_mode_para(loop_params: LoopModeParams, type: DataCopyMVType) -> None:
    """SetLoopModePara: repeat each later DataCopy or DataCopyPad in one direction, in two nested loops."""
def set_mm_layout_transform(mm_layout_mode: bool) -> None:
    """SetMMLayoutTransform: the older form of SetMMRowMajor and SetMMColumnMajor."""
def set_next_task_start(aiv_pipe: PipeID = ..., aic_pipe: PipeID = ..., force: bool = False) -> None:
    """SetNextTaskStart: in a SuperKernel, the next kernel may start. It has no effect here."""
def set_pad_value(padding_value: float, pos: TPosition = ...) -> None:
    """SetPadValue: what DataCopyPad pads with when `is_pad` is False."""
def set_saturation_flag(mode: SaturationMode, enable_sat: bool) -> None:
    """SetSaturationFlag: choose whether results saturate. At launch, only conversions to integers do."""
def set_saturation_strategy(strategy: OverrideStrategy) -> None:
    """SetSaturationStrategy: choose whether each conversion or the control register decides on saturation."""
def set_store_atomic_config(type: AtomicDtype, op: AtomicOp) -> None:
    """SetStoreAtomicConfig: set the mode of atomic scalar stores. It does not make copies atomic."""
@overload
def set_vector_mask(length: int, dtype: DataType = ..., mode: MaskMode = ...) -> None:
    """SetVectorMask: the mask of later calls with `is_set_mask=False`: a number of lanes, or two words of bits. In counter mode, it is the number of elements of each call."""
@overload
def set_vector_mask(mask_high: int, mask_low: int, dtype: DataType = ..., mode: MaskMode = ...) -> None: ...
@overload
def shift_left(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, *, is_set_mask: bool = True) -> None:
    """ShiftLeft: shift each lane by `scalar` bits. On the 950, `src1` can give each lane a distance of its own."""
@overload
def shift_left(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, is_set_mask: bool = True) -> None: ...
@overload
def shift_left(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None: ...
@overload
def shift_right(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, *, is_set_mask: bool = True) -> None:
    """ShiftRight: shift each lane by `scalar` bits. With `round_en`, signed results are rounded to nearest. On the 950, `src1` can give each lane a distance of its own."""
@overload
def shift_right(dst: LocalTensor, src: LocalTensor, scalar: float, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, round_en: bool = False, *, is_set_mask: bool = True) -> None: ...
@overload
def shift_right(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None: ...
def silu(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None:
    """Silu: dst = x / (1 + e ** -x), for each element."""
@overload
def simple_softmax(dst: LocalTensor, row_sum: LocalTensor, row_max: LocalTensor, src: LocalTensor, tiling: SoftMaxTiling, shape_info: SoftMaxShapeInfo = ..., *, is_reuse_source: bool = False, is_basic_block: bool = False, is_data_format_nz: bool = False, config: SoftmaxConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """SimpleSoftMax: each row becomes e ** (x - max) / sum, for the sums and maxima that it is given."""
@overload
def simple_softmax(dst: LocalTensor, row_sum: LocalTensor, row_max: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, tiling: SoftMaxTiling, shape_info: SoftMaxShapeInfo = ..., *, is_reuse_source: bool = False, is_basic_block: bool = False, is_data_format_nz: bool = False, config: SoftmaxConfig = ...) -> None: ...
@overload
def sin(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, config: SinConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Sin: dst = sin(x), for each element."""
@overload
def sin(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, config: SinConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def sin(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False, config: SinConfig = ...) -> None: ...
@overload
def sin(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False, config: SinConfig = ...) -> None: ...
@overload
def sin_cos(dst0: LocalTensor, dst1: LocalTensor, src: LocalTensor, count: int, *, config: SinCosConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """SinCos: dst = sin(x) in dst0 and cos(x) in dst1, for each element."""
@overload
def sin_cos(dst0: LocalTensor, dst1: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, config: SinCosConfig = ...) -> None: ...
@overload
def softmax(dst: LocalTensor, sum: LocalTensor, max: LocalTensor, src: LocalTensor, tiling: SoftMaxTiling, shape_info: SoftMaxShapeInfo = ..., *, is_reuse_source: bool = False, is_basic_block: bool = False, is_data_format_nz: bool = False, config: SoftmaxConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """SoftMax: each row becomes e ** (x - max) / sum. The sums and maxima may be kept as well."""
@overload
def softmax(dst: LocalTensor, sum: LocalTensor, max: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, tiling: SoftMaxTiling, shape_info: SoftMaxShapeInfo = ..., *, is_reuse_source: bool = False, is_basic_block: bool = False, is_data_format_nz: bool = False, config: SoftmaxConfig = ...) -> None: ...
@overload
def softmax(dst: LocalTensor, src: LocalTensor, tiling: SoftMaxTiling, shape_info: SoftMaxShapeInfo = ..., *, is_reuse_source: bool = False, is_basic_block: bool = False, config: SoftmaxConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def softmax(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, tiling: SoftMaxTiling, shape_info: SoftMaxShapeInfo = ..., *, is_reuse_source: bool = False, is_basic_block: bool = False, config: SoftmaxConfig = ...) -> None: ...
@overload
def softmax_flash(dst: LocalTensor, sum: LocalTensor, max: LocalTensor, src: LocalTensor, exp_max: LocalTensor | None, in_sum: LocalTensor | None, in_max: LocalTensor | None, tiling: SoftMaxTiling, is_update: bool = False, shape_info: SoftMaxShapeInfo = ..., *, is_reuse_source: bool = False, is_basic_block: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """SoftmaxFlash: SoftMax over these columns and earlier ones. `exp_max` rescales the earlier results."""
@overload
def softmax_flash(dst: LocalTensor, sum: LocalTensor, max: LocalTensor, src: LocalTensor, exp_max: LocalTensor | None, in_sum: LocalTensor | None, in_max: LocalTensor | None, shared_tmp_buffer: LocalTensor, tiling: SoftMaxTiling, is_update: bool = False, shape_info: SoftMaxShapeInfo = ..., *, is_reuse_source: bool = False, is_basic_block: bool = False) -> None: ...
@overload
def softmax_flash_v2(dst: LocalTensor, sum: LocalTensor, max: LocalTensor, src: LocalTensor, exp_max: LocalTensor | None, in_sum: LocalTensor | None, in_max: LocalTensor | None, tiling: SoftMaxTiling, shape_info: SoftMaxShapeInfo = ..., *, is_update: bool = False, is_reuse_source: bool = False, is_basic_block: bool = False, is_data_format_nz: bool = False, config: SoftmaxConfig = ..., out_reduce_max: None = None, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """SoftmaxFlashV2: each row becomes e ** (x - max), without the division. `exp_max` rescales earlier results."""
@overload
def softmax_flash_v2(dst: LocalTensor, sum: LocalTensor, max: LocalTensor, src: LocalTensor, exp_max: LocalTensor | None, in_sum: LocalTensor | None, in_max: LocalTensor | None, shared_tmp_buffer: LocalTensor, tiling: SoftMaxTiling, shape_info: SoftMaxShapeInfo = ..., *, is_update: bool = False, is_reuse_source: bool = False, is_basic_block: bool = False, is_data_format_nz: bool = False, config: SoftmaxConfig = ..., out_reduce_max: None = None) -> None: ...
@overload
def softmax_flash_v2(dst: LocalTensor, sum: LocalTensor, max: LocalTensor, src: LocalTensor, exp_max: LocalTensor | None, in_sum: LocalTensor | None, in_max: LocalTensor | None, tiling: SoftMaxTiling, shape_info: SoftMaxShapeInfo = ..., *, is_update: bool = False, is_reuse_source: bool = False, is_basic_block: bool = False, is_data_format_nz: bool = False, config: SoftmaxConfig = ..., out_reduce_max: LocalTensor, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def softmax_flash_v2(dst: LocalTensor, sum: LocalTensor, max: LocalTensor, src: LocalTensor, exp_max: LocalTensor | None, in_sum: LocalTensor | None, in_max: LocalTensor | None, shared_tmp_buffer: LocalTensor, tiling: SoftMaxTiling, shape_info: SoftMaxShapeInfo = ..., *, is_update: bool = False, is_reuse_source: bool = False, is_basic_block: bool = False, is_data_format_nz: bool = False, config: SoftmaxConfig = ..., out_reduce_max: LocalTensor) -> None: ...
def softmax_flash_v2_tiling_func(shape_info: SoftMaxShapeInfo, data_type_size1: int, data_type_size2: int, local_work_space_size: int, is_update: bool = False, is_basic_block: bool = False, is_data_format_nz: bool = False, is_flash_output_brc: bool = False) -> SoftMaxTiling:
    """SoftMaxFlashV2TilingFunc: the tiling of SoftmaxFlashV2, for a shape that only the kernel knows."""
@overload
def softmax_flash_v3(dst: LocalTensor, mean: LocalTensor, sum: LocalTensor, max: LocalTensor, src: LocalTensor, exp_max: LocalTensor | None, in_mean: LocalTensor | None, in_sum: LocalTensor | None, in_max: LocalTensor | None, tiling: SoftMaxTiling, params: SoftMaxParams, *, is_update: bool = False, is_reuse_source: bool = False, is_basic_block: bool = False, is_data_format_nz: bool = False, config: SoftmaxConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """SoftmaxFlashV3: as SoftmaxFlashV2, for scores from which `alpha` times their local means were subtracted."""
@overload
def softmax_flash_v3(dst: LocalTensor, mean: LocalTensor, sum: LocalTensor, max: LocalTensor, src: LocalTensor, exp_max: LocalTensor | None, in_mean: LocalTensor | None, in_sum: LocalTensor | None, in_max: LocalTensor | None, shared_tmp_buffer: LocalTensor, tiling: SoftMaxTiling, params: SoftMaxParams, *, is_update: bool = False, is_reuse_source: bool = False, is_basic_block: bool = False, is_data_format_nz: bool = False, config: SoftmaxConfig = ...) -> None: ...
@overload
def softmax_grad(dst: LocalTensor, grad: LocalTensor, src: LocalTensor, tiling: SoftMaxTiling, is_front: bool = False, shape_info: SoftMaxShapeInfo = ..., *, is_reuse_source: bool = False, is_data_format_nz: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """SoftmaxGrad: each row becomes (grad - sum(grad * src)) * src, or with `is_front` just that sum."""
@overload
def softmax_grad(dst: LocalTensor, grad: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, tiling: SoftMaxTiling, is_front: bool = False, shape_info: SoftMaxShapeInfo = ..., *, is_reuse_source: bool = False, is_data_format_nz: bool = False) -> None: ...
@overload
def softmax_grad_front(dst: LocalTensor, grad: LocalTensor, src: LocalTensor, tiling: SoftMaxTiling, shape_info: SoftMaxShapeInfo = ..., *, is_basic_block: bool = False, is_data_format_nz: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """SoftmaxGradFront: the sum of grad * src for each row, repeated over a 32-byte block."""
@overload
def softmax_grad_front(dst: LocalTensor, grad: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, tiling: SoftMaxTiling, shape_info: SoftMaxShapeInfo = ..., *, is_basic_block: bool = False, is_data_format_nz: bool = False) -> None: ...
@overload
def sort(dst: LocalTensor, concat: LocalTensor, index: LocalTensor, tmp: LocalTensor | None, repeat_time: int, *, is_full_sort: bool = False) -> None:
    """Sort: sort scores downwards into pairs with their indexes: each 32, or all with `is_full_sort`. On the 950, with a count, it sorts values of any type either way, and indexes with them."""
@overload
def sort(dst: LocalTensor, src: LocalTensor, cal_count: int, *, dst_index: LocalTensor | None = None, src_index: LocalTensor | None = None, shared_tmp_buffer: LocalTensor | None = None, is_reuse_source: bool = False, config: SortConfig = ...) -> None: ...
def sort32(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat_time: int) -> None:
    """Sort32: each repeat sorts 32 scores of src0 downwards, and pairs them with their indexes in src1."""
@overload
def sqrt(dst: LocalTensor, src: LocalTensor, count: int, *, config: SqrtConfig = ...) -> None:
    """Sqrt: dst = sqrt(a), for each lane of the source a."""
@overload
def sqrt(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_times: int, repeat_params: UnaryRepeatParams, *, config: SqrtConfig = ..., is_set_mask: bool = True) -> None: ...
@overload
def sum(dst: LocalTensor, src: LocalTensor, params: SumParams, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Sum: the sum of each row."""
@overload
def sum(dst: LocalTensor, src: LocalTensor, params: SumParams, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def swiglu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, scalar_value: float, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """SwiGLU: dst = src0 * Swish(src1), for each element."""
@overload
def swiglu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, scalar_value: float, count: int, *, is_reuse_source: bool = False, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def swiglu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, scalar_value: float, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False) -> None: ...
@overload
def swiglu(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, scalar_value: float, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False) -> None: ...
def swish(dst: LocalTensor, src: LocalTensor, count: int, scalar_value: float, *, is_reuse_source: bool = False) -> None:
    """Swish: dst = x / (1 + e ** (-scalar_value * x)), for each element."""
@overload
def sync_all(*, is_aiv_only: bool = True) -> None:
    """SyncAll: a barrier over all pipes of the vector cores, or of all cores. On the 950, a config narrows the vector cores' barrier to two pipes. With workspaces it is the software barrier, over the first `used_cores` (0 for all)."""
@overload
def sync_all(*, config: SyncAllConfig, is_aiv_only: bool = True) -> None: ...
@overload
def sync_all(gm_workspace: GlobalTensor | None = None, ub_workspace: LocalTensor | None = None, used_cores: int = 0, is_aiv_only: bool = True) -> None: ...
@overload
def tanh(dst: LocalTensor, src: LocalTensor, *, is_reuse_source: bool = False, config: TanhConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """Tanh: dst = tanh(x), for each element."""
@overload
def tanh(dst: LocalTensor, src: LocalTensor, count: int, *, is_reuse_source: bool = False, config: TanhConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def tanh(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *, is_reuse_source: bool = False, config: TanhConfig = ...) -> None: ...
@overload
def tanh(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, *, is_reuse_source: bool = False, config: TanhConfig = ...) -> None: ...
def to_bfloat16(value: float) -> float:
    """ToBfloat16: a float, rounded to the nearest bfloat16."""
def to_float(value: float, dtype: DataType = ...) -> float:
    """ToFloat: a value of `dtype`, as GetValue gives it, in a float. Of two fp4, it takes the first."""
@overload
def topk(dst_value: LocalTensor, dst_index: LocalTensor, src: LocalTensor, src_index: LocalTensor | None, finish: LocalTensor | None, k: int, tiling: TopkTiling, topk_info: TopKInfo, is_largest: bool = True, *, is_init_index: bool = False, is_has_finish: bool = False, is_reuse_src: bool = False, topk_mode: TopKMode = ..., config: TopKConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """TopK: the k largest or smallest of each row, and their indexes, in rows padded to 32 bytes. In the small mode, the rows of results are not padded."""
@overload
def topk(dst_value: LocalTensor, dst_index: LocalTensor, src: LocalTensor, src_index: LocalTensor | None, finish: LocalTensor | None, shared_tmp_buffer: LocalTensor, k: int, tiling: TopkTiling, topk_info: TopKInfo, is_largest: bool = True, *, is_init_index: bool = False, is_has_finish: bool = False, is_reuse_src: bool = False, topk_mode: TopKMode = ..., config: TopKConfig = ...) -> None: ...
@overload
def trans_data(dst: LocalTensor, src: LocalTensor, params: TransDataParams, *, config: TransDataConfig, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """TransData: convert between NCDHW, whose planes are padded to whole blocks, and a blocked format."""
@overload
def trans_data(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, params: TransDataParams, *, config: TransDataConfig) -> None: ...
@overload
def trans_data_to_5hd(dst_list: Sequence[LocalTensor], src_list: Sequence[LocalTensor], params: TransDataTo5HDParams) -> None:
    """TransDataTo5HD: each repeat makes rows of the columns of 16 blocks, given as tensors or as addresses."""
@overload
def trans_data_to_5hd(dst_list: Sequence[int], src_list: Sequence[int], params: TransDataTo5HDParams, dtype: DataType) -> None: ...
@overload
def trans_data_to_5hd(dst_list: LocalTensor, src_list: LocalTensor, params: TransDataTo5HDParams, dtype: DataType) -> None: ...
@overload
def transpose(dst: LocalTensor, src: LocalTensor) -> None:
    """Transpose: transpose a 16 by 16 matrix of 16-bit elements. It can work in place. With TransposeParamsExt, it can also go from NCHW to NHWC and back. With a ConfusionTransposeTiling, reorder the axes of a tensor in ND or NZ."""
@overload
def transpose(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, transpose_params: TransposeParamsExt) -> None: ...
@overload
def transpose(dst: LocalTensor, src: LocalTensor, transpose_type: TransposeType, tiling: ConfusionTransposeTiling, *, shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def transpose(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, transpose_type: TransposeType, tiling: ConfusionTransposeTiling) -> None: ...
def truncate(dst: LocalTensor, src: LocalTensor, count: int, round_mode: RoundMode) -> None:
    """Truncate: round floats to whole numbers of the same type."""
@overload
def un_pad(dst: LocalTensor, src: LocalTensor, un_pad_params: UnPadParams, tiling: UnPadTiling, *, shared_tmp_buffer: LocalTensor | None = None) -> None:
    """UnPad: drop the last columns of each row, and pack the rest together. It needs no scratch."""
@overload
def un_pad(dst: LocalTensor, src: LocalTensor, un_pad_params: UnPadParams, shared_tmp_buffer: LocalTensor, tiling: UnPadTiling) -> None: ...
def wait_event(flag_id: int, pipe: PipeID = ...) -> None:
    """WaitEvent: the older name of CrossCoreWaitFlag."""
def wait_pre_task_end(force: bool = False) -> None:
    """WaitPreTaskEnd: in a SuperKernel, wait for the kernel before. Here that has always ended."""
@overload
def welford_finalize(output_mean: LocalTensor, output_variance: LocalTensor, input_mean: LocalTensor, input_variance: LocalTensor, para: WelfordFinalizePara, *, is_reuse_source: bool = False, config: WelfordFinalizeConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """WelfordFinalize: merge the lanes that WelfordUpdate has left into one mean and one variance."""
@overload
def welford_finalize(output_mean: LocalTensor, output_variance: LocalTensor, input_mean: LocalTensor, input_variance: LocalTensor, shared_tmp_buffer: LocalTensor, para: WelfordFinalizePara, *, is_reuse_source: bool = False, config: WelfordFinalizeConfig = ...) -> None: ...
@overload
def welford_finalize(output_mean: LocalTensor, output_variance: LocalTensor, input_mean: LocalTensor, input_variance: LocalTensor, counts: LocalTensor, para: WelfordFinalizePara, *, is_reuse_source: bool = False, config: WelfordFinalizeConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None: ...
@overload
def welford_finalize(output_mean: LocalTensor, output_variance: LocalTensor, input_mean: LocalTensor, input_variance: LocalTensor, counts: LocalTensor, shared_tmp_buffer: LocalTensor, para: WelfordFinalizePara, *, is_reuse_source: bool = False, config: WelfordFinalizeConfig = ...) -> None: ...
@overload
def welford_update(output_mean: LocalTensor, output_variance: LocalTensor, input_mean: LocalTensor, input_variance: LocalTensor, input_x: LocalTensor, para: WelfordUpdateParam, *, is_reuse_source: bool = False, config: WelfordUpdateConfig = ..., shared_tmp_buffer: LocalTensor | None = None) -> None:
    """WelfordUpdate: add a piece of the row to each lane's mean, and to its sum of squared differences."""
@overload
def welford_update(output_mean: LocalTensor, output_variance: LocalTensor, input_mean: LocalTensor, input_variance: LocalTensor, input_x: LocalTensor, shared_tmp_buffer: LocalTensor, para: WelfordUpdateParam, *, is_reuse_source: bool = False, config: WelfordUpdateConfig = ...) -> None: ...
def where(dst: LocalTensor, src0: LocalTensor | float, src1: LocalTensor | float, condition: LocalTensor, count: int) -> None:
    """Where: dst = src0 if condition else src1, for each element."""
def whole_reduce_max(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int, order: ReduceOrder = ..., *, is_set_mask: bool = True) -> None:
    """WholeReduceMax: one result for each repeat. `dst_rep_stride` counts results, which may include an index."""
def whole_reduce_min(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int, order: ReduceOrder = ..., *, is_set_mask: bool = True) -> None:
    """WholeReduceMin: one result for each repeat. `dst_rep_stride` counts results, which may include an index."""
def whole_reduce_sum(dst: LocalTensor, src: LocalTensor, mask: int | Sequence[int], repeat_time: int, dst_rep_stride: int, src_blk_stride: int, src_rep_stride: int, order: ReduceOrder = ..., *, is_set_mask: bool = True) -> None:
    """WholeReduceSum: one result for each repeat. `dst_rep_stride` counts results, which may include an index."""
def write_gm_by_pass_dcache(addr: GlobalAddress | GlobalTensor, value: float) -> None:
    """WriteGmByPassDCache: one element, straight to GM."""
