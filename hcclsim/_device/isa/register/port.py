"""A vector function's loads and stores in UB.

An access that is plainly inside its buffer skips the general checks. Each instruction's bytes go to
the race detector once, when the function ends.
"""

from collections.abc import Sequence

import numpy as np

from hcclsim._data.dtypes import Array, Bytes
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.register.ordering import VECTOR_LOAD, VECTOR_STORE, Ordering, Sweep
from hcclsim._device.isa.register.step import Cell, InstructionSite
from hcclsim._device.isa.register.traces import Trace
from hcclsim._device.isa.register.values import VECTOR_BYTES, copied
from hcclsim._device.machine.access import Operation
from hcclsim._device.memory.poison import PoisonOrigin, is_clean
from hcclsim._device.memory.spaces import Memory, Pointer, Region, view
from hcclsim._diagnostics.source import CallSite
from hcclsim._engine.boxes import Box
from hcclsim._engine.history import Mode

_FARTHEST = 2**62
# One record for the race detector: the call's name and site, the mode and the bytes.
Record = tuple[str, CallSite, Mode, Box]


class UbPort:
    """A vector function's only way to UB.

    In each method, `pointer` gives the buffer and type, and `start` the address in bytes. `cells`
    are the registers that are loaded or stored, whose accesses stay in order.
    """

    def __init__(self, op: Operation, ub: Memory) -> None:
        self.ordering = Ordering()
        self.trace: Trace | None = None  # It gets the instructions that run, and their accesses.
        self._op = op
        assert ub.poison is not None
        self._ub, self._poison = ub, ub.poison
        self._modes: dict[InstructionSite, Mode] = {}  # It has each step that has touched UB.
        # This has the length of each load whose pointer has no buffer.
        self._unbounded: dict[InstructionSite, int] = {}

    def load(
        self,
        step: InstructionSite,
        pointer: Pointer,
        start: int,
        length: int,
        align: int,
        cells: Sequence[Cell],
        kind: str = VECTOR_LOAD,
    ) -> Region:
        """Loads are always whole, so a tail may run past its buffer. Those bytes are poison."""
        end = start + length
        limit = self._check(step, Mode.READ, pointer, start, end, align)
        if self.trace:
            self.trace.extend((), [Sweep(step, kind, start, length)])
        data = self._ub.data[start:end].copy()
        if pointer.buffer is None:
            self._unbounded[step] = length
        if start < limit:
            self._record(step, Mode.READ, kind, ((start, limit),), cells)
        if limit == end and is_clean(self._poison[start:end]):
            return Region(data)
        poison = self._poison[start:end].copy()
        if limit < end:
            poison[max(limit - start, 0) :] = _past_the_buffer(step)
        return Region(data, poison)

    def store(
        self,
        step: InstructionSite,
        pointer: Pointer,
        start: int,
        value: Region,
        align: int,
        cells: Sequence[Cell],
        kind: str = VECTOR_STORE,
    ) -> None:
        data, poison = value
        end = start + data.size
        self._check(step, Mode.WRITE, pointer, start, end, align)
        if self.trace:
            self.trace.extend((), [Sweep(step, kind, start, data.size)])
        self._ub.data[start:end] = data
        self._poison[start:end] = 0 if poison is None else poison
        self._record(step, Mode.WRITE, kind, ((start, end),), cells)

    def gather(
        self, step: InstructionSite, pointer: Pointer, addresses: Array, cell: Cell
    ) -> Region:
        """Load the byte at each address."""
        limit = self._check_all(step, Mode.READ, pointer, addresses)
        poison: Bytes = self._poison[addresses]
        inside = addresses < limit
        if not inside.all():
            poison[~inside] = _past_the_buffer(step)
        self._record(step, Mode.READ, VECTOR_LOAD, _runs(addresses[inside]), [cell])
        return Region(self._ub.data[addresses], poison if poison.any() else None)

    def scatter(
        self, step: InstructionSite, pointer: Pointer, addresses: Array, value: Region, cell: Cell
    ) -> None:
        """Store each byte at its address."""
        self._check_all(step, Mode.WRITE, pointer, addresses)
        self._ub.data[addresses] = value.data
        self._poison[addresses] = 0 if value.poison is None else value.poison
        self._record(step, Mode.WRITE, VECTOR_STORE, _runs(addresses), [cell])

    def peek(self, step: InstructionSite, pointer: Pointer, start: int, length: int) -> Region:
        """Bytes that are fetched ahead. They count as loaded only when a load uses them."""
        self._require_ub(step, pointer)
        start = max(min(start, self._ub.data.size - length), 0)
        return copied(view(pointer._replace(offset=start), length))

    def require_aligned(
        self, step: InstructionSite, mode: Mode, pointer: Pointer, start: int, align: int
    ) -> None:
        """Check the address that a masked or scattered access starts from.

        It may lie outside UB, since only the active lanes count, but not so far outside that their
        addresses would overflow an array of int64.
        """
        if start % align or not -_FARTHEST < start < _FARTHEST:
            self._part(step).check(mode, pointer._replace(buffer=None), Box(start, 0), align)

    def require_clean(self, step: InstructionSite, value: Region, effect: str) -> None:
        if value.poison is not None:
            self._part(step).require_clean(value, effect)

    def note_sweep(self, sweep: Sweep, number: int) -> None:
        """Record the accesses that a batch has made without this port."""
        self.ordering.note_sweep(sweep, number)
        start, length, rows, pitch = sweep.box
        for row in range(rows):
            _extend(sweep.step.runs, start + row * pitch, start + row * pitch + length)

    def records(self) -> list[Record]:
        """What each instruction has touched, in as few runs as possible."""
        records: list[Record] = []
        for step, mode in self._modes.items():
            merged = list[list[int]]()
            for start, end in sorted(step.runs):
                _extend(merged, start, end)
            # With no buffer to end it, a load's masked tail may lie in what another pipe is using.
            unused = VECTOR_BYTES - self.ordering.shortest_tail
            tail = self._unbounded.get(step, 0) * unused // VECTOR_BYTES
            extents = (Box(start, end - start - tail) for start, end in merged)
            records += ((step.name, step.source, mode, extent) for extent in extents)
        return records

    def _check(
        self, step: InstructionSite, mode: Mode, pointer: Pointer, start: int, end: int, align: int
    ) -> int:
        """Returns where the access ends, or where its buffer does if a load runs past that."""
        ub, buffer = self._ub, pointer.buffer
        if (
            pointer.memory is ub
            and start >= 0
            and end <= ub.ready
            and start % align == 0
            and (not buffer or (buffer.start <= start and end <= buffer.end and not buffer.freed))
        ):
            return end
        self._require_ub(step, pointer)
        op, limit = self._part(step), end
        if mode is Mode.READ and buffer and end > buffer.end:
            limit = buffer.end
            op.check(mode, pointer._replace(buffer=None), Box(start, end - start), align)
        if start < limit:
            op.check(mode, pointer, Box(start, limit - start), align)
        if end > ub.ready:
            ub.initialise(end)
        return limit

    def _check_all(
        self, step: InstructionSite, mode: Mode, pointer: Pointer, addresses: Array
    ) -> int:
        """As `_check`, for scattered bytes. No replay can repeat such an access."""
        if self.trace:
            self.trace.can_replay = False
        if not addresses.size:
            return 0
        return self._check(step, mode, pointer, int(addresses.min()), int(addresses.max()) + 1, 1)

    def _require_ub(self, step: InstructionSite, pointer: Pointer) -> None:
        if pointer.memory is not self._ub:
            raise UsageError(
                f"{step.name} needs a pointer into this core's UB, but is given one into "
                f"{'another' if pointer.space is self._ub.space else 'its'} {pointer.memory.name}"
            )

    def _record(
        self,
        step: InstructionSite,
        mode: Mode,
        kind: str,
        runs: Sequence[tuple[int, int]],
        cells: Sequence[Cell],
    ) -> None:
        self.ordering.access(step, kind, runs, cells)
        self._modes[step] = mode
        for start, end in runs:
            _extend(step.runs, start, end)

    def _part(self, step: InstructionSite) -> Operation:
        return self._op.part(step.name, step.source)


def _extend(runs: list[list[int]], start: int, end: int) -> None:
    """Add some bytes to a list of [start, end] runs, as part of the last run if they touch it."""
    if not runs or not runs[-1][0] <= start <= runs[-1][1]:
        runs.append([start, end])
    elif end > runs[-1][1]:
        runs[-1][1] = end


def _runs(addresses: Array) -> list[tuple[int, int]]:
    """The start and the end of each run of consecutive addresses."""
    if not addresses.size:
        return []
    ordered = np.sort(addresses)
    gaps = np.flatnonzero(ordered[1:] - ordered[:-1] > 1)
    starts = [int(ordered[0]), *ordered[gaps + 1].tolist()]
    ends = [*(ordered[gaps] + 1).tolist(), int(ordered[-1]) + 1]
    return list(zip(starts, ends, strict=True))


def _past_the_buffer(step: InstructionSite) -> int:
    """The poison tag for such bytes. A replay would not add it, so the function gets no plan."""
    step.function.can_plan = False
    origin = PoisonOrigin(
        "whatever lay beyond the buffer that a load ran past",
        step.spelt("mask the tail with asc_update_mask, so that those lanes are not stored"),
        step.source,
    )
    return step.core.kernel_run.poison.tag(origin)
