"""One run of a vector function, which the rest of the core sees as one operation on PIPE_V."""

import sys
from collections import defaultdict

import numpy as np
from greenlet import getcurrent

from hcclsim._data.enums import PipeID
from hcclsim._device import costs
from hcclsim._device.access import Operation, Region, view
from hcclsim._device.call import Call, current_core
from hcclsim._device.device import PoisonOrigin
from hcclsim._device.memory import Memory, Pointer
from hcclsim._device.register.loops import LoopNest
from hcclsim._device.register.pressure import Pressure
from hcclsim._diagnostics.source import Source, here, source_of
from hcclsim._engine.boxes import Box
from hcclsim._engine.history import Mode
from hcclsim._rules import register as rules

VECTOR_BYTES = 256

_PAST_THE_BUFFER = PoisonOrigin(
    "whatever lay beyond the buffer that a load ran past",
    "mask the tail with asc_update_mask, so that those lanes are not stored",
)


class VectorFunction:
    def __init__(self, call: Call) -> None:
        self.core = call.core
        self.nest = LoopNest()
        self.pressure: defaultdict[str, Pressure] = defaultdict(Pressure)
        self.instructions = 0
        self._op = call.issue(PipeID.PIPE_V, in_order=True)
        # Neighbouring accesses of one instruction reach the race detector as one, at the end.
        self._touched: dict[tuple[Source, Mode, Memory], tuple[Operation, list[list[int]]]] = {}

    def load(self, call: Call, pointer: Pointer, length: int, align: int) -> Region:
        """Loads are always whole, so a tail may run past its buffer. Those bytes are poison."""
        buffer, start = pointer.buffer, pointer.offset
        inside = min(length, pointer.room) if buffer and pointer.room > 0 else length
        op = self._touch(call, Mode.READ, pointer, start, start + inside, align)
        if inside < length:
            op.check(Mode.READ, pointer._replace(buffer=None), Box(start, length), align)
        data, poison = view(pointer, length)
        if poison is not None and (inside < length or poison.any()):
            poison = poison.copy()
            poison[inside:] = self.core.device.poison_tag(_PAST_THE_BUFFER)
            return Region(data.copy(), poison)
        return Region(data.copy())

    def store(
        self, call: Call, pointer: Pointer, value: Region, active: np.ndarray | None, align: int
    ) -> None:
        """`active` has a flag for each byte; None is all. Other bytes are left as they are."""
        start, length = pointer.offset, value.data.size
        runs = [(0, length)] if active is None else _runs(active)
        for first, end in runs:
            self._touch(call, Mode.WRITE, pointer, start + first, start + end, align)
            data, poison = view(pointer.shift(first), end - first)
            data[...] = value.data[first:end]
            if poison is not None:
                poison[...] = 0 if value.poison is None else value.poison[first:end]

    def _touch(
        self, call: Call, mode: Mode, pointer: Pointer, start: int, end: int, align: int
    ) -> Operation:
        key = call.source, mode, pointer.memory
        if key not in self._touched:
            self._touched[key] = self._op.part(call.name, call.source), []
        op, runs = self._touched[key]
        if pointer.offset % align:
            op.check(mode, pointer, Box(pointer.offset, 1), align)
        op.check(mode, pointer, Box(start, end - start), align=1)
        if runs and runs[-1][0] <= start <= runs[-1][1]:
            runs[-1][1] = max(runs[-1][1], end)
        else:
            runs.append([start, end])
        return op

    def finish(self) -> None:
        for (_, mode, memory), (op, runs) in self._touched.items():
            for start, end in runs:
                op.track(mode, memory, Box(start, end - start))
        self._op.pipe.time += costs.vector(self.core.chip, self.instructions * VECTOR_BYTES)
        self._op.pipe.drain()  # it is complete on exit


def _runs(active: np.ndarray) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(active, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def begin_instruction(name: str) -> tuple[Call, VectorFunction]:
    """Start a register instruction that the running vector function has just called."""
    core = getattr(getcurrent(), "owner", None) or current_core(name)
    function: VectorFunction | None = core.vector_function
    if function is None:
        call = Call(name, core, here())
        call.require_chip(lambda chip: chip._is_950)
        call.report(
            rules.VECTOR_FUNCTION_MISUSE,
            f"{name} is called outside a vector function",
            hint="put register code in a function marked @reg.simd_vf",
        )
    assert function
    function.instructions += 1
    return Call(name, core, source_of(sys._getframe(2), depth=2)), function
