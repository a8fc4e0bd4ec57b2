"""The form of a vector function's loop: its counter, its branches, and whether it is straight."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from hcclsim._cpp.compiler.register_calls import forms_of_callee
from hcclsim._cpp.compiler.syntax import is_constexpr_if, names, part, text, within
from hcclsim._device.isa.register.parameters import Variable

_PURE_CALL = re.compile(
    r"\w+_cast\b|u?int\d+_t|(\w+(::|\.|->))*"
    r"(Get\w*(Num|Idx|Dim|Id|Size)|\w*Ceil\w*|AlignUp|m(in|ax)|(asc_)?get_\w*block\w+)$"
)
_BOUNDS = (
    re.compile(r"(?P<name>[A-Za-z_]\w*) ?(?P<sign><=|!=|<(?!<))(?P<end>.+)"),
    re.compile(r"(?P<end>.*[^->])(?P<sign>>=|!=|>) ?(?P<name>[A-Za-z_]\w*)"),
)
# These bind more loosely than a comparison.
_LOOSER = ("conditional_expression", "comma_expression")
_BLOCKS = ("compound_statement", "else_clause")
# Their operands are constants, and may be types.
_COMPILE_TIME = (
    "sizeof_expression",
    "type_descriptor",
    "template_argument_list",
    "condition_clause",
)
_WIDE_TYPES = re.compile(r"auto|int|u?int(32|64)_t|vector_\w+|addr_reg|iter_reg")


def _has_impure_call(node: Node) -> bool:
    calls = within(node, "call_expression")
    return any(not _PURE_CALL.match(text(part(call, "function"))) for call in calls)


def _changed_names(node: Node | None) -> set[str]:
    changes = within(node, "assignment_expression", "update_expression", "init_declarator")
    return names(*(each.named_children[0] for each in changes))


class Counter(NamedTuple):
    name: str
    end: str
    step: str


def counter_of(loop: Node) -> Counter | None:
    """The counter of a `for` that counts up.

    It is matched as text, since `i < n >> 1` parses as a template.
    """
    test, update = part(loop, "condition"), text(part(loop, "update")).replace(" ", "")
    while test and test.type == "parenthesized_expression":
        test = test.named_children[0]
    if text(part(test, "operator")) in ("&&", "||") or (test and test.type in _LOOSER):
        return None
    for pattern in _BOUNDS:
        if found := pattern.fullmatch(text(test)):
            name = found["name"]
            ways = rf"\+\+{name}|{name}\+\+|{name}(?:\+=|={name}\+)((?:[^,()]|\([^()]*\))+)"
            if step := re.search(rf"(?:^|,)(?:{ways})(?:,|$)", update):
                end = f"({found['end']})" + (" + 1" if found["sign"] in ("<=", ">=") else "")
                return Counter(name, end, step[1] or "1")
    return None


def branches(loop: Node) -> Iterator[tuple[Node, str, bool]]:
    """Each branch, with what it depends on and whether that certainly varies."""
    body, kinds = part(loop, "body"), ("if_statement", "conditional_expression", "switch_statement")
    varying = _changed_names(loop)
    for branch in within(body, *kinds, "while_statement"):
        used = names(part(branch, "condition"))
        if used and not is_constexpr_if(branch):
            yield branch, f"the value {min(used & varying or used)}", bool(used & varying)


def terms(loop: Node) -> list[str]:
    """The operands of the sums and products. A float among them may round, which is not linear."""
    body, leaves = part(loop, "body"), ("identifier", "number_literal", "qualified_identifier")
    initialisers = (part(each, "value") for each in within(body, "init_declarator"))
    values = [each for each in initialisers if each and not _has_impure_call(each)]
    found = {
        text(leaf)
        for node in (*_outermost(body, ("binary_expression",)), *values)
        for leaf in _outermost(node, leaves)
    }
    own = [
        each
        for at in within(body, "declaration")
        for each in at.children_by_field_name("declarator")
    ]
    return sorted(found - names(*(part(each, "declarator") or each for each in own)))


def _outermost(node: Node | None, kinds: tuple[str, ...]) -> Iterator[Node]:
    if node and node.type in kinds:
        yield node
    elif node and node.type not in _COMPILE_TIME:
        for child in node.named_children:
            yield from _outermost(child, kinds)


class _NotLinear(Exception):
    pass


def is_straight(loop: Node, counter: Counter) -> bool:
    """Whether its iterations differ only in their addresses; see reg/_straight.py."""
    body = part(loop, "body")
    varying = {counter.name}
    for call in within(body, "call_expression"):
        varying |= names(*_changed_arguments(call))
    changes_more = "," in text(part(loop, "update"))
    if counter.step != "1" or changes_more or varying & set(re.findall(r"\w+", counter.end)):
        return False
    try:
        _read_statement(body, varying)
    except _NotLinear:
        return False
    return True


def _is_instruction(call: Node | None) -> bool:
    return bool(forms_of_callee(part(call, "function")))


def _changed_arguments(call: Node) -> Iterator[Node]:
    """The pointers and counts that some overload of the callee changes in place."""
    given = part(call, "arguments")
    for form in forms_of_callee(part(call, "function")):
        pairs = zip(form.parameters, given.named_children if given else (), strict=False)
        changed = (node for parameter, node in pairs if isinstance(parameter.kind, Variable))
        # A sum is no variable, so it is the argument of another overload.
        yield from (node for node in changed if node.type != "binary_expression")


def _read_statement(statement: Node | None, varying: set[str]) -> None:
    """Add the variables that depend on the counter to `varying`, or raise _NotLinear."""
    if statement and (statement.type in _BLOCKS or is_constexpr_if(statement)):
        for each in statement.named_children:
            if each.type != "condition_clause":
                _read_statement(each, varying)
        return
    if statement and statement.type == "declaration":
        for each in within(statement, "init_declarator"):
            if _varies(part(each, "value"), varying):
                is_pointer = text(each).startswith("*")
                if not (is_pointer or _WIDE_TYPES.fullmatch(text(part(statement, "type")))):
                    raise _NotLinear
                varying |= names(part(each, "declarator"))
        return
    if not (statement and statement.type == "expression_statement" and statement.named_children):
        raise _NotLinear
    call: Node | None = statement.named_children[0]
    if call and call.type == "assignment_expression" and text(part(call, "operator")) == "=":
        is_plain = text(part(call, "left")).isidentifier()
        call = part(call, "right") if is_plain else None
    if not _is_instruction(call):
        raise _NotLinear
    _varies(call, varying)


def _varies(node: Node | None, varying: set[str]) -> bool:
    """Whether the value depends on the loop counter. Only a linear dependence is allowed."""
    match node.type if node else "":
        case "identifier":
            return text(node) in varying
        case "number_literal" | "true" | "false" | "sizeof_expression" | "qualified_identifier":
            return False
        case "parenthesized_expression" if node:
            return _varies(node.named_children[0], varying)
        case "cast_expression" | "unary_expression" if node:
            varies, kind = _varies(node.named_children[-1], varying), text(part(node, "type"))
            if not varies or kind.endswith(("*", "&")) or _WIDE_TYPES.fullmatch(kind):
                return varies
        case "binary_expression":
            left, right = (_varies(part(node, side), varying) for side in ("left", "right"))
            operator = text(part(node, "operator"))
            is_linear = operator in ("+", "-") or (operator == "*" and not (left and right))
            if is_linear or not (left or right):
                return left or right
        case "call_expression" if _is_instruction(node):
            given = part(node, "arguments")
            for argument in given.named_children if given else ():
                _varies(argument, varying)
            return False
    raise _NotLinear
