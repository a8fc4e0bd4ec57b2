"""The file of --trace, in Chrome's trace event format."""

import json
from collections.abc import Iterator
from typing import Any, TextIO

import numpy as np

from hcclsim._engine.timeline import Work
from hcclsim._reports.job_result import JobResult
from hcclsim._reports.spans import Spans

TRACE_FORMAT = 1
_BATCH = 1 << 16


def write(job: JobResult, file: TextIO) -> None:
    spans, (uncalibrated, what_if) = job.spans, job.records.caveats()
    about = {
        "format": TRACE_FORMAT,
        "job": job.title,
        "chip": job.chip.name,
        "uncalibrated": uncalibrated,
        "what_if": what_if,
        "cut_ranks": spans.cut_ranks,
    }
    file.write(f'{{"displayTimeUnit": "ns", "otherData": {json.dumps(about)}, "traceEvents": [')
    separator = "\n"
    for events in (map(json.dumps, _names(spans)), _slices(spans), map(json.dumps, _flows(spans))):
        for event in events:
            file.write(separator + event)
            separator = ",\n"
    file.write("\n]}\n")


def _place(spans: Spans, track: int) -> dict[str, int]:
    """Viewers treat id 0 as the system's, and a thread with its process's id as the main one."""
    return {"pid": spans.tracks[track].rank + 1, "tid": 1000 + track}


def _names(spans: Spans) -> Iterator[dict[str, Any]]:
    ranks = set()
    for number, track in enumerate(spans.tracks):
        levels = [("thread", str(track), number)]
        if track.rank not in ranks:
            levels.append(("process", f"rank {track.rank}", track.rank))
        ranks.add(track.rank)
        for level, name, index in levels:
            for key, value in (("name", name), ("sort_index", index)):
                event = {"ph": "M", "name": f"{level}_{key}", "args": {key: value}}
                yield event | _place(spans, number)


def _slices(spans: Spans) -> Iterator[str]:
    """Both ends are cut to the nanoseconds that viewers keep, so that neighbours never overlap."""
    places = [json.dumps(_place(spans, track))[1:-1] for track in range(len(spans.tracks))]
    texts = [
        json.dumps(
            {"name": name, "cat": Work(work).name.lower(), "args": {"source": f"{file}:{line}"}}
        )[1:]
        for work, name, file, line in spans.labels
    ]
    table = np.stack([spans.track, spans.label, spans.start // 1000, spans.end // 1000], 1)
    for first in range(0, len(table), _BATCH):
        for track, label, start, end in table[first : first + _BATCH].tolist():
            times = f'"ts": {start / 1000}, "dur": {(end - start) / 1000}'
            yield f'{{"ph": "X", {times}, {places[track]}, {texts[label]}'


def _flows(spans: Spans) -> Iterator[dict[str, Any]]:
    """An arrow's end belongs to whichever slice holds its time, so each lies in the middle."""
    for number, pair in enumerate(spans.arrows.tolist()):
        for phase, span in zip("sf", pair, strict=True):
            middle = int(spans.start[span] + spans.end[span]) // 2000 / 1000
            flow = {"ph": phase, "bp": "e", "id": number + 1, "cat": "hccl", "name": "turn"}
            yield flow | {"ts": middle} | _place(spans, int(spans.track[span]))
