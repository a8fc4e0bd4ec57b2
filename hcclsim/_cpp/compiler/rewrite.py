"""Makes a preprocessed Ascend C source plain C++, and notes what it says of its kernel.

The qualifiers are read and blanked out, and the user's part of the source is parsed with
tree-sitter. Each neighbouring module then finds its edits in that tree. No edit adds or removes a
line, so the compiler's errors and debug information name the user's own lines.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tree_sitter import Node

from hcclsim._cpp.compiler import syntax
from hcclsim._cpp.compiler.dialect import with_plain_qualifiers
from hcclsim._cpp.compiler.edits import Edit, apply, insertion
from hcclsim._cpp.compiler.host_code import without_host_code
from hcclsim._cpp.compiler.kernel_type import declared_type
from hcclsim._cpp.compiler.pointer_edits import pointer_edits
from hcclsim._cpp.compiler.preprocessed import Preprocessed, blank
from hcclsim._cpp.compiler.qualifiers import Qualifier, find_qualifiers
from hcclsim._cpp.compiler.syntax import part, text
from hcclsim._cpp.compiler.tiling_keys import tested_keys
from hcclsim._cpp.compiler.tiling_structs import tiling_struct_edits
from hcclsim._cpp.compiler.unmodelled_calls import unmodelled_calls
from hcclsim._cpp.compiler.vector_functions import vector_function_edits
from hcclsim._cpp.generate import declarations

_OF_FUNCTIONS = "global", "cube", "vector", "mix", "simd_vf", "simd_callee", "simt_vf"


@dataclass
class SourceFacts:
    """What a source says of one of its kernels."""

    kernels: list[str] = field(default_factory=list)  # the names of all that it has
    parameters: list[str] = field(default_factory=list)
    kernel_type: str | None = None
    cube_only: bool = False
    names_its_tiling: bool = False  # It reads its tiling with GET_TILING_DATA or the like.
    tiling_keys: list[int | None] = field(default_factory=list)  # None is a key that is no number.
    unmodelled_calls: list[tuple[str, str, int]] = field(default_factory=list)  # name, file, line
    loops: list[tuple[str, int, int]] = field(default_factory=list)  # file, first and last line
    # Each has its file, its loop's line, and the fields of a Branch.
    branches: list[Any] = field(default_factory=list)


def rewrite(source: Preprocessed, instance: str, needs_type: bool) -> tuple[bytes, SourceFacts]:
    """`instance` is the kernel's name, with any template arguments.

    `needs_type` is false if the caller has chosen the kernel's type.
    """
    source = without_host_code(with_plain_qualifiers(source))
    qualifiers = find_qualifiers(source.text)
    edits = [Edit(q.start, q.end, blank(source.text[q.start : q.end])) for q in qualifiers]
    root = syntax.parse(apply(source.own, edits))
    functions = syntax.find(root, "function_definition")
    owners = {
        each: function
        for each in qualifiers
        if each.kind in _OF_FUNCTIONS and (function := _owner(source.own, each, functions))
    }

    def functions_with(*kinds: str) -> dict[Node, str]:
        return {each: _name(each) for qualifier, each in owners.items() if qualifier.kind in kinds}

    kernels = functions_with("global")
    facts = SourceFacts(
        kernels=list(kernels.values()),
        cube_only=_is_cube_only(source.own, qualifiers),
        names_its_tiling=bool(re.search(rb"hcclsim::(copy_tiling|tiling_in_gm)", source.own)),
        tiling_keys=tested_keys(source.own),
        loops=list(_loops(source, root)),
    )
    if kernel := {name: each for each, name in kernels.items()}.get(bare_name(instance)):
        facts.parameters = _parameter_names(kernel)
        if needs_type:
            its_own = [qualifier for qualifier, owner in owners.items() if owner == kernel]
            macros = _type_macros(qualifiers, kernel, list(kernels))
            facts.kernel_type = declared_type(instance, source.own, its_own, macros)

    vector_functions = functions_with("simd_vf", "simd_callee")
    edits += tiling_struct_edits(source.own, functions)
    edits += vector_function_edits(source, root, vector_functions, facts.branches)
    edits += pointer_edits(source, root, qualifiers)
    calls = unmodelled_calls(source, root, functions_with("simt_vf"), declarations.written_names())
    facts.unmodelled_calls = [(name, *source.place(edit.start)) for name, edit in calls]
    replaced = [edit for _, edit in calls]
    edits = [edit for edit in edits if not edit.overlaps(replaced)] + replaced
    return apply(source.text, [*edits, *_throwing_destructors(root)]), facts


def bare_name(name: str) -> str:
    """A function's name without its scopes and template arguments."""
    return name.partition("<")[0].rpartition("::")[2].strip()


def _owner(own: bytes, qualifier: Qualifier, functions: list[Node]) -> Node | None:
    """The definition that a qualifier belongs to; None if it belongs to a declaration."""
    for function in functions:
        if (body := part(function, "body")) and body.start_byte >= qualifier.end:
            return None if re.search(b"[;}]", own[qualifier.end : body.start_byte]) else function
    return None


def _declarator(function: Node) -> Node | None:
    return next(syntax.within(function, "function_declarator"), None)


def _name(function: Node) -> str:
    return bare_name(text(part(_declarator(function), "declarator")))


def _parameter_names(function: Node) -> list[str]:
    kinds = "parameter_declaration", "optional_parameter_declaration"
    parameters = syntax.within(_declarator(function), *kinds)
    return [text(part(each, "declarator")).lstrip("*& ").split(" ")[-1] for each in parameters]


def _is_cube_only(own: bytes, qualifiers: list[Qualifier]) -> bool:
    """It is if the source says so, or if it has a MatmulImpl and no REGIST_MATMUL_OBJ."""
    is_declared = any(each.kind == "cube_only" for each in qualifiers)
    return is_declared or (b"MatmulImpl" in own and b"register_matmul(" not in own)


def _type_macros(qualifiers: list[Qualifier], kernel: Node, kernels: list[Node]) -> list[Qualifier]:
    """The KERNEL_TASK_TYPE macros outside all kernels, and then those in this one, which win."""

    def is_in(macro: Qualifier, function: Node) -> bool:
        return function.start_byte < macro.start < function.end_byte

    macros = [each for each in qualifiers if each.kind.endswith("kernel_type")]
    shared = [macro for macro in macros if not any(is_in(macro, each) for each in kernels)]
    return shared + [macro for macro in macros if is_in(macro, kernel)]


def _throwing_destructors(root: Node) -> Iterator[Edit]:
    """Let destructors throw, so that a failed launch can unwind from a call inside one."""
    for name in syntax.find(root, "destructor_name"):
        owner = name.parent
        while owner and owner.type == "qualified_identifier":
            owner = owner.parent
        if owner and owner.type == "function_declarator" and "noexcept" not in text(owner):
            parameters = part(owner, "parameters")
            assert parameters
            yield insertion(parameters.end_byte, " noexcept(false)")


def _loops(source: Preprocessed, root: Node) -> Iterator[tuple[str, int, int]]:
    for first, last in syntax.loop_extents(root):
        file, first_line = source.place(first)
        yield file, first_line, source.place(last)[1]
