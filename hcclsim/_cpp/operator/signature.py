"""Sorts the arguments of a call into the OpDef's inputs, outputs and attributes."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

import numpy as np

from hcclsim._cpp.operator.definition import Definition, Option, Parameter
from hcclsim._data.usage import UsageError, suggestion
from hcclsim._diagnostics.wording import counted, series


def signature_of(definition: Definition) -> str:
    inputs = [
        f"{each.name}=None" if each.may_be_absent else each.name for each in definition.inputs
    ]
    attributes = [
        each.name
        if each.option == Option.REQUIRED
        else f"{each.name}={_spelt(each.type, each.default)}"
        for each in definition.attributes
    ]
    outputs = ", ".join(each.name for each in definition.outputs)
    return f"{definition.name}({', '.join([*inputs, '*', 'out=None', *attributes])}) -> {outputs}"


def _spelt(kind: str, default: Any) -> str:
    if kind.startswith("List"):
        return f"[{', '.join(_spelt(kind.removeprefix('List'), each) for each in default)}]"
    if kind == "Float":
        return str(np.float32(default))
    return repr(bool(default) if kind == "Bool" else default)


def sort_inputs(
    definition: Definition, positional: tuple[Any, ...], named: dict[str, Any]
) -> dict[Parameter, Any]:
    """The value of each input. A named argument that is no input must be an attribute."""
    inputs, name = definition.inputs, definition.name
    if len(positional) > len(inputs):
        raise UsageError(
            f"{name} has {counted(len(inputs), 'input')}, but is given {len(positional)}; "
            f"attributes and outputs go by name: {signature_of(definition)}"
        )
    known = [each.name for each in inputs] + [each.name for each in definition.attributes]
    for keyword in named:
        if keyword not in known:
            is_output = any(each.name == keyword for each in definition.outputs)
            advice = "; pass outputs in out=" if is_output else suggestion(keyword, known)
            advice = advice or f"; it is {signature_of(definition)}"
            raise UsageError(f"{name} has no input or attribute {keyword!r}{advice}")
    given = dict(zip(inputs, positional, strict=False))
    for each in inputs:
        if each in given and each.name in named:
            raise UsageError(f"{name}'s {each} is given twice")
        given.setdefault(each, named.get(each.name))
        if given[each] is None and not each.may_be_absent:
            raise UsageError(f"{name}'s {each} is missing; it is {signature_of(definition)}")
    return given


def sort_outputs(
    definition: Definition, out: Any, inputs: dict[Parameter, Any]
) -> dict[Parameter, Any]:
    """The outputs that need not be allocated. None stands for an unwanted optional one."""
    outputs = definition.outputs
    names = [each.name for each in outputs]
    if isinstance(out, Mapping):
        if unknown := [keyword for keyword in out if keyword not in names]:
            raise UsageError(
                f"{definition.name} has no output {unknown[0]!r}; it has {series(names)}"
            )
        given = {each: out[each.name] for each in outputs if each.name in out}
    elif out is None:
        given = {}
    else:
        is_one_list = len(outputs) == 1 and outputs[0].option == Option.DYNAMIC
        values = out if isinstance(out, list | tuple) and not is_one_list else [out]
        left_out = outputs[len(values) :]
        if len(values) > len(outputs) or not all(each.may_be_absent for each in left_out):
            raise UsageError(
                f"{definition.name} has {counted(len(outputs), 'output')} ({', '.join(names)}), "
                f"but out= gives {len(values)}"
            )
        given = dict(zip_longest(outputs, values))
    # An output with the name of an input is that input, updated in place.
    by_name = {each.name: value for each, value in inputs.items()}
    in_place = {each: by_name[each.name] for each in outputs if each.name in by_name}
    unwanted = {each: None for each in given if each.may_be_absent}
    return unwanted | in_place | {each: value for each, value in given.items() if value is not None}
