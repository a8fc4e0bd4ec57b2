"""The cube's three stages for one Matmul object: load, multiply and store."""

from collections.abc import Iterable

import numpy as np

from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.enums import CubeFormat
from hcclsim._device.isa.copy.atomics import atomic_update
from hcclsim._device.isa.cube import arithmetic
from hcclsim._device.isa.cube.matrix import Matrix
from hcclsim._device.library.matmul import checks
from hcclsim._device.library.matmul.addressing import Geometry, Operand
from hcclsim._device.library.matmul.coverage import MatmulCoverage
from hcclsim._device.library.matmul.operand_cache import OperandCache
from hcclsim._device.library.matmul.servers import CubeServers
from hcclsim._device.library.matmul.storage import Stored
from hcclsim._device.library.matmul.timing import PassClock, Pipes
from hcclsim._device.library.matmul.types import Extent, Signature
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.poison import PoisonOrigin
from hcclsim._device.memory.snapshots import Snapshot
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._engine.timeline import Awaited
from hcclsim._rules import matmul as rules


class Datapath:
    """Hardware keeps blocks of A and B in L1 during a pass, and may then miss a change in GM.

    The model reads each operand once, and keeps a snapshot in order to report such a change.
    """

    clock: PassClock  # That of the latest pass.

    def __init__(self, types: Signature, pipes: Pipes) -> None:
        self.hf32_mode: int | None = None
        self.caches = True  # Whether operands stay in L1 after this call.
        self._types = types
        self._pipes = pipes
        self._cached: dict[str, tuple[Snapshot, Call]] = {}

    def load(
        self, call: Call, name: str, operand: Operand, geometry: Geometry, stored: Stored | None
    ) -> Matrix:
        """A or B as the cube multiplies it. `stored` is None for a scalar."""
        dtype, (m, _, k) = self._types.of(name).dtype, geometry.single
        if m != 1 and (not stored or self._types.of(name).format is CubeFormat.VECTOR):
            checks.refuse(call, f"a VECTOR or scalar A unless M is 1, but M is {m}")
        if stored:
            stored = checks.checked_input(call, name, stored, self._types)
            op, matrix = self._read(call, stored, name)
            if geometry.is_flipped(name, operand.transposed):
                matrix = matrix.transposed()
            matrix = call.core.kernel_run.extension(OperandCache).widen(op, stored, matrix, dtype)
        else:
            matrix = arithmetic.widen(Matrix(np.full((m, k), operand.source)), dtype)
        if self.hf32_mode is not None and dtype.bits == 32:
            return arithmetic.to_hf32(matrix, ties_away=self.hf32_mode == 1)
        return matrix

    def load_row(self, call: Call, pointer: Pointer, length: int) -> Matrix:
        """The bias or the quant words."""
        _, row = self._read(call, Stored(pointer, 1, length, length))
        return arithmetic.widen(row, pointer.dtype)

    def _read(self, call: Call, stored: Stored, name: str = "") -> tuple[Operation, Matrix]:
        """An operand with a `name` stays in L1."""
        pipe = self._pipes.load[stored.pointer.space]
        op = call.issue(pipe)
        matrix = stored.read(op)
        self._pipes.multiply.join(pipe.sync_point(), call)
        self.check_unchanged(call, name)
        if name and self.caches and stored.pointer.space is Space.GM:
            self.evict(name)
            self._cached[name] = op.snapshot(stored.pointer, stored.runs()), call
        return op, matrix

    def check_unchanged(self, call: Call, name: str) -> None:
        if name in self._cached:
            snapshot, loaded = self._cached[name]
            if snapshot.has_changed():
                call.report(
                    rules.MATMUL_STALE_OPERAND,
                    f"{name} has changed in GM since it was loaded, and {call.name} may be served "
                    "the old blocks from L1",
                    hint=f"finish the pass first, and call set_tensor_{name.lower()} again after "
                    "the change",
                    also=[(loaded.source, "loaded here")],
                )

    def evict(self, *names: str) -> None:
        for name in names:
            if name in self._cached:
                snapshot, _ = self._cached.pop(name)
                snapshot.discard()

    def begin(
        self, call: Call, tiling: TCubeTiling, single: Extent, inputs: Iterable[Stored | None]
    ) -> None:
        """Start the clock of a pass over A and B."""
        is_hf32 = self.hf32_mode is not None
        self.clock = PassClock(call, self._types, self._pipes, tiling, single, is_hf32)
        for name, stored in zip("AB", inputs, strict=True):
            if stored:
                self.clock.fill(call, name, stored)

    def multiply(self, call: Call, extent: Extent) -> None:
        """Order the product after its loads, and count it."""
        call.issue(self._pipes.multiply, in_order=True)
        call.core.kernel_run.extension(MatmulCoverage).count(extent.volume)

    def store(
        self,
        call: Call,
        block: Matrix,
        stored: Stored,
        at: tuple[int, int],
        atomic: str,
        geometry: Geometry,
    ) -> None:
        """Write a block that has C's type."""
        checks.check_output(call, stored, geometry)
        if self._types.c.format is CubeFormat.COLUMN_MAJOR:
            block, at = block.transposed(), at[::-1]
        if block.values.shape[1] % geometry.output_unit:
            is_local = stored.pointer.space is not Space.GM
            block = block.widened(geometry.output_unit, _padding_tag(call) if is_local else 0)
        op = self._issue_store(call, stored.pointer.space, block.values.size)
        cube_core = call.core.kernel_run.extension(CubeServers).cube_core(call)
        update = atomic_update(cube_core, atomic, stored.pointer.dtype) if atomic else None
        stored.write(op, block, *at, update)

    def _issue_store(self, call: Call, space: Space, elements: int) -> Operation:
        pipe = self._pipes.store[space]
        multiply = self._pipes.multiply
        pipe.join(multiply.sync_point(), call, lambda: Awaited("the product", *multiply.track))
        self.clock.drain(call, call.ready(pipe), elements)
        return call.issue(pipe, in_order=True)


def _padding_tag(call: Call) -> int:
    hint = "move only the valid columns, with data_copy_pad"
    return call.core.kernel_run.poison.tag(PoisonOrigin("Matmul's padding", hint, call.source))
