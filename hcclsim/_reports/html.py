"""The page of --html. It is one file, and loads nothing."""

import base64
import hashlib
from importlib.resources import files
from string import Template
from typing import TextIO

from hcclsim._diagnostics.render import render
from hcclsim._diagnostics.wording import counted, rank_list
from hcclsim._records.figures import duration
from hcclsim._reports import page_data, tables
from hcclsim._reports.failures import Place
from hcclsim._reports.job_result import JobResult
from hcclsim._reports.launches import first_shown, launches_of, scopes_of
from hcclsim._reports.markup import Markup, html, lacking, tag
from hcclsim._reports.summary import summary

PAGE_FORMAT = 1
_SCRIPTS = "job.js", "timeline.js", "selection.js", "controls.js"
_LINKS_IN_VIEW = 6  # A diagnostic's further links are folded away.


def write(job: JobResult, file: TextIO) -> None:
    assets = files("hcclsim._reports") / "page"
    script = "".join((assets / name).read_text("utf-8") for name in _SCRIPTS)
    launches = launches_of(job.spans)
    scopes = scopes_of(job.spans, launches)
    shown, diagnostics = first_shown(scopes), _diagnostics(job)
    parts = {
        "format": str(PAGE_FORMAT),
        "style": Markup((assets / "style.css").read_text("utf-8")),
        "script": Markup(script),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "title": job.title,
        "summary": _summary(job),
        "errors": diagnostics if job.has_failed else "",
        "launches": tables.launches(job, launches, scopes),
        "critical_path": tables.critical_paths(job, scopes, shown),
        "overlap": tables.overlap(job),
        "links": tables.links(job),
        "warnings": "" if job.has_failed else diagnostics,
        "spans": page_data.packed(job, scopes, shown),
    }
    page = Template((assets / "page.html").read_text("utf-8"))
    file.write(page.substitute({name: html(part) for name, part in parts.items()}))


def _summary(job: JobResult) -> Markup:
    lines = summary(job.all_ranks, job.size, job.chip).replace("hcclsim: ", "")
    notes = [tag("p", line) for line in lines.split("\n")]
    if job.has_failed:
        notes.insert(0, tag("p", "The job failed. Its times cover what did run.", kind="bad"))
    if stopped := job.stopped_ranks:
        notes.append(lacking(f"Stopped before the end: {rank_list(stopped)}."))
    if cuts := job.spans.cuts:
        text = (
            f"The timeline is cut on {rank_list(cuts)}: there are too many spans to keep, and it "
            f"lacks some from {duration(min(cuts.values()))} on. The launches' and ranks' figures "
            "are not affected."
        )
        notes.append(lacking(text))
    return tag("div", *notes)


def _diagnostics(job: JobResult) -> Markup:
    """Errors come first. A terminal has them last, next to its prompt."""
    blocks = []
    numbered = sorted(enumerate(job.diagnostics), key=lambda each: each[1].severity != "error")
    for index, each in numbered:
        links = _links(job, [place for place in job.places if place.diagnostic == index])
        blocks.append(
            tag("div", tag("pre", render([each])), *links, kind=f"finding {each.severity}")
        )
    return tag(
        "section", tag("h2", "Diagnostics"), *blocks or [tag("p", "None.")], id="diagnostics"
    )


def _links(job: JobResult, places: list[Place]) -> list[Markup]:
    spans, buttons = job.spans, []
    for _, span, note in places:
        if span is not None:
            track = spans.tracks[spans.track[span]]
            buttons.append(tag("button", f"rank {track.rank}, {track}: {note}", data_span=span))
    links = buttons[:_LINKS_IN_VIEW]
    if rest := buttons[_LINKS_IN_VIEW:]:
        links.append(tag("details", tag("summary", f"{len(rest):,} more"), *rest))
    if missing := len(places) - len(buttons):
        links.append(lacking(f"Lost or cut from the timeline: {counted(missing, 'place')}."))
    return links
