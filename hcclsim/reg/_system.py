"""The memory barrier, and the special registers that vector functions depend on."""

from enum import Enum

from hcclsim._data.usage import integer
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.register.function import SpecialRegisters, VectorStep
from hcclsim._device.isa.register.loop_batching import BatchMode
from hcclsim._device.isa.register.values import VECTOR_BYTES
from hcclsim._device.machine.call import Call, current_core
from hcclsim.reg._instruction import Form, define


class MemType(Enum):
    """MEM_TYPE. Its value is the kinds of access that go first, and the kinds that wait."""

    VST_VLD = "VST", "VLD"
    VLD_VST = "VLD", "VST"
    VST_VST = "VST", "VST"
    VV_ALL = "VLD VST", "VLD VST"
    VST_LD = "VST", "LD"
    VLD_ST = "VLD", "ST"
    VST_ST = "VST", "ST"
    VS_ALL = "VLD VST", "LD ST"
    ST_VLD = "ST", "VLD"
    LD_VST = "LD", "VST"
    ST_VST = "ST", "VST"
    SV_ALL = "LD ST", "VLD VST"
    ST_LD = "ST", "LD"
    LD_ST = "LD", "ST"
    ST_ST = "ST", "ST"
    SS_ALL = "LD ST", "LD ST"


def _barrier(step: VectorStep, kind: MemType) -> None:
    earlier, later = kind.value
    step.function.port.ordering.barrier(earlier.split(), later.split())


def _clear_count(step: VectorStep) -> None:
    step.core.extension(SpecialRegisters).squeezed_bytes = 0


define(
    "asc_mem_bar",
    "later UB accesses of the second kind wait for earlier ones of the first.",
    lambda: [Form((MemType,), _barrier, batch_mode=BatchMode.PURE)],
)
define("asc_clear_ar_spr", "reset the count of squeezed bytes.", lambda: [Form((), _clear_count)])


def asc_get_vf_len() -> int:
    """asc_get_vf_len: the bytes in a vector register."""
    if not current_core("asc_get_vf_len").vector_function:
        Call.begin("asc_get_vf_len").require_chip(lambda chip: chip._is_950)
    return VECTOR_BYTES


def asc_get_ctrl() -> int:
    """asc_get_ctrl: this core's control register."""
    return Call.begin("asc_get_ctrl").core.extension(ControlRegister).value.bits


def asc_set_ctrl(config: int) -> None:
    """asc_set_ctrl. Bits 48, 50, 53, 59 and 60 choose between saturating and overflowing."""
    register = Call.begin("asc_set_ctrl").core.extension(ControlRegister)
    register.write(integer(config, "asc_set_ctrl's value"))


def asc_set_vector_mask(mask_high: int, mask_low: int) -> None:
    """asc_set_vector_mask: the 128 bits that asc_get_mask_spr_b16 and _b32 read."""
    registers = Call.begin("asc_set_vector_mask").core.extension(SpecialRegisters)
    high, low = (integer(each, "a half of the mask") % 2**64 for each in (mask_high, mask_low))
    registers.vector_mask = high << 64 | low


def asc_get_squeeze_status() -> int:
    """asc_get_squeeze_status: the bytes that asc_squeeze_with_status has kept since the reset."""
    call = Call.begin("asc_get_squeeze_status")
    call.require_chip(lambda chip: chip._is_950)
    return call.core.extension(SpecialRegisters).squeezed_bytes
