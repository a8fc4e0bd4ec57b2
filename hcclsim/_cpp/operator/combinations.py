"""Chooses each tensor's type and format, from the combinations that an OpDef lists.

The nth entries of all the parameters' DataType and Format lists make up the nth combination.
"""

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


class Combination(NamedTuple):
    number: int
    types: Mapping[Parameter, int]
    formats: Mapping[Parameter, int]


@lru_cache(maxsize=256)
def choose_combination(
    definition: Definition, known: tuple[tuple[Parameter, Known], ...]
) -> Combination:
    """An array has no format, so ND is preferred. After that, the OpDef's order decides."""
    parameters = [*definition.inputs, *definition.outputs]
    count = max((len(each) for p in parameters for each in (p.types, p.formats)), default=0)
    # The combinations that still fit, each with its number and the types that are settled.
    candidates: list[tuple[int, dict[Parameter, int]]] = [(at, {}) for at in range(count or 1)]
    for parameter, given in known:
        allowed = [_allowed(definition, parameter, *each) for each in candidates]
        matches = [_match(given, each) for each in allowed]
        if all(each is None for each in matches):
            _, settled = candidates[0]
            raise UsageError(_refusal(definition, parameter, given, allowed, settled, count))
        candidates = [
            (number, chosen | {parameter: match})
            for (number, chosen), match in zip(candidates, matches, strict=True)
            if match is not None
        ]

    def completed(number: int, chosen: dict[Parameter, int]) -> Combination:
        for each in parameters:
            chosen.setdefault(each, _allowed(definition, each, number, chosen)[0])
        return Combination(
            number, chosen, {each: _format(definition, each, number) for each in parameters}
        )

    def preference(candidate: Combination) -> tuple[int, int]:
        stand_ins = sum(not _is_exact(given, candidate.types[each]) for each, given in known)
        return stand_ins, sum(each != ND for each in candidate.formats.values())

    return min((completed(*each) for each in candidates), key=preference)


def _allowed(
    definition: Definition, parameter: Parameter, number: int, chosen: dict[Parameter, int]
) -> tuple[int, ...]:
    if parameter.type_of:
        leader = definition.input_named(parameter.type_of)
        return (
            (chosen[leader],) if leader in chosen else _allowed(definition, leader, number, chosen)
        )
    if parameter.types and not parameter.any_type:
        return (parameter.types[number % len(parameter.types)],)
    if not parameter.any_type:
        raise UsageError(f"{definition.name}'s OpDef gives its {parameter} no DataType")
    return parameter.any_type


def _format(definition: Definition, parameter: Parameter, number: int) -> int:
    if parameter.format_of:
        return _format(definition, definition.input_named(parameter.format_of), number)
    if parameter.formats:
        return parameter.formats[number % len(parameter.formats)]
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
    combination_count: int,
) -> str:
    actual = f"{type_name(given)}, as InferDataType says" if isinstance(given, int) else given
    names = series([type_name(each) for each in dict.fromkeys(sum(allowed, ()))], "or")
    depends = earlier and (len(allowed) < combination_count or parameter.type_of)
    others = series([f"{each.name!r} as {type_name(number)}" for each, number in earlier.items()])
    return f"{definition.name}'s {parameter} is {actual}, but " + (
        f"with {others}, its OpDef takes {names}" if depends else f"its OpDef takes {names}"
    )
