"""What Init checks: the tiling against the chip, and against what the host was told."""

from collections.abc import Iterator
from typing import NamedTuple

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._device.isa.cube.fractals import FRACTAL_ROWS
from hcclsim._device.library.matmul.footprint import Footprint, base_k_unit, footprint
from hcclsim._device.library.matmul.tiler_settings import TilerSettings
from hcclsim._device.library.matmul.types import Extent, Signature
from hcclsim._device.machine.call import Call
from hcclsim._rules import matmul as rules
from hcclsim._rules.rule import Severity

_POSITIVE = (
    *("single_core_m", "single_core_n", "single_core_k", "base_m", "base_n", "base_k"),
    *("depth_a1", "depth_b1", "step_m", "step_n"),
)
_HINT = "take the tiling from get_tiling with the kernel's types, or mend the edited fields"


def check_tiling(call: Call, tiling: TCubeTiling, types: Signature) -> None:
    for field in _POSITIVE:
        if (value := getattr(tiling, field)) <= 0:
            call.report(
                rules.BAD_CUBE_TILING,
                f"the TCubeTiling's {field} is {value}, but must be positive",
                hint="check that the host's get_tiling did not return -1",
            )
    is_mdl = types.config.do_multi_data_load
    errors = list(_block_faults(call, tiling, types))
    if is_mdl:
        errors += _mdl_faults(tiling)
    # Norm does not load by steps, and tilings written by hand for it often leave them out.
    severity: Severity = "error" if errors or is_mdl else "warning"
    if faults := errors or list(_buffering_faults(tiling)):
        message = f"the TCubeTiling {faults[0]}"
        call.report(rules.CUBE_TILING_LIMIT, message, _HINT, severity=severity)


def _block_faults(call: Call, tiling: TCubeTiling, types: Signature) -> Iterator[str]:
    for field in ("is_bias", "iterate_order"):
        if getattr(tiling, field) not in (0, 1):
            yield f"has {field} {getattr(tiling, field)}, which must be 0 or 1"
    base, chip = Extent(tiling.base_m, tiling.base_n, tiling.base_k), call.core.chip
    for axis, size, unit in zip(
        "mnk", base, (FRACTAL_ROWS, FRACTAL_ROWS, base_k_unit(types)), strict=True
    ):
        if size % unit:
            yield f"has base_{axis} {size}, which must be a multiple of {unit}"
    input_buffers = 2 if (tiling.db_l0a, tiling.db_l0b) == (2, 2) else 1
    output_buffers = 2 if int(tiling.db_l0c) == 2 else 1
    depths = tiling.depth_a1, tiling.depth_b1
    used = footprint(types, base, bool(tiling.is_bias), depths, input_buffers, output_buffers)
    room = Footprint(chip.l1_size, chip.l0a_size, chip.l0b_size, chip.l0c_size, chip.bt_size)
    for excess in used.excesses(room):
        yield f"needs {excess}"


def _buffering_faults(tiling: TCubeTiling) -> Iterator[str]:
    for field in ("db_l0a", "db_l0b", "db_l0c"):
        if getattr(tiling, field) not in (1, 2):
            yield f"has {field} {getattr(tiling, field)}, which must be 1 or 2"
    for side, axis, depth, step, step_k in _sides(tiling):
        if depth not in (step * step_k, 2 * step * step_k):
            yield (
                f"has depth_{side}1 {depth}, which must be once or twice "
                f"step_{axis} * step_k_{side} = {step * step_k}"
            )


def _mdl_faults(tiling: TCubeTiling) -> Iterator[str]:
    slices = ceil_div(tiling.single_core_k, tiling.base_k)
    for side, axis, _, step, step_k in _sides(tiling):
        if slices > step_k and step > 1:
            yield f"has step_{axis} {step}, but with MDL that needs step_k_{side} to cover all of K"
    fewer, more = sorted(
        ceil_div(slices, max(step, 1)) for step in (tiling.step_k_a, tiling.step_k_b)
    )
    if more % fewer:
        yield f"loads the operands in {fewer} and {more} parts; with MDL one must divide the other"


class _Side(NamedTuple):
    """How the tiling loads A or B into L1. The numbers count base blocks."""

    operand: str
    axis: str  # The one beside K.
    depth: int
    step: int
    step_k: int


def _sides(tiling: TCubeTiling) -> list[_Side]:
    return [
        _Side("a", "m", tiling.depth_a1, tiling.step_m, tiling.step_k_a),
        _Side("b", "n", tiling.depth_b1, tiling.step_n, tiling.step_k_b),
    ]


def check_host_settings(
    call: Call, host_settings: list[TilerSettings], types: Signature, has_bias: bool
) -> None:
    """Report only if no host setting that leads to this tiling agrees with the kernel."""
    differences = [list(_differences(each.types, types, has_bias)) for each in host_settings]
    if differences and all(differences):
        call.report(
            rules.HOST_KERNEL_MISMATCH,
            f"the host tiled for {min(differences, key=len)[0]}",
            hint="give the host's tiler the same types and configuration as the kernel's Matmul",
        )


def _differences(host: Signature, kernel: Signature, has_bias: bool) -> Iterator[str]:
    for name in ("A", "B", "C", "bias") if has_bias else ("A", "B", "C"):
        told, real = host.of(name), kernel.of(name)
        if (told._space, told.format, told.dtype) != (real._space, real.format, real.dtype):
            yield f"{name} as {told}, but the kernel has {real}"
    # The host assumes MDL and the kernel Norm, and the vendor's examples leave both as they are.
    if kernel.config.do_multi_data_load and not host.config.do_multi_data_load:
        yield "Norm, but the kernel uses MDL"
