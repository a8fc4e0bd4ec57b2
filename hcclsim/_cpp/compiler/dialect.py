"""Spellings that the vendor's compiler, which is built on clang, takes and g++ does not."""

import re

from hcclsim._cpp.compiler.preprocessed import Preprocessed

# A name cannot follow a subscript, so this is never an index.
_BRACKETS = re.compile(rb"\[ *(?:host *, *)?aicore(?: *, *host)? *\](?=\s*[A-Za-z_:~])")
_UNKNOWN_NAME = re.compile(r"error: '(\w+)' was not declared in this scope")


def with_plain_qualifiers(source: Preprocessed) -> Preprocessed:
    """`[aicore]` and `[host, aicore]` are what `__aicore__` stands for."""
    if not _BRACKETS.search(source.own):
        return source
    return Preprocessed(_BRACKETS.sub(b" __aicore__ ", source.text))


def unfound_templates(errors: str, source: Preprocessed) -> list[str]:
    """The unknown names that are called with template arguments, as in `ReduceSum<T>(...)`.

    Before C++20, g++ looks in the arguments' namespaces only if it knows some such template.
    """
    unknown = sorted(set(_UNKNOWN_NAME.findall(errors)))
    return [name for name in unknown if re.search(rb"\b%s\s*<" % name.encode(), source.own)]


def stand_in_templates(names: list[str]) -> bytes:
    """Templates that no call can match."""
    declared = "".join(
        f"template <typename> void {name}(struct hcclsim_never&); " for name in names
    )
    return f"struct hcclsim_never; {declared}\n".encode() if names else b""
