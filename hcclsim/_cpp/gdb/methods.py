"""The methods of a tensor, for expressions in gdb.

The compiled ones may have been left out. They would also be real accesses, which take time, can
break a rule, and can let other cores run.
"""

from __future__ import annotations

from typing import Any

import gdb
import gdb.xmethod

from hcclsim._cpp.gdb.memory import address_of, read, stopped_core
from hcclsim._cpp.gdb.tensors import TENSOR_NAME, Tensor, plain


def _tensor(value: gdb.Value) -> Tensor:
    if not (core := stopped_core()):
        raise gdb.GdbError("no core is stopped here")
    return Tensor.of(value, core)


def _size(value: gdb.Value) -> gdb.Value:
    return gdb.Value(_tensor(value).size or 0)


def _element(value: gdb.Value, index: gdb.Value) -> gdb.Value:
    kind, tensor = plain(value.type).template_argument(0), _tensor(value)
    start = int(index) * kind.sizeof
    if obstacle := tensor.obstacle(start, kind.sizeof):
        raise gdb.GdbError(f"cannot read element {int(index)}: {obstacle}")
    data, is_unset, _ = tensor.read(start, kind.sizeof)
    if any(is_unset):
        raise gdb.GdbError(f"element {int(index)} is uninitialised")
    return gdb.Value(data, kind)


def _view(value: gdb.Value, index: gdb.Value) -> gdb.Value:
    """`tensor[n]`: a copy of the tensor's own bytes, with its address moved."""
    tensor = _tensor(value)
    skipped = int(index) * tensor.element.bits // 8
    if tensor.kind == "GlobalTensor":
        changes = [(value["address"], int(value["address"]) + skipped)]
    else:
        start, length = value["address_"]["bufferAddr"], value["address_"]["dataLen"]
        changes = [(start, int(start) + skipped), (length, max(int(length) - skipped, 0))]
    if not (address := address_of(value)):
        raise gdb.GdbError("give the whole offset at once, as in tensor[a + b]")
    data = bytearray(read(address, value.type.sizeof))
    for member, number in changes:
        at, size = address_of(member) - address, member.type.sizeof
        data[at : at + size] = (number % (1 << 8 * size)).to_bytes(size, "little")
    return gdb.Value(bytes(data), value.type)


_METHODS = {"GetSize": _size, "GetValue": _element, "operator[]": _view}


class _Worker(gdb.xmethod.XMethodWorker):
    def __init__(self, method: Any) -> None:
        self._method = method

    def get_arg_types(self) -> gdb.Type | None:
        return None if self._method is _size else gdb.lookup_type("long")

    def __call__(self, *given: gdb.Value) -> Any:
        this, *arguments = given
        return self._method(this.dereference(), *arguments)


class TensorMethods(gdb.xmethod.XMethodMatcher):
    def __init__(self) -> None:
        super().__init__("hcclsim tensors")

    def match(self, kind: gdb.Type, name: str) -> list[_Worker]:
        is_tensor = TENSOR_NAME.fullmatch(plain(kind).tag or "")
        return [_Worker(_METHODS[name])] if is_tensor and name in _METHODS else []
