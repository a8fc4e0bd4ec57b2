"""Matmul's rules about shapes and operands that need no state."""

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.enums import CubeFormat
from hcclsim._device.isa.cube.fractals import FRACTAL_ROWS
from hcclsim._device.library.matmul.addressing import Geometry, Operand
from hcclsim._device.library.matmul.storage import Stored
from hcclsim._device.library.matmul.tiler_settings import TilerSettings
from hcclsim._device.library.matmul.types import OrgShape, Signature
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._rules import matmul as rules

_MAX_STRIDE = 0xFFFF
_VECTOR_ALIGNMENT = 16


def refuse(call: Call, what: str, hint: str = "") -> None:
    """Report a combination that the vendor's Matmul does not support."""
    call.report(rules.MATMUL_BAD_MODE, f"{call.name} does not support {what}", hint)


def check_org_shape(call: Call, org: OrgShape) -> None:
    names = "orgM", "orgN", "orgKa", "orgKb", "orgKc"
    for name, value in zip(names, org._replace(kc=org.kc or org.n), strict=True):
        if value <= 0:
            call.report(
                rules.BAD_MATMUL_SHAPE,
                # These are the words of the vendor's assertion, so that a search finds both.
                f"{name} is {value} , which should be larger than 0",
                hint="the org shape is the whole matrices' shape as they are stored",
            )


def check_operand(
    call: Call, name: str, operand: Operand, types: Signature, host_settings: list[TilerSettings]
) -> None:
    kind, (source, transposed) = types.of(name), operand
    if isinstance(source, Pointer) and source.space is not kind._space:
        call.report(
            rules.MATMUL_TYPE_MISMATCH,
            f"{call.name} is given a tensor in {source.space.name}, but {name} is {kind}",
            hint="give the MatmulType the tensor's position",
        )
    if name == "bias":
        return
    is_vector = kind.format is CubeFormat.VECTOR
    if is_vector and isinstance(source, Pointer) and source.address % _VECTOR_ALIGNMENT:
        refuse(call, f"a VECTOR A whose address is not a multiple of {_VECTOR_ALIGNMENT} bytes")
    host_flags = {each.types.of(name).is_trans for each in host_settings} or {transposed}
    if transposed and name == "A" and (is_vector or kind.dtype is dtypes.int4):
        refuse(call, f"transposing an A of {kind}")
    elif transposed and not kind.is_trans:
        call.report(
            rules.MATMUL_TYPE_MISMATCH,
            f"{call.name} transposes {name}, but its MatmulType does not permit that",
            hint="give the MatmulType is_trans=True",
        )
    elif kind.dtype.bits != 16 and (kind.is_trans != transposed or transposed not in host_flags):
        other = "its MatmulType" if kind.is_trans != transposed else f"the host's Set{name}Type"
        call.report(
            rules.MATMUL_TYPE_MISMATCH,
            f"{call.name} has transpose={transposed}, but {other} has is_trans={not transposed}",
            hint=f"with {kind.dtype}, the call, the MatmulType and the host must all agree",
        )


def checked_input(call: Call, name: str, stored: Stored, types: Signature) -> Stored:
    """Check the layout of A or B, and return the one that hardware would really read."""
    check_stride(call, name, stored)
    in_gm = stored.pointer.space is Space.GM
    if stored.strip:
        if in_gm and (stored.rows % FRACTAL_ROWS or stored.columns % stored.strip):
            call.report(
                rules.NZ_SHAPE_UNALIGNED,
                f"{name} is stored as {stored.rows} x {stored.columns} in NZ, which is made of "
                f"{FRACTAL_ROWS} x {stored.strip} fractals",
                hint="pad the matrix with zeros to whole fractals, and tile the padded shape",
            )
    elif stored.pointer.dtype is dtypes.int4 and (stored.columns % 2 or stored.stride % 2):
        refuse(call, f"int4 rows of odd length, as {name} has")
    elif in_gm and stored.rows > 1 and stored.stride > _MAX_STRIDE:
        chip = call.core.chip
        if not chip._has.long_matmul_strides and not types.config.intrinsics_check:
            call.report(
                rules.MATMUL_STRIDE_TOO_LARGE,
                f"{name}'s rows are {stored.stride} elements apart, but the {chip.name} keeps only "
                "16 bits of that",
                hint="make the Matmul with MatmulConfig(intrinsics_check=True)",
            )
            return stored._replace(stride=stored.stride & _MAX_STRIDE)
    return stored


def check_stride(call: Call, name: str, stored: Stored) -> None:
    if stored.overlaps_itself:
        if stored.strip:
            size = f"strips are {stored.rows} rows tall"
        else:
            size = f"rows are {stored.columns} elements wide"
        call.report(
            rules.ORG_SHAPE_TOO_SMALL,
            f"{name}'s {size} but, by the org shape, only {stored.stride} apart, so they overlap",
            hint="give set_org_shape the stored shape, and trim this core's extent with set_tail",
        )


def check_output(call: Call, stored: Stored, geometry: Geometry) -> None:
    check_stride(call, "C", stored)
    row = stored.stride * stored.pointer.dtype.sizeof()
    if (
        geometry.has.cube_reaches_ub
        and stored.pointer.space is Space.UB
        and not stored.strip
        and row % DATA_BLOCK
    ):
        refuse(
            call,
            f"an ND C in UB with rows of {row} bytes on the 950, which needs a multiple of 32",
            hint="make C ND_ALIGN, whose rows are padded",
        )
