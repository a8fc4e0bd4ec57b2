"""A finding, as users, reports and tests see it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from hcclsim._diagnostics.source import CallSite, line_text, place, positions, source_line
from hcclsim._diagnostics.terminal import printable, styled
from hcclsim._diagnostics.wording import core_list, rank_list
from hcclsim._rules.job import DEADLOCK, KERNEL_FAULT, RANK_FAILED, TIMEOUT
from hcclsim._rules.rule import Severity

_MAX_CALLERS = 5
# These end a job, and are often the result of another error, which is therefore shown first.
_EFFECTS = (DEADLOCK.name, KERNEL_FAULT.name, RANK_FAILED.name, TIMEOUT.name)


@dataclass(frozen=True)
class Site:
    """A line of the user's source, and what happens there."""

    file: str
    line: int
    note: str = ""
    callers: tuple[tuple[str, int], ...] = ()  # the lines that led here, innermost first

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    @classmethod
    def _from_dict(cls, fields: dict[str, Any]) -> "Site":
        return cls(**{**fields, "callers": tuple(map(tuple, fields["callers"]))})


def site(source: CallSite, note: str = "") -> Site:
    (file, line), *callers = positions(source) or [("<unknown>", 0)]
    return Site(file, line, note, tuple(callers[:_MAX_CALLERS]))


@dataclass(frozen=True)
class Diagnostic:
    """One finding. `rank` and `core` saw it first; `ranks` and `cores` list all that did."""

    rule: str
    severity: Severity
    message: str
    rank: int | None = None
    core: str | None = None  # "AIV 3"
    sites: tuple[Site, ...] = ()
    hint: str = ""
    ranks: tuple[int, ...] = ()
    cores: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self._render(colour=False)

    def _render(self, colour: bool) -> str:
        return "\n".join(_lines(self, colour))

    def _to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def _from_dict(cls, fields: dict[str, Any]) -> "Diagnostic":
        tuples = {
            "sites": tuple(map(Site._from_dict, fields["sites"])),
            "ranks": tuple(fields["ranks"]),
            "cores": tuple(fields["cores"]),
        }
        return cls(**{**fields, **tuples})


def _lines(diagnostic: Diagnostic, colour: bool) -> Iterator[str]:
    headline, *details = printable(diagnostic.message).split("\n")
    title = styled(f"{diagnostic.severity}[{diagnostic.rule}]", diagnostic.severity, colour)
    yield f"{title}: {headline}"
    yield from (f"  {detail}" for detail in details)
    for at in diagnostic.sites:
        in_traceback = f'"{at.file}", line {at.line}', f"{os.path.basename(at.file)}:{at.line}: in"
        if not any(each in diagnostic.message for each in in_traceback):
            yield from _site_lines(at, colour)
    where = [rank_list(diagnostic.ranks)] if diagnostic.ranks else []
    where += [core_list(diagnostic.cores)] if diagnostic.cores else []
    if where:
        yield f"  {styled('on:', 'label', colour)} {'; '.join(where)}"
    if diagnostic.hint:
        yield f"  {styled('hint:', 'label', colour)} {printable(diagnostic.hint)}"


def _site_lines(at: Site, colour: bool) -> Iterator[str]:
    code = source_line(at.file, at.line)
    yield f"  {styled(place(at.file, at.line), 'place', colour)}  {printable(code)}".rstrip()
    # A module's top level is only ever the `main()` line, which tells nothing.
    callers = [caller for caller in at.callers if line_text(*caller)[:1].isspace()]
    callers = [caller for caller in callers if line_text(*caller).strip() != "main()"]
    via = f"(called from {', '.join(place(*caller) for caller in callers)})" if callers else ""
    if at.note or via:
        yield "      " + printable(f"{at.note} {via}".strip())


def identity(diagnostic: Diagnostic) -> object:
    """What makes two findings the same one, though their cores and addresses differ."""
    lines = frozenset((at.file, at.line) for at in diagnostic.sites)
    return diagnostic.rule, diagnostic.severity, lines or diagnostic.message


def rule_and_lines(diagnostic: Diagnostic) -> tuple[str, tuple[tuple[str, int], ...]]:
    return diagnostic.rule, tuple(sorted({(at.file, at.line) for at in diagnostic.sites}))


def merge(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Fold repeats into their first occurrence. Errors come last, next to the prompt."""
    repeats: dict[object, list[Diagnostic]] = {}
    for diagnostic in diagnostics:
        repeats.setdefault(identity(diagnostic), []).append(diagnostic)
    merged = [
        replace(
            same[0],
            ranks=tuple(sorted({rank for each in same for rank in each.ranks})),
            cores=tuple(dict.fromkeys(core for each in same for core in each.cores)),
        )
        for same in repeats.values()
    ]
    return sorted(merged, key=lambda each: (each.severity == "error", each.rule in _EFFECTS))


def site_to_wire(at: Site) -> tuple[Any, ...]:
    """For a message between ranks, which needs no note."""
    return at.file, at.line, at.callers


def site_from_wire(values: list[Any]) -> Site:
    file, line, callers = values
    return Site(file, line, "", tuple(map(tuple, callers)))
