"""Saturation, scalar conversions and atomics."""

from hcclsim._device.isa.scalar import bits, casts
from hcclsim._device.isa.scalar.atomics import AtomicDtype, AtomicOp
from hcclsim._device.isa.scalar.limits import NumericLimits
from hcclsim._device.isa.special_registers import OverrideStrategy, SaturationMode

__all__ = ["AtomicDtype", "AtomicOp", "NumericLimits", "OverrideStrategy", "SaturationMode"]
