"""The one place that turns diagnostics into text."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import TextIO

from hcclsim._diagnostics.diagnostic import Diagnostic, Site
from hcclsim._diagnostics.source import line_text
from hcclsim._diagnostics.wording import party_list, rank_list

_MAX_SHOWN = 20
_CODE_WIDTH = 88
_STYLES = {"error": "1;31", "warning": "1;33", "note": "1;36", "place": "34", "label": "1"}
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

Paint = Callable[[str, str], str]


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def printable(text: str) -> str:
    """Show control characters in users' text instead of letting a terminal obey them."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def render(diagnostics: Sequence[Diagnostic], colour: bool = False) -> str:
    def paint(text: str, style: str) -> str:
        text = printable(text)
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour else text

    ranked = sorted(diagnostics, key=lambda diagnostic: diagnostic.severity != "error")
    shown = [each for each in diagnostics if each in ranked[:_MAX_SHOWN]]
    blocks = ["\n".join(_lines(each, paint)) for each in shown]
    if len(shown) < len(diagnostics):
        blocks.append(f"... and {len(diagnostics) - len(shown)} more; --report FILE keeps them all")
    return "\n\n".join(blocks)


def _lines(diagnostic: Diagnostic, paint: Paint) -> Iterator[str]:
    headline, *details = printable(diagnostic.message).split("\n")
    yield f"{paint(f'{diagnostic.severity}[{diagnostic.rule}]', diagnostic.severity)}: {headline}"
    yield from (f"  {detail}" for detail in details)
    for at in diagnostic.sites:
        in_traceback = f'"{at.file}", line {at.line}', f"{os.path.basename(at.file)}:{at.line}: in"
        if not any(each in diagnostic.message for each in in_traceback):
            yield from _site_lines(at, paint)
    where = [rank_list(diagnostic.ranks)] if diagnostic.ranks else []
    where += [party_list(diagnostic.cores)] if diagnostic.cores else []
    if where:
        yield f"  {paint('on:', 'label')} {'; '.join(where)}"
    if diagnostic.hint:
        yield f"  {paint('hint:', 'label')} {printable(diagnostic.hint)}"


def source_line(file: str, line: int) -> str:
    code = line_text(file, line).strip()
    return code if len(code) <= _CODE_WIDTH else code[: _CODE_WIDTH - 3] + "..."


def _site_lines(at: Site, paint: Paint) -> Iterator[str]:
    code = source_line(at.file, at.line)
    yield f"  {paint(place(at.file, at.line), 'place')}  {printable(code)}".rstrip()
    # A module's top level is only ever the `main()` line, which tells nothing.
    callers = [caller for caller in at.callers if line_text(*caller)[:1].isspace()]
    callers = [caller for caller in callers if line_text(*caller).strip() != "main()"]
    via = f"(called from {', '.join(place(*caller) for caller in callers)})" if callers else ""
    if at.note or via:
        yield "      " + printable(f"{at.note} {via}".strip())


def place(file: str, line: int) -> str:
    try:
        return f"{file.removeprefix(os.getcwd() + os.sep)}:{line}"
    except OSError:  # the working directory has been removed
        return f"{file}:{line}"
