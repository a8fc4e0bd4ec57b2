"""The kernel side, flat like the `AscendC` namespace.

Types and enum members keep their Ascend C spelling. Calls and fields are snake_case, and
template arguments are keyword arguments. Each docstring gives the Ascend C name.
"""

from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.dtypes import (
    DataType,
    bfloat16,
    bool_,
    float16,
    float32,
    float64,
    fp8_e4m3fn,
    fp8_e5m2,
    fp8_e8m0,
    hifloat8,
    int4,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)
from hcclsim._data.enums import (
    CMPMODE,
    SELMODE,
    CubeFormat,
    HardEvent,
    Hardware,
    IterateOrder,
    KernelType,
    LayoutMode,
    MemDsbT,
    PaddingMode,
    PipeID,
    ReduceOrder,
    RoundMode,
    TPosition,
)
from hcclsim._data.hccl import (
    DEFAULT_CFG,
    HCCL_FAILED,
    HCCL_GROUP_ID_0,
    HCCL_MAX_HANDLE_ID,
    HCCL_MAX_RANK_NUM,
    HCCL_SUCCESS,
    INVALID_HANDLE_ID,
    CoreType,
    HcclCMDType,
    HcclDataType,
    HcclReduceOp,
    HcclServerConfig,
    HcclServerType,
    Mc2CcTiling,
    Mc2InitTiling,
    ScopeType,
)
from hcclsim._data.structs import Struct, offsetof
from hcclsim._data.usage import integer as _integer
from hcclsim._data.usage import missing_names as _missing_names
from hcclsim._device.isa import elementwise as _elementwise
from hcclsim._device.isa import system as _system
from hcclsim._device.isa.buffers.static_allocator import LocalMemAllocator
from hcclsim._device.isa.buffers.tpipe import TPipe
from hcclsim._device.isa.buffers.tque import TSCM, TBuf, TQue, TQueBind
from hcclsim._device.isa.copy.cache import CacheLine, DcciDst
from hcclsim._device.isa.copy.params import (
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
    Nd2NzParams,
)
from hcclsim._device.isa.sync.ascendc import Mutex, TQueSync
from hcclsim._device.isa.table import instruction as _instruction
from hcclsim._device.isa.table.lacking import lacking as _lacking
from hcclsim._device.isa.tensors import GlobalAddress, GlobalTensor, LocalTensor
from hcclsim._device.isa.vector import casts as _casts
from hcclsim._device.isa.vector import fills as _fills
from hcclsim._device.isa.vector import selection as _selection
from hcclsim._device.isa.vector.gather_mask import GatherMaskParams
from hcclsim._device.isa.vector.repeat_params import (
    BinaryRepeatParams,
    BrcbRepeatParams,
    UnaryRepeatParams,
)
from hcclsim._device.library.matmul import staged_copy as _staged_copy
from hcclsim._device.library.matmul.types import (
    CFG_IBSHARE_NORM,
    CFG_MDL,
    CFG_NORM,
    MatmulConfig,
    MatmulType,
    get_ib_share_norm_config,
    get_mdl_config,
    get_normal_config,
    get_special_mdl_config,
)
from hcclsim.asc._families.activations import *
from hcclsim.asc._families.arithmetic import *
from hcclsim.asc._families.cube import *
from hcclsim.asc._families.normalisation import *
from hcclsim.asc._families.numerics import *
from hcclsim.asc._families.rearranging import *
from hcclsim.asc._families.register import *
from hcclsim.asc._families.resources import *
from hcclsim.asc._hccl import Hccl
from hcclsim.asc._kernel import ConstExpr, jit
from hcclsim.asc._matmul import Matmul, register_matmul

half, float_, double, int_ = float16, float32, float64, int32


def ceildiv(a: int, b: int) -> int:
    """Ceil: `a / b`, rounded up."""
    return -(-_integer(a, "Ceil's dividend") // _integer(b, "Ceil's divisor", 1))


# The imports above have put their rows in the table.
globals().update(_instruction.python_names(_instruction.Api.ASCEND_C))

__all__ = [name for name in dir() if not name.startswith("_")]
__getattr__ = _missing_names(__name__, __all__, _lacking)
