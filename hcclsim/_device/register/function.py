"""One run of a vector function, which the rest of the core sees as one operation on PIPE_V."""

from collections import defaultdict
from types import FrameType

from hcclsim._data.enums import PipeID
from hcclsim._device import costs
from hcclsim._device.call import Call
from hcclsim._device.core import Core, Unit
from hcclsim._device.lanes.control import ControlRegister
from hcclsim._device.local_memory import own_ub
from hcclsim._device.register.loops import LoopNest
from hcclsim._device.register.port import Port
from hcclsim._device.register.pressure import Pressure
from hcclsim._device.register.step import Bank, Step
from hcclsim._device.register.streams import Streams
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
        self._instructions = self._slow = 0
        self._steps: dict[tuple[str, int, int, int], Step] = {}

    def step(self, name: str, frame: FrameType) -> Step:
        """Start the instruction that `frame` has just called."""
        self._instructions += 1
        self._slow += costs.is_slow(name)
        caller = frame.f_back
        # Code objects are slow to hash. The step's source keeps this one alive, and so its id.
        key = name, id(frame.f_code), frame.f_lasti, caller.f_lasti if caller else 0
        step = self._steps.get(key)
        if step is None:
            step = self._steps[key] = Step(name, self, source_of(frame, depth=2))
        step.depends = 0
        return step

    def finish(self) -> None:
        self.streams.finish()
        self.port.finish()
        self._steps.clear()
        op, device = self._op, self.core.device
        nbytes, slow = self._instructions * VECTOR_BYTES, self._slow * _SLOW_LANES
        device.use("vector")
        time = costs.vector(device.chip, nbytes, slow)
        device.timeline.spend(op.pipe, time, Work.COMPUTE, op.name, op.source)
        op.pipe.drain()  # it is complete on exit
