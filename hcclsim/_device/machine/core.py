"""One core running one block: its pipes, its local memories and its extensions."""

from collections.abc import Callable
from typing import Any

from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.machine.extension import Extensible
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.machine.pipe import Pipe
from hcclsim._device.machine.recorded_pipe import Cause, WaitingCall
from hcclsim._device.memory.spaces import Memory, Space
from hcclsim._engine.clock import Event, SyncPoint, latest
from hcclsim._engine.tuples import new_tuple


class LeaveKernel(BaseException):
    """Returns from the kernel from inside a call, as REGIST_MATMUL_OBJ does on a cube core."""


class Core(Extensible):
    def __init__(
        self,
        kernel_run: KernelRun,
        kind: CoreKind,
        block: int,
        sub_block: int,
        pipes: dict[PipeID, Pipe],
    ) -> None:
        super().__init__()
        self.kernel_run = kernel_run
        self.chip = kernel_run.chip
        self.kind = kind
        self.block = block
        self.sub_block = sub_block
        self.index = block * kernel_run.cores_per_block(kind) + sub_block
        self.name = f"{kind.name} {self.index}"
        self.pipes = pipes
        self.scalar = pipes[PipeID.PIPE_S]
        self.work_issued = (
            0  # How many operations it has issued to pipes other than the scalar one.
        )
        self.serial = 0  # The number of its latest instruction.
        self.booked = 0  # Its time on the buses since it last let other cores book theirs.
        # How many values scalar code has read. Until it has read one, no loop can be polling.
        self.scalar_reads = 0
        self.vector_function: Any = None  # The vector function that is running, if any.
        self.plans = kernel_run.plans[kind]
        self._memories: dict[Space, Memory] = {}

    def memory(self, space: Space) -> Memory:
        if space not in self._memories:
            self._memories[space] = self.kernel_run.new_local_memory(space, self)
        return self._memories[space]

    def catch_up(self, pipe: Pipe) -> Pipe:
        """Order `pipe` after its pending waits and after the scalar unit, for a new instruction."""
        if pipe.gates:
            pipe.pass_gates()
        scalar = self.scalar
        if pipe.scalar_clock is not scalar.vector_clock:
            pipe.scalar_clock = scalar.vector_clock
            pipe.join(new_tuple(SyncPoint, (scalar.time, scalar.vector_clock, scalar.remote)))
        elif pipe.time < scalar.time:
            pipe.time = scalar.time
        return pipe

    def sync_point(self, pipe: PipeID = PipeID.PIPE_S) -> SyncPoint:
        """The moment when all work issued so far on `pipe` is complete."""
        if pipe is PipeID.PIPE_ALL:
            return latest([self.catch_up(each).sync_point() for each in self.pipes.values()])
        return self.catch_up(self.pipes[pipe]).sync_point()

    def wait_for(
        self,
        pipe: PipeID,
        gate: Callable[[], SyncPoint | None],
        call: WaitingCall,
        awaited: Cause = None,
    ) -> None:
        """Stall `pipe` until the sync point that `gate` gives; it may block the core to get it.

        If the sync point is known already, the pipe can simply join it.
        """
        stalled = self.scalar if pipe is PipeID.PIPE_ALL else self.pipes[pipe]
        stalled.gates.append((gate, call, awaited, self.scalar.time))
        if stalled is self.scalar:
            self.catch_up(stalled)

    def barrier(self, pipe: PipeID, call: WaitingCall | None = None) -> None:
        if pipe is PipeID.PIPE_ALL:
            self.scalar.join(self.sync_point(pipe), call)
        else:
            self.pipes[pipe].drain()

    def mark(self) -> Event:
        """An event for this point in the scalar unit's program."""
        event = self.scalar.mark()
        self.scalar.drain()
        return event

    def finish(self) -> None:
        self.barrier(PipeID.PIPE_ALL)
        for extension in list(self.extensions.values()):
            extension.finish()
        self.barrier(PipeID.PIPE_ALL)  # The extensions may have issued work of their own.
        self._memories.clear()
        self.extensions.clear()
