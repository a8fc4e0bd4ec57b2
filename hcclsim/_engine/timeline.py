"""Where virtual time goes. Every advance of an agent is noted here, as a span."""

from array import array
from collections import Counter
from collections.abc import Hashable
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hcclsim._engine.clock import Agent

Times = NDArray[np.int64]

_MERGE_EVERY = 1 << 16


class Work(IntEnum):
    COMPUTE = 0
    COMMUNICATION = 1
    OVERHEAD = 2  # Starting a kernel, or talking to a server.
    WAIT = 3  # It is shown in traces, and counts as no work.
    BLOCKED = 4  # A wait that never ended. Its span has no length.


class Awaited(NamedTuple):
    """What a wait was for. The track on which that ended is given as far as it is known."""

    what: str
    owner: str = ""
    track: str = ""
    rank: int | None = None  # None for the waiter's own.


SpanLabel = tuple[Work, str, Hashable, Awaited | None]  # The third is the span's source.


class Prediction(NamedTuple):
    time: int
    uncalibrated: frozenset[str] = frozenset()  # Its parts that nobody has measured.
    what_if: frozenset[str] = frozenset()  # Its parts that hardware does not offer.
    sections: frozenset[str] = frozenset()  # The sections of the chip's profile that it rests on.


class Overlap(NamedTuple):
    compute: int  # The time in which any core works.
    hidden: int  # The time in which data travels and a core works too.
    exposed: int  # The time in which data travels and no core works.


def union(starts: Times, ends: Times) -> tuple[Times, Times]:
    """The same instants, as intervals that are sorted and apart."""
    starts, ends = np.sort(starts), np.sort(ends)
    is_gap = starts[1:] > ends[:-1]
    return np.append(starts[:1], starts[1:][is_gap]), np.append(ends[:-1][is_gap], ends[-1:])


def _merged(edges: "array[int]") -> tuple[Times, Times]:
    return union(*np.array(edges, np.int64).reshape(-1, 2).T)


def _length(edges: "array[int]") -> int:
    if len(edges) <= 2:
        return edges[1] - edges[0] if edges else 0
    starts, ends = _merged(edges)
    return int((ends - starts).sum())


class Recording:
    """Every span, for a trace. Each is a row of (track, label, start, end)."""

    def __init__(self, room: int) -> None:
        self.room = room  # How many more spans fit. It is negative once some have been dropped.
        self.rows = array("q")
        self.tracks: dict[tuple[str, str], int] = {}
        self.labels: dict[SpanLabel, int] = {}
        self.agents: list[Agent] = []  # Those of a launch. The one at index i has slot i + 1.
        self.arrows: list[tuple[int, int]] = []
        self.sent: Counter[tuple[int, int, str]] = Counter()  # By sender, receiver and link.

    def add(self, agent: Agent, start: int, label: SpanLabel) -> int | None:
        """A span from `start` to the agent's present time."""
        self.room -= 1
        return None if self.room < 0 else self.keep(agent, start, agent.time, label)

    @property
    def span_count(self) -> int:
        return len(self.rows) // 4

    def keep(self, agent: Agent, start: int, end: int, label: SpanLabel) -> int:
        """A span that is kept whether or not there is room."""
        track = self.tracks.setdefault(agent.track, len(self.tracks))
        self.rows.extend((track, self.labels.setdefault(label, len(self.labels)), start, end))
        return len(self.rows) // 4 - 1


class Timeline:
    """The spans of one launch, or of one call in host code."""

    def __init__(
        self, start: int = 0, recording: Recording | None = None, clock: memoryview | None = None
    ) -> None:
        """`clock` is kept at the end of the latest span, for others to watch."""
        self._clock = clock or [0]
        self.start = start
        self.recording = recording
        self.uncalibrated: set[str] = set()  # The unmeasured parts of the model that it used.
        self.what_if: set[str] = set()
        self.sections: set[str] = set()  # The sections of the chip's profile that it rests on.
        # The start and end of each span, by its kind of work. They are merged when room runs out.
        self._busy = {Work.COMPUTE: array("q"), Work.COMMUNICATION: array("q")}
        self._room = _MERGE_EVERY

    def spend(self, agent: Agent, time: int, work: Work, name: str, source: Hashable) -> int | None:
        """Move `agent` on by `time`. If the span is recorded, returns its number."""
        start = agent.time
        self._clock[0] = agent.worked_until = agent.time = end = start + time
        edges = self._busy.get(work)
        if edges is not None:
            edges.append(start)
            edges.append(end)
            if len(edges) > self._room:
                self._busy[work] = edges = array("q", np.stack(_merged(edges), 1).tobytes())
                self._room = max(self._room, 2 * len(edges) + _MERGE_EVERY)
        recording = self.recording
        return recording.add(agent, start, (work, name, source, None)) if recording else None

    def rest_on(self, prediction: Prediction) -> int:
        """Gives the prediction's time, and notes which of its parts are uncalibrated."""
        self.uncalibrated |= prediction.uncalibrated
        self.what_if |= prediction.what_if
        self.sections |= prediction.sections
        return prediction.time

    def arrow(self, cause: int | None, effect: int | None) -> None:
        if self.recording and cause is not None and effect is not None:
            self.recording.arrows.append((cause, effect))

    def count_bytes(self, src: int, dst: int, link: str, nbytes: int) -> None:
        if self.recording and nbytes and src != dst:
            self.recording.sent[src, dst, link] += nbytes

    @cached_property
    def overlap(self) -> Overlap:
        """It is cached, so ask for it only once the timeline has ended."""
        return self.overlap_so_far()

    def overlap_so_far(self) -> Overlap:
        compute, communication = self._busy.values()
        computing = _length(compute)
        if not communication:
            return Overlap(computing, 0, 0)
        exposed = _length(compute + communication) - computing
        return Overlap(computing, _length(communication) - exposed, exposed)
