"""One Matmul object as the cube core runs it.

A pass lasts from setting the operands to fetching the last tile. Its whole product is one BLAS
call, which Iterate hands out tile by tile, so a result does not depend on how it is fetched.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.dtypes import Array
from hcclsim._device import costs, numerics
from hcclsim._device.access import Operation
from hcclsim._device.call import Call
from hcclsim._device.core import Pipe
from hcclsim._device.matmul import checks
from hcclsim._device.matmul.addressing import Stored, Tile, tiles
from hcclsim._device.matmul.types import Extent, OrgShape, Signature
from hcclsim._device.memory import Pointer
from hcclsim._rules import matmul as rules


class Pipes(NamedTuple):
    load: Pipe
    multiply: Pipe
    store: Pipe


class Operand(NamedTuple):
    pointer: Pointer
    transposed: bool = False


@dataclass
class _Pass:
    product: Array
    remaining: Iterator[Tile]
    tile: Tile | None = None  # computed, and not fetched yet
    is_over: bool = False


class Cube:
    def __init__(self, signature: Signature, pipes: Pipes) -> None:
        self.signature = signature
        self.tiling: TCubeTiling | None = None
        self.org = OrgShape(0, 0, 0, 0, 0)
        self.single = Extent(0, 0, 0)
        self.operands: dict[str, Operand] = {}  # "A", "B", and "bias" while it is on
        self._pipes = pipes
        self._pass: _Pass | None = None

    @property
    def is_mid_pass(self) -> bool:
        return bool(self._pass and not self._pass.is_over)

    def init(self, call: Call, tiling: TCubeTiling) -> None:
        checks.check_tiling(call, tiling, self.signature)
        self.tiling = t = copy.copy(tiling)
        self.set_org_shape(call, OrgShape(t.m, t.n, t.k_a, t.k_b, t.n))
        self.single = Extent(t.single_core_m, t.single_core_n, t.single_core_k)
        self._pass = None

    def set_org_shape(self, call: Call, org: OrgShape) -> None:
        checks.check_org_shape(call, org)
        self.org = org._replace(kc=org.kc or org.n)

    def set_tail(self, call: Call, tail: Extent) -> None:
        self.single = Extent(
            *(old if new == -1 else new for old, new in zip(self.single, tail, strict=True))
        )

    def set_operand(self, call: Call, name: str, operand: Operand | None) -> None:
        if operand:
            self.operands[name], self._pass = operand, None
        else:
            self.operands.pop(name, None)

    def iterate(self, call: Call) -> bool:
        current = self._pass = self._pass or self._start(call)
        if current.tile:
            call.report(
                rules.MATMUL_CALL_ORDER,
                f"{call.name} moves on, but the tile before was never fetched",
                hint="call get_tensor_c once after each iterate",
            )
        current.tile = next(current.remaining, None)
        current.is_over = current.tile is None
        return not current.is_over

    def get_tensor_c(self, call: Call, dst: Pointer, sequential: bool) -> None:
        if not (self._pass and self._pass.tile):
            call.report(
                rules.MATMUL_CALL_ORDER,
                f"{call.name} has no tile to fetch",
                hint="call it once inside each turn of `while mm.iterate():`",
            )
            return
        tile, self._pass.tile = self._pass.tile, None
        self._write(call, dst, tile, sequential)

    def iterate_all(self, call: Call, dst: Pointer) -> None:
        if self._pass and self._pass.is_over:
            call.report(
                rules.MATMUL_CALL_ORDER,
                f"{call.name} has nothing left to compute",
                hint="call set_tensor_a or set_tensor_b to start another pass",
            )
        elif self._pass:
            while self.iterate(call):
                self.get_tensor_c(call, dst, sequential=False)
        else:
            self._pass = self._start(call)
            self._write(call, dst, Tile(0, 0, self.single.m, self.single.n), sequential=False)
            self._pass.remaining, self._pass.is_over = iter(()), True

    def end(self, call: Call) -> None:
        self._pass = None

    def _start(self, call: Call) -> _Pass:
        missing = [name for name in "AB" if name not in self.operands]
        if missing or not self.tiling:
            call.report(
                rules.MATMUL_NOT_READY,
                f"{call.name} runs before " + (f"SetTensor{missing[0]}" if self.tiling else "Init"),
                hint="give the object a tiling and both operands first",
            )
        assert self.tiling
        (m, n, k), org, chip = self.single, self.org, call.core.chip
        bits = self.signature.a.dtype.bits
        load = call.issue(self._pipes.load, costs.copy(chip, (m + n) * k * bits // 8))
        a = self._read(call, load, "A", (m, k), (org.ka, org.m))
        b = self._read(call, load, "B", (k, n), (org.n, org.kb))
        with np.errstate(all="ignore"):
            product = a @ b
            if "bias" in self.operands:
                product += self._read(call, load, "bias", (1, n), (n, 1))
        self._follow(call, self._pipes.multiply, self._pipes.load, costs.cube(chip, m, n, k, bits))
        return _Pass(product, tiles(self.single, self.tiling, self.signature.config.iterate_order))

    def _read(
        self, call: Call, op: Operation, name: str, shape: tuple[int, int], strides: tuple[int, int]
    ) -> Array:
        """`strides` are the row strides for the plain and for the transposed operand."""
        pointer, transposed = self.operands[name]
        rows, columns = shape[::-1] if transposed else shape
        stored = Stored(pointer, rows, columns, strides[transposed])
        checks.check_stride(call, name, stored)
        values = numerics.convert(stored.read(op), pointer.dtype, dtypes.float32)
        return values.T if transposed else values

    def _write(self, call: Call, dst: Pointer, tile: Tile, sequential: bool) -> None:
        assert self._pass
        row, column, height, width = tile
        values = self._pass.product[row : row + height, column : column + width]
        values = numerics.convert(values, dtypes.float32, dst.dtype)
        if sequential:
            stored = Stored(dst, height, width, width)
        else:
            stored = Stored(dst.advance(row * self.org.kc + column), height, width, self.org.kc)
            checks.check_stride(call, "C", stored._replace(columns=self.single.n))
        duration = costs.copy(call.core.chip, values.nbytes)
        stored.write(self._follow(call, self._pipes.store, self._pipes.multiply, duration), values)

    def _follow(self, call: Call, pipe: Pipe, earlier: Pipe, duration: int) -> Operation:
        """The library orders its own stages."""
        pipe.join(earlier.stamp())
        return call.issue(pipe, duration, in_order=True)
