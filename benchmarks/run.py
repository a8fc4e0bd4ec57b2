"""Measures each row beside its peer in one run, and prints the ratios.

    python benchmarks/run.py [--repeats 5] [--only PATTERN] [--earlier PYTHON]

Rows whose peer is missing are skipped: they need torch, and mpi4py with mpich.
`--earlier` adds a row whose peer is another version of hcclsim, installed for that interpreter.
"""

import argparse
import importlib.util
import re
import statistics
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import calls
import cpp
import kernels
import windows
from launches import (
    all_reduce,
    ddp_job,
    idle_rank_mib,
    launch_to_exit,
    main_job,
    marked_test,
    moe_job,
)

KIB, BIG = 1 << 10, 16 << 20
NEEDS = {"Gloo": "torch", "MPICH": "mpi4py"}


class Row(NamedTuple):
    work: str
    ours: Callable[[], float]
    peer_name: str
    peer: Callable[[], float]
    target: float
    unit: str = "s"


def against(work, ours, peer, **targets):
    """`peer` takes the name of a library."""
    return [Row(work, ours, name, partial(peer, name.lower()), targets[name]) for name in targets]


def collective(title, nbytes, dtype="float32", flags=(), **targets):
    ours = partial(all_reduce, "host", nbytes, dtype, flags)
    peer = partial(all_reduce, nbytes=nbytes, dtype=dtype)
    return against(f"AllReduce, {title}", ours, peer, **targets)


def scaling(what, unit):
    ten_times, once = (partial(kernels.scaled, what, scale, unit == "MiB") for scale in (10, 1))
    measure = "memory" if unit == "MiB" else "time"
    return Row(f"Ten times the {what}: {measure}", ten_times, "once", once, 12, unit)


def cpp_loop(work, name, peer_name, target):
    ours, peer = (partial(calls.loop, name, simulated) for simulated in (True, False))
    return Row(work, ours, peer_name, peer, target)


start = partial(launch_to_exit, "host")
moe = windows.MoeRun()
ROWS = [
    *against("Launch to exit, one small AllReduce", start, launch_to_exit, Gloo=0.05, MPICH=0.75),
    Row("Launch to exit, 64 ranks", partial(start, 64), "our 8 ranks", start, 6),
    *against("The main job", main_job, launch_to_exit, Gloo=0.25),
    *against("A 4-rank test", marked_test, partial(launch_to_exit, ranks=4), MPICH=0.2),
    *against("A 4-rank DDP script", partial(ddp_job, "host"), ddp_job, Gloo=0.5),
    *collective("1 KiB float32", KIB, Gloo=0.1),
    *collective("16 MiB float32", BIG, Gloo=0.5, MPICH=0.9),
    *collective("16 MiB float16", BIG, "float16", Gloo=0.33),
    *collective("16 MiB bfloat16", BIG, "bfloat16", Gloo=0.5),
    *collective("16 MiB float32, `--transport zmq`", BIG, flags=("--transport", "zmq"), Gloo=1.0),
    Row(
        "AllReduce, 16 MiB float32, from a kernel",
        partial(all_reduce, "kernel", BIG),
        "from the host",
        partial(all_reduce, "host", BIG),
        1.2,
    ),
    Row("MatmulAllReduce", kernels.matmul_all_reduce, "bare BLAS", kernels.bare_products, 1.2),
    Row(
        "Iterate and GetTensorC",
        partial(kernels.matmul, by_tile=True),
        "IterateAll",
        partial(kernels.matmul, by_tile=False),
        1.5,
    ),
    Row(
        "Vector add, 1 rank",
        partial(kernels.vector_add, simulated=True),
        "`numpy.add`",
        partial(kernels.vector_add, simulated=False),
        25,
    ),
    cpp_loop("C++ tiles through queues", "queued_tiles", "NumPy's tiles", 20),
    cpp_loop("C++ GetValue and SetValue", "scalar_tiles", "NumPy's elements", 5),
    Row("A cold compile of the fused kernel", cpp.cold_compile, "two headers", cpp.two_headers, 5),
    Row("An operator's host code", cpp.host_code, "the limit", lambda: 0.001, 1),
    *(
        Row(
            f"{name} in C++",
            partial(cpp.twin, name, True),
            "Python",
            partial(cpp.twin, name, False),
            1.5,
        )
        for name in cpp.TWINS
    ),
    Row("A window kernel, 4 ranks", moe.wall_time, "their CPU time", moe.cpu_time, 1 / 1.6),
    *(scaling(what, unit) for what in kernels.SCALINGS for unit in ("s", "MiB")),
    Row("An idle rank's memory", idle_rank_mib, "the limit", lambda: 15, 1, "MiB"),
]


def shown(values, unit):
    median = statistics.median(values)
    return f"{median * 1000:.3g} ms" if unit == "s" and median < 1 else f"{median:.3g} {unit}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", default="", metavar="PATTERN", help="the rows that match")
    parser.add_argument("--earlier", metavar="PYTHON", help="it has an earlier hcclsim installed")
    args, rows = parser.parse_args(), list(ROWS)
    if args.earlier:
        earlier = partial(moe_job, args.earlier)
        rows.append(Row("The C++ MoE example", moe_job, "an earlier version", earlier, 0.2))
    main_job()  # warms the file cache
    print("| Work | Ours | Peer | Ratio (range) | Target |\n|---|---|---|---|---|")
    for work, ours, name, peer, target, unit in rows:
        if not re.search(args.only, f"{work} {name}"):
            continue
        if name in NEEDS and not importlib.util.find_spec(NEEDS[name]):
            print(f"| {work} | | {name} needs {NEEDS[name]} | | {target} |")
            continue
        pairs = [(ours(), peer()) for _ in range(args.repeats)]
        ratios = [own / other for own, other in pairs]
        own, other = (shown(side, unit) for side in zip(*pairs, strict=True))
        median = statistics.median(ratios)
        ratio = f"{median:.3g} ({min(ratios):.3g} to {max(ratios):.3g})"
        verdict = f"{target:g}" + ", missed" * (median > target)
        print(f"| {work} | {own} | {name}: {other} | {ratio} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
