"""Predict the time of a collective, with the flags and the table of hccl_test."""

import argparse
import os
import sys
from typing import TYPE_CHECKING

from hcclsim._cli import jobs
from hcclsim._data.usage import UsageError, integer
from hcclsim._options import MAX_RANKS, Options

if TYPE_CHECKING:
    from hcclsim._data.dtypes import DataType
    from hcclsim._network.schedules import Pattern
    from hcclsim._tuning.benchmark_fabric import BenchmarkFabric

_MAX_ROWS = 1000
_USUAL_BYTES = 64 << 20
_COPIES = 3  # A checking rank holds this many copies of the tensor at once.
_HARDWARE_FLAGS = {"-z": "--zero_copy", "-m": "--symmetric_memory", "-s": "--nslb"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("collective", metavar="OP", help="all_reduce, all_gather, reduce_scatter or all_to_all")
    add(
        "-n",
        type=int,
        default=8,
        metavar="RANKS",
        help="the number of ranks, and not of iterations as in hccl_test (default: 8)",
    )
    add("--chip", help=jobs.CHIP_HELP)
    add(
        "-p",
        "--npus",
        type=int,
        metavar="RANKS",
        help="the number of ranks in each server (default: as many as a server holds)",
    )
    add(
        "-d",
        "--datatype",
        default="fp32",
        metavar="TYPE",
        help="the type of the elements, such as int8, fp16 or bfp16 (default: fp32)",
    )
    add(
        "-o",
        "--op",
        default="sum",
        choices=("sum", "prod", "max", "min"),
        help="the reduce op (default: sum)",
    )
    add(
        "-c",
        "--check",
        type=int,
        default=1,
        choices=(0, 1, 2),
        help="1 (the default) and 2 also move and check real data; 0 only predicts the time",
    )
    add("--algorithm", metavar="NAME", help="use this algorithm, such as ring, among all the ranks")
    add(
        "--engine",
        default="host",
        choices=("host", "kernel"),
        help="whether host code (the default) or a kernel's Hccl server runs the collective",
    )
    add = parser.add_argument_group(
        "sizes of the whole tensor, such as 512, 8K or 64M"
    ).add_argument
    add("-b", "--minbytes", metavar="SIZE", help="the first size (default: 64M, or -e if smaller)")
    add("-e", "--maxbytes", metavar="SIZE", help="the last size (default: 64M, or -b if larger)")
    add(
        "-i",
        "--stepbytes",
        metavar="SIZE",
        help="add this to the size for each row (default: a tenth of the range)",
    )
    add(
        "-f",
        "--stepfactor",
        type=float,
        metavar="FACTOR",
        help="multiply the size by this for each row, instead of adding to it",
    )
    ignored = parser.add_argument_group(
        "flags of hccl_test that are accepted, but do not change a prediction"
    ).add_argument
    ignored("--iters", type=int, default=20, metavar="N")
    ignored("-w", "--warmup_iters", type=int, default=10, metavar="N")
    ignored("-r", "--root", type=int, metavar="RANK")
    ignored("-t", "--onlydevicetime", type=int, choices=(0, 1))
    for flags in _HARDWARE_FLAGS.items():
        ignored(*flags, choices=("0",))
    ignored("-a", "--accelerator", choices=("default",))


def execute(arguments: argparse.Namespace) -> int:
    options = Options.parse(chip=arguments.chip)

    from hcclsim._data.arithmetic import round_up
    from hcclsim._engine.clock import PICOSECONDS_PER_US
    from hcclsim._reports.summary import caveats
    from hcclsim._tuning import hccl_test
    from hcclsim._tuning.benchmark_fabric import BenchmarkFabric

    pattern = hccl_test.pattern_named(arguments.collective)
    in_kernel = arguments.engine == "kernel"
    fabric = BenchmarkFabric(
        options.chip, arguments.n, arguments.npus, arguments.algorithm, in_kernel
    )
    dtype = _dtype(arguments.datatype, pattern, fabric)
    smallest, largest, sizes = _sizes(arguments)
    iters = integer(arguments.iters, "--iters", 1), integer(arguments.warmup_iters, "-w", 0)
    multiple = 1 if pattern == "all_reduce" else fabric.size
    counts = [round_up(max(size // dtype.sizeof(), 1), multiple) for size in sizes]
    routes = [fabric.host_route(pattern, count * dtype.sizeof()) for count in counts]
    checks = ["NULL"] * len(counts)
    if arguments.check:
        checks = _check(options, fabric, pattern, dtype, arguments.op, counts)
    predictions = [fabric.predict(route) for route in routes]
    print(hccl_test.banner(smallest, largest, *iters), hccl_test.HEADER, sep="\n")
    for route, prediction, check in zip(routes, predictions, checks, strict=True):
        print(hccl_test.row(route.nbytes, prediction.time / PICOSECONDS_PER_US, check))
    uncalibrated = {name for each in predictions for name in each.uncalibrated}
    what_if = {name for each in predictions for name in each.what_if}
    used = ", then ".join(dict.fromkeys(route.plan.algorithm for route in routes))
    note = f"hcclsim: predicted for {fabric.size} x {fabric.chip.name}, by {used}"
    print("; ".join(filter(None, [note, caveats(uncalibrated, what_if)])))
    return int("failed" in checks)


def _dtype(name: str, pattern: "Pattern", fabric: "BenchmarkFabric") -> "DataType":
    from hcclsim._data import dtypes
    from hcclsim._tuning.hccl_test import TYPES

    limits = fabric.chip._hccl
    offered = limits.reduce_types if "reduce" in pattern else limits.copy_types
    known = {spelling: own for spelling, own in TYPES.items() if own in offered}
    if (own := known.get(name.lower(), name.lower())) not in offered:
        choice = ", ".join(known)
        raise UsageError(
            f"-d for {pattern} on the {fabric.chip.name} is one of {choice}, not {name!r}"
        )
    dtype: DataType = getattr(dtypes, own)
    return dtype


def _sizes(arguments: argparse.Namespace) -> tuple[int, int, list[int]]:
    from hcclsim._tuning.hccl_test import size_named

    flags = {"-b": arguments.minbytes, "-e": arguments.maxbytes}
    given = {flag: size_named(text, flag) for flag, text in flags.items() if text is not None}
    smallest = given.get("-b", min(given.get("-e") or _USUAL_BYTES, _USUAL_BYTES))
    largest = given.get("-e", max(smallest, _USUAL_BYTES))
    if not 0 < smallest <= largest:
        raise UsageError(f"-b must be from 1 to the {largest} bytes of -e, not {smallest}")
    factor, step = arguments.stepfactor, max((largest - smallest) // 10, 1)
    if arguments.stepbytes is not None:
        # A step of 0 would repeat one row for ever.
        step = size_named(arguments.stepbytes, "-i") or largest
    if factor is not None and not 1 < factor <= 1 << 40:
        raise UsageError(f"-f must be a factor above 1, such as 2, not {factor:g}")
    sizes, size = list[int](), smallest
    while size <= largest:
        if len(sizes) == _MAX_ROWS:
            raise UsageError(f"that makes more than {_MAX_ROWS} rows; raise -i or -f")
        sizes.append(size)
        size = max(int(size * factor), size + 1) if factor else size + step
    return smallest, largest, sizes


def _check(
    options: Options,
    fabric: "BenchmarkFabric",
    pattern: "Pattern",
    dtype: "DataType",
    op: str,
    counts: list[int],
) -> list[str]:
    from hcclsim._diagnostics.render import render
    from hcclsim._launcher.supervisor import supervise
    from hcclsim._tuning.checked_run import check

    needed = _COPIES * fabric.size * counts[-1] * dtype.sizeof()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if fabric.size > MAX_RANKS or needed > memory:
        raise UsageError(
            f"a check moves real data, among at most {MAX_RANKS} ranks and in this host's "
            f"{memory >> 30} GiB; add -c 0 to time the schedule alone"
        )
    outcome = supervise(
        lambda: [check(fabric, pattern, dtype, op, count) for count in counts], fabric.size, options
    )
    if outcome.failed:
        print(render(outcome.diagnostics), file=sys.stderr)
        return ["failed"] * len(counts)
    verdicts = zip(*outcome.unpickled_results(), strict=True)
    return ["success" if all(ranks) else "failed" for ranks in verdicts]
