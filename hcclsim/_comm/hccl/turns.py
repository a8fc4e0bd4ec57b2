"""A prepared task, and the life of each of its turns.

    PREPARED --Commit--> RELEASED --the server has run it--> FINISHED

A released turn is run once every earlier turn of its stream has been. Each core then consumes
finished turns by its own count of Waits.
"""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

from hcclsim._comm.exchange import CollectiveExchange, Stream
from hcclsim._comm.matching import CollectiveSignature
from hcclsim._comm.windows.directory import Windows
from hcclsim._comm.windows.layout import WindowKind
from hcclsim._data.chips import Chip
from hcclsim._device.check.race_reports import ServerWork, barrier_between, describe
from hcclsim._device.check.report import VERBS, Report
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.machine.pipe import Pipe
from hcclsim._device.memory.records import Access
from hcclsim._device.memory.spaces import Pointer
from hcclsim._engine.clock import SyncPoint
from hcclsim._engine.history import Mode
from hcclsim._network.fabric import Fabric
from hcclsim._rules.hccl import HCCL_BUFFER_RACE


class TaskRunner(Protocol):
    """What a task needs of the server that runs it."""

    kernel_run: KernelRun
    chip: Chip
    stream: Stream
    fabric: Fabric
    windows: Windows

    def window(self, rank: int, kind: WindowKind) -> Pointer: ...

    def exchange(
        self, signature: CollectiveSignature, call: Call, agent: Pipe
    ) -> AbstractContextManager[CollectiveExchange]: ...


class TurnState(Enum):
    PREPARED = auto()
    RELEASED = auto()
    FINISHED = auto()


@dataclass(eq=False)
class HcclTask(ABC):
    """One Prepare, with its tiling as it was at that moment. Every core has its own copy."""

    prepare: Call
    tiling_offset: int
    algorithm: str
    turn_count: int
    arguments: object  # The cores' copies are compared by these.
    turns_per_call: int = field(default=1, init=False)  # turns covered by one Commit or Wait
    handle: int = field(default=-1, init=False)
    # Only the worker's copy has turns.
    turns: list["Turn"] = field(default_factory=list, init=False)

    @property
    def name(self) -> str:
        return self.prepare.name

    def post(self) -> None:
        """Create the turns. Only the worker does this, when it sends the task to the server."""
        self.turns = [Turn(self, index) for index in range(self.turn_count)]

    def buffer_name(self, mode: Mode) -> str:
        return "sendBuf" if mode is Mode.READ else "recvBuf"

    def describe_buffers(self) -> str:
        return "those that its arguments name in GM"

    def record_accesses(self, op: Operation, turn: "Turn") -> None:  # noqa: B027 - Some tasks learn their addresses only when they run.
        """Record the turn's accesses at its release, since hardware may make them from then on."""

    @abstractmethod
    def run(self, turn: "Turn", server: TaskRunner, agent: Pipe) -> int:
        """Move the data and advance `agent` to the turn's end. Returns when the transfer began."""


@dataclass(eq=False)
class Turn:
    task: HcclTask
    index: int
    state: TurnState = TurnState.PREPARED
    commit: Call | None = None
    # What the turn starts after or, once it has finished, its end.
    sync_point: SyncPoint | None = None
    # The operations that each pipe of the committing core had issued before the Commit.
    issued_before: dict[object, int] = field(default_factory=dict)
    epoch: int = 0  # Its epoch on the server's pipe, or 0 until the server has started it.
    span: int | None = None  # The trace span of its Commit or, once it has run, its own.

    def release(self, commit: Call, span: int | None) -> None:
        assert self.state is TurnState.PREPARED
        self.span = span
        self.state, self.commit = TurnState.RELEASED, commit
        self.sync_point = commit.core.sync_point()
        self.issued_before = {pipe.slot: pipe.issued for pipe in commit.core.pipes.values()}

    def finish(self, sync_point: SyncPoint) -> None:
        assert self.state is TurnState.RELEASED
        self.state, self.sync_point = TurnState.FINISHED, sync_point

    def operation(self, pipe: Pipe) -> Operation:
        """The server's accesses for this turn, which last from its Commit until its end."""
        assert self.commit
        run = self.commit.core.kernel_run
        op = Operation(run, None, pipe, self.task.name, self.commit.source)
        run.device.races.server_work[pipe.slot, op.epoch] = self
        return op

    def __str__(self) -> str:
        turn = f"turn {self.index} of " if self.task.turn_count > 1 else ""
        return f"{turn}{self.task.name} (handle {self.task.handle})"

    def explain(
        self, own: Access, other: Access, others_work: ServerWork | None, where: str
    ) -> Report:
        assert self.commit
        committer, issuer = self.commit.core, other.issuer
        notes = [(self.commit.source, f"{committer.name} releases the turn ({self.commit.name})")]
        if issuer.core is None:
            message = f"{others_work} and {self} run on two streams, and both touch {where}"
            hint = "wait for one before committing the other, or use inter_hccl_group_sync"
            notes.append((issuer.source, "the other turn is released here"))
            return Report(HCCL_BUFFER_RACE, message, notes, hint, committer.name)
        buffer = self.task.buffer_name(own.mode)
        touch = f"{issuer.core} {VERBS[other.mode]} {where}, the {buffer} of {self}"
        issued_before = self.issued_before.get(other.slot)
        if issued_before is not None and other.issuer.epoch <= issued_before:
            message = f"{touch}, and {issuer.pipe} may still be at it during the Commit"
            hint = "Commit waits for no pipe: call pipe_barrier(PipeID.PIPE_ALL) before it"
        elif issuer.core == committer.name or other.mode is Mode.READ:
            # A read of recvBuf wants the result, so it needs a Wait whichever core makes it.
            when = "after its Commit and before" if issuer.core == committer.name else "without"
            message = f"{touch}, {when} a Wait for it"
            hint = "call wait on the handle first, once for each turn, and check its result"
            if issuer.core != committer.name:
                hint += "; or let a barrier follow another core's Wait"
        else:
            barrier = barrier_between(issuer, committer.name)
            message = f"{touch}, neither before its Commit nor after a Wait for it"
            hint = f"put {barrier} before the Commit, or a Wait before the access"
        notes.insert(0, (issuer.source, describe(other)))
        return Report(HCCL_BUFFER_RACE, message, notes, hint, issuer.core)
