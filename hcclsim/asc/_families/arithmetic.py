"""Masks, element-wise calls, casts, comparisons and fills."""

from hcclsim._device.isa.numerics.algorithms import (
    DivAlgo,
    ExpAlgo,
    LnAlgo,
    ReciprocalAlgo,
    RsqrtAlgo,
    SqrtAlgo,
)
from hcclsim._device.isa.vector import dequantisation, fused, interpolation, intrinsics, masked_copy
from hcclsim._device.isa.vector.deq_scale import VdeqInfo, _vdeq_info_of_fields
from hcclsim._device.isa.vector.mask import MASK_PLACEHOLDER, MASK_PLACEHOLDER_LIST, MaskMode
from hcclsim._device.isa.vector.precision import (
    DivConfig,
    ExpConfig,
    LnConfig,
    ReciprocalConfig,
    RsqrtConfig,
    SqrtConfig,
)
from hcclsim._device.isa.vector.repeat_params import CopyRepeatParams
from hcclsim._device.isa.vector.scalar_operands import BinaryConfig

__all__ = [
    "MASK_PLACEHOLDER",
    "MASK_PLACEHOLDER_LIST",
    "BinaryConfig",
    "CopyRepeatParams",
    "DivAlgo",
    "DivConfig",
    "ExpAlgo",
    "ExpConfig",
    "LnAlgo",
    "LnConfig",
    "MaskMode",
    "ReciprocalAlgo",
    "ReciprocalConfig",
    "RsqrtAlgo",
    "RsqrtConfig",
    "SqrtAlgo",
    "SqrtConfig",
    "VdeqInfo",
]
__all__ += ["_vdeq_info_of_fields"]  # C++ finds it here.
