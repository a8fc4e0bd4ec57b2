"""An OpDef, from the settings that registry.h has collected."""

import os
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from hcclsim._cpp.compiler.build_request import letters_of
from hcclsim._cpp.host.platform import CONFIG_NAMES
from hcclsim._data.usage import NotModelled, UsageError, suggestion
from hcclsim._diagnostics.source import place
from hcclsim._diagnostics.wording import series


class Option(IntEnum):
    IGNORE = 0
    OPTIONAL = 1
    REQUIRED = 2
    DYNAMIC = 3  # a list of tensors
    VIRTUAL = 4


@dataclass(frozen=True, eq=False)
class Parameter:
    """An input or an output. Its lists have an entry for each combination that is supported."""

    name: str
    role: str  # "input" or "output"
    option: int = Option.REQUIRED
    types: tuple[int, ...] = ()  # one for each combination
    any_type: tuple[int, ...] = ()  # Each of these goes with every combination.
    formats: tuple[int, ...] = ()
    any_format: tuple[int, ...] = ()
    # The inputs that it follows.
    type_of: str = ""
    format_of: str = ""
    shape_of: str = ""
    is_value: bool = False  # Host code may read its data.
    is_scalar: bool = False
    auto_contiguous: bool = False
    has_computed_shape: bool = False
    initial_values: tuple[float, ...] = ()  # one for all combinations, or one for each

    def __str__(self) -> str:
        return f"{self.role} {self.name!r}"

    @property
    def may_be_absent(self) -> bool:
        return self.option not in (Option.REQUIRED, Option.DYNAMIC)


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str = "Int"  # the OpDef's method, such as ListInt
    option: int = Option.REQUIRED
    default: Any = 0


@dataclass(frozen=True, eq=False)
class Definition:
    """An operator on one chip."""

    name: str
    place: tuple[str, int]  # of its OP_ADD
    inputs: list[Parameter]
    outputs: list[Parameter]
    attributes: list[Attribute]
    groups: list[str]  # the attributes that name them
    socs: list[str]  # all that it has a configuration for
    config: dict[str, Any] | None  # that of this chip
    has_tiling: bool
    infers_shapes: bool
    infers_types: bool

    def input_named(self, name: str) -> Parameter:
        for each in self.inputs:
            if each.name == name:
                return each
        raise UsageError(f"{self.name}'s OpDef follows {name!r}, which is none of its inputs")


def choose_operator(registered: dict[str, Any], name: str | None, folder: str) -> str:
    names = list(dict.fromkeys(each["name"] for each in registered["operators"]))
    wanted = [each for each in names if name is None or letters_of(each) == letters_of(name)]
    if name and name in wanted:
        return name
    if len(wanted) == 1:
        return str(wanted[0])
    if not names:
        raise UsageError(f"{folder!r} defines no operator; it needs an OpDef with OP_ADD")
    if wanted:
        raise UsageError(f"{folder!r} has several operators; name {series(sorted(names), 'or')}")
    advice = suggestion(name or "", names) or f"; it has {series(sorted(names))}"
    raise UsageError(f"{folder!r} has no operator {name}{advice}")


def definition_of(registered: dict[str, Any], name: str, chip: str) -> Definition:
    fields, *others = (each for each in registered["operators"] if each["name"] == name)
    _require_one(name, [each["place"] for each in (fields, *others)])
    _require_one(f"{name}'s tiling function", fields["tiling_places"])
    configs = {soc: config for operator, soc, config in registered["configs"] if operator == name}
    configs |= fields["configs"]
    config = next((configs[soc] for soc in CONFIG_NAMES[chip] if soc in configs), None)

    def parameters(role: str, value_inputs: tuple[int, ...] = ()) -> list[Parameter]:
        changes = {each["name"]: each for each in config[f"{role}s"]} if config else {}
        settings = [each | changes.get(each["name"], {}) for each in fields[f"{role}s"]]
        return [
            Parameter(role=role, **{"is_value": index in value_inputs} | each)
            for index, each in enumerate(settings)
        ]

    definition = Definition(
        name,
        fields["place"],
        parameters("input", fields["value_inputs"]),
        parameters("output"),
        [Attribute(**each) for each in fields["attributes"]],
        fields["groups"],
        list(configs),
        config,
        fields["has_tiling"],
        fields["infers_shapes"],
        fields["infers_types"],
    )
    _check(definition)
    return definition


def _require_one(what: str, registrations: list[tuple[str, int]]) -> None:
    """A stray copy of a source would otherwise take the place of the real one."""
    places = sorted({place(os.path.normpath(file), line) for file, line in registrations})
    if len(places) > 1:
        raise UsageError(
            f"{what} is registered more than once, at {series(places)}; remove the stray source, "
            "or name the right ones in host_sources"
        )


def _check(definition: Definition) -> None:
    name = definition.name
    if not definition.has_tiling:
        raise UsageError(
            f"{name} has no tiling function; register one with SetTiling or IMPL_OP_OPTILING, or "
            "name its file in host_sources"
        )
    by_count = {len(p.types): p for p in (*definition.inputs, *definition.outputs) if p.types}
    if len(by_count) > 1:
        counts = series([f"{count} for its {each}" for count, each in by_count.items()])
        raise UsageError(f"{name}'s OpDef must list equally many types, but has {counts}")
    texts = [each.name for each in definition.attributes if each.type == "String"]
    for group in definition.groups:
        if group not in texts:
            raise UsageError(f"{name}'s HcclGroup names {group!r}, which is no String attribute")
    for each in definition.inputs:
        _check_follows(definition, each, [])
    for each in definition.outputs:
        if each.has_computed_shape:
            raise NotModelled(
                f"hcclsim does not model OutputShapeDependOnCompute, which {name} uses"
            )


def _check_follows(
    definition: Definition, parameter: Parameter, followers: list[Parameter]
) -> None:
    if parameter in followers:
        raise UsageError(f"in {definition.name}'s OpDef, the {parameter} follows itself")
    for leader in {parameter.type_of, parameter.format_of} - {""}:
        _check_follows(definition, definition.input_named(leader), [*followers, parameter])
