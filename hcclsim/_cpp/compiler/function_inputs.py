"""Tells whether a C++ vector function's scalar code depends on nothing but its arguments.

Such a function can be replayed from a plan; reg/_inputs.py does the same for Python.
"""

import re

from tree_sitter import Node

from hcclsim._cpp.compiler.register_calls import forms_of_callee, split_name
from hcclsim._cpp.compiler.syntax import find, part, text, within
from hcclsim._device.isa.c_rows import C_ENUMS

# Missing are all ways to reach memory, such as `*p`, `p[i]` and `a.b`, and static variables.
_PLAIN_NODE = re.compile(
    r"(compound|expression|for|if)_statement|else_clause|condition_clause|declaration|comment"
    r"|(init|pointer|abstract_pointer|abstract_reference)_declarator|argument_list"
    r"|(call|binary|unary|update|assignment|comma|conditional|parenthesized|cast|sizeof)_expression"
    r"|type_(descriptor|identifier|qualifier)|(sized|placeholder)_type_specifier|primitive_type"
    r"|auto|number_literal|true|false"
)
# Template arguments are constants, so what follows a name's < does not matter.
_NAMES = "identifier", "qualified_identifier", "template_function", "template_type"
_REGISTER_TYPES = "RegTensor", "MaskReg", "AddrReg"
_PLAIN_CALLEE = re.compile(r"(static|reinterpret)_cast|u?int\d+_t|half|asc_get_vf_len|GetVecLen")
_MEMBERS = {name for each in C_ENUMS for name in each.__members__}


def guard_inputs(function: Node) -> list[str]:
    """The signature and the arguments for the function's guard; none if more may matter."""
    declared = next(within(part(function, "declarator"), "parameter_list"), None)
    if declared is None or function.has_error or "..." in text(declared):
        return []
    parameters = [name for each in declared.named_children for name in _declared_names(each)]
    if not _is_plain(part(function, "body"), {*parameters, *_constants(function)}):
        return []
    types = ", ".join(f"decltype({name})" for name in parameters)
    return [f'::hcclsim::are_plain<{types}> ? __PRETTY_FUNCTION__ : ""', *parameters]


def _is_plain(node: Node | None, known: set[str]) -> bool:
    """A declaration adds its names to `known`, until the end of its block."""
    if node is None:
        return False
    if node.type in _NAMES:
        name = split_name(node)[-1]
        is_known = text(node) in known or name in _REGISTER_TYPES
        return is_known or bool(forms_of_callee(node) or _PLAIN_CALLEE.fullmatch(name))
    if not _PLAIN_NODE.fullmatch(node.type):
        return False
    if node.type == "declaration":
        known.update(_declared_names(node))
        if any(text(each) == "constexpr" for each in node.children):
            return True
    elif node.type.endswith("_statement"):
        known = set(known)
    return all(_is_plain(child, known) for child in node.named_children)


def _declared_names(declaration: Node) -> list[str]:
    declarators = declaration.children_by_field_name("declarator")
    firsts = (next(within(each, "identifier", "field_identifier"), None) for each in declarators)
    return [text(each) for each in firsts if each]


def _constants(function: Node) -> set[str]:
    """The outer names that are constants wherever the source declares them."""
    constants, others, root = set(_MEMBERS), set[str](), function
    while root.parent:
        root = root.parent
        if root.type == "template_declaration" and (parameters := part(root, "parameters")):
            constants.update(text(each) for each in within(parameters, "identifier"))
    constants.update(text(part(each, "name")) for each in find(root, "enumerator"))
    for each in find(root, "declaration", "field_declaration"):
        if each.parent and not each.parent.type.endswith("_statement"):
            words = {text(child) for child in each.children}
            is_fixed = "constexpr" in words or ("const" in words and each.type == "declaration")
            is_value = not any(within(each, "pointer_declarator", "reference_declarator"))
            is_variable = is_value and not any(within(each, "function_declarator"))
            (constants if is_fixed and is_variable else others).update(_declared_names(each))
    return constants - others
