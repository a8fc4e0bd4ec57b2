"""Finds the size and the time in a row of hccl_test's table, by the headings above it.

Users paste the table from a terminal, a log or a spreadsheet. Its lines may thus have a prefix,
another separator, or columns in another order. Each heading gives one or two layouts to try.
"""

import csv
import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from hcclsim._data.user_files import BadFile

VERDICTS = ("success", "failed", "null")

_DATA_SIZE = re.compile(r"data.?size", re.IGNORECASE)
_SIZE = re.compile(r"data.?size\W*+([a-z]*+)\W*$", re.IGNORECASE)
_SIZE_IN_BYTES = re.compile(r"data_size\W*Bytes", re.IGNORECASE)
# The program prints aveg_time, and its manual avg_time. Any other time counts if it is alone.
_AVERAGE = re.compile(r"(av(e?g|erage)|mean).?(time|latency)", re.IGNORECASE)
_TIME = re.compile(r"time(?!.?stamp)|latency", re.IGNORECASE)
_BANDWIDTH = re.compile(r"bandwidth", re.IGNORECASE)
_CHECK = re.compile(r"check.?result", re.IGNORECASE)
_INNER_SPACE = re.compile(r" (?=\()|(?<=[a-z]) (?=(size|time|bandwidth|result)\b)", re.IGNORECASE)
_UNIT = re.compile(r"\(\s*(\w+)\s*\)\W*$")
_MICROSECONDS = {"ns": 1e-3, "us": 1, "usec": 1, "\xb5s": 1, "\u03bcs": 1, "ms": 1e3, "s": 1e6}
_VERDICT = re.compile("|".join(VERDICTS), re.IGNORECASE)
_NUMBER = re.compile(r"\d[\d.,]*|\.\d+")
# What mpirun or a log puts before a line ends in one of these.
_PREFIX = re.compile(r"^.*[\s>:\]]")
_SPACED_DIGITS = re.compile(r"\d{1,3}([ \xa0\u202f]\d{3})+([.,]\d+)?")


class Columns(NamedTuple):
    """Where a table has the cells that matter, counted from 0."""

    size: int
    time: int
    bandwidth: int | None
    check: int | None
    width: int
    time_unit_us: float = 1


class Row(NamedTuple):
    size: str
    time: str
    time_unit_us: float
    verdict: str  # One of VERDICTS, or else the text that stands in its place.


# These are hccl_test's own: a size, a time, a bandwidth and a verdict.
USUAL = Columns(size=0, time=1, bandwidth=2, check=3, width=4)


def read_heading(line: str) -> list[Columns] | None:
    """The ways to read the rows below `line`, in the order to try. None if it is no heading."""
    if not _DATA_SIZE.search(line):
        return None
    is_hccl_tests = _SIZE_IN_BYTES.search(line)
    for _, cells in _splits(_INNER_SPACE.sub("", line)):
        sizes = [(at, found) for at, cell in enumerate(cells) if (found := _SIZE.search(cell))]
        if not sizes or not (_matching(_TIME, cells) or is_hccl_tests) or len(cells) < 2:
            continue
        size, heading = sizes[0]
        unit = heading[1]
        if not is_hccl_tests and any(map(_NUMBER.fullmatch, cells)):
            return None  # It is a log's line that mentions a size and a time.
        if unit.lower() not in ("bytes", "byte", "b", ""):
            raise BadFile(f"has sizes in {unit[:40]!r}; give them in bytes, as hccl_test does")
        return _readings(cells, size)
    return [USUAL] if is_hccl_tests else None


def _readings(cells: list[str], size: int) -> list[Columns]:
    times = _matching(_AVERAGE, cells) or [at for at in _matching(_TIME, cells) if at != size]
    bandwidth, check = (min(_matching(each, cells), default=None) for each in (_BANDWIDTH, _CHECK))
    has_usual_check = check in (None, size + USUAL.width - 1)
    if not times and has_usual_check:
        return [USUAL]  # The heading is translated, or the terminal has wrapped it.
    if len(times) != 1:
        raise BadFile(f"has {len(times)} columns of times; call the one to use avg_time(us)")
    unit = found[1].lower() if (found := _UNIT.search(cells[times[0]])) else "us"
    if unit not in _MICROSECONDS:
        raise BadFile(f"has times in {unit[:40]!r}; give them in us, as hccl_test does")
    own = Columns(size, times[0], bandwidth, check, len(cells), _MICROSECONDS[unit])
    if own.time != size + 1 or not has_usual_check:
        return [own]
    # The rows may lack the heading's prefix, and a wrapped heading lacks its last columns.
    usual = USUAL._replace(time_unit_us=own.time_unit_us)
    return [own, usual] if check is not None or own.width > size + USUAL.width else [usual, own]


def read_row(line: str, readings: list[Columns]) -> Row | None:
    """None for any other line, such as a log's or one of npu-smi's table."""
    splits = list(_splits(line))
    for reader, columns, (separator, cells) in product(
        (_row_by_verdict, _row_by_heading), readings, splits
    ):
        if row := reader(cells, columns, separator):
            return row
    return None


def _row_by_verdict(cells: list[str], columns: Columns, separator: str) -> Row | None:
    """A row is found from its verdict, since what comes before it may have bars of its own."""
    if columns.check is None:
        return None
    places = range(len(cells))
    for at in (columns.check, *places) if separator == "|" else [columns.check]:
        size, time = (each + at - columns.check for each in (columns.size, columns.time))
        is_whole = at in places and size in places and time in places
        if not (is_whole and (verdict := _verdict(cells[at]))):
            continue
        if separator == "|":
            values = _without_prefix(cells[size]), _without_prefix(cells[time])
            return Row(*values, columns.time_unit_us, verdict)
        # Prose has commas and spaces too, so there a row must show its numbers.
        numbers = _are_numbers(cells, columns)
        if all(numbers) or (separator != " " and sum(numbers) >= 2):
            return Row(cells[size], cells[time], columns.time_unit_us, verdict)
    return None


def _row_by_heading(cells: list[str], columns: Columns, separator: str) -> Row | None:
    """A row with no verdict that we know must match its heading, cell for cell."""
    values = [*map(_without_prefix, cells)] if separator == "|" else cells
    if len(cells) != columns.width or not all(_are_numbers(values, columns)):
        return None
    if columns.check is None:
        verdict = "failed" if "failed" in map(_verdict, cells) else "null"
    else:
        verdict = cells[columns.check] or "null"  # A spreadsheet may save NULL as nothing.
    return Row(values[columns.size], values[columns.time], columns.time_unit_us, verdict)


def _are_numbers(cells: list[str], columns: Columns) -> list[bool]:
    places = columns.size, columns.time, columns.bandwidth
    return [bool(_NUMBER.fullmatch(cell)) for at, cell in enumerate(cells) if at in places]


def _splits(line: str) -> Iterator[tuple[str, list[str]]]:
    """The cells of a line as a terminal, a spreadsheet and a web page would separate them."""
    if "|" in line:
        yield "|", [cell.strip() for cell in line.split("|")]
    for separator in "\t;,":
        if separator in line:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            yield separator, [cell.strip() for cell in cells]
    yield " ", re.split(r"[\s,;]+", line.strip())


def _matching(pattern: re.Pattern[str], cells: list[str]) -> list[int]:
    return [at for at, cell in enumerate(cells) if pattern.search(cell)]


def _without_prefix(cell: str) -> str:
    # The start of "16 384" is no prefix.
    return cell if _SPACED_DIGITS.fullmatch(cell) else _PREFIX.sub("", cell)


def _verdict(cell: str) -> str | None:
    found = _VERDICT.match(cell.rpartition(">:")[2])  # It may be the first cell after a prefix.
    return found[0].lower() if found else None
