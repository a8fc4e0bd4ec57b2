"""The page's tables. If a job was cut or stopped, each table says what it is missing."""

import re
from collections import Counter

import numpy as np

from hcclsim._diagnostics.source import place
from hcclsim._diagnostics.wording import counted, rank_list
from hcclsim._engine.timeline import Work
from hcclsim._records.figures import PART_TITLES, Figures, duration
from hcclsim._records.segments import Label
from hcclsim._reports.critical_path import CriticalPath
from hcclsim._reports.job_result import JobResult
from hcclsim._reports.launches import JobLaunch, Scope
from hcclsim._reports.markup import Markup, bar, lacking, table, tag, where
from hcclsim._reports.spans import Spans

_MAX_ROWS = 12  # The limit for the tables of the critical path and of the busiest links.
_MAX_PAIRS = 16  # The pairs of ranks that one row of the links' table names.
_TURN = re.compile(r"^turn \d+ of ")
_LINK_TITLES = {"die_link": "die to die", "server_link": "server", "network_link": "network"}
_PART_KINDS = "compute", "both", "communication", "wait"
_PART_HEADINGS = [
    tag("span", sign, tag("i", kind=kind), f" {title}")
    for sign, kind, title in zip(("", "+ ", "+ ", "+ "), _PART_KINDS, PART_TITLES, strict=True)
]


def _parts_bar(figures: Figures, longest: int) -> Markup:
    return bar(longest, **dict(zip(_PART_KINDS, figures.parts, strict=True)))


def overlap(job: JobResult) -> Markup:
    """The slowest ranks come first, and ranks with the same figures share a row."""
    grouped: dict[tuple[Figures, int, bool], list[int]] = {}
    stopped = job.stopped_ranks
    for rank, own in job.all_ranks.totals.items():
        figures = Figures(own.in_kernels, own.compute, own.hidden, own.exposed)
        grouped.setdefault((figures, own.in_host_calls, rank in stopped), []).append(rank)
    longest = max((figures.time for figures, _, _ in grouped), default=0)
    rows = []
    for key in sorted(grouped, key=lambda key: (-key[0].time, -key[1])):
        figures, in_calls, is_stopped = key
        ranks = rank_list(grouped[key]) + (" (stopped)" if is_stopped else "")
        rows.append([ranks, *figures.shown(), duration(in_calls), _parts_bar(figures, longest)])
    notes = []
    if stopped:
        notes.append(lacking("A stopped rank's figures cover only what it had reported by then."))
    if any(each.is_asynchronous for each in job.spans.tracks):
        text = "Of an asynchronous call, only the time that the host waits for it is counted."
        notes.append(lacking(text))
    titles = ["", *_PART_HEADINGS, "=\u00a0in kernels", "in host calls", ""]
    return tag("div", table(titles, rows), *notes)


def launches(job: JobResult, every: list[JobLaunch], scopes: list[Scope]) -> Markup:
    listed = {number: each.launch for number, each in enumerate(scopes) if each.launch}
    longest = max((each.period.figures.time for each in every), default=0)
    rows = []
    for number, launch in listed.items():
        period, ranks = launch.period, rank_list(launch.periods)
        if len(launch.periods) > 1:
            ranks += f", slowest {launch.slowest}"
        if launch.unfinished:
            ranks += f"\nunfinished on {rank_list(launch.unfinished)}"
        at = place(period.file, period.line) if period.line else ""
        button = tag("button", _title(launch), data_scope=number, title=at)
        rows.append([button, ranks, *period.figures.shown(), _parts_bar(period.figures, longest)])
    notes = []
    if len(every) > len(listed):
        rest = sum(each.period.figures.time for each in every)
        rest -= sum(each.period.figures.time for each in listed.values())
        text = (
            f"Not listed: {len(every) - len(listed):,} shorter ones, with {duration(rest)} in all."
        )
        notes.append(lacking(text))
    if unknown := _lost_while_running(job):
        notes.append(lacking(f"A launch that was running when {unknown} stopped is missing."))
    return tag("div", table(["", "", *_PART_HEADINGS, "=\u00a0time", ""], rows), *notes)


def _title(launch: JobLaunch) -> str:
    return f"{launch.number}: {launch.period.kernel}"


def _lost_while_running(job: JobResult) -> str:
    """The stopped ranks that were not blocked, and so could not send their last spans."""
    spans = job.spans
    blocked = set(spans.rank[spans.work == Work.BLOCKED].tolist())
    ranks = [rank for rank in job.stopped_ranks if rank not in blocked]
    return rank_list(ranks) if ranks else ""


def critical_paths(job: JobResult, scopes: list[Scope], shown: int) -> Markup:
    """A table for each scope, of which the page shows one at a time."""
    blocks = []
    for number, (launch, path) in enumerate(scopes):
        title = "Of the whole job."
        if launch:
            title = f"Of launch {_title(launch)}, on rank {launch.slowest}."
        text = f"It is not known, because spans of {rank_list(job.spans.cuts)} were cut."
        body = _critical_path(job.spans, path) if path else lacking(text)
        hidden = {} if number == shown else {"hidden": ""}
        button = tag("button", "Show the whole job's", data_scope=0) if launch else ""
        blocks.append(tag("div", tag("p", f"{title} ", button), body, kind="path", **hidden))
    if unknown := _lost_while_running(job):
        blocks.append(lacking(f"It leaves out whatever {unknown} had not yet reported."))
    return tag("div", *blocks)


def _critical_path(spans: Spans, path: CriticalPath) -> Markup:
    """A call's turns share a row, or a busy server would hide behind its many small parts."""
    times: Counter[Label] = Counter()
    sums = np.bincount(spans.label[path.spans], path.times)
    for number in np.flatnonzero(sums).tolist():
        label = spans.labels[number]
        times[label._replace(name=_TURN.sub("turns of ", label.name))] += round(sums[number])
    parts, whole = times.most_common(), path.length
    rows = [
        (label.name, time, Work(label.work).name.lower(), where(label.file, label.line))
        for label, time in parts[:_MAX_ROWS]
    ]
    if rest := parts[_MAX_ROWS:]:
        rows.append((counted(len(rest), "other"), sum(time for _, time in rest), "wait", ""))
    if (gaps := whole - times.total()) > 0:
        rows.append(("latency between them", gaps, "wait", ""))
    longest = max((time for _, time, _, _ in rows), default=0)
    cells = (
        [name, duration(t), f"{t / whole:.1%}", bar(longest, **{kind: t}), tag("code", source)]
        for name, t, kind, source in rows
    )
    return table(["", "time", "share", "", "source"], cells)


def links(job: JobResult) -> Markup:
    """Pairs that carry the same bytes on the same kind of link share a row."""
    grouped: dict[tuple[int, str], list[str]] = {}
    totals: Counter[str] = Counter()
    for (src, dst, link), nbytes in sorted(job.spans.sent.items()):
        grouped.setdefault((nbytes, link), []).append(f"{src}\u2192{dst}")
        totals[link] += nbytes
    busiest_first = sorted(grouped.items(), reverse=True)
    most = max((nbytes for nbytes, _ in grouped), default=0)
    rows = [
        [
            _LINK_TITLES.get(link, link),
            f"{nbytes:,}",
            str(len(pairs)),
            bar(most, communication=nbytes),
            ", ".join(pairs[:_MAX_PAIRS]) + (", ..." if len(pairs) > _MAX_PAIRS else ""),
        ]
        for (nbytes, link), pairs in busiest_first[:_MAX_ROWS]
    ]
    sums = ", ".join(f"{n:,} {_LINK_TITLES.get(link, link)}" for link, n in totals.items())
    left_out = sum(len(pairs) for _, pairs in busiest_first[_MAX_ROWS:])
    note = f" Not listed: {counted(left_out, 'quieter pair')}." if left_out else ""
    notes = [tag("p", f"Bytes in all: {sums}.{note}")] if sums else []
    if cuts := job.spans.cuts:
        notes.append(lacking(f"The host calls of {rank_list(cuts)} after the cut are not counted."))
    if unknown := _lost_while_running(job):
        notes.append(lacking(f"Bytes that {unknown} had not yet reported are not counted."))
    return tag("div", table(["link", "bytes each", "pairs", "", "from and to"], rows), *notes)
