"""One core running one block: its pipes, its local memories and the state of its units."""

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from hcclsim._data.enums import PipeID
from hcclsim._device.kernel_types import CoreKind
from hcclsim._device.memory import Memory, Space
from hcclsim._engine.clock import Clock, Event, Lane, Stamp, latest

if TYPE_CHECKING:
    from hcclsim._device.device import Device

Owner = TypeVar("Owner")
U = TypeVar("U", bound="Unit[Any]")


class Unit(Generic[Owner]):
    """State that one feature keeps for each core, or for the device. Made on first use."""

    def __init__(self, owner: Owner) -> None:
        self.owner = owner

    def finish(self) -> None:
        """The kernel has ended: check what it left behind."""

    def abandon(self) -> None:
        """The launch has failed before its end. Only a device's units are told."""


class HasUnits:
    def __init__(self) -> None:
        self.units: dict[type, Any] = {}

    def unit(self, kind: type[U]) -> U:
        unit: U | None = self.units.get(kind)
        if unit is None:
            unit = self.units[kind] = kind(self)
        return unit


class Pipe(Lane):
    __slots__ = ("gates", "name", "scalar_known")

    def __init__(self, name: str, slot: int, origin: Clock, track: tuple[str, str]) -> None:
        super().__init__(slot, origin, track)
        self.name = name
        self.scalar_known = origin  # the issuing core's clock when it was last joined
        # Waits that stall this pipe but not the scalar unit. Instructions run here as they are
        # issued, so the core has to block only when it next uses the pipe.
        self.gates: deque[Callable[[], Stamp | None]] = deque()


class LeaveKernel(BaseException):
    """Returns from the kernel from inside a call, as REGIST_MATMUL_OBJ does on a cube core."""


class Core(HasUnits):
    def __init__(
        self,
        device: "Device",
        kind: CoreKind,
        block: int,
        sub_block: int,
        pipes: dict[PipeID, Pipe],
    ) -> None:
        super().__init__()
        self.device = device
        self.chip = device.chip
        self.kind = kind
        self.block = block
        self.sub_block = sub_block
        self.index = block * device.cores_per_block(kind) + sub_block
        self.name = f"{kind.name} {self.index}"
        self.pipes = pipes
        self.scalar = pipes[PipeID.PIPE_S]
        self.work_issued = 0  # operations other than scalar ones; it tells polling from working
        self.gm_work = 0  # accesses to GM other than polls, likewise
        self.booked = 0  # its time on the buses since it last let other cores book theirs
        self.scalar_reads = 0  # only what reaches scalar code can end a polling loop
        self.has_raw_pointers = False  # into its local memory, so that some stores go unseen
        self.vector_function: Any = None  # the one that is running, if any
        self.spelling: str | None = None  # The name by which C++ source makes the present call.
        self._memories: dict[Space, Memory] = {}

    def memory(self, space: Space) -> Memory:
        if space not in self._memories:
            self._memories[space] = self.device.new_local_memory(space, self)
        return self._memories[space]

    def catch_up(self, pipe: Pipe) -> Pipe:
        """Prepare `pipe` for something issued now: it follows its gates and the scalar unit."""
        while pipe.gates:
            if stamp := pipe.gates.popleft()():
                pipe.join(stamp)
        scalar = self.scalar
        if pipe.scalar_known is not scalar.known:
            pipe.scalar_known = scalar.known
            pipe.join(Stamp(scalar.time, scalar.known, scalar.far))
        elif pipe.time < scalar.time:
            pipe.time = scalar.time
        return pipe

    def stamp(self, pipe: PipeID = PipeID.PIPE_S) -> Stamp:
        """The moment when all work issued so far on `pipe` is complete."""
        if pipe is PipeID.PIPE_ALL:
            return latest([self.catch_up(each).stamp() for each in self.pipes.values()])
        return self.catch_up(self.pipes[pipe]).stamp()

    def wait_for(self, pipe: PipeID, gate: Callable[[], Stamp | None]) -> None:
        """Stall `pipe` until the stamp that `gate` gives; it may block the core to get it."""
        stalled = self.scalar if pipe is PipeID.PIPE_ALL else self.pipes[pipe]
        stalled.gates.append(gate)
        if stalled is self.scalar:
            self.catch_up(stalled)

    def barrier(self, pipe: PipeID) -> None:
        if pipe is PipeID.PIPE_ALL:
            self.scalar.join(self.stamp(pipe))
        else:
            self.pipes[pipe].drain()

    def mark(self) -> Event:
        """This point in the scalar unit's program."""
        event = self.scalar.mark()
        self.scalar.drain()
        return event

    def finish(self) -> None:
        self.barrier(PipeID.PIPE_ALL)
        for unit in list(self.units.values()):
            unit.finish()
        self.barrier(PipeID.PIPE_ALL)  # units may have issued work of their own
        self._memories.clear()
        self.units.clear()
