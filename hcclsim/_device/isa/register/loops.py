"""Hardware loops, and the address registers that follow their counters."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import mul

from hcclsim._device.isa.register.syntax import branches_by_loop
from hcclsim._device.machine.call import Call
from hcclsim._diagnostics.source import CallSite, StackFrame, source_at
from hcclsim._diagnostics.wording import counted
from hcclsim._rules import register as rules

MAX_LEVELS = 4
_MAX_ITERATIONS = 65535


@dataclass(eq=False)
class HardwareLoop:
    place: StackFrame
    iterations: range
    counter: int = 0
    has_inner_loop: bool = False
    # The calls directly in the loop's body that set an addr_reg. It is a set that keeps its order.
    updates: dict[Call, None] = field(default_factory=dict)

    @property
    def source(self) -> CallSite:
        return source_at([(self.place.file, self.place.line)])

    @property
    def is_hardware(self) -> bool:
        """The compiler makes any other loop a software loop, which no addr_reg can follow."""
        return (
            self.iterations.start == 0
            and self.iterations.step == 1
            and len(self.iterations) <= _MAX_ITERATIONS
        )


class LoopNest:
    """The loops that are running, outermost first."""

    def __init__(self) -> None:
        self.loops: list[HardwareLoop] = []
        self.is_first_iteration = True  # True while every running loop is in its first iteration.

    @contextmanager
    def inside(self, loop: HardwareLoop) -> Iterator[None]:
        if self.loops:
            self.loops[-1].has_inner_loop = True
            for update in self.loops[-1].updates:
                _report_outer_update(update)
        self.loops.append(loop)
        was_first_iteration = self.is_first_iteration
        try:
            yield
        finally:
            self.is_first_iteration = was_first_iteration
            self.loops.remove(loop)

    def address(self, call: Call, unit: int, offsets: list[int]) -> int:
        """An addr_reg's value in bytes. Each offset is a loop's stride, in `unit` bytes.

        The value depends only on the counters of the innermost loops, and accumulates nothing.
        """
        loops = self.loops
        if not loops and offsets == [0]:  # This is the vendor's way to end an unaligned store.
            return 0
        self._note_update(call, offsets)
        if len(offsets) == 1:
            return unit * loops[-1].counter * offsets[0] % 2**32
        counters = [loop.counter for loop in loops[-len(offsets) :]]
        outermost_first = sum(map(mul, counters, offsets))
        innermost_first = sum(map(mul, counters, reversed(offsets)))
        order = call.core.kernel_run.options.addr_reg_order
        if order is None and innermost_first != outermost_first:
            call.report(
                rules.ADDR_REG_ORDER,
                "offset0 follows the innermost loop here, as the API page says, but other vendor "
                "sources give it to the outermost, which would give other addresses",
                hint="check on hardware, and choose with --addr-reg-order",
            )
        elements = outermost_first if order == "outermost-first" else innermost_first
        return unit * elements % 2**32

    def indexed_address(self, call: Call, unit: int, indices: list[int], strides: list[int]) -> int:
        """CreateAddrReg's value. Its indices name the loops, with the outermost first."""
        self._note_update(call, strides)
        counters = [loop.counter for loop in self.loops[-len(indices) :]]
        if indices != counters and len(indices) == len(counters):
            call.report(
                rules.ADDR_REG_LOOPS,
                f"{call.name} is given the indices {indices}, but the counters of the innermost "
                f"loops around it are {counters}; hardware takes only the strides",
                hint="give each loop's own counter, from the outermost to the innermost",
            )
        return unit * sum(map(mul, indices, strides)) % 2**32

    def _note_update(self, call: Call, offsets: list[int]) -> None:
        """Check a call only in its loop's first iteration. Outside any loop, the check is fatal."""
        loops = self.loops
        if not loops or call not in loops[-1].updates:
            self._check(call, offsets)
            loops[-1].updates[call] = None

    def _check(self, call: Call, offsets: list[int]) -> None:
        loops = self.loops
        if len(offsets) > len(loops) or max(len(offsets), len(loops)) > MAX_LEVELS:
            call.report(
                rules.ADDR_REG_LOOPS,
                f"{call.name} has {counted(len(offsets), 'offset')} inside "
                f"{counted(len(loops), 'hardware loop')}",
                hint=f"each offset needs a `for ... in range(n)` around it, {MAX_LEVELS} at most",
            )
        if loops[-1].has_inner_loop:
            _report_outer_update(call)
        for loop in loops:
            if not loop.is_hardware and loop in loops[-len(offsets) :]:
                call.report(
                    rules.ADDR_REG_LOOPS,
                    f"{call.name} has no counter to follow: "
                    f"{loop.iterations} is not a hardware loop",
                    hint=f"count from 0 in steps of 1, at most {_MAX_ITERATIONS} times",
                    also=[(loop.source, "the loop")],
                )
            _check_branches(call, loop)


def _report_outer_update(call: Call) -> None:
    call.report(
        rules.ADDR_REG_NOT_INNERMOST,
        f"{call.name} is not in the innermost loop",
        hint="set it in the innermost loop, with an offset for each level",
    )


def _check_branches(call: Call, loop: HardwareLoop) -> None:
    branches = branches_by_loop(loop.place.scope, loop.place.file)
    if branches is None:
        call.report(
            rules.BRANCH_IN_LOOP,
            "this function's source cannot be read, so its loops were not checked for branches",
            hint="define it in a file",
            severity="note",
        )
    for branch in (branches or {}).get(loop.place.line, ()):
        call.core.kernel_run.findings.report(
            rules.BRANCH_IN_LOOP,
            f"a loop that uses {call.name} branches on {branch.depends_on}",
            [
                (source_at([(loop.place.file, branch.line)]), "the branch"),
                (call.source, "the address register"),
            ],
            "split the loop, or select lanes with a mask"
            if branch.is_certain
            else "if it is a template argument in C++, annotate it with asc.ConstExpr",
            call.core.name,
            None if branch.is_certain else "warning",
        )
