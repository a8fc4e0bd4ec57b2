"""Chip profiles. The figures are in profiles/*.toml."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hcclsim._data.usage import UsageError

CHIP_NAMES = ("950", "A3", "A2")


@dataclass(frozen=True)
class HcclLimits:
    max_ranks: int
    reduce_types: tuple[str, ...]
    copy_types: tuple[str, ...]


@dataclass(frozen=True)
class Timing:
    clock_mhz: float
    copy_gbps: float  # between one core and GM
    collective_latency_us: float
    link_gbps: float


@dataclass(frozen=True)
class Chip:
    """A read-only chip profile. Sizes are in bytes; local memories are per core."""

    name: str
    architecture: int
    aic_count: int
    aiv_count: int
    gm_size: int
    ub_size: int
    l1_size: int
    l0a_size: int
    l0b_size: int
    l0c_size: int
    bt_size: int
    _hccl: HcclLimits
    _timing: Timing

    @property
    def _is_950(self) -> bool:
        return self.architecture == 3510


def chip_name(spelling: object) -> str:
    name = str(spelling).upper()
    if name not in CHIP_NAMES:
        raise UsageError(f"unknown chip {spelling!r}; choose from {', '.join(CHIP_NAMES)}")
    return name


@cache
def load_chip(name: str) -> Chip:
    path = Path(__file__).parent / "profiles" / f"{chip_name(name)}.toml"
    profile = tomllib.loads(path.read_text(encoding="utf-8"))
    del profile["format"]
    hccl, timing = profile.pop("hccl"), profile.pop("timing")
    limits = HcclLimits(hccl["max_ranks"], tuple(hccl["reduce_types"]), tuple(hccl["copy_types"]))
    return Chip(**profile, _hccl=limits, _timing=Timing(**timing))


def chips_where(has: Callable[[Chip], bool]) -> list[str]:
    """The chips that have a feature, for the message that refuses it on another."""
    return [name for name in CHIP_NAMES if has(load_chip(name))]
