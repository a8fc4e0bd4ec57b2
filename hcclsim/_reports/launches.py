"""The job's launches, each over all the ranks that made it, and the critical paths to offer."""

from collections import Counter, defaultdict
from typing import NamedTuple

from hcclsim._records.segments import Period
from hcclsim._reports.critical_path import CriticalPath, CriticalPaths
from hcclsim._reports.spans import Spans

_MAX_LISTED = 50


class JobLaunch(NamedTuple):
    """The n-th launch of one kernel on each rank."""

    number: int  # Counted from 1, in order of time.
    periods: dict[int, Period]  # by rank

    @property
    def slowest(self) -> int:
        return max(self.periods, key=lambda rank: self.periods[rank].figures.time)

    @property
    def period(self) -> Period:
        return self.periods[self.slowest]

    @property
    def unfinished(self) -> list[int]:
        return [rank for rank, each in self.periods.items() if not each.is_finished]


class Scope(NamedTuple):
    """What the page can show the critical path of."""

    launch: JobLaunch | None  # None for the whole job.
    path: CriticalPath | None  # None if spans that it needs were cut.


def launches_of(spans: Spans) -> list[JobLaunch]:
    grouped: defaultdict[tuple[str, int], dict[int, Period]] = defaultdict(dict)
    for rank, periods in spans.periods.items():
        counts: Counter[str] = Counter()
        for period in (each for each in periods if each.launch):
            counts[period.kernel] += 1
            grouped[period.kernel, counts[period.kernel]][rank] = period
    ordered = sorted(grouped.values(), key=lambda own: min(each.start for each in own.values()))
    return [JobLaunch(number, each) for number, each in enumerate(ordered, 1)]


def scopes_of(spans: Spans, launches: list[JobLaunch]) -> list[Scope]:
    """The whole job, and then the launches. Of many, the unfinished and the longest are kept."""
    paths, cut = CriticalPaths(spans), min(spans.cuts.values(), default=None)
    ranked = sorted(launches, key=lambda each: (not each.unfinished, -each.period.figures.time))
    scopes = [Scope(None, paths.of_job() if cut is None else None)]
    for launch in sorted(ranked[:_MAX_LISTED], key=lambda each: each.number):
        start, end = launch.period.start, launch.period.end
        is_whole = cut is None or end <= cut
        scopes.append(
            Scope(launch, paths.of_launch(launch.slowest, start, end) if is_whole else None)
        )
    return scopes


def first_shown(scopes: list[Scope]) -> int:
    """The longest launch, since a job's host calls are mostly there to check its results."""
    times = [each.launch.period.figures.time if each.launch else -1 for each in scopes]
    return times.index(max(times))
