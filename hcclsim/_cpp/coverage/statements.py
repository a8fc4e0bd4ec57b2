"""The statements of a C++ source as it is written, which are what its coverage counts.

The compiler's own list would lack every function and template that nothing calls.
"""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from hcclsim._cpp.compiler import syntax
from hcclsim._cpp.compiler.preprocessed import blank
from hcclsim._cpp.compiler.syntax import part, text

_QUALIFIER = re.compile(
    rb"\b__(?:mix|schedmode|launch_bounds)__\s*\([^()]*\)|\[ *(?:host *, *)?aicore[ ,host]*\]"
    rb"|\b__(?!attribute__|VA_|FILE__|LINE__|func__|FUNCTION__|CCE_|NPU_|DAV_|asm__)\w+__\b"
    rb"|<<<[^;]*?>>>"
)
_CORE_TEST = re.compile(rb"(?<=\bif)\s+ASCEND_IS_\w+")
_WITHOUT_CODE = re.compile(
    r"(ASSERT|ASCENDC_(DEBUG_)?ASSERT|KERNEL_LOG|KERNEL_TASK_TYPE\w*|REGISTER_\w*TILING\w*"
    r"|TILING_KEY_LIST)\b|\( ?void ?\) ?\w+ ?;|;"
)
_CONSTANT = re.compile(r"\b(g_coreType|TILING_KEY_IS)\b")
_NESTING = "if", "for", "while", "do", "switch"
_WITH_BODIES = {*(f"{kind}_statement" for kind in _NESTING), "for_range_loop"}
_SIMPLE = {f"{kind}_statement" for kind in ("expression", "return", "break", "continue", "goto")}
_BLOCKS = {"compound_statement", "else_clause", "attributed_statement"}
# Control enters these without running what stands before them.
_ENTRANCES = "labeled_statement", "case_statement", "preproc_el"


class Statements:
    """A statement counts at its first line."""

    def __init__(self, source: bytes) -> None:
        plain = _QUALIFIER.sub(lambda found: blank(found[0]), source)
        plain = _CORE_TEST.sub(lambda found: b"(g_coreType)" + b"\n" * found[0].count(b"\n"), plain)
        self._root = syntax.parse(plain)
        owners = syntax.find(self._root, "function_definition", "lambda_expression")
        self._bodies = [body for each in owners if (body := part(each, "body"))]
        self.lines = {
            _line(each)
            for body in self._bodies
            for each in _statements_in(body)
            if _counts(each) and not _is_constant_function(body)
        }

    def executed(self, hits: Iterable[int]) -> set[int]:
        """The statements that have run, given the lines whose code has.

        Some have no code, such as an `if` on a constant. One has also run if a statement inside
        it has, or a later one of its block.
        """
        lines, found = set(hits), set[int]()

        def has_run(node: Node) -> bool:
            inner, is_reached, any_has_run = list(_parts(node)), False, False
            for each in reversed(inner):
                ran = has_run(each)
                any_has_run |= ran
                if is_reached and _is_statement(each) and node.type not in _WITH_BODIES:
                    found.add(_line(each))
                is_reached = (is_reached or ran) and not each.type.startswith(_ENTRANCES)
            if _is_statement(node) and (any_has_run or lines & _own_lines(node, inner)):
                found.add(_line(node))
                return True
            return any_has_run

        for body in self._bodies:
            has_run(body)
        return found & self.lines

    def marked(self, marks: set[int]) -> set[int]:
        """The lines of the statements and functions that start on these lines."""
        nodes = syntax.find(self._root, "function_definition", *_WITH_BODIES, *_SIMPLE, *_BLOCKS)
        covered = set(marks)
        for node in (each for each in nodes if _line(each) in marks):
            otherwise = part(node, "alternative")
            last = part(node, "consequence") if otherwise else node
            covered.update(range(_line(node), (last or node).end_point.row + 2))
        return covered & self.lines


def _line(node: Node) -> int:
    return node.start_point.row + 1


def _is_statement(node: Node) -> bool:
    return node.type in _SIMPLE or node.type in _WITH_BODIES or node.type == "declaration"


def _parts(node: Node) -> Iterator[Node]:
    """The statements and blocks that are directly inside a node."""
    if node.type in _WITH_BODIES:
        yield from filter(None, (part(node, n) for n in ("consequence", "body", "alternative")))
    elif not _is_statement(node):
        for each in node.named_children:
            is_group = each.type in _BLOCKS or each.type.startswith(("preproc_if", *_ENTRANCES))
            if is_group or _is_statement(each):
                yield each


def _statements_in(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        if _is_statement(each := pending.pop()):
            yield each
        pending += _parts(each)


def _own_lines(node: Node, inner: list[Node]) -> set[int]:
    """Those of a simple statement, or of the head of one that has a body."""
    last = _line(inner[0]) if inner else node.end_point.row + 1
    return set(range(_line(node), last + 1))


def _counts(node: Node) -> bool:
    if node.type == "declaration":
        is_set = any(each.type == "init_declarator" for each in node.named_children)
        return is_set and not _is_constexpr(node)
    if text(node) == "return;":
        return _is_choice(node)
    return not _WITHOUT_CODE.match(text(node))


def _is_choice(node: Node) -> bool:
    """Whether it is all of a branch that is chosen at run time.

    Elsewhere g++ may give a `return;` no code, since nothing would follow it anyway.
    """
    if node.parent and node.parent.type == "compound_statement":
        node = node.parent
        if len(list(_parts(node))) > 1:
            return False
    if not (branch := node.parent) or branch.type != "if_statement":
        return False
    return not (syntax.is_constexpr_if(branch) or _CONSTANT.search(text(part(branch, "condition"))))


def _is_constant_function(body: Node) -> bool:
    """The compiler may be all that ever runs it."""
    return bool(body.parent and _is_constexpr(body.parent))


def _is_constexpr(node: Node) -> bool:
    return any(each.text == b"constexpr" for each in node.children if each.type == "type_qualifier")
