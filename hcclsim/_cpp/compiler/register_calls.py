"""Tells which register instruction a C++ call names, in the C API or the C++ one."""

from collections.abc import Sequence
from functools import lru_cache

from tree_sitter import Node

from hcclsim._cpp.compiler.syntax import find, part, root_of, text
from hcclsim._device.isa.register.forms import forms_in_registers
from hcclsim._device.isa.register.micro_api.table import PREFIX
from hcclsim._device.isa.table.forms import Form
from hcclsim._device.isa.table.instruction import TABLE

NAMESPACES = "Reg", "MicroAPI"


def split_name(node: Node | None) -> list[str]:
    """The scopes and the name of a callee, without its template arguments."""
    return text(node).partition("<")[0].replace(" ", "").split("::")


def forms_of_callee(callee: Node | None) -> Sequence[Form]:
    """It is empty unless the callee is certainly a register instruction."""
    *scopes, name = split_name(callee)
    if callee is None or (known := TABLE.get(PREFIX + name)) is None:
        return forms_in_registers(name)
    is_ours = scopes[-1] in NAMESPACES if scopes else name not in _own_names(root_of(callee))
    return known.forms if is_ours else []


@lru_cache(1)
def _own_names(root: Node) -> set[str]:
    """The source's functions and variables, which a bare name may mean instead."""
    declared = find(root, "function_declarator", "init_declarator")
    return {split_name(part(each, "declarator"))[-1] for each in declared}
