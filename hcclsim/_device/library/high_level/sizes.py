"""The sizes in which the vendor's formulas for scratch and tilings count."""

from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._device.timing.costs import REPEAT_BYTES

HALF_BYTES, FLOAT_BYTES = 2, 4
FLOATS_PER_BLOCK = DATA_BLOCK // FLOAT_BYTES
FLOATS_PER_REPEAT = REPEAT_BYTES // FLOAT_BYTES  # It is also what one register of the 950 holds.
BRCB_ROWS = 8  # One repeat of Brcb spreads this many elements over a block each.
