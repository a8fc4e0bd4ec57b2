"""A prepared task, and the life of each of its turns.

    PREPARED --Commit--> RELEASED --the server has run it--> FINISHED

A released turn is run once every earlier turn of its stream has been. Each core then consumes
finished turns by its own count of Waits.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from hcclsim._device import hazards
from hcclsim._device.access import Operation
from hcclsim._device.call import Call
from hcclsim._device.core import Pipe
from hcclsim._engine.clock import Stamp
from hcclsim._engine.history import Access, Mode
from hcclsim._rules.hccl import HCCL_BUFFER_RACE

if TYPE_CHECKING:
    from hcclsim._comm.hccl.server import Server


class TurnState(Enum):
    PREPARED = auto()
    RELEASED = auto()
    FINISHED = auto()


@dataclass(eq=False)
class Task(ABC):
    """One Prepare, with its tiling as it was at that moment. Every core has its own copy."""

    prepare: Call
    tiling_offset: int
    algorithm: str
    turn_count: int
    arguments: object  # to compare the cores' copies by
    turns_per_call: int = field(default=1, init=False)  # that one Commit or Wait stands for
    handle: int = field(default=-1, init=False)
    turns: list["Turn"] = field(default_factory=list, init=False)  # on the worker's copy

    @property
    def name(self) -> str:
        return self.prepare.name

    def post(self) -> None:
        """The worker sends it to the server."""
        self.turns = [Turn(self, index) for index in range(self.turn_count)]

    def buffer_name(self, mode: Mode) -> str:
        return "sendBuf" if mode is Mode.READ else "recvBuf"

    def describe_buffers(self) -> str:
        return "those that its arguments name in GM"

    def claim(self, op: Operation, turn: "Turn") -> None:  # noqa: B027 - not every task can
        """Record the turn's accesses at its release, from when hardware may make them."""

    @abstractmethod
    def run(self, turn: "Turn", server: "Server", lane: Pipe) -> int:
        """Move the turn's data, and advance `lane` to its end. Gives the time that peers came."""


@dataclass(eq=False)
class Turn:
    task: Task
    index: int
    state: TurnState = TurnState.PREPARED
    commit: Call | None = None
    stamp: Stamp | None = None  # what its start comes after; once finished, its end
    issued_before: dict[object, int] = field(default_factory=dict)  # by the committer's pipes
    epoch: int = 0  # on the server's pipe, once nothing but time holds it up
    span: int | None = None  # in a trace: that of its Commit, and once it has run, its own

    def release(self, commit: Call, span: int | None) -> None:
        assert self.state is TurnState.PREPARED
        self.span = span
        self.state, self.commit, self.stamp = TurnState.RELEASED, commit, commit.core.stamp()
        self.issued_before = {pipe.slot: pipe.issued for pipe in commit.core.pipes.values()}

    def finish(self, stamp: Stamp) -> None:
        assert self.state is TurnState.RELEASED
        self.state, self.stamp = TurnState.FINISHED, stamp

    def operation(self, pipe: Pipe) -> "TurnOperation":
        assert self.commit
        op = TurnOperation(self.commit.core.device, None, pipe, self.task.name, self.commit.source)
        op.turn = self
        return op

    def __str__(self) -> str:
        turn = f"turn {self.index} of " * (self.task.turn_count > 1)
        return f"{turn}{self.task.name} (handle {self.task.handle})"


class TurnOperation(Operation):
    """The server's accesses for one turn, which last from its Commit until its end."""

    __slots__ = ("turn",)
    turn: Turn

    def explain_race(self, own: Access, other: Access, where: str) -> bool:
        turn, rival = self.turn, other.detail
        assert turn.commit
        buffer = turn.task.buffer_name(own.mode)
        committer = turn.commit.core
        notes = [(turn.commit.source, f"{committer.name} releases the turn ({turn.commit.name})")]
        if rival.core is None:
            message = f"{rival.turn} and {turn} run on two streams, and both touch {where}"
            hint = "wait for one before committing the other, or use inter_hccl_group_sync"
            notes.append((rival.source, "the other turn is released here"))
        else:
            touch = f"{rival.core.name} {hazards.VERBS[other.mode]} {where}, the {buffer} of {turn}"
            notes.insert(0, (rival.source, hazards.describe(other)))
            if rival.core is not committer:
                barrier = hazards.barrier_between(rival, committer.kind)
                message = f"{touch}, neither before its Commit nor after a Wait for it"
                hint = f"put {barrier} before the Commit, or a Wait before the access"
            elif other.epoch > turn.issued_before.get(other.slot, other.epoch):
                message = f"{touch}, after its Commit and before a Wait for it"
                hint = "call wait on the handle first, once for each turn, and check its result"
            else:
                message = f"{touch}, and {rival.pipe.name} may still be at it during the Commit"
                hint = "Commit waits for no pipe: call pipe_barrier(PipeID.PIPE_ALL) before it"
        core = (rival.core or committer).name
        self.device.findings.report(HCCL_BUFFER_RACE, message, notes, hint, core)
        return True
