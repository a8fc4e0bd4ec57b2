"""The edits that tell the model where vector functions and their loops begin and end."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from tree_sitter import Node

from hcclsim._cpp.compiler import syntax, vector_loops
from hcclsim._cpp.compiler.edits import Edit, insertion
from hcclsim._cpp.compiler.function_inputs import guard_inputs
from hcclsim._cpp.compiler.preprocessed import Preprocessed
from hcclsim._cpp.compiler.syntax import part, text

_SCOPE = b"hcclsim_scope"  # the variable that __VEC_SCOPE__ declares
_REGISTER_TYPE = re.compile(rb"\b(?:RegTensor|MaskReg|AddrReg)\b")
_VF_CALL = re.compile(rb"\bVF_CALL(?=\s*<\s*(?:\w*::)*(\w+)\s*[<>])")


def vector_function_edits(
    source: Preprocessed, root: Node, marked: Mapping[Node, str], branches: list[Any]
) -> Iterator[Edit]:
    """`marked` has the name of each __simd_vf__ or __simd_callee__ function.

    Each branch in a loop is added to `branches`.
    """
    for function, name in marked.items():
        yield from _guard(function, name)
    yield from _direct_calls(source.own, marked)
    bodies = [*marked, *_other_register_code(source.own, root)]
    loops = {loop: None for body in bodies for loop in syntax.within(body, "for_statement")}
    for loop in loops:
        yield from _loop_edits(source, loop, branches)


def _guard(function: Node, name: str) -> Iterator[Edit]:
    """Declare the object whose lifetime tells the model that a vector function is running.

    Only a void function needs one, since the others can only be called from such a function.
    """
    if text(part(function, "type")) == "void" and (body := part(function, "body")):
        given = ", ".join([f'"{name}"', *guard_inputs(function)])
        guard = f"::hcclsim::VectorFunction hcclsim_function({given});"
        yield insertion(body.start_byte + 1, f"{guard} if (!hcclsim_function.entry) return;")


def _direct_calls(own: bytes, marked: Mapping[Node, str]) -> Iterator[Edit]:
    """A function with a guard needs no scope around it, and without one it can have a plan."""
    for call in _VF_CALL.finditer(own):
        if call[1].decode() in marked.values():
            yield Edit(*call.span(), b"asc_vf_call")


def _other_register_code(own: bytes, root: Node) -> Iterator[Node]:
    """The __VEC_SCOPE__ blocks, and the plain functions that they and VF_CALL can run."""
    if _SCOPE in own:
        for block in syntax.find(root, "if_statement"):
            if _SCOPE.decode() in text(part(block, "condition")):
                yield block
    if _REGISTER_TYPE.search(own):
        for function in syntax.find(root, "function_definition"):
            code = function.text or b""
            if _REGISTER_TYPE.search(code) and _SCOPE not in code:
                yield function


def _loop_edits(source: Preprocessed, loop: Node, branches: list[Any]) -> Iterator[Edit]:
    if not (test := part(loop, "condition")):
        return
    counter, name = vector_loops.counter_of(loop), f"hcclsim_loop{loop.start_byte}"
    is_straight = counter and vector_loops.is_straight(loop, counter)
    types = ", ".join(f"decltype({term})" for term in vector_loops.terms(loop))
    can_batch = f"::hcclsim::are_whole<{types}>" if is_straight else "false"
    iteration = ", ".join([*counter, can_batch]) if counter else ""
    yield insertion(loop.start_byte, f"for (::hcclsim::Loop {name}; {name}.once();) ")
    yield insertion(test.start_byte, "(")
    yield insertion(test.end_byte, f") && {name}.next_iteration({iteration})")
    for branch, *cause in vector_loops.branches(loop):
        line = source.place(branch.start_byte)[1]
        branches.append([*source.place(test.end_byte), line, *cause])
