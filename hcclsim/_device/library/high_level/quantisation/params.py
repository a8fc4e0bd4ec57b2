"""The configs, policies and parameter structs of the six quantisation calls."""

from dataclasses import dataclass
from enum import IntEnum

from hcclsim._data.cpp_types import CppStruct, cpp_enum
from hcclsim._data.enums import RoundMode

_AGGREGATE = CppStruct(is_aggregate=True)


@cpp_enum("int32_t")
class QuantizePolicy(IntEnum):
    """QuantizePolicy: one scale for all, for each column, for each row, or for each group."""

    PER_TENSOR = 0
    PER_CHANNEL = 1
    PER_TOKEN = 2
    PER_GROUP = 3


@cpp_enum("int32_t")
class DequantizePolicy(IntEnum):
    PER_TENSOR = 0
    PER_CHANNEL = 1
    PER_TOKEN = 2
    PER_GROUP = 3


@cpp_enum("int32_t")
class AntiQuantizePolicy(IntEnum):
    PER_TENSOR = 0
    PER_CHANNEL = 1
    PER_TOKEN = 2
    PER_GROUP = 3


@cpp_enum("int32_t")
class AscendQuantPolicy(IntEnum):
    """AscendQuantPolicy. All but PER_TOKEN and PER_GROUP are reserved, as in the next two."""

    PER_TENSOR = 0
    PER_CHANNEL = 1
    PER_TOKEN = 2
    PER_GROUP = 3
    PER_CHANNEL_PER_GROUP = 4
    PER_TOKEN_PER_GROUP = 5


@cpp_enum("int32_t")
class AscendAntiQuantPolicy(IntEnum):
    PER_TENSOR = 0
    PER_CHANNEL = 1
    PER_TOKEN = 2
    PER_GROUP = 3
    PER_CHANNEL_PER_GROUP = 4
    PER_TOKEN_PER_GROUP = 5


@cpp_enum("int32_t")
class AscendDeQuantPolicy(IntEnum):
    PER_TOKEN = 0
    PER_GROUP = 1
    PER_CHANNEL_PER_GROUP = 2
    PER_TOKEN_PER_GROUP = 3


class DeQuantMode(IntEnum):
    """DeQuantMode: whether the shape {1, k * count, count} stands for k rows."""

    DEQUANT_WITH_SINGLE_ROW = 0
    DEQUANT_WITH_MULTI_ROW = 1


@dataclass(frozen=True)
class AscendQuantConfig:
    """AscendQuantConfig. Counts other than 0 replace the call's. The last three serve a policy."""

    calc_count: int = 0
    offset_count: int = 0
    scale_count: int = 0
    work_local_size: int = 0
    has_offset: bool = False
    k_dim: int = 1
    round_mode: RoundMode = RoundMode.CAST_RINT

    _cpp = CppStruct(
        required=4,
        members="constexpr AscendQuantConfig(bool hasOffset, int32_t kDim = 1, "
        "RoundMode roundMode = RoundMode::CAST_RINT) "
        ": hasOffset(hasOffset), kDim(kDim), roundMode(roundMode) {}",
    )


@dataclass(frozen=True)
class AscendDeQuantConfig:
    """AscendDeQuantConfig. `k_dim` is the axis along which groups run."""

    has_offset: bool = False
    k_dim: int = 1

    _cpp = _AGGREGATE


@dataclass(frozen=True)
class AscendAntiQuantConfig:
    """AscendAntiQuantConfig. With `is_transpose`, groups run along the other axis."""

    has_offset: bool = False
    is_transpose: bool = False
    k_dim: int = 1

    _cpp = _AGGREGATE


@dataclass(frozen=True)
class QuantizeConfig:
    policy: QuantizePolicy = QuantizePolicy.PER_TENSOR
    has_offset: bool = False
    round_mode: RoundMode = RoundMode.CAST_RINT
    k_dim: int = 1

    _cpp = _AGGREGATE


@dataclass(frozen=True)
class DequantizeConfig:
    policy: DequantizePolicy = DequantizePolicy.PER_TENSOR
    has_offset: bool = False
    k_dim: int = 1

    _cpp = _AGGREGATE


@dataclass(frozen=True)
class AntiQuantizeConfig:
    policy: AntiQuantizePolicy = AntiQuantizePolicy.PER_TENSOR
    has_offset: bool = False
    k_dim: int = 1

    _cpp = _AGGREGATE


@dataclass
class CountedMatrix:
    """A matrix of `m` rows and `n` columns, of which `cal_count` elements are converted."""

    m: int = 0
    n: int = 0
    cal_count: int = 0
    group_size: int = 0

    _cpp = _AGGREGATE


@dataclass
class AscendQuantParam(CountedMatrix):
    pass


@dataclass
class AscendDeQuantParam(CountedMatrix):
    pass


@dataclass
class AscendAntiQuantParam(CountedMatrix):
    pass


@dataclass
class WholeMatrix:
    """A matrix of `m` rows and `n` columns."""

    m: int = 0
    n: int = 0
    group_size: int = 0

    _cpp = _AGGREGATE


@dataclass
class QuantizeParams(WholeMatrix):
    pass


@dataclass
class DequantizeParams(WholeMatrix):
    pass


@dataclass
class AntiQuantizeParams(WholeMatrix):
    pass


@dataclass
class DequantParams:
    """DequantParams: `m` rows of `n` elements. The first `cal_count` of each are converted."""

    m: int = 0
    n: int = 0
    cal_count: int = 0

    _cpp = _AGGREGATE


@dataclass
class AntiQuantShapeInfo:
    """AntiQuantShapeInfo. Where it has 0, the tensor's own ShapeInfo is used."""

    offset_height: int = 0
    offset_width: int = 0
    scale_height: int = 0
    scale_width: int = 0

    _cpp = _AGGREGATE
