"""The spans of one launch or host call, in a form that can leave its rank."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgpack

from hcclsim._diagnostics.source import positions
from hcclsim._engine.timeline import Recording

MAX_SPANS = 2_000_000  # The limit for a whole job. Each rank has an equal share.
HOST_TRACK, SERVER_TRACK = "host", "Hccl server"  # the owners of tracks other than cores


class Label(NamedTuple):
    work: int
    name: str
    file: str
    line: int


class TraceSegment(NamedTuple):
    rows: bytes  # as in a Recording
    tracks: list[tuple[str, str]]
    labels: list[Label]
    arrows: list[tuple[int, int]]
    sent: list[tuple[int, int, str, int]]  # sender, receiver, link and bytes
    is_cut: bool  # The rank ran out of room for spans here.

    @classmethod
    def of(cls, recording: Recording) -> "TraceSegment":
        labels: list[tuple[int, str, Any]] = list(recording.labels)
        return cls(
            recording.rows.tobytes(),
            list(recording.tracks),
            [Label(work, name, *(positions(at) or [("", 0)])[0]) for work, name, at in labels],
            recording.arrows,
            [(*route, nbytes) for route, nbytes in recording.sent.items()],
            recording.room < 0,
        )

    def pack(self) -> bytes:
        return msgpack.packb(self, unicode_errors="backslashreplace")


def unpack_segments(data: bytes | bytearray) -> Iterator[TraceSegment]:
    """A segment that a killed rank left unfinished is dropped."""
    reader = msgpack.Unpacker(use_list=False, max_buffer_size=len(data) + 1)
    reader.feed(data)
    for rows, tracks, labels, *rest in reader:
        yield TraceSegment(rows, tracks, [Label(*each) for each in labels], *rest)
