"""What a tiler knows about the chip."""

from dataclasses import dataclass

from hcclsim._data.chips import on_950
from hcclsim._job.context import chip


@dataclass
class PlatformInfo:
    """PlatformInfo, in bytes. The defaults are those of a tiling object made with no platform."""

    soc_version: str = "ASCEND910B"
    l1_size: int = 524032
    l0_c_size: int = 131072
    ub_size: int = 196352
    l0_a_size: int = 65536
    l0_b_size: int = 65536


def get_ascendc_platform() -> PlatformInfo:
    """PlatformAscendC: the chip that this job simulates."""
    simulated = chip()
    soc_version = "ASCEND950" if on_950(simulated) else "ASCEND910B"
    return PlatformInfo(
        soc_version,
        simulated.l1_size,
        simulated.l0c_size,
        simulated.ub_size,
        simulated.l0a_size,
        simulated.l0b_size,
    )
