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
        self.queue_ends: dict[str, int] = {}  # When each queue's last asynchronous call ended.

    def record(self, room: int, publish: Callable[[TraceSegment], None]) -> None:
        """Keep up to `room` spans from now on."""
        self.room, self.publish = room, publish

    def segment(self, is_launch: bool) -> "Segment":
        return Segment(self, is_launch)

    def beside(self, queue: str) -> tuple[Timeline, Agent]:
        """For a call that starts now, and does not hold the host up."""
        agent = Agent(0, _HOST_CLOCK, (HOST_TRACK, queue), self.time)
        return Timeline(self.time, self.new_recording()), agent

    def absorb(self, timeline: Timeline, waiter: Timeline) -> None:
        """Take over a timeline from `beside`, in the segment that waits for its call."""
        waiter.uncalibrated |= timeline.uncalibrated
        waiter.what_if |= timeline.what_if
        waiter.sections |= timeline.sections
        self.keep(timeline.recording)

    def new_recording(self) -> Recording | None:
        return Recording(self.room) if self.publish and self.room >= 0 else None

    def keep(self, recording: Recording | None) -> None:
        if recording and self.publish and self.room >= 0:
            self.room = recording.room = min(recording.room, self.room - len(recording.rows) // 4)
            self.publish(TraceSegment.of(recording))


class Segment:
    """Times one launch or host call. The caller advances the agent to its end."""

    def __init__(self, clock: RankClock, is_launch: bool) -> None:
        self._clock, self._is_launch = clock, is_launch
        self._timeline = Timeline(clock.time, clock.new_recording(), clock.progress_counter.clock)
        self._agent = Agent(0, _HOST_CLOCK, (HOST_TRACK, "stream"), clock.time)

    def __enter__(self) -> tuple[Timeline, Agent]:
        return self._timeline, self._agent

    def __exit__(self, *_: object) -> None:
        clock = self._clock
        clock.time = self._agent.time
        clock.totals.add(self._timeline, clock.time, self._is_launch)
        clock.keep(self._timeline.recording)
