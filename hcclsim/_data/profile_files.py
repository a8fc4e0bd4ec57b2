"""Reads and writes chip profiles. A user's file names a built-in chip and overrides its figures."""

import json
import os
import re
import tomllib
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from itertools import groupby
from typing import Any, get_args

from hcclsim._data import dtypes
from hcclsim._data.chips import ARCHITECTURES, BASES, Chip, Figure
from hcclsim._data.features import Features
from hcclsim._data.usage import UsageError, describe, suggestion
from hcclsim._data.user_files import BadFile, read_text

PROFILE_FORMAT = 1
_MAX_BYTES = 1 << 20
_LEAST_GB_S = 0.001
_FOLDER = os.path.join(os.path.dirname(__file__), "profiles")
_NOT_FIGURES = ("name", "architecture", "_has", "_figures", "_spelling")
_CHOICE = ", ".join(ARCHITECTURES)


def load_chip(spelling: object) -> Chip:
    """A built-in chip by its name, or a user's profile by its path."""
    text = os.fsdecode(spelling) if isinstance(spelling, os.PathLike) else str(spelling)
    if text.upper() in ARCHITECTURES:
        return _built_in(text.upper())
    if not (text.lower().endswith(".toml") or os.path.isfile(text)):
        raise UsageError(f"unknown chip {spelling!r}; choose from {_CHOICE}, or give a .toml file")
    try:
        name, figures = _parse_profile(_read(text))
        return _build(name, {**_built_in(name)._figures, **figures}, text, _built_in(name)._has)
    except BadFile as fault:
        raise UsageError(f"the chip profile {text!r} cannot be used: {fault}") from None


def chips_where(has: Callable[[Chip], bool]) -> list[str]:
    """The chips that have a feature, for the message that refuses it on another."""
    return [name for name in ARCHITECTURES if has(_built_in(name))]


def with_figures(chip: Chip, figures: Mapping[str, Figure]) -> Chip:
    return _build(chip.name, {**chip._figures, **figures}, chip._spelling, chip._has)


def figure_value(chip: Chip, name: str) -> float:
    """The value of a figure that is a number, by its dotted name."""
    value = chip._figures[name].value
    assert not isinstance(value, tuple)
    return value


def overrides(chip: Chip) -> dict[str, Figure]:
    """The figures in which a chip differs from its built-in profile."""
    built_in = _built_in(chip.name)._figures
    return {name: each for name, each in chip._figures.items() if each != built_in[name]}


def fingerprint(chip: Chip) -> str:
    """Equal for equal profiles, wherever their files lie."""
    changes = sorted((name, each.value) for name, each in overrides(chip).items())
    if not changes:
        return chip.name
    return f"{chip.name} with changes {zlib.crc32(repr(changes).encode()):08x}"


def bounds(name: str) -> tuple[float, float]:
    """The least and the most that a profile may give a figure."""
    _, low, high = get_args(_TYPES[name])
    return low, high


def profile_text(chip: Chip) -> str:
    """A file that gives this chip."""
    lines, changed = [f"format = {PROFILE_FORMAT}", f'base = "{chip.name}"'], overrides(chip)
    names = [name for name in _TYPES if name in changed]
    for table, members in groupby(names, lambda name: name.rpartition(".")[0]):
        if table:
            lines += ["", f"[{table}]"]
        for name in members:
            given = changed[name]._asdict().items()
            pairs = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in given)
            lines.append(f"{name.rpartition('.')[2]} = {{ {', '.join(pairs)} }}")
    return "\n".join(lines) + "\n"


@cache
def _built_in(name: str) -> Chip:
    table = _read(os.path.join(_FOLDER, f"{name}.toml"))
    features = Features(**dict.fromkeys(table.pop("features"), True))
    return _build(*_parse_profile(table), name, features)


def _members(kind: Any, prefix: str) -> Iterator[tuple[str, str, Any]]:
    """Each field's own name, its dotted name in a file, and its type."""
    for each in fields(kind):
        if each.name not in _NOT_FIGURES:
            yield each.name, prefix + each.name.lstrip("_"), each.type


def _leaves(kind: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    """The dotted name and the type of every figure below a dataclass."""
    for _, name, member in _members(kind, prefix):
        yield from _leaves(member, f"{name}.") if is_dataclass(member) else [(name, member)]


_TYPES = dict(_leaves(Chip, ""))


def _build(name: str, figures: Mapping[str, Figure], spelling: str, has: Features) -> Chip:
    def values(kind: Any, prefix: str) -> dict[str, Any]:
        return {
            own: member(**values(member, f"{at}.")) if at not in _TYPES else figures[at].value
            for own, at, member in _members(kind, prefix)
        }

    chip = Chip(
        name,
        ARCHITECTURES[name],
        **values(Chip, ""),
        _has=has,
        _figures=figures,
        _spelling=spelling,
    )
    if chip.aiv_count != 2 * chip.aic_count:
        raise BadFile(f"aiv_count must be twice aic_count; set it to {2 * chip.aic_count}")
    return chip


def _read(path: str) -> dict[str, Any]:
    text = read_text(path, _MAX_BYTES)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # Escapes show what an editor hides, such as a no-break space or a curly quote.
        at = re.search(r"at line (\d+)", str(error))
        line = ": " + ascii(text.split("\n")[int(at[1]) - 1][:60]) if at else ""
        raise BadFile(f"it is not TOML: {error}{line}") from None


def _parse_profile(table: dict[str, Any]) -> tuple[str, dict[str, Figure]]:
    """The chip that a profile starts from, and its own figures. Features follow that chip."""
    table.pop("features", None)  # A user may have started from a copy of a built-in file.
    version, base = table.pop("format", PROFILE_FORMAT), str(table.pop("base", "")).strip().upper()
    if str(version).strip().removesuffix(".0") != str(PROFILE_FORMAT):
        raise BadFile(f"it has format {version!r}, but this hcclsim reads {PROFILE_FORMAT}")
    if base not in ARCHITECTURES:
        raise BadFile(f'start it with the chip that it changes, as in base = "A3" ({_CHOICE})')
    return base, dict(_figures(table, ""))


def _figures(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, Figure]]:
    for key, given in table.items():
        name = prefix + key
        if name in _TYPES:
            yield name, _figure(name, given if isinstance(given, dict) else {"value": given})
        elif isinstance(given, dict) and any(each.startswith(f"{name}.") for each in _TYPES):
            yield from _figures(given, f"{name}.")
        else:
            misplaced = [each for each in _TYPES if each.endswith(f".{key}") or each == key]
            advice = f"; did you mean {misplaced[0]}?" if misplaced else suggestion(name, _TYPES)
            raise BadFile(f"a profile has no figure {name!r}{advice}")


def _figure(name: str, given: dict[str, Any]) -> Figure:
    if "value" not in given or given.keys() - set(Figure._fields):
        raise BadFile(f"{name} must be a value, or a table of value, basis and source")
    value, basis, source = Figure(**given)
    if (basis := str(basis).strip().lower()) not in BASES:
        raise BadFile(f"the basis of {name} must be one of {', '.join(BASES)}, not {basis!r}")
    parse = _type_names if _TYPES[name] == tuple[str, ...] else _number
    return Figure(parse(name, value), basis, str(source))


def _number(name: str, value: Any) -> int | float:
    kind, low, high = get_args(_TYPES[name])
    try:
        number = float(str(value))
    except ValueError:
        raise BadFile(f"{name} must be a number, not {describe(value)}") from None
    if not low <= number <= high or (kind is int and not number.is_integer()):
        what = "a whole number" if kind is int else "a number"
        raise BadFile(f"{name} must be {what} from {low} to {high}, not {value}")
    if name.endswith("gb_s") and 0 < number < _LEAST_GB_S:
        raise BadFile(f"{name} must be 0, for no limit, or at least {_LEAST_GB_S}, not {value}")
    return int(number) if kind is int else number


def _type_names(name: str, value: Any) -> tuple[str, ...]:
    known = [each.name for each in vars(dtypes).values() if isinstance(each, dtypes.DataType)]
    if not isinstance(value, list) or not all(each in known for each in value):
        raise BadFile(f"{name} must be a list of names from {', '.join(known)}")
    return tuple(value)
