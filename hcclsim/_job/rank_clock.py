"""A rank's virtual clock, which runs on from one launch or host collective to the next."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hcclsim._engine.clock import Agent, starting_clock
from hcclsim._engine.timeline import Recording, Timeline
from hcclsim._records.progress_counter import ProgressCounter
from hcclsim._records.segments import HOST_TRACK, TraceSegment
from hcclsim._records.totals import Totals


class RankClock:
    """Host code itself takes no time."""

    def __init__(self) -> None:
        self.time = 0
        self.totals = Totals()
        self.progress_counter = ProgressCounter()
        self._room = 0
        self._publish: Callable[[TraceSegment], None] | None = None

    def record(self, room: int, publish: Callable[[TraceSegment], None]) -> None:
        """Keep up to `room` spans from now on."""
        self._room, self._publish = room, publish

    @contextmanager
    def segment(self, is_launch: bool) -> Iterator[tuple[Timeline, Agent]]:
        """Time one launch or host call. The caller advances the yielded agent to its end."""
        recording = Recording(self._room) if self._publish and self._room >= 0 else None
        timeline = Timeline(self.time, recording, self.progress_counter.clock)
        agent = Agent(0, starting_clock(0), (HOST_TRACK, "stream"), self.time)
        try:
            yield timeline, agent
        finally:
            self.time = agent.time
            self.totals.add(timeline, agent.time, is_launch)
            if recording and self._publish:
                self._room = recording.room
                self._publish(TraceSegment.of(recording))
