"""Gives GET_TILING_DATA the struct that REGISTER_TILING_DEFAULT and its like have named.

A registration may stand after its use or in another function, so a C++ declaration cannot do this.
See the macros in tiling.h.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from hcclsim._cpp.compiler.edits import Edit
from hcclsim._cpp.compiler.preprocessed import blank

_REGISTRATION = re.compile(
    rb'__tiling__\((?P<key>[^,]*),\s*"(?P<condition>[^"]*)"\s*,(?P<struct>[^;()]*)\)'
)


def tiling_struct_edits(own: bytes, functions: list[Node]) -> Iterator[Edit]:
    """A function's own registrations take priority over the others."""
    registrations = list(_REGISTRATION.finditer(own))
    yield from (Edit(*each.span(), blank(each[0])) for each in registrations)
    if not registrations:
        return
    for use in re.finditer(rb"\bregistered_tiling\b", own):
        around = (f.byte_range for f in functions if f.start_byte < use.start() < f.end_byte)
        function = range(*next(around, (0, 0)))
        in_function = [each for each in registrations if each.start() in function]
        yield Edit(*use.span(), _chosen_struct(in_function or registrations))


def _chosen_struct(registrations: list[re.Match[bytes]]) -> bytes:
    """A C++ type on one line. A registration for the tiling key beats the default one."""
    chosen = b"void"
    for each in sorted(registrations, key=lambda each: bool(each["condition"])):
        holds = each["condition"].replace(b"TILING_KEY_VAR", each["key"]) or b"true"
        chosen = b"std::conditional_t<(%s), %s, %s>" % (holds, each["struct"], chosen)
    return b" ".join(chosen.split())
