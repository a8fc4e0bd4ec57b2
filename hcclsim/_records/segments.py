"""What a rank sends for a trace or a page: the spans of each launch or host call, and marks."""

from typing import Any, NamedTuple

import msgpack

from hcclsim._diagnostics.source import positions
from hcclsim._engine.timeline import Awaited, Recording
from hcclsim._records.figures import Figures

MAX_SPANS = 2_000_000  # The limit for a whole job. Each rank has an equal share.
HOST_TRACK, SERVER_TRACK = "host", "Hccl server"  # the owners of tracks other than cores
HOST_STREAM = "stream"  # The host's other tracks hold asynchronous calls.


class Label(NamedTuple):
    """What a span stands for. Many spans share one label."""

    work: int
    name: str
    file: str
    line: int
    awaited: Awaited | None = None


class Period(NamedTuple):
    """A launch or a host call as a whole. It is kept even when its spans are not."""

    start: int
    figures: Figures
    launch: int  # Its number on its rank, or 0 for a host call.
    kernel: str
    file: str
    line: int
    is_finished: bool  # Every core has left the kernel.
    uncalibrated: list[str]  # Only what no earlier period has named.
    what_if: list[str]

    @property
    def end(self) -> int:
        return self.start + self.figures.time


class TraceSegment(NamedTuple):
    """The spans of one launch or host call on one rank."""

    rows: bytes  # as in a Recording
    tracks: list[tuple[str, str]]
    labels: list[Label]
    arrows: list[tuple[int, int]]
    sent: list[tuple[int, int, str, int]]  # sender, receiver, link and bytes
    is_cut: bool  # The rank had run out of room for spans by the end of it.
    slots: list[tuple[str, str]]  # The track of each agent of a launch, from slot 1.
    period: Period | None  # None for an asynchronous call, which does not hold the host up.
    is_draft: bool  # It was sent while under way, in case the rank is killed before its end.

    @classmethod
    def of(
        cls, recording: Recording, period: Period | None, is_draft: bool = False
    ) -> "TraceSegment":
        labels: list[tuple[int, str, Any, Awaited | None]] = list(recording.labels)
        return cls(
            recording.rows.tobytes(),
            list(recording.tracks),
            [Label(work, name, *first_line(at), awaited) for work, name, at, awaited in labels],
            recording.arrows,
            [(*route, nbytes) for route, nbytes in recording.sent.items()],
            recording.room < 0,
            [each.track for each in recording.agents] if recording.rows else [],
            period,
            is_draft,
        )

    def pack(self) -> bytes:
        return _pack(self, is_mark=False)


class Mark(NamedTuple):
    """A place on the timeline that a finding is about."""

    finding: tuple[str, tuple[tuple[str, int], ...]]  # Its rule and its lines.
    rank: int
    launch: int
    slot: int
    time: int
    call: str
    lines: tuple[tuple[str, int], ...]  # The call's own, and those that led to it.
    note: str

    def pack(self) -> bytes:
        return _pack(self, is_mark=True)


def first_line(source: int) -> tuple[str, int]:
    return (positions(source) or [("", 0)])[0]


def _pack(record: tuple[Any, ...], is_mark: bool) -> bytes:
    return msgpack.packb((is_mark, record), unicode_errors="backslashreplace")


def unpack(data: bytes | bytearray) -> tuple[list[TraceSegment], list[Mark]]:
    """A draft counts only if no segment followed it. What was half sent is dropped."""
    reader = msgpack.Unpacker(use_list=False, max_buffer_size=len(data) + 1)
    reader.feed(data)
    segments: list[TraceSegment] = []
    marks = []
    for is_mark, fields in reader:
        if is_mark:
            marks.append(Mark(*fields))
            continue
        if segments and segments[-1].is_draft:
            segments.pop()
        segments.append(_segment(fields))
    return segments, marks


def _segment(fields: Any) -> TraceSegment:
    """msgpack gives plain tuples, so the nested records are made again."""
    raw = TraceSegment(*fields)
    labels = [
        Label(work, name, file, line, Awaited(*awaited) if awaited else None)
        for work, name, file, line, awaited in raw.labels
    ]
    period = None
    if raw.period:
        period = Period(*raw.period)
        period = period._replace(figures=Figures(*period.figures))
    return raw._replace(labels=labels, period=period)
