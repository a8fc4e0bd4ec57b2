"""One run of a vector function, which the rest of the core sees as one operation on PIPE_V."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from hcclsim._data.enums import PipeID
from hcclsim._device import costs
from hcclsim._device.call import Call
from hcclsim._device.core import Core, Unit
from hcclsim._device.lanes.control import ControlRegister
from hcclsim._device.local_memory import own_ub
from hcclsim._device.register.loops import Loop, LoopNest
from hcclsim._device.register.port import Port
from hcclsim._device.register.pressure import Pressure
from hcclsim._device.register.step import Bank, Step
from hcclsim._device.register.streams import Streams
from hcclsim._device.register.stretch import TRACED_TRIPS, Trip, run_at_once
from hcclsim._device.register.values import VECTOR_BYTES
from hcclsim._diagnostics.source import source_of
from hcclsim._engine.timeline import Work

_SLOW_LANES = VECTOR_BYTES // 4  # those instructions mostly work on float32


class SpecialRegisters(Unit[Core]):
    """What vector functions share with the rest of their core's kernel."""

    vector_mask = 2**128 - 1  # of the memory-vector instructions
    squeezed_bytes = 0  # the AR register


class VectorFunction:
    def __init__(self, call: Call) -> None:
        core = self.core = call.core
        self._op = call.issue(PipeID.PIPE_V, in_order=True)
        self.control = core.unit(ControlRegister).value
        self.nest = LoopNest()
        self.port = Port(self._op, own_ub(core))
        self.streams = Streams(self.port)
        self.pressure: defaultdict[Bank, Pressure] = defaultdict(Pressure)
        self.last_squeeze: int | None = None  # its bytes, until they are stored
        self.trip: Trip | None = None  # while one is traced
        self.is_at_once = False
        self.instructions = self._slow = 0
        self._steps: dict[tuple[str, int, int, int], Step] = {}

    def step(self, name: str, frame: FrameType) -> Step:
        """Start the instruction that `frame` has just called."""
        self.instructions += 1
        self._slow += costs.is_slow(name)
        caller = frame.f_back
        # Code objects are slow to hash. The step's source keeps this one alive, and so its id.
        key = name, id(frame.f_code), frame.f_lasti, caller.f_lasti if caller else 0
        step = self._steps.get(key)
        if step is None:
            step = self._steps[key] = Step(name, self, source_of(frame, depth=2))
        step.depends = 0
        return step

    def count(self, names: list[str], times: int) -> None:
        self.instructions += times * len(names)
        self._slow += times * sum(map(costs.is_slow, names))

    def run(self, loop: Loop, is_straight: bool = False) -> Iterator[int]:
        """The counter's value for each trip that the caller is to run."""
        with self.nest.inside(loop):
            traced: list[Trip] = []
            while loop.counter < len(loop.trips):
                if is_straight and loop.counter < TRACED_TRIPS:
                    yield from self._trace(loop, traced)
                else:
                    yield loop.trips[loop.counter]
                self.nest.is_first_trip = False
                loop.counter += 1
                if len(traced) == TRACED_TRIPS == loop.counter:
                    loop.counter += run_at_once(self, traced, len(loop.trips) - TRACED_TRIPS - 1)

    def follow(self, loop: Loop) -> Iterator[int]:
        """As `run`, for a loop that may end at any trip, or go on beyond its range."""
        with self.nest.inside(loop):
            while True:
                yield loop.counter
                self.nest.is_first_trip = False
                loop.counter += 1

    def _trace(self, loop: Loop, traced: list[Trip]) -> Iterator[int]:
        findings = self.core.device.findings
        trip, reports = Trip(self.instructions + 1), findings.reports
        if traced:
            trip.carried = range(traced[0].first_instruction, trip.first_instruction)
        self.trip, self.port.starts = trip, trip.starts
        try:
            yield loop.trips[loop.counter]
        finally:
            self.trip = self.port.starts = None
        trip.is_independent &= findings.reports == reports
        traced.append(trip)

    @contextmanager
    def running_at_once(self, rows: Any) -> Iterator[None]:
        port, self.port, self.is_at_once = self.port, rows, True
        try:
            yield
        finally:
            self.port, self.is_at_once = port, False

    def finish(self) -> None:
        self.streams.finish()
        self.port.finish()
        self._steps.clear()
        op, device = self._op, self.core.device
        nbytes, slow = self.instructions * VECTOR_BYTES, self._slow * _SLOW_LANES
        device.use("vector")
        time = costs.vector(device.chip, nbytes, slow)
        device.timeline.spend(op.pipe, time, Work.COMPUTE, op.name, op.source)
        op.pipe.drain()  # it is complete on exit
