"""A launch as a notebook shows it."""

from html import escape
from typing import Any

from hcclsim._diagnostics.render import render
from hcclsim._diagnostics.terminal import printable
from hcclsim._engine.clock import picoseconds
from hcclsim._records.figures import PART_TITLES, Figures

_COLOURS = "#2f6fd0", "#1f9474", "#d9720b", "#aab2bd"  # Of the parts, as on the page.


def as_html(launch: Any) -> str:
    """A `Launch` as HTML with no script and no style sheet, since notebooks strip those."""
    times = launch.time_us, launch.compute_us, launch.hidden_us, launch.exposed_us
    figures = Figures(*map(picoseconds, times))
    *shown, whole = figures.shown()
    rows = "".join(
        f'<tr><td style="text-align:left">{title}</td><td style="text-align:right">{time}</td>'
        f'<td><div style="height:11px;width:{240 * part // (figures.time or 1)}px;'
        f'background-color:{colour}"></div></td></tr>'
        for title, time, part, colour in zip(
            PART_TITLES, shown, figures.parts, _COLOURS, strict=True
        )
    )
    caveats = {"Uncalibrated": launch.uncalibrated, "What-if": launch.what_if}
    blocks = [
        f"<p><b>{_text(launch.kernel)}</b> on rank {launch.rank}: predicted {whole}</p>",
        f"<table>{rows}</table>",
        *(f"<p>{kind}: {_text(', '.join(names))}.</p>" for kind, names in caveats.items() if names),
    ]
    if launch.diagnostics:
        blocks.append(f"<pre>{_text(render(launch.diagnostics))}</pre>")
    return f"<div>{''.join(blocks)}</div>"


def _text(text: str) -> str:
    return escape(printable(text))
