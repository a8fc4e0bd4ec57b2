"""The structs that the SoftMax family takes."""

# mypy: disable-error-code="valid-type"

from dataclasses import dataclass
from enum import IntEnum

from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.dtypes import uint32
from hcclsim._data.structs import Struct


class _RowTiling(Struct):
    src_m: uint32
    src_k: uint32
    src_size: uint32
    out_max_m: uint32
    out_max_k: uint32
    out_max_size: uint32
    split_m: uint32
    split_k: uint32
    split_size: uint32
    reduce_m: uint32
    reduce_k: uint32
    reduce_size: uint32
    range_m: uint32
    tail_m: uint32
    tail_split_size: uint32
    tail_reduce_size: uint32


class SoftMaxTiling(_RowTiling, Struct):
    """SoftMaxTiling: `src_m` rows of `src_k`, in `range_m` passes of `split_m` and a tail."""


class LogSoftMaxTiling(_RowTiling, Struct):
    """LogSoftMaxTiling. It has the fields of SoftMaxTiling."""


Tiling = SoftMaxTiling | LogSoftMaxTiling


@dataclass(frozen=True)
class SoftMaxShapeInfo:
    """SoftMaxShapeInfo: the shape with and without padding. With zeros, the source's is used."""

    src_m: int = 0
    src_k: int = 0
    ori_src_m: int = 0
    ori_src_k: int = 0

    _cpp = CppStruct(is_aggregate=True)


@dataclass(frozen=True)
class SoftMaxParams(SoftMaxShapeInfo):
    """SoftMaxParams: the shape of SoftmaxFlashV3, and how it shifts each row by its mean."""

    loop_cnt: int = 1
    split_mean_cnt: int = 8
    alpha: float = 0.9375


class SoftmaxMode(IntEnum):
    """SoftmaxMode: whether a row's sum or maximum fills a 32-byte block, or just one element."""

    SOFTMAX_NORMAL = 0
    SOFTMAX_OUTPUT_WITHOUT_BRC = 1


@dataclass(frozen=True)
class SoftmaxConfig:
    """SoftmaxConfig. If both are given, `ori_src_m` and `ori_src_k` fix the shape."""

    is_check_tiling: bool = True
    ori_src_m: int = 0
    ori_src_k: int = 0
    mode: SoftmaxMode = SoftmaxMode.SOFTMAX_NORMAL

    _cpp = CppStruct(required=1)


SOFTMAX_DEFAULT_CFG = SoftmaxConfig()
