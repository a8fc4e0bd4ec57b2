"""A rank's virtual clock, which runs on from one launch or host collective to the next."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hcclsim._engine.clock import Lane, blank_clock
from hcclsim._engine.timeline import Recording, Timeline
from hcclsim._records.chapters import HOST_TRACK, Chapter
from hcclsim._records.gauge import Gauge
from hcclsim._records.totals import Totals


class Ledger:
    """Host code itself takes no time."""

    def __init__(self) -> None:
        self.time = 0
        self.totals = Totals()
        self.gauge = Gauge()
        self._room = 0
        self._publish: Callable[[Chapter], None] | None = None

    def record(self, room: int, publish: Callable[[Chapter], None]) -> None:
        """Keep up to `room` spans from now on."""
        self._room, self._publish = room, publish

    @contextmanager
    def chapter(self, is_launch: bool) -> Iterator[tuple[Timeline, Lane]]:
        """Its timeline, and the host's lane, which it must leave at its end."""
        recording = Recording(self._room) if self._publish and self._room >= 0 else None
        timeline = Timeline(self.time, recording, self.gauge.clock)
        lane = Lane(0, blank_clock(1), (HOST_TRACK, "stream"), self.time)
        try:
            yield timeline, lane
        finally:
            self.time = lane.time
            self.totals.add(timeline, lane.time, is_launch)
            if recording and self._publish:
                self._room = recording.room
                self._publish(Chapter.of(recording))
