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
from hcclsim._data.usage import missing_names as _missing_names
from hcclsim._device.library.matmul.types import (
    CFG_MDL,
    CFG_NORM,
    MatmulConfig,
    MatmulType,
    get_mdl_config,
    get_normal_config,
)
from hcclsim.asc._arithmetic import (
    abs,
    add,
    add_relu,
    adds,
    axpy,
    bitwise_and,
    bitwise_not,
    bitwise_or,
    div,
    exp,
    fused_mul_add,
    leaky_relu,
    ln,
    max,
    maxs,
    min,
    mins,
    mul,
    mul_add_dst,
    mul_add_relu,
    muls,
    reciprocal,
    relu,
    rsqrt,
    sqrt,
    sub,
    sub_relu,
)
from hcclsim.asc._cache import (
    CacheLine,
    DcciDst,
    data_cache_clean_and_invalid,
    read_gm_by_pass_dcache,
    write_gm_by_pass_dcache,
)
from hcclsim.asc._copies import (
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
    Nd2NzParams,
    data_copy,
    data_copy_pad,
    disable_dma_atomic,
    set_atomic_add,
    set_atomic_max,
    set_atomic_min,
    set_atomic_none,
    set_pad_value,
)
from hcclsim.asc._gathering import (
    GatherMaskParams,
    SumParams,
    block_reduce_max,
    block_reduce_min,
    block_reduce_sum,
    create_vec_index,
    gather_mask,
    sum,
    whole_reduce_max,
    whole_reduce_min,
    whole_reduce_sum,
)
from hcclsim.asc._hccl import Hccl, get_hccl_context, set_hccl_context
from hcclsim.asc._kernel import ConstExpr, jit
from hcclsim.asc._lacking import lacking as _lacking
from hcclsim.asc._matmul import Matmul, register_matmul
from hcclsim.asc._queues import TSCM, LocalMemAllocator, TBuf, TPipe, TQue, TQueBind, get_tpipe_ptr
from hcclsim.asc._sync import (
    Mutex,
    TQueSync,
    alloc_mutex_id,
    cross_core_set_flag,
    cross_core_wait_flag,
    data_sync_barrier,
    pipe_barrier,
    release_mutex_id,
    set_flag,
    sync_all,
    wait_flag,
)
from hcclsim.asc._system import (
    ascend_is_aic,
    ascend_is_aiv,
    ceildiv,
    get_block_idx,
    get_block_num,
    get_sub_block_idx,
    get_sub_block_num,
    get_sys_workspace,
    get_system_cycle,
    get_task_ratio,
    trap,
)
from hcclsim.asc._tensors import GlobalAddress, GlobalTensor, LocalTensor
from hcclsim.asc._vector import (
    brcb,
    cast,
    compare,
    compare_scalar,
    duplicate,
    get_ctrl_spr,
    reduce_max,
    reduce_min,
    reduce_sum,
    select,
    set_ctrl_spr,
    set_deq_scale,
)
from hcclsim.asc._vector_forms import BinaryRepeatParams, BrcbRepeatParams, UnaryRepeatParams

half, float_, double, int_ = float16, float32, float64, int32
compares = compare_scalar  # the newer name

__all__ = [name for name in dir() if not name.startswith("_")]
__getattr__ = _missing_names(__name__, __all__, _lacking)
