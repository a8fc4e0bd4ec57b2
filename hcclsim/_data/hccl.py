"""Hccl's constants, enums and tiling structs."""

from dataclasses import dataclass
from enum import IntEnum

from hcclsim._data import dtypes
from hcclsim._data.cpp_types import cpp_enum
from hcclsim._data.dtypes import uint8, uint16, uint32
from hcclsim._data.structs import Struct
from hcclsim._data.usage import integer, member

HCCL_SUCCESS = 0
HCCL_FAILED = -1
INVALID_HANDLE_ID = -1
HCCL_MAX_RANK_NUM = 32  # The windows that the context of an A2 lists.
HCCL_MAX_HANDLE_ID = 63  # exclusive
HCCL_GROUP_ID_0 = 0

MAX_GROUPS = 2
MAX_TILING_ENTRIES = 8
MAX_TILING_BYTES = 1 << 16
INIT_TILING_VERSION = 100
CC_TILING_VERSION = 1
NAME_BYTES = 128


@cpp_enum(is_scoped=False)
class HcclReduceOp(IntEnum):
    HCCL_REDUCE_SUM = 0
    HCCL_REDUCE_PROD = 1
    HCCL_REDUCE_MAX = 2
    HCCL_REDUCE_MIN = 3
    HCCL_REDUCE_RESERVED = 4


@cpp_enum()
class HcclCMDType(IntEnum):
    HCCL_CMD_INVALID = 0
    HCCL_CMD_BROADCAST = 1
    HCCL_CMD_ALLREDUCE = 2
    HCCL_CMD_REDUCE = 3
    HCCL_CMD_SEND = 4
    HCCL_CMD_RECEIVE = 5
    HCCL_CMD_ALLGATHER = 6
    HCCL_CMD_REDUCE_SCATTER = 7
    HCCL_CMD_ALLTOALLV = 8
    HCCL_CMD_ALLTOALLVC = 9
    HCCL_CMD_ALLTOALL = 10
    HCCL_CMD_GATHER = 11
    HCCL_CMD_SCATTER = 12
    HCCL_CMD_BATCH_SEND_RECV = 13
    HCCL_CMD_BATCH_PUT = 14
    HCCL_CMD_BATCH_GET = 15
    HCCL_CMD_ALLGATHER_V = 16
    HCCL_CMD_REDUCE_SCATTER_V = 17
    HCCL_CMD_BATCH_WRITE = 18
    HCCL_CMD_HALF_ALLTOALLV = 20
    HCCL_CMD_ALL = 21


@cpp_enum(is_scoped=False)
class HcclDataType(IntEnum):
    HCCL_DATA_TYPE_INT8 = 0
    HCCL_DATA_TYPE_INT16 = 1
    HCCL_DATA_TYPE_INT32 = 2
    HCCL_DATA_TYPE_FP16 = 3
    HCCL_DATA_TYPE_FP32 = 4
    HCCL_DATA_TYPE_INT64 = 5
    HCCL_DATA_TYPE_UINT64 = 6
    HCCL_DATA_TYPE_UINT8 = 7
    HCCL_DATA_TYPE_UINT16 = 8
    HCCL_DATA_TYPE_UINT32 = 9
    HCCL_DATA_TYPE_FP64 = 10
    HCCL_DATA_TYPE_BFP16 = 11
    HCCL_DATA_TYPE_INT128 = 12
    HCCL_DATA_TYPE_HIF8 = 14
    HCCL_DATA_TYPE_FP8E4M3 = 15
    HCCL_DATA_TYPE_FP8E5M2 = 16
    HCCL_DATA_TYPE_FP8E8M0 = 17
    HCCL_DATA_TYPE_MXFP8 = 18
    HCCL_DATA_TYPE_RESERVED = 255


ELEMENT_TYPES: dict[int, dtypes.DataType] = {
    HcclDataType.HCCL_DATA_TYPE_INT8: dtypes.int8,
    HcclDataType.HCCL_DATA_TYPE_INT16: dtypes.int16,
    HcclDataType.HCCL_DATA_TYPE_INT32: dtypes.int32,
    HcclDataType.HCCL_DATA_TYPE_FP16: dtypes.float16,
    HcclDataType.HCCL_DATA_TYPE_FP32: dtypes.float32,
    HcclDataType.HCCL_DATA_TYPE_INT64: dtypes.int64,
    HcclDataType.HCCL_DATA_TYPE_UINT64: dtypes.uint64,
    HcclDataType.HCCL_DATA_TYPE_UINT8: dtypes.uint8,
    HcclDataType.HCCL_DATA_TYPE_UINT16: dtypes.uint16,
    HcclDataType.HCCL_DATA_TYPE_UINT32: dtypes.uint32,
    HcclDataType.HCCL_DATA_TYPE_FP64: dtypes.float64,
    HcclDataType.HCCL_DATA_TYPE_BFP16: dtypes.bfloat16,
    HcclDataType.HCCL_DATA_TYPE_HIF8: dtypes.hifloat8,
    HcclDataType.HCCL_DATA_TYPE_FP8E4M3: dtypes.fp8_e4m3fn,
    HcclDataType.HCCL_DATA_TYPE_FP8E5M2: dtypes.fp8_e5m2,
    HcclDataType.HCCL_DATA_TYPE_FP8E8M0: dtypes.fp8_e8m0,
}


@cpp_enum(is_scoped=False)
class HcclServerType(IntEnum):
    HCCL_SERVER_TYPE_AICPU = 0
    HCCL_SERVER_TYPE_CCU = 5


class ScopeType(IntEnum):
    ALL = 0
    QUEUE = 1
    BLOCK = 2


class CoreType(IntEnum):
    DEFAULT = 0
    ON_AIV = 1
    ON_AIC = 2


@dataclass(frozen=True)
class HcclServerConfig:
    """Picks the worker: the one core whose Prepares and Commits reach the server."""

    type: CoreType = CoreType.DEFAULT
    block_id: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "type", member(self.type, CoreType, "HcclServerConfig's type"))
        integer(self.block_id, "HcclServerConfig's block_id")


DEFAULT_CFG = HcclServerConfig()


class Mc2InitTiling(Struct, pack=1):
    """64 bytes that `Mc2CcTilingConfig.get_tiling` fills. It must come first in a tiling."""

    version: uint32
    mc2_hcomm_cnt: uint32
    offset: uint32 * MAX_TILING_ENTRIES
    debug_mode: uint8
    prepare_position: uint8
    queue_num: uint16
    comm_block_num: uint16
    dev_type: uint8
    reserved: uint8 * 17


class Mc2CcTiling(Struct, pack=1):
    """512 bytes that configure one kind of collective; `get_tiling` fills them."""

    skip_local_rank_copy: uint8
    skip_buffer_window_copy: uint8
    step_size: uint8
    version: uint8
    reserved: uint8 * 9
    comm_engine: uint8
    src_data_type: uint8
    dst_data_type: uint8
    group_name: uint8 * NAME_BYTES
    alg_config: uint8 * NAME_BYTES
    op_type: uint32
    reduce_type: uint32
    reserved_tail: uint8 * 232
