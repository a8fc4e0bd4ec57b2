"""One run of a vector function, which the rest of the core sees as one operation on PIPE_V."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.register.loop_batching import add_whole_loop, run_batch
from hcclsim._device.isa.register.loops import HardwareLoop
from hcclsim._device.isa.register.port import UbPort
from hcclsim._device.isa.register.step import ONE_CYCLE, FunctionState, InstructionSite, StepCost
from hcclsim._device.isa.register.streams import Streams
from hcclsim._device.isa.register.traces import Trace
from hcclsim._device.isa.register.values import VECTOR_BYTES
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Memory
from hcclsim._device.timing import costs
from hcclsim._device.timing.costs import VectorRate
from hcclsim._diagnostics.source import CallSite


class SpecialRegisters(Extension[Core]):
    """What vector functions share with the rest of their core's kernel."""

    squeezed_bytes = 0  # the AR register


class VectorStep(InstructionSite):
    """A call site as instructions see it, with access to its function's UB port and streams."""

    __slots__ = ()
    function: "VectorFunction"


class VectorFunction(FunctionState):
    """A vector function that is running. The Python and C++ front ends both drive its loops."""

    def __init__(self, core: Core, op: Operation, ub: Memory) -> None:
        super().__init__(core)
        self.control = core.extension(ControlRegister).value
        self.port = UbPort(op, ub)
        self.streams = Streams(self.port)
        # The bytes that the last squeeze kept, until they are stored.
        self.last_squeeze: int | None = None
        self._steps: dict[tuple[str, CallSite, StepCost], VectorStep] = {}

    def step(self, name: str, source: CallSite, cost: StepCost = ONE_CYCLE) -> VectorStep:
        """Start an instruction."""
        step = self._steps.get((name, source, cost))
        if step is None:
            step = self._steps[name, source, cost] = VectorStep(name, self, source, cost)
        self.instructions += 1
        step.times += 1
        step.depends = 0
        return step

    def run(self, loop: HardwareLoop, is_straight: bool = False) -> Iterator[int]:
        """Yield the counter's value for each iteration that the caller must run itself.

        A loop `is_straight` if its iterations differ only in their addresses. It may be batched.
        """
        with self.nest.inside(loop):
            if is_straight:
                yield from self._run_batched(loop)
            while loop.counter < len(loop.iterations):
                yield loop.iterations[loop.counter]
                self._advance(loop)

    def follow(self, loop: HardwareLoop) -> Iterator[int]:
        """Like `run`, for a loop that may end at any iteration, or go on beyond its range."""
        with self.nest.inside(loop):
            while True:
                yield loop.counter
                self._advance(loop)

    def _advance(self, loop: HardwareLoop) -> None:
        self.nest.is_first_iteration = False
        loop.counter += 1

    def _run_batched(self, loop: HardwareLoop) -> Iterator[int]:
        """Trace two iterations, and try to batch those between them and the last."""
        findings, count = self.core.kernel_run.findings, len(loop.iterations)
        function_trace = self.port.trace  # There is one only while a plan is being recorded.
        first, second, last = Trace(), Trace(), Trace()
        reports, first_instruction = findings.reports, self.instructions + 1
        yield from self._trace(loop, first)
        self.has_carried_dependence = False
        yield from self._trace(loop, second, range(first_instruction, self.instructions + 1))
        if findings.reports == reports and not self.has_carried_dependence:
            loop.counter += run_batch(self, first, second, count - 3)
        if not function_trace:
            return
        if loop.counter == count - 1:
            try:
                yield from self._trace(loop, last)
            finally:  # C++ closes the generator instead of resuming it.
                add_whole_loop(function_trace, first, second, last, count)
        else:
            # The remaining iterations record themselves. A partial batch would leave a gap.
            skipped_none = loop.counter == 2
            function_trace.can_replay &= skipped_none and first.can_replay and second.can_replay
            function_trace.extend(first.issued + second.issued, first.accesses + second.accesses)

    def _trace(self, loop: HardwareLoop, trace: Trace, previous: range = range(0)) -> Iterator[int]:
        """Run one iteration into `trace`. `previous` numbers the last iteration's instructions."""
        outer_trace = self.port.trace
        self.port.trace, self.previous_iteration = trace, previous
        try:
            yield loop.iterations[loop.counter]
        finally:
            self.port.trace, self.previous_iteration = outer_trace, range(0)
        self._advance(loop)

    @contextmanager
    def batching(self, replay_port: Any) -> Iterator[None]:
        """Send the instructions' accesses to a `ReplayPort` for a while."""
        usual_port = self.port
        self.port, self.is_batching = replay_port, True
        try:
            yield
        finally:
            self.port, self.is_batching = usual_port, False

    def finish(self) -> int:
        """Report what only the end shows. Returns the function's time."""
        self.streams.finish()
        self.port.ordering.finish()
        chip, times = self.core.chip, Counter[StepCost]()
        for step in self._steps.values():
            times[step.cost] += step.times
        self._steps.clear()
        busy = sum(
            VectorRate(cycles, is_slow).cycles_for(chip, dtype, count * VECTOR_BYTES)
            for (cycles, is_slow, dtype), count in times.items()
        )
        return costs.vector(chip, busy)
