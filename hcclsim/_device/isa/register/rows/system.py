"""The memory barrier, and the special registers that vector functions depend on."""

from enum import Enum

from hcclsim._data.chips import on_950
from hcclsim._device.isa.register.forms import define, overload
from hcclsim._device.isa.register.function import SpecialRegisters, VectorStep
from hcclsim._device.isa.register.parameters import member
from hcclsim._device.isa.register.traces import BatchMode
from hcclsim._device.isa.register.values import VECTOR_BYTES
from hcclsim._device.isa.table.forms import Scope
from hcclsim._device.isa.table.rows import c_api
from hcclsim._device.machine.call import Call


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
    lambda: [overload([member("kind", MemType)], _barrier, batch_mode=BatchMode.PURE)],
)
define(
    "asc_clear_ar_spr", "reset the count of squeezed bytes.", lambda: [overload((), _clear_count)]
)


@c_api("asc_get_vf_len", chips=on_950, scope=Scope.ANYWHERE, cpp=None)
def register_length(call: Call) -> int:
    """The bytes in a vector register."""
    return VECTOR_BYTES


@c_api("asc_get_squeeze_status", chips=on_950)
def squeeze_status(call: Call) -> int:
    """The bytes that asc_squeeze_with_status has kept since the reset."""
    return call.core.extension(SpecialRegisters).squeezed_bytes
