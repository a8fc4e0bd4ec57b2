"""The chain of spans that sets a job's time: shortening anything else gains nothing.

Time is exact, so whatever held a span up ends at the very picosecond at which that span starts.
"""

from typing import NamedTuple

import numpy as np

from hcclsim._engine.timeline import Times, Work
from hcclsim._reports.spans import Spans


class CriticalPath(NamedTuple):
    spans: Times  # span numbers, earliest first
    times: Times  # how much of each lies on the path


def critical_path(spans: Spans) -> CriticalPath:
    working = np.flatnonzero((spans.work != Work.WAIT) & (spans.end > spans.start))
    by_end = working[np.argsort(spans.end[working], kind="stable")]
    ends = spans.end[by_end]
    owners = np.unique([f"{each.rank} {each.owner}" for each in spans.tracks], return_inverse=True)
    # Ties go to the same track, then the same core, then the same rank.
    groupings = spans.track, owners[1][spans.track], spans.rank
    causes = dict(spans.arrows[:, ::-1].tolist())
    path: list[int] = []
    last = ends.size
    while last:
        candidates = by_end[ends.searchsorted(ends[last - 1]) : last]
        if path and candidates.size > 1:
            tests = [candidates == causes.get(path[-1], -1)]
            tests += [grouping[candidates] == grouping[path[-1]] for grouping in groupings]
            candidates = next((candidates[test] for test in tests if test.any()), candidates)
        path.append(int(candidates[0]))
        last = int(ends.searchsorted(spans.start[path[-1]], "right"))
    numbers = np.array(path[::-1], np.int64)
    return CriticalPath(numbers, spans.end[numbers] - spans.start[numbers])
