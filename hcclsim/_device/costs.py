"""How long operations take, in picoseconds. Uncalibrated: nominal rates, with no contention."""

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.chips import Chip
from hcclsim._engine.clock import PICOSECONDS_PER_US

_COPY_START_CYCLES = 200
_VECTOR_START_CYCLES = 20
_VECTOR_BYTES_PER_CYCLE = 256


def cycles(chip: Chip, count: float) -> int:
    return round(count * 1e6 / chip._timing.clock_mhz)


def transfer(nbytes: float, gbps: float) -> int:
    return round(nbytes * 1000 / gbps)


def copy(chip: Chip, nbytes: int) -> int:
    return cycles(chip, _COPY_START_CYCLES) + transfer(nbytes, chip._timing.copy_gbps)


def vector(chip: Chip, nbytes: int) -> int:
    return cycles(chip, _VECTOR_START_CYCLES + ceil_div(nbytes, _VECTOR_BYTES_PER_CYCLE))


def collective(chip: Chip, steps: int, nbytes: float, starts: bool = True) -> int:
    """`steps` in turn, each of which moves `nbytes` over a link."""
    latency = round(chip._timing.collective_latency_us * PICOSECONDS_PER_US)
    return latency * starts + steps * transfer(nbytes, chip._timing.link_gbps)


def cube(chip: Chip, m: int, n: int, k: int, bits: int) -> int:
    """One cycle multiplies a 16 x 16 block by 32 bytes of K."""
    return cycles(chip, round_up(m, 16) * round_up(n, 16) // 256 * ceil_div(k * bits, 256))
