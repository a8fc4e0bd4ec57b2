"""The 950's choices of algorithm for Exp, Div and their like.

The model rounds every one correctly, which is within each documented bound. So they differ only in
whether subnormal numbers count as zero.
"""

from enum import IntEnum


class Algorithm(IntEnum):
    @property
    def keeps_subnormals(self) -> bool:
        return self.name.endswith("FTZ_FALSE") or self.name == "FAST_INVERSE"


class ExpAlgo(Algorithm):
    """ExpAlgo: whether Exp flushes subnormal numbers to zero (FTZ)."""

    INTRINSIC = 0
    PRECISION_1ULP_FTZ_TRUE = 1
    PRECISION_1ULP_FTZ_FALSE = 2


class LnAlgo(Algorithm):
    """LnAlgo: whether Ln flushes subnormal numbers to zero (FTZ)."""

    INTRINSIC = 0
    PRECISION_1ULP_FTZ_TRUE = 1
    PRECISION_1ULP_FTZ_FALSE = 2


class ReciprocalAlgo(Algorithm):
    """ReciprocalAlgo: whether Reciprocal flushes subnormal numbers to zero (FTZ)."""

    INTRINSIC = 0
    PRECISION_1ULP_FTZ_TRUE = 1
    PRECISION_1ULP_FTZ_FALSE = 2


class SqrtAlgo(Algorithm):
    """SqrtAlgo: Sqrt's precision, and whether it flushes subnormal numbers to zero (FTZ)."""

    INTRINSIC = 0
    FAST_INVERSE = 1
    PRECISION_1ULP_FTZ_TRUE = 2
    PRECISION_0ULP_FTZ_FALSE = 3
    PRECISION_1ULP_FTZ_FALSE = 4


class RsqrtAlgo(Algorithm):
    """RsqrtAlgo: Rsqrt's precision, and whether it flushes subnormal numbers to zero (FTZ)."""

    INTRINSIC = 0
    FAST_INVERSE = 1
    PRECISION_1ULP_FTZ_TRUE = 2
    PRECISION_0ULP_FTZ_FALSE = 3
    PRECISION_1ULP_FTZ_FALSE = 4


class DivAlgo(Algorithm):
    """DivAlgo: Div's precision, and whether it flushes subnormal numbers to zero (FTZ)."""

    INTRINSIC = 0
    DIFF_COMPENSATION = 1
    PRECISION_1ULP_FTZ_TRUE = 2
    PRECISION_0ULP_FTZ_TRUE = 3
    PRECISION_0ULP_FTZ_FALSE = 4
    PRECISION_1ULP_FTZ_FALSE = 5


class LogAlgo(Algorithm):
    """LogAlgo: whether Reg::Log flushes subnormal numbers to zero (FTZ)."""

    INTRINSIC = 0
    PRECISION_1ULP_FTZ_TRUE = 1
    PRECISION_1ULP_FTZ_FALSE = 2


class Log2Algo(Algorithm):
    """Log2Algo: whether Reg::Log2 flushes subnormal numbers to zero (FTZ)."""

    INTRINSIC = 0
    PRECISION_1ULP_FTZ_TRUE = 1
    PRECISION_1ULP_FTZ_FALSE = 2


class Log10Algo(Algorithm):
    """Log10Algo: whether Reg::Log10 flushes subnormal numbers to zero (FTZ)."""

    INTRINSIC = 0
    PRECISION_1ULP_FTZ_TRUE = 1
    PRECISION_1ULP_FTZ_FALSE = 2
