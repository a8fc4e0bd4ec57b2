"""Saturation, scalar conversions and atomics."""

from hcclsim._device.isa.special_registers import OverrideStrategy, SaturationMode

__all__ = ["OverrideStrategy", "SaturationMode"]
