"""asc_update_addr_reg."""

from dataclasses import dataclass

from hcclsim._data.usage import UsageError, integer
from hcclsim._device.register.function import begin_instruction
from hcclsim.reg._registers import addr_reg


@dataclass(frozen=True)
class UpdateAddrReg:
    """The sum of each enclosing loop's counter times its offset, in elements of this width."""

    name: str
    unit: int  # bytes

    def __call__(self, *offsets: int) -> addr_reg:
        call, function = begin_instruction(self.name)
        if not offsets:
            raise UsageError(f"{self.name} takes 1 to 4 offsets")
        strides = [integer(offset, "an addr_reg's offset") % 2**32 for offset in offsets]
        register = addr_reg()
        register._set(function, function.nest.address(call, self.unit, strides))
        return register


INSTRUCTIONS = [
    UpdateAddrReg(f"{stem}_b{bits}", bits // 8)
    for stem in ("asc_update_addr_reg", "asc_create_iter_reg")  # the second is deprecated
    for bits in (8, 16, 32)
]
