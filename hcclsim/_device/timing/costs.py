"""How long one core takes for an operation without contention, in picoseconds."""

from functools import cache
from typing import NamedTuple

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.chips import Chip
from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._engine.clock import PICOSECONDS_PER_US, transfer_time

_FRACTAL = 16
# Exp and Div are documented; the others are inferred to use the same unit.
_SLOW = frozenset(["exp", "div", "ln", "log", "sqrt", "rsqrt", "reciprocal"])


def cycles(chip: Chip, count: float) -> int:
    return round(count * PICOSECONDS_PER_US / chip._timing.clock_mhz)


@cache
def is_slow(instruction: str) -> bool:
    return instruction.lower().removeprefix("asc_").partition("_")[0] in _SLOW


def vector(chip: Chip, nbytes: int, slow_elements: int = 0) -> int:
    rates = chip._timing.vector
    count = max(
        ceil_div(nbytes, rates.bytes_per_cycle),
        ceil_div(slow_elements, rates.slow_elements_per_cycle),
    )
    return cycles(chip, rates.start_cycles + count)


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
