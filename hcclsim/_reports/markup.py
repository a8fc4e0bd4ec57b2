"""Builds HTML in which users' text stays text."""

from collections.abc import Iterable, Sequence
from html import escape

from hcclsim._diagnostics.source import place, source_line
from hcclsim._diagnostics.terminal import printable


class Markup(str):
    """Text that is already HTML. Any other text is escaped on its way into the page."""


def html(text: str) -> str:
    return text if isinstance(text, Markup) else escape(printable(text))


def tag(name: str, *children: str, kind: str = "", **attributes: object) -> Markup:
    """`kind` is its class. An underscore in an attribute's name stands for a hyphen."""
    given = {"class": kind, **attributes} if kind else attributes
    pairs = "".join(
        f' {key.replace("_", "-")}="{html(str(value))}"' for key, value in given.items()
    )
    return Markup(f"<{name}{pairs}>{''.join(map(html, children))}</{name}>")


def table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> Markup:
    lines = [tag("tr", *(tag("td", cell) for cell in row)) for row in rows]
    if not lines:
        return tag("p", "None.")
    head = tag("tr", *(tag("th", title) for title in titles))
    return tag("div", tag("table", head, *lines), kind="table")


def bar(whole: float, **parts: float) -> Markup:
    """A bar whose full width is `whole`. Each keyword is the class that colours its part."""
    pieces = [
        tag("i", kind=kind, style=f"width:{100 * part / (whole or 1):.2f}%")
        for kind, part in parts.items()
    ]
    return tag("div", *pieces, kind="bar")


def lacking(text: str) -> Markup:
    """A sentence on what a table or the timeline leaves out."""
    return tag("p", text, kind="lacking")


def where(file: str, line: int) -> str:
    return f"{place(file, line)}  {source_line(file, line)}" if line else ""
