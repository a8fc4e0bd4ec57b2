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

    def batching(self, replay_port: Any) -> AbstractContextManager[None]: ...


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
    port = _BatchPort(function.port, _sweeps(first, second, 2, iterations))
    try:
        with function.batching(port):
            replay(second.issued)
        port.commit()
    except CannotBatch:
        iterations = 0
    # The replay has moved the pointers once at most, whatever the number of iterations was.
    for variable, value in values.items():
        variable._induction_value = value + iterations * strides.get(variable, 0)
    for each in second.issued:
        each.step.times += iterations
    return iterations


def add_whole_loop(trace: Trace, first: Trace, second: Trace, last: Trace, count: int) -> None:
    """Add a batched loop to its function's `trace`, as one batch of all `count` iterations."""
    sweeps = _sweeps(first, second, 0, count)
    last_starts = [sweep.start + (count - 1) * sweep.pitch for sweep in sweeps]
    trace.can_replay &= (
        last.is_like(second)
        and [access.start for access in last.accesses] == last_starts
        and _have_same_masks(first, last)
        and not any(_interfere(*pair) for pair in combinations(sweeps, 2))
    )
    issued = list(last.issued)
    if issued:
        cells = list({cell for each in issued for cell in each.cells})
        issued.append(Issued(keep_last_rows, issued[-1].step, (cells,), [], []))
    trace.extend(issued, sweeps)


def keep_last_rows(step: InstructionSite, cells: list[Cell]) -> None:
    """Replayed after a batch, so that later instructions see only its last iteration's values."""
    for cell in cells:
        cell.keep_last_row()


def _sweeps(first: Trace, second: Trace, skipped: int, iterations: int) -> list[Sweep]:
    """The accesses of the `iterations` after `skipped`, if they go on as the first two began."""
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
    is_in_place = (
        earlier.kind == VECTOR_LOAD
        and (earlier.start, earlier.length) == (later.start, later.length)
        and (earlier.iterations, earlier.pitch) == (later.iterations, later.pitch)
    )
    return not is_in_place and _overlap(earlier, later)


class ReplayPort:
    """Stands in for the `UbPort` during a replay.

    It ignores the addresses that it is given, and serves each access from the next of `places`.
    Stores wait for `commit`, so that a replay can give up at any point.
    """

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


class _BatchPort(ReplayPort):
    """The port of a batch. Its addresses are extrapolated, so each sweep must still be checked."""

    def __init__(self, port: UbPort, sweeps: list[Sweep]) -> None:
        super().__init__(port.ordering, ())
        self._port, self._sweeps = port, iter(sweeps)
        self._made: list[tuple[Sweep, int]] = []  # each with its number in the ordering

    def _access(self, pointer: Pointer, cells: Sequence[Cell]) -> Region:
        sweep = step, kind, start, length, iterations, pitch = next(self._sweeps)
        limit = pointer.buffer.end if pointer.buffer else pointer.memory.data.size
        # One site's stores must not overlap each other, and no sweep may run backwards.
        least_pitch = length if kind == VECTOR_STORE else 0
        if pitch < least_pitch or sweep.box.end > limit:
            raise CannotBatch
        number, follows = self.ordering.number(step, kind, cells)
        for other, its_number in self._made:
            is_ordered = follows >> its_number & 1
            conflicts = _interfere if is_ordered else _overlap
            if conflicts(other, sweep):
                raise CannotBatch
        if self.ordering.may_race(sweep, follows):
            raise CannotBatch
        self._made.append((sweep, number))
        return view(pointer._replace(offset=start), length, iterations, pitch)

    def commit(self) -> None:
        super().commit()
        for sweep, number in self._made:
            self._port.note_sweep(sweep, number)
