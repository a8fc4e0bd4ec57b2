"""The edits that raw pointers need, beyond the compiler's hooks. See accesses.h."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from hcclsim._cpp.compiler import syntax
from hcclsim._cpp.compiler.edits import Edit, insertion
from hcclsim._cpp.compiler.preprocessed import Preprocessed
from hcclsim._cpp.compiler.qualifiers import Qualifier
from hcclsim._cpp.compiler.syntax import part, text
from hcclsim._data.usage import UsageError

_UB_POINTER = rb"[\w\s:]*\b__ubuf__\b(?:[\w\s:*]|<[^;()<>]*>)*\*\s*"
_C_CAST = re.compile(rb"\(%s\)\s*" % _UB_POINTER)
_NAMED_CAST = re.compile(rb"\breinterpret_cast(?=\s*<%s>)" % _UB_POINTER)
_MAY_CALL = "call_expression", "conditional_expression", "cast_expression", "binary_expression"


def pointer_edits(source: Preprocessed, root: Node, qualifiers: list[Qualifier]) -> Iterator[Edit]:
    for each in qualifiers:
        if each.kind == "ubuf" and (declaration := _declaration_at(root, each.end + 1)):
            yield from _ub_arrays(source, declaration)
    yield from _ub_casts(source.own, root)
    yield from _structs_in_calls(root)


def _declaration_at(root: Node, offset: int) -> Node | None:
    """That of a variable. A parameter's does not count."""
    node = root.descendant_for_byte_range(offset, offset)
    while node and node.type not in ("declaration", "parameter_declaration"):
        node = node.parent
    return node if node and node.type == "declaration" else None


def _ub_arrays(source: Preprocessed, declaration: Node) -> Iterator[Edit]:
    """`__ubuf__ T name[N];` lies in UB, not on the stack, so it becomes a reference."""
    for declarator in declaration.children_by_field_name("declarator"):
        if declarator.type != "array_declarator" or text(declarator).startswith("("):
            continue
        name, scope = next(syntax.within(declarator, "identifier")), declaration.parent
        if scope and scope.type in ("translation_unit", "declaration_list"):
            file, line = source.place(name.start_byte)
            raise UsageError(
                f"{file}:{line}: hcclsim models __ubuf__ arrays only inside functions; "
                f"declare {text(name)} in the kernel"
            )
        # Each core has its own copy, so the reference must not be static.
        for word in syntax.within(declaration, "storage_class_specifier"):
            yield Edit(word.start_byte, word.end_byte, b"")
        yield insertion(name.start_byte, "(&")
        yield insertion(name.end_byte, ")")
        array = f"std::remove_reference_t<decltype({text(name)})>"
        yield insertion(declarator.end_byte, f" = ::hcclsim::ub_array<{array}>({name.start_byte})")


def _ub_casts(own: bytes, root: Node) -> Iterator[Edit]:
    """What is cast to a pointer into UB may be a plain number."""
    for cast in syntax.find(root, "cast_expression"):
        if found := _C_CAST.match(own, cast.start_byte):
            yield insertion(found.end(), "(::hcclsim::UbAddress)")
    for found in _NAMED_CAST.finditer(own):
        yield Edit(*found.span(), b"::hcclsim::ub_cast")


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
                yield from _marked(each, "Argument")
    for assignment in syntax.find(root, "assignment_expression"):
        value = part(assignment, "right")
        is_result = value and value.type in _MAY_CALL
        is_plain = text(part(assignment, "operator")) == "=" and not assignment.has_error
        if value and is_result and is_plain and _is_indirect(part(assignment, "left"), references):
            yield from _marked(value, "Result")


def _may_declare(arguments: Node) -> bool:
    """`T (*rows)[8]` and `T (*function)(int)` parse as calls."""
    after = arguments.parent.next_sibling if arguments.parent else None
    return bool(re.fullmatch(r"\( ?\* ?\w+ ?\)", text(arguments))) and text(after)[:1] in ("[", "(")


def _marked(node: Node, mark: str) -> Iterator[Edit]:
    yield insertion(node.start_byte, f"(::hcclsim::{mark}(), ")
    yield insertion(node.end_byte, ")")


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
