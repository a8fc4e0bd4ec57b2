"""Chooses the row of an OpDef that fits a call's tensors, and with it each type and format."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from hcclsim._cpp.graph_types import ELEMENT_TYPES, ND, type_name
from hcclsim._cpp.operator.definition import Definition, Parameter
from hcclsim._data import dtypes
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.wording import series

# The dtype of an array, or the number of a type that InferDataType gave.
Known = np.dtype[Any] | int


class Row(NamedTuple):
    number: int
    types: Mapping[Parameter, int]
    formats: Mapping[Parameter, int]


@lru_cache(maxsize=256)
def choose_row(definition: Definition, known: tuple[tuple[Parameter, Known], ...]) -> Row:
    """An array has no format, so rows of ND come first. After that, the OpDef's order decides."""
    parameters = [*definition.inputs, *definition.outputs]
    count = max((len(each) for p in parameters for each in (p.types, p.formats)), default=0)
    rows: list[tuple[int, dict[Parameter, int]]] = [(number, {}) for number in range(count or 1)]
    for parameter, given in known:
        allowed = [_allowed(definition, parameter, *row) for row in rows]
        matches = [_match(given, each) for each in allowed]
        if all(each is None for each in matches):
            raise UsageError(_refusal(definition, parameter, given, allowed, rows[0][1], count))
        rows = [
            (number, chosen | {parameter: match})
            for (number, chosen), match in zip(rows, matches, strict=True)
            if match is not None
        ]

    def completed(number: int, chosen: dict[Parameter, int]) -> Row:
        for each in parameters:
            chosen.setdefault(each, _allowed(definition, each, number, chosen)[0])
        return Row(number, chosen, {each: _format(definition, each, number) for each in parameters})

    def preference(row: Row) -> tuple[int, int]:
        stand_ins = sum(not _is_exact(given, row.types[each]) for each, given in known)
        return stand_ins, sum(each != ND for each in row.formats.values())

    return min((completed(*row) for row in rows), key=preference)


def _allowed(
    definition: Definition, parameter: Parameter, row: int, chosen: dict[Parameter, int]
) -> tuple[int, ...]:
    if parameter.type_of:
        leader = definition.input_named(parameter.type_of)
        return (chosen[leader],) if leader in chosen else _allowed(definition, leader, row, chosen)
    if parameter.types and not parameter.any_type:
        return (parameter.types[row % len(parameter.types)],)
    if not parameter.any_type:
        raise UsageError(f"{definition.name}'s OpDef gives its {parameter} no DataType")
    return parameter.any_type


def _format(definition: Definition, parameter: Parameter, row: int) -> int:
    if parameter.format_of:
        return _format(definition, definition.input_named(parameter.format_of), row)
    if parameter.formats:
        return parameter.formats[row % len(parameter.formats)]
    return ND if ND in parameter.any_format or not parameter.any_format else parameter.any_format[0]


def _is_exact(given: Known, number: int) -> bool:
    if isinstance(given, int):
        return given == number
    return number in ELEMENT_TYPES and dtypes.from_numpy(given) is ELEMENT_TYPES[number]


def _match(given: Known, allowed: tuple[int, ...]) -> int | None:
    """An array of uint8 also stands for the types that NumPy lacks."""
    exact = [each for each in allowed if _is_exact(given, each)]
    if exact or isinstance(given, int) or given != np.uint8:
        return next(iter(exact), None)
    lacking = (each for each in allowed if each in ELEMENT_TYPES and _is_held_in_bytes(each))
    return next(lacking, None)


def _is_held_in_bytes(number: int) -> bool:
    return ELEMENT_TYPES[number]._numpy_name == "uint8"


def _refusal(
    definition: Definition,
    parameter: Parameter,
    given: Known,
    allowed: list[tuple[int, ...]],
    earlier: dict[Parameter, int],
    row_count: int,
) -> str:
    actual = f"{type_name(given)}, as InferDataType says" if isinstance(given, int) else given
    names = series([type_name(each) for each in dict.fromkeys(sum(allowed, ()))], "or")
    depends = earlier and (len(allowed) < row_count or parameter.type_of)
    others = series([f"{each.name!r} as {type_name(number)}" for each, number in earlier.items()])
    return f"{definition.name}'s {parameter} is {actual}, but " + (
        f"with {others}, its OpDef takes {names}" if depends else f"its OpDef takes {names}"
    )
