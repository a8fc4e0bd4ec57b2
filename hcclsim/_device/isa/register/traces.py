"""A record of the instructions that ran and of their accesses, from which they can run again."""

from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, NamedTuple

from hcclsim._device.isa.register.ordering import Sweep
from hcclsim._device.isa.register.step import Cell, InstructionSite

_MAX_INSTRUCTIONS = 1024


class BatchMode(Enum):
    """How an instruction behaves when it is replayed, with a row for each iteration."""

    NEVER = 0  # It cannot be replayed.
    PURE = 1  # It turns values into values, row by row.
    ACCESS = 2  # It is an aligned load or store, whose address may follow the counter.
    INVARIANT = 3  # It gives the same mask in each iteration, or an address, so it is skipped.


class Issued(NamedTuple):
    """One instruction that has run, with all that is needed to run it again."""

    run: Callable[..., Any] | None  # None if it is invariant
    step: InstructionSite
    arguments: tuple[Any, ...]
    constants: list[Any]  # the arguments that must be the same in every iteration
    cells: list[Cell]  # the registers that it names or returns
    result: Cell | None = None  # the register that it returned, which later instructions name
    first_value: Cell | None = None  # a copy of that register when it was returned


class Trace:
    """What one iteration of a loop, or a whole vector function, has done."""

    def __init__(self) -> None:
        self.issued: list[Issued] = []
        self.accesses: list[Sweep] = []
        # These are the pointers and counts that instructions change in place. Each maps to its
        # value when it was first used.
        self.induction_variables: dict[Any, int] = {}
        self.can_replay = True  # Once it cannot, the rest goes unrecorded.

    def extend(self, issued: Iterable[Issued], accesses: Iterable[Sweep] = ()) -> None:
        if self.can_replay:
            self.issued += issued
            self.accesses += accesses
            self.can_replay = len(self.issued) <= _MAX_INSTRUCTIONS

    def is_like(self, other: "Trace") -> bool:
        """Whether both can be replayed, and differ only in their addresses."""
        return (
            self.can_replay
            and other.can_replay
            and len(self.accesses) == len(other.accesses)
            and self._without_addresses() == other._without_addresses()
        )

    def _without_addresses(self) -> list[tuple[object, ...]]:
        return [(each.run, each.step, each.constants) for each in self.issued]


def replay(issued: Iterable[Issued]) -> None:
    for run, step, arguments, _, _, result, first_value in issued:
        step.depends = 0
        returned = run(step, *arguments) if run else None
        # Later instructions name the register that was returned in the trace, so it gets the value.
        if result and first_value:
            result.copy_from(first_value if returned is None else returned._cell)
