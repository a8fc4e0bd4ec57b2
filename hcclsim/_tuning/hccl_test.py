"""The vendor's hccl_test, as a terminal shows it: its names, its sizes and its table."""

import math
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hcclsim._data.usage import UsageError, suggestion
from hcclsim._data.user_files import BadFile
from hcclsim._network.schedules import Pattern
from hcclsim._tuning.columns import USUAL, VERDICTS, Row, read_heading, read_row

MAX_RANKS = 4096
MAX_BYTES = 1 << 40
PATTERNS: tuple[Pattern, ...] = ("all_reduce", "all_gather", "reduce_scatter", "all_to_all")
TYPES = {
    **{f"{u}int{bits}": f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)},
    **{f"fp{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "bfp16": "bfloat16",
    "fp8e5m2": "fp8_e5m2",
    "fp8e4m3": "fp8_e4m3fn",
    "fp8e8m0": "fp8_e8m0",
    "hif8": "hifloat8",
}
HEADER = "data_size(Bytes): | aveg_time(us): | alg_bandwidth(GB/s): | check_result:"

_SIZE_UNITS = {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}
_SHORTEST_US, _LONGEST_US = 0.01, 1e9
_LONGEST_LINE = 4000
# Before three digits, a comma could also mark the thousands.
_DECIMAL_COMMA = re.compile(r"^(\d+),(?!\d{3}$)")
_ADVICE = "; write plain numbers, below their table's heading"
_PROGRAM = re.compile(
    r"\b(all_?(?:reduce|gather|to_?all)|reduce_scatter|broadcast|reduce|scatter)(?:vc?)?_test"
    r"(?=\s+-|[\s\"']*$|\s+\d?[|>])"
)
_VARIABLE = re.compile(
    r"\b(HCCL_(?:ALGO|BUFFSIZE|DETERMINISTIC|OP_EXPANSION_MODE|INTER_HCCS_DISABLE))"
    r"=[\"']?([^\s\"']+)"
)
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Run(NamedTuple):
    """What one table was measured on. None stands for what a paste does not say."""

    program: str | None = None
    ranks: int | None = None
    ranks_per_server: int | None = None


def pattern_named(name: str) -> Pattern:
    """The pattern for a name such as all_reduce, AllReduce, alltoall or ./bin/all_reduce_test."""
    plain = name.rpartition("/")[2].lower().removesuffix("_test").replace("-", "").replace("_", "")
    for pattern in PATTERNS:
        if plain == pattern.replace("_", ""):
            return pattern
    advice = suggestion(name, PATTERNS) or f"; choose from {', '.join(PATTERNS)}"
    raise UsageError(f"hcclsim times no collective called {name!r}{advice}")


def size_named(text: str, flag: str) -> int:
    match = re.fullmatch(r"(\d{1,20})([KMG]?)(I?B)?", text.strip().upper(), re.ASCII)
    size = int(match[1]) * _SIZE_UNITS[match[2]] if match else -1
    if not 0 <= size <= MAX_BYTES:
        raise UsageError(f"{flag} must be a size such as 512, 8K or 64M, up to 1024G, not {text!r}")
    return size


def banner(smallest: int, largest: int, iters: int, warmup_iters: int) -> str:
    return (
        f"the minbytes is {smallest}, maxbytes is {largest}, "
        f"iters is {iters}, warmup_iters is {warmup_iters}"
    )


def row(nbytes: int, time_us: float, check: str) -> str:
    bandwidth = nbytes / time_us / 1000 if time_us else 0
    return f"{nbytes:<17} | {time_us:<14.2f} | {bandwidth:<20.5f} | {check}"


def read_rows(text: str, leave_out: Callable[[str], None]) -> Iterator[tuple[int, Run, int, float]]:
    """Each row's line, run, bytes and microseconds. A pasted command line tells the run.

    `leave_out` is told of each row that is passed over, and why.
    """
    run, has_rows, readings = Run(), False, [USUAL]
    for number, line in _lines(text):
        try:
            if heading := read_heading(line):
                if has_rows:  # A second table may be of anything, as from a loop over group sizes.
                    run = Run()
                has_rows, readings = False, heading
            elif program := _PROGRAM.search(line):
                before, after = line[: program.start()], line[program.end() :]
                # Its table may be pasted without a heading, in either form.
                readings = list(dict.fromkeys([*readings, USUAL]))
                run, has_rows = _run_of(program[0], before, after), False
            elif (cells := read_row(line, readings)) and cells.verdict not in VERDICTS:
                leave_out(f"line {number} has {cells.verdict[:40]!r} where success or NULL belongs")
            elif cells:
                has_rows = True
                yield number, run, *_measurement(cells)
        except BadFile as fault:
            raise BadFile(f"line {number} {fault}") from None


def read_variables(text: str) -> dict[str, str]:
    """The HCCL_* variables that a pasted session sets and that affect collectives."""
    return dict(_VARIABLE.findall(text))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Each with its number, without colours, and joined to any that it continues."""
    begun = ""
    for number, piece in enumerate(_ESCAPE.sub("", text).split("\n"), 1):
        line = (begun + piece.rstrip())[-_LONGEST_LINE:]
        begun = line[:-1] + " " if line.endswith("\\") else ""
        if not begun:
            yield number, line


def _measurement(cells: Row) -> tuple[int, float]:
    if cells.verdict == "failed":
        raise BadFile("says that the check failed; remove that row, or rerun it")
    time = _number(_DECIMAL_COMMA.sub(r"\1.", cells.time)) * cells.time_unit_us
    if not _SHORTEST_US <= time <= _LONGEST_US:
        raise BadFile(f"has {cells.time[:40]!r} where a time such as 95.08 belongs{_ADVICE}")
    size = cells.size.removesuffix(".00").removesuffix(".0")
    if not (size.isdecimal() and 0 < _number(size) <= MAX_BYTES):
        raise BadFile(f"has {cells.size[:40]!r} where a size such as 8192 belongs{_ADVICE}")
    return int(size), time


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _run_of(program: str, before: str, after: str) -> Run:
    """Before the program, -n is mpirun's and counts ranks. After it, -n counts iterations."""
    ranks = re.findall(r"\s--?n(?:p|tasks)?[\s=]*(\d{1,9})\b", before)
    width = re.search(r"\s(?:-p|--npus)[\s=]*(\d{1,9})\b", after)
    return Run(program, int(ranks[-1]) if ranks else None, int(width[1]) if width else None)
