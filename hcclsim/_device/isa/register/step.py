"""One instruction of a running vector function, and the registers that it reads and writes."""

from typing import TYPE_CHECKING, Any, NamedTuple

from hcclsim._device.machine.call import Call
from hcclsim._diagnostics.source import CallSite
from hcclsim._rules import register as rules
from hcclsim._rules.rule import Severity

if TYPE_CHECKING:
    from hcclsim._device.isa.register.function import VectorFunction


class NotAtOnce(Exception):
    """These iterations must run one by one."""


class VectorStep(Call):
    """A call site.

    It is made once for each run of its function, and serves every loop iteration.
    """

    __slots__ = ("accesses", "depends", "function", "runs")

    def __init__(self, name: str, function: "VectorFunction", source: CallSite) -> None:
        super().__init__(name, function.core, source)
        self.function = function
        # These two are sets of UB accesses; see `ordering`.
        self.depends = 0  # those that the operands of this iteration were computed from
        self.accesses = 0  # those that this site has made or waited for
        self.runs: list[list[int]] = []  # the bytes of UB that it has touched, as [start, end]

    def report(self, *arguments: Any, **keywords: Any) -> None:
        if self.function.is_at_once:
            raise NotAtOnce
        super().report(*arguments, **keywords)


class Bank(NamedTuple):
    """One kind of register."""

    name: str
    size: int
    excess: Severity = "warning"  # most kinds spill to memory


VECTORS = Bank("vector register", 32)
MASKS = Bank("mask register", 8)
ADDRESSES = Bank("addr_reg", 8)
UNALIGNED_LOADS = Bank("vector_load_unalign register", 4, "error")
UNALIGNED_STORES = Bank("vector_store_unalign register", 4, "error")


class Cell:
    """A register's storage, which lasts only as long as the vector function that wrote it."""

    __slots__ = ("_depends", "_function", "_horizon", "_value", "_written_by", "accesses", "bank")

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        self.accesses = 0  # the UB accesses made with this register, which stay in order
        self._function: VectorFunction | None = None

    def write(self, step: VectorStep, value: Any) -> None:
        function = self._function = step.function
        self._value, self._depends, self._written_by = value, step.depends, function.instructions
        # Later iterations repeat the first, so they reveal nothing new.
        self._horizon = function.pressure[self.bank].birth() if function.nest.is_first_trip else 0

    def take(self, other: "Cell") -> "Cell":
        self._value, self._depends, self.accesses = other._value, other._depends, other.accesses
        return self

    def read(self, step: VectorStep) -> Any:
        """None if the running function has not written it."""
        function = step.function
        if self._function is not function:
            return None
        step.depends |= self._depends
        if function.iteration and self._written_by in function.iteration.carried:
            function.iteration.is_independent = False
        if self._horizon and function.nest.is_first_trip:
            self._horizon, live = function.pressure[self.bank].use(self._horizon)
            if live > self.bank.size:
                self._report_pressure(step)
        return self._value

    def _report_pressure(self, step: VectorStep) -> None:
        name, size, severity = self.bank
        effect = "which is slower" if severity == "warning" else "and they cannot spill"
        step.report(
            rules.REGISTER_PRESSURE,
            f"more than {size} {name}s are live at once, {effect}",
            hint="share one between operands, or split the loop",
            severity=severity,
        )
