"""The control register, whose bits choose between saturating and overflowing."""

from typing import NamedTuple

from hcclsim._data.dtypes import DataType
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension

KEEP_INF_NAN = 1 << 48  # in half arithmetic, Matmul, and conversions to narrow floats
KEEP_FP8_NAN = 1 << 50  # in saturating conversions to 8-bit floats
SATURATE_INTEGERS = 1 << 53  # in integer arithmetic
WRAP_CONVERSIONS = 1 << 59  # in conversions to integers
OVERRIDE_SUFFIX = 1 << 60  # Bits 48 and 59 decide for conversions, whatever the call asks for.


class Control(NamedTuple):
    """All that a lane's result depends on beside its operands: the register's bits, and the chip.

    In `Control()`, floats follow IEEE 754, integer arithmetic wraps, and conversions to integers
    saturate.
    """

    bits: int = OVERRIDE_SUFFIX | KEEP_INF_NAN
    flushes_subnormals: bool = False  # in the formulas that are marked `flushes`
    fuses_multiply_add: bool = True

    @property
    def saturates_half(self) -> bool:
        return not self.bits & KEEP_INF_NAN

    @property
    def saturates_matmul(self) -> bool:
        """Whether Matmul's result saturates. The answer is the same for every float type of C."""
        return not self.bits & KEEP_INF_NAN

    @property
    def saturates_integers(self) -> bool:
        return bool(self.bits & SATURATE_INTEGERS)

    def saturates_conversion(self, target: DataType, asked: bool = True) -> bool:
        """Whether a conversion that can overflow saturates.

        `asked` is the `_sat` of a call on registers. A call on UB always asks.
        """
        if target.is_float and target.bits >= 32:
            return False
        if not self.bits & OVERRIDE_SUFFIX:
            return asked
        return not self.bits & (KEEP_INF_NAN if target.is_float else WRAP_CONVERSIONS)

    def keeps_nan(self, target: DataType) -> bool:
        """Whether NaN survives a saturating conversion."""
        return target.is_float and target.bits == 8 and bool(self.bits & KEEP_FP8_NAN)


IEEE = Control()


class ControlRegister(Extension[Core]):
    """One core's control register. Arithmetic takes `core.extension(ControlRegister).value`."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        # The hardware's own value has bit 48 clear. The boundary-value tables give inf and NaN as
        # the default, so the runtime is taken to set that bit at launch.
        self.reset_value = OVERRIDE_SUFFIX if owner.chip._has.wide_control_register else 0
        self.write(self.reset_value | KEEP_INF_NAN)

    def write(self, bits: int) -> None:
        has = self.owner.chip._has
        self.bits = bits
        # Without bit 60, a chip has no way to leave the choice to each call.
        effective = self.bits if has.wide_control_register else self.bits | OVERRIDE_SUFFIX
        self.value = Control(effective, has.flushes_subnormals, has.fused_multiply_add)
