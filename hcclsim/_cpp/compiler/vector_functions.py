"""The edits that tell the model where vector functions and their loops begin and end."""

import re
from collections.abc import Iterator
from typing import Any

from tree_sitter import Node

from hcclsim._cpp.compiler import syntax, vector_loops
from hcclsim._cpp.compiler.preprocessed import Edit, Preprocessed
from hcclsim._cpp.compiler.syntax import part, text
from hcclsim._cpp.runtime.function_inputs import guard_inputs

_SCOPE = re.compile(rb"\bhcclsim_scope\.entry\s*\)\s*(?=\{)")


def vector_function_edits(
    source: Preprocessed, function: Node, name: str, branches: list[Any]
) -> Iterator[Edit]:
    """Each branch in a loop is added to `branches`."""
    body = part(function, "body")
    assert body
    if text(part(function, "type")) == "void":
        # Others need no guard, since they can only be called from a void vector function.
        given = ", ".join([f'"{name}"', *guard_inputs(function)])
        guard = f"::hcclsim::VectorFunction hcclsim_function({given});"
        yield _insert(body.start_byte + 1, f"{guard} if (!hcclsim_function.entry) return;")
    yield from _loop_edits(source, body, branches)


def vector_scope_edits(source: Preprocessed, root: Node, branches: list[Any]) -> Iterator[Edit]:
    """A `__VEC_SCOPE__ { }` block is a vector function without a name."""
    for mark in _SCOPE.finditer(source.own):
        brace = root.descendant_for_byte_range(mark.end(), mark.end() + 1)
        if brace and brace.parent:
            yield from _loop_edits(source, brace.parent, branches)


def _loop_edits(source: Preprocessed, body: Node, branches: list[Any]) -> Iterator[Edit]:
    for loop in syntax.within(body, "for_statement"):
        if not (test := part(loop, "condition")):
            continue
        counter, name = vector_loops.counter_of(loop), f"hcclsim_loop{loop.start_byte}"
        is_straight = counter and vector_loops.is_straight(loop, counter)
        types = ", ".join(f"decltype({term})" for term in vector_loops.terms(loop))
        can_batch = f"::hcclsim::are_whole<{types}>" if is_straight else "false"
        iteration = ", ".join([*counter, can_batch]) if counter else ""
        yield _insert(loop.start_byte, f"for (::hcclsim::Loop {name}; {name}.once();) ")
        yield _insert(test.start_byte, "(")
        yield _insert(test.end_byte, f") && {name}.next_iteration({iteration})")
        for branch, *cause in vector_loops.branches(loop):
            line = source.place(branch.start_byte)[1]
            branches.append([*source.place(test.end_byte), line, *cause])


def _insert(at: int, code: str) -> Edit:
    return at, at, code.encode()
