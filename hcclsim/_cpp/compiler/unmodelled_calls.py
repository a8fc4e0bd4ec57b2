"""Lets a source compile although it has calls that we do not model in code that never runs.

Each such call is replaced, with its arguments, by one that fails if a core reaches it. The
arguments may therefore name structs and constants that we lack too.
"""

import re
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from hcclsim._cpp.compiler import syntax
from hcclsim._cpp.compiler.edits import Edit
from hcclsim._cpp.compiler.preprocessed import Preprocessed, blank_code
from hcclsim._device.isa.table.lacking import LACKING, NAMESPACES, lacking_in_c

_NAME = re.compile(
    rb"(?=[:A-Za-z_])(?<![\w.>:])(?:::)?(?P<ascend_c>AscendC\s*::\s*)?"
    rb"(?P<name>(?:(?:%s)::)?\w+)\s*(?=[<(])" % "|".join(NAMESPACES).encode()
)
_TOKEN = re.compile(rb'"(?:[^"\\\n]|\\.)*"|[()<>;{}]')
_DECLARATIONS = "function_declarator", "class_specifier", "struct_specifier", "init_declarator"


def unmodelled_calls(
    source: Preprocessed, root: Node, simt_functions: Mapping[Node, str], defined: set[str]
) -> list[tuple[str, Edit]]:
    """Each one's name, and the edit that replaces it. `defined` has the names in our headers."""
    functions = [
        _simt_function(source, body, name)
        for function, name in simt_functions.items()
        if (body := syntax.part(function, "body"))
    ]
    bodies = [edit for _, edit in functions]
    calls = _calls(source, root, defined)
    return functions + [(name, edit) for name, edit in calls if not edit.overlaps(bodies)]


def _calls(source: Preprocessed, root: Node, defined: set[str]) -> Iterator[tuple[str, Edit]]:
    absent = {name.encode() for name in LACKING if name not in defined}
    c_names = set(re.findall(rb"\basc_\w+", source.own))
    absent |= {name for name in c_names if lacking_in_c(name.decode())}
    # Nothing in the vendor's NAMESPACES is modelled.
    found = [
        each
        for each in _NAME.finditer(source.own)
        if each["name"] in absent or b":" in each["name"]
    ]
    own_names = _declared_names(root) if found else set()
    done = 0
    for each in found:
        name, start = each["name"].decode(), each.start()
        is_vendors = each["ascend_c"] or name not in own_names
        if is_vendors and start >= done and (end := _call_end(source.own, each.end())):
            call = f'::hcclsim::lacking<{_result_type(source.own, start, end)}>("{name}")'
            yield name, Edit(start, end, call.encode() + blank_code(source.text[start:end]))
            done = end


def _result_type(own: bytes, start: int, end: int) -> str:
    """A call that is a variable's whole value converts to its type. Others give a number."""
    before, after = own[:start].rstrip(), own[end:].lstrip()
    initialises = before.endswith(b"=") and after.startswith(b";")
    is_deduced = initialises and re.search(rb"\bauto\b[^;{}]*$", before[-200:])
    return "::hcclsim::Anything" if initialises and not is_deduced else "int64_t"


def _simt_function(source: Preprocessed, body: Node, name: str) -> tuple[str, Edit]:
    """Its body is in a language of its own, so all of it is refused."""
    what, (start, end) = f"the SIMT function {name}", body.byte_range
    refusal = f'{{ ::hcclsim::lacking<int>("{what}"); __builtin_trap(); }}'.encode()
    return what, Edit(start, end, refusal + blank_code(source.text[start:end]))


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
