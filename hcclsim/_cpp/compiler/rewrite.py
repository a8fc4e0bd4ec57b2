"""Reads the qualifiers of a preprocessed source, and makes it plain C++ on the same lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tree_sitter import Node

from hcclsim._cpp.compiler import syntax
from hcclsim._cpp.compiler.dialect import with_plain_qualifiers
from hcclsim._cpp.compiler.host_code import without_host_code
from hcclsim._cpp.compiler.kernel_type import Mark, declared_type
from hcclsim._cpp.compiler.lacking_calls import simt_function, unsupported_calls
from hcclsim._cpp.compiler.pointer_edits import pointer_edits
from hcclsim._cpp.compiler.preprocessed import Edit, Preprocessed, blank
from hcclsim._cpp.compiler.syntax import part, text
from hcclsim._cpp.compiler.tiling_keys import tested_keys
from hcclsim._cpp.compiler.vector_functions import vector_function_edits
from hcclsim._cpp.generate import declarations
from hcclsim._data.usage import UsageError

_QUALIFIER = re.compile(
    rb"\b__(?:(global|aicore|cube|vector|simd_vf|simd_callee|simt_vf|ubuf|cube_only)__\b"
    rb"|(mix|kernel_type|keyed_kernel_type)__\s*\(((?:[^()]|\([^()]*\))*)\))"
)
_REGISTRATION = re.compile(rb'__tiling__\(([^,]*),\s*"([^"]*)"\s*,([^;()]*)\)')


@dataclass
class SourceFacts:
    """What a source says of one of its kernels."""

    kernels: list[str] = field(default_factory=list)
    parameters: list[str] = field(default_factory=list)
    kernel_type: str | None = None
    cube_only: bool = False
    names_its_tiling: bool = False  # It reads its tiling with GET_TILING_DATA or the like.
    tiling_keys: list[int | None] = field(default_factory=list)  # None is a key that is no number.
    refused: list[Any] = field(default_factory=list)  # Each has a call's name, file and line.
    loops: list[Any] = field(default_factory=list)  # Each has its file, first line and last line.
    # Each has its file, its loop's line, and the fields of a Branch.
    branches: list[Any] = field(default_factory=list)


def rewrite(source: Preprocessed, instance: str, needs_type: bool) -> tuple[bytes, SourceFacts]:
    """`instance` is the kernel's name, with any template arguments.

    Unless it `needs_type`, the caller has chosen the kernel's type.
    """
    source = without_host_code(with_plain_qualifiers(source), _QUALIFIER)
    marks = list(_QUALIFIER.finditer(source.text))
    edits: list[Edit] = [(mark.start(), mark.end(), blank(mark[0])) for mark in marks]
    marks = [mark for mark in marks if mark[1] != b"aicore"]
    root = syntax.parse(_applied(source.own, edits))
    functions, facts = syntax.find(root, "function_definition"), SourceFacts()
    kernel, kernels, simt, vector_functions = None, [], [], {}
    for mark in marks:
        function = _qualified(source.own, mark, functions) if mark[1] != b"ubuf" else None
        if mark[1] == b"ubuf":
            edits += _ub_array(source, root, mark)
        elif mark[1] == b"global" and function:
            kernels.append(function)
            kernel = function if _name(function) == bare_name(instance) else kernel
        elif mark[1] in (b"simd_vf", b"simd_callee") and function:
            vector_functions[function] = _name(function)
        elif mark[1] == b"simt_vf" and (body := part(function, "body")) and function:
            simt.append(simt_function(source, body, _name(function)))
    facts.kernels = list(map(_name, kernels))
    if kernel:
        declared = syntax.within(
            _declarator(kernel), "parameter_declaration", "optional_parameter_declaration"
        )
        facts.parameters = [
            text(part(each, "declarator")).lstrip("*& ").split(" ")[-1] for each in declared
        ]
    if kernel and needs_type:
        qualifiers = [m for m in marks if _qualified(source.own, m, functions) == kernel]
        macros = _type_macros(marks, kernel, kernels)
        facts.kernel_type = declared_type(instance, source.own, qualifiers, macros)
    registers, is_direct = b"register_matmul(" in source.own, b"MatmulImpl" in source.own
    facts.cube_only = any(m[1] == b"cube_only" for m in marks) or (is_direct and not registers)
    facts.names_its_tiling = bool(re.search(rb"hcclsim::(copy_tiling|tiling_in_gm)", source.own))
    facts.tiling_keys = tested_keys(source.own)
    facts.loops = list(_loops(source, root))
    edits += _tilings(source.own, functions)
    edits += vector_function_edits(source, root, vector_functions, facts.branches)
    edits += pointer_edits(source.own, root)
    calls = list(unsupported_calls(source, root, declarations.written_names()))
    calls = simt + [call for call in calls if not _overlaps(call[1], [edit for _, edit in simt])]
    facts.refused = [(name, *source.place(edit[0])) for name, edit in calls]
    refused = [edit for _, edit in calls]
    edits = [edit for edit in edits if not _overlaps(edit, refused)] + refused
    return _applied(source.text, [*edits, *_throwing_destructors(root)]), facts


def _overlaps(edit: Edit, others: list[Edit]) -> bool:
    return any(start < edit[1] and edit[0] < end for start, end, _ in others)


def _applied(source: bytes, edits: list[Edit]) -> bytes:
    pieces, done = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [source[done:start], replacement]
        done = max(end, done)
    return b"".join([*pieces, source[done:]])


def _insert(at: int, code: str) -> Edit:
    return at, at, code.encode()


def _qualified(own: bytes, mark: re.Match[bytes], functions: list[Node]) -> Node | None:
    """The definition that a qualifier belongs to; None if it belongs to a declaration."""
    for function in functions:
        if (body := part(function, "body")) and body.start_byte >= mark.end():
            return None if re.search(b"[;}]", own[mark.end() : body.start_byte]) else function
    return None


def _declarator(function: Node) -> Node | None:
    return next(syntax.within(function, "function_declarator"), None)


def _name(function: Node) -> str:
    return bare_name(text(part(_declarator(function), "declarator")))


def bare_name(name: str) -> str:
    return name.partition("<")[0].rpartition("::")[2].strip()


def _type_macros(marks: list[Mark], kernel: Node, kernels: list[Node]) -> list[Mark]:
    """A macro counts on any line that is not in another kernel, and above all in this one."""

    def is_in(mark: Mark, function: Node) -> bool:
        return function.start_byte < mark.start() < function.end_byte

    macros = [mark for mark in marks if (mark[2] or b"").endswith(b"kernel_type")]
    shared = [mark for mark in macros if not any(is_in(mark, each) for each in kernels)]
    return shared + [mark for mark in macros if is_in(mark, kernel)]


def _tilings(own: bytes, functions: list[Node]) -> Iterator[Edit]:
    """A function's own registrations take priority, and one for its key beats the default."""
    registrations = list(_REGISTRATION.finditer(own))
    yield from ((each.start(), each.end(), blank(each[0])) for each in registrations)
    for use in re.finditer(rb"\bregistered_tiling\b", own):
        around = (f.byte_range for f in functions if f.start_byte < use.start() < f.end_byte)
        scope = range(*next(around, (0, 0)))
        near = [each for each in registrations if each.start() in scope] or registrations
        chosen = b"void"
        for each in sorted(near, key=lambda each: bool(each[2])):
            holds = each[2].replace(b"TILING_KEY_VAR", each[1]) or b"true"
            chosen = b"std::conditional_t<(%s), %s, %s>" % (holds, each[3], chosen)
        if near:
            yield use.start(), use.end(), b" ".join(chosen.split())


def _ub_array(source: Preprocessed, root: Node, mark: re.Match[bytes]) -> Iterator[Edit]:
    """`__ubuf__ T name[N];` lies in UB, not on the stack."""
    node = root.descendant_for_byte_range(mark.end() + 1, mark.end() + 1)
    while node and node.type != "declaration":
        node = node.parent if node.type != "parameter_declaration" else None
    for declarator in node.children_by_field_name("declarator") if node else ():
        if node and declarator.type == "array_declarator" and text(declarator)[0] != "(":
            name = next(syntax.within(declarator, "identifier"))
            if node.parent and node.parent.type in ("translation_unit", "declaration_list"):
                file, line = source.place(name.start_byte)
                raise UsageError(
                    f"{file}:{line}: hcclsim models __ubuf__ arrays only inside functions; "
                    f"declare {text(name)} in the kernel"
                )
            for word in syntax.within(node, "storage_class_specifier"):
                # Each core has its own copy.
                yield word.start_byte, word.end_byte, b""
            yield _insert(name.start_byte, "(&")
            yield _insert(name.end_byte, ")")
            array = f"std::remove_reference_t<decltype({text(name)})>"
            yield _insert(
                declarator.end_byte, f" = ::hcclsim::ub_array<{array}>({name.start_byte})"
            )


def _throwing_destructors(root: Node) -> Iterator[Edit]:
    """Let destructors throw, so that a failed launch can unwind from a call inside one."""
    for name in syntax.find(root, "destructor_name"):
        owner = name.parent
        while owner and owner.type == "qualified_identifier":
            owner = owner.parent
        if owner and owner.type == "function_declarator" and "noexcept" not in text(owner):
            parameters = part(owner, "parameters")
            assert parameters
            yield _insert(parameters.end_byte, " noexcept(false)")


def _loops(source: Preprocessed, root: Node) -> Iterator[tuple[str, int, int]]:
    for first, last in syntax.loop_extents(root):
        yield *source.place(first), source.place(last)[1]
