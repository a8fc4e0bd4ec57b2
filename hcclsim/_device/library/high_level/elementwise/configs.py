"""The template arguments with which a mathematical call chooses its algorithm on the 950."""

from dataclasses import dataclass
from enum import IntEnum

from hcclsim._data.cpp_types import CppStruct

FMOD_ITERATION_NUM_MAX = 11


@dataclass(frozen=True)
class Config:
    _cpp = CppStruct(is_aggregate=True)


class AtanAlgo(IntEnum):
    """AtanAlgo. Both give the same results here."""

    TAYLOR_EXPANSION = 0
    POLYNOMIAL_APPROXIMATION = 1


@dataclass(frozen=True)
class AtanConfig(Config):
    """AtanConfig."""

    algo: AtanAlgo = AtanAlgo.TAYLOR_EXPANSION


class CosAlgo(IntEnum):
    """CosAlgo. Only RADIAN_REDUCTION takes inputs beyond 65504."""

    POLYNOMIAL_APPROXIMATION = 0
    RADIAN_REDUCTION = 1


@dataclass(frozen=True)
class CosConfig(Config):
    """CosConfig."""

    algo: CosAlgo = CosAlgo.POLYNOMIAL_APPROXIMATION


class ErfAlgo(IntEnum):
    """ErfAlgo. Both give the same results here."""

    PADE_APPROXIMATION = 0
    SUBSECTION_POLYNOMIAL_APPROXIMATION = 1


@dataclass(frozen=True)
class ErfConfig(Config):
    """ErfConfig."""

    algo: ErfAlgo = ErfAlgo.PADE_APPROXIMATION


class FmodAlgo(IntEnum):
    """FmodAlgo. ITERATION_COMPENSATION is exact, and takes only floats."""

    NORMAL = 0
    ITERATION_COMPENSATION = 1


@dataclass(frozen=True)
class FmodConfig(Config):
    """FmodConfig."""

    algo: FmodAlgo = FmodAlgo.NORMAL
    iteration_num: int = FMOD_ITERATION_NUM_MAX


class PowerAlgo(IntEnum):
    """PowerAlgo. DOUBLE_FLOAT_TECH needs scratch, and also takes bfloat16."""

    INTRINSIC = 0
    DOUBLE_FLOAT_TECH = 1


@dataclass(frozen=True)
class PowerConfig(Config):
    """PowerConfig."""

    algo: PowerAlgo = PowerAlgo.INTRINSIC


class SinAlgo(IntEnum):
    """SinAlgo. Only RADIAN_REDUCTION takes inputs beyond 65504."""

    POLYNOMIAL_APPROXIMATION = 0
    RADIAN_REDUCTION = 1


@dataclass(frozen=True)
class SinConfig(Config):
    """SinConfig."""

    algo: SinAlgo = SinAlgo.POLYNOMIAL_APPROXIMATION


class TanhAlgo(IntEnum):
    """TanhAlgo. SUBSECTION_COMPENSATION keeps the accuracy of results near 0."""

    INTRINSIC = 0
    SUBSECTION_COMPENSATION = 1


@dataclass(frozen=True)
class TanhConfig(Config):
    """TanhConfig."""

    algo: TanhAlgo = TanhAlgo.INTRINSIC


@dataclass(frozen=True)
class _Reserved(Config):
    is_reuse_source: bool = False  # It has no effect.


class BitwiseAndConfig(_Reserved):
    """BitwiseAndConfig."""


class BitwiseNotConfig(_Reserved):
    """BitwiseNotConfig."""


class BitwiseOrConfig(_Reserved):
    """BitwiseOrConfig."""


class BitwiseXorConfig(_Reserved):
    """BitwiseXorConfig."""


class ClampConfig(_Reserved):
    """ClampConfig."""


class FmaConfig(_Reserved):
    """FmaConfig."""


class IsInfConfig(_Reserved):
    """IsInfConfig."""


class IsNanConfig(_Reserved):
    """IsNanConfig."""


class LogicalAndConfig(_Reserved):
    """LogicalAndConfig."""


class LogicalNotConfig(_Reserved):
    """LogicalNotConfig."""


class LogicalOrConfig(_Reserved):
    """LogicalOrConfig."""


class LogicalXorConfig(_Reserved):
    """LogicalXorConfig."""


class RintConfig(_Reserved):
    """RintConfig."""


class SinCosConfig(_Reserved):
    """SinCosConfig."""


@dataclass(frozen=True)
class LogicalAndsConfig(_Reserved):
    """LogicalAndsConfig. Of two tensors, `scalar_tensor_index` says which gives the scalar."""

    scalar_tensor_index: int = 1


@dataclass(frozen=True)
class LogicalOrsConfig(_Reserved):
    """LogicalOrsConfig. Of two tensors, `scalar_tensor_index` says which gives the scalar."""

    scalar_tensor_index: int = 1
