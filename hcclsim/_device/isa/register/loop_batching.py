"""Runs the middle iterations of a straight-line loop as one batch of array operations.

The first two iterations and the last run one instruction at a time, with every check. The second is
then replayed through the instructions' own definitions, with a row for each middle iteration. If
those iterations could depend on each other or break a rule, nothing is stored and they too run one
by one.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from enum import Enum
from typing import Any, NamedTuple, Protocol

from hcclsim._device.isa.register.ordering import VECTOR_LOAD, VECTOR_STORE, Sweep
from hcclsim._device.isa.register.port import UbPort
from hcclsim._device.isa.register.step import CannotBatch, Cell, InstructionSite
from hcclsim._device.memory.spaces import Pointer, Region, view
from hcclsim._engine.boxes import first_overlap

TRACED_ITERATIONS = 2
FEWEST_ITERATIONS = 6  # Batching a shorter loop gains nothing.


class BatchMode(Enum):
    """How an instruction behaves when iterations run as a batch."""

    NEVER = 0  # It cannot be batched.
    PURE = 1  # It turns values into values, row by row.
    ACCESS = 2  # It is an aligned load or store, whose address may follow the counter.
    INVARIANT = (
        3  # It gives the same value in each iteration, or only an address, so it is skipped.
    )


class Issued(NamedTuple):
    batch_mode: BatchMode
    run: Callable[..., Any]
    step: InstructionSite
    arguments: tuple[Any, ...]
    constants: list[Any]  # the arguments that must be the same in every iteration
    result: Cell | None  # the register that it returned, which later instructions name
    first_value: Cell | None  # a copy of that register when it was returned


class Iteration:
    """The trace of one iteration."""

    def __init__(self, first_instruction: int) -> None:
        self.first_instruction = first_instruction
        self.issued: list[Issued] = []
        self.starts: list[int] = []  # the start address of each access
        # These are the pointers and counts that instructions change in place. Each maps to its
        # value when the iteration first used it.
        self.induction_variables: dict[Any, int] = {}
        self.is_independent = True


class BatchingFunction(Protocol):
    """What batching needs from the running vector function."""

    port: UbPort

    def batching(self, rows: Any) -> AbstractContextManager[None]: ...

    def count(self, steps: list[InstructionSite], times: int) -> None: ...


def run_batch(function: BatchingFunction, traced: list[Iteration], most: int) -> int:
    """Run up to `most` iterations after the traced ones, and return how many ran."""
    first, second = traced
    shapes = [[(e.run, e.step, e.constants) for e in iteration.issued] for iteration in traced]
    is_alike = shapes[0] == shapes[1] and len(first.starts) == len(second.starts)
    if not (is_alike and first.is_independent and second.is_independent):
        return 0
    before, after = first.induction_variables, second.induction_variables
    strides = {variable: after[variable] - before[variable] for variable in after.keys() & before}
    values = {variable: variable._induction_value for variable in after}
    limits = [variable._iterations_left(stride) for variable, stride in strides.items()]
    iterations = min([most, *limits])
    if iterations < 1:
        return 0
    rows = _Rows(function.port, first.starts, second.starts, iterations)
    try:
        with function.batching(rows):
            for mode, run, step, arguments, _, result, first_value in second.issued:
                step.depends = 0
                made = None if mode is BatchMode.INVARIANT else run(step, *arguments)
                if result and first_value:
                    result.take(first_value if made is None else made._cell)
        rows.commit()
    except CannotBatch:
        iterations = 0
    for variable, value in values.items():
        variable._induction_value = value + iterations * strides.get(variable, 0)
    function.count([each.step for each in second.issued], iterations)
    return iterations


class _Rows:
    """Replaces the UB port during a batch.

    It extrapolates addresses from the traced iterations, and defers stores until `commit`.
    """

    def __init__(self, port: UbPort, first: list[int], second: list[int], iterations: int) -> None:
        self.ordering = port.ordering
        self._port, self._iterations = port, iterations
        self._starts = zip(first, second, strict=True)
        self._sweeps: list[tuple[Sweep, int]] = []  # each with its number in the ordering
        self._stores: list[tuple[Region, Region]] = []

    def load(
        self,
        step: InstructionSite,
        pointer: Pointer,
        _: int,
        length: int,
        __: int,
        cells: Sequence[Cell],
    ) -> Region:
        data, poison = self._access(step, VECTOR_LOAD, pointer, length, cells)
        return Region(data, poison if poison is not None and poison.any() else None)

    def store(
        self,
        step: InstructionSite,
        pointer: Pointer,
        _: int,
        value: Region,
        __: int,
        cells: Sequence[Cell],
    ) -> None:
        target = self._access(step, VECTOR_STORE, pointer, value.data.shape[-1], cells)
        if self._stores:  # An earlier store may change the bytes that this value is a view of.
            value = Region(value.data.copy(), None if value.poison is None else value.poison.copy())
        self._stores.append((target, value))

    def require_aligned(self, *_: object) -> None:
        """Only a store with lanes masked off calls this, and such a store cannot be batched."""
        raise CannotBatch

    def _access(
        self, step: InstructionSite, kind: str, pointer: Pointer, length: int, cells: Sequence[Cell]
    ) -> Region:
        before, last = next(self._starts)
        sweep = Sweep(step, kind, 2 * last - before, length, self._iterations, last - before)
        limit = pointer.buffer.end if pointer.buffer else pointer.memory.data.size
        if sweep.pitch < (length if kind == VECTOR_STORE else 0) or sweep.box.end > limit:
            raise CannotBatch
        number, follows = self.ordering.number(step, kind, cells)
        for other, its_number in self._sweeps:
            if VECTOR_STORE in (kind, other.kind) and first_overlap(sweep.box, other.box):
                is_in_place = other.kind == VECTOR_LOAD and sweep[2:] == other[2:]
                if not (is_in_place and follows >> its_number & 1):
                    raise CannotBatch
        if self.ordering.may_race(sweep, follows):
            raise CannotBatch
        self._sweeps.append((sweep, number))
        return view(pointer._replace(offset=sweep.start), length, self._iterations, sweep.pitch)

    def commit(self) -> None:
        for target, (data, poison) in self._stores:
            target.data[...] = data
            if target.poison is not None:
                target.poison[...] = 0 if poison is None else poison
        for sweep, number in self._sweeps:
            self._port.note_sweep(sweep, number)
