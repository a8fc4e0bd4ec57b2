"""The chain of spans that sets the time of a job or a launch: shortening others gains nothing.

Time is exact, so whatever held a span up ends at the very picosecond at which that span starts.
"""

from typing import NamedTuple

import numpy as np

from hcclsim._engine.timeline import Times, Work
from hcclsim._records.segments import HOST_TRACK
from hcclsim._reports.spans import Spans


class CriticalPath(NamedTuple):
    spans: Times  # span numbers, earliest first
    times: Times  # how much of each lies on the path
    length: int  # It includes the gaps between them.


class CriticalPaths:
    def __init__(self, spans: Spans) -> None:
        self._spans = spans
        working = np.flatnonzero((spans.work < Work.WAIT) & (spans.end > spans.start))
        self._by_end = working[np.argsort(spans.end[working], kind="stable")]
        self._ends = spans.end[self._by_end]
        self._ranks: dict[int, tuple[Times, Times, Times]] = {}
        tracks = spans.tracks
        owners = np.unique([f"{each.rank} {each.owner}" for each in tracks], return_inverse=True)
        # Ties go to the same track, then the same core, then the same rank.
        self._groupings = spans.track, owners[1][spans.track], spans.rank
        self._is_asynchronous = np.array([each.is_asynchronous for each in tracks], bool)[
            spans.track
        ]
        # For each span that an arrow points to, the span that it comes from.
        self._causes = dict(spans.arrows[:, ::-1].tolist())

    def of_job(self) -> CriticalPath:
        if not self._ends.size:
            return self._back_from(None, 0, 0)
        end = int(self._ends[-1])
        return self._back_from(int(self._by_end[self._ends.searchsorted(end)]), 0, end)

    def of_launch(self, rank: int, start: int, end: int) -> CriticalPath:
        """It leads to another rank's earlier work, if this rank had to wait for that."""
        return self._back_from(self._last_on(rank, end), start, end)

    def _back_from(self, span: int | None, start: int, end: int) -> CriticalPath:
        spans, path = self._spans, []
        while span is not None and spans.end[span] > start:
            path.append(span)
            span = self._before(span)
        numbers = np.array(path[::-1], np.int64)
        times = spans.end[numbers] - np.maximum(spans.start[numbers], start)
        return CriticalPath(numbers, times, end - start)

    def _before(self, span: int) -> int | None:
        """The span that held this one up, if any."""
        spans, ends = self._spans, self._ends
        time, track = int(spans.start[span]), spans.tracks[spans.track[span]]
        if not (last := int(ends.searchsorted(time, "right"))):
            return None
        candidates = self._by_end[ends.searchsorted(ends[last - 1]) : last]
        if track.owner != HOST_TRACK:  # No core waits for an asynchronous call.
            candidates = candidates[~self._is_asynchronous[candidates]]
        # After a gap, another rank's work is the cause only if this rank was waiting.
        is_exact = ends[last - 1] == time
        if not (candidates.size and (is_exact or self._wait_ends_at(track.rank, time))):
            return self._last_on(track.rank, time)
        if candidates.size > 1:
            tests = [candidates == self._causes.get(span, -1)]
            tests += [grouping[candidates] == grouping[span] for grouping in self._groupings]
            candidates = next((candidates[test] for test in tests if test.any()), candidates)
        return int(candidates[0])

    def _last_on(self, rank: int, time: int) -> int | None:
        """The rank's last working span that has ended by `time`."""
        numbers, ends, _ = self._of_rank(rank)
        last = int(ends.searchsorted(time, "right"))
        return int(numbers[ends.searchsorted(ends[last - 1])]) if last else None

    def _wait_ends_at(self, rank: int, time: int) -> bool:
        _, _, ends = self._of_rank(rank)
        return bool(ends.searchsorted(time) < ends.searchsorted(time, "right"))

    def _of_rank(self, rank: int) -> tuple[Times, Times, Times]:
        """Its working spans in order of their ends, those ends, and the ends of its waits."""
        if rank not in self._ranks:
            spans, by_end = self._spans, self._by_end
            numbers = by_end[(spans.rank[by_end] == rank) & ~self._is_asynchronous[by_end]]
            waits = np.sort(spans.end[(spans.rank == rank) & (spans.work == Work.WAIT)])
            self._ranks[rank] = numbers, spans.end[numbers], waits
        return self._ranks[rank]
