"""The spans in the form that the page's script reads."""

import base64
import gzip
import json
from collections.abc import Iterator, Set
from typing import Any

import numpy as np

from hcclsim._diagnostics.terminal import printable
from hcclsim._engine.clock import PICOSECONDS_PER_US
from hcclsim._engine.timeline import Times, Work, union
from hcclsim._records.segments import Label
from hcclsim._reports.job_result import JobResult
from hcclsim._reports.launches import Scope
from hcclsim._reports.markup import where
from hcclsim._reports.spans import Spans

_UNIONS = {Work.COMPUTE: "cores computing", Work.COMMUNICATION: "cores sending"}


def packed(job: JobResult, scopes: list[Scope], shown: int) -> str:
    """The data of page/job.js, gzipped and in base 64.

    It holds the length of a JSON header, the header, an array each of the spans' starts, ends and
    labels, and the critical paths.
    """
    spans = job.spans
    starts, ends, labels = [spans.start], [spans.end], [spans.label]
    rows: list[dict[str, Any]] = [
        {
            "rank": track.rank,
            "owner": track.owner,
            "track": track.name,
            "name": printable(str(track)),
            "core": track.is_core,
            "spans": [extent.start, extent.stop],
        }
        for track, extent in spans.extents.items()
    ]
    names = [*spans.labels, *(Label(work, "any core", "", 0) for work in Work)]
    count = spans.track.size
    for rank, work, start, end in _unions(spans):
        starts.append(start)
        ends.append(end)
        labels.append(np.full(start.size, len(spans.labels) + work))
        rows.append({"rank": rank, "name": _UNIONS[work], "spans": [count, count + start.size]})
        count += start.size
    paths = [each.path.spans if each.path else np.empty(0, np.int64) for each in scopes]
    header = {
        "count": count,
        "ranks": _rank_notes(job),
        "slowest": job.all_ranks.slowest()[0],
        "cuts": {rank: time / PICOSECONDS_PER_US for rank, time in spans.cuts.items()},
        "rows": rows,
        "labels": list(map(_label, names)),
        "arrows": spans.arrows.tolist(),
        "places": _places(job),
        "scopes": [_scope(each, path.size) for each, path in zip(scopes, paths, strict=True)],
        "scope": shown,
    }
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)  # A Float64Array must be aligned.
    times = (np.concatenate(each) / PICOSECONDS_PER_US for each in (starts, ends))
    columns = [each.astype("<f8") for each in times]
    columns += [np.concatenate(each).astype("<u4") for each in (labels, paths)]
    data = b"".join([len(text).to_bytes(8, "little"), text, *(each.tobytes() for each in columns)])
    return base64.b64encode(gzip.compress(data, 3, mtime=0)).decode()


def _unions(spans: Spans) -> Iterator[tuple[int, Work, Times, Times]]:
    """When any core of a rank computes, or sends. These rows stand in for its folded cores."""
    is_core = np.array([each.is_core for each in spans.tracks], bool)
    for rank in sorted({each.rank for each in spans.tracks if each.is_core}):
        own = slice(*spans.rank.searchsorted([rank, rank + 1]))
        for work in _UNIONS:
            chosen = is_core[spans.track[own]] & (spans.work[own] == work)
            if chosen.any():
                yield rank, work, *union(spans.start[own][chosen], spans.end[own][chosen])


def _rank_notes(job: JobResult) -> list[str]:
    """What each rank's heading says after its number."""
    failed = {each.rank for each in job.diagnostics if each.severity == "error"}
    kinds: dict[str, Set[int | None]] = {
        "at fault": failed,
        "slowest": {job.all_ranks.slowest()[0]} if job.size > 1 and not failed else set(),
        "stopped": set(job.stopped_ranks),
        "cut": set(job.spans.cuts),
    }
    return [", ".join(kind for kind in kinds if rank in kinds[kind]) for rank in range(job.size)]


def _label(label: Label) -> dict[str, Any]:
    awaited = label.awaited and label.awaited._replace(what=printable(label.awaited.what))
    return {
        "work": Work(label.work).name.lower(),
        "name": printable(label.name),
        "source": printable(where(label.file, label.line)),
        "awaited": awaited and awaited._asdict(),
    }


def _places(job: JobResult) -> list[dict[str, Any]]:
    """Those of errors come first."""
    places = [
        {"span": span, "note": printable(note), "finding": index}
        | {"rule": job.diagnostics[index].rule, "severity": job.diagnostics[index].severity}
        for index, span, note in job.places
        if span is not None
    ]
    return sorted(places, key=lambda each: each["severity"] != "error")


def _scope(scope: Scope, path_size: int) -> dict[str, Any]:
    if not scope.launch:
        return {"count": path_size}
    periods = scope.launch.periods.values()
    return {
        "count": path_size,
        "rank": scope.launch.slowest,
        "from": min(each.start for each in periods) / PICOSECONDS_PER_US,
        "to": max(each.end for each in periods) / PICOSECONDS_PER_US,
    }
