"""One Matmul object as the cube core runs it.

A pass lasts from setting the operands to fetching the last tile. Its whole product is one BLAS
call, which Iterate hands out tile by tile, so a result does not depend on how it is fetched.
"""

import copy
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._device.isa.cube import arithmetic
from hcclsim._device.isa.cube.matrix import Matrix
from hcclsim._device.library.matmul import (
    batches,
    checks,
    tiler_settings,
    tiling_checks,
)
from hcclsim._device.library.matmul.addressing import Geometry, Operand, Tile, tiles
from hcclsim._device.library.matmul.coverage import MatmulCoverage
from hcclsim._device.library.matmul.cube_buffers import CubeBuffers
from hcclsim._device.library.matmul.datapath import Datapath
from hcclsim._device.library.matmul.servers import CubeServers
from hcclsim._device.library.matmul.storage import Stored
from hcclsim._device.library.matmul.timing import Pipes
from hcclsim._device.library.matmul.types import Extent, OrgShape, Signature, needs_quant
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._rules import matmul as rules


class Output(NamedTuple):
    """Where a call's result goes, and how."""

    dst: Pointer
    atomic: str = ""  # or "sum", "max" or "min"
    packed: bool = False  # sequential write


class Result(NamedTuple):
    """One tile of sums."""

    tile: Tile
    sums: Matrix
    words: Matrix | None  # a quant word for each of its columns
    made: Call


@dataclass
class _Pass:
    """What Iterate still has to hand out."""

    steps: deque[tuple[Tile, int]]  # Each tile to come, with the first k of its slice.
    words: Matrix | None  # A quant word for each column of the block.
    factors: tuple[Matrix, Matrix] | None = None  # A and B, if the output is partial.
    sums: Matrix | None = None  # The whole product, if the output is not partial.


class Cube:
    """Its methods take `sync` only to match `CubeClient`'s. A cube core's calls ignore it."""

    def __init__(self, types: Signature, pipes: Pipes) -> None:
        self.types = types
        self.datapath = Datapath(types, pipes)
        self.tiling = TCubeTiling()
        self.host_settings: list[tiler_settings.TilerSettings] = []
        self.org = OrgShape(0, 0, 0, 0, 0)
        self.single = Extent(0, 0, 0)
        self.operands: dict[str, Operand] = {}  # "A", "B", "quant", and "bias" while it is on
        self.held: Result | None = None  # The tile in the accumulator, until it is fetched.
        self._pass: _Pass | None = None
        self._batch_sums: Matrix | None = None  # What IterateBatch left in the accumulator.

    @property
    def is_initialised(self) -> bool:
        return self.single.m > 0

    @property
    def is_exhausted(self) -> bool:
        return bool(self._pass and not self._pass.steps)

    def geometry(self, call: Call) -> Geometry:
        return Geometry(self.types, self.org, self.single, call.core.chip._has)

    def init(self, call: Call, tiling: TCubeTiling) -> None:
        tiling_checks.check_tiling(call, tiling, self.types)
        recent = call.core.kernel_run.device.extension(tiler_settings.RecentTilings)
        self.tiling = tiling = copy.copy(tiling)
        self.host_settings = recent.recall(tiling)
        tiling_checks.check_host_settings(
            call, self.host_settings, self.types, bool(tiling.is_bias)
        )
        coverage = call.core.kernel_run.extension(MatmulCoverage)
        coverage.expect(call, tiling.used_core_num, self.host_settings)
        self.set_org_shape(call, OrgShape(tiling.m, tiling.n, tiling.k_a, tiling.k_b, tiling.n))
        self.single = Extent(tiling.single_core_m, tiling.single_core_n, tiling.single_core_k)
        self.operands = {name: Operand(each.source) for name, each in self.operands.items()}
        self.end(call)

    def set_org_shape(self, call: Call, org: OrgShape) -> None:
        checks.check_org_shape(call, org)
        self.org = org._replace(kc=org.kc or org.n)

    def set_tail(self, call: Call, tail: Extent) -> None:
        if self._pass and self._pass.steps:
            call.report(
                rules.MATMUL_CALL_ORDER,
                f"{call.name} is called in the middle of a pass",
                hint="set the shape before the first iterate, or call end() first",
            )
            return
        sizes = zip(self.single, tail, strict=True)
        self.single = Extent(*(old if new == -1 else new for old, new in sizes))

    def set_operand(self, call: Call, name: str, operand: Operand | None) -> None:
        if operand is None:
            self.operands.pop(name, None)
            return
        self.operands[name] = operand
        self.datapath.evict(name)
        if name != "quant":
            self.rewind()

    def set_hf32(self, call: Call, mode: int | None) -> None:
        self.datapath.hf32_mode = mode

    def rewind(self) -> None:
        """Make the next Iterate start a new pass."""
        self._pass = None

    def iterate(self, call: Call, partial_sum: bool = False, sync: bool = True) -> bool:
        if self.is_exhausted:
            return False
        is_first = self._pass is None
        start = self._earlier_sums(call, None) if partial_sum else None
        self.drop_tile(call)
        if self._pass is None:
            self._pass = self._start(call, start)
        current = self._pass
        tile, k = current.steps.popleft()
        rows, columns = tile.slices
        depth = min(self.tiling.base_k, self.single.k - k) if current.factors else self.single.k
        self.datapath.clock.multiply(call, Extent(tile.height, tile.width, depth))
        if current.factors:
            (a, b), base_k = current.factors, self.tiling.base_k
            along_k = slice(k, k + base_k)
            sums = arithmetic.multiply(a.cut(rows, along_k), b.cut(along_k, columns), None, base_k)
        else:
            assert current.sums
            sums = current.sums.cut(rows, columns)
        words = current.words.cut(slice(None), columns) if current.words else None
        self.held = Result(tile, sums, words, call)
        if not current.steps and not is_first:
            for name in "AB":
                self.datapath.check_unchanged(call, name)
        return True

    def _earlier_sums(self, call: Call, left_over: Matrix | None) -> Matrix | None:
        """Take over the accumulator, for enPartialSum: the held tile, or else `left_over`."""
        held, self.held = self.held, None
        m, n, _ = self.single
        sums = held.sums if held else left_over
        if m > self.tiling.base_m or n > self.tiling.base_n:
            hint = "fix the tile to the block with set_fix_split, or add atomically in GM"
            checks.refuse(call, "enPartialSum on a block of several tiles", hint)
        elif sums and sums.values.shape == (m, n):
            return sums
        else:
            call.report(
                rules.MATMUL_CALL_ORDER,
                f"{call.name} has enPartialSum, but no {m} x {n} sum is held to add to",
                hint="pass False for the first slice of K; call get_tensor_c or end after the last",
            )
        return None

    def drop_tile(self, call: Call | None) -> None:
        """Report an unfetched tile. `call` needs the accumulator; None means the kernel ends."""
        if held := self.held:
            self.held = None
            held.made.report(
                rules.MATMUL_CALL_ORDER,
                f"{held.made.name} computes a tile that is never fetched",
                hint="call get_tensor_c once after each iterate",
                also=[(call.source, f"{call.name} discards it")] if call else [],
            )

    def take_tile(self, call: Call) -> Result | None:
        held, self.held = self.held, None
        if not held:
            call.report(
                rules.MATMUL_CALL_ORDER,
                f"{call.name} has no tile to fetch",
                hint="call it once inside each turn of `while mm.iterate():`",
            )
        return held

    def get_tensor_c(self, call: Call, output: Output, sync: bool = True) -> None:
        if result := self.take_tile(call):
            self.write(call, result, output)

    def iterate_all(self, call: Call, output: Output, sync: bool = True) -> None:
        """The direct path ignores sequential write."""
        output = output._replace(packed=False)
        if self.is_exhausted:
            call.report(
                rules.MATMUL_CALL_ORDER,
                f"{call.name} has nothing left to compute",
                hint="call set_tensor_a or set_tensor_b to start another pass",
            )
        elif self._pass or self.types.config.is_partial_output:
            while self.iterate(call):
                self.get_tensor_c(call, output)
        else:
            self.drop_tile(call)
            current = self._pass = self._start(call, None, at_once=True)
            assert current.sums
            block = Tile(0, 0, self.single.m, self.single.n)
            self.write(call, Result(block, current.sums, current.words, call), output)
            self._pass = _Pass(deque(), None)

    def iterate_batch(
        self, call: Call, output: Output, batch: batches.Batch, partial_sum: bool, sync: bool = True
    ) -> None:
        self._require_ready(call)
        sums = self._continue_batch(call) if partial_sum else None
        self.drop_tile(call)
        types, tiling, (m, n, _) = self.types, self.tiling, self.single
        for fault in batches.faults(call, batch, types, tiling, self.single, output.packed):
            checks.refuse(call, fault)
            return
        geometry, block = self.geometry(call), Tile(0, 0, m, n)
        first = geometry.output(output.dst, block if output.packed else None)
        group = batches.summed_per_output(types, tiling)
        for index in range(batch.size):
            inputs = [self._locate(call, name, batch, index) for name in "AB"]
            a, b = self._load(call, inputs, at_once=True)
            row = index // group if types.config.is_bias_batch else 0
            sums = arithmetic.multiply(a, b, sums or self._bias(call, row), tiling.base_k)
            self.datapath.multiply(call, self.single)
            if (index + 1) % group == 0 or index + 1 == batch.size:
                stored = batches.member_of_batch(first, "C", index // group, types, tiling)
                values = self._narrow(call, sums, None)
                self._batch_sums = sums
                sums = sums if partial_sum else None
                self.datapath.store(call, values, stored, (0, 0), output.atomic, geometry)
        self._pass = _Pass(deque(), None)

    def _continue_batch(self, call: Call) -> Matrix | None:
        self.operands.pop("bias", None)
        sums = self._earlier_sums(call, self._batch_sums)
        if sums and self.tiling.db_l0c == 2:
            call.report(
                rules.MATMUL_BAD_MODE,
                f"{call.name} has enPartialSum, but the tiling has two accumulators, and which "
                "of them is added to is not documented; hcclsim takes the one used last",
                hint="set the tiling's db_l0c to 1",
                severity="warning",
            )
        return sums

    def end(self, call: Call, keeps_sums: bool = False) -> None:
        if not keeps_sums:
            self._batch_sums = None
        self.drop_tile(call)
        self.rewind()
        self.datapath.evict("A", "B")
        call.core.extension(CubeBuffers).release(self)

    def write(self, call: Call, result: Result, output: Output) -> None:
        geometry, tile = self.geometry(call), result.tile
        values = self._narrow(call, result.sums, result.words)
        stored = geometry.output(output.dst, tile if output.packed else None)
        at = (0, 0) if output.packed else tile.corner
        self.datapath.store(call, values, stored, at, output.atomic, geometry)
        if output.atomic == "sum" and "bias" in self.operands and self.single.k < self.org.ka:
            bias, a = self.operands["bias"].source, self.operands["A"].source
            if isinstance(bias, Pointer) and isinstance(a, Pointer) and tile.corner == (0, 0):
                coverage = call.core.kernel_run.extension(MatmulCoverage)
                coverage.add_biased_slice(call, output.dst.address, bias.address, a.address)

    def _narrow(self, call: Call, sums: Matrix, words: Matrix | None) -> Matrix:
        control = call.core.kernel_run.extension(CubeServers).control(call)
        can_shift = call.core.chip._has.quant_shift
        return arithmetic.narrow(sums, self.types.c.dtype, control, words, can_shift)

    def _require_ready(self, call: Call) -> None:
        if self.is_initialised:
            missing = [f"SetTensor{name}" for name in "AB" if name not in self.operands]
        else:
            missing = ["Init"]
        for setter in missing:
            call.report(
                rules.MATMUL_NOT_READY,
                f"{call.name} runs before {setter}",
                hint="give the object a tiling and both operands first",
            )
        call.core.extension(CubeBuffers).take(call, self)

    def _start(self, call: Call, earlier: Matrix | None, at_once: bool = False) -> _Pass:
        """Begin a pass that adds to `earlier`. With `at_once`, it is not handed out in tiles."""
        self._require_ready(call)
        self._batch_sums = None
        config, base_k = self.types.config, self.tiling.base_k
        a, b = self._load(call, [self._locate(call, name) for name in "AB"], at_once)
        if earlier:
            self.operands.pop("bias", None)
        start, words = earlier or self._bias(call, 0), self._quant_words(call)
        self.datapath.multiply(call, self.single)
        order = () if at_once else tiles(self.single, self.tiling, config.iterate_order)
        if config.is_partial_output:
            slices = range(0, self.single.k, base_k)
            return _Pass(deque((tile, k) for tile in order for k in slices), words, (a, b))
        sums = arithmetic.multiply(a, b, start, base_k)
        return _Pass(deque((tile, 0) for tile in order), words, sums=sums)

    def _locate(
        self, call: Call, name: str, batch: batches.Batch | None = None, index: int = 0
    ) -> Stored | None:
        """Where A or B lies for product `index` of a batch, or alone. A scalar A lies nowhere."""
        operand = self.operands[name]
        if not isinstance(operand.source, Pointer):
            return None
        stored = self.geometry(call).input(name, operand.source, operand.transposed, bool(batch))
        if not batch:
            return stored
        # If one operand has fewer matrices, each of them serves several products in a row.
        index //= batch.size // batch.count_of(name)
        self.datapath.evict(name)
        distance = batch.distance_of(name)
        return batches.member_of_batch(stored, name, index, self.types, self.tiling, distance)

    def _load(self, call: Call, inputs: list[Stored | None], at_once: bool) -> list[Matrix]:
        """With `at_once`, the whole product's time is spent here, rather than tile by tile."""
        self.datapath.begin(call, self.tiling, self.single, inputs)
        if at_once:  # Other cores run meanwhile, so spend the time before loading large arrays.
            self.datapath.clock.multiply(call, self.single)
        geometry = self.geometry(call)
        return [
            self.datapath.load(call, name, self.operands[name], geometry, stored)
            for name, stored in zip("AB", inputs, strict=True)
        ]

    def _bias(self, call: Call, row: int) -> Matrix | None:
        if "bias" not in self.operands:
            return None
        pointer, n = self.operands["bias"].source, self.single.n
        assert isinstance(pointer, Pointer)
        return self.datapath.load_row(call, pointer.advance(row * n), n)

    def _quant_words(self, call: Call) -> Matrix | None:
        if not needs_quant(self.types):
            return None
        if "quant" not in self.operands:
            call.report(
                rules.MATMUL_QUANT_MISSING,
                f"{call.name} turns {self.types.a.dtype} products into {self.types.c.dtype}, but "
                "no quant factor has been set",
                hint="call set_quant_scalar or set_quant_vector before iterating",
            )
        source = self.operands.get("quant", Operand(np.zeros(1, np.uint64))).source
        if isinstance(source, Pointer):
            return self.datapath.load_row(call, source, self.single.n)
        return Matrix(np.broadcast_to(source, (1, self.single.n)))
