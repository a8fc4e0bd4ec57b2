"""How much memory each rank takes during the launches of examples/mc2, at their real shapes.

    python benchmarks/workload_memory.py [NAME ...]

Prints a Markdown table, and fails if a rank is over its budget. It needs Linux and glibc.
"""

import argparse
import contextlib
import ctypes
import importlib
import io
import re
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

import hcclsim
from hcclsim.asc._kernel import Kernel

EXAMPLES = Path(__file__).parents[1] / "examples" / "mc2"
WORKLOADS = {  # ranks and chip
    "all_gather_matmul": (8, "950"),
    "matmul_reduce_scatter": (8, "950"),
    "matmul_all_reduce": (8, "950"),
    "matmul_all_reduce_add_rms_norm": (8, "A2"),
    "all_to_all_v_grouped_matmul": (8, "950"),
    "moe_dispatch_combine": (16, "A3"),
}
MIB = 1 << 20
FACTOR, FIXED_MIB = 1.5, 64


class Sample(NamedTuple):
    """One launch on one rank, in MiB."""

    tensors: float
    growth: float  # of private memory, at its peak
    shared: float  # pages that the host's ranks have in common, and that this one has mapped

    @property
    def budget(self):
        return FACTOR * self.tensors + FIXED_MIB

    @property
    def load(self):
        return (self.tensors + self.growth) / self.budget


def status(field):
    text = Path("/proc/self/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+) kB", text)[1]) / 1024


def measure(name):
    """Runs in a rank: the example's launches, with the memory's high-water mark reset for each."""
    samples, launch = [], Kernel._launch

    def measured(kernel, blocks, *args, **kwargs):
        tensors = sum(each.nbytes for each in args if isinstance(each, np.ndarray)) / MIB
        ctypes.CDLL(None).malloc_trim(0)  # or the launch could grow into freed memory unseen
        Path("/proc/self/clear_refs").write_text("5")
        before, shared_before = status("VmRSS"), status("RssShmem")
        result = launch(kernel, blocks, *args, **kwargs)
        shared = status("RssShmem") - shared_before
        samples.append(Sample(tensors, status("VmHWM") - before - shared, shared))
        return result

    Kernel._launch = measured
    sys.path.insert(0, str(EXAMPLES))
    with contextlib.redirect_stdout(io.StringIO()):
        importlib.import_module(name).main(["--real"])
    return [tuple(sample) for sample in samples]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(WORKLOADS))
    names = parser.parse_args().names or WORKLOADS
    if unknown := set(names) - set(WORKLOADS):
        parser.error(f"no workload is called {min(unknown)}")
    print("| Workload | Ranks | Tensors | Growth | Sum | Budget | Shared |")
    print("|---|" + "--:|" * 6)
    over = []
    for name in names:
        ranks, chip = WORKLOADS[name]
        results = hcclsim.run(measure, ranks, (name,), chip=chip, strict=True)
        samples = [Sample(*each) for result in results for each in result]
        worst = max(samples, key=lambda sample: sample.load)
        sizes = worst.tensors, worst.growth, worst.tensors + worst.growth, worst.budget
        cells = [f"{size:.0f}" for size in (*sizes, max(each.shared for each in samples))]
        print(f"| `{name}` | {ranks} | {' | '.join(cells)} |", flush=True)
        over += [name] * (worst.load > 1)
    if over:
        sys.exit(f"over budget: {', '.join(over)}")


if __name__ == "__main__":
    main()
