"""Where a core's block lies, and the order of its tiles. In GM, strides come from the org shape."""

from collections.abc import Iterator
from typing import NamedTuple

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.dtypes import Array
from hcclsim._data.enums import CubeFormat, IterateOrder
from hcclsim._data.features import Features
from hcclsim._device.isa.cube.fractals import FRACTAL_ROWS, c0_of
from hcclsim._device.library.matmul.storage import Stored
from hcclsim._device.library.matmul.types import Extent, OrgShape, Signature
from hcclsim._device.memory.spaces import Pointer, Space


class Operand(NamedTuple):
    """An input as its setter gave it. A scalar A is an array of one element."""

    source: Pointer | Array
    transposed: bool = False


class Tile(NamedTuple):
    """A rectangle of C, whose position counts from the start of this core's block."""

    row: int
    column: int
    height: int
    width: int

    @property
    def corner(self) -> tuple[int, int]:
        return self.row, self.column

    @property
    def slices(self) -> tuple[slice, slice]:
        row, column, height, width = self
        return slice(row, row + height), slice(column, column + width)


def tiles(single: Extent, tiling: TCubeTiling, order: IterateOrder) -> Iterator[Tile]:
    """The tiles in Iterate's order: groups of `step` tiles along one axis sweep the other axis."""
    base_m, base_n = tiling.base_m, tiling.base_n
    chosen = tiling.iterate_order if order is IterateOrder.UNDEF else order
    along_m = chosen == IterateOrder.ORDER_M
    counts = ceil_div(single.m, base_m), ceil_div(single.n, base_n)
    swept, grouped = counts if along_m else counts[::-1]
    step = tiling.step_n if along_m else tiling.step_m
    for first in range(0, grouped, step):
        for outer in range(swept):
            for inner in range(first, min(first + step, grouped)):
                tile_m, tile_n = (outer, inner) if along_m else (inner, outer)
                row, column = tile_m * base_m, tile_n * base_n
                yield Tile(row, column, min(base_m, single.m - row), min(base_n, single.n - column))


class Geometry(NamedTuple):
    """Everything that decides an element's offset."""

    types: Signature
    org: OrgShape
    single: Extent
    has: Features

    def is_flipped(self, name: str, transposed: bool) -> bool:
        """Whether A or B is stored column by column, by transposition or by its format."""
        return transposed != (self.types.of(name).format is CubeFormat.COLUMN_MAJOR)

    def input(self, name: str, pointer: Pointer, transposed: bool, packed: bool = False) -> Stored:
        """The layout of A or B. A `packed` one holds only this core's block."""
        (m, n, k), org = self.single, self.org
        if name == "A":
            block, whole = (m, k), (org.m, org.ka)
        else:
            block, whole = (k, n), (org.kb, org.n)
        in_l1 = pointer.space is Space.L1
        follows_org = in_l1 and self.has.org_shapes_in_l1 and self.types.config.do_multi_data_load
        if packed or not (pointer.space is Space.GM or follows_org):
            whole = block
        if self.is_flipped(name, transposed):
            block, whole = block[::-1], whole[::-1]
        format, (whole_rows, whole_columns) = self.types.of(name).format, whole
        if format is CubeFormat.NZ or (in_l1 and format is not CubeFormat.VECTOR):
            return Stored(pointer, *block, round_up(whole_rows, FRACTAL_ROWS), c0_of(pointer.dtype))
        return Stored(pointer, *block, whole_columns)

    @property
    def output_unit(self) -> int:
        """The width of what is written to C is rounded up to a multiple of this many elements."""
        c = self.types.c
        if c.format is CubeFormat.NZ:
            return c0_of(c.dtype) if self.types.config.is_enable_channel_split else FRACTAL_ROWS
        return c0_of(c.dtype) if c.format is CubeFormat.ND_ALIGN else 1

    def output(self, dst: Pointer, packed: Tile | None = None) -> Stored:
        """The layout of this core's C, or of one `packed` tile of it."""
        c, unit = self.types.c, self.output_unit
        m, n = (packed.height, packed.width) if packed else (self.single.m, self.single.n)
        rows, stride = (m, n) if packed else (self.org.m, self.org.kc)
        if c.format is CubeFormat.COLUMN_MAJOR:
            return Stored(dst, n, m, rows)
        if c.format is not CubeFormat.NZ:
            return Stored(dst, m, n, round_up(stride, unit))
        if packed or self.types.config.is_enable_channel_split:
            rows = round_up(rows, FRACTAL_ROWS)
        return Stored(dst, m, n, rows, max(unit, c0_of(c.dtype)))
