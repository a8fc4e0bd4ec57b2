"""Finds the spans that each diagnostic is about."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hcclsim._diagnostics.diagnostic import Diagnostic, rule_and_lines
from hcclsim._engine.timeline import Work
from hcclsim._records.segments import HOST_STREAM, HOST_TRACK, SERVER_TRACK, Label, Mark
from hcclsim._reports.spans import Instant, Spans, Track
from hcclsim._rules.job import DEADLOCK


class Place(NamedTuple):
    diagnostic: int  # Its index among the job's.
    span: int | None  # None if that part of the timeline was lost or cut.
    note: str


_Found = tuple[int | Instant | None, str]  # A span's number or a span to add, and a note.


def place_diagnostics(spans: Spans, diagnostics: Sequence[Diagnostic]) -> tuple[Spans, list[Place]]:
    """The places of all diagnostics, and the spans with those added that the places need.

    What has no span of its own, such as a scalar access, gets one of no length.
    """
    marks = defaultdict(list)
    for mark in spans.marks:
        marks[mark.finding].append(mark)
    instants: dict[Instant, int] = {}
    places = []
    for index, diagnostic in enumerate(diagnostics):
        found: list[_Found]
        if diagnostic.rule == DEADLOCK.name:
            found = list(_blocked_calls(spans, diagnostic))
        else:
            found = [
                (_span_of(spans, each), each.note) for each in marks[rule_and_lines(diagnostic)]
            ]
        for span, note in dict.fromkeys(found or _last_moments(spans, diagnostic)):
            if isinstance(span, Instant):
                span = instants.setdefault(span, spans.track.size + len(instants))
            places.append(Place(index, span, note))
    if not instants:
        return spans, places
    spans, moved = spans.with_instants(list(instants))
    return spans, [
        each if each.span is None else each._replace(span=int(moved[each.span])) for each in places
    ]


def _blocked_calls(spans: Spans, deadlock: Diagnostic) -> Iterator[_Found]:
    """The blocked calls, with the one at fault first.

    A server that only waits for work is included if the report names its line.
    """
    lines = {(at.file, at.line) for at in deadlock.sites}
    is_named = np.array([(each.file, each.line) in lines for each in spans.labels], bool)
    is_idle = (spans.work == Work.WAIT) & (spans.start == spans.end) & is_named[spans.label]
    is_idle &= np.array([each.owner == SERVER_TRACK for each in spans.tracks], bool)[spans.track]

    def distance(span: int) -> tuple[bool, bool]:
        track = spans.tracks[spans.track[span]]
        return track.rank != deadlock.rank, track.owner != deadlock.core

    blocked = np.flatnonzero((spans.work == Work.BLOCKED) | is_idle).tolist()
    for span in sorted(blocked, key=distance):
        yield span, f"blocked in {spans.labels[spans.label[span]].name}"


def _span_of(spans: Spans, mark: Mark) -> int | Instant | None:
    """The span in which a mark lies, or else an instant for it. None if its launch is missing."""
    slots = spans.slots.get((mark.rank, mark.launch), ())
    if not 0 < mark.slot <= len(slots):
        return None
    track, time = Track(mark.rank, *slots[mark.slot - 1]), mark.time
    extent = spans.extents.get(track, range(0))
    first = extent.start + int(spans.end[extent.start : extent.stop].searchsorted(time))
    for span in range(first, extent.stop):
        label, start, end = spans.labels[spans.label[span]], spans.start[span], spans.end[span]
        if track.owner == SERVER_TRACK:  # A turn makes its accesses when it is queued.
            if label.name == mark.call and end > time and start < _end_of_launch(spans, mark):
                return span
        elif start > time:
            break
        elif start < time < end:
            return span
        elif label.work < Work.WAIT:
            # Most calls take their time before they touch memory, and a vector function after.
            is_own_line = (label.file, label.line) in mark.lines
            is_function = start == time and (label.file, label.line) in mark.lines[1:]
            if is_function or (end == time and is_own_line and label.name.startswith(mark.call)):
                return span
    file, line = mark.lines[0] if mark.lines else ("", 0)
    if track.owner == SERVER_TRACK and extent:
        time = max(time, int(spans.end[extent.stop - 1]))
    return Instant(track, Label(Work.OVERHEAD, mark.call, file, line), time)


def _end_of_launch(spans: Spans, mark: Mark) -> int:
    return next(each.end for each in spans.periods[mark.rank] if each.launch == mark.launch)


def _last_moments(spans: Spans, diagnostic: Diagnostic) -> Iterator[_Found]:
    """An error with no better place is where its ranks' timelines end."""
    if diagnostic.severity != "error":
        return
    file, line = "", 0
    if diagnostic.sites:
        file, line = diagnostic.sites[0].file, diagnostic.sites[0].line
    for rank in sorted(diagnostic.ranks, key=lambda rank: rank != diagnostic.rank):
        track = Track(rank, HOST_TRACK, HOST_STREAM)
        time = max((each.end for each in spans.periods.get(rank, ())), default=0)
        instant = Instant(track, Label(Work.OVERHEAD, diagnostic.rule, file, line), time)
        yield None if rank in spans.cuts else instant, "the rank's timeline ends here"
