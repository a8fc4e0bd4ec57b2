"""What a chip profile holds. The figures, and their sources, are in profiles/*.toml.

Each number is annotated with the least and the most that a profile may give it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, NamedTuple

from hcclsim._data.features import Features

ARCHITECTURES = {"950": 3510, "A3": 2201, "A2": 2201}
MEASURED = ("measured", "fitted")
BASES = (*MEASURED, "documented", "inferred", "assumed")
_TITLES = {
    "timing": "clock and launch",
    "cube": "cube",
    "vector": "vector unit",
    "scalar": "scalar unit",
    "copy": "copies",
    "die_link": "die links",
    "server_link": "server links",
    "network_link": "network",
    "host_engine": "host collectives",
    "small_host_engine": "small host collectives",
    "kernel_engine": "Hccl server",
    "small_kernel_engine": "Hccl server",
}

Count = Annotated[int, 1, 1024]
Cycles = Annotated[int, 0, 10**6]
LocalSize = Annotated[int, 1024, 16 << 20]
Size = Annotated[int, 0, 1 << 44]
Microseconds = Annotated[float, 0, 10**6]
Rate = Annotated[float, 0.001, 10**6]
OptionalRate = Annotated[float, 0, 10**6]
Share = Annotated[float, 0.001, 10]


class Figure(NamedTuple):
    value: int | float | tuple[str, ...]
    basis: str = "assumed"
    source: str = ""


@dataclass(frozen=True)
class HcclLimits:
    max_ranks: Count
    reduce_types: tuple[str, ...]
    copy_types: tuple[str, ...]


@dataclass(frozen=True)
class CubeRates:
    """Multiply-adds per core and cycle, by the type of the operands."""

    macs_4_bit: Rate
    macs_8_bit: Rate
    macs_16_bit: Rate
    macs_hf32: Rate
    macs_float32: Rate
    efficiency: Share  # the share of the peak rate, while operands arrive in time


@dataclass(frozen=True)
class VectorRates:
    bytes_per_cycle: Count
    slow_elements_per_cycle: Count  # Exp, Div and their like
    start_cycles: Cycles


@dataclass(frozen=True)
class ScalarRates:
    cache_cycles: Cycles  # for an access to GM through the data cache
    gm_cycles: Cycles  # for an access that bypasses the cache, as Query's does


@dataclass(frozen=True)
class CopyRates:
    hbm_gb_s: Rate  # for all cores together
    l2_gb_s: Rate  # for all cores together
    l2_size: Size
    core_gb_s: Rate  # for one pipe of a vector core
    cube_core_gb_s: Rate
    latency_us: Microseconds  # the latency of a copy on an idle pipe
    issue_cycles: Cycles  # the least that one copy takes
    row_overhead_bytes: Annotated[int, 0, 4096]  # what each row costs beyond its length
    unaligned_slowdown: Annotated[float, 1, 100]


@dataclass(frozen=True)
class Layout:
    dies_per_package: Count
    ranks_per_server: Count
    # The server link joins this many servers, and the network joins the rest.
    servers_per_pod: Count
    measured_ranks: Annotated[int, 0, 4096]  # the largest group that was timed; 0 if none was


@dataclass(frozen=True)
class Link:
    gb_s: Rate  # the rate of one transfer, in one direction
    # The rate of all of a rank's transfers together, or 0 if each pair has its own link.
    port_gb_s: OptionalRate
    latency_us: Microseconds


@dataclass(frozen=True)
class Engine:
    """What drives a collective. Latency belongs to it rather than to the links."""

    start_us: Microseconds
    peer_us: Microseconds  # extra time for each other rank of the group
    step_us: Microseconds
    network_step_us: Microseconds  # extra time for a step that uses the network
    floor_us: Microseconds  # the least that a collective other than an AlltoAll takes
    link_share: Share  # the share of Link.gb_s that it reaches
    port_share: Share  # the share of Link.port_gb_s that it reaches
    reduce_gb_s: OptionalRate  # 0 if reducing takes no time of its own
    # The rate of an AlltoAll's copy through the Hccl buffer, or 0 if there is no copy.
    staging_gb_s: OptionalRate


@dataclass(frozen=True)
class SmallEngine(Engine):
    """An engine for small collectives only. Measured times jump at its size limits."""

    slice_limit: Size  # bytes of one rank's share
    spanning_limit: Size  # bytes of the whole tensor, if the group spans servers


@dataclass(frozen=True)
class Timing:
    clock_mhz: Rate
    launch_us: Microseconds
    cube: CubeRates
    vector: VectorRates
    scalar: ScalarRates
    copy: CopyRates
    layout: Layout
    die_link: Link
    server_link: Link
    network_link: Link
    host_engine: Engine
    small_host_engine: SmallEngine
    kernel_engine: Engine
    small_kernel_engine: SmallEngine


@dataclass(frozen=True, eq=False)
class Chip:
    """A read-only chip profile. Sizes are in bytes; local memories are per core."""

    name: str
    architecture: int
    aic_count: Annotated[int, 1, 128]
    aiv_count: Annotated[int, 2, 256]
    gm_size: Size
    ub_size: LocalSize
    l1_size: LocalSize
    l0a_size: LocalSize
    l0b_size: LocalSize
    l0c_size: LocalSize
    bt_size: Annotated[int, 0, 1 << 20]
    _has: Features = field(repr=False)
    _hccl: HcclLimits = field(repr=False)
    _timing: Timing = field(repr=False)
    _figures: Mapping[str, Figure] = field(repr=False)  # keyed by dotted name
    _spelling: str = field(repr=False)  # the value given to --chip

    def _uncalibrated_parts(self, *sections: str) -> frozenset[str]:
        """Those parts of the timing that rest on no measurement, or partly on an assumption."""
        return frozenset(_TITLES[each] for each in sections if each not in self._calibrated)

    @cached_property
    def _calibrated(self) -> set[str]:
        """The sections that have a measured figure, and no assumed one."""
        bases = [(section_of(name), each.basis) for name, each in self._figures.items()]
        measured = {section for section, basis in bases if basis in MEASURED}
        return measured - {section for section, basis in bases if basis == "assumed"}


def section_of(name: str) -> str:
    """The innermost table of a figure's dotted name, such as "copy" for timing.copy.l2_size."""
    table, _, _ = name.rpartition(".")
    return table.rpartition(".")[2]


def any_chip(chip: Chip) -> bool:
    return True


def on_950(chip: Chip) -> bool:
    """For the tables that have a column for each architecture. Other code asks for a feature."""
    return chip.architecture == ARCHITECTURES["950"]


def on_a2_a3(chip: Chip) -> bool:
    return not on_950(chip)
