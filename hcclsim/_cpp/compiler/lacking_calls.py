"""Lets a source compile although it has unsupported calls in code that never runs.

Each such call is replaced, with its arguments, by one that fails if a core reaches it. The
arguments may therefore name unsupported structs and constants too.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from hcclsim._cpp.compiler import syntax
from hcclsim._cpp.compiler.preprocessed import Edit, Preprocessed, blank_code
from hcclsim._device.isa.table.lacking import LACKING, NAMESPACES, lacking_in_c

_NAME = re.compile(
    rb"(?=[:A-Za-z_])(?<![\w.>:])(?:::)?(AscendC\s*::\s*)?((?:(?:%s)::)?\w+)\s*(?=[<(])"
    % "|".join(NAMESPACES).encode()
)
_TOKEN = re.compile(rb'"(?:[^"\\\n]|\\.)*"|[()<>;{}]')
_DECLARATIONS = "function_declarator", "class_specifier", "struct_specifier", "init_declarator"


def unsupported_calls(
    source: Preprocessed, root: Node, defined: set[str]
) -> Iterator[tuple[str, Edit]]:
    """Each one's name, and the edit that replaces it. `defined` has the names in our headers."""
    absent = {name.encode() for name in LACKING if name not in defined}
    c_names = set(re.findall(rb"\basc_\w+", source.own))
    absent |= {name for name in c_names if lacking_in_c(name.decode())}
    found = [each for each in _NAME.finditer(source.own) if each[2] in absent or b":" in each[2]]
    own_names = _declared_names(root) if found else set()
    done = 0
    for name in found:
        is_vendors = name[1] or name[2].decode() not in own_names
        if is_vendors and name.start() >= done and (end := _call_end(source.own, name.end())):
            before, after = source.own[: name.start()].rstrip(), source.own[end:].lstrip()
            initialises = before.endswith(b"=") and after.startswith(b";")
            is_deduced = initialises and re.search(rb"\bauto\b[^;{}]*$", before[-200:])
            result = b"::hcclsim::Anything" if initialises and not is_deduced else b"int64_t"
            call = b'::hcclsim::lacking<%s>("%s")' % (result, name[2])
            edit = name.start(), end, call + blank_code(source.text[name.start() : end])
            yield name[2].decode(), edit
            done = end


def simt_function(source: Preprocessed, body: Node, name: str) -> tuple[str, Edit]:
    """Its body is in a language of its own, so all of it is refused."""
    what, (start, end) = f"the SIMT function {name}", body.byte_range
    refusal = f'{{ ::hcclsim::lacking<int>("{what}"); __builtin_trap(); }}'.encode()
    return what, (start, end, refusal + blank_code(source.text[start:end]))


def _declared_names(root: Node) -> set[str]:
    declared = (
        syntax.part(each, "declarator") or syntax.part(each, "name")
        for each in syntax.find(root, *_DECLARATIONS)
    )
    return {syntax.text(each).rpartition("::")[2].partition("<")[0].strip() for each in declared}


def _call_end(text: bytes, start: int) -> int | None:
    """Where the template arguments and arguments at `start` end, or None if it is not a call."""
    angles = parentheses = 0
    for token in _TOKEN.finditer(text, start):
        mark = token[0]
        if mark in b"()":
            parentheses += 1 if mark == b"(" else -1
            if parentheses <= 0 and not angles:
                return token.end() if parentheses == 0 else None
        elif not parentheses and mark in b"<>":
            angles += 1 if mark == b"<" else -1
            if not angles and not text[token.end() :].lstrip().startswith(b"("):
                return None
        elif not parentheses:
            return None
    return None
