"""All of a job's spans in one table, joined from the segments of its ranks."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hcclsim._engine.timeline import Times
from hcclsim._records.segments import (
    HOST_STREAM,
    HOST_TRACK,
    SERVER_TRACK,
    Label,
    Mark,
    Period,
    unpack,
)


class Track(NamedTuple):
    rank: int
    owner: str  # "AIV 3"
    name: str  # "PIPE_MTE2"

    def __str__(self) -> str:
        return f"{self.owner} {self.name}"

    @property
    def is_core(self) -> bool:
        return self.owner not in (HOST_TRACK, SERVER_TRACK)

    @property
    def is_asynchronous(self) -> bool:
        return self.owner == HOST_TRACK and self.name != HOST_STREAM

    def order(self) -> tuple[object, ...]:
        """The host and the server come first, and AIV 10 after AIV 9."""
        padded = re.sub(r"\d+", lambda digits: digits[0].zfill(8), str(self))
        return self.rank, self.owner != HOST_TRACK, self.is_core, self.is_asynchronous, padded


class Instant(NamedTuple):
    """A span of no length."""

    track: Track
    label: Label
    time: int


@dataclass(frozen=True)
class Spans:
    """The arrays have an entry for each span, in order of track and then of time."""

    tracks: list[Track]
    labels: list[Label]
    track: Times
    label: Times
    start: Times
    end: Times
    arrows: Times  # rows of (cause, effect)
    # The bytes by sender, receiver and kind of link.
    sent: Counter[tuple[int, int, str]] = field(default_factory=Counter)
    # For each rank that ran out of room, the time from which it lacks spans.
    cuts: dict[int, int] = field(default_factory=dict)
    periods: dict[int, list[Period]] = field(default_factory=dict)  # by rank
    # The tracks of a launch's agents from slot 1, by rank and launch.
    slots: dict[tuple[int, int], Sequence[tuple[str, str]]] = field(default_factory=dict)
    marks: list[Mark] = field(default_factory=list)

    @cached_property
    def work(self) -> Times:
        return np.array([each.work for each in self.labels], np.int64)[self.label]

    @cached_property
    def rank(self) -> Times:
        return np.array([each.rank for each in self.tracks], np.int64)[self.track]

    @cached_property
    def extents(self) -> dict[Track, range]:
        """The numbers of each track's spans."""
        firsts = self.track.searchsorted(np.arange(len(self.tracks) + 1)).tolist()
        return {each: range(*firsts[at : at + 2]) for at, each in enumerate(self.tracks)}

    def with_instants(self, instants: Sequence[Instant]) -> tuple["Spans", Times]:
        """These spans and the instants in one table, and the new number of each, in that order."""
        tracks = {each: number for number, each in enumerate(self.tracks)}
        labels = {each: number for number, each in enumerate(self.labels)}
        rows = [
            (tracks.setdefault(track, len(tracks)), labels.setdefault(label, len(labels)), at, at)
            for track, label, at in instants
        ]
        table = np.stack([self.track, self.label, self.start, self.end], 1)
        table = np.concatenate([table, np.array(rows, np.int64).reshape(-1, 4)])
        return _sorted(replace(self, tracks=list(tracks), labels=list(labels)), table)


def _sorted(spans: Spans, table: Times) -> tuple[Spans, Times]:
    """Sort tracks, labels and spans by value, since the order of recording may vary.

    `table` has a row of track, label, start and end for each span. Also returns each row's new
    number.
    """

    def renumbered(column: Times, old: Sequence[object], new: Sequence[object]) -> Times:
        numbers = {each: number for number, each in enumerate(new)}
        return np.array([numbers[each] for each in old], np.int64)[column]

    tracks, labels = sorted(spans.tracks, key=Track.order), sorted(spans.labels, key=repr)
    track = renumbered(table[:, 0], spans.tracks, tracks)
    label = renumbered(table[:, 1], spans.labels, labels)
    start, end = table[:, 2:].T
    order = np.lexsort((label, end, start, track))
    moved = np.argsort(order)
    arrows = moved[spans.arrows]
    return replace(
        spans,
        tracks=tracks,
        labels=labels,
        track=track[order],
        label=label[order],
        start=start[order],
        end=end[order],
        arrows=arrows[np.lexsort(arrows.T[::-1])],
    ), moved


def join_segments(timelines: Mapping[int, bytearray]) -> Spans:
    tracks: dict[Track, int] = {}
    labels: dict[Label, int] = {}
    tables, arrows = [np.empty((0, 4), np.int64)], [np.empty((0, 2), np.int64)]
    empty = np.empty(0, np.int64)
    spans, count = Spans([], [], empty, empty, empty, empty, arrows[0]), 0
    for rank in sorted(timelines):
        segments, marks = unpack(timelines[rank])
        spans.marks.extend(marks)
        periods = spans.periods[rank] = []
        for segment in segments:
            rows = np.frombuffer(segment.rows, np.int64).reshape(-1, 4).copy()
            own_tracks = [tracks.setdefault(Track(rank, *at), len(tracks)) for at in segment.tracks]
            own_labels = [labels.setdefault(label, len(labels)) for label in segment.labels]
            for column, numbers in enumerate((own_tracks, own_labels)):
                rows[:, column] = np.array(numbers, np.int64)[rows[:, column]]
            tables.append(rows)
            arrows.append(np.array(segment.arrows, np.int64).reshape(-1, 2) + count)
            count += len(rows)
            spans.sent.update({(src, dst, link): size for src, dst, link, size in segment.sent})
            if period := segment.period:
                periods.append(period)
                spans.slots[rank, period.launch] = segment.slots
            # Cores run one after another, so a launch that is cut may lack even its earliest spans.
            if segment.is_cut:
                spans.cuts.setdefault(rank, periods[-1].start if periods else 0)
    spans = replace(spans, tracks=list(tracks), labels=list(labels), arrows=np.concatenate(arrows))
    return _sorted(spans, np.concatenate(tables))[0]
