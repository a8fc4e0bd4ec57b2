"""The times of the cube instructions, from the vendor's table of their peak rates."""

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.chips import Chip, on_950
from hcclsim._data.dtypes import DataType
from hcclsim._device.memory.spaces import Space
from hcclsim._device.timing import costs

# These rates are in bytes per cycle.
TABLE_RATE = 32  # To the bias table, the Fixpipe buffer and the memories for MX scales.
NARROW_RATE, WIDE_RATE = 128, 256
_SLOWEST_WINDOW = 16  # The most cycles that a 3D load takes to gather a fractal.
_FIXPIPE_ELEMENTS = 64
_STRIDED_FIXPIPE_ELEMENTS, _STRIDED_FIXPIPE_BYTES = 16, 32
# The vendor's ideal figures for a train of Mmads exceed their arithmetic by this much.
MMAD_START_CYCLES = 60


def move(chip: Chip, nbytes: int, rate: int) -> int:
    """The vendor gives no overhead, so the least time is that of any copy (inferred)."""
    return costs.cycles(chip, max(ceil_div(nbytes, rate), chip._timing.copy.issue_cycles))


def load_rate(chip: Chip, target: Space) -> int:
    return NARROW_RATE if target is Space.L0B and not on_950(chip) else WIDE_RATE


def feature_map_rate(chip: Chip, target: Space, stride: int, lines: int) -> int:
    """`lines` is the number of the output's lines that one fractal's windows lie on."""
    cycles = 2 * stride + (lines if lines > 1 else 0)
    cycles = min(cycles, _SLOWEST_WINDOW) if stride in (1, 2, 4, 8) else _SLOWEST_WINDOW
    return 512 // (cycles + (2 if load_rate(chip, target) == NARROW_RATE else 0))


def mmad(chip: Chip, m: int, n: int, k: int, dtype: DataType, is_hf32: bool) -> int:
    """The profile's efficiency stands for a whole Matmul's stalls, which are modelled here."""
    derated = costs.cube(chip, costs.Product(m, n, k, m, n, dtype, is_hf32))
    return round(derated * chip._timing.cube.efficiency)


def fixpipe_rate(dtype: DataType, is_strided: bool) -> int:
    """For each destination. The vendor gives none for GM, which is taken to be no quicker."""
    if is_strided:
        return min(_STRIDED_FIXPIPE_ELEMENTS * dtype.sizeof(), _STRIDED_FIXPIPE_BYTES)
    return min(_FIXPIPE_ELEMENTS * dtype.sizeof(), NARROW_RATE)
