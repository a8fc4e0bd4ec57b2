"""gdb's pretty-printers for tensors, registers, device pointers and the short floats."""

from __future__ import annotations

import re
from typing import Callable  # noqa: UP035 - gdb's Python may be 3.8

import gdb

from hcclsim._cpp.gdb.memory import CoreView, address_of, stopped_core
from hcclsim._cpp.gdb.tensors import TENSOR_NAME, TYPES, Tensor, element_type, entry_limit, plain
from hcclsim._data.element_lists import UNINITIALISED, listed, number_text

_REGISTER = re.compile(r"hcclsim::RegisterOf<.*\bname_(\w+).*>")
# The state of these is in the simulator, and their own members would only mislead.
_HANDLE = re.compile(r"AscendC::(TPipe|TQue|TQueBind|TBuf|TBufPool)(<.*>)?")
_POINTER_ENTRIES = 8  # gdb shows a function's arguments at every stop in it.


class _Text:
    def __init__(self, make: Callable[[], str]) -> None:
        self.to_string = make


def printer_for(value: gdb.Value) -> _Text | None:
    kind = plain(value.type)
    core = stopped_core()
    if not core:
        return None
    if TENSOR_NAME.fullmatch(kind.tag or ""):
        return _Text(lambda: Tensor.of(value, core).text())
    if register := _REGISTER.fullmatch(kind.tag or ""):
        return _Text(lambda: _register(register[1], int(value["handle"]), core))
    if core.global_memory(address_of(value)):
        return _Text(lambda: _object_in_gm(value, core))
    if kind.code == gdb.TYPE_CODE_PTR and (target := _target(int(value), kind.target(), core)):
        return _Text(lambda: target.text(_POINTER_ENTRIES))
    if handle := _HANDLE.fullmatch(kind.tag or ""):
        return _Text(lambda: f"<{handle[1]}>")
    if kind.code == gdb.TYPE_CODE_STRUCT and (element := element_type(kind)):
        pattern = int(value["bits"]).to_bytes(kind.sizeof, "little")
        if element.bits >= 8:
            return _Text(lambda: number_text(element, pattern))
    return None


def _target(address: int, kind: gdb.Type, core: CoreView) -> Tensor | None:
    """What a pointer leads to, if that is on the device."""
    element = element_type(kind) or TYPES["uint8"]
    if memory := core.local_memory_at(address):
        return Tensor("pointer", element, None, core, memory, address - memory["data"])
    target = Tensor.at(address, "GlobalAddress", element, None, core)
    return target if target.memory else None


def _object_in_gm(value: gdb.Value, core: CoreView) -> str:
    """What lies at a GM address in the rank's own memory is only what the core last accessed."""
    size = value.type.sizeof
    place = Tensor.at(address_of(value), "", TYPES["uint8"], size, core)
    if obstacle := place.obstacle(0, size):
        return f"<{obstacle}>"
    data, is_unset, _ = place.read(0, size)
    return UNINITIALISED if all(is_unset) else str(gdb.Value(data, value.type))


def _register(name: str, handle: int, core: CoreView) -> str:
    lanes = core.register(handle)
    if lanes is None or name not in TYPES:
        return f"<{name}{'' if handle else ', not assigned'}>"
    return f"<{name}: {listed(TYPES[name], lanes, entry_limit())}>"
