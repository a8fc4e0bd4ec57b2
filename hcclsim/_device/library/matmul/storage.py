"""Blocks of matrices in flat memory, row-major (ND) or in strips of columns (NZ)."""

from typing import NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.dtypes import DATA_BLOCK, Array, Bytes
from hcclsim._device.isa.cube.fractals import FRACTAL_ROWS
from hcclsim._device.isa.cube.matrix import Matrix
from hcclsim._device.isa.numerics.conversion import unpack_int4
from hcclsim._device.machine.access import Operation
from hcclsim._device.memory.spaces import Pointer, Region, Runs
from hcclsim._device.memory.storage import Atomic


class Stored(NamedTuple):
    """A matrix as it is stored, from the element at `pointer` on."""

    pointer: Pointer
    rows: int
    columns: int
    stride: int  # ND: elements from one row to the next. NZ: rows in one strip
    strip: int = 0  # NZ: columns in one strip. ND: 0

    @property
    def overlaps_itself(self) -> bool:
        if self.strip:
            return self.columns > self.strip and self.rows > self.stride
        return self.rows > 1 and self.columns > self.stride

    def read(self, op: Operation) -> Matrix:
        data, poison = op.read(self.pointer, *self.runs())
        dtype, data = self.pointer.dtype, self._by_row(data)
        values = unpack_int4(data) if dtype is dtypes.int4 else data.view(dtype.numpy)
        tags = None
        if poison is not None and poison.any():
            tags = self._by_row(poison).reshape(self.rows, -1, dtype.sizeof()).max(-1)
            tags = tags.repeat(2, 1) if dtype is dtypes.int4 else tags
        return Matrix(values, tags).cut(slice(None), slice(self.columns))

    def runs(self) -> Runs:
        """The bytes that a read touches. NZ is fetched in whole fractals."""
        if self.strip:
            length = round_up(self.rows, FRACTAL_ROWS) * DATA_BLOCK
            return Runs(length, ceil_div(self.columns, self.strip), self.stride * DATA_BLOCK)
        bits = self.pointer.dtype.bits
        return Runs(ceil_div(self.columns * bits, 8), self.rows, self.stride * bits // 8)

    def _by_row(self, runs: Bytes) -> Bytes:
        if not self.strip:
            return runs
        strips = runs.reshape(len(runs), -1, DATA_BLOCK)[:, : self.rows]
        return strips.swapaxes(0, 1).reshape(self.rows, -1)

    def write(
        self, op: Operation, block: Matrix, row: int, column: int, atomic: Atomic | None
    ) -> None:
        """Store `block` at (row, column), or combine it with what is there by `atomic`."""
        (height, width), strip = block.values.shape, self.strip
        if not strip:
            self._put(op, row * self.stride + column, block, self.stride, atomic)
        elif not column % strip and not width % strip:

            def by_strip(array: Array) -> Array:
                return array.reshape(height, -1, strip).swapaxes(0, 1).reshape(-1, height * strip)

            tags = None if block.tags is None else by_strip(block.tags)
            runs = Matrix(by_strip(block.values), tags)
            self._put(op, column * self.stride + row * strip, runs, self.stride * strip, atomic)
        else:  # Strips of 32 are written 16 columns at a time, so a tile may end within one.
            for first in range(0, width, FRACTAL_ROWS):
                index, within = divmod(column + first, strip)
                half = block.cut(slice(None), slice(first, first + FRACTAL_ROWS))
                self._put(op, (index * self.stride + row) * strip + within, half, strip, atomic)

    def _put(
        self, op: Operation, offset: int, runs: Matrix, stride: int, atomic: Atomic | None
    ) -> None:
        target, size = self.pointer.advance(offset), self.pointer.dtype.sizeof()
        poison = None if runs.tags is None else runs.tags.repeat(size, 1)
        region = Region(np.ascontiguousarray(runs.values).view(np.uint8), poison)
        op.write(target, region, stride * size, atomic=atomic)
