"""The rates of register instructions, from the vendor's tables of theoretical rates on the 950."""

from typing import NamedTuple

from hcclsim._data.dtypes import DataType
from hcclsim._device.isa.register.lane_types import ANY_LANES, INTEGER_LANES, NUMBER_LANES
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


# The C API and the C++ API share these.
INFERRED = Rates()
ON_MASKS = cycles(1, "bool")
ON_FLOATS = cycles(1, "f16 f32")
ON_INTEGERS = cycles(1, INTEGER_LANES)
ON_NUMBERS = cycles(1, NUMBER_LANES)
CONTIGUOUS = cycles(1, f"{ANY_LANES} bool")
SCATTERED = cycles(2, ANY_LANES)
BLOCK_GATHERS = cycles(2, f"{ANY_LANES} i64 u64")
SUMS = slower_for(INTEGER_LANES, "f16 bf16 f32")
PRODUCTS = slower_for(INTEGER_LANES, "f16 f32")
LONG_ARITHMETIC = cycles(2, "i32 u32")  # It has a carry, or a result of two words.
SUM_REDUCTIONS = slower_for("i16 u16", "i32 u32 f16 f32")
ROUNDINGS = cycles(2, "f16 bf16 f32")
PERMUTATIONS = cycles(4, ANY_LANES)
SQUEEZES = cycles(5, f"{INTEGER_LANES} f16 f32")
UNSQUEEZES = cycles(4, INTEGER_LANES)
HISTOGRAMS = cycles(8, "u16")
# It is 16 elements a cycle, which is half of the profile's rate for the slow unit.
SLOW = Rates(VectorRate(2, is_slow=True), "f16 f32")
