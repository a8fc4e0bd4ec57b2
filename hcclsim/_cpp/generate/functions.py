"""The C++ functions of the table. Only those that a source names are declared for its compile."""

import re
from collections.abc import Iterator
from enum import Enum

from hcclsim._cpp.generate.on_demand import only_what_is_named
from hcclsim._cpp.generate.records import literal
from hcclsim._device.isa.table.forms import Cpp, Form
from hcclsim._device.isa.table.instruction import TABLE, Api, Instruction
from hcclsim._device.isa.table.kinds import REQUIRED, Parameter

PLACEHOLDER = "__table_functions__"
_TEMPLATE = re.compile(r"(?! )(?:[^,<]|<[^>]*>)+")  # One of a list of template parameters.
# The vendor's overloads that are not modelled. They may stand in code that never runs.
_LACKING = {
    "asc_gather": [
        f"vector_{lanes}&, const {lanes}*, const vector_{index}&, const vector_bool&"
        for index, group in (
            ("uint16_t", "hifloat8_t fp8_e4m3fn_t fp8_e5m2_t fp8_e8m0_t"),
            ("uint32_t", "int16_t uint16_t half bfloat16_t"),
        )
        for lanes in group.split()
    ],
    "asc_loadalign_postupdate": ["vector_bool&, uint32_t*&"],
}


def with_functions(source: bytes) -> bytes:
    """A preprocessed source, with its functions in place of the placeholder."""
    source, declared = only_what_is_named(source, _declare)
    text = "\n".join(
        ["", '# 1 "/hcclsim/generated_table.h"', *(declared[n] for n in sorted(declared))]
    )
    return source.replace(PLACEHOLDER.encode(), text.encode(), 1)


def _declare(name: str) -> str:
    return "\n".join(declarations(TABLE[name])) if name in TABLE else ""


def declarations(instruction: Instruction) -> Iterator[str]:
    name = instruction.name
    for prototype in (f"{name}({types})" for types in _LACKING.get(name, ())):
        yield f'inline void {prototype} {{ hcclsim::lacking<int>("{prototype}"); }}'
    # Forms for different chips may look alike. The model picks between them.
    functions = dict(_function(name, form, form.cpp) for form in instruction.forms if form.cpp)
    text = " ".join(functions.values())
    yield f"namespace AscendC {{ {text} }}" if instruction.api is Api.ASCEND_C else text


def _function(name: str, form: Form, cpp: Cpp) -> tuple[tuple[str, ...], str]:
    """The types of a form's parameters and template parameters, and its definition."""
    templates = {
        each.partition(" = ")[0].split()[-1]: each for each in _TEMPLATE.findall(cpp.templates)
    }
    given = [each for each in form.parameters if each.kind.cpp and each.name not in templates]
    order = [*cpp.first, *(each.name for each in given)]
    given.sort(key=lambda each: order.index(each.name))
    deduced = [kind.format(each.name) for each in given for kind in each.kind.deduces]
    body = _refusals(name, templates, {*deduced, *(each.name for each in form.parameters)})
    templates |= {each: f"typename {each}" for each in deduced if each not in templates}

    types = [each.kind.cpp.format(each.name) for each in given]
    declared = [_parameter(kind, each) for kind, each in zip(types, given, strict=True)]
    for at in reversed(range(len(given))):
        if given[at].default is REQUIRED or given[at].default is None or cpp.out:
            break
        declared[at] += f" = {_literal(given[at])}"
    values = ", ".join(each.kind.passed.replace("{}", each.name) for each in form.parameters)
    call = f'hcclsim::call("{name}"{f", {{{values}}}" if values else ""})'
    returns = cpp.returns or (form.result.cpp if form.result and not cpp.out else "void")
    if cpp.out:
        declared.append(f"{cpp.out} result")
        call = f"result = {call}.word"
    elif returns != "void":
        call = f"return {call}.template as<{returns}>()"
    head = f"template <{', '.join(templates.values())}>" if templates else "inline"
    arity = [each.split()[0] for each in templates.values()]
    return (*types, *arity), f"{head} {returns} {name}({', '.join(declared)}) {{ {body}{call}; }}"


def _parameter(cpp_type: str, parameter: Parameter) -> str:
    """A parameter that the vendor reserves does not reach the model."""
    attribute = "" if "{}" in parameter.kind.passed else "[[maybe_unused]] "
    return f"{attribute}{cpp_type} {parameter.name}"


def _refusals(name: str, templates: dict[str, str], honoured: set[str]) -> str:
    """A template argument that the model does not take is refused if a core reaches it."""
    refusals = ""
    for parameter, declaration in templates.items():
        if parameter not in honoured and " = " in declaration:
            default = declaration.partition(" = ")[2]
            what = f"{name} with {parameter} other than {default}"
            differs = f"{parameter} != {default}"
            if declaration.startswith("typename"):
                differs = f"!std::is_same_v<{parameter}, {default}>"
            elif "&" in declaration:
                differs = f"&{parameter} != &{default}"
            refusals += f'if ({differs}) hcclsim::lacking<int>("{what}"); '
    return refusals


def _literal(parameter: Parameter) -> str:
    default = parameter.default
    return (
        f"{parameter.kind.cpp}::{default.name}" if isinstance(default, Enum) else literal(default)
    )
