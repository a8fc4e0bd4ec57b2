"""Leaves out the declarations that a source does not name, so the API can grow at no cost.

A header marks them with `HCCLSIM_IF_NAMED(A, B) ... HCCLSIM_END_IF`, which does not nest.
"""

import re
from collections.abc import Callable, Iterable

from hcclsim._cpp.compiler.preprocessed import blank_code

_SECTION = re.compile(rb"HCCLSIM_IF_NAMED\(([^)]*)\)(.*?)HCCLSIM_END_IF", re.S)
_WORD = re.compile(rb"\w+")


def if_named(names: Iterable[str], code: str) -> str:
    return f"HCCLSIM_IF_NAMED({', '.join(names)}) {code} HCCLSIM_END_IF"


def with_every_section(header: str) -> str:
    return _SECTION.sub(rb"\2", header.encode()).decode()


def only_what_is_named(
    source: bytes, declare: Callable[[str], str] = lambda name: ""
) -> tuple[bytes, dict[str, str]]:
    """A preprocessed source without its unused sections, and what `declare` gives for its names.

    What is kept or declared may name more in its turn.
    """
    sections = {found.start(): found for found in _SECTION.finditer(source)}
    left_out = {at: set(_WORD.findall(found[1])) for at, found in sections.items()}
    declared: dict[str, str] = {}
    named: set[bytes] = set()
    added = [_SECTION.sub(b" ", source)]
    while new := set(_WORD.findall(b" ".join(added))) - named:
        named |= new
        added = []
        for name in map(bytes.decode, new):
            if code := declare(name):
                declared[name] = code
                added.append(code.encode())
        for at in [at for at, names in left_out.items() if names & new]:
            added.append(sections[at][2])
            del left_out[at]

    def resolved(found: re.Match[bytes]) -> bytes:
        body = blank_code(found[2]) if found.start() in left_out else found[2]
        return b"\n" * found[1].count(b"\n") + body

    return _SECTION.sub(resolved, source), declared
