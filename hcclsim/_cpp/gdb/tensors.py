"""A LocalTensor, a GlobalTensor or a pointer into GM, as gdb finds it in the stopped core."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import gdb

from hcclsim._cpp.gdb.memory import CoreView
from hcclsim._data.element_lists import (
    MOST_ELEMENTS,
    Elements,
    ElementType,
    bytes_to_read,
    listed,
    tensor_text,
)

TYPES: dict[str, ElementType] = {}  # The launcher gives them, by the names in scalars.h.
TENSOR_NAME = re.compile(r"AscendC::(LocalTensor|GlobalTensor)<.*>")
# These are the types of scalars.h, which has the same numbers.
_CLASSES = {
    "hcclsim::Float16<10>": "float16",
    "hcclsim::Float16<7>": "bfloat16",
    **{
        f"hcclsim::Stored<{number}>": name
        for number, name in enumerate(
            ["int4", "fp8_e4m3fn", "fp8_e5m2", "fp8_e8m0", "hifloat8", "fp4_e2m1", "fp4_e1m2"]
        )
    },
}


def plain(kind: gdb.Type) -> gdb.Type:
    return kind.strip_typedefs().unqualified()


def element_type(kind: gdb.Type) -> ElementType | None:
    kind = plain(kind)
    if kind.code == gdb.TYPE_CODE_BOOL:
        return TYPES["bool_"]
    if kind.code == gdb.TYPE_CODE_FLT:
        return TYPES.get(f"float{kind.sizeof * 8}")
    if kind.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR):
        return TYPES.get(f"{'' if kind.is_signed else 'u'}int{kind.sizeof * 8}")
    return TYPES.get(_CLASSES.get(kind.tag or "", ""))


def entry_limit() -> int:
    """`set print elements` decides it."""
    return int(gdb.parameter("print elements") or MOST_ELEMENTS)


class Tensor(NamedTuple):
    kind: str
    element: ElementType
    size: int | None
    core: CoreView
    memory: dict[str, Any] | None  # None if it has none yet.
    offset: int = 0

    @classmethod
    def of(cls, value: gdb.Value, core: CoreView) -> Tensor:
        """Elements of a type that the simulator does not know are shown as bytes."""
        kind = plain(value.type)
        inner = kind.template_argument(0)
        element = element_type(inner) or TYPES["uint8"]
        if str(kind.tag).startswith("AscendC::GlobalTensor"):
            scale = 1 if element_type(inner) else inner.sizeof
            size = None if value["lacks_size"] else int(value["size"]) * scale
            return cls.at(int(value["address"]), "GlobalTensor", element, size, core)
        address = value["address_"]
        size = int(address["dataLen"]) * 8 // element.bits
        memory = core.local_memory(int(address["logicPos"]))
        offset = int(address["bufferAddr"].cast(gdb.lookup_type("int")))
        return cls("LocalTensor", element, size, core, memory, offset)

    @classmethod
    def at(
        cls, address: int, kind: str, element: ElementType, size: int | None, core: CoreView
    ) -> Tensor:
        memory = core.global_memory(address)
        return cls(kind, element, size, core, memory, address - memory["origin"] if memory else 0)

    def obstacle(self, start: int = 0, length: int = 0) -> str:
        """Why these of its bytes cannot be read, if they cannot."""
        if not self.memory:
            return "not set"
        if not 0 <= self.offset + start <= self.memory["size"] - length:
            return "out of bounds"
        return str(self.memory.get("absent", ""))

    def read(self, start: int, length: int) -> Elements:
        assert self.memory
        reader = self.core.in_local if "position" in self.memory else self.core.in_global
        return reader(self.memory, self.offset + start, length)

    def text(self, most: int = MOST_ELEMENTS) -> str:
        memory, element = self.memory, self.element
        if not memory:
            return f"<{self.kind}, not set>"
        where = f"at byte {self.offset} of {memory['name']}"
        if memory.get("position"):
            where = f"in {memory['position']}, {where}"
        if not (values := self.obstacle()):
            length, is_all = bytes_to_read(element, self.size, memory["size"] - self.offset)
            elements = self.read(0, length)._replace(is_all=is_all)
            values = listed(element, elements, min(entry_limit(), most))
        return tensor_text(self.kind, element, self.size, where, values)
