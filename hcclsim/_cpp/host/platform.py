"""The simulated chip, as the vendor's platform files describe one to host code."""

from hcclsim._data.chips import Chip
from hcclsim._data.workspace import SYSTEM_WORKSPACE_BYTES

_SHORT_VERSIONS = {"A2": "Ascend910B", "A3": "Ascend910_93", "950": "Ascend950"}
# What AddConfig may call each chip. The 950 had another name before its release.
CONFIG_NAMES = {"A2": ["ascend910b"], "A3": ["ascend910_93"], "950": ["ascend950", "ascend910_95"]}
_MEMORIES = ("L0_A", "L0_B", "L0_C", "L1", "L2", "UB", "HBM", "FB", "BT")  # CoreMemType's order
_REGISTER_BYTES = 256


def platform_entries(chip: Chip) -> list[tuple[str, str, str]]:
    """Each is a section, a key and a value. The last three sections are our own."""
    copy, cycles_per_ns = chip._timing.copy, chip._timing.clock_mhz / 1000
    sizes = {
        "L0_A": chip.l0a_size,
        "L0_B": chip.l0b_size,
        "L0_C": chip.l0c_size,
        "L1": chip.l1_size,
        "L2": copy.l2_size,
        "UB": chip.ub_size,
        "HBM": chip.gm_size,
        "BT": chip.bt_size,
    }
    rates = {"L2": copy.l2_gb_s, "HBM": copy.hbm_gb_s}
    sections: dict[str, dict[str, object]] = {
        "version": {
            "Short_SoC_version": _SHORT_VERSIONS[chip.name],
            "SoC_version": _SHORT_VERSIONS[chip.name],
            "NpuArch": chip.architecture,
        },
        "SoCInfo": {
            "core_type_list": "CubeCore,VectorCore",
            "ai_core_cnt": chip.aic_count,
            "cube_core_cnt": chip.aic_count,
            "vector_core_cnt": chip.aiv_count,
            "l2_size": copy.l2_size,
            "memory_size": chip.gm_size,
        },
        "AICoreSpec": {
            **{f"{name.lower()}_size": sizes[name] for name in sizes if name not in rates},
            **({"vector_reg_width": _REGISTER_BYTES} if chip._has.register_unit else {}),
        },
        "sizes": {str(_MEMORIES.index(name)): size for name, size in sizes.items()},
        "bandwidths": {  # in bytes for each cycle and cube core
            str(_MEMORIES.index(name)): round(rate / cycles_per_ns / chip.aic_count)
            for name, rate in rates.items()
        },
        "workspace": {"system": SYSTEM_WORKSPACE_BYTES},
    }
    return [
        (name, key, str(value)) for name, keys in sections.items() for key, value in keys.items()
    ]
