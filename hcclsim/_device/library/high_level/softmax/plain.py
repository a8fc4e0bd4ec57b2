"""SoftMax, SimpleSoftMax, LogSoftMax, the two gradients, and AdjustSoftMaxRes."""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DATA_BLOCK, Array, float16, float32
from hcclsim._data.enums import PipeID
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import whole
from hcclsim._device.isa.tensors import Local, ShapedLocal
from hcclsim._device.isa.vector.execution import require_same_type
from hcclsim._device.isa.vector.operands import Lanes, encode
from hcclsim._device.library.high_level.operation import Scratch, Work, cost_of
from hcclsim._device.library.high_level.softmax import tiling as tilings
from hcclsim._device.library.high_level.softmax.matrix import (
    FLOATS,
    ScratchPerRow,
    SoftmaxRows,
    SoftmaxShape,
    checked_types,
    require_basic_block,
    require_row_multiple,
    shape_of,
    with_config,
    with_tiling,
)
from hcclsim._device.library.high_level.softmax.parameters import (
    CONFIG,
    NO_SHAPE,
    flags,
    local,
    softmax_row,
    with_float_sums,
)
from hcclsim._device.library.high_level.softmax.structs import (
    SOFTMAX_DEFAULT_CFG,
    LogSoftMaxTiling,
    SoftmaxConfig,
    SoftMaxShapeInfo,
    SoftMaxTiling,
)
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer

# About how many simple instructions the vendor spends on each element.
_SOFTMAX, _SIMPLE, _LOGARITHM, _GRAD, _FRONT = 8, 5, 11, 5, 3

_FULL = Cpp(f"typename T, {flags('is_reuse_source is_basic_block is_data_format_nz')}, {CONFIG}")
_SHORT = Cpp(f"typename T, {flags('is_reuse_source is_basic_block')}, {CONFIG}")
_REUSE_AND_NZ = Cpp(f"typename T, {flags('is_reuse_source is_data_format_nz')}")


def _reserved(shape: SoftmaxShape, dtype: dtypes.DataType, sum_type: dtypes.DataType) -> int:
    if shape.is_nz:
        return tilings.NZ_COLUMNS + shape.k
    return tilings.flash_v2_row(shape.k, dtype.sizeof(), sum_type.sizeof(), is_basic_block=True)


def normalise(
    call: Call,
    shape: SoftmaxShape,
    dst: Pointer,
    statistics: list[Pointer],
    src: Pointer,
    scratch: Scratch,
    then: Callable[[Array], Array] | None = None,
    spoils_source: bool = False,
) -> None:
    """The softmax of each row. `statistics` is empty, or takes the rows' sums and maxima."""
    sum_type = checked_types(call, [dst, src], statistics)
    matrix = SoftmaxRows(call, shape, _LOGARITHM if then else _SOFTMAX)
    values = matrix.read(src)
    with np.errstate(all="ignore"):
        maxima = matrix.maximum(values)
        powers = np.exp(values - maxima)
        sums = matrix.total(powers)
        results = then(powers / sums) if then else powers / sums
    reserved = _reserved(shape, src.dtype, sum_type if statistics else float32)
    matrix.use_scratch(scratch, ScratchPerRow(reserved, matrix.touched(src.dtype), on_950=shape.k))
    if spoils_source:
        matrix.work.spoil_source(src, values.size)
    matrix.write(dst, results)
    for pointer, column in zip(statistics, (sums, maxima), strict=False):
        matrix.write_column(pointer, column)


@with_float_sums("SoftMax", _FULL, _SOFTMAX)
def softmax(
    call: Call,
    dst: Local,
    sum: Local,
    max: Local,
    src: ShapedLocal,
    shared_tmp_buffer: Scratch,
    tiling: SoftMaxTiling,
    shape_info: SoftMaxShapeInfo = NO_SHAPE,
    *,
    is_reuse_source: bool = False,
    is_basic_block: bool = False,
    is_data_format_nz: bool = False,
    config: SoftmaxConfig = SOFTMAX_DEFAULT_CFG,
) -> None:
    """Each row becomes e ** (x - max) / sum. The sums and maxima may be kept as well."""
    shape = with_tiling(call, shape_of(call, src, shape_info, is_data_format_nz), tiling)
    if is_basic_block and not config.ori_src_k:
        require_basic_block(call, shape, dst.dtype)
    shape = with_config(call, shape, config, is_basic_block)
    normalise(call, shape, dst, [sum, max], src.pointer, shared_tmp_buffer)


@softmax_row("SoftMax", _SHORT, _SOFTMAX)
def _softmax_alone(
    call: Call,
    dst: Local,
    src: ShapedLocal,
    shared_tmp_buffer: Scratch,
    tiling: SoftMaxTiling,
    shape_info: SoftMaxShapeInfo = NO_SHAPE,
    *,
    is_reuse_source: bool = False,
    is_basic_block: bool = False,
    config: SoftmaxConfig = SOFTMAX_DEFAULT_CFG,
) -> None:
    shape = with_tiling(call, shape_of(call, src, shape_info), tiling)
    shape = with_config(call, shape, config, is_basic_block=False)  # This form has no such path.
    is_spoilt = is_reuse_source and dst.dtype is float32
    normalise(call, shape, dst, [], src.pointer, shared_tmp_buffer, spoils_source=is_spoilt)


@softmax_row("LogSoftMax", _REUSE_AND_NZ, _LOGARITHM)
def log_softmax(
    call: Call,
    dst: Local,
    sum: Local,
    max: Local,
    src: ShapedLocal,
    shared_tmp_buffer: Scratch,
    tiling: LogSoftMaxTiling,
    shape_info: SoftMaxShapeInfo = NO_SHAPE,
    *,
    is_reuse_source: bool = False,
    is_data_format_nz: bool = False,
) -> None:
    """The logarithm of SoftMax, to the base 10 and not e."""
    require_same_type(call, dst, sum, max)
    shape = shape_of(call, src, shape_info, is_data_format_nz)  # The call ignores its tiling.
    normalise(call, shape, dst, [sum, max], src.pointer, shared_tmp_buffer, _log10)


def _log10(quotients: Array) -> Array:
    """The vendor's quotient is a float, so one that underflows gives minus infinity."""
    return np.log10(quotients.astype(np.float32), dtype=np.float64)


@with_float_sums("SimpleSoftMax", _FULL, _SIMPLE)
def simple_softmax(
    call: Call,
    dst: Local,
    row_sum: Local,
    row_max: Local,
    src: ShapedLocal,
    shared_tmp_buffer: Scratch,
    tiling: SoftMaxTiling,
    shape_info: SoftMaxShapeInfo = NO_SHAPE,
    *,
    is_reuse_source: bool = False,
    is_basic_block: bool = False,
    is_data_format_nz: bool = False,
    config: SoftmaxConfig = SOFTMAX_DEFAULT_CFG,
) -> None:
    """Each row becomes e ** (x - max) / sum, for the sums and maxima that it is given."""
    sum_type = checked_types(call, [dst, src.pointer], [row_sum, row_max])
    shape = with_tiling(call, shape_of(call, src, shape_info, is_data_format_nz), tiling)
    if is_basic_block:
        require_basic_block(call, shape, dst.dtype)
    matrix = SoftmaxRows(call, shape, _SIMPLE)
    values = matrix.read(src.pointer)
    matrix.forget_row_tags()
    with np.errstate(all="ignore"):
        results = np.exp(values - matrix.read_column(row_max)) / matrix.read_column(row_sum)
    copy = shape.k if dst.dtype is float16 else 0
    reserved = _reserved(shape, dst.dtype, sum_type)
    matrix.use_scratch(shared_tmp_buffer, ScratchPerRow(reserved, copy, on_950=0))
    matrix.write(dst, results)


def _gradient(
    call: Call,
    shape: SoftmaxShape,
    dst: Pointer,
    grad: Pointer,
    src: Pointer,
    scratch: Scratch,
    is_front: bool,
) -> None:
    checked_types(call, [dst, grad, src], [])
    matrix = SoftmaxRows(call, shape, _FRONT if is_front else _GRAD)
    gradients, values = matrix.read(grad), matrix.read(src)
    reserved = tilings.grad_row(shape.k, dst.dtype.sizeof(), is_front)
    matrix.use_scratch(scratch, ScratchPerRow(reserved, shape.k, on_950=0))
    with np.errstate(all="ignore"):
        sums = matrix.total(gradients * values)
        if is_front:
            matrix.write_column(dst, sums)
        else:
            matrix.write(dst, (gradients - sums) * values)


@softmax_row("SoftmaxGrad", _REUSE_AND_NZ, _GRAD)
def softmax_grad(
    call: Call,
    dst: Local,
    grad: Local,
    src: ShapedLocal,
    shared_tmp_buffer: Scratch,
    tiling: SoftMaxTiling,
    is_front: bool = False,
    shape_info: SoftMaxShapeInfo = NO_SHAPE,
    *,
    is_reuse_source: bool = False,
    is_data_format_nz: bool = False,
) -> None:
    """Each row becomes (grad - sum(grad * src)) * src, or with `is_front` just that sum."""
    shape = with_tiling(call, shape_of(call, src, shape_info, is_data_format_nz), tiling)
    _gradient(
        call, shape._replace(rows=shape.m), dst, grad, src.pointer, shared_tmp_buffer, is_front
    )


@softmax_row(
    "SoftmaxGradFront", Cpp(f"typename T, {flags('is_basic_block is_data_format_nz')}"), _FRONT
)
def softmax_grad_front(
    call: Call,
    dst: Local,
    grad: Local,
    src: ShapedLocal,
    shared_tmp_buffer: Scratch,
    tiling: SoftMaxTiling,
    shape_info: SoftMaxShapeInfo = NO_SHAPE,
    *,
    is_basic_block: bool = False,
    is_data_format_nz: bool = False,
) -> None:
    """The sum of grad * src for each row, repeated over a 32-byte block."""
    shape = with_tiling(call, shape_of(call, src, shape_info, is_data_format_nz), tiling)
    if is_basic_block:
        require_basic_block(call, shape, dst.dtype)
    shape = with_config(call, shape, SOFTMAX_DEFAULT_CFG, is_basic_block)
    _gradient(call, shape._replace(rows=shape.m), dst, grad, src.pointer, shared_tmp_buffer, True)


@softmax_row(
    "AdjustSoftMaxRes",
    Cpp("typename T, typename U, bool is_data_format_nz = false, uint8_t step_size_mode = 0"),
    1,
    kinds={"max": local("U")},
)
def adjust_softmax_res(
    call: Call,
    softmax_res: Local,
    max: Local,
    from_bits: Annotated[int, whole(0, 2**32 - 1)],
    to: float,
    shape_info: SoftMaxShapeInfo,
    *,
    is_data_format_nz: bool = False,
    step_size_mode: int = 0,
) -> bool:
    """Fills with `to` each row whose maximum has `from_bits`, and says if there was one."""
    FLOATS.require(call, softmax_res.dtype)
    FLOATS.require(call, max.dtype)
    if step_size_mode and is_data_format_nz:
        raise UsageError(f"{call.name} takes a stepSizeMode only for the ND format")
    m, k, size = shape_info.src_m, shape_info.src_k, max.dtype.sizeof()
    if m <= 0 or k <= 0:
        return False
    if is_data_format_nz:
        require_row_multiple(call, k, tilings.NZ_COLUMNS)
    work = Work(call, cost_of(1), softmax_res.dtype, m * k)
    step = 1 if step_size_mode else DATA_BLOCK // size
    maxima = work.read(max, 1, m, step)
    work.op.require_clean(encode(maxima, max.dtype), "choose the rows that are filled")
    # The vendor's scalar loop waits for the maxima, and so for all that PIPE_V has begun.
    call.core.scalar.join(call.ready(PipeID.PIPE_V).sync_point(), call)
    rows = np.flatnonzero(maxima.values.view(f"u{size}") == from_bits % (1 << 8 * size))
    width = tilings.NZ_COLUMNS if is_data_format_nz else k
    filler = dtypes.scalar(to, softmax_res.dtype, f"{call.name}'s to")
    filled = Lanes(np.broadcast_to(filler, (k // width, width)))
    for row in rows.tolist():
        work.write(softmax_res.advance(row * width), filled, m * width)
    return bool(rows.size)
