"""Checks a call's attributes against the OpDef, and puts them in the form that host code reads."""

from typing import Any

import numpy as np

from hcclsim._cpp.operator.definition import Attribute, Definition, Option
from hcclsim._data import dtypes
from hcclsim._data.structs import scalar_bytes
from hcclsim._data.usage import UsageError, describe, integer
from hcclsim._job.group import Group, as_group, group_behind


def encode_attributes(definition: Definition, given: dict[str, Any]) -> list[Any]:
    """In the OpDef's order, as read_attribute in main.cpp takes them."""
    return [_encode(definition, each, given.get(each.name)) for each in definition.attributes]


def groups_of(definition: Definition, given: dict[str, Any]) -> list[Group]:
    """In the order of HcclGroup, which is that of the kernel's contexts."""
    attributes = {each.name: each for each in definition.attributes}
    values = {name: given.get(name) or attributes[name].default for name in definition.groups}
    # An empty string stands for a group that is not used, unless it is the only one and required.
    for name in reversed(definition.groups):
        if values[name] or (len(values) == 1 and attributes[name].option == Option.REQUIRED):
            break
        del values[name]
    return [
        as_group(each, f"{definition.name}'s attribute {name!r}") for name, each in values.items()
    ]


def _encode(definition: Definition, attribute: Attribute, value: Any) -> Any:
    what = f"{definition.name}'s attribute {attribute.name!r}"
    if value is None:
        if attribute.option == Option.REQUIRED:
            is_group = attribute.name in definition.groups
            example = "hcclsim.world()" if is_group else "..."
            raise UsageError(f"{what} is required; pass {attribute.name}={example}")
        value = attribute.default
    return _encode_as(attribute.type, value, what)


def _encode_as(kind: str, value: Any, what: str) -> Any:
    if kind.startswith("List"):
        if isinstance(value, str | bytes | dict | set) or not np.iterable(value):
            raise UsageError(f"{what} is a {kind}, so it takes a list, not {describe(value)}")
        element = kind.removeprefix("List")
        items = [_encode_as(element, each, f"an element of {what}") for each in value]
        return items if element.startswith("List") else (len(items), b"".join(items))
    if kind == "String":
        text = group.name if (group := group_behind(value)) else value
        if not isinstance(text, str) or "\0" in text:
            raise UsageError(
                f"{what} is a String, so it takes text or a Group, not {describe(value)}"
            )
        return text.encode(errors="replace")
    if kind == "Bool":
        return bytes([integer(bool(value) if isinstance(value, np.bool_) else value, what, 0, 1)])
    return scalar_bytes(value, dtypes.int64 if kind == "Int" else dtypes.float32, what)
