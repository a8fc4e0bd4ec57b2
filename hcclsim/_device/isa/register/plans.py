"""Decodes a vector function once: a call like an earlier one replays what that one did.

Only the language's front end can tell that a function's scalar code depends on nothing but its
inputs. Two calls with the same inputs then issue the same instructions at the same addresses, so
the checks of bounds, alignment, order and pressure hold for both. What is left is the arithmetic,
with each straight loop as one batch, and the records for the race detector.
"""

from collections.abc import Hashable
from itertools import combinations
from types import TracebackType
from typing import Any

import numpy as np

from hcclsim._data.dtypes import uint8
from hcclsim._data.enums import PipeID
from hcclsim._device.isa.buffers.local_memory import own_ub
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.register.function import VectorFunction
from hcclsim._device.isa.register.loop_batching import ReplayPort, keep_last_rows
from hcclsim._device.isa.register.ordering import VECTOR_LOAD, VECTOR_STORE
from hcclsim._device.isa.register.port import Record
from hcclsim._device.isa.register.step import CannotBatch
from hcclsim._device.isa.register.traces import Trace, replay
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.memory.spaces import Memory, Pointer, view
from hcclsim._engine.boxes import first_overlap
from hcclsim._engine.timeline import Work

_MAX_PLANS = 256


class Plan:
    """A traced run of a vector function. Each replay uses that run's registers and steps."""

    def __init__(
        self, function: VectorFunction, trace: Trace, records: list[Record], time: int
    ) -> None:
        self.records, self.time = records, time
        self._function: Any = function
        self._ordering = function.port.ordering
        self._accesses, self._issued = trace.accesses, trace.issued
        self._ub: Memory | None = None  # The one that it last ran on, and has views of.
        if self._issued and self._issued[-1].run is keep_last_rows:
            self._issued.pop()  # No instruction follows that could read those registers.
        function.is_batching, function.nest.is_first_iteration = True, False

    @np.errstate(all="ignore")
    def run(self, ub: Memory) -> bool:
        """False, with nothing stored, if this call's data breaks a rule or masks off a store."""
        if ub is not self._ub:
            self._ub = ub
            self._places = [
                view(Pointer(ub, start, uint8), length, rows if rows > 1 else None, pitch)
                for _, _, start, length, rows, pitch in self._accesses
            ]
        port = self._function.port = ReplayPort(self._ordering, self._places)
        try:
            replay(self._issued)
        except CannotBatch:
            return False
        port.commit()
        return True


class Plans(Extension[KernelRun]):
    """A launch's plans. A key is traced only at its second call, since many never have one."""

    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self.by_key: dict[Hashable, Plan] = {}
        self._calls: dict[Hashable, int] = {}

    def should_trace(self, key: Hashable) -> bool:
        if len(self._calls) == _MAX_PLANS and key not in self._calls:
            self.finish()
        calls = self._calls[key] = self._calls.get(key, 0) + 1
        return calls == 2

    def finish(self) -> None:
        self.by_key.clear()
        self._calls.clear()


class Running:
    """The context in which a vector function's own code runs."""

    def __init__(self, call: Call, op: Operation, ub: Memory, key: Hashable) -> None:
        """With a `key`, the function is traced for a plan."""
        self._core, self._op, self._ub, self._key = call.core, op, ub, key
        self._errors = np.errstate(all="ignore")  # once here, rather than in every instruction

    def __enter__(self) -> None:
        core = self._core
        core.vector_function = VectorFunction(core, self._op, self._ub)
        core.vector_function.port.trace = Trace() if self._key else None
        self._reports = core.kernel_run.findings.reports
        self._errors.__enter__()

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._errors.__exit__(None, None, None)
        core, kernel_run = self._core, self._core.kernel_run
        function, core.vector_function = core.vector_function, None
        if error:
            return
        time, records, trace = function.finish(), function.port.records(), function.port.trace
        is_clean = function.can_plan and kernel_run.findings.reports == self._reports
        if trace and is_clean and trace.can_replay and not _loads_what_it_stored(trace):
            kernel_run.extension(Plans).by_key[self._key] = Plan(function, trace, records, time)
        _complete(self._op, self._ub, records, time)


def start_function(call: Call, inputs: Hashable) -> Running | None:
    """The context in which to run the function's code, or None if a plan has done its work.

    `inputs` is all that the code depends on, or None if that is not known.
    """
    core, key = call.core, None
    op, ub = call.issue(PipeID.PIPE_V, in_order=True), own_ub(core)
    device = core.kernel_run.device
    # A plan runs none of the function's code, and so would pass over its breakpoints.
    if inputs is not None and device.options.debug != device.rank:
        plans = core.kernel_run.extension(Plans)
        key = call.source, core.extension(ControlRegister).value, inputs
        if (plan := plans.by_key.get(key)) and plan.run(ub):
            _complete(op, ub, plan.records, plan.time)
            return None
        if not plans.should_trace(key):
            key = None
    return Running(call, op, ub, key)


def _loads_what_it_stored(trace: Trace) -> bool:
    """A plan stores only at its end, so that it can give up at any point."""
    return any(
        (earlier.kind, later.kind) == (VECTOR_STORE, VECTOR_LOAD)
        and first_overlap(earlier.box, later.box)
        for earlier, later in combinations(trace.accesses, 2)
    )


def _complete(op: Operation, ub: Memory, records: list[Record], time: int) -> None:
    """Give the function's accesses to the race detector, and its time to the vector pipe."""
    for name, source, mode, extent in records:
        op.part(name, source).track(mode, ub, extent)
    op.kernel_run.use("vector")
    op.kernel_run.timeline.spend(op.pipe, time, Work.COMPUTE, op.name, op.source)
    op.pipe.drain()  # A vector function is complete when it returns.
