"""A rank's virtual clock, which runs on from one launch or host collective to the next."""

from collections.abc import Callable

from hcclsim._engine.clock import Agent, starting_clock
from hcclsim._engine.timeline import Recording, Timeline
from hcclsim._records.progress_counter import ProgressCounter
from hcclsim._records.segments import HOST_TRACK, TraceSegment
from hcclsim._records.totals import Totals

_HOST_CLOCK = starting_clock(0)


class RankClock:
    """Host code itself takes no time."""

    def __init__(self) -> None:
        self.time = 0
        self.totals = Totals()
        self.progress_counter = ProgressCounter()
        self.room = 0  # for more spans
        self.publish: Callable[[TraceSegment], None] | None = None

    def record(self, room: int, publish: Callable[[TraceSegment], None]) -> None:
        """Keep up to `room` spans from now on."""
        self.room, self.publish = room, publish

    def segment(self, is_launch: bool) -> "Segment":
        return Segment(self, is_launch)


class Segment:
    """Times one launch or host call. The caller advances the agent to its end."""

    def __init__(self, clock: RankClock, is_launch: bool) -> None:
        recording = Recording(clock.room) if clock.publish and clock.room >= 0 else None
        self._clock, self._is_launch = clock, is_launch
        self._timeline = Timeline(clock.time, recording, clock.progress_counter.clock)
        self._agent = Agent(0, _HOST_CLOCK, (HOST_TRACK, "stream"), clock.time)

    def __enter__(self) -> tuple[Timeline, Agent]:
        return self._timeline, self._agent

    def __exit__(self, *_: object) -> None:
        clock, recording = self._clock, self._timeline.recording
        clock.time = self._agent.time
        clock.totals.add(self._timeline, clock.time, self._is_launch)
        if recording and clock.publish:
            clock.room = recording.room
            clock.publish(TraceSegment.of(recording))
