"""Virtual time and causality, which travel together.

A lane is anything that works through a queue in order of issue: a pipe of a core, or a server.
A stamp is what one lane hands another when they synchronise: a time, and a vector clock that
says how many of each lane's operations are known to be complete by then. What is known of
other processes is kept apart, because most jobs never learn anything about them.
"""

import functools
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PICOSECONDS_PER_US = 1_000_000  # times are whole picoseconds, so no sum depends on its order

Clock = NDArray[np.int64]  # shared freely, so never changed in place
# For each process: its latest run that is known of, and a clock within that run. Its earlier
# runs are known whole.
Far = Mapping[int, tuple[int, Clock | None]]
NOTHING_FAR: Far = {}


def picoseconds(microseconds: float) -> int:
    return round(microseconds * PICOSECONDS_PER_US)


def transfer_time(nbytes: float, gb_s: float) -> float:
    """In picoseconds, not yet rounded. A rate of 0 stands for no limit."""
    return nbytes * 1000 / gb_s if gb_s else 0


class Stamp(NamedTuple):
    time: int
    known: Clock
    far: Far = NOTHING_FAR


def merge_far(one: Far, other: Far) -> Far:
    if one is other or not one or not other:
        return one or other
    merged = dict(one)
    for process, (run, clock) in other.items():
        own_run, own = merged.get(process, (-1, None))
        if run > own_run or (run == own_run and own is None):
            merged[process] = run, clock
        elif run == own_run and own is not None and clock is not None and clock is not own:
            merged[process] = run, np.maximum(own, clock)
    return merged


class Event(NamedTuple):
    slot: int
    epoch: int

    def precedes(self, known: Clock) -> bool:
        return known.item(self.slot) >= self.epoch


def latest(stamps: Iterable[Stamp]) -> Stamp:
    times, clocks, fars = zip(*stamps, strict=True)
    distinct = {id(far): far for far in fars}.values()
    return Stamp(max(times), np.maximum.reduce(clocks), functools.reduce(merge_far, distinct))


class Lane:
    """Operations on one lane may overlap, so even they are unordered until `drain`."""

    __slots__ = ("far", "issued", "known", "slot", "time", "track", "worked_until")

    def __init__(self, slot: int, origin: Clock, track: tuple[str, str], time: int = 0) -> None:
        self.slot = slot
        self.track = track  # whose it is, and its name, as a trace shows them
        self.time = time  # when everything issued so far has ended
        self.worked_until = -1  # it has been idle from then until `time`
        self.issued = 0  # the epoch of the last operation
        self.known = origin  # what the next operation comes after
        self.far = NOTHING_FAR

    def stamp(self) -> Stamp:
        """The moment when everything issued so far is complete."""
        known = self.known
        if known.item(self.slot) != self.issued:
            known = known.copy()
            known[self.slot] = self.issued
        return Stamp(self.time, known, self.far)

    def join(self, stamp: Stamp) -> None:
        """Make later operations wait for `stamp`."""
        if stamp.time > self.time:
            self.time = stamp.time
        if stamp.known is not self.known or stamp.far is not self.far:
            self.known = np.maximum(self.known, stamp.known)
            self.far = merge_far(self.far, stamp.far)

    def drain(self) -> None:
        self.known = self.stamp().known

    def mark(self) -> Event:
        """An instant on this lane, to ask later whether something comes after it."""
        self.issued += 1
        return Event(self.slot, self.issued)


def blank_clock(lanes: int) -> Clock:
    return np.zeros(lanes, np.int64)
