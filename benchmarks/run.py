"""Measures each row beside its peer in one run, and prints the ratios.

    python benchmarks/run.py [--repeats 5]

Rows whose peer is missing are skipped: they need torch, and mpi4py with mpich.
 Everything stays on loopback.
"""

import argparse
import importlib.util
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

import hcclsim
from hcclsim import asc

HERE = Path(__file__).parent
MAIN_JOB = HERE.parent / "examples/matmul_all_reduce_add.py"
RANKS = 8


def seconds_of(words, **environment):
    start = time.perf_counter()
    subprocess.run(words, env=os.environ | environment, check=True, capture_output=True)
    return time.perf_counter() - start


def main_job(*flags):
    return seconds_of(
        [sys.executable, "-m", "hcclsim", "launch", "-n", str(RANKS), *flags, MAIN_JOB]
    )


def torchrun_gloo():
    with tempfile.TemporaryDirectory() as folder:
        return seconds_of(
            [
                *(sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={RANKS}"),
                *("--rdzv-backend=c10d", "--rdzv-conf=store_type=file", "--local-addr=127.0.0.1"),
                *(f"--rdzv-endpoint={folder}/rendezvous", HERE / "gloo_all_reduce.py", folder),
            ],
            GLOO_SOCKET_IFNAME="lo",
            OMP_NUM_THREADS="1",
            TORCH_DISABLE_SHARE_RDZV_TCP_STORE="1",
        )


def marked_test():
    """One trivial 4-rank test, with its set-up and teardown, as pytest itself times it."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "junit.xml")
        words = "-m", "pytest", HERE / "trivial_tests.py", f"--junit-xml={report}"
        seconds_of([sys.executable, *words])
        cases = ElementTree.parse(report).iter("testcase")
        return statistics.median(float(case.get("time")) for case in cases)


def mpiexec_mpi4py():
    """Until the last rank is done, because this mpiexec can take two more seconds to exit."""
    mpiexec = Path(sys.executable).with_name("mpiexec.gforker")  # which opens no network port
    script = "from mpi4py import MPI; import time; MPI.COMM_WORLD.Barrier(); print(time.time())"
    start = time.time()
    printed = subprocess.check_output(
        [mpiexec, "-n", "4", sys.executable, "-c", f"import numpy; {script}"],
        env=os.environ | {"UCX_TLS": "self,sm", "FI_PROVIDER": "tcp", "FI_TCP_IFACE": "lo"},
    )
    return max(map(float, re.findall(rb"\d{10}\.\d{3}", printed))) - start


NEEDS = {torchrun_gloo: "torch", mpiexec_mpi4py: "mpi4py"}


@asc.jit
def copy_columns(x, y, tiles):
    """Cores take turns at strided tiles, which is the race detector's hardest ordinary case."""
    source, target = asc.GlobalTensor(), asc.GlobalTensor()
    source.set_global_buffer(x)
    target.set_global_buffer(y)
    local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, 32)
    for tile in range(asc.get_block_idx(), tiles, asc.get_block_num()):
        start = tile // 16 * 512 + tile % 16 * 8
        asc.data_copy(local, source[start], asc.DataCopyParams(4, 1, 15, 0))
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(target[start], local, asc.DataCopyParams(4, 1, 0, 15))
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def copies(tiles, measure):
    def job():
        x, y = np.ones((2, tiles * 32), np.float32)
        copy_columns[8](x, y, 16)  # so that one-off costs do not flatter the ratio
        if measure == "MiB":
            tracemalloc.start()
        start = time.perf_counter()
        copy_columns[8](x, y, tiles)
        elapsed = time.perf_counter() - start
        return elapsed if measure == "s" else tracemalloc.get_traced_memory()[1] / 2**20

    return hcclsim.run(job, 1)[0]


ROWS = [
    ("main job against torchrun + Gloo", main_job, torchrun_gloo, "s", 0.25),
    ("a 4-rank test against an mpiexec start", marked_test, mpiexec_mpi4py, "s", 0.2),
    ("main job against --check none", main_job, partial(main_job, "--check", "none"), "s", 1.5),
    *(
        (
            f"ten times the accesses: {what}",
            partial(copies, 48_000, unit),
            partial(copies, 4_800, unit),
            unit,
            12,
        )
        for what, unit in (("time", "s"), ("memory", "MiB"))
    ),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    main_job()  # warms the file cache
    print("| Row | Ours | Peer | Ratio (range) | Target |\n|---|---|---|---|---|")
    for title, ours, peer, unit, target in ROWS:
        if peer in NEEDS and not importlib.util.find_spec(NEEDS[peer]):
            print(f"| {title} | | {NEEDS[peer]} is not installed | | {target} |")
            continue
        pairs = [(ours(), peer()) for _ in range(repeats)]
        ratios = [own / other for own, other in pairs]
        own, other = (f"{statistics.median(side):.3g} {unit}" for side in zip(*pairs, strict=True))
        ratio = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        print(f"| {title} | {own} | {other} | {ratio} | {target} |", flush=True)


if __name__ == "__main__":
    main()
