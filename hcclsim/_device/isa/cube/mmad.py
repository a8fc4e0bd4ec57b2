"""Mmad, which adds the product of L0A and L0B to L0C, and its sparse and scaled forms."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.chips import Chip, any_chip, on_950, on_a2_a3
from hcclsim._data.dtypes import DATA_BLOCK, Array, DataType
from hcclsim._data.enums import PipeID
from hcclsim._device.isa.cube import arithmetic, costs
from hcclsim._device.isa.cube.fractals import (
    FRACTAL_BYTES,
    FRACTAL_ROWS,
    SUM_FRACTAL_BYTES,
    SUM_ROW_BYTES,
    c0_of,
    from_nz,
    from_zz,
    to_nz,
)
from hcclsim._device.isa.cube.matrix import Matrix
from hcclsim._device.isa.cube.operands import (
    LocalOfS,
    LocalOfV,
    field,
    is_skipped,
    require,
    require_multiple,
    require_space,
)
from hcclsim._device.isa.cube.params import MmadParams
from hcclsim._device.isa.cube.settings import CubeSettings
from hcclsim._device.isa.cube.side_memories import INDEX_RATIO, SCALE_RATIO, SideMemories
from hcclsim._device.isa.cube.unit_flags import UnitFlags, unit_flag_of
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.numerics.conversion import to_float64
from hcclsim._device.isa.table.forms import Plan, does_nothing
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import types
from hcclsim._device.isa.tensors import Local, LocalOfU
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.poison import PoisonOrigin
from hcclsim._device.memory.spaces import Pointer, Runs, Space, merged_tags
from hcclsim._device.timing.costs import cycles
from hcclsim._rules import cube as rules

_MAX_SIZE = 4095
# An Mmad with this many fractals of C is long enough to need no barrier before the next.
_SELF_ORDERING_FRACTALS = 10
_SCALE_GROUP = 32  # Elements along K that share an MX scale.
_SCALES_PER_ROW = 2  # Of a fractal of scales.
_SPARSE_GROUP = 4  # Elements along K, of which B keeps two.


class Variant(Enum):
    DENSE = 0
    SPARSE = 1
    SCALED = 2


# A and B may each have any type of a group.
_TYPE_GROUPS: dict[Variant, dict[str, Callable[[Chip], bool]]] = {
    Variant.DENSE: {
        **dict.fromkeys(("i8", "f16", "bf16", "f32"), any_chip),
        "i4": on_a2_a3,
        "e4m3 e5m2": on_950,
        "hif8": on_950,
    },
    Variant.SPARSE: {"i8": on_a2_a3},
    Variant.SCALED: {"e4m3 e5m2": on_950, "e2m1 e1m2": on_950},
}


class _Shape(NamedTuple):
    """`rows` and `columns` are rounded up to fractals, whose padding is computed too."""

    rows: int
    columns: int
    k: int
    band: int  # If A is ZZ, the fractals from one band of rows to the next; else 0.
    is_gemv: bool
    align: int  # Of A and B.


@ascendc("MmadMx", "mmad_mx", Variant.SCALED, decodes=True, chips=on_950)
@ascendc("MmadWithSparse", "mmad_with_sparse", Variant.SPARSE, decodes=True, chips=on_a2_a3)
@ascendc("Mmad", "mmad", Variant.DENSE, decodes=True)
def mmad(
    variant: Variant,
    call: Call,
    dst: Local,
    fm: LocalOfU,
    filter: LocalOfS,
    mmad_params: MmadParams,
) -> Plan:
    """`fm` in L0A times `filter` in L0B, added to zero, to `dst` in L0C or to the bias table."""
    if is_skipped(call):
        return does_nothing
    plan = _decode(variant, call, dst, fm, filter, mmad_params)
    if mmad_params.cmatrix_init_val and not mmad_params.is_bias:
        return lambda call, dst, fm, filter: plan(call, dst, fm, filter, None)
    if not mmad_params.cmatrix_source:
        return lambda call, dst, fm, filter: plan(call, dst, fm, filter, dst)

    def with_first_bias(call: Call, dst: Pointer, fm: Pointer, filter: Pointer) -> None:
        plan(call, dst, fm, filter, Pointer(call.core.memory(Space.BT), 0, dst.dtype))

    return with_first_bias


@ascendc("MmadMx", "mmad_mx", Variant.SCALED, decodes=True, chips=on_950)
@ascendc("Mmad", "mmad", Variant.DENSE, decodes=True)
def mmad_with_bias(
    variant: Variant,
    call: Call,
    dst: Local,
    fm: LocalOfU,
    filter: LocalOfS,
    bias: LocalOfV,
    mmad_params: MmadParams,
) -> Plan:
    """`bias` is a row in the bias table. It counts only if `cmatrix_init_val` is false."""
    if is_skipped(call):
        return does_nothing
    require_space(call, "bias", bias, Space.BT, Space.L0C)
    feature = f"{call.name} of {fm.dtype} into {dst.dtype} with a bias of {bias.dtype}"
    call.require_chip(lambda chip: bias.dtype is dst.dtype and fm.dtype is not dtypes.int4, feature)
    plan = _decode(variant, call, dst, fm, filter, mmad_params)
    if mmad_params.cmatrix_init_val:
        call.report(
            rules.BIAS_IGNORED,
            f"{call.name} is given a bias, but its cmatrix_init_val starts the sum from zero",
            hint="set cmatrix_init_val to false",
        )
        return lambda call, dst, fm, filter, bias: plan(call, dst, fm, filter, None)
    if bias.space is Space.L0C:  # The hardware can only go on from the destination itself.
        return lambda call, dst, fm, filter, bias: plan(call, dst, fm, filter, dst)
    return plan


def _decode(
    variant: Variant, call: Call, dst: Pointer, a: Pointer, b: Pointer, params: MmadParams
) -> Plan:
    """The plan takes dst, a, b, and what the sum starts from: L0C, the bias table or None."""
    _check_operands(variant, call, dst, a, b)
    shape, flag = _shape(variant, call, a.dtype, params), unit_flag_of(call, params)
    rows, columns, k = shape.rows, shape.columns, shape.k
    if 0 in (rows, columns, k):
        return does_nothing
    chip, is_float32 = call.core.chip, a.dtype is dtypes.float32
    # Whether HF32 is on is known only when the plan runs.
    plain_time = costs.mmad(chip, rows, columns, k, a.dtype, is_hf32=False)
    hf32_time = costs.mmad(chip, rows, columns, k, a.dtype, is_hf32=True)
    start_time = cycles(chip, costs.MMAD_START_CYCLES)
    is_long = rows * columns >= _SELF_ORDERING_FRACTALS * FRACTAL_ROWS**2
    result = Runs(rows * SUM_ROW_BYTES, columns // FRACTAL_ROWS, rows * SUM_ROW_BYTES)

    def run(call: Call, dst: Pointer, a: Pointer, b: Pointer, start: Pointer | None) -> None:
        core, pipe = call.core, call.ready(PipeID.PIPE_M)
        settings = core.extension(CubeSettings)
        is_hf32 = is_float32 and settings.is_hf32
        with core.extension(UnitFlags).held(call, pipe, [dst.offset], result, flag, fills=True):
            time = hf32_time if is_hf32 else plain_time
            if pipe.time > pipe.worked_until:  # The pipe has been idle.
                time += start_time
            op = call.issue(pipe, time, in_order=is_long)
        left, right = _read_a(op, a, shape), _read_b(op, b, shape, variant)
        if variant is Variant.SCALED:
            left, right = _scaled(op, a, left, shape.is_gemv), _scaled(op, b, right, False)
        if is_hf32:
            left, right = (arithmetic.to_hf32(x, settings.hf32_ties_away) for x in (left, right))
        first = None if start is None else _read_start(op, start, shape, result)
        sums = _multiply(left, right.transposed(), first)
        if dst.dtype.is_float and core.extension(ControlRegister).value.saturates_matmul:
            sums = sums._replace(values=np.nan_to_num(sums.values))
        if shape.is_gemv:
            sums = sums.heightened(FRACTAL_ROWS, op.kernel_run.poison.tag(_not_computed(call)))
        value = sums.arranged(to_nz, FRACTAL_ROWS).to_bytes(32)
        op.write(dst, value, result.pitch, SUM_FRACTAL_BYTES)
        if is_long:
            pipe.drain()

    return run


def _check_operands(variant: Variant, call: Call, dst: Pointer, a: Pointer, b: Pointer) -> None:
    require_space(call, "dst", dst, Space.L0C)
    require_space(call, "fm", a, Space.L0A)
    require_space(call, "filter", b, Space.L0B)
    sum_type = dtypes.float32 if a.dtype.is_float else dtypes.int32
    offers = [
        chips
        for names, chips in _TYPE_GROUPS[variant].items()
        if {a.dtype, b.dtype} <= set(types(names)) and dst.dtype is sum_type
    ]
    feature = f"{call.name} of {a.dtype} and {b.dtype} into {dst.dtype}"
    call.require_chip(lambda chip: any(chips(chip) for chips in offers), feature)


def _shape(variant: Variant, call: Call, dtype: DataType, params: MmadParams) -> _Shape:
    m, n, k = (field(call, params, name, _MAX_SIZE) for name in "mnk")
    depth = c0_of(dtype)
    if params.disable_gemv:
        call.require_chip(on_950, f"{call.name} with disable_gemv")
    if params.k_direction_align:
        feature = f"{call.name} with k_direction_align"
        call.require_chip(lambda chip: on_a2_a3(chip) and variant is Variant.DENSE, feature)
        depth = max(depth, FRACTAL_ROWS)
    is_gemv = m == 1 and not params.disable_gemv
    if dtype is dtypes.int4:
        require_multiple(call, "k", k, 2, "for int4")
    if variant is Variant.SPARSE:
        require(call, not is_gemv, "m is 1, but it has no GEMV mode", "make m 2 or more")
        depth, is_gemv = 2 * depth, False
    is_whole = variant is not Variant.SCALED or require_multiple(
        call, "k", k, _SCALE_GROUP * _SCALES_PER_ROW
    )
    band = 0 if on_950(call.core.chip) else round_up(k, depth) // c0_of(dtype)
    align = FRACTAL_BYTES * (2 if variant is Variant.SCALED and dtype.bits == 8 else 1)
    rows, columns = round_up(m, FRACTAL_ROWS), round_up(n, FRACTAL_ROWS)
    return _Shape(rows, columns, k if is_whole else 0, band, is_gemv, align)


def _numbers(codes: Matrix, dtype: DataType, k: int) -> Matrix:
    """The first `k` columns. The cube ignores what lies beyond them in the last fractal."""
    codes = codes.cut(slice(None), slice(k))
    if dtype.bits == 4:
        wide = np.float32 if dtype.is_float else np.int8
        return codes._replace(values=to_float64(codes.values, dtype).astype(wide))
    return arithmetic.widen(codes._replace(values=codes.values.view(dtype.numpy)), dtype)


def _read_nz(op: Operation, pointer: Pointer, rows: int, k: int, align: int) -> Matrix:
    c0, length = c0_of(pointer.dtype), rows * DATA_BLOCK
    strips = op.read(pointer, length, ceil_div(k, c0), length, align)
    codes = Matrix.of_bytes(strips, pointer.dtype.bits).arranged(from_nz, c0)
    return _numbers(codes, pointer.dtype, k)


def _read_a(op: Operation, a: Pointer, shape: _Shape) -> Matrix:
    bits, c0, k = a.dtype.bits, c0_of(a.dtype), shape.k
    if shape.is_gemv:
        row = op.read(a, ceil_div(k * bits, 8), 1, align=shape.align)
        return _numbers(Matrix.of_bytes(row, bits), a.dtype, k)
    if not shape.band:
        return _read_nz(op, a, shape.rows, k, shape.align)
    length, count = ceil_div(k, c0) * FRACTAL_BYTES, shape.rows // FRACTAL_ROWS
    bands = op.read(a, length, count, shape.band * FRACTAL_BYTES)
    return _numbers(Matrix.of_bytes(bands, bits).arranged(from_zz, c0), a.dtype, k)


def _read_b(op: Operation, b: Pointer, shape: _Shape, variant: Variant) -> Matrix:
    """Read B, and give its transpose, which is how L0B holds it."""
    if variant is not Variant.SPARSE:
        return _read_nz(op, b, shape.columns, shape.k, shape.align)
    kept = _read_nz(op, b, shape.columns, 2 * ceil_div(shape.k, _SPARSE_GROUP), shape.align)
    return _expanded(op, b, kept).cut(slice(None), slice(shape.k))


def _expanded(op: Operation, b: Pointer, kept: Matrix) -> Matrix:
    """A sparse B with its zeros put back. A byte holds four indices, the first in its low bits."""
    assert op.core
    columns, count = kept.values.shape
    width = DATA_BLOCK // INDEX_RATIO
    start = op.core.extension(SideMemories).beside(b, INDEX_RATIO)
    strips = op.read(start, columns * width, ceil_div(count, DATA_BLOCK), columns * width, align=1)
    packed = Matrix(*strips).arranged(from_nz, width).arranged(np.repeat, INDEX_RATIO, 1)
    indices, index_tags = packed.cut(slice(None), slice(count))
    indices = (indices >> (2 * (np.arange(count) % INDEX_RATIO))) & 0b11
    # The first of a pair counts from its group's first element, and the other from the second.
    first = indices[:, ::2]
    second = np.maximum(indices[:, 1::2] + 1, first)
    values, places = kept.values.astype(np.int16), np.arange(_SPARSE_GROUP)
    groups = (first[..., None] == places) * values[:, ::2, None]
    groups += (second[..., None] == places) * values[:, 1::2, None]
    tags = merged_tags([kept.tags, index_tags])
    return Matrix(groups.reshape(columns, -1), None if tags is None else tags.repeat(2, 1))


def _scaled(op: Operation, operand: Pointer, matrix: Matrix, is_gemv: bool) -> Matrix:
    """An operand times its MX scales, in doubles, which hold any such product exactly."""
    assert op.core
    rows, k = matrix.values.shape
    start = op.core.extension(SideMemories).beside(operand, SCALE_RATIO)
    if is_gemv:
        scales = Matrix(*op.read(start, k // _SCALE_GROUP, 1, align=1))
    else:
        length = k // _SCALE_GROUP * FRACTAL_ROWS
        bands = op.read(start, length, rows // FRACTAL_ROWS, length, align=1)
        scales = Matrix(*bands).arranged(from_zz, _SCALES_PER_ROW)
    codes, tags = scales.arranged(np.repeat, _SCALE_GROUP, 1)
    factors = to_float64(codes.view(dtypes.fp8_e8m0.numpy), dtypes.fp8_e8m0)
    return Matrix(matrix.values * factors, merged_tags([matrix.tags, tags]))


def _read_start(op: Operation, start: Pointer, shape: _Shape, result: Runs) -> Matrix:
    if start.space is Space.BT:
        codes = Matrix.of_bytes(op.read(start, shape.columns * 4, 1), 32)
    else:
        strips = op.read(start, *result, SUM_FRACTAL_BYTES)
        codes = Matrix.of_bytes(strips, 32).arranged(from_nz, FRACTAL_ROWS)
        codes = codes.cut(slice(1 if shape.is_gemv else None), slice(None))
    return codes._replace(values=codes.values.view(start.dtype.numpy))


def _multiply(a: Matrix, b: Matrix, start: Matrix | None) -> Matrix:
    sums = arithmetic.multiply(a, b, start, len(b.values))
    if sums.tags is None or a.values.dtype.kind == "f":
        return sums
    # Any integer times zero is zero, so zeros in one operand make padding in the other harmless.
    of_a, of_b = _reached(a, b), _reached(b.transposed(), a.transposed())
    tags = [of_a, None if of_b is None else of_b.T, start.tags if start else None]
    return Matrix.broadcast(sums.values, merged_tags(tags))


def _reached(a: Matrix, b: Matrix) -> Array | None:
    """The tags that `a` gives to its product with `b`."""
    if a.tags is None:
        return None
    may_count = b.values != 0 if b.tags is None else (b.values != 0) | (b.tags != 0)
    poisoned_terms = (a.tags != 0).astype(np.float32) @ may_count.astype(np.float32)
    return np.where(poisoned_terms > 0, a.tags.max(1, keepdims=True), np.uint8(0))


def _not_computed(call: Call) -> PoisonOrigin:
    return PoisonOrigin(
        f"rows of L0C below the one that {call.name} computes when m is 1",
        "move one row out of L0C",
        call.source,
    )
