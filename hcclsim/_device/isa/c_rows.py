"""Importing this completes the table with the rows that only the C API has."""

from hcclsim._device.isa import elementwise, system
from hcclsim._device.isa.copy import c_api as copies
from hcclsim._device.isa.cube import pointer_calls
from hcclsim._device.isa.register import registers

# When two families share a name, its docstring starts with that of the first to be imported.
from hcclsim._device.isa.register.rows import rearrange, aligned, indexed, masks  # isort: skip
from hcclsim._device.isa.register.rows import addr_reg, conversions, unaligned
from hcclsim._device.isa.register.rows.system import MemType
from hcclsim._device.isa.sync.c_api import LockMode
from hcclsim._device.isa.vector.block_transposing import AddressRegister

# The enums whose members are names of the C API.
C_ENUMS = AddressRegister, LockMode, MemType, masks.Pattern, registers.Position, registers.Quarter
