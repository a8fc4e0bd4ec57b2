"""How close predicted times come to published ones, on series that the fit has not seen.

    python benchmarks/accuracy.py TIMINGS.json [--plot docs/accuracy.png]

TIMINGS.json lists measurements from the sources that docs/time.md credits. Each has `series`,
`op`, `ranks`, `time_us`, and `bytes` or `shape`. It needs matplotlib for the plot.
"""

import argparse
import itertools
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from scipy.interpolate import RegularGridInterpolator
from scipy.optimize import least_squares

import hcclsim
from hcclsim import asc
from hcclsim._comm.mailbox import Mailbox
from hcclsim._data.chips import Figure
from hcclsim._data.profile_files import load_chip, with_figures
from hcclsim._device.isa.cube import arithmetic
from hcclsim._device.isa.cube.matrix import Matrix
from hcclsim._device.library.matmul import cube, datapath, storage
from hcclsim._job import context
from hcclsim._options import Options
from hcclsim._tuning import fitting

sys.path.insert(0, str(Path(__file__).parents[1] / "examples" / "mc2"))
import common
import matmul_all_reduce

# The built-in figures have seen every series, so each fit starts from these instead: the
# documented link rates, and round numbers.
BLIND_START = {
    "die_link.gb_s": 224,
    "server_link.gb_s": 196,
    "host_engine.start_us": 0,
    "host_engine.step_us": 10,
    "host_engine.floor_us": 100,
    "host_engine.reduce_gb_s": 1000,
    "host_engine.staging_gb_s": 1000,
    "small_host_engine.start_us": 10,
    "small_host_engine.peer_us": 1,
    "small_host_engine.link_share": 0.5,
    "small_host_engine.port_share": 0.5,
    "small_host_engine.slice_limit": 0,
    "small_host_engine.spanning_limit": 0,
}
EFFICIENCIES, L2_RATES = [0.8, 0.95], [4000, 5500, 8000]
FUSED = {"m": 4096, "k": 3072, "n": 8192, "first": 512, "rest": 896, "cores": 20, "us": 1262}


class Result(NamedTuple):
    series: str
    size: int  # bytes, or M
    measured: float
    predicted: float

    @property
    def error(self):
        return abs(self.predicted / self.measured - 1)


def changed(chip, figures, prefix="timing."):
    return with_figures(chip, {prefix + name: Figure(value) for name, value in figures.items()})


def point(row):
    """The data set counts AllGather and ReduceScatter by the rank's share."""
    whole = row["bytes"] * (row["ranks"] if row["op"] in ("all_gather", "reduce_scatter") else 1)
    return fitting.Point(row["op"], row["ranks"], None, whole, measured(row))


def measured(row):
    return row["time_us"] - row.get("offset_us", 0)


def fit_collectives(rows):
    return fitting.fit(changed(load_chip("A3"), BLIND_START), [*map(point, rows)], "")


def collective_fold(rows, series):
    chip = fit_collectives([row for row in rows if row["series"] != series])
    unseen = [row for row in rows if row["series"] == series]
    times = fitting.predicted(chip, [*map(point, unseen)])
    return [Result(series, r["bytes"], measured(r), t) for r, t in zip(unseen, times, strict=True)]


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_0)
def matmul(a, b, c, tiling):
    common.multiply(common.new_matmul(asc.TPipe()), tiling, a, b, c, tiling.m)


def matmul_time(row, figures):
    """The simulator's own kernel, tiler and clock. Only the numbers are left out, for speed."""
    chip = changed(load_chip("A2"), figures)
    context.install(context.RankContext(Options(chip, check="none"), Mailbox()))
    m, n, k = (row["shape"][axis] for axis in "mnk")
    arrays = [np.empty(shape, np.float16) for shape in ((m, k), (k, n), (m, n))]

    def nothing(*_):
        return Matrix(np.zeros((1, 1)))

    def narrow(self, *_):
        return Matrix(np.broadcast_to(np.float16(0), self.single[:2]))

    with (
        mock.patch.object(datapath.Datapath, "load", nothing),
        mock.patch.object(arithmetic, "multiply", nothing),
        mock.patch.object(cube.Cube, "_narrow", narrow),
        mock.patch.object(storage.Stored, "write", nothing),
    ):
        return matmul[row["cores"]](*arrays, common.cube_tiling(m, k, n, row["cores"])).time_us


def matmul_figures(efficiency, l2_gb_s, launch_us=0):
    return {"cube.efficiency": efficiency, "copy.l2_gb_s": l2_gb_s, "launch_us": launch_us}


def matmul_grid(row):
    grid = itertools.product(EFFICIENCIES, L2_RATES)
    return np.reshape([matmul_time(row, matmul_figures(*at)) for at in grid], (2, -1))


def fit_matmuls(rows, grids):
    """Each run takes a while, so the fit interpolates between runs on a grid."""
    axes = np.log(EFFICIENCIES), np.log(L2_RATES)
    log_times = RegularGridInterpolator(axes, np.log(np.stack(grids, -1)))
    times = np.array([*map(measured, rows)])
    limits = [[axis[0] for axis in axes] + [-2], [axis[-1] for axis in axes] + [4]]

    def misses(logs):
        return np.log((np.exp(log_times(logs[:2])[0]) + np.exp(logs[2])) / times)

    best = least_squares(misses, np.mean(limits, 0), bounds=limits, loss="soft_l1", f_scale=0.05)
    return matmul_figures(*(float(f"{value:.3g}") for value in np.exp(best.x)))


def matmul_result(row, figures):
    return Result(row["series"], row["shape"]["m"], measured(row), matmul_time(row, figures))


def fused_rank():
    m, k, n, first, rest, cores, _ = FUSED.values()
    tiling = common.PiecewiseTiling(m=m, k=k, n=n)
    command = asc.HcclCMDType.HCCL_CMD_ALLREDUCE
    common.fill_collective(tiling, hcclsim.world(), command, "AllReduce=level0:fullmesh")
    for run, top, rows, count in ((tiling.tiles, 0, first, 1), (tiling.tail, first, rest, 4)):
        run.first_row, run.rows, run.count = top, rows, count
        run.cube = common.cube_tiling(rows, k, n, cores)
    arrays = [np.zeros(shape, np.float16) for shape in ((m, k), (k, n), (m, n))]
    return matmul_all_reduce.matmul_all_reduce[cores](*arrays, tiling).time_us


def tell(title, results):
    median, tail = np.percentile([each.error for each in results], [50, 90])
    print(f"| {title} | {len(results)} | {median:.1%} | {tail:.1%} |")


def plot(panels, path):
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(1, len(panels), figsize=(11, 3.8), layout="constrained")
    for axis, (title, label, results, kind) in zip(axes, panels, strict=True):
        colours = {}
        for series, own in itertools.groupby(results, lambda each: each.series):
            sizes, ratios = zip(*((e.size, e.predicted / e.measured) for e in own), strict=True)
            name = kind(series) * (kind(series) not in colours)
            colour = colours.setdefault(kind(series), f"C{len(colours)}")
            axis.loglog(sizes, ratios, ".-", color=colour, label=name, lw=0.7, alpha=0.8)
        ticks = [0.25, 0.5, 0.8, 1, 1.25, 2, 4]
        axis.axhspan(0.9, 1.1, color="0.9", zorder=0, label="within 10%")
        axis.set(title=title, xlabel=label, ylabel="predicted / measured", ylim=(0.15, 8))
        axis.set_yticks(ticks, map(str, ticks))
        axis.minorticks_off()
        axis.legend(fontsize="small")
    figure.savefig(path, dpi=90, metadata={"Software": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timings", type=Path)
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    rows = [row for row in json.loads(args.timings.read_text()) if row.get("calibrate", True)]
    collectives = [row for row in rows if (row["kind"], row["chip"]) == ("collective", "A3")]
    matmuls = [row for row in rows if row["kind"] == "matmul"]
    library = [row for row in matmuls if row["series"].startswith("lib-bf16")]
    others = [
        row
        for row in matmuls
        if row["series"] == "910b2-square-fp16" or (row["chip"] == "A2" and row.get("tuned"))
    ]
    with ProcessPoolExecutor() as pool:
        names = dict.fromkeys(row["series"] for row in collectives)
        folds = pool.map(collective_fold, itertools.repeat(collectives), names)
        timed = [each for fold in folds for each in fold]
        grids, fits = list(pool.map(matmul_grid, library)), {}
        for series in dict.fromkeys(row["series"] for row in library):
            seen = [at for at, row in enumerate(library) if row["series"] != series]
            fits[series] = fit_matmuls([library[at] for at in seen], [grids[at] for at in seen])
        products = list(pool.map(matmul_result, library, [fits[r["series"]] for r in library]))
    whole = fit_matmuls(library, grids)
    print("| Unseen series | Points | Median error | 90th percentile |\n|---|---|---|---|")
    tell("A3 host collectives, all sizes", timed)
    tell("A3 host collectives, from 64 MiB", [each for each in timed if each.size >= 64 << 20])
    tell("Library Matmul, M from 2048", [each for each in products if each.size >= 2048])
    tell("Library Matmul, M below 2048", [each for each in products if each.size < 2048])
    elsewhere = [matmul_result(row, whole) for row in others if row["shape"]["m"] >= 2048]
    tell("Tuned Matmul from two other sources, M from 2048", elsewhere)
    print(f"\nFused: {max(hcclsim.run(fused_rank, 8, chip='A2')):.0f} us against {FUSED['us']} us")
    figures = fit_collectives(collectives)._figures
    whole |= {name: each.value for name, each in figures.items() if each[1:] == ("fitted", "")}
    print("\nFitted to all series, for the profiles:", json.dumps(whole, indent=2))
    if args.plot:
        left = "A3 host collectives", "bytes", timed, lambda series: series.split("-")[1]
        plot([left, ("Library Matmul", "M", products, lambda _: "one line per N and K")], args.plot)


if __name__ == "__main__":
    main()
