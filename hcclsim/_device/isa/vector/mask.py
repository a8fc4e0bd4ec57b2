"""The mask register, from which a C vector call with repeats takes its lanes."""

from hcclsim._device.isa.table.rows import c_api
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension

_ALL_LANES = 2**64 - 1, 2**64 - 1


class MaskRegister(Extension[Core]):
    words = _ALL_LANES  # The low one comes first.

    def reset(self) -> None:
        self.words = _ALL_LANES


@c_api("asc_set_vector_mask")
def set_vector_mask(call: Call, mask_high: int, mask_low: int) -> None:
    """The lanes of later calls with repeats. asc_get_mask_spr_b16 and _b32 read them too."""
    call.core.extension(MaskRegister).words = mask_low % 2**64, mask_high % 2**64
