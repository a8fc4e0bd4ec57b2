"""The enums and parameter structs of the copies out of L0C."""

from dataclasses import dataclass, field
from enum import IntEnum

from hcclsim._data.cpp_types import CppStruct, cpp_enum


@cpp_enum(is_scoped=False)
class QuantMode_t(IntEnum):  # noqa: N801
    """A leading V takes a quant word for each column, rather than one for all."""

    NoQuant = 0
    F322F16 = 1
    VQF322HIF8_PRE = 2
    QF322HIF8_PRE = 3
    VQF322HIF8_PRE_HYBRID = 4
    QF322HIF8_PRE_HYBRID = 5
    VREQ8 = 8
    REQ8 = 9
    VDEQF16 = 10
    DEQF16 = 11
    VQF322FP8_PRE = 12
    QF322FP8_PRE = 13
    VQF322F32_PRE = 14
    QF322F32_PRE = 15
    F322BF16 = 16
    VQF322B8_PRE = 23
    QF322B8_PRE = 24
    VQF322F16_PRE = 31
    QF322F16_PRE = 32
    VQF322BF16_PRE = 33
    QF322BF16_PRE = 34
    VQS322BF16_PRE = 35
    QS322BF16_PRE = 36


class CO2Layout(IntEnum):
    NZ = 0
    ROW_MAJOR = 1
    COLUMN_MAJOR = 2


@dataclass(frozen=True)
class FixpipeConfig:
    """FixpipeConfig: the layout of the destination, and whether that is in UB."""

    _cpp = CppStruct(spellings={"is_to_ub": "isToUB"}, required=1)

    format: CO2Layout = CO2Layout.ROW_MAJOR
    is_to_ub: bool = False


CFG_NZ = FixpipeConfig(CO2Layout.NZ)
CFG_ROW_MAJOR = FixpipeConfig(CO2Layout.ROW_MAJOR)
CFG_COLUMN_MAJOR = FixpipeConfig(CO2Layout.COLUMN_MAJOR)


@dataclass
class FixpipeParamsV220:
    """FixpipeParamsV220.

    `src_stride` is in rows of L0C, and `src_nd_stride` in its fractals. `dst_stride` is in elements
    for ND, and in 32-byte blocks for NZ.
    """

    _cpp = CppStruct(required=5)

    n_size: int = 0
    m_size: int = 0
    src_stride: int = 0
    dst_stride: int = 0
    relu_en: bool = False
    quant_pre: QuantMode_t = QuantMode_t.NoQuant
    deq_scalar: int = 0
    nd_num: int = 1
    src_nd_stride: int = 0
    dst_nd_stride: int = 0
    unit_flag: int = 0
    is_channel_split: bool = False


@dataclass
class Nz2NdParams:
    """Nz2NdParams. Only FixpipeParams looks at the last two fields."""

    _cpp = CppStruct(required=3)

    nd_num: int = 1
    src_nd_stride: int = 0
    dst_nd_stride: int = 0
    nz2nd_en: bool = False
    original_n_size: int = 0


@dataclass
class Nz2DnParams:
    """Nz2DnParams: the matrices that a Fixpipe to COLUMN_MAJOR moves."""

    dn_num: int = 1
    src_nz_matrix_stride: int = 0
    dst_dn_matrix_stride: int = 0
    src_nz_c0_stride: int = 0


@dataclass
class FixpipeParamsArch3510:
    """FixpipeParamsArch3510. The source's strides are in rows of L0C, and the others in elements.

    `params` is a Nz2DnParams for COLUMN_MAJOR.
    """

    _cpp = CppStruct(is_written_by_hand=True)

    n_size: int = 0
    m_size: int = 0
    src_stride: int = 0
    dst_stride: int = 0
    quant_pre: QuantMode_t = QuantMode_t.NoQuant
    deq_scalar: int = 0
    relu_en: bool = False
    unit_flag: int = 0
    dual_dst_ctl: int = 0
    sub_block_id: int = 0
    is_channel_split: bool = False
    params: Nz2NdParams | Nz2DnParams = field(default_factory=Nz2NdParams)


@dataclass
class QuantParams:
    """QuantParams: the conversion of a FixpipeParams, and its quant word."""

    _cpp = CppStruct(required=1)

    quant_pre: QuantMode_t = QuantMode_t.NoQuant
    deq_scalar: int = 0


@dataclass
class FixpipeParams:
    """FixpipeParams<T>, of early releases: a burst is a strip of 16 columns, in 32-byte blocks.

    `src_stride` is a gap in fractals. `dst_stride` is a gap in blocks for NZ.
    """

    _cpp = CppStruct(is_written_by_hand=True)

    cburst_num: int = 1
    burst_len: int = 1
    src_stride: int = 0
    dst_stride: int = 0
    relu_en: bool = False
    unit_flag: int = 0
    quant_params: QuantParams = field(default_factory=QuantParams)
    nz2nd_params: Nz2NdParams = field(default_factory=Nz2NdParams)


@dataclass
class DataCopyCO12DstParams:
    """DataCopyCO12DstParams. Its units are those of FixpipeParamsV220."""

    _cpp = CppStruct(required=8)

    n_size: int = 0
    m_size: int = 0
    dst_stride: int = 0
    src_stride: int = 0
    quant_pre: QuantMode_t = QuantMode_t.NoQuant
    relu_pre: int = 0
    channel_split: bool = False
    nz2nd_en: bool = False
    unit_flag: int = 0
    clip_relu_pre: int = 0
    elt_wise_op: int = 0
    sid: int = 0
