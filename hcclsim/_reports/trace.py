"""The file of --trace, in Chrome's trace event format."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any, TextIO

import numpy as np

from hcclsim._engine.timeline import Work
from hcclsim._records.segments import Label
from hcclsim._reports.job_result import JobResult
from hcclsim._reports.spans import Spans

TRACE_FORMAT = 1
_BATCH = 1 << 16


def write(job: JobResult, file: TextIO) -> None:
    spans, (uncalibrated, what_if) = job.spans, job.all_ranks.caveats()
    about = {
        "format": TRACE_FORMAT,
        "job": job.title,
        "chip": job.chip.name,
        "uncalibrated": uncalibrated,
        "what_if": what_if,
        "cut_ranks": list(spans.cuts),
        "stopped_ranks": job.stopped_ranks,
    }
    file.write(f'{{"displayTimeUnit": "ns", "otherData": {json.dumps(about)}, "traceEvents": [')
    separator = "\n"
    others = map(json.dumps, chain(_flows(spans), _findings(job)))
    for event in chain(map(json.dumps, _names(spans)), _slices(spans), others):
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


def _described(label: Label) -> dict[str, Any]:
    details = {"source": f"{label.file}:{label.line}"}
    if label.awaited:
        details["waits_for"] = label.awaited.what
    return {"name": label.name, "cat": Work(label.work).name.lower(), "args": details}


def _slices(spans: Spans) -> Iterator[str]:
    """Both ends are cut to the nanoseconds that viewers keep, so that neighbours never overlap."""
    places = [json.dumps(_place(spans, track))[1:-1] for track in range(len(spans.tracks))]
    texts = [json.dumps(_described(each))[1:] for each in spans.labels]
    table = np.stack([spans.track, spans.label, spans.start // 1000, spans.end // 1000], 1)
    for first in range(0, len(table), _BATCH):
        for track, label, start, end in table[first : first + _BATCH].tolist():
            times = f'"ts": {start / 1000}, "dur": {(end - start) / 1000}'
            yield f'{{"ph": "X", {times}, {places[track]}, {texts[label]}'


def _flows(spans: Spans) -> Iterator[dict[str, Any]]:
    """An arrow's end belongs to whichever slice holds its time, so each lies in the middle."""
    for number, pair in enumerate(spans.arrows.tolist()):
        for phase, span in zip("sf", pair, strict=True):
            flow = {"ph": phase, "bp": "e", "id": number + 1, "cat": "hccl", "name": "turn"}
            yield flow | {"ts": _middle(spans, span)} | _place(spans, int(spans.track[span]))


def _findings(job: JobResult) -> Iterator[dict[str, Any]]:
    """An instant event in the middle of each span that a diagnostic is about."""
    spans = job.spans
    for index, span, note in job.places:
        if span is not None:
            found, label = job.diagnostics[index], spans.labels[spans.label[span]]
            details = {"diagnostic": index, "note": note, "message": found.message.split("\n")[0]}
            yield {
                "ph": "i",
                "s": "t",
                "name": f"{found.severity}[{found.rule}]",
                "cat": "diagnostic",
                "ts": _middle(spans, span),
                "args": details | {"source": f"{label.file}:{label.line}"},
            } | _place(spans, int(spans.track[span]))


def _middle(spans: Spans, span: int) -> float:
    return int(spans.start[span] + spans.end[span]) // 2000 / 1000
