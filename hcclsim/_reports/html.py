"""The page of --html. It is one file, and loads nothing."""

import base64
import gzip
import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from string import Template
from typing import Any, TextIO

import numpy as np

from hcclsim._diagnostics.render import render
from hcclsim._diagnostics.source import place, source_line
from hcclsim._diagnostics.terminal import printable
from hcclsim._diagnostics.wording import counted, rank_list
from hcclsim._engine.clock import PICOSECONDS_PER_US
from hcclsim._engine.timeline import Work, union
from hcclsim._records.segments import Label
from hcclsim._reports.critical_path import CriticalPath, critical_path
from hcclsim._reports.job_result import JobResult
from hcclsim._reports.spans import Spans
from hcclsim._reports.summary import duration, summary

PAGE_FORMAT = 1
_MAX_ROWS = 12  # The limit for the tables of the critical path and of the busiest links.
_TURN = re.compile(r"^turn \d+ of ")
_LINK_TITLES = {"die_link": "die to die", "server_link": "server", "network_link": "network"}


class _Markup(str):
    """Text that is already HTML. Any other text is escaped on its way into the page."""


def write(job: JobResult, file: TextIO) -> None:
    assets = files("hcclsim._reports") / "page"
    script, path = (assets / "timeline.js").read_text("utf-8"), critical_path(job.spans)
    parts = {
        "format": str(PAGE_FORMAT),
        "style": _Markup((assets / "style.css").read_text("utf-8")),
        "script": _Markup(script),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "title": job.title,
        "summary": _summary(job),
        "overlap": _overlap(job),
        "critical_path": _critical_path(job.spans, path),
        "links": _links(job.spans),
        "diagnostics": _diagnostics(job),
        "spans": _packed(job, path),
    }
    page = Template((assets / "page.html").read_text("utf-8"))
    file.write(page.substitute({name: _html(part) for name, part in parts.items()}))


def _html(text: str) -> str:
    return text if isinstance(text, _Markup) else escape(printable(text))


def _tag(name: str, *children: str, kind: str = "") -> _Markup:
    opening = f'{name} class="{kind}"' if kind else name
    return _Markup(f"<{opening}>{''.join(map(_html, children))}</{name}>")


def _table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> _Markup:
    lines = [_tag("tr", *(_tag("td", cell) for cell in row)) for row in rows]
    if not lines:
        return _tag("p", "None.")
    return _tag("table", _tag("tr", *(_tag("th", title) for title in titles)), *lines)


def _bar(whole: float, **parts: float) -> _Markup:
    widths = ((kind, 100 * part / (whole or 1)) for kind, part in parts.items())
    pieces = (_Markup(f'<i class="{kind}" style="width:{w:.2f}%"></i>') for kind, w in widths)
    return _tag("div", *pieces, kind="bar")


def _summary(job: JobResult) -> _Markup:
    lines = summary(job.records, job.size, job.chip).replace("hcclsim: ", "")
    notes = [_tag("p", line) for line in lines.split("\n")]
    if any(each.severity == "error" for each in job.diagnostics):
        notes.insert(0, _tag("p", "The job failed; see Diagnostics. Times stop there.", kind="bad"))
    if cut := job.spans.cut_ranks:
        text = f"The timeline stops early on {rank_list(cut)}: it has too many spans to keep."
        notes.append(_tag("p", text, kind="bad"))
    return _tag("div", *notes)


def _overlap(job: JobResult) -> _Markup:
    """Ranks with the same figures share a row."""
    grouped: dict[tuple[int, ...], list[int]] = {}
    for rank, totals in sorted(job.records.totals.items()):
        own = (
            totals.in_kernels,
            totals.compute,
            totals.hidden,
            totals.exposed,
            totals.idle,
            totals.in_host_calls,
        )
        grouped.setdefault(own, []).append(rank)
    longest = max((figures[0] for figures in grouped), default=0)
    rows = []
    for figures, ranks in grouped.items():
        _, compute, hidden, exposed, idle, _ = figures
        bar = _bar(longest, compute=compute - hidden, both=hidden, communication=exposed, wait=idle)
        rows.append([rank_list(ranks), *map(duration, figures), bar])
    titles = "in kernels", "compute", "hidden", "exposed", "start-up and waiting", "host calls"
    return _table(["", *titles, ""], rows)


def _critical_path(spans: Spans, path: CriticalPath) -> _Markup:
    """A call's turns share a row, or a busy server would hide behind its many small parts."""
    times: Counter[Label] = Counter()
    sums = np.bincount(spans.label[path.spans], path.times, len(spans.labels))
    for label, time in zip(spans.labels, sums.tolist(), strict=True):
        times[label._replace(name=_TURN.sub("turns of ", label.name))] += round(time)
    parts, whole = (+times).most_common(), int(spans.end[path.spans].max(initial=0))
    rows = [
        (label.name, time, Work(label.work).name.lower(), _where(label))
        for label, time in parts[:_MAX_ROWS]
    ]
    if rest := parts[_MAX_ROWS:]:
        rows.append((counted(len(rest), "other"), sum(time for _, time in rest), "wait", ""))
    if (gaps := whole - times.total()) > 0:
        rows.append(("latency between them", gaps, "wait", ""))
    longest = max((row[1] for row in rows), default=0)
    cells = (
        [name, duration(t), f"{t / whole:.1%}", _bar(longest, **{kind: t}), _tag("code", where)]
        for name, t, kind, where in rows
    )
    return _table(["", "time", "share", "", "source"], cells)


def _where(label: Label) -> str:
    _, _, file, line = label
    return f"{place(file, line)}  {source_line(file, line)}" if line else ""


def _links(spans: Spans) -> _Markup:
    """Pairs that carry the same bytes on the same kind of link share a row."""
    grouped: dict[tuple[int, str], list[tuple[int, int]]] = {}
    totals: Counter[str] = Counter()
    for (src, dst, link), nbytes in sorted(spans.sent.items()):
        grouped.setdefault((nbytes, link), []).append((src, dst))
        totals[link] += nbytes
    rows = [
        [
            _LINK_TITLES.get(link, link),
            f"{nbytes:,}",
            str(len(pairs)),
            _bar(max(grouped)[0], communication=nbytes),
            ", ".join(f"{src}\u2192{dst}" for src, dst in pairs[:16])
            + (", ..." if len(pairs) > 16 else ""),
        ]
        for (nbytes, link), pairs in sorted(grouped.items(), reverse=True)[:_MAX_ROWS]
    ]
    table = _table(["link", "bytes each", "pairs", "", "from and to"], rows)
    sums = ", ".join(f"{n:,} {_LINK_TITLES.get(link, link)}" for link, n in totals.items())
    left_out = sum(len(grouped[key]) for key in sorted(grouped, reverse=True)[_MAX_ROWS:])
    note = f" Not listed: {counted(left_out, 'quieter pair')}." if left_out else ""
    return _tag("div", table, _tag("p", f"Bytes in all: {sums}.{note}") if sums else "")


def _diagnostics(job: JobResult) -> _Markup:
    blocks = [_tag("pre", render([each]), kind=each.severity) for each in job.diagnostics]
    return _tag("div", *blocks or [_tag("p", "None.")])


def _packed(job: JobResult, path: CriticalPath) -> str:
    """The length of a JSON header, the header, and the columns that timeline.js reads."""
    spans = job.spans
    is_critical = np.zeros(spans.track.size, np.uint32)
    is_critical[path.spans] = 1
    firsts = spans.track.searchsorted(np.arange(len(spans.tracks) + 1)).tolist()
    starts, ends, labels = [spans.start], [spans.end], [2 * spans.label + is_critical]
    rows: list[dict[str, Any]] = [
        {"rank": track.rank, "name": str(track), "core": track.is_core, "spans": firsts[n : n + 2]}
        for n, track in enumerate(spans.tracks)
    ]
    names = [*spans.labels, *(Label(work, "any core", "", 0) for work in Work)]
    count, is_core = firsts[-1], np.array([each.is_core for each in spans.tracks], bool)
    for rank in sorted({each.rank for each in spans.tracks if each.is_core}):
        own = slice(*spans.rank.searchsorted([rank, rank + 1]))
        for work, name in (
            (Work.COMPUTE, "cores computing"),
            (Work.COMMUNICATION, "cores sending"),
        ):
            chosen = is_core[spans.track[own]] & (spans.work[own] == work)
            if chosen.any():
                start, end = union(spans.start[own][chosen], spans.end[own][chosen])
                starts.append(start)
                ends.append(end)
                labels.append(np.full(start.size, 2 * (len(spans.labels) + work)))
                rows.append({"rank": rank, "name": name, "spans": [count, count + start.size]})
                count += start.size
        # Without this row, the path would be hidden while the rank's cores are collapsed.
        chosen = own.start + np.flatnonzero(is_core[spans.track[own]] & is_critical[own])
        if chosen.size:
            chosen = chosen[np.argsort(spans.start[chosen])]
            for column in (starts, ends, labels):
                column.append(column[0][chosen])
            extent = [count, count + chosen.size]
            rows.append({"rank": rank, "name": "cores on the critical path", "spans": extent})
            count += chosen.size
    header = {
        "count": count,
        "open": job.records.slowest()[0],
        "rows": rows,
        "labels": [[each.work, printable(each.name), printable(_where(each))] for each in names],
        "arrows": spans.arrows.tolist(),
    }
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    times = (np.concatenate(each) / PICOSECONDS_PER_US for each in (starts, ends))
    columns = [each.astype("<f8") for each in times] + [np.concatenate(labels).astype("<u4")]
    data = b"".join([len(text).to_bytes(8, "little"), text, *(each.tobytes() for each in columns)])
    return base64.b64encode(gzip.compress(data, 3, mtime=0)).decode()
