"""Virtual time and causality, which travel together.

A lane is anything that works through a queue in order of issue: a pipe of a core, or a server.
A stamp is what one lane hands another when they synchronise: a time, and a vector clock that
says how many of each lane's operations are known to be complete by then.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PICOSECONDS_PER_US = 1_000_000  # times are whole picoseconds, so no sum depends on its order

Clock = NDArray[np.int64]  # shared freely, so never changed in place


class Stamp(NamedTuple):
    time: int
    known: Clock


class Event(NamedTuple):
    slot: int
    epoch: int

    def precedes(self, known: Clock) -> bool:
        return known.item(self.slot) >= self.epoch


def latest(stamps: Iterable[Stamp]) -> Stamp:
    times, clocks = zip(*stamps, strict=True)
    return Stamp(max(times), np.maximum.reduce(clocks))


class Lane:
    """Operations on one lane may overlap, so even they are unordered until `drain`."""

    __slots__ = ("issued", "known", "slot", "time")

    def __init__(self, slot: int, origin: Clock) -> None:
        self.slot = slot
        self.time = 0  # when everything issued so far has ended
        self.issued = 0  # the epoch of the last operation
        self.known = origin  # what the next operation comes after

    def stamp(self) -> Stamp:
        """The moment when everything issued so far is complete."""
        known = self.known
        if known.item(self.slot) != self.issued:
            known = known.copy()
            known[self.slot] = self.issued
        return Stamp(self.time, known)

    def join(self, stamp: Stamp) -> None:
        """Make later operations wait for `stamp`."""
        if stamp.time > self.time:
            self.time = stamp.time
        if stamp.known is not self.known:
            self.known = np.maximum(self.known, stamp.known)

    def drain(self) -> None:
        self.known = self.stamp().known

    def mark(self) -> Event:
        """An instant on this lane, to ask later whether something comes after it."""
        self.issued += 1
        return Event(self.slot, self.issued)


def blank_clock(lanes: int) -> Clock:
    return np.zeros(lanes, np.int64)
