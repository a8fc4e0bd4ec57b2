"""Runs the middle iterations of a straight-line loop as one batch of array operations.

The first two iterations and the last run one instruction at a time, with every check. The second is
then replayed through the instructions' own definitions, with a row for each middle iteration. If
those iterations could depend on each other or break a rule, nothing is stored and they too run one
by one.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import combinations
from typing import Any, Protocol

from hcclsim._device.isa.register.ordering import VECTOR_LOAD, VECTOR_STORE, Ordering, Sweep
from hcclsim._device.isa.register.port import UbPort
from hcclsim._device.isa.register.step import CannotBatch, Cell, InstructionSite
from hcclsim._device.isa.register.traces import Issued, Trace, replay
from hcclsim._device.isa.register.values import copied
from hcclsim._device.memory.poison import is_clean
from hcclsim._device.memory.spaces import Pointer, Region, view
from hcclsim._engine.boxes import first_overlap

FEWEST_ITERATIONS = 6  # Batching a shorter loop gains nothing.


class BatchingFunction(Protocol):
    """What batching needs from the running vector function."""

    port: UbPort

    def batching(self, rows: Any) -> AbstractContextManager[None]: ...


def run_batch(function: BatchingFunction, first: Trace, second: Trace, most: int) -> int:
    """Run up to `most` iterations after the traced ones, and return how many ran."""
    if not first.is_like(second):
        return 0
    before, after = first.induction_variables, second.induction_variables
    strides = {variable: after[variable] - before[variable] for variable in after.keys() & before}
    values = {variable: variable._induction_value for variable in after}
    limits = [variable._iterations_left(stride) for variable, stride in strides.items()]
    iterations = min([most, *limits])
    if iterations < 1:
        return 0
    rows = _MiddleRows(function.port, _sweeps(first, second, 2, iterations))
    try:
        with function.batching(rows):
            replay(second.issued)
        rows.commit()
    except CannotBatch:
        iterations = 0
    for variable, value in values.items():
        variable._induction_value = value + iterations * strides.get(variable, 0)
    for each in second.issued:
        each.step.times += iterations
    return iterations


def add_whole_loop(whole: Trace, first: Trace, second: Trace, last: Trace, count: int) -> None:
    """Record a loop whose middle ran as a batch as one batch of all its `count` iterations."""
    sweeps = _sweeps(first, second, 0, count)
    whole.can_replay &= (
        last.is_like(second)
        and [x.start for x in last.accesses] == [x.start + (count - 1) * x.pitch for x in sweeps]
        and _have_same_masks(first, last)
        and not any(_interfere(*pair) for pair in combinations(sweeps, 2))
    )
    cells = list({cell for each in last.issued for cell in each.cells})
    ends = [Issued(keep_last_rows, each.step, (cells,), [], []) for each in last.issued[-1:]]
    whole.extend([*last.issued, *ends], sweeps)


def keep_last_rows(step: InstructionSite, cells: list[Cell]) -> None:
    for cell in cells:
        cell.keep_last_row()


def _sweeps(first: Trace, second: Trace, skipped: int, iterations: int) -> list[Sweep]:
    """The accesses of later iterations, if they go on as the first two began."""
    sweeps = []
    for (step, kind, start, length, *_), later in zip(first.accesses, second.accesses, strict=True):
        pitch = later.start - start
        sweeps.append(Sweep(step, kind, start + skipped * pitch, length, iterations, pitch))
    return sweeps


def _have_same_masks(first: Trace, last: Trace) -> bool:
    return all(
        one.first_value.holds_same_bits(other.first_value)
        for one, other in zip(first.issued, last.issued, strict=True)
        if not one.run and one.first_value and other.first_value
    )


def _overlap(earlier: Sweep, later: Sweep) -> bool:
    is_written = VECTOR_STORE in (earlier.kind, later.kind)
    return is_written and bool(first_overlap(earlier.box, later.box))


def _interfere(earlier: Sweep, later: Sweep) -> bool:
    """Whether the order of the iterations matters. It does not for an update in place."""
    is_in_place = earlier.kind == VECTOR_LOAD and earlier[2:] == later[2:]
    return not is_in_place and _overlap(earlier, later)


class Rows:
    """Replaces the UB port during a replay. Its addresses are known, and its stores wait."""

    def __init__(self, ordering: Ordering, places: Sequence[Region]) -> None:
        self.ordering = ordering
        self._places = iter(places)
        self._stores: list[tuple[Region, Region]] = []

    def load(
        self,
        step: InstructionSite,
        pointer: Pointer,
        start: int,
        length: int,
        align: int,
        cells: Sequence[Cell],
    ) -> Region:
        place = data, poison = self._access(pointer, cells)
        return Region(data) if poison is None or is_clean(poison) else place

    def store(
        self,
        step: InstructionSite,
        pointer: Pointer,
        start: int,
        value: Region,
        align: int,
        cells: Sequence[Cell],
    ) -> None:
        # An earlier store may change the bytes that this value is a view of.
        kept = copied(value) if self._stores else value
        self._stores.append((self._access(pointer, cells), kept))

    def require_aligned(self, *_: object) -> None:
        """Only a store with lanes masked off calls this, and such a store cannot be batched."""
        raise CannotBatch

    def _access(self, pointer: Pointer, cells: Sequence[Cell]) -> Region:
        return next(self._places)

    def commit(self) -> None:
        for target, (data, poison) in self._stores:
            assert target.poison is not None
            target.data[...] = data
            target.poison[...] = 0 if poison is None else poison


class _MiddleRows(Rows):
    """Its addresses are extrapolated, so each sweep must still meet the checks."""

    def __init__(self, port: UbPort, sweeps: list[Sweep]) -> None:
        super().__init__(port.ordering, ())
        self._port, self._sweeps = port, iter(sweeps)
        self._made: list[tuple[Sweep, int]] = []  # each with its number in the ordering

    def _access(self, pointer: Pointer, cells: Sequence[Cell]) -> Region:
        sweep = step, kind, start, length, iterations, pitch = next(self._sweeps)
        limit = pointer.buffer.end if pointer.buffer else pointer.memory.data.size
        if pitch < (length if kind == VECTOR_STORE else 0) or sweep.box.end > limit:
            raise CannotBatch
        number, follows = self.ordering.number(step, kind, cells)
        for other, its_number in self._made:
            is_ordered = follows >> its_number & 1
            if (_interfere if is_ordered else _overlap)(other, sweep):
                raise CannotBatch
        if self.ordering.may_race(sweep, follows):
            raise CannotBatch
        self._made.append((sweep, number))
        return view(pointer._replace(offset=start), length, iterations, pitch)

    def commit(self) -> None:
        super().commit()
        for sweep, number in self._made:
            self._port.note_sweep(sweep, number)
