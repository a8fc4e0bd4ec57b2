"""All of a job's spans in one table, joined from the segments of its ranks."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hcclsim._engine.timeline import Times
from hcclsim._records.segments import HOST_TRACK, SERVER_TRACK, Label, unpack_segments


class Track(NamedTuple):
    rank: int
    owner: str  # "AIV 3"
    name: str  # "MTE2"

    def __str__(self) -> str:
        return f"{self.owner} {self.name}"

    @property
    def is_core(self) -> bool:
        return self.owner not in (HOST_TRACK, SERVER_TRACK)

    def order(self) -> tuple[object, ...]:
        """The host and the server come first, and AIV 10 after AIV 9."""
        padded = re.sub(r"\d+", lambda digits: digits[0].zfill(8), str(self))
        return self.rank, self.owner != HOST_TRACK, self.is_core, padded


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
    sent: Counter[tuple[int, int, str]]  # bytes by sender, receiver and kind of link
    cut_ranks: list[int]  # the ranks whose later spans were dropped

    @cached_property
    def work(self) -> Times:
        return np.array([each.work for each in self.labels], np.int64)[self.label]

    @cached_property
    def rank(self) -> Times:
        return np.array([each.rank for each in self.tracks], np.int64)[self.track]


def join_segments(timelines: Mapping[int, bytearray]) -> Spans:
    tracks: dict[Track, int] = {}
    labels: dict[Label, int] = {}
    sent: Counter[tuple[int, int, str]] = Counter()
    tables, arrows, cut_ranks = [np.empty((0, 4), np.int64)], [np.empty((0, 2), np.int64)], []
    count = 0
    for rank in sorted(timelines):
        for segment in unpack_segments(timelines[rank]):
            rows = np.frombuffer(segment.rows, np.int64).reshape(-1, 4).copy()
            own_tracks = [tracks.setdefault(Track(rank, *at), len(tracks)) for at in segment.tracks]
            own_labels = [labels.setdefault(label, len(labels)) for label in segment.labels]
            for column, numbers in enumerate((own_tracks, own_labels)):
                rows[:, column] = np.array(numbers, np.int64)[rows[:, column]]
            tables.append(rows)
            arrows.append(np.array(segment.arrows, np.int64).reshape(-1, 2) + count)
            count += len(rows)
            sent.update({(src, dst, link): nbytes for src, dst, link, nbytes in segment.sent})
            if segment.is_cut:
                cut_ranks.append(rank)
    track, label, start, end = np.concatenate(tables).T
    ordered = sorted(tracks, key=Track.order)
    track = np.argsort(np.array([tracks[each] for each in ordered], np.int64))[track]
    order = np.lexsort((end, start, track))
    columns = track[order], label[order], start[order], end[order]
    moved_arrows = np.argsort(order)[np.concatenate(arrows)]
    return Spans(ordered, list(labels), *columns, moved_arrows, sent, cut_ranks)
