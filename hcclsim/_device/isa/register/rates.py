"""The rates of register instructions, from the vendor's tables of theoretical rates on the 950."""

from typing import NamedTuple

from hcclsim._data.dtypes import DataType
from hcclsim._device.isa.table.types import types
from hcclsim._device.timing.costs import FULL_RATE, VectorCost, VectorRate


class Rates(NamedTuple):
    """One row's cycles for a register. Those of a type that the vendor omits are inferred."""

    rate: VectorRate = FULL_RATE
    documented: str = ""  # The types that the vendor lists; bool stands for masks.

    def cost(self, dtype: DataType) -> VectorCost:
        rate = VectorRate(self.rate.exceptions.get(dtype, self.rate.cycles), self.rate.is_slow)
        return VectorCost(rate, dtype in types(self.documented))


def cycles(count: int, documented: str) -> Rates:
    return Rates(VectorRate(count), documented)


def slower_for(slower: str, others: str) -> Rates:
    """The `slower` types take two cycles, and the `others` one."""
    return Rates(VectorRate(exceptions=dict.fromkeys(types(slower), 2)), f"{slower} {others}")


INTEGER_LANES = "i8 u8 i16 u16 i32 u32"
NUMBER_LANES = f"{INTEGER_LANES} f16 bf16 f32"
ANY_LANES = f"{NUMBER_LANES} i4 e2m1 e1m2 hif8 e4m3 e5m2 e8m0"  # The vendor's b8, b16 and b32.

INFERRED = Rates()
ON_MASKS = cycles(1, "bool")
ON_FLOATS = cycles(1, "f16 f32")
ON_NUMBERS = cycles(1, NUMBER_LANES)
CONTIGUOUS = cycles(1, f"{ANY_LANES} bool")
SCATTERED = cycles(2, ANY_LANES)
SUMS = slower_for(INTEGER_LANES, "f16 bf16 f32")
PRODUCTS = slower_for(INTEGER_LANES, "f16 f32")
# It is 16 elements a cycle, which is half of the profile's rate for the slow unit.
SLOW = Rates(VectorRate(2, is_slow=True), "f16 f32")
