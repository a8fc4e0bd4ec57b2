"""The enums and parameter structs of the loads and of Mmad."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from hcclsim._data.cpp_types import CppStruct

_MMAD_CONSTRUCTORS = """
    constexpr MmadParams() {}
    constexpr MmadParams(int64_t m, int64_t n, int64_t k, int64_t flag, bool source, bool init)
        : m(m), n(n), k(k), unitFlag(flag), cmatrixSource(source), cmatrixInitVal(init) {}
    constexpr MmadParams(int64_t m, int64_t n, int64_t k, bool isBias, int64_t, bool, bool, bool)
        : m(m), n(n), k(k), isBias(isBias) {}
"""


class FmatrixMode(IntEnum):
    FMATRIX_LEFT = 0
    FMATRIX_RIGHT = 1


class HF32Mode(IntEnum):
    ENABLE = 0
    DISABLE = 1


class HF32TransMode(IntEnum):
    NEAREST_ZERO = 0
    NEAREST_EVEN = 1


@dataclass
class LoadData2DParams:
    """LoadData2DParams, in fractals. The source has a stride, and the destination a gap."""

    start_index: int = 0
    repeat_times: int = 0
    src_stride: int = 0
    sid: int = 0
    dst_gap: int = 0
    if_transpose: bool = False
    addr_mode: int = 0


@dataclass
class LoadData2DParamsV2:
    """LoadData2DParamsV2: a block of an NZ matrix, in fractals. Strides join strips of columns."""

    m_start_position: int = 0
    k_start_position: int = 0
    m_step: int = 0
    k_step: int = 0
    src_stride: int = 0
    dst_stride: int = 0
    if_transpose: bool = False
    sid: int = 0


@dataclass
class LoadData2DMxParams:
    """LoadData2DMxParams: a block of scales, in fractals of 16 by 2. Strides join bands of rows."""

    x_start_position: int = 0
    y_start_position: int = 0
    x_step: int = 0
    y_step: int = 0
    src_stride: int = 0
    dst_stride: int = 0


@dataclass
class LoadData2dTransposeParams:
    """LoadData2dTransposeParams. The source is counted in squares, and the gaps in fractals."""

    _cpp = CppStruct(required=5)

    start_index: int = 0
    repeat_times: int = 0
    src_stride: int = 0
    dst_gap: int = 0
    dst_frac_gap: int = 0
    addr_mode: int = 0


@dataclass
class LoadData2dTransposeParamsV2:
    """LoadData2dTransposeParamsV2, in which everything is counted in fractals."""

    _cpp = CppStruct(required=6)

    start_index: int = 0
    repeat_times: int = 0
    src_stride: int = 0
    dst_gap: int = 0
    dst_frac_gap: int = 0
    src_frac_gap: int = 0
    addr_mode: int = 0


@dataclass
class LoadData3DParamsV2:
    """LoadData3DParamsV2<T>. `pad_list` is left, right, top and bottom."""

    _cpp = CppStruct(is_written_by_hand=True)

    pad_list: Sequence[int] = (0, 0, 0, 0)
    l1_h: int = 0
    l1_w: int = 0
    channel_size: int = 0
    k_extension: int = 0
    m_extension: int = 0
    k_start_pt: int = 0
    m_start_pt: int = 0
    stride_w: int = 1
    stride_h: int = 1
    filter_w: int = 1
    filter_h: int = 1
    dilation_filter_w: int = 1
    dilation_filter_h: int = 1
    en_transpose: bool = False
    en_small_k: bool = False
    pad_value: float = 0
    filter_size_w: bool = False
    filter_size_h: bool = False
    f_matrix_ctrl: bool = False


@dataclass
class LoadData3DParamsV2Pro:
    """LoadData3DParamsV2Pro, which packs the block and the filter into a word each."""

    channel_size: int = 0
    en_transpose: bool = False
    en_small_k: bool = False
    filter_size_w: bool = False
    filter_size_h: bool = False
    f_matrix_ctrl: bool = False
    ext_config: int = 0
    filter_config: int = 0x010101010101


@dataclass(frozen=True)
class IsResetLoad3dConfig:
    """IsResetLoad3dConfig: which of the core's settings a 3D load takes from its params."""

    _cpp = CppStruct(is_aggregate=True)

    is_set_f_matrix: bool = True
    is_set_padding: bool = True


IS_RESER_LOAD3D_DEFAULT_CONFIG = IsResetLoad3dConfig()


@dataclass
class LoadDataRepeatParam:
    """LoadDataRepeatParam. Mode 0 repeats down the rows, and 1 along them."""

    _cpp = CppStruct(required=3)

    repeat_stride: int = 0
    repeat_time: int = 1
    repeat_mode: int = 0
    dst_stride: int = 0


@dataclass
class LoadDataRepeatParamWithStride(LoadDataRepeatParam):
    """LoadDataRepeatParamWithStride: the same fields, for SetLoadDataRepeatWithStride."""


@dataclass
class InitConstValueParams:
    """InitConstValueParams<T>. A block is 32 bytes in L1, and a fractal in L0A and L0B."""

    _cpp = CppStruct(is_written_by_hand=True)

    repeat_times: int = 0
    block_num: int = 0
    dst_gap: int = 0
    init_value: float = 0


@dataclass
class MmadParams:
    """MmadParams: A is `m` by `k`, and B is `k` by `n`. The last four fields have no effect."""

    _cpp = CppStruct(is_aggregate=True, members=_MMAD_CONSTRUCTORS)

    m: int = 0
    n: int = 0
    k: int = 0
    unit_flag: int = 0
    cmatrix_source: bool = False
    cmatrix_init_val: bool = True
    k_direction_align: bool = False
    disable_gemv: bool = False
    is_bias: bool = False
    fm_offset: int = 0
    en_ssparse: bool = False
    en_winograd_a: bool = False
    en_winograd_b: bool = False
