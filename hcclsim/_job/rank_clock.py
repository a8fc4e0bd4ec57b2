"""A rank's virtual clock, which runs on from one launch or host collective to the next."""

from collections.abc import Iterable

from hcclsim._diagnostics.deadlock import Reason
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._diagnostics.findings import Side
from hcclsim._diagnostics.source import CallSite, here
from hcclsim._engine.clock import Agent, starting_clock
from hcclsim._engine.scheduler import Scheduler, blocked
from hcclsim._engine.timeline import Timeline
from hcclsim._job.recorder import Publish, Recorder, add_blocked_calls
from hcclsim._records.figures import Figures
from hcclsim._records.progress_counter import ProgressCounter
from hcclsim._records.segments import HOST_STREAM, HOST_TRACK, Period, first_line
from hcclsim._records.totals import Totals

_HOST_CLOCK = starting_clock(0)


class RankClock:
    """Only launches and communication move it on. Host code itself takes no time."""

    def __init__(self) -> None:
        self.time = 0
        self.totals = Totals()
        self.progress_counter = ProgressCounter()
        self.recorder: Recorder | None = None
        self.recorded: Segment | None = None  # The one under way, if its spans are kept.
        self.queue_ends: dict[str, int] = {}  # When each queue's last asynchronous call ended.

    def record(self, room: int, publish: Publish) -> None:
        """Keep up to `room` spans from now on."""
        self.recorder = Recorder(room, publish)

    def segment(self, kernel: str | None = None) -> "Segment":
        """Start timing a launch of `kernel`, or without one, a host call."""
        return Segment(self, kernel)

    def beside(self, queue: str) -> tuple[Timeline, Agent]:
        """A timeline and an agent for an asynchronous call, which does not hold the host up."""
        agent = Agent(0, _HOST_CLOCK, (HOST_TRACK, queue), self.time)
        recording = self.recorder.new_recording(is_launch=False) if self.recorder else None
        return Timeline(self.time, recording), agent

    def absorb(self, timeline: Timeline, waiter: Timeline) -> None:
        """Take over a timeline from `beside`, in the segment that waits for its call."""
        waiter.uncalibrated |= timeline.uncalibrated
        waiter.what_if |= timeline.what_if
        waiter.sections |= timeline.sections
        if self.recorder and timeline.recording:
            self.recorder.send(timeline.recording, None)

    def mark(self, found: Diagnostic, source: CallSite, sides: Iterable[Side]) -> None:
        if self.recorder:
            running = self.recorded.timeline.recording if self.recorded else None
            self.recorder.mark(found, source, sides, running)

    def note_blocked(self, scheduler: Scheduler | None, host_wait: Reason | None) -> None:
        """The rank cannot go on. It may be killed next, so its spans so far are sent now."""
        segment, self.recorded = self.recorded, None
        if self.recorder and segment and (recording := segment.timeline.recording):
            waits = [
                (each.agent, each.reason) for each in blocked(scheduler.tasks if scheduler else [])
            ]
            add_blocked_calls(recording, [(segment.agent, host_wait)] if host_wait else waits)
            self.recorder.send_draft(recording, segment.period())


class Segment:
    """Times one launch or host call. The caller advances the agent to its end."""

    def __init__(self, clock: RankClock, kernel: str | None) -> None:
        self._clock, self._kernel = clock, kernel
        recording = clock.recorder.new_recording(kernel is not None) if clock.recorder else None
        self._source = here() if recording and kernel is not None else 0
        self.timeline = Timeline(clock.time, recording, clock.progress_counter.clock)
        self.agent = Agent(0, _HOST_CLOCK, (HOST_TRACK, HOST_STREAM), clock.time)
        clock.recorded = self if recording else None

    def __enter__(self) -> tuple[Timeline, Agent]:
        return self.timeline, self.agent

    def __exit__(self, *_: object) -> None:
        clock = self._clock
        clock.time, clock.recorded = self.agent.time, None
        if clock.recorder and self.timeline.recording:
            clock.recorder.send(self.timeline.recording, self.period())
        clock.totals.add(self.timeline, clock.time, self._kernel is not None)

    def period(self) -> Period:
        """The segment's figures so far, as a trace or a page shows them."""
        clock, timeline, is_launch = self._clock, self.timeline, self._kernel is not None
        assert timeline.recording
        end = max(each.time for each in (self.agent, *timeline.recording.agents))
        return Period(
            timeline.start,
            Figures(end - timeline.start, *timeline.overlap_so_far()),
            clock.totals.launches + 1 if is_launch else 0,
            self._kernel or "",
            *first_line(self._source),
            not is_launch or clock.progress_counter.have_all_left,
            sorted(timeline.uncalibrated.difference(clock.totals.uncalibrated)),
            sorted(timeline.what_if.difference(clock.totals.what_if)),
        )
