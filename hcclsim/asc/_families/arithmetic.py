"""Masks, element-wise calls, casts, comparisons and fills."""

from hcclsim._device.isa.numerics.algorithms import (
    DivAlgo,
    ExpAlgo,
    LnAlgo,
    ReciprocalAlgo,
    RsqrtAlgo,
    SqrtAlgo,
)
from hcclsim._device.isa.vector.mask import MASK_PLACEHOLDER, MASK_PLACEHOLDER_LIST, MaskMode

__all__ = [
    "MASK_PLACEHOLDER",
    "MASK_PLACEHOLDER_LIST",
    "DivAlgo",
    "ExpAlgo",
    "LnAlgo",
    "MaskMode",
    "ReciprocalAlgo",
    "RsqrtAlgo",
    "SqrtAlgo",
]
