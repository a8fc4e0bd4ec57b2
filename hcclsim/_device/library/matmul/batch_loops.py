"""IterateNBatch: several IterateBatches in one message, whose results go to the workspace."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hcclsim._data.arithmetic import round_up
from hcclsim._data.enums import CubeFormat, LayoutMode, PipeID
from hcclsim._device.isa.cube.fractals import c0_of
from hcclsim._device.library.matmul import batches
from hcclsim._device.library.matmul.cube import Cube, Output
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Runs
from hcclsim._engine.clock import SyncPoint
from hcclsim._engine.timeline import Awaited, Work
from hcclsim._rules.matmul import MATMUL_NOT_READY


class BatchResult(NamedTuple):
    """Where one IterateBatch of the loop has put its matrices of C."""

    start: Pointer
    runs: Runs

    def copy(self, call: Call, dst: Pointer) -> None:
        """Copy the matrices to UB. Interleaved ones keep the gaps between their rows."""
        length, count, pitch = self.runs
        pipe = call.ready(PipeID.PIPE_MTE2)
        run = call.core.kernel_run
        time = run.buses.local_copy(call.core, pipe, length * (count or 1))
        run.timeline.spend(pipe, time, Work.COMPUTE, call.name, call.source)
        op = call.issue(pipe)
        op.write(dst, op.read(self.start, length, count, pitch), pitch)


class WaitingBatches:
    """The results of IterateNBatch<false> that are yet to be fetched, and when each is done."""

    def __init__(self, results: Iterable[tuple[BatchResult, SyncPoint]] = ()) -> None:
        self._left = deque(enumerate(results))

    def take(self, call: Call) -> tuple[int, BatchResult]:
        """Wait for the next batch, and return its number and its result."""
        if not self._left:
            call.report(
                MATMUL_NOT_READY,
                f"{call.name} waits for ever: no batch is waiting in the workspace",
                hint="call it once for each loop of an iterate_n_batch that has sync=False",
            )
        number, (result, done) = self._left.popleft()
        call.core.scalar.join(done, call, Awaited(f"batch {number} of the Matmul"))
        return number, result


def run(
    call: Call, cube: Cube, output: Output, batch: batches.Batch, loops: int
) -> Iterator[BatchResult]:
    """Compute one batch at each step. The operands move on by the tiling's layouts."""
    first = dict(cube.operands)
    outputs = batch.size // batches.summed_per_output(cube.types, cube.tiling)
    biases = outputs * cube.tiling.c_layout_info_s2 if cube.types.config.is_bias_batch else 0
    for loop in range(loops):
        offsets = {name: _offset(cube, name, loop * batch.count_of(name)) for name in "AB"}
        offsets["bias"] = loop * biases
        for name, offset in offsets.items():
            if (operand := first.get(name)) and isinstance(operand.source, Pointer):
                cube.operands[name] = operand._replace(source=operand.source.advance(offset))
        dst = output.dst.advance(_offset(cube, "C", loop * outputs))
        cube.iterate_batch(call, output._replace(dst=dst), batch, partial_sum=False)
        yield BatchResult(dst, _runs(cube, outputs))
    cube.operands.update(first)


def _width(cube: Cube, name: str, columns: int) -> int:
    kind = cube.types.of(name)
    return round_up(columns, c0_of(kind.dtype)) if kind.format is CubeFormat.ND_ALIGN else columns


def _offset(cube: Cube, name: str, index: int) -> int:
    """The first element of matrix `index` of A, B or C."""
    _, rows, n, g, d = batches.axes(cube.tiling, name)
    width = _width(cube, name, d)
    match cube.types.of(name).layout:
        case LayoutMode.SBNGD:
            return index * width
        case LayoutMode.BSNGD:
            outer, inner = divmod(index, max(n * g, 1))
            return (outer * rows * n * g + inner) * width
    return index * rows * width


def _runs(cube: Cube, outputs: int) -> Runs:
    """The bytes of one batch's `outputs` matrices of C."""
    kind, axes = cube.types.c, batches.axes(cube.tiling, "C")
    row_bytes = _width(cube, "C", cube.single.n) * kind.dtype.sizeof()
    if kind.layout is LayoutMode.BSNGD:
        side_by_side = axes.n * axes.g
    elif kind.layout is LayoutMode.SBNGD:
        side_by_side = axes.b * axes.n * axes.g
    else:
        side_by_side = outputs
    return Runs(outputs * row_bytes, cube.single.m, side_by_side * row_bytes)
