"""Matmul's rules that need no state."""

from hcclsim._data import dtypes
from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.enums import CubeFormat, TPosition
from hcclsim._device.call import Call
from hcclsim._device.matmul.addressing import Stored
from hcclsim._device.matmul.types import OrgShape, Signature
from hcclsim._rules import matmul as rules
from hcclsim._rules.job import UNSUPPORTED

_FLOATS = (dtypes.float16, dtypes.bfloat16, dtypes.float32)
_POSITIVE = (
    *("single_core_m", "single_core_n", "single_core_k", "base_m", "base_n", "base_k"),
    *("depth_a1", "depth_b1", "step_m", "step_n"),
)


def check_signature(call: Call, signature: Signature) -> None:
    for name, each in zip(("A", "B", "C", "bias"), signature[:4], strict=True):
        if (each.position, each.format) != (
            TPosition.GM,
            CubeFormat.ND,
        ) or each.dtype not in _FLOATS:
            call.report(UNSUPPORTED, f"hcclsim does not model a Matmul {name} of {each}")


def check_tiling(call: Call, tiling: TCubeTiling, signature: Signature) -> None:
    for field in _POSITIVE:
        if (value := getattr(tiling, field)) <= 0:
            call.report(
                rules.BAD_CUBE_TILING,
                f"the TCubeTiling's {field} is {value}, but must be positive",
                hint="check that the host's get_tiling did not return -1",
            )


def check_org_shape(call: Call, org: OrgShape) -> None:
    for name, value in zip(("orgM", "orgN", "orgKa", "orgKb"), org, strict=False):
        if value <= 0:
            call.report(
                rules.BAD_MATMUL_SHAPE,
                f"{name} is {value} , which should be larger than 0",  # the vendor's assertion
                hint="the org shape is the whole matrices' shape as they are stored",
            )


def check_stride(call: Call, name: str, stored: Stored) -> None:
    if stored.rows > 1 and stored.columns > stored.stride:
        call.report(
            rules.ORG_SHAPE_TOO_SMALL,
            f"{name}'s rows are {stored.columns} elements wide but, by the org shape, only "
            f"{stored.stride} apart, so they overlap",
            hint="give set_org_shape the stored shape, and set_single_shape this core's extent",
        )
