"""Where a block's elements lie. Addresses come from the org shape alone."""

from collections.abc import Iterator
from typing import NamedTuple

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.dtypes import Array
from hcclsim._data.enums import IterateOrder
from hcclsim._device.access import Operation, Region
from hcclsim._device.matmul.types import Extent
from hcclsim._device.memory import Pointer


class Stored(NamedTuple):
    """A block of a row-major matrix, as it is stored."""

    pointer: Pointer
    rows: int
    columns: int
    stride: int  # elements from one row to the next

    def read(self, op: Operation) -> Array:
        dtype, size = self.pointer.dtype, self.pointer.dtype.sizeof()
        return op.read(self.pointer, self.columns * size, self.rows, self.stride * size).typed(
            dtype
        )

    def write(self, op: Operation, values: Array) -> None:
        op.write(self.pointer, Region(values.view("u1")), self.stride * values.itemsize)


class Tile(NamedTuple):
    row: int
    column: int
    height: int
    width: int


def tiles(single: Extent, tiling: TCubeTiling, order: IterateOrder) -> Iterator[Tile]:
    """In the order of Iterate: groups of `step` tiles along one axis sweep the other axis."""
    base_m, base_n = tiling.base_m, tiling.base_n
    along_m = (
        tiling.iterate_order if order is IterateOrder.UNDEF else order
    ) == IterateOrder.ORDER_M
    counts = ceil_div(single.m, base_m), ceil_div(single.n, base_n)
    swept, grouped = counts if along_m else counts[::-1]
    step = tiling.step_n if along_m else tiling.step_m
    for first in range(0, grouped, step):
        for outer in range(swept):
            for inner in range(first, min(first + step, grouped)):
                p, q = (outer, inner) if along_m else (inner, outer)
                row, column = p * base_m, q * base_n
                yield Tile(row, column, min(base_m, single.m - row), min(base_n, single.n - column))
