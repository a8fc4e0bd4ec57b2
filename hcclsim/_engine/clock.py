"""Virtual time and causality, which travel together.

An agent is anything that works through a queue in order of issue: a pipe of a core, or a server.
Its operations are numbered by their epochs. A vector clock has a slot for each agent of one run,
which holds the last epoch that is known to be complete. Slot 0 holds the epoch at which the run
began, and each run begins far above the one before, so a clock covers all earlier runs.

A sync point is what one agent hands another when they synchronise. The clocks of other processes
are kept apart in it, because most jobs never learn anything about them.
"""

import functools
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hcclsim._engine.tuples import new_tuple

PICOSECONDS_PER_US = 1_000_000  # Times are whole picoseconds, so no sum depends on its order.
_EPOCH_BITS = 40

VectorClock = NDArray[np.int64]  # It is shared freely, so it is never changed in place.
RemoteClocks = Mapping[int, VectorClock]  # By process.
NO_REMOTE_CLOCKS: RemoteClocks = {}


def picoseconds(microseconds: float) -> int:
    return round(microseconds * PICOSECONDS_PER_US)


def transfer_time(nbytes: float, gb_s: float) -> float:
    """In picoseconds, not yet rounded. A rate of 0 stands for no limit."""
    return nbytes * 1000 / gb_s if gb_s else 0


def starting_clock(run: int, agents: int = 0) -> VectorClock:
    return np.full(1 + agents, run << _EPOCH_BITS, np.int64)


def run_of(epoch: int) -> int:
    return epoch >> _EPOCH_BITS


class SyncPoint(NamedTuple):
    time: int
    vector_clock: VectorClock
    remote: RemoteClocks = NO_REMOTE_CLOCKS


def merge_remote(one: RemoteClocks, other: RemoteClocks) -> RemoteClocks:
    """It is one of the two wherever it can be, so that later merges end at an identity test."""
    if one is other or not one or not other:
        return one or other
    merged, is_one, is_other = dict(one), True, one.keys() <= other.keys()
    for process, theirs in other.items():
        own = one.get(process)
        if own is not theirs:
            merged[process] = later = theirs if own is None else _later(own, theirs)
            is_one, is_other = is_one and later is own, is_other and later is theirs
    return one if is_one else other if is_other else merged


def _later(one: VectorClock, other: VectorClock) -> VectorClock:
    if (one.item(0), one.size) != (other.item(0), other.size):
        return max(one, other, key=lambda clock: (clock.item(0), clock.size))
    if not np.count_nonzero(one > other):
        return other
    return np.maximum(one, other) if np.count_nonzero(other > one) else one


class Event(NamedTuple):
    slot: int
    epoch: int

    def precedes(self, clock: VectorClock) -> bool:
        return clock.item(self.slot) >= self.epoch


def latest(points: Iterable[SyncPoint]) -> SyncPoint:
    times, clocks, remotes = zip(*points, strict=True)
    distinct = {id(remote): remote for remote in remotes}.values()
    return SyncPoint(
        max(times), np.maximum.reduce(clocks), functools.reduce(merge_remote, distinct)
    )


class Agent:
    """Operations of one agent may overlap, so even they are unordered until `drain`."""

    __slots__ = ("issued", "remote", "slot", "time", "track", "vector_clock", "worked_until")

    def __init__(
        self, slot: int, origin: VectorClock, track: tuple[str, str], time: int = 0
    ) -> None:
        self.slot = slot
        self.track = track  # Whose it is, and its name, as a trace shows them.
        self.time = time  # Everything issued so far has ended by then.
        self.worked_until = -1  # It has been idle from then until `time`.
        self.issued: int = origin.item(0)  # The epoch of the last operation.
        self.vector_clock = origin  # What the next operation comes after.
        self.remote = NO_REMOTE_CLOCKS

    def sync_point(self) -> SyncPoint:
        """The moment when everything issued so far is complete."""
        clock = self.vector_clock
        if clock.item(self.slot) != self.issued:
            clock = clock.copy()
            clock[self.slot] = self.issued
        return new_tuple(SyncPoint, (self.time, clock, self.remote))

    def join(self, point: SyncPoint, call: Any = None, awaited: Any = None) -> None:
        """Make later operations wait for `point`.

        The call that waits, and what for, matter only to a subclass that records its waits.
        """
        time, clock, remote = point
        if time > self.time:
            self.time = time
        if clock is not self.vector_clock:
            self.vector_clock = np.maximum(self.vector_clock, clock)
        if remote is not self.remote:
            self.remote = merge_remote(self.remote, remote)

    def drain(self) -> None:
        """Make later operations wait for those issued so far."""
        clock = self.vector_clock
        if clock.item(self.slot) != self.issued:
            self.vector_clock = clock = clock.copy()
            clock[self.slot] = self.issued

    def mark(self) -> Event:
        """An instant of this agent, to ask later whether something comes after it."""
        self.issued += 1
        return Event(self.slot, self.issued)
