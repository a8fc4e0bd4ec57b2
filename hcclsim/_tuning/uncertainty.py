"""How far a profile's figures are assumed to be off, and which of them a run rests on."""

import math
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from hcclsim._data.chips import Chip, Figure, section_of
from hcclsim._data.profile_files import bounds, figure_value, with_figures
from hcclsim._network.topology import LINKS, NETWORK

# A figure may be this many times too high or too low. These factors are assumptions.
FACTORS = {"measured": 1.1, "fitted": 1.25, "documented": 2.0, "inferred": 2.0, "assumed": 2.0}

# The figures of a kind are varied together, which keeps the runs few. Each kind is varied apart
# from the others. The kinds that most often decide a ranking come first.
_KINDS = {
    "communication latencies": ["*_engine.*_us", "*_link.latency_us"],
    "communication rates": ["*_link.*gb_s", "*_engine.*_share", "*_engine.*_gb_s"],
    "core overheads": [
        "launch_us",
        "*_cycles",
        "copy.latency_us",
        "copy.row_overhead_bytes",
        "copy.unaligned_slowdown",
    ],
    "memory rates": ["copy.*_gb_s"],
    "compute rates": ["clock_mhz", "cube.*", "vector.*_per_cycle"],
}
# Where these are documented, they are the chip's design rather than an estimate.
_DESIGN = ["clock_mhz", "cube.macs_*", "vector.*_per_cycle"]
_SHARES = {"link_share": "gb_s", "port_share": "port_gb_s"}
_EFFICIENCY = "timing.cube.efficiency"


class Change(NamedTuple):
    """A figure at one end of its range."""

    name: str
    basis: str
    value: float  # the profile's own
    varied: float
    kind: str
    is_slower: bool


Changes = tuple[Change, ...]


class Kind(NamedTuple):
    """Figures at both ends of their ranges, with the likeliest to matter first."""

    slower: Changes
    faster: Changes


def kinds_used(chip: Chip, sections: Collection[str]) -> list[Kind]:
    """The figures to vary, for a time that rests on these sections of the profile."""
    names = [name for name in chip._figures if _is_used(chip, name, sections)]
    kinds = []
    for kind, patterns in _KINDS.items():
        factors = {name: _factor(chip, name, names) for name in names if _is_any(name, patterns)}
        varied = [name for name, factor in factors.items() if factor > 1]
        varied.sort(key=lambda name: -_weight(chip, name, factors[name], kind))
        if varied:
            slower = tuple(_change(chip, name, factors[name], kind, True) for name in varied)
            faster = tuple(_change(chip, name, factors[name], kind, False) for name in varied)
            kinds.append(Kind(slower, faster))
    return kinds


def is_rate(kind: str) -> bool:
    """Whether higher figures of this kind make a kernel faster."""
    return kind.endswith("rates")


def with_changes(chip: Chip, changes: Iterable[Change]) -> Chip:
    return with_figures(chip, {each.name: Figure(each.varied, each.basis) for each in changes})


def _is_used(chip: Chip, name: str, sections: Collection[str]) -> bool:
    section, figure = section_of(name), name.rpartition(".")[2]
    if not name.startswith("timing.") or not chip._figures[name].value:
        return False  # No factor changes a 0, which marks what the model leaves out.
    if _is_any(name, _DESIGN) and chip._figures[name].basis == "documented":
        return False
    if figure == "network_step_us" and LINKS[NETWORK] not in sections:
        return False
    # A core talks to its Hccl server through GM.
    has_server = any(each.endswith("kernel_engine") for each in sections)
    return section in sections or (figure == "gm_cycles" and has_server)


def _factor(chip: Chip, name: str, used: list[str]) -> float:
    """How many times too high or too low a figure is assumed to be."""
    figure, basis = name.rpartition(".")[2], chip._figures[name].basis
    if basis in ("documented", "inferred") and _was_held_in_a_fit(chip, name, used):
        basis = "fitted"
    if figure not in _SHARES:
        return FACTORS[basis]
    # A share multiplies a link's rate, so it adds only what the link's own range lacks.
    rates = [each for each in used if _is_any(each, [f"*_link.{_SHARES[figure]}"])]
    return FACTORS[basis] / max((_factor(chip, each, used) for each in rates), default=math.inf)


def _was_held_in_a_fit(chip: Chip, name: str, used: list[str]) -> bool:
    """Whether a fitted link rate already makes up for any error in this figure.

    A fit of a link's rate holds its port and the host's shares still.
    """
    if _is_any(name, ["host_engine.*_share"]):
        rates = [each for each in used if _is_any(each, ["*_link.gb_s"])]
    elif name.endswith(".port_gb_s"):
        rates = [name.replace(".port_gb_s", ".gb_s")]
    else:
        return False
    return all(chip._figures[each].basis == "fitted" for each in rates)


def _weight(chip: Chip, name: str, factor: float, kind: str) -> float:
    """A guess at how much a figure's error matters. It only decides which is tried first."""
    value = figure_value(chip, name)
    if is_rate(kind):
        cost = 1 / value
    elif name.endswith("_us"):
        cost = value
    else:
        cost = value / chip._timing.clock_mhz
    return (factor - 1) * cost


def _change(chip: Chip, name: str, factor: float, kind: str, is_slower: bool) -> Change:
    value, (low, high) = figure_value(chip, name), bounds(name)
    if is_slower == is_rate(kind):  # A slower rate is a lower one, as is a faster latency.
        factor = factor**-1
    if name == _EFFICIENCY:
        high = max(value, 1)  # The cube cannot beat its peak rate.
    varied = min(max(float(f"{value * factor:.4g}"), low), high)
    whole = round(varied) if isinstance(value, int) else varied
    return Change(name, chip._figures[name].basis, value, whole, kind, is_slower)


def _is_any(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, f"timing.{pattern}") for pattern in patterns)
