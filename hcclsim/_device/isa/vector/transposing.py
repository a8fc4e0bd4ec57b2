"""Transpose, of a 16 by 16 matrix or between NCHW and NHWC."""

from dataclasses import dataclass
from enum import IntEnum
from functools import partial

from hcclsim._data.dtypes import DATA_BLOCK, Bytes
from hcclsim._data.usage import integer, member
from hcclsim._device.isa.table.forms import Plan, does_nothing
from hcclsim._device.isa.table.rows import ascendc, c_api
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.table.widths import UINT16
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import (
    AUTO_SYNC,
    NO_AUTO_SYNC,
    in_range,
    locate,
    require_same_type,
    require_ub,
    starter,
)
from hcclsim._device.isa.vector.operands import Lanes, spoil_scratch
from hcclsim._device.isa.vector.pointers import Scratch, UbPointer
from hcclsim._device.isa.vector.scattered import require_disjoint
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._device.timing.costs import VectorCost
from hcclsim._rules.movement import BAD_VECTOR_PARAMS

_SIDE = 16
_MAX_AXIS = 4095
_MATRIX_TYPES = Types("i16 u16 f16")
_MATRIX_TYPES_WITH_PARAMS = Types("u16", "i16 f16")
_IMAGE_TYPES = Types("i8 u8 i16 u16 i32 u32 f16 f32", "hif8 e4m3 e5m2 e8m0 bf16")
_COST = VectorCost()


class TransposeType(IntEnum):
    """TransposeType. TransposeParamsExt takes NONE, ND2ND_B16, NCHW2NHWC and NHWC2NCHW."""

    TRANSPOSE_TYPE_NONE = 0
    TRANSPOSE_NZ2ND_0213 = 1
    TRANSPOSE_NZ2NZ_0213 = 2
    TRANSPOSE_NZ2NZ_012_WITH_N = 3
    TRANSPOSE_NZ2ND_012_WITH_N = 4
    TRANSPOSE_NZ2ND_012_WITHOUT_N = 5
    TRANSPOSE_NZ2NZ_012_WITHOUT_N = 6
    TRANSPOSE_ND2ND_ONLY = 7
    TRANSPOSE_ND_UB_GM = 8
    TRANSPOSE_GRAD_ND_UB_GM = 9
    TRANSPOSE_ND2ND_B16 = 10
    TRANSPOSE_NCHW2NHWC = 11
    TRANSPOSE_NHWC2NCHW = 12
    TRANSPOSE_ND2ND_021 = 13
    TRANSPOSE_ND2ND_102 = 14
    TRANSPOSE_ND2ND_210 = 15
    TRANSPOSE_ND2NZ_WITH_INTLV = 16


@dataclass
class TransposeParamsExt:
    """TransposeParamsExt: the sizes of the axes N, C, H and W, and what to do with them."""

    n_size: int = 0
    c_size: int = 0
    h_size: int = 0
    w_size: int = 0
    transpose_type: TransposeType = TransposeType.TRANSPOSE_ND2ND_B16


def _swap_last_axes(lanes: Lanes, rows: int, columns: int) -> Lanes:
    def swapped(flat: Bytes) -> Bytes:
        return flat.reshape(-1, rows, columns).swapaxes(1, 2).flatten()

    return Lanes(swapped(lanes.values), None if lanes.tags is None else swapped(lanes.tags))


_options = {"decodes": True, "vector_only": True, "cost": _COST}
_row = partial(ascendc, "Transpose", "transpose", **_options)


@_row(AUTO_SYNC, types=_MATRIX_TYPES)
@c_api(
    "asc_transpose",
    NO_AUTO_SYNC,
    sync=True,
    kinds={"dst": UbPointer, "src": UbPointer},
    types=_MATRIX_TYPES,
    **_options,
)
def transpose_matrix(auto_sync: bool, call: Call, dst: Local, src: Local) -> Plan:
    """Transpose a 16 by 16 matrix of 16-bit elements. It can work in place."""
    _MATRIX_TYPES.require(call, require_same_type(call, dst, src))
    matrix, _ = locate(call, _SIDE * _SIDE, dst, src)
    start = starter(call, _COST, matrix, auto_sync)

    def run(call: Call, dst: Pointer, src: Pointer) -> None:
        if op := start(call):
            if dst.offset != src.offset:
                require_disjoint(call, dst, matrix.length, source=(src, matrix.length))
            matrix.store(op, dst, _swap_last_axes(matrix.load(op, src), _SIDE, _SIDE))

    return run


@_row(types=_IMAGE_TYPES)
def transpose_with_params(
    call: Call,
    dst: Local,
    src: Local,
    shared_tmp_buffer: Scratch,
    transpose_params: TransposeParamsExt,
) -> Plan:
    """With TransposeParamsExt, it can also go from NCHW to NHWC and back."""
    *sizes, given = vars(transpose_params).values()
    kind = member(given, TransposeType, f"{call.name}'s transpose_type")
    n, c, h, w = (integer(size, f"a size in {call.name}'s params") for size in sizes)
    match kind:
        case TransposeType.TRANSPOSE_TYPE_NONE:
            return does_nothing
        case TransposeType.TRANSPOSE_ND2ND_B16:
            _MATRIX_TYPES_WITH_PARAMS.require(call, dst.dtype)
            if (h, w) != (_SIDE, _SIDE):
                message = f"{call.name} with {kind.name} is given a matrix of {h} by {w}"
                call.report(BAD_VECTOR_PARAMS, message, f"set h_size and w_size to {_SIDE}")
            plan = transpose_matrix(AUTO_SYNC, call, dst, src)
            return lambda call, dst, src, scratch: plan(call, dst, src)
        case TransposeType.TRANSPOSE_NCHW2NHWC | TransposeType.TRANSPOSE_NHWC2NCHW:
            require_ub(call, shared_tmp_buffer)
            return _plan_images(call, dst, src, kind, n, c, h * w)
    call.require_chip(lambda chip: False, f"{kind.name} in TransposeParamsExt")
    return does_nothing


def _plan_images(
    call: Call, dst: Pointer, src: Pointer, kind: TransposeType, n: int, c: int, pixels: int
) -> Plan:
    dtype = require_same_type(call, dst, src)
    _IMAGE_TYPES.require(call, dtype)
    n, c = in_range(call, "n_size", n, UINT16), in_range(call, "c_size", c, _MAX_AXIS)
    pixels = in_range(call, "h_size * w_size", pixels, _MAX_AXIS)
    if pixels * dtype.sizeof() % DATA_BLOCK:
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name}'s h_size * w_size is {pixels}, which is not whole 32-byte blocks of "
            f"{dtype}",
            hint="pad each plane to a multiple of 32 bytes",
        )
    images, _ = locate(call, n * c * pixels, dst, src)
    if not images.length:
        return does_nothing
    start = starter(call, _COST, images)
    from_planes = kind is TransposeType.TRANSPOSE_NCHW2NHWC
    rows, columns = (c, pixels) if from_planes else (pixels, c)
    tile = DATA_BLOCK * (2 * _SIDE if dtype.bits == 8 else _SIDE)
    needed = tile * (c + 2 if from_planes else 2 * c + 1)

    def run(call: Call, dst: Pointer, src: Pointer, scratch: Pointer) -> None:
        if op := start(call):
            require_disjoint(call, dst, images.length, source=(src, images.length))
            # The library fills its scratch while it still has some of each operand to go.
            spoil_scratch(call, op, scratch, needed)
            images.store(op, dst, _swap_last_axes(images.load(op, src), rows, columns))
            require_disjoint(call, dst, images.length, scratch=(scratch, needed))

    return run
