"""Fit a chip profile to the output of hccl_test on your own hardware."""

import argparse
import os
import shlex
import statistics
import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import TYPE_CHECKING

from hcclsim._data.paths import output_path, would_overwrite
from hcclsim._data.profile_files import load_chip, profile_text, with_figures
from hcclsim._data.usage import UsageError
from hcclsim._data.user_files import BadFile, read_text, replacing
from hcclsim._diagnostics.terminal import printable
from hcclsim._diagnostics.wording import counted

if TYPE_CHECKING:
    from hcclsim._tuning.fitting import Point

_MAX_BYTES = 8 << 20
_FEWEST_SIZES, _MOST_ROWS = 3, 1000
_POOR_FIT = 0.15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = 'It needs SciPy. In a clone, install it with: pip install ".[calibrate]"'
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="the output of hccl_test, as pasted from a terminal; - reads standard input",
    )
    add(
        "--chip",
        required=True,
        help="the chip that was measured: 950, A3, A2, or the path of a .toml profile to refine",
    )
    add("-o", "--output", required=True, metavar="FILE.toml", help="the profile to write")
    add = parser.add_argument_group("for tables that lack their mpirun line").add_argument
    add("--op", help="the collective: all_reduce, all_gather, reduce_scatter or all_to_all")
    add("-n", type=int, metavar="RANKS", help="the number of ranks")
    add("-p", "--npus", type=int, metavar="RANKS", help="the number of ranks in each server")


def execute(arguments: argparse.Namespace) -> int:
    from hcclsim._tuning.fitting import errors, fit

    if not find_spec("scipy"):
        raise UsageError(
            "calibrate needs SciPy, which is not installed; run `pip install scipy`, or in a clone "
            "of hcclsim `uv run --extra calibrate hcclsim calibrate ...`"
        )
    chip, path = load_chip(arguments.chip), output_path(arguments.output, ".toml")
    if any(would_overwrite(path, _input_path(file)) for file in arguments.files):
        raise UsageError(f"-o would overwrite the measurements in {arguments.output!r}")
    points, variables = _read(arguments)
    source = f"hcclsim calibrate, from {len(points)} rows of hccl_test"
    fitted = fit(chip, points, source, with_ports=True)
    changed = {n: each for n, each in fitted._figures.items() if each is not chip._figures[n]}
    before, after = (abs(errors(each, points)) for each in (chip, fitted))
    if is_poor := statistics.median(after) > _POOR_FIT:
        assumed = {name: each._replace(basis="assumed") for name, each in changed.items()}
        fitted = with_figures(chip, assumed)
    try:
        with replacing(path) as file:
            file.write(profile_text(fitted))
    except OSError as error:
        raise UsageError(f"cannot write {arguments.output!r}: {error.strerror}") from None
    for name, figure in changed.items():
        print(f"{name:42} {chip._figures[name].value:>10} -> {figure.value}")
    worst = points[after.argmax()]
    print(
        f"median error on these {len(points)} rows: {statistics.median(after):.1%} "
        f"(it was {statistics.median(before):.1%}); the worst is {after.max():.1%}, "
        f"for {worst.pattern} of {worst.nbytes} bytes on {worst.ranks} ranks"
    )
    if is_poor:
        print("that is a poor fit, so it stays uncalibrated: check --chip, and what each table ran")
    for name, value in variables.items():
        if os.environ.get(name) != value:
            setting = f"{name}={shlex.quote(value)}"
            print(printable(f"the paste sets {setting}, which the fit lacked; export it and rerun"))
    print(printable(f"use it with --chip {shlex.quote(arguments.output)}"))
    return 0


def _input_path(file: str) -> str:
    return "/dev/stdin" if file == "-" else file


def _read(arguments: argparse.Namespace) -> tuple[list["Point"], dict[str, str]]:
    from hcclsim._tuning.hccl_test import HEADER, read_variables

    points: list[Point] = []
    variables: dict[str, str] = {}
    for file in arguments.files:
        left_out: list[str] = []
        try:
            text = read_text(_input_path(file), _MAX_BYTES)
            if not (own := list(_points(text, arguments, left_out.append))):
                absent = f"it has no rows with the columns {HEADER!r}"
                raise BadFile(left_out[0] if left_out else absent)
        except BadFile as fault:
            raise UsageError(f"{file!r} cannot be used: {fault}") from None
        if left_out:
            count = counted(len(left_out), "row")
            print(printable(f"left out {count} of {file!r}: {left_out[0]}"), file=sys.stderr)
        points += own
        variables |= read_variables(text)
    sizes = len({point.nbytes for point in points})
    if sizes < _FEWEST_SIZES or len(points) > _MOST_ROWS:
        raise UsageError(
            f"a fit needs {_FEWEST_SIZES} sizes or more in up to {_MOST_ROWS} rows, not {sizes} "
            f"in {len(points)}; run hccl_test with -b 8K -e 1G -f 2"
        )
    return points, variables


def _points(
    text: str, arguments: argparse.Namespace, leave_out: Callable[[str], None]
) -> Iterator["Point"]:
    from hcclsim._tuning.fitting import Point
    from hcclsim._tuning.hccl_test import PATTERNS, pattern_named, read_rows

    given = pattern_named(arguments.op) if arguments.op else None
    for line, run, nbytes, time in read_rows(text, leave_out):
        try:
            pattern = pattern_named(run.program) if run.program else given
        except UsageError:
            known = ", ".join(PATTERNS)
            raise BadFile(
                f"line {line} is from a run of {run.program}; keep only {known}"
            ) from None
        ranks = run.ranks or arguments.n
        if pattern is None or ranks is None:
            raise BadFile(
                f"it does not say what ran on line {line}, or on how many ranks; "
                "paste each table's mpirun line above it, or give --op and -n"
            )
        if ranks < 2:
            raise BadFile("a collective needs two ranks or more to be timed")
        yield Point(pattern, ranks, run.ranks_per_server or arguments.npus, nbytes, time)
