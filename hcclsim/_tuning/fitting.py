"""Fits the physical figures of a profile to measured host collectives.

Times change smoothly with most figures, and those are fitted by least squares. A cliff is a size at
which HCCL changes its engine, so that the time jumps. A solver cannot find one, so cliffs are read
from the measurements first. The fit is tried from several starting points, and the best is kept.
"""

import itertools
import statistics
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from hcclsim._data.chips import Chip, Figure
from hcclsim._data.profile_files import bounds, figure_value, with_figures
from hcclsim._engine.clock import PICOSECONDS_PER_US
from hcclsim._network.schedules import Pattern
from hcclsim._network.traffic import Amounts
from hcclsim._tuning.benchmark_fabric import BenchmarkFabric

SMOOTH = [
    f"timing.{section}.{name}"
    for section, names in {
        "die_link": ["gb_s"],
        "server_link": ["gb_s"],
        "network_link": ["gb_s"],
        "host_engine": ["start_us", "step_us", "network_step_us", "floor_us"],
        "small_host_engine": ["start_us", "peer_us", "link_share", "port_share"],
    }.items()
    for name in names
] + ["timing.host_engine.reduce_gb_s", "timing.host_engine.staging_gb_s"]
_SLICE_LIMIT = "timing.small_host_engine.slice_limit"
_SPANNING_LIMIT = "timing.small_host_engine.spanning_limit"
CLIFFS = [_SLICE_LIMIT, _SPANNING_LIMIT]
_PORTS = {
    f"timing.{link}.port_gb_s": f"timing.{link}.gb_s" for link in ("server_link", "network_link")
}

_MEASURED_RANKS = "timing.layout.measured_ranks"

_JUMP = 1.2  # At a cliff, the time grows at least this many times faster than the size.
_TYPICAL_ERROR = 0.05  # A row that is further off than this weighs less, as an outlier.
_PULL = 0.02  # This weight keeps figures that the rows cannot determine near their starting values.
# A figure is left alone unless doubling or halving it changes some row by this much.
_LEAST_EFFECT = 0.02
_LEAST_LATENCY = 0.5  # The fit scales figures, so a latency of 0 starts from this instead.

Values = dict[str, float]  # By the figure's dotted name.


class Point(NamedTuple):
    pattern: Pattern
    ranks: int
    ranks_per_server: int | None
    nbytes: int  # the size of the whole tensor
    time_us: float

    @property
    def cluster(self) -> tuple[int, int | None]:
        return self.ranks, self.ranks_per_server


def predicted(chip: Chip, points: Sequence[Point]) -> Amounts:
    """The chip's time for each point, in microseconds."""
    clusters = {point.cluster for point in points}
    fabrics = {cluster: BenchmarkFabric(chip, *cluster) for cluster in clusters}
    times = []
    for point in points:
        fabric = fabrics[point.cluster]
        route = fabric.host_route(point.pattern, point.nbytes)
        times.append(fabric.predict(route).time / PICOSECONDS_PER_US)
    return np.array(times)


def errors(chip: Chip, points: Sequence[Point]) -> Amounts:
    """Each point's error, as a share of its measured time."""
    ratios: Amounts = predicted(chip, points) / [point.time_us for point in points]
    return ratios - 1


def fit(chip: Chip, points: Sequence[Point], source: str, with_ports: bool = False) -> Chip:
    """Only the figures that the points depend on are changed, and marked as fitted.

    `with_ports` also tries ports that scale with their links, for hardware unlike the profile's.
    """
    start = {name: figure_value(chip, name) for name in SMOOTH + CLIFFS}
    start |= {name: start[name] or _LEAST_LATENCY for name in SMOOTH if name.endswith("_us")}
    # A link's rate has no effect while its port is the slower, so a fit can get stuck there.
    slow_links = {name: start[name] / 2 for name in SMOOTH if name.endswith("link.gb_s")}
    # With no jump to go by, the small engine may end smoothly, or may have been switched off.
    jumps = _cliffs(chip, points)
    cliffs = [jumps] if jumps else [{}, dict.fromkeys(CLIFFS, 0.0)]
    guesses = [start | links | limits for limits in cliffs for links in ({}, slow_links)]
    ports = {
        name: figure_value(chip, name) for name in _PORTS if with_ports and figure_value(chip, name)
    }
    guesses += [start | ports | limits for limits in cliffs if ports]
    _, best = min((_fit_smooth(chip, points, start, each) for each in guesses), key=itemgetter(0))
    kept = _effective(chip, points, best, list(best))
    for port, link in _PORTS.items():  # A port that was scaled with its link changes with it.
        if port in best and (port in kept or link in kept):
            kept += [port, link]
    kept += [name for name in CLIFFS if best[name] != start[name]]
    rounded = {
        name: int(best[name]) if name in CLIFFS else float(f"{best[name]:.4g}") for name in kept
    }
    if (ranks := max(point.ranks for point in points)) > figure_value(chip, _MEASURED_RANKS):
        rounded[_MEASURED_RANKS] = ranks
    return with_figures(chip, {n: Figure(value, "fitted", source) for n, value in rounded.items()})


def _cliffs(chip: Chip, points: Sequence[Point]) -> Values:
    """A change of engine shows as a time that grows faster than the size."""
    found: dict[str, list[int]] = {}
    for pattern, cluster in {(point.pattern, point.cluster) for point in points}:
        series = sorted(at for at in points if (at.pattern, at.cluster) == (pattern, cluster))
        steps = [
            (larger.time_us / smaller.time_us * smaller.nbytes / larger.nbytes, smaller)
            for smaller, larger in itertools.pairwise(series)
            if smaller.nbytes < larger.nbytes
        ]
        if not steps:
            continue
        growth, before = max(steps)
        if growth <= _JUMP:
            continue
        if BenchmarkFabric(chip, *cluster).topology.server_count > 1:
            found.setdefault(_SPANNING_LIMIT, []).append(before.nbytes)
        else:
            found.setdefault(_SLICE_LIMIT, []).append(before.nbytes // before.ranks)
    return {name: statistics.median_high(sizes) for name, sizes in found.items()}


def _fit_smooth(
    chip: Chip, points: Sequence[Point], start: Values, guess: Values
) -> tuple[float, Values]:
    """The cost and the figures of one fit from `guess`.

    The solver works on the logarithm of each figure's ratio to its value in `start`.
    """
    from scipy.optimize import least_squares

    # A rate of 0 marks a part that the chip lacks.
    names = [name for name in SMOOTH if start[name]]
    origin, (low, high) = np.array([start[n] for n in names]), np.array([*map(bounds, names)]).T

    def figures(logs: Amounts) -> Values:
        values = np.clip(origin * np.exp(np.clip(logs, -20, 20)), low, high)
        fitted = guess | dict(zip(names, values.tolist(), strict=True))
        for port in _PORTS.keys() & guess.keys():
            scaled = guess[port] * fitted[_PORTS[port]] / start[_PORTS[port]]
            fitted[port] = float(np.clip(scaled, *bounds(_PORTS[port])))
        return fitted

    def residuals(logs: Amounts) -> Amounts:
        misses = np.log1p(errors(_with(chip, figures(logs - 1)), points))
        return np.append(misses, _PULL * (logs - 1))

    # The solver's steps are relative, so it starts from ones rather than zeros.
    how = {"loss": "soft_l1", "f_scale": _TYPICAL_ERROR, "diff_step": 1e-3, "ftol": 1e-4}
    result = least_squares(
        residuals, 1 + np.log([guess[n] for n in names] / origin), max_nfev=40, **how
    )
    return result.cost, figures(result.x - 1)


def _effective(chip: Chip, points: Sequence[Point], figures: Values, names: list[str]) -> list[str]:
    """Those of `names` on which the time of some point depends."""
    times = predicted(_with(chip, figures), points)

    def effect(name: str, factor: float) -> float:
        changed = predicted(_with(chip, figures | {name: figures[name] * factor}), points)
        return float(np.abs(changed / times - 1).max())

    return [name for name in names if max(effect(name, 2), effect(name, 0.5)) > _LEAST_EFFECT]


def _with(chip: Chip, values: Mapping[str, float]) -> Chip:
    return with_figures(chip, {name: Figure(value) for name, value in values.items()})
