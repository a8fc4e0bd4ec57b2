"""How long one core takes for an operation without contention, in picoseconds."""

from collections.abc import Mapping
from typing import NamedTuple

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.chips import Chip, on_950
from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._engine.clock import PICOSECONDS_PER_US, transfer_time

_FRACTAL = 16
REPEAT_BYTES = 256


class VectorRate(NamedTuple):
    """How quickly the vector unit runs one instruction, as a share of the profile's peak rates."""

    cycles: int = 1  # For each 256 bytes of its widest operand.
    is_slow: bool = False  # It takes the unit for Exp and Div, which counts elements.
    exceptions: Mapping[DataType, int] = {}  # The cycles of those types that differ.

    def cycles_for(self, chip: Chip, dtype: DataType, nbytes: int) -> int:
        rates, times = chip._timing.vector, self.exceptions.get(dtype, self.cycles)
        if self.is_slow:
            return times * ceil_div(nbytes // dtype.sizeof(), rates.slow_elements_per_cycle)
        return times * ceil_div(nbytes, rates.bytes_per_cycle)


FULL_RATE, SLOW_RATE = VectorRate(), VectorRate(is_slow=True)


class VectorCost(NamedTuple):
    """A row's cost. The vendor's table covers the A2 and A3, and the 950's is inferred from it."""

    rate: VectorRate = FULL_RATE
    is_documented: bool = True
    on_950: VectorRate | None = None  # It is given where the 950 evidently differs.

    def time(self, chip: Chip, dtype: DataType, nbytes: int) -> int:
        rate = self.on_950 if self.on_950 and on_950(chip) else self.rate
        return vector(chip, rate.cycles_for(chip, dtype, nbytes))


def cycles(chip: Chip, count: float) -> int:
    return round(count * PICOSECONDS_PER_US / chip._timing.clock_mhz)


def vector(chip: Chip, busy_cycles: int) -> int:
    return cycles(chip, chip._timing.vector.start_cycles + busy_cycles)


def bus(chip: Chip, cold_bytes: float, cached_bytes: float) -> int:
    """The bus time of bytes from HBM and from L2, during which other cores must wait."""
    rates = chip._timing.copy
    hbm, l2 = transfer_time(cold_bytes, rates.hbm_gb_s), transfer_time(cached_bytes, rates.l2_gb_s)
    return round(hbm + l2)


class Product(NamedTuple):
    """Part of a Matmul, which the cube works through in tiles of `base_m` x `base_n`."""

    m: int
    n: int
    k: int
    base_m: int
    base_n: int
    dtype: DataType  # the type of A and B
    is_hf32: bool = False

    def streamed_bytes(self) -> tuple[int, int]:
        """A is fetched again for each column of tiles, and B for each row."""
        row_bytes = self.k * self.dtype.bits // 8
        return (
            self.m * row_bytes * ceil_div(self.n, self.base_n),
            self.n * row_bytes * ceil_div(self.m, self.base_m),
        )


def cube(chip: Chip, product: Product) -> int:
    rates, bits = chip._timing.cube, product.dtype.bits
    wide = rates.macs_hf32 if product.is_hf32 else rates.macs_float32
    rate = {4: rates.macs_4_bit, 8: rates.macs_8_bit, 16: rates.macs_16_bit}.get(bits, wide)
    depth = round_up(product.k, DATA_BLOCK * 8 // bits)
    macs = round_up(product.m, _FRACTAL) * round_up(product.n, _FRACTAL) * depth
    return cycles(chip, macs / (rate * rates.efficiency))
