"""Finds the tiling keys that a preprocessed kernel has branches for."""

import re

# TILING_KEY_IS, expanded. The group is absent if the key is more than one word.
_KEY_TEST = re.compile(rb"\(\d+UL == \((?:[\s(]*([\w:]+)\s*\)[\s)]*\))?")
_LITERAL = re.compile(r"\(*\s*(?:0[xX]([\da-fA-F]+)|(0|[1-9]\d*))[uUlL]*\s*\)*")


def integer_literal(expression: str) -> int | None:
    found = _LITERAL.fullmatch(expression.strip())
    if not found:
        return None
    return int(found[1], 16) if found[1] else int(found[2])


def tested_keys(source: bytes) -> list[int | None]:
    """None stands for a key that is neither a number nor a constant with one."""
    words = dict.fromkeys(each.decode() for each in _KEY_TEST.findall(source))
    return [
        integer_literal(word) if not word or word[0].isdigit() else _constant(source, word)
        for word in words
    ]


def _constant(source: bytes, word: str) -> int | None:
    name = word.rpartition(":")[2].encode()
    values = set(re.findall(rb"\b%s\s*=(?!=)([^,;}]*)" % name, source))
    is_constant = re.search(rb"\b(constexpr|const|enum)\b[^;()]*\b%s\s*=" % name, source)
    if len(values) != 1 or not is_constant:
        return None
    return integer_literal(values.pop().decode(errors="replace"))
