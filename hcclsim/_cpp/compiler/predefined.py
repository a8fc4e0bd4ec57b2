"""The macros that the vendor's build defines for a kernel."""

from hcclsim._cpp.graph_types import ELEMENT_TYPES, TYPE_NAMES

CORE_NAMES = {"AIC": "CUBE", "AIV": "VEC"}
_CHIP_NUMBERS = {3510: 310, 2201: 220}


def kernel_macros(architecture: int, core: str, defines: tuple[str, ...]) -> list[str]:
    """Those of the chip and the kind of core, and then the user's. Each is NAME or NAME=VALUE."""
    chip, kind = _CHIP_NUMBERS[architecture], CORE_NAMES[core]
    return [
        *(f"__NPU_ARCH__={architecture}", f"__CCE_AICORE__={chip}", f"__DAV_C{chip}__"),
        *(f"__DAV_{kind}__", f"__DAV_C{chip}_{kind}__", "__HCCLSIM__"),
        *defines,
        *_original_types(defines),
    ]


def _original_types(defines: tuple[str, ...]) -> list[str]:
    """Define ORIG_DTYPE_X for each DTYPE_X. Left undefined, it would count as 0 in an `#if`."""
    given = dict(each.split("=", 1) for each in defines)
    names = {dtype.cpp: TYPE_NAMES[number] for number, dtype in ELEMENT_TYPES.items()}
    return [
        f"ORIG_{name}={names[value]}"
        for name, value in given.items()
        if name.startswith("DTYPE_") and value in names and f"ORIG_{name}" not in given
    ]
