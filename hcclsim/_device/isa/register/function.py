"""One run of a vector function, which the rest of the core sees as one operation on PIPE_V."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hcclsim._data.dtypes import float32
from hcclsim._data.enums import PipeID
from hcclsim._device.isa.buffers.local_memory import own_ub
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.register.loop_batching import TRACED_ITERATIONS, Iteration, run_batch
from hcclsim._device.isa.register.loops import HardwareLoop
from hcclsim._device.isa.register.port import UbPort
from hcclsim._device.isa.register.step import FunctionState, InstructionSite
from hcclsim._device.isa.register.streams import Streams
from hcclsim._device.isa.register.values import VECTOR_BYTES
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.timing import costs
from hcclsim._device.timing.costs import FULL_RATE, SLOW_RATE, VectorRate
from hcclsim._diagnostics.source import CallSite
from hcclsim._engine.timeline import Work


class SpecialRegisters(Extension[Core]):
    """What vector functions share with the rest of their core's kernel."""

    squeezed_bytes = 0  # the AR register


class VectorStep(InstructionSite):
    """A call site as instructions see it, with access to its function's UB port and streams."""

    __slots__ = ()
    function: "VectorFunction"


class VectorFunction(FunctionState):
    def __init__(self, call: Call) -> None:
        core = call.core
        super().__init__(core)
        self._op = call.issue(PipeID.PIPE_V, in_order=True)
        self.control = core.extension(ControlRegister).value
        self.port = UbPort(self._op, own_ub(core))
        self.streams = Streams(self.port)
        # The bytes that the last squeeze kept, until they are stored.
        self.last_squeeze: int | None = None
        self.iteration: Iteration | None = None  # the iteration that is being traced
        self._slow = 0
        self._steps: dict[tuple[str, CallSite], VectorStep] = {}

    def step(self, name: str, source: CallSite, rate: VectorRate = FULL_RATE) -> VectorStep:
        """Start an instruction."""
        step = self._steps.get((name, source))
        if step is None:
            step = self._steps[name, source] = VectorStep(name, self, source, rate)
        self.instructions += 1
        self._slow += rate.is_slow
        step.depends = 0
        return step

    def count(self, steps: list[InstructionSite], times: int) -> None:
        self.instructions += times * len(steps)
        self._slow += times * sum(each.rate.is_slow for each in steps)

    def run(self, loop: HardwareLoop, is_straight: bool = False) -> Iterator[int]:
        """Yield the counter's value for each iteration that the caller must run itself."""
        with self.nest.inside(loop):
            traced: list[Iteration] = []
            while loop.counter < len(loop.iterations):
                if is_straight and loop.counter < TRACED_ITERATIONS:
                    yield from self._trace(loop, traced)
                else:
                    yield loop.iterations[loop.counter]
                self.nest.is_first_iteration = False
                loop.counter += 1
                if len(traced) == TRACED_ITERATIONS == loop.counter:
                    middle = len(loop.iterations) - TRACED_ITERATIONS - 1
                    loop.counter += run_batch(self, traced, middle)

    def follow(self, loop: HardwareLoop) -> Iterator[int]:
        """Like `run`, for a loop that may end at any iteration, or go on beyond its range."""
        with self.nest.inside(loop):
            while True:
                yield loop.counter
                self.nest.is_first_iteration = False
                loop.counter += 1

    def _trace(self, loop: HardwareLoop, traced: list[Iteration]) -> Iterator[int]:
        findings = self.core.kernel_run.findings
        iteration, reports = Iteration(self.instructions + 1), findings.reports
        self.has_carried_dependence = False
        if traced:
            self.previous_iteration = range(
                traced[0].first_instruction, iteration.first_instruction
            )
        self.iteration, self.port.starts = iteration, iteration.starts
        try:
            yield loop.iterations[loop.counter]
        finally:
            self.iteration = self.port.starts = None
            self.previous_iteration = range(0)
        iteration.is_independent &= findings.reports == reports and not self.has_carried_dependence
        traced.append(iteration)

    @contextmanager
    def batching(self, rows: Any) -> Iterator[None]:
        port, self.port, self.is_batching = self.port, rows, True
        try:
            yield
        finally:
            self.port, self.is_batching = port, False

    def finish(self) -> None:
        self.streams.finish()
        self.port.finish()
        self._steps.clear()
        op, kernel_run = self._op, self.core.kernel_run
        kernel_run.use("vector")
        chip = kernel_run.chip
        # The slow instructions mostly work on float32.
        quick = FULL_RATE.cycles_for(chip, float32, self.instructions * VECTOR_BYTES)
        slow = SLOW_RATE.cycles_for(chip, float32, self._slow * VECTOR_BYTES)
        time = costs.vector(chip, max(quick, slow))
        kernel_run.timeline.spend(op.pipe, time, Work.COMPUTE, op.name, op.source)
        op.pipe.drain()  # A vector function is complete when it returns.
