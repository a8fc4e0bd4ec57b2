"""A kernel's source may hold the host code that launches or tiles it. That part is left out."""

import re

from hcclsim._cpp.compiler import syntax
from hcclsim._cpp.compiler.preprocessed import Preprocessed, blank, blank_code
from hcclsim._cpp.compiler.qualifiers import QUALIFIER

_LAUNCH = re.compile(rb"< *< *<[^;<\"][^;\"]*?> *> *>(?=\s*\()")  # Formatters add spaces.
_HOST_HEADER = re.compile(rb'^# 1 "[^"\n]*/acl/\w+\.h"', re.M)
_HOST_TYPE = re.compile(rb"\b(gert::\w+Context|ge::graphStatus)\b")
_FOR_DEVICE = re.compile(rb"\b(constexpr|__(global|aicore|simd_vf|simd_callee|simt_vf)__)\b")
_WRAPPERS = "template_declaration", "linkage_specification"


def without_host_code(source: Preprocessed) -> Preprocessed:
    """Remove host code. As in the vendor's compiler, that is any unqualified free function."""
    own = source.own
    if not (_LAUNCH.search(own) or _HOST_TYPE.search(own) or _HOST_HEADER.search(source.text)):
        return source
    plain = QUALIFIER.sub(_blanked, _LAUNCH.sub(_blanked, own))
    text = bytearray(source.text)
    for function in syntax.find(syntax.parse(plain), "function_definition"):
        body, whole = syntax.part(function, "body"), function
        while whole.parent and whole.parent.type in _WRAPPERS:
            whole = whole.parent
        if not body or (whole.parent and whole.parent.type == "field_declaration_list"):
            continue
        start = max(own.rfind(mark, 0, whole.start_byte) for mark in (b";", b"{", b"}")) + 1
        if not _FOR_DEVICE.search(own, start, body.start_byte):
            extent = slice(*whole.byte_range)
            text[extent] = blank_code(source.text[extent])
    return Preprocessed(bytes(text))


def _blanked(found: re.Match[bytes]) -> bytes:
    return blank(found[0])
