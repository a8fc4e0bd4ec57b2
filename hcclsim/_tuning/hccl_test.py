"""The vendor's hccl_test, as a terminal shows it: its names, its sizes and its table."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from hcclsim._data.usage import UsageError, suggestion
from hcclsim._data.user_files import BadFile
from hcclsim._network.schedules import Pattern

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

_HEADER = re.compile(r"data_size\W*Bytes.*ave?g_time", re.IGNORECASE)
_ROW = re.compile(r"(?:^|[\s>:\]])(\d+)\s*\|([^|]*)\|([^|]*)\|\s*(\w*)")
_PROGRAM = re.compile(r"(?:^|[\s/])(\w+)_test(?=\s+-|\s*$)")
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Run(NamedTuple):
    """What one table was measured on. None stands for what a paste does not say."""

    pattern: Pattern | None = None
    ranks: int | None = None
    ranks_per_server: int | None = None


def pattern_named(name: str) -> Pattern:
    """Also from AllReduce, alltoall and ./bin/all_reduce_test."""
    plain = name.rpartition("/")[2].lower().removesuffix("_test").replace("-", "").replace("_", "")
    for pattern in PATTERNS:
        if plain == pattern.replace("_", ""):
            return pattern
    advice = suggestion(name, PATTERNS) or f"; choose from {', '.join(PATTERNS)}"
    raise UsageError(f"hcclsim times no collective called {name!r}{advice}")


def size_named(text: str, flag: str) -> int:
    match = re.fullmatch(r"(\d{1,20})([KMG]?)(I?B)?", text.strip().upper(), re.ASCII)
    size = int(match[1]) << 10 * " KMG".index(match[2] or " ") if match else -1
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


def read_rows(text: str) -> Iterator[tuple[Run, int, float]]:
    """Each row's run, bytes and microseconds. A pasted command line tells the run."""
    run, in_table = Run(), False
    for number, line in enumerate(_ESCAPE.sub("", text).replace("\\\n", " ").split("\n"), 1):
        if _HEADER.search(line):
            in_table = True
        elif program := _PROGRAM.search(line):
            run = _run_of(program[1], line[: program.start()], line[program.end() :]) or run
        elif in_table and (cells := _ROW.search(line)):
            nbytes, time, _, check = cells.groups()
            if check.lower() == "failed":
                raise BadFile(f"the check failed on line {number}; remove that row, or rerun it")
            if not 0 < (microseconds := _number(time)) < math.inf:
                raise BadFile(f"line {number} has {time.strip()!r} where a time should be")
            if not 0 < _number(nbytes) <= MAX_BYTES:
                raise BadFile(f"the size on line {number} is not from 1 byte to 1024G")
            yield run, int(nbytes), microseconds


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _run_of(program: str, before: str, after: str) -> Run | None:
    """Before the program, -n is mpirun's and counts ranks. After it, -n counts iterations."""
    if program == "hccl":  # the folder, in a prompt or a cd
        return None
    try:
        pattern = pattern_named(program)
    except UsageError:
        known = ", ".join(PATTERNS)
        raise BadFile(f"it has a run of {program}_test; keep only those of {known}") from None
    ranks = re.search(r"\s--?np?[\s=]+(\d{1,9})\b", before)
    width = re.search(r"\s(?:-p|--npus)[\s=]*(\d{1,9})\b", after)
    return Run(pattern, int(ranks[1]) if ranks else None, int(width[1]) if width else None)
