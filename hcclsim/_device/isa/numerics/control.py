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
    """A value of the control register. `Control()` is the 950's documented value at launch."""

    bits: int = OVERRIDE_SUFFIX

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

    def saturates_conversion(self, target: DataType, asked: bool = False) -> bool:
        """Whether a conversion that can overflow saturates. `asked` is the call's `_sat`."""
        if target.is_float and target.bits >= 32:
            return False
        if not self.bits & OVERRIDE_SUFFIX:
            return asked
        return not self.bits & (KEEP_INF_NAN if target.is_float else WRAP_CONVERSIONS)

    def keeps_nan(self, target: DataType) -> bool:
        """Whether NaN survives a saturating conversion."""
        return target.is_float and target.bits == 8 and bool(self.bits & KEEP_FP8_NAN)


IEEE = Control(OVERRIDE_SUFFIX | KEEP_INF_NAN)  # Floats overflow to infinity, and integers wrap.


class ControlRegister(Extension[Core]):
    """One core's control register: `core.extension(ControlRegister).value`."""

    value = Control()
    _written = 0  # the bits that the kernel has stored to

    def write(self, bits: int, mask: int = 2**64 - 1) -> None:
        self.value = Control(self.value.bits & ~mask | bits & mask)
        self._written |= mask

    @property
    def for_matmul(self) -> Control:
        """The value that Matmul uses.

        A runtime may set bit 48 at launch, so overflow stays visible until the kernel writes that
        bit.
        """
        return Control(self.value.bits | KEEP_INF_NAN & ~self._written)
