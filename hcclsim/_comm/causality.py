"""What one rank knows of the others' progress, on its way between ranks."""

from functools import lru_cache
from typing import Any

import numpy as np

from hcclsim._engine.clock import NOTHING_FAR, Clock, Far, Stamp

Wire = dict[int, Any]
_EPOCH_BITS = 40


def to_wire(far: Far) -> Wire:
    return {
        rank: (launch, None if clock is None else clock.tobytes())
        for rank, (launch, clock) in far.items()
    }


def from_wire(wire: Wire) -> Far:
    far = {rank: (launch, _clock(data) if data else None) for rank, (launch, data) in wire.items()}
    return far or NOTHING_FAR


@lru_cache(maxsize=1024)
def _clock(data: bytes) -> Clock:
    """Equal clocks become one object, which is what keeps merging and storing them cheap."""
    return np.frombuffer(data, np.int64)


def published(stamp: Stamp, rank: int, launch: int) -> Far:
    """A stamp of this rank's, as the others see it."""
    return {**stamp.far, rank: (launch, stamp.known)}


def adopted(far: Far, time: int, rank: int, launch: int, known: Clock) -> Stamp:
    """The reverse. Others may know of this rank's own launch more than the receiver does."""
    own_launch, own = far.get(rank, (-1, None))
    others = {peer: entry for peer, entry in far.items() if peer != rank}
    return Stamp(
        time, own if own is not None and own_launch == launch else known, others or NOTHING_FAR
    )


def lasting_epoch(launch: int, epoch: int) -> int:
    """An epoch that keeps rising from one launch to the next."""
    return epoch if epoch >> _EPOCH_BITS else (launch << _EPOCH_BITS) + epoch


class JobClock:
    """Lets a window's history ask a `Far` about slots of the form (rank, lane)."""

    def __init__(self, far: Far) -> None:
        self._far = far

    def item(self, slot: tuple[int, int]) -> int:
        launch, clock = self._far.get(slot[0], (0, None))
        known = 0 if clock is None or slot[1] >= clock.size else clock.item(slot[1])
        return lasting_epoch(launch, known)
