"""Finds the words that qualifiers.h leaves in a preprocessed source, such as `__global__`."""

import re
from typing import NamedTuple

QUALIFIER = re.compile(
    rb"\b__(?:(?P<word>global|aicore|cube|vector|simd_vf|simd_callee|simt_vf|ubuf|cube_only)__\b"
    rb"|(?P<macro>mix|kernel_type|keyed_kernel_type)__\s*\((?P<arguments>(?:[^()]|\([^()]*\))*)\))"
)


class Qualifier(NamedTuple):
    kind: str  # without its underscores
    arguments: str  # without white space
    start: int
    end: int


def find_qualifiers(source: bytes) -> list[Qualifier]:
    return [_qualifier(found) for found in QUALIFIER.finditer(source)]


def _qualifier(found: re.Match[bytes]) -> Qualifier:
    kind = (found["word"] or found["macro"]).decode()
    arguments = (found["arguments"] or b"").decode(errors="replace")
    return Qualifier(kind, "".join(arguments.split()), *found.span())
