"""Parses a C++ kernel, and finds its nodes and the lines of its loops."""

from collections.abc import Iterator
from functools import cache

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser, Query, QueryCursor, Range

_CPP = Language(tree_sitter_cpp.language())


def parse(text: bytes) -> Node:
    """Parse a source. Most of it is blanks left by our headers, which are slow to parse."""
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    code = [Range((0, 0), (text.count(b"\n") + 1, 0), start, end)] if end else []
    return Parser(_CPP, included_ranges=code).parse(text).root_node


@cache
def _query(kinds: tuple[str, ...]) -> Query:
    return Query(_CPP, f"[{' '.join(f'({kind})' for kind in kinds)}] @found")


def find(root: Node, *kinds: str) -> list[Node]:
    """Find nodes with a query, which is fast even on a whole file."""
    found = QueryCursor(_query(kinds)).captures(root).get("found", [])
    return sorted(found, key=lambda node: node.start_byte)


def within(node: Node | None, *kinds: str) -> Iterator[Node]:
    """Find nodes by walking the tree, which is the faster way for a small one."""
    pending = [node] if node else []
    while pending:
        if (each := pending.pop()).type in kinds:
            yield each
        pending += reversed(each.named_children)


def text(node: Node | None) -> str:
    """Its code on one line."""
    return " ".join((node.text or b"").decode(errors="replace").split()) if node else ""


def part(node: Node | None, field: str) -> Node | None:
    return node.child_by_field_name(field) if node else None


def root_of(node: Node) -> Node:
    while node.parent:
        node = node.parent
    return node


def is_constexpr_if(node: Node) -> bool:
    return node.type == "if_statement" and any(each.type == "constexpr" for each in node.children)


def names(*nodes: Node | None) -> set[str]:
    return {text(each) for node in nodes for each in within(node, "identifier", "field_identifier")}


def loop_extents(root: Node) -> Iterator[tuple[int, int]]:
    """The first and last byte of each loop, be it a statement or a jump back to a label."""
    for loop in find(root, "for_statement", "for_range_loop", "while_statement", "do_statement"):
        # `do ... while (0)` only wraps a macro.
        if text(part(loop, "condition")).strip("() ") not in ("0", "false"):
            yield loop.start_byte, loop.end_byte - 1
    ends: dict[int, int] = {}
    for jump in find(root, "goto_statement"):
        function: Node | None = jump
        while function and function.type != "function_definition":
            function = function.parent
        for label in within(function, "labeled_statement"):
            is_target = text(part(label, "label")) == text(part(jump, "label"))
            if is_target and label.start_byte < jump.start_byte:
                ends[label.start_byte] = jump.end_byte - 1
    yield from ends.items()
