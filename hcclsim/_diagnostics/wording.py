"""Phrases that many messages share."""

from collections.abc import Iterable, Sequence
from itertools import groupby

_MAX_RANGES = 8


def ranges(numbers: Iterable[int]) -> str:
    """0, 1, 2, 5 as "0-2, 5"."""
    ordered = sorted(set(numbers))
    runs = [
        [number for _, number in run]
        for _, run in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0])
    ]
    words = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    if len(words) > _MAX_RANGES:
        words = [*words[: _MAX_RANGES - 2], "...", f"{words[-1]} ({len(ordered)} in all)"]
    return ", ".join(words)


def rank_list(ranks: Iterable[int]) -> str:
    distinct = set(ranks)
    noun = "ranks" if len(distinct) > 1 else "rank"
    return f"{noun} {ranges(distinct)}"


def core_list(names: Iterable[str]) -> str:
    """Names such as "AIV 0", "AIV 1" and "AIC 0" as "AIC 0 and AIV 0-1"."""
    numbered: dict[str, list[int]] = {}
    plain = set()
    for name in names:
        kind, _, number = name.rpartition(" ")
        if number.isdigit():
            numbered.setdefault(kind, []).append(int(number))
        else:
            plain.add(name)
    words = [f"{kind} {ranges(numbers)}" for kind, numbers in sorted(numbered.items())]
    return series(words + sorted(plain))


def series(words: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if words[1:] else "".join(words)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
