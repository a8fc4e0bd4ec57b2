"""Fits the physical figures of a profile to measured host collectives."""

import itertools
import statistics
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from hcclsim._data.chips import Chip, Figure
from hcclsim._data.profile_files import bounds, with_figures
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
CLIFFS = ["timing.small_host_engine.slice_limit", "timing.small_host_engine.spanning_limit"]
_PORTS = {
    f"timing.{link}.port_gb_s": f"timing.{link}.gb_s" for link in ("server_link", "network_link")
}

_MEASURED_RANKS = "timing.layout.measured_ranks"

_JUMP = 1.2
_TYPICAL_ERROR = 0.05  # A row that is further off than this weighs less, as an outlier.
_PULL = 0.02  # This weight keeps figures that the rows cannot determine near their starting values.
# A figure is left alone unless doubling or halving it changes some row by this much.
_LEAST_EFFECT = 0.02
_LEAST_LATENCY = 0.5  # The fit scales figures, so a latency of 0 starts from this instead.

Figures = dict[str, float]


class Point(NamedTuple):
    pattern: Pattern
    ranks: int
    ranks_per_server: int | None
    nbytes: int  # the size of the whole tensor
    time_us: float


def predicted(chip: Chip, points: Sequence[Point]) -> Amounts:
    fabrics = {at: BenchmarkFabric(chip, *at) for at in {point[1:3] for point in points}}
    times = [
        (fabric := fabrics[point[1:3]]).predict(fabric.host_route(point.pattern, point.nbytes)).time
        for point in points
    ]
    return np.array([time / PICOSECONDS_PER_US for time in times])


def errors(chip: Chip, points: Sequence[Point]) -> Amounts:
    """Relative to what was measured."""
    ratios: Amounts = predicted(chip, points) / [point.time_us for point in points]
    return ratios - 1


def fit(chip: Chip, points: Sequence[Point], source: str, with_ports: bool = False) -> Chip:
    """Only the figures that the points depend on are changed, and marked as fitted.

    `with_ports` also tries ports that scale with their links, for hardware unlike the profile's.
    """
    start = {name: _value(chip, name) for name in SMOOTH + CLIFFS}
    start |= {name: start[name] or _LEAST_LATENCY for name in SMOOTH if name.endswith("_us")}
    # A link's rate has no effect while its port is the slower, so a fit can get stuck there.
    slow_links = {name: start[name] / 2 for name in SMOOTH if name.endswith("link.gb_s")}
    # With no jump to go by, the small engine may end smoothly, or may have been switched off.
    jumps = _cliffs(chip, points)
    cliffs = [jumps] if jumps else [{}, dict.fromkeys(CLIFFS, 0.0)]
    guesses = [start | links | limits for limits in cliffs for links in ({}, slow_links)]
    ports = {name: _value(chip, name) for name in _PORTS if with_ports and _value(chip, name)}
    guesses += [start | ports | limits for limits in cliffs if ports]
    _, best = min((_fit_smooth(chip, points, start, each) for each in guesses), key=itemgetter(0))
    kept = _effective(chip, points, best, list(best))
    kept += [
        name for pair in _PORTS.items() if pair[0] in best and {*pair} & {*kept} for name in pair
    ]
    kept += [name for name in CLIFFS if best[name] != start[name]]
    rounded = {
        name: int(best[name]) if name in CLIFFS else float(f"{best[name]:.4g}") for name in kept
    }
    if (ranks := max(point.ranks for point in points)) > _value(chip, _MEASURED_RANKS):
        rounded[_MEASURED_RANKS] = ranks
    return with_figures(chip, {n: Figure(value, "fitted", source) for n, value in rounded.items()})


def _cliffs(chip: Chip, points: Sequence[Point]) -> Figures:
    """A change of engine shows as a time that grows faster than the size."""
    found: dict[str, list[int]] = {}
    for run in {point[:3] for point in points}:
        series = sorted(point for point in points if point[:3] == run)
        steps = [
            (b.time_us / a.time_us * a.nbytes / b.nbytes, a)
            for a, b in itertools.pairwise(series)
            if a.nbytes < b.nbytes
        ]
        if steps and (steepest := max(steps))[0] > _JUMP:
            last, spans = steepest[1], BenchmarkFabric(chip, *run[1:]).topology.server_count > 1
            found.setdefault(CLIFFS[spans], []).append(last.nbytes // (1 if spans else last.ranks))
    return {name: statistics.median_high(sizes) for name, sizes in found.items()}


def _fit_smooth(
    chip: Chip, points: Sequence[Point], start: Figures, guess: Figures
) -> tuple[float, Figures]:
    from scipy.optimize import least_squares

    # A rate of 0 marks a part that the chip lacks.
    names = [name for name in SMOOTH if start[name]]
    origin, (low, high) = np.array([start[n] for n in names]), np.array([*map(bounds, names)]).T

    def figures(logs: Amounts) -> Figures:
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


def _effective(
    chip: Chip, points: Sequence[Point], figures: Figures, names: list[str]
) -> list[str]:
    times = predicted(_with(chip, figures), points)

    def effect(name: str, factor: float) -> float:
        changed = predicted(_with(chip, figures | {name: figures[name] * factor}), points)
        return float(np.abs(changed / times - 1).max())

    return [name for name in names if max(effect(name, 2), effect(name, 0.5)) > _LEAST_EFFECT]


def _value(chip: Chip, name: str) -> float:
    value = chip._figures[name].value
    assert not isinstance(value, tuple)
    return value


def _with(chip: Chip, values: Mapping[str, float]) -> Chip:
    return with_figures(chip, {name: Figure(value) for name, value in values.items()})
