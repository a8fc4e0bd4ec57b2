"""The calls that read and write the control register, by its bits or by what they mean."""

from enum import Enum
from typing import Annotated

from hcclsim._data.chips import Chip
from hcclsim._data.usage import integer
from hcclsim._device.isa.copy.atomics import ATOMIC_BITS, Atomics
from hcclsim._device.isa.numerics import control
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import whole
from hcclsim._device.isa.table.rows import ascendc, builtin, c_api
from hcclsim._device.isa.vector.deq_scale import set_deq_scale
from hcclsim._device.isa.vector.mask import MaskRegister
from hcclsim._device.machine.call import Call
from hcclsim._rules.job import UNSUPPORTED

Bit = Annotated[int, whole(0, 63)]
_BIT_FIELD = Cpp("int8_t start_bit, int8_t end_bit")
_ALL_BITS = 2**64 - 1
_HIFLOAT8_OPERANDS = 1 << 45  # Mmad reads fp8_e4m3fn operands as hifloat8.
_COUNTER_MODE = 1 << 56  # The vector mask is a count of elements.
_SINGLE_BITS = (45, 48, 50, 53, 59, 60)  # SetCtrlSpr may set each of these alone on the 950.


class SaturationMode(Enum):
    """What a saturation flag applies to."""

    FLOAT = 0  # half arithmetic, and conversions to floats of 16 bits or fewer
    FLOAT8 = 1  # NaN in conversions to 8-bit floats
    INT = 2  # integer arithmetic
    CAST = 3  # conversions to integers


class OverrideStrategy(Enum):
    """Who decides whether a conversion saturates."""

    USE_API = 0
    USE_GLOBAL = 1


# Each mode's bit, and the value of that bit which means saturation.
_FLAGS = {
    SaturationMode.FLOAT: (control.KEEP_INF_NAN, False),
    SaturationMode.FLOAT8: (control.KEEP_FP8_NAN, False),
    SaturationMode.INT: (control.SATURATE_INTEGERS, True),
    SaturationMode.CAST: (control.WRAP_CONVERSIONS, False),
}


def _is_wide(chip: Chip) -> bool:
    return chip._has.wide_control_register


@builtin("get_ctrl")
@c_api("asc_get_ctrl")
def control_bits(call: Call) -> int:
    """This core's control register."""
    core = call.core
    counts = _COUNTER_MODE if core.extension(MaskRegister).counter_set_by else 0
    return core.extension(ControlRegister).bits | core.extension(Atomics).bits | counts


@builtin("set_ctrl")
@c_api("asc_set_ctrl")
def set_control_bits(call: Call, config: int) -> None:
    """Set the control register. Bits 48, 50, 53, 59 and 60 decide whether results saturate."""
    _write(call, config, _ALL_BITS)


def _write(call: Call, bits: int, mask: int) -> None:
    """Change the bits in `mask`. The atomic mode and the mask's mode are kept by their families."""
    bits = (control_bits(call) & ~mask) | (bits & mask)
    if bits & _HIFLOAT8_OPERANDS:
        call.report(
            UNSUPPORTED,
            f"{call.name} sets control bit 45, which is not modelled",
            hint="give the operands the type hifloat8",
        )
    call.core.extension(Atomics).set_bits(call, bits & ATOMIC_BITS)
    call.core.extension(ControlRegister).write(bits & ~ATOMIC_BITS & ~_COUNTER_MODE)
    mask_register = call.core.extension(MaskRegister)
    if not bits & _COUNTER_MODE:
        mask_register.counter_set_by = None
    elif not mask_register.counter_set_by:
        mask_register.counter_set_by = call


@ascendc("SetCtrlSpr", cpp=_BIT_FIELD)
def set_ctrl_spr(call: Call, start_bit: Bit, end_bit: Bit, value: int) -> None:
    """Store to bits of the control register. With bit 48 clear, half results saturate."""
    mask = _field(call, start_bit, end_bit)
    _write(call, integer(value, "SetCtrlSpr's value", 0, mask >> start_bit) << start_bit, mask)


@ascendc("GetCtrlSpr", cpp=_BIT_FIELD)
def get_ctrl_spr(call: Call, start_bit: Bit, end_bit: Bit) -> int:
    """Bits of the control register."""
    return (control_bits(call) & _field(call, start_bit, end_bit, is_read=True)) >> start_bit


@ascendc("ResetCtrlSpr", cpp=_BIT_FIELD)
def reset_ctrl_spr(call: Call, start_bit: Bit, end_bit: Bit) -> None:
    """Give bits the hardware's own values. For bit 48 that is saturation, unlike at launch."""
    _write(call, call.core.extension(ControlRegister).reset_value, _field(call, start_bit, end_bit))


def _field(call: Call, start_bit: int, end_bit: int, is_read: bool = False) -> int:
    """The mask of a range of bits, which the chip must let this call name."""
    mask = (2 << integer(end_bit, f"{call.name}'s end_bit", start_bit, 63)) - (1 << start_bit)
    chip = call.core.chip
    if _is_wide(chip):
        is_single = start_bit == end_bit and start_bit in _SINGLE_BITS
        is_allowed = is_read or is_single or not mask & ~ATOMIC_BITS
        hint = "it takes bits within 6 to 10, or one of 45, 48, 50, 53, 59 and 60 at a time"
    else:
        is_allowed = mask == control.KEEP_INF_NAN
        hint = "it takes only bit 48; SetSaturationFlag sets the modes of integers"
    if not is_allowed:
        bits = f"bit {start_bit}" if start_bit == end_bit else f"bits {start_bit} to {end_bit}"
        call.report(UNSUPPORTED, f"the {chip.name} does not support {call.name} of {bits}", hint)
    return mask


@c_api("asc_set_saturation_flag", chips=_is_wide)
@ascendc("SetSaturationFlag", cpp=Cpp("SaturationMode mode"))
def set_saturation_flag(call: Call, mode: SaturationMode, enable_sat: bool) -> None:
    """Choose whether results saturate. At launch, only conversions to integers do."""
    bit, means_saturation = _flag(call, mode)
    _write(call, bit if enable_sat == means_saturation else 0, bit)


@c_api("asc_get_saturation_flag", chips=_is_wide)
@ascendc("GetSaturationFlag", cpp=Cpp("SaturationMode mode"))
def get_saturation_flag(call: Call, mode: SaturationMode) -> bool:
    """Whether results saturate."""
    bit, means_saturation = _flag(call, mode)
    return bool(control_bits(call) & bit) == means_saturation


def _flag(call: Call, mode: SaturationMode) -> tuple[int, bool]:
    if mode is SaturationMode.FLOAT8:
        call.require_chip(_is_wide, f"{call.name} with FLOAT8")
    return _FLAGS[mode]


@c_api("asc_set_saturation_strategy", chips=_is_wide)
@ascendc("SetSaturationStrategy", cpp=Cpp("OverrideStrategy strategy"), chips=_is_wide)
def set_saturation_strategy(call: Call, strategy: OverrideStrategy) -> None:
    """Choose whether each conversion or the control register decides on saturation."""
    bit = control.OVERRIDE_SUFFIX
    _write(call, bit if strategy is OverrideStrategy.USE_GLOBAL else 0, bit)


@c_api("asc_get_saturation_strategy", chips=_is_wide)
@ascendc("GetSaturationStrategy", chips=_is_wide)
def get_saturation_strategy(call: Call) -> OverrideStrategy:
    """Whether each conversion or the control register decides on saturation."""
    is_global = control_bits(call) & control.OVERRIDE_SUFFIX
    return OverrideStrategy.USE_GLOBAL if is_global else OverrideStrategy.USE_API


@c_api("asc_init")
@ascendc("InitSocState")
def init_soc_state(call: Call) -> None:
    """Turn every lane of the vector mask on, and atomic copies off.

    The 950 also resets its control register, but for bit 48, and makes the scale of casts 1.
    """
    core = call.core
    core.extension(MaskRegister).reset()
    core.extension(Atomics).disable()
    if _is_wide(core.chip):
        set_deq_scale(call, 1.0)
        _write(call, core.extension(ControlRegister).reset_value, _ALL_BITS ^ control.KEEP_INF_NAN)
