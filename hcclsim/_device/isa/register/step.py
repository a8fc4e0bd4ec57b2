"""An instruction's call site in a running vector function, and the registers that it uses."""

from collections import defaultdict
from typing import Any, NamedTuple

from hcclsim._data.dtypes import DataType, bool_
from hcclsim._device.isa.register.loops import LoopNest
from hcclsim._device.isa.register.pressure import Pressure
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.memory.spaces import Region
from hcclsim._diagnostics.findings import Notes
from hcclsim._diagnostics.register_spelling import in_micro_api
from hcclsim._diagnostics.source import CallSite
from hcclsim._rules import register as rules
from hcclsim._rules.rule import Rule, Severity


class StepCost(NamedTuple):
    """What one run of an instruction costs. Unlike a `VectorCost`, it can be a key."""

    cycles: int
    is_slow: bool  # The cycles are those of the slow unit, which has Exp and Div.
    lanes: DataType


ONE_CYCLE = StepCost(1, False, bool_)


class CannotBatch(Exception):
    """A batch or a plan cannot go on, so its instructions must run one by one."""


class Bank(NamedTuple):
    """One kind of register."""

    name: str
    size: int
    severity: Severity = "warning"  # Using too many is only slow, if they can spill to memory.


VECTORS = Bank("vector register", 32)
MASKS = Bank("mask register", 8)
ADDRESSES = Bank("addr_reg", 8)
UNALIGNED_LOADS = Bank("vector_load_unalign register", 4, "error")
UNALIGNED_STORES = Bank("vector_store_unalign register", 4, "error")


class FunctionState:
    """The part of a running vector function that its registers and call sites need."""

    def __init__(self, core: Core) -> None:
        self.core = core
        self.nest = LoopNest()
        self.pressure: defaultdict[Bank, Pressure] = defaultdict(Pressure)
        self.instructions = 0  # The count so far, which is also the running instruction's number.
        self.is_batching = False  # A trace is being replayed, for a batch or for a plan.
        self.uses_micro_api = False  # If so, reports use its names instead of the C API's.
        self.can_plan = True  # False once it has done what a plan could not repeat.
        # While a loop is traced, these are the numbers of the previous iteration's instructions.
        # Reading one of their results is a loop-carried dependence, which rules out batching.
        self.previous_iteration = range(0)
        self.has_carried_dependence = False


class InstructionSite(Call):
    """A step: one call site, for one run of its function. It serves every iteration."""

    __slots__ = ("accesses", "cost", "depends", "function", "runs", "times")

    def __init__(
        self, name: str, function: FunctionState, source: CallSite, cost: StepCost = ONE_CYCLE
    ) -> None:
        super().__init__(name, function.core, source)
        self.function, self.cost = function, cost
        self.times = 0  # how often it has run
        # These two are bit sets of UB accesses; see `ordering`.
        self.depends = 0  # The accesses that this iteration's operands were computed from.
        self.accesses = 0  # The accesses that this site has made or waited for.
        self.runs: list[list[int]] = []  # the bytes of UB that it has touched, as [start, end]

    def spelt(self, text: str) -> str:
        """Messages are written with the C API's names, and translated for C++ API code."""
        return in_micro_api(text) if self.function.uses_micro_api else text

    def report(
        self,
        rule: Rule,
        message: str,
        hint: str = "",
        note: str = "",
        also: Notes = (),
        severity: Severity | None = None,
    ) -> None:
        if self.function.is_batching:  # The instructions will run again, and report it then.
            raise CannotBatch
        self.function.can_plan = False
        super().report(rule, self.spelt(message), self.spelt(hint), note, also, severity)


class Cell:
    """A register's storage, which lasts only as long as the vector function that wrote it."""

    __slots__ = (
        "_depends",
        "_function",
        "_live_until",
        "_value",
        "_written_by",
        "accesses",
        "bank",
    )

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        self.accesses = 0  # the UB accesses made with this register, which stay in order
        self._function: FunctionState | None = None

    def write(self, step: InstructionSite, value: Any) -> None:
        function = self._function = step.function
        self._value, self._depends, self._written_by = value, step.depends, function.instructions
        # Only first iterations count towards the pressure, since later ones repeat them.
        self._live_until = (
            function.pressure[self.bank].define() if function.nest.is_first_iteration else 0
        )

    def peek(self) -> Any:
        """The value for a debugger, or None if there is none. It does not count as a use."""
        return None if self._function is None else self._value

    def copy_from(self, other: "Cell") -> "Cell":
        """Take another cell's value. It counts neither as a read nor as a write."""
        self._value, self._depends, self.accesses = other._value, other._depends, other.accesses
        return self

    def holds_same_bits(self, other: "Cell") -> bool:
        """Whether two invariant instructions gave the same mask.

        Masks are cached, so equal ones are one object. An addr_reg may differ, as a batch works
        out its own addresses.
        """
        return not isinstance(self._value, Region) or self._value is other._value

    def keep_last_row(self) -> None:
        """After a batch, the register holds what the last iteration left in it."""
        if isinstance(self._value, Region):
            self._value = Region._make(
                rows if rows is None or rows.ndim == 1 else rows[-1] for rows in self._value
            )

    def read(self, step: InstructionSite) -> Any:
        """The register's value, or None if the running function has not written it."""
        function = step.function
        if self._function is not function:
            return None
        step.depends |= self._depends
        if function.previous_iteration and self._written_by in function.previous_iteration:
            function.has_carried_dependence = True
        if self._live_until and function.nest.is_first_iteration:
            self._live_until, live = function.pressure[self.bank].use(self._live_until)
            if live > self.bank.size:
                self._report_pressure(step)
        return self._value

    def _report_pressure(self, step: InstructionSite) -> None:
        name, size, severity = self.bank
        effect = "which is slower" if severity == "warning" else "and they cannot spill"
        step.report(
            rules.REGISTER_PRESSURE,
            f"more than {size} {name}s are live at once, {effect}",
            hint="share one between operands, or split the loop",
            severity=severity,
        )
