"""Reads the requests that C++ makes. All that is fixed at a call site is read once."""

import ctypes
import dataclasses
import struct
from collections.abc import Callable
from enum import Enum
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from hcclsim import asc, reg
from hcclsim._cpp.generate.tags import Tag, Target
from hcclsim._cpp.runtime.library import Library
from hcclsim._cpp.runtime.values import MEMORY, TensorWithoutMemory, Values, text_at
from hcclsim._data import dtypes
from hcclsim._device.isa.c_rows import C_ENUMS
from hcclsim._device.isa.register.micro_api.table import PREFIX
from hcclsim._device.isa.table.forms import Form
from hcclsim._device.isa.table.instruction import TABLE
from hcclsim._diagnostics.wording import series
from hcclsim.reg import micro_api

# These are the layouts of binding.h.
REPLY = struct.Struct("4q")
_HEADER, _VALUE = struct.Struct(f"{REPLY.size}x4q"), struct.Struct("5q")
REQUEST_BYTES = _HEADER.size + 64 * 8

_WORD_FORMATS = {Tag.UNSIGNED: "Q", Tag.BITS: "Q", Tag.BOOL: "?7x", Tag.FLOAT: "d"}
# It takes the core's values, the word, size and place, and what the value's type stands for.
Decoder = Callable[[Values, Any, int, int, Any], Any]


class CallShape:
    """What an opcode stands for: a name, a call site, and how to read the values."""

    def __init__(self, library: Library, request: int, values: int) -> None:
        target, name, count, depth = _HEADER.unpack_from(MEMORY, request)
        callers = struct.unpack_from(f"{depth}q", MEMORY, request + _HEADER.size)
        self.target, self.name = Target(target), text_at(name)
        self.source = library.call_site(callers)
        self.instruction = TABLE[self.name] if self.target is Target.INSTRUCTION else None
        self._decoders: list[tuple[int, int, Decoder, Any]] = []
        self._constants: list[tuple[int, Any]] = []
        self._structs: list[tuple[slice, Callable[..., Any]]] = []
        formats = ""
        for at in range(count):
            tag, _, kind, size, place = _VALUE.unpack_from(MEMORY, values + at * _VALUE.size)
            formats += f"8x{_WORD_FORMATS.get(tag, 'q')}8xqq"
            name = text_at(kind) if kind else ""
            if tag == Tag.MADE:
                self._structs.insert(0, (slice(at, at + size + 1), constructor(name)))
            elif tag in (Tag.NONE, Tag.TYPE):
                self._constants.append((at, getattr(dtypes, name) if name else None))
            elif decoder := _decoder(Tag(tag), name, place):
                self._decoders.append((at, 3 * at, *decoder))
        self._unpack = struct.Struct(formats).unpack_from

    def arguments(self, values: Values, address: int) -> list[Any]:
        """A number is its word, and needs no decoder."""
        words = self._unpack(MEMORY, address)
        arguments = [*words[::3]]
        for at, constant in self._constants:
            arguments[at] = constant
        try:
            for at, word, decode, kind in self._decoders:
                arguments[at] = decode(values, words[word], words[word + 1], words[word + 2], kind)
        except TensorWithoutMemory:
            raise TensorWithoutMemory.named(self._tensor_name(at, len(arguments))) from None
        for fields, make in self._structs:
            arguments[fields] = [make(*arguments[fields][1:])]
        return arguments

    def _tensor_name(self, at: int, count: int) -> str:
        """What to call the LocalTensor that is value `at` of `count`.

        No overload has been chosen yet, so it gets its name in each one that could take it.
        """
        if self.instruction is None:
            return "a LocalTensor"
        arguments = [{index} for index in range(count)]  # the values that make up each argument
        for fields, _ in self._structs:
            arguments[fields] = [set().union(*arguments[fields])]
        place = next(place for place, indices in enumerate(arguments) if at in indices)
        tensors = [
            {index} for index, _, decode, _ in self._decoders if decode is Values.local_tensor
        ]
        names = dict.fromkeys(
            form.parameters[place].name
            for form in self.instruction.forms
            if _could_take(form, [each in tensors for each in arguments])
        )
        if not names or "self" in names:
            return f"the LocalTensor of {self.name}"
        argument = f"{self.name}'s {series(list(names), 'or')}"
        return argument if arguments[place] == {at} else f"a LocalTensor in {argument}"


def _could_take(form: Form, is_tensor: list[bool]) -> bool:
    """Whether a form takes that many arguments, with LocalTensors in those places."""
    return form.places([object] * len(is_tensor), ()) is not None and all(
        issubclass(asc.LocalTensor, parameter.kind.classes)
        for parameter in compress(form.parameters, is_tensor)
    )


@cache
def constructor(name: str) -> Callable[..., Any]:
    """C++ gives all arguments by position, even those that Python takes by name."""
    kind: Any = _public(name)
    names = (
        [each.name for each in dataclasses.fields(kind) if each.kw_only]
        if dataclasses.is_dataclass(kind)
        else []
    )
    return (lambda *given: kind(**dict(zip(names, given, strict=True)))) if names else kind


def _decoder(tag: Tag, kind: str, place: int) -> tuple[Decoder, Any] | None:
    dtype = getattr(dtypes, kind, dtypes.uint8)
    match tag:
        case Tag.UNSIGNED if place:
            return Values.count, None
        case Tag.MEMBER if kind:
            return lambda values, word, size, place, known: known.get(word, word), _members(kind)
        case Tag.REGISTER:
            return Values.register, getattr(reg, kind) if kind else None
        case Tag.STRUCT:
            return Values.struct, getattr(asc, kind)
    return (_DECODERS[tag], dtype) if tag in _DECODERS else None


@cache
def _members(name: str) -> dict[int, Enum]:
    return {number: each for each, number in member_numbers(enum_named(name)).items()}


def enum_named(name: str) -> type[Enum]:
    return next((each for each in C_ENUMS if each.__name__ == name), None) or _public(name)


def _public(name: str) -> Any:
    is_in_reg = name.startswith(PREFIX)
    return getattr(micro_api if is_in_reg else asc, name.removeprefix(PREFIX))


def member_numbers(kind: type[Enum]) -> dict[Enum, int]:
    """In C++, a member whose value is not a number is numbered by its position."""
    return {each: each.value if isinstance(each.value, int) else at for at, each in enumerate(kind)}


_DECODERS: dict[Tag, Decoder] = {
    Tag.STORED: lambda values, word, size, place, dtype: np.uint8(word).view(dtype.numpy).item(),
    Tag.TEXT: lambda values, word, *_: text_at(word),
    Tag.BITS: lambda values, word, size, *_: (word, size % 2**64),
    Tag.SLICES: lambda values, word, size, *_: (ctypes.c_uint16 * size).from_address(word),
    Tag.TILING: lambda values, word, size, *_: values.addresses.tiling(word, size),
    Tag.POINTER: Values.pointer,
    Tag.GLOBAL: Values.global_tensor,
    Tag.LOCAL: Values.local_tensor,
    Tag.OBJECT: Values.object,
    Tag.PER_RANK: Values.per_rank,
}
