"""Writes the type stubs of hcclsim.asc, reg and reg.micro_api from the instruction table."""

import inspect
from collections import defaultdict
from pathlib import Path

from hcclsim import asc, reg
from hcclsim._device.isa.register.registers import Vector
from hcclsim._device.isa.table.instruction import Instruction
from hcclsim._device.isa.table.kinds import REQUIRED
from hcclsim.reg import micro_api

HEADER = """\
# Written by docs/generate.py from the instruction table.
# fmt: off
# ruff: noqa
# mypy: disable-error-code="overload-overlap, overload-cannot-match"
from collections.abc import Sequence
from typing import Any, Protocol, TypeVar, overload
"""
VECTORS = {name for name in reg.__all__ if isinstance(getattr(reg, name), type)}
VECTORS = {name for name in VECTORS if issubclass(getattr(reg, name), Vector)}


def signature(form):
    """Its parameters and its result, each as the text before the type, the type and the rest."""
    parts, is_by_position = [], not all(each.name for each in form.parameters)
    for at, each in enumerate(form.parameters):
        is_first_keyword = each.is_keyword_only and not (
            at and form.parameters[at - 1].is_keyword_only
        )
        before = f"{'*, ' * is_first_keyword}{each.name or chr(ord('a') + at)}: "
        last = is_by_position and at == len(form.parameters) - 1
        parts.append((before, each.kind.python, default_of(each) + ", /" * last))
    return (*parts, ("", form.result.python if form.result else "None", ""))


def default_of(parameter):
    default = parameter.default
    if default is REQUIRED:
        return ""
    return f" = {default!r}" if type(default) in (int, bool, type(None)) else " = ..."


def merged(signatures, type_variables):
    """Signatures that differ only in one type of register become one, with a type variable."""
    groups = defaultdict(list)
    for parts in dict.fromkeys(signatures):
        vector = next((kind for _, kind, _ in parts if kind in VECTORS), None)
        groups[tuple((a, None if kind == vector else kind, b) for a, kind, b in parts)].append(
            vector
        )
    for parts, vectors in groups.items():
        name = vectors[0]
        if len(vectors) > 1:
            name = type_variables.setdefault(tuple(vectors), f"_V{len(type_variables)}")
        *parameters, result = (f"{before}{kind or name}{rest}" for before, kind, rest in parts)
        yield ", ".join(parameters), result


def definitions(name, signatures, doc="", is_method=False):
    for at, (parameters, result) in enumerate(signatures):
        if len(signatures) > 1:
            yield "@overload"
        parameters = ", ".join(filter(None, ["self" * is_method, parameters]))
        has_doc = doc and not at
        yield f"def {name}({parameters}) -> {result}:{'' if has_doc else ' ...'}"
        if has_doc:
            yield f'    """{" ".join(doc.split())}"""'


def functions(instructions):
    """Many conversions have the same overloads, and share a protocol."""
    type_variables, by_signatures, lines = {}, defaultdict(list), []
    for each in instructions:
        by_signatures[tuple(merged(map(signature, each.forms), type_variables))].append(each)
    for signatures, alike in by_signatures.items():
        if len(alike) > 2 and len(signatures) > 1 and alike[0].__name__ in reg.__all__:
            protocol = f"_Like_{alike[0].__name__}"
            lines.append(f"class {protocol}(Protocol):")
            calls = definitions("__call__", signatures, is_method=True)
            lines += (f"    {line}" for line in calls)
            lines += (f"{each.__name__}: {protocol}" for each in alike)
        else:
            for each in alike:
                lines += definitions(each.__name__, signatures, each.__doc__)
    for vectors, name in type_variables.items():
        yield f'{name} = TypeVar("{name}", {", ".join(vectors)})'
    yield from lines


def other_name(name, value, imports):
    if name in VECTORS:
        imports["hcclsim._device.isa.register.registers"].add("Vector")
        return f"class {name}(Vector): ..."
    if inspect.isclass(value) or inspect.isfunction(value):
        if value.__module__ == asc.__name__:
            return f"def {name}{inspect.signature(value)}: ..."
        imports[value.__module__].add(f"{value.__name__} as {value.__name__}")
        return None if name == value.__name__ else f"{name} = {value.__name__}"
    if name == "ConstExpr":
        imports["hcclsim.asc._kernel"].add("ConstExpr as ConstExpr")
        return None
    if isinstance(value, asc.DataType):  # Only Any can also annotate the members of a Struct.
        return f"{name}: Any"
    if isinstance(value, tuple):
        return f"{name}: tuple[int, ...]"
    if type(value) is not int:
        imports[type(value).__module__].add(type(value).__name__)
    return f"{name}: {type(value).__name__}"


def stub(module):
    values = {name: getattr(module, name) for name in module.__all__ if name.isidentifier()}
    imports = defaultdict(set)
    if module is reg:
        imports[asc.__name__] = {"DataType", "GlobalAddress", "GlobalTensor", "LocalTensor"}
    if module is micro_api:
        imports[asc.__name__] = {"CMPMODE", "DataType", "LocalTensor", "ReduceType", "RoundMode"}
        imports[asc.__name__] |= {
            f"{n}Algo" for n in ("Div", "Exp", "Ln", "Log", "Log2", "Log10", "Sqrt")
        }
        imports[asc.__name__].add("SpecialPurposeReg")
        imports[Vector.__module__] = {"Vector", "uint32"}
    others = [
        other_name(name, value, imports)
        for name, value in values.items()
        if not isinstance(value, Instruction)
    ]
    lines = [
        f"from {source} import {', '.join(sorted(n for n in names if f'{n} as {n}' not in names))}"
        for source, names in sorted(imports.items())
    ]
    lines += filter(None, others)
    lines += functions([each for each in values.values() if isinstance(each, Instruction)])
    return HEADER + "\n".join(lines) + "\n"


def stubs():
    """The text of each stub, by its path."""
    return {
        Path(module.__file__).with_suffix(".pyi"): stub(module) for module in (asc, reg, micro_api)
    }
