"""Sends a rank's spans, and the places of its findings, to whoever writes a trace or a page."""

from collections.abc import Callable, Iterable, Iterator

from hcclsim._diagnostics.deadlock import Reason, explained
from hcclsim._diagnostics.diagnostic import Diagnostic, rule_and_lines
from hcclsim._diagnostics.findings import Side
from hcclsim._diagnostics.source import CallSite, positions
from hcclsim._diagnostics.wording import core_list
from hcclsim._engine.clock import Agent, run_of
from hcclsim._engine.timeline import Awaited, Recording, Work
from hcclsim._records.segments import Mark, Period, TraceSegment

Publish = Callable[[TraceSegment | Mark], None]


class Recorder:
    def __init__(self, room: int, publish: Publish) -> None:
        self._room = room  # How many more spans fit. It is negative once some have been dropped.
        self._publish = publish
        self._marked: set[object] = set()

    def new_recording(self, is_launch: bool) -> Recording | None:
        """With no room left, a launch still has its figures and its bytes recorded."""
        return Recording(self._room) if is_launch or self._room >= 0 else None

    def send(self, recording: Recording, period: Period | None) -> None:
        self._room = recording.room = min(recording.room, self._room - recording.span_count)
        self._publish(TraceSegment.of(recording, period))
        recording.agents.clear()  # They refer back to it.

    def send_draft(self, recording: Recording, period: Period) -> None:
        self._publish(TraceSegment.of(recording, period, is_draft=True))

    def mark(
        self, found: Diagnostic, source: CallSite, sides: Iterable[Side], running: Recording | None
    ) -> None:
        """Mark both sides of a race, or else the call that broke a rule. Repeats get no mark."""
        finding = rule_and_lines(found)
        if found.rank is None or (finding, found.severity, found.rank) in self._marked:
            return
        self._marked.add((finding, found.severity, found.rank))
        sides = list(sides) or (_culprit(running, found, source) if running else [])
        for rank, launch, slot, time, call, at, note in sides:
            rank = found.rank if rank is None else rank
            self._publish(Mark(finding, rank, launch, slot, time, call, (*positions(at),), note))


def _culprit(recording: Recording, found: Diagnostic, source: CallSite) -> Iterator[Side]:
    """The span that the call has just made, or else the place that its core has come to."""
    pipes = [each for each in recording.agents if each.track[0] == found.core]
    pipe = next((each for each in pipes if each.track[1] == "PIPE_S"), None)
    call = found.rule
    if recording.rows:
        track, label, _, _ = recording.rows[-4:]
        work, name, at, _ = list(recording.labels)[label]
        last = next((each for each in pipes if recording.tracks.get(each.track) == track), None)
        if last and at == source and work is not Work.WAIT:
            pipe, call = last, name
    if pipe:
        yield Side(None, run_of(pipe.issued), pipe.slot, pipe.time, call, source, "found here")


def add_blocked_calls(recording: Recording, waits: Iterable[tuple[Agent, Reason]]) -> None:
    """A server with nothing to do is only waiting, though a deadlock may turn out to involve it."""
    for agent, reason in waits:
        why = explained(reason)
        what = core_list(why.needs()) or ("other ranks" if why.members else "")
        work, time = Work.WAIT if why.idle else Work.BLOCKED, max(agent.time, why.since)
        recording.keep(
            agent, time, time, (work, why.call, why.source, Awaited(what) if what else None)
        )
