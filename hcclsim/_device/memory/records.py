"""The record of one access, and what an agent that is about to make one can rely on.

Records are immutable and hold only numbers and names, so they outlive a launch and cross ranks.
"""

from enum import IntEnum
from typing import NamedTuple

from hcclsim._diagnostics.source import CallSite
from hcclsim._engine.boxes import Box
from hcclsim._engine.clock import (
    NO_REMOTE_CLOCKS,
    RemoteClocks,
    SyncPoint,
    VectorClock,
    merge_remote,
    run_of,
)
from hcclsim._engine.history import Mode

UNFLUSHED = 1 << 62  # The epoch of a store that lies in a data cache, which no clock reaches.
FLAG_BLOCK = 512  # An aligned block of this many bytes arrives as a whole (inferred).
_SLOT_BITS = 16
_SLOT_MASK = (1 << _SLOT_BITS) - 1


class Issuer(NamedTuple):
    """The instruction that made an access."""

    call: str
    source: CallSite
    core: str | None  # None for work that no core does.
    pipe: str
    epoch: int
    serial: int  # Its place among the core's instructions.
    time: int  # How far its pipe had come by then, which places it on the timeline.


class Role(IntEnum):
    PLAIN = 0
    MAY_POLL = 1  # A small read, by a copy or by scalar code.
    CACHED_STORE = 2
    WRITE_BACK = 3  # It needs no race check, since the store that dirtied the line has had one.
    REST_OF_LINE = 4  # The other bytes of that line, which a write-back puts back as they were.


class Access(NamedTuple):
    mode: Mode
    box: Box
    agent: int  # Its pipe's slot. In GM and windows, it has the rank too: see `agent_id`.
    epoch: int
    issuer: Issuer
    role: Role = Role.PLAIN
    follows_own_core: bool = False  # The compiler orders it after its core's other pipes.

    @property
    def rank(self) -> int:
        return self.agent >> _SLOT_BITS

    @property
    def slot(self) -> int:
        return self.agent & _SLOT_MASK

    @property
    def launch(self) -> int:
        """Counted from 1 on its rank."""
        return run_of(self.issuer.epoch)

    @property
    def actor(self) -> tuple[int, int, str]:
        """It is equal for two accesses if one core or server made both in one launch."""
        return self.rank, self.launch, self.issuer.core or self.issuer.pipe


def agent_id(rank: int, slot: int) -> int:
    return rank << _SLOT_BITS | slot


class Viewpoint(NamedTuple):
    """What one pipe knows of every rank.

    Copies on one pipe may overlap. So a core that has seen a flag knows only that the pipe's
    earlier copies were issued, unless a barrier stood between. That weaker knowledge of a rank is
    the remote clock with the key `~rank`.
    """

    rank: int
    core: str | None  # A read gets all the writes of this core, ordered or not.
    vector_clock: VectorClock
    remote: RemoteClocks

    def item(self, agent: int, /) -> int:
        """The agent's last epoch that is known to be complete.

        It has the name of NumPy's method, so that a history takes a viewpoint as it takes a clock.
        """
        rank, slot = agent >> _SLOT_BITS, agent & _SLOT_MASK
        clock = self.vector_clock if rank == self.rank else self.remote.get(rank)
        return 0 if clock is None else clock.item(slot if slot < clock.size else 0)

    def last_issued(self, agent: int) -> int:
        """The agent's last epoch that is known to have been issued, if not to be complete."""
        complete, issued = self.item(agent), self.remote.get(~(agent >> _SLOT_BITS))
        if issued is None:
            return complete
        slot = agent & _SLOT_MASK
        return max(complete, issued.item(slot if slot < issued.size else 0))

    def last_visible(self, write: Access) -> int:
        """The last epoch of that write's agent whose bytes a read from here gets."""
        is_own = write.agent >> _SLOT_BITS == self.rank and write.issuer.core == self.core
        return UNFLUSHED if is_own and self.core else self.last_issued(write.agent)


def adopt(remote: RemoteClocks, time: int, rank: int, own: VectorClock) -> SyncPoint:
    """A sync point for this rank, from the clocks that a flag carries.

    Those may include a clock of this rank's own, which is used if it is of the present launch.
    """
    others = {peer: clock for peer, clock in remote.items() if peer != rank} or NO_REMOTE_CLOCKS
    told = remote.get(rank)
    is_current = told is not None and (told.item(0), told.size) == (own.item(0), own.size)
    return SyncPoint(time, told if told is not None and is_current else own, others)


class Flag(NamedTuple):
    """A write that a poller can be shown."""

    access: Access
    after: SyncPoint  # When it arrives, and what it comes after, in its own rank's terms.

    def knowledge(self) -> RemoteClocks:
        """What a core that has seen it knows of each rank."""
        access, (_, before, remote) = self
        issued = before.copy()
        issued[access.slot] = access.epoch
        # The write is complete if its pipe had nothing else in flight, and it arrives as a whole.
        is_alone = before.item(access.slot) >= access.epoch - 1 and access.box.size <= FLAG_BLOCK
        if is_alone or not access.issuer.core:  # A server writes in order (inferred).
            return merge_remote(remote, {access.rank: issued})
        return merge_remote(remote, {access.rank: before, ~access.rank: issued})
