"""A prepared collective, and the life of each of its turns.

    PREPARED --Commit--> RELEASED --the server has run it--> FINISHED

A released turn is run once every earlier turn of its group has been. Each core then consumes
finished turns by its own count of Waits.
"""

from dataclasses import dataclass, field
from enum import Enum, auto

from hcclsim._comm.hccl.operations import Request
from hcclsim._comm.schedules import Schedule
from hcclsim._device import hazards
from hcclsim._device.access import Operation
from hcclsim._device.call import Call
from hcclsim._engine.clock import Stamp
from hcclsim._engine.history import Access, Mode
from hcclsim._rules.hccl import HCCL_BUFFER_RACE


class TurnState(Enum):
    PREPARED = auto()
    RELEASED = auto()
    FINISHED = auto()


@dataclass(eq=False)
class Collective:
    """What the worker's Prepare posted, with the tiling as it was at that moment."""

    handle: int
    request: Request
    prepare: Call
    tiling_offset: int
    plan: Schedule
    skips_own_block: bool
    turns: list["Turn"] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.turns = [Turn(self, index) for index in range(self.request.repeat)]


@dataclass(eq=False)
class Turn:
    collective: Collective
    index: int
    state: TurnState = TurnState.PREPARED
    commit: Call | None = None
    stamp: Stamp | None = None  # of its release, and then of its end

    def release(self, commit: Call, stamp: Stamp) -> None:
        assert self.state is TurnState.PREPARED
        self.state, self.commit, self.stamp = TurnState.RELEASED, commit, stamp

    def finish(self, time: int) -> None:
        assert self.state is TurnState.RELEASED
        assert self.stamp
        self.state, self.stamp = TurnState.FINISHED, Stamp(time, self.stamp.known)

    def __str__(self) -> str:
        name, handle = self.collective.request.operation.name, self.collective.handle
        turn = f"turn {self.index} of " * (len(self.collective.turns) > 1)
        return f"{turn}{name} (handle {handle})"


class TurnOperation(Operation):
    """The server's accesses for one turn, which last from its Commit until its end."""

    __slots__ = ("turn",)
    turn: Turn

    def explain_race(self, own: Access, other: Access, where: str, first: bool) -> bool:
        turn, rival = self.turn, other.detail
        assert turn.commit
        buffer = "sendBuf" if own.mode is Mode.READ else "recvBuf"
        committer = turn.commit.core
        notes = [(turn.commit.source, f"{committer.name} releases the turn ({turn.commit.name})")]
        if rival.core is None:
            message = f"{rival.turn} and {turn}, on two groups, both touch {where}"
            hint = "wait for one before committing the other"
            notes.append((rival.source, "the other turn is released here"))
        else:
            touch = f"{rival.core.name} {hazards.VERBS[other.mode]} {where}, the {buffer} of {turn}"
            notes.insert(0, (rival.source, hazards.describe(other)))
            barrier = hazards.barrier_between(rival, committer.kind)
            if rival.core is not committer:
                message = f"{touch}, neither before its Commit nor after a Wait for it"
                hint = f"to come first it needs {barrier} before the Commit; to come last, a Wait"
            elif first:
                message = f"{touch}, after its Commit and before a Wait for it"
                hint = (
                    "call wait on the handle first, once for each turn, and check that it gives 0"
                )
            else:
                message = f"{touch}, and {rival.pipe.name} may still be at it during the Commit"
                hint = (
                    "Commit does not wait for the pipes: call pipe_barrier(PipeID.PIPE_ALL) first"
                )
        core = (rival.core or committer).name
        self.device.findings.report(HCCL_BUFFER_RACE, message, notes, hint, core)
        return True
