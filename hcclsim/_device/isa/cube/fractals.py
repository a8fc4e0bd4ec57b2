"""The layouts of matrices in the cube's memories.

A fractal is 16 rows of 32 bytes; in L0C it is 16 rows of 16 sums. `c0` is its width in elements.
In NZ, the fractals of a strip of columns follow each other, and in ZZ those of a band of rows. The
ZN of L0B is the NZ of the transposed matrix. The functions here take or give one run of elements
for each strip or band, and any leading axes are kept.
"""

from hcclsim._data.dtypes import DATA_BLOCK, Array, DataType
from hcclsim._device.machine.access import Operation
from hcclsim._device.memory.spaces import Pointer, Region

FRACTAL_ROWS = 16
FRACTAL_BYTES = FRACTAL_ROWS * DATA_BLOCK
SUM_ROW_BYTES = FRACTAL_ROWS * 4  # One row of a fractal in L0C.
SUM_FRACTAL_BYTES = FRACTAL_ROWS * SUM_ROW_BYTES


def c0_of(dtype: DataType) -> int:
    return DATA_BLOCK * 8 // dtype.bits


def from_nz(strips: Array, c0: int) -> Array:
    *others, count, length = strips.shape
    pieces = strips.reshape(*others, count, length // c0, c0)
    return pieces.swapaxes(-3, -2).reshape(*others, length // c0, count * c0)


def to_nz(matrix: Array, c0: int) -> Array:
    *others, rows, columns = matrix.shape
    pieces = matrix.reshape(*others, rows, columns // c0, c0)
    return pieces.swapaxes(-3, -2).reshape(*others, columns // c0, rows * c0)


def from_zz(bands: Array, c0: int) -> Array:
    fractals = bands.reshape(len(bands), -1, FRACTAL_ROWS * c0)
    return from_nz(fractals, c0).reshape(len(bands) * FRACTAL_ROWS, -1)


def to_zz(matrix: Array, c0: int) -> Array:
    bands = matrix.reshape(-1, FRACTAL_ROWS, matrix.shape[1])
    return to_nz(bands, c0).reshape(len(bands), -1)


def transposed_nz(strips: Array, c0: int) -> Array:
    return to_nz(from_nz(strips, c0).swapaxes(-2, -1), c0)


def read_runs(
    op: Operation, first: Pointer, length: int, count: int, pitch: int, align: int = 0
) -> Region:
    """As `Operation.read`, but `pitch` may be negative."""
    if pitch >= 0:
        return op.read(first, length, count, pitch, align)
    data, tags = op.read(first.shift((count - 1) * pitch), length, count, -pitch, align)
    return Region(data[::-1], None if tags is None else tags[::-1])
