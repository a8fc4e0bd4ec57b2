"""The memory barrier, and the special registers that vector functions depend on."""

from collections.abc import Sequence
from enum import Enum, IntEnum

from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import uint32
from hcclsim._device.isa.register.forms import Forms, RegisterForm, define, overload
from hcclsim._device.isa.register.function import SpecialRegisters, VectorStep
from hcclsim._device.isa.register.parameters import member, stored_to
from hcclsim._device.isa.register.registers import scalar
from hcclsim._device.isa.register.rows.pointers import (
    AT_OFFSET,
    AT_POINTER,
    POST_UPDATE,
    Addressing,
    typed_pointer,
)
from hcclsim._device.isa.register.traces import BatchMode
from hcclsim._device.isa.register.values import VECTOR_BYTES
from hcclsim._device.isa.table.forms import Cpp, Scope
from hcclsim._device.isa.table.rows import ascendc, c_api
from hcclsim._device.isa.tensors import LocalTensor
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


class SpecialPurposeReg(IntEnum):
    """SpecialPurposeReg: AR counts the bytes that squeezes have kept."""

    AR = 0


def barriers() -> Forms:
    def run(step: VectorStep, kind: MemType) -> None:
        earlier, later = kind.value
        step.function.port.ordering.barrier(earlier.split(), later.split())

    yield overload([member("kind", MemType)], run, batch_mode=BatchMode.PURE)


def clear_count(step: VectorStep) -> None:
    step.core.extension(SpecialRegisters).squeezed_bytes = 0


def _count_stores(modes: Sequence[Addressing]) -> Forms:
    def form(mode: Addressing) -> RegisterForm:
        def run(step: VectorStep, dst: LocalTensor, *offset: int) -> None:
            pointer, start = typed_pointer(step, dst, uint32), mode.locate(step, dst, 1, *offset)
            count = scalar(step, step.core.extension(SpecialRegisters).squeezed_bytes, uint32)
            step.function.port.store(step, pointer, start, count, uint32.sizeof(), [])

        return overload((stored_to(uint32, mode.moves), *mode.offset), run)

    return map(form, modes)


_COUNT = "store the count of squeezed bytes. The offset is in bytes."
define("asc_storealign_squeeze_status", _COUNT, _count_stores, (AT_POINTER, AT_OFFSET))
define("asc_storealign_squeeze_status_postupdate", _COUNT, _count_stores, POST_UPDATE)
define(
    "asc_mem_bar",
    "later UB accesses of the second kind wait for earlier ones of the first.",
    barriers,
)
define(
    "asc_clear_ar_spr asc_squeeze_and_storeunalign_init",
    "reset the count of squeezed bytes.",
    lambda: [overload((), clear_count)],
)


@c_api("asc_get_vf_len", chips=on_950, scope=Scope.ANYWHERE, cpp=None)
def register_length(call: Call) -> int:
    """The bytes in a vector register."""
    return VECTOR_BYTES


@c_api("asc_get_squeeze_status", chips=on_950)
def squeeze_status(call: Call) -> int:
    """The bytes that asc_squeeze_with_status has kept since the reset."""
    return call.core.extension(SpecialRegisters).squeezed_bytes


_BY_TEMPLATE = Cpp("SpecialPurposeReg spr")


@ascendc("GetSpr", chips=on_950, cpp=_BY_TEMPLATE)
def get_spr(call: Call, spr: SpecialPurposeReg) -> int:
    """The bytes that Reg::Squeeze has kept since the reset."""
    return squeeze_status(call)


@ascendc("ClearSpr", chips=on_950, cpp=_BY_TEMPLATE)
def clear_spr(call: Call, spr: SpecialPurposeReg) -> None:
    """Reset the count of squeezed bytes."""
    call.core.extension(SpecialRegisters).squeezed_bytes = 0
