"""Fit a chip profile to the output of hccl_test on your own hardware."""

import argparse
import os
import statistics
from collections.abc import Iterator
from typing import TYPE_CHECKING

from hcclsim._data.profile_files import load_chip, profile_text
from hcclsim._data.usage import UsageError
from hcclsim._data.user_files import BadFile, read_text
from hcclsim._diagnostics.render import printable
from hcclsim._options import output_path

if TYPE_CHECKING:
    from hcclsim._tuning.fitting import Point

_MAX_BYTES = 8 << 20
_FEWEST_ROWS, _MOST_ROWS = 3, 1000
_POOR_FIT = 0.15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="as pasted from a terminal; - is standard input")
    add("--chip", required=True, help="what was measured: 950, A3, A2, or a profile to refine")
    add("-o", "--output", required=True, metavar="FILE.toml", help="the profile to write")
    unsaid = parser.add_argument_group("for tables pasted without their command line").add_argument
    unsaid("--op", help="all_reduce, all_gather, reduce_scatter or all_to_all")
    unsaid("-n", type=int, metavar="RANKS")
    unsaid("-p", "--npus", type=int, metavar="RANKS", help="in each server")


def execute(arguments: argparse.Namespace) -> int:
    from hcclsim._tuning.fitting import errors, fit

    chip, path = load_chip(arguments.chip), output_path(arguments.output)
    if os.path.realpath(path) in map(os.path.realpath, arguments.files):
        raise UsageError(f"-o would overwrite the measurements in {arguments.output!r}")
    points = [point for file in arguments.files for point in _points(file, arguments)]
    if not _FEWEST_ROWS <= len(set(points)) <= len(points) <= _MOST_ROWS:
        raise UsageError(
            f"a fit needs {_FEWEST_ROWS} to {_MOST_ROWS} different rows, not {len(set(points))}; "
            "run hccl_test with -b 8K -e 1G -f 2"
        )
    fitted = fit(chip, points, f"hcclsim calibrate, from {len(points)} rows of hccl_test")
    try:
        with open(path, "w", encoding="utf-8") as file:
            file.write(profile_text(fitted))
    except OSError as error:
        raise UsageError(f"cannot write {arguments.output!r}: {error.strerror}") from None
    for name, figure in fitted._figures.items():
        if figure is not chip._figures[name]:
            print(f"{name:42} {chip._figures[name].value:>10} -> {figure.value}")
    before, after = (statistics.median(abs(errors(each, points))) for each in (chip, fitted))
    print(f"median error on these {len(points)} rows: {after:.1%} (it was {before:.1%})")
    if after > _POOR_FIT:
        print("that is a poor fit: check the chip, the collective and the number of ranks")
    print(printable(f"use it with --chip {arguments.output}"))
    return 0


def _points(file: str, arguments: argparse.Namespace) -> Iterator["Point"]:
    from hcclsim._tuning.fitting import Point
    from hcclsim._tuning.hccl_test import HEADER, pattern_named, read_rows

    given = pattern_named(arguments.op) if arguments.op else None
    try:
        rows = list(read_rows(read_text("/dev/stdin" if file == "-" else file, _MAX_BYTES)))
        if not rows:
            raise BadFile(f"it has no rows under a header like {HEADER!r}")
        for run, nbytes, time in rows:
            pattern, width = run.pattern or given, run.ranks_per_server or arguments.npus
            ranks = run.ranks or arguments.n or width
            if not (pattern and ranks):
                raise BadFile(
                    "it does not say what ran; paste the command too, or give --op and -n"
                )
            if ranks < 2:
                raise BadFile("a collective needs two ranks or more to be timed")
            yield Point(pattern, ranks, width, nbytes, time)
    except BadFile as fault:
        raise UsageError(f"{file!r} cannot be used: {fault}") from None
