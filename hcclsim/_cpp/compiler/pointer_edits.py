"""The edits that raw pointers need, beyond the compiler's hooks. See accesses.h."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from hcclsim._cpp.compiler import syntax
from hcclsim._cpp.compiler.preprocessed import Edit
from hcclsim._cpp.compiler.syntax import part, text

_UB_POINTER = rb"[\w\s:]*\b__ubuf__\b(?:[\w\s:*]|<[^;()<>]*>)*\*\s*"
_C_CAST = re.compile(rb"\(%s\)\s*" % _UB_POINTER)
_NAMED_CAST = re.compile(rb"\breinterpret_cast(?=\s*<%s>)" % _UB_POINTER)
_MAY_CALL = "call_expression", "conditional_expression", "cast_expression", "binary_expression"


def pointer_edits(own: bytes, root: Node) -> Iterator[Edit]:
    yield from _ub_casts(own, root)
    yield from _structs_in_calls(root)


def _ub_casts(own: bytes, root: Node) -> Iterator[Edit]:
    """What is cast to a pointer into UB may be a plain number."""
    for cast in syntax.find(root, "cast_expression"):
        if found := _C_CAST.match(own, cast.start_byte):
            yield found.end(), found.end(), b"(::hcclsim::UbAddress)"
    for found in _NAMED_CAST.finditer(own):
        yield found.start(), found.end(), b"::hcclsim::ub_cast"


def _structs_in_calls(root: Node) -> Iterator[Edit]:
    """Mark the arguments and results that may be structs in device memory."""
    references = {
        text(each.named_children[0])
        for each in syntax.find(root, "reference_declarator")
        if each.named_children
    }
    by_reference = _reference_parameters(root)
    for arguments in syntax.find(root, "argument_list"):
        callee = _last_name(part(arguments.parent, "function"))
        if callee.startswith("__") or arguments.has_error or _may_declare(arguments):
            continue
        for at, each in enumerate(arguments.named_children):
            if _is_indirect(each, references) and not by_reference.get((callee, at)):
                yield from _marked(each, b"Argument")
    for assignment in syntax.find(root, "assignment_expression"):
        value = part(assignment, "right")
        is_result = value and value.type in _MAY_CALL
        is_plain = text(part(assignment, "operator")) == "=" and not assignment.has_error
        if value and is_result and is_plain and _is_indirect(part(assignment, "left"), references):
            yield from _marked(value, b"Result")


def _may_declare(arguments: Node) -> bool:
    """`T (*rows)[8]` and `T (*function)(int)` parse as calls."""
    after = arguments.parent.next_sibling if arguments.parent else None
    return bool(re.fullmatch(r"\( ?\* ?\w+ ?\)", text(arguments))) and text(after)[:1] in ("[", "(")


def _marked(node: Node, mark: bytes) -> Iterator[Edit]:
    yield node.start_byte, node.start_byte, b"(::hcclsim::%s(), " % mark
    yield node.end_byte, node.end_byte, b")"


def _is_indirect(node: Node | None, references: set[str]) -> bool:
    """Whether it names an object by way of a pointer or a reference."""
    match node.type if node else "":
        case "identifier":
            return text(node) in references
        case "subscript_expression":
            return True
        case "pointer_expression":
            return text(part(node, "operator")) == "*"
        case "field_expression":
            is_arrow = text(part(node, "operator")) == "->"
            return is_arrow or _is_indirect(part(node, "argument"), references)
        case "parenthesized_expression" if node and node.named_children:
            return _is_indirect(node.named_children[0], references)
    return False


def _reference_parameters(root: Node) -> dict[tuple[str, int], bool]:
    """For a name and a position, whether every function of that name takes a reference there."""
    found: dict[tuple[str, int], bool] = {}
    for function in syntax.find(root, "function_declarator"):
        name, parameters = _last_name(part(function, "declarator")), part(function, "parameters")
        for at, each in enumerate(parameters.named_children if parameters else ()):
            found[name, at] = found.get((name, at), True) and "&" in text(each)
    return found


def _last_name(node: Node | None) -> str:
    while inner := part(node, "field") or part(node, "name"):
        node = inner
    return text(node)
