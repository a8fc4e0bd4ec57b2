"""The parameter structs of DataCopy and DataCopyPad."""

from dataclasses import dataclass
from enum import IntEnum

from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.dtypes import DataType


@dataclass
class DataCopyParams:
    """DataCopyParams. The strides are gaps, from the end of one burst to the start of the next.

    For DataCopy, lengths and gaps are in 32-byte blocks. DataCopyPad uses its own units.
    """

    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0

    _cpp = CppStruct(synonyms={"src_stride": "srcGap", "dst_stride": "dstGap"})


@dataclass
class DataCopyExtParams:
    """DataCopyExtParams. `block_len` is in bytes; a gap is in bytes in GM, and in blocks in UB."""

    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0
    rsv: int = 0


@dataclass
class DataCopyPadExtParams:
    """DataCopyPadExtParams<T>. The paddings are in elements."""

    dtype: DataType
    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: float = 0


@dataclass
class DataCopyPadParams:
    """DataCopyPadParams. Its `padding_value` is an integer that holds the element's bits."""

    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: int = 0


@dataclass
class Nd2NzParams:
    """Nd2NzParams: `nd_num` matrices of `n_value` rows and `d_value` columns.

    `dst_nz_c0_stride` and `dst_nz_n_stride` are in 32-byte blocks, and the rest in elements.
    """

    nd_num: int = 0
    n_value: int = 0
    d_value: int = 0
    src_nd_matrix_stride: int = 0
    src_d_value: int = 0
    dst_nz_c0_stride: int = 0
    dst_nz_n_stride: int = 0
    dst_nz_matrix_stride: int = 0


@dataclass
class Dn2NzParams:
    """Dn2NzParams: as Nd2NzParams, but each of the `d_value` columns is contiguous in GM."""

    dn_num: int = 0
    n_value: int = 0
    d_value: int = 0
    src_dn_matrix_stride: int = 0
    src_d_value: int = 0
    dst_nz_c0_stride: int = 0
    dst_nz_n_stride: int = 0
    dst_nz_matrix_stride: int = 0


class BlockMode(IntEnum):
    BLOCK_MODE_NORMAL = 0
    BLOCK_MODE_MATRIX = 1
    BLOCK_MODE_VECTOR = 2
    BLOCK_MODE_SMALL_CHANNEL = 3
    BLOCK_MODE_DEPTHWISE = 4


class DeqScale(IntEnum):
    DEQ_NONE = 0
    DEQ = 1
    VDEQ = 2
    DEQ8 = 3
    VDEQ8 = 4
    DEQ16 = 5
    VDEQ16 = 6


@dataclass
class DataCopyEnhancedParams:
    """DataCopyEnhancedParams, which only the 310P acts on."""

    _cpp = CppStruct(required=7)

    block_mode: BlockMode = BlockMode.BLOCK_MODE_NORMAL
    deq_scale: DeqScale = DeqScale.DEQ_NONE
    deq_value: int = 0
    sid_store_mode: int = 0
    is_relu: bool = False
    pad_mode: int = 0
    pad_value: int = 0
    deq_tensor_addr: int = 0
